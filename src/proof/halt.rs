//! Why an attempt at a proof stops.

use super::sets::Bdd;
use super::{Numeration, Obstacle};
use crate::base::error::Error;
use crate::base::source::Span;

pub type Flow<T> = Result<T, Halt>;

pub enum Halt {
    /// No position gets past the code that is being read: all have left it by `return`, `break` or `continue`.
    Unreached,
    /// Another numeration looks better.
    Wants(Numeration),
    Blocked(Box<Blockage>),
    /// A blockage, with one of its positions named.
    Open(Box<Obstacle>),
    /// A limit has run out.
    Stopped(Error),
}

pub struct Blockage {
    pub reason: String,
    pub span: Option<Span>,
    /// The positions that it concerns, unless it concerns all.
    pub positions: Option<Bdd>,
}

impl Halt {
    pub fn blocked(reason: impl Into<String>, positions: Option<Bdd>) -> Halt {
        Halt::Blocked(Box::new(Blockage { reason: reason.into(), span: None, positions }))
    }

    pub fn unreadable(what: &str) -> Halt {
        Halt::blocked(format!("the prover cannot follow {what}"), None)
    }

    /// Gives a blockage its place, unless it has one.
    pub fn at(mut self, span: Span) -> Halt {
        if let Halt::Blocked(blockage) = &mut self {
            blockage.span.get_or_insert(span);
        }
        self
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Stopped(error)
    }
}
