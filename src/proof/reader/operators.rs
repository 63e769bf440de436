//! The language's operators.

use super::{Reader, Value};
use crate::ir::types::{Type, TypeKind};
use crate::ir::{BinaryOp, Comparison, Expr, UnaryOp};
use crate::proof::Numeration;
use crate::proof::halt::{Flow, Halt};
use crate::proof::sets::{Bdd, Big, Int, Space};

/// Comparisons with this many large Fibonacci numbers are no coincidence.
const FIBONACCI_BOUNDS: usize = 6;

impl Reader<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Flow<Value> {
        let operand = self.eval(operand)?;
        Ok(match op {
            UnaryOp::Not => Value::Bool(!operand.truth()),
            UnaryOp::Negate => Value::Int(operand.int().negated()),
            UnaryOp::Complement => Value::Int(self.space.subtract(&Int::of(-1), &operand.int())?),
        })
    }

    /// `ty` is the type of the result.
    pub(super) fn binary(&mut self, op: BinaryOp, a: &Value, b: &Value, ty: Type) -> Flow<Value> {
        match (ty.kind(), op) {
            (TypeKind::Int, _) => self.arithmetic(op, &a.int(), &b.int()),
            (TypeKind::Game, BinaryOp::Multiply) => self.copies(&a.int(), b),
            (TypeKind::Game | TypeKind::List(_), BinaryOp::Add) => {
                Ok(Value::List([self.space.items(a)?, self.space.items(b)?].concat().into()))
            }
            _ => Err(Halt::unreadable(&format!("this operation on a {ty}"))),
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, a: &Int, b: &Int) -> Flow<Value> {
        match op {
            BinaryOp::Add => self.space.add(a, b).map(Value::Int),
            BinaryOp::Subtract => self.space.subtract(a, b).map(Value::Int),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => self.space.bitwise(op, a, b).map(Value::Int),
            BinaryOp::Multiply => {
                let spread = |n: &Int| if n.columns() == 0 { Big::ZERO } else { n.bounds().1 - n.bounds().0 };
                let (n, factor) = if spread(a) < spread(b) { (b, a) } else { (a, b) };
                self.for_values(factor, "a product of two numbers that vary", |reader, factor| {
                    reader.space.scale(n, factor).map(Value::Int)
                })
            }
            BinaryOp::Divide | BinaryOp::Remainder => {
                self.for_values(b, "a division by a number that varies", |reader, divisor| {
                    reader.require(Bdd::of(divisor != 0), "this divides by zero")?;
                    let divide = if op == BinaryOp::Divide { Space::divide } else { Space::remainder };
                    divide(&mut reader.space, a, divisor).map(Value::Int)
                })
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                self.for_values(b, "a shift by a number that varies", |reader, shift| {
                    reader.require(
                        Bdd::of((Big::ZERO..Big::new(64)).contains(&shift)),
                        "this shift is outside 0..63",
                    )?;
                    let shifted = if op == BinaryOp::ShiftLeft { Space::scale } else { Space::divide };
                    shifted(&mut reader.space, a, Big::ONE << shift.as_u32()).map(Value::Int)
                })
            }
            BinaryOp::Power => self.for_values(b, "an exponent that varies", |reader, exponent| {
                reader.require(Bdd::of(exponent >= 0), "this exponent is negative")?;
                reader.for_values(a, "a power of a number that varies", |_, base| {
                    Space::power(base, exponent).map(Value::number)
                })
            }),
        }
    }

    /// `ty` is the type of the operands.
    pub(super) fn compare(&mut self, op: Comparison, a: &Value, b: &Value, ty: Type) -> Flow<Bdd> {
        if ty.holds_games() {
            return Err(Halt::unreadable("a comparison of games"));
        }
        Ok(match op {
            Comparison::Equal => self.equal(a, b)?,
            Comparison::NotEqual => !self.equal(a, b)?,
            Comparison::Less => self.less(a, b)?,
            Comparison::GreaterOrEqual => !self.less(a, b)?,
            Comparison::Greater => self.less(b, a)?,
            Comparison::LessOrEqual => !self.less(b, a)?,
        })
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Flow<Bdd> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => self.space.equal(a, b),
            (&Value::Bool(a), &Value::Bool(b)) => Ok(a ^ !b),
            _ => self.side_by_side(a, b, |reader, these, those| {
                let same = Bdd::of(these.len() == those.len());
                these.iter().zip(those).try_fold(same, |same, (a, b)| {
                    Ok(if same.is_empty() { same } else { same & reader.equal(a, b)? })
                })
            }),
        }
    }

    pub(super) fn less(&mut self, a: &Value, b: &Value) -> Flow<Bdd> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => {
                self.notice_fibonacci_bound(a, b)?;
                self.space.less(a, b)
            }
            (&Value::Bool(a), &Value::Bool(b)) => Ok(!a & b),
            _ => self.side_by_side(a, b, |reader, these, those| {
                let is_shorter = Bdd::of(these.len() < those.len());
                let mut pairs = these.iter().zip(those).rev();
                pairs.try_fold(is_shorter, |later, (a, b)| {
                    Ok(reader.less(a, b)? | reader.equal(a, b)? & later)
                })
            }),
        }
    }

    /// Compares the parts of two tuples or two lists.
    fn side_by_side(
        &mut self,
        a: &Value,
        b: &Value,
        compare: impl Fn(&mut Self, &[Value], &[Value]) -> Flow<Bdd>,
    ) -> Flow<Bdd> {
        if matches!(a, Value::Tuple(_) | Value::Unit) {
            return compare(self, a.fields(), b.fields());
        }
        let truth = self.with_values(a, &mut |reader, these| {
            reader.with_values(b, &mut |reader, those| compare(reader, these, those).map(Value::Bool))
        });
        Ok(truth?.truth())
    }

    /// Code that climbs the Fibonacci numbers to reach a parameter is easy only in Zeckendorf's digits.
    fn notice_fibonacci_bound(&mut self, a: &Int, b: &Int) -> Flow<()> {
        let columns = a.columns() | b.columns();
        if !self.space.may_switch || columns == 0 || a.cases().len() + b.cases().len() > 2 {
            return Ok(());
        }
        let bound = (a.cases()[0].1.constant - b.cases()[0].1.constant).abs();
        if bound > 50 && Numeration::ZECKENDORF.places(bound).iter().any(|place| (place - bound).abs() <= 2) {
            self.fibonacci_bounds.insert(bound.leading_zeros());
        }
        if self.fibonacci_bounds.len() < FIBONACCI_BOUNDS {
            Ok(())
        } else {
            self.space.prefer(Numeration::ZECKENDORF)
        }
    }
}
