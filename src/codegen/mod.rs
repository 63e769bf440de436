//! From checked code to machine code: `lower` rewrites it into few operations, and `native` compiles those.

pub mod lower;
pub mod native;
