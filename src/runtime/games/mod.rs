//! Games as scripts declare and hold them, joined to the engine on one side and to generated code on the other.

mod definition;
mod entry;
mod family;
mod game;
pub mod natives;
mod rules;

pub use definition::Definition;
pub use entry::{Code, Entry, EntryPoint};
pub use family::Family;
pub use game::{Game, Move};
pub use rules::CompiledRules;
