//! Stages variables, branches, loops and exits.

use super::spellings::without_break;
use super::{Place, Stager, number, unvalued, varies};
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::codegen::lower::build::statements;
use crate::engine::theory::heap::{MOST_LOOPS, Recorder};
use crate::ir::library::Inline;
use crate::ir::types::Type;
use crate::ir::{Assign, Comparison, Expr, ExprKind, Free, LabelId, LocalId, Range, Variable};
use crate::runtime::games::recording;

impl Stager<'_, '_> {
    pub(super) fn block(&mut self, items: &[Expr], span: Span) -> Result<Expr> {
        let mut block = items.iter().map(|item| self.statement(item)).collect::<Result<Vec<_>>>()?;
        if block.last().is_none_or(|last| last.ty == Type::UNIT) {
            block.push(number(Recorder::ZERO, span));
        }
        Ok(Expr::block(block, span))
    }

    fn statement(&mut self, expr: &Expr) -> Result<Expr> {
        let ExprKind::Let(local, value) = &expr.kind else { return self.stage(expr) };
        self.names.locals.insert(*local, self.at.blocks);
        self.names.dynamic.remove(local);
        if !self.is_dynamic(value) {
            return self.fixed(expr);
        }
        Ok(self.stage(value)?.bind(self.make_dynamic(*local, expr.span)))
    }

    fn make_dynamic(&mut self, local: LocalId, span: Span) -> LocalId {
        let mutable = self.lowering.scope.local(local).mutable;
        let holder = self.lowering.scope.add_local("", Type::INT, mutable);
        self.names.dynamic.insert(local, Expr::local(holder, Type::INT, span));
        holder
    }

    pub(super) fn assignment(&mut self, assign: &Assign, span: Span) -> Result<Expr> {
        let Variable::Local(local) = assign.variable else { return Err(varies(span)) };
        let holder =
            self.names.dynamic.get(&local).filter(|_| self.names.locals.get(&local) == Some(&self.at.blocks));
        let holder = holder.cloned().ok_or_else(|| varies(span))?;
        let old = Expr::local(local, assign.value.ty, span);
        let value = assign.op.map_or(assign.value.clone(), |op| old.binary(op, assign.value.clone()));
        Ok(unvalued(holder.set(self.stage(&value)?)))
    }

