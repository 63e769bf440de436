//! The table that a guess starts from: the results at the smallest members of a family, split into a
//! part to fit formulas on and a part held out.

use crate::base::error::{ErrorKind, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{Component, Convention, Family, Outcome, Sum};
use crate::engine::theory::loopy::GeneralValue;

/// How many values of each parameter are surveyed at most, with one parameter and with two.
const WIDEST: [i64; 2] = [1 << 15, 256];
/// With fewer, a formula could not be told from a coincidence.
const NARROWEST: [i64; 2] = [24, 12];
/// A family's first member is looked for up to here.
const LATEST_START: i64 = 1 << 20;
/// The survey ends before a greater result, so that fitting constants to it cannot overflow.
const GREATEST_RESULT: i64 = 1 << 40;
/// The work of making a member and storing its result.
const MEMBER_WORK: u64 = 150;

/// The free arguments of a member. With one parameter, the second is 0.
pub type Point = [i64; 2];

/// What a formula gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Value,
    /// 1 if the player to move loses, and 0 if not.
    Losing,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub point: Point,
    pub result: i64,
}

pub struct Survey {
    pub quantity: Quantity,
    /// The number of free parameters.
    pub axes: usize,
    /// The least value of each.
    pub low: Point,
    /// Every member of a lower [rank](Survey::rank) has been surveyed.
    pub width: i64,
    /// Members of a lower rank are for fitting.
    pub fitted_width: i64,
    /// The rules failed at no member.
    pub complete: bool,
    /// By rank.
    pub entries: Vec<Entry>,
    grid: Vec<Option<i64>>,
}

impl Survey {
    /// Surveys as many members as `budget` allows. `None` if that is too few, or if play from one of
    /// them may be endless: no formula has a way to say so.
    pub fn take(
        engine: &mut Engine,
        family: &dyn Family,
        axes: usize,
        quantity: Quantity,
        budget: u64,
    ) -> Result<Option<Survey>> {
        Survey::take_up_to(engine, family, axes, quantity, budget, WIDEST[axes - 1])
    }

    pub fn take_up_to(
        engine: &mut Engine,
        family: &dyn Family,
        axes: usize,
        quantity: Quantity,
        budget: u64,
        widest: i64,
    ) -> Result<Option<Survey>> {
        let (mut entries, mut failures, mut width) = (Vec::new(), Vec::new(), 0);
        let survey = || {
            let Some(start) = start(engine, family, axes)? else { return Ok(()) };
            while width < widest && failures.len() <= 64 + entries.len() / 2 {
                let mut ring = Vec::new();
                for point in ring_of(start, axes, width) {
                    let Some(position) = member(engine, family, &point[..axes])? else { continue };
                    match result_of(engine, position, quantity) {
                        Ok(Some(result @ ..=GREATEST_RESULT)) => ring.push(Entry { point, result }),
                        Ok(Some(_)) => return Ok(()),
                        Ok(None) => {
                            (entries, failures) = Default::default();
                            return Ok(());
                        }
                        // A claim is never tested where the rules themselves fail.
                        Err(error) if error.kind == ErrorKind::Script => failures.push(error),
                        Err(error) => return Err(error),
                    }
                }
                entries.extend(ring);
                width += 1;
            }
            Ok(())
        };
        limits::attempt(budget, survey)?;
        let survey = Survey::new(quantity, axes, entries).filter(|survey| {
            survey.width >= NARROWEST[axes - 1] && survey.entries.len() as i64 >= NARROWEST[axes - 1]
        });
        match (survey, failures.into_iter().next()) {
            (None, Some(error)) => Err(error),
            (survey, failure) => Ok(survey.map(|survey| Survey { complete: failure.is_none(), ..survey })),
        }
    }

    /// The survey of these entries, of which the lower half is for fitting. `None` if there are none.
    pub fn new(quantity: Quantity, axes: usize, mut entries: Vec<Entry>) -> Option<Survey> {
        let least = |axis: usize| entries.iter().map(|entry| entry.point[axis]).min();
        let low = [least(0)?, least(1)?];
        let mut survey = Survey {
            quantity,
            axes,
            low,
            width: 0,
            fitted_width: 0,
            complete: true,
            entries: Vec::new(),
            grid: Vec::new(),
        };
        entries.sort_by_key(|entry| survey.rank(entry.point));
        survey.width = survey.rank(entries.last()?.point) + 1;
        survey.fitted_width = survey.width / 2;
        survey.grid = vec![None; survey.width.pow(axes as u32) as usize];
        for entry in &entries {
            let index = survey.index(entry.point)?;
            survey.grid[index] = Some(entry.result);
        }
        Some(Survey { entries, ..survey })
    }

    /// A sequence that was read off the fitting part of a survey, so that all of it is for fitting.
    pub fn derived(&self, terms: impl Iterator<Item = (i64, i64)>) -> Option<Survey> {
        let entries = terms.map(|(n, result)| Entry { point: [n, 0], result }).collect();
        Survey::new(self.quantity, 1, entries).map(|survey| Survey { fitted_width: survey.width, ..survey })
    }

