//! One open-addressed table of keys of one length, each with a short code for what is known of it.
//!
//! Every word is an atomic, which costs one thread nothing and lets several share a table. A slot's last word
//! marks it as used, and is written last. A table that grows is replaced, and a thread that still has the old
//! one only misses what is new.

use std::hint::select_unpredictable;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::base::error::Result;
use crate::base::limits;
use crate::base::prefetch::prefetch;
use crate::engine::game::Knowledge;

/// In a short key's slot, the last word of the key stands above a code of this many bits.
const CODE_BITS: u32 = 16;
const CODE_MASK: u64 = (1 << CODE_BITS) - 1;
/// A code with this bit is a value; without it, a set of values that are ruled out.
const EXACT_CODE: u64 = 1 << (CODE_BITS - 1);
/// The value is too great for a code, and is stored as if the key were long.
pub const ELSEWHERE: u64 = CODE_MASK;
/// Follows a last word that leaves no room for a code.
pub const FILLER: u64 = u64::MAX >> CODE_BITS;
/// The last word of a slot whose other words a thread is still writing. It has no code. As a long key's
/// knowledge it would rule out the value 62 but not 0, and is only dropped.
const TAKEN: u64 = 1 << 62;
/// How many times a thread may add at once before it catches up.
pub const UNCOUNTED: usize = 64;
pub const MOST_THREADS: usize = 64;
/// A probe for a key of one word starts at a multiple of this many slots, and reads them all.
pub const BUCKET: usize = 4;
/// A table of fewer words than this is kept half empty; a larger one is filled further, to save memory. Slots
/// of one word are so small that their table may be much larger first.
const ROOMY_WORDS: usize = 1 << 21;

#[inline(always)]
pub fn encode(knowledge: Knowledge) -> u64 {
    match knowledge.value() {
        Some(value) => (EXACT_CODE + value).min(ELSEWHERE),
        None => knowledge.0 & (EXACT_CODE - 1),
    }
}

#[inline(always)]
pub fn decode(code: u64) -> Knowledge {
    Knowledge(code & (EXACT_CODE - 1) | (code & EXACT_CODE) << (64 - CODE_BITS))
}

#[inline(always)]
pub fn hash(key: impl IntoIterator<Item = u64>) -> u64 {
    key.into_iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}

/// The same, in a form that is unrolled.
#[inline(always)]
pub fn short_hash<const N: usize>(key: [u64; N]) -> u64 {
    hash((0..N).map(|at| key[at]))
}

pub type Words = Arc<[AtomicU64]>;

pub fn zeros(len: usize) -> Result<Words> {
    limits::reserve(8 * len as u64)?;
    // SAFETY: zero is a valid atomic.
    Ok(unsafe { Arc::new_zeroed_slice(len).assume_init() })
}

/// Linear probing. A slot whose last word is 0 is empty.
#[derive(Clone, Default)]
pub struct Slots<const N: usize> {
    /// No slots, or a power of two.
    pub words: Words,
    mask: usize,
    pub len: usize,
    /// What this copy has added that the original has not counted.
    uncounted: usize,
}

