//! How far a long run has got, for whoever is watching it.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// A shorter run is never reported.
const FIRST_REPORT: Duration = Duration::from_secs(1);
const REPORT_INTERVAL: Duration = Duration::from_millis(250);
/// A rate is measured over the last one to two of these.
const WINDOW: Duration = Duration::from_secs(5);

/// Takes the progress a few times a second, and `None` when the run has ended.
pub type Reporter = fn(Option<&Progress>);

pub struct Progress {
    pub elapsed: Duration,
    /// Bytes in use.
    pub memory: u64,
    pub count: Option<Count>,
    /// What the count gains in a second.
    pub rate: Option<f64>,
    pub left: Option<Duration>,
}

/// What the work under way has to show.
#[derive(Clone, Copy)]
pub struct Count {
    /// A plural, such as "heaps".
    pub things: &'static str,
    pub done: u64,
    /// The share of the work that is done, if its end is known.
    pub share: Option<f64>,
}

thread_local! {
    static LATEST: Cell<Option<Count>> = const { Cell::new(None) };
}

/// Says how far the work has got. Call it several times a second.
pub fn count(count: Count) {
    LATEST.set(Some(count));
}

/// Turns the counts of one run into reports.
pub(super) struct Gauge {
    reporter: Reporter,
    started: Instant,
    due: Instant,
    /// Counts of the work under way, oldest first: one for each window, and the latest.
    samples: Vec<(Instant, Count)>,
}

impl Gauge {
    pub fn new(reporter: Reporter, now: Instant) -> Gauge {
        LATEST.take();
        Gauge { reporter, started: now, due: now + FIRST_REPORT, samples: Vec::new() }
    }

    pub fn look(&mut self, now: Instant) {
        if now >= self.due {
            self.due = now + REPORT_INTERVAL;
            (self.reporter)(Some(&self.measure(now, LATEST.take())));
        }
    }

    fn measure(&mut self, now: Instant, count: Option<Count>) -> Progress {
        self.samples.retain(|(taken, old)| {
            now - *taken < 2 * WINDOW
                && count.is_none_or(|new| new.things == old.things && new.done >= old.done)
        });
        if let Some(count) = count {
            if matches!(self.samples[..], [.., (kept, _), (latest, _)] if latest - kept < WINDOW) {
                self.samples.pop();
            }
            self.samples.push((now, count));
        }
        let (mut rate, mut left) = (None, None);
        if let [(start, first), .., (end, last)] = self.samples[..] {
            let seconds = (end - start).as_secs_f64();
            rate = Some((last.done - first.done) as f64 / seconds);
            left = (first.share.zip(last.share))
                .and_then(|(from, to)| Duration::try_from_secs_f64(seconds * (1.0 - to) / (to - from)).ok());
        }
        let count = self.samples.last().map(|sample| sample.1);
        Progress { elapsed: now - self.started, memory: super::memory_in_use(), count, rate, left }
    }
}

impl Drop for Gauge {
    fn drop(&mut self) {
        (self.reporter)(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_and_the_time_left_follow_the_work_under_way() {
        let start = Instant::now();
        let mut gauge = Gauge::new(|_| (), start);
        let mut at = |seconds, things, done| {
            let count = Count { things, done, share: Some(done as f64 / 1024.0) };
            let progress = gauge.measure(start + Duration::from_secs(seconds), Some(count));
            (progress.rate, progress.left.map(|left| left.as_secs()))
        };
        assert_eq!(at(1, "heaps", 128), (None, None));
        assert_eq!(at(3, "heaps", 256), (Some(64.0), Some(12)));
        assert_eq!(at(4, "positions", 512), (None, None));
        assert_eq!(at(5, "positions", 512), (Some(0.0), None));
    }
}
