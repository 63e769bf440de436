//! What the moves of a take-and-break game are, as data.

use smallvec::SmallVec;

/// Kinds of heap that move to each other: games, or the values of a finite extra parameter.
#[derive(Clone, Debug)]
pub struct Shape {
    kinds: Vec<Kind>,
    /// The kinds in an order in which heaps of one size can be computed.
    order: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    /// The least heap that exists.
    pub first: u64,
    pub families: Vec<Family>,
}

/// From each heap in `heaps`: remove `removed` tokens, and share out the rest among `parts`.
#[derive(Clone, Debug, PartialEq, Eq)]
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub kind: usize,
    pub sizes: Sizes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heap {
    pub kind: usize,
    pub size: u64,
}

/// `first`, `first + step` and so on, up to `last` if there is one. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        Some(Shape { kinds, order })
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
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
