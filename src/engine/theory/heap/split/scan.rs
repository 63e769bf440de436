//! The exact test of whether some split of a heap has a given value.

use fearless_simd::prelude::*;

use crate::engine::theory::heap::steady::Steady;

/// Vectors compared between two looks at the result.
const UNROLL: usize = 4;
/// Pairs compared at one total before the next total has its turn.
const TURN: usize = 1024;

/// Looks for `value` among the splits of the heap after `values` whose smaller part is at most `most`.
/// Returns the total of a split that has it, and adds the pairs compared to `pairs`.
#[inline(always)]
pub(super) fn find<S: Simd>(
    simd: S,
    rule: &Steady,
    values: &[u16],
    (value, most): (u16, usize),
    pairs: &mut usize,
) -> Option<usize> {
    let lanes = S::u16s::LEN;
    let (step, wanted) = (UNROLL * lanes, S::u16s::splat(simd, value));
    let totals = || rule.splits.iter().map(|amount| values.len() - amount);
    // Running past the middle only repeats splits, unless it meets the forbidden equal one.
    let avoids_middle = rule.unequal && value == 0;
    let end =
        if avoids_middle { totals().next_back()? / 2 - step } else { most.min(totals().next()? / 2) + 1 };
    for small in (rule.least..end).step_by(TURN) {
        let smalls = &values[small..][..TURN.min((end - small).next_multiple_of(step))];
        for total in totals() {
            for (smalls, larges) in
                smalls.chunks_exact(step).zip(values[..=total - small].rchunks_exact(step))
            {
                *pairs += step;
                let mut least = S::u16s::splat(simd, u16::MAX);
                for (a, b) in smalls.chunks_exact(lanes).zip(larges.rchunks_exact(lanes)) {
                    least = least
                        .min(S::u16s::from_slice(simd, a) ^ S::u16s::from_slice(simd, b).reverse() ^ wanted);
                }
                if least.simd_eq(0).any_true() {
                    return Some(total);
                }
            }
        }
    }
    let near_middle =
        |&total: &usize| (end..total.div_ceil(2)).any(|small| values[small] == values[total - small]);
    if avoids_middle { totals().find(near_middle) } else { None }
}
