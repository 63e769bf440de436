//! Rewrites loops that only count as loops over a range, which is the one form that later stages look for:
//! `var k = a; while k <= b { ...; k += 1 }`, and `for k in a..c { if k > b { break }; ... }`.
//!
//! The end of the range may overflow where the test would not. So the result is only for analyses and for filling
//! tables, which then give up.

use crate::ir::library::Builtins;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Free, LocalId, Range, Scope, UnaryOp, Variable};

pub fn count_loops(expr: &mut Expr, scope: &mut Scope, builtins: Builtins) {
    expr.rewrite(&mut |expr| match &mut expr.kind {
        ExprKind::Block(items) => (1..items.len()).for_each(|at| _ = count_while(items, at, scope, builtins)),
        ExprKind::Labelled(..) => _ = bound_by_break(expr, builtins),
        _ => {}
    });
}

/// The loop at `items[at]`, if its counter is declared in this block and is not read afterwards.
fn count_while(items: &mut [Expr], at: usize, scope: &mut Scope, builtins: Builtins) -> Option<()> {
    let ExprKind::Labelled(label, inner) = &items[at].kind else { return None };
    let ExprKind::Loop(turn) = &inner.kind else { return None };
    let ExprKind::If(condition, body, otherwise) = &turn.kind else { return None };
    let ExprKind::Block(statements) = &body.kind else { return None };
    let mut statements: Vec<Expr> =
        statements.iter().filter(|item| item.as_scalar().is_none()).cloned().collect();
    let (counter, step) = increment(&statements.pop()?)?;
    statements.push(Expr::unit(body.span));
    let mut body = Expr::block(statements, body.span);
    let is_own =
        items[..at].iter().any(|item| matches!(item.kind, ExprKind::Let(local, _) if local == counter));
    let next_use = items[at + 1..].iter().find(|item| Free::of(item).reads(counter));
    if !matches!(otherwise.kind, ExprKind::Exit(left, _) if left == *label)
        || !is_own
        || next_use.is_some_and(|item| !overwrites(item, counter))
        || assigns_to(&body, Variable::Local(counter))
    {
        return None;
    }
    let (span, label, end) =
        (condition.span, *label, last_turn(builtins, condition, counter, step > 0, &body)?);
    let item = scope.add_local(&scope.local(counter).name.clone(), Type::INT, false);
    body.rename_locals(|local| if local == counter { item } else { local });
    // The `while` would overflow if it could not step past the end.
    let past_end = end.clone().binary(BinaryOp::Add, Expr::int(step, span));
    let step = (step != 1).then(|| Expr::int(step, span));
    let range = Range { start: Expr::local(counter, Type::INT, span), end, step, inclusive: true };
    let is_left = Free::of(&body).labels.contains(&label);
    let counted = Expr::new(ExprKind::Range(Box::new(range)), Type::INTS, span).each(item, body);
    items[at] = if is_left { counted.labelled(label) } else { counted };
    scope.locals[counter.index()].mutable =
        items.iter().any(|item| assigns_to(item, Variable::Local(counter)));
    _ = bound_by_break(&mut items[at], builtins);
    items[at] = Expr::block(vec![past_end, items[at].take()], span);
    Some(())
}

/// `counter += step`, for a step that is a number other than 0.
fn increment(statement: &Expr) -> Option<(LocalId, i64)> {
    let ExprKind::Assign(assign) = &statement.kind else { return None };
    let Variable::Local(counter) = assign.variable else { return None };
    let (op, step) = match (assign.op, &assign.value.kind) {
        (Some(op), _) => (op, &assign.value),
        (None, ExprKind::Binary(op, old, step)) if is_local(old, counter) => (*op, &**step),
        _ => return None,
    };
    let step = step.as_scalar().filter(|&step| step > 0 && assign.path.is_empty())?;
    match op {
        BinaryOp::Add => Some((counter, step)),
        BinaryOp::Subtract => Some((counter, -step)),
        _ => None,
    }
}

