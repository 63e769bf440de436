//! Tests a formula far beyond the survey by the inductive step: at a position, it must give the mex of
//! what it gives at the options. That needs no search, only a position whose moves can be listed.

use super::formula::Formula;
use super::survey::{self, Point, Quantity, Survey};
use crate::base::error::{ErrorKind, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::options::Parts;
use crate::engine::game::{Component, Family, Outcome, Sum};

/// Formulas are meant to hold up to here.
pub const FARTHEST: i64 = 1_000_000_000_000_000_000;
/// The work for all the steps of one formula, and for one step.
const BUDGET: u64 = 120_000_000;
const STEP_BUDGET: u64 = BUDGET / 12;
const OPTION_WORK: u64 = 60;
const FEW_STEPS: usize = 8;
/// How often each direction is walked, from the edge of the survey outwards.
const WALKS: u64 = 24;

/// The members beyond the survey at which the step held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steps {
    pub count: usize,
    pub farthest: Point,
}

pub struct Induction<'a> {
    pub family: &'a dyn Family,
    pub survey: &'a Survey,
    pub formula: &'a Formula,
}

impl Induction<'_> {
    /// `None` if a step fails, which proves the formula false.
    pub fn run(&self, engine: &mut Engine) -> Result<Option<Steps>> {
        let mut steps = Steps::default();
        let mut held = limits::within(BUDGET, || self.walk(engine, self.walks(), STEP_BUDGET, &mut steps))?;
        if held != Some(false) && steps.count < FEW_STEPS {
            // Positions have too many moves for that, so all the work goes to the nearest.
            let Survey { low, width, axes, .. } = *self.survey;
            let near =
                (width..2 * width).map(|rank| [low[0] + rank, if axes == 1 { 0 } else { low[1] + rank / 2 }]);
            held = limits::within(BUDGET, || self.walk(engine, vec![near.collect()], BUDGET, &mut steps))?;
        }
        Ok((held != Some(false)).then_some(steps))
    }

    /// Takes the step along each walk until one needs more than `budget`. False if a step fails.
    fn walk(
        &self,
        engine: &mut Engine,
        walks: Vec<Vec<Point>>,
        budget: u64,
        steps: &mut Steps,
    ) -> Result<bool> {
        let mut costly: Vec<Point> = Vec::new();
        for walk in walks {
            for point in walk {
                if costly.iter().any(|costly| (0..2).all(|axis| point[axis] >= costly[axis] / 2)) {
                    break;
                }
                match crate::base::limits::attempt(budget, || self.step(engine, point))? {
                    Some(Some(true)) => steps.add(point),
                    Some(Some(false)) => return Ok(false),
                    Some(None) => {}
                    None => costly.push(point),
                }
            }
        }
        Ok(true)
    }

    /// Lists of points, each ascending: the numbers that the formula singles out and their neighbours,
    /// and then scattered ones, with each parameter large in turn.
    fn walks(&self) -> Vec<Vec<Point>> {
        let Survey { low, width, axes, .. } = *self.survey;
        let singled_out = self.formula.sequences().into_iter().flat_map(|numbers| &numbers.items);
        let around =
            singled_out.flat_map(|&n| [[n - 1, 0], [n, 0]]).filter(|point| point[0] >= low[0] + width);
        let mut walks = vec![around.collect()];
        let mut rng = fastrand::Rng::with_seed(0);
        let directions: &[[bool; 2]] =
            if axes == 1 { &[[true, false]] } else { &[[true, true], [false, true], [true, false]] };
        for (walk, large) in (0..WALKS).flat_map(|walk| directions.iter().map(move |large| (walk, large))) {
            let scales = std::iter::successors(Some(width), |scale| scale.checked_mul(4));
            let point = |scale: i64| {
                let mut coordinate = |axis: usize| match large[axis] {
                    // Bit patterns and divisors are at their extremes beside round numbers.
                    true if walk % 4 == 3 => (2 << (low[axis] + scale).ilog2()) + rng.i64(-1..=1),
                    true => low[axis] + rng.i64(scale..4 * scale),
                    false if axis < axes => low[axis] + rng.i64(0..width.min(4 << (walk % 6))),
                    false => 0,
                };
                [coordinate(0), coordinate(1)]
            };
            walks.push(scales.take_while(|&scale| scale <= FARTHEST / 4).map(point).collect());
        }
        walks
    }

    /// Whether the step holds, or `None` if it cannot be taken here.
    fn step(&self, engine: &mut Engine, point: Point) -> Result<Option<bool>> {
        let Some(position) = survey::member(engine, self.family, &point[..self.survey.axes])? else {
            return Ok(None);
        };
        // Where play can go on for ever, a value is more than the mex of the options' values.
        if position.outline().may_loop {
            return Ok(None);
        }
        let Some(claimed) = self.formula.at(point)? else { return Ok(None) };
        match self.by_options(engine, &position) {
            Err(error) if error.kind == ErrorKind::Script => Ok(None),
            result => Ok(result?.map(|result| result == claimed)),
        }
    }

    /// The result at `position`, given what the formula says of its options.
    fn by_options(&self, engine: &mut Engine, position: &Component) -> Result<Option<i64>> {
        engine.with_buffer(|engine, buffer| {
            position.rules().options(engine, position, buffer)?;
            let count = buffer.iter_from(0).count();
            limits::spend(OPTION_WORK * count as u64)?;
            let mut seen = vec![false; count + 1];
            for option in buffer.iter_from(0) {
                let Some(result) = self.result_of(engine, option)? else { return Ok(None) };
                match self.survey.quantity {
                    Quantity::Losing if result == 1 => return Ok(Some(0)),
                    Quantity::Losing => {}
                    Quantity::Value => {
                        seen.get_mut(result as usize).into_iter().for_each(|seen| *seen = true)
                    }
                }
            }
            Ok(match self.survey.quantity {
                Quantity::Losing => Some(1),
                Quantity::Value => seen.iter().position(|&seen| !seen).map(|mex| mex as i64),
            })
        })
    }

    /// The formula answers for members of the family, and the engine for everything else.
    fn result_of(&self, engine: &mut Engine, option: Parts<'_>) -> Result<Option<i64>> {
        if self.survey.quantity == Quantity::Losing {
            let mut sum = Sum::default();
            option.into_iter().try_for_each(|part| sum.push(engine.component(part), part.count))?;
            return match sum.single().map(|position| self.point_of(position)).transpose()?.flatten() {
                Some(point) => self.result_at(point),
                None => Ok(Some((engine.outcome(&sum)? == Outcome::Loss).into())),
            };
        }
        let mut total = 0;
        for part in option.filter(|part| part.count % 2 == 1) {
            let position = engine.component(part);
            let value = match self.point_of(&position)? {
                Some(point) => self.result_at(point)?,
                None => Some(engine.component_value(&position)? as i64),
            };
            let Some(value) = value else { return Ok(None) };
            total ^= value;
        }
        Ok(Some(total))
    }

    fn result_at(&self, point: Point) -> Result<Option<i64>> {
        self.survey.get(point).map_or_else(|| self.formula.at(point), |result| Ok(Some(result)))
    }

    /// Where `position` lies in the part of the family that the formula speaks of.
    fn point_of(&self, position: &Component) -> Result<Option<Point>> {
        let low = self.survey.low;
        Ok(self.family.arguments_of(position)?.filter(|point| point[0] >= low[0] && point[1] >= low[1]))
    }
}

impl Steps {
    fn add(&mut self, point: Point) {
        self.count += 1;
        self.farthest = std::cmp::max_by_key(self.farthest, point, |[a, b]| *a.max(b));
    }
}
