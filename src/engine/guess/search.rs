//! The general search: matches each expression that [`Terms`] lists against the results, alone, under an
//! outer function, joined to another, or as one case among several.

use hashbrown::HashSet;

use super::cases::{Cases, Piece};
use super::formula::{Expr, Formula, Lookup};
use super::operation::{FactorFold, Op};
use super::sample::{self, Lanes, Mask, SIZE, Sample, UNDEFINED};
use super::survey::{Entry, Quantity, Survey};
use super::terms::{self, Term, Terms};
use super::{exceptions, residues};
use crate::base::error::Result;
use crate::base::limits;

/// The most formulas of one kind that a search proposes.
const MOST_OF_A_KIND: usize = 6;
/// How many expressions are tried as the operand of an outer function.
const MOST_INNER: usize = 24;
/// An expression up to this cost is tried as the argument of a recursion.
const DEAREST_ARGUMENT: usize = 5;
/// The expressions that are tried for each condition that is listed.
const TERMS_PER_CONDITION: usize = 2;
const MOST_CONDITIONS: usize = 60_000;
const CONDITION_WORK: u64 = 300;

/// Tries about `allowance` expressions. The `seeds` are expressions and conditions that count as simple.
/// Members that misled it are added to `hard`, for the next search.
pub fn search(
    survey: &Survey,
    seeds: &[Expr],
    allowance: usize,
    hard: &mut Vec<Entry>,
) -> Result<Vec<Formula>> {
    let Some(sample) = Sample::draw(survey, hard) else { return Ok(Vec::new()) };
    let (given, seeds): (Vec<Expr>, Vec<Expr>) = seeds.iter().cloned().partition(Expr::is_condition);
    let mut matches = Matches::new(&sample);
    // An expression says something of outcomes mostly as the operand of a condition.
    let listed =
        if survey.quantity == Quantity::Losing { allowance.min(terms::MOST_OPERANDS) } else { allowance };
    let terms = Terms::list(&sample, &seeds, listed, &mut |term, lanes| matches.add(term, lanes))?;
    let mut formulas = Vec::new();
    for inner in &matches.inner {
        formulas.extend(outer_functions(inner, &sample)?);
    }
    let conditions =
        conditions(&sample, &terms, given, (allowance / TERMS_PER_CONDITION).min(MOST_CONDITIONS))?;
    match survey.quantity {
        Quantity::Value => formulas.extend(joins(&sample, &terms)?),
        Quantity::Losing => conditions.iter().for_each(|condition| matches.add_condition(condition)),
    }
    matches.results.sort_by_key(|piece| piece.cost);
    formulas
        .extend(Cases { sample: &sample, results: &matches.results, conditions: &conditions, hard }.find()?);
    Ok(formulas)
}

/// What has been noticed about the expressions so far.
struct Matches<'a> {
    sample: &'a Sample<'a>,
    /// Expressions, each with the members at which it is the result.
    results: Vec<Piece>,
    seen: HashSet<Mask>,
    /// Expressions that the result is a function of.
    inner: Vec<Expr>,
}

