//! Solves one move of a rule, a region of its unknowns, into families.
//!
//! The unknowns are changed to the move's *shares*: the tokens that it removes, and its parts. A family
//! can bound each share and their sum. Any other condition must follow from those bounds, or from the
//! symmetry of equal parts, perhaps after the region has been cut into pieces.

use smallvec::SmallVec;

use super::linear::{Factors, HEAP, Linear, Progression, REMOVED};
use super::region::Region;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::theory::heap::{Family, Heap, Part, Sizes};

/// A share with at most this many sizes becomes that many families, which suits the kernels.
const FEW: i128 = 64;
/// One with at most this many does so if nothing else helps.
const SEVERAL: i128 = 4096;
/// A region is cut at most this many times in a row.
const MOST_CUTS: usize = 200;

pub struct Solver<'a> {
    /// The kind of each part. Part `i` is the unknown `REMOVED + 1 + i`.
    pub kinds: &'a [usize],
    pub nimber: u32,
    pub families: &'a mut Vec<Family>,
}

/// A share that may have several sizes.
#[derive(Clone, Copy)]
struct Share {
    unknown: usize,
    first: i128,
    sizes: Progression,
}

type Condition = (Factors, Progression);

impl Solver<'_> {
    pub fn solve(&mut self, region: Region) -> Result<()> {
        let tokens = self.shares().map(Linear::unknown).fold(Linear::default(), |sum, share| sum + share);
        self.without_loops(region.substitute(HEAP, Linear::unknown(HEAP) - tokens))
    }

    fn shares(&self) -> std::ops::Range<usize> {
        REMOVED..REMOVED + 1 + self.kinds.len()
    }

    fn without_loops(&mut self, region: Option<Region>) -> Result<()> {
        let Some(region) = region else { return Ok(()) };
        limits::spend(200)?;
        let looping = |&(factors, allowed): &Condition| {
            let unknown =
                (1..REMOVED).filter(|&unknown| factors[unknown] != 0).min_by_key(|&it| factors[it].abs())?;
            Some((allowed.count().unwrap_or(i128::MAX), factors[unknown].abs(), unknown, factors, allowed))
        };
        match region.conditions.iter().filter_map(looping).min_by_key(|found| (found.0, found.1)) {
            None => self.in_shares(Some(region), [None; super::linear::UNKNOWNS], 0),
            Some((1, _, unknown, factors, allowed)) => {
                let zero = Linear::from(factors) - Linear::constant(allowed.least.unwrap_or(0));
                self.without_loops(region.substitute(unknown, zero))
            }
            Some((_, _, unknown, ..)) if region.is_only_bounded(unknown) => {
                self.without_loops(region.project(unknown))
            }
            Some((..=SEVERAL, _, _, factors, allowed)) => members(allowed)
                .try_for_each(|one| self.without_loops(region.clone().with(factors.into(), one))),
            Some(_) => Err(entangled()),
        }
    }

    /// `fixed` has the size of each share that has only one, and that the region no longer mentions.
    fn in_shares(&mut self, region: Option<Region>, mut fixed: Fixed, cuts: usize) -> Result<()> {
        let Some(region) = region.and_then(|region| self.settle(region, &mut fixed)) else { return Ok(()) };
        limits::spend(300)?;
        if region.is_inexact || cuts > MOST_CUTS {
            return Err(Error::new("the numbers in this move's conditions are too large"));
        }
        let share = |unknown| {
            let sizes = region.allowed(Linear::unknown(unknown));
            Ok(Share { unknown, sizes, first: sizes.least.ok_or_else(unbounded)? })
        };
        let open = self.shares().filter(|&unknown| fixed[unknown].is_none());
        let shares = open.map(share).collect::<Result<SmallVec<[Share; 4]>>>()?;
        let total = shares.iter().fold(Linear::default(), |sum, share| sum + Linear::unknown(share.unknown));
        let mut mixed = Vec::new();
        for &(factors, allowed) in &region.conditions {
            match reach(factors, &shares).intersect(allowed) {
                None => return Ok(()),
                Some(both) if both == reach(factors, &shares) || factors == total.factors => {}
                Some(_) => mixed.push((factors, allowed)),
            }
        }
        let fewest =
            shares.iter().filter_map(|share| Some((share.sizes.count()?, share))).min_by_key(|it| it.0);
        let is_few = fewest.is_some_and(|(count, _)| count <= FEW);
        if let Some(unequal) = self.by_symmetry(&mixed, &shares).filter(|_| !is_few) {
            return self.add(&shares, &fixed, region.allowed(total), unequal);
        }
        let (unknown, pieces): (usize, Vec<Progression>) = match fewest {
            Some((..=SEVERAL, share)) => (share.unknown, members(share.sizes).collect()),
            _ => self.cut(&mixed, &shares, region.allowed(total)).ok_or_else(entangled)?,
        };
        let piece = |sizes| region.clone().with(Linear::unknown(unknown), sizes);
        pieces.into_iter().try_for_each(|sizes| self.in_shares(piece(sizes), fixed, cuts + 1))
    }

    /// Takes out the shares of one size, and gives the others the lower bounds that the conditions imply.
    fn settle(&self, mut region: Region, fixed: &mut Fixed) -> Option<Region> {
        for _ in self.shares() {
            for unknown in self.shares() {
                let share = Linear::unknown(unknown);
                if let Some(least) = implied_least(&region, unknown) {
                    region = region.with(share, Progression::at_least(least))?;
                }
                if let Some(size) = region.allowed(share).single() {
                    fixed[unknown] = Some(size);
                    region = region.substitute(unknown, share - Linear::constant(size))?;
                }
            }
        }
        let is_settled =
            self.shares().all(|unknown| region.allowed(Linear::unknown(unknown)).single().is_none());
        if is_settled { Some(region) } else { self.settle(region, fixed) }
    }

    /// Whether `mixed` only puts interchangeable parts in order; if so, whether it makes them unequal.
    fn by_symmetry(&self, mixed: &[Condition], shares: &[Share]) -> Option<bool> {
        if mixed.is_empty() {
            return Some(false);
        }
        let mut parts: SmallVec<[Share; 4]> =
            shares.iter().copied().filter(|it| it.unknown != REMOVED).collect();
        let least = *parts.iter().min_by_key(|part| part.first)?;
        let kind = |part: &Share| self.kinds[part.unknown - REMOVED - 1];
        let is_alike = |part: &Share| {
            kind(part) == kind(&least)
                && Progression { least: least.sizes.least, ..part.sizes } == least.sizes
        };
        if parts.len() > 3 || !parts.iter().all(is_alike) {
            return None;
        }
        // Swapping the first two and the last two by turns goes through every order of up to three.
        for turn in 0..6 {
            if let [small, large] = parts[..] {
                let gap = Linear::unknown(large.unknown) - Linear::unknown(small.unknown);
                let strict = Region::default().with(gap, Progression::at_least(1))?.conditions;
                if mixed == strict && large.first == small.first + small.sizes.modulus {
                    return Some(true);
                }
            }
            let holds = |condition: &Condition| holds_when_sorted(condition, &parts, shares);
            if parts.iter().all(|part| part.first == least.first) && mixed.iter().all(holds) {
                return Some(false);
            }
            let place = if parts.len() == 3 { turn % 2 } else { 0 };
            parts.get(place + 1)?;
            parts.swap(place, place + 1);
        }
        None
    }

    /// A share and pieces of its sizes, in each of which `mixed` is nearer to being settled.
    fn cut(
        &self,
        mixed: &[Condition],
        shares: &[Share],
        total: Progression,
    ) -> Option<(usize, Vec<Progression>)> {
        let involved = |factors: Factors| shares.iter().filter(move |share| factors[share.unknown] != 0);
        for &(factors, Progression { modulus, .. }) in mixed.iter().filter(|it| it.1.modulus <= FEW) {
            let step = |share: &Share| share.sizes.modulus * i128::from(factors[share.unknown]);
            if let Some(share) = involved(factors).find(|share| step(share) % modulus != 0) {
                let residues = (0..modulus).map(|residue| Progression::congruent(residue, modulus));
                return Some((share.unknown, residues.collect()));
            }
        }
        let is_finite = total.most.is_some_and(|most| most <= FEW);
        let helps = |&&(factors, allowed): &&Condition| {
            let firsts = || involved(factors).map(|share| share.first);
            let is_order =
                factors[REMOVED] == 0 && factors.iter().sum::<i64>() == 0 && allowed.count().is_none();
            is_finite
                || factors.iter().all(|&factor| factor >= 0)
                || (is_order && firsts().min() != firsts().max())
        };
        let share = involved(mixed.iter().find(helps)?.0).min_by_key(|share| share.first)?;
        Some((share.unknown, vec![Progression::exactly(share.first), Progression::at_least(share.first + 1)]))
    }

    fn add(&mut self, shares: &[Share], fixed: &Fixed, total: Progression, unequal: bool) -> Result<()> {
        let kind = |unknown: usize| self.kinds[unknown - REMOVED - 1];
        let taken: i128 = fixed.iter().flatten().sum();
        let least = shares.iter().map(|share| share.first).sum();
        let total = if shares.is_empty() { Progression::exactly(0) } else { total };
        let Some(heaps) = total.intersect(Progression::at_least(least)).and_then(|it| it.solve(1, -taken))
        else {
            return Ok(());
        };
        let (mut removed, mut discard, mut parts) = (taken, None, SmallVec::<[Part; 3]>::new());
        for share in shares {
            // The bounds of a lone share are those of the heap.
            let allowed = if shares.len() == 1 { Progression::at_least(share.first) } else { share.sizes };
            if share.unknown == REMOVED {
                removed += share.first;
                discard = allowed.solve(1, share.first).map(sizes).transpose()?;
            } else {
                parts.push(Part { kind: kind(share.unknown), sizes: sizes(allowed)? });
            }
        }
        if unequal {
            let first = parts[0].sizes.first.min(parts[1].sizes.first);
            parts.iter_mut().for_each(|part| part.sizes.first = first);
        }
        let heap = |unknown| Some(natural(fixed[unknown]?).map(|size| Heap { kind: kind(unknown), size }));
        let fixed = self.shares().skip(1).filter_map(heap).collect::<Result<_>>()?;
        let (heaps, removed) = (sizes(heaps)?, natural(removed)?);
        self.families.push(Family { heaps, removed, parts, discard, unequal, fixed, nimber: self.nimber });
        Ok(())
    }
}

