//! Large samples for the inductive step: at the numbers in a game's text, where one line of its claims
//! gives way to another, and at random. Each search goes on until its budget ends.

use std::rc::Rc;

use super::attempt;
use super::trial::{SAMPLE_COST, Trial};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::{Component, Constants, Sampler};

/// The distances from an edge at which claims are tested, the most telling first.
const NEAR: [i64; 7] = [0, 1, -1, 2, 3, -2, 4];
/// Small samples reach the edges below this.
const LEAST_LANDMARK: u64 = 4;
/// A position with more numbers than this is shrunk before they are varied.
const MOST_NUMBERS: usize = 32;
/// Bisection keeps a number's remainder by these as long as it can. Otherwise a condition such as
/// `n % 2 == 0 and n < limit` would lead it to some odd n rather than to the limit.
const STRIDES: [i64; 4] = [720_720, 840, 12, 2];

/// The positions that differ from a model in one number.
struct Axis {
    model: Rc<dyn Sampler>,
    numbers: Vec<i64>,
    index: usize,
}

impl Trial<'_> {
    /// Sets each number in turn to each landmark, and to each other number.
    pub fn around_landmarks(&mut self, queried: &Rc<dyn Sampler>, each: u64) -> Result<()> {
        for round in 0.. {
            let Some(mut axis) = self.axis(queried, round % 2 == 1, each)? else { continue };
            let marks = queried.landmarks().iter().copied().chain(axis.numbers.clone());
            for mark in marks.filter(|mark| mark.unsigned_abs() >= LEAST_LANDMARK) {
                for _ in 0..axis.numbers.len().min(3) {
                    axis.index = (axis.index + 1) % axis.numbers.len();
                    self.test_near(&axis, mark, each)?;
                }
            }
        }
        Ok(())
    }

    /// Finds two samples to which different lines apply, and bisects between them.
    pub fn between_lines(&mut self, queried: &Rc<dyn Sampler>, each: u64) -> Result<()> {
        for round in 0.. {
            let Some(axis) = self.axis(queried, round % 2 == 0, each)? else { continue };
            let mut low = self.rng.i64(0..12);
            let mut high = match axis.numbers[axis.index] {
                number if number > STRIDES[1] && self.rng.bool() => number,
                _ => self.any_number(),
            };
            high -= (high - low) % STRIDES.into_iter().find(|&stride| stride < high - low).unwrap_or(1);
            let (Some(below), Some(above)) =
                (self.lines_on(&axis, low, each)?, self.lines_on(&axis, high, each)?)
            else {
                continue;
            };
            if below == above || high < low {
                continue;
            }
            while high - low > 1 {
                let half = (high - low) / 2;
                let middle =
                    low + half - half % STRIDES.into_iter().find(|&stride| stride <= half).unwrap_or(1);
                if self.lines_on(&axis, middle, each)? == Some(below) { low = middle } else { high = middle }
            }
            self.test_near(&axis, high, each)?;
        }
        Ok(())
    }

    /// Samples whose numbers are of every order of magnitude, and often near a power of two or ten.
    pub fn large_samples(&mut self, queried: &Rc<dyn Sampler>, each: u64) -> Result<()> {
        // Most of the work goes to sizes at which the step has been seen to finish.
        let mut bits = 10;
        loop {
            let keep = self.rng.bool();
            let Some(mut axis) = self.axis(queried, keep, each)? else { continue };
            for index in 0..axis.numbers.len() {
                if index == axis.index || self.rng.bool() {
                    axis.numbers[index] = match self.rng.u8(0..8) {
                        0 => (1 << self.rng.u32(1..=bits)) - self.rng.i64(0..2),
                        1 => 10i64.pow(self.rng.u32(1..=bits * 3 / 10 + 1).min(18)),
                        _ => self.any_number_below(bits),
                    };
                }
            }
            if let Some(sample) = self.at(&axis, axis.numbers[axis.index], each)? {
                bits = if self.step(&sample, each)? { (bits + 1).min(62) } else { (bits * 3 / 4).max(4) };
            }
        }
    }

    /// An axis through the queried position, or else through a small copy of it.
    fn axis(&mut self, queried: &Rc<dyn Sampler>, through_queried: bool, each: u64) -> Result<Option<Axis>> {
        limits::spend(SAMPLE_COST)?;
        let model = if through_queried && self.queried.key.len() <= MOST_NUMBERS {
            Some(Rc::clone(queried))
        } else {
            let constants = if self.rng.bool() { Constants::Kept } else { Constants::Varied };
            let size = self.any_number_below(6) as u64;
            let small = self.make(each, |engine, rng| queried.shrunken(engine, size, constants, rng))?;
            small.map(|small| self.sampler(&small)).transpose()?.flatten()
        };
        let Some(model) = model else { return Ok(None) };
        let numbers = attempt(each, || model.numbers())?.unwrap_or_default();
        Ok(self.rng.choice(0..numbers.len()).map(|index| Axis { model, numbers, index }))
    }

    fn at(&mut self, axis: &Axis, number: i64, each: u64) -> Result<Option<Component>> {
        let mut numbers = axis.numbers.clone();
        numbers[axis.index] = number;
        self.make(each, |engine, _| axis.model.with_numbers(engine, &numbers))
    }

    /// The lines that apply at a point of an axis. `None` if there is no position there.
    fn lines_on(&mut self, axis: &Axis, number: i64, each: u64) -> Result<Option<[Option<usize>; 3]>> {
        let Some(position) = self.at(axis, number, each)? else { return Ok(None) };
        attempt(each, || self.lines_at(&position))
    }

    /// Tests the positions near an edge, until it is plain that they are too large.
    fn test_near(&mut self, axis: &Axis, edge: i64, each: u64) -> Result<()> {
        let mut wasted = 0;
        for distance in NEAR {
            let before = limits::spent();
            if let Some(sample) = self.at(axis, edge.saturating_add(distance), each)? {
                let settled = if sample.outline().simplify.is_some() && sample.outline().claims.is_empty() {
                    self.solve(&sample, each / 4)? || self.step(&sample, each / 2)?
                } else {
                    self.step(&sample, each)?
                };
                wasted += if settled { 0 } else { limits::spent() - before };
            }
            if wasted > each / 4 {
                break;
            }
        }
        Ok(())
    }

    fn any_number(&mut self) -> i64 {
        self.any_number_below(62)
    }

    /// A number of at most this many bits, each length being equally likely.
    fn any_number_below(&mut self, bits: u32) -> i64 {
        let length = self.rng.u32(1..=bits);
        self.rng.i64(0..1 << length)
    }
}
