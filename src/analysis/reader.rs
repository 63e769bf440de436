//! Reads a rule's statements once, for any position, and collects its moves with the conditions that lead to them.

use std::rc::Rc;

use hashbrown::HashMap;

use super::values::{Symbol, is_storable};
use super::{DEEPEST_LOOPS, FIRST_LOOP, Loop, Move, Node, Part, Rule, Term, Terms, Unary};
use crate::base::source::Span;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, Free, GameId, LabelId, LocalId, Program, Scope, Variable};

/// A loop of more turns than this is not written out.
pub const LONGEST_UNROLLED: i64 = 64;
/// Past this many terms, a rule is too large to be worth reading.
const MOST_TERMS: usize = 20_000;

/// The place of what has no normal form.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle(pub Span);

pub(super) type Read<T> = Result<T, Obstacle>;

/// What the code that is being read stands in.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub program: &'a Program,
    pub scope: &'a Scope,
    /// For each parameter of a game, whether it is a constant of its rulesets.
    pub constants: &'a dyn Fn(GameId) -> Vec<bool>,
    pub is_nim: &'a dyn Fn(GameId) -> bool,
}

/// What a [`Node::Constant`] stands for. It is the same for every position of a ruleset.
#[derive(Clone)]
pub enum Constant {
    Value(Expr),
    /// A table for this list of scalars: its least item, its length, and a 0 or 1 for each number from there on.
    Membership(Expr),
    /// The id of the ruleset that has the constants among these arguments.
    Ruleset(GameId, Vec<Expr>),
}

pub struct Reading {
    pub rule: Rule,
    pub constants: Vec<Constant>,
    /// The `Let`s, in order, that the constants may read.
    pub bindings: Vec<Expr>,
}

/// The ways out of a labelled block so far: the condition and the value of each.
struct Exits<'a> {
    label: LabelId,
    loops: usize,
    taken: Vec<(Term, Symbol<'a>)>,
}

/// A local, with the condition and the number of loops under which it was bound.
#[derive(Clone)]
pub struct Bound<'a> {
    symbol: Symbol<'a>,
    path: Term,
    loops: usize,
}

pub type Locals<'a> = HashMap<LocalId, Bound<'a>>;

pub(super) type Consumer<'c, 'a> = &'c mut dyn FnMut(&mut Reader<'a>, Symbol<'a>) -> Read<()>;

pub(super) struct Reader<'a> {
    pub source: Source<'a>,
    pub terms: Terms,
    /// The condition under which the code that is being read runs.
    pub path: Term,
    pub span: Span,
    /// The Game that is being read is moved to, so a table will see whether its positions exist.
    pub is_offering: bool,
    /// It reads questions, of which only the game and the axes matter.
    pub is_guide: bool,
    loops: Vec<Loop>,
    locals: Locals<'a>,
    exits: Vec<Exits<'a>>,
    moves: Vec<Move>,
    intermediates: Vec<(Vec<Loop>, Term)>,
    constants: Vec<Constant>,
    /// The locals that are the same for every position, each with its `Let` unless it is given.
    fixed: Vec<(LocalId, Option<&'a Expr>)>,
}

/// `parameters` are the locals of the game's parameters, which `condition`, its `where`, shares with `rules`.
pub fn read_rule<'a>(
    source: Source<'a>,
    game: GameId,
    parameters: &[LocalId],
    condition: Option<&'a Expr>,
    rules: &'a Expr,
) -> Result<Reading, Obstacle> {
    let mut reader = Reader::new(source, source.program.game(game).span);
    let (mut axes, mut exists) = (0, reader.path);
    let declared = source.program.game(game).parameters.iter().zip((source.constants)(game));
    for (&local, (parameter, is_constant)) in parameters.iter().zip(declared) {
        if is_constant {
            reader.fixed.push((local, None));
            continue;
        }
        let count = if parameter.ty == Type::SET { Some(1) } else { parameter.ty.scalars() };
        let range = axes..axes + count.filter(|count| axes + count <= FIRST_LOOP).ok_or(reader.obstacle())?;
        let mut fields: Vec<_> =
            range.clone().map(|axis| Symbol::Scalar(reader.terms.variable(axis))).collect();
        if parameter.is_count {
            let count = reader.terms.variable(axes);
            let is_natural = reader.terms.unary(Unary::IsNatural, count);
            exists = reader.terms.and(exists, is_natural);
        }
        reader.bind(local, if fields.len() == 1 { fields.remove(0) } else { Symbol::Fields(fields) });
        axes = range.end;
    }
    if let Some(condition) = condition {
        let holds = reader.scalar(condition)?;
        exists = reader.terms.and(exists, holds);
    }
    reader.read(rules, None)?;
    Ok(reader.finish(axes, exists))
}