impl<'a> Matches<'a> {
    fn new(sample: &'a Sample<'a>) -> Matches<'a> {
        let mut matches = Matches { sample, results: Vec::new(), seen: HashSet::new(), inner: Vec::new() };
        for result in sample.results {
            let holds = sample::mask(|lane| sample.results[lane] == result);
            matches.keep(holds, 1, || i64::from(result).into());
        }
        matches
    }

    fn keep(&mut self, holds: Mask, cost: usize, expr: impl FnOnce() -> Expr) {
        if (cost == 1 || holds.count_ones() >= 4) && self.seen.insert(holds) {
            self.results.push(Piece { expr: expr(), cost, holds, fails: !holds });
        }
    }

    fn add(&mut self, term: &Term, lanes: &Lanes) -> Result<()> {
        let results = &self.sample.results;
        if self.sample.survey.quantity == Quantity::Value {
            self.keep(sample::mask(|lane| lanes[lane] == results[lane]), term.cost, || term.expr.clone());
        }
        if self.inner.len() < MOST_INNER && determines(lanes, results) {
            self.inner.push(term.expr.clone());
        }
        for axis in (0..self.sample.survey.axes).filter(|_| term.cost <= DEAREST_ARGUMENT) {
            self.add_recursion(term, lanes, axis, 0)?;
            self.add_recursion(term, lanes, axis, 1)?;
        }
        Ok(())
    }

    /// The result at the member that has `term - less` in place of one parameter, perhaps plus 1.
    fn add_recursion(&mut self, term: &Term, lanes: &Lanes, axis: usize, less: i64) -> Result<()> {
        let Sample { survey, entries, results, .. } = self.sample;
        let argument = |lane: usize| i64::from(lanes[lane]) - less;
        let smaller = |lane: &usize| (0..entries[*lane].point[axis]).contains(&argument(*lane));
        if (SIZE - 16..SIZE).filter(smaller).count() < 10 {
            return Ok(());
        }
        limits::spend(4 * SIZE as u64)?;
        let recalled: Lanes = std::array::from_fn(|lane| {
            let mut other = entries[lane].point;
            other[axis] = argument(lane);
            sample::narrowed(exceptions::recall(survey, entries[lane].point, other))
        });
        for offset in 0..=i32::from(survey.quantity == Quantity::Value) {
            let holds = sample::mask(|lane| recalled[lane] == results[lane] - offset);
            if holds.count_ones() as usize >= SIZE / 3
                && !self.seen.contains(&holds)
                && shrinks(&term.expr, axis)?
            {
                let expr =
                    || term.expr.clone().with(Op::Sub, less).recalled(axis).with(Op::Add, i64::from(offset));
                self.keep(holds, term.cost + 2 + offset as usize, expr);
            }
        }
        Ok(())
    }

    fn add_condition(&mut self, condition: &Piece) {
        let losing = sample::mask(|lane| self.sample.results[lane] == 1);
        let holds = condition.holds & losing | condition.fails & !losing;
        self.keep(holds, condition.cost, || condition.expr.clone());
    }
}

/// Whether `argument` is a fraction of the parameter on `axis`. A recursion that takes smaller steps
/// would be no faster than the rules.
fn shrinks(argument: &Expr, axis: usize) -> Result<bool> {
    const LARGE: i64 = 1_000_000_000_007;
    let next = argument.at(if axis == 0 { [LARGE, 7] } else { [7, LARGE] })?;
    Ok(next.is_some_and(|next| (LARGE / 1000..LARGE - LARGE / 100).contains(&next)))
}

/// Whether equal lanes always have equal results, and there are enough of them to mean something.
fn determines(lanes: &Lanes, results: &Lanes) -> bool {
    let mut seen = [(UNDEFINED, 0); 256];
    let mut repeats = 0;
    for (&lane, &result) in lanes.iter().zip(results) {
        let slot = &mut seen[lane as u8 as usize];
        if lane == UNDEFINED || (slot.0 == lane && slot.1 != result) {
            return false;
        }
        repeats += usize::from(slot.0 == lane);
        *slot = (lane, result);
    }
    repeats >= SIZE / 3
}

/// The result as a periodic or affine function of `inner`, or as a list that `inner` indexes.
fn outer_functions(inner: &Expr, sample: &Sample) -> Result<Vec<Formula>> {
    const WIDEST: i64 = 1 << 12;
    let mut graph = std::collections::BTreeMap::new();
    for entry in sample.pool {
        match inner.at(entry.point)? {
            Some(x) if x.abs() < WIDEST && *graph.entry(x).or_insert(entry.result) == entry.result => {}
            _ => return Ok(Vec::new()),
        }
    }
    let Some(outer) = sample.survey.derived(graph.into_iter()) else { return Ok(Vec::new()) };
    let mut formulas = Vec::new();
    for formula in [residues::periodic(&outer)?, residues::by_class(&outer, false)?].into_iter().flatten() {
        formulas.extend(exceptions::settle(formula, &outer)?);
    }
    if let Expr::Apply(Op::Mod, operands) = inner
        && let Expr::Int(modulus) = operands[1]
    {
        let list = (0..modulus).map(|x| outer.get([x, 0])).collect::<Option<_>>();
        formulas.extend(list.map(|list| Expr::N.look(Lookup::Item, list).into()));
    }
    Ok(formulas.iter().map(|formula| formula.of(inner, &|n| [n, 0.into()])).collect())
}

