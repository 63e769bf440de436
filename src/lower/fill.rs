//! The rule fused with mex: a loop over the cells of a dense table, in which each `move` reads the cells
//! of its parts and marks their xor.
//!
//! A cell that holds a value belongs to a position that exists, so options need no check. Whatever
//! is unusual (an empty cell, a part outside the table) ends the loop, and is left to the search.

use std::mem::offset_of;

use super::Lowering;
use super::build::{native, statements, up_to};
use super::entries::Subject;
use super::parts::{Part, Term};
use super::positions::{if_odd, on_position, unless_zero};
use crate::engine::Table;
use crate::engine::table::Width;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, GameId, Primitive};
use crate::runtime::games::natives;
use crate::source::Span;
use crate::types::Type;

/// No table is this long, so sums and small multiples of its indices cannot overflow.
const LONGEST_AXIS: i64 = 1 << 44;

/// The table's fields, read once.
struct Cells {
    width: Width,
    start: Expr,
    extents: Vec<Expr>,
    bound: Expr,
    marks: Expr,
}

/// The state of one cell's mex.
struct Mex<'a> {
    cells: &'a Cells,
    /// For small values, a variable with bit v + 1 set for each value v seen. Otherwise the cell's stamp.
    seen: Expr,
    /// The statement that gives up on this cell.
    give_up: Expr,
}

impl Lowering<'_> {
    pub(super) fn fill(&mut self, first: &Subject, width: Width) -> Expr {
        let (table, span) = (&first.target, first.game.span);
        let mut block = Vec::new();
        let axes: Vec<usize> = (0..first.constant.len()).filter(|&index| !first.constant[index]).collect();
        let mut field = |offset: usize| self.hold(table.word_at(offset), &mut block);
        let cells = Cells {
            width,
            start: field(offset_of!(Table, cells)),
            extents: (0..axes.len()).map(|axis| field(offset_of!(Table, extents) + 8 * axis)).collect(),
            bound: field(offset_of!(Table, bound)),
            marks: field(offset_of!(Table, marks)),
        };
        let stop = self.scope.add_label();
        let each = self.each(up_to(Expr::int(0, span), first.extent.clone()), |this, passed| {
            let (mut block, mut arguments) = (Vec::new(), first.arguments.clone());
            for &axis in &axes {
                let index = if Some(&axis) == axes.last() {
                    arguments[axis].plus(&passed)
                } else {
                    arguments[axis].clone()
                };
                let index =
                    Expr { ty: arguments[axis].ty, ..index.apply(Primitive::Assume(0, LONGEST_AXIS)) };
                arguments[axis] = this.hold(index, &mut block);
            }
            let (ruleset, target, extent) = (first.ruleset.clone(), table.clone(), first.extent.clone());
            let subject = Subject { arguments, ruleset, target, extent, ..*first };
            let address = this.hold(cells.address(&subject, &subject.arguments), &mut block);
            let mut wanted = cells.read(&address).is(Comparison::Equal, 0);
            if first.game.condition.is_some() {
                wanted = this
                    .existence(first.id, &subject.arguments, true, span)
                    .into_iter()
                    .fold(wanted, Expr::and);
            }
            block.push(wanted.then(this.fill_cell(&subject, &cells, &address, passed.exit(stop))));
            statements(block, span)
        });
        block.extend([each, first.extent.clone()]);
        Expr::block(block, span).labelled(stop)
    }

    fn fill_cell(&mut self, subject: &Subject, cells: &Cells, address: &Expr, give_up: Expr) -> Expr {
        let (table, span) = (&subject.target, subject.game.span);
        let mut block = Vec::new();
        let seen = if cells.width == Width::Small {
            self.variable(Expr::int(0, span), &mut block)
        } else {
            let stamp = self.hold(table.word_at(offset_of!(Table, stamp)).plus(1), &mut block);
            block.push(table.set_word_at(offset_of!(Table, stamp), &stamp));
            stamp
        };
        let mex = Mex { cells, seen, give_up };
        block.push(self.rules(subject, &mut |this, to| this.mark_option(subject, &mex, to)));
        block.push(mex.saw_empty_cell().seldom(mex.give_up.clone()));
        let value = self.least_unmarked(&mex, &mut block);
        let overflow = statements(vec![table.set_word_at(offset_of!(Table, overflow), 1), mex.give_up], span);
        let filled = offset_of!(Table, filled);
        block.extend([
            value.is(Comparison::GreaterOrEqual, &cells.bound).seldom(overflow),
            address.with(Primitive::Store(cells.width.bytes() as u8), value.plus(1)),
            table.set_word_at(filled, table.word_at(filled).plus(1)),
        ]);
        statements(block, span)
    }

    fn mark_option(&mut self, subject: &Subject, mex: &Mex, mut option: Expr) -> Expr {
        let (mut block, span) = (Vec::new(), option.span);
        // A lone position's cell is marked as it is, and an empty one is noticed once, at the end.
        if let ExprKind::Position(game, arguments) = &mut option.kind
            && subject.shares_ruleset(*game, arguments)
            && subject.game.simplify.is_none()
        {
            let cell = self.read_cell(subject, mex, std::mem::take(arguments), &mut block);
            block.push(mex.mark(&cell));
            return statements(block, span);
        }
        let total = self.variable(Expr::int(0, span), &mut block);
        let mut foreign = false;
        let parts = self.for_option_parts(subject, option, true, &mut |this, Part { count, term, span }, _| {
            let mut block = Vec::new();
            let own = matches!(&term, Term::Position(game, arguments) if subject.shares_ruleset(*game, arguments));
            foreign |= !own;
            let cell = match term {
                Term::Position(_, arguments) if own => this.read_cell(subject, mex, arguments, &mut block),
                Term::Position(game, arguments) => this.known_elsewhere(game, arguments, span, &mut block),
                Term::Game(game) => native(natives::KNOWN_GAME, vec![game], Type::INT, span),
            };
            let cell = this.hold(cell, &mut block);
            block.push(cell.is(Comparison::Equal, 0).seldom(mex.give_up.clone()));
            block.push(unless_zero(&count, total.set(total.wrapping(BinaryOp::Xor, if_odd(&count, cell.minus(1))))));
            statements(block, span)
        });
        let value = if foreign { total.with(Primitive::Min, &mex.cells.bound) } else { total };
        block.extend([parts, mex.mark(&value.plus(1))]);
        statements(block, span)
    }

    fn read_cell(
        &mut self,
        subject: &Subject,
        mex: &Mex,
        arguments: Vec<Expr>,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let arguments: Vec<Expr> = arguments.into_iter().map(|argument| self.hold(argument, block)).collect();
        for (index, extent) in indices(subject, &arguments).zip(&mex.cells.extents) {
            block.push(index.with(Primitive::Below, extent).negated().seldom(mex.give_up.clone()));
        }
        mex.cells.read(&mex.cells.address(subject, &arguments))
    }

    fn known_elsewhere(
        &mut self,
        game: GameId,
        arguments: Vec<Expr>,
        span: Span,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let arguments = self.checked(game, arguments, span, block);
        on_position(natives::KNOWN_POSITION, game, arguments, Type::INT, span)
    }

    fn least_unmarked(&mut self, mex: &Mex, block: &mut Vec<Expr>) -> Expr {
        if mex.cells.width == Width::Small {
            let unseen = mex.seen.wrapping(BinaryOp::ShiftRight, 1).wrapping(BinaryOp::Xor, -1);
            return self.hold(unseen.apply(Primitive::TrailingZeros), block);
        }
        // Eight marks at a time.
        let stamps = self.hold(mex.seen.times(0x0101_0101_0101_0101), block);
        let value = self.variable(Expr::int(0, stamps.span), block);
        let unmarked = mex.cells.marks.plus(&value).word_at(1).wrapping(BinaryOp::Xor, stamps);
        let scan = self.repeat_while(unmarked.is(Comparison::Equal, 0), vec![value.set(value.plus(8))]);
        block.push(scan);
        self.hold(
            value.plus(unmarked.apply(Primitive::TrailingZeros).wrapping(BinaryOp::ShiftRight, 3)),
            block,
        )
    }
}