/// The positions that a script's loop asks about, as the moves of a rule that has no axes. It is only a guide:
/// guards are ignored, and so is whatever cannot be read. `subject` gives the Game that a call asks about.
pub fn read_questions<'a>(
    source: Source<'a>,
    statement: &'a Expr,
    subject: fn(&Expr) -> Option<&Expr>,
) -> Reading {
    let mut reader = Reader::new(source, statement.span);
    reader.fixed = Free::of(statement).locals.into_iter().map(|local| (local, None)).collect();
    reader.is_guide = true;
    reader.read_questions(statement, subject);
    reader.moves.retain(|question| question.parts.is_some());
    let always = reader.terms.number(1);
    reader.finish(0, always)
}

impl<'a> Reader<'a> {
    fn new(source: Source<'a>, span: Span) -> Reader<'a> {
        let mut terms = Terms::default();
        Reader {
            source,
            path: terms.number(1),
            terms,
            span,
            is_offering: false,
            is_guide: false,
            loops: Vec::new(),
            locals: HashMap::new(),
            exits: Vec::new(),
            moves: Vec::new(),
            intermediates: Vec::new(),
            constants: Vec::new(),
            fixed: Vec::new(),
        }
    }

    fn finish(self, axes: usize, exists: Term) -> Reading {
        let Reader { terms, moves, intermediates, constants, fixed, .. } = self;
        let mut needed: Vec<LocalId> = (constants.iter())
            .flat_map(|constant| match constant {
                Constant::Value(expr) | Constant::Membership(expr) => std::slice::from_ref(expr),
                Constant::Ruleset(_, arguments) => arguments,
            })
            .flat_map(|expr| Free::of(expr).locals)
            .collect();
        let mut bindings = Vec::new();
        for (local, binding) in fixed.into_iter().rev() {
            if let Some(binding) = binding.filter(|_| needed.contains(&local)) {
                needed.retain(|&other| other != local);
                needed.extend(Free::of(binding).locals);
                bindings.insert(0, binding.clone());
            }
        }
        Reading { rule: Rule { terms, axes, exists, moves, intermediates }, constants, bindings }
    }

    fn read_questions(&mut self, expr: &'a Expr, subject: fn(&Expr) -> Option<&Expr>) {
        match (&expr.kind, subject(expr)) {
            (_, Some(game)) => _ = self.offer(game),
            (ExprKind::For { item, source, body }, _) if Free::of(expr).labels.is_empty() => {
                _ = self.value(source).and_then(|source| {
                    self.each(source, false, &mut |this, symbol| {
                        this.bind(*item, symbol);
                        this.read_questions(body, subject);
                        Ok(())
                    })
                });
            }
            (ExprKind::For { .. } | ExprKind::Loop(_), _) => {}
            (ExprKind::Let(local, value), _) if !self.source.scope.local(*local).mutable => {
                self.read_questions(value, subject);
                _ = self.value(value).map(|symbol| self.bind(*local, symbol));
            }
            _ => expr.for_children(|child| self.read_questions(child, subject)),
        }
    }

    pub fn obstacle(&self) -> Obstacle {
        Obstacle(self.span)
    }

    fn bind(&mut self, local: LocalId, symbol: Symbol<'a>) {
        self.locals.insert(local, Bound { symbol, path: self.path, loops: self.loops.len() });
    }

    fn add_move(&mut self, condition: Term, parts: Option<Vec<Part>>) {
        let path = self.terms.and(self.path, condition);
        let added = Move { loops: self.loops.clone(), guards: self.terms.conjuncts(path), parts };
        if self.terms.as_number(path) != Some(0) && !self.moves.contains(&added) {
            self.moves.push(added);
        }
    }

    /// The script fails here unless the condition holds.
    pub fn require(&mut self, condition: Term) {
        for needed in self.terms.conjuncts(condition) {
            let fails = self.terms.not(needed);
            self.add_move(fails, None);
        }
    }

    pub fn require_at_least(&mut self, term: Term, least: i64) {
        let gap = self.terms.offset(term, -least);
        let holds = self.terms.unary(Unary::IsNatural, gap);
        self.require(holds);
    }

    /// Notes a result that the script would check for overflow.
    pub fn checked(&mut self, term: Term) -> Symbol<'a> {
        self.intermediates.push((self.loops.clone(), term));
        Symbol::Scalar(term)
    }

