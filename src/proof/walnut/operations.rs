//! Arithmetic and library functions, as relations between natural numbers.

use super::logic::{Context, Linear, Number, all, any, not, number, paired, under, unsupported};
use super::translation::{Term, Translation};
use crate::base::error::Result;
use crate::ir::{BinaryOp, Expr, ExprKind};
use crate::proof::{Automaton, Numeration};
use std::collections::BTreeSet;

/// A number with a 0 appended. Such a shift gives the multiples of the golden and the silver ratio, as in Shallit's
/// *The Logical Approach to Automatic Sequences* (2022).
const ZECKENDORF_SHIFT: &str = "reg g_shift {0,1} {0,1} \"([0,0]|[0,1][1,1]*[1,0])*\";";
const PELL_SHIFT: &str =
    "reg g_shift {0,1,2} {0,1,2} \"([0,0]|[0,1][1,1]*[1,0]|([0,2]|[0,1][1,1]*[1,2])[2,0])*\";";
const ROOT_OF_5: &str = "def g_root \"?msd_fib (n=0 & r=0) | (Em,s 2*n=m+1 & $g_shift(m,s) & r+n=s+1)\";";
const ROOT_OF_2: &str = "def g_root \"?msd_pell (n=0 & r=0) | (Em,s n=m+1 & $g_shift(m,s) & r+n=s+2)\";";

