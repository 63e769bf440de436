//! A second version of a game's rules, which describes its moves instead of making them.
//!
//! An expression is *dynamic* if it depends on the size of the heap, and *static* otherwise. Static code
//! is left as it is, and simply runs. Dynamic code is *staged*: it becomes calls to a [`Recorder`], and
//! gives the number of the recorder's value. An error here is the obstacle that keeps a rule from being
//! take-and-break.

mod control;
mod spellings;
mod values;

use hashbrown::{HashMap, HashSet};

use super::build::{fail, native};
use super::entries::{Subject, without_notes};
use super::{Lowering, Unit};
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::engine::theory::heap::Recorder;
use crate::ir::library::Native;
use crate::ir::types::Type;
use crate::ir::{Expr, ExprKind, Free, GameId, LabelId, LocalId, Variable};
use crate::runtime::games::recording;

/// A rule with more nodes than this, counting those that are tried twice, is not examined further.
const MOST_NODES: usize = 5_000;
/// Calls are followed this deep.
const MOST_CALLS: usize = 8;

impl Unit<'_> {
    /// Which of the parameters that vary may be the size of a heap: those for which the rules can be staged.
    pub(super) fn heap_axes(self, id: GameId) -> Result<Vec<usize>> {
        let (game, constant) = (self.program.game(id), self.facts.constants(self, id));
        let varying: Vec<usize> = (0..constant.len()).filter(|&index| !constant[index]).collect();
        let (mut staged, mut obstacle) = (Vec::new(), None);
        if varying.iter().all(|&index| !game.parameters[index].ty.is_counted()) {
            let axes =
                varying.iter().enumerate().filter(|&(_, &index)| game.parameters[index].ty == Type::INT);
            for (axis, &heap) in axes.rev() {
                let mut lowering = Lowering::speculative(self);
                let mut local = |ty| Expr::local(lowering.scope.add_local("", ty, false), ty, game.span);
                let (recorder, arguments) =
                    (local(Type::INT), game.parameters.iter().map(|it| local(it.ty)).collect());
                match lowering.description(id, heap, arguments, recorder) {
                    Ok(_) => staged.insert(0, axis),
                    Err(error) => _ = obstacle.get_or_insert(error),
                }
            }
        }
        if !staged.is_empty() {
            return Ok(staged);
        }
        Err(obstacle.unwrap_or_else(|| Error::new("a position is not the size of a heap").at(game.span)))
    }
}

impl Lowering<'_> {
    /// The routine for a game whose heap is the parameter at `heap`.
    pub(super) fn describe(&mut self, subject: &Subject, heap: usize) -> Expr {
        self.description(subject.id, heap, subject.arguments.clone(), subject.target.clone()).unwrap_or_else(
            |obstacle| fail(Expr::text(&obstacle.message, subject.game.span), None, Type::INT),
        )
    }

    fn description(
        &mut self,
        id: GameId,
        heap: usize,
        mut arguments: Vec<Expr>,
        recorder: Expr,
    ) -> Result<Expr> {
        let game = self.unit.program.game(id);
        let size = self.scope.add_local("", Type::INT, false);
        arguments[heap] = Expr::local(size, Type::INT, game.span);
        let condition = game.condition.as_ref().map(|condition| self.splice(condition, arguments.clone()));
        let rules = self.splice(&without_notes(&game.rules), arguments);
        let mut stager = Stager {
            lowering: self,
            recorder,
            own: (id, heap),
            at: Place::default(),
            names: Names::default(),
            nodes: 0,
        };
        stager.names.dynamic.insert(size, number(Recorder::SIZE, game.span));
        let mut block = Vec::new();
        if let Some(condition) = condition {
            let holds = stager.stage(&condition)?;
            block.push(stager.call(recording::REQUIRE, [holds], condition.span));
        }
        block.push(stager.stage(&rules)?);
        Ok(Expr::block(block, game.span))
    }
}

struct Stager<'a, 'u> {
    lowering: &'a mut Lowering<'u>,
    recorder: Expr,
    /// The game, and which of its parameters is the heap.
    own: (GameId, usize),
    at: Place,
    names: Names,
    nodes: usize,
}

