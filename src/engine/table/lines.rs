//! Incremental mex. Many cells run a loop over nearly the same options: a row, a diagonal, a sliding
//! window. Each such line keeps the values of the turns that it last covered, and the rule runs only
//! the turns that have come or gone.
//!
//! A loop's body depends on the turn only through some affine forms, and on a few other numbers. Two
//! loops are on the same line if one is the other shifted by whole turns.

use std::ops::Range;

use hashbrown::HashTable;

use super::{GREATEST_VALUE, Table};
use crate::engine::memo::hash;
use crate::error::Result;
use crate::limits;

/// The lines of one loop may take this many words, beyond one for every other cell of the table.
const SPARE_WORDS: u64 = 1 << 20;
/// The most numbers that may identify a line.
pub const LONGEST_KEY: usize = 16;

#[derive(Default)]
pub struct Lines {
    loops: Vec<Loop>,
    /// The loop whose latest line is being brought up to date.
    open: usize,
    /// The turns that it will cover.
    target: Range<i64>,
    /// The turns still to run: two ranges to add, then two to remove.
    turns: [Range<i64>; 4],
    stage: usize,
    /// The values that lines have given the current cell. Every word before `full` is all ones.
    union: Vec<u64>,
    full: usize,
}

/// One loop in the rule. Each of its lines has an equal share of `keys`, `values` and `counts`.
#[derive(Default)]
struct Loop {
    lines: Vec<Line>,
    keys: Vec<i64>,
    values: Vec<u64>,
    /// How often each value occurs. Kept only once turns have had to be removed.
    counts: Vec<u32>,
    words_per_line: usize,
    slides: bool,
    places: HashTable<u32>,
    latest: usize,
    /// How many more times a line was started afresh than was reused.
    misses: i64,
    abandoned: bool,
}

#[derive(Clone, Default)]
struct Line {
    /// Empty while it is being changed, since the rule may stop at any turn.
    turns: Range<i64>,
    /// Every word of its values before this is all ones.
    full: u32,
    /// The line that was opened after this one, as it probably will be again.
    next: u32,
}

impl Table {
    /// Starts on a loop of `count` turns. `forms` has each affine form at the first turn and the second, and
    /// `others` whatever else the body reads. False if the loop should simply be run.
    #[inline]
    pub fn open_line(&mut self, number: usize, forms: &[[i64; 2]], others: &[i64], count: i64) -> bool {
        let lines = &mut self.lines;
        if number >= lines.loops.len() {
            lines.loops.resize_with(number + 1, Loop::default);
        }
        let this = &mut lines.loops[number];
        let Some(origin) = origin(forms).filter(|_| !this.abandoned) else { return false };
        let mut key = [0; LONGEST_KEY];
        for (pair, &[first, second]) in key.as_chunks_mut().0.iter_mut().zip(forms) {
            let slope = second.wrapping_sub(first);
            *pair = [slope, first.wrapping_sub(origin.wrapping_mul(slope))];
        }
        key[2 * forms.len()..].iter_mut().zip(others).for_each(|(word, &other)| *word = other);
        this.find(&key[..2 * forms.len() + others.len()]);

        let (mut old, new) = (std::mem::take(&mut this.lines[this.latest].turns), origin..origin + count);
        let near =
            !old.is_empty() && new.start.abs_diff(old.start) + new.end.abs_diff(old.end) <= count as u64 / 2;
        let shrinks = new.start > old.start || new.end < old.end;
        this.misses += if near { -1 } else { 1 };
        if !near || shrinks && !this.slides {
            let patience = if self.cells.extents().len() == 1 { 64 } else { 64 + self.cells.count() / 16 };
            if this.misses > patience as i64 || this.words() > SPARE_WORDS + self.cells.count() / 2 {
                *this = Loop { abandoned: true, ..Loop::default() };
                return false;
            }
            this.restart(near);
            old = new.start..new.start;
        }
        lines.turns = [old.end..new.end, new.start..old.start, old.start..new.start, new.end..old.end];
        (lines.target, lines.open, lines.stage) = (new, number, 0);
        true
    }

    /// The next turn of the open line to run, counted from the rule's first. At the end it marks the line's values.
    #[inline]
    pub fn next_turn(&mut self) -> Option<i64> {
        let lines = &mut self.lines;
        while let Some(turns) = lines.turns.get_mut(lines.stage) {
            match turns.next() {
                Some(turn) => return Some(turn - lines.target.start),
                None => lines.stage += 1,
            }
        }
        let this = &mut lines.loops[lines.open];
        let (line, values) =
            (&mut this.lines[this.latest], share(&mut this.values, this.latest, this.words_per_line));
        line.turns = lines.target.clone();
        if self.cells.width.marks_in_register() {
            self.swept |= values.first().map_or(0, |values| values << 1);
            return None;
        }
        while values.get(line.full as usize) == Some(&u64::MAX) {
            line.full += 1;
        }
        let words = self.bound as usize / 64 + 1;
        lines.union.resize(words, 0);
        let first = std::mem::replace(&mut self.swept, 1) == 0;
        lines.full = if first { line.full as usize } else { lines.full.max(line.full as usize) }.min(words);
        let kept = if first { 0 } else { u64::MAX };
        for word in lines.full..words {
            lines.union[word] = lines.union[word] & kept | values.get(word).unwrap_or(&0);
        }
        None
    }

