//! Games as scripts declare and hold them, joined to the engine on one side and to generated code on the other.

mod accelerators;
mod data;
mod definition;
mod entry;
mod family;
mod game;
mod invention;
pub mod narrow;
pub mod natives;
pub mod questions;
pub mod recording;
mod rules;
mod rulesets;
mod samples;
mod splitter;

pub use data::NormalForm;
pub use definition::Definition;
pub use entry::{Code, Entry, EntryPoint};
pub use family::{Family, Members};
pub use game::{Game, Move};
pub use rules::CompiledRules;
pub use rulesets::{Asker, Collector};
pub use samples::Survey;
pub use splitter::{Pieces, Splitter};
