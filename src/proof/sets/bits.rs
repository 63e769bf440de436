//! Operations on binary digits, in two's complement.

use super::{Bdd, Big, Form, Int, Space, Track};
use crate::ir::BinaryOp;
use crate::proof::Numeration;
use crate::proof::halt::{Flow, Halt};

impl Space {
    /// `&`, `^` or `|`.
    pub fn bitwise(&mut self, op: BinaryOp, a: &Int, b: &Int) -> Flow<Int> {
        if a.columns() == 0 && b.columns() == 0 && a.cases().len() * b.cases().len() <= 4096 {
            let pairs = a.cases().iter().flat_map(|x| b.cases().iter().map(move |y| (x, y)));
            let cases = pairs.map(|(x, y)| (x.0 & y.0, Form::of(apply(op, x.1.constant, y.1.constant))));
            return Ok(Int::from_cases(cases));
        }
        let is_mask =
            |n: &Int| n.as_constant().filter(|&n| op == BinaryOp::And && n >= 0 && n & (n + 1) == 0);
        if let Some((n, mask)) = [(a, b), (b, a)].into_iter().find_map(|(n, mask)| Some((n, is_mask(mask)?)))
        {
            return self.remainder(n, mask + 1);
        }
        let (a, b) = (self.bits(a)?, self.bits(b)?);
        self.number(a.into_iter().zip(b).map(|(x, y)| apply(op, x, y)).collect())
    }

    /// `n` is not negative.
    pub fn popcount(&mut self, n: &Int) -> Flow<Int> {
        let mut count = Int::of(0);
        for bit in self.bits(n)? {
            count = self.add(&count, &as_form(bit).map_or_else(|| Int::indicator(bit), Int::from))?;
        }
        Ok(count)
    }

    /// `n` is not negative.
    pub fn bit_length(&mut self, n: &Int) -> Flow<Int> {
        let lengths = 0..=256 - n.bounds().1.max(Big::ZERO).leading_zeros();
        let case = |length: u32| {
            let end = Big::ONE << length;
            Ok((self.between(n, end >> 1u32, end - 1)?, Form::of(length)))
        };
        Ok(Int::from_cases(lengths.map(case).collect::<Flow<Vec<_>>>()?))
    }

    /// `n` is positive.
    pub fn trailing_zeros(&mut self, n: &Int) -> Flow<Int> {
        let mut left = Bdd::ALL;

        let mut cases = Vec::new();
        for (bit, count) in self.bits(n)?.into_iter().zip(0u32..) {
            cases.push((left & bit, Form::of(count)));
            left &= !bit;
        }
        Ok(Int::from_cases(cases))
    }

    /// Lowest first, and the sign last.
    fn bits(&mut self, n: &Int) -> Flow<Vec<Bdd>> {
        if self.layout.numeration != Numeration::BINARY {
            return Err(Halt::Wants(Numeration::BINARY));
        }
        self.require_room(Track::Signed(0), n)?;
        let width = self.layout.places.len();
        let plain: Option<Vec<Vec<Bdd>>> = n.cases().iter().map(|case| plain_bits(&case.1, width)).collect();
        match plain.filter(|cases| n.columns() == 0 || cases.len() == 1) {
            Some(cases) => {
                let bit =
                    |at: usize| Bdd::any(cases.iter().zip(n.cases()).map(|(bits, case)| bits[at] & case.0));
                Ok((0..width).map(bit).collect())
            }
            None => {
                let track = self.hold(n)?;
                self.bits(&self.int(track))
            }
        }
    }

    fn number(&mut self, bits: Vec<Bdd>) -> Flow<Int> {
        let sign = bits.len() - 1;
        let weight = |at: usize| if at == sign { -(Big::ONE << at) } else { Big::ONE << at };
        if let Some(forms) = bits.iter().map(|&bit| as_form(bit)).collect::<Option<Vec<Form>>>() {
            let terms = forms
                .iter()
                .enumerate()
                .filter_map(|(at, form)| form.terms.first().map(|&(level, sign)| (level, sign * weight(at))));
            let constant = forms.iter().enumerate().map(|(at, form)| form.constant * weight(at)).sum();
            return Ok(Form::sum(terms, constant).into());
        }
        let column = self.new_column()?;
        let track = if bits[sign].is_empty() { Track::Natural(column) } else { Track::Signed(column) };
        let ties = self
            .layout
            .levels(track)
            .into_iter()
            .zip(bits)
            .map(|(level, bit)| (level, Bdd::variable(level) ^ !bit));
        self.path &= Bdd::rows(ties.collect());
        Ok(self.int(track))
    }
}

impl Bdd {
    /// The intersection of sets that each lie near one level. From the bottom up, each adds only a few nodes.
    pub fn rows(mut sets: Vec<(super::bdd::Level, Bdd)>) -> Bdd {
        sets.sort_unstable();
        Bdd::all(sets.into_iter().rev().map(|(_, set)| set))
    }
}

fn apply<T>(op: BinaryOp, x: T, y: T) -> T
where
    T: std::ops::BitAnd<Output = T> + std::ops::BitOr<Output = T> + std::ops::BitXor<Output = T>,
{
    match op {
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        _ => x ^ y,
    }
}

/// A bit as a number, if it is a constant, a variable or the opposite of one.
fn as_form(bit: Bdd) -> Option<Form> {
    let literal = |(level, is_same): (_, bool)| {
        Form::sum([(level, Big::new(if is_same { 1 } else { -1 }))], Big::from(!is_same))
    };
    bit.as_constant().map(Form::of).or_else(|| bit.as_literal().map(literal))
}

/// The bits of a form whose terms add up without a carry.
fn plain_bits(form: &Form, width: usize) -> Option<Vec<Bdd>> {
    let mut bits: Vec<Bdd> = (0..width).map(|at| Bdd::of(form.constant >> at & 1 == 1)).collect();
    let mut taken = form.constant;
    for &(level, weight) in form.terms.iter() {
        if weight & taken != 0 || weight.abs().count_ones() != 1 {
            return None;
        }
        taken |= weight;
        (0..width).filter(|&at| weight >> at & 1 == 1).for_each(|at| bits[at] = Bdd::variable(level));
    }
    (form.divisor == 1).then_some(bits)
}
