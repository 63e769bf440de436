//! Questions about one position that is a few numbers. Its table's cell is read inline, and a loop of such questions
//! first announces the region that it will ask about.

use std::mem::{offset_of, size_of};

use super::Lowering;
use super::build::{native, primitive, statements};
use super::positions::{Known, addressed};
use crate::analysis::{self, Constant};
use crate::base::source::Span;
use crate::engine::store::table::{AxisView, View};
use crate::engine::{Convention, Pace, Quantity};
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Free, GameId, Primitive};
use crate::runtime::games::Definition;
use crate::runtime::games::questions::{self, Announcer, RULESET_WORDS, Window};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Script,
    /// A rule that is filling its own table.
    Rule,
}

/// Where a table's cells are: the fields of a [`View`].
pub struct Cells {
    pub origin: Expr,
    /// The least number, the size and the stride of each.
    pub axes: Vec<[Expr; 3]>,
}

impl Cells {
    pub fn of(view: &Expr, axes: usize) -> Cells {
        let fields = [offset_of!(AxisView, least), offset_of!(AxisView, size), offset_of!(AxisView, stride)];
        let axis = |axis: usize| {
            fields.map(|field| view.word_at(offset_of!(View, axes) + axis * size_of::<AxisView>() + field))
        };
        Cells { origin: view.word_at(offset_of!(View, origin)), axes: (0..axes).map(axis).collect() }
    }

    pub fn holds(&self, point: &[Expr], is_sure: impl Fn(usize) -> bool) -> Expr {
        let open = point.iter().zip(&self.axes).enumerate().filter(|(axis, _)| !is_sure(*axis));
        let inside =
            open.map(|(_, (number, [least, size, _]))| number.minus(least).with(Primitive::Below, size));
        inside.reduce(Expr::and).unwrap_or(Expr::bool(true, self.origin.span))
    }

    pub fn address(&self, point: &[Expr]) -> Expr {
        point
            .iter()
            .zip(&self.axes)
            .fold(self.origin.clone(), |address, (number, [.., stride])| address.plus(number.times(stride)))
    }
}

/// The number that a word of a key is on its axis.
pub fn axis_number(word: &Expr) -> Expr {
    word.apply(Primitive::Word).wrapping(BinaryOp::ShiftRight, i64::from(word.ty == Type::SET))
}

/// What a library call asks, and of which Game.
pub fn question(call: &Expr) -> Option<(Quantity, &Expr)> {
    let ExprKind::Builtin(builtin, arguments) = &call.kind else { return None };
    let (convention, game) = match (&arguments.first()?.kind, &arguments[..]) {
        (ExprKind::Builtin(wrapper, inner), [_]) if wrapper.name() == "misere" => {
            (Convention::Misere, &inner[0])
        }
        (_, [game]) => (Convention::Normal, game),
        _ => return None,
    };
    let quantity = match builtin.name() {
        "value" => Quantity::Value(convention),
        "wins" | "loses" => Quantity::Outcome(convention),
        "remoteness" => Quantity::Length(Pace::Remoteness, convention),
        "suspense" => Quantity::Length(Pace::Suspense, convention),
        _ => return None,
    };
    (game.ty == Type::GAME).then_some((quantity, game))
}

