//! Conjectures a formula for the values of a family, or failing that for its losing positions.
//!
//! A [`Survey`] tabulates the smallest members. Formulas are proposed from its lower half alone: by
//! fitting constants ([`residues`], [`sparse`], [`pairs`], [`beatty`]) and by listing expressions
//! ([`search`]). The shortest that also holds on the upper half ([`exceptions`]) and survives the
//! inductive step far beyond it ([`induction`]) is the conjecture. `docs/guess.md` describes the space.

mod beatty;
mod cases;
mod exceptions;
mod formula;
mod induction;
mod operation;
mod pairs;
mod residues;
mod sample;
mod search;
mod sparse;
mod survey;
mod terms;
#[cfg(test)]
mod tests;
mod text;

use formula::{Expr, Formula};
use induction::{FARTHEST, Induction, Steps};
use operation::Op;
use survey::{Entry, Point, Quantity, Survey};
use text::Writer;
pub use text::{Names, Parameter};

use super::Engine;
use super::game::Family;
use crate::base::error::{ErrorKind, Result};
use crate::base::limits;

/// The work for a table of values or of outcomes, and for the formulas that fit one table.
const SURVEY_BUDGET: u64 = 200_000_000;
const FORMULA_BUDGET: u64 = 700_000_000;
/// The work for one way of fitting constants.
const FITTING_BUDGET: u64 = 60_000_000;
/// How many expressions each round of the search tries.
const ROUNDS: [usize; 4] = [2_000, 6_000, 30_000, 160_000];
/// A formula of at most this size is not worth trying to shorten.
const SHORT: usize = 9;
/// A table of values that is narrower than this leaves outcomes, which can be cheaper, worth their own.
const AMPLE_WIDTH: [i64; 2] = [2048, 128];

/// What `guess` found, and on what evidence.
#[derive(Debug)]
pub struct Conjecture {
    /// `known` lines, or `None` if nothing was found.
    pub claims: Option<String>,
    /// The members in the table, or `None` if too few were in reach.
    pub surveyed: Option<Extent>,
    pub fitted: Option<Extent>,
    /// How many members beyond the table passed the inductive step, and the largest of them.
    pub steps: Option<(usize, String)>,
    /// The formula overflows an Int somewhere below 10^18.
    pub overflows: bool,
}

/// A box of members.
#[derive(Debug)]
pub struct Extent {
    /// The first and last value of each free parameter.
    pub ranges: Vec<(i64, i64)>,
    pub members: usize,
}

/// Takes about a second at most, whatever the game costs.
pub fn guess(engine: &mut Engine, family: &dyn Family, names: &Names) -> Result<Conjecture> {
    let axes = names.free().count();
    let values = survey_values(engine, family, axes)?;
    if let Some(survey) = &values
        && let Some(conjecture) = conjecture(engine, family, names, survey)?
    {
        return Ok(conjecture);
    }
    let mut outcomes = values.as_ref().filter(|survey| survey.complete).and_then(Survey::outcomes);
    if outcomes.as_ref().is_none_or(|survey| survey.width < AMPLE_WIDTH[axes - 1]) {
        let own = Survey::take(engine, family, axes, Quantity::Losing, SURVEY_BUDGET)?;
        outcomes = outcomes.into_iter().chain(own).max_by_key(|survey| survey.width);
    }
    let found = outcomes.as_ref().map(|survey| conjecture(engine, family, names, survey)).transpose()?;
    let surveyed = outcomes.map(|survey| extent(&survey, survey.width));
    let nothing = Conjecture { claims: None, surveyed, fitted: None, steps: None, overflows: false };
    Ok(found.flatten().unwrap_or(nothing))
}

fn survey_values(engine: &mut Engine, family: &dyn Family, axes: usize) -> Result<Option<Survey>> {
    match Survey::take(engine, family, axes, Quantity::Value, SURVEY_BUDGET) {
        // The outcomes may still be in reach. If not, their survey reports the error.
        Err(error) if error.kind == ErrorKind::Script => Ok(None),
        result => result,
    }
}

fn conjecture(
    engine: &mut Engine,
    family: &dyn Family,
    names: &Names,
    survey: &Survey,
) -> Result<Option<Conjecture>> {
    let mut confirm = |formula: &Formula| Induction { family, survey, formula }.run(engine);
    let found = limits::within(FORMULA_BUDGET, || simplest(survey, &ROUNDS, &mut confirm))?;
    let Some((formula, steps)) = found.flatten() else { return Ok(None) };
    let guards = guards(engine, family, survey)?;
    let farthest =
        survey::member(engine, family, &steps.farthest[..survey.axes])?.filter(|_| steps.count > 0);
    Ok(Some(Conjecture {
        claims: Some(Writer { names, quantity: survey.quantity }.claims(&formula, &guards)),
        surveyed: Some(extent(survey, survey.width)),
        fitted: Some(extent(survey, survey.fitted_width)),
        steps: farthest.map(|position| (steps.count, position.brief())),
        overflows: overflows(&formula, survey)?,
    }))
}

