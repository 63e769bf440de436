//! Reference counts. An expression is compiled as owned, so that its value is the caller's to release,
//! or as borrowed, so that it lives until the enclosing scope ends. Reading a variable, an item or a
//! field borrows without touching a count.

use std::mem::offset_of;

use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::emitter::{Emitter, Place, Typed};
use crate::ir::types::Type;
use crate::ir::{Expr, ExprKind, LocalId, Primitive};
use crate::runtime::object::{self, Header};

/// A reference that the routine has to release.
#[derive(Clone, Copy)]
pub struct Owned {
    place: Place,
    ty: Type,
    /// The block that releases this and all that is owned further out, once an error has needed it.
    pad: Option<Block>,
}

/// How long a borrowed value is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needed {
    /// Only until some variable is next assigned.
    Briefly,
    ThroughScope,
}

impl Emitter<'_> {
    /// Runs `work`, then releases what it has left owned.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.owned.len();
        let result = work(self);
        self.release_down_to(outer);
        self.owned.truncate(outer);
        result
    }

    pub fn release_down_to(&mut self, outer: usize) {
        for index in (outer..self.owned.len()).rev() {
            self.release_owned(self.owned[index]);
        }
    }

    fn release_owned(&mut self, owned: Owned) {
        let word = self.read(owned.place);
        self.release(word, owned.ty);
    }

    /// Makes the scope the owner of what is in this place.
    pub fn own(&mut self, place: Place, ty: Type) {
        if ty.is_counted() {
            self.owned.push(Owned { place, ty, pad: None });
        }
    }

    /// Runs `work`, releasing what is in this place only if that fails or exits.
    pub fn guarding<T>(&mut self, place: Place, ty: Type, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.owned.len();
        self.own(place, ty);
        let result = self.scoped(work);
        self.owned.truncate(outer);
        result
    }

    /// Runs `work` on a variable that starts as `value`, which it owns, and gives its last value.
    pub fn updated(
        &mut self,
        value: Value,
        ty: Type,
        work: impl FnOnce(&mut Self, super::emitter::Memory),
    ) -> Value {
        let memory = self.stack_words(1);
        self.write(Place::Memory(memory), value);
        self.guarding(Place::Memory(memory), ty, |this| work(this, memory));
        self.read(Place::Memory(memory))
    }

    /// Where to go when an error has been stored.
    pub fn landing_pad(&mut self) -> Block {
        let first_missing =
            self.owned.iter().rposition(|owned| owned.pad.is_some()).map_or(0, |index| index + 1);
        let mut outer =
            self.owned[..first_missing].last().and_then(|owned| owned.pad).unwrap_or(self.way_out);
        for index in first_missing..self.owned.len() {
            let pad = self.b.create_block();
            self.b.set_cold_block(pad);
            self.pads.push((pad, self.owned[index], outer));
            self.owned[index].pad = Some(pad);
            outer = pad;
        }
        outer
    }

    pub fn write_pads(&mut self) {
        for (pad, owned, outer) in std::mem::take(&mut self.pads) {
            self.b.switch_to_block(pad);
            let word = self.read(owned.place);
            self.call_address(object::release_word as *const () as i64, &[word]);
            self.jump(outer);
        }
    }

    pub fn retain(&mut self, word: Value, ty: Type) -> Value {
        if ty.is_counted() {
            self.unless_inline(word, ty.may_be_inline(), |this| _ = this.add_to_count(word, 1));
        }
        word
    }

    pub fn release(&mut self, word: Value, ty: Type) {
        if !ty.is_counted() {
            return;
        }
        self.unless_inline(word, true, |this| {
            let count = this.add_to_count(word, -1);
            let (free, next) = (this.b.create_block(), this.b.create_block());
            this.b.ins().brif(count, next, &[], free, &[]);
            this.b.switch_to_block(free);
            this.call_address(object::free as *const () as i64, &[word]);
            this.jump(next);
            this.b.switch_to_block(next);
        });
    }

    fn add_to_count(&mut self, object: Value, change: i64) -> Value {
        let count = self.load(object, offset_of!(Header, count));
        let count = self.b.ins().iadd_imm_s(count, change);
        self.store(object, offset_of!(Header, count), count);
        count
    }

    fn unless_inline(&mut self, word: Value, may_be_inline: bool, work: impl FnOnce(&mut Self)) {
        let next = self.b.create_block();
        if may_be_inline {
            let tag = self.b.ins().band_imm_s(word, 1);
            self.branch_off(tag, next);
        }
        work(self);
        self.jump(next);
        self.b.switch_to_block(next);
    }

    pub fn borrowed(&mut self, expr: &Expr, needed: Needed) -> Value {
        if expr.ty.is_counted()
            && (needed == Needed::Briefly || !self.may_change(expr))
            && let Some(word) = self.read_in_place(expr)
        {
            return word;
        }
        let word = self.owned(expr);
        self.own(Place::Fixed(word), expr.ty);
        word
    }

    /// Whether the expression reads a `var`, or a part of one.
    fn may_change(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(local) => self.scope.local(*local).mutable,
            ExprKind::Global(global) => self.compiler.program.borrow().global(*global).mutable,
            ExprKind::Index(whole, _) | ExprKind::Field(whole, _) => self.may_change(whole),
            _ => false,
        }
    }

    /// A value that something else holds, without a reference of its own.
    pub fn read_in_place(&mut self, expr: &Expr) -> Option<Value> {
        Some(match &expr.kind {
            &ExprKind::Scalar(word) => self.int(word),
            ExprKind::Local(local) => self.read(self.locals[local]),
            &ExprKind::Global(global) => self.global(global, expr.span),
            ExprKind::Field(tuple, index) => {
                let tuple = self.borrowed(tuple, Needed::Briefly);
                self.load(tuple, size_of::<Header>() + 8 * index)
            }
            ExprKind::Index(list, index) if super::collections::is_list(list.ty) => {
                let [(list, _), (index, _)] = self.operands([&**list, index])[..] else { unreachable!() };
                self.item(list, index, expr.ty, expr.span)
            }
            _ => return self.constant(expr),
        })
    }

    /// Borrows each operand in turn, for as long as it takes to evaluate the rest.
    pub fn operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Vec<Typed> {
        self.operands_with_transient(operands, usize::MAX)
    }

    /// The same, for a call that keeps no reference to the operand with this index.
    pub fn operands_with_transient<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e Expr>,
        transient: usize,
    ) -> Vec<Typed> {
        let operands: Vec<&Expr> = operands.into_iter().collect();
        let borrow = |(index, operand): (usize, &&Expr)| {
            let at_risk =
                self.may_change(operand) && operands[index + 1..].iter().any(|later| later.assigns());
            let borrow = if index == transient { Self::transient } else { Self::borrowed };
            (borrow(self, operand, if at_risk { Needed::ThroughScope } else { Needed::Briefly }), operand.ty)
        };
        operands.iter().enumerate().map(borrow).collect()
    }

    /// `let local = value`, until the end of the scope.
    pub fn bind(&mut self, local: LocalId, value: &Expr) {
        if self.scope.local(local).mutable {
            let word = self.owned(value);
            self.bind_variable(local, word);
        } else if matches!(value.kind, ExprKind::Primitive(Primitive::Parked, _)) {
            let (word, place) = (self.owned(value), Place::Memory(self.stack_words(1)));
            self.write(place, word);
            self.locals.insert(local, place);
        } else {
            let word = self.borrowed(value, Needed::ThroughScope);
            if matches!(value.kind, ExprKind::Comprehension { .. } | ExprKind::List(_)) {
                self.note_built(word);
            }
            self.locals.insert(local, Place::Fixed(word));
        }
    }

    /// Binds a word that outlives the scope.
    pub fn bind_borrowed(&mut self, local: LocalId, word: Value) {
        let crate::ir::Local { ty, mutable, .. } = *self.scope.local(local);
        if mutable {
            self.retain(word, ty);
            self.bind_variable(local, word);
        } else {
            self.locals.insert(local, Place::Fixed(word));
        }
    }

    fn bind_variable(&mut self, local: LocalId, word: Value) {
        let ty = self.scope.local(local).ty;
        // Rust changes a list in place, so it needs an address.
        let place = if ty.is_counted() {
            Place::Memory(self.stack_words(1))
        } else {
            Place::Register(self.register(word))
        };
        self.write(place, word);
        self.own(place, ty);
        self.locals.insert(local, place);
    }
}
