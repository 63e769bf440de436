//! What an answer rests on, besides the move rules.

use crate::base::source::{Sources, Span};
use std::fmt;

use super::Subject;
use super::text::{abridged, counted};
use crate::engine::theory::heap::{Pattern, Proof};
use crate::engine::{ClaimKind, Component, Convention, Engine, Method, TestedClaim};

/// It prints as one sentence.
pub enum Ground {
    /// A `known` or `simplify` line, and its `file:line`.
    Claim {
        claim: TestedClaim,
        place: String,
        /// In words, the positions for which it is proved.
        scopes: Vec<String>,
        /// They take in all that the answer needs.
        is_proved: bool,
    },
    /// A proved period of a game, and its pattern if all its heaps have the same.
    Period { game: String, pattern: Option<Pattern>, proof: Proof },
    /// Saved results of a game whose rules reach claims, which this run may not have met.
    Cache { game: String },
}

pub fn behind(engine: &Engine, subject: Subject, sources: &Sources) -> Vec<Ground> {
    let (mut grounds, works) = (Vec::new(), engine.work_behind(subject.sum));
    // A proof takes in all that play reaches, whichever rulesets and lengths of lists that has.
    let proof_at = |position: &Component| position.rules().claiming()?.proved(Some(position));
    let positions = || subject.sum.copies().map(|copies| copies.component);
    let is_all_proved = positions().all(|position| {
        position.outline().is_nim && position.outline().claims.is_empty() || proof_at(position).is_some()
    });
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
            if used {
                let whole = work.ruleset.rules.claiming().and_then(|rules| rules.proved(None));
                let is_proved = claim.kind.is_some() && (is_all_proved || whole.is_some());
                let own = positions()
                    .filter(|position| position.ruleset.id == work.ruleset.id)
                    .filter_map(proof_at);
                let scopes =
                    whole.into_iter().chain(own).map(|proved| proved.scope).filter(|_| claim.kind.is_some());
                add_claim(&mut grounds, claim.clone(), sources, scopes, is_proved);
            }
        }
    }
    grounds
}

/// The user's lines on which some answer so far has rested, and which are only tested.
pub fn unproved(engine: &Engine, sources: &Sources) -> Vec<Ground> {
    let mut grounds = Vec::new();
    for work in engine.all_work().into_iter().filter(|work| work.ruleset.outline.is_doubted) {
        let is_proved = || work.ruleset.rules.claiming().is_some_and(|rules| rules.proved(None).is_some());
        let is_used = |claim: &TestedClaim| match claim.kind {
            None => work.methods.contains(&Method::Simplify),
            Some(_) => work.methods.contains(&Method::Claim) && !is_proved(),
        };
        for claim in engine.tested_claims(&work.ruleset.outline).into_iter().filter(is_used) {
            if !sources.file(claim.span.file).in_library {
                add_claim(&mut grounds, claim, sources, std::iter::empty(), false);
            }
        }
    }
    grounds
}

/// Each line is named once, for all its rulesets.
fn add_claim(
    grounds: &mut Vec<Ground>,
    new: TestedClaim,
    sources: &Sources,
    found: impl Iterator<Item = String>,
    holds: bool,
) {
    let is_it = |ground: &Ground| ground.line() == Some(new.span);
    let at = grounds.iter().position(is_it).unwrap_or_else(|| {
        grounds.push(Ground::Claim {
            place: sources.place(new.span),
            claim: new.clone(),
            scopes: Vec::new(),
            is_proved: true,
        });
        grounds.len() - 1
    });
    if let Ground::Claim { scopes, is_proved, .. } = &mut grounds[at] {
        *is_proved &= holds;
        for scope in found {
            scopes.extend((!scopes.contains(&scope)).then_some(scope));
        }
    }
}

/// As in "A, B and 3 more".
pub fn listed(scopes: &[String]) -> String {
    const MOST_NAMED: usize = 3;
    match scopes {
        [] => "all that play reaches".to_owned(),
        [only] => only.clone(),
        [most @ .., last] if most.len() <= MOST_NAMED => format!("{} and {last}", most.join(", ")),
        _ => format!("{} and {} more", scopes[..MOST_NAMED].join(", "), scopes.len() - MOST_NAMED),
    }
}

impl Ground {
    pub fn line(&self) -> Option<Span> {
        if let Ground::Claim { claim, .. } = self { Some(claim.span) } else { None }
    }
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
            Ground::Claim { claim, place, scopes, is_proved } => {
                let words = match claim.kind {
                    Some(ClaimKind::Value) => "known value",
                    Some(ClaimKind::Losing) => "known losing",
                    Some(ClaimKind::MisereLosing) => "known misere losing",
                    None => "simplify",
                };
                write!(f, "Rests on `{words}` of {} ({}), ", claim.game.name, abridged(place))?;
                if *is_proved {
                    return write!(f, "proved for {}.", listed(scopes));
                } else if !scopes.is_empty() {
                    write!(f, "proved for {}, and otherwise ", listed(scopes))?;
                }
                match claim.positions {
                    _ if !claim.game.is_doubted => f.write_str("tested with the library."),
                    0 => f.write_str("untested: no sample reached it."),
                    positions => write!(f, "tested on {}.", counted(positions, "position")),
                }
            }
        }
    }
}
