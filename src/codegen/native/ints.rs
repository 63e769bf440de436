//! Arithmetic. Each Int carries bounds that are known when it is compiled, and a check that they
//! decide is left out.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

use super::collections::ints;
use super::emitter::Emitter;
use crate::base::error::Error;
use crate::base::source::Span;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, Primitive, UnaryOp};
use crate::runtime::operators;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub least: i64,
    pub greatest: i64,
}

impl Bounds {
    const ANY: Bounds = Bounds { least: i64::MIN, greatest: i64::MAX };

    pub fn exactly(n: i64) -> Bounds {
        Bounds { least: n, greatest: n }
    }

    pub fn up_to(greatest: i64) -> Bounds {
        Bounds { least: 0, greatest }
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    fn contains(self, n: i64) -> bool {
        (self.least..=self.greatest).contains(&n)
    }

    /// The result of a comparison, if it is the same for all numbers within the bounds.
    pub fn decide(op: Comparison, a: Bounds, b: Bounds) -> Option<bool> {
        let less = |a: Bounds, b: Bounds| {
            (a.greatest < b.least || a.least >= b.greatest).then_some(a.greatest < b.least)
        };
        match op {
            Comparison::Less => less(a, b),
            Comparison::Greater => less(b, a),
            Comparison::GreaterOrEqual => less(a, b).map(|less| !less),
            Comparison::LessOrEqual => less(b, a).map(|greater| !greater),
            Comparison::Equal | Comparison::NotEqual => {
                let (below, above) = (less(a, b), less(b, a));
                let equal = if below == Some(true) || above == Some(true) {
                    Some(false)
                } else {
                    below.and(above).map(|_| true)
                };
                equal.map(|equal| equal == (op == Comparison::Equal))
            }
        }
    }

    /// The bounds of an operation that is monotone in each operand, and whether it may overflow.
    fn of(a: Bounds, b: Bounds, operation: fn(i128, i128) -> i128) -> (Bounds, bool) {
        let corners =
            [a.least, a.greatest].map(|a| [b.least, b.greatest].map(|b| operation(a.into(), b.into())));
        let corners = corners.as_flattened().iter().copied();
        let (least, greatest) = (corners.clone().min().unwrap_or(0), corners.max().unwrap_or(0));
        let clamp = |n: i128| n.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let bounds = Bounds { least: clamp(least), greatest: clamp(greatest) };
        (
            bounds,
            least < i128::from(bounds.least)
                || greatest > i128::from(bounds.greatest)
                || least > i128::from(i64::MAX)
                || greatest < i128::from(i64::MIN),
        )
    }
}

fn overflow(operation: &str) -> Error {
    Error::new(format!("overflow: {operation} does not fit in an Int"))
        .hint("an Int lies within about ±9.2 * 10**18; `mul_mod` and `pow_mod` work modulo a number")
}

impl Emitter<'_> {
    pub fn bounds_of(&self, value: Value) -> Bounds {
        self.bounds.get(&value).copied().unwrap_or(Bounds::ANY)
    }

    /// `bounds` must hold wherever `value` is defined.
    pub fn bounded(&mut self, value: Value, bounds: Bounds) -> Value {
        self.bounds.insert(value, bounds);
        value
    }

    pub fn unary(&mut self, op: UnaryOp, operand: &Expr, span: Span) -> Value {
        let operand = self.owned(operand);
        if op == UnaryOp::Complement {
            return self.b.ins().bnot(operand);
        }
        let zero = self.int(0);
        self.arithmetic(BinaryOp::Subtract, zero, operand, span)
    }