type Fixed = [Option<i128>; super::linear::UNKNOWNS];

/// The best lower bound on `unknown` that one condition gives, with the bounds on the other unknowns.
fn implied_least(region: &Region, unknown: usize) -> Option<i128> {
    let from = |&(factors, allowed): &Condition| {
        let sign = i128::from(factors[unknown].signum());
        let mut least = sign * [allowed.most, None, allowed.least][(sign + 1) as usize]?;
        for (other, &factor) in
            factors.iter().enumerate().filter(|&(other, &factor)| factor != 0 && other != unknown)
        {
            let (factor, sizes) = (sign * i128::from(factor), region.allowed(Linear::unknown(other)));
            least -= factor * if factor > 0 { sizes.most? } else { sizes.least? };
        }
        Some(-(-least).div_euclid(factors[unknown].abs().into()))
    };
    region.conditions.iter().filter_map(from).max()
}

/// A progression that holds every value of a form, as the shares run through their sizes.
fn reach(factors: Factors, shares: &[Share]) -> Progression {
    let (mut least, mut most, mut modulus, mut residue) = (Some(0), Some(0), 0, 0);
    for share in shares.iter().filter(|share| factors[share.unknown] != 0) {
        let (factor, sizes) = (i128::from(factors[share.unknown]), share.sizes);
        let (low, high) = if factor > 0 { (sizes.least, sizes.most) } else { (sizes.most, sizes.least) };
        least = least.zip(low).map(|(sum, size)| sum + factor * size);
        most = most.zip(high).map(|(sum, size)| sum + factor * size);
        modulus = crate::engine::theory::heap::gcd(modulus, (factor * sizes.modulus).unsigned_abs() as u64);
        residue += factor * share.first;
    }
    Progression { least, most, ..Progression::congruent(residue, modulus.into()) }
}

