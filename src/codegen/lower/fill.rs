//! The rule fused with what it finds: a loop over the cells of a table, in which each `move` reads the cells of its
//! parts. A cell that has a code belongs to a position that exists, so only an empty one needs a check.

use std::mem::offset_of;

use super::Lowering;
use super::build::{native, primitive, statements, up_to};
use super::entries::{Subject, has_sets, without_notes};
use super::parts::{Part, Term};
use super::positions::{Known, if_odd, unless_zero};
use super::questions::{Asker, Cells, axis_number};
use crate::engine::{Accumulator, Fill, Lease, Quantity, Ranking, Stop};
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, LabelId, Primitive};
use crate::runtime::games::questions;

/// The cell that is being filled.
struct Cell<'a> {
    subject: &'a Subject<'a>,
    accumulator: Accumulator,
    cells: &'a Cells,
    marks: &'a Expr,
    /// A bit for each small code, the cell's stamp, the least rank, or for an outcome the label so far.
    seen: Expr,
    /// For a misère value, a variable that says whether there is a move.
    has_move: Option<Expr>,
    /// Leaves the routine with a [`Stop`].
    stop: LabelId,
    /// Leaves the rules when the outcome is known.
    decided: LabelId,
}

impl Lowering<'_> {
    /// Only the constants among the subject's arguments are read.
    pub(super) fn fill(&mut self, given: &Subject, accumulator: Accumulator) -> Expr {
        let (fill, span, mut block) = (&given.target, given.game.span, Vec::new());
        let axes = self.unit.axes(given.id).expect("only a game with axes has a table").len();
        let mut cells = Cells::of(&fill.plus(offset_of!(Fill, view) as i64), axes);
        if accumulator.is_plain {
            let counts = cells.axes.iter_mut().zip(self.unit.axes(given.id).unwrap_or_default());
            counts
                .filter(|(_, axis)| axis.range.least == 0)
                .for_each(|([least, ..], _)| *least = Expr::int(0, span));
            cells.axes[axes - 1][2] = Expr::int(accumulator.width as i64, span);
        }
        let words = cells.axes.iter_mut().flatten().chain([&mut cells.origin]);
        words.for_each(|word| *word = self.hold(word.clone(), &mut block));
        let mut point: Vec<Expr> = (0..axes)
            .map(|axis| self.hold(fill.word_at(offset_of!(Fill, point) + 8 * axis), &mut block))
            .collect();
        let (marks, stop) =
            (self.park(fill.word_at(offset_of!(Fill, marks)), &mut block), self.scope.add_label());
        let first = self.park(point.pop().expect("a table has an axis"), &mut block);
        let step = self.park(fill.word_at(offset_of!(Fill, step)), &mut block);
        let mut turn = |this: &mut Self, index: Expr| {
            let mut turn = Vec::new();
            point.push(this.hold(first.plus(index.times(&step)), &mut turn));
            let (subject, address) = (this.at_point(given, &point, &mut turn), cells.address(&point));
            let address = this.park(address, &mut turn);
            let cell = Cell {
                subject: &subject,
                accumulator,
                cells: &cells,
                marks: &marks,
                seen: Expr::unit(span),
                has_move: None,
                stop,
                decided: this.scope.add_label(),
            };
            let mut work = this.fill_cell(cell, &address);
            if let Some(exists) = this.existence(subject.id, &subject.arguments, Known::Constants, span) {
                work = exists.then(work);
            }
            let passed = offset_of!(Fill, passed);
            turn.push(
                address.apply(Primitive::Load(accumulator.width as u8)).is(Comparison::Equal, 0).then(work),
            );
            turn.push(fill.set_word_at(passed, index.plus(1)));
            statements(turn, span)
        };
        let each = match accumulator.descends {
            true => turn(self, Expr::int(0, span)),
            false => self.each(up_to(Expr::int(0, span), given.extent.clone()), turn),
        };
        if has_sets(given.game, given.constant) {
            self.at_large_set = Some(Expr::int(Stop::Stuck as i64, span).exit(stop));
        }
        block.push(Expr::block(vec![each, Expr::int(Stop::Done as i64, span)], span).labelled(stop));

        Expr::block(block, span)
    }

    /// The position of the same ruleset that has these numbers.
    fn at_point<'s>(&mut self, given: &Subject<'s>, point: &[Expr], block: &mut Vec<Expr>) -> Subject<'s> {
        let axes = self.unit.axes(given.id).unwrap_or_default();
        let mut words = point.iter().zip(axes).map(|(number, axis)| {
            // No table lies further out, so sums and small multiples of its numbers cannot overflow.
            let number = number
                .apply(Primitive::Assume(axis.range.least.max(-1 << 59), axis.range.greatest.min(1 << 59)));
            if axis.is_set { number.times(2).plus(1) } else { number }
        });
        let mut arguments = given.arguments.clone();
        for (argument, _) in arguments.iter_mut().zip(given.constant).filter(|(_, constant)| !**constant) {
            let fields = argument.flattened().into_iter().zip(words.by_ref());
            let mut fields: Vec<Expr> =
                fields.map(|(field, word)| self.hold(Expr { ty: field.ty, ..word }, block)).collect();
            let whole = if fields.len() == 1 {
                fields.remove(0)
            } else {
                Expr { kind: ExprKind::Tuple(fields), ..*argument }
            };
            *argument = self.hold(whole, block);
        }
        Subject {
            arguments,
            ruleset: given.ruleset.clone(),
            target: given.target.clone(),
            extent: given.extent.clone(),
            ..*given
        }
    }

    fn fill_cell(&mut self, mut cell: Cell, address: &Expr) -> Expr {
        let (subject, Accumulator { quantity, width, has_marks, .. }) = (cell.subject, cell.accumulator);
        let (fill, span, mut block) = (&subject.target, address.span, Vec::new());
        let start = match quantity {
            Quantity::Value(_) => 0,
            Quantity::Outcome(_) => quantity.terminal() as i64,
            Quantity::Length(..) => Ranking::NO_OPTION.into(),
        };
        if has_marks {
            cell.seen = self.hold(cell.marks.apply(Primitive::Load(4)).plus(1), &mut block);
            block.push(cell.marks.with(Primitive::Store(4), &cell.seen));
        } else {
            cell.seen = self.variable(Expr::int(start, span), &mut block);
        }
        if !quantity.is_outcome() && quantity.terminal() == 1 {
            cell.has_move = Some(self.variable(Expr::bool(false, span), &mut block));
        }
        let mut rules =
            self.game_body(subject, &without_notes(&subject.game.rules), subject.arguments.clone());
        self.replace_moves(&mut rules, &mut |this, to| this.take_option(&cell, to));
        block.push(statements(vec![rules], span).labelled(cell.decided));
        let mut label = match quantity.ranking() {
            _ if quantity.is_outcome() => cell.seen.clone(),
            Some(ranking) => {
                let mask = cell
                    .seen
                    .is(Comparison::Less, 1 << 31)
                    .choose(Expr::int(ranking.lost.into(), span), Expr::int(ranking.won.into(), span));
                cell.seen
                    .is(Comparison::Equal, start)
                    .choose(Expr::int(0, span), cell.seen.wrapping(BinaryOp::Xor, mask))
            }
            None if has_marks => {
                block.push(
                    cell.marks
                        .apply(Primitive::Load(4))
                        .is(Comparison::NotEqual, &cell.seen)
                        .seldom(cell.stop(Stop::Again)),
                );
                let value = self.variable(Expr::int(0, span), &mut block);
                let is_marked = cell
                    .marks
                    .plus(value.times(4))
                    .plus(4)
                    .apply(Primitive::Load(4))
                    .is(Comparison::Equal, &cell.seen);
                block.push(self.briefly_while(is_marked, vec![value.set(value.plus(1))]));
                value
            }
            None => cell.seen.wrapping(BinaryOp::Xor, -2).apply(Primitive::TrailingZeros).minus(1),
        };
        if let Some(has_move) = &cell.has_move {
            label = has_move.clone().choose(label, Expr::int(1, span));
        }
        let (label, filled) = (self.hold(label, &mut block), offset_of!(Fill, filled));
        block.extend([
            fill.set_word_at(offset_of!(Fill, label), &label),
            label
                .is(Comparison::GreaterOrEqual, fill.word_at(offset_of!(Fill, bound)))
                .seldom(cell.stop(Stop::Overflow)),
            address.with(Primitive::Store(width as u8), label.plus(1)),
            fill.set_word_at(filled, fill.word_at(filled).plus(1)),
        ]);
        statements(block, span)
    }

    fn take_option(&mut self, cell: &Cell, option: Expr) -> Expr {
        let (subject, quantity, span, mut block) =
            (cell.subject, cell.accumulator.quantity, option.span, Vec::new());
        let (total, mut is_foreign) =
            (self.variable(Expr::int(quantity.terminal() as i64, span), &mut block), false);
        let parts = self.for_option_parts(subject, option, true, &mut |this, Part { count, term, span }, _| {
            let mut block = Vec::new();
            let is_own = matches!(&term, Term::Position(game, arguments) if subject.shares_ruleset(*game, arguments));
            is_foreign |= !is_own;
            let label = match term {
                Term::Position(_, arguments) if is_own => this.own_label(cell, arguments, span, &mut block),
                Term::Position(game, arguments) => this.label_of(game, arguments, quantity, Asker::Rule, span),
                Term::Game(game) => native(questions::OPTION_VALUE, vec![game], Type::INT, span),
            };
            let label = this.hold(label, &mut block);
            let sum = if quantity == Quantity::VALUE { total.wrapping(BinaryOp::Xor, if_odd(&count, label)) } else { label };
            block.push(unless_zero(&count, total.set(sum)));
            statements(block, span)
        });
        block.push(parts);
        block.extend(cell.has_move.as_ref().map(|has_move| has_move.set(Expr::bool(true, span))));
        let reach = subject.target.word_at(offset_of!(Fill, reach));
        let capped = if is_foreign { total.with(Primitive::UnsignedMin, &reach) } else { total.clone() };
        let is_endless = total.is(Comparison::GreaterOrEqual, 1 << 30);
        block.extend(
            (is_foreign && quantity.ranking().is_some()).then(|| is_endless.seldom(cell.stop(Stop::Stuck))),
        );
        block.push(match quantity.ranking() {
            _ if quantity.is_outcome() => {
                let win = statements(vec![cell.seen.set(1), Expr::unit(span).exit(cell.decided)], span);
                total.is(Comparison::Equal, 0).choose(win, cell.seen.set(0))
            }
            Some(Ranking { lost_parity, lost, won }) => {
                // The mask of a lost option is the other's complement.
                let (code, won) = (total.plus(1), i64::from(won));
                let is_lost =
                    code.wrapping(BinaryOp::Xor, i64::from(1 - lost_parity)).wrapping(BinaryOp::And, 1);
                let rank = code.wrapping(
                    BinaryOp::Xor,
                    is_lost.times(i64::from(lost) ^ won).wrapping(BinaryOp::Xor, won),
                );
                cell.seen.set(cell.seen.with(Primitive::UnsignedMin, rank))
            }
            None if cell.accumulator.has_marks => {
                cell.marks.plus(capped.times(4)).plus(4).with(Primitive::Store(4), &cell.seen)
            }
            None => cell.seen.set(
                cell.seen
                    .wrapping(BinaryOp::Or, Expr::int(1, span).wrapping(BinaryOp::ShiftLeft, capped.plus(1))),
            ),
        });
        statements(block, span)
    }

    fn own_label(
        &mut self,
        cell: &Cell,
        arguments: Vec<Expr>,
        span: crate::base::source::Span,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let (subject, Accumulator { quantity, width, .. }) = (cell.subject, cell.accumulator);
        let arguments: Vec<Expr> = arguments.into_iter().map(|argument| self.hold(argument, block)).collect();
        let (key, own) = (self.key_of(subject.id, &arguments), self.key_of(subject.id, &subject.arguments));
        // The word of a large Set is no key.
        let is_large =
            |set: &Expr| set.apply(Primitive::Word).wrapping(BinaryOp::And, 1).is(Comparison::Equal, 0);
        block.extend(
            key.iter()
                .filter(|word| word.ty == Type::SET)
                .map(|set| is_large(set).seldom(cell.stop(Stop::Stuck))),
        );
        let point: Vec<Expr> = key.iter().map(axis_number).collect();
        let is_inside = cell.cells.holds(&point, |axis| key[axis].is_same(&own[axis]));

        let (mut missing, length) = (
            vec![self.require_position(subject.id, &arguments, Known::Constants, span)],
            Expr::int(key.len() as i64, span),
        );
        let words = primitive(
            Primitive::Words,
            key.iter().map(|word| word.apply(Primitive::Word)).collect(),
            Type::INT,
            span,
        );
        let operands = vec![subject.ruleset.clone(), Expr::int(quantity.index() as i64, span), words, length];
        let label = self.hold(native(questions::OPTION_LABEL, operands, Type::INT, span), &mut missing);
        let fill = &subject.target;
        let overflow = statements(
            vec![fill.set_word_at(offset_of!(Fill, label), &label), cell.stop(Stop::Overflow)],
            span,
        );
        missing.extend([
            label.is(Comparison::GreaterOrEqual, fill.word_at(offset_of!(Fill, reach))).then(overflow),
            label,
        ]);
        let address = self.hold(cell.cells.address(&point), block);
        let (code, missing) = (address.apply(Primitive::Load(width as u8)), Expr::block(missing, span));
        if !cell.accumulator.descends {
            return self.read_or(
                is_inside,
                code,
                Expr::block(vec![cell.stop(Stop::Missing), Expr::int(0, span)], span),
            );
        }
        // Marks would be spoilt, and a claim may spare the rule.
        if cell.accumulator.has_marks || !subject.game.claims.is_empty() {
            return self.read_or(is_inside, code, missing);
        }
        let is_inside = self.hold(is_inside, block);
        let is_empty = is_inside.clone().and(code.is(Comparison::Equal, 0));
        block.push(is_empty.then(cell.recurse(&point)));
        self.read_or(is_inside, code, missing)
    }
}