    /// The fitting members whose parameter on `axis` varies while the other is `other`.
    pub fn row(&self, axis: usize, other: i64) -> Option<Survey> {
        let result = |n| self.get(if axis == 0 { [n, other] } else { [other, n] }).map(|result| (n, result));
        self.derived(self.fitted_range(axis).filter_map(result))
    }

    /// The outcomes that these values imply.
    pub fn outcomes(&self) -> Option<Survey> {
        let outcome = |entry: &Entry| Entry { result: (entry.result == 0).into(), ..*entry };
        Survey::new(Quantity::Losing, self.axes, self.entries.iter().map(outcome).collect())
    }

    /// How far a point is from the first corner.
    pub fn rank(&self, point: Point) -> i64 {
        (point[0] - self.low[0]).max(point[1] - self.low[1])
    }

    #[inline]
    fn index(&self, point: Point) -> Option<usize> {
        let [a, b] = [0, 1].map(|axis| point[axis].wrapping_sub(self.low[axis]) as u64);
        let (width, height) = (self.width as u64, if self.axes == 1 { 1 } else { self.width as u64 });
        (a < width && b < height).then(|| (b * width + a) as usize)
    }

    #[inline]
    pub fn get(&self, point: Point) -> Option<i64> {
        self.grid[self.index(point)?]
    }

    pub fn below(&self, rank: i64) -> &[Entry] {
        &self.entries[..self.entries.partition_point(|entry| self.rank(entry.point) < rank)]
    }

    pub fn fitted(&self) -> &[Entry] {
        self.below(self.fitted_width)
    }

    pub fn fitted_range(&self, axis: usize) -> std::ops::Range<i64> {
        self.low[axis]..self.low[axis] + self.fitted_width
    }

    /// The fitting members below `rank`, without the first few, which are often exceptions.
    pub fn typical(&self, rank: i64) -> &[Entry] {
        let early = if self.axes == 1 { (self.fitted_width / 8).min(32) } else { 3 };
        let entries = self.below(rank.min(self.fitted_width));
        &entries[self.below(early).len().min(entries.len())..]
    }
}

/// The member at these arguments, if there is one and its `where` does not fail.
pub fn member(engine: &mut Engine, family: &dyn Family, arguments: &[i64]) -> Result<Option<Component>> {
    limits::spend(MEMBER_WORK)?;
    match family.try_member(engine, arguments) {
        Err(error) if error.kind == ErrorKind::Script => Ok(None),
        result => result,
    }
}

/// `None` if play may be endless.
fn result_of(engine: &mut Engine, position: Component, quantity: Quantity) -> Result<Option<i64>> {
    if quantity == Quantity::Value && !position.outline().may_loop {
        return Ok(Some(engine.component_value(&position)? as i64));
    }
    let mut sum = Sum::default();
    sum.push(position, 1)?;
    Ok(match quantity {
        Quantity::Value => match engine.general_value(Convention::Normal, &sum)? {
            GeneralValue::Finite(value) => Some(value as i64),
            GeneralValue::Infinite(_) => None,
        },
        Quantity::Losing => match engine.outcome_under(Convention::Normal, &sum)? {
            Outcome::Draw => None,
            outcome => Some((outcome == Outcome::Loss).into()),
        },
    })
}

/// The points at this distance from `start`, in an order that puts smaller ones first.
fn ring_of(start: Point, axes: usize, distance: i64) -> Vec<Point> {
    let [a, b] = start.map(|least| least + distance);
    if axes == 1 {
        return vec![[a, 0]];
    }
    (0..distance).flat_map(|step| [[a, start[1] + step], [start[0] + step, b]]).chain([[a, b]]).collect()
}

/// Where the survey starts: at 0, unless a parameter's members begin much later.
fn start(engine: &mut Engine, family: &dyn Family, axes: usize) -> Result<Option<Point>> {
    const NEAR: i64 = 16;
    let ladder = || (0..NEAR).chain((4..=LATEST_START.ilog2()).flat_map(|bit| [1 << bit, (1 << bit) + 1]));
    let seconds: Vec<i64> = if axes == 1 { vec![0] } else { ladder().collect() };
    let mut exists = |point: Point| member(engine, family, &point[..axes]).map(|found| found.is_some());
    let mut corners: Vec<Point> = ladder().flat_map(|a| seconds.iter().map(move |&b| [a, b])).collect();
    corners.sort_by_key(|[a, b]| a + b);
    for corner in corners {
        if !exists(corner)? {
            continue;
        }
        let mut start = [0; 2];
        for axis in (0..axes).filter(|&axis| corner[axis] >= NEAR) {
            let mut point = corner;
            point[axis] = corner[axis] / 2;
            while !exists(point)? {
                point[axis] += 1;
            }
            start[axis] = point[axis];
        }
        return Ok(Some(start));
    }
    Ok(None)
}
