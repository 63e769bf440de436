//! Checks a formula against the whole survey, and lists the few small members that it gets wrong.

use std::collections::BTreeMap;

use super::formula::{Expr, Formula, Line, Lookup};
use super::operation::Op;
use super::survey::{Entry, Point, Survey};
use crate::base::error::Result;

/// The most exceptions that a formula may have, with one parameter and with two.
const MOST_EXCEPTIONS: [usize; 2] = [4000, 8];

/// The formula with lines for its exceptions, if it is right at every other member surveyed.
pub fn settle(formula: Formula, survey: &Survey) -> Result<Option<Formula>> {
    let latest = survey.fitted_width / if survey.axes == 1 { 2 } else { 4 };
    let mut wrong = Vec::new();
    // The likeliest place to fail is where the formula was not fitted.
    for &entry in survey.entries.iter().rev() {
        if formula.evaluate(entry.point, &mut |other| Ok(recall(survey, entry.point, other)))?
            != Some(entry.result)
        {
            if survey.rank(entry.point) >= latest || wrong.len() == MOST_EXCEPTIONS[survey.axes - 1] {
                return Ok(None);
            }
            wrong.push(entry);
        }
    }
    wrong.reverse();
    if !have_ended(&wrong, survey) {
        return Ok(None);
    }
    let lists = [Some(by_result(&wrong, survey.axes)), as_prefix(&wrong, survey)];
    let mut settled = lists.into_iter().flatten().min_by_key(Formula::size).expect("there is one list");
    settled.lines.extend(formula.lines);
    Ok(Some(settled))
}

/// What a recursion at `point` finds at `other`. Only a smaller member counts, so that it ends.
#[inline]
pub fn recall(survey: &Survey, point: Point, other: Point) -> Option<i64> {
    survey.get(other).filter(|_| other[0] + other[1] < point[0] + point[1])
}

/// Exceptions that thin out, as powers do, may only seem to end: the survey must reach well past where
/// the next would be.
fn have_ended(wrong: &[Entry], survey: &Survey) -> bool {
    const GREATEST_RATIO: i64 = 16;
    let place = |entry: &Entry| survey.rank(entry.point) + 1;
    match wrong {
        [] => true,
        [only] => place(only).pow(2).min(GREATEST_RATIO * place(only)) <= survey.width,
        [.., before, last] => {
            2 * place(last) * (place(last) / place(before)).min(GREATEST_RATIO) <= survey.width
        }
    }
}

/// A line for each result: `3 if n in [6, 18]`.
fn by_result(wrong: &[Entry], axes: usize) -> Formula {
    let mut groups: BTreeMap<i64, Vec<Point>> = BTreeMap::new();
    for entry in wrong {
        groups.entry(entry.result).or_default().push(entry.point);
    }
    let is = |[a, b]: Point| Expr::N.with(Op::Equal, a).with(Op::And, Expr::Parameter(1).with(Op::Equal, b));
    let line = |(result, points): (i64, Vec<Point>)| {
        let condition = match axes {
            1 => Some(Expr::N.look(Lookup::Contains, points.iter().map(|point| point[0]).collect())),
            _ => points.into_iter().map(is).reduce(|either, other| either.with(Op::Or, other)),
        };
        Line { result: result.into(), condition }
    };
    Formula { lines: groups.into_iter().map(line).collect() }
}

/// One line for all members up to the last exception: `[0, 0, 1, 3][n] if n < 4`.
fn as_prefix(wrong: &[Entry], survey: &Survey) -> Option<Formula> {
    let (low, end) = (survey.low[0], wrong.last().filter(|_| survey.axes == 1)?.point[0] + 1);
    let results = (low..end).map(|n| survey.get([n, 0]).unwrap_or(0)).collect();
    let result = Expr::N.with(Op::Add, -low).look(Lookup::Item, results);
    Some(Formula { lines: vec![Line { result, condition: Some(Expr::N.with(Op::Less, end)) }] })
}
