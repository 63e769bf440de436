//! Filling a box of a table with several threads.
//!
//! They take its stretches in turn and write into the same cells. A thread that meets an empty cell waits for
//! those ahead of it, so each row trails the one before. Whatever else happens ends the *round*, and is left
//! to one thread. So does too much waiting: in some games each cell needs the last.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::crew::with_helpers;
use super::memo::Goal;
use super::table::{Stop, Table};
use super::{Component, Engine, Key, Method};
use crate::error::Result;
use crate::limits;

/// The table cannot be saved or counted during a round.
const LONGEST_ROUND: Duration = Duration::from_secs(1);
/// The time after which the threads are judged. They have first to compile the rule.
const TRIAL: Duration = Duration::from_millis(15);
/// Long enough for the thread ahead to get some cache lines away.
const PAUSE: Duration = Duration::from_micros(3);
const IDLE: u64 = u64::MAX;

/// A box, as stretches of cells along its last axis, in the order in which they are filled.
pub struct Stretches {
    /// One more than the greatest index on each axis.
    pub ends: Key,
    pub len: u64,
}

impl Stretches {
    fn per_row(&self) -> u64 {
        self.ends[self.ends.len() - 1].div_ceil(self.len)
    }

    pub fn count(&self) -> u64 {
        self.ends[..self.ends.len() - 1].iter().product::<u64>() * self.per_row()
    }

    /// The key of a stretch's first cell, and its number of cells.
    pub fn get(&self, number: u64) -> (Key, u64) {
        let (mut key, mut row) = (self.ends.clone(), number / self.per_row());
        let (last, outer) = key.split_last_mut().expect("a table has an axis");
        for index in outer.iter_mut().rev() {
            (*index, row) = (row % *index, row / *index);
        }
        let start = number % self.per_row() * self.len;
        let count = self.len.min(std::mem::replace(last, start) - start);
        (key, count)
    }
}

struct Round<'a> {
    stretches: &'a Stretches,
    next: AtomicU64,
    /// For each thread, a stretch before which it has none left to fill.
    working: Vec<AtomicU64>,
    filled: AtomicU64,
    is_over: AtomicBool,
    /// Another round would end in the same way.
    has_failed: AtomicBool,
}

impl Engine {
    /// Fills stretches from `first` on. Returns one before which all are filled, and whether to try again later.
    pub(super) fn fill_with_threads(
        &mut self,
        top: &Component,
        goal: Goal,
        stretches: &Stretches,
        first: u64,
    ) -> Result<(u64, bool)> {
        let Some(mut table) = self.state_mut(top).memo.table_mut(goal).take_if(|table| !table.has_scanned)
        else {
            return Ok((first, false));
        };
        let round = Round {
            stretches,
            next: first.into(),
            working: (0..self.settings.threads).map(|_| IDLE.into()).collect(),
            filled: 0.into(),
            is_over: false.into(),
            has_failed: false.into(),
        };
        let shared = table.share();
        let help = |engine: &mut Engine, position: &Component, member: usize| {
            // SAFETY: the cells stay where they are until the helpers have ended, and only rules touch them.
            let mut table = unsafe { Table::of_shared(&shared) };
            let ran = round.run(engine, position, &mut table, member);
            round.filled.fetch_add(table.filled, Relaxed);
            ran
        };
        let ran = with_helpers(top, self.settings.threads, help, |_| {
            self.note(top, Method::TableThreads);
            let ran = round.run(self, top, &mut table, 0);
            round.is_over.store(true, Relaxed);
            ran
        });
        table.unshare(round.filled.load(Relaxed));
        *self.state_mut(top).memo.table_mut(goal) = Some(table);
        let Some(ran) = ran else { return Ok((first, false)) };
        ran.or_else(|error| if error.is_local() { Ok(()) } else { Err(error) })?;
        Ok((round.least().min(round.next.load(Relaxed)), !round.has_failed.load(Relaxed)))
    }
}

impl Round<'_> {
    fn least(&self) -> u64 {
        self.working.iter().map(|stretch| stretch.load(Acquire)).min().unwrap_or(IDLE)
    }

    fn end(&self, has_failed: bool) {
        self.has_failed.fetch_or(has_failed, Relaxed);
        self.is_over.store(true, Relaxed);
    }

    fn run(&self, engine: &mut Engine, top: &Component, table: &mut Table, member: usize) -> Result<()> {
        let mut clock = Clock { started: Instant::now(), waited: Duration::ZERO };
        while !self.is_over.load(Relaxed) {
            self.working[member].store(self.next.load(SeqCst), SeqCst);
            let number = self.next.fetch_add(1, SeqCst);
            self.working[member].store(number, Release);
            if number >= self.stretches.count() {
                break;
            }
            let budget = super::dense::LEAST_PATIENCE;
            match limits::within(budget, || self.fill(engine, top, table, number, &mut clock)) {
                Ok(Some(true)) => self.working[member].store(IDLE, Release),
                Ok(Some(false)) => {}
                // A helper is interrupted when the round is over.
                stopped => {
                    self.end(!self.is_over.load(Relaxed));
                    stopped?;
                }
            }
            if clock.started.elapsed() > LONGEST_ROUND {
                self.end(false);
            }
        }
        Ok(())
    }

    /// Returns whether it filled the whole stretch. If not, the round is over.
    fn fill(
        &self,
        engine: &mut Engine,
        top: &Component,
        table: &mut Table,
        number: u64,
        clock: &mut Clock,
    ) -> Result<bool> {
        let (key, count) = self.stretches.get(number);
        let first = Component::new(&top.ruleset, &key);
        (table.begun, table.in_order) = (0, true);
        while !self.is_over.load(Relaxed) {
            let is_foremost = self.least() >= number;
            first.rules().fill(engine, &first, count, table)?;
            match table.stop {
                Stop::Done => return Ok(true),
                Stop::OutOfStamps => _ = table.mend()?,
                Stop::Missing | Stop::Stuck if !is_foremost => {
                    if !clock.pause() {
                        self.end(true);
                    }
                }
                stop => self.end(stop != Stop::Overflow),
            }
            table.begun -= 1;
        }
        Ok(false)
    }
}

struct Clock {
    started: Instant,
    waited: Duration,
}

impl Clock {
    /// Returns whether the thread has mostly been working.
    fn pause(&mut self) -> bool {
        let start = Instant::now();
        while start.elapsed() < PAUSE {
            std::hint::spin_loop();
        }
        self.waited += start.elapsed();
        let elapsed = start - self.started;
        elapsed < TRIAL || 3 * self.waited < elapsed
    }
}
