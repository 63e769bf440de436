//! Grundy, a language for impartial games.

pub mod check;
pub mod cli;
pub mod engine;
pub mod error;
pub mod ir;
pub mod limits;
pub mod lower;
pub mod native;
pub mod repl;
pub mod report;
pub mod runtime;
pub mod session;
pub mod source;
pub mod syntax;
pub mod types;
