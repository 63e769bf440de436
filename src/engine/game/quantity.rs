//! What a table or a search finds for each position, from the same for its options.

use super::{Convention, Pace};

/// It is stored as a *label*: a value, 0 for a loss and 1 for a win, or a number of moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Value(Convention),
    Outcome(Convention),
    Length(Pace, Convention),
}

/// Orders the lengths of options so that the least is the one that the mover chooses.
///
/// A length's code is the length plus 1. Its rank is the code xor one of two masks, the lesser for a lost option.
#[derive(Clone, Copy)]
pub struct Ranking {
    /// The low bit of the code of a lost position.
    pub lost_parity: u32,
    pub lost: u32,
    pub won: u32,
}

impl Quantity {
    pub const VALUE: Quantity = Quantity::Value(Convention::Normal);
    pub const OUTCOME: Quantity = Quantity::Outcome(Convention::Normal);
    pub const ALL: [Quantity; 8] = [
        Quantity::VALUE,
        Quantity::Value(Convention::Misere),
        Quantity::OUTCOME,
        Quantity::Outcome(Convention::Misere),
        Quantity::Length(Pace::Remoteness, Convention::Normal),
        Quantity::Length(Pace::Remoteness, Convention::Misere),
        Quantity::Length(Pace::Suspense, Convention::Normal),
        Quantity::Length(Pace::Suspense, Convention::Misere),
    ];

    /// Its place in [`Quantity::ALL`].
    pub fn index(self) -> usize {
        match self {
            Quantity::Value(convention) => convention as usize,
            Quantity::Outcome(convention) => 2 + convention as usize,
            Quantity::Length(pace, convention) => 4 + 2 * pace as usize + convention as usize,
        }
    }

    /// The label of a position that has no move.
    pub fn terminal(self) -> u64 {
        matches!(self, Quantity::Value(Convention::Misere) | Quantity::Outcome(Convention::Misere)).into()
    }

    pub fn is_outcome(self) -> bool {
        matches!(self, Quantity::Outcome(_))
    }

    pub fn ranking(self) -> Option<Ranking> {
        let Quantity::Length(pace, convention) = self else { return None };
        let lost = if pace == Pace::Remoteness { 0 } else { u32::MAX >> 1 };
        Some(Ranking { lost_parity: convention.loses_after(0).into(), lost, won: !lost })
    }
}

/// How a rule's machine code is to take in its options, for a table with cells of some width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Accumulator {
    pub quantity: Quantity,
    pub width: usize,
    /// A set of values does not fit in a register.
    pub has_marks: bool,
    /// The table's layout is [plain](crate::engine::store::table::Layout::is_plain).
    pub is_plain: bool,
    /// It fills one cell, and any empty one that this needs. Otherwise it fills many, stops at an option that is not
    /// known, and so keeps more in registers.
    pub descends: bool,
}

impl Accumulator {
    pub const COUNT: usize = 16 * Quantity::ALL.len();

    /// A number below [`Accumulator::COUNT`].
    pub fn index(self) -> usize {
        let cells = 4 * self.quantity.index() + self.width.ilog2() as usize + usize::from(self.has_marks);
        4 * cells + 2 * usize::from(self.is_plain) + usize::from(self.descends)
    }
}

impl Ranking {
    /// Greater than the rank of any option.
    pub const NO_OPTION: u32 = u32::MAX;

    #[inline(always)]
    pub fn rank(self, code: u32) -> u32 {
        code ^ if code & 1 == self.lost_parity { self.lost } else { self.won }
    }

    /// The length of a position, from the least rank among its options.
    #[inline(always)]
    pub fn length(self, least: u32) -> u32 {
        if least == Ranking::NO_OPTION {
            0
        } else {
            least ^ if least >> 31 == 0 { self.lost } else { self.won }
        }
    }
}
