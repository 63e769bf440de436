//! The place of one table in an archive, and the timing of saves.

use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::limits;

/// Less work than this is done again sooner than it is looked up, or than it is saved.
pub const WORTH_LOOKING_UP: u64 = 1 << 22;
const WORTH_SAVING: u64 = 1 << 23;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// A SHA-256.
pub type Digest = [u8; 32];
/// Tells apart the times that something was saved.
pub type Edition = Option<u64>;
/// Takes blocks in order.
pub type Blocks<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Where results outlive the run. It reports its own troubles, and none of them stops the run.
pub trait Archive {
    /// Visits the blocks that are intact, unless they are of the edition `seen`. Returns their edition. An
    /// error of the kind `Script` from `visit` counts as damage, and any other is passed on.
    fn read(&self, name: &Digest, seen: Edition, visit: Blocks) -> Result<Edition>;

    /// Replaces all the blocks at once. `None` if it could not.
    fn write(&self, name: &Digest, produce: &mut dyn FnMut(Blocks) -> Result<()>) -> Edition;

    fn remove(&self, name: &Digest);

    /// Records for good that the game with this text has a false claim.
    fn refute(&self, text: &Digest);

    fn is_refuted(&self, text: &Digest) -> bool;
}

pub struct Shelf {
    archive: Rc<dyn Archive>,
    name: Digest,
    seen: Edition,
    unsaved_work: u64,
}

impl Shelf {
    pub fn new(archive: Rc<dyn Archive>, name: Digest) -> Shelf {
        Shelf { archive, name, seen: None, unsaved_work: 0 }
    }

    pub fn add_work(&mut self, work: u64) {
        self.unsaved_work += work;
    }

    pub fn is_worth_saving(&self) -> bool {
        self.unsaved_work >= WORTH_SAVING
    }

    /// Visits what has been saved, if that is new. `false` if a limit cut it short: then do not save over it.
    pub fn load(&mut self, visit: Blocks) -> Result<bool> {
        let mut has_visited = false;
        let mut visit = |block: &[u8]| {
            has_visited = true;
            limits::spend(block.len() as u64).and_then(|()| visit(block))
        };
        match limits::unmetered(|| self.archive.read(&self.name, self.seen, &mut visit)) {
            Ok(edition) => self.seen = edition,
            Err(error) if error.is_too_large() => return Ok(false),
            Err(error) => return Err(error),
        }
        // The file was damaged and is gone, so its intact blocks now exist only in memory.
        if has_visited && self.seen.is_none() {
            self.add_work(WORTH_SAVING);
        }
        Ok(true)
    }

    /// Returns whether it could.
    pub fn save(&mut self, produce: &mut dyn FnMut(Blocks) -> Result<()>) -> bool {
        let written = self.archive.write(&self.name, produce);
        if written.is_some() {
            (self.seen, self.unsaved_work) = (written, 0);
        }
        written.is_some()
    }

    pub fn remove(&self) {
        self.archive.remove(&self.name);
    }
}

/// When to save next: the cheaper saving is, the sooner.
pub struct Schedule {
    due: Instant,
}

impl Schedule {
    pub fn new() -> Schedule {
        Schedule { due: Instant::now() + SHORTEST_PAUSE }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn run(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let started = Instant::now();
        let result = save();
        let cost = started.elapsed();
        // A huge table waits longer than the longest pause, so that saving takes at most a twentieth of the time.
        self.due = Instant::now() + (100 * cost).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).max(20 * cost);
        result
    }
}