/// The arguments that index the table.
fn indices<'a>(subject: &'a Subject, arguments: &'a [Expr]) -> impl Iterator<Item = Expr> {
    let varying = arguments.iter().zip(subject.constant).filter(|(_, constant)| !**constant);
    varying.map(|(argument, _)| argument.apply(Primitive::Word))
}

impl Cells {
    fn address(&self, subject: &Subject, arguments: &[Expr]) -> Expr {
        let mut axes = indices(subject, arguments).zip(&self.extents);
        let (first, _) = axes.next().expect("a table has an axis");
        let index = axes.fold(first, |outer, (index, extent)| outer.times(extent).plus(index));
        self.start.plus(index.times(self.width.bytes() as i64))
    }

    fn read(&self, address: &Expr) -> Expr {
        address.apply(Primitive::Load(self.width.bytes() as u8))
    }
}

impl Mex<'_> {
    fn mark(&self, cell: &Expr) -> Expr {
        match self.cells.width {
            Width::Small => {
                let bit = Expr::int(1, cell.span).wrapping(BinaryOp::ShiftLeft, cell);
                self.seen.set(self.seen.wrapping(BinaryOp::Or, bit))
            }
            _ => self.cells.marks.plus(cell).with(Primitive::Store(1), &self.seen),
        }
    }

    fn saw_empty_cell(&self) -> Expr {
        match self.cells.width {
            Width::Small => self.seen.wrapping(BinaryOp::And, 1).is(Comparison::NotEqual, 0),
            _ => self.cells.marks.apply(Primitive::Load(1)).is(Comparison::Equal, &self.seen),
        }
    }
}
