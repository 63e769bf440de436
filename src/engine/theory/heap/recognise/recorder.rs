//! Follows a rule whose heap size is unknown. A value is a list of cases, and is named by its index.

use smallvec::SmallVec;

use super::arithmetic::{Operation, Quotient, arithmetic};
use super::families::Solver;
use super::linear::{HEAP, Linear, MOST_PARTS, Progression, REMOVED};
use super::region::Region;
use super::{Positions, greatest_axis};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::game::Component;
use crate::engine::theory::heap::Kind;

/// The most games, or values of other parameters, that one shape may have.
const MOST_KINDS: usize = 256;

pub struct Recorder {
    /// The kinds met so far, and the index of the one whose rule is being followed.
    pub(super) kinds: Vec<Positions>,
    current: usize,
    kind: Kind,
    /// The greatest heap of this kind that exists.
    pub(super) last: u64,
    values: Vec<Cases>,
    /// Where the code that is being followed runs.
    path: Vec<Region>,
    blocks: Vec<Block>,
}

/// What a value is in each of some regions that do not overlap.
type Cases = Vec<(Region, Datum)>;

#[derive(Clone)]
enum Datum {
    /// An Int, or a Bool as 0 or 1.
    Number(Quotient),
    /// A sum of heaps, each with its kind, and of a Nim heap.
    Sum(Vec<(usize, Quotient)>, u32),
}

/// A branch, a loop or anything else that code can leave early.
struct Block {
    outer: Vec<Region>,
    /// The paths that have reached its end, with their values.
    ended: Vec<Region>,
    value: Cases,
    /// Whether some path has left it for an outer block.
    is_leaky: bool,
}

impl Recorder {
    /// The values that every recording starts with.
    pub const ZERO: usize = 0;
    pub const SIZE: usize = 1;
    pub const NOTHING: usize = 2;

