//! Rust values that scripts hold: games, maps, moves and the like.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;

use super::object::{Contents, Object};
use crate::base::error::Result;
use crate::ir::types::Type;

/// A Rust type that is a type of the language. Like every value, it is printable and ordered.
pub trait Opaque: Any + Display + OrderedAny {}

/// [`Ord`] between two values that are known to have the same type.
pub trait OrderedAny {
    fn compare(&self, other: &dyn Any) -> Ordering;
}

impl<T: Ord + Any> OrderedAny for T {
    fn compare(&self, other: &dyn Any) -> Ordering {
        self.cmp(other.downcast_ref().expect("the checker compares only values of one type"))
    }
}

/// A reference to an object that holds a `T`.
#[repr(transparent)]
pub struct Boxed<T>(Object, PhantomData<T>);

/// What follows the header. The value's address and vtable come first, for code that does not know `T`.
#[repr(C)]
struct Stored<T> {
    erased: *mut dyn Opaque,
    value: T,
}

impl<T: Opaque> Boxed<T> {
    pub fn new(value: T) -> Result<Boxed<T>> {
        const { assert!(align_of::<T>() <= 8) };
        let object = Object::new(Contents::Boxed, Type::UNIT, size_of::<Stored<T>>() / 8)?;
        let stored = object.data().cast::<Stored<T>>();
        // SAFETY: the object has room for a `Stored<T>`, and never moves.
        unsafe { stored.write(Stored { erased: &raw mut (*stored).value, value }) };
        Ok(Boxed(object, PhantomData))
    }

    /// The value, to be changed; it is copied first if it is shared.
    #[inline(always)]
    pub fn make_mut(&mut self) -> Result<&mut T>
    where
        T: Clone,
    {
        if self.0.header().count > 1 {
            self.unshare()?;
        }
        // SAFETY: this is the only reference to the object.
        Ok(unsafe { &mut (*self.0.data().cast::<Stored<T>>()).value })
    }

    #[inline(never)]
    fn unshare(&mut self) -> Result<()>
    where
        T: Clone,
    {
        Boxed::new(T::clone(self)).map(|copy| *self = copy)
    }

    /// Whether anything else refers to the value.
    pub fn is_shared(&self) -> bool {
        self.0.header().count > 1
    }
}

impl<T: Opaque> Deref for Boxed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        debug_assert!(contents(&self.0).is_some_and(|stored| (stored as &dyn Any).is::<T>()));
        // SAFETY: `new` stored a `T` here.
        unsafe { &(*self.0.data().cast::<Stored<T>>()).value }
    }
}

impl<T> Clone for Boxed<T> {
    fn clone(&self) -> Boxed<T> {
        Boxed(self.0.clone(), PhantomData)
    }
}

/// The value in an object, if it holds a Rust value.
pub fn contents(object: &Object) -> Option<&dyn Opaque> {
    // SAFETY: such an object starts with a pointer to its own value.
    (object.header().contents == Contents::Boxed)
        .then(|| unsafe { &**object.data().cast::<*mut dyn Opaque>() })
}

/// # Safety
/// The object must hold a Rust value, which is not used again.
pub(super) unsafe fn drop_contents(object: &Object) {
    // SAFETY: as above.
    unsafe { object.data().cast::<*mut dyn Opaque>().read().drop_in_place() }
}