/// A `for` whose turns start with a `break` on its counter stops at the lesser of two ends instead.
fn bound_by_break(expr: &mut Expr, builtins: Builtins) -> Option<()> {
    let ExprKind::Labelled(label, inner) = &mut expr.kind else { return None };
    let ExprKind::For { item, source, body } = &mut inner.kind else { return None };
    let ExprKind::Range(range) = &mut source.kind else { return None };
    let whole = Expr::clone(body);
    let test = first_statement(body);
    let ExprKind::If(condition, then, otherwise) = &mut test.kind else { return None };
    let leaves = matches!(first_statement(then).kind, ExprKind::Exit(left, _) if left == *label);
    if !leaves || otherwise.as_scalar().is_none() || range.step.is_some() || !range.inclusive {
        return None;
    }
    // The test is not made at all if the range is empty, so it must be one that cannot fail.
    let end = last_turn(builtins, &condition.clone().negated(), *item, true, &whole).filter(is_simple)?;
    range.end = builtins.call("min", vec![range.end.take(), end], Type::INT, test.span);
    *test = Expr::unit(test.span);
    if !Free::of(body).labels.contains(label) {
        *expr = inner.take();
    }
    Some(())
}

fn first_statement(expr: &mut Expr) -> &mut Expr {
    if !matches!(&expr.kind, ExprKind::Block(items) if !items.is_empty()) {
        return expr;
    }
    let ExprKind::Block(items) = &mut expr.kind else { unreachable!("it has just been matched") };
    first_statement(&mut items[0])
}

/// The last value of the counter for which the condition holds, if `body` changes nothing else in it.
fn last_turn(
    builtins: Builtins,
    condition: &Expr,
    counter: LocalId,
    ascends: bool,
    body: &Expr,
) -> Option<Expr> {
    let (is_negated, condition) = match &condition.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => (true, &**inner),
        _ => (false, condition),
    };
    let (op, left, right) = match &condition.kind {
        ExprKind::If(first, second, otherwise) if otherwise.as_scalar() == Some(0) && !is_negated => {
            let [first, second] =
                [first, second].map(|part| last_turn(builtins, part, counter, ascends, body));
            let ends = vec![first?, second.filter(is_simple)?];
            return Some(builtins.call(if ascends { "min" } else { "max" }, ends, Type::INT, condition.span));
        }
        ExprKind::Compare(op, left, right) => (*op, left, right),
        _ => return None,
    };
    let (is_less, is_strict) = match op {
        Comparison::Less | Comparison::LessOrEqual => (true, op == Comparison::Less),
        Comparison::Greater | Comparison::GreaterOrEqual => (false, op == Comparison::Greater),
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    let (counted, bound) = if (is_less != is_negated) == ascends { (left, right) } else { (right, left) };
    let steady = |expr: &Expr| is_steady(expr, counter, body).then(|| expr.clone());
    let mut end = steady(bound)?;
    if is_strict != is_negated {
        end = end.binary(if ascends { BinaryOp::Subtract } else { BinaryOp::Add }, Expr::int(1, bound.span));
    }
    match &counted.kind {
        _ if is_local(counted, counter) => Some(end),
        ExprKind::Binary(op, a, b) if is_local(a, counter) || is_local(b, counter) => {
            let other = steady(if is_local(a, counter) { b } else { a })?;
            match op {
                BinaryOp::Add => Some(end.binary(BinaryOp::Subtract, other)),
                BinaryOp::Multiply if ascends && other.as_scalar() > Some(0) => {
                    Some(end.binary(BinaryOp::Divide, other))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether it has the same value before every turn.
fn is_steady(expr: &Expr, counter: LocalId, body: &Expr) -> bool {
    let changes = |expr: &Expr| match expr.kind {
        ExprKind::Local(local) => local == counter || assigns_to(body, Variable::Local(local)),
        ExprKind::Global(global) => assigns_to(body, Variable::Global(global)),
        ExprKind::Builtin(builtin, _) => builtin.effects.io,
        ExprKind::Call(..) => true,
        _ => false,
    };
    Free::of(expr).is_self_contained() && !expr.any(&mut |expr| changes(expr))
}

/// Whether it can fail only by leaving the range of an Int.
fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Scalar(_) | ExprKind::Local(_) => true,
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) => is_simple(a) && is_simple(b),
        ExprKind::Binary(BinaryOp::Divide, a, b) => is_simple(a) && b.as_scalar() > Some(0),
        _ => false,
    }
}

fn is_local(expr: &Expr, local: LocalId) -> bool {
    matches!(expr.kind, ExprKind::Local(read) if read == local)
}

fn assigns_to(expr: &Expr, variable: Variable) -> bool {
    expr.any(&mut |expr| matches!(&expr.kind, ExprKind::Assign(assign) if assign.variable == variable))
}

fn overwrites(statement: &Expr, local: LocalId) -> bool {
    matches!(&statement.kind, ExprKind::Assign(assign)
        if assign.variable == Variable::Local(local) && assign.op.is_none() && !Free::of(&assign.value).reads(local))
}
