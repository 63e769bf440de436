//! Integer terms in a canonical form, so that two spellings of one number are usually the same term.
//!
//! Every operation is total. Where the language would fail, a [rule](super::Rule) says so separately.

use hashbrown::HashMap;
use smallvec::SmallVec;

/// Terms share their parts, so one may be vast when it is written out. None may have more nodes than this.
const LARGEST_TERM: u32 = 1 << 13;
/// A bound is split at each `min`, which doubles it, only if it has at most this many nodes.
const LARGEST_SPLIT: u32 = 48;
/// Terms may be looked up this many times in all.
const MOST_STEPS: u32 = 1 << 21;

/// An index into [`Terms`]. A condition is a term that is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

/// A number below 64.
pub type Variable = usize;

/// Terms with their coefficients. None is itself a sum.
pub type Summands = SmallVec<[(Term, i64); 3]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A constant plus multiples of other terms. A number has none.
    Sum(i64, Summands),
    Variable(Variable),
    /// The constant of the ruleset with this index.
    Constant(usize),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Whether it is at least 0.
    IsNatural,
    IsZero,
    IsPrime,
    Popcount,
    BitLength,
    TrailingZeros,
    SquareRoot,
    /// The word at this address in the ruleset's data.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
    Gcd,
}

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, n: i64, data: &[i64]) -> i64 {
        match self {
            Unary::IsNatural => (n >= 0).into(),
            Unary::IsZero => (n == 0).into(),
            Unary::IsPrime => (n > 1 && crate::base::arithmetic::is_prime_regardless(n as u64)).into(),
            Unary::Popcount => n.max(0).count_ones().into(),
            Unary::BitLength => (64 - n.max(0).leading_zeros()).into(),
            Unary::TrailingZeros => n.max(1).trailing_zeros().into(),
            Unary::SquareRoot => n.max(0).isqrt(),
            Unary::Word => data.get(n as usize).copied().unwrap_or(0),
        }
    }
}

impl Binary {
    /// `None` if the result does not fit.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let floor = || a.checked_div(b).map(|near| near - i64::from(a % b != 0 && (a ^ b) < 0));
        match self {
            Binary::Multiply => a.checked_mul(b),
            Binary::Divide | Binary::Remainder if b == 0 => Some(0),
            Binary::Divide => floor(),
            Binary::Remainder => floor().map(|quotient| a.wrapping_sub(quotient.wrapping_mul(b))),
            Binary::ShiftLeft => i64::try_from(i128::from(a) << b.clamp(0, 63)).ok(),
            Binary::ShiftRight => Some(a >> b.clamp(0, 63)),
            Binary::And => Some(a & b),
            Binary::Or => Some(a | b),
            Binary::Xor => Some(a ^ b),
            Binary::Min => Some(a.min(b)),
            Binary::Max => Some(a.max(b)),
            Binary::Gcd => crate::base::arithmetic::gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok(),
        }
    }

    fn commutes(self) -> bool {
        !matches!(self, Binary::Divide | Binary::Remainder | Binary::ShiftLeft | Binary::ShiftRight)
    }
}

