//! `guess`, and the record that it returns.

use std::fmt;

use super::{Builtin, Group};
use crate::base::error::Result;
use crate::engine::Engine;
use crate::engine::guess::{self, Extent, Names};
use crate::ir::types::Type;
use crate::runtime::games::Family;
use crate::runtime::{Boxed, Call, Opaque, Value, native};

pub const GROUP: Group = Group {
    title: "Conjectures",
    functions: &[
        Builtin::native("guess(family: Family) -> Conjecture", native!(guess(@call, family)))
            .asks()
            .doc("Searches for a formula for a family's values, or failing that for its losing positions.")
            .example(
                "print(guess(Subtraction([1, 2], _)).claims)",
                "known value = n % 3 if amounts == [1, 2]",
            ),
        Builtin::native("guess(family: Family2) -> Conjecture", native!(guess(@call, family)))
            .asks()
            .doc("The same for a family with two free parameters.")
            .example(
                "game Both(a, b) { move Both(a - 1, b - 1) if min(a, b) > 0 }; print(guess(Both).claims)",
                "known value = min(a, b) % 2",
            ),
        Builtin::native(".found(conjecture: Conjecture) -> Bool", native!(found(conjecture)))
            .doc("Whether `guess` found a formula.")
            .example("guess(Nim).found", "true"),
        Builtin::native(".claims(conjecture: Conjecture) -> Str", native!(claims(conjecture)))
            .doc("The formula as `known` lines to paste into the game; empty if nothing was found.")
            .example("print(guess(Nim).claims)", "known value = n"),
        Builtin::native(".proved(conjecture: Conjecture) -> Bool", native!(proved(conjecture)))
            .doc("Whether the formula has been proved for every position.")
            .example("guess(Nim).proved", "true"),
        Builtin::native(".automaton(conjecture: Conjecture) -> Str", native!(automaton(conjecture)))
            .doc("The automaton that `guess` learnt, for `graph` to draw; empty if it learnt none.")
            .example("len(guess(Nim).automaton)", "0"),
    ],
};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Conjecture {
    claims: Option<String>,
    /// What is printed: the claims with the evidence for them.
    report: String,
    is_proved: bool,
    automaton: Option<String>,
}

impl Opaque for Conjecture {}

impl fmt::Display for Conjecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

fn guess(call: Call, family: &Boxed<Family>) -> Result<Boxed<Conjecture>> {
    if let Some(wider) = with_large_argument_free(family) {
        let conjecture = conjecture(call.engine, family, &wider)?;
        if conjecture.claims.is_some() {
            return Boxed::new(conjecture);
        }
    }
    Boxed::new(conjecture(call.engine, family, family)?)
}

/// A table along one parameter may end before a large constant has any effect. What it does shows
/// where it is small.
fn with_large_argument_free(family: &Family) -> Option<Family> {
    const LARGE: i64 = 4096;
    let is_large = |value: &Value| value.view().ty() == Type::INT && value.view().scalar() > LARGE;
    let mut arguments = family.arguments.clone();
    *arguments.iter_mut().find(|argument| argument.as_ref().is_some_and(is_large))? = None;
    let free = arguments.iter().filter(|argument| argument.is_none()).count();
    (free == 2).then(|| Family { definition: family.definition.clone(), arguments })
}

/// Claims about `asked`, from a search of `searched`, which includes it.
fn conjecture(engine: &mut Engine, asked: &Family, searched: &Family) -> Result<Conjecture> {
    let names = searched.names(asked);
    let found =
        guess::guess(engine, searched, &names, &|engine, claims, work| asked.judge(engine, claims, work))?;
    let automaton = found.automaton.as_ref().map(ToString::to_string);
    Ok(Conjecture {
        report: report(asked, &names, &found),
        claims: found.claims,
        is_proved: found.is_proved,
        automaton,
    })
}

fn report(family: &Family, names: &Names, found: &guess::Conjecture) -> String {
    let ranges = |extent: &Extent| {
        let ranges =
            names.free().zip(&extent.ranges).map(|(name, (low, high))| format!("{name} in {low}..{high}"));
        ranges.collect::<Vec<_>>().join(", ")
    };
    let Some(surveyed) = &found.surveyed else {
        let endless = if family.definition.outline.may_loop { ", or play from some never ends" } else { "" };
        return format!("nothing found for {family}: too few of its positions are in reach{endless}");
    };
    let Some(claims) = &found.claims else {
        return format!(
            "nothing found for {family}, in {} positions with {}",
            surveyed.members,
            ranges(surveyed)
        );
    };
    let mut lines = vec![if found.is_proved {
        format!("proved for {family}:")
    } else {
        format!("conjecture for {family}, not proved:")
    }];
    lines.extend(claims.lines().map(|line| format!("  {line}")));
    if let Some(automaton) = &found.automaton {
        let (states, digits) = (automaton.states.len(), automaton.numeration);
        lines.push(format!(
            "an automaton of {states} states on {digits}, learnt from {} positions with {}",
            surveyed.members,
            ranges(surveyed)
        ));
    }
    if let Some(fitted) = found.fitted.as_ref().filter(|_| !found.is_proved) {
        lines.push(format!("fitted on {} positions with {}", fitted.members, ranges(fitted)));
        lines.push(format!(
            "confirmed on {} more with {}",
            surveyed.members - fitted.members,
            ranges(surveyed)
        ));
        lines.push(match &found.steps {
            Some((count, farthest)) => {
                format!("the inductive step holds at {count} larger ones, up to {farthest}")
            }
            None => "the inductive step could not be taken at any larger one".to_owned(),
        });
    }
    lines.extend(
        found.overflows.then(|| "the formula cannot be evaluated at every position up to 10**18".to_owned()),
    );
    lines.join("\n")
}

fn found(conjecture: &Boxed<Conjecture>) -> bool {
    conjecture.claims.is_some()
}

fn proved(conjecture: &Boxed<Conjecture>) -> bool {
    conjecture.is_proved
}

fn automaton(conjecture: &Boxed<Conjecture>) -> String {
    conjecture.automaton.clone().unwrap_or_default()
}

fn claims(conjecture: &Boxed<Conjecture>) -> String {
    conjecture.claims.clone().unwrap_or_default()
}