/// Whether a condition holds whenever `parts`, which start at the same size, are in ascending order.
fn holds_when_sorted(&(factors, allowed): &Condition, parts: &[Share], shares: &[Share]) -> bool {
    let sign = if allowed.most.is_none() { 1 } else { -1 };
    let corner = shares.iter().map(|share| i128::from(factors[share.unknown]) * share.first).sum();
    let growth = |from: usize| parts[from..].iter().map(|part| factors[part.unknown]).sum::<i64>();
    let never_falls = (0..parts.len()).map(growth).chain([factors[REMOVED]]).all(|growth| sign * growth >= 0);
    let keeps_residue = reach(factors, shares).modulus % allowed.modulus == 0;
    allowed.count().is_none() && keeps_residue && allowed.contains(corner) && never_falls
}

/// Each member of a finite progression, on its own.
fn members(allowed: Progression) -> impl Iterator<Item = Progression> {
    let first = allowed.least.unwrap_or(0);
    (0..allowed.count().unwrap_or(0)).map(move |index| Progression::exactly(first + index * allowed.modulus))
}

fn sizes(allowed: Progression) -> Result<Sizes> {
    let first = natural(allowed.least.ok_or_else(unbounded)?)?;
    Ok(Sizes { first, last: allowed.most.map(natural).transpose()?, step: allowed.modulus as u64 })
}

fn natural(number: i128) -> Result<u64> {
    i64::try_from(number).ok().and_then(|number| u64::try_from(number).ok()).ok_or_else(unbounded)
}

fn unbounded() -> Error {
    Error::new("this move may leave a negative heap, or more tokens than there were")
}

fn entangled() -> Error {
    Error::new("the sizes in this move depend on each other, other than by adding up to the heap")
}