/// Tests a formula that agrees with the survey; `None` refutes it.
type Confirm<'a> = &'a mut dyn FnMut(&Formula) -> Result<Option<Steps>>;

/// The shortest formula that is confirmed, from the first round that has one.
fn simplest(survey: &Survey, rounds: &[usize], confirm: Confirm) -> Result<Option<(Formula, Steps)>> {
    let mut settled = Vec::new();
    settle_all(fitted(survey)?, survey, &mut settled)?;
    let mut hard: Vec<Entry> = Vec::new();
    for (round, &allowance) in rounds.iter().enumerate() {
        if round > 0 || settled.iter().all(|(size, _)| *size > SHORT) {
            let seeds = match survey.axes {
                1 => Vec::new(),
                _ => {
                    [pairs::by_period(survey)?, pairs::less_a_fraction(), beatty::conditions(survey, round)?]
                        .concat()
                }
            };
            settle_all(search::search(survey, &seeds, allowance, &mut hard)?, survey, &mut settled)?;
        }
        settled.sort_by_key(|(size, _)| *size);
        for (_, formula) in settled.drain(..) {
            if let Some(steps) = confirm(&formula)? {
                return Ok(Some((formula, steps)));
            }
        }
    }
    Ok(None)
}

/// The formulas that come from fitting constants.
fn fitted(survey: &Survey) -> Result<Vec<Formula>> {
    let for_row = |row: &Survey| {
        let found = simplest(row, &ROUNDS[..2], &mut |_| Ok(Some(Steps::default())))?;
        Ok(found.map(|(formula, _)| formula))
    };
    let ways: &[&dyn Fn() -> Result<Option<Formula>>] = match survey.axes {
        1 => &[
            &|| residues::periodic(survey),
            &|| residues::by_class(survey, false),
            &|| residues::by_class(survey, true),
            &|| sparse::outliers(survey),
            &|| sparse::steps(survey),
        ],
        _ => &[&|| pairs::separated(survey, &for_row), &|| pairs::tiled(survey)],
    };
    ways.iter()
        .filter_map(|way| limits::within(FITTING_BUDGET, way).map(Option::flatten).transpose())
        .collect()
}

/// Adds the formulas that agree with the whole survey to `settled`, each with its size. One that
/// overflows counts as longer than any that does not.
fn settle_all(
    mut formulas: Vec<Formula>,
    survey: &Survey,
    settled: &mut Vec<(usize, Formula)>,
) -> Result<()> {
    const OVERFLOW_SIZE: usize = 1 << 20;
    const MOST_SETTLED: usize = 4;
    formulas.sort_by_key(Formula::size);
    for formula in formulas {
        let shorter = settled.iter().filter(|(size, _)| *size <= formula.size()).count();
        if shorter < MOST_SETTLED
            && let Some(formula) = exceptions::settle(formula, survey)?
        {
            let penalty = if overflows(&formula, survey)? { OVERFLOW_SIZE } else { 0 };
            settled.push((formula.size() + penalty, formula));
        }
    }
    Ok(())
}

/// Whether the formula fails at some of the largest members.
fn overflows(formula: &Formula, survey: &Survey) -> Result<bool> {
    const PROBE_BUDGET: u64 = 2_000_000;
    let (small, large) = (survey.low.map(|low| low + 3), [FARTHEST, FARTHEST - 1, FARTHEST / 7 * 5]);
    let probes = |n: i64| match survey.axes {
        1 => vec![[n, 0]],
        _ => vec![[n, small[1]], [small[0], n], [n, n / 3 * 2], [n / 3 * 2, n]],
    };
    for point in large.into_iter().flat_map(probes) {
        if limits::within(PROBE_BUDGET, || formula.at(point))? == Some(None) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Conditions that keep the claims away from members below the survey, such as negative ones.
fn guards(engine: &mut Engine, family: &dyn Family, survey: &Survey) -> Result<Vec<Expr>> {
    let mut guards = Vec::new();
    for axis in 0..survey.axes {
        let low = survey.low[axis];
        let distances = (1..=16).chain((5..62).map(|bit| 1 << bit));
        let places = distances.flat_map(|distance| [low - distance, -distance]);
        let mut below = places.flat_map(|n| {
            let others = [survey.entries.first(), survey.entries.last()].into_iter().flatten();
            others.map(move |entry| -> Point {
                if axis == 0 { [n, entry.point[1]] } else { [entry.point[0], n] }
            })
        });
        let exists = |point: Point| survey::member(engine, family, &point[..survey.axes]).transpose();
        let found = limits::within(FITTING_BUDGET, || below.find_map(exists).transpose())?;
        if found.is_none_or(|member| member.is_some()) {
            guards.push(Expr::Parameter(axis).with(Op::AtLeast, low));
        }
    }
    Ok(guards)
}

fn extent(survey: &Survey, width: i64) -> Extent {
    let ranges = survey.low[..survey.axes].iter().map(|&low| (low, low + width - 1)).collect();
    Extent { ranges, members: survey.below(width).len() }
}
