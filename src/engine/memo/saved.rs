//! A memo as blocks for the cache. They say nothing of hashing or ranking. Each starts with its kind:
//!
//! - 0 is a list. For each position: the length of its key, the key's words, and then twice its value plus 1,
//!   or else twice the set of values that it does not have.
//! - 1 (values) and 2 (outcomes) are a stretch of a box, in which the last axis varies fastest: the number of
//!   axes, their extents, the index of the first cell, and cells. A cell is 0 if nothing is known. Otherwise it is
//!   the value plus 1, or 1 for a loss and 2 for a win.

use std::sync::PoisonError;

use super::{Goal, Knowledge, Memo, Store};
use crate::engine::Key;
use crate::engine::cache::Blocks;
use crate::engine::cache::block::{self, ENTRIES, malformed, put, take};
use crate::engine::table::next_row;
use crate::error::Result;
use crate::limits;

const LIST: u64 = 0;
const BOXES: [(u64, Goal); 2] = [(1, Goal::Value), (2, Goal::Outcome)];

impl Memo {
    /// As [`Memo::len`], but up to date while threads share the memo.
    pub fn positions(&self) -> u64 {
        self.len() - self.store.len() as u64 + self.with_latest_store(Store::len) as u64
    }

    fn with_latest_store<T>(&self, look: impl FnOnce(&Store) -> T) -> T {
        match &self.shared {
            Some(shared) => look(&shared.0.lock().unwrap_or_else(PoisonError::into_inner)),
            None => look(&self.store),
        }
    }

    pub fn save(&self, blocks: Blocks) -> Result<()> {
        BOXES.into_iter().try_for_each(|(kind, goal)| self.save_box(kind, goal, blocks))?;
        let (mut block, mut entries) = (Vec::new(), 0usize);
        put(&mut block, LIST);
        let start = block.len();
        let list = |key: &[u64], known: Knowledge| {
            put(&mut block, key.len() as u64);
            key.iter().for_each(|&word| put(&mut block, word));
            put(&mut block, known.0.rotate_left(1));
            entries += 1;
            if entries.is_multiple_of(ENTRIES) {
                blocks(&block)?;
                block.truncate(start);
            }
            Ok(())
        };
        self.with_latest_store(|store| store.for_all(list))?;
        blocks(&block)
    }

    fn save_box(&self, kind: u64, goal: Goal, blocks: Blocks) -> Result<()> {
        let Some(cells) = self.table(goal).map(|table| &table.cells) else { return Ok(()) };
        let (width, extents, mut block) = (cells.width.bytes(), cells.extents(), Vec::new());
        let bytes = &cells.as_chunks::<1>().as_flattened()[..cells.count() as usize * width];
        for (stretch, first) in bytes.chunks(ENTRIES * width).zip((0..).step_by(ENTRIES)) {
            if stretch.iter().any(|&byte| byte != 0) {
                block.clear();
                [&[kind, extents.len() as u64], extents, &[first]]
                    .concat()
                    .into_iter()
                    .for_each(|n| put(&mut block, n));
                block::put_cells(&mut block, width, stretch);
                blocks(&block)?;
            }
        }
        Ok(())
    }

    /// Adds what a block states.
    pub fn load(&mut self, mut block: &[u8]) -> Result<()> {
        let kind = take(&mut block)?;
        if kind != LIST {
            let (_, goal) = BOXES.into_iter().find(|known| known.0 == kind).ok_or_else(malformed)?;
            return self.load_box(goal, block);
        }
        while !block.is_empty() {
            let key = take_words(&mut block)?;
            self.set(&key, Knowledge(take(&mut block)?.rotate_right(1)))?;
        }
        Ok(())
    }

    fn load_box(&mut self, goal: Goal, mut block: &[u8]) -> Result<()> {
        let extents = take_words(&mut block)?;
        let corner: Option<Key> = extents.iter().map(|extent| extent.checked_sub(1)).collect();
        let mut key = corner.ok_or_else(malformed)?;
        if !self.cover(goal, &key, 0)? && !self.cover(goal, &key, limits::memory_left() / 2)? {
            return Err(crate::error::Error::limit("a saved table does not fit in memory"));
        }
        let mut index = take(&mut block)?;
        for (at, extent) in key.iter_mut().zip(&extents).rev() {
            (*at, index) = (index % extent, index / extent);
        }
        let table = self.tables[goal as usize].as_mut().expect("it has been covered");
        for cell in block::cells(block)? {
            if let Some(entry) = cell.checked_sub(1) {
                table.set(&key, entry.into())?;
            }
            next_row(&mut key, &extents);
        }
        Ok(())
    }
}

fn take_words(block: &mut &[u8]) -> Result<Key> {
    (0..take(block)?).map(|_| take(block)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fills a memo with what `fact` says of random keys, and checks that a copy knows just as much.
    fn assert_copied(mut memo: Memo, mut key: impl FnMut(&mut fastrand::Rng) -> Vec<u64>, values: u64) {
        let mut rng = fastrand::Rng::with_seed(9);
        let keys: Vec<_> = (0..40_000).map(|_| key(&mut rng)).collect();
        for key in &keys[..30_000] {
            let value = crate::engine::memo::hash(key.iter().copied()) % values;
            let is_partial = value > 0 && rng.u8(..10) == 0;
            let fact = if is_partial { Knowledge::default().excluding(0) } else { Knowledge::exactly(value) };
            memo.set(key, fact).unwrap();
        }
        let mut copy = Memo::new(true);
        memo.save(&mut |block| copy.load(block)).unwrap();
        keys.iter().for_each(|key| assert_eq!(copy.get(key), memo.get(key), "{key:?}"));
    }

    #[test]
    fn hashed_positions_are_copied() {
        let key =
            |rng: &mut fastrand::Rng| (0..rng.usize(..6)).map(|_| rng.u64(..) >> rng.u32(..64)).collect();
        assert_copied(Memo::new(false), key, 70_000);
    }

    #[test]
    fn ranked_positions_are_copied() {
        for ascending in [false, true] {
            let key = |rng: &mut fastrand::Rng| {
                let mut bytes: Vec<u8> = (0..rng.usize(..11)).map(|_| rng.u8(1..9)).collect();
                bytes.sort_by_key(|&byte| if ascending { byte } else { !byte });
                bytes.resize((bytes.len() + 1).next_multiple_of(8), 0);
                bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
            };
            assert_copied(Memo::new(true), key, 20);
        }
    }

    #[test]
    fn boxes_are_copied() {
        for (goal, values) in [(Goal::Outcome, 3), (Goal::Value, 20), (Goal::Value, 70_000)] {
            let mut memo = Memo::new(false);
            assert!(memo.cover(goal, &[30, 20, 40], u64::MAX).unwrap());
            assert_copied(memo, |rng| vec![rng.u64(..33), rng.u64(..22), rng.u64(..43)], values);
        }
    }
}
