//! Moves that subtract an amount which does not depend on the heap: a square, a prime, an item of a list.
//!
//! The rule finds each amount once. For values, neighbouring heaps then read neighbouring cells, so
//! eight are marked together. For outcomes, each lost heap marks the heaps that can move to it.

use super::{Table, Width};
use crate::error::Result;
use crate::limits;

const LANES: usize = 8;
/// Room for any cell of two bytes, and a little more so that the rows fall in different cache sets.
const ROW: usize = (1 << 16) + 576;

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
    block: Option<Block>,
    /// For each lane, which cells its heap has among its options.
    rows: Vec<[u8; ROW]>,
    sieve: Sieve,
}

/// The heaps whose rows have been marked, and the amounts that they were marked with.
struct Block {
    first: usize,
    amounts: std::ops::Range<usize>,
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
            offsets.block.take_if(|block| place < block.amounts.end);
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
        if !follows {
            offsets.block = None;
            return Ok(false);
        }
        self.mark_from_block(number, heap)
    }

    #[inline]
    fn mark_from_block(&mut self, number: usize, heap: usize) -> Result<bool> {
        let Offsets { amounts, rows, block, .. } = &mut self.offsets[number];
        let reach = self.bound as usize + 1;
        if block.as_ref().is_none_or(|block| heap >= block.first + LANES) {
            let far = amounts.partition_point(|&amount| amount < LANES)
                ..amounts.partition_point(|&amount| amount <= heap);
            if far.len() < 16 + reach / 16 {
                return Ok(false);
            }
            limits::spend((2 * far.len() + reach / 2) as u64)?;
            if rows.is_empty() {
                *rows = vec![[0; ROW]; LANES];
            }
            let rows: &mut [[u8; ROW]; LANES] =
                rows.as_mut_slice().try_into().expect("there is a row for each lane");
            rows.iter_mut().for_each(|row| row[..reach].fill(0));
            match self.cells.width.bytes() {
                1 => mark_rows::<1>(rows, self.cells.as_chunks(), heap, &amounts[far.clone()]),
                _ => mark_rows::<2>(rows, self.cells.as_chunks(), heap, &amounts[far.clone()]),
            }
            *block = Some(Block { first: heap, amounts: far });
        }
        let Block { first, amounts: far } = block.as_ref().expect("it has just been made");
        let row = &mut rows[heap - first][..reach];
        let later = amounts[far.end..].iter().take_while(|&&amount| amount <= heap);
        for &amount in amounts[..far.start].iter().chain(later).filter(|&&amount| amount <= heap) {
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

#[inline(never)]
fn mark_rows<const BYTES: usize>(
    rows: &mut [[u8; ROW]; LANES],
    cells: &[[u8; BYTES]],
    first: usize,
    amounts: &[usize],
) {
    for &amount in amounts {
        // All are read before any is marked, so that no read waits for a mark.
        let options: [[u8; BYTES]; LANES] =
            *cells[first - amount..].first_chunk().expect("they lie below the heap");
        for (row, cell) in rows.iter_mut().zip(options) {
            row[usize::from(super::splits::number(cell))] = u8::MAX;
        }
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