/// What encloses the code that is being staged.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The recorder's open blocks. Code in one runs for only some heaps.
    blocks: usize,
    /// The same, at the start of the innermost dynamic loop's body.
    loop_blocks: usize,
    loops: usize,
    calls: usize,
}

#[derive(Default)]
struct Names {
    /// For each dynamic local, what holds the number of its value.
    dynamic: HashMap<LocalId, Expr>,
    /// How many blocks were open where each local or label of staged code was declared.
    locals: HashMap<LocalId, usize>,
    labels: HashMap<LabelId, usize>,
    /// The labels that are left for only some heaps.
    guarded: HashSet<LabelId>,
}

impl Stager<'_, '_> {
    /// Code that records `expr` and gives the number of its value.
    fn stage(&mut self, expr: &Expr) -> Result<Expr> {
        let span = expr.span;
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err(Error::new("the rule is too long").at(span));
        }
        if !self.is_dynamic(expr) {
            return self.constant(expr);
        }
        match &expr.kind {
            ExprKind::Local(local) => Ok(self.names.dynamic[local].clone()),
            ExprKind::Block(items) => self.block(items, span),
            ExprKind::Assign(assign) => self.assignment(assign, span),
            ExprKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            ExprKind::For { item, source, body } => self.each(*item, source, body),
            ExprKind::Loop(body) => Ok(unvalued(self.turn(body)?.wrap(Type::UNIT, ExprKind::Loop))),
            ExprKind::Labelled(label, body) => self.labelled(*label, body),
            ExprKind::Exit(label, value) => self.exit(*label, value, span),
            ExprKind::Move { to, .. } => self.stage(to).map(|to| self.call(recording::OFFER, [to], span)),
            ExprKind::Position(game, arguments) => self.position(*game, arguments, span),
            ExprKind::Star(game, size) => self.position(*game, std::slice::from_ref(size), span),
            ExprKind::Call(function, arguments) if self.at.calls < MOST_CALLS => {
                let function = self.lowering.unit.program.function(*function);
                let body = self.lowering.splice(&function.body, arguments.clone());
                self.inside(Place { calls: self.at.calls + 1, ..self.at }, &body)
            }
            _ => self.operation(expr),
        }
    }

    fn inside(&mut self, place: Place, expr: &Expr) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.at, place);
        let staged = self.stage(expr);
        self.at = outer;
        staged
    }

    /// An expression that has to be static, and to have the same effect for every heap.
    fn fixed(&self, expr: &Expr) -> Result<Expr> {
        let assigns_outside = |expr: &Expr| match &expr.kind {
            ExprKind::Assign(assign) => match assign.variable {
                Variable::Local(local) => {
                    self.names.locals.get(&local).is_some_and(|&blocks| blocks < self.at.blocks)
                }
                Variable::Global(_) => true,
            },
            _ => false,
        };
        if self.is_dynamic(expr) {
            Err(Error::new("this would have to be the same for every heap").at(expr.span))
        } else if expr.any(&mut |expr| assigns_outside(expr)) {
            Err(varies(expr.span))
        } else {
            Ok(expr.clone())
        }
    }

    fn is_dynamic(&self, expr: &Expr) -> bool {
        let (free, program) = (Free::of(expr), self.lowering.unit.program);
        let mut builds_or_asks = |expr: &Expr| match expr.kind {
            ExprKind::Position(..) | ExprKind::Star(..) => true,
            ExprKind::Builtin(builtin, _) => builtin.effects.asks,
            ExprKind::Call(function, _) => expr.ty == Type::GAME || program.function(function).effects.asks,
            _ => false,
        };
        free.moves
            || !free.labels.is_empty()
            || free.locals.iter().any(|local| self.names.dynamic.contains_key(local))
            || expr.any(&mut builds_or_asks)
    }

    fn call(&self, function: Native, operands: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
        native(function, [self.recorder.clone()].into_iter().chain(operands).collect(), Type::INT, span)
    }
}

fn number(number: usize, span: Span) -> Expr {
    Expr::int(number as i64, span)
}

/// A statement, as staged code.
fn unvalued(statement: Expr) -> Expr {
    let span = statement.span;
    Expr::block(vec![statement, number(Recorder::ZERO, span)], span)
}

fn varies(span: Span) -> Error {
    Error::new("what this variable holds depends on the heap").at(span)
}
