//! Loops that a table's rule need not run in full. Each keeps its plain form too, for when it is short or
//! the engine declines it.

use super::Cell;
use super::affine::{Turns, same};
use super::options::IfEmpty;
use crate::engine::table::{LONGEST_KEY, Width};
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, LocalId, Primitive};
use crate::lower::Lowering;
use crate::lower::build::{native, only, primitive, statements, up_to};
use crate::lower::free::Free;
use crate::runtime::games::sweeps as natives;
use crate::runtime::operators;
use crate::source::Span;
use crate::types::Type;

/// A shorter loop is simply run.
const FEWEST_TURNS: i64 = 24;
/// Nor is one swept whose turns are too many for any table.
const MOST_TURNS: i64 = 1 << 44;

/// An innermost loop around moves.
struct Sweep<'a> {
    /// Tells it from the rule's other loops.
    number: Expr,
    turns: Turns<'a>,
    body: &'a Expr,
    count: Expr,
    items: Items,
    span: Span,
}

enum Items {
    Range { start: Expr, step: Expr },
    List(Expr),
}

impl Sweep<'_> {
    /// The loop's variable in a turn, which for a range may lie outside it.
    fn item(&self, turn: &Expr) -> Expr {
        match &self.items {
            Items::Range { start, step } => start.plus(step.times(turn)),
            Items::List(list) => {
                list.clone().wrap(Type::INT, |list| ExprKind::Index(list, Box::new(turn.clone())))
            }
        }
    }

    fn call(&self, cell: &Cell, function: crate::runtime::Native, operands: Vec<Expr>, ty: Type) -> Expr {
        native(function, [cell.subject.target.clone()].into_iter().chain(operands).collect(), ty, self.span)
    }

    fn words(&self, words: Vec<Expr>) -> Expr {
        primitive(Primitive::Words, words, Type::INT, self.span)
    }
}

