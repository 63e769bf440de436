//! What is known of the positions of one ruleset: open-addressed tables whose keys are compared in full.

use super::table::{MAX_AXES, Table, Width};
use crate::error::Result;
use crate::limits;

/// What is known of one position's value.
///
/// 0 is nothing. With the top bit set, the rest is the value. Otherwise bit v says that the value is not v.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Knowledge(u64);

const EXACT: u64 = 1 << 63;

impl Knowledge {
    #[inline]
    pub fn exactly(value: u64) -> Knowledge {
        Knowledge(EXACT | value)
    }

    #[inline]
    pub fn value(self) -> Option<u64> {
        (self.0 & EXACT != 0).then_some(self.0 & !EXACT)
    }

    /// Whether the value is `value`, if that is known.
    #[inline]
    pub fn is(self, value: u64) -> Option<bool> {
        match self.value() {
            Some(known) => Some(known == value),
            None => (value < 63 && self.0 >> value & 1 == 1).then_some(false),
        }
    }

    /// With the fact that the value is not `value`, if there is room for that.
    #[inline]
    pub fn excluding(self, value: u64) -> Knowledge {
        if self.0 & EXACT == 0 && value < 63 { Knowledge(self.0 | 1 << value) } else { self }
    }
}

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
    one_word: Slots<2>,
    two_words: Slots<3>,
    /// The key of a slot here is the high bits of a hash, over an offset into `arena`.
    longer: Slots<2>,
    /// Each longer key, after its length.
    arena: Vec<u64>,
}

const OFFSET_MASK: u64 = (1 << 36) - 1;

impl Memo {
    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Knowledge {
        if let Some(value) = self.table(Goal::Value).and_then(|table| table.get(key)) {
            return Knowledge::exactly(value);
        }
        match self.table(Goal::Outcome).and_then(|table| table.get(key)) {
            Some(0) => Knowledge::exactly(0),
            Some(_) => self.get_hashed(key).excluding(0),
            None => self.get_hashed(key),
        }
    }

    #[inline(always)]
    pub fn table(&self, goal: Goal) -> Option<&Table> {
        self.tables[goal as usize].as_deref()
    }

    pub fn table_mut(&mut self, goal: Goal) -> &mut Option<Box<Table>> {
        &mut self.tables[goal as usize]
    }

    #[inline(always)]
    fn get_hashed(&self, key: &[u64]) -> Knowledge {
        Knowledge(match *key {
            [a] => self.one_word.knowledge(hash(&[a]), |slot| slot[0] == a),
            [a, b] => self.two_words.knowledge(hash(&[a, b]), |slot| slot[0] == a && slot[1] == b),
            _ => {
                let hash = hash(key);
                self.longer.knowledge(hash, |slot| holds(&self.arena, slot[0], hash, key))
            }
        })
    }

    /// Starts to fetch the slot that `get` will read.
    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        match *key {
            [a] => self.one_word.prefetch(hash(&[a])),
            [a, b] => self.two_words.prefetch(hash(&[a, b])),
            _ => self.longer.prefetch(hash(key)),
        }
    }

    /// Whether the slots are too many to stay in the processor's cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.hashed() > 1 << 13
    }

    pub fn set(&mut self, key: &[u64], knowledge: Knowledge) -> Result<()> {
        let mut stored = knowledge == Knowledge::default();
        for (goal, table) in [Goal::Value, Goal::Outcome].into_iter().zip(&mut self.tables) {
            if let (Some(table), Some(entry)) = (table, goal.entry(knowledge)) {
                stored |= table.set(key, entry)? && (goal == Goal::Value || knowledge == Knowledge(1));
            }
        }
        if stored {
            return Ok(());
        }
        let Knowledge(known) = knowledge;
        match *key {
            [a] => self.one_word.set(hash(key), |slot| slot[0] == a, || [a, known], |slot| hash(&slot[..1])),
            [a, b] => self.two_words.set(
                hash(key),
                |slot| slot[..2] == *key,
                || [a, b, known],
                |slot| hash(&slot[..2]),
            ),
            _ => self.set_longer(key, known),
        }
    }

    fn set_longer(&mut self, key: &[u64], known: u64) -> Result<()> {
        let (full, end, arena, before) = (hash(key), self.arena.len(), &self.arena, self.longer.len);
        let found =
            self.longer.find(full, |slot| holds(arena, slot[0], full, key)).filter(|slot| slot[1] != 0);
        let reference = found.map_or(full & !OFFSET_MASK | end as u64, |slot| slot[0]);
        let rehash = |slot: &[u64; 2]| hash(stored(arena, slot[0]));
        self.longer.set(full, |slot| slot[0] == reference, || [reference, known], rehash)?;
        if self.longer.len > before {
            self.arena.push(key.len() as u64);
            self.arena.extend_from_slice(key);
        }
        Ok(())
    }

    /// The number of positions of which something is known.
    pub fn len(&self) -> u64 {
        self.hashed() + self.tables.iter().flatten().map(|table| table.filled).sum::<u64>()
    }

    #[inline]
    fn hashed(&self) -> u64 {
        (self.one_word.len + self.two_words.len + self.longer.len) as u64
    }

    /// Makes a table hold `key`, if it would then have at most `most_cells` cells. Returns whether it does.
    #[inline]
    pub fn cover(&mut self, goal: Goal, key: &[u64], most_cells: u64) -> Result<bool> {
        if self.table(goal).is_some_and(|table| table.cells.index(key).is_some()) {
            return Ok(true);
        }
        let least_cells = key.iter().fold(1u64, |cells, index| cells.saturating_mul(index.saturating_add(1)));
        if least_cells > most_cells || !(1..=MAX_AXES).contains(&key.len()) {
            return Ok(false);
        }
        let width = if goal == Goal::Value { Width::Small } else { Width::Outcome };
        let table = self.tables[goal as usize].get_or_insert_with(|| Table::new(key.len(), width));
        if !table.grow(key, most_cells)? {
            return Ok(false);
        }
        let short = self.one_word.occupied().map(|slot| (&slot[..1], slot[1]));
        let short = short.chain(self.two_words.occupied().map(|slot| (&slot[..2], slot[2])));
        for (key, known) in
            short.chain(self.longer.occupied().map(|slot| (stored(&self.arena, slot[0]), slot[1])))
        {
            if let Some(entry) = goal.entry(Knowledge(known)) {
                table.set(key, entry)?;
            }
        }
        Ok(true)
    }
}

