//! Pruned search: whether a position has one given value, without visiting every option.
//!
//! G has the value k exactly when G + *k is lost: when no option of G has the value k, and G has no
//! smaller value. The method is from Lemoine and Viennot, *Nimbers are inevitable* (2012).

use std::cmp::Reverse;

use super::memo::Knowledge;
use super::options::Part;
use super::{Component, Engine, Method, Options, cycle};
use crate::error::Result;
use crate::limits;

/// This search recurses. Below this depth it hands over to the one with an explicit stack.
const DEEPEST: usize = 200_000;
/// The work allowed for a first listing of a position's moves. If there are more, one of those listed
/// may still settle the question.
const FIRST_LISTING: u64 = 1 << 16;

#[derive(Default)]
pub struct Pruned {
    options: Options,
    /// The offsets of the positions that lead to the current one.
    path: Vec<usize>,
    deepest: usize,
    /// The options still to be tried, with the greatest cost first.
    candidates: Vec<(u64, usize)>,
}

/// What the memo says of an option.
enum Probe {
    Settled(bool),
    /// An estimate of the work to settle it.
    Open(u64),
}

impl Engine {
    /// Whether the sum of `parts`, which need no simplifying, has the value `target`.
    pub(super) fn pruned_has_value(&mut self, parts: &[(Component, u64)], target: u64) -> Result<bool> {
        self.note_all(parts, Method::PrunedOutcome);
        self.pruned(parts, |pruned, engine| pruned.option_has_value(engine, 0, target))
    }

    pub(super) fn pruned_value(&mut self, position: &Component) -> Result<u64> {
        self.note(position, Method::PrunedValue);
        self.pruned(&[(position.clone(), 1)], |pruned, engine| pruned.value(engine, 0))
    }

    fn pruned<T>(
        &mut self,
        parts: &[(Component, u64)],
        ask: impl FnOnce(&mut Pruned, &mut Engine) -> Result<T>,
    ) -> Result<T> {
        let mut pruned = self.spare_pruned.pop().unwrap_or_default();
        pruned.options.truncate(0);
        pruned.deepest = 8;
        for (component, count) in parts {
            pruned.options.push_part(component, *count)?;
        }
        pruned.options.end_option()?;
        let result = ask(&mut pruned, self).map_err(|error| match parts.last() {
            Some((component, _)) => error.with_progress(|| self.progress(component)),
            None => error,
        });
        if result.is_ok() && pruned.options.capacity < 1 << 16 {
            self.spare_pruned.push(pruned);
        }
        result
    }
}

impl Pruned {
    fn value(&mut self, engine: &mut Engine, offset: usize) -> Result<u64> {
        let position = engine.component(self.options.part_at(offset));
        if !engine.prunes_values(&position) {
            return engine.solve(&position);
        }
        let mut value = 0;
        while !self.has_value(engine, offset, value)? {
            value = engine.known(&position).value().unwrap_or(value + 1);
        }
        Ok(value)
    }

    fn has_value(&mut self, engine: &mut Engine, offset: usize, target: u64) -> Result<bool> {
        let part = self.options.part_at(offset);
        if let Some(answer) = engine.known_part(part).is(target) {
            return Ok(answer);
        }
        let position = engine.component(part);
        if let Some(answer) = engine.has_value_without_search(&position, target)? {
            return Ok(answer);
        }
        if self.path.len() > self.deepest {
            self.deepest *= 2;
            cycle::check_path(
                self.path.iter().map(|&at| engine.component(self.options.part_at(at))),
                &position,
            )?;
        }
        if self.path.len() > DEEPEST || target >= 63 || position.outline().may_loop {
            return Ok(engine.solve(&position)? == target);
        }
        limits::check_depth()?;
        self.path.push(offset);
        let start = self.options.begin();
        let answer = self.decide(engine, &position, start, target);
        self.options.truncate(start);
        self.path.pop();
        answer
    }

