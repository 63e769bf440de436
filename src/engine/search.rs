//! Memoised search: the value of a position as the mex of all its options. The stack is explicit, so
//! depth costs only memory.

use std::cmp::Reverse;

use super::memo::{self, Knowledge};
use super::options::Parts;
use super::{Component, Engine, Measure, Method, Options, RulesetId, cycle};
use crate::error::{Error, Result};
use crate::limits;

/// A helper gives up below this depth, where it would only keep a second copy of a long line of play.
const DEEPEST_HELP: usize = 1 << 18;

/// The stacks of one search. Each frame owns the top of the other three from its offsets on.
#[derive(Default)]
pub struct Search {
    options: Options,
    frames: Vec<Frame>,
    /// The values of the options that are known.
    values: Vec<u64>,
    /// The offsets of the options that are not.
    pending: Vec<usize>,
    seen: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Frame {
    /// The offset of the part that is this frame's position.
    position: usize,
    options: usize,
    values: usize,
    pending: usize,
}

impl Engine {
    pub(super) fn search(&mut self, root: &Component) -> Result<u64> {
        self.note(root, Method::Search);
        let mut search = self.spare_searches.pop().unwrap_or_default();
        let result = search.run(self, root).map_err(|error| {
            let deepest = search.frames.last().map(|frame| search.position(self, frame.position));
            error.with_progress(|| self.progress(deepest.as_ref().unwrap_or(root)))
        });
        if result.is_ok() && search.options.capacity < 1 << 16 {
            self.spare_searches.push(search);
        }
        result
    }
}

impl Search {
    fn run(&mut self, engine: &mut Engine, root: &Component) -> Result<u64> {
        self.options.truncate(0);
        self.options.push_part(root, 1)?;
        let mut value = self.expand(engine, root, 0)?;
        let (mut entered, mut deepest) = (0u64, 8);
        while let Some(&frame) = self.frames.last() {
            let Some(&option) = self.pending[frame.pending..].last() else {
                self.frames.pop();
                value = self.finish(engine, frame)?;
                continue;
            };
            let unknown = match evaluate(engine, &mut self.options.parts_at(option)) {
                Ok(value) => {
                    self.pending.pop();
                    self.values.push(value);
                    continue;
                }
                Err(unknown) => unknown,
            };
            let position = self.position(engine, unknown);
            engine.admit(&position, |engine| self.position(engine, frame.position))?;
            entered += 1;
            if entered.is_power_of_two() && entered >= 256 {
                engine.fill_if_dense(root, &position, self.frames.len() as u64, entered)?;
            }
            if self.frames.len() > deepest {
                if deepest >= DEEPEST_HELP && engine.crew.as_ref().is_some_and(|crew| crew.member > 0) {
                    return Err(Error::limit("play is too long to share among threads"));
                }
                deepest *= 2;
                let path = self.frames.iter().map(|frame| self.position(engine, frame.position));
                cycle::check_path(path, &position)?;
            }
            match engine.value_without_search(&position)? {
                Some(value) => engine.learn(&position, Knowledge::exactly(value))?,
                None => {
                    engine.note(&position, Method::Search);
                    self.expand(engine, &position, unknown)?;
                }
            }
        }
        Ok(value)
    }

    fn position(&self, engine: &Engine, offset: usize) -> Component {
        engine.component(self.options.part_at(offset))
    }

    /// Lists the options of the position at `offset`, and pushes a frame if some are not known.
    /// Otherwise it returns the value.
    fn expand(&mut self, engine: &mut Engine, position: &Component, offset: usize) -> Result<u64> {
        let start = self.options.begin();
        let frame = Frame {
            position: offset,
            options: start,
            values: self.values.len(),
            pending: self.pending.len(),
        };
        self.frames.push(frame);
        engine.expand_unchecked(position, &mut self.options)?;
        limits::spend(16 + (self.options.len - start) as u64)?;
        self.look_up(engine, position.ruleset.id, start);
        let pending = &mut self.pending[frame.pending..];
        if pending.is_empty() {
            self.frames.pop();
            return self.finish(engine, frame);
        }
        if let Some(crew) = engine.crew.as_ref().filter(|crew| crew.member > 0) {
            // A helper takes its own way through the options, so that it seldom repeats another's work.
            let turn = memo::hash(position.key.iter().copied().chain([crew.member]));
            pending.rotate_left(turn as usize % pending.len());
        } else if position.outline().scalars.is_some() {
            // Smallest first: then most options find all of their own known, and the stack stays low.
            let size = |parts: Parts<'_>| {
                parts.fold(0u64, |sum, part| sum.saturating_add(Measure::Numbers.of(part.key)))
            };
            pending.sort_by_key(|&option| Reverse(size(self.options.parts_at(option))));
        } else {
            pending.reverse();
        }
        Ok(0)
    }

    /// Sorts the options from `start` on into `values` and `pending`.
    fn look_up(&mut self, engine: &Engine, own: RulesetId, start: usize) {
        let (memo, end) = (&engine.states[own.index()].memo, self.options.len);
        // The slots are asked for first, so that their cache misses overlap.
        let mut parts = self.options.parts_at(if memo.is_large() { start } else { end });
        while parts.offset < end {
            if let Some(key) = parts.lone_key::<1>(own) {
                memo.prefetch(key);
            } else if let Some(key) = parts.lone_key::<2>(own) {
                memo.prefetch(key);
            } else {
                for part in parts.by_ref() {
                    memo.prefetch(part.key);
                }
            }
            parts.offset += 1;
        }
        parts.offset = start;
        while parts.offset < end {
            let option = parts.offset;
            let value = if let Some(key) = parts.lone_key::<1>(own) {
                memo.get(key).value()
            } else if let Some(key) = parts.lone_key::<2>(own) {
                memo.get(key).value()
            } else {
                evaluate(engine, &mut parts).inspect_err(|_| while parts.next().is_some() {}).ok()
            };
            match value {
                Some(value) => self.values.push(value),
                None => self.pending.push(option),
            }
            parts.offset += 1;
        }
    }

    fn finish(&mut self, engine: &mut Engine, frame: Frame) -> Result<u64> {
        let values = &self.values[frame.values..];
        let small = values.iter().fold(0u64, |seen, &value| seen | 1 << value.min(63));
        let mut mex = u64::from(small.trailing_ones());
        if mex >= 63 {
            self.seen.clear();
            self.seen.resize(values.len() + 1, false);
            values.iter().for_each(|&value| self.seen[(value as usize).min(values.len())] = true);
            mex = self.seen[..values.len()].iter().take_while(|&&seen| seen).count() as u64;
        }
        let position = self.options.part_at(frame.position);
        engine.states[position.ruleset.index()].memo.set(position.key, Knowledge::exactly(mex))?;
        self.values.truncate(frame.values);
        self.options.truncate(frame.options);
        Ok(mex)
    }
}

/// The value of an option, or else the offset of its first part whose value is not known.
#[inline(always)]
fn evaluate(engine: &Engine, parts: &mut Parts<'_>) -> Result<u64, usize> {
    let mut total = 0;
    loop {
        let offset = parts.offset;
        let Some(part) = parts.next() else { return Ok(total) };
        total ^= engine.known_part(part).value().ok_or(offset)? * (part.count & 1);
    }
}
