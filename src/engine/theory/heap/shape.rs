//! What the moves of a take-and-break game are, as data.

use smallvec::SmallVec;

use crate::base::error::Result;
use crate::base::limits;

/// Moves that all remove this much pass over most heaps.
const LEAP: u64 = 64;

/// Kinds of heap that move to each other: games, or the values of a finite extra parameter.
#[derive(Clone, Debug)]
pub struct Shape {
    kinds: Vec<Kind>,
    /// The kinds in an order in which heaps of one size can be computed.
    order: Vec<usize>,
    /// The greatest heap that exists. The kinds describe the rule as if it went on.
    pub last: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    /// The least heap that exists.
    pub first: u64,
    pub families: Vec<Family>,
}

/// From each heap in `heaps`: remove `removed` tokens, and share out the rest among `parts`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Family {
    pub heaps: Sizes,
    pub removed: u64,
    /// Their sizes add up to what is left, so with no parts nothing may be left.
    pub parts: SmallVec<[Part; 3]>,
    /// Tokens that are thrown away as well, which is how an amount varies: any number, in Nim.
    pub discard: Option<Sizes>,
    /// Whether the first two parts must differ in size.
    pub unequal: bool,
    /// Heaps that the move adds whatever the size was. They take no share of the tokens.
    pub fixed: SmallVec<[Heap; 1]>,
    /// The size of a Nim heap that it adds likewise.
    pub nimber: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub kind: usize,
    pub sizes: Sizes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Heap {
    pub kind: usize,
    pub size: u64,
}

/// `first`, `first + step` and so on, up to `last` if there is one. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sizes {
    pub first: u64,
    pub last: Option<u64>,
    pub step: u64,
}

impl Shape {
    /// `None` if a move could lead to a heap that does not exist, to a larger one, or round in a circle.
    pub fn new(kinds: Vec<Kind>) -> Option<Shape> {
        let mut needs = vec![Vec::new(); kinds.len()];
        for (kind, needs) in kinds.iter().zip(&mut needs) {
            for family in &kind.families {
                let exists = |part: &Part| part.sizes.first >= kinds[part.kind].first;
                let is_known = |heap: &Heap| (kinds[heap.kind].first..=family.least()).contains(&heap.size);
                if !family.parts.iter().all(exists) || !family.fixed.iter().all(is_known) {
                    return None;
                }
                needs.extend(family.kinds_at_same_size());
            }
        }
        let order = topological_order(&needs)?;
        Some(Shape { kinds, order, last: i64::MAX as u64 })
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// Whether play from a large heap may reach few of the smaller ones.
    pub(super) fn leaps(&self) -> bool {
        let mut lasting = self.families().filter(|family| family.greatest().is_none());
        lasting.all(|family| family.removed >= LEAP && family.shares().count() == 1)
    }

    /// `true` only if `heap` has more than `count` moves.
    pub(super) fn has_more_moves(&self, heap: Heap, count: u64) -> bool {
        self.kinds[heap.kind].families.iter().any(|family| {
            let unbounded = family.shares().all(|sizes| sizes.is_ray()) && family.shares().count() > 1;
            // The rule may offer only one order of the parts.
            unbounded
                && family.heaps.contains(heap.size)
                && heap.size.saturating_sub(family.least()) / 4 > count
        })
    }

    /// The kinds from which play can reach `kind`, and that kind.
    pub(super) fn kinds_reaching(&self, kind: usize) -> Vec<usize> {
        let mut sources = vec![Vec::new(); self.kinds.len()];
        for (source, about) in self.kinds.iter().enumerate() {
            about
                .families
                .iter()
                .flat_map(|family| &family.parts)
                .for_each(|part| sources[part.kind].push(source));
        }
        let (mut reaching, mut pending) = (std::collections::BTreeSet::new(), vec![kind]);
        while let Some(kind) = pending.pop() {
            if reaching.insert(kind) {
                pending.append(&mut sources[kind]);
            }
        }
        reaching.into_iter().collect()
    }

    pub(super) fn order(&self) -> &[usize] {
        &self.order
    }

    pub(super) fn families(&self) -> impl Iterator<Item = &Family> {
        self.kinds.iter().flat_map(|kind| &kind.families)
    }
}

fn topological_order(needs: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut order = Vec::with_capacity(needs.len());
    let mut placed = vec![false; needs.len()];
    while order.len() < needs.len() {
        let before = order.len();
        for (kind, needs) in needs.iter().enumerate() {
            if !placed[kind] && needs.iter().all(|&other| placed[other]) {
                placed[kind] = true;
                order.push(kind);
            }
        }
        if order.len() == before {
            return None;
        }
    }
    Some(order)
}

impl Family {
    /// Shows `visit` the heaps that each move from a heap of `size` leaves, straight from the definition.
    pub(super) fn each_option(&self, size: u64, visit: &mut dyn FnMut(&[Heap]) -> Result<()>) -> Result<()> {
        match size.checked_sub(self.removed).filter(|_| self.heaps.contains(size)) {
            Some(left) => self.share_out(left, &mut self.fixed.to_vec(), visit),
            None => Ok(()),
        }
    }

