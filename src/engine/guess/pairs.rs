//! What the rows and columns of a table in two parameters say about the whole of it.

use std::rc::Rc;

use super::formula::{Expr, Formula, Line, Lookup};
use super::operation::Op;
use super::residues;
use super::survey::{Entry, Point, Survey};
use crate::base::error::Result;
use crate::base::limits;

/// The rows whose periods are compared.
const ROWS: usize = 24;
/// How many rows must agree on how the period grows.
const LEAST_ROWS: usize = 4;
/// The most cells in a tile that repeats both ways.
const MOST_CELLS: i64 = 144;

/// Finds a formula for a sequence.
pub type Solve<'a> = &'a dyn Fn(&Survey) -> Result<Option<Formula>>;

/// The xor, sum or nim-product of a formula in each parameter.
pub fn separated(survey: &Survey, solve: Solve) -> Result<Option<Formula>> {
    for (op, identity) in [(Op::Xor, 0), (Op::Add, 0), (Op::NimMul, 1), (Op::Mul, 1)] {
        // The row and the column through a cell that holds the identity are the two operands.
        let anchor = survey.below(8).iter().find(|entry| entry.result == identity);
        let Some(Entry { point: anchor, result }) = anchor.or(survey.entries.first()).copied() else { break };
        let whole = |x: Expr, y: Expr| match op {
            Op::Xor => x.with(op, y).with(op, result),
            _ => x.with(op, y).with(Op::Add, identity - result),
        };
        let parts = [0, 1].map(|axis| Expr::Int(anchor[1 - axis]).recalled(1 - axis));
        let by_parts = whole(parts[0].clone(), parts[1].clone());
        if !holds(&by_parts, survey)? {
            continue;
        }
        let edge = |axis: usize| -> Result<Option<Formula>> {
            let formula = survey.row(axis, anchor[1 - axis]).as_ref().map(solve).transpose()?.flatten();
            let member = |n: Expr| if axis == 0 { [n, Expr::Parameter(1)] } else { [Expr::N, n] };
            Ok(formula.map(|formula| formula.of(&Expr::Parameter(axis), &member)))
        };
        let (Some(row), Some(column)) = (edge(0)?, edge(1)?) else { return Ok(None) };
        return Ok(Some(match (row.to_expr(), column.to_expr()) {
            (Some(x), Some(y)) => whole(x, y).into(),
            _ => from_edges([row, column], anchor, by_parts),
        }));
    }
    Ok(None)
}

fn holds(expr: &Expr, survey: &Survey) -> Result<bool> {
    for entry in survey.fitted().iter().rev() {
        if expr.evaluate(entry.point, &mut |other| Ok(survey.get(other)))? != Some(entry.result) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Lines for the row and the column through `anchor`, and then one that asks about those.
fn from_edges(edges: [Formula; 2], anchor: Point, by_parts: Expr) -> Formula {
    let mut lines = Vec::new();
    for (other, edge) in [1, 0].into_iter().zip(edges) {
        let on_edge = Expr::Parameter(other).with(Op::Equal, anchor[other]);
        lines.extend(edge.lines.into_iter().map(|line| {
            let condition =
                line.condition.into_iter().fold(on_edge.clone(), |both, own| both.with(Op::And, own));
            Line { condition: Some(condition), ..line }
        }));
    }
    lines.push(Line { result: by_parts, condition: None });
    Formula { lines }
}

/// A small tile that repeats along both parameters.
pub fn tiled(survey: &Survey) -> Result<Option<Formula>> {
    let sizes = (1..=MOST_CELLS).flat_map(|cells| (1..=cells).map(move |rows| [rows, cells / rows, cells]));
    let typical = survey.typical(survey.fitted_width);
    for [rows, columns, cells] in sizes.filter(|[rows, columns, cells]| rows * columns == *cells) {
        let mut tile = vec![None; cells as usize];
        let differs = |&Entry { point: [a, b], result }: &Entry| {
            *tile[(a % rows * columns + b % columns) as usize].get_or_insert(result) != result
        };
        let difference = typical.iter().position(differs);
        limits::spend(8 * difference.unwrap_or(typical.len()) as u64)?;
        if difference.is_none() && 3 * rows.max(columns) <= survey.fitted_width {
            let row = Expr::N.with(Op::Mod, rows).with(Op::Mul, columns);
            let cell = row.with(Op::Add, Expr::Parameter(1).with(Op::Mod, columns));
            let tile = tile.into_iter().map(|result| result.unwrap_or(0)).collect();
            return Ok(Some(cell.look(Lookup::Item, tile).into()));
        }
    }
    Ok(None)
}

/// What is left of each parameter when the other says which fraction of it to take. Recursions go there.
pub fn less_a_fraction() -> Vec<Expr> {
    let [a, b] = [0, 1].map(Expr::Parameter);
    let left =
        |whole: &Expr, parts: &Expr| whole.clone().with(Op::Sub, whole.clone().with(Op::Div, parts.clone()));
    vec![left(&a, &b), left(&b, &a)]
}

/// Where the period along one parameter is affine in the other: the remainder and the quotient by it.
/// They are for the search to build on.
pub fn by_period(survey: &Survey) -> Result<Vec<Expr>> {
    let mut terms = Vec::new();
    for axis in 0..2 {
        let mut periods = Vec::new();
        for other in survey.fitted_range(1 - axis).take(ROWS) {
            let pattern = survey.row(axis, other).as_ref().map(residues::pattern).transpose()?.flatten();
            periods.extend(pattern.map(|pattern| (other, pattern.length as i64)));
        }
        for (slope, offset) in common_lines(&periods) {
            let period = Expr::Parameter(1 - axis).scaled(slope, offset);
            let by = |op| Expr::Apply(op, Rc::new([Expr::Parameter(axis), period.clone()]));
            terms.extend([by(Op::Mod), by(Op::Div)]);
        }
    }
    Ok(terms)
}

/// The two rising lines `(slope, offset)` that pass through the most points.
fn common_lines(points: &[(i64, i64)]) -> Vec<(i64, i64)> {
    let through =
        |&(slope, offset): &(i64, i64)| points.iter().filter(|(x, y)| slope * x + offset == *y).count();
    let all = (1..=8).flat_map(|slope| points.iter().map(move |(x, y)| (slope, y - slope * x)));
    let mut lines: Vec<(i64, i64)> = all.filter(|line| through(line) >= LEAST_ROWS).collect();
    lines.sort_by_key(|line| (std::cmp::Reverse(through(line)), *line));
    lines.dedup();
    lines.truncate(2);
    lines
}
