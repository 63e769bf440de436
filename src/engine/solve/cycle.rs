//! Finding and reporting play that does not end.
//!
//! A search that has entered a cycle goes round it for ever. So positions need no marks: it is enough
//! to look for the newest position on the path each time that the path has doubled.

use crate::base::error::{Error, Result};
use crate::engine::game::Component;

/// A longer cycle is shown with its middle left out.
const LONGEST_SHOWN: usize = 20;

/// Fails if `next` is on the path that leads to it.
pub fn check_path(path: impl DoubleEndedIterator<Item = Component> + Clone, next: &Component) -> Result<()> {
    let Some(cycle) = closed_by(path, next) else { return Ok(()) };
    Err(endless(&cycle))
}

pub fn endless(cycle: &[Component]) -> Error {
    report("play can go on for ever", cycle)
        .hint("every move must bring the end nearer; if endless play is a draw, declare a `loopy game`")
}

/// Fails if `next` is among the questions that are waiting for its answer.
pub fn check_questions(
    open: impl DoubleEndedIterator<Item = Component> + Clone,
    next: &Component,
) -> Result<()> {
    let Some(cycle) = closed_by(open, next) else { return Ok(()) };
    Err(report("a question leads back to itself, in a cycle", &cycle)
        .hint("a rule or a claim may ask only about positions that do not depend on its own"))
}

/// The cycle that `next` closes, from the position at which the path entered it.
fn closed_by(
    path: impl DoubleEndedIterator<Item = Component> + Clone,
    next: &Component,
) -> Option<Vec<Component>> {
    let length = path.clone().rev().position(|earlier| earlier == *next)? + 1;
    let mut cycle: Vec<Component> = path.clone().rev().take(length).collect();
    cycle.reverse();
    let places: hashbrown::HashMap<Component, usize> = cycle.iter().cloned().zip(0..).collect();
    let start = path.into_iter().find_map(|position| places.get(&position).copied())?;
    cycle.rotate_left(start);
    Some(cycle)
}

pub fn report(problem: &str, cycle: &[Component]) -> Error {
    let mut names: Vec<String> = cycle.iter().take(LONGEST_SHOWN).map(Component::brief).collect();
    if cycle.len() > LONGEST_SHOWN {
        names.push(format!("({} more)", cycle.len() - LONGEST_SHOWN));
    }
    let error = Error::new(format!("{problem}: {} -> {}", names.join(" -> "), cycle[0].brief()));
    match cycle[0].outline().span {
        Some(span) => error.label(span, "this game has a cycle"),
        None => error,
    }
}
