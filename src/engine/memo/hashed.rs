//! Open-addressed tables of what is known. Keys are compared in full.
//!
//! Every word is an atomic, which costs one thread nothing and lets several share a table. A slot's last
//! word marks it as used, and is written last. A table that grows is replaced, and a
//! reader that still has the old one only misses what is new.

use std::hint::select_unpredictable;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Knowledge;
use crate::engine::Key;
use crate::error::Result;
use crate::limits;
use crate::prefetch::prefetch;

/// In a short key's slot, the last word of the key stands above a code of this many bits.
const CODE_BITS: u32 = 16;
const CODE_MASK: u64 = (1 << CODE_BITS) - 1;
/// A code with this bit is a value; without it, a set of values that are ruled out.
const EXACT_CODE: u64 = 1 << (CODE_BITS - 1);
/// The value is too great for a code, and is stored as if the key were long.
const ELSEWHERE: u64 = CODE_MASK;
/// Follows a last word that leaves no room for a code.
const FILLER: u64 = u64::MAX >> CODE_BITS;
/// The last word of a slot whose other words a thread is still writing. It has no code. As a long key's
/// knowledge it would rule out the value 62 but not 0, and is only dropped.
const TAKEN: u64 = 1 << 62;
/// How many times a thread may add at once before it catches up.
pub const UNCOUNTED: usize = 64;
pub const MOST_THREADS: usize = 64;
const OFFSET_MASK: u64 = (1 << 36) - 1;
/// A probe for a key of one word starts at a multiple of this many slots, and reads them all.
const BUCKET: usize = 4;
/// A table of fewer words than this is kept half empty; a larger one is filled further, to save memory. Slots
/// of one word are so small that their table may be much larger first.
const ROOMY_WORDS: usize = 1 << 21;

#[derive(Clone, Default)]
pub struct Hashed {
    one: Slots<1>,
    two: Slots<2>,
    three: Slots<3>,
    /// The high bits of a hash over an offset into `arena`, and then the knowledge.
    long: Slots<2>,
    /// Each long key, after its length.
    arena: Words,
    arena_len: usize,
}

/// Reads keys of one word, with what most of them need at hand.
pub struct OneWord<'a> {
    buckets: &'a [[AtomicU64; BUCKET]],
    all: &'a Hashed,
}

impl OneWord<'_> {
    #[inline(always)]
    fn bucket(&self, key: u64) -> &[AtomicU64; BUCKET] {
        &self.buckets[(hash([key]) as usize / BUCKET) & (self.buckets.len() - 1)]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        if key < FILLER { prefetch(self.bucket(key)) } else { self.all.prefetch(&[key]) }
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Knowledge {
        let code = if key < FILLER { code_in(self.bucket(key), [key]) } else { ELSEWHERE };
        if code == ELSEWHERE { self.get_slowly(key) } else { decode(code) }
    }

    #[inline(never)]
    fn get_slowly(&self, key: u64) -> Knowledge {
        self.all.get(&[key])
    }
}

/// Runs `$short` with `$slots` and `$key` as the table and the form of a short key, or else `$long`.
macro_rules! by_length {
    ($given:expr, [$one:expr, $two:expr, $three:expr], |$slots:ident, $key:ident| $short:expr, $long:expr) => {
        match *$given {
            [a] if a < FILLER => by_length!(@ $one, [a], $slots, $key, $short),
            [a] => by_length!(@ $two, [a, FILLER], $slots, $key, $short),
            [a, b] if b < FILLER => by_length!(@ $two, [a, b], $slots, $key, $short),
            [a, b] => by_length!(@ $three, [a, b, FILLER], $slots, $key, $short),
            [a, b, c] if c < FILLER => by_length!(@ $three, [a, b, c], $slots, $key, $short),
            _ => $long,
        }
    };
    (@ $table:expr, $words:expr, $slots:ident, $key:ident, $body:expr) => {{
        let ($slots, $key) = ($table, $words);
        $body
    }};
}

impl Hashed {
    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Knowledge {
        match by_length!(key, [&self.one, &self.two, &self.three], |slots, key| slots.code(key), ELSEWHERE) {
            ELSEWHERE => self.get_long(key),
            code => decode(code),
        }
    }

