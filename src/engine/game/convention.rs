//! The ways to play a game and to measure it, and how it may end.

/// Who wins when the moves run out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Convention {
    /// The last player to move wins.
    #[default]
    Normal,
    /// The last player to move loses.
    Misere,
}

impl Convention {
    /// Whether the player to move loses a game that ends after this many moves.
    pub fn loses_after(self, moves: u64) -> bool {
        moves.is_multiple_of(2) == (self == Convention::Normal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pace {
    /// The winner hurries and the loser delays.
    Remoteness,
    /// The winner delays and the loser hurries.
    Suspense,
}

/// For the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Win,
    Loss,
    Draw,
}

/// How near a position is to an outright win. A sum is as near as its nearest component.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    #[default]
    Open,
    /// The player to move has a move that ends the whole game.
    Offered,
    /// That move has been made, so the player to move has lost.
    Over,
}

/// A question about a sum.
#[derive(Clone, Copy)]
pub enum Asked {
    Value(Convention),
    Outcome(Convention),
    HasValue(u64),
    Length(Pace, Convention),
    Genus,
}
