//! The threads that share a block, used only while the clock shows that they help.
//!
//! When other programs keep the cores busy, waiting for a thread that has lost its core costs more than
//! it saves. The values, and the work counted, are the same either way.

use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The work of a block from which it can pay to share it.
const SHARED_WORK: u64 = 100_000;
/// One turn in this many is taken the slower way, in case things have changed.
const TRIAL_INTERVAL: u64 = 12;

#[derive(Default)]
pub(super) struct Crew {
    pool: Option<ThreadPool>,
    /// Recent nanoseconds for each unit of work: alone, and shared.
    pace: [f64; 2],
    turns: u64,
}

impl Crew {
    /// Runs `turn`, which is told whether it is in a pool, and returns the work that it did.
    pub fn run(&mut self, threads: usize, block_work: u64, turn: impl FnOnce(bool) -> u64 + Send) -> u64 {
        if threads < 2 || block_work < SHARED_WORK {
            return turn(false);
        }
        if self.pool.is_none() {
            // If no threads can be had, this one does the work alone.
            self.pool = ThreadPoolBuilder::new().num_threads(threads).build().ok();
        }
        self.turns += 1;
        let shares = (self.pace[1] <= self.pace[0]) != self.turns.is_multiple_of(TRIAL_INTERVAL);
        let (pool, started) = (self.pool.as_ref().filter(|_| shares), Instant::now());
        let work = match pool {
            Some(pool) => pool.install(|| turn(true)),
            None => turn(false),
        };
        let (pace, latest) =
            (&mut self.pace[usize::from(shares)], started.elapsed().as_nanos() as f64 / work.max(1) as f64);
        *pace = if *pace == 0.0 { latest } else { (3.0 * *pace + latest) / 4.0 };
        work
    }
}
