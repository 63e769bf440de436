//! Answers and errors as people read them.

pub mod diagnostic;
pub mod grounds;
pub mod text;
pub mod verdict;

use verdict::Worth;

use crate::engine::{Ending, Engine, Move, Outcome, Sum};
use crate::error::Result;

/// A position to report on.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub sum: &'a Sum,
    pub misere: bool,
    /// Works out the label of a move.
    pub label: fn(&mut Engine, &Move) -> Result<String>,
}

impl Subject<'_> {
    fn outcome(self, engine: &mut Engine) -> Result<Outcome> {
        engine.outcome(self.sum)
    }

    fn worth(self, engine: &mut Engine) -> Result<Worth> {
        if engine.ending(self.sum)? != Ending::Open {
            return Ok(Worth::Undefined);
        }
        engine.value(self.sum).map(Worth::Finite)
    }

    fn winning_move(self, engine: &mut Engine) -> Result<Option<Move>> {
        engine.winning_move(self.sum)
    }
}
