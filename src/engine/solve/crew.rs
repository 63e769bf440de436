//! Searching with several threads.
//!
//! Each helper has its own engine and its own copy of the rules, and asks the same question in another
//! order. They share only the memo of the one ruleset, so whatever one finds saves the others work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::base::limits::Limits;
use crate::engine::game::Component;
use crate::engine::store::memo;
use crate::engine::store::memo::Memo;
use crate::engine::{Engine, Method, Settings};

/// The work that one thread does on a question before others are started, each of which must compile the rules.
const WORK_ALONE: u64 = 1 << 22;
/// A position with this many cells below it will not get a table.
const NEVER_DENSE: u64 = 1 << 34;
const NOTICES: usize = 1 << 14;

/// What a thread knows of the others.
pub struct Crew {
    /// 0 for the thread that asked.
    pub member: u64,
    /// How many positions of each hash are being worked on. It only guides the order of a search.
    notices: Arc<[AtomicU32]>,
    stops: Stops,
}

/// What interrupts each helper.
type Stops = Arc<[Arc<AtomicBool>]>;

impl Crew {
    fn notice(&self, key: &[u64]) -> &AtomicU32 {
        &self.notices[memo::hash(key.iter().copied()) as usize % NOTICES]
    }

    pub fn dismiss(&self) {
        interrupt(&self.stops);
    }

    pub fn is_occupied(&self, key: &[u64]) -> bool {
        self.notice(key).load(Relaxed) != 0
    }

    pub fn enter(&self, key: &[u64]) {
        self.notice(key).fetch_add(1, Relaxed);
    }

    pub fn leave(&self, key: &[u64]) {
        self.notice(key).fetch_sub(1, Relaxed);
    }
}

impl Engine {
    /// Asks a question about one position, with help if it turns out to be long.
    pub(in crate::engine) fn with_crew<T>(
        &mut self,
        position: &Component,
        ask: impl Fn(&mut Engine, &Component) -> Result<T> + Sync,
    ) -> Result<T> {
        let alone = self.settings.threads < 2
            || self.settings.plain
            || self.crew.is_some()
            || position.outline().scalars.is_some() && position.cells_below() < NEVER_DENSE;
        if alone || limits::has_budget() {
            return ask(self, position);
        }
        if let Some(answer) = limits::within(WORK_ALONE, || ask(self, position))? {
            return Ok(answer);
        }
        // The helpers add to the memo's journal only if it has one by now.
        self.tend_cache(position.ruleset.id.index(), 0)?;
        let notices: Arc<[AtomicU32]> = (0..NOTICES).map(|_| AtomicU32::new(0)).collect();
        let (shared, failed) = (self.state_mut(position).memo.share(), AtomicBool::new(false));
        let help = |engine: &mut Engine, position: &Component, member: usize| {
            engine.crew =
                Some(Crew { member: member as u64, notices: Arc::clone(&notices), stops: Arc::new([]) });
            engine.state_mut(position).memo.join(shared.clone());
            let answer = ask(engine, position).map(drop);
            engine.state_mut(position).memo.leave();
            failed.fetch_or(answer.as_ref().is_err_and(is_mistake), Relaxed);
            answer
        };
        let answer = with_helpers(position, self.settings.threads, help, |stops| {
            self.note(position, Method::Threads);
            self.crew = Some(Crew { member: 0, notices: Arc::clone(&notices), stops });
            let answer = ask(self, position);
            self.crew = None;
            answer
        });
        self.state_mut(position).memo.leave();
        let Some(answer) = answer else { return ask(self, position) };
        // Which mistake a search meets depends on its order, so one thread decides.
        if failed.into_inner() || answer.as_ref().is_err_and(is_mistake) {
            self.state_mut(position).memo = Memo::new(position.outline());
            return ask(self, position);
        }
        // Only one thread can make room in the memo.
        match answer {
            Err(error) if error.kind == ErrorKind::NoRoom => ask(self, position),
            answer => answer,
        }
    }
}

/// Runs `lead` while other threads run `help`, each with an engine of its own, a copy of `position` and a number
/// from 1. They are interrupted when it returns, or when it sets their flags. `None` if the rules cannot be copied.
pub(in crate::engine) fn with_helpers<T>(
    position: &Component,
    threads: usize,
    help: impl Fn(&mut Engine, &Component, usize) -> Result<()> + Sync,
    lead: impl FnOnce(Stops) -> T,
) -> Option<T> {
    let threads = limits::affordable_threads(threads.min(memo::MOST_THREADS));
    let twins: Vec<_> = (1..threads).map(|_| position.rules().portable()?.twin()).collect::<Option<_>>()?;
    let limits: Vec<Limits> = twins.iter().map(|_| limits::for_helper()).collect();
    let (key, help) = (&position.key[..], &help);
    Some(std::thread::scope(|scope| {
        for ((twin, limits), member) in twins.into_iter().zip(&limits).zip(1..) {
            let work = move || {
                let mut engine = Engine::new(Settings { plain: false, threads: 1 });
                limits::run(limits, || {
                    twin(&mut engine, &mut |engine, ruleset| {
                        let position = Component::new(ruleset, key);
                        engine.trust_claims(&position);
                        help(engine, &position, member)
                    })
                })
            };
            // Without the thread there is only less help.
            _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        let stops: Stops = limits.iter().map(|limits| Arc::clone(&limits.interrupt)).collect();
        let answer = lead(Arc::clone(&stops));
        interrupt(&stops);
        answer
    }))
}

fn interrupt(stops: &Stops) {
    stops.iter().for_each(|stop| stop.store(true, Relaxed));
}

fn is_mistake(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Script | ErrorKind::FalseClaim)
}
