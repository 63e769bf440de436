//! The kernel for rules that never split: the options of eight heaps at a time, as sets of bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{LANES, reached};
use super::large_amounts::{BLOCK, LargeAmounts};
use super::steady::Steady;
use crate::base::error::Result;
use crate::base::limits;

/// Extends `values` to `end` heaps. Stops early, with `false`, at a value too large for a cell.
pub(super) fn extend(
    rule: &mut Steady,
    large: &mut LargeAmounts,
    values: &mut Vec<u16>,
    end: usize,
) -> Result<bool> {
    dispatch!(Level::new(), simd => {
        while values.len() < end {
            large.advance(simd, values, &mut rule.takes)?;
            if !extend_block(simd, rule, large, values, end.min(values.len() + BLOCK))? {
                return Ok(false);
            }
        }
        Ok(true)
    })
}

#[inline(always)]
fn extend_block<S: Simd>(
    simd: S,
    rule: &mut Steady,
    large: &LargeAmounts,
    values: &mut Vec<u16>,
    end: usize,
) -> Result<bool> {
    // One set of each heap for each 64 values, made only when a mex gets that far.
    let (mut words, start) = (Vec::new(), values.len());
    while values.len() < end {
        let at = values.len();
        while let Some((_, take)) = rule.upcoming.pop_if(|(from, _)| *from <= at) {
            rule.takes.insert(rule.takes.partition_point(|&old| old < take), take);
        }
        let near = rule.takes.iter().take_while(|take| (take.back as usize) < LANES).count();
        let (near, far) = rule.takes.split_at(near);
        let end = rule.upcoming.last().map_or(end, |&(from, _)| end.min(from));
        words.clear();
        for lane in 0..LANES.min(end - at) {
            for word in 0.. {
                if word == words.len() {
                    words.push(reached::<S, 1>(simd, values, at, far, word)[0].to_array());
                }
                let mut set = words[word][lane] | large.reached(at + lane - start, word);
                for take in near {
                    let value = usize::from(values[at + lane - take.back as usize] ^ take.value);
                    set |= u64::from(value / 64 == word) << (value % 64);
                }
                if set != u64::MAX {
                    let Ok(mex) = u16::try_from(64 * word + set.trailing_ones() as usize) else {
                        return Ok(false);
                    };
                    values.push(mex);
                    break;
                }
            }
        }
        limits::spend((24 + words.len() * (far.len() / 2 + 4 * near.len())) as u64)?;
    }
    Ok(true)
}
