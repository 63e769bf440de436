//! The rule fused with mex: a loop over the cells of a dense table, in which each `move` reads the cells
//! of its parts and marks their xor.
//!
//! A cell that holds a value belongs to a position that exists, so options need no check. An empty one
//! is pushed on the table's stack and filled first. Whatever is unusual stops the loop, and the engine
//! mends it or leaves the cell to the search.
//!
//! Most rules never meet an empty cell. They get a second, tighter loop that has no stack.

mod affine;
mod options;
mod sweeps;

use std::mem::offset_of;

use super::Lowering;
use super::build::{native, statements, up_to};
use super::entries::{Subject, has_sets, without_notes};
use super::positions::Known;
use crate::engine::Table;
use crate::engine::table::{Layout, Stop, Width};
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, LabelId, Primitive};
use crate::runtime::games::sweeps as natives;
use crate::types::Type;

/// No table is this long, so sums and small multiples of its indices cannot overflow.
const LONGEST_AXIS: i64 = 1 << 44;

/// Where a table's cells are, read once.
#[derive(Clone)]
struct Cells {
    start: Expr,
    extents: Vec<Expr>,
    bytes: Expr,
}

/// The cell that is being filled.
struct Cell<'a> {
    subject: &'a Subject<'a>,
    width: Width,
    cells: &'a Cells,
    bound: &'a Expr,
    marks: &'a Expr,
    /// For small values, a variable with bit v + 1 set for each value v seen. Otherwise the cell's stamp.
    seen: Expr,
    /// The depth of the stack with this cell on top, if there is a stack.
    depth: Option<&'a Expr>,
    /// Leaves the routine with a [`Stop`].
    stop: LabelId,
    /// Leaves the rules when the outcome is known.
    decided: LabelId,
    /// What has to be read once, before any cell.
    prelude: std::cell::RefCell<&'a mut Vec<Expr>>,
}

/// What a routine reads once, before any cell.
struct Setting {
    width: Width,
    cells: Cells,
    bound: Expr,
    marks: Expr,
    stop: LabelId,
    prelude: Vec<Expr>,
}

