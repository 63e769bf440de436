//! Boxes of keys: a range of values for each of a few numbers.

use smallvec::SmallVec;

use super::Word;

/// A key of more numbers than this has no place in an array.
pub const MOST_AXES: usize = 6;

/// A box, in the form that numbers its keys. Generated code reads it too. By default it has none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Axes {
    pub least: [Word; MOST_AXES],
    pub extents: [Word; MOST_AXES],
}

impl Axes {
    /// The last number of a key varies fastest.
    #[inline(always)]
    pub fn index(&self, key: &[Word]) -> Option<usize> {
        let mut index = 0;
        for (axis, number) in key.iter().enumerate().take(MOST_AXES) {
            let offset = number.wrapping_sub(self.least[axis]);
            if offset >= self.extents[axis] {
                return None;
            }
            index = index * self.extents[axis] + offset;
        }
        Some(index as usize)
    }
}

/// The least and the greatest value of each number.
#[derive(Clone, PartialEq, Eq)]
pub struct Bounds(pub SmallVec<[(i64, i64); MOST_AXES]>);

impl Bounds {
    pub fn of_key(key: &[Word]) -> Bounds {
        Bounds(key.iter().map(|&number| (number as i64, number as i64)).collect())
    }

    #[inline]
    pub fn include(&mut self, key: &[Word]) {
        for ((least, greatest), &number) in self.0.iter_mut().zip(key) {
            (*least, *greatest) = ((*least).min(number as i64), (*greatest).max(number as i64));
        }
    }

    pub fn union(&self, other: &Bounds) -> Bounds {
        self.zip(other, |a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// They must have a key in common.
    pub fn intersection(&self, other: &Bounds) -> Bounds {
        self.zip(other, |a, b| (a.0.max(b.0), a.1.min(b.1)))
    }

    /// The number of keys, or `u64::MAX` if that is more.
    pub fn volume(&self) -> u64 {
        let extents = self.0.iter().map(|&(least, greatest)| greatest.abs_diff(least).saturating_add(1));
        extents.fold(1, u64::saturating_mul)
    }

    /// There must be at most [`MOST_AXES`], and few enough keys for an array.
    pub fn axes(&self) -> Axes {
        let mut axes = Axes::default();
        for (axis, &(least, greatest)) in self.0.iter().enumerate() {
            (axes.least[axis], axes.extents[axis]) = (least as Word, greatest.abs_diff(least) + 1);
        }
        axes
    }

    /// With room to go half as far again on each side that has gone beyond `earlier`.
    pub fn padded_beyond(&self, earlier: &Bounds) -> Bounds {
        self.zip(earlier, |(least, greatest), earlier| {
            let room = (greatest.abs_diff(least) / 2) as i64;
            let lower = match least {
                _ if least >= earlier.0 => least,
                // Most recursions end at 0, or just below it.
                -2.. => least - room.min(least.max(0)),
                _ => least.saturating_sub(room),
            };
            (lower, if greatest > earlier.1 { greatest.saturating_add(room) } else { greatest })
        })
    }

    fn zip(&self, other: &Bounds, combine: impl Fn((i64, i64), (i64, i64)) -> (i64, i64)) -> Bounds {
        Bounds(self.0.iter().zip(&other.0).map(|(&a, &b)| combine(a, b)).collect())
    }
}
