//! Outcomes and lengths straight from their definitions, by sweeps over every position.

use std::collections::HashMap;
use std::hash::Hash;

use grundy::engine::{Convention, Outcome, Pace};

pub struct Reference<P> {
    /// The root is 0.
    numbers: HashMap<P, usize>,
    options: Vec<Vec<usize>>,
    outcomes: Vec<Outcome>,
}

impl<P: Clone + Eq + Hash> Reference<P> {
    pub fn new(root: P, convention: Convention, successors: impl Fn(&P) -> Vec<P>) -> Reference<P> {
        let (mut positions, mut numbers) = (vec![root.clone()], HashMap::from([(root, 0)]));
        let mut options: Vec<Vec<usize>> = Vec::new();
        while let Some(next) = positions.get(options.len()).map(&successors) {
            let number = |position| {
                *numbers.entry(position).or_insert_with_key(|position: &P| {
                    positions.push(position.clone());
                    positions.len() - 1
                })
            };
            options.push(next.into_iter().map(number).collect());
        }
        let outcomes = settle(options.len(), Outcome::Draw, |known, at| match &options[at][..] {
            [] if convention == Convention::Misere => Outcome::Win,
            options if options.iter().any(|&option| known[option] == Outcome::Loss) => Outcome::Win,
            options if options.iter().all(|&option| known[option] == Outcome::Win) => Outcome::Loss,
            _ => Outcome::Draw,
        });
        Reference { numbers, options, outcomes }
    }

    pub fn outcome(&self, position: &P) -> Outcome {
        self.outcomes[self.numbers[position]]
    }

    /// Of the root.
    pub fn length(&self, pace: Pace) -> Option<u64> {
        let lengths = settle(self.options.len(), u64::MAX, |known, at| {
            let is_winner = self.outcomes[at] == Outcome::Win;
            let sound = self.options[at]
                .iter()
                .filter(|&&option| !is_winner || self.outcomes[option] == Outcome::Loss);
            let lengths = sound.map(|&option| known[option].saturating_add(1));
            if is_winner == (pace == Pace::Remoteness) { lengths.min() } else { lengths.max() }.unwrap_or(0)
        });
        (self.outcomes[0] != Outcome::Draw && lengths[0] != u64::MAX).then_some(lengths[0])
    }

    /// The Grundy value of the root, in a game that ends.
    pub fn value(&self, convention: Convention) -> u64 {
        let values = settle(self.options.len(), 0, |known, at| match &self.options[at][..] {
            [] => u64::from(convention == Convention::Misere),
            options => (0..).find(|&value| options.iter().all(|&option| known[option] != value)).unwrap(),
        });
        values[0]
    }

    /// Whether every play ends.
    pub fn ends(&self) -> bool {
        settle(self.options.len(), false, |known, at| self.options[at].iter().all(|&option| known[option]))[0]
    }
}

/// Applies a rule to each position until nothing changes.
fn settle<T: Copy + PartialEq>(positions: usize, start: T, rule: impl Fn(&[T], usize) -> T) -> Vec<T> {
    let mut known = vec![start; positions];
    loop {
        let before = known.clone();
        (0..positions).rev().for_each(|at| known[at] = rule(&known, at));
        if known == before {
            return known;
        }
    }
}
