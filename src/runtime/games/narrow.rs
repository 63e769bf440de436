//! When to run a rule in the form that `codegen::lower::narrow` compiles, and what to pass it.
//!
//! That form is given a *frame*: a word that it sets if it bails out, then a copy of the key, then padding.

use std::cell::Cell;

use crate::runtime::keys::GREATEST_NARROW;

/// There is a form for lists shorter than 16, and for each of the next powers of two.
pub const FORMS: usize = 5;
pub const LONGEST_KEY: usize = 64;
pub const FRAME_WORDS: usize = 1 + LONGEST_KEY + 2 * room(FORMS - 1) as usize / 8;
pub const LENGTH_BITS: i64 = 16;
/// The work that lists of one size must have taken before their form is compiled.
const WORTH_COMPILING: u64 = crate::base::limits::warm_up(1 << 18);
/// A form is given up when its bail-outs, each counted as this many successes, are this far ahead.
const BAIL_COST: u32 = 8;
const PATIENCE: u32 = 1 << 12;

pub const fn room(form: usize) -> u32 {
    16 << form
}

/// The argument for a list that starts at this word of the key.
pub fn place(word: usize, len: usize) -> u64 {
    (8 * (1 + word) as u64) << LENGTH_BITS | len as u64
}

/// The length of the list that `key` starts with, if it has a byte for each item.
#[inline]
pub fn length(key: &[u64]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    for (index, &word) in key.iter().enumerate() {
        if ((word & (0x7f * ONES)) + (0xfe - GREATEST_NARROW) * ONES) & word & (0x80 * ONES) != 0 {
            return None;
        }
        if word >> 56 == 0 {
            return Some(8 * index + 8 - word.leading_zeros() as usize / 8);
        }
    }
    None
}

/// How the forms of one game have fared.
#[derive(Default)]
pub struct Forms {
    /// What positions have cost that the form would suit best, until that is enough.
    work: [Cell<u64>; FORMS],
    /// Those before this one have been given up.
    first: Cell<usize>,
    debt: Cell<u32>,
}

impl Forms {
    /// The form that suits lists up to this length best.
    #[inline]
    pub fn best(&self, longest: usize) -> usize {
        ((longest | 15).ilog2() as usize - 3).max(self.first.get())
    }

    /// The first form from `best` on that is worth compiling.
    #[inline]
    pub fn earned(&self, best: usize) -> Option<usize> {
        (best..FORMS).find(|&form| self.work[form].get() >= WORTH_COMPILING)
    }

    pub fn credit(&self, form: usize, work: u64) {
        self.work.get(form).into_iter().for_each(|total| total.set(total.get().saturating_add(work)));
    }

    #[inline]
    pub fn note_run(&self, form: usize, bailed: bool) {
        self.debt.set(if bailed { self.debt.get() + BAIL_COST } else { self.debt.get().saturating_sub(1) });
        if self.debt.get() > PATIENCE {
            self.first.set(form + 1);
            self.debt.set(0);
        }
    }
}
