//! Outcomes by rows of bits, of which only the stretch from the first lost position to the last is kept. So where
//! lost positions are rare, memory follows their number and not the size of the region.

use std::ops::Range;

use super::{Layout, Table};
use crate::base::arithmetic::low_bits;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::Region;

/// A script that scans a row is given this much of it as bytes.
const WINDOW: usize = 1 << 16;

pub struct LostRows {
    pub layout: Layout,
    rows: Vec<Row>,
    /// Each span has a zero word on either side.
    words: Vec<u64>,
    pub known: u64,
    /// The row that was stored last, and the number of words before its own.
    latest: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    /// No lane from this one on is known.
    end: u32,
    lost: Span,
    /// The lanes before `end` that are not known.
    unknown: Span,
}

/// `len` words of a row from its word `first` on, which are kept after the zero word at `place`.
#[derive(Clone, Copy, Default)]
struct Span {
    place: u32,
    first: u32,
    len: u32,
}

/// Some bits of a row. All others are 0.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// The index in the row of `padded[1]`.
    pub first: usize,
    /// The words, between two that are 0.
    pub padded: &'a [u64],
}

/// A whole row while it is worked on. Each plane has a zero word on either side.
#[derive(Default)]
pub struct RowBits {
    pub lost: Vec<u64>,
    pub unknown: Vec<u64>,
}

impl Bits<'_> {
    #[inline(always)]
    pub fn has(self, lane: usize) -> bool {
        self.padded
            .get((lane / 64 + 1).wrapping_sub(self.first))
            .is_some_and(|word| word >> (lane % 64) & 1 == 1)
    }

    /// The lanes outside which no bit is set.
    #[inline(always)]
    pub fn lanes(self) -> Range<usize> {
        64 * self.first..64 * (self.first + self.padded.len() - 2)
    }
}

impl LostRows {
    pub fn new(layout: Layout) -> Result<LostRows> {
        let mut new =
            LostRows { layout: layout.clone(), rows: Vec::new(), words: vec![0, 0], known: 0, latest: None };
        new.extend(layout).map(|()| new)
    }

    /// The layout must [extend](Layout::extends) the present one.
    pub fn extend(&mut self, layout: Layout) -> Result<()> {
        let rows = layout.cells() / layout.lanes() as u64;
        limits::reserve((rows - self.rows.len() as u64).saturating_mul(size_of::<Row>() as u64))?;
        self.layout = layout;
        Ok(())
    }

