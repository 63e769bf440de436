//! Tame games: those that behave like positions of Nim in misère sums with each other.

use crate::base::arithmetic::mex;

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

/// What the options of a form settle about it without any search.
#[derive(Clone, Copy)]
pub struct Traits {
    /// The Grundy value under normal play.
    pub value: u64,
    /// Set if it and every position that it leads to has the two values of a position of Nim.
    pub tame: Option<Tame>,
    /// Whether it is the Nim heap of its value.
    pub is_nim: bool,
}

impl Traits {
    pub fn of(options: &[Traits]) -> Traits {
        let value = mex(options.iter().map(|option| option.value));
        let misere_values = options.iter().map(|option| option.tame.map(Tame::misere_value));
        let tame = misere_values.collect::<Option<Vec<_>>>().and_then(|values| {
            let misere_value = if values.is_empty() { 1 } else { mex(values.into_iter()) };
            let tame = Tame { value, firm: u128::from(misere_value == value) };
            (tame.misere_value() == misere_value && (tame.firm == 1 || value <= 1)).then_some(tame)
        });
        // The misère mex rule: it fails only if no option is *0 or *1.
        let has_small = options.is_empty() || options.iter().any(|option| option.value <= 1);
        Traits { value, tame, is_nim: has_small && options.iter().all(|option| option.is_nim) }
    }
}