impl Lowering<'_> {
    pub(super) fn fill(&mut self, first: &Subject, width: Width, in_order: bool) -> Expr {
        let (table, span) = (&first.target, first.game.span);
        let mut prelude = Vec::new();
        let mut cells =
            self.cells_at(table, first.indices(&first.arguments).len(), Some(width), &mut prelude);
        // The tight loop has registers to spare.
        for word in cells.extents.iter_mut().chain([&mut cells.start]).filter(|_| in_order) {
            *word = self.hold(word.plus(0), &mut prelude);
        }
        let bound = self.park(table.word_at(offset_of!(Table, bound)), &mut prelude);
        let marks = self.park(table.word_at(offset_of!(Table, marks)), &mut prelude);
        let mut setting = Setting { width, cells, bound, marks, stop: self.scope.add_label(), prelude };
        let cells = if in_order {
            self.cells_in_order(first, &mut setting)
        } else {
            self.cells_by_need(first, &mut setting)
        };
        let Setting { stop, mut prelude, .. } = setting;
        if has_sets(first.game, first.constant) {
            self.at_large_set = Some(Expr::int(Stop::Stuck as i64, span).exit(stop));
        }
        let stopped = Expr::block(vec![cells, Expr::int(Stop::Done as i64, span)], span).labelled(stop);
        let stopped = self.hold(stopped, &mut prelude);
        prelude.push(table.set_word_at(offset_of!(Table, stop), stopped));
        statements(prelude, span)
    }

    fn cells_in_order(&mut self, first: &Subject, setting: &mut Setting) -> Expr {
        let (table, span, begun) = (&first.target, first.game.span, offset_of!(Table, begun));
        let mut key = first.indices(&first.arguments);
        let start = self.park(key.pop().expect("a table has an axis"), &mut setting.prelude);
        self.each(up_to(start.plus(table.word_at(begun)), start.plus(&first.extent)), |this, index| {
            let mut turn = vec![table.set_word_at(begun, index.minus(&start).plus(1))];
            key.push(index);
            let subject = this.at_cell(first, key, &mut turn);
            let work = this.unless_filled(&subject, setting, None, &mut turn);
            turn.push(work);
            statements(turn, span)
        })
    }

    fn cells_by_need(&mut self, first: &Subject, setting: &mut Setting) -> Expr {
        let (table, axes) = (&first.target, setting.cells.extents.len());
        let mut turn = vec![self.begin_next(first, setting.stop)];
        let depth = self.park(table.word_at(offset_of!(Table, depth)), &mut turn);
        let top = table.word_at(offset_of!(Table, stack)).plus(depth.minus(axes as i64).times(8));
        let top = self.hold(top, &mut turn);
        let subject = self.at_cell(first, (0..axes).map(|axis| top.word_at(8 * axis)).collect(), &mut turn);
        let work = self.unless_filled(&subject, setting, Some(&depth), &mut turn);
        turn.push(work);
        statements(turn, first.game.span).wrap(Type::UNIT, ExprKind::Loop)
    }

    /// Works on the subject's cell if it is empty. With a stack, the cell is popped once it is done with.
    fn unless_filled(
        &mut self,
        subject: &Subject,
        Setting { width, cells, bound, marks, stop, prelude }: &mut Setting,
        depth: Option<&Expr>,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let (table, span, axes) = (&subject.target, subject.game.span, cells.extents.len() as i64);
        let address = self.park(cells.address(&subject.indices(&subject.arguments)), block);
        let pop = depth
            .map_or(Expr::unit(span), |depth| table.set_word_at(offset_of!(Table, depth), depth.minus(axes)));
        let mut work = Vec::new();
        let (seen, decided) = (self.fresh_marks(table, *width, *stop, &mut work), self.scope.add_label());
        let (width, stop, prelude) = (*width, *stop, prelude.into());
        let cell = Cell { subject, width, cells, bound, marks, seen, depth, stop, decided, prelude };
        self.evaluate(&cell, &address, &pop, &mut work);
        let mut work = statements(work, span);
        if subject.game.condition.is_some()
            && let Some(exists) = self.existence(subject.id, &subject.arguments, Known::Constants, span)
        {
            // A cell of the run may be of no position, but an option may not.
            let is_option =
                depth.map_or(Expr::bool(false, span), |depth| depth.is(Comparison::NotEqual, axes));
            work = exists.choose(work, is_option.choose(cell.stop(Stop::Stuck), pop.clone()));
        }
        address.apply(Primitive::Load(width.bytes() as u8)).is(Comparison::Equal, 0).choose(work, pop)
    }

    /// The cells that a [`Layout`] describes. They are read through a mask unless their width is given.
    fn cells_at(&mut self, layout: &Expr, axes: usize, width: Option<Width>, block: &mut Vec<Expr>) -> Cells {
        const { assert!(offset_of!(Table, cells.layout) == 0) };
        let mut field = |offset: usize| self.park(layout.word_at(offset), block);
        Cells {
            start: field(offset_of!(Layout, start)),
            extents: (0..axes).map(|axis| field(offset_of!(Layout, extents) + 8 * axis)).collect(),
            bytes: width.map_or_else(
                || field(offset_of!(Layout, bytes)),
                |width| Expr::int(width.bytes() as i64, layout.span),
            ),
        }
    }

    /// If the stack is empty, pushes the next cell of the run, or stops.
    fn begin_next(&mut self, first: &Subject, stop: LabelId) -> Expr {
        let (table, span, mut block) = (&first.target, first.game.span, Vec::new());
        let begun = self.hold(table.word_at(offset_of!(Table, begun)), &mut block);
        block.push(
            begun
                .is(Comparison::GreaterOrEqual, &first.extent)
                .seldom(Expr::int(Stop::Done as i64, span).exit(stop)),
        );
        let mut key = first.indices(&first.arguments);
        key.last_mut().into_iter().for_each(|index| *index = index.plus(&begun));
        block.push(self.push_key(table, &key, stop));
        block.push(table.set_word_at(offset_of!(Table, begun), begun.plus(1)));
        table.word_at(offset_of!(Table, depth)).is(Comparison::Equal, 0).then(statements(block, span))
    }

    fn push_key(&mut self, table: &Expr, key: &[Expr], stop: LabelId) -> Expr {
        let mut block = Vec::new();
        let depth = self.hold(table.word_at(offset_of!(Table, depth)), &mut block);
        let full = depth.is(Comparison::GreaterOrEqual, table.word_at(offset_of!(Table, stack_size)));
        block.push(full.seldom(Expr::int(Stop::StackFull as i64, table.span).exit(stop)));
        let top = self.hold(table.word_at(offset_of!(Table, stack)).plus(depth.times(8)), &mut block);
        block.extend(key.iter().enumerate().map(|(axis, index)| top.set_word_at(8 * axis, index)));
        block.push(table.set_word_at(offset_of!(Table, depth), depth.plus(key.len() as i64)));
        statements(block, table.span)
    }

    /// The position of the same ruleset that has this key.
    fn at_cell<'s>(&mut self, first: &Subject<'s>, key: Vec<Expr>, block: &mut Vec<Expr>) -> Subject<'s> {
        let mut arguments = first.arguments.clone();
        let varying = arguments.iter_mut().zip(first.constant).filter(|(_, constant)| !**constant);
        let mut key = key.into_iter();
        for (argument, _) in varying {
            let fields = argument.flattened().into_iter().zip(key.by_ref());
            let mut fields: Vec<Expr> = fields
                .map(|(field, index)| {
                    self.hold(Expr { ty: field.ty, ..index.apply(Primitive::Assume(0, LONGEST_AXIS)) }, block)
                })
                .collect();
            let whole = if fields.len() == 1 {
                fields.remove(0)
            } else {
                Expr { kind: ExprKind::Tuple(fields), ..*argument }
            };
            *argument = self.hold(whole, block);
        }
        Subject {
            arguments,
            ruleset: first.ruleset.clone(),
            target: first.target.clone(),
            extent: first.extent.clone(),
            ..*first
        }
    }

    /// What [`Cell::seen`] starts as.
    fn fresh_marks(&mut self, table: &Expr, width: Width, stop: LabelId, block: &mut Vec<Expr>) -> Expr {
        if width.marks_in_register() {
            return self.variable(Expr::int(0, table.span), block);
        }
        let stamp = self.hold(table.word_at(offset_of!(Table, stamp)).plus(1), block);
        let used_up = stamp.is(Comparison::Greater, i64::from(u8::MAX));
        block.push(used_up.seldom(Expr::int(Stop::OutOfStamps as i64, table.span).exit(stop)));
        block.push(table.set_word_at(offset_of!(Table, stamp), &stamp));
        stamp
    }

    /// Runs the rules. If no option was missing, it then stores the mex and pops the cell.
    fn evaluate(&mut self, cell: &Cell, address: &Expr, pop: &Expr, block: &mut Vec<Expr>) {
        let (subject, table, span) = (cell.subject, &cell.subject.target, address.span);
        let mut rules =
            self.game_body(subject, &without_notes(&subject.game.rules), subject.arguments.clone());
        let sweeps = self.sweep_loops(cell, &mut rules, &mut 0);
        self.replace_moves(&mut rules, &mut |this, to| this.mark_option(cell, to));
        let swept = table.word_at(offset_of!(Table, swept));
        block.extend(sweeps.then(|| table.set_word_at(offset_of!(Table, swept), 0)));
        block.push(statements(vec![rules], span).labelled(cell.decided));
        let in_register = cell.width.marks_in_register();
        block
            .extend((sweeps && in_register).then(|| cell.seen.set(cell.seen.wrapping(BinaryOp::Or, &swept))));

        let mut complete = match cell.depth {
            Some(depth) => table.word_at(offset_of!(Table, depth)).is(Comparison::Equal, depth),
            None => {
                block.push(cell.has_marked_empty().seldom(cell.stop(Stop::Missing)));
                Expr::bool(true, span)
            }
        };
        let mut store = Vec::new();
        let mut value = self.least_unmarked(cell);
        if cell.width == Width::Outcome {
            value = cell.seen.wrapping(BinaryOp::ShiftRight, 1).wrapping(BinaryOp::And, 1);
            complete = value.is(Comparison::NotEqual, 0).or(complete);
        } else if sweeps && !in_register {
            let mex = native(natives::SWEPT_MEX, vec![table.clone()], Type::INT, span);
            value = swept.is(Comparison::NotEqual, 0).choose(mex, value);
        }
        let (value, filled) = (self.hold(value, &mut store), offset_of!(Table, filled));
        store.extend([
            value.is(Comparison::GreaterOrEqual, cell.bound).seldom(cell.stop(Stop::Overflow)),
            address.with(Primitive::Store(cell.width.bytes() as u8), value.plus(1)),
            table.set_word_at(filled, table.word_at(filled).plus(1)),
            pop.clone(),
        ]);
        block.push(complete.then(statements(store, span)));
    }

    fn least_unmarked(&mut self, cell: &Cell) -> Expr {
        if cell.width.marks_in_register() {
            return cell.seen.wrapping(BinaryOp::Xor, -2).apply(Primitive::TrailingZeros).minus(1);
        }
        // Eight marks at a time.
        let mut block = Vec::new();
        let stamps = self.hold(cell.seen.times(0x0101_0101_0101_0101), &mut block);
        let value = self.variable(Expr::int(0, stamps.span), &mut block);
        let unmarked = cell.marks.plus(&value).word_at(1).wrapping(BinaryOp::Xor, stamps);
        block.push(self.briefly_while(unmarked.is(Comparison::Equal, 0), vec![value.set(value.plus(8))]));
        block.push(value.plus(unmarked.apply(Primitive::TrailingZeros).wrapping(BinaryOp::ShiftRight, 3)));
        Expr::block(block, value.span)
    }
}