    pub(super) fn new(root: Positions) -> Recorder {
        Recorder {
            kinds: vec![root],
            current: 0,
            kind: Kind::default(),
            last: 0,
            values: Vec::new(),
            path: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// Gets ready for the rule of this kind, if there is one.
    pub(super) fn start(&mut self, kind: usize) -> Option<Component> {
        let nothing = vec![(Region::default(), Datum::Sum(Vec::new(), 0))];
        self.values = vec![always(Linear::constant(0)), always(Linear::unknown(HEAP)), nothing];
        (self.path, self.last) = (heaps_from(0), i64::MAX as u64);
        self.current = kind;
        self.kinds.get(kind).map(|kind| kind.of_size(0))
    }

    /// The word of the key that is the size of the heap, in the rule that is being followed.
    pub fn axis(&self) -> usize {
        self.kinds[self.current].axis
    }

    pub(super) fn finish(&mut self) -> Kind {
        self.kind.families.sort_unstable();
        self.kind.families.dedup();
        std::mem::take(&mut self.kind)
    }

    pub fn constant(&mut self, number: i64) -> Result<usize> {
        self.keep(always(Linear::constant(number.into())))
    }

    pub fn apply(&mut self, operation: Operation, left: usize, right: usize) -> Result<usize> {
        let mut cases = Cases::new();
        limits::spend(50 * (self.values[left].len() * self.values[right].len()) as u64)?;
        for (ours, left) in &self.values[left] {
            for (theirs, right) in &self.values[right] {
                let Some(region) = ours.and(theirs) else { continue };
                match (left, right) {
                    (&Datum::Number(left), &Datum::Number(right)) => {
                        let results = arithmetic(operation, left, right).ok_or_else(not_linear)?;
                        cases.extend(results.into_iter().filter_map(|(of, allowed, result)| {
                            Some((of.within(region.clone(), allowed)?, Datum::Number(result)))
                        }));
                    }
                    (Datum::Sum(ours, a), Datum::Sum(theirs, b)) if operation == Operation::Add => {
                        cases.push((region, Datum::Sum([&ours[..], theirs].concat(), a ^ b)));
                    }
                    _ => return Err(not_linear()),
                }
            }
        }
        self.keep(cases)
    }

    /// Whether `item` lies in one of these ascending, separate runs of numbers.
    pub fn contains(&mut self, item: usize, runs: &[(i64, i64)]) -> Result<usize> {
        let (mut answers, mut next) = (Vec::new(), None);
        for (first, last) in runs.iter().map(|&(first, last)| (i128::from(first), i128::from(last))) {
            answers.push((Progression::between(next, Some(first - 1)), 0));
            answers.push((Progression::between(Some(first), Some(last)), 1));
            next = Some(last + 1);
        }
        answers.push((Progression::between(next, None), 0));
        limits::spend(50 * (answers.len() * self.values[item].len()) as u64)?;
        let cases = self.numbers(item).flat_map(|(region, item)| {
            answers.iter().filter_map(move |&(allowed, answer)| {
                Some((item.within(region.clone(), allowed)?, Datum::Number(Quotient::of(answer))))
            })
        });
        self.keep(cases.collect())
    }

    /// A position none of whose numbers varies. It is measured as others of its ruleset have been.
    pub fn fixed_heap(&mut self, position: &Component) -> Result<usize> {
        let like = self.kinds.iter().find(|kind| kind.empty.ruleset.id == position.ruleset.id);
        let axis = like.map_or_else(|| greatest_axis(position), |kind| Ok(kind.axis))?;
        let size = self.constant(position.key[axis] as i64)?;
        self.heap(position, axis, size)
    }

    /// The heap that `like` would be with `size` for its word at `axis`.
    pub fn heap(&mut self, like: &Component, axis: usize, size: usize) -> Result<usize> {
        let (mut cases, kind) = (Cases::new(), Positions::through(like, axis));
        for (region, size) in
            self.numbers(size).map(|(region, size)| (region.clone(), size)).collect::<Vec<_>>()
        {
            // Nim needs no table, and one would keep the others from ever repeating.
            let nimber =
                size.as_constant().filter(|_| like.outline().is_nim).and_then(|it| u16::try_from(it).ok());
            cases.push(match nimber {
                Some(nimber) => (region, Datum::Sum(Vec::new(), nimber.into())),
                None => (region, Datum::Sum(vec![(self.kind_of(&kind)?, size)], 0)),
            });
        }
        self.keep(cases)
    }

    fn kind_of(&mut self, positions: &Positions) -> Result<usize> {
        limits::spend(self.kinds.len() as u64)?;
        if let Some(kind) = self.kinds.iter().position(|known| known == positions) {
            return Ok(kind);
        }
        if self.kinds.len() == MOST_KINDS {
            return Err(Error::new(format!("play reaches more than {MOST_KINDS} kinds of heap")));
        }
        self.kinds.push(positions.clone());
        Ok(self.kinds.len() - 1)
    }

    /// Only the heaps for which `condition` holds exist.
    pub fn require(&mut self, condition: usize) -> Result<()> {
        self.path = self.where_is(&self.path, condition, true)?;
        let sizes =
            |region: &Region| Some(region.allowed(Linear::unknown(HEAP))).filter(|_| !region.is_inexact);
        let sizes = match &self.path[..] {
            [region] => sizes(region).filter(|sizes| sizes.modulus == 1 && sizes.single().is_none()),
            _ => None,
        };
        let first = sizes.and_then(|sizes| u64::try_from(sizes.least?).ok());
        self.kind.first =
            first.ok_or_else(|| Error::new("`where` does more than give a least and a greatest heap"))?;
        // Heaps never grow, so the greatest makes no difference to the values of the others.
        self.last =
            sizes.and_then(|sizes| sizes.most).map_or(self.last, |most| most.min(self.last.into()) as u64);
        self.path = heaps_from(self.kind.first);
        Ok(())
    }

    pub fn offer(&mut self, to: usize) -> Result<()> {
        for (case, to) in &self.values[to] {
            let Datum::Sum(parts, nimber) = to else { return Err(not_linear()) };
            if parts.len() > MOST_PARTS {
                return Err(Error::new(format!("this move leaves more than {MOST_PARTS} heaps")));
            }
            let kinds: SmallVec<[usize; 4]> = parts.iter().map(|part| part.0).collect();
            let mut solver = Solver { kinds: &kinds, nimber: *nimber, families: &mut self.kind.families };
            for region in self.path.iter().filter_map(|path| path.and(case)) {
                let sized = (REMOVED + 1..).zip(parts).try_fold(region, |region, (unknown, &(_, size))| {
                    size.plus(Linear::unknown(unknown) * -1).within(region, Progression::exactly(0))
                });
                sized.map_or(Ok(()), |region| solver.solve(region))?;
            }
        }
        Ok(())
    }

    pub fn open(&mut self) {
        self.blocks.push(Block {
            outer: self.path.clone(),
            ended: Vec::new(),
            value: Cases::new(),
            is_leaky: false,
        });
    }

    /// Goes on from the start of the innermost block, where `condition` has this truth.
    pub fn assume(&mut self, condition: usize, truth: bool) -> Result<()> {
        let outer = self.blocks.last().map_or(&self.path, |block| &block.outer);
        self.path = self.where_is(outer, condition, truth)?;
        Ok(())
    }

    /// The variable of the loop that is `depth` deep, as it runs from `start` to `end` by `step`.
    pub fn each(
        &mut self,
        depth: usize,
        (start, end): (usize, usize),
        step: i64,
        inclusive: bool,
    ) -> Result<usize> {
        if step == 0 {
            return Err(not_linear());
        }
        let item = self.keep(always(Linear::unknown(1 + depth)))?;
        let (gap, modulus) = (i128::from(!inclusive), i128::from(step).abs());
        let (ahead, behind) = match step {
            1.. => (Progression::at_least(0), Progression::at_most(-gap)),
            _ => (Progression::at_most(0), Progression::at_least(gap)),
        };
        for (bound, allowed) in [(start, Progression { modulus, ..ahead }), (end, behind)] {
            let distance = self.apply(Operation::Subtract, item, bound)?;
            let cases =
                self.numbers(distance).filter_map(|(case, distance)| distance.within(case.clone(), allowed));
            self.path = both(&self.path, cases)?;
        }
        Ok(item)
    }

    /// Ends the current path with this value, at the end of the block that is `outward` from the innermost.
    pub fn exit(&mut self, outward: usize, value: usize) -> Result<()> {
        let index = self.blocks.len() - 1 - outward;
        self.blocks[index + 1..].iter_mut().for_each(|block| block.is_leaky = true);
        let block = &mut self.blocks[index];
        limits::spend(50 * (self.path.len() * self.values[value].len()) as u64)?;
        for (case, datum) in &self.values[value] {
            block.value.extend(self.path.iter().filter_map(|path| Some((path.and(case)?, datum.clone()))));
        }
        block.ended.append(&mut self.path);
        Ok(())
    }

    /// Ends the innermost block, whose last path has this value, and gives the value of the whole.
    pub fn close(&mut self, value: usize) -> Result<usize> {
        self.exit(0, value)?;
        let block = self.blocks.pop().expect("a block is open");
        self.path = if block.is_leaky { block.ended } else { block.outer };
        self.keep(block.value)
    }

    fn where_is(&self, path: &[Region], condition: usize, truth: bool) -> Result<Vec<Region>> {
        let wanted = Progression::exactly(truth.into());
        both(path, self.numbers(condition).filter_map(|(case, number)| number.within(case.clone(), wanted)))
    }

    fn numbers(&self, value: usize) -> impl Iterator<Item = (&Region, Quotient)> {
        self.values[value].iter().filter_map(|(region, datum)| match *datum {
            Datum::Number(number) => Some((region, number)),
            Datum::Sum(..) => None,
        })
    }

    fn keep(&mut self, cases: Cases) -> Result<usize> {
        limits::spend(50 + 50 * cases.len() as u64)?;
        self.values.push(cases);
        Ok(self.values.len() - 1)
    }
}

fn heaps_from(first: u64) -> Vec<Region> {
    Region::default().with(Linear::unknown(HEAP), Progression::at_least(first.into())).into_iter().collect()
}

fn always(form: Linear) -> Cases {
    vec![(Region::default(), Datum::Number(Quotient(form, 1)))]
}

fn both(path: &[Region], cases: impl Iterator<Item = Region>) -> Result<Vec<Region>> {
    let mut regions = Vec::new();
    for case in cases {
        limits::spend(50 * path.len() as u64)?;
        regions.extend(path.iter().filter_map(|path| path.and(&case)));
    }
    Ok(regions)
}

pub fn not_linear() -> Error {
    Error::new("this is not linear in the size of the heap")
}