impl Cell<'_> {
    /// Tries to fill the cell of an option, as far as the [`Lease`] allows.
    fn recurse(&self, point: &[Expr]) -> Expr {
        let (Subject { arguments, constant, ruleset, target: fill, .. }, span) =
            (self.subject, self.marks.span);
        let lease = fill.word_at(offset_of!(Fill, lease));
        let add = |field: usize, amount: i64| lease.set_word_at(field, lease.word_at(field).plus(amount));
        let word = |(argument, &is_constant): (&Expr, &bool)| {
            if is_constant { argument.apply(Primitive::Word) } else { Expr::int(1, span) }
        };
        let words = arguments.iter().zip(*constant).map(word).chain([
            ruleset.clone(),
            fill.clone(),
            Expr::int(1, span),
        ]);
        let place =
            |(axis, number): (usize, &Expr)| fill.set_word_at(offset_of!(Fill, point) + 8 * axis, number);
        let call = point.iter().enumerate().map(place).chain([
            add(offset_of!(Lease, calls), -1),
            add(offset_of!(Lease, depth), 1),
            primitive(Primitive::Recurse, words.collect(), Type::INT, span),
            add(offset_of!(Lease, depth), -1),
            fill.set_word_at(offset_of!(Fill, passed), 0),
        ]);
        let is_current = lease.word_at(offset_of!(Lease, origin)).is(Comparison::Equal, &self.cells.origin);
        is_current
            .and(lease.word_at(offset_of!(Lease, calls)).is(Comparison::NotEqual, 0))
            .then(statements(call.collect(), span))
    }
    fn stop(&self, why: Stop) -> Expr {
        Expr::int(why as i64, self.marks.span).exit(self.stop)
    }
}