impl Lowering<'_> {
    /// Returns whether it found any.
    pub(super) fn sweep_loops(&mut self, cell: &Cell, expr: &mut Expr, found: &mut i64) -> bool {
        let mut loops_around_moves =
            |expr: &Expr| matches!(expr.kind, ExprKind::For { .. } | ExprKind::Loop(_)) && has_moves(expr);
        match &expr.kind {
            ExprKind::For { source, body, .. } if has_moves(body) && !body.any(&mut loops_around_moves) => {
                if source.ty == Type::INTS
                    && let Some(swept) = self.sweep(cell, expr, *found)
                {
                    (*expr, *found) = (swept, *found + 1);
                }
            }
            _ => expr.for_children_mut(|child| _ = self.sweep_loops(cell, child, found)),
        }
        *found > 0
    }

    fn sweep(&mut self, cell: &Cell, whole: &Expr, number: i64) -> Option<Expr> {
        let ExprKind::For { item, source, body } = &whole.kind else { return None };
        let (free, constants, span) = (Free::of(body), cell.subject.constants(), whole.span);
        let outer: Vec<LocalId> = free
            .locals
            .iter()
            .copied()
            .filter(|local| local != item && Some(*local) != cell.subject.ruleset.as_local())
            .collect();
        let numbers =
            outer.iter().all(|local| constants.contains(local) || !self.scope.local(*local).ty.is_counted());
        if free.assigns || !free.labels.is_empty() || !numbers {
            return None;
        }
        let (mut block, mut held) = (Vec::new(), (**source).clone());
        let (items, count) = self.items(&mut held, &mut block);
        let sweep = Sweep {
            number: Expr::int(number, span),
            turns: Turns { item: *item, outer: &outer },
            body,
            count,
            items,
            span,
        };
        let mut forms = Vec::new();
        sweep.turns.dependencies(body, &mut forms, &mut Vec::new());
        // A body that is a function of one form is sure to recur, and then a line does least work.
        let swept = if forms.len() == 1 { self.line(cell, &sweep) } else { None };
        let swept = (swept.or_else(|| self.amounts(cell, &sweep, source)))
            .or_else(|| self.splits(cell, &sweep))
            .or_else(|| self.line(cell, &sweep))?;
        let long = sweep
            .count
            .is(Comparison::GreaterOrEqual, FEWEST_TURNS)
            .and(sweep.count.is(Comparison::Less, MOST_TURNS));
        block.push(long.and(swept).negated().then(held.each(*item, (**body).clone())));
        Some(statements(block, span))
    }

    /// Evaluates a loop's source in `block`, leaves atoms in its place, and gives its items and their number.
    fn items(&mut self, source: &mut Expr, block: &mut Vec<Expr>) -> (Items, Expr) {
        let span = source.span;
        let ExprKind::Range(range) = &mut source.kind else {
            *source = self.hold(source.take(), block);
            return (Items::List(source.clone()), self.hold(source.apply(Primitive::Length), block));
        };
        for bound in [&mut range.start, &mut range.end].into_iter().chain(&mut range.step) {
            *bound = self.hold(bound.take(), block);
        }
        let (start, end) = (range.start.clone(), range.end.clone());
        let count = match &range.step {
            None => start
                .is(Comparison::LessOrEqual, &end)
                .choose(end.minus(&start).plus(i64::from(range.inclusive)), Expr::int(0, span)),
            Some(step) => {
                let operands = vec![start.clone(), end, step.clone(), Expr::bool(range.inclusive, span)];
                native(operators::RANGE_LENGTH, operands, Type::INT, span)
            }
        };
        (
            Items::Range { start, step: range.step.clone().unwrap_or(Expr::int(1, span)) },
            self.hold(count, block),
        )
    }

    /// `move G(n - amount)`, where the turns and their amounts are the same for every n, but for their number.
    fn amounts(&mut self, cell: &Cell, sweep: &Sweep, source: &Expr) -> Option<Expr> {
        let (subject, span) = (cell.subject, sweep.span);
        let is_fixed = |expr: &Expr, also: &[LocalId]| {
            let fixed = [&subject.constants(), also, subject.ruleset.as_local().as_slice()].concat();
            Free::of(expr).locals.iter().all(|local| fixed.contains(local))
        };
        let prefix = match &source.kind {
            ExprKind::Range(range) => {
                range.step.iter().chain([&range.start]).all(|bound| is_fixed(bound, &[]))
            }
            ExprKind::Builtin(builtin, _) if builtin.name() == "primes" => true,
            _ => is_fixed(source, &[]),
        };
        let axis = subject.constant.iter().position(|constant| !constant)?;
        if !prefix || cell.cells.extents.len() > 1 || subject.game.simplify.is_some() {
            return None;
        }
        let (heap, mut moves) = (&subject.arguments[axis], Vec::new());
        sweep.body.walk(&mut |expr| {
            if let ExprKind::Move { to, .. } = &expr.kind {
                moves.push(to);
            }
        });
        let [to] = moves[..] else { return None };
        let ExprKind::Position(game, arguments) = &to.kind else { return None };
        let own_table = subject.shares_ruleset(*game, arguments);
        let key =
            if own_table { subject.indices(arguments) } else { self.foreign_key(cell, *game, arguments)? };
        let [Expr { kind: ExprKind::Primitive(Primitive::Word, index), .. }] = &key[..] else { return None };
        let ExprKind::Binary(BinaryOp::Subtract, from, amount) = &index[0].kind else { return None };
        if !same(from, heap) || heap.ty != Type::INT {
            return None;
        }
        let turn = Expr::local(self.scope.add_local("", Type::INT, false), Type::INT, span);
        let mut body = sweep.body.clone();
        let guarded = !body.assigns() && drop_guard(&mut body, amount, heap);
        self.replace_moves(&mut body, &mut |_, _| {
            sweep.call(
                cell,
                natives::ADD_AMOUNT,
                vec![sweep.number.clone(), turn.clone(), (**amount).clone()],
                Type::UNIT,
            )
        });
        let own = [sweep.turns.item, turn.as_local()?, subject.target.as_local()?];
        if !is_fixed(&body, &own) {
            return None;
        }
        let source = if own_table {
            Expr::int(natives::OWN_TABLE, span)
        } else {
            let ruleset = self.ruleset_of(*game, arguments, span);
            self.park(ruleset, &mut cell.prelude.borrow_mut())
        };
        let mark = |caught_up: bool| {
            let flags = Expr::int(i64::from(guarded) | i64::from(caught_up) << 1, span);
            let operands =
                vec![sweep.number.clone(), sweep.count.clone(), heap.clone(), flags, source.clone()];
            sweep.call(cell, natives::MARK_AMOUNTS, operands, Type::INT)
        };
        let mut block = Vec::new();
        let answer = self.variable(mark(false), &mut block);
        let new_turns = up_to(answer.clone(), sweep.count.clone())
            .each(turn.as_local()?, statements(vec![sweep.item(&turn).bind(sweep.turns.item), body], span));
        let catch_up = statements(vec![new_turns, answer.set(mark(true))], span);
        block.extend([
            answer.is(Comparison::GreaterOrEqual, 0).then(catch_up),
            answer.is(Comparison::Equal, natives::SWEPT),
        ]);
        Some(Expr::block(block, span))
    }

    /// `move G(a) + G(b)`, with arguments that are affine in the turn, and any parts that do not depend on it.
    fn splits(&mut self, cell: &Cell, sweep: &Sweep) -> Option<Expr> {
        let ExprKind::Move { to, .. } = &only(sweep.body).kind else { return None };
        let (mut parts, mut first) = (Vec::new(), &**to);
        while let ExprKind::Binary(BinaryOp::Add, left, right) = &first.kind {
            parts.insert(0, &**right);
            first = left;
        }
        parts.insert(0, first);
        let (varying, fixed): (Vec<&Expr>, Vec<&Expr>) =
            parts.into_iter().partition(|part| Free::of(part).reads(sweep.turns.item));
        let [left, right] = varying[..] else { return None };
        if !fixed.iter().all(|part| cell.is_own(part)) {
            return None;
        }
        if !matches!(sweep.items, Items::Range { .. })
            || cell.subject.game.simplify.is_some()
            || cell.width == Width::Long
        {
            return None;
        }
        let ends = [sweep.item(&Expr::int(0, sweep.span)), sweep.item(&sweep.count.minus(1))];
        let mut keys = Vec::new();
        for part in [left, right] {
            let ExprKind::Position(game, arguments) = &part.kind else { return None };
            let varying = arguments.iter().zip(cell.subject.constant).filter(|pair| !pair.1);
            let varying: Vec<Expr> = varying.flat_map(|pair| pair.0.flattened()).collect();
            if !cell.subject.shares_ruleset(*game, arguments)
                || varying.iter().any(|index| sweep.turns.degree(index).is_none())
            {
                return None;
            }
            // The ends are evaluated as the rule would, so that an overflow is an error.
            for end in &ends {
                keys.extend(varying.iter().map(|index| {
                    Expr::block(vec![end.clone().bind(sweep.turns.item), index.clone()], sweep.span)
                }));
            }
        }
        let (mut block, label, mut rest) = (Vec::new(), self.scope.add_label(), Expr::int(0, sweep.span));
        for part in fixed {
            let (read, _) = self.option_cell(cell, part.clone(), IfEmpty::Decline(label), &mut block);
            rest = rest.wrapping(BinaryOp::Xor, read.minus(1));
        }
        block.push(sweep.call(
            cell,
            natives::MARK_SPLITS,
            vec![sweep.words(keys), sweep.count.clone(), rest],
            Type::BOOL,
        ));
        Some(Expr::block(block, sweep.span).labelled(label))
    }

    /// Any loop over a range that other cells may run too, shifted by some turns.
    fn line(&mut self, cell: &Cell, sweep: &Sweep) -> Option<Expr> {
        let (span, constants) = (sweep.span, cell.subject.constants());
        let (mut forms, mut others) = (Vec::new(), Vec::new());
        sweep.turns.dependencies(sweep.body, &mut forms, &mut others);
        others.retain(|local| !constants.contains(local));
        let own = cell.subject.arguments.iter().filter_map(Expr::as_local);
        let only_this_cell =
            own.into_iter().all(|local| constants.contains(&local) || others.contains(&local));
        if only_this_cell
            || forms.is_empty()
            || 2 * forms.len() + others.len() > LONGEST_KEY
            || !matches!(sweep.items, Items::Range { .. })
        {
            return None;
        }
        let first_two = [0, 1].map(|turn| sweep.item(&Expr::int(turn, span)));
        let mut words: Vec<Expr> =
            forms.iter().flat_map(|form| first_two.iter().map(|item| sweep.turns.at(form, item))).collect();
        words.extend(others.iter().map(|&local| Expr::local(local, self.scope.local(local).ty, span)));
        let sizes = Expr::int((forms.len() + (others.len() << 32)) as i64, span);
        let open = sweep.call(
            cell,
            natives::OPEN_LINE,
            vec![sweep.number.clone(), sweep.words(words), sizes, sweep.count.clone()],
            Type::INT,
        );

        // Each move of a turn leaves its value in a variable of its own.
        let (mut body, mut each_turn, mut values) = (sweep.body.clone(), Vec::new(), Vec::new());
        self.replace_moves(&mut body, &mut |this, to| {
            let (mut block, value) = (Vec::new(), this.variable(Expr::int(-1, span), &mut each_turn));
            let (read, _) = this.option_cell(cell, to, IfEmpty::GiveUp, &mut block);
            block.push(value.set(read.minus(1)));
            values.push(value);
            statements(block, span)
        });
        let (mut block, moves) = (Vec::new(), Expr::int(values.len() as i64, span));
        let turn = self.variable(open, &mut block);
        let next = sweep.call(cell, natives::END_TURN, vec![sweep.words(values), moves], Type::INT);
        each_turn.extend([sweep.item(&turn).bind(sweep.turns.item), body, turn.set(next)]);
        block.extend([
            self.repeat_while(turn.is(Comparison::Greater, natives::SWEPT), each_turn),
            turn.is(Comparison::Equal, natives::SWEPT),
        ]);
        Some(Expr::block(block, span))
    }
}

