//! The one index: which cell holds a position that is a few numbers, and the order in which cells are filled.

use smallvec::SmallVec;

use crate::analysis::Interval;
use crate::engine::game::{Axis, Point, Region};

/// A sum of the axes, each taken once, negated or not at all, by which cells are ordered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coordinate {
    pub weights: Point,
    /// The axis that it stands in for. Only the outermost coordinate has weight on any other.
    pub axis: usize,
}

impl Coordinate {
    pub fn along(axis: usize, sign: i64, axes: usize) -> Coordinate {
        Coordinate { weights: (0..axes).map(|other| if other == axis { sign } else { 0 }).collect(), axis }
    }

    pub fn of(&self, point: &[i64]) -> i64 {
        self.weights
            .iter()
            .zip(point)
            .fold(0, |sum, (weight, number)| sum.wrapping_add(weight.wrapping_mul(*number)))
    }

    pub fn is_skewed(&self) -> bool {
        self.weights.iter().filter(|&&weight| weight != 0).count() > 1
    }

    fn span(&self, region: &Region) -> Interval {
        self.weights.iter().zip(&region.0).fold(Interval::exactly(0), |sum, (&weight, side)| {
            let [a, b] = [side.least, side.greatest].map(|end| end.saturating_mul(weight));
            Interval::new(sum.least.saturating_add(a.min(b)), sum.greatest.saturating_add(a.max(b)))
        })
    }
}

/// The cells of a region, numbered by mixed radix. The innermost coordinate counts the *lanes* of a *row*.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub axes: SmallVec<[Axis; 4]>,
    pub region: Region,
    /// Outermost first, each with the values that it takes.
    pub coordinates: Vec<(Coordinate, Interval)>,
    /// What a step along each axis adds to a cell's number, and the number of the region's least corner.
    pub strides: Point,
    pub corner: i64,
}

impl Layout {
    /// The last axis is innermost, and all ascend.
    pub fn natural(axes: &[Axis], region: Region) -> Layout {
        Layout::new(axes, region, (0..axes.len()).map(|axis| Coordinate::along(axis, 1, axes.len())))
    }

    pub fn new(axes: &[Axis], region: Region, order: impl IntoIterator<Item = Coordinate>) -> Layout {
        let coordinates: Vec<_> = order.into_iter().map(|form| (form.clone(), form.span(&region))).collect();
        let least: Point = region.0.iter().map(|side| side.least).collect();
        let (mut strides, mut corner, mut step) = (Point::from_elem(0, axes.len()), 0i64, 1i64);
        for (form, span) in coordinates.iter().rev() {
            strides
                .iter_mut()
                .zip(&form.weights)
                .for_each(|(stride, weight)| *stride = stride.wrapping_add(weight.wrapping_mul(step)));
            corner = corner.wrapping_add(form.of(&least).wrapping_sub(span.least).wrapping_mul(step));
            step = step.wrapping_mul(span.size() as i64);
        }
        Layout { axes: axes.into(), region, coordinates, strides, corner }
    }

    /// The same order, over another region.
    pub fn over(&self, region: Region) -> Layout {
        Layout::new(&self.axes, region, self.coordinates.iter().map(|(form, _)| form.clone()))
    }

    /// It saturates, as it does for numbers too far out for sums of them to be exact.
    pub fn cells(&self) -> u64 {
        let is_near = self.region.0.iter().all(|side| Interval::new(-1 << 59, 1 << 59).includes(*side));
        self.coordinates
            .iter()
            .fold(if is_near { 1 } else { u64::MAX }, |cells, (_, span)| cells.saturating_mul(span.size()))
    }

    /// Whether the last axis has neighbouring cells, and each that cannot be negative starts at 0.
    pub fn is_plain(&self) -> bool {
        let starts_at_zero = |(axis, side): (&Axis, &Interval)| axis.range.least != 0 || side.least == 0;
        self.strides.last() == Some(&1) && self.axes.iter().zip(&self.region.0).all(starts_at_zero)
    }

