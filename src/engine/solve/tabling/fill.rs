//! What passes between the engine and a rule's machine code while that fills a table.

use std::cell::Cell;

use crate::engine::game::MAX_AXES;
use crate::engine::store::table::View;

/// What the rule is given, to fill some cells along the last axis.
#[repr(C)]
pub struct Fill {
    pub view: View,
    pub lease: *const Lease,
    /// The first cell, and what the last axis gains from each to the next: 1 or -1.
    pub point: [i64; MAX_AXES],
    pub step: i64,
    /// Any label below `bound` fits the table, and the xor of any is below `reach`.
    pub bound: u64,
    pub reach: u64,
    /// A stamp for each code, after the last stamp that was used. The rule takes the next for each cell.
    pub marks: *const u32,
    /// The cells that the rule has passed, and how many of those it filled.
    pub passed: u64,
    pub filled: u64,
    /// The label that it last found.
    pub label: u64,
}

/// Lets a rule call itself for an option, without coming back to the engine.
#[derive(Default)]
#[repr(C)]
pub struct Lease {
    /// That of the table's [`View`]. A rule that still has the table's earlier cells may not use the lease.
    pub origin: Cell<usize>,
    pub calls: Cell<u64>,
    /// How many cells are waiting for an option.
    pub depth: Cell<u64>,
}

/// Why the rule returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Done,
    /// A label has reached the bound.
    Overflow,
    /// Filling an option has spoilt the cell's marks.
    Again,
    /// The cell is for the search to deal with.
    Stuck,
    /// An option is not known, and the rule does not descend.
    Missing,
}
