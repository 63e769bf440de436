//! What an attempt at a proof ends in.

use super::{Numeration, Positions};
use crate::base::source::Span;
use crate::ir::ClaimKind;

#[derive(Clone, Debug)]
pub enum Finding {
    Proved(Proof),
    Refuted(Refutation),
    Open(Obstacle),
}

#[derive(Clone, Debug)]
pub struct Proof {
    /// Those that were asked about, and then all the others that play reaches. The claims of all of them are proved.
    pub covered: Vec<Positions>,
    /// For each of them, the `known` lines that apply to some position.
    pub lines: Vec<Vec<usize>>,
    pub numeration: Numeration,
    /// Every move lowers the first of these that it changes.
    pub rank: Vec<Measure>,
    /// What some options are had to be worked out, since no claim says it.
    pub derives: bool,
    /// Only if the goal asks for them.
    pub replies: Vec<Reply>,
}

/// A number that each position has.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// The sum of its open numbers, each times a weight.
    Weighted(Vec<i64>),
    /// The sum of their absolute values.
    Distance,
    /// The same for all the positions of each entry of [`Proof::covered`].
    Stage(Vec<usize>),
}

/// How to get from every position with one claimed result to a position with another.
#[derive(Clone, Debug)]
pub struct Reply {
    pub kind: ClaimKind,
    /// A value, or 1 for losing and 0 for not.
    pub from: i64,
    pub to: i64,
    pub ways: Ways,
}

/// One of them always serves.
#[derive(Clone, Debug)]
pub enum Ways {
    /// What to add to each open number.
    Shifts(Vec<Vec<i64>>),
    /// `move` statements.
    Moves(Vec<Span>),
}

/// The least position at which a claim does not fit the claims at its options.
#[derive(Clone, Debug)]
pub struct Refutation {
    pub position: Positions,
    /// An index into its game's claims.
    pub line: usize,
    /// A value, or 1 for losing and 0 for not.
    pub claimed: i64,
    /// What the rules give, if all that lies below has been proved.
    pub actual: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Obstacle {
    pub reason: String,
    pub span: Option<Span>,
    pub position: Option<Positions>,
}

impl Obstacle {
    pub fn new(reason: impl Into<String>) -> Obstacle {
        Obstacle { reason: reason.into(), span: None, position: None }
    }
}
