//! Moves as packed keys, written straight into the engine's buffer of options.
//! `runtime::keys` defines their format.

mod lists;

use std::mem::offset_of;

pub use lists::is_streamed;

use super::Lowering;
use super::build::{native, statements};
use super::entries::Subject;
use super::free::Free;
use super::parts::{Order, Part, Term};
use super::positions::{Known, unless_zero};
use crate::engine::Options;
use crate::engine::options::{COUNTED, END, KEY_LENGTH_SHIFT, PART, SIMPLIFIED, SLACK_WORDS};
use crate::ir::{BinaryOp, Comparison, Expr, GameId, LocalId, Primitive};
use crate::runtime::games::natives;
use crate::types::Type;

/// The buffer, and the variable that holds the address being written.
struct Pen<'a> {
    out: &'a Expr,
    at: Expr,
}

impl Lowering<'_> {
    pub(super) fn write_options(&mut self, subject: &Subject, searched: bool) -> Expr {
        let (stop, out) = (self.scope.add_label(), &subject.target);
        let rules = self.rules(subject, &mut |this, to| {
            let (span, defers) = (to.span, searched && subject.game.simplify.is_none());
            let parts = this.for_option_parts(subject, to, searched, &mut |this, part, simplified| {
                this.write_part(subject, part, simplified, defers)
            });
            let watched = out
                .plus(offset_of!(Options, watched) as i64)
                .apply(Primitive::Load(1))
                .is(Comparison::NotEqual, 0);
            let settled = watched.and(native(natives::LOOK_AT, vec![out.clone()], Type::BOOL, span));
            statements(vec![parts, this.write_end(out), settled.then(Expr::unit(span).exit(stop))], span)
        });
        statements(vec![rules], out.span).labelled(stop)
    }

    pub(super) fn write_simplified(&mut self, subject: &Subject) -> Expr {
        let (span, body) = subject.game.simplify.as_ref().expect("the outline says that the game has one");
        let sum = self.game_body(subject, body, subject.arguments.clone());
        let parts =
            self.for_parts(sum, Order::Any, &mut |this, part| this.write_part(subject, part, true, false));
        statements(vec![parts, self.write_end(&subject.target)], *span)
    }

    fn write_end(&mut self, out: &Expr) -> Expr {
        let mut block = Vec::new();
        let len = self.hold(out.word_at(offset_of!(Options, len)), &mut block);
        let pen = Pen { out, at: self.variable(address(out, &len), &mut block) };
        block.extend([
            pen.make_room(),
            pen.at.set_word_at(0, END as i64),
            out.set_word_at(offset_of!(Options, len), len.plus(1)),
        ]);
        statements(block, out.span)
    }

    /// With `defers`, the `where` of the subject's own game is left for the engine to check.
    fn write_part(
        &mut self,
        subject: &Subject,
        Part { count, term, span }: Part,
        simplified: bool,
        defers: bool,
    ) -> Expr {
        let out = &subject.target;
        let (game, arguments) = match term {
            Term::Position(game, arguments) => (game, arguments),
            Term::Game(game) => {
                return native(
                    natives::WRITE_GAME,
                    vec![out.clone(), game, count, Expr::bool(simplified, span)],
                    Type::UNIT,
                    span,
                );
            }
        };
        let mut block = Vec::new();
        let constant = self.unit.facts.constants(self.unit, game);
        let deferred = defers && game == subject.id;
        let arguments: Vec<Expr> = (arguments.into_iter().enumerate())
            .map(|(index, argument)| {
                let streamed = !constant[index]
                    && is_streamed(&argument)
                    && (deferred || !self.condition_reads(game, index));
                if streamed { argument } else { self.hold(argument, &mut block) }
            })
            .collect();
        let same_ruleset = subject.shares_ruleset(game, &arguments);
        let known = if deferred {
            Known::Condition
        } else if same_ruleset {
            Known::Constants
        } else {
            Known::Nothing
        };
        block.push(self.require_position(game, &arguments, known, span));
        let ruleset =
            if same_ruleset { subject.ruleset.clone() } else { self.ruleset_of(game, &arguments, span) };
        let flags = PART | if simplified { SIMPLIFIED } else { 0 };
        let header = self.hold(ruleset.plus(flags as i64), &mut block);
        let key =
            arguments.into_iter().zip(constant.iter()).filter(|(_, constant)| !**constant).map(|pair| pair.0);
        let write = self.write_key(subject, header, key.collect(), &count);
        block.push(unless_zero(&count, write));
        statements(block, span)
    }

    pub(super) fn condition_reads(&self, game: GameId, parameter: usize) -> bool {
        let condition = self.unit.program.game(game).condition.as_ref();
        self.condition_builds_positions(game)
            || condition.is_some_and(|condition| Free::of(&condition.expr).reads(LocalId(parameter as u32)))
    }

    fn write_key(&mut self, subject: &Subject, mut header: Expr, key: Vec<Expr>, count: &Expr) -> Expr {
        let (out, mut block, span) = (&subject.target, Vec::new(), header.span);
        let len = self.hold(out.word_at(offset_of!(Options, len)), &mut block);
        let pen = Pen { out, at: self.variable(address(out, &len).plus(8), &mut block) };
        let fixed_length = key.iter().all(|argument| !argument.ty.is_counted()).then_some(key.len() as i64);
        block.push(pen.make_room());
        for (index, argument) in key.into_iter().enumerate() {
            if index > 0 && index % (SLACK_WORDS / 4) == 0 {
                block.push(pen.make_room());
            }
            self.write_argument(subject, &pen, argument, &mut block);
        }
        // The buffer may have moved meanwhile.
        let start = self.hold(address(out, &len), &mut block);
        let written = pen.at.minus(&start).wrapping(BinaryOp::ShiftRight, 3).minus(1);
        let length = self.hold(fixed_length.map_or(written, |length| Expr::int(length, span)), &mut block);
        let mut words = length.plus(1);
        if count.as_scalar() != Some(1) {
            block.push(pen.at.set_word_at(0, count));
            (header, words) = (header.plus(COUNTED as i64), words.plus(1));
        }
        block.push(
            start.set_word_at(
                0,
                header.plus(length.wrapping(BinaryOp::ShiftLeft, i64::from(KEY_LENGTH_SHIFT))),
            ),
        );
        block.push(out.set_word_at(offset_of!(Options, len), len.plus(words)));
        statements(block, span)
    }

    fn write_argument(&mut self, subject: &Subject, pen: &Pen, argument: Expr, block: &mut Vec<Expr>) {
        let (at, span) = (&pen.at, argument.span);
        let word = |argument: &Expr| {
            statements(vec![at.set_word_at(0, argument.apply(Primitive::Word)), at.set(at.plus(8))], span)
        };
        let packed = |argument: &Expr| pen.call(natives::WRITE_VALUE, Some(argument));
        if !argument.ty.is_counted() {
            block.push(word(&argument));
        } else if argument.ty == Type::SET {
            let large = argument.apply(Primitive::Word).wrapping(BinaryOp::And, 1).is(Comparison::Equal, 0);
            block.push(large.apply(Primitive::Unlikely).choose(packed(&argument), word(&argument)));
        } else if argument.ty.is_list_of_scalars() {
            self.write_list(subject, pen, argument, block);
        } else if argument.ty == Type::GRID {
            let normal = self.hold(native(natives::GRID_KEY, vec![argument.clone()], Type::INT, span), block);
            block.push(normal.is(Comparison::Equal, 0).choose(packed(&argument), word(&normal)));
        } else {
            block.push(packed(&argument));
        }
    }
}

impl Pen<'_> {
    fn has_room(&self) -> Expr {
        self.at.with(Primitive::Below, self.out.word_at(offset_of!(Options, limit)))
    }

    fn make_room(&self) -> Expr {
        self.has_room().negated().seldom(self.call(natives::MAKE_ROOM, None))
    }

    fn call(&self, function: crate::runtime::Native, operand: Option<&Expr>) -> Expr {
        let operands = [self.out, &self.at].into_iter().chain(operand).cloned().collect();
        self.at.set(native(function, operands, Type::INT, self.at.span))
    }
}

/// The address of word number `len` in the buffer.
fn address(out: &Expr, len: &Expr) -> Expr {
    out.word_at(offset_of!(Options, words)).plus(len.times(8))
}
