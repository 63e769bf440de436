//! What [rules](super::game::Rules) may offer beyond their options. Each trait opens one of the engine's methods to them.

use std::rc::Rc;

use super::game::{Accumulator, ClaimKind, Component, Options, Ruleset, RulesetId, Sampler};
use super::theory::heap::Recorder;
use super::{Engine, Fill, Fingerprint, Split, Stop};
use crate::analysis::Rule;
use crate::base::error::Result;
use crate::ir::Digest;

/// For rules with `known` lines or a `simplify`.
pub trait Claiming {
    /// What the first `known` line of this kind whose condition holds says of `position`.
    fn claim(&self, engine: &mut Engine, position: &Component, kind: ClaimKind) -> Result<Option<Claimed>>;

    /// Tries, within an allowance, to prove the `known` lines for positions like this one. A refutation is an error.
    fn prove(&self, engine: &mut Engine, position: &Component) -> Result<()>;

    /// A proof of the `known` lines for the whole ruleset, or else for all that play reaches from `model`.
    fn proved(&self, model: Option<&Component>) -> Option<Proved>;

    /// What makes positions like `model`, on which to test the claims.
    fn sampler(&self, model: &Component) -> Result<Rc<dyn Sampler>>;
}

/// For the heap kernels.
pub trait Describing {
    /// Tells `recorder` the moves of all heaps of the kind of `heap`. An error is the obstacle.
    fn record(&self, engine: &mut Engine, heap: &Component, recorder: &mut Recorder) -> Result<()>;

    /// The options, for a caller that needs only a few, so that starting quickly matters most.
    fn sampled_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()>;
}

/// For other threads and later runs.
pub trait Portable {
    /// A copy of these rules for another thread, with the same keys.
    fn twin(&self) -> Option<Twin>;

    /// What names this ruleset in a cache. Without it, nothing of it is saved.
    fn fingerprint(&self) -> Result<Option<Fingerprint>>;

    /// A digest of the game and all that it reaches, whatever its constants.
    fn text_digest(&self) -> Option<Digest>;
}

/// For the pruned search, where `simplify` only takes a board of one word apart.
pub trait Splitting {
    /// Writes the options, if [`Splitting::split`] can simplify them. Their keys need be fit only for that.
    fn options_to_split(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<bool>;

    /// Simplifies the first `count` of these keys, whose others are 0, into parts of the same ruleset. Equal parts
    /// may cancel. False if it cannot.
    fn split(&self, keys: &[u64; Split::BATCH], count: usize, parts: &mut Split) -> bool;
}

/// For tables. It is used only if the outline has axes.
pub trait Tabular {
    /// Fills `count` cells of a table along its last axis.
    fn fill(
        &self,
        engine: &mut Engine,
        ruleset: RulesetId,
        accumulator: Accumulator,
        fill: &mut Fill,
        count: u64,
    ) -> Result<Stop>;

    /// The moves of all its positions at once. The inner error says what stands in the way.
    fn normal_form(&self, engine: &mut Engine, ruleset: RulesetId) -> Result<Result<Rc<Rule>>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claimed {
    /// An index into the outline's claims.
    pub line: usize,
    /// The value, or 1 for losing and 0 for not.
    pub result: i64,
}

pub struct Proved {
    /// The positions that it covers, in words.
    pub scope: String,
    /// Play reaches no `simplify`, so nothing is left to test.
    pub is_complete: bool,
}

/// Adds a ruleset to another thread's engine, and runs the given work while it is valid.
pub type Twin = Box<
    dyn FnOnce(&mut Engine, &mut dyn FnMut(&mut Engine, &Rc<Ruleset>) -> Result<()>) -> Result<()> + Send,
>;
