//! What an answer rests on, besides the move rules.

use std::fmt;

use hashbrown::HashSet;

use super::Subject;
use super::text::{abridged, counted};
use crate::base::source::Sources;
use crate::engine::theory::heap::{Pattern, Proof};
use crate::engine::{ClaimKind, Convention, Engine, Method, TestedClaim};

/// It prints as one sentence.
pub enum Ground {
    /// A `known` or `simplify` line, and its `file:line`.
    Claim { claim: TestedClaim, place: String },
    /// A proved period of a game, and its pattern if all its heaps have the same.
    Period { game: String, pattern: Option<Pattern>, proof: Proof },
    /// Saved results of a game whose rules reach claims, which this run may not have met.
    Cache { game: String },
}

pub fn behind(engine: &Engine, subject: Subject, sources: &Sources) -> Vec<Ground> {
    let (mut grounds, mut named) = (Vec::new(), HashSet::new());
    let works = engine.work_behind(subject.sum);
    let asks = works.iter().any(|work| work.ruleset.outline.asks);
    for work in works {
        if let Some((pattern, proof)) = work.heaps.period.filter(|_| subject.convention == Convention::Normal)
        {
            grounds.push(Ground::Period { game: work.ruleset.outline.name.clone(), pattern, proof });
        }
        if subject.convention == Convention::Normal && work.methods.contains(&Method::CacheWithClaims) {
            grounds.push(Ground::Cache { game: work.ruleset.outline.name.clone() });
        }
        for claim in engine.tested_claims(&work.ruleset.outline) {
            let misere = subject.convention == Convention::Misere;
            let used = match claim.kind {
                None => work.methods.contains(&Method::Simplify),
                // A rule that asks questions may ask them under the other convention.
                Some(kind) => {
                    work.methods.contains(&Method::Claim)
                        && (misere == (kind == ClaimKind::MisereLosing) || asks)
                }
            };
            if used && named.insert(claim.span) {
                grounds.push(Ground::Claim { place: sources.place(claim.span), claim });
            }
        }
    }
    grounds
}

impl fmt::Display for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ground::Period { game, pattern: Some(pattern), proof } => {
                write!(f, "{game} has {pattern}, proved {proof}.")
            }
            Ground::Period { game, pattern: None, proof } => {
                write!(f, "{game} has a period, proved {proof}.")
            }
            Ground::Cache { game } => {
                write!(f, "Uses cached results of {game}, which may rest on any claim that its rules reach.")
            }
            Ground::Claim { claim, place } => {
                let words = match claim.kind {
                    Some(ClaimKind::Value) => "known value",
                    Some(ClaimKind::Losing) => "known losing",
                    Some(ClaimKind::MisereLosing) => "known misere losing",
                    None => "simplify",
                };
                write!(f, "Rests on `{words}` of {} ({}), ", claim.game.name, abridged(place))?;
                match claim.positions {
                    _ if !claim.game.is_doubted => f.write_str("tested with the library."),
                    0 => f.write_str("untested: no sample reached it."),
                    positions => write!(f, "tested on {}.", counted(positions, "position")),
                }
            }
        }
    }
}
