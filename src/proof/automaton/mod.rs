//! Automata that read the digits of some numbers side by side, highest first, and end in a state that gives a result.
//!
//! The text of one is its numeration and then its states, from state 0, with `;` between them. A state is its result, a
//! colon, and the next state for each tuple of digits in lexicographic order.

mod learn;

use std::fmt;

pub use learn::Table;

use super::Numeration;
use super::sets::bdd::Level;
use super::sets::{Bdd, Form, Int, Space, Track};
use crate::base::error::{Error, Result};

const FORMAT: &str = "an automaton is written like \"base 2; 0: 0 1; 1: 1 0\": its digits, then each state's result and next states";
const GREATEST_BASE: u64 = 36;

#[derive(Clone, Debug, PartialEq)]
pub struct Automaton {
    pub numeration: Numeration,
    /// How many numbers it reads.
    pub inputs: usize,
    /// State 0 is the first, and stays where it is on zeros.
    pub states: Vec<State>,
    places: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub result: i64,
    pub next: Vec<usize>,
}

impl Numeration {
    /// How many digits it has, if an automaton can read it.
    pub fn radix(self) -> usize {
        match self {
            Numeration::Base(base) => base as usize,
            Numeration::PELL => 3,
            _ => 2,
        }
    }
}

impl Automaton {
    fn new(numeration: Numeration, inputs: usize, states: Vec<State>) -> Automaton {
        let places =
            numeration.places(i64::MAX.into()).into_iter().map_while(|place| place.try_into().ok()).collect();
        Automaton { numeration, inputs, states, places }
    }

    pub fn parse(text: &str) -> Result<Automaton> {
        let wrong = |problem: String| Error::new(problem).hint(FORMAT);
        let mut pieces = text.trim_end().trim_end_matches(';').split(';');
        let numeration = match pieces.next().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
            ["zeckendorf"] => Numeration::ZECKENDORF,
            ["pell"] => Numeration::PELL,
            ["base", base] if let Ok(base @ 2..=GREATEST_BASE) = base.parse() => Numeration::Base(base),
            _ => {
                return Err(wrong(format!(
                    "an automaton starts with `zeckendorf`, `pell`, or `base 2` to `base {GREATEST_BASE}`"
                )));
            }
        };
        let state = |piece: &str| {
            let (result, next) = piece.split_once(':')?;
            let next = next.split_whitespace().map(|state| state.parse().ok()).collect::<Option<_>>()?;
            Some(State { result: result.trim().parse().ok()?, next })
        };
        let states = pieces.enumerate().map(|(index, piece)| {
            state(piece).ok_or_else(|| {
                wrong(format!("state {index} of the automaton is not a number, a colon and more numbers"))
            })
        });
        let states: Vec<State> = states.collect::<Result<_>>()?;
        let (radix, tuples) = (numeration.radix(), states.first().map_or(0, |state| state.next.len()));
        let Some(inputs) =
            tuples.checked_ilog(radix).filter(|&inputs| inputs > 0 && radix.pow(inputs) == tuples)
        else {
            return Err(wrong(format!(
                "state 0 of the automaton needs {radix} next states, or a power of {radix}"
            )));
        };
        let is_broken =
            |state: &State| state.next.len() != tuples || state.next.iter().any(|&next| next >= states.len());
        if let Some(index) = states.iter().position(is_broken) {
            return Err(wrong(format!(
                "state {index} of the automaton needs {tuples} next states, each below {}",
                states.len()
            )));
        }
        if states[0].next[0] != 0 {
            return Err(wrong(
                "state 0 of the automaton must go to itself on zeros, since leading zeros change no number"
                    .into(),
            ));
        }
        Ok(Automaton::new(numeration, inputs as usize, states))
    }

    /// There are [`Automaton::inputs`] numbers.
    pub fn run(&self, numbers: &mut [u64]) -> i64 {
        let (greatest, radix) = (numbers.iter().copied().max().unwrap_or(0), self.numeration.radix());
        let places = &self.places[..self.places.partition_point(|&place| place <= greatest)];
        let last = places.iter().rev().fold(0, |state: usize, &place| {
            let tuple = numbers.iter_mut().fold(0, |tuple, n| {
                let digit = *n / place;
                *n %= place;
                tuple * radix + digit as usize
            });
            self.states[state].next[tuple]
        });
        self.states[last].result
    }

    /// The digits of the tuple with this index.
    pub fn digits(&self, tuple: usize) -> Vec<usize> {
        let radix = self.numeration.radix();
        (0..self.inputs as u32).rev().map(|input| tuple / radix.pow(input) % radix).collect()
    }

    /// Its result on the numbers in these tracks, which have its numeration.
    pub(super) fn unrolled(&self, space: &Space, tracks: &[Track]) -> Int {
        let mut results: Vec<i64> = self.states.iter().map(|state| state.result).collect();
        results.sort_unstable();
        results.dedup();
        let case = |result: i64| {
            let mut sets: Vec<Bdd> =
                self.states.iter().map(|state| Bdd::of(state.result == result)).collect();
            for (place, &unit) in space.layout.places.iter().enumerate() {
                let digits = tracks.iter().enumerate().flat_map(|(input, track)| {
                    let variables =
                        space.layout.digit(track.column(), place).filter(|variable| variable.1 > 0);
                    variables.map(move |(level, weight)| (level, input, (weight / unit).as_usize()))
                });
                let mut variables: Vec<_> = digits.collect();
                variables.sort_unstable();
                if !variables.is_empty() {
                    sets = self
                        .states
                        .iter()
                        .map(|state| self.read(state, &variables, &mut vec![0; self.inputs], &sets))
                        .collect();
                }
            }
            (sets[0], Form::of(result))
        };
        Int::from_cases(results.into_iter().map(case))
    }

    /// Branches on the variables of one place. Each adds an amount to the digit of one input.
    fn read(
        &self,
        state: &State,
        variables: &[(Level, usize, usize)],
        digits: &mut [usize],
        after: &[Bdd],
    ) -> Bdd {
        let radix = self.numeration.radix();
        let Some((&(level, input, amount), rest)) = variables.split_first() else {
            return after[state.next[digits.iter().fold(0, |tuple, digit| tuple * radix + digit)]];
        };
        let low = self.read(state, rest, digits, after);
        digits[input] += amount;
        let high = if digits[input] < radix { self.read(state, rest, digits, after) } else { Bdd::NONE };
        digits[input] -= amount;
        Bdd::test(level, high, low)
    }
}

impl fmt::Display for Automaton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.numeration {
            Numeration::ZECKENDORF => f.write_str("zeckendorf")?,
            Numeration::PELL => f.write_str("pell")?,
            numeration => write!(f, "base {}", numeration.radix())?,
        }
        for state in &self.states {
            write!(f, "; {}:", state.result)?;
            state.next.iter().try_for_each(|next| write!(f, " {next}"))?;
        }
        Ok(())
    }
}
