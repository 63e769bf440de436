//! Parsing many short numbers of the input before they are asked for. One at a time, each would have to wait
//! for the length of the one before.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::input::spelt;

const WINDOW: usize = 64;
const MOST_WINDOWS: usize = 32;
const MOST_NUMBERS: usize = MOST_WINDOWS * WINDOW / 2;
/// Unlike a space or a line feed, a digit has this bit.
const DIGIT_BITS: u64 = 0x1010_1010_1010_1010;

#[derive(Default)]
pub struct NumbersAhead {
    numbers: Vec<u64>,
    /// Where each ends, in bytes from the start of the first.
    ends: Vec<u16>,
    count: usize,
    taken: usize,
    /// How many numbers in a row have been read. The look ahead grows with it, so little is ever wasted.
    streak: usize,
}

impl NumbersAhead {
    #[inline(always)]
    pub fn take(&mut self) -> Option<i64> {
        let number = self.numbers.get(self.taken).filter(|_| self.taken < self.count)?;
        self.taken += 1;
        Some(*number as i64)
    }

    /// Forgets the numbers, and returns the bytes that those taken have used.
    #[inline]
    pub fn settle(&mut self) -> usize {
        let (taken, count) = (std::mem::take(&mut self.taken), std::mem::take(&mut self.count));
        self.streak = if taken < count { 0 } else { self.streak + taken };
        taken.checked_sub(1).map_or(0, |last| self.ends[last].into())
    }

    /// For when a number that ends at `start` has been read in another way. It stops before anything but
    /// spaces, line feeds and numbers of up to seven digits.
    #[inline]
    pub fn parse(&mut self, bytes: &[u8], start: usize) {
        self.streak += 1;
        let windows = (self.streak / WINDOW).min(MOST_WINDOWS);
        if windows > 0 && start >= 8 {
            self.numbers.resize(MOST_NUMBERS, 0);
            self.ends.resize(MOST_NUMBERS, 0);
            let (numbers, ends) = (&mut self.numbers[..MOST_NUMBERS], &mut self.ends[..MOST_NUMBERS]);
            self.count = dispatch!(Level::new(), simd => {
                let count = find(simd, &bytes[start - 8..], windows, numbers, ends);
                numbers[..count].iter_mut().for_each(|word| *word = trailing_number(*word));
                count
            });
            self.streak *= usize::from(self.count >= 4);
        }
    }
}

/// Writes the last eight bytes of each number. The text starts after eight bytes that have been read.
#[inline(always)]
fn find<S: Simd>(simd: S, text: &[u8], windows: usize, words: &mut [u64], ends: &mut [u16]) -> usize {
    let (mut count, mut after_digit) = (0, 0);
    for at in (0..windows).map(|window| window * WINDOW) {
        let Some(text) = text[at..].first_chunk::<{ 8 + WINDOW }>() else { break };
        let bytes = u8x64::from_slice(simd, &text[8..]);
        let digits = (bytes - b'0').simd_lt(10).to_bitmask();
        if digits | bytes.simd_eq(b'\n').to_bitmask() | bytes.simd_eq(b' ').to_bitmask() != u64::MAX {
            break;
        }
        let mut beyond = !digits & (digits << 1 | after_digit);
        while beyond != 0 {
            let end = beyond.trailing_zeros() as usize;
            let word = text[end..].first_chunk().copied().map(u64::from_le_bytes);
            let Some(word) = word.filter(|word| !word & DIGIT_BITS != 0) else { return count };
            (words[count], ends[count]) = (word, (at + end) as u16);
            (count, beyond) = (count + 1, beyond & (beyond - 1));
        }
        after_digit = digits >> 63;
    }
    count
}

/// The number that the last of eight digits, spaces and line feeds spell.
#[inline(always)]
fn trailing_number(word: u64) -> u64 {
    let earlier = [8, 16, 32].iter().fold(!word & DIGIT_BITS, |marks, shift| marks | marks >> shift);
    let kept = earlier ^ DIGIT_BITS;
    spelt(word & (kept - (kept >> 4))) as u64
}
