//! What is known of the positions of one ruleset.

mod hashed;
mod knowledge;
mod ranked;
mod saved;
mod slots;
mod store;

use std::sync::{Arc, Mutex, PoisonError};

use hashed::OneWord;
pub use knowledge::Knowledge;
pub use slots::{MOST_THREADS, hash};
use store::Store;

use super::options::{key_length, read_lone};
use super::table::{MAX_AXES, Table, Width, cells_up_to};
use super::{Measure, RulesetId};
use crate::error::Result;

/// What a dense table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Value,
    Outcome,
}

impl Goal {
    /// What a table of this kind stores, if anything, for what is known.
    fn entry(self, knowledge: Knowledge) -> Option<u64> {
        match self {
            Goal::Value => knowledge.value(),
            Goal::Outcome => knowledge.is(0).map(|lost| u64::from(!lost)),
        }
    }
}

#[derive(Default)]
pub struct Memo {
    /// For each goal, the positions whose keys are a few small numbers.
    tables: [Option<Box<Table>>; 2],
    store: Store,
    /// While threads share the memo, the one copy that counts and grows. `store` shares its tables.
    shared: Option<Shared>,
    /// How many times `store` has been added to since it was last brought up to date.
    unlocked: usize,
    /// What the cache has yet to be told.
    journal: Option<Box<saved::Journal>>,
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Store>>, Option<saved::Pool>);

impl Memo {
    /// With `lists`, each key is one list with a byte for each small item.
    pub fn new(lists: bool) -> Memo {
        Memo { store: Store::new(lists), ..Memo::default() }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Knowledge {
        if let Some(value) = self.table(Goal::Value).and_then(|table| table.get(key)) {
            return Knowledge::exactly(value);
        }
        let lost = self.table(Goal::Outcome).and_then(|table| table.get(key)).map(|won| won == 0);
        if lost == Some(true) {
            return Knowledge::exactly(0);
        }
        let known = self.store.get(key);
        if lost.is_some() { known.excluding(0) } else { known }
    }

    #[inline(always)]
    pub fn table(&self, goal: Goal) -> Option<&Table> {
        self.tables[goal as usize].as_deref()
    }

    pub fn table_mut(&mut self, goal: Goal) -> &mut Option<Box<Table>> {
        &mut self.tables[goal as usize]
    }

    /// Starts to fetch the slot that `get` will read.
    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        self.store.prefetch(key);
    }

    /// Reads options from `offset` on while it is quick to find their values, each of which is cut down to 32
    /// bits. Returns the offset of the next option, and how many values it has written. `words` must end with a
    /// word that is not part of an option.
    #[inline]
    pub fn read_known(
        &self,
        words: &[u64],
        offset: usize,
        own: RulesetId,
        values: &mut [u32],
    ) -> (usize, usize) {
        if let Some(ranked) = self.mostly_ranked() {
            return ranked.read_known(words, offset, own, values);
        }
        let boxed = self.tables.iter().flatten().map(|table| table.cells.count()).max().unwrap_or(0);
        match key_length(words[offset]) {
            1 if let Some(hashed) = self.store.words() => read_lone(
                words,
                offset,
                own,
                values,
                #[inline(always)]
                |&[key]| if key < boxed { self.get(&[key]) } else { hashed.get(key) }.short_value(),
            ),
            1 => read_lone::<1>(
                words,
                offset,
                own,
                values,
                #[inline(always)]
                |key| self.get(key).short_value(),
            ),
            2 => read_lone::<2>(
                words,
                offset,
                own,
                values,
                #[inline(always)]
                |key| self.get(key).short_value(),
            ),
            3 => read_lone::<3>(
                words,
                offset,
                own,
                values,
                #[inline(always)]
                |key| self.get(key).short_value(),
            ),
            _ => (offset, 0),
        }
    }

    #[inline]
    fn mostly_ranked(&self) -> Option<&ranked::Ranked> {
        self.store.ranked().filter(|ranked| ranked.filled > self.store.hashed())
    }

    /// Starts to fetch the slots for the options from `offset` on, as long as they are like the first: one position
    /// with a short key. Returns the offset of the next option.
    #[inline]
    pub fn prefetch_lone(&self, words: &[u64], offset: usize, own: RulesetId, scratch: &mut [u32]) -> usize {
        match key_length(words[offset]) {
            1 => {
                read_lone::<1>(
                    words,
                    offset,
                    own,
                    scratch,
                    #[inline(always)]
                    |key| self.prefetched(key),
                )
                .0
            }
            2 => {
                read_lone::<2>(
                    words,
                    offset,
                    own,
                    scratch,
                    #[inline(always)]
                    |key| self.prefetched(key),
                )
                .0
            }
            3 => {
                read_lone::<3>(
                    words,
                    offset,
                    own,
                    scratch,
                    #[inline(always)]
                    |key| self.prefetched(key),
                )
                .0
            }
            _ => offset,
        }
    }

