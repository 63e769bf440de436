//! Incremental mex. Many cells run a loop over nearly the same options: a row, a diagonal, a sliding
//! window. Each such line keeps the values of the turns that it last covered, and the rule runs only
//! the turns that have come or gone.
//!
//! A loop's body depends on the turn only through some affine forms, and on a few other numbers. Two
//! loops are on the same line if one is the other shifted by whole turns.

use std::ops::Range;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Cells, GREATEST_VALUE, Step, Table};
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
    /// The turns that it covers once the rule has run the current one.
    covered: Range<i64>,
    /// The current turn is one that has gone.
    removing: bool,
    /// The values that lines have given the current cell. Every word before `full` stands for all ones, and
    /// every word from `used` on for 0.
    union: Vec<u64>,
    full: usize,
    used: usize,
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
    /// `others` whatever else the body reads.
    #[inline(always)]
    pub fn open_line(&mut self, number: usize, forms: &[[i64; 2]], others: &[i64], count: i64) -> Step {
        let lines = &mut self.lines;
        if number >= lines.loops.len() {
            lines.add_loops(number);
        }
        let this = &mut lines.loops[number];
        let Some(origin) = origin(forms).filter(|_| !this.abandoned) else { return Step::Declined };
        this.find(forms, origin, others);
        let (old, new) = (std::mem::take(&mut this.lines[this.latest].turns), origin..origin + count);
        let near =
            !old.is_empty() && new.start.abs_diff(old.start) + new.end.abs_diff(old.end) <= count as u64 / 2;
        let shrinks = new.start > old.start || new.end < old.end;
        this.misses += if near { -1 } else { 1 };
        (lines.covered, lines.open) = (old, number);
        if !near || shrinks && !this.slides {
            if !this.restart(near, &self.cells) {
                return Step::Declined;
            }
            lines.covered = new.start..new.start;
        }
        lines.target = new;
        self.next_turn()
    }

    /// Takes the values of the options in the turn that the rule has run. A greater one than any cell's is none.
    #[inline(always)]
    pub fn end_turn(&mut self, values: &[u64]) -> Result<Step> {
        for &value in values.iter().filter(|&&value| value <= GREATEST_VALUE) {
            self.lines.record(value)?;
        }
        Ok(self.next_turn())
    }

    #[inline(always)]
    fn next_turn(&mut self) -> Step {
        let Lines { covered, target, removing, .. } = &mut self.lines;
        *removing = covered.end >= target.end && covered.start <= target.start;
        let turn = if covered.end < target.end {
            covered.end += 1;
            covered.end - 1
        } else if covered.start > target.start {
            covered.start -= 1;
            covered.start
        } else if covered.start < target.start {
            covered.start += 1;
            covered.start - 1
        } else if covered.end > target.end {
            covered.end -= 1;
            covered.end
        } else {
            self.close_line();
            return Step::Swept;
        };
        Step::Run(turn - target.start)
    }

    /// Marks the values of the line, which is up to date.
    #[inline(always)]
    fn close_line(&mut self) {
        let lines = &mut self.lines;
        let this = &mut lines.loops[lines.open];
        let (line, values) =
            (&mut this.lines[this.latest], share(&mut this.values, this.latest, this.words_per_line));
        line.turns = lines.target.clone();
        if self.cells.width.marks_in_register() {
            self.swept |= values.first().map_or(0, |values| values << 1);
            return;
        }
        while values.get(line.full as usize) == Some(&u64::MAX) {
            line.full += 1;
        }
        if std::mem::replace(&mut self.swept, 1) == 0 {
            (lines.full, lines.used) = (0, 0);
        }
        if lines.union.len() < values.len() {
            lines.union.resize(values.len(), 0);
        }
        lines.full = lines.full.max(line.full as usize);
        for (word, (union, values)) in lines.union.iter_mut().zip(&*values).enumerate().skip(lines.full) {
            *union = values | if word < lines.used { *union } else { 0 };
        }
        lines.used = lines.used.max(values.len());
    }

    /// The mex of the values that lines have given and those that the rule has marked, or else the bound.
    #[inline]
    pub fn swept_mex(&self) -> u64 {
        let Lines { union, full, used, .. } = &self.lines;
        let mut word = *full;
        loop {
            let mut missing = if word < *used { !union[word] } else { u64::MAX };
            while missing != 0 {
                let value = 64 * word as u64 + u64::from(missing.trailing_zeros());
                if value >= self.bound || self.mark_bytes[value as usize + 1] != self.stamp as u8 {
                    return value;
                }
                missing &= missing - 1;
            }
            word += 1;
        }
    }
}

impl Lines {
    #[cold]
    fn add_loops(&mut self, number: usize) {
        self.loops.resize_with(number + 1, Loop::default);
    }

    #[inline(always)]
    fn record(&mut self, value: u64) -> Result<()> {
        let (this, word, bit) = (&mut self.loops[self.open], value as usize / 64, 1 << (value % 64));
        if word >= this.words_per_line {
            this.widen(word + 1)?;
        }
        let start = this.latest * this.words_per_line;
        if !self.removing {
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
    /// Makes the line that a loop is on the latest. Its key is the slope of each form and its value at turn 0 of
    /// the line, and then the other numbers.
    #[inline(always)]
    fn find(&mut self, forms: &[[i64; 2]], origin: i64, others: &[i64]) {
        let on_line = |&[first, second]: &[i64; 2]| {
            let slope = second.wrapping_sub(first);
            [slope, first.wrapping_sub(origin.wrapping_mul(slope))]
        };
        let len = 2 * forms.len() + others.len();
        if let Some(predicted) = self.lines.get(self.latest).map(|line| line.next as usize) {
            let (pairs, rest) = share(&mut self.keys, predicted, len).split_at(2 * forms.len());
            if pairs.as_chunks().0.iter().zip(forms).all(|(pair, form)| *pair == on_line(form))
                && rest.iter().zip(others).all(|(a, b)| a == b)
            {
                self.latest = predicted;
                return;
            }
        }
        self.look_up(&mut forms.iter().flat_map(on_line).chain(others.iter().copied()));
    }

    #[inline(never)]
    fn look_up(&mut self, key: &mut dyn Iterator<Item = i64>) {
        let key = &key.collect::<SmallVec<[i64; LONGEST_KEY]>>()[..];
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

    /// Empties the latest line. To start counting, it has to empty them all. False if lines do not pay.
    #[cold]
    fn restart(&mut self, start_counting: bool, cells: &Cells) -> bool {
        let patience = if cells.extents().len() == 1 { 64 } else { 64 + cells.count() / 16 };
        if self.misses > patience as i64 || self.words() > SPARE_WORDS + cells.count() / 2 {
            *self = Loop { abandoned: true, ..Loop::default() };
            return false;
        }
        if start_counting {
            self.slides = true;
            self.lines.iter_mut().for_each(|line| line.turns = 0..0);
            self.size_shares();
        }
        self.lines[self.latest].full = 0;
        share(&mut self.values, self.latest, self.words_per_line).fill(0);
        share(&mut self.counts, self.latest, if self.slides { 64 * self.words_per_line } else { 0 }).fill(0);
        true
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