impl Subject<'_> {
    /// Those of a position's arguments that index the subject's table.
    fn indices(&self, arguments: &[Expr]) -> Vec<Expr> {
        indices(self.constant, arguments)
    }
}

fn indices(constant: &[bool], arguments: &[Expr]) -> Vec<Expr> {
    let varying = arguments.iter().zip(constant).filter(|(_, constant)| !**constant);
    varying.flat_map(|(argument, _)| argument.flattened()).map(|index| index.apply(Primitive::Word)).collect()
}

impl Cells {
    /// An index that is the same as in `known`, a key in the box, needs no test.
    fn holds(&self, key: &[Expr], known: &[Expr]) -> Expr {
        let word = |index: &Expr| {
            if let ExprKind::Primitive(Primitive::Word, index) = &index.kind {
                index[0].as_local()
            } else {
                None
            }
        };
        let open = key.iter().zip(&self.extents).enumerate().filter(|(axis, (index, _))| {
            word(index).is_none() || word(index) != known.get(*axis).and_then(word)
        });
        let inside = open.map(|(_, (index, extent))| index.with(Primitive::Below, extent));
        inside.reduce(Expr::and).unwrap_or(Expr::bool(true, self.start.span))
    }

    fn address(&self, key: &[Expr]) -> Expr {
        let inner = key.iter().zip(&self.extents).skip(1);
        let index = inner.fold(key[0].clone(), |outer, (index, extent)| outer.times(extent).plus(index));
        self.start.plus(index.times(&self.bytes))
    }
}

impl Cell<'_> {
    fn stop(&self, why: Stop) -> Expr {
        Expr::int(why as i64, self.bound.span).exit(self.stop)
    }

    fn has_marked_empty(&self) -> Expr {
        if self.width.marks_in_register() {
            self.seen.wrapping(BinaryOp::And, 1).is(Comparison::NotEqual, 0)
        } else {
            self.marks.apply(Primitive::Load(1)).is(Comparison::Equal, &self.seen)
        }
    }
}
