//! Answers and errors as people read them.

pub mod diagnostic;
pub mod verdict;