    fn decide(
        &mut self,
        engine: &mut Engine,
        position: &Component,
        start: usize,
        target: u64,
    ) -> Result<bool> {
        let mut budget = FIRST_LISTING;
        loop {
            let complete = limits::within(budget, || engine.expand(position, &mut self.options))?.is_some();
            limits::spend(16 + (self.options.len - start) as u64)?;
            engine.prefetch(position, &self.options, start);
            if self.some_option_has_value(engine, start, target)? {
                engine.learn(position, engine.known(position).excluding(target))?;
                return Ok(false);
            }
            if complete {
                break;
            }
            self.options.truncate(start);
            budget *= 16;
        }
        // No option has the value, so the mex is at most that.
        let mut value = 0;
        while value < target {
            if engine.known(position).is(value).is_none()
                && !self.some_option_has_value(engine, start, value)?
            {
                break;
            }
            value += 1;
        }
        engine.learn(position, Knowledge::exactly(value))?;
        Ok(value == target)
    }

    fn some_option_has_value(&mut self, engine: &mut Engine, start: usize, target: u64) -> Result<bool> {
        let first = self.candidates.len();
        for option in self.options.iter_from(start) {
            let offset = option.offset;
            match probe(engine, option, target) {
                Probe::Settled(true) => {
                    self.candidates.truncate(first);
                    return Ok(true);
                }
                Probe::Settled(false) => {}
                Probe::Open(cost) => self.candidates.push((cost, offset)),
            }
        }
        self.candidates[first..].sort_unstable_by_key(|&candidate| Reverse(candidate));
        while self.candidates.len() > first {
            let (_, option) = self.candidates.pop().expect("there is a candidate");
            if self.option_has_value(engine, option, target)? {
                self.candidates.truncate(first);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Finds the value of every part but the largest, and asks of that only whether it makes up the rest.
    fn option_has_value(&mut self, engine: &mut Engine, option: usize, mut target: u64) -> Result<bool> {
        let mut open: smallvec::SmallVec<[usize; 4]> = smallvec::SmallVec::new();
        let mut parts = self.options.parts_at(option);
        while let (offset, Some(part)) = (parts.offset, parts.next()) {
            match engine.known_part(part).value() {
                _ if part.count % 2 == 0 => {}
                Some(value) => target ^= value,
                None => open.push(offset),
            }
        }
        let identity = |&offset: &usize| {
            let part = self.options.part_at(offset);
            (size(engine, part), part.ruleset, part.key)
        };
        open.sort_unstable_by_key(identity);
        let uncancelled =
            open.chunk_by(|a, b| identity(a) == identity(b)).filter(|equal| equal.len() % 2 == 1);
        let mut open: smallvec::SmallVec<[usize; 4]> = uncancelled.map(|equal| equal[0]).collect();
        let Some(largest) = open.pop() else { return Ok(target == 0) };
        for offset in open {
            target ^= self.value(engine, offset)?;
        }
        self.has_value(engine, largest, target)
    }
}

#[inline]
fn probe<'a>(engine: &Engine, option: impl Iterator<Item = Part<'a>>, mut target: u64) -> Probe {
    let (mut open, mut cost, mut last) = (0, 0, Knowledge::exactly(0));
    for part in option.filter(|part| part.count % 2 == 1) {
        let known = engine.known_part(part);
        match known.value() {
            Some(value) => target ^= value,
            None => (open, cost, last) = (open + 1, size(engine, part).max(cost), known),
        }
    }
    match last.is(target) {
        Some(answer) if open <= 1 => Probe::Settled(answer),
        _ => Probe::Open(cost),
    }
}

/// A rough measure of how much play is left in a part.
#[inline]
fn size(engine: &Engine, part: Part<'_>) -> u64 {
    if engine.ruleset(part.ruleset).outline.scalars.is_some() {
        part.key.iter().fold(0, |sum, &word| sum.saturating_add((word as i64).unsigned_abs()))
    } else {
        part.key.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}