    #[inline]
    pub fn one_word(&self) -> Option<OneWord<'_>> {
        let buckets = self.one.words.as_chunks().0;
        (!buckets.is_empty()).then_some(OneWord { buckets, all: self })
    }

    /// Starts to fetch the slot that `get` will read.
    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        by_length!(
            key,
            [&self.one, &self.two, &self.three],
            |slots, key| slots.prefetch(short_hash(key)),
            self.long.prefetch(hash(key.iter().copied()))
        );
    }

    /// Adds to what is known. Only one thread may do so at a time, but others may [`Hashed::add_at_once`].
    #[inline]
    pub fn add(&mut self, key: &[u64], knowledge: Knowledge) -> Result<()> {
        let code = encode(knowledge);
        if code == ELSEWHERE {
            self.add_long(key, knowledge)?;
        }
        by_length!(
            key,
            [&mut self.one, &mut self.two, &mut self.three],
            |slots, key| slots.add(key, code),
            self.add_long(key, knowledge)
        )
    }

    /// As `add`, for a copy that shares large tables with other threads. It is false if that needs the original,
    /// which must [`Hashed::catch_up`] every [`UNCOUNTED`] times.
    #[inline]
    pub fn add_at_once(&mut self, key: &[u64], knowledge: Knowledge) -> bool {
        let code = encode(knowledge);
        code != ELSEWHERE
            && by_length!(
                key,
                [&mut self.one, &mut self.two, &mut self.three],
                |slots, key| slots.add_at_once(key, code),
                false
            )
    }

    /// Counts what a copy has added at once, and makes room for more.
    pub fn catch_up(&mut self, copy: &mut Hashed) -> Result<()> {
        self.one.catch_up(&mut copy.one)?;
        self.two.catch_up(&mut copy.two)?;
        self.three.catch_up(&mut copy.three)
    }

    /// Forgets the short keys that are not to be kept. No other thread may have the tables.
    pub fn retain(&mut self, mut keep: impl FnMut(&[u64]) -> bool) {
        self.one.retain(&mut keep);
        self.two.retain(&mut keep);
        self.three.retain(&mut keep);
    }

    fn get_long(&self, key: &[u64]) -> Knowledge {
        Knowledge(self.find_long(key, hash(key.iter().copied())).map_or(0, |(_, known)| known))
    }

    #[inline]
    fn find_long(&self, key: &[u64], hash: u64) -> Option<(&[AtomicU64; 2], u64)> {
        self.long.probe(hash, |slot, _| {
            let reference = slot[0].load(Relaxed);
            let same = |stored: &[AtomicU64]| {
                stored.len() == key.len()
                    && stored.iter().zip(key).all(|(word, &given)| word.load(Relaxed) == given)
            };
            (reference ^ hash) & !OFFSET_MASK == 0 && same(stored_words(&self.arena, reference))
        })
    }

    fn add_long(&mut self, key: &[u64], knowledge: Knowledge) -> Result<()> {
        self.long.make_room(|slot| hash(stored(&self.arena, slot[0].load(Relaxed))))?;
        let (start, hash) = (self.arena_len, hash(key.iter().copied()));
        if start + key.len() >= self.arena.len() {
            let grown = zeros(start + start / 2 + key.len() + 1)?;
            grown
                .iter()
                .zip(&self.arena[..start])
                .for_each(|(new, old)| new.store(old.load(Relaxed), Relaxed));
            self.arena = grown;
        }
        let (slot, known) = self.find_long(key, hash).expect("there are slots");
        if known == 0 {
            let words = [key.len() as u64].into_iter().chain(key.iter().copied());
            self.arena[start..].iter().zip(words).for_each(|(place, word)| place.store(word, Relaxed));
            slot[0].store(hash & !OFFSET_MASK | start as u64, Relaxed);
        }
        slot[1].store(Knowledge(known).and(knowledge).0, Release);
        if known == 0 {
            (self.arena_len, self.long.len) = (start + 1 + key.len(), self.long.len + 1);
        }
        Ok(())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.one.len + self.two.len + self.three.len + self.long.len
    }

    pub fn shares_tables(&self, other: &Hashed) -> bool {
        let tables = |of: &Hashed| {
            [&of.one.words, &of.two.words, &of.three.words, &of.long.words, &of.arena]
                .map(|words| words.as_ptr())
        };
        tables(self) == tables(other)
    }

    pub fn for_each(&self, mut visit: impl FnMut(&[u64], Knowledge) -> Result<()>) -> Result<()> {
        self.one.for_each(&mut visit)?;
        self.two.for_each(&mut visit)?;
        self.three.for_each(&mut visit)?;
        self.long.scattered().try_for_each(|[reference, known]| {
            let key: Key = stored(&self.arena, reference.load(Relaxed)).collect();
            visit(&key, Knowledge(known.load(Relaxed)))
        })
    }
}

#[inline(always)]
fn encode(knowledge: Knowledge) -> u64 {
    match knowledge.value() {
        Some(value) => (EXACT_CODE + value).min(ELSEWHERE),
        None => knowledge.0 & (EXACT_CODE - 1),
    }
}

#[inline(always)]
fn decode(code: u64) -> Knowledge {
    Knowledge(code & (EXACT_CODE - 1) | (code & EXACT_CODE) << (64 - CODE_BITS))
}

/// A long key. It is empty if it is newer than this arena.
#[inline(always)]
fn stored_words(arena: &[AtomicU64], reference: u64) -> &[AtomicU64] {
    let key = arena.get((reference & OFFSET_MASK) as usize..).and_then(<[_]>::split_first);
    key.and_then(|(len, rest)| rest.get(..len.load(Relaxed) as usize)).unwrap_or_default()
}

