//! The threads that share a block, used only while the clock shows that they help.
//!
//! When other programs keep the cores busy, waiting for a thread that has lost its core costs more than
//! it saves. The values, and the work counted, are the same either way.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

use crate::base::limits;

/// The work of a block from which it can pay to share it.
const SHARED_WORK: u64 = 100_000;
/// One turn in this many is taken the slower way, in case things have changed.
const TRIAL_INTERVAL: u64 = 12;

/// Rows or totals that a thread takes at a time.
const SHARE: usize = 16;

/// The threads that help this one, if any do.
pub(super) type Helpers<'a> = Option<&'a ThreadPool>;

#[derive(Default)]
pub(super) struct Crew {
    /// Recent nanoseconds for each unit of work: alone, and shared.
    pace: [f64; 2],
    turns: u64,
}

impl Crew {
    /// Runs `turn`, which returns the work that it did.
    pub fn run(&mut self, threads: usize, block_work: u64, turn: impl FnOnce(Helpers) -> u64) -> u64 {
        if threads < 2 || block_work < SHARED_WORK {
            return turn(None);
        }
        let pool = pool(threads);
        self.turns += 1;
        let shares = (self.pace[1] <= self.pace[0]) != self.turns.is_multiple_of(TRIAL_INTERVAL);
        let (pool, started) = (pool.as_deref().filter(|_| shares), Instant::now());
        let _awake = pool.map(keep_awake);
        let work = turn(pool);
        let (pace, latest) =
            (&mut self.pace[usize::from(shares)], started.elapsed().as_nanos() as f64 / work.max(1) as f64);
        *pace = if *pace == 0.0 { latest } else { (3.0 * *pace + latest) / 4.0 };
        work
    }
}

/// The one pool that helps this thread with all its tables: as many of `threads` as can be had, less this one.
fn pool(threads: usize) -> Option<Rc<ThreadPool>> {
    thread_local!(static POOL: Cell<(usize, Option<Rc<ThreadPool>>)> = const { Cell::new((1, None)) });
    let (built_for, mut pool) = POOL.take();
    if built_for != threads {
        let halves =
            std::iter::successors(Some(limits::affordable_threads(threads) - 1), |count| Some(count / 2));
        let build = |count| ThreadPoolBuilder::new().num_threads(count).build().ok().map(Rc::new);
        pool = halves.take_while(|&count| count > 0).find_map(build);
    }
    POOL.set((threads, pool.clone()));
    pool
}

/// Has the threads look for work until the result is dropped. Left to themselves they would fall asleep while a
/// block is finished, and waking one takes as long as its share of the next.
fn keep_awake(pool: &ThreadPool) -> Arc<()> {
    let awake = Arc::new(());
    let watched = Arc::downgrade(&awake);
    pool.spawn_broadcast(move |_| {
        while watched.strong_count() > 0 {
            if rayon::yield_now() != Some(Yield::Executed) {
                std::thread::yield_now();
            }
        }
    });
    awake
}

/// Gives `work` each share of `items`, which come in groups of `group`, with the index of its first group.
pub(super) fn each_share<T: Send>(
    items: &mut [T],
    group: usize,
    helpers: Helpers,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let Some(pool) = helpers else { return work(0, items) };
    let shares = Mutex::new(items.chunks_mut(SHARE * group).enumerate());
    // From both ends, so that a share mostly goes to the core whose cache has it.
    let next = |last: bool| {
        shares.lock().ok().and_then(|mut left| if last { left.next_back() } else { left.next() })
    };
    let drain =
        |last| std::iter::from_fn(|| next(last)).for_each(|(share, items)| work(SHARE * share, items));
    let busy = AtomicUsize::new(pool.current_num_threads());
    pool.in_place_scope(|scope| {
        for _ in 0..pool.current_num_threads() {
            scope.spawn(|_| {
                drain(true);
                busy.fetch_sub(1, Ordering::Relaxed);
            });
        }
        drain(false);
        // The scope would wait by sleeping.
        (0..1000).take_while(|_| busy.load(Ordering::Relaxed) > 0).for_each(|_| std::thread::yield_now());
    });
}
