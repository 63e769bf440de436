//! Positions that are a few numbers, as points; and boxes of them.

use smallvec::SmallVec;

use crate::analysis::{FIRST_LOOP, Interval};

pub const MAX_AXES: usize = FIRST_LOOP;

/// A number for each axis.
pub type Point = SmallVec<[i64; 4]>;

/// One word of a key, as an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The numbers that its type allows.
    pub range: Interval,
    /// The word is a small Set, whose members are the bits above the lowest.
    pub is_set: bool,
}

impl Axis {
    #[inline(always)]
    pub fn number(self, word: u64) -> i64 {
        (word >> u32::from(self.is_set)) as i64
    }

    pub fn word(self, number: i64) -> u64 {
        if self.is_set { (number as u64) << 1 | 1 } else { number as u64 }
    }
}

/// The points whose every number lies in an interval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region(pub SmallVec<[Interval; 4]>);

impl Region {
    pub fn of(point: &[i64]) -> Region {
        Region(point.iter().map(|&number| Interval::exactly(number)).collect())
    }

    /// It saturates.
    pub fn size(&self) -> u64 {
        self.0.iter().fold(1, |size, side| size.saturating_mul(side.size()))
    }

    pub fn contains(&self, point: &[i64]) -> bool {
        self.0.iter().zip(point).all(|(side, &number)| side.contains(number))
    }

    pub fn includes(&self, other: &Region) -> bool {
        self.0.iter().zip(&other.0).all(|(side, &other)| side.includes(other))
    }

    pub fn union(&self, other: &Region) -> Region {
        Region(self.0.iter().zip(&other.0).map(|(side, &other)| side.union(other)).collect())
    }

    pub fn include(&mut self, point: &[i64]) {
        self.0
            .iter_mut()
            .zip(point)
            .for_each(|(side, &number)| *side = side.union(Interval::exactly(number)));
    }

    /// With all that play is likely to reach from it: counts down to 0, both Bools, and every subset of a Set.
    pub fn grounded(&self, axes: &[Axis]) -> Region {
        let sides = self.0.iter().zip(axes).map(|(side, axis)| match axis.range {
            _ if axis.is_set => Interval::new(0, i64::MAX >> (side.greatest.max(1).leading_zeros() - 1)),
            Interval { least: 0, greatest: 1 } => axis.range,
            Interval { least: 0, greatest } => Interval::new(0, side.greatest.clamp(0, greatest)),
            _ => *side,
        });
        Region(sides.collect())
    }

    /// Its union with `wanted`, where each side that has to move does so by at least one part in `share`.
    pub fn grown(&self, wanted: &Region, share: u64, axes: &[Axis]) -> Region {
        let sides = self.0.iter().zip(&wanted.0).zip(axes).map(|((&old, wanted), axis)| {
            let spare = (old.size() / if axis.is_set { 1 } else { share }).min(1 << 60) as i64;
            let least = if wanted.least < old.least {
                wanted.least.min(old.least.saturating_sub(spare))
            } else {
                old.least
            };
            let past = old.greatest.saturating_add(spare);
            let greatest =
                if wanted.greatest > old.greatest { wanted.greatest.max(past) } else { old.greatest };
            Interval::new(least.max(axis.range.least), greatest.min(axis.range.greatest)).union(old)
        });
        Region(sides.collect())
    }
}

/// The questions that a script's loop is about to ask of one game.
#[derive(Debug)]
pub struct Announcement {
    pub region: Region,
    /// At most how many there are.
    pub count: u64,
    /// The axis along which they follow each other.
    pub axis: Option<usize>,
    /// They lie on one side of this, as the two ends of an interval do.
    pub border: Option<Border>,
}

/// The number on one axis is greater than that on another by at least `gap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    pub lesser: usize,
    pub greater: usize,
    pub gap: i64,
}

impl Border {
    pub fn admits(self, point: &[i64]) -> bool {
        point[self.greater].saturating_sub(point[self.lesser]) >= self.gap
    }
}
