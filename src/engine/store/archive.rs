//! What the engine needs of a place where results outlive the run.

use crate::base::error::Result;
use crate::ir::Digest;

/// Takes blocks in order.
pub type Blocks<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// The blocks of one save. It never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// The size of the table that it adds to: 0 if it holds all that its run knew.
    pub start: u64,
    /// Tells it from other parts. `None` for the one file that format 1 has for a table.
    pub edition: Option<u64>,
    pub bytes: u64,
}

/// It reports its own troubles, and none of them stops the run. An error of the kind `Script` from a callback is
/// such a trouble, and any other is passed on.
pub trait Archive {
    /// In ascending order.
    fn parts(&self, name: &Digest) -> Vec<Part>;

    /// Visits the blocks that are intact. Returns whether all were.
    fn read(&self, name: &Digest, part: Part, visit: Blocks) -> Result<bool>;

    /// Adds a part, whole or not at all.
    fn write(
        &self,
        name: &Digest,
        start: u64,
        produce: &mut dyn FnMut(Blocks) -> Result<()>,
    ) -> Result<Option<Part>>;

    fn remove(&self, name: &Digest, part: Part);

    /// Records for good that the game with this text has a false claim.
    fn refute(&self, text: &Digest);

    fn is_refuted(&self, text: &Digest) -> bool;
}
