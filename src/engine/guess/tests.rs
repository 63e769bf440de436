//! The search on tables that come from no game, and formulas against the language itself.

use std::rc::Rc;

use fastrand::Rng;

use super::formula::Lookup;
use super::operation::{DigitFold, FactorFold};
use super::*;
use crate::api::{Interpreter, Output};

fn table(axes: usize, width: i64, mut result: impl FnMut(Point) -> i64) -> Survey {
    let points = (0..width).flat_map(|a| (0..if axes == 1 { 1 } else { width }).map(move |b| [a, b]));
    let entries = points.map(|point| Entry { point, result: result(point) }).collect();
    Survey::new(Quantity::Value, axes, entries).unwrap()
}

/// What the first round finds, with nothing but the held-out half to stop it.
fn found(survey: &Survey) -> Option<Formula> {
    simplest(survey, &ROUNDS[..1], &mut |_| Ok(Some(Steps::default()))).unwrap().map(|(formula, _)| formula)
}

#[test]
fn wild_tables_yield_nothing() {
    let mut rng = Rng::with_seed(1);
    for trial in 0..24 {
        let (axes, width) = if trial % 3 == 0 { (2, rng.i64(12..40)) } else { (1, rng.i64(64..2000)) };
        let (range, rarity) = (rng.i64(2..20), rng.i64(1..6));
        let survey = table(axes, width, |_| if rng.i64(0..rarity) == 0 { rng.i64(0..range) } else { 0 });
        for survey in [survey.outcomes().unwrap(), survey] {
            assert!(found(&survey).is_none(), "trial {trial}: {:?}", found(&survey));
        }
    }
}

#[test]
fn one_wrong_value_in_the_held_out_half_is_enough() {
    assert!(found(&table(1, 400, |[n, _]| n % 5)).is_some());
    assert!(found(&table(1, 400, |[n, _]| if n == 390 { 7 } else { n % 5 })).is_none());
}

#[test]
fn exceptions_that_thin_out_are_not_taken_to_end() {
    assert!(found(&table(1, 4000, |[n, _]| [3, 5, 6].contains(&n).into())).is_some());
    let thinning = found(&table(1, 4000, |[n, _]| [3, 50, 900].contains(&n).into()));
    assert!(thinning.is_none(), "{thinning:?}");
}

#[test]
fn random_affine_classes_are_continued_without_overflow() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20 {
        let classes: Vec<(i64, i64)> =
            (0..rng.usize(1..14)).map(|_| (rng.i64(0..9), rng.i64(0..9))).collect();
        let modulus = classes.len() as i64;
        let result = |[n, _]: Point| {
            n / modulus * classes[(n % modulus) as usize].0 + classes[(n % modulus) as usize].1
        };
        let formula = found(&table(1, 1000, result)).unwrap_or_else(|| panic!("{classes:?}"));
        for n in FARTHEST - modulus..=FARTHEST {
            assert_eq!(formula.at([n, 0]).unwrap(), Some(result([n, 0])), "{formula:?}");
        }
    }
}

fn random_number(rng: &mut Rng, depth: u32) -> Expr {
    use FactorFold::*;
    use Op::*;
    if depth == 0 {
        return if rng.bool() { Expr::Parameter(rng.usize(..2)) } else { rng.i64(2..6).into() };
    }
    let arithmetic =
        [Add, Sub, Mul, Div, Mod, Pow, Xor, BitAnd, BitOr, Min, Max, Distance, Gcd, NimMul, MulSqrt];
    let roots = [Root, SquareRoot, TriangularRoot];
    let bits = [PowerOfTwo, Popcount, BitLength, TrailingZeros, TrailingOnes, LowestBit, OddPart];
    let factors = [Count, Distinct, Divisors, Least, Greatest, RankOfLeast, GreatestExponent, XorOfExponents];
    let all =
        [&arithmetic[..], &arithmetic, &roots, &bits, &factors.map(Factors), &DigitFold::ALL.map(Digits)];
    let (x, y) = (random_number(rng, depth - 1), random_number(rng, depth - 1));
    match rng.u32(..16) {
        0 => Expr::If(Rc::new([random_condition(rng, depth - 1), x, y])),
        1 => x.with(Mod, 3).look(Lookup::Item, vec![4, -1, 9]),
        2 => x.look(Lookup::Rank, vec![1, 5, 9]),
        3 => x.with(Factors(XorOfResidues), 2),
        _ => x.with(rng.choice(all.concat()).unwrap(), y),
    }
}

fn random_condition(rng: &mut Rng, depth: u32) -> Expr {
    use Op::*;
    let tests =
        [Equal, Unequal, Less, AtMost, Greater, AtLeast, IsPower, IsSquare, Factors(FactorFold::IsPrime)];
    match rng.u32(if depth == 0 { 2..8 } else { 0..8 }) {
        0 => random_condition(rng, depth - 1)
            .with(rng.choice([And, Or]).unwrap(), random_condition(rng, depth - 1)),
        1 => random_condition(rng, depth - 1).negated(),
        2 => random_number(rng, depth).look(Lookup::Contains, vec![2, 3, 8]),
        _ => random_number(rng, depth).with(rng.choice(tests).unwrap(), random_number(rng, 0)),
    }
}

#[test]
fn the_language_computes_what_a_formula_does() {
    let free = |name: &str| Parameter { name: name.into(), free: true, condition: None };
    // These names are also those that the spellings bind.
    let names = Names { game: "G".into(), parameters: vec![free("digit"), free("step")] };
    let (mut rng, mut interpreter) = (Rng::with_seed(3), Interpreter::new().unwrap());
    let mut compared = 0;
    while compared < 300 {
        let (quantity, expr) = match rng.bool() {
            true => (Quantity::Value, random_number(&mut rng, 2)),
            false => (Quantity::Losing, random_condition(&mut rng, 2)),
        };
        let [a, b] = [rng.i64(0..100), rng.i64(0..8)];
        let Some(expected) = expr.at([a, b]).unwrap() else { continue };
        let claim = Writer { names: &names, quantity }.claims(&expr.into(), &[]);
        let text = claim.split_once(" = ").unwrap().1;
        let number = if quantity == Quantity::Value { text.to_owned() } else { format!("int({text})") };
        let printed = interpreter.run(&format!("fn f(digit, step) = {number}\nprint(f({a}, {b}))"));
        let printed = printed.unwrap_or_else(|error| panic!("{text}: {error}"));
        assert!(
            matches!(&printed[..], [Output::Line(line)] if *line == expected.to_string()),
            "{text} at {a}, {b}"
        );
        compared += 1;
    }
}
