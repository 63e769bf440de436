//! Tracks: a number is one column of variables, and the same digit of all numbers shares a row.

use super::bdd::{self, Bdd, Column, Columns, Level};
use super::threshold::Threshold;
use super::{Big, Form};
use crate::base::error::Result;
use crate::proof::Numeration;

/// The bits of a small track. They come first in the order, so that a diagram has one branch for each of its values.
pub const SMALL_BITS: usize = 8;
/// Tracks are wider than an Int by this many bits, since options and claims may leave the Ints.
const SPARE_BITS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    Signed(Column),
    /// Its sign is never set.
    Natural(Column),
    /// In binary, whatever the numeration.
    Small(Column),
}

impl Track {
    pub fn column(self) -> Column {
        let (Track::Signed(column) | Track::Natural(column) | Track::Small(column)) = self;
        column
    }

    pub fn mask(self) -> Columns {
        1 << self.column()
    }

    /// A track of the same kind.
    pub fn moved_to(self, column: Column) -> Track {
        match self {
            Track::Signed(_) => Track::Signed(column),
            Track::Natural(_) => Track::Natural(column),
            Track::Small(_) => Track::Small(column),
        }
    }
}

/// How the digits of a numeration lie in the rows.
pub struct Layout {
    pub numeration: Numeration,
    pub places: Vec<Big>,
    /// The place and the weight of each variable of a track, lowest first. The last is the sign, and weighs less
    /// than nothing, as in two's complement.
    variables: Vec<(usize, Big)>,
    is_high_first: bool,
    /// The settings of column 0 that are the digits of some number.
    valid: Bdd,
}

impl Layout {
    /// For Ints of `width` bits.
    pub fn new(numeration: Numeration, width: u32, is_high_first: bool) -> Result<Layout> {
        let places = numeration.places((Big::ONE << (width - 1 + SPARE_BITS)) - 1);
        let mut variables = Vec::new();
        for (place, pair) in places.windows(2).enumerate() {
            let weights = (0u32..).map(|bit| pair[0] << bit).take_while(|&weight| weight < pair[1]);
            variables.extend(weights.map(|weight| (place, weight)));
        }
        variables.push((places.len() - 1, -places[places.len() - 1]));
        let mut layout = Layout { numeration, places, variables, is_high_first, valid: Bdd::ALL };
        // In these numerations, digits are greedy if no two neighbours add up to the place above them.
        for above in 1..layout.places.len() {
            let pair = layout.digit(0, above - 1).chain(layout.digit(0, above.wrapping_sub(2)));
            let is_greedy = Threshold::new(pair.collect()).at_most(layout.places[above] - 1)?;
            layout.valid &= is_greedy;
        }
        Ok(layout)
    }

    fn level(&self, index: usize, column: Column) -> Level {
        let row = if self.is_high_first { self.variables.len() - 1 - index } else { index };
        bdd::level(SMALL_BITS + row, column)
    }

    /// The variables of one digit with their weights, lowest first.
    pub fn digit(&self, column: Column, place: usize) -> impl Iterator<Item = (Level, Big)> {
        let own = self.variables.iter().enumerate().filter(move |(_, variable)| variable.0 == place);
        own.map(move |(index, variable)| (self.level(index, column), variable.1))
    }

    /// The variables of a track, lowest first.
    pub fn levels(&self, track: Track) -> Vec<Level> {
        match track {
            Track::Small(column) => (0..SMALL_BITS).rev().map(|row| bdd::level(row, column)).collect(),
            _ => (0..self.variables.len()).map(|index| self.level(index, track.column())).collect(),
        }
    }

    pub fn form(&self, track: Track) -> Form {
        let weights: Vec<Big> = match track {
            Track::Small(_) => (0..SMALL_BITS).map(|bit| Big::ONE << bit).collect(),
            Track::Signed(_) => self.variables.iter().map(|variable| variable.1).collect(),
            Track::Natural(_) => {
                self.variables.iter().map(|variable| variable.1).filter(|&w| w > 0).collect()
            }
        };
        Form::sum(self.levels(track).into_iter().zip(weights), Big::ZERO)
    }

    /// The least and the greatest number that a track holds.
    pub fn range(&self, track: Track) -> (Big, Big) {
        let end = self.places[self.places.len() - 1];
        match track {
            Track::Signed(_) => (-end, end - 1),
            Track::Natural(_) => (Big::ZERO, end - 1),
            Track::Small(_) => (Big::ZERO, (Big::ONE << SMALL_BITS) - 1),
        }
    }

    /// The settings that spell a number: exactly one for each.
    pub fn valid(&self, track: Track) -> Bdd {
        let digits = || self.valid.renamed([(0, track.column())]);
        match track {
            Track::Signed(_) => digits(),
            Track::Natural(column) => digits() & !Bdd::variable(self.level(self.variables.len() - 1, column)),
            Track::Small(_) => Bdd::ALL,
        }
    }
}
