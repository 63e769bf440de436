//! The normal form of a rule: what its moves are, whatever their spelling.
//!
//! It reads checked code whose helpers have been written out, and knows nothing of values or machine code.

mod counting;
mod evaluator;
mod expressions;
mod interval;
mod reader;
mod rule;
mod sums;
mod term;
mod values;

pub use counting::count_loops;
pub use evaluator::Evaluator;
pub use interval::{Interval, Intervals};
pub use reader::{Constant, Obstacle, Reading, Source, read_questions, read_rule};
pub use rule::{DEEPEST_LOOPS, FIRST_LOOP, Loop, Move, Part, Rule};
pub use sums::{accumulated, sink_sums};
pub use term::{Binary, Node, Term, Terms, Unary, Variable};