impl<const N: usize> Slots<N> {
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash as usize & self.mask & if N == 1 { !(BUCKET - 1) } else { !0 }
    }

    /// The slot that matches, or else the empty one where it belongs; and its last word.
    #[inline(always)]
    pub fn probe(
        &self,
        hash: u64,
        matches: impl Fn(&[AtomicU64; N], u64) -> bool,
    ) -> Option<(&[AtomicU64; N], u64)> {
        let mut index = self.home(hash);
        loop {
            let start = (index & self.mask) * N;
            let slot: &[AtomicU64; N] = self.words.get(start..start + N)?.try_into().ok()?;
            let last = slot[N - 1].load(Acquire);
            if last == 0 || matches(slot, last) {
                return Some((slot, last));
            }
            index = index.wrapping_add(1);
        }
    }

    #[inline(always)]
    fn find(&self, key: [u64; N]) -> Option<(&[AtomicU64; N], u64)> {
        self.probe(short_hash(key), |slot, last| difference(slot, last, key) == 0)
    }

    #[inline(always)]
    pub fn code(&self, key: [u64; N]) -> u64 {
        let start = self.home(short_hash(key)) * N;
        match self
            .words
            .get(start..start + if N == 1 { BUCKET } else { 2 * N })
            .map(|first| code_in(first, key))
        {
            None | Some(ELSEWHERE) => self.find(key).map_or(0, |(_, last)| last & CODE_MASK),
            Some(code) => code,
        }
    }

    #[inline]
    pub fn add(&mut self, key: [u64; N], code: u64) -> Result<()> {
        self.make_room(|slot| short_hash(key_in(slot)))?;
        self.len += usize::from(self.insert(key, code));
        Ok(())
    }

    #[inline]
    pub fn add_at_once(&mut self, key: [u64; N], code: u64) -> bool {
        let has_room = self.mask >= 4 * UNCOUNTED * MOST_THREADS;
        if has_room {
            self.uncounted += usize::from(self.insert(key, code));
        }
        has_room
    }

    pub fn catch_up(&mut self, copy: &mut Slots<N>) -> Result<()> {
        let added = std::mem::take(&mut copy.uncounted);
        // A table that has replaced the copy's has counted what it took over.
        if added == 0 || !Arc::ptr_eq(&self.words, &copy.words) {
            return Ok(());
        }
        self.len += added;
        self.make_room(|slot| short_hash(key_in(slot)))
    }

    /// Returns whether it took a new slot. Of two threads that add one key at the same moment, each may take one.
    #[inline(always)]
    fn insert(&self, key: [u64; N], code: u64) -> bool {
        let is_shared = Arc::strong_count(&self.words) > 1;
        loop {
            let matches = |slot: &[AtomicU64; N], last| difference(slot, last, key) == 0 && last != TAKEN;
            let (slot, last) = self.probe(short_hash(key), matches).expect("there are slots");
            let old = last & CODE_MASK;
            if old & EXACT_CODE != 0 || code == 0 {
                return false;
            }
            let new = key[N - 1] << CODE_BITS | if code & EXACT_CODE == 0 { code | old } else { code };
            let claim = if last == 0 && N > 1 { TAKEN } else { new };
            if is_shared && slot[N - 1].compare_exchange(last, claim, Release, Relaxed).is_err() {
                continue;
            }
            if !is_shared || claim != new {
                (0..N - 1).for_each(|at| slot[at].store(key[at], Relaxed));
                slot[N - 1].store(new, Release);
            }
            return last == 0;
        }
    }

    /// Each key that stays is put in again, starting after an empty slot so that it can only move back.
    pub fn retain(&mut self, keep: &mut impl FnMut(&[u64]) -> bool) {
        let slots = self.words.as_chunks::<N>().0;
        let Some(empty) = slots.iter().position(|slot| slot[N - 1].load(Relaxed) == 0) else { return };
        for slot in slots[empty..].iter().chain(&slots[..empty]) {
            let (key, code) = (key_in(slot), slot[N - 1].swap(0, Relaxed) & CODE_MASK);
            if code != 0 && (code == ELSEWHERE || keep(unfilled(&key))) {
                self.insert(key, code);
            } else if code != 0 {
                self.len -= 1;
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        let first = self.words.as_ptr().wrapping_add(self.home(hash) * N);
        prefetch(first);
        if N > 1 {
            prefetch(first.wrapping_add(2 * N - 1));
        }
    }

    #[inline]
    pub fn make_room(&mut self, rehash: impl Fn(&[AtomicU64; N]) -> u64) -> Result<()> {
        let quarters =
            if self.words.len() < if N == 1 { 32 * ROOMY_WORDS } else { ROOMY_WORDS } { 2 } else { 3 };
        if 4 * self.len * N < quarters * self.words.len() { Ok(()) } else { self.grow(rehash) }
    }

    #[cold]
    fn grow(&mut self, rehash: impl Fn(&[AtomicU64; N]) -> u64) -> Result<()> {
        let count = (2 * self.words.len() / N).max(4);
        let mut grown = Slots::<N> { words: zeros(count * N)?, mask: count - 1, len: 0, uncounted: 0 };
        for slot in self.words.as_chunks::<N>().0.iter().filter(|slot| is_used(slot)) {
            let (place, _) = grown.probe(rehash(slot), |_, _| false).expect("there are slots");
            place.iter().zip(slot).for_each(|(new, old)| new.store(old.load(Relaxed), Relaxed));
            grown.len += 1;
        }
        *self = grown;
        Ok(())
    }

    /// The slots that are used, in several passes. Keys in the order of their slots would pile up in a table that is growing.
    pub fn scattered(&self) -> impl Iterator<Item = &[AtomicU64; N]> {
        const PASSES: usize = 7;
        let pass = |first| self.words.as_chunks().0.chunks(32).skip(first).step_by(PASSES).flatten();
        (0..PASSES).flat_map(pass).filter(|slot| is_used(slot))
    }

    pub fn for_each(&self, visit: &mut impl FnMut(&[u64], Knowledge) -> Result<()>) -> Result<()> {
        self.scattered().try_for_each(|slot| {
            let (key, code) = (key_in(slot), slot[N - 1].load(Relaxed) & CODE_MASK);
            if code == ELSEWHERE { Ok(()) } else { visit(unfilled(&key), decode(code)) }
        })
    }
}

/// The code of a key, if its probe ends within these slots, and otherwise [`ELSEWHERE`]. A branch on the slot at
/// which it ends could not be predicted.
#[inline(always)]
pub fn code_in<const N: usize>(slots: &[AtomicU64], key: [u64; N]) -> u64 {
    let slots = slots.as_chunks::<N>().0;
    // Slots fill in order, so the probe goes on only if the last is used.
    let mut found = select_unpredictable(slots[slots.len() - 1][N - 1].load(Acquire) == 0, 0, ELSEWHERE);
    for slot in slots.iter().rev() {
        let last = slot[N - 1].load(Acquire);
        let ends = if N == 1 { difference(slot, last, key) } else { difference(slot, last, key).min(last) };
        found = select_unpredictable(ends == 0, last, found);
    }
    found & CODE_MASK
}

/// 0 if the slot has this key.
#[inline(always)]
fn difference<const N: usize>(slot: &[AtomicU64; N], last: u64, key: [u64; N]) -> u64 {
    (0..N - 1).fold(last >> CODE_BITS ^ key[N - 1], |differ, at| differ | slot[at].load(Relaxed) ^ key[at])
}

#[inline(always)]
fn is_used<const N: usize>(slot: &[AtomicU64; N]) -> bool {
    ![0, TAKEN].contains(&slot[N - 1].load(Acquire))
}

fn unfilled(key: &[u64]) -> &[u64] {
    key.strip_suffix(&[FILLER]).unwrap_or(key)
}

fn key_in<const N: usize>(slot: &[AtomicU64; N]) -> [u64; N] {
    std::array::from_fn(|at| slot[at].load(Relaxed) >> if at == N - 1 { CODE_BITS } else { 0 })
}