/// Two expressions whose sum, difference or xor is the result. For each first one the second is looked
/// up, which reaches twice as far as listing them would.
fn joins(sample: &Sample, terms: &Terms) -> Result<Vec<Formula>> {
    let mut found: Vec<(usize, Expr)> = Vec::new();
    for (first, lanes) in terms.all.iter().zip(&terms.lanes) {
        limits::spend(8 * SIZE as u64)?;
        for (op, inverse) in [(Op::Add, Op::Sub), (Op::Sub, Op::Add), (Op::Xor, Op::Xor)] {
            if let Some(second) = terms.find(&terms::apply(inverse, &sample.results, lanes)?) {
                found.push((first.cost + second.cost, second.expr.clone().with(op, first.expr.clone())));
            }
        }
    }
    found.sort_by_key(|(cost, expr)| (*cost, expr.size()));
    Ok(found.into_iter().take(MOST_OF_A_KIND).map(|(_, expr)| expr.into()).collect())
}

/// The `given` conditions and then about `allowance` others, cheapest first, each with its negation.
fn conditions(sample: &Sample, terms: &Terms, given: Vec<Expr>, allowance: usize) -> Result<Vec<Piece>> {
    let mut list = Conditions { pieces: Vec::new(), seen: HashSet::new(), allowance };
    for expr in given {
        list.add(&sample.lanes_of(&expr)?, 2, || expr)?;
    }
    let equal = (0..=3).map(|n| (Op::Equal, n, if n <= 1 { 1 } else { 2 }));
    let kinds = [(Op::Less, 2, 2), (Op::Factors(FactorFold::IsPrime), 0, 2), (Op::IsSquare, 0, 2)];
    let tests: Vec<(Op, i64, usize)> =
        equal.chain(kinds).chain((3..=10).map(|base| (Op::IsPower, base, 4))).collect();
    for cost in 2..12usize {
        for &(op, constant, price) in &tests {
            for index in terms.costing(cost.saturating_sub(price)).take(list.allowance) {
                let lanes = terms::apply(op, &terms.lanes[index], &[constant as i32; SIZE])?;
                list.add(&lanes, cost, || terms.all[index].expr.clone().with(op, constant))?;
            }
        }
        for right in (1..=(cost - 1) / 2).flat_map(|right_cost| terms.costing(right_cost)) {
            for left in terms.costing(cost - 1 - terms.all[right].cost).take(list.allowance) {
                for op in [Op::Equal, Op::Less, Op::Greater] {
                    let lanes = terms::apply(op, &terms.lanes[left], &terms.lanes[right])?;
                    list.add(&lanes, cost, || {
                        terms.all[left].expr.clone().with(op, terms.all[right].expr.clone())
                    })?;
                }
            }
        }
    }
    Ok(list.pieces)
}

struct Conditions {
    pieces: Vec<Piece>,
    seen: HashSet<(Mask, Mask)>,
    allowance: usize,
}

impl Conditions {
    fn add(&mut self, lanes: &Lanes, cost: usize, expr: impl FnOnce() -> Expr) -> Result<()> {
        limits::spend(CONDITION_WORK)?;
        self.allowance = self.allowance.saturating_sub(1);
        let [fails, holds] = [0, 1].map(|truth| sample::mask(|lane| lanes[lane] == truth));
        if holds != 0 && fails != 0 && self.seen.insert((holds.min(fails), holds.max(fails))) {
            let expr = expr();
            let negation = Piece { expr: expr.negated(), cost, holds: fails, fails: holds };
            self.pieces.extend([Piece { expr, cost, holds, fails }, negation]);
        }
        Ok(())
    }
}
