//! Loops. Work is counted for many turns at once, so an inner loop holds nothing but its body.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::collections::ints;
use super::emitter::Emitter;
use super::ints::Bounds;
use super::ownership::Needed;
use crate::base::source::Span;
use crate::ir::types::Type;
use crate::ir::{Expr, ExprKind, LocalId, Primitive, Range};
use crate::runtime::operators;

/// A loop over a range counts its work for this many turns at a time.
const TURNS_AT_ONCE: i64 = 1024;

impl Emitter<'_> {
    pub fn endless_loop(&mut self, body: &Expr) {
        let head = self.b.create_block();
        self.jump(head);
        self.b.switch_to_block(head);
        self.statement(body);
        if !matches!(body.kind, ExprKind::Primitive(Primitive::Brief, _)) {
            self.spend_constant(1, body.span);
        }
        self.jump(head);
        self.unreachable();
    }

    pub fn for_loop(&mut self, item: LocalId, source: &Expr, body: &Expr) {
        let turn = |this: &mut Self, word: Value| {
            this.scoped(|this| {
                this.bind_borrowed(item, word);
                this.statement(body);
            });
        };
        let needed = if body.assigns() { Needed::ThroughScope } else { Needed::Briefly };
        match &source.kind {
            ExprKind::Range(range) => self.range_loop(range, source.span, turn),
            ExprKind::Items(set) if set.ty == Type::SET => {
                let set = self.borrowed(set, needed);
                self.set_loop(set, source.span, turn);
            }
            ExprKind::Slice(slice) => {
                let (list, start, end) = self.slice(slice, needed, source.span);
                self.list_loop(list, source, [start, end], turn);
            }
            _ => {
                let list = self.borrowed(source, needed);
                let indices = [self.int(0), self.length(list, source.ty)];
                self.list_loop(list, source, indices, turn);
            }
        }
    }

    fn range_loop(&mut self, range: &Range, span: Span, turn: impl FnOnce(&mut Self, Value)) {
        let [start, end, step] = self.range_operands(range);
        let [head, done] = [(); 2].map(|()| self.b.create_block());
        let later = self.later_turns(range, [start, end, step], done, span);
        let (from, to) = (self.bounds_of(start), self.bounds_of(end));
        let reach = from.union(to);
        let is_short = reach.greatest.abs_diff(reach.least) < TURNS_AT_ONCE as u64;
        // Counts the work of the next stretch of turns, and gives the item after it.
        let begin_stretch = |this: &mut Self, first: Value, later: Value| {
            let most = this.int(TURNS_AT_ONCE - 1);
            let turns = if is_short { later } else { this.b.ins().umin(later, most) };
            let turns = this.b.ins().iadd_imm_s(turns, 1);
            this.spend(turns, span);
            let distance = this.b.ins().imul(turns, step);
            this.b.ins().iadd(first, distance)
        };
        let stop = begin_stretch(self, start, later);
        let [next, stop, later] = [start, stop, later].map(|initial| self.register(initial));
        self.jump(head);

        self.b.switch_to_block(head);
        let current = self.b.use_var(next);
        let ascending = Bounds {
            least: from.least,
            greatest: to.greatest.saturating_sub((!range.inclusive).into()).max(from.least),
        };
        let item = self.b.ins().iadd_imm_s(current, 0);
        self.bounded(item, if self.bounds_of(step).least > 0 { ascending } else { reach });
        turn(self, item);
        let (following, stretch_end) = (self.b.ins().iadd(current, step), self.b.use_var(stop));
        self.b.def_var(next, following);
        let more = self.b.ins().icmp(IntCC::NotEqual, following, stretch_end);
        self.branch_off(more, head);

        if !is_short {
            let (left, again) = (self.b.use_var(later), self.b.create_block());
            let more = self.b.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, left, TURNS_AT_ONCE);
            self.b.set_cold_block(again);
            self.b.ins().brif(more, again, &[], done, &[]);
            self.b.switch_to_block(again);
            let rest = self.b.ins().iadd_imm_s(left, -TURNS_AT_ONCE);
            let stretch_end = begin_stretch(self, following, rest);
            self.b.def_var(later, rest);
            self.b.def_var(stop, stretch_end);
        }
        self.jump(if is_short { done } else { head });
        self.b.switch_to_block(done);
    }

    /// The number of turns after the first, without a sign, so that no range overflows it. Goes to `done`
    /// if the range is empty.
    fn later_turns(
        &mut self,
        range: &Range,
        [start, end, step]: [Value; 3],
        done: cranelift_codegen::ir::Block,
        span: Span,
    ) -> Value {
        let (mut low, mut high) = (start, end);
        if range.step.is_some() {
            let zero = self.b.ins().icmp_imm_s(IntCC::Equal, step, 0);
            self.fail_if(zero, |this| {
                _ = this.call_unchecked(operators::RANGE, &ints([start, end, step, step]), Type::INTS, span)
            });
            let backwards = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, step, 0);
            (low, high) =
                (self.b.ins().select(backwards, end, start), self.b.ins().select(backwards, start, end));
        }
        let beyond = if range.inclusive { IntCC::SignedGreaterThan } else { IntCC::SignedGreaterThanOrEqual };
        let empty = self.b.ins().icmp(beyond, low, high);
        self.branch_off(empty, done);
        let distance = self.b.ins().isub(high, low);
        let distance = self.b.ins().iadd_imm_s(distance, -i64::from(!range.inclusive));
        if range.step.is_none() {
            return distance;
        }
        let stride = self.b.ins().iabs(step);
        self.b.ins().udiv(distance, stride)
    }

    fn list_loop(
        &mut self,
        list: Value,
        source: &Expr,
        [start, end]: [Value; 2],
        turn: impl FnOnce(&mut Self, Value),
    ) {
        let [head, beyond, done] = [(); 3].map(|()| self.b.create_block());
        let (body, next) = (self.join(), self.register(start));
        let may_be_range = self.may_be_range(list, source.ty.item());
        let built = self.built_len(list);
        let built_end = if may_be_range { self.b.ins().umin(built, end) } else { end };
        if !self.brief || !self.lengths.contains_key(&list) {
            let (turns, none) = (self.b.ins().isub(built_end, start), self.int(0));
            let turns = if may_be_range { self.b.ins().smax(turns, none) } else { turns };
            self.spend(turns, source.span);
        }
        // The test is made before the loop and at its foot, so that a turn takes one jump.
        let go_on = |this: &mut Self, index: Value| {
            let more = this.b.ins().icmp(IntCC::UnsignedLessThan, index, built_end);
            this.b.ins().brif(more, head, &[], if may_be_range { beyond } else { done }, &[]);
        };
        go_on(self, start);

        self.b.switch_to_block(head);
        let index = self.b.use_var(next);
        let item = self.built_item(list, index);
        self.jump_with(body, item);

        let item = self.joined(body);
        turn(self, item);
        let index = self.b.use_var(next);
        let following = self.b.ins().iadd_imm_s(index, 1);
        self.b.def_var(next, following);
        go_on(self, following);

        if may_be_range {
            self.b.switch_to_block(beyond);
            let (index, of_range) = (self.b.use_var(next), self.b.create_block());
            let more = self.b.ins().icmp(IntCC::UnsignedLessThan, index, end);
            self.b.set_cold_block(of_range);
            self.b.ins().brif(more, of_range, &[], done, &[]);
            self.b.switch_to_block(of_range);
            self.spend_constant(1, source.span);
            let item = self.range_item(list, index);
            self.jump_with(body, item);
        }
        self.b.switch_to_block(done);
    }

    fn set_loop(&mut self, set: Value, span: Span, turn: impl FnOnce(&mut Self, Value)) {
        let [head, refill, done] = [(); 3].map(|()| self.b.create_block());
        let (large, zero) = (self.either_is_large(set, set), self.int(0));
        // A small Set is its own first word, and has no later ones.
        let first =
            self.either(large, |this| this.built_item(set, zero), |this| this.b.ins().ushr_imm_u(set, 1));
        let words = self.either(large, |this| this.built_len(set), |_| zero);
        let (bits, word) = (self.register(first), self.register(zero));
        let members = self.b.ins().popcnt(first);
        self.spend(members, span);
        self.jump(head);

        self.b.switch_to_block(head);
        let (left, index) = (self.b.use_var(bits), self.b.use_var(word));
        let used_up = self.b.ins().icmp_imm_s(IntCC::Equal, left, 0);
        self.branch_off(used_up, refill);
        let (bit, base, lower) =
            (self.b.ins().ctz(left), self.b.ins().ishl_imm_u(index, 6), self.b.ins().iadd_imm_s(left, -1));
        let (member, rest) = (self.b.ins().iadd(base, bit), self.b.ins().band(left, lower));
        self.b.def_var(bits, rest);
        self.bounded(member, Bounds::up_to(u32::MAX.into()));
        turn(self, member);
        self.jump(head);

        self.b.switch_to_block(refill);
        let index = self.b.ins().iadd_imm_s(index, 1);
        let finished = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, words);
        self.branch_off(finished, done);
        let fresh = self.built_item(set, index);
        let members = self.b.ins().popcnt(fresh);
        let work = self.b.ins().iadd_imm_s(members, 1);
        self.spend(work, span);
        self.b.def_var(bits, fresh);
        self.b.def_var(word, index);
        self.jump(head);
        self.b.switch_to_block(done);
    }
}
