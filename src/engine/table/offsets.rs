//! Moves that subtract an amount which does not depend on the heap: a square, a prime, an item of a list.
//!
//! The rule finds each amount once. For values, neighbouring heaps then read neighbouring cells, so
//! a block of them is marked together. For outcomes, each lost heap marks the heaps that can move to it.

use super::blocks::Block;
use super::{Table, Width};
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

impl Table {
    /// How many turns of a loop have given their amounts, if it has at least as many this time. The rule
    /// then runs the others. `None` if the loop should simply be run.
    #[inline]
    pub fn known_turns(&mut self, number: usize, count: u64) -> Option<u64> {
        if number >= self.offsets.len() {
            self.offsets.resize_with(number + 1, Offsets::default);
        }
        let offsets = &self.offsets[number];
        (!offsets.abandoned && offsets.turns <= count && self.cells.width < Width::Long)
            .then_some(offsets.turns)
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

    /// Marks the options that the loop's `count` turns give `heap`. With `guarded`, an amount above the heap
    /// is no move. False if the loop should simply be run.
    #[inline]
    pub fn mark_amounts(&mut self, number: usize, count: u64, heap: usize, guarded: bool) -> Result<bool> {
        let offsets = &mut self.offsets[number];
        offsets.turns = count;
        let follows = std::mem::replace(&mut offsets.latest, heap) + 1 == heap;
        if offsets.abandoned || !guarded && offsets.amounts.last().is_some_and(|&amount| amount > heap) {
            return Ok(false);
        }
        if self.cells.width == Width::Outcome {
            let won = offsets.sieve.is_won(heap, self.cells.as_chunks(), &offsets.amounts)?;
            self.swept |= u64::from(won == Some(true)) << 1;
            return Ok(won.is_some());
        }
        offsets.block.forget_if(!follows);
        let (Offsets { amounts, block, .. }, reach) = (offsets, self.bound as usize + 1);
        if !follows || !block.holds(heap) && !block.mark(&self.cells, reach, heap, amounts)? {
            return Ok(false);
        }
        let (nearer, further) = (&amounts[..block.amounts.start], &amounts[block.amounts.end..]);
        let row = block.row(heap, reach);
        for &amount in nearer.iter().chain(further).take_while(|&&amount| amount <= heap) {
            row[self.cells.get(heap - amount) as usize] = u8::MAX;
        }
        if row[0] != 0 {
            return Ok(false);
        }
        if self.cells.width.marks_in_register() {
            self.swept |= row.iter().rfold(0, |seen, &mark| seen << 1 | u64::from(mark & 1));
        } else {
            let stamp = self.stamp as u8;
            self.mark_bytes
                .iter_mut()
                .zip(row)
                .for_each(|(mark, &mut seen)| *mark = *mark & !seen | stamp & seen);
        }
        Ok(true)
    }
}

impl Sieve {
    /// `None` unless the cells below `heap` are all filled.
    #[inline]
    fn is_won(&mut self, heap: usize, cells: &[[u8; 1]], amounts: &[usize]) -> Result<Option<bool>> {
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
