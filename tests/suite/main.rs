//! Tests of the product as a whole. They are one program, so that it is linked once.

mod documents;
mod library;
mod outright;
#[cfg(unix)]
mod repl;
mod support;
#[cfg(unix)]
mod terminal;