    /// The mex of the values that lines have given and those that the rule has marked, or else the bound.
    #[inline]
    pub fn swept_mex(&self) -> u64 {
        for word in self.lines.full..self.lines.union.len() {
            let mut missing = !self.lines.union[word];
            while missing != 0 {
                let value = 64 * word as u64 + u64::from(missing.trailing_zeros());
                if value >= self.bound || self.mark_bytes[value as usize + 1] != self.stamp as u8 {
                    return value;
                }
                missing &= missing - 1;
            }
        }
        self.bound
    }
}

impl Lines {
    /// Takes the value of an option in the current turn.
    #[inline]
    pub fn record(&mut self, value: u64) -> Result<()> {
        if value > GREATEST_VALUE {
            return Ok(());
        }
        let (this, word, bit) = (&mut self.loops[self.open], value as usize / 64, 1 << (value % 64));
        if word >= this.words_per_line {
            this.widen(word + 1)?;
        }
        let start = this.latest * this.words_per_line;
        if self.stage < 2 {
            this.values[start + word] |= bit;
            this.counts.get_mut(64 * start + value as usize).into_iter().for_each(|count| *count += 1);
            return Ok(());
        }
        let (count, line) = (&mut this.counts[64 * start + value as usize], &mut this.lines[this.latest]);
        *count -= 1;
        if *count == 0 {
            this.values[start + word] &= !bit;
            line.full = line.full.min(word as u32);
        }
        Ok(())
    }
}

impl Loop {
    /// Makes the line with this key the latest.
    #[inline]
    fn find(&mut self, key: &[i64]) {
        let predicted = self.lines.get(self.latest).map(|line| line.next as usize);
        match predicted.filter(|&line| self.keys[line * key.len()..].iter().zip(key).all(|(a, b)| a == b)) {
            Some(line) => self.latest = line,
            None => self.look_up(key),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, key: &[i64]) {
        let key_of = |&line: &u32| &self.keys[line as usize * key.len()..][..key.len()];
        let hash = |key: &[i64]| hash(key.iter().map(|&word| word as u64));
        let found = self.places.entry(hash(key), |line| key_of(line) == key, |line| hash(key_of(line)));
        let line = *found.or_insert(self.lines.len() as u32).get();
        if line as usize == self.lines.len() {
            self.lines.push(Line::default());
            self.keys.extend_from_slice(key);
            self.size_shares();
        }
        self.lines[self.latest].next = line;
        self.latest = line as usize;
    }

    fn size_shares(&mut self) {
        self.values.resize(self.lines.len() * self.words_per_line, 0);
        self.counts.resize(if self.slides { 64 * self.values.len() } else { 0 }, 0);
    }

    /// Empties the latest line. To start counting, it has to empty them all.
    #[cold]
    fn restart(&mut self, start_counting: bool) {
        if start_counting {
            self.slides = true;
            self.lines.iter_mut().for_each(|line| line.turns = 0..0);
            self.size_shares();
        }
        self.lines[self.latest].full = 0;
        share(&mut self.values, self.latest, self.words_per_line).fill(0);
        share(&mut self.counts, self.latest, if self.slides { 64 * self.words_per_line } else { 0 }).fill(0);
    }

    #[cold]
    fn widen(&mut self, words: usize) -> Result<()> {
        let (old, new) = (self.words_per_line, words.max(self.words_per_line * 5 / 4));
        limits::reserve((self.lines.len() * new * if self.slides { 8 + 256 } else { 8 }) as u64)?;
        let (values, counts) = (std::mem::take(&mut self.values), std::mem::take(&mut self.counts));
        self.words_per_line = new;
        self.size_shares();
        spread(&values, old, &mut self.values, new);
        spread(&counts, 64 * old, &mut self.counts, 64 * new);
        Ok(())
    }

    fn words(&self) -> u64 {
        (4 * self.lines.len() + self.keys.len() + self.values.len() + self.counts.len() / 2) as u64
    }
}

#[inline]
fn share<T>(all: &mut [T], line: usize, size: usize) -> &mut [T] {
    &mut all[line * size..][..size]
}

/// Copies each share of `narrow` to the start of a larger share of `wide`.
fn spread<T: Copy>(narrow: &[T], size: usize, wide: &mut [T], wider: usize) {
    narrow
        .chunks(size.max(1))
        .zip(wide.chunks_mut(wider))
        .for_each(|(old, new)| new[..size].copy_from_slice(old));
}

/// Where the first turn lies on its line, by the first form that varies.
#[inline]
fn origin(forms: &[[i64; 2]]) -> Option<i64> {
    let &[first, second] = forms.iter().find(|[first, second]| first != second)?;
    let origin = match second.checked_sub(first)? {
        1 => first,
        -1 => first.checked_neg()?,
        slope => first.div_euclid(slope),
    };
    (origin.unsigned_abs() < 1 << 60).then_some(origin)
}
