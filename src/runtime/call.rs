//! The boundary between generated code and Rust.
//!
//! Generated code calls `extern "C" fn(context, site, words...) -> word`. Arguments are borrowed and
//! the result is owned. A function that fails leaves its error in the [`Context`] and returns 0.

use crate::ir::library::Native;
use std::ptr::NonNull;

use super::boxed::{Boxed, Opaque};
use super::games::Asker;
use super::host::Host;
use super::list::List;
use super::object::Word;
use super::value::{Handle, Value, ValueRef};
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::engine::Engine;
use crate::ir::types::Type;

/// What Rust hands to generated code, which passes it on to everything that it calls.
#[repr(C)]
pub struct Context<'a> {
    /// Generated code tests this for null after each call.
    pub error: Option<Error>,
    pub engine: &'a mut Engine,
    pub host: &'a Host,
    pub asker: Asker,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn new(engine: &'a mut Engine, host: &'a Host) -> Context<'a> {
        Context { error: None, engine, host, asker: Asker::Question }
    }

    /// What generated code returned, or its error.
    #[inline]
    pub fn finish<T>(self, returned: T) -> Result<T> {
        self.error.map_or(Ok(returned), Err)
    }

    /// Calls a function as generated code does.
    ///
    /// # Safety
    /// The words must be live values of the site's types, which must be those that the function takes.
    pub unsafe fn invoke(mut self, native: Native, site: &Site, words: &[Word]) -> Result<Word> {
        macro_rules! enter {
            ($($word:ident),*) => {{
                type Entry = extern "C" fn(&mut Context, &Site, $($word: Word),*) -> Word;
                // SAFETY: as above.
                let entry = unsafe { std::mem::transmute::<*const (), Entry>(native.0) };
                entry(&mut self, site, $($word),*)
            }};
        }
        let word = match *words {
            [] => enter!(),
            [a] => enter!(a),
            [a, b] => enter!(a, b),
            [a, b, c] => enter!(a, b, c),
            [a, b, c, d] => enter!(a, b, c, d),
            _ => unreachable!("no function takes so many arguments"),
        };
        self.finish(word)
    }

    /// What a Rust function gives back to generated code.
    #[inline]
    pub fn answer(&mut self, site: &Site, output: impl Output) -> Word {
        output.into_result().unwrap_or_else(|error| self.fail(site, error))
    }

    #[cold]
    fn fail(&mut self, site: &Site, error: Error) -> Word {
        self.error = Some(self.host.locate(error, site.span));
        0
    }
}

/// What is known of one call when it is compiled.
pub struct Site {
    pub span: Span,
    pub arguments: Box<[Type]>,
    pub result: Type,
}

/// What a function gets that needs more than its arguments.
pub struct Call<'a> {
    pub engine: &'a mut Engine,
    pub host: &'a Host,
    pub site: &'a Site,
    pub asker: Asker,
}

impl Call<'_> {
    /// The type of the items of the list that the function returns.
    #[inline]
    pub fn result_item(&self) -> Type {
        self.site.result.item().expect("the function returns a list")
    }
}

/// `native!(gcd(a, b))` makes `fn gcd(a: i64, b: i64)` callable from generated code, and
/// `native!(repeat(@call, x, n))` passes a [`Call`] first. The names only count the arguments.
macro_rules! native {
    ($($path:ident)::+($(@$call:ident $(,)?)? $($argument:ident),*)) => {{
        #[allow(unused_mut, unused_variables, clippy::let_unit_value)]
        extern "C" fn entry(
            context: &mut $crate::runtime::Context,
            site: &$crate::runtime::Site,
            $($argument: $crate::runtime::Word),*
        ) -> $crate::runtime::Word {
            let mut index = 0..;
            $(
                // SAFETY: the checker has matched the arguments with the function's signature, and
                // the caller keeps them alive.
                let $argument = unsafe { $crate::runtime::Argument::from_word(&$argument, site, index.next().unwrap_or(0)) };
            )*
            $(let $call = $crate::runtime::Call { engine: context.engine, host: context.host, site, asker: context.asker };)?
            let output = $($path)::+($($call,)? $($argument),*);
            context.answer(site, output)
        }
        $crate::ir::library::Native(entry as *const ())
    }};
}
pub(crate) use native;

/// A Rust type in which a function can take an argument.
pub trait Argument<'a> {
    /// # Safety
    /// `word` must be argument number `index` of the call, and be held in this Rust type.
    unsafe fn from_word(word: &'a Word, site: &Site, index: usize) -> Self;
}

impl Argument<'_> for i64 {
    #[inline]
    unsafe fn from_word(word: &Word, _: &Site, _: usize) -> i64 {
        *word as i64
    }
}

impl Argument<'_> for bool {
    #[inline]
    unsafe fn from_word(word: &Word, _: &Site, _: usize) -> bool {
        *word != 0
    }
}

impl<'a, H: Handle> Argument<'a> for &'a H {
    #[inline]
    unsafe fn from_word(word: &'a Word, _: &Site, _: usize) -> &'a H {
        // SAFETY: a handle is its word.
        unsafe { &*(word as *const Word).cast() }
    }
}

/// A variable, or an item of one, that is changed in place. Its word is the address.
impl<'a, H: Handle> Argument<'a> for &'a mut H {
    #[inline]
    unsafe fn from_word(word: &'a Word, _: &Site, _: usize) -> &'a mut H {
        // SAFETY: generated code passes the address of a word that nothing else reads meanwhile.
        unsafe { &mut *(*word as *mut H) }
    }
}

impl<'a> Argument<'a> for ValueRef<'a> {
    #[inline]
    unsafe fn from_word(word: &'a Word, site: &Site, index: usize) -> ValueRef<'a> {
        // SAFETY: the site has the argument's type.
        unsafe { ValueRef::from_word(*word, site.arguments[index]) }
    }
}

/// The address of something in Rust that generated code only passes along.
impl<T> Argument<'_> for NonNull<T> {
    #[inline]
    unsafe fn from_word(word: &Word, _: &Site, _: usize) -> NonNull<T> {
        // SAFETY: Rust gave this address to generated code.
        unsafe { NonNull::new_unchecked(*word as *mut T) }
    }
}

/// A Rust type that a function can return.
pub trait Output {
    fn into_result(self) -> Result<Word>;
}

impl<H: Handle> Output for H {
    #[inline]
    fn into_result(self) -> Result<Word> {
        Ok(self.into_word())
    }
}

impl<T: Output> Output for Result<T> {
    #[inline]
    fn into_result(self) -> Result<Word> {
        self?.into_result()
    }
}

impl Output for () {
    #[inline]
    fn into_result(self) -> Result<Word> {
        Ok(0)
    }
}

impl Output for bool {
    #[inline]
    fn into_result(self) -> Result<Word> {
        Ok(self.into())
    }
}

impl Output for Value {
    #[inline]
    fn into_result(self) -> Result<Word> {
        Ok(self.into_word())
    }
}

impl Output for String {
    fn into_result(self) -> Result<Word> {
        List::of_text(&self).into_result()
    }
}

/// The address of a word, for generated code to read or change.
impl Output for *mut Word {
    #[inline]
    fn into_result(self) -> Result<Word> {
        Ok(self as Word)
    }
}

/// Boxes a Rust value as a value of type `ty`.
pub fn boxed<T: Opaque>(value: T, ty: Type) -> Result<Value> {
    Ok(Value::new(Boxed::new(value)?, ty))
}