    #[inline(always)]
    fn prefetched(&self, key: &[u64]) -> Option<u32> {
        self.prefetch(key);
        Some(0)
    }

    /// A quicker way to read keys of one word, if nothing but hashing is in use.
    #[inline(always)]
    pub fn words(&self) -> Option<OneWord<'_>> {
        self.store.words().filter(|_| self.tables.iter().all(Option::is_none))
    }

    /// How many positions are in neither a box nor a ranked table.
    #[inline]
    pub fn hashed(&self) -> u64 {
        self.store.hashed() as u64
    }

    /// Whether the slots are too many to stay in the processor's cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.store.hashed() > 1 << 14 && self.mostly_ranked().is_none()
    }

    /// Adds to what is known.
    pub fn set(&mut self, key: &[u64], knowledge: Knowledge) -> Result<()> {
        let mut stored = knowledge == Knowledge::default();
        for (goal, table) in [Goal::Value, Goal::Outcome].into_iter().zip(&mut self.tables) {
            if let (Some(table), Some(entry)) = (table, goal.entry(knowledge)) {
                stored |= table.set(key, entry)? && (goal == Goal::Value || knowledge == Knowledge(1));
            }
        }
        if let Some(journal) = self.journal.as_mut().filter(|_| !stored) {
            journal.note(key, knowledge);
        }
        match &self.shared {
            _ if stored => Ok(()),
            None => self.store.add(key, knowledge),
            Some(Shared(shared, _)) => {
                let added = self.store.add_at_once(key, knowledge);
                self.unlocked += 1;
                if added && self.unlocked < slots::UNCOUNTED {
                    return Ok(());
                }
                let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
                shared.catch_up(&mut self.store)?;
                // What went into a table that has been replaced is lost, but the caller may count on the latest.
                shared.add(key, knowledge)?;
                if self.unlocked >= slots::UNCOUNTED || !shared.shares_tables(&self.store) {
                    (self.store, self.unlocked) = (shared.clone(), 0);
                }
                Ok(())
            }
        }
    }

    /// Makes room by forgetting the smaller half of the hashed positions, if that is possible.
    pub fn evict(&mut self, measure: Measure) -> bool {
        self.shared.is_none() && self.store.evict(|key| measure.of(key))
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn share(&mut self) -> Shared {
        let pool = self.journal.as_ref().map(|journal| journal.pool.clone());
        self.shared.insert(Shared(Arc::new(Mutex::new(self.store.clone())), pool)).clone()
    }

    pub fn join(&mut self, shared: Shared) {
        self.store = shared.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.journal = self.journal.take().or_else(|| shared.1.clone().map(saved::Pool::journal));
        self.shared = Some(shared);
    }

    /// Goes on alone with all that was found. No other thread may still be writing.
    pub fn leave(&mut self) {
        self.journal.iter_mut().for_each(|journal| journal.flush());
        if let Some(shared) = self.shared.take() {
            // If the table cannot grow, the next addition says so.
            _ = shared.0.lock().unwrap_or_else(PoisonError::into_inner).catch_up(&mut self.store);
            self.join(shared);
            self.shared = None;
        }
    }

    /// The number of positions of which something is known.
    pub fn len(&self) -> u64 {
        self.store.len() as u64 + self.tables.iter().flatten().map(|table| table.filled).sum::<u64>()
    }

    /// Makes a table hold `key`, if it would then have at most `most_cells` cells. Returns whether it does.
    #[inline]
    pub fn cover(&mut self, goal: Goal, key: &[u64], most_cells: u64) -> Result<bool> {
        if self.table(goal).is_some_and(|table| table.cells.index(key).is_some()) {
            return Ok(true);
        }
        if cells_up_to(key) > most_cells || !(1..=MAX_AXES).contains(&key.len()) {
            return Ok(false);
        }
        let width = if goal == Goal::Value { Width::Small } else { Width::Outcome };
        let table = self.tables[goal as usize].get_or_insert_with(|| Table::new(key.len(), width));
        if !table.grow(key, most_cells)? {
            return Ok(false);
        }
        self.store.for_each(|key, known| {
            goal.entry(known).map_or(Ok(()), |entry| table.set(key, entry).map(drop))
        })?;
        Ok(true)
    }
}
