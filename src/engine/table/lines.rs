//! Incremental mex. Many cells run a loop over nearly the same options: a row, a diagonal, a sliding
//! window. Each such line keeps the values of the turns that it last covered, and the rule runs only
//! the turns that have come or gone.
//!
//! A loop's body depends on the turn only through some affine forms, and on a few other numbers. Two
//! loops are on the same line if one is the other shifted by whole turns.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{GREATEST_VALUE, Table};
use crate::error::Result;
use crate::limits;

/// The lines of one loop may take this many words, beyond one for every other cell of the table.
const SPARE_WORDS: u64 = 1 << 20;
/// What a line takes before it has any values.
const WORDS_PER_LINE: u64 = 24;

#[derive(Default)]
pub struct Lines {
    loops: Vec<Loop>,
    /// The loop and the line that are being brought up to date.
    open: (usize, usize),
    /// The turn of the open line that is the rule's first.
    origin: i64,
    /// The turns still to run: two ranges to add and two to remove.
    turns: [Range<i64>; 4],
    removing: bool,
    /// The values that lines have given the current cell. Every word before `full` is all ones.
    union: Vec<u64>,
    full: usize,
}

/// One loop in the rule.
#[derive(Default)]
struct Loop {
    places: HashMap<SmallVec<[i64; 8]>, usize>,
    lines: Vec<Line>,
    /// Turns have had to be removed, so its lines count their values.
    slides: bool,
    /// How many more times a line was started afresh than was reused.
    misses: i64,
    words: u64,
    abandoned: bool,
}

#[derive(Default)]
struct Line {
    /// Empty while it is being changed, since the rule may stop at any turn.
    turns: Range<i64>,
    /// What `turns` will be.
    target: Range<i64>,
    values: Vec<u64>,
    counts: Vec<u32>,
    /// Every word of `values` before this is all ones.
    full: usize,
}

impl Table {
    /// Starts on a loop of `count` turns. `forms` has each affine form at the first turn and the second, and
    /// `others` whatever else the body reads. False if the loop should simply be run.
    #[inline]
    pub fn open_line(&mut self, number: usize, forms: &[[i64; 2]], others: &[i64], count: i64) -> bool {
        let (cells, lines) = (&self.cells, &mut self.lines);
        if number >= lines.loops.len() {
            lines.loops.resize_with(number + 1, Loop::default);
        }
        let this = &mut lines.loops[number];
        let Some(origin) = origin(forms).filter(|_| !this.abandoned) else { return false };
        let mut key: SmallVec<[i64; 8]> = SmallVec::from_slice(others);
        for &[first, second] in forms {
            let slope = second.wrapping_sub(first);
            key.push(slope);
            key.push(first.wrapping_sub(origin.wrapping_mul(slope)));
        }
        let index = match this.places.get(&key) {
            Some(&index) => index,
            None => this.add_line(key),
        };
        let (line, new) = (&mut this.lines[index], origin..origin + count);
        let mut old = std::mem::take(&mut line.turns);
        let shrinks = new.start > old.start || new.end < old.end;
        let changes = new.start.abs_diff(old.start) + new.end.abs_diff(old.end);
        let near = !old.is_empty() && changes <= count as u64 / 2;
        this.misses += if near { -1 } else { 1 };
        if !near || shrinks && line.counts.is_empty() {
            this.slides |= near;
            line.values.fill(0);
            line.counts.fill(0);
            line.counts.resize(line.counts.len().max(this.slides.into()), 0);
            (line.full, old) = (0, new.start..new.start);
        }
        let patience = if cells.extents().len() == 1 { 64 } else { 64 + cells.count() / 16 };
        if this.misses > patience as i64 || this.words > SPARE_WORDS + cells.count() / 2 {
            *this = Loop { abandoned: true, ..Loop::default() };
            return false;
        }
        lines.turns = [new.start..old.start, old.end..new.end, old.start..new.start, new.end..old.end];
        (line.target, lines.open, lines.origin) = (new, (number, index), origin);
        true
    }

    /// The next turn of the open line to run, counted from the rule's first. At the end it marks the line's values.
    #[inline]
    pub fn next_turn(&mut self) -> Option<i64> {
        let lines = &mut self.lines;
        for (which, turns) in lines.turns.iter_mut().enumerate() {
            if let Some(turn) = turns.next() {
                lines.removing = which >= 2;
                return Some(turn - lines.origin);
            }
        }
        let line = &mut lines.loops[lines.open.0].lines[lines.open.1];
        line.turns = line.target.clone();
        if self.cells.width.marks_in_register() {
            self.swept |= line.values.first().map_or(0, |values| values << 1);
            return None;
        }
        while line.values.get(line.full) == Some(&u64::MAX) {
            line.full += 1;
        }
        let words = self.bound as usize / 64 + 1;
        lines.union.resize(words, 0);
        if std::mem::replace(&mut self.swept, 1) == 0 {
            lines.full = line.full.min(words);
            lines.union[lines.full..].fill(0);
        }
        lines.full = lines.full.max(line.full).min(words);
        lines
            .union
            .iter_mut()
            .zip(&line.values)
            .skip(lines.full)
            .for_each(|(union, values)| *union |= values);
        None
    }

    /// The mex of the values that lines have given and those that the rule has marked, or else the bound.
    #[inline]
    pub fn swept_mex(&self) -> u64 {
        for (word, &values) in self.lines.union.iter().enumerate().skip(self.lines.full) {
            let mut missing = !values;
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
        let this = &mut self.loops[self.open.0];
        let (line, value) = (&mut this.lines[self.open.1], value as usize);
        let counted = !line.counts.is_empty();
        if value / 64 >= line.values.len() || counted && value >= line.counts.len() {
            this.words += line.make_room(value)?;
        }
        if self.removing {
            line.counts[value] -= 1;
            if line.counts[value] == 0 {
                line.values[value / 64] &= !(1 << (value % 64));
                line.full = line.full.min(value / 64);
            }
            return Ok(());
        }
        if counted {
            line.counts[value] += 1;
        }
        line.values[value / 64] |= 1 << (value % 64);
        Ok(())
    }
}

impl Loop {
    #[cold]
    fn add_line(&mut self, key: SmallVec<[i64; 8]>) -> usize {
        self.words += WORDS_PER_LINE;
        self.places.insert(key, self.lines.len());
        self.lines.push(Line::default());
        self.lines.len() - 1
    }
}

impl Line {
    /// Returns how many words it added.
    #[cold]
    fn make_room(&mut self, value: usize) -> Result<u64> {
        let before = self.values.len() + self.counts.len() / 2;
        let words = self.values.len().max(value / 64 + 1);
        let counts = if self.counts.is_empty() { 0 } else { 64 * words };
        limits::reserve(8 * (words + counts / 2 - before) as u64)?;
        self.values.resize(words, 0);
        self.counts.resize(counts, 0);
        Ok((words + counts / 2 - before) as u64)
    }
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
