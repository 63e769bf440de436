//! Sums of numbered atoms in one order, so that equal sums have equal words.

use smallvec::SmallVec;

use crate::base::error::{Error, Result};

/// A search can hold this many copies of one component.
const MOST_COPIES: u64 = 1 << 24;

/// Ascending terms, one for each atom: its number in the high half and its count in the low.
pub type Multiset = SmallVec<[u64; 8]>;

#[inline]
pub fn term(atom: u32, count: u64) -> Result<u64> {
    if count > MOST_COPIES { Err(too_many_copies()) } else { Ok(u64::from(atom) << 32 | count) }
}

#[inline]
pub fn atom(term: u64) -> u32 {
    (term >> 32) as u32
}

#[inline]
pub fn count(term: u64) -> u64 {
    u64::from(term as u32)
}

#[cold]
fn too_many_copies() -> Error {
    Error::limit(format!("this needs a search of a sum with more than {MOST_COPIES} copies of one component"))
        .hint("equal components cancel only in the value of a game under normal play")
}

/// Adds `copies` of `other` to `sum`.
#[inline]
pub fn add(sum: &mut Multiset, other: &[u64], copies: u64) -> Result<()> {
    for &added in other {
        let (added, more) = (atom(added), count(added).saturating_mul(copies));
        let at = sum.partition_point(|&held| atom(held) < added);
        match sum.get_mut(at) {
            Some(held) if atom(*held) == added => *held = term(added, more.saturating_add(count(*held)))?,
            _ => sum.insert(at, term(added, more)?),
        }
    }
    Ok(())
}

/// `sum` after one copy of the atom in its term `index` has moved to `option`.
#[inline]
pub fn after_move(sum: &[u64], index: usize, option: &[u64]) -> Result<Multiset> {
    let mut result = Multiset::from_slice(sum);
    result[index] -= 1;
    if count(result[index]) == 0 {
        result.remove(index);
    }
    add(&mut result, option, 1)?;
    Ok(result)
}