    fn share_out(
        &self,
        left: u64,
        heaps: &mut Vec<Heap>,
        visit: &mut dyn FnMut(&[Heap]) -> Result<()>,
    ) -> Result<()> {
        limits::spend(4)?;
        let parts = &heaps[self.fixed.len()..];
        let Some(&Part { kind, sizes }) = self.parts.get(parts.len()) else {
            let is_whole = self.discard.map_or(left == 0, |discard| discard.contains(left));
            return if is_whole && !(self.unequal && parts[0].size == parts[1].size) {
                visit(heaps)
            } else {
                Ok(())
            };
        };
        let takes_the_rest = parts.len() + 1 == self.shares().count();
        let tried = if takes_the_rest { Sizes::at_least(left) } else { sizes };
        for size in tried.up_to(left).filter(|&size| sizes.contains(size)) {
            heaps.push(Heap { kind, size });
            self.share_out(left - size, heaps, visit)?;
            heaps.pop();
        }
        Ok(())
    }
    /// The parts and the discard: everything that takes a share of the tokens.
    pub(super) fn shares(&self) -> impl Iterator<Item = Sizes> {
        self.parts.iter().map(|part| part.sizes).chain(self.discard)
    }

    /// No smaller heap has a move of this family.
    pub(super) fn least(&self) -> u64 {
        self.shares().map(|sizes| sizes.first).fold(self.removed, u64::saturating_add).max(self.heaps.first)
    }

    /// No larger heap has a move of this family.
    pub(super) fn greatest(&self) -> Option<u64> {
        let by_shares = self.shares().try_fold(self.removed, |sum, sizes| sum.checked_add(sizes.last?));
        by_shares.into_iter().chain(self.heaps.last).min()
    }

    /// The kinds of which a move may leave a heap as large as the one that it started from.
    fn kinds_at_same_size(&self) -> impl Iterator<Item = usize> {
        let taken = self.shares().map(|sizes| sizes.first).fold(self.removed, u64::saturating_add);
        let whole = self.parts.iter().filter(move |part| {
            part.sizes.first == taken && part.sizes.last.is_none_or(|last| last >= self.least())
        });
        let fixed = self.fixed.iter().filter(|heap| heap.size == self.least());
        whole.map(|part| part.kind).chain(fixed.map(|heap| heap.kind))
    }
}

impl Sizes {
    pub const fn at_least(first: u64) -> Sizes {
        Sizes { first, last: None, step: 1 }
    }

    #[inline]
    pub fn contains(&self, size: u64) -> bool {
        size >= self.first
            && self.last.is_none_or(|last| size <= last)
            && (self.step == 1 || (size - self.first).is_multiple_of(self.step))
    }

    /// Whether these are all the sizes from `first` on.
    pub(super) fn is_ray(&self) -> bool {
        self.last.is_none() && self.step == 1
    }

    /// The sizes that are at most `bound`, ascending.
    pub(super) fn up_to(&self, bound: u64) -> impl Iterator<Item = u64> + use<> {
        (self.first..self.last.map_or(bound, |last| last.min(bound)) + 1).step_by(self.step as usize)
    }
}
