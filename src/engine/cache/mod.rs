//! Keeping results between runs: when a ruleset's memo is looked up and saved, and what may be trusted.
//!
//! What is saved is a series of blocks, each of which states facts that hold without the others. So a part of
//! it is still of use, and what two runs have found can be merged.

pub(super) mod block;
mod shelf;

use std::rc::Rc;

pub use shelf::{Archive, Blocks, Digest, Edition};
pub(super) use shelf::{Schedule, Shelf, WORTH_LOOKING_UP};

use super::{Component, Engine, Method, State};
use crate::error::Result;

/// What identifies a ruleset from one run to the next.
pub struct Fingerprint {
    /// It differs if anything differs that the values or the keys depend on.
    pub digest: Digest,
    /// The [text](super::Rules::text_digest) of each game with claims that the rules reach.
    pub claims: Vec<Digest>,
}

pub(super) struct Cache {
    pub archive: Rc<dyn Archive>,
    schedule: Schedule,
}

/// How a ruleset's memo stands with the cache.
#[derive(Default)]
pub(super) enum Saved {
    #[default]
    NotLookedUp,
    Never,
    On(Box<Place>),
}

pub(super) struct Place {
    shelf: Shelf,
    claims: Vec<Digest>,
    /// The number of positions that were known when they were last saved or first loaded.
    positions: u64,
}

impl Engine {
    pub fn use_cache(&mut self, archive: Rc<dyn Archive>) {
        self.cache = Some(Cache { archive, schedule: Schedule::new() });
    }

    /// Saves whatever has taken enough work since it was last saved.
    pub fn save_results(&mut self) -> Result<()> {
        let Some(cache) = &mut self.cache else { return Ok(()) };
        cache.schedule.run(|| {
            self.states.iter_mut().try_for_each(|state| {
                state.heaps.save()?;
                state.save(&*cache.archive)
            })
        })
    }

    /// Puts `work` down to the ruleset with this index, and loads or saves if it is time to.
    pub(super) fn tend_cache(&mut self, ruleset: usize, work: u64) -> Result<()> {
        // A test of claims must neither lean on saved results nor add to them.
        let Some(cache) = self.cache.as_ref().filter(|_| !self.settings.plain && !self.ledger.is_in_trial())
        else {
            return Ok(());
        };
        let (archive, is_due) = (Rc::clone(&cache.archive), cache.schedule.is_due());
        let state = &mut self.states[ruleset];
        if matches!(state.saved, Saved::NotLookedUp) {
            state.look_up(archive)?;
        }
        if let Saved::On(place) = &mut state.saved {
            place.shelf.add_work(work);
        }
        if is_due { self.save_results() } else { Ok(()) }
    }

    /// Sees to it that no run uses a result that may rest on the claims of this position's game.
    pub(super) fn withdraw_saved_results(&mut self, refuted: &Component) {
        let Some(Cache { archive, .. }) = &self.cache else { return };
        refuted.rules().text_digest().inspect(|text| archive.refute(text));
        for state in self.states.iter() {
            if let Saved::On(place) = &state.saved {
                place.shelf.remove();
            }
        }
    }
}

impl State {
    fn look_up(&mut self, archive: Rc<dyn Archive>) -> Result<()> {
        let Some(Fingerprint { digest, claims }) = self.ruleset.rules.fingerprint()? else {
            self.saved = Saved::Never;
            return Ok(());
        };
        let place = Place { shelf: Shelf::new(Rc::clone(&archive), digest), claims, positions: 0 };
        self.saved = Saved::On(Box::new(place));
        let before = self.memo.positions();
        self.merge(&*archive)?;
        if let Saved::On(place) = &mut self.saved
            && self.memo.positions() > before
            && !place.shelf.is_worth_saving()
        {
            place.positions = self.memo.positions();
        }
        Ok(())
    }

    /// Adds what other runs have saved. Returns whether the memo now holds all that the cache does.
    fn merge(&mut self, archive: &dyn Archive) -> Result<bool> {
        let Saved::On(place) = &mut self.saved else { return Ok(false) };
        if place.claims.iter().any(|text| archive.is_refuted(text)) {
            place.shelf.remove();
            self.saved = Saved::Never;
            return Ok(false);
        }
        let method = if place.claims.is_empty() { Method::Cache } else { Method::CacheWithClaims };
        place.shelf.load(&mut |block| {
            self.record.note(method);
            self.memo.load(block)
        })
    }

    fn save(&mut self, archive: &dyn Archive) -> Result<()> {
        let has_news =
            |place: &Place| place.shelf.is_worth_saving() && place.positions != self.memo.positions();
        if matches!(&self.saved, Saved::On(place) if has_news(place))
            && self.merge(archive)?
            && let Saved::On(place) = &mut self.saved
            && place.shelf.save(&mut |blocks| self.memo.save(blocks))
        {
            place.positions = self.memo.positions();
        }
        Ok(())
    }
}
