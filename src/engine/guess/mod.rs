//! Conjectures a formula for the values of a family, or failing that for its losing positions.
//!
//! A [`Survey`] tabulates the smallest members. Formulas are proposed from its lower half alone: by
//! fitting constants ([`residues`], [`sparse`], [`pairs`], [`beatty`]) and by listing expressions
//! ([`search`]). The shortest that also holds on the upper half ([`exceptions`]) and survives the
//! inductive step far beyond it ([`induction`]) is the conjecture. `docs/guess.md` describes the space.

mod automata;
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
use crate::proof::{Automaton, STEP_WORK};
use std::cell::Cell;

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

/// The work for one proof, and for all.
const PROOF_BUDGET: u64 = 12_000_000 * STEP_WORK;
const PROVING_BUDGET: u64 = 2 * PROOF_BUDGET;
/// The width of the table for a large automaton, and the work for it.
const WIDE: [i64; 2] = [1 << 18, 1024];
const WIDE_BUDGET: u64 = 500_000_000;

/// What `guess` found, and on what evidence.
#[derive(Debug, Default)]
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
    pub is_proved: bool,
    /// The automaton that the claims run.
    pub automaton: Option<Automaton>,
}

/// What the prover makes of some `known` lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Proved,
    Refuted,
    Open,
}

/// Takes the lines, and the work that it may spend on them.
pub type Judge<'a> = &'a dyn Fn(&mut Engine, &str, u64) -> Result<Standing>;

struct Search<'a> {
    family: &'a dyn Family,
    names: &'a Names,
    judge: Judge<'a>,
    /// The work that is left for proofs.
    proving: Cell<u64>,
}

/// A box of members.
#[derive(Debug)]
pub struct Extent {
    /// The first and last value of each free parameter.
    pub ranges: Vec<(i64, i64)>,
    pub members: usize,
}

/// Takes a few seconds at most, whatever the game costs.
pub fn guess(engine: &mut Engine, family: &dyn Family, names: &Names, judge: Judge) -> Result<Conjecture> {
    let (axes, search) =
        (names.free().count(), Search { family, names, judge, proving: PROVING_BUDGET.into() });
    let values = survey_values(engine, family, axes)?;
    if let Some(survey) = &values
        && let Some(conjecture) = search.formula(engine, survey)?
    {
        return Ok(conjecture);
    }
    let mut outcomes = values.as_ref().filter(|survey| survey.complete).and_then(Survey::outcomes);
    if outcomes.as_ref().is_none_or(|survey| survey.width < AMPLE_WIDTH[axes - 1]) {
        let own = Survey::take(engine, family, axes, Quantity::Losing, SURVEY_BUDGET)?;
        outcomes = outcomes.into_iter().chain(own).max_by_key(|survey| survey.width);
    }
    let Some(outcomes) = outcomes else { return Ok(Conjecture::default()) };
    if let Some(conjecture) = search.formula(engine, &outcomes)? {
        return Ok(conjecture);
    }
    let nothing = Conjecture { surveyed: Some(extent(&outcomes, outcomes.width)), ..Conjecture::default() };
    // An automaton is offered only with a proof, so none is looked for unless the prover can follow the rules.
    if search.judge(engine, "known losing = true")? == Standing::Open {
        return Ok(nothing);
    }
    for survey in values.iter().chain([&outcomes]) {
        if let Some(conjecture) = search.automaton(engine, survey)? {
            return Ok(conjecture);
        }
    }
    // Tables of values are filled in bulk, where outcomes would be searched one by one.
    let has_values = values.as_ref().is_some_and(|values| values.width == outcomes.width);
    let quantity = if has_values { Quantity::Value } else { Quantity::Losing };
    if let Some(corner) =
        survey::member(engine, family, &outcomes.low.map(|low| low + WIDE[axes - 1] - 1)[..axes])?
    {
        engine.announce(&corner, WIDE[axes - 1].pow(axes as u32) as u64);
    }
    let wide = Survey::take_up_to(engine, family, axes, quantity, WIDE_BUDGET, WIDE[axes - 1])?;
    let wide = if has_values { wide.and_then(|wide| wide.outcomes()) } else { wide };
    let found = wide.filter(|wide| wide.width > outcomes.width).map(|wide| search.automaton(engine, &wide));
    Ok(found.transpose()?.flatten().unwrap_or(nothing))
}

fn survey_values(engine: &mut Engine, family: &dyn Family, axes: usize) -> Result<Option<Survey>> {
    match Survey::take(engine, family, axes, Quantity::Value, SURVEY_BUDGET) {
        // The outcomes may still be in reach. If not, their survey reports the error.
        Err(error) if error.kind == ErrorKind::Script => Ok(None),
        result => result,
    }
}

impl Search<'_> {
    /// Its work is apart from that of the search, so that a long proof does not cut the search short.
    fn judge(&self, engine: &mut Engine, claims: &str) -> Result<Standing> {
        limits::unmetered(|| {
            let started = limits::spent();
            let standing = (self.judge)(engine, claims, self.proving.get().min(PROOF_BUDGET));
            self.proving.set(self.proving.get().saturating_sub(limits::spent() - started));
            standing
        })
    }

    fn formula(&self, engine: &mut Engine, survey: &Survey) -> Result<Option<Conjecture>> {
        let (family, guards) = (self.family, guards(engine, self.family, survey)?);
        let (mut claims, mut standing) = (String::new(), Standing::Open);
        let mut confirm = |formula: &Formula| {
            let Some(steps) = (Induction { family, survey, formula }).run(engine)? else { return Ok(None) };
            claims = Writer { names: self.names, quantity: survey.quantity }.claims(formula, &guards);
            standing = self.judge(engine, &claims)?;
            Ok((standing != Standing::Refuted).then_some(steps))
        };
        let found = limits::within(FORMULA_BUDGET, || simplest(survey, &ROUNDS, &mut confirm))?;
        let Some((formula, steps)) = found.flatten() else { return Ok(None) };
        let farthest =
            survey::member(engine, family, &steps.farthest[..survey.axes])?.filter(|_| steps.count > 0);
        Ok(Some(Conjecture {
            claims: Some(claims),
            surveyed: Some(extent(survey, survey.width)),
            fitted: Some(extent(survey, survey.fitted_width)),
            steps: farthest.map(|position| (steps.count, position.brief())),
            overflows: overflows(&formula, survey)?,
            is_proved: standing == Standing::Proved,
            automaton: None,
        }))
    }

    fn automaton(&self, engine: &mut Engine, survey: &Survey) -> Result<Option<Conjecture>> {
        let (guards, free) = (guards(engine, self.family, survey)?, self.names.free().collect::<Vec<_>>());
        for automaton in automata::learn(survey)? {
            let claim = automata::claim(&automaton, survey.quantity, &free);
            let claims =
                Writer { names: self.names, quantity: survey.quantity }.conditional(claim, guards.iter());
            if self.judge(engine, &claims)? == Standing::Proved {
                let surveyed = Some(extent(survey, survey.width));
                return Ok(Some(Conjecture {
                    claims: Some(claims),
                    surveyed,
                    is_proved: true,
                    automaton: Some(automaton),
                    ..Conjecture::default()
                }));
            }
        }
        Ok(None)
    }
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
