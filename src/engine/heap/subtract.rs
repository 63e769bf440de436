//! The kernel for rules that never split: the options of eight heaps at a time, as sets of bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{LANES, reached};
use super::steady::Link;
use crate::error::Result;
use crate::limits;

/// A mex is at most the number of moves, so with no more than this it fits a cell.
pub(super) const MOST_TAKES: usize = u16::MAX as usize;

/// Extends `values` to `end` heaps. `takes` is ascending.
pub(super) fn extend(takes: &[Link], values: &mut Vec<u16>, end: usize) -> Result<()> {
    dispatch!(Level::new(), simd => extend_with(simd, takes, values, end))
}

#[inline(always)]
fn extend_with<S: Simd>(simd: S, takes: &[Link], values: &mut Vec<u16>, end: usize) -> Result<()> {
    let (near, far) = takes.split_at(takes.partition_point(|take| (take.back as usize) < LANES));
    // One set of each heap for each 64 values, made only when a mex gets that far.
    let mut words = Vec::new();
    while values.len() < end {
        let at = values.len();
        words.clear();
        for lane in 0..LANES.min(end - at) {
            for word in 0.. {
                if word == words.len() {
                    words.push(reached::<S, 1>(simd, values, at, far, word)[0].to_array());
                }
                let mut set = words[word][lane];
                for take in near {
                    let value = usize::from(values[at + lane - take.back as usize] ^ take.value);
                    set |= u64::from(value / 64 == word) << (value % 64);
                }
                if set != u64::MAX {
                    values.push((64 * word) as u16 + set.trailing_ones() as u16);
                    break;
                }
            }
        }
        limits::spend((24 + words.len() * (far.len() / 2 + 4 * near.len())) as u64)?;
    }
    Ok(())
}
