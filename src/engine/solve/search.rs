//! Memoised search: the value of a position as the mex of all its options. The stack is explicit, so
//! depth costs only memory.

use std::cmp::Reverse;

use super::cycle;
use crate::base::error::{Error, Result};
use crate::base::{arithmetic, limits};
use crate::engine::game::options::Parts;
use crate::engine::game::{Component, Knowledge, Measure, Options, RulesetId};
use crate::engine::store::memo;
use crate::engine::{Engine, Method};

/// A helper gives up below this depth, where it would only keep a second copy of a long line of play.
const DEEPEST_HELP: usize = 1 << 18;

/// The stacks of one search. Each frame owns the top of the other three from its offsets on.
#[derive(Default)]
pub struct Search {
    options: Options,
    frames: Vec<Frame>,
    /// The values of the options that are known, as far as `known`. One that needs more bits is no mex.
    values: Vec<u32>,
    known: usize,
    /// The offsets of the options that are not.
    pending: Vec<usize>,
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
    pub(in crate::engine) fn search(&mut self, root: &Component) -> Result<u64> {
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
        let mut deepest = 8;
        while let Some(&frame) = self.frames.last() {
            let Some(&option) = self.pending[frame.pending..].last() else {
                self.frames.pop();
                value = self.finish(engine, frame)?;
                continue;
            };
            let unknown = match evaluate(engine, &mut self.options.parts_at(option)) {
                Ok(value) => {
                    self.pending.pop();
                    self.push_value(value);
                    continue;
                }
                Err(unknown) => unknown,
            };
            let position = self.position(engine, unknown);
            engine.admit(&position, |engine| self.position(engine, frame.position))?;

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
        let frame =
            Frame { position: offset, options: start, values: self.known, pending: self.pending.len() };
        self.frames.push(frame);
        engine.expand_unchecked(position, &mut self.options)?;
        limits::spend(16 + (self.options.len - start) as u64)?;
        self.look_up(engine, position.ruleset.id, start)?;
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
    fn look_up(&mut self, engine: &Engine, own: RulesetId, start: usize) -> Result<()> {
        let (memo, end) = (&engine.states[own.index()].memo, self.options.len);
        // An option takes at least a word, so there is now room for each one's value.
        if self.values.len() < self.known + end - start {
            limits::reserve(8 * (self.known + end - start) as u64)?;
            self.values.resize(2 * (self.known + end - start), 0);
        }
        self.options.end_option()?;
        // The slots are asked for first, so that their cache misses overlap.
        if memo.is_large() {
            let rest = memo.prefetch_lone(self.options.words(), start, own, &mut self.values[self.known..]);
            engine.prefetch(&self.options, rest);
        }
        let mut parts = self.options.parts_at(start);
        while parts.offset < end {
            if self.options.is_lone(parts.offset) {
                let (next, count) =
                    memo.read_known(self.options.words(), parts.offset, own, &mut self.values[self.known..]);
                (parts.offset, self.known) = (next, self.known + count);
                if next == end {
                    break;
                }
            }
            let option = parts.offset;
            match evaluate(engine, &mut parts).inspect_err(|_| while parts.next().is_some() {}) {
                Ok(value) => (self.values[self.known], self.known) = (narrowed(value), self.known + 1),
                Err(_) => self.pending.push(option),
            }
            parts.offset += 1;
        }
        Ok(())
    }

    fn push_value(&mut self, value: u64) {
        self.values[self.known] = narrowed(value);
        self.known += 1;
    }

    fn finish(&mut self, engine: &mut Engine, frame: Frame) -> Result<u64> {
        let mex = mex(&self.values[frame.values..self.known]);
        let position = self.options.part_at(frame.position);
        engine.states[position.ruleset.index()].memo.set(position.key, Knowledge::exactly(mex))?;
        self.known = frame.values;
        self.options.truncate(frame.options);
        // If the position is a whole option, that need not be looked up again.
        if self.options.is_lone(frame.position)
            && self.pending.pop_if(|option| *option == frame.position).is_some()
        {
            self.push_value(mex);
        }
        Ok(mex)
    }
}

#[inline]
fn narrowed(value: u64) -> u32 {
    value.min(u32::MAX.into()) as u32
}

/// Looks for the least missing value 32 at a time, in vectors, unless it turns out to be large.
#[inline]
fn mex(values: &[u32]) -> u64 {
    let small = crate::base::simd::with_bit_instructions(
        #[inline(always)]
        || {
            for low in (0..384).step_by(32) {
                let seen =
                    values.iter().fold(0, |seen, value| seen | 1u32.unbounded_shl(value.wrapping_sub(low)));
                if seen != u32::MAX {
                    return Some(u64::from(low + seen.trailing_ones()));
                }
            }
            None
        },
    );
    small.unwrap_or_else(|| arithmetic::mex(values.iter().map(|&value| value.into())))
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
