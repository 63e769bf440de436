//! When to keep a dense table, and when to fill it from the bottom up.
//!
//! Filling is speculative. A cell whose rule fails, or reads a cell that is empty, is left empty, and a
//! question about it goes to the search, which alone reports errors.

use super::{ClaimKind, Component, Engine, Method};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// A table may have this many cells for each position known, since a hashed one takes as many bytes.
const CELLS_PER_POSITION: u64 = 64;
/// Fewer positions than this do not repay compiling the rule again.
const LEAST_POSITIONS: u64 = 24;
/// A search that finds one position in this many is taken to need them all.
const SPARSEST: u64 = 16;

/// The work after which a run of cells is given up, since a rule may never end at a position that play
/// does not reach.
const LEAST_PATIENCE: u64 = 1 << 29;

/// How far a table with one axis has been filled from the bottom.
#[derive(Default)]
pub struct Filling {
    next: u64,
    failures: u64,
}

impl Engine {
    fn may_fill(&self, position: &Component) -> bool {
        position.outline().fills && !self.settings.plain
    }

    /// The value of `position`, if the table holds those of all its options.
    pub(super) fn value_from_table(&mut self, position: &Component) -> Result<Option<u64>> {
        if !self.may_fill(position) {
            return Ok(None);
        }
        let memo = &mut self.state_mut(position).memo;
        if memo.len() < LEAST_POSITIONS || !memo.cover(&position.key, CELLS_PER_POSITION * memo.len())? {
            return Ok(None);
        }
        match self.fill_run(position, 1) {
            Err(error) if !is_local(&error) => Err(error),
            _ => Ok(self.known(position).value()),
        }
    }

    /// Fills up to `count` cells from `first` on, and returns how many it passed. They must be in the table.
    fn fill_run(&mut self, first: &Component, count: u64) -> Result<u64> {
        // The rule may look into the engine for other rulesets, so the table is taken out meanwhile.
        let Some(mut table) = self.state_mut(first).memo.table.take() else { return Ok(0) };
        self.note(first, Method::Table);
        let count = count.min(table.stamps_left());
        let passed = first.rules().fill(self, first, count, &mut table);
        let widened = self.state_mut(first).memo.table.insert(table).widen_if_needed()?;
        match passed {
            Ok(0) if widened => self.fill_run(first, count),
            passed => passed,
        }
    }

    /// Fills the table up to `top` if a search from there has shown that it needs most positions below:
    /// it has come down to `current` in `steps` short moves, or it has found many small ones.
    pub(super) fn fill_if_dense(&mut self, top: &Component, current: &Component, steps: u64) -> Result<()> {
        let ([top_size], [size]) = (top.key.as_slice(), current.key.as_slice()) else { return Ok(()) };
        if top.ruleset.id != current.ruleset.id || (*top_size as i64) < 0 {
            return Ok(());
        }
        let descent = top_size.wrapping_sub(*size);
        let creeping = descent <= 2 * SPARSEST * steps && SPARSEST * steps * steps >= *top_size;
        let table = self.state(top).memo.table.as_ref();
        let crowded = table.is_some_and(|table| {
            table.filled * SPARSEST / 4 >= table.cell_count() && table.filled.saturating_pow(2) >= *top_size
        });
        if creeping || crowded { self.fill_to(top) } else { Ok(()) }
    }

    /// Fills a table with one axis from the bottom to `top`, unless it would not fit or too many cells fail.
    pub(super) fn fill_to(&mut self, top: &Component) -> Result<()> {
        let &[end] = top.key.as_slice() else { return Ok(()) };
        let filling = &self.state(top).filling;
        let hopeless = |filling: &Filling| filling.failures > 256 + filling.next / 2;
        if !self.may_fill(top)
            || top.outline().has_claim(ClaimKind::Value)
            || filling.next > end
            || hopeless(filling)
        {
            return Ok(());
        }
        let room = if end < 1 << 20 { u64::MAX } else { limits::memory_left() / 2 };
        if !self.state_mut(top).memo.cover(&top.key, room)? {
            return Ok(());
        }
        let mut first = top.clone();
        let (mut careful, started) = (false, limits::spent());
        while self.state(top).filling.next <= end && !hopeless(&self.state(top).filling) {
            first.key[0] = self.state(top).filling.next;
            // An error does not say which cell failed, so the cells are tried singly until it is found.
            let count = if careful { 1 } else { (end - first.key[0] + 1).min(1 << 10) };
            let budget = LEAST_PATIENCE + 4 * (limits::spent() - started);
            let (passed, failures) = match limits::within(budget, || self.fill_run(&first, count)) {
                Ok(None) => (0, u64::MAX / 2),
                Ok(Some(0)) => (1, 1),
                Ok(Some(passed)) => (passed, 0),
                Err(error) if !is_local(&error) => return Err(error),
                Err(_) => {
                    careful = !careful;
                    if careful { (0, 0) } else { (1, 16) }
                }
            };
            let filling = &mut self.state_mut(top).filling;
            filling.next += passed;
            filling.failures += failures;
        }
        Ok(())
    }
}

/// Whether an error may concern only the cell that raised it. If time has run out, the next poll says so again.
fn is_local(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Script | ErrorKind::Limit)
}
