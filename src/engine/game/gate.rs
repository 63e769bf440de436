//! What is looked at on every question about a ruleset, to decide whether its claims need a test.

use std::cell::Cell;
use std::rc::Rc;

use super::{Outline, Ruleset};

pub struct Gate {
    /// Its claims may be used.
    pub open: Cell<bool>,
    /// The queries to let through before the next is considered for a trial.
    pub pause: Cell<u32>,
    /// A query whose last word is greater is a leap, and ends the pause.
    pub ceiling: Cell<u64>,
    /// The next question is considered for an audit, even if its answer is stored.
    pub watched: Cell<bool>,
    /// For the copy of a ruleset that an audit asks, the one with its claims.
    pub declared: Option<Rc<Ruleset>>,
}

impl Gate {
    pub fn new(game: &Outline) -> Gate {
        Gate {
            open: false.into(),
            pause: 0.into(),
            ceiling: 0.into(),
            watched: game.is_doubted.into(),
            declared: None,
        }
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.watched.get()
    }

    /// For claims that need neither tests nor audits.
    pub fn settle(&self) {
        self.open_for(u32::MAX, u64::MAX);
        self.watched.set(false);
    }

    pub fn open_for(&self, pause: u32, ceiling: u64) {
        self.open.set(true);
        self.pause.set(pause);
        self.ceiling.set(ceiling);
    }
}
