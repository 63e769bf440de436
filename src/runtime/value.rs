//! A word together with its type: how Rust code holds a value of any type.

use std::any::Any;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::boxed::{self, Opaque};
use super::object::{self, Contents, Object, Word};
use crate::base::error::Result;
use crate::ir::types::Type;

/// A value that owns its reference.
pub struct Value {
    word: Word,
    ty: Type,
}

/// A value that something else keeps alive.
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    word: Word,
    ty: Type,
    owner: PhantomData<&'a Value>,
}

/// A Rust type that is one value of the language, as its word.
///
/// # Safety
/// The type must be a transparent wrapper of the word, and own one reference to it if it is counted.
pub unsafe trait Handle: Sized {
    /// Whether values of `ty` are held in this Rust type.
    fn holds(ty: Type) -> bool;

    #[inline]
    fn into_word(self) -> Word {
        // SAFETY: the type is its word.
        unsafe { std::mem::transmute_copy(&ManuallyDrop::new(self)) }
    }
}

// SAFETY: an Int is its word.
unsafe impl Handle for i64 {
    fn holds(ty: Type) -> bool {
        !ty.is_counted()
    }
}

// SAFETY: a transparent wrapper of one reference.
unsafe impl Handle for Object {
    fn holds(ty: Type) -> bool {
        ty.is_counted() && !ty.may_be_inline()
    }
}

impl Value {
    pub fn int(n: i64) -> Value {
        Value { word: n as Word, ty: Type::INT }
    }

    /// `handle` as a value of type `ty`.
    #[inline]
    pub fn new<H: Handle>(handle: H, ty: Type) -> Value {
        debug_assert!(H::holds(ty));
        Value { word: handle.into_word(), ty }
    }

    /// A tuple of type `ty`.
    pub fn tuple(ty: Type, fields: impl IntoIterator<Item = Value>) -> Result<Value> {
        Value::try_tuple(ty, fields.into_iter().map(Ok))
    }

    /// A tuple whose fields may fail to be made.
    #[inline]
    pub fn try_tuple(ty: Type, fields: impl IntoIterator<Item = Result<Value>>) -> Result<Value> {
        let types = ty.fields();
        let mut object = Object::new(Contents::Tuple, ty, types.len())?;
        for (index, (field, &expected)) in fields.into_iter().zip(types).enumerate() {
            let field = field?;
            debug_assert_eq!(field.ty, expected);
            // SAFETY: the object is new, and has room for each field.
            unsafe {
                object.data().add(index).write(field.into_word());
                object.set_len(index + 1);
            }
        }
        assert_eq!(object.words().len(), types.len());
        Ok(Value { word: object.into_word(), ty })
    }

    /// Takes over the reference that `word` holds.
    ///
    /// # Safety
    /// `word` must be a live value of type `ty`.
    #[inline]
    pub unsafe fn from_word(word: Word, ty: Type) -> Value {
        Value { word, ty }
    }

    /// Gives up the reference without releasing it.
    #[inline]
    pub fn into_word(self) -> Word {
        ManuallyDrop::new(self).word
    }

    /// The address of the word, for generated code to change the value in place.
    pub fn slot(&mut self) -> *mut Word {
        &raw mut self.word
    }

    #[inline]
    pub fn view(&self) -> ValueRef<'_> {
        ValueRef { word: self.word, ty: self.ty, owner: PhantomData }
    }

    /// The value as the Rust type that holds values of its type.
    #[inline]
    pub fn get<H: Handle>(&self) -> &H {
        debug_assert!(H::holds(self.ty));
        // SAFETY: a handle is its word, and the checker has given the value a type that this one holds.
        unsafe { &*(&raw const self.word).cast() }
    }
}

impl<'a> ValueRef<'a> {
    /// # Safety
    /// `word` must be a value of type `ty` that stays alive for `'a`.
    #[inline]
    pub unsafe fn from_word(word: Word, ty: Type) -> ValueRef<'a> {
        ValueRef { word, ty, owner: PhantomData }
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.ty
    }

    #[inline]
    pub fn word(self) -> Word {
        self.word
    }

    /// An Int, a Bool as 0 or 1, or a Char's code point.
    #[inline]
    pub fn scalar(self) -> i64 {
        self.word as i64
    }

    #[inline]
    pub fn to_value(self) -> Value {
        if self.ty.is_counted() {
            // SAFETY: the value is alive.
            unsafe { object::retain(self.word) };
        }
        Value { word: self.word, ty: self.ty }
    }

    /// The value as the Rust type that holds values of its type.
    #[inline]
    pub fn get<H: Handle>(&self) -> &H {
        debug_assert!(H::holds(self.ty));
        // SAFETY: a handle is its word, and the checker has given the value a type that this one holds.
        unsafe { &*(&raw const self.word).cast() }
    }

    /// The fields of a tuple; none for another type.
    pub fn fields(self) -> impl ExactSizeIterator<Item = ValueRef<'a>> + use<'a> {
        self.ty.fields().iter().enumerate().map(move |(index, &ty)| {
            // SAFETY: the value is a tuple with this field, which it keeps alive.
            unsafe { ValueRef::from_word(self.object().data().add(index).read(), ty) }
        })
    }

    /// The fields of an `(Int, Int)`.
    #[inline]
    pub fn pair(self) -> (i64, i64) {
        let words = self.get::<Object>().words();
        (words[0] as i64, words[1] as i64)
    }

    /// The Rust value inside, if it holds one.
    pub fn opaque(self) -> Option<&'a dyn Opaque> {
        if !self.ty.is_counted() || self.word & 1 == 1 {
            return None;
        }
        // SAFETY: the word points to an object, which is alive for `'a`.
        unsafe { boxed::contents(&self.object()).map(|contents| &*(contents as *const dyn Opaque)) }
    }

    /// The Rust value inside, if it is a `T`.
    pub fn downcast<T: Opaque>(self) -> Option<&'a T> {
        (self.opaque()? as &dyn Any).downcast_ref()
    }

    /// # Safety
    /// The word must point to an object.
    unsafe fn object(self) -> ManuallyDrop<Object> {
        // SAFETY: as above.
        ManuallyDrop::new(unsafe { Object::from_word(self.word) })
    }
}

// SAFETY: `Boxed` is a transparent wrapper of one reference.
unsafe impl<T: Opaque> Handle for super::Boxed<T> {
    fn holds(ty: Type) -> bool {
        ty.is_counted() && !ty.may_be_inline()
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        self.view().to_value()
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if self.ty.is_counted() {
            // SAFETY: this value owns a reference.
            unsafe { object::release(self.word) }
        }
    }
}
