//! Choosing an order of the cells in which options come before their positions, from a sample of moves.
//!
//! It is only a guess. A cell whose option is not known in time is left for a later pass, or for the search.

use super::{Coordinate, Layout};
use crate::engine::game::{Axis, Point, Region};

/// Options this near along a row have to be read one cell at a time.
const NEAR: i64 = 16;

const MOST_MOVES_SKEWED: f64 = 40.0;
const LEAST_CYCLES_SKEWED: f64 = if cfg!(debug_assertions) { 1e4 } else { 4e6 };

/// A move between two positions of the same axes.
pub struct Edge {
    /// The option, less the position.
    pub change: Point,
    /// How many moves of an average position it stands for.
    pub weight: f64,
}

/// What is known of how a table will be filled and read.
pub struct Usage<'a> {
    pub edges: &'a [Edge],
    /// For each axis, how many options of a cell would have to be fetched one by one if rows lay along it.
    pub scattered: &'a [f64],
    /// The axis along which a script will ask, and what it costs a cell if rows lie otherwise.
    pub scanned: Option<(usize, f64)>,
    /// What an option in the same row costs, against one of a table of values.
    pub cost_in_row: f64,
}

/// Positions spread over a region, the same ones each time.
pub fn probes(region: &Region, count: usize) -> impl Iterator<Item = Point> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| region.0.iter().map(|side| rng.i64(side.least..=side.greatest)).collect())
}

impl Usage<'_> {
    pub fn layout(&self, axes: &[Axis], region: Region) -> Layout {
        let cheaper = |a: (Vec<Coordinate>, f64), b: (Vec<Coordinate>, f64)| if b.1 < a.1 { b } else { a };
        let lanes = (0..axes.len()).rev();
        let mut best = lanes
            .clone()
            .map(|lane| self.order(&region, None, lane))
            .reduce(cheaper)
            .expect("a table has an axis");
        // A diagonal order may also keep options out of the row, which pays if a position has few.
        if self.all() < MOST_MOVES_SKEWED
            && self.cost_in_row * best.1 * region.size() as f64 >= LEAST_CYCLES_SKEWED
        {
            for form in
                skews(&Vec::from_iter(0..axes.len()), axes.len()).iter().filter(|form| form.is_skewed())
            {
                let lanes = lanes.clone().filter(|&lane| lane != form.axis && form.weights[lane] != 0);
                best = lanes.map(|lane| self.order(&region, Some(form), lane)).fold(best, cheaper);
            }
        }
        Layout::new(axes, region, best.0)
    }

    /// The best order whose rows lie along the last axis, and are not skewed.
    pub fn straight_layout(edges: &[Edge], axes: &[Axis], region: Region) -> Layout {
        let usage = Usage { edges, scattered: &vec![0.0; axes.len()], scanned: None, cost_in_row: 0.0 };
        let (order, _) = usage.order(&region, None, axes.len() - 1);
        if order[0].is_skewed() { Layout::natural(axes, region) } else { Layout::new(axes, region, order) }
    }

    pub fn has_late_options(&self, layout: &Layout) -> bool {
        let changes = |edge: &Edge| {
            layout.coordinates.iter().map(|(form, _)| form.of(&edge.change)).find(|&change| change != 0)
        };
        self.edges.iter().any(|edge| changes(edge) > Some(0))
    }

    /// The moves of an average position.
    fn all(&self) -> f64 {
        self.edges.iter().map(|edge| edge.weight).sum()
    }

    /// The best order that has this axis innermost, with about the cycles that it costs a cell.
    fn order(&self, region: &Region, outermost: Option<&Coordinate>, lane: usize) -> (Vec<Coordinate>, f64) {
        let count = region.0.len();
        let (mut order, mut left, mut cost) = (Vec::<Coordinate>::new(), Vec::from_iter(self.edges), 0.0);
        let all = self.all();
        for place in 0..count {
            let is_free = |axis: &usize| {
                (*axis == lane) == (place + 1 == count) && order.iter().all(|form| form.axis != *axis)
            };
            let free: Vec<usize> = (0..count).filter(is_free).collect();
            let straight = [1, -1]
                .into_iter()
                .flat_map(|sign| free.iter().map(move |&axis| Coordinate::along(axis, sign, count)));
            let skewed = (place == 0 && count > 1).then(|| skews(&free, count)).into_iter().flatten();
            // Of those that put the fewest options too late, the first that orders any.
            let rank = |form: &Coordinate| {
                let late = left.iter().filter(|edge| form.of(&edge.change) > 0).count();
                (late, form.is_skewed(), left.iter().all(|edge| form.of(&edge.change) == 0))
            };
            let form = outermost
                .filter(|_| place == 0)
                .cloned()
                .or_else(|| straight.chain(skewed).min_by_key(rank))
                .expect("an axis is free");
            let skew = 8.0 / self.cost_in_row.max(0.1)
                + all / 2.0
                + 4.0 * (self.scattered[form.axis] + self.scattered[lane]);
            cost += 1e6 * rank(&form).0 as f64 + if form.is_skewed() { skew } else { 0.0 };
            if place + 1 == count {
                let in_row =
                    |edge: &&Edge| edge.weight * if edge.change[lane].abs() < NEAR { 3.0 } else { 0.1 };
                let is_serial = left.iter().any(|edge| edge.change[lane].abs() < NEAR);
                cost += self.cost_in_row
                    * (left.iter().map(in_row).sum::<f64>() + if is_serial { 25.0 } else { 0.0 });
            }
            left.retain(|edge| form.of(&edge.change) == 0);
            order.push(form);
        }
        cost += 2.0 * self.scattered[lane] + (1000.0 + 30.0 * all) / region.0[lane].size() as f64;
        (order, cost + self.scanned.filter(|scanned| scanned.0 != lane).map_or(0.0, |scanned| scanned.1))
    }
}

/// Sums and differences of two axes, and the sum of all.
fn skews(free: &[usize], count: usize) -> Vec<Coordinate> {
    let mut skews = Vec::new();
    for (&axis, sign) in free.iter().flat_map(|axis| [(axis, 1), (axis, -1)]) {
        for (other, weight) in
            (0..count).filter(|&other| other != axis).flat_map(|other| [(other, 1), (other, -1)])
        {
            let mut form = Coordinate::along(axis, sign, count);
            form.weights[other] = weight;
            skews.push(form);
        }
        skews.push(Coordinate { weights: Point::from_elem(sign, count), axis });
    }
    skews
}