    pub(super) fn branch(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Result<Expr> {
        if !self.is_dynamic(condition) {
            return Ok(self.fixed(condition)?.choose(self.stage(then)?, self.stage(otherwise)?));
        }
        let (mut block, span) = (Vec::new(), condition.span);
        let condition = self.stage(condition)?;
        let condition = self.lowering.hold(condition, &mut block);
        let inner = Place { blocks: self.at.blocks + 1, ..self.at };
        let (then, otherwise) = (self.inside(inner, then)?, self.inside(inner, otherwise)?);
        block.extend([
            self.call(recording::OPEN, [], span),
            self.call(recording::ASSUME, [condition.clone(), Expr::bool(true, span)], span),
            self.call(recording::EXIT, [number(0, span), then], span),
            self.call(recording::ASSUME, [condition, Expr::bool(false, span)], span),
            self.call(recording::CLOSE, [otherwise], span),
        ]);
        Ok(Expr::block(block, span))
    }

    /// A loop over a range is recorded once if it can be; otherwise its turns are run one by one.
    pub(super) fn each(&mut self, item: LocalId, source: &Expr, body: &Expr) -> Result<Expr> {
        let span = source.span;
        if let Some(fused) = self.fused(item, source, body) {
            return self.stage(&fused);
        }
        let obstacle = match &source.kind {
            ExprKind::Range(range) if self.at.loops < MOST_LOOPS => {
                match self.each_at_once(item, range, body, span) {
                    Ok(staged) => return Ok(staged),
                    Err(obstacle) => Some(obstacle),
                }
            }
            ExprKind::List(items) if self.is_dynamic(source) => {
                let items = items.iter().map(|item| self.stage(item)).collect::<Result<_>>()?;
                let holder = self.make_dynamic(item, span);
                return Ok(unvalued(
                    Expr::new(ExprKind::List(items), Type::INTS, span).each(holder, self.turn(body)?),
                ));
            }
            _ => None,
        };
        self.names.dynamic.remove(&item);
        let (source, body) =
            self.without_limit(item, source, body).unwrap_or_else(|| (source.clone(), body.clone()));
        let source = self.fixed(&source).map_err(|error| obstacle.unwrap_or(error))?;
        Ok(unvalued(source.each(item, self.turn(&body)?)))
    }

    /// A loop over a list that depends on the heap, as the loops that make that list.
    fn fused(&self, item: LocalId, source: &Expr, body: &Expr) -> Option<Expr> {
        let free = Free::of(body);
        if free.assigns || !self.is_dynamic(source) {
            return None;
        }
        match &source.kind {
            ExprKind::Block(items) => {
                let (list, before) = items.split_last()?;
                Some(Expr::block([before, &[list.clone().each(item, body.clone())]].concat(), source.span))
            }
            ExprKind::Comprehension { body: maker, .. } => {
                let mut maker = (**maker).clone();
                replace_yield(&mut maker, &|value| {
                    statements(vec![value.bind(item), body.clone()], body.span)
                });
                Some(maker)
            }
            ExprKind::Builtin(builtin, lists) if builtin.name() == "reversed" && free.labels.is_empty() => {
                Some(lists[0].clone().each(item, body.clone()))
            }
            _ => None,
        }
    }

    /// The body of a loop that is run.
    pub(super) fn turn(&mut self, body: &Expr) -> Result<Expr> {
        Ok(statements(vec![self.stage(body)?], body.span))
    }

    fn each_at_once(&mut self, item: LocalId, range: &Range, body: &Expr, span: Span) -> Result<Expr> {
        let step = range.step.as_ref().map_or(Ok(Expr::int(1, span)), |step| self.fixed(step))?;
        let (start, end) = (self.stage(&range.start)?, self.stage(&range.end)?);
        let operands = [number(self.at.loops, span), start, end, step, Expr::bool(range.inclusive, span)];
        let variable = self.call(recording::EACH, operands, span).bind(self.make_dynamic(item, span));
        let blocks = self.at.blocks + 1;
        let body =
            self.inside(Place { blocks, loop_blocks: blocks, loops: self.at.loops + 1, ..self.at }, body)?;
        let close = self.call(recording::CLOSE, [number(Recorder::ZERO, span)], span);
        Ok(unvalued(statements(vec![variable, body, close], span)))
    }

    /// `for k in a..min(b, n)` as `for k in a..b if k <= n`.
    fn without_limit(&self, item: LocalId, source: &Expr, body: &Expr) -> Option<(Expr, Expr)> {
        let ExprKind::Range(range) = &source.kind else { return None };
        let ExprKind::Builtin(builtin, ends) = &range.end.kind else { return None };
        let ([a, b], Some(Inline::Min), None) = (&ends[..], builtin.as_inline(), &range.step) else {
            return None;
        };
        let (end, limit) = if self.is_dynamic(a) { (b, a) } else { (a, b) };
        let guard = Expr::local(item, Type::INT, source.span).compare(within(range), limit.clone());
        let kind = ExprKind::Range(Box::new(Range { end: end.clone(), ..(**range).clone() }));
        // The limit is now read on every turn, so nothing may change it.
        let is_steady = |expr: &Expr| !expr.any(&mut |expr| matches!(expr.kind, ExprKind::Assign(_)));
        let applies = self.is_dynamic(limit) && is_steady(body) && is_steady(limit);
        applies.then(|| (Expr { kind, ..*source }, guard.then(body.clone())))
    }

    pub(super) fn labelled(&mut self, label: LabelId, body: &Expr) -> Result<Expr> {
        let body = &without_break(label, body).unwrap_or_else(|| body.clone());
        self.names.guarded.remove(&label);
        self.names.labels.insert(label, self.at.blocks);
        let staged = self.stage(body)?.labelled(label);
        if !self.names.guarded.contains(&label) {
            return Ok(staged);
        }
        let (inner, span) = (Place { blocks: self.at.blocks + 1, ..self.at }, body.span);
        self.names.labels.insert(label, inner.blocks);
        let value = self.inside(inner, body)?.labelled(label);
        Ok(Expr::block(
            vec![self.call(recording::OPEN, [], span), self.call(recording::CLOSE, [value], span)],
            span,
        ))
    }

    /// An exit that every heap takes is taken. Any other is recorded, and the code after it still runs.
    pub(super) fn exit(&mut self, label: LabelId, value: &Expr, span: Span) -> Result<Expr> {
        let (value, blocks) = (self.stage(value)?, self.names.labels[&label]);
        if blocks == self.at.blocks {
            return Ok(Expr { ty: Type::INT, ..value.exit(label) });
        }
        if blocks < self.at.loop_blocks {
            return Err(Error::new("this leaves a loop whose length depends on the heap").at(span));
        }
        self.names.guarded.insert(label);
        Ok(self.call(recording::EXIT, [number(self.at.blocks - blocks, span), value], span))
    }
}

fn replace_yield(expr: &mut Expr, statement: &impl Fn(Expr) -> Expr) {
    match &mut expr.kind {
        ExprKind::Yield(value) => *expr = statement(value.take()),
        ExprKind::Comprehension { .. } => {}
        _ => expr.for_children_mut(|child| replace_yield(child, statement)),
    }
}

/// How the items of an ascending range compare with its end.
pub(super) fn within(range: &Range) -> Comparison {
    if range.inclusive { Comparison::LessOrEqual } else { Comparison::Less }
}
