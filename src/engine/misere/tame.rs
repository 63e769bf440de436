//! Tame games: those that behave like positions of Nim in misère sums with each other.

/// All that matters of a sum of tame games.
#[derive(Clone, Copy, Default)]
pub struct Tame {
    /// The Grundy value under normal play.
    pub value: u64,
    /// How many components are firm: like a Nim position with a heap of two or more.
    firm: u128,
}

impl Tame {
    pub fn nim(size: u64) -> Tame {
        Tame { value: size, firm: u128::from(size > 1) }
    }

    /// Bouton's rule: as in normal play, unless every heap is 0 or 1.
    pub fn misere_value(self) -> u64 {
        self.value ^ u64::from(self.firm == 0)
    }

    pub fn plus(self, other: Tame, copies: u64) -> Tame {
        Tame {
            value: self.value ^ (other.value * (copies & 1)),
            firm: self.firm + other.firm * u128::from(copies),
        }
    }

    /// This sum without one of its components.
    pub fn minus(self, part: Tame) -> Tame {
        Tame { value: self.value ^ part.value, firm: self.firm - part.firm }
    }
}
