//! Loops whose options are nearly those of an earlier position: rays, prefixes and sliding windows. What those
//! options come to is carried from one position to the next, so that only the turns that differ are run.

use crate::analysis::{Binary, Evaluator, FIRST_LOOP, Loop, Move, Part, Term, Terms};
use crate::engine::game::Point;
use crate::engine::store::table::{Layout, probes};

/// A guard that repeats, such as `k % 3 != 0`, may do so with at most this period.
const LONGEST_PERIOD: i64 = 12;
/// Along a row, the earlier position is less than a word of lanes away.
const FURTHEST_IN_ROW: i64 = 63;

/// A move in pieces.
pub struct Carried {
    /// The position, less the earlier one.
    pub distance: Point,
    /// The turns that only this position has, and those that only the earlier one has.
    pub new: Vec<Move>,
    pub gone: Vec<Move>,
    /// All its turns, for when the earlier position has left nothing.
    pub whole: Move,
    /// The guards that stand outside the loop. What is carried counts only where they hold.
    pub applies: Vec<Term>,
}

/// Unless it `may_slide`, no turn is ever gone.
pub fn carry(terms: &mut Terms, whole: &Move, layout: &Layout, may_slide: bool) -> Option<Carried> {
    let Some(Part::Position { axes, .. }) = whole.parts.as_ref()?.first() else { return None };
    let mut body = whole.clone();
    let applies = body.guards.extract_if(.., |guard| terms.variables(*guard) >> FIRST_LOOP == 0).collect();
    let count = layout.axes.len();
    // Either the body does not mention an axis, or a step along some axes undoes some turns.
    let prefixes = (0..count).map(|axis| ((0..count).map(|other| i64::from(other == axis)).collect(), 0));
    let slopes: Option<Point> = axes.iter().map(|&axis| terms.slope(axis, FIRST_LOOP)).collect();
    let rays = slopes.into_iter().flat_map(|slopes| {
        (1..=LONGEST_PERIOD)
            .map(move |turns| (slopes.iter().map(|slope| slope.saturating_mul(-turns)).collect(), turns))
    });
    let mut pieces = |(distance, turns): (Point, i64), slides: bool| {
        let is_short =
            distance.iter().zip(&layout.region.0).all(|(step, side)| step.unsigned_abs() < side.size());
        let first =
            layout.coordinates.iter().position(|(form, _)| form.of(&distance) != 0).filter(|_| is_short)?;
        let ahead = layout.coordinates[first].0.of(&distance);
        let distance: Point = distance.iter().map(|step| step * ahead.signum()).collect();
        (first + 1 < count || ahead.abs() <= FURTHEST_IN_ROW).then_some(())?;
        let covered = covered(terms, &body, &distance, turns * ahead.signum())?;
        let [new, gone] = match slides {
            true => slide(terms, body.loops[0], covered, layout)?,
            false => [vec![growth(terms, body.loops[0], covered, &distance, turns)?], Vec::new()],
        };
        Some((distance, new, gone))
    };
    let candidates = prefixes.chain(rays);
    let (distance, new, gone) = (candidates.clone().find_map(|candidate| pieces(candidate, false)))
        .or_else(|| candidates.filter(|_| may_slide).find_map(|candidate| pieces(candidate, true)))?;
    let counter = terms.variable(FIRST_LOOP);
    let [new, gone] = [new, gone].map(|pieces| {
        let over = |Piece { turns, within }: Piece| {
            let bounds = [terms.at_most(within.first, 0, counter), terms.at_most(counter, 0, within.last)];
            let needed = [within.first != turns.first, within.last != turns.last];
            let guards = bounds.into_iter().zip(needed).filter(|bound| bound.1).map(|bound| bound.0);
            let (loops, guards) =
                ([&[turns], &body.loops[1..]].concat(), body.guards.iter().copied().chain(guards));
            Move { loops, guards: guards.collect(), ..body.clone() }
        };
        pieces.into_iter().map(over).collect()
    });
    Some(Carried { distance, new, gone, whole: body, applies })
}

/// Those of a few turns that a longer loop has.
struct Piece {
    turns: Loop,
    within: Loop,
}

/// The part of `whole` below `other`, and the part above it. They do not overlap, even if `other` is empty.
fn difference(terms: &mut Terms, whole: Loop, other: Loop) -> [Piece; 2] {
    let (below, above) = (terms.offset(other.first, -1), terms.offset(other.last, 1));
    let (below, above) = (Loop { first: whole.first, last: below }, Loop { first: above, last: whole.last });
    let after = Loop { first: terms.binary(Binary::Max, whole.first, other.first), last: whole.last };
    [Piece { turns: below, within: whole }, Piece { turns: above, within: after }]
}

/// The turns that come and those that go, if they are few wherever it looks.
fn slide(terms: &mut Terms, own: Loop, covered: Loop, layout: &Layout) -> Option<[Vec<Piece>; 2]> {
    let mut at = Evaluator::default();
    let stays_near = probes(&layout.region, 16).all(|point| {
        point.iter().enumerate().for_each(|(axis, &number)| at.set(axis, number));
        let mut gap = |a, b| at.value(terms, a).abs_diff(at.value(terms, b));
        gap(own.first, covered.first).max(gap(own.last, covered.last)) <= LONGEST_PERIOD as u64
    });
    stays_near.then(|| [difference(terms, own, covered).into(), difference(terms, covered, own).into()])
}

/// The turns here that the position `distance` back has, if its turn `k - turns` is turn k here.
fn covered(terms: &mut Terms, body: &Move, distance: &[i64], turns: i64) -> Option<Loop> {
    let steps = distance.iter().copied().enumerate().chain([(FIRST_LOOP, turns)]);
    let pairs: Vec<_> = steps
        .map(|(variable, step)| {
            let variable = terms.variable(variable);
            (variable, terms.offset(variable, -step))
        })
        .collect();
    let mut earlier = body.substituted(terms, pairs);
    let theirs = std::mem::replace(earlier.loops.first_mut()?, body.loops[0]);
    (earlier == *body)
        .then(|| Loop { first: terms.offset(theirs.first, turns), last: terms.offset(theirs.last, turns) })
}

/// The new turns, if it is certain that the loop has all that are covered, and differs from them at one end only.
fn growth(terms: &mut Terms, own: Loop, covered: Loop, distance: &[i64], turns: i64) -> Option<Piece> {
    let [below, above] = difference(terms, own, covered);
    if covered.last == own.last {
        let gap = terms.subtract(covered.first, own.first);
        return terms.as_number(gap).filter(|gap| (0..=LONGEST_PERIOD).contains(gap)).map(|_| below);
    }
    let gap = terms.subtract(own.last, covered.last);
    let rises = |(axis, &step): (usize, &i64)| {
        step == 0 || terms.direction(own.last, axis).is_some_and(|sign| sign * step >= 0)
    };
    let grows =
        terms.as_number(gap).map_or(turns == 0 && distance.iter().enumerate().all(rises), |gap| gap >= 0);
    (covered.first == own.first && grows).then_some(above)
}
