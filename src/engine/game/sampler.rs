//! What the rules provide so that their claims can be tested: positions that resemble a given one.

use fastrand::Rng;

use super::Component;
use crate::base::error::Result;
use crate::engine::Engine;

/// Makes positions of one game after a model. Each gives `None` for a position that does not exist.
pub trait Sampler {
    /// A random small copy of the model. It has few items, and most of its numbers are at most `size`.
    fn shrunken(
        &self,
        engine: &mut Engine,
        size: u64,
        constants: Constants,
        rng: &mut Rng,
    ) -> Result<Option<Component>>;

    /// The Ints of the model that may be varied.
    fn numbers(&self) -> Result<Vec<i64>>;

    /// The model with these in place of its [numbers](Sampler::numbers).
    fn with_numbers(&self, engine: &mut Engine, numbers: &[i64]) -> Result<Option<Component>>;

    /// The numbers at which the game's text may change its behaviour, those of its claims first.
    fn landmarks(&self) -> &[i64];

    /// How large the model looks to a person.
    fn size(&self) -> u64;
}

/// Whether a sample may have other Int constants than its model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    Kept,
    Varied,
}
