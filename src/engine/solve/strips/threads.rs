//! Sharing a sweep among threads. They take its *stretches* in turn, and each trails the one before.
//!
//! A thread that reads a cell too early finds it not known, never wrong. It waits only so that this does not happen.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::Halt;

/// A thread that has waited this many turns lets others have its core.
const PATIENT_SPINS: u32 = 1 << 10;
/// One team has at most this many stretches.
const MOST_STRETCHES: usize = 1 << 13;

/// In a cache line of its own.
#[repr(align(64))]
struct Counter(AtomicUsize);

pub struct Team {
    cells: Range<usize>,
    /// Stretches start at multiples of this many cells.
    stretch: usize,
    /// For each stretch, the cell before which it is done, or 0.
    progress: Vec<Counter>,
    claimed: Counter,
    /// The stretches before this one are done.
    finished: Counter,
    /// No more stretches are to be begun.
    is_closed: AtomicBool,
    is_halted: AtomicBool,
}

impl Team {
    pub fn new(cells: Range<usize>, stretch: usize) -> Team {
        let count = (cells.end.div_ceil(stretch) - cells.start / stretch).min(MOST_STRETCHES);
        let counter = || Counter(AtomicUsize::new(0));
        let (progress, claimed, finished) = ((0..count).map(|_| counter()).collect(), counter(), counter());
        Team { cells, stretch, progress, claimed, finished, is_closed: false.into(), is_halted: false.into() }
    }

    fn cells_of(&self, number: usize) -> Range<usize> {
        let start = (self.cells.start / self.stretch + number) * self.stretch;
        start.clamp(self.cells.start, self.cells.end)..(start + self.stretch).min(self.cells.end)
    }

    fn number_of(&self, cell: usize) -> usize {
        cell / self.stretch - self.cells.start / self.stretch
    }

    pub fn claim(&self) -> Option<Range<usize>> {
        let number = (!self.is_closed.load(Relaxed)).then(|| self.claimed.0.fetch_add(1, Relaxed))?;
        (number < self.progress.len()).then(|| self.cells_of(number))
    }

    /// Says that the cells of a stretch are done up to the end of these.
    pub fn publish(&self, cells: Range<usize>) -> Result<(), Halt> {
        self.progress[self.number_of(cells.start)].0.store(cells.end, Release);
        if self.is_halted.load(Relaxed) { Err(Halt::Overtaken) } else { Ok(()) }
    }

    /// A cell before which all are done. It is at most `own`.
    pub fn settled(&self, own: usize) -> usize {
        let first = self.finished.0.load(Acquire);
        for (progress, number) in self.progress[first..].iter().zip(first..) {
            let (done, cells) = (progress.0.load(Acquire), self.cells_of(number));
            if done < cells.end {
                if number > first {
                    self.finished.0.store(number, Release);
                }
                return done.max(cells.start).min(own);
            }
        }
        self.cells_of(self.progress.len()).start.min(own)
    }

    /// Waits until other threads have done these cells. `own` is in the caller's stretch.
    #[inline]
    pub fn wait_for(&self, cells: Range<usize>, own: usize) -> Result<(), Halt> {
        if cells.is_empty() {
            return Ok(());
        }
        for number in self.number_of(cells.start)..self.number_of(own).min(self.number_of(cells.end - 1) + 1)
        {
            let (needed, mut spins) = (cells.end.min(self.cells_of(number).end), 0);
            while self.progress[number].0.load(Acquire) < needed {
                if self.is_halted.load(Relaxed) {
                    return Err(Halt::Overtaken);
                }
                spins += 1;
                if spins < PATIENT_SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
            }
        }
        Ok(())
    }

    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    pub fn halt(&self) {
        self.close();
        self.is_halted.store(true, Relaxed);
    }
}