    pub fn arithmetic(&mut self, op: BinaryOp, a: Value, b: Value, span: Span) -> Value {
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => self.checked(op, a, b, span),
            BinaryOp::Divide | BinaryOp::Remainder => self.divide(op, a, b, span),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self.shift(op, a, b, span),
            BinaryOp::Power if self.bounds_of(b) == Bounds::exactly(2) => self.square(a, span),
            BinaryOp::Power => {
                self.call(operators::POWER, &[(a, Type::INT), (b, Type::INT)], Type::INT, span)
            }
            BinaryOp::And | BinaryOp::Xor | BinaryOp::Or => self.wrapping(op, a, b),
        }
    }

    fn square(&mut self, n: Value, span: Span) -> Value {
        let (bounds, may_overflow) = self.ring_bounds(BinaryOp::Multiply, n, n);
        let (square, overflowed) = self.b.ins().smul_overflow(n, n);
        if may_overflow {
            self.fail_if(overflowed, |this| {
                let operands = ints([n, this.int(2)]);
                this.call_unchecked(operators::POWER, &operands, Type::INT, span);
            });
        }
        self.bounded(square, Bounds::up_to(bounds.greatest))
    }

    fn ring_bounds(&self, op: BinaryOp, a: Value, b: Value) -> (Bounds, bool) {
        let operation: fn(i128, i128) -> i128 = match op {
            BinaryOp::Add => |a, b| a + b,
            BinaryOp::Subtract => |a, b| a - b,
            _ => |a, b| a * b,
        };
        Bounds::of(self.bounds_of(a), self.bounds_of(b), operation)
    }

    fn checked(&mut self, op: BinaryOp, a: Value, b: Value, span: Span) -> Value {
        let (bounds, may_overflow) = self.ring_bounds(op, a, b);
        if !may_overflow {
            return self.wrapping(op, a, b);
        }
        let ((result, overflowed), operation) = match op {
            BinaryOp::Add => (self.b.ins().sadd_overflow(a, b), "{} + {}"),
            BinaryOp::Subtract => (self.b.ins().ssub_overflow(a, b), "{} - {}"),
            _ => (self.b.ins().smul_overflow(a, b), "{} * {}"),
        };
        self.fail_if(overflowed, |this| this.raise_about(overflow(operation), a, b, span));
        self.bounded(result, bounds)
    }

    fn wrapping(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (left, right) = (self.bounds_of(a), self.bounds_of(b));
        let natural = |bounds: Bounds| (bounds.least >= 0).then_some(bounds.greatest);
        let bounds = match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
                Some(self.ring_bounds(op, a, b)).filter(|(_, wraps)| !wraps).map(|(bounds, _)| bounds)
            }
            BinaryOp::And => natural(left).into_iter().chain(natural(right)).min().map(Bounds::up_to),
            BinaryOp::Xor | BinaryOp::Or => natural(left)
                .zip(natural(right))
                .map(|(a, b)| Bounds::up_to(((a | b) as u64 + 1).next_power_of_two().wrapping_sub(1) as i64)),
            BinaryOp::Divide | BinaryOp::ShiftRight => natural(left).map(Bounds::up_to),
            _ => None,
        };
        let ins = self.b.ins();
        let result = match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Subtract => ins.isub(a, b),
            BinaryOp::Multiply => ins.imul(a, b),
            BinaryOp::Divide => ins.udiv(a, b),
            BinaryOp::Remainder => ins.urem(a, b),
            BinaryOp::ShiftLeft => ins.ishl(a, b),
            BinaryOp::ShiftRight => ins.ushr(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Power => unreachable!("a power is always checked"),
        };
        self.bounded(result, bounds.unwrap_or(Bounds::ANY))
    }

    /// Rounds down, as Python does.
    fn divide(&mut self, op: BinaryOp, a: Value, b: Value, span: Span) -> Value {
        let (dividend, divisor) = (self.bounds_of(a), self.bounds_of(b));
        let written = if op == BinaryOp::Divide { "{} / {}" } else { "{} % {}" };
        if divisor.contains(0) {
            let zero = self.b.ins().icmp_imm_s(IntCC::Equal, b, 0);
            self.fail_if(zero, |this| {
                let error = Error::new(format!("division by zero: {written}"))
                    .hint("a range such as `0..n` includes 0");
                this.raise_about(error, a, b, span);
            });
        }
        let result = if dividend.least >= 0 && divisor.least >= 0 {
            self.wrapping(op, a, b)
        } else {
            let signs = self.b.ins().bor(a, b);
            let negative = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0);
            self.either(negative, |this| this.divide_signed(op, a, b, span), |this| this.wrapping(op, a, b))
        };
        let bounds = match op {
            _ if divisor.least < 0 => Bounds::ANY,
            BinaryOp::Divide => {
                let positive = Bounds { least: divisor.least.max(1), greatest: divisor.greatest.max(1) };
                Bounds::of(dividend, positive, i128::div_euclid).0
            }
            _ => Bounds::up_to(divisor.greatest.max(1) - 1),
        };
        self.bounded(result, bounds)
    }

    fn divide_signed(&mut self, op: BinaryOp, a: Value, b: Value, span: Span) -> Value {
        if op == BinaryOp::Divide {
            let (least, minus_one) = (
                self.b.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN),
                self.b.ins().icmp_imm_s(IntCC::Equal, b, -1),
            );
            let overflows = self.b.ins().band(least, minus_one);
            self.fail_if(overflows, |this| this.raise_about(overflow("{} / {}"), a, b, span));
        }
        // Cranelift's `srem` gives 0 for the least Int and -1, and does not trap.
        let remainder = self.b.ins().srem(a, b);
        let signs = self.b.ins().bxor(remainder, b);
        let (differ, zero) = (self.b.ins().sshr_imm_u(signs, 63), self.int(0));
        let rounded_up = self.b.ins().select(remainder, differ, zero);
        if op == BinaryOp::Divide {
            let quotient = self.b.ins().sdiv(a, b);
            self.b.ins().iadd(quotient, rounded_up)
        } else {
            let correction = self.b.ins().band(rounded_up, b);
            self.b.ins().iadd(remainder, correction)
        }
    }

    fn shift(&mut self, op: BinaryOp, a: Value, b: Value, span: Span) -> Value {
        let (shifted, places) = (self.bounds_of(a), self.bounds_of(b));
        let written = if op == BinaryOp::ShiftLeft { "{} << {}" } else { "{} >> {}" };
        if places.least < 0 || places.greatest > 63 {
            let outside = self.b.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, b, 63);
            self.fail_if(outside, |this| {
                this.raise_about(
                    Error::new(format!("{written} shifts by a number outside 0..63")),
                    a,
                    b,
                    span,
                );
            });
        }
        let places = Bounds { least: places.least.clamp(0, 63), greatest: places.greatest.clamp(0, 63) };
        if op == BinaryOp::ShiftRight {
            let result = self.b.ins().sshr(a, b);
            return self.bounded(result, Bounds::of(shifted, places, |a, b| a >> b).0);
        }
        let (result, (bounds, may_overflow)) =
            (self.b.ins().ishl(a, b), Bounds::of(shifted, places, |a, b| a << b));
        if may_overflow {
            let back = self.b.ins().sshr(result, b);
            let lost = self.b.ins().icmp(IntCC::NotEqual, back, a);
            self.fail_if(lost, |this| this.raise_about(overflow(written), a, b, span));
        }
        self.bounded(result, bounds)
    }

    pub fn compare(&mut self, op: Comparison, left: &Expr, right: &Expr, span: Span) -> Value {
        let operands = self.operands([left, right]);
        let (a, b) = match op {
            _ if !left.ty.is_counted() => (operands[0].0, operands[1].0),
            Comparison::Equal | Comparison::NotEqual => {
                (self.call(operators::EQUAL, &operands, Type::BOOL, span), self.int(1))
            }
            _ => (self.call(operators::COMPARE, &operands, Type::INT, span), self.int(0)),
        };
        if let Some(truth) = Bounds::decide(op, self.bounds_of(a), self.bounds_of(b)) {
            return self.int(truth.into());
        }
        let condition = match op {
            Comparison::Equal => IntCC::Equal,
            Comparison::NotEqual => IntCC::NotEqual,
            Comparison::Less => IntCC::SignedLessThan,
            Comparison::LessOrEqual => IntCC::SignedLessThanOrEqual,
            Comparison::Greater => IntCC::SignedGreaterThan,
            Comparison::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
        };
        self.b.ins().icmp(condition, a, b)
    }

    /// A primitive that is one machine instruction.
    pub fn instruction(&mut self, primitive: Primitive, operands: &[Value]) -> Value {
        let (a, b, flags) = (operands[0], operands[operands.len() - 1], MemFlagsData::new().with_notrap());
        let (result, bounds) = match primitive {
            Primitive::Wrapping(op) => return self.wrapping(op, a, b),
            Primitive::Min => {
                (self.b.ins().smin(a, b), Bounds::of(self.bounds_of(a), self.bounds_of(b), i128::min).0)
            }
            Primitive::Max => {
                (self.b.ins().smax(a, b), Bounds::of(self.bounds_of(a), self.bounds_of(b), i128::max).0)
            }
            Primitive::UnsignedMin => (self.b.ins().umin(a, b), Bounds::ANY),
            Primitive::Popcount => (self.b.ins().popcnt(a), Bounds::up_to(64)),
            Primitive::LeadingZeros => (self.b.ins().clz(a), Bounds::up_to(64)),
            Primitive::TrailingZeros => (self.b.ins().ctz(a), Bounds::up_to(64)),
            // A copy, which the optimiser removes, since the operand may be used where this is not known.
            Primitive::Assume(least, greatest) => (self.b.ins().iadd_imm_s(a, 0), Bounds { least, greatest }),
            Primitive::Load(8) => (self.b.ins().load(types::I64, flags, a, 0), Bounds::ANY),
            Primitive::Load(1) => {
                (self.b.ins().uload8(types::I64, flags, a, 0), Bounds::up_to(u8::MAX.into()))
            }
            Primitive::Load(2) => {
                (self.b.ins().uload16(types::I64, flags, a, 0), Bounds::up_to(u16::MAX.into()))
            }
            Primitive::Load(4) => (self.b.ins().uload32(flags, a, 0), Bounds::up_to(u32::MAX.into())),
            Primitive::SquareRoot => {
                (self.square_root(a), Bounds::up_to(self.bounds_of(a).greatest.max(0).isqrt()))
            }
            Primitive::Matches => (self.matches(a, b), Bounds::up_to(u16::MAX.into())),
            Primitive::Bytes(operation) => {
                self.on_bytes(operation, operands);
                return self.int(0);
            }
            Primitive::Store(bytes) => {
                let narrow = if bytes == 8 { b } else { self.b.ins().ireduce(integer(bytes), b) };
                self.b.ins().store(flags, narrow, a, 0);
                return self.int(0);
            }
            _ => unreachable!("{primitive:?} is not an instruction"),
        };
        self.bounded(result, bounds)
    }

    /// The root of the nearest float is never below the true root, rounded down, and at most 1 above it.
    fn square_root(&mut self, n: Value) -> Value {
        let float = self.b.ins().fcvt_from_sint(types::F64, n);
        let root = self.b.ins().sqrt(float);
        let root = self.b.ins().fcvt_to_sint_sat(types::I64, root);
        let square = self.b.ins().imul(root, root);
        let above = self.b.ins().icmp(IntCC::UnsignedGreaterThan, square, n);
        let excess = self.b.ins().uextend(types::I64, above);
        self.b.ins().isub(root, excess)
    }
}

fn integer(bytes: u8) -> types::Type {
    types::Type::int_with_byte_size(bytes.into()).expect("a cell is 1, 2 or 4 bytes")
}