#[inline]
fn stored(arena: &[u64], reference: u64) -> &[u64] {
    let offset = (reference & OFFSET_MASK) as usize;
    &arena[offset + 1..][..arena[offset] as usize]
}

#[inline]
fn holds(arena: &[u64], reference: u64, hash: u64, key: &[u64]) -> bool {
    (reference ^ hash) & !OFFSET_MASK == 0 && {
        let stored = stored(arena, reference);
        stored.len() == key.len() && stored.iter().zip(key).all(|(a, b)| a == b)
    }
}

#[inline(always)]
fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0x243f_6a88_85a3_08d3, |hash, &word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}

/// Linear probing. The last word of a slot is its knowledge, and 0 marks it empty.
#[derive(Default)]
struct Slots<const WORDS: usize> {
    /// Empty, or a power of two.
    slots: Vec<[u64; WORDS]>,
    len: usize,
}

impl<const WORDS: usize> Slots<WORDS> {
    /// The index of the slot that matches, or else of the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u64, matches: impl Fn(&[u64; WORDS]) -> bool) -> Option<usize> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut index = hash as usize & mask;
        while self.slots[index][WORDS - 1] != 0 && !matches(&self.slots[index]) {
            index = (index + 1) & mask;
        }
        Some(index)
    }

    #[inline(always)]
    fn find(&self, hash: u64, matches: impl Fn(&[u64; WORDS]) -> bool) -> Option<&[u64; WORDS]> {
        self.probe(hash, matches).map(|index| &self.slots[index])
    }

    #[inline(always)]
    fn knowledge(&self, hash: u64, matches: impl Fn(&[u64; WORDS]) -> bool) -> u64 {
        self.find(hash, matches).map_or(0, |slot| slot[WORDS - 1])
    }

    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        prefetch(self.slots.as_ptr().wrapping_add(hash as usize & self.slots.len().wrapping_sub(1)));
    }

    fn set(
        &mut self,
        hash: u64,
        matches: impl Fn(&[u64; WORDS]) -> bool,
        slot: impl FnOnce() -> [u64; WORDS],
        rehash: impl Fn(&[u64; WORDS]) -> u64,
    ) -> Result<()> {
        if 2 * self.len >= self.slots.len() {
            self.grow(rehash)?;
        }
        let index = self.probe(hash, matches).expect("there are slots");
        self.len += usize::from(self.slots[index][WORDS - 1] == 0);
        self.slots[index] = slot();
        Ok(())
    }

    #[cold]
    fn grow(&mut self, rehash: impl Fn(&[u64; WORDS]) -> u64) -> Result<()> {
        let size = (2 * self.slots.len()).max(4);
        limits::reserve((size * WORDS * 8) as u64)?;
        let mut grown = Slots { slots: vec![[0; WORDS]; size], len: self.len };
        for slot in self.occupied() {
            let index = grown.probe(rehash(slot), |_| false).expect("there are slots");
            grown.slots[index] = *slot;
        }
        *self = grown;
        Ok(())
    }

    fn occupied(&self) -> impl Iterator<Item = &[u64; WORDS]> {
        self.slots.iter().filter(|slot| slot[WORDS - 1] != 0)
    }
}

#[inline(always)]
fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
