//! What other Rust programs use: owned, plain types in front of the session and the engine.

mod error;
mod interpreter;
mod listener;
mod output;
mod solver;

pub use error::{Error, ErrorKind, Place};
pub use interpreter::Interpreter;
pub use listener::session_with_listener;
pub use output::{Component, Output, Value, Verdict, WinningMove};
pub use solver::{Rules, Solver};
