//! Grundy, a language for impartial games.

pub mod check;
pub mod engine;
pub mod error;
pub mod ir;
pub mod limits;
pub mod report;
pub mod runtime;
pub mod source;
pub mod syntax;
pub mod types;
