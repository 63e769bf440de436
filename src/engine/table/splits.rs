//! Moves that cut a position in two, as one scan of the xor of two runs of cells.

use fearless_simd::{Level, dispatch};
use hashbrown::HashMap;

use super::{Table, Width};
use crate::error::Result;
use crate::limits;

/// Cells that are evenly spaced, given by the keys of the first and the last.
pub struct Run<'a> {
    pub first: &'a [u64],
    pub last: &'a [u64],
}

/// Copies of the columns and other lines across the last axis, so that a scan reads them in order.
#[derive(Default)]
pub struct Strands {
    /// By lowest index and stride.
    places: HashMap<(usize, usize), usize>,
    copies: Vec<Vec<u8>>,
    bytes: u64,
}

/// Where the cells of a run lie side by side.
#[derive(Clone, Copy)]
struct Side {
    /// `None` for the table itself.
    strand: Option<usize>,
    start: usize,
    descends: bool,
}

impl Table {
    /// Marks the options that are the sums of the nth cells of two runs of `count`, which is at least 2,
    /// and of a position of this table whose value is `rest`. False if the loop should simply be run.
    pub fn mark_splits(&mut self, runs: [Run; 2], count: usize, rest: u16) -> Result<bool> {
        if self.is_shared || self.strands.bytes > (1 << 20) + 4 * self.cells.count() * self.cells.layout.bytes
        {
            return Ok(false);
        }
        self.has_scanned = true;
        limits::spend(16 + count as u64 / 4)?;
        let [Some(a), Some(b)] = runs.map(|run| self.side(run, count)) else { return Ok(false) };
        Ok(match self.cells.width {
            Width::Small | Width::Byte => self.scan::<1>(a, b, count, rest),
            Width::Short => self.scan::<2>(a, b, count, rest),
            Width::Outcome | Width::Long => false,
        })
    }

    fn side(&mut self, run: Run, count: usize) -> Option<Side> {
        let (first, last) = (self.cells.index(run.first)?, self.cells.index(run.last)?);
        let (lowest, descends) = (first.min(last), last < first);
        if first.abs_diff(last) == count - 1 {
            return Some(Side { strand: None, start: lowest, descends });
        }
        let (stride, size) = (first.abs_diff(last) / (count - 1), self.cells.width.bytes());
        // A strand starts at the table's edge, so that every run along it can share it.
        let lowest_key = if descends { run.last } else { run.first };
        let steps =
            lowest_key.iter().zip(if descends { run.first } else { run.last }).zip(self.cells.extents());
        let room = steps.filter(|((low, high), _)| low != high).map(|((&low, &high), &extent)| {
            (if low < high { low } else { extent - 1 - low }) / (low.abs_diff(high) / (count as u64 - 1))
        });
        let start = room.min()? as usize;
        let (Strands { places, copies, bytes }, origin) = (&mut self.strands, lowest - start * stride);
        let place = *places.entry((origin, stride)).or_insert(copies.len());
        copies.resize_with(copies.len().max(place + 1), Vec::new);
        let copy = &mut copies[place];
        while copy.len() < (start + count) * size {
            let (along, cell) = (copy.len() / size, self.cells.get(origin + copy.len() / size * stride));
            // An empty cell before the run may be of a position that does not exist. The scan checks for it.
            if cell == 0 && along >= start {
                return None;
            }
            copy.extend_from_slice(&cell.to_le_bytes()[..size]);
            *bytes += size as u64;
        }
        Some(Side { strand: Some(place), start, descends })
    }

    fn scan<const BYTES: usize>(&mut self, a: Side, b: Side, count: usize, rest: u16) -> bool {
        let cells = |side: Side| match side.strand {
            Some(place) => &self.strands.copies[place].as_chunks::<BYTES>().0[side.start..][..count],
            None => &self.cells.as_chunks::<BYTES>()[side.start..][..count],
        };
        let (mut left, mut right, opposed) = (cells(a), cells(b), a.descends != b.descends);
        if opposed && (a.strand, a.start) == (b.strand, b.start) {
            // The second half of the cuts mirrors the first.
            (left, right) = (&left[..count.div_ceil(2)], &right[count / 2..]);
        }
        let (small, marks, stamp) =
            (self.cells.width.marks_in_register(), &mut self.mark_bytes, self.stamp as u8);
        let seen = dispatch!(Level::new(), _simd => {
            let any_empty = |cells: &[[u8; BYTES]]| cells.iter().fold(false, |empty, &cell| empty | (number(cell) == 0));
            if any_empty(left) || any_empty(right) {
                None
            } else if opposed {
                Some(mark_pairs::<BYTES, true>(left, right, rest, small, marks, stamp))
            } else {
                Some(mark_pairs::<BYTES, false>(left, right, rest, small, marks, stamp))
            }
        });
        self.swept |= seen.unwrap_or(0);
        seen.is_some()
    }
}

/// Returns the marks of small values, and writes those of others.
#[inline(always)]
fn mark_pairs<const BYTES: usize, const OPPOSED: bool>(
    left: &[[u8; BYTES]],
    right: &[[u8; BYTES]],
    rest: u16,
    small: bool,
    marks: &mut [u8],
    stamp: u8,
) -> u64 {
    const BATCH: usize = 32;
    let xor = |a: [u8; BYTES], b: [u8; BYTES]| number(a).wrapping_sub(1) ^ number(b).wrapping_sub(1) ^ rest;
    let (count, mut seen) = (left.len(), [0u32; BATCH]);
    let mask = if small { 0 } else { (1 << marks.len().ilog2()) - 1 };
    assert!(small || mask + 1 < marks.len());
    let mut mark = |values: &[u16]| {
        if small {
            seen.iter_mut().zip(values).for_each(|(seen, &value)| *seen |= 1u32.wrapping_shl(value.into()));
        } else {
            // SAFETY: the index is at most `mask + 1`.
            values.iter().for_each(|&value| unsafe {
                *marks.get_unchecked_mut((usize::from(value) & mask) + 1) = stamp
            });
        }
    };
    if count < BATCH {
        (0..count).for_each(|at| mark(&[xor(left[at], right[if OPPOSED { count - 1 - at } else { at }])]));
    } else {
        // The last batch overlaps the one before it.
        for start in (0..count).step_by(BATCH).map(|start| start.min(count - BATCH)) {
            let batch = |cells: &[[u8; BYTES]], start: usize| {
                *cells[start..].first_chunk::<BATCH>().expect("it ends within the run")
            };
            let (a, b) =
                (batch(left, start), batch(right, if OPPOSED { count - BATCH - start } else { start }));
            let mut values = [0; BATCH];
            for (at, value) in values.iter_mut().enumerate() {
                *value = xor(a[at], b[if OPPOSED { BATCH - 1 - at } else { at }]);
            }
            mark(&values);
        }
    }
    u64::from(seen.into_iter().fold(0, |all, some| all | some)) << 1
}

#[inline(always)]
fn number<const BYTES: usize>(cell: [u8; BYTES]) -> u16 {
    u16::from_le_bytes([cell[0], if BYTES > 1 { cell[BYTES - 1] } else { 0 }])
}
