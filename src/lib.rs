//! Grundy, a language for impartial games.

pub mod engine;
pub mod error;
pub mod limits;
pub mod report;
pub mod source;
