//! A `move` in a rule that fills a table: reading the cells of its parts, and marking their xor.

use std::mem::offset_of;

use super::{Cell, indices};
use crate::engine::Table;
use crate::engine::table::{Crowded, Layout, MAX_AXES, Stop, Width};
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, GameId, LabelId, LocalId, Primitive};
use crate::lower::Lowering;
use crate::lower::build::{native, statements};
use crate::lower::entries::has_sets;
use crate::lower::parts::{Part, Term};
use crate::lower::positions::{Known, if_odd, on_position, unless_zero};
use crate::runtime::games::sweeps as natives;
use crate::source::Span;
use crate::types::Type;

/// What to do about an option whose cell is empty.
#[derive(Clone, Copy)]
pub enum IfEmpty {
    /// Push it, and leave this label. Without a stack, stop.
    Await(LabelId),
    /// Take it for a value. Its mark is found when the rule has run.
    Mark,
    /// Leave this label with false.
    Decline(LabelId),
    GiveUp,
}

impl Lowering<'_> {
    pub(super) fn mark_option(&mut self, cell: &Cell, option: Expr) -> Expr {
        let (next, span, mut block) = (self.scope.add_label(), option.span, Vec::new());
        let markable = cell.depth.is_none() && cell.width != Width::Outcome && cell.is_own(&option);
        let if_empty = if markable { IfEmpty::Mark } else { IfEmpty::Await(next) };
        let (mut marked, foreign) = self.option_cell(cell, option, if_empty, &mut block);
        if foreign {
            marked = marked.with(Primitive::UnsignedMin, cell.bound.plus(1));
        }
        let see = |bit: Expr| cell.seen.set(cell.seen.wrapping(BinaryOp::Or, bit));
        block.push(match cell.width {
            Width::Outcome => {
                let win =
                    statements(vec![see(Expr::int(2, span)), Expr::unit(span).exit(cell.decided)], span);
                marked.is(Comparison::Equal, 1).then(win)
            }
            Width::Small => see(Expr::int(1, span).wrapping(BinaryOp::ShiftLeft, marked)),
            _ => cell.marks.plus(marked).with(Primitive::Store(1), &cell.seen),
        });
        statements(block, span).labelled(next)
    }

    /// The option's value plus 1, and whether it may be beyond the table's bound.
    pub(super) fn option_cell(
        &mut self,
        cell: &Cell,
        mut option: Expr,
        if_empty: IfEmpty,
        block: &mut Vec<Expr>,
    ) -> (Expr, bool) {
        let subject = cell.subject;
        if cell.is_own(&option)
            && let ExprKind::Position(_, arguments) = &mut option.kind
        {
            return (self.own_cell(cell, std::mem::take(arguments), if_empty, block), false);
        }
        let total = self.variable(Expr::int(0, option.span), block);
        let mut foreign = false;
        block
            .push(self.for_option_parts(subject, option, true, &mut |this, Part { count, term, span }, _| {
            let mut block = Vec::new();
            let own =
                matches!(&term, Term::Position(game, arguments) if subject.shares_ruleset(*game, arguments));
            foreign |= !own;
            let read = match term {
                Term::Position(_, arguments) if own => this.own_cell(cell, arguments, if_empty, &mut block),
                Term::Position(game, arguments) => this.foreign_cell(cell, game, arguments, span, &mut block),
                Term::Game(game) => {
                    this.known(cell, native(natives::FOREIGN_GAME, vec![game], Type::INT, span))
                }
            };
            let read = this.hold(read, &mut block);
            block.push(unless_zero(
                &count,
                total.set(total.wrapping(BinaryOp::Xor, if_odd(&count, read.minus(1)))),
            ));
            statements(block, span)
        }));
        (total.plus(1), foreign)
    }

    fn own_cell(
        &mut self,
        cell: &Cell,
        arguments: Vec<Expr>,
        if_empty: IfEmpty,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let (table, span) = (&cell.subject.target, cell.bound.span);
        let arguments: Vec<Expr> = arguments.into_iter().map(|argument| self.hold(argument, block)).collect();
        let key = cell.subject.indices(&arguments);
        // The word of a large Set is no key.
        let sets = arguments
            .iter()
            .zip(cell.subject.constant)
            .filter(|(argument, constant)| argument.ty == Type::SET && !**constant);
        let is_large =
            |set: &Expr| set.apply(Primitive::Word).wrapping(BinaryOp::And, 1).is(Comparison::Equal, 0);
        block.extend(sets.map(|(set, _)| is_large(set).seldom(cell.stop(Stop::Stuck))));
        let want = key
            .iter()
            .enumerate()
            .map(|(axis, index)| table.set_word_at(offset_of!(Table, wanted) + 8 * axis, index));
        let outside = match cell.depth {
            Some(_) => statements(want.chain([cell.stop(Stop::Outside)]).collect(), span),
            None => cell.stop(Stop::Missing),
        };
        block.push(
            cell.cells.holds(&key, &cell.subject.indices(&cell.subject.arguments)).negated().seldom(outside),
        );
        let read =
            self.hold(cell.cells.address(&key).apply(Primitive::Load(cell.width.bytes() as u8)), block);
        let empty = match (if_empty, cell.depth) {
            (IfEmpty::Mark, _) => return read,
            (IfEmpty::Decline(label), _) => Expr::bool(false, span).exit(label),
            (IfEmpty::GiveUp, _) => cell.stop(Stop::Stuck),
            (IfEmpty::Await(_), None) => cell.stop(Stop::Missing),
            (IfEmpty::Await(next), Some(depth)) => {
                let pushed = table.word_at(offset_of!(Table, depth)).minus(depth);
                let too_many =
                    pushed.is(Comparison::GreaterOrEqual, table.word_at(offset_of!(Table, most_pushed)));
                let push = self.push_key(table, &key, cell.stop);
                let fetch = self.fetch_data(cell, &key);
                let mut crowded = Vec::new();
                let answer = self.hold(
                    native(natives::CROWDED, vec![table.clone(), depth.clone()], Type::INT, span),
                    &mut crowded,
                );
                crowded.extend([
                    answer.is(Comparison::Equal, Crowded::GiveUp as i64).then(cell.stop(Stop::Stuck)),
                    answer
                        .is(Comparison::Equal, Crowded::ComeBack as i64)
                        .then(Expr::unit(span).exit(cell.decided)),
                ]);
                statements(
                    vec![too_many.then(statements(crowded, span)), push, fetch, Expr::unit(span).exit(next)],
                    span,
                )
            }
        };
        block.push(read.is(Comparison::Equal, 0).seldom(empty));
        read
    }

    /// If the rule reads an item of a list of lists at its own key, as in `edges[v]`, starts to fetch that for a
    /// cell that has been pushed. It will be needed soon, and probably lies far away.
    fn fetch_data(&mut self, cell: &Cell, key: &[Expr]) -> Expr {
        let subject = cell.subject;
        let mut fetch = Expr::unit(subject.game.span);
        let axis = subject.constant.iter().position(|constant| !constant).map(|axis| LocalId(axis as u32));
        subject.game.rules.expr.walk(&mut |expr| {
            if let (ExprKind::Index(list, index), [pushed]) = (&expr.kind, key)
                && index.as_local() == axis
                && list.ty.item() == Some(expr.ty)
                && expr.ty.is_counted()
            {
                let list = match list.kind {
                    ExprKind::Global(_) => (**list).clone(),
                    ExprKind::Local(local) if local.index() < subject.arguments.len() => {
                        subject.arguments[local.index()].clone()
                    }
                    _ => return,
                };
                fetch = if expr.ty == Type::list(Type::INT) && !has_sets(subject.game, subject.constant) {
                    let arguments = vec![subject.target.clone(), list, pushed.clone()];
                    native(natives::FETCH_SUCCESSORS, arguments, Type::BOOL, expr.span)
                        .seldom(cell.stop(Stop::Agenda))
                } else {
                    native(natives::FETCH_ITEM, vec![list, pushed.clone()], Type::UNIT, expr.span)
                };
            }
        });
        fetch
    }

    fn foreign_cell(
        &mut self,
        cell: &Cell,
        game: GameId,
        arguments: Vec<Expr>,
        span: Span,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let arguments: Vec<Expr> = arguments.into_iter().map(|argument| self.hold(argument, block)).collect();
        let check = self.require_position(game, &arguments, Known::Nothing, span);
        if self.unit.is_nim(game) {
            block.push(check);
            return arguments[0].plus(1);
        }
        let asked = self
            .known(cell, on_position(natives::FOREIGN_POSITION, game, arguments.clone(), Type::INT, span));
        let asked = Expr::block(vec![check, asked], span);
        let Some(key) = self.foreign_key(cell, game, &arguments) else { return asked };
        let prelude = &mut **cell.prelude.borrow_mut();
        let ruleset = self.ruleset_of(game, &arguments, span);
        let layout = self.hold(native(natives::LAYOUT, vec![ruleset], Type::INT, span), prelude);
        let (cells, mask) = (
            self.cells_at(&layout, key.len(), None, prelude),
            self.park(layout.word_at(offset_of!(Layout, mask)), prelude),
        );
        let stored = cells.address(&key).apply(Primitive::Load(4)).wrapping(BinaryOp::And, mask);
        let stored = self.hold(
            cells.holds(&key, &[]).negated().apply(Primitive::Unlikely).choose(Expr::int(0, span), stored),
            block,
        );
        stored.is(Comparison::Equal, 0).apply(Primitive::Unlikely).choose(asked, stored)
    }

    /// The arguments that index another game's table, if all the cells of this one share that table.
    pub(super) fn foreign_key(&self, cell: &Cell, game: GameId, arguments: &[Expr]) -> Option<Vec<Expr>> {
        let constant = self.unit.facts.constants(self.unit, game);
        let fixed = |argument: &Expr| {
            argument.as_scalar().is_some()
                || argument.as_local().is_some_and(|local| cell.subject.constants().contains(&local))
        };
        let tabular = arguments.iter().zip(constant.iter()).all(|(argument, &constant)| {
            if constant { fixed(argument) } else { argument.ty.scalars().is_some() }
        });
        Some(indices(&constant, arguments)).filter(|key| tabular && (1..=MAX_AXES).contains(&key.len()))
    }

    /// What a question to the engine gives, or a stop if it gives 0.
    fn known(&mut self, cell: &Cell, asked: Expr) -> Expr {
        let (span, mut block) = (asked.span, Vec::new());
        let read = self.hold(asked, &mut block);
        block.extend([read.is(Comparison::Equal, 0).seldom(cell.stop(Stop::Foreign)), read]);
        Expr::block(block, span)
    }
}

impl Cell<'_> {
    /// Whether an option is one cell of this table.
    pub(super) fn is_own(&self, option: &Expr) -> bool {
        self.subject.game.simplify.is_none()
            && matches!(&option.kind, ExprKind::Position(game, arguments) if self.subject.shares_ruleset(*game, arguments))
    }
}
