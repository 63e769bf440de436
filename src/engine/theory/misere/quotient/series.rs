//! The heaps of one game in order of size, and the proof that their elements are periodic.

use super::builder::Builder;
use super::monoid::Element;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::multiset::Multiset;
use crate::engine::game::{Component, Sum};
use crate::engine::theory::heap::{Family, Sizes};

pub struct Series {
    /// The size of the first heap.
    pub first: u64,
    /// The moves of every heap, if they are known and lead only to heaps of the series.
    moves: Option<Vec<Family>>,
    heaps: Vec<Multiset>,
    /// It holds for one version of the quotient.
    period: Option<(Period, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    pub start: u64,
    pub length: u64,
}

impl Period {
    /// The least size that has the same element for this reason.
    pub fn reduce(self, size: u64) -> u64 {
        size.checked_sub(self.start).map_or(size, |beyond| self.start + beyond % self.length)
    }
}

impl Series {
    pub fn new(first: u64, moves: Option<Vec<Family>>) -> Series {
        Series { first, moves, heaps: Vec::new(), period: None }
    }

    /// The size of the next heap to be added.
    pub fn end(&self) -> u64 {
        self.first + self.heaps.len() as u64
    }

    /// `heap` must be of the size `end`.
    pub fn push(&mut self, engine: &mut Engine, builder: &mut Builder, heap: &Component) -> Result<()> {
        let heap = Sum::from(heap.clone());
        heap.refuse_outright_wins("a quotient")?;
        let parts = engine.queried_parts(&heap)?;
        self.heaps.push(builder.add(engine, &parts)?);
        self.period = self.prove(builder)?.map(|period| (period, builder.version));
        Ok(())
    }

    pub fn period(&self, builder: &Builder) -> Option<Period> {
        self.period.filter(|&(_, version)| version == builder.version).map(|(period, _)| period)
    }

    pub fn element(&self, builder: &Builder, size: u64) -> Option<Element> {
        let size = if size < self.end() { size } else { self.period(builder)?.reduce(size) };
        Some(builder.element(&self.heaps[size.checked_sub(self.first)? as usize]))
    }

    /// Plambeck and Siegel's periodicity theorem. Once the options of each heap have the same elements
    /// as those of the heap one period smaller, it has the same element, and the quotient stays as it is.
    fn prove(&self, builder: &Builder) -> Result<Option<Period>> {
        let Some(moves) = &self.moves else { return Ok(None) };
        limits::spend(32 * self.heaps.len() as u64)?;
        let elements: Vec<Element> = self.heaps.iter().map(|heap| builder.element(heap)).collect();
        let period = |length: usize| {
            let repeats =
                elements.iter().rev().zip(elements.iter().rev().skip(length)).take_while(|(a, b)| a == b);
            Period { start: self.end() - (repeats.count() + length) as u64, length: length as u64 }
        };
        let is_proved = |&period: &Period| {
            moves.iter().all(|family| repeats_from(family, period).is_some_and(|size| size <= self.end()))
        };
        Ok((1..=elements.len() / 2).map(period).find(is_proved))
    }
}

/// A size from which these moves have the same elements as they have one period earlier.
fn repeats_from(family: &Family, Period { start, length }: Period) -> Option<u64> {
    let shares = || family.parts.iter().map(|part| part.sizes).chain(family.discard);
    let bound = |sizes: Sizes| {
        sizes.last.or(length.is_multiple_of(sizes.step).then(|| sizes.first.max(start) + length))
    };
    // Beyond these, some part is far enough into the period to be one period smaller.
    let by_shares = shares().try_fold(family.removed, |sum, sizes| sum.checked_add(bound(sizes)?));
    let has_free_share = shares().any(|sizes| sizes.last.is_none());
    let last_heap = family.heaps.last.into_iter().chain(by_shares.filter(|_| !has_free_share)).min();
    let settled = match last_heap {
        Some(last) => last.checked_add(length + 1)?,
        None if family.unequal => return None,
        None => by_shares?.max(bound(family.heaps)?).checked_add(length)?,
    };
    Some(settled.max(start + length + 1))
}