/// Makes terms, each once. A term comes after its operands.
#[derive(Clone, Default)]
pub struct Terms {
    /// Each with the set of variables that it mentions, and the nodes that it has when it is written out.
    nodes: Vec<(Node, u64, u32)>,
    steps: u32,
    numbers: HashMap<Node, Term>,
    /// What [`Unary::Word`] reads, once the ruleset is known.
    pub data: std::sync::Arc<[i64]>,
    /// Arithmetic on constants has overflowed, or a limit has been passed, so the terms are not to be used.
    pub is_spoilt: bool,
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()].0
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// A bit for each variable that it mentions.
    pub fn variables(&self, term: Term) -> u64 {
        self.nodes[term.index()].1
    }

    pub fn mentions(&self, term: Term, variable: Variable) -> bool {
        self.variables(term) >> variable & 1 == 1
    }

    pub fn operands(&self, term: Term) -> SmallVec<[Term; 3]> {
        match *self.node(term) {
            Node::Sum(_, ref summands) => summands.iter().map(|summand| summand.0).collect(),
            Node::Variable(_) | Node::Constant(_) => SmallVec::new(),
            Node::Unary(_, a) => [a].into_iter().collect(),
            Node::Binary(_, a, b) => [a, b].into_iter().collect(),
        }
    }

    pub fn as_number(&self, term: Term) -> Option<i64> {
        match self.node(term) {
            Node::Sum(number, summands) if summands.is_empty() => Some(*number),
            _ => None,
        }
    }

    /// Any term as a sum.
    pub fn as_sum(&self, term: Term) -> (i64, Summands) {
        match self.node(term) {
            Node::Sum(number, summands) => (*number, summands.clone()),
            _ => (0, [(term, 1)].into_iter().collect()),
        }
    }

    /// What the term gains when the variable gains 1, if that is always the same.
    pub fn slope(&self, term: Term, variable: Variable) -> Option<i64> {
        let mut summands = self.as_sum(term).1;
        summands.retain(|summand| self.mentions(summand.0, variable));
        match summands[..] {
            [] => Some(0),
            [(only, slope)] => matches!(self.node(only), Node::Variable(_)).then_some(slope),
            _ => None,
        }
    }

    pub fn intern(&mut self, node: Node) -> Term {
        self.steps = self.steps.saturating_add(1);
        self.is_spoilt |= self.steps > MOST_STEPS;
        if let Some(&term) = self.numbers.get(&node) {
            return term;
        }
        let term = Term(self.nodes.len() as u32);
        let own = if let Node::Variable(variable) = node { 1 << variable } else { 0 };
        self.nodes.push((node.clone(), own, 1));
        for operand in self.operands(term) {
            let (_, variables, size) = self.nodes[operand.index()];
            let new = &mut self.nodes[term.index()];
            (new.1, new.2) = (new.1 | variables, new.2.saturating_add(size));
        }
        if self.nodes[term.index()].2 > LARGEST_TERM {
            self.is_spoilt = true;
            self.nodes.pop();
            return self.number(0);
        }
        self.numbers.insert(node, term);
        term
    }

    pub fn number(&mut self, number: i64) -> Term {
        self.intern(Node::Sum(number, Summands::new()))
    }

    pub fn variable(&mut self, variable: Variable) -> Term {
        self.intern(Node::Variable(variable))
    }

    pub fn sum(&mut self, number: i64, multiples: impl IntoIterator<Item = (Term, i64)>) -> Term {
        let (mut number, mut wide) = (i128::from(number), Vec::new());
        for (term, times) in multiples {
            let (constant, summands) = self.as_sum(term);
            number = number.saturating_add(i128::from(constant) * i128::from(times));
            wide.extend(summands.iter().map(|&(term, own)| (term, i128::from(own) * i128::from(times))));
        }
        wide.sort_unstable();
        let mut narrow = |wide: i128| i64::try_from(wide).inspect_err(|_| self.is_spoilt = true).unwrap_or(0);
        let merged = wide.chunk_by(|a, b| a.0 == b.0).map(|equal| {
            (equal[0].0, narrow(equal.iter().fold(0, |total: i128, like| total.saturating_add(like.1))))
        });
        let summands: Summands = merged.filter(|summand| summand.1 != 0).collect();
        match (narrow(number), &summands[..]) {
            (0, &[(only, 1)]) => only,
            (number, _) => self.intern(Node::Sum(number, summands)),
        }
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.sum(0, [(a, 1), (b, 1)])
    }

    pub fn subtract(&mut self, a: Term, b: Term) -> Term {
        self.sum(0, [(a, 1), (b, -1)])
    }

    pub fn offset(&mut self, term: Term, number: i64) -> Term {
        self.sum(number, [(term, 1)])
    }

    /// Whether `a + margin <= b`.
    pub fn at_most(&mut self, a: Term, margin: i64, b: Term) -> Term {
        let gap = self.sum(-margin, [(b, 1), (a, -1)]);
        self.unary(Unary::IsNatural, gap)
    }

    pub fn not(&mut self, condition: Term) -> Term {
        match *self.node(condition) {
            _ if self.is_spoilt => condition,
            Node::Unary(Unary::IsNatural, gap) => {
                let opposite = self.sum(-1, [(gap, -1)]);
                self.unary(Unary::IsNatural, opposite)
            }
            Node::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
                let (a, b) = (self.not(a), self.not(b));
                self.binary(if op == Binary::Min { Binary::Max } else { Binary::Min }, a, b)
            }
            Node::Unary(Unary::IsZero, inner)
                if matches!(self.node(inner), Node::Unary(Unary::IsZero, _)) =>
            {
                inner
            }
            _ => self.unary(Unary::IsZero, condition),
        }
    }

    /// Of conditions, `and` is the lesser and `or` the greater.
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        match [a, b].map(|condition| self.as_number(condition)) {
            [Some(0), _] | [_, Some(1)] => a,
            [_, Some(0)] | [Some(1), _] => b,
            _ => self.binary(Binary::Min, a, b),
        }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        let [a, b] = [a, b].map(|condition| self.not(condition));
        let neither = self.and(a, b);
        self.not(neither)
    }

    /// The conditions that all hold exactly when this one does.
    pub fn conjuncts(&self, condition: Term) -> Vec<Term> {
        match *self.node(condition) {
            Node::Binary(Binary::Min, a, b) => [self.conjuncts(a), self.conjuncts(b)].concat(),
            _ if self.as_number(condition) == Some(1) => Vec::new(),
            _ => vec![condition],
        }
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let difference = self.subtract(then, otherwise);
        let added = self.binary(Binary::Multiply, condition, difference);
        self.add(otherwise, added)
    }

    pub fn unary(&mut self, op: Unary, a: Term) -> Term {
        match self.as_number(a) {
            Some(number) => self.number(op.apply(number, &self.data)),
            None if op == Unary::IsNatural => self.is_natural(a),
            None => self.intern(Node::Unary(op, a)),
        }
    }

    /// Turns a bound such as `k <= min(a, b / 2)` into linear ones.
    fn is_natural(&mut self, gap: Term) -> Term {
        let may_split = !self.is_spoilt && self.nodes[gap.index()].2 <= LARGEST_SPLIT;
        for (summand, sign) in self.as_sum(gap).1.into_iter().filter(|_| may_split) {
            let &Node::Binary(op, a, b) = self.node(summand) else { continue };
            let rest = self.sum(0, [(gap, 1), (summand, -sign)]);
            match (op, sign, self.as_number(b)) {
                (Binary::Min, 1.., _) | (Binary::Max, ..0, _) => {
                    let [a, b] = [a, b].map(|operand| {
                        let gap = self.sum(0, [(rest, 1), (operand, sign)]);
                        self.unary(Unary::IsNatural, gap)
                    });
                    return self.and(a, b);
                }
                (Binary::Divide, -1 | 1, Some(divisor @ 1..=1024)) => {
                    let gap = self.sum(if sign < 0 { divisor - 1 } else { 0 }, [(a, sign), (rest, divisor)]);
                    return self.unary(Unary::IsNatural, gap);
                }
                _ => {}
            }
        }
        self.intern(Node::Unary(Unary::IsNatural, gap))
    }

    pub fn binary(&mut self, op: Binary, a: Term, b: Term) -> Term {
        let swaps = op.commutes() && (self.as_number(a).is_some(), a) > (self.as_number(b).is_some(), b);
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        match (op, self.as_number(a), self.as_number(b)) {
            (_, Some(a), Some(b)) => {
                let result = op.apply(a, b);
                self.is_spoilt |= result.is_none();
                self.number(result.unwrap_or(0))
            }
            (Binary::Multiply, _, Some(times)) => self.sum(0, [(a, times)]),
            (Binary::Multiply, ..) => self.product(a, b),
            (Binary::ShiftLeft, _, Some(places @ 0..63)) => self.sum(0, [(a, 1 << places)]),
            (Binary::Divide | Binary::Remainder, _, Some(divisor @ 1..)) => self.divided(op, a, divisor),
            (Binary::Min | Binary::Max, ..) => self.extreme(op, a, b),
            (Binary::And, _, Some(0)) => b,
            (Binary::And, _, Some(-1)) | (Binary::Or | Binary::Xor | Binary::ShiftRight, _, Some(0)) => a,
            _ => self.intern(Node::Binary(op, a, b)),
        }
    }

    /// Factors that are numbers come out, so that `-a * b` is `-(a * b)`.
    fn product(&mut self, a: Term, b: Term) -> Term {
        let [(a, first), (b, second)] = [a, b].map(|factor| match self.node(factor) {
            Node::Sum(0, summands) if summands.len() == 1 => summands[0],
            _ => (factor, 1),
        });
        let product = self.intern(Node::Binary(Binary::Multiply, a.min(b), a.max(b)));
        let scaled = self.sum(0, [(product, first)]);
        self.sum(0, [(scaled, second)])
    }

    /// Whole multiples of the divisor come out, so that `(n + 2) / 2` is `n / 2 + 1`.
    fn divided(&mut self, op: Binary, dividend: Term, divisor: i64) -> Term {
        let (number, summands) = self.as_sum(dividend);
        let (whole, rest): (Summands, Summands) =
            summands.into_iter().partition(|summand| summand.1 % divisor == 0);
        let mut result = self.sum(number.rem_euclid(divisor), rest);
        if self.as_number(result).is_none() {
            let divisor = self.number(divisor);
            result = self.intern(Node::Binary(op, result, divisor));
        } else if op == Binary::Divide {
            result = self.number(0);
        }
        if op == Binary::Remainder {
            return result;
        }
        let whole = whole.into_iter().map(|(term, times)| (term, times / divisor));
        self.sum(number.div_euclid(divisor), whole.chain([(result, 1)]))
    }

    /// A constant that both operands gain comes out, so that `min(a + 1, b + 1)` is `min(a, b) + 1`.
    fn extreme(&mut self, op: Binary, a: Term, b: Term) -> Term {
        let gap = self.subtract(a, b);
        if let Some(gap) = self.as_number(gap) {
            return if (gap < 0) == (op == Binary::Min) { a } else { b };
        }
        let common = self.as_sum(a).0.min(self.as_sum(b).0);
        let [a, b] = [a, b].map(|operand| self.offset(operand, common.saturating_neg()));
        let extreme = self.intern(Node::Binary(op, a.min(b), a.max(b)));
        self.offset(extreme, common)
    }

    /// The term with some of its parts replaced, outermost first. `replaced` gains what has been worked out.
    pub fn substitute(&mut self, term: Term, replaced: &mut HashMap<Term, Term>) -> Term {
        if let Some(&known) = replaced.get(&term) {
            return known;
        }
        let new = self.map_operands(term, |terms, operand| terms.substitute(operand, replaced));
        replaced.insert(term, new);
        new
    }

    /// The same operation on other operands.
    pub fn map_operands(&mut self, term: Term, mut map: impl FnMut(&mut Terms, Term) -> Term) -> Term {
        match self.node(term).clone() {
            Node::Sum(number, summands) => {
                let mapped: Summands =
                    summands.iter().map(|&(term, times)| (map(self, term), times)).collect();
                self.sum(number, mapped)
            }
            Node::Variable(_) | Node::Constant(_) => term,
            Node::Unary(op, a) => {
                let a = map(self, a);
                self.unary(op, a)
            }
            Node::Binary(op, a, b) => {
                let (a, b) = (map(self, a), map(self, b));
                self.binary(op, a, b)
            }
        }
    }

    /// The summands that mention any of these variables, and the rest.
    pub fn separate(&mut self, term: Term, variables: u64) -> (Term, Term) {
        let mut with = self.as_sum(term).1;
        with.retain(|summand| self.variables(summand.0) & variables != 0);
        let with = self.sum(0, with);
        (with, self.subtract(term, with))
    }

    /// 1 if the term never falls as the variable rises, -1 if it never rises, and 0 if it does not mention it.
    pub fn direction(&self, term: Term, variable: Variable) -> Option<i64> {
        let agreed = |a: i64, b: i64| (a * b >= 0).then_some((a + b).signum());
        match *self.node(term) {
            _ if !self.mentions(term, variable) => Some(0),
            Node::Variable(_) => Some(1),
            Node::Sum(_, ref summands) => summands.iter().try_fold(0, |all, &(term, times)| {
                agreed(all, self.direction(term, variable)? * times.signum())
            }),
            Node::Unary(Unary::SquareRoot | Unary::BitLength, a) => self.direction(a, variable),
            Node::Binary(Binary::Divide | Binary::ShiftRight, a, b) if self.as_number(b) > Some(0) => {
                self.direction(a, variable)
            }
            Node::Binary(Binary::Min | Binary::Max, a, b) => {
                agreed(self.direction(a, variable)?, self.direction(b, variable)?)
            }
            _ => None,
        }
    }
}
