//! The cold paths of generated code: the errors that it finds by itself, and its look at the limits.

use std::ptr::NonNull;

use super::{List, native};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::ir::library::Native;

pub const POLL: Native = native!(limits::poll());
pub const TOO_DEEP: Native = native!(too_deep());
/// For an error that is never shown.
pub const RAISE_ANY: Native = native!(raise_any());
/// Raises a copy of the error at this address.
pub const RAISE: Native = native!(raise(error));
/// The same, with another message.
pub const RAISE_WITH: Native = native!(raise_with(error, message));
/// The same, with the two operands in place of the `{}`s in its message.
pub const RAISE_ABOUT: Native = native!(raise_about(error, a, b));

fn raise_any() -> Result<()> {
    Err(Error::new("the rule fails here"))
}

fn too_deep() -> Result<()> {
    Err(limits::too_deep())
}

fn template(error: NonNull<Error>) -> Error {
    // SAFETY: the error lives as long as the code that has its address.
    unsafe { error.as_ref() }.clone()
}

fn raise(error: NonNull<Error>) -> Result<()> {
    Err(template(error))
}

fn raise_with(error: NonNull<Error>, message: &List) -> Result<()> {
    Err(template(error).reworded(message.text()))
}

fn raise_about(error: NonNull<Error>, a: i64, b: i64) -> Result<()> {
    let error = template(error);
    let message = error.message.replacen("{}", &a.to_string(), 1).replacen("{}", &b.to_string(), 1);
    Err(error.reworded(message))
}
