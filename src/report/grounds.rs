//! What an answer rests on, besides the move rules.

use std::fmt;

use hashbrown::HashSet;

use super::text::abridged;
use crate::engine::{Engine, Method, Sum};
use crate::source::Sources;

pub enum Ground {
    /// The `known` and `simplify` lines of a game, each as `file:line`.
    Claims { game: String, lines: Vec<String> },
}

pub fn behind(engine: &Engine, sum: &Sum, sources: &Sources) -> Vec<Ground> {
    let (mut grounds, mut games) = (Vec::new(), HashSet::new());
    for work in engine.work_behind(sum) {
        let outline = &work.ruleset.outline;
        let claimed = work.methods.contains(&Method::Claim) || work.methods.contains(&Method::Simplify);
        if claimed && games.insert(outline.serial) {
            let spans = outline.claims.iter().map(|claim| claim.1).chain(outline.simplify);
            let lines = spans.map(|span| sources.place(span)).collect();
            grounds.push(Ground::Claims { game: outline.name.clone(), lines });
        }
    }
    grounds
}

impl fmt::Display for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ground::Claims { game, lines } => {
                write!(f, "Rests on the claims of {game} ({}).", abridged(lines.join(", ")))
            }
        }
    }
}
