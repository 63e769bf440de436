//! Formulas about natural numbers, in Walnut's syntax.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};

pub const TRUE: &str = "true";
pub const FALSE: &str = "false";
const MOST_CASES: usize = 4096;

/// A sum of variables with weights. The empty name stands for 1.
#[derive(Clone, Default)]
pub struct Linear(BTreeMap<String, i128>);

/// Some variables, and what holds of them.
#[derive(Clone, Default)]
pub struct Context {
    pub variables: Vec<String>,
    pub conditions: Vec<String>,
}

/// An integer, which is the sum of the one case whose context can be met.
pub type Number = Vec<(Context, Linear)>;

impl Linear {
    pub fn of(n: i128) -> Linear {
        Linear::variable("").times(n)
    }

    pub fn variable(name: &str) -> Linear {
        Linear([(name.to_owned(), 1)].into())
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.keys().all(String::is_empty).then(|| self.0.get("").copied().unwrap_or(0))
    }

    pub fn is_natural(&self) -> bool {
        self.0.values().all(|&weight| weight >= 0)
    }

    pub fn times(&self, factor: i128) -> Linear {
        Linear::default().plus(self, factor)
    }

    /// Adds a multiple of `other`. A weight that saturates is far too large to be written.
    pub fn plus(&self, other: &Linear, times: i128) -> Linear {
        let mut sum = self.0.clone();
        for (name, weight) in &other.0 {
            let total = sum.entry(name.clone()).or_default();
            *total = total.saturating_add(weight.saturating_mul(times));
        }
        sum.retain(|_, weight| *weight != 0);
        Linear(sum)
    }

    /// `self op other`, with nothing subtracted on either side.
    pub fn compared(&self, op: &str, other: &Linear) -> Result<String> {
        let difference = self.plus(other, -1);
        if let Some(n) = difference.as_constant() {
            let holds =
                n == 0 && op.ends_with('=') || n < 0 && op.starts_with('<') || n > 0 && op.starts_with('>');
            return Ok(if holds { TRUE } else { FALSE }.to_owned());
        }
        if difference.0.values().any(|weight| weight.unsigned_abs() > i32::MAX as u128) {
            return Err(unsupported("a number above 2**31"));
        }
        let side = |sign: i128| {
            let terms =
                difference.0.iter().filter(|term| term.1.signum() == sign).map(|(name, weight)| match weight
                    .abs()
                {
                    weight if name.is_empty() => weight.to_string(),
                    1 => name.clone(),
                    weight => format!("{weight}*{name}"),
                });
            terms.reduce(|sum, term| format!("{sum}+{term}")).unwrap_or_else(|| "0".to_owned())
        };
        Ok(format!("{}{op}{}", side(1), side(-1)))
    }
}

impl Context {
    pub fn and(&self, other: &Context) -> Context {
        let joined = |own: &[String], more: &[String]| {
            own.iter().chain(more.iter().filter(|it| !own.contains(it))).cloned().collect()
        };
        Context {
            variables: joined(&self.variables, &other.variables),
            conditions: joined(&self.conditions, &other.conditions),
        }
    }

    pub fn with(&self, variables: &[&str], conditions: impl IntoIterator<Item = String>) -> Context {
        self.and(&Context {
            variables: variables.iter().map(|&name| name.to_owned()).collect(),
            conditions: conditions.into_iter().collect(),
        })
    }

    pub fn is_impossible(&self) -> bool {
        self.conditions.iter().any(|condition| condition == FALSE)
    }

    /// That it can be met together with `formula`.
    pub fn close(&self, formula: String) -> String {
        match all(self.conditions.iter().cloned().chain([formula])) {
            body if self.variables.is_empty() || body == TRUE || body == FALSE => body,
            body => format!("(E{} {body})", self.variables.join(",")),
        }
    }
}

fn connected(
    formulas: impl IntoIterator<Item = String>,
    connective: &str,
    neutral: &str,
    decisive: &str,
) -> String {
    let formulas: Vec<String> = formulas.into_iter().filter(|formula| formula != neutral).collect();
    match &formulas[..] {
        _ if formulas.iter().any(|formula| formula == decisive) => decisive.to_owned(),
        [] => neutral.to_owned(),
        [only] => only.clone(),
        _ => format!("({})", formulas.join(connective)),
    }
}

pub fn all(formulas: impl IntoIterator<Item = String>) -> String {
    connected(formulas, " & ", TRUE, FALSE)
}

pub fn any(formulas: impl IntoIterator<Item = String>) -> String {
    connected(formulas, " | ", FALSE, TRUE)
}

pub fn not(formula: &str) -> String {
    match formula {
        TRUE => FALSE.to_owned(),
        FALSE => TRUE.to_owned(),
        _ => format!("(~({formula}))"),
    }
}

pub fn number(linear: Linear) -> Number {
    vec![(Context::default(), linear)]
}

pub fn under(n: &Number, condition: String) -> Number {
    n.iter()
        .map(|(context, linear)| (context.with(&[], [condition.clone()]), linear.clone()))
        .filter(|case| !case.0.is_impossible())
        .collect()
}

/// Gives each pair of cases to `combine`, whose own cases then hold in the contexts of both.
pub fn paired(
    a: &Number,
    b: &Number,
    mut combine: impl FnMut(&Linear, &Linear) -> Result<Number>,
) -> Result<Number> {
    let mut cases = Vec::new();
    for ((first, x), (second, y)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
        cases.extend(combine(x, y)?.into_iter().map(|(own, linear)| (first.and(second).and(&own), linear)));
        if cases.len() > MOST_CASES {
            return Err(unsupported("so many cases"));
        }
    }
    cases.retain(|case| !case.0.is_impossible());
    Ok(cases)
}

pub fn compare(a: &Number, op: &str, b: &Number) -> Result<String> {
    let cases = paired(a, b, |x, y| Ok(under(&number(Linear::default()), x.compared(op, y)?)))?;
    Ok(any(cases.iter().map(|case| case.0.close(TRUE.to_owned()))))
}

pub fn unsupported(what: &str) -> Error {
    Error::new(format!("the proof cannot be written for Walnut, because of {what}"))
        .hint("Walnut takes sums, comparisons, division by a constant, bit operations, `powers`, `mul_sqrt` by 2 or 5, and automata")
}