    /// Whether it is the same for every position of a ruleset.
    pub fn is_fixed(&self, expr: &Expr) -> bool {
        let (free, program) = (Free::of(expr), self.source.program);
        free.is_self_contained()
            && free.locals.iter().all(|&local| self.fixed.iter().any(|fixed| fixed.0 == local))
            && !expr.any(&mut |expr| match expr.kind {
                ExprKind::Builtin(builtin, _) => builtin.effects != Default::default(),
                ExprKind::Call(function, _) => program.function(function).effects != Default::default(),
                _ => false,
            })
    }

    pub fn constant(&mut self, constant: Constant) -> Term {
        let index = self.constants.iter().position(|known| known.is_same(&constant)).unwrap_or_else(|| {
            self.constants.push(constant);
            self.constants.len() - 1
        });
        self.terms.intern(Node::Constant(index))
    }

    pub fn value(&mut self, expr: &'a Expr) -> Read<Symbol<'a>> {
        self.read(expr, None)
    }

    pub fn scalar(&mut self, expr: &'a Expr) -> Read<Term> {
        let symbol = self.value(expr)?;
        self.scalar_of(&symbol)
    }

    /// What cannot be read, but is the same for every position, is left for the script's own code to work out.
    /// `consumer` takes the items that are yielded.
    pub fn read(&mut self, expr: &'a Expr, consumer: Option<Consumer<'_, 'a>>) -> Read<Symbol<'a>> {
        let before = (self.path, self.loops.len(), self.exits.len(), self.moves.len());
        let (outer, may_be_fixed) = (std::mem::replace(&mut self.span, expr.span), consumer.is_none());
        // Any other expression may drop a Game that it has built, and then no table would see whether that exists.
        let passes_on = matches!(
            expr.kind,
            ExprKind::Position(..)
                | ExprKind::Block(_)
                | ExprKind::If(..)
                | ExprKind::Binary(BinaryOp::Add, ..)
        );
        let is_offering = self.is_offering;
        self.is_offering &= passes_on && expr.ty == Type::GAME;
        let mut read = if self.terms.count() > MOST_TERMS || self.terms.is_spoilt {
            Err(self.obstacle())
        } else {
            self.statement(expr, consumer)
        };
        if read.is_err() {
            self.path = before.0;
            self.loops.truncate(before.1);
            self.exits.truncate(before.2);
            if may_be_fixed
                && (!expr.ty.is_counted() || !self.is_guide)
                && is_storable(expr.ty)
                && self.is_fixed(expr)
            {
                self.moves.truncate(before.3);
                let word = self.constant(Constant::Value(expr.clone()));
                read = self.stored(word, expr.ty);
            }
        }
        (self.span, self.is_offering) = (outer, is_offering);
        read
    }

    fn statement(&mut self, expr: &'a Expr, mut consumer: Option<Consumer<'_, 'a>>) -> Read<Symbol<'a>> {
        match &expr.kind {
            ExprKind::Local(local) => {
                return Ok(self.locals.get(local).ok_or(self.obstacle())?.symbol.clone());
            }
            ExprKind::Block(items) => {
                let Some((last, earlier)) = items.split_last() else { return Ok(self.unit()) };
                let is_offering = std::mem::take(&mut self.is_offering);
                earlier.iter().try_for_each(|item| self.read(item, reborrow(&mut consumer)).map(drop))?;
                self.is_offering = is_offering;
                return self.read(last, consumer);
            }
            ExprKind::If(condition, then, otherwise) => {
                return self.choice(condition, then, otherwise, consumer);
            }
            ExprKind::Labelled(label, body) => return self.labelled(*label, body, consumer),
            ExprKind::Exit(label, value) => {
                let (symbol, obstacle, loops) = (self.value(value)?, self.obstacle(), self.loops.len());
                let exits =
                    self.exits.iter_mut().rfind(|exits| exits.label == *label && exits.loops == loops);
                exits.ok_or(obstacle)?.taken.push((self.path, symbol));
                self.path = self.terms.number(0);
            }
            ExprKind::Fail { .. } => {
                let never = self.terms.number(0);
                self.require(never);
            }
            ExprKind::Let(local, value) => {
                let is_fixed = !self.source.scope.local(*local).mutable && self.is_fixed(value);
                self.fixed.extend(is_fixed.then_some((*local, Some(expr))));
                let symbol = self.value(value)?;
                self.bind(*local, symbol);
            }
            ExprKind::Assign(assign) => {
                let (Variable::Local(local), []) = (assign.variable, &assign.path[..]) else {
                    return Err(self.obstacle());
                };
                let mut new = self.value(&assign.value)?;
                let old = self.locals.get(&local).filter(|old| old.loops == self.loops.len());
                let old = old.ok_or(self.obstacle())?.clone();
                if let Some(op) = assign.op {
                    new = self.binary(op, old.symbol.clone(), new, assign.value.ty)?;
                }
                let happens = self.beyond(self.path, old.path);
                let symbol = self.select(happens, new, old.symbol.clone())?;
                self.locals.insert(local, Bound { symbol, ..old });
            }
            ExprKind::For { item, source, body } => {
                let (source, free) = (self.value(source)?, Free::of(body));
                self.each(
                    source,
                    free.assigns || !free.labels.is_empty() || consumer.is_some(),
                    &mut |this, symbol| {
                        this.bind(*item, symbol);
                        this.read(body, reborrow(&mut consumer)).map(drop)
                    },
                )?;
            }
            ExprKind::Yield(item) => {
                let symbol = self.value(item)?;
                consumer.ok_or(self.obstacle())?(self, symbol)?;
            }
            ExprKind::Comprehension { body, .. } => return self.comprehension(body),
            ExprKind::Move { to, .. } => self.offer(to)?,
            _ => return self.expression(expr),
        }
        Ok(self.unit())
    }

    fn offer(&mut self, game: &'a Expr) -> Read<()> {
        self.is_offering = true;
        let read = self.value(game);
        self.is_offering = false;
        let Symbol::Cases(cases) = read? else { return Err(self.obstacle()) };
        cases.into_iter().for_each(|(condition, parts)| self.add_move(condition, Some(parts)));
        Ok(())
    }

    /// What `path` requires and `outer` does not.
    fn beyond(&mut self, path: Term, outer: Term) -> Term {
        let (known, always) = (self.terms.conjuncts(outer), self.terms.number(1));
        let added = self.terms.conjuncts(path).into_iter().filter(|condition| !known.contains(condition));
        added.fold(always, |all, condition| self.terms.and(all, condition))
    }

    /// Goes on wherever any of these paths does. Each lies within `outer`.
    fn join(&mut self, outer: Term, paths: impl IntoIterator<Item = Term>) {
        let never = self.terms.number(0);
        let any = paths.into_iter().fold(never, |any, path| {
            let added = self.beyond(path, outer);
            self.terms.or(any, added)
        });
        self.path = self.terms.and(outer, any);
    }

    fn choice(
        &mut self,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: &'a Expr,
        mut consumer: Option<Consumer<'_, 'a>>,
    ) -> Read<Symbol<'a>> {
        let (holds, outer) = (self.scalar(condition)?, self.path);
        if let Some(truth) = self.terms.as_number(holds) {
            return self.read(if truth == 0 { otherwise } else { then }, consumer);
        }
        let (fails, mut ends, mut has_left) = (self.terms.not(holds), Vec::new(), false);
        for (when, branch) in [(holds, then), (fails, otherwise)] {
            let start = self.terms.and(outer, when);
            self.path = start;
            ends.push((self.read(branch, reborrow(&mut consumer))?, self.path));
            has_left |= self.path != start;
        }
        if has_left {
            self.join(outer, ends.iter().map(|end| end.1))
        } else {
            self.path = outer
        }
        let [(a, _), (b, _)] = [ends.remove(0), ends.remove(0)];
        let gives_nothing = |branch: &Expr| matches!(branch.kind, ExprKind::Exit(..) | ExprKind::Fail { .. });
        match (a, b) {
            (kept, _) if gives_nothing(otherwise) => Ok(kept),
            (_, kept) if gives_nothing(then) => Ok(kept),
            (Symbol::Scalar(a), Symbol::Scalar(b)) if then.ty == Type::BOOL => {
                let (when_holds, when_fails) = match [a, b].map(|truth| self.terms.as_number(truth)) {
                    [Some(1), _] => (holds, b),
                    _ => (self.terms.and(holds, a), self.terms.and(fails, b)),
                };
                Ok(Symbol::Scalar(self.terms.or(when_holds, when_fails)))
            }
            (a, b) => self.select(holds, a, b),
        }
    }

    fn labelled(
        &mut self,
        label: LabelId,
        body: &'a Expr,
        consumer: Option<Consumer<'_, 'a>>,
    ) -> Read<Symbol<'a>> {
        let count = |exits: &[Exits]| exits.iter().map(|exits| exits.taken.len()).sum::<usize>();
        let (outer, passed) = (self.path, count(&self.exits));
        self.exits.push(Exits { label, loops: self.loops.len(), taken: Vec::new() });
        let last = self.read(body, consumer)?;
        let mut taken = self.exits.pop().map_or(Vec::new(), |exits| exits.taken);
        taken.push((self.path, last));
        taken.retain(|exit| self.terms.as_number(exit.0) != Some(0));
        if count(&self.exits) == passed {
            self.path = outer
        } else {
            self.join(outer, taken.iter().map(|exit| exit.0))
        }
        let last = taken.pop().map_or_else(|| self.unit(), |exit| exit.1);
        taken.into_iter().try_rfold(last, |later, (path, symbol)| {
            let condition = self.beyond(path, outer);
            self.select(condition, symbol, later)
        })
    }

    /// Its items, if its loops can be written out. Reading it once also finds where it fails.
    fn comprehension(&mut self, body: &'a Expr) -> Read<Symbol<'a>> {
        let (outer, loops, mut items) = (self.path, self.loops.len(), Some(Vec::new()));
        self.read(
            body,
            Some(&mut |this, item| {
                items.take_if(|_| this.loops.len() > loops);
                items.iter_mut().for_each(|items| items.push((this.beyond(this.path, outer), item.clone())));
                Ok(())
            }),
        )?;
        let free = Free::of(body);
        let is_steady = free.locals.iter().all(|&local| !self.source.scope.local(local).mutable);
        // A constant list is built once by the script's code, which is quicker than reading it again.
        let may_stream = is_steady && free.is_self_contained() && !self.is_fixed(body);
        items
            .map(Symbol::Items)
            .or_else(|| may_stream.then(|| Symbol::Stream(body, Rc::new(self.locals.clone()))))
            .ok_or(self.obstacle())
    }

    /// Reads `body` for any item of a list. With `unrolls`, a short range is read once for each.
    pub fn each(&mut self, list: Symbol<'a>, unrolls: bool, body: Consumer<'_, 'a>) -> Read<()> {
        let zero = self.terms.number(0);
        let (first, last) = match list {
            Symbol::Stream(stream, locals) => return self.stream(stream, Rc::unwrap_or_clone(locals), body),
            Symbol::Items(items) => {
                return items.into_iter().try_for_each(|(when, item)| self.turn(when, item, body));
            }
            Symbol::Range(first, step, steps) if self.terms.as_number(step) == Some(1) => {
                (first, self.terms.add(first, steps))
            }
            Symbol::Range(_, _, steps) => (zero, steps),
            Symbol::Primes(limit) => (self.terms.number(2), limit),
            Symbol::Members(mask) => {
                let length = self.terms.unary(Unary::BitLength, mask);
                (zero, self.terms.offset(length, -1))
            }
            _ => {
                let length = self.length(&list)?;
                (zero, self.terms.offset(length, -1))
            }
        };
        let mut turn = |this: &mut Self, counter: Term| {
            let (when, item) = match list {
                Symbol::Members(mask) => (this.has_member(mask, counter), Symbol::Scalar(counter)),
                Symbol::Primes(_) => (this.terms.unary(Unary::IsPrime, counter), Symbol::Scalar(counter)),
                _ => {
                    let index = this.terms.subtract(counter, first);
                    (this.terms.number(1), this.item(list.clone(), index)?)
                }
            };
            this.turn(when, item, body)
        };
        match [first, last].map(|end| self.terms.as_number(end)) {
            [Some(first), Some(last)] if unrolls && last.saturating_sub(first) < LONGEST_UNROLLED => {
                (first..=last).try_for_each(|counter| {
                    let counter = self.terms.number(counter);
                    turn(self, counter)
                })
            }
            _ if self.loops.len() == DEEPEST_LOOPS => Err(self.obstacle()),
            _ => {
                let (counter, outer) = (self.terms.variable(FIRST_LOOP + self.loops.len()), self.path);
                self.loops.push(Loop { first, last });
                turn(self, counter)?;
                self.loops.pop();
                self.path = outer;
                Ok(())
            }
        }
    }

    /// The stream and the body each have their own locals, since the body may loop over the same stream.
    fn stream(&mut self, stream: &'a Expr, mut other: Locals<'a>, body: Consumer<'_, 'a>) -> Read<()> {
        std::mem::swap(&mut self.locals, &mut other);
        let mut consumer = |this: &mut Self, item| {
            std::mem::swap(&mut this.locals, &mut other);
            let read = body(this, item);
            std::mem::swap(&mut this.locals, &mut other);
            read
        };
        let read = self.read(stream, Some(&mut consumer));
        self.locals = other;
        read.map(drop)
    }

    fn turn(&mut self, when: Term, item: Symbol<'a>, body: Consumer<'_, 'a>) -> Read<()> {
        let outer = self.path;
        let start = self.terms.and(outer, when);
        self.path = start;
        body(self, item)?;
        let skips = self.terms.not(when);
        let skipped = self.terms.and(outer, skips);
        if self.path == start {
            self.path = outer
        } else {
            self.join(outer, [self.path, skipped])
        }
        Ok(())
    }
}

impl Constant {
    fn is_same(&self, other: &Constant) -> bool {
        match (self, other) {
            (Constant::Value(a), Constant::Value(b)) | (Constant::Membership(a), Constant::Membership(b)) => {
                a.is_same(b)
            }
            (Constant::Ruleset(game, a), Constant::Ruleset(other, b)) => {
                game == other && a.iter().zip(b).all(|(a, b)| a.is_same(b))
            }
            _ => false,
        }
    }
}

fn reborrow<'c, 'a>(consumer: &'c mut Option<Consumer<'_, 'a>>) -> Option<Consumer<'c, 'a>> {
    consumer.as_mut().map(|consumer| &mut **consumer as Consumer<'c, 'a>)
}