impl Translation<'_> {
    fn define(&mut self, numeration: Numeration, commands: &[&str]) -> Result<()> {
        if *self.numeration.get_or_insert(numeration) != numeration {
            return Err(unsupported("operations that need different digits"));
        }
        for &command in commands {
            self.definitions
                .extend((!self.definitions.iter().any(|old| old == command)).then(|| command.to_owned()));
        }
        Ok(())
    }

    /// What a relation gives for operands that are not negative. It is a formula in their variables and the result's.
    fn related(&mut self, operands: &[&Linear], relation: impl Fn(&[String]) -> String) -> Result<Number> {
        let names: Vec<String> = (0..=operands.len()).map(|_| self.variable()).collect();
        let ties =
            names.iter().zip(operands).map(|(name, operand)| Linear::variable(name).compared("=", operand));
        let inner =
            Context { variables: names[..operands.len()].to_vec(), conditions: ties.collect::<Result<_>>()? };
        let result = &names[operands.len()];
        Ok(vec![(
            Context::default().with(&[result], [inner.close(relation(&names))]),
            Linear::variable(result),
        )])
    }

    /// Runs `natural` on the number where it is not negative, and elsewhere on its complement, with `true`.
    fn by_sign(
        &mut self,
        n: &Linear,
        mut natural: impl FnMut(&mut Self, &Linear, bool) -> Result<Number>,
    ) -> Result<Number> {
        let mut cases = natural(self, n, false)?;
        if !n.is_natural() {
            let is_negative = n.compared("<", &Linear::default())?;
            cases = under(&cases, not(&is_negative));
            cases.extend(under(&natural(self, &Linear::of(-1).plus(n, -1), true)?, is_negative));
        }
        Ok(cases)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: &Number, b: &Number) -> Result<Number> {
        paired(a, b, |x, y| {
            let small = |n: Option<i128>| n.and_then(|n| u32::try_from(n).ok()).filter(|&n| n < 64);
            Ok(match (op, x.as_constant(), y.as_constant()) {
                (BinaryOp::Add, ..) => number(x.plus(y, 1)),
                (BinaryOp::Subtract, ..) => number(x.plus(y, -1)),
                (BinaryOp::Multiply, Some(factor), _) => number(y.times(factor)),
                (BinaryOp::Multiply, _, Some(factor)) => number(x.times(factor)),
                (BinaryOp::Power, Some(base), exponent)
                    if let Some(power) = small(exponent).and_then(|n| base.checked_pow(n)) =>
                {
                    number(Linear::of(power))
                }
                (BinaryOp::ShiftLeft, _, shift) if let Some(shift) = small(shift) => {
                    number(x.times(1 << shift))
                }
                (BinaryOp::ShiftRight, _, shift) if let Some(shift) = small(shift) => {
                    self.quotient(x, 1 << shift)?
                }
                (BinaryOp::Divide, _, Some(divisor @ 1..)) => self.quotient(x, divisor)?,
                (BinaryOp::Remainder, _, Some(divisor @ 1..)) => self
                    .quotient(x, divisor)?
                    .into_iter()
                    .map(|(context, quotient)| (context, x.plus(&quotient, -divisor)))
                    .collect(),
                (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => self.bitwise(op, x, y)?,
                _ => return Err(unsupported("an operand that varies")),
            })
        })
    }

    fn quotient(&mut self, n: &Linear, divisor: i128) -> Result<Number> {
        if let Some(n) = n.as_constant() {
            return Ok(number(Linear::of(n.div_euclid(divisor))));
        }
        self.by_sign(n, |this, n, is_flipped| {
            let name = this.variable();
            let (quotient, least) = (Linear::variable(&name), Linear::variable(&name).times(divisor));
            let bounds = [least.compared("<=", n)?, n.compared("<", &least.plus(&Linear::of(divisor), 1))?];
            Ok(flipped(vec![(Context::default().with(&[&name], bounds), quotient)], is_flipped))
        })
    }

    fn bitwise(&mut self, op: BinaryOp, a: &Linear, b: &Linear) -> Result<Number> {
        let bit = |x: bool, y: bool| {
            if op == BinaryOp::And {
                x & y
            } else if op == BinaryOp::Or {
                x | y
            } else {
                x ^ y
            }
        };
        self.by_sign(a, |this, a, first| {
            this.by_sign(b, |this, b, second| {
                let pairs = [(false, false), (false, true), (true, false), (true, true)];
                let rows =
                    pairs.map(|(x, y)| [x, y, bit(x ^ first, y ^ second) ^ bit(first, second)].map(u8::from));
                let name = format!("g_bits{}", rows.map(|row| row[2].to_string()).concat());
                let rows = rows.map(|[x, y, z]| format!("[{x},{y},{z}]")).join("|");
                this.define(Numeration::BINARY, &[&format!("reg {name} msd_2 msd_2 msd_2 \"({rows})*\";")])?;
                Ok(flipped(
                    this.related(&[a, b], |names| format!("${name}({})", names.join(",")))?,
                    bit(first, second),
                ))
            })
        })
    }

    fn times_root(&mut self, n: &Number, k: i128) -> Result<Term> {
        match k {
            5 => self.define(Numeration::ZECKENDORF, &[ZECKENDORF_SHIFT, ROOT_OF_5])?,
            2 => self.define(Numeration::PELL, &[PELL_SHIFT, ROOT_OF_2])?,
            _ => return Err(unsupported("this square root")),
        }
        let root = |this: &mut Self, n: &Linear, is_flipped: bool| {
            let size = n.plus(&Linear::of(is_flipped.into()), 1);
            Ok(flipped(this.related(&[&size], |names| format!("$g_root({})", names.join(",")))?, is_flipped))
        };
        paired(n, &number(Linear::default()), |n, _| self.by_sign(n, root)).map(Term::Int)
    }

    pub(super) fn builtin(
        &mut self,
        name: &str,
        exprs: &[Expr],
        locals: &mut Vec<Option<Term>>,
    ) -> Result<Term> {
        if let ("isqrt", ExprKind::Binary(BinaryOp::Multiply, rest, n)) = (name, &exprs[0].kind)
            && let ExprKind::Binary(BinaryOp::Multiply, k, same) = &rest.kind
            && same.is_same(n)
        {
            let size = self.builtin("abs", std::slice::from_ref(n), locals)?.int()?;
            let k = self.value(k, locals)?.constant()?;
            return self.times_root(&size, k);
        }
        let extreme = |a: &Number, op: &str, b: &Number| {
            paired(a, b, |x, y| {
                let is_first = x.compared(op, y)?;
                Ok([under(&number(x.clone()), is_first.clone()), under(&number(y.clone()), not(&is_first))]
                    .concat())
            })
        };
        let tests = |list: &Term, test: fn(&str) -> String| {
            any(list.items().iter().map(|(context, item)| context.close(test(&item.truth()))))
        };
        Ok(match (name, &self.values(exprs, locals)?[..]) {
            ("int", [truth @ Term::Bool(_)]) => Term::Int(truth.int()?),
            ("min", [a, b]) => Term::Int(extreme(&a.int()?, "<=", &b.int()?)?),
            ("max", [a, b]) => Term::Int(extreme(&a.int()?, ">=", &b.int()?)?),
            ("abs", [n]) => Term::Int(paired(&n.int()?, &number(Linear::default()), |n, _| {
                extreme(&number(n.clone()), ">=", &number(n.times(-1)))
            })?),
            ("any", [list]) => Term::Bool(tests(list, str::to_owned)),
            ("all", [list]) => Term::Bool(not(&tests(list, not))),
            ("len", [list]) => Term::Int(number(Linear::of(list.fixed_items()?.len() as i128))),
            ("sum" | "xor", [list]) => {
                let op = if name == "sum" { BinaryOp::Add } else { BinaryOp::Xor };
                let total = |total: Number, item: &Term| self.binary(op, &total, &item.int()?);
                Term::Int(list.fixed_items()?.iter().try_fold(number(Linear::default()), total)?)
            }
            ("mul_sqrt", [n, k]) => self.times_root(&n.int()?, k.constant()?)?,
            ("powers", [base, limit]) => {
                let (base, power) = (base.constant()?, self.variable());
                let item = number(Linear::variable(&power));
                let is_power = match base {
                    1 => format!("{power}=1"),
                    2..=36 => {
                        self.define(
                            Numeration::Base(base as u64),
                            &[&format!("reg g_power msd_{base} \"0*10*\";")],
                        )?;
                        format!("$g_power({power})")
                    }
                    _ => return Err(unsupported("so large a base")),
                };
                let is_item = all([is_power, super::logic::compare(&item, "<=", &limit.int()?)?]);
                Term::List(vec![(Context::default().with(&[&power], [is_item]), Term::Int(item))])
            }
            ("automaton", [text, numbers]) => self.automaton(text, &numbers.fixed_items()?)?,
            _ => return Err(unsupported(&format!("`{name}`"))),
        })
    }

    fn automaton(&mut self, text: &Term, numbers: &[Term]) -> Result<Term> {
        let letters = text
            .fixed_items()?
            .into_iter()
            .map(|letter| Ok(char::from_u32(letter.constant()? as u32).unwrap_or_default()));
        let automaton = Automaton::parse(&letters.collect::<Result<String>>()?)?;
        self.define(automaton.numeration, &[])?;
        let (mut inputs, mut word) = (Context::default(), super::automaton_name(self.automata.len()));
        for n in numbers {
            let name = self.variable();
            inputs = inputs
                .with(&[&name], [super::logic::compare(&number(Linear::variable(&name)), "=", &n.int()?)?]);
            word += &format!("[{name}]");
        }
        let results: BTreeSet<i64> = automaton.states.iter().map(|state| state.result).collect();
        self.automata.push(automaton);
        let case = |result: i64| {
            under(&number(Linear::of(result.into())), inputs.close(format!("{word}=@{result}")))
        };
        Ok(Term::Int(results.into_iter().flat_map(case).collect()))
    }
}

/// The complement, if `is_flipped`.
fn flipped(n: Number, is_flipped: bool) -> Number {
    n.into_iter()
        .map(|(context, n)| (context, if is_flipped { Linear::of(-1).plus(&n, -1) } else { n }))
        .collect()
}
