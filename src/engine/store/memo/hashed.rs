//! What is known of positions with any keys, in a table for each length. Keys are compared in full.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::slots::{
    BUCKET, ELSEWHERE, FILLER, Slots, Words, code_in, decode, encode, hash, short_hash, zeros,
};
use crate::base::error::Result;
use crate::base::prefetch::prefetch;
use crate::engine::game::{Key, Knowledge};

const OFFSET_MASK: u64 = (1 << 36) - 1;
const SMALL: u64 = 1 << 12;

#[derive(Clone, Default)]
pub struct Hashed {
    one: Slots<1>,
    two: Slots<2>,
    three: Slots<3>,
    /// Keys of four or five words that start with three small ones, as that of a Grid of up to 128 cells does.
    squeezed: Slots<3>,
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
    ($given:expr, [$one:expr, $two:expr, $three:expr, $squeezed:expr], |$slots:ident, $key:ident| $short:expr, $long:expr) => {
        match *$given {
            [a] if a < FILLER => by_length!(@ $one, [a], $slots, $key, $short),
            [a] => by_length!(@ $two, [a, FILLER], $slots, $key, $short),
            [a, b] if b < FILLER => by_length!(@ $two, [a, b], $slots, $key, $short),
            [a, b] => by_length!(@ $three, [a, b, FILLER], $slots, $key, $short),
            [a, b, c] if c < FILLER => by_length!(@ $three, [a, b, c], $slots, $key, $short),
            [a, b, c, d] if a | b | c < SMALL => by_length!(@ $squeezed, [d, 0, squeeze(4, a, b, c)], $slots, $key, $short),
            [a, b, c, d, e] if a | b | c < SMALL => by_length!(@ $squeezed, [d, e, squeeze(5, a, b, c)], $slots, $key, $short),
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
        match by_length!(
            key,
            [&self.one, &self.two, &self.three, &self.squeezed],
            |slots, key| slots.code(key),
            ELSEWHERE
        ) {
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
            [&self.one, &self.two, &self.three, &self.squeezed],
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
            [&mut self.one, &mut self.two, &mut self.three, &mut self.squeezed],
            |slots, key| slots.add(key, code),
            self.add_long(key, knowledge)
        )
    }

    /// As `add`, for a copy that shares large tables with other threads. It is false if that needs the original,
    /// which must [`Hashed::catch_up`] every [`UNCOUNTED`](super::slots::UNCOUNTED) times.
    #[inline]
    pub fn add_at_once(&mut self, key: &[u64], knowledge: Knowledge) -> bool {
        let code = encode(knowledge);
        code != ELSEWHERE
            && by_length!(
                key,
                [&mut self.one, &mut self.two, &mut self.three, &mut self.squeezed],
                |slots, key| slots.add_at_once(key, code),
                false
            )
    }

    /// Counts what a copy has added at once, and makes room for more.
    pub fn catch_up(&mut self, copy: &mut Hashed) -> Result<()> {
        self.one.catch_up(&mut copy.one)?;
        self.two.catch_up(&mut copy.two)?;
        self.three.catch_up(&mut copy.three)?;
        self.squeezed.catch_up(&mut copy.squeezed)
    }

    /// Forgets the short keys that are not to be kept. No other thread may have the tables.
    pub fn retain(&mut self, mut keep: impl FnMut(&[u64]) -> bool) {
        self.one.retain(&mut keep);
        self.two.retain(&mut keep);
        self.three.retain(&mut keep);
        self.squeezed.retain(&mut |key| keep(&unsqueezed(key)));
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
        self.one.len + self.two.len + self.three.len + self.squeezed.len + self.long.len
    }

    pub fn shares_tables(&self, other: &Hashed) -> bool {
        let tables = |of: &Hashed| {
            [&of.one.words, &of.two.words, &of.three.words, &of.squeezed.words, &of.long.words, &of.arena]
                .map(|words| words.as_ptr())
        };
        tables(self) == tables(other)
    }

    pub fn for_each(&self, mut visit: impl FnMut(&[u64], Knowledge) -> Result<()>) -> Result<()> {
        self.one.for_each(&mut visit)?;
        self.two.for_each(&mut visit)?;
        self.three.for_each(&mut visit)?;
        self.squeezed.for_each(&mut |key, known| visit(&unsqueezed(key), known))?;
        self.long.scattered().try_for_each(|[reference, known]| {
            let key: Key = stored(&self.arena, reference.load(Relaxed)).collect();
            visit(&key, Knowledge(known.load(Relaxed)))
        })
    }
}

/// A key's length and its first three words, as the digits of one word.
#[inline(always)]
fn squeeze(len: u64, a: u64, b: u64, c: u64) -> u64 {
    ((len * SMALL + a) * SMALL + b) * SMALL + c
}

fn unsqueezed(key: &[u64]) -> Key {
    let [len, a, b, c] = [3, 2, 1, 0].map(|place| key[2] / SMALL.pow(place) % SMALL);
    Key::from_slice(&[a, b, c, key[0], key[1]][..len as usize])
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
            let key: Vec<u64> = (0..word() % 7).map(|_| word()).collect();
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
