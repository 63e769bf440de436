//! A digest of a game and of every function and game that it reaches. It is the same wherever they are written,
//! and whatever else the program holds.

use std::fmt::{Display, Write};

use hashbrown::HashMap;
use sha2::{Digest as _, Sha256};

use super::{Body, Expr, ExprKind, FunctionId, GameId, GlobalId, Program, Step, Variable};
use crate::engine::Digest;

pub struct Reach {
    pub digest: Digest,
    /// In the order in which the digest first mentions them.
    pub games: Vec<GameId>,
    pub globals: Vec<GlobalId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Game(GameId),
    Global(GlobalId),
}

/// Writes declarations as text, and numbers them as they are mentioned.
#[derive(Default)]
struct Writer {
    text: String,
    items: Vec<Item>,
    numbers: HashMap<Item, usize>,
}

impl Program {
    /// `None` if it reaches something that has no lasting description.
    pub fn reach(&self, game: GameId) -> Option<Reach> {
        let (mut writer, mut games, mut globals) = (Writer::default(), Vec::new(), Vec::new());
        writer.mention("game", Item::Game(game));
        let mut written = 0;
        while let Some(&item) = writer.items.get(written) {
            match item {
                Item::Function(id) => writer.body("function", &self.function(id).body)?,
                Item::Game(id) => {
                    games.push(id);
                    writer.game(self.game(id))?;
                }
                Item::Global(id) => globals.push(id),
            }
            written += 1;
        }
        Some(Reach { digest: Sha256::digest(writer.text).into(), games, globals })
    }
}

impl Writer {
    fn line(&mut self, words: impl Display) {
        writeln!(self.text, "{words}").expect("a String takes any text");
    }

    fn mention(&mut self, role: &str, item: Item) {
        let number = *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len()
        });
        self.line(format_args!("{role} #{number}"));
    }

    fn game(&mut self, game: &super::Game) -> Option<()> {
        // The name counts, since a rule can compare games and turn them into text.
        let is_win = game.outright.as_ref().is_some_and(|outright| outright.is_win);
        self.line(format_args!("game {} {} {is_win}", game.name, game.loopy));
        for parameter in &game.parameters {
            self.line(format_args!("parameter {} {}", parameter.ty, parameter.is_count));
        }
        self.body("rules", game.written_rules())?;
        game.condition.iter().try_for_each(|condition| self.body("where", condition))?;
        game.simplify.iter().try_for_each(|(_, body)| self.body("simplify", body))?;
        game.claims.iter().try_for_each(|claim| {
            self.body(&format!("known {:?}", claim.kind), &claim.result)?;
            claim.condition.iter().try_for_each(|condition| self.body("if", condition))
        })
    }

    fn body(&mut self, role: &str, body: &Body) -> Option<()> {
        self.line(format_args!("{role} {}", body.parameters));
        self.expr(&body.expr)
    }

    fn expr(&mut self, expr: &Expr) -> Option<()> {
        self.line(format_args!("( {}", expr.ty));
        self.operation(&expr.kind)?;
        let mut written = Some(());
        expr.for_children(|child| written = written.and_then(|()| self.expr(child)));
        self.line(")");
        written
    }

    /// All that an expression holds apart from its operands.
    fn operation(&mut self, kind: &ExprKind) -> Option<()> {
        match kind {
            ExprKind::Scalar(n) => self.line(format_args!("scalar {n}")),
            ExprKind::Text(text) => self.line(format_args!("text {} {text}", text.len())),
            ExprKind::Local(local) => self.line(format_args!("local {}", local.0)),
            ExprKind::Global(id) => self.mention("global", Item::Global(*id)),
            ExprKind::Tuple(_) => self.line("tuple"),
            ExprKind::Field(_, index) => self.line(format_args!("field {index}")),
            ExprKind::List(_) => self.line("list"),
            ExprKind::Map(_) => self.line("map"),
            ExprKind::Range(range) => self.line(format_args!("range {}", range.inclusive)),
            ExprKind::Items(_) => self.line("items"),
            ExprKind::Comprehension { is_generator, .. } => self.line(format_args!("each {is_generator}")),
            ExprKind::Yield(_) => self.line("yield"),
            ExprKind::Index(..) => self.line("index"),
            ExprKind::Slice(slice) => {
                self.line(format_args!("slice {} {}", slice.start.is_some(), slice.inclusive))
            }
            ExprKind::Unary(op, _) => self.line(format_args!("{op:?}")),
            ExprKind::Binary(op, ..) => self.line(format_args!("{op:?}")),
            ExprKind::Compare(op, ..) => self.line(format_args!("{op:?}")),
            ExprKind::Contains { .. } => self.line("in"),
            ExprKind::Call(id, _) => self.mention("call", Item::Function(*id)),
            ExprKind::Builtin(builtin, _) if !builtin.effects.io => {
                self.line(format_args!("library {}", builtin.name()))
            }
            ExprKind::Position(id, _) => self.mention("position", Item::Game(*id)),
            ExprKind::Star(id, _) => self.mention("star", Item::Game(*id)),
            ExprKind::Family(id, arguments) => {
                self.mention("family", Item::Game(*id));
                arguments.iter().for_each(|argument| self.line(argument.is_some()));
            }
            ExprKind::Arguments(id, _) => self.mention("arguments", Item::Game(*id)),
            ExprKind::Block(_) => self.line("block"),
            ExprKind::Let(local, _) => self.line(format_args!("let {}", local.0)),
            ExprKind::Assign(assign) => {
                let Variable::Local(local) = assign.variable else { return None };
                self.line(format_args!("assign {} {:?}", local.0, assign.op));
                for step in &assign.path {
                    match step {
                        Step::Index(_) => self.line("index"),
                        Step::Field(index) => self.line(format_args!("field {index}")),
                    }
                }
            }
            ExprKind::If(..) => self.line("if"),
            ExprKind::For { item, .. } => self.line(format_args!("for {}", item.0)),
            ExprKind::Loop(_) => self.line("loop"),
            ExprKind::Labelled(label, _) => self.line(format_args!("label {}", label.0)),
            ExprKind::Exit(label, _) => self.line(format_args!("exit {}", label.0)),
            ExprKind::Fail { .. } => self.line("fail"),
            ExprKind::Move { label, .. } => self.line(format_args!("move {}", label.is_some())),
            ExprKind::Builtin(..) | ExprKind::Define(..) | ExprKind::Show(_) | ExprKind::Primitive(..) => {
                return None;
            }
        }
        Some(())
    }
}
