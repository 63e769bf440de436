//! Each kind of expression: blocks, branches, exits and calls are here, and the rest is handed on.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value, types};

use super::emitter::{Emitter, Label, Memory, Place};
use super::globals::Slot;
use super::ints::Bounds;
use super::ownership::Needed;
use crate::base::error::Error;
use crate::base::source::Span;
use crate::ir::library::{Implementation, Native};
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, GlobalId, LabelId, OnBytes, Primitive, UnaryOp};
use crate::runtime::faults;
use crate::runtime::games::natives;

/// The places for values of one expression that is kept by an index.
const KEPT_BY_INDEX: usize = 1 << 12;

impl Emitter<'_> {
    /// The expression's value, with a reference that the caller must release or pass on.
    pub fn owned(&mut self, expr: &Expr) -> Value {
        self.scoped(|this| match this.read_in_place(expr) {
            Some(word) if matches!(expr.kind, ExprKind::Scalar(_)) => word,
            Some(word) => this.retain(word, expr.ty),
            None => this.compute(expr),
        })
    }

    pub fn statement(&mut self, expr: &Expr) {
        let word = self.owned(expr);
        self.release(word, expr.ty);
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        let (ty, span) = (expr.ty, expr.span);
        match &expr.kind {
            ExprKind::Block(items) => return self.block(items),
            ExprKind::If(condition, then, otherwise) => return self.choice(condition, then, otherwise, ty),
            ExprKind::Labelled(label, body) => return self.labelled(*label, body, ty),
            ExprKind::Exit(label, value) => return self.exit(*label, value),
            ExprKind::Fail { message, hint } => return self.fail(message, *hint, span),
            ExprKind::Compare(..) | ExprKind::Contains { .. } | ExprKind::Unary(UnaryOp::Not, _) => {
                return self.truth(expr);
            }
            ExprKind::Unary(op, operand) => return self.unary(*op, operand, span),
            ExprKind::Binary(op, left, right) => return self.binary(*op, left, right, span),
            ExprKind::Call(id, arguments) => {
                let arguments = self.operands(arguments);
                return self.call_function(*id, &arguments);
            }
            ExprKind::Builtin(builtin, arguments) => match builtin.implementation {
                Implementation::Native(function) if builtin.name() == "get" => {
                    let operands = self.operands_with_transient(arguments, 1);
                    return self.call(function, &operands, ty, span);
                }
                Implementation::Native(function) => return self.call_with(function, arguments, ty, span),
                Implementation::Lazy(_) | Implementation::Inline(_) => unreachable!("`lower` writes it out"),
            },
            ExprKind::Primitive(primitive, operands) => return self.primitive(*primitive, operands, expr),
            ExprKind::Let(local, value) => self.bind(*local, value),
            ExprKind::Define(global, value) => self.define(*global, value),
            ExprKind::Assign(assign) => self.assign(assign, span),
            ExprKind::For { item, source, body } => self.for_loop(*item, source, body),
            ExprKind::Loop(body) => self.endless_loop(body),
            ExprKind::Yield(item) => self.yield_item(item),
            _ => return self.collection(expr),
        }
        self.int(0)
    }

    pub fn call_with<'e>(
        &mut self,
        function: Native,
        operands: impl IntoIterator<Item = &'e Expr>,
        ty: Type,
        span: Span,
    ) -> Value {
        let arguments = self.operands(operands);
        self.call(function, &arguments, ty, span)
    }

    fn block(&mut self, items: &[Expr]) -> Value {
        let mut result = None;
        for (index, item) in items.iter().enumerate() {
            match &item.kind {
                ExprKind::Let(local, value) => self.bind(*local, value),
                _ if index + 1 == items.len() => result = Some(self.owned(item)),
                _ => self.statement(item),
            }
        }
        result.unwrap_or_else(|| self.int(0))
    }

    fn choice(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, ty: Type) -> Value {
        let (yes, no, join) = (self.b.create_block(), self.b.create_block(), self.join_for(ty));
        let unlikely = matches!(condition.kind, ExprKind::Primitive(Primitive::Unlikely, _));
        if unlikely || matches!(then.kind, ExprKind::Fail { .. }) {
            self.b.set_cold_block(yes);
        }
        self.branch(condition, yes, no);
        let bounds = [(yes, then), (no, otherwise)].map(|(block, branch)| {
            self.b.switch_to_block(block);
            let value = self.with_cold(self.cold || unlikely && block == yes, |this| this.owned(branch));
            self.jump_with(join, value);
            self.bounds_of(value)
        });
        let value = self.joined(join);
        self.bounded(value, bounds[0].union(bounds[1]))
    }

    /// Ends the current block by going to one of two.
    fn branch(&mut self, condition: &Expr, yes: Block, no: Block) {
        match &condition.kind {
            &ExprKind::Scalar(truth) => self.jump(if truth != 0 { yes } else { no }),
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, no, yes),
            ExprKind::Primitive(Primitive::Unlikely, operand) => self.branch(&operand[0], yes, no),
            ExprKind::If(first, then, otherwise)
                if otherwise.as_scalar() == Some(0) || then.as_scalar() == Some(1) =>
            {
                let (second, is_and) = (self.b.create_block(), otherwise.as_scalar() == Some(0));
                self.branch(first, if is_and { second } else { yes }, if is_and { no } else { second });
                self.b.switch_to_block(second);
                self.branch(if is_and { then } else { otherwise }, yes, no);
            }
            ExprKind::If(first, then, otherwise) => {
                let blocks = [self.b.create_block(), self.b.create_block()];
                self.branch(first, blocks[0], blocks[1]);
                for (block, rest) in blocks.into_iter().zip([then, otherwise]) {
                    self.b.switch_to_block(block);
                    self.branch(rest, yes, no);
                }
            }
            _ => {
                let flag = self.scoped(|this| this.flag(condition));
                match self.bounds_of(flag) {
                    Bounds { least: 1.., .. } => self.jump(yes),
                    Bounds { least: 0, greatest: 0 } => self.jump(no),
                    _ => _ = self.b.ins().brif(flag, yes, &[], no, &[]),
                }
            }
        }
    }

    /// A condition as something to branch on, of any width.
    fn flag(&mut self, condition: &Expr) -> Value {
        match &condition.kind {
            ExprKind::Compare(op, left, right) => self.compare(*op, left, right, condition.span),
            ExprKind::Contains { item, collection } => self.contains(item, collection, condition.span),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let flag = self.flag(operand);
                self.b.ins().icmp_imm_s(IntCC::Equal, flag, 0)
            }
            ExprKind::Primitive(Primitive::Below, operands) => {
                let (a, b) = (self.owned(&operands[0]), self.owned(&operands[1]));
                let bounds = [a, b].map(|operand| self.bounds_of(operand));
                if let Some(truth) = Bounds::decide(Comparison::Less, bounds[0], bounds[1])
                    && bounds.iter().all(|bounds| bounds.least >= 0)
                {
                    return self.int(truth.into());
                }
                self.b.ins().icmp(IntCC::UnsignedLessThan, a, b)
            }
            _ => self.owned(condition),
        }
    }

    fn truth(&mut self, condition: &Expr) -> Value {
        let flag = self.flag(condition);
        let narrow = self.b.func.dfg.value_type(flag) != types::I64;
        let word = if narrow { self.b.ins().uextend(types::I64, flag) } else { flag };
        self.bounded(word, Bounds { least: 0, greatest: 1 })
    }

    fn labelled(&mut self, id: LabelId, body: &Expr, ty: Type) -> Value {
        let end = self.join_for(ty);
        self.labels.push(Label { id, end, owned: self.owned.len() });
        let value = self.owned(body);
        self.labels.pop();
        self.jump_with(end, value);
        self.joined(end)
    }

    fn exit(&mut self, id: LabelId, value: &Expr) -> Value {
        let value = self.owned(value);
        let &Label { end, owned, .. } =
            self.labels.iter().rfind(|label| label.id == id).expect("an exit is inside its label");
        self.release_down_to(owned);
        self.jump_with(end, value);
        self.unreachable()
    }

    fn fail(&mut self, message: &Expr, hint: Option<&str>, span: Span) -> Value {
        let error = hint.into_iter().fold(Error::new(""), Error::hint);
        let (error, message) = (self.keep(Box::new(error)), self.borrowed(message, Needed::Briefly));
        self.call_unchecked(
            faults::RAISE_WITH,
            &[(error, Type::INT), (message, Type::STR)],
            Type::UNIT,
            span,
        );
        let pad = self.landing_pad();
        self.jump(pad);
        self.unreachable()
    }

    pub fn global_place(&mut self, id: GlobalId) -> (Value, Type) {
        let ty = self.compiler.program.borrow().global(id).ty;
        (self.int(self.compiler.globals.address(id, ty) as i64), ty)
    }

    pub fn global(&mut self, id: GlobalId, span: Span) -> Value {
        let (slot, _) = self.global_place(id);
        let global = self.compiler.program.borrow().global(id).clone();
        if !global.mutable {
            // A `let` that has run never changes.
            if let Some(value) = self.compiler.globals.value(id) {
                return self.known(value.view());
            }
            let defined = self.load(slot, offset_of!(Slot, state));
            let undefined = self.b.ins().icmp_imm_s(IntCC::Equal, defined, 0);
            self.fail_if(undefined, |this| {
                let error = Error::new(format!("`{}` is read before its `let` has run", global.name))
                    .at(span)
                    .label(global.span, "it gets its value here")
                    .hint("move the `let` above the first statement that needs it");
                let error = this.keep(Box::new(error));
                this.call_unchecked(faults::RAISE, &[(error, Type::INT)], Type::UNIT, span);
            });
        }
        self.load(slot, offset_of!(Slot, word))
    }

    fn define(&mut self, id: GlobalId, value: &Expr) {
        let (value, (slot, _), defined) = (self.owned(value), self.global_place(id), self.int(1));
        self.store(slot, offset_of!(Slot, word), value);
        self.store(slot, offset_of!(Slot, state), defined);
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Expr], expr: &Expr) -> Value {
        let (ty, span) = (expr.ty, expr.span);
        match primitive {
            Primitive::Native(function) => self.call_with_words(function, None, operands, ty, span),
            Primitive::InPlace(function) => {
                let variable = self.variable_memory(&operands[0]);
                self.call_with_words(function, Some(variable), &operands[1..], ty, span)
            }
            Primitive::Recurse => {
                let words = self.words_in_memory(operands);
                self.call_itself(words)
            }
            Primitive::Definition(game) => {
                self.int(std::rc::Rc::as_ptr(&self.compiler.definition(game)) as i64)
            }
            Primitive::Results(function, key_len, result) => {
                let address =
                    self.compiler.host.memos.borrow_mut().address(function, key_len as usize, result);
                // As a constant, it would be written out afresh for each field.
                let holder = self.keep(Box::new(address));
                self.b.ins().load(
                    types::I64,
                    MemFlagsData::trusted().with_readonly().with_can_move(),
                    holder,
                    0,
                )
            }
            Primitive::Word => self.borrowed(&operands[0], Needed::Briefly),
            Primitive::Once => self.once(&operands[0], &operands[1], operands.get(2)),
            Primitive::Length => {
                let list = self.borrowed(&operands[0], Needed::Briefly);
                self.length(list, operands[0].ty)
            }
            Primitive::Built => {
                let list = self.borrowed(&operands[0], Needed::Briefly);
                self.note_built(list);
                self.int(0)
            }
            Primitive::Insert => {
                let (set, member) = (self.variable_memory(&operands[0]), self.owned(&operands[1]));
                self.change_member(set, BinaryOp::Or, member, span)
            }
            Primitive::Bytes(OnBytes::Sort) if !self.can_shuffle() => {
                self.call_with_words(natives::SORT_BYTES, None, operands, ty, span)
            }
            Primitive::Buffer(bytes) => {
                let memory = self.stack_words(bytes.div_ceil(8) as usize);
                self.address(memory)
            }
            Primitive::Below => self.truth(expr),
            Primitive::Unlikely | Primitive::Parked => self.owned(&operands[0]),
            Primitive::Brief => {
                let outer = std::mem::replace(&mut self.brief, true);
                let value = self.owned(&operands[0]);
                self.brief = outer;
                value
            }
            _ => {
                let operands: Vec<Value> = operands.iter().map(|operand| self.owned(operand)).collect();
                self.instruction(primitive, &operands)
            }
        }
    }

    fn variable_memory(&mut self, variable: &Expr) -> Memory {
        match variable.kind {
            ExprKind::Local(local) if let Place::Memory(memory) = self.locals[&local] => memory,
            ExprKind::Global(global) => Memory::At(self.global_place(global).0),
            _ => unreachable!("`lower` changes only variables in place"),
        }
    }

    /// Calls Rust. The operands of a `Words` among the arguments stay borrowed until the call returns.
    fn call_with_words(
        &mut self,
        function: Native,
        variable: Option<Memory>,
        operands: &[Expr],
        ty: Type,
        span: Span,
    ) -> Value {
        let mut arguments: Vec<_> =
            variable.map(|memory| (self.address(memory), Type::INT)).into_iter().collect();
        for operand in operands {
            let word = if let ExprKind::Primitive(Primitive::Words, items) = &operand.kind {
                self.words_in_memory(items)
            } else {
                self.borrowed(operand, Needed::Briefly)
            };
            arguments.push((word, operand.ty));
        }
        self.call(function, &arguments, ty, span)
    }

    fn words_in_memory(&mut self, items: &[Expr]) -> Value {
        let (words, array) = (self.operands(items), self.stack_words(items.len().max(1)));
        let address = self.address(array);
        words.into_iter().enumerate().for_each(|(index, (word, _))| self.store(address, 8 * index, word));
        address
    }

    fn once(&mut self, tag: &Expr, value: &Expr, index: Option<&Expr>) -> Value {
        let count = if index.is_some() { KEPT_BY_INDEX } else { 1 };
        let slots: Vec<Slot> = (0..count).map(|_| Slot::new(value.ty, u64::MAX)).collect();
        let (tag, mut slot) = (self.owned(tag), self.int(slots.as_ptr() as i64));
        self.keep(Box::new(slots));
        if let Some(index) = index {
            let index = self.owned(index);
            let index = self.b.ins().band_imm_s(index, count as i64 - 1);
            let offset = self.b.ins().imul_imm_s(index, size_of::<Slot>() as i64);
            slot = self.b.ins().iadd(slot, offset);
        }
        let kept_for = self.load(slot, offset_of!(Slot, state));
        let stale = self.b.ins().icmp(IntCC::NotEqual, kept_for, tag);
        self.seldom(stale, |this| {
            let loops = value.any(&mut |expr| matches!(expr.kind, ExprKind::For { .. } | ExprKind::Loop(_)));
            let fresh = this.with_cold(!loops, |this| this.owned(value));
            this.replace(Place::Memory(Memory::At(slot)), fresh, value.ty);
            let negative = this.b.ins().sshr_imm_u(tag, 63);
            let tag = this.b.ins().bor(tag, negative);
            this.store(slot, offset_of!(Slot, state), tag);
        });
        let word = self.load(slot, offset_of!(Slot, word));
        self.retain(word, value.ty)
    }
}
