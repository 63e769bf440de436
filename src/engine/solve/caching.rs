//! Keeping results between runs: when a ruleset's memo is looked up and saved, and what may be trusted.
//!
//! What is saved is a series of blocks, each of which states facts that hold without the others. So a part of
//! it is still of use, and what two runs have found can be merged.

use std::rc::Rc;
use std::time::Instant;

use crate::base::error::Result;
use crate::engine::game::Component;
use crate::engine::store::archive::Archive;
use crate::engine::store::shelf::{Contents, SHORTEST_PAUSE, Shelf};
use crate::engine::{Engine, Method, State};
use crate::ir::Digest;

/// What identifies a ruleset from one run to the next.
pub struct Fingerprint {
    /// It differs if anything differs that the values or the keys depend on.
    pub digest: Digest,
    /// The [text](crate::engine::game::Rules::text_digest) of each game with claims that the rules reach.
    pub claims: Vec<Digest>,
    /// No fault of the version that wrote format 1 could have touched its results.
    pub trusts_format_1: bool,
}

pub(in crate::engine) struct Cache {
    pub archive: Rc<dyn Archive>,
    /// When to tend the rulesets that are not being worked on.
    next_round: Instant,
}

/// How a ruleset's memo stands with the cache.
#[derive(Default)]
pub(in crate::engine) enum Saved {
    #[default]
    NotLookedUp,
    Never,
    On(Box<Place>),
}

pub(in crate::engine) struct Place {
    shelf: Shelf,
    claims: Vec<Digest>,
    /// False while the first load has not run to its end.
    is_loaded: bool,
}

impl Engine {
    pub fn use_cache(&mut self, archive: Rc<dyn Archive>) {
        self.cache = Some(Cache { archive, next_round: Instant::now() });
    }

    /// Saves whatever has taken enough work since it was last saved.
    pub fn save_results(&mut self) -> Result<()> {
        if self.states.get(self.checkpoints.ruleset).is_some()
            && let Saved::On(place) = &mut self.states[self.checkpoints.ruleset].saved
        {
            place.shelf.add_work(self.checkpoints.take_work());
        }
        self.for_shelves(&|shelf, contents| shelf.save(contents).map(drop))
    }

    fn for_shelves(&mut self, act: Action) -> Result<()> {
        let Some(cache) = &self.cache else { return Ok(()) };
        self.states.iter_mut().try_for_each(|state| {
            state.heaps.with_shelves(act)?;
            state.with_shelf(&*cache.archive, act)
        })
    }

    /// Puts `work` down to the ruleset with this index, and loads or saves if it is time to.
    pub(in crate::engine) fn tend_cache(&mut self, ruleset: usize, work: u64) -> Result<()> {
        // A test of claims must neither lean on saved results nor add to them. And a table is not saved while threads write to it.
        let Some(cache) = self
            .cache
            .as_mut()
            .filter(|_| !self.settings.plain && !self.ledger.is_in_trial() && !self.recursion.is_shared)
        else {
            return Ok(());
        };
        self.states[ruleset].tend(&cache.archive, work)?;
        if Instant::now() < cache.next_round {
            return Ok(());
        }
        cache.next_round = Instant::now() + SHORTEST_PAUSE / 4;
        self.for_shelves(&|shelf, contents| shelf.tend(contents, false))
    }

    /// Sees to it that no run uses a result that may rest on the claims of this position's game.
    pub(in crate::engine) fn withdraw_saved_results(&mut self, refuted: &Component) {
        let Some(Cache { archive, .. }) = &self.cache else { return };
        refuted.rules().portable().and_then(|rules| rules.text_digest()).inspect(|text| archive.refute(text));
        for state in self.states.iter() {
            if let Saved::On(place) = &state.saved
                && !place.claims.is_empty()
            {
                place.shelf.remove();
            }
        }
    }
}

/// Something to do with a shelf and what it keeps.
pub(in crate::engine) type Action<'a> = &'a dyn Fn(&mut Shelf, &mut dyn Contents) -> Result<()>;

impl State {
    fn tend(&mut self, archive: &Rc<dyn Archive>, work: u64) -> Result<()> {
        // A memo that has been replaced holds nothing of what was loaded.
        if !matches!(self.saved, Saved::Never) && !self.memo.has_journal() {
            self.look_up(archive)?;
        }
        let Saved::On(place) = &mut self.saved else { return Ok(()) };
        place.shelf.add_work(work);
        if !place.is_loaded {
            self.with_shelf(&**archive, &|shelf, contents| shelf.load(contents))?;
            if let Saved::On(place) = &mut self.saved {
                place.is_loaded = true;
            }
        }
        if self.memo.is_journal_full() {
            self.with_shelf(&**archive, &|shelf, contents| shelf.tend(contents, true))?;
        }
        Ok(())
    }

    fn look_up(&mut self, archive: &Rc<dyn Archive>) -> Result<()> {
        self.saved = match self.ruleset.rules.portable().map_or(Ok(None), |rules| rules.fingerprint())? {
            None => Saved::Never,
            Some(Fingerprint { digest, claims, trusts_format_1 }) => {
                self.memo.keep_journal(true);
                let shelf = Shelf::new(Rc::clone(archive), digest, trusts_format_1);
                Saved::On(Box::new(Place { shelf, claims, is_loaded: false }))
            }
        };
        Ok(())
    }

    /// Does nothing once some run has refuted a claim that the results may rest on.
    fn with_shelf(&mut self, archive: &dyn Archive, act: Action) -> Result<()> {
        let Saved::On(place) = &mut self.saved else { return Ok(()) };
        if !self.memo.has_journal() {
            return Ok(());
        }
        if (!place.is_loaded || place.shelf.has_news(&self.memo))
            && place.claims.iter().any(|text| archive.is_refuted(text))
        {
            place.shelf.remove();
            self.memo.keep_journal(false);
            self.saved = Saved::Never;
            return Ok(());
        }
        let done = act(&mut place.shelf, &mut self.memo);
        if place.shelf.was_of_use {
            self.record.note(if place.claims.is_empty() { Method::Cache } else { Method::CacheWithClaims });
        }
        done
    }
}