#[inline]
fn stored(arena: &[AtomicU64], reference: u64) -> impl Iterator<Item = u64> {
    stored_words(arena, reference).iter().map(|word| word.load(Relaxed))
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
fn short_hash<const N: usize>(key: [u64; N]) -> u64 {
    hash((0..N).map(|at| key[at]))
}

type Words = Arc<[AtomicU64]>;

fn zeros(len: usize) -> Result<Words> {
    limits::reserve(8 * len as u64)?;
    // SAFETY: zero is a valid atomic.
    Ok(unsafe { Arc::new_zeroed_slice(len).assume_init() })
}

/// Linear probing. A slot whose last word is 0 is empty.
#[derive(Clone, Default)]
struct Slots<const N: usize> {
    /// No slots, or a power of two.
    words: Words,
    mask: usize,
    len: usize,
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
    fn probe(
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
    fn code(&self, key: [u64; N]) -> u64 {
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
    fn add(&mut self, key: [u64; N], code: u64) -> Result<()> {
        self.make_room(|slot| short_hash(key_in(slot)))?;
        self.len += usize::from(self.insert(key, code));
        Ok(())
    }

    #[inline]
    fn add_at_once(&mut self, key: [u64; N], code: u64) -> bool {
        let has_room = self.mask >= 4 * UNCOUNTED * MOST_THREADS;
        if has_room {
            self.uncounted += usize::from(self.insert(key, code));
        }
        has_room
    }

    fn catch_up(&mut self, copy: &mut Slots<N>) -> Result<()> {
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
    fn retain(&mut self, keep: &mut impl FnMut(&[u64]) -> bool) {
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
    fn prefetch(&self, hash: u64) {
        let first = self.words.as_ptr().wrapping_add(self.home(hash) * N);
        prefetch(first);
        if N > 1 {
            prefetch(first.wrapping_add(2 * N - 1));
        }
    }

    #[inline]
    fn make_room(&mut self, rehash: impl Fn(&[AtomicU64; N]) -> u64) -> Result<()> {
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
    fn scattered(&self) -> impl Iterator<Item = &[AtomicU64; N]> {
        const PASSES: usize = 7;
        let pass = |first| self.words.as_chunks().0.chunks(32).skip(first).step_by(PASSES).flatten();
        (0..PASSES).flat_map(pass).filter(|slot| is_used(slot))
    }

    fn for_each(&self, visit: &mut impl FnMut(&[u64], Knowledge) -> Result<()>) -> Result<()> {
        self.scattered().try_for_each(|slot| {
            let (key, code) = (key_in(slot), slot[N - 1].load(Relaxed) & CODE_MASK);
            if code == ELSEWHERE { Ok(()) } else { visit(unfilled(&key), decode(code)) }
        })
    }
}

/// The code of a key, if its probe ends within these slots, and otherwise [`ELSEWHERE`]. A branch on the slot at
/// which it ends could not be predicted.
#[inline(always)]
fn code_in<const N: usize>(slots: &[AtomicU64], key: [u64; N]) -> u64 {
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

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn it_keeps_what_a_map_would() {
        let mut rng = fastrand::Rng::with_seed(5);
        let (mut hashed, mut model) = (Hashed::default(), HashMap::<Vec<u64>, Knowledge>::new());
        for _ in 0..20_000 {
            let mut word = || [0, 1, FILLER - 1, FILLER, u64::MAX, rng.u64(..12)][rng.usize(..6)];
            let key: Vec<u64> = (0..word() % 6).map(|_| word()).collect();
            let value = hash(key.iter().copied()) % 3 * 20_000 + 15;
            let fact = if rng.bool() {
                Knowledge::exactly(value)
            } else {
                Knowledge::default().excluding(rng.u64(..15))
            };
            assert_eq!(hashed.get(&key), model.get(&key).copied().unwrap_or_default());
            hashed.add(&key, fact).unwrap();
            let known = model.entry(key).or_default();
            *known = known.and(fact);
        }
        let mut listed = HashMap::new();
        hashed.for_each(|key, known| Ok(_ = listed.insert(key.to_vec(), known))).unwrap();
        assert_eq!(listed, model);

        hashed.retain(|key| key[0] % 2 == 0);
        for (key, &known) in &model {
            let is_kept = key.first().is_none_or(|first| first % 2 == 0);
            assert!(hashed.get(key) == known || !is_kept && hashed.get(key) == Knowledge::default());
        }
        assert!(hashed.len() < listed.len());
    }

    #[test]
    fn threads_that_add_at_once_lose_and_confuse_nothing() {
        let key = |n: u64| [n, n ^ 5, 7][..1 + n as usize % 3].to_vec();
        let mut hashed = Hashed::default();
        (0..60_000).for_each(|n| hashed.add(&key(n), Knowledge::exactly(n % 999)).unwrap());
        std::thread::scope(|scope| {
            for mut copy in [hashed.clone(), hashed.clone(), hashed.clone()] {
                let mut add = move |n| copy.add_at_once(&key(n), Knowledge::exactly(n % 999));
                scope.spawn(move || (60_000..80_000).for_each(|n| assert!(add(n))));
            }
        });
        (0..80_000).for_each(|n| assert_eq!(hashed.get(&key(n)).value(), Some(n % 999)));
    }
}