    /// Whether its rows and lanes can be numbered in 30 bits.
    pub fn suits_strips(&self) -> bool {
        self.coordinates.iter().all(|(_, span)| span.size() < 1 << 30)
            && self.cells() / (self.lanes() as u64) < 1 << 30
    }

    pub fn lanes(&self) -> usize {
        self.coordinates[self.coordinates.len() - 1].1.size() as usize
    }

    /// Whether a step along a row changes this axis, and no other.
    pub fn lies_along(&self, axis: usize) -> bool {
        self.lane_step().iter().enumerate().all(|(other, &step)| (step != 0) == (other == axis))
    }

    /// What a step along a row adds to a point.
    pub fn lane_step(&self) -> Point {
        let mut ends = [0, 1].map(|lane| self.point_at(0, lane)).into_iter();
        let (first, second) = (ends.next().unwrap_or_default(), ends.next().unwrap_or_default());
        second.iter().zip(&first).map(|(second, first)| second - first).collect()
    }

    /// Whether it has all of the other's cells, under the same numbers.
    pub fn extends(&self, other: &Layout) -> bool {
        self.region.includes(&other.region)
            && self.coordinates[1..] == other.coordinates[1..]
            && self.coordinates[0].0 == other.coordinates[0].0
            && self.coordinates[0].1.least == other.coordinates[0].1.least
            && (self.region == other.region || !self.coordinates[0].0.is_skewed())
    }

    #[inline(always)]
    pub fn cell_of_key(&self, key: &[u64]) -> Option<usize> {
        (key.len() == self.axes.len())
            .then(|| self.cell(key.iter().zip(&self.axes).map(|(&word, axis)| axis.number(word))))?
    }

    #[inline(always)]
    pub fn cell(&self, point: impl IntoIterator<Item = i64>) -> Option<usize> {
        let mut steps = point.into_iter().zip(&self.region.0).zip(&self.strides);
        let cell = steps.try_fold(self.corner, |cell, ((number, side), stride)| {
            side.contains(number).then(|| cell + (number - side.least) * stride)
        });
        cell.map(|cell| cell as usize)
    }

    /// How far along each coordinate but the innermost a row lies, outermost first.
    pub fn places(&self, mut row: usize) -> Point {
        let mut places = Point::from_elem(0, self.coordinates.len() - 1);
        for (place, (_, span)) in places.iter_mut().zip(&self.coordinates).rev() {
            (*place, row) = ((row % span.size() as usize) as i64, row / span.size() as usize);
        }
        places
    }

    /// If the order is skewed, it may lie outside the region.
    pub fn point_at(&self, row: usize, lane: usize) -> Point {
        let mut point = Point::from_elem(0, self.axes.len());
        let places = self.places(row).into_iter().chain([lane as i64]);
        for (place, (form, span)) in
            places.zip(&self.coordinates).collect::<SmallVec<[_; 4]>>().into_iter().rev()
        {
            point[form.axis] = (span.least + place - form.of(&point)) * form.weights[form.axis];
        }
        point
    }

    /// The lanes of a row that lie in the region.
    pub fn lanes_inside(&self, row: usize) -> std::ops::Range<usize> {
        let (axis, lanes) = (self.coordinates[0].0.axis, self.lanes() as i64);
        let (first, side) = (self.point_at(row, 0)[axis], self.region.0[axis]);
        let (least, greatest) = match self.lane_step()[axis] {
            0 if side.contains(first) => (0, lanes),
            0 => (0, -1),
            1 => (side.least - first, side.greatest - first),
            _ => (first - side.greatest, first - side.least),
        };
        least.clamp(0, lanes) as usize..(greatest + 1).clamp(0, lanes) as usize
    }

    pub fn key(&self, point: &[i64]) -> crate::engine::game::Key {
        self.axes.iter().zip(point).map(|(axis, &number)| axis.word(number)).collect()
    }
}
