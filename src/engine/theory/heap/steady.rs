//! The simple form that most rules take away from their thresholds, which the fast kernels need.

use super::{Family, Part, Shape};

/// A part with more sizes than this is not worth listing as separate moves.
const MOST_LISTED: u64 = 64;
/// The amounts removed by splits must lie this close together, to share a block.
const MOST_SPREAD: usize = 128;

/// The moves of a single kind of heap, the same for every heap below `end`.
#[derive(Clone, Debug, Default)]
pub(super) struct Steady {
    pub end: usize,
    pub takes: Vec<Link>,
    /// Without splits: the takes that larger heaps have as well, each with the first such heap, descending.
    pub upcoming: Vec<(usize, Link)>,
    /// The amounts that may be removed before a split in two, ascending.
    pub splits: Vec<usize>,
    /// The least size of either part of a split; at least 1.
    pub least: usize,
    pub unequal: bool,
}

/// The value of the heap `back` places earlier, xor `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub back: u32,
    pub value: u16,
}

impl Steady {
    /// The form of the rule from the end of `values` on; or else the next heap at which it may have one.
    pub fn after(shape: &Shape, values: &[u16]) -> Result<Steady, usize> {
        let [kind] = shape.kinds() else { return Err(usize::MAX) };
        let size = values.len() as u64;
        let mut end = if size < kind.first { kind.first } else { u64::MAX };
        let (mut active, mut upcoming) = (Vec::new(), Vec::new());
        let never_splits = kind.families.iter().all(|family| !is_split(family));
        for family in &kind.families {
            if never_splits
                && family.least() > size
                && let Some(take) = plain_take(family)
            {
                upcoming.push((family.least() as usize, take));
                continue;
            }
            // From here on, every size of a bounded part leaves room for the others.
            let settled =
                family.least().saturating_add(if family.parts.len() > 1 { 2 * MOST_LISTED } else { 0 });
            let past = family.greatest().map_or(u64::MAX, |greatest| greatest.saturating_add(1));
            end = [family.least(), settled, past].into_iter().filter(|&edge| edge > size).fold(end, u64::min);
            if (family.least()..past).contains(&size) {
                active.push((family, size >= settled));
            }
        }
        let end = usize::try_from(end).unwrap_or(usize::MAX);
        let splits = active.iter().filter(|(family, _)| is_split(family));
        let least =
            splits.flat_map(|(family, _)| family.shares()).fold(1, |least, sizes| sizes.first.max(least));
        upcoming.sort_unstable_by(|a, b| b.cmp(a));
        let mut steady = Steady { end, upcoming, least: least as usize, ..Steady::default() };
        let fits = size >= kind.first
            && least <= MOST_LISTED
            && active.iter().all(|&(family, settled)| settled && steady.add(family, values).is_some());
        steady.takes.sort_unstable();
        steady.takes.dedup();
        steady.splits.sort_unstable();
        steady.splits.dedup();
        let is_narrow = steady.splits.last().is_none_or(|most| most - steady.splits[0] <= MOST_SPREAD);
        if fits && is_narrow { Ok(steady) } else { Err(end) }
    }

    fn add(&mut self, family: &Family, values: &[u16]) -> Option<()> {
        if family.heaps.step != 1 || family.discard.is_some() {
            return None;
        }
        let nimber = u16::try_from(family.nimber).ok()?;
        let fixed =
            family.fixed.iter().try_fold(nimber, |sum, heap| Some(sum ^ values.get(heap.size as usize)?))?;
        let mut take = |size: u64, value: u16| {
            self.takes.push(Link { back: u32::try_from(family.removed + size).ok()?, value: value ^ fixed });
            Some(())
        };
        let is_listed = |part: Part| part.sizes.last.is_some_and(|last| last < MOST_LISTED);
        match family.parts[..] {
            [part] if part.sizes.is_ray() => take(0, 0),
            [left, right] if is_split(family) => {
                let mut small = (left.sizes.first.min(right.sizes.first))..self.least as u64;
                small.try_for_each(|size| take(size, values[size as usize]))?;
                let agrees = self.splits.is_empty() || self.unequal == family.unequal;
                self.unequal = family.unequal;
                self.splits.push(family.removed as usize);
                (agrees && fixed == 0).then_some(())
            }
            [small, large] | [large, small] if is_listed(small) && large.sizes.is_ray() => {
                small.sizes.up_to(MOST_LISTED).try_for_each(|size| take(size, values[size as usize]))
            }
            _ => None,
        }
    }
}

/// The move of a family that only ever takes its amount.
fn plain_take(family: &Family) -> Option<Link> {
    let is_plain = matches!(family.parts[..], [part] if part.sizes.is_ray())
        && family.heaps.is_ray()
        && family.discard.is_none()
        && family.fixed.is_empty();
    is_plain.then_some(Link { back: family.removed.try_into().ok()?, value: family.nimber.try_into().ok()? })
}

fn is_split(family: &Family) -> bool {
    family.parts.len() == 2 && family.shares().all(|sizes| sizes.is_ray())
}
