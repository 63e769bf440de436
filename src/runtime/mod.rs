//! Values, and everything that generated code calls to work on them.

mod boxed;
mod call;
mod host;
pub mod library;
mod list;
pub mod object;
mod value;

pub use boxed::{Boxed, Opaque};
pub(crate) use call::native;
pub use call::{Argument, Call, Context, Native, Output, Site, boxed};
pub use host::Host;
pub use list::{List, Progression};
pub use object::Word;
pub use value::{Handle, Value, ValueRef};
