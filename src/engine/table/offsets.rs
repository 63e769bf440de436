//! Moves that subtract an amount which does not depend on the heap: a square, a prime, an item of a list.
//!
//! The rule finds each amount once. For values, neighbouring heaps then read neighbouring cells, so
//! a block of them is marked together. For outcomes, each lost heap marks the heaps that can move to it.

use super::blocks::Block;
use super::{Step, Table, Width};
use crate::error::Result;
use crate::limits;

/// One loop in the rule.
#[derive(Default)]
pub struct Offsets {
    /// The turns of the loop whose amounts are known.
    turns: u64,
    /// Ascending and distinct.
    amounts: Vec<usize>,
    /// An amount was not positive.
    abandoned: bool,
    /// The heap that was last asked about.
    latest: usize,
    block: Block,
    sieve: Sieve,
}

#[derive(Default)]
struct Sieve {
    /// The heaps below this have been looked at.
    next: usize,
    lost: Vec<usize>,
    /// For each heap, whether it has a move to one of those.
    won: Vec<bool>,
}

/// One run of a loop.
#[derive(Clone, Copy)]
pub struct Turns {
    pub count: u64,
    /// An amount above the heap is no move.
    pub guarded: bool,
    /// The rule has just given the amounts of the turns that were not known.
    pub caught_up: bool,
}

impl Table {
    /// A rule that was cut short may have left them half made. Only cells are ever whole.
    pub fn forget_sweeps(&mut self) {
        (self.offsets, self.lines) = Default::default();
    }

    /// Takes an amount that the loop gave in this turn.
    pub fn add_amount(&mut self, number: usize, turn: u64, amount: i64) -> Result<()> {
        let offsets = &mut self.offsets[number];
        offsets.abandoned |= amount <= 0;
        offsets.turns = turn + 1;
        let amount = amount as usize;
        if let Err(place) = offsets.amounts.binary_search(&amount) {
            limits::spend((offsets.amounts.len() - place + offsets.sieve.lost.len()) as u64)?;
            offsets.amounts.insert(place, amount);
            let stale = place < offsets.block.amounts.end;
            offsets.block.forget_if(stale);
            let Sieve { lost, won, .. } = &mut offsets.sieve;
            set_won(won, amount, lost);
        }
        Ok(())
    }

    /// Marks the options that a loop gives `heap`, which are cells of this table or of a `foreign` one. If the loop
    /// has more turns than before, the rule must first run those from the one that this returns.
    #[inline(always)]
    pub fn mark_amounts(
        &mut self,
        number: usize,
        turns: Turns,
        heap: usize,
        foreign: Option<&Table>,
    ) -> Result<Step> {
        if number >= self.offsets.len() {
            self.add_offsets(number);
        }
        let offsets = &mut self.offsets[number];
        if offsets.abandoned || offsets.turns > turns.count || self.is_shared {
            return Ok(Step::Declined);
        }
        if offsets.turns < turns.count && !turns.caught_up {
            return Ok(Step::Run(offsets.turns as i64));
        }
        (offsets.turns, self.has_scanned) = (turns.count, true);
        if !turns.guarded && offsets.amounts.last().is_some_and(|&amount| amount > heap) {
            return Ok(Step::Declined);
        }
        let marked = if self.cells.width == Width::Outcome {
            let won = offsets.sieve.is_won(heap, self.cells.as_chunks(), &offsets.amounts)?;
            self.swept |= u64::from(won == Some(true)) << 1;
            won.is_some()
        } else {
            self.mark_values(number, heap, foreign)?
        };
        Ok(if marked { Step::Swept } else { Step::Declined })
    }

    #[cold]
    fn add_offsets(&mut self, number: usize) {
        self.offsets.resize_with(number + 1, Offsets::default);
    }

    #[inline(never)]
    fn mark_values(&mut self, number: usize, heap: usize, foreign: Option<&Table>) -> Result<bool> {
        let (cells, bound) = foreign.map_or((&self.cells, self.bound), |table| (&table.cells, table.bound));
        let (Offsets { amounts, block, latest, .. }, reach) = (&mut self.offsets[number], bound as usize + 1);
        // A heap is asked about again when the rule had to stop for something.
        let follows = heap.wrapping_sub(std::mem::replace(latest, heap)) <= 1;
        block.forget_if(!follows);
        if !follows
            || cells.width == Width::Long
            || heap as u64 > cells.count()
            || !block.holds(heap) && !block.mark(cells, reach, heap, amounts)?
        {
            return Ok(false);
        }
        let (nearer, further) = (&amounts[..block.amounts.start], &amounts[block.amounts.end..]);
        let row = block.row(heap, reach);
        for &amount in nearer.iter().chain(further).take_while(|&&amount| amount <= heap) {
            match cells.get(heap - amount) {
                0 => return Ok(false),
                cell => row[cell as usize] = u8::MAX,
            }
        }
        if row[0] != 0 {
            return Ok(false);
        }
        let row = &row[..reach.min(self.bound as usize + 1)];
        if self.cells.width.marks_in_register() {
            self.swept |= row.iter().rfold(0, |seen, &mark| seen << 1 | u64::from(mark & 1));
        } else {
            let stamp = self.stamp as u8;
            self.mark_bytes
                .iter_mut()
                .zip(row)
                .for_each(|(mark, &seen)| *mark = *mark & !seen | stamp & seen);
        }
        Ok(true)
    }
}

impl Sieve {
    /// `None` unless the cells below `heap` are all filled.
    #[inline(always)]
    fn is_won(&mut self, heap: usize, cells: &[[u8; 1]], amounts: &[usize]) -> Result<Option<bool>> {
        if let Some(&won) = self.won.get(heap)
            && self.next + 1 == heap
            && cells[self.next] == [2]
        {
            self.next = heap;
            return Ok(Some(won));
        }
        self.advance(heap, cells, amounts)
    }

    #[inline(never)]
    fn advance(&mut self, heap: usize, cells: &[[u8; 1]], amounts: &[usize]) -> Result<Option<bool>> {
        if self.won.len() < cells.len() {
            limits::reserve(cells.len() as u64)?;
            let known = self.won.len();
            self.won.resize(cells.len(), false);
            for &lost in &self.lost {
                let beyond =
                    &amounts[amounts.partition_point(|&amount| lost.saturating_add(amount) < known)..];
                limits::spend(beyond.len() as u64)?;
                set_won(&mut self.won, lost, beyond);
            }
        }
        while self.next < heap && cells[self.next] != [0] {
            if cells[self.next] == [1] {
                limits::spend(amounts.len() as u64)?;
                self.lost.push(self.next);
                set_won(&mut self.won, self.next, amounts);
            }
            self.next += 1;
        }
        Ok((self.next == heap).then(|| self.won[heap]))
    }
}

/// Marks `base + x` for each x, as far as there are heaps. The xs ascend.
fn set_won(won: &mut [bool], base: usize, xs: &[usize]) {
    let won = won.get_mut(base..).unwrap_or_default();
    for &x in xs {
        let Some(won) = won.get_mut(x) else { return };
        *won = true;
    }
}
