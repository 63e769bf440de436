//! Answers and errors as people read them.

pub mod diagnostic;