impl Lowering<'_> {
    /// The scalars and Sets of a position that are not constants of its ruleset.
    pub(super) fn key_of(&self, game: GameId, arguments: &[Expr]) -> Vec<Expr> {
        let constant = self.unit.facts.constants(self.unit, game);
        arguments
            .iter()
            .zip(constant.iter())
            .filter(|(_, constant)| !**constant)
            .flat_map(|(argument, _)| argument.flattened())
            .collect()
    }

    /// The code in a cell less 1, or else `missing`, which is seldom needed.
    pub(super) fn read_or(&mut self, is_inside: Expr, code: Expr, missing: Expr) -> Expr {
        let (found, absent, span, mut read) =
            (self.scope.add_label(), self.scope.add_label(), code.span, Vec::new());
        read.push(is_inside.negated().seldom(Expr::unit(span).exit(absent)));
        let code = self.hold(code, &mut read);
        read.extend([
            code.is(Comparison::Equal, 0).seldom(Expr::unit(span).exit(absent)),
            code.minus(1).exit(found),
        ]);
        let missing = Expr::bool(true, span).apply(Primitive::Unlikely).choose(missing, Expr::int(0, span));
        Expr::block(vec![statements(read, span).labelled(absent), missing], span).labelled(found)
    }

    /// A call such as `wins(misere(G(a, b)))`, without building the Game.
    pub(super) fn ask_directly(&mut self, call: &Expr) -> Option<Expr> {
        let (quantity, Expr { kind: ExprKind::Position(game, arguments), span, .. }) = question(call)? else {
            return None;
        };
        if !self.is_ordinary(*game) || self.has_formula(*game) {
            return None;
        }
        let mut block = Vec::new();
        let arguments = arguments.iter().map(|argument| self.hold(argument.clone(), &mut block)).collect();
        let label = self
            .label_of(*game, arguments, quantity, Asker::Script, *span)
            .apply(Primitive::Assume(0, i64::MAX));
        block.push(match &call.kind {
            ExprKind::Builtin(builtin, _) if quantity.is_outcome() => {
                label.is(if builtin.name() == "loses" { Comparison::Equal } else { Comparison::NotEqual }, 0)
            }
            _ => label,
        });
        Some(Expr::block(block, call.span))
    }

    /// For an outcome it is 0 if the position is lost, and otherwise any other number.
    pub(super) fn label_of(
        &mut self,
        game: GameId,
        arguments: Vec<Expr>,
        quantity: Quantity,
        asker: Asker,
        span: Span,
    ) -> Expr {
        let mut block = Vec::new();
        let arguments: Vec<Expr> =
            arguments.into_iter().map(|argument| self.hold(argument, &mut block)).collect();
        let (key, exists) =
            (self.key_of(game, &arguments), self.require_position(game, &arguments, Known::Nothing, span));
        let request = Expr::int(2 * quantity.index() as i64 + i64::from(asker == Asker::Rule), span);
        let has_cell = self.unit.axes(game).is_some() && key.iter().all(|word| !word.ty.is_counted());
        let declared = self.unit.program.game(game);
        // A script's claims are tested whenever it asks.
        if quantity == Quantity::VALUE
            && self.unit.is_nim(game)
            && (declared.in_library || declared.claims.is_empty())
        {
            block.extend([exists, key[0].clone()]);
        } else if !has_cell {
            let operands = [addressed(game, arguments, span), vec![request]].concat();
            block.extend([exists, native(questions::LABEL_OF_POSITION, operands, Type::INT, span)]);
        } else {
            let offset = offset_of!(Definition, windows) + quantity.index() * size_of::<Window>();
            let window =
                primitive(Primitive::Definition(game), Vec::new(), Type::INT, span).plus(offset as i64);
            let (view, mut ruleset) =
                (window.plus(offset_of!(Window, view) as i64), self.ruleset_of(game, &arguments, span));
            let (cells, point) =
                (Cells::of(&view, key.len()), key.iter().map(axis_number).collect::<Vec<_>>());
            let mut is_inside = cells.holds(&point, |_| false);
            let constant = self.unit.facts.constants(self.unit, game);
            let constants = arguments.iter().zip(constant.iter()).filter(|(_, constant)| **constant);
            let mut words: Vec<Expr> = constants.flat_map(|(argument, _)| argument.flattened()).collect();
            if words.len() > RULESET_WORDS || words.iter().any(|word| word.ty.is_counted()) {
                block.push(exists.clone());
                ruleset = self.hold(ruleset, &mut block);
                words = vec![ruleset.clone()];
            }
            let mut words: Vec<Expr> = words.iter().map(|word| word.apply(Primitive::Word)).collect();
            for (index, word) in words.iter().enumerate() {
                is_inside = window
                    .word_at(offset_of!(Window, ruleset) + 8 * index)
                    .is(Comparison::Equal, word)
                    .and(is_inside);
            }
            words.resize(RULESET_WORDS, Expr::int(0, span));
            let code = cells
                .address(&point)
                .apply(Primitive::Load(4))
                .wrapping(BinaryOp::And, view.word_at(offset_of!(View, mask)));
            let operands = vec![
                window,
                ruleset,
                request,
                primitive(Primitive::Words, [words, point].concat(), Type::INT, span),
            ];
            let missing =
                Expr::block(vec![exists, native(questions::LABEL_OF_KEY, operands, Type::INT, span)], span);
            block.push(self.read_or(is_inside, code, missing));
        }
        Expr::block(block, span)
    }

    /// Makes each outermost loop whose questions can be foreseen announce them.
    pub(super) fn announce_questions(&mut self, expr: &mut Expr) {
        if !expr.any(&mut |expr| question(expr).is_some()) {
            return;
        }
        match matches!(expr.kind, ExprKind::For { .. }).then(|| self.announcement(expr)).flatten() {
            Some(announcement) => {
                *expr = {
                    let span = expr.span;
                    statements(vec![announcement, expr.take()], span)
                }
            }
            None => expr.for_children_mut(|child| self.announce_questions(child)),
        }
    }

    fn announcement(&self, statement: &Expr) -> Option<Expr> {
        let (span, outside) = (statement.span, Free::of(statement).locals);
        let reading = self.unit.with_source(&self.scope, |source| {
            analysis::read_questions(source, statement, |call| Some(question(call)?.1))
        });
        // They are worked out before the loop, so they must not be able to fail. Any guess will do for the others.
        let is_safe = |expr: &Expr| match expr.kind {
            ExprKind::Global(global) => {
                self.unit.program.global(global).mutable || (self.unit.value)(global).is_some()
            }
            _ => expr.as_local().is_some_and(|local| outside.contains(&local)),
        };
        let is_length = |expr: &Expr| matches!(&expr.kind, ExprKind::Builtin(builtin, list) if builtin.name() == "len" && is_safe(&list[0]));
        let constants = reading.constants.into_iter().map(|constant| match constant {
            Constant::Ruleset(game, _) => primitive(Primitive::Definition(game), Vec::new(), Type::INT, span),
            Constant::Value(expr) if is_safe(&expr) || is_length(&expr) => expr,
            _ => Expr::int(0, span),
        });
        let constants: Vec<Expr> = constants.collect();
        let announcer = self.unit.facts.keep(Announcer::new(reading.rule, constants.len())?);
        let operands =
            vec![Expr::int(announcer as i64, span), primitive(Primitive::Words, constants, Type::INT, span)];
        Some(native(questions::ANNOUNCE, operands, Type::UNIT, span))
    }
}
