//! The place of one table in an archive. Each save adds a part with what is new, and now and then the parts are
//! replaced by one.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::archive::{Archive, Blocks, Part};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::Digest;

/// Less work than this is done again sooner than it is looked up, or than it is saved.
pub const WORTH_LOOKING_UP: u64 = 1 << 22;
const WORTH_SAVING: u64 = 1 << 23;
pub const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
/// Parts are merged when there are more than this many, beyond one for each [`BYTES_PER_PART`].
const SPARE_PARTS: u64 = 16;
const BYTES_PER_PART: u64 = 4 << 20;
/// Parts may repeat each other, so they are also merged when they take this many times the room of the largest.
const MOST_GROWTH: u64 = 4;

/// What is kept on a shelf.
pub trait Contents {
    /// How much it holds.
    fn size(&self) -> u64;

    /// Adds what a block states. That is not news.
    fn load(&mut self, block: &[u8]) -> Result<()>;

    /// Writes what has been found since the last call, when the size was `saved`.
    fn save_news(&mut self, saved: u64, blocks: Blocks) -> Result<()>;

    fn save_all(&self, blocks: Blocks) -> Result<()>;
}

pub struct Shelf {
    archive: Rc<dyn Archive>,
    name: Digest,
    trusts_format_1: bool,
    /// The parts that have been met, and whether all of each has been in memory.
    parts: BTreeMap<Part, bool>,
    /// The size of the contents when they were last saved or loaded.
    saved: u64,
    unsaved_work: u64,
    /// The archive lacks more than the news, so the next save must write everything.
    is_behind: bool,
    due: Instant,
    /// Some block has been loaded.
    pub was_of_use: bool,
}

impl Shelf {
    pub fn new(archive: Rc<dyn Archive>, name: Digest, trusts_format_1: bool) -> Shelf {
        let (parts, due) = (BTreeMap::new(), Instant::now() + SHORTEST_PAUSE);
        let (saved, unsaved_work, is_behind, was_of_use) = (0, 0, false, false);
        Shelf { archive, name, trusts_format_1, parts, saved, unsaved_work, is_behind, due, was_of_use }
    }

    pub fn add_work(&mut self, work: u64) {
        self.unsaved_work += work;
    }

    /// Whether the archive lacks something that is worth saving.
    pub fn has_news(&self, contents: &dyn Contents) -> bool {
        self.is_behind || self.unsaved_work >= WORTH_SAVING && contents.size() != self.saved
    }

    /// Adds the parts that are new to it, as far as they fit in memory.
    pub fn load(&mut self, contents: &mut dyn Contents) -> Result<()> {
        let (before, mut has_missed) = (contents.size(), true);
        // A part that has just gone may have been merged into a new one.
        while std::mem::take(&mut has_missed) {
            for part in self.new_parts() {
                has_missed |= !self.load_part(part, contents)?;
            }
        }
        if contents.size() > before {
            self.saved = contents.size();
        }
        let sizes = || self.held().map(|part| part.bytes);
        let (total, largest) = (sizes().sum::<u64>(), sizes().max().unwrap_or(0));
        if total > MOST_GROWTH * largest || sizes().count() as u64 > SPARE_PARTS + total / BYTES_PER_PART {
            self.rewrite(contents)?;
        }
        Ok(())
    }

    fn load_part(&mut self, part: Part, contents: &mut dyn Contents) -> Result<bool> {
        let mut has_visited = false;
        let mut visit = |block: &[u8]| {
            (has_visited, self.was_of_use) = (true, true);
            limits::spend(block.len() as u64).and_then(|()| contents.load(block))
        };
        let is_held = match limits::unmetered(|| self.archive.read(&self.name, part, &mut visit)) {
            Err(error) if error.is_too_large() => false,
            // The intact blocks of a damaged part now exist only in memory.
            read => read.inspect(|is_intact| self.is_behind |= has_visited && !is_intact)?,
        };
        self.parts.insert(part, is_held);
        Ok(is_held)
    }

    /// Saves if it is time to, or if the news `presses`, and then adds what other runs have saved.
    pub fn tend(&mut self, contents: &mut dyn Contents, presses: bool) -> Result<()> {
        let started = Instant::now();
        if presses && self.is_behind {
            contents.save_news(contents.size(), &mut |_| Ok(()))?;
        }
        if started < self.due && (!presses || self.is_behind) || !self.save(contents)? {
            return Ok(());
        }
        let cost = started.elapsed();
        self.load(contents)?;
        // The cheaper saving is, the sooner. Attempts that fail take at most a twentieth of the time.
        let pause = (100 * cost).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.due = Instant::now() + if self.is_behind { pause.max(20 * cost) } else { pause };
        Ok(())
    }

    /// Saves what the archive lacks. Returns whether it tried.
    pub fn save(&mut self, contents: &mut dyn Contents) -> Result<bool> {
        if !self.has_news(contents) {
            return Ok(false);
        }
        let (saved, size) = (self.saved, contents.size());
        self.new_parts();
        // Until the write has succeeded, the news is only in the contents.
        if std::mem::replace(&mut self.is_behind, true) || self.held().next().is_none() {
            contents.save_news(size, &mut |_| Ok(()))?;
            self.rewrite(contents)?;
        } else if let Some(part) =
            self.archive.write(&self.name, saved.max(1), &mut |blocks| contents.save_news(saved, blocks))?
        {
            self.parts.insert(part, true);
            self.is_behind = false;
        }
        (self.saved, self.unsaved_work) = (size, 0);
        Ok(true)
    }

    /// Replaces the parts that are in memory by one. Others stay, so no run loses what another has saved.
    fn rewrite(&mut self, contents: &dyn Contents) -> Result<()> {
        let mut produce = |blocks: Blocks| {
            contents.save_all(&mut |block| limits::spend(block.len() as u64).and_then(|()| blocks(block)))
        };
        if let Some(whole) = limits::unmetered(|| self.archive.write(&self.name, 0, &mut produce))? {
            for part in Vec::from_iter(self.held()) {
                self.archive.remove(&self.name, part);
                self.parts.remove(&part);
            }
            self.parts.insert(whole, true);
            self.is_behind = false;
        }
        Ok(())
    }

    /// Lists the parts that have not been met, and notices those that are gone.
    fn new_parts(&mut self) -> Vec<Part> {
        let (mut listed, held) = (self.archive.parts(&self.name), self.held().count());
        self.parts.retain(|part, _| listed.binary_search(part).is_ok());
        listed.retain(|part| {
            !self.parts.contains_key(part) && (self.trusts_format_1 || part.edition.is_some())
        });
        // Unless another run has merged them, someone has deleted them.
        self.is_behind |= self.held().count() < held && listed.iter().all(|part| part.start > 0);
        listed
    }

    /// The parts that a rewrite replaces.
    fn held(&self) -> impl Iterator<Item = Part> {
        self.parts.iter().filter(|&(part, &is_held)| is_held && part.edition.is_some()).map(|(&part, _)| part)
    }

    pub fn remove(&self) {
        self.archive.parts(&self.name).into_iter().for_each(|part| self.archive.remove(&self.name, part));
    }
}
