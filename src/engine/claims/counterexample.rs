//! A position at which a claim fails, and the error that shows it.

use super::lines;
use crate::base::error::{Error, ErrorKind};
use crate::base::limits;
use crate::engine::game::{ClaimKind, Component, Sum};
use crate::engine::theory::loopy::GeneralValue;

pub struct Counterexample {
    pub position: Component,
    /// An index into the game's [`lines`].
    pub line: usize,
    /// The value, or 1 for losing and 0 for not.
    pub claimed: i64,
    pub evidence: Evidence,
}

pub enum Evidence {
    /// The rules alone give this.
    Rules(u64),
    /// By the rules, play need not end.
    Endless,
    /// By the rules, the position and the result of `simplify` have different trees, and these values.
    Tree { simplified: Sum, values: [GeneralValue; 2] },
    /// By the rules, the result of `simplify` changes the answer to a question, as `reason` tells.
    Replacement { simplified: Sum, reason: String },
    /// A `known value` line gives this value, and the two cannot both be right.
    Valued(i64),
    /// What is claimed of the options gives this.
    Options(u64),
    /// What is claimed of the options rules it out.
    Contradicted,
    /// The same is claimed of this option.
    Repeated(Sum),
}

impl Counterexample {
    /// Whether it shows the claim to be false at this very position, and not perhaps at an option.
    pub fn is_exact(&self) -> bool {
        !matches!(
            self.evidence,
            Evidence::Valued(_) | Evidence::Options(_) | Evidence::Contradicted | Evidence::Repeated(_)
        )
    }

    pub fn error(&self) -> Error {
        let (kind, span) = lines(self.position.outline()).nth(self.line).expect("the line is the game's");
        let (message, note) = limits::unmetered(|| self.describe(kind));
        let hint = match self.evidence {
            Evidence::Endless => {
                "in a loopy game, `known value` also says that play ends; `known losing` does not"
            }
            Evidence::Valued(_) => {
                "a position is losing exactly when its value is 0: correct one of the two lines"
            }
            Evidence::Tree { .. } | Evidence::Replacement { .. } => {
                "`simplify` must keep the whole game tree; to give only the value, write `known value`"
            }
            Evidence::Rules(_) => {
                "correct the claim, or narrow it with `if`; if the position should not exist, say so with `where`"
            }
            _ => "the claims are wrong here or at one of the options: correct them, or narrow them with `if`",
        };
        Error::of_kind(ErrorKind::FalseClaim, format!("false claim: {message}")).label(span, note).hint(hint)
    }

    /// What is so, and what the line says.
    fn describe(&self, kind: Option<ClaimKind>) -> (String, String) {
        let name = self.position.brief();
        let said = |result: i64| match (kind, result) {
            (None | Some(ClaimKind::Value), value) => format!("has the value {value}"),
            (Some(ClaimKind::Losing), 0) => "is not losing".to_owned(),
            (Some(ClaimKind::Losing), _) => "is losing".to_owned(),
            (Some(ClaimKind::MisereLosing), 0) => "is not losing under misère play".to_owned(),
            (Some(ClaimKind::MisereLosing), _) => "is losing under misère play".to_owned(),
        };
        let claimed = said(self.claimed);
        let same = |other: &Sum| format!("this says that {name} is the same game as {}", brief(other));
        let message = match &self.evidence {
            &Evidence::Rules(actual) => format!("by the rules, {name} {}", said(actual as i64)),
            Evidence::Valued(value) => format!("by `known value`, {name} has the value {value}"),
            Evidence::Replacement { simplified, reason } => {
                return (format!("by the rules, {reason}"), same(simplified));
            }
            Evidence::Endless => format!("by the rules, play from {name} can go on for ever"),
            &Evidence::Options(actual) => {
                format!("by the claims at its options, {name} {}", said(actual as i64))
            }
            Evidence::Contradicted => {
                format!("the claims at the options of {name} rule out that it {claimed}")
            }
            Evidence::Repeated(option) => {
                format!("{name} can move to {}, which also {claimed}", brief(option))
            }
            Evidence::Tree { simplified, values: [value, other] } => {
                let (note, simplified) = (same(simplified), brief(simplified));
                let message = if value == other {
                    format!(
                        "{name} and {simplified} both have the value {value}, but their game trees differ"
                    )
                } else {
                    format!(
                        "by the rules, {name} has the value {value}, and {simplified} has the value {other}"
                    )
                };
                return (message, note);
            }
        };
        (message, format!("this says that {name} {claimed}"))
    }
}

pub fn brief(sum: &Sum) -> String {
    const MOST_COMPONENTS: u64 = 6;
    match sum.len() {
        0 => sum.to_string(),
        1..=MOST_COMPONENTS => sum.components().map(Component::brief).collect::<Vec<_>>().join(" + "),
        count => format!("a sum of {count} components"),
    }
}