    /// Nothing is known of any row from this one on.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// A row's lost lanes, its unknown ones, and the lane from which on all are unknown.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (Bits<'_>, Bits<'_>, usize) {
        let Row { end, lost, unknown } = self.rows.get(row).copied().unwrap_or_default();
        let bits = |span: Span| Bits {
            first: span.first as usize,
            padded: &self.words[span.place as usize..][..span.len as usize + 2],
        };
        (bits(lost), bits(unknown), end as usize)
    }

    /// Whether the position in a cell is lost, if that is known.
    #[inline]
    pub fn is_lost(&self, row: usize, lane: usize) -> Option<bool> {
        let (lost, unknown, end) = self.row(row);
        (lane < end && !unknown.has(lane)).then(|| lost.has(lane))
    }

    #[inline(never)]
    pub fn get(&self, key: &[u64]) -> Option<bool> {
        let (cell, lanes) = (self.layout.cell_of_key(key)?, self.layout.lanes());
        self.is_lost(cell / lanes, cell % lanes)
    }

    pub fn load(&self, row: usize, into: &mut RowBits) {
        self.load_words(row, 0..self.layout.lanes().div_ceil(64), into);
    }

    fn load_words(&self, row: usize, words: Range<usize>, into: &mut RowBits) {
        let (lost, unknown, end) = self.row(row);
        for (plane, bits) in [(&mut into.lost, lost), (&mut into.unknown, unknown)] {
            plane.clear();
            plane.resize(words.len() + 2, 0);
            let kept = words.start.max(bits.first)..words.end.min(bits.lanes().end / 64);
            if !kept.is_empty() {
                plane[1 + kept.start - words.start..][..kept.len()]
                    .copy_from_slice(&bits.padded[1 + kept.start - bits.first..][..kept.len()]);
            }
        }
        for (word, index) in
            into.unknown[1..].iter_mut().zip(words.clone()).skip((end / 64).saturating_sub(words.start))
        {
            *word |= !low_bits(end.saturating_sub(64 * index));
        }
    }

    /// Replaces a row. Lanes past the layout's must be unknown.
    pub fn store(&mut self, row: usize, bits: &RowBits) -> Result<()> {
        let words = bits.lost.len() - 2;
        let (lost, unknown) = (&bits.lost[1..=words], &bits.unknown[1..=words]);
        let last = unknown.iter().rposition(|&word| word != u64::MAX);
        let end = last.map_or(0, |last| 64 * (last + 1) - unknown[last].leading_ones() as usize);
        limits::spend(16 + words as u64)?;
        if self.words.len() + 2 * words > u32::MAX as usize - 4 {
            return Err(crate::base::error::Error::limit("there are too many lost positions to keep"));
        }
        self.rows.resize(self.rows.len().max(row + 1), Row::default());
        let before = self.latest.filter(|latest| latest.0 == row).map_or(self.words.len(), |latest| latest.1);
        self.words.truncate(before);
        self.latest = Some((row, before));
        let before_end = |index: usize| unknown[index] & low_bits(end - 64 * index);
        let (lost, unknown) = (self.add(words, |index| lost[index]), self.add(end.div_ceil(64), before_end));
        self.known += end.saturating_sub(self.rows[row].end as usize) as u64;
        self.rows[row] = Row { end: end as u32, lost, unknown };
        Ok(())
    }

    /// Frees the words of rows that have been replaced.
    pub fn compact(&mut self) -> Result<()> {
        let (mut new, mut bits) = (LostRows::new(self.layout.clone())?, RowBits::default());
        for row in 0..self.rows() {
            self.load(row, &mut bits);
            new.store(row, &bits)?;
        }
        *self = new;
        Ok(())
    }

    fn add(&mut self, count: usize, word: impl Fn(usize) -> u64) -> Span {
        let Some(first) = (0..count).find(|&index| word(index) != 0) else { return Span::default() };
        let end = (first..count).rfind(|&index| word(index) != 0).map_or(first, |last| last + 1);
        let span =
            Span { place: self.words.len() as u32 - 1, first: first as u32, len: (end - first) as u32 };
        self.words.extend((first..end).map(word).chain([0]));
        span
    }

    /// The stretch of a row around a position as a table, unless rows do not lie along an axis.
    pub fn window(&self, key: &[u64]) -> Result<Option<Table>> {
        let (layout, lanes) = (&self.layout, self.layout.lanes());
        let Some(cell) = layout.cell_of_key(key).filter(|_| !layout.coordinates[0].0.is_skewed()) else {
            return Ok(None);
        };
        let (row, start) = (cell / lanes, cell % lanes / WINDOW * WINDOW);
        let end = lanes.min(start + WINDOW);
        let region =
            Region::of(&layout.point_at(row, start)).union(&Region::of(&layout.point_at(row, end - 1)));
        let (mut table, mut bits) = (Table::new(layout.over(region), 1)?, RowBits::default());
        self.load_words(row, start / 64..end.div_ceil(64), &mut bits);
        bits.write_codes(0, table.bytes_mut());
        Ok(Some(table))
    }
}

impl RowBits {
    /// Writes the codes of the lanes that are known, from `start` on, which is the first of a word.
    pub fn write_codes(&self, start: usize, codes: &mut [u8]) {
        let words = self.lost[1 + start / 64..].iter().zip(&self.unknown[1 + start / 64..]);
        crate::base::simd::with_vectors!(simd => for (codes, (&lost, &unknown)) in codes.chunks_mut(64).zip(words) {
            use fearless_simd::prelude::*;
            let [lost, unknown] = [lost, unknown].map(|bits| fearless_simd::mask8x64::from_bitmask(simd, bits));
            let [none, one, two] = [0, 1, 2].map(|code| fearless_simd::u8x64::splat(simd, code));
            let new = unknown.select(none, lost.select(one, two));
            match codes.as_mut_array::<64>() {
                Some(codes) => (new | fearless_simd::u8x64::from_slice(simd, codes)).store_slice(codes),
                None => codes.iter_mut().zip(new.as_slice()).for_each(|(code, new)| *code |= new),
            }
        });
    }
}
