//! The state of a lazy library function, between the turns of the loop that reads it.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;

use super::{Boxed, List, Opaque};
use crate::base::error::Result;

/// A sequence of lists that are made one at a time.
pub trait Sequence {
    /// Moves to the next list, which at first is the first. False if there is none.
    fn advance(&mut self) -> Result<bool>;

    /// The list that the last `advance` moved to.
    fn current(&self) -> Result<List>;
}

pub struct Cursor(RefCell<Box<dyn Sequence>>);

impl Cursor {
    pub fn over(sequence: impl Sequence + 'static) -> Result<Boxed<Cursor>> {
        Boxed::new(Cursor(RefCell::new(Box::new(sequence))))
    }

    pub fn advance(cursor: &Boxed<Cursor>) -> Result<bool> {
        cursor.0.borrow_mut().advance()
    }

    pub fn current(cursor: &Boxed<Cursor>) -> Result<List> {
        cursor.0.borrow().current()
    }
}

/// No script can name a cursor, so its text and its order are never seen.
impl Opaque for Cursor {}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cursor")
    }
}

impl Ord for Cursor {
    fn cmp(&self, other: &Cursor) -> Ordering {
        self.0.as_ptr().cmp(&other.0.as_ptr())
    }
}

super::compare::order_from_cmp!(Cursor);