fn has_moves(expr: &Expr) -> bool {
    expr.any(&mut |expr| matches!(expr.kind, ExprKind::Move { .. }))
}

/// Removes the test `amount <= heap` from around a move. Returns whether there was one.
fn drop_guard(body: &mut Expr, amount: &Expr, heap: &Expr) -> bool {
    match &mut body.kind {
        ExprKind::If(condition, then, otherwise) if otherwise.as_scalar().is_some() => {
            has_moves(then) && (drop_conjunct(condition, amount, heap) || drop_guard(then, amount, heap))
        }
        ExprKind::Block(items) => items.iter_mut().any(|item| drop_guard(item, amount, heap)),
        _ => false,
    }
}

fn drop_conjunct(condition: &mut Expr, amount: &Expr, heap: &Expr) -> bool {
    let fits = match &mut condition.kind {
        ExprKind::If(left, right, otherwise) if otherwise.as_scalar() == Some(0) => {
            return drop_conjunct(left, amount, heap) || drop_conjunct(right, amount, heap);
        }
        ExprKind::Compare(Comparison::LessOrEqual, a, b)
        | ExprKind::Compare(Comparison::GreaterOrEqual, b, a) => same(a, amount) && same(b, heap),
        _ => false,
    };
    if fits {
        *condition = Expr::bool(true, condition.span);
    }
    fits
}
