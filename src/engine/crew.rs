//! Searching with several threads.
//!
//! Each helper has its own engine and its own copy of the rules, and asks the same question in another
//! order. They share only the memo of the one ruleset, so whatever one finds saves the others work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::memo::{self, Memo};
use super::{Component, Engine, Method, Settings};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{self, Limits};

/// The work that one thread does on a question before others are started, each of which must compile the rules.
const WORK_ALONE: u64 = 1 << 22;
const NOTICES: usize = 1 << 14;

/// What a thread knows of the others.
#[derive(Clone)]
pub struct Crew {
    /// 0 for the thread that asked.
    pub member: u64,
    /// How many positions of each hash are being worked on. It only guides the order of a search.
    notices: Arc<[AtomicU32]>,
    /// What stops each helper.
    stops: Arc<[Arc<AtomicBool>]>,
}

impl Crew {
    fn notice(&self, key: &[u64]) -> &AtomicU32 {
        &self.notices[memo::hash(key.iter().copied()) as usize % NOTICES]
    }

    pub fn dismiss(&self) {
        self.stops.iter().for_each(|stop| stop.store(true, Relaxed));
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
    pub(super) fn with_crew<T>(
        &mut self,
        position: &Component,
        ask: impl Fn(&mut Engine, &Component) -> Result<T> + Sync,
    ) -> Result<T> {
        let alone = self.settings.threads < 2
            || self.settings.plain
            || self.crew.is_some()
            || position.outline().fills();
        if alone || limits::has_budget() {
            return ask(self, position);
        }
        if let Some(answer) = limits::within(WORK_ALONE, || ask(self, position))? {
            return Ok(answer);
        }
        let twins: Option<Vec<_>> =
            (1..self.settings.threads.min(memo::MOST_THREADS)).map(|_| position.rules().twin()).collect();
        let Some(twins) = twins else { return ask(self, position) };
        self.note(position, Method::Threads);
        let (shared, key, failed) =
            (self.state_mut(position).memo.share(), &position.key[..], AtomicBool::new(false));
        let stops: Vec<Limits> = twins.iter().map(|_| limits::for_helper()).collect();
        let crew = Crew {
            member: 0,
            notices: (0..NOTICES).map(|_| AtomicU32::new(0)).collect(),
            stops: stops.iter().map(|limits| Arc::clone(&limits.interrupt)).collect(),
        };
        let answer = std::thread::scope(|scope| {
            for ((twin, limits), member) in twins.into_iter().zip(&stops).zip(1..) {
                let (crew, shared, ask, failed) =
                    (Crew { member, ..crew.clone() }, shared.clone(), &ask, &failed);
                let help = move || {
                    let mut engine =
                        Engine { crew: Some(crew), ..Engine::new(Settings { plain: false, threads: 1 }) };
                    let outcome = limits::run(limits, || {
                        twin(&mut engine, &mut |engine, ruleset| {
                            let position = Component::new(ruleset, key);
                            engine.trust_claims(&position);
                            engine.state_mut(&position).memo.join(shared.clone());
                            let answer = ask(engine, &position).map(drop);
                            engine.state_mut(&position).memo.leave();
                            answer
                        })
                    });
                    failed.fetch_or(outcome.as_ref().is_err_and(is_mistake), Relaxed);
                };
                // Without the thread there is only less help.
                _ = std::thread::Builder::new().spawn_scoped(scope, help);
            }
            self.crew = Some(crew);
            let answer = ask(self, position);
            self.crew.take().iter().for_each(Crew::dismiss);
            answer
        });
        self.state_mut(position).memo.leave();
        // Which mistake a search meets depends on its order, so one thread decides.
        if failed.into_inner() || answer.as_ref().is_err_and(is_mistake) {
            self.state_mut(position).memo = Memo::new(position.outline().is_list);
            return ask(self, position);
        }
        // Only one thread can make room in the memo.
        match answer {
            Err(error) if limits::is_short_of_memory(&error) => ask(self, position),
            answer => answer,
        }
    }
}

fn is_mistake(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Script | ErrorKind::FalseClaim)
}
