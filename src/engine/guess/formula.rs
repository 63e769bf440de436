//! Formulas: lines of expressions with conditions, as claims are, and what they evaluate to.

use std::rc::Rc;

use super::operation::Op;
use super::survey::Point;
use crate::base::error::Result;
use crate::base::limits;

/// A recursion that goes deeper than this is of no use as a claim.
const DEEPEST_RECURSION: u32 = 20_000;
/// The work of evaluating one operation.
const STEP_WORK: u64 = 8;

/// The first line whose condition holds gives the result.
#[derive(Clone, Debug)]
pub struct Formula {
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub result: Expr,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Int(i64),
    /// A free parameter of the family: 0 or 1.
    Parameter(usize),
    /// An operation on one number ignores the second operand.
    Apply(Op, Rc<[Expr; 2]>),
    /// The result at another member of the family.
    Recall(Rc<[Expr; 2]>),
    /// A condition and the two branches.
    If(Rc<[Expr; 3]>),
    /// A list, and the number that it is asked about.
    Look(Lookup, Rc<Numbers>, Rc<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    Item,
    /// Whether the number is in the list, which ascends.
    Contains,
    /// How many items of the list, which ascends, are at most the number.
    Rank,
}

#[derive(Debug, PartialEq)]
pub struct Numbers {
    pub items: Vec<i64>,
    /// The rule that produced the items, in words.
    pub rule: Option<String>,
}

/// Answers an [`Expr::Recall`].
pub type Recall<'a> = &'a mut dyn FnMut(Point) -> Result<Option<i64>>;

impl Formula {
    /// The result at `point`, or `None` where the language would report an error.
    pub fn at(&self, point: Point) -> Result<Option<i64>> {
        self.at_depth(point, 0)
    }

    fn at_depth(&self, point: Point, depth: u32) -> Result<Option<i64>> {
        if depth > DEEPEST_RECURSION {
            return Ok(None);
        }
        limits::check_depth()?;
        self.evaluate(point, &mut |other| self.at_depth(other, depth + 1))
    }

    pub fn evaluate(&self, point: Point, recall: Recall) -> Result<Option<i64>> {
        for line in &self.lines {
            match line
                .condition
                .as_ref()
                .map_or(Ok(Some(1)), |condition| condition.evaluate(point, recall))?
            {
                Some(0) => {}
                Some(_) => return line.result.evaluate(point, recall),
                None => break,
            }
        }
        Ok(None)
    }

    /// About how many symbols a reader must take in. The result of a special case counts double, so that
    /// it is kept plain.
    pub fn size(&self) -> usize {
        let size = |line: &Line| {
            let special =
                line.condition.as_ref().map_or(0, |condition| condition.size() + line.result.size());
            2 + line.result.size() + special
        };
        self.lines.iter().map(size).sum()
    }

    /// The same formula as one expression, unless it is recursive.
    pub fn to_expr(&self) -> Option<Expr> {
        let (last, others) = self.lines.split_last()?;
        let branch = |otherwise, line: &Line| {
            Some(Expr::If(Rc::new([line.condition.clone()?, line.result.clone(), otherwise])))
        };
        others.iter().rev().try_fold(last.result.clone(), branch).filter(|expr| !expr.recalls())
    }

    /// Turns a formula in one parameter into one in `argument`. A recursion goes to the members that
    /// `member` makes.
    pub fn of(&self, argument: &Expr, member: &dyn Fn(Expr) -> [Expr; 2]) -> Formula {
        let line = |line: &Line| Line {
            result: line.result.of(argument, member),
            condition: line.condition.as_ref().map(|condition| condition.of(argument, member)),
        };
        Formula { lines: self.lines.iter().map(line).collect() }
    }

    /// The lists that a rule continues beyond the table.
    pub fn sequences(&self) -> Vec<&Numbers> {
        let mut sequences = Vec::new();
        let mut pending: Vec<&Expr> =
            self.lines.iter().flat_map(|line| line.condition.iter().chain([&line.result])).collect();
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Look(_, numbers, _) if numbers.rule.is_some() => sequences.push(&**numbers),
                _ => pending.extend(expr.operands()),
            }
        }
        sequences
    }
}

impl From<Expr> for Formula {
    fn from(result: Expr) -> Formula {
        Formula { lines: vec![Line { result, condition: None }] }
    }
}

impl From<i64> for Expr {
    fn from(n: i64) -> Expr {
        Expr::Int(n)
    }
}

impl Expr {
    /// The only parameter of a family with one.
    pub const N: Expr = Expr::Parameter(0);

    pub fn evaluate(&self, point: Point, recall: Recall) -> Result<Option<i64>> {
        let mut evaluate = |expr: &Expr| expr.evaluate(point, recall);
        match self {
            Expr::Int(n) => Ok(Some(*n)),
            Expr::Parameter(index) => Ok(Some(point[*index])),
            Expr::Apply(op, operands) => {
                limits::spend(STEP_WORK)?;
                match (op, evaluate(&operands[0])?) {
                    (_, None) => Ok(None),
                    (Op::And, decided @ Some(0)) | (Op::Or, decided @ Some(1)) => Ok(decided),
                    (_, Some(x)) => evaluate(&operands[1])?.map_or(Ok(None), |y| op.apply(x, y)),
                }
            }
            Expr::Recall(arguments) => match (evaluate(&arguments[0])?, evaluate(&arguments[1])?) {
                (Some(a), Some(b)) => recall([a, b]),
                _ => Ok(None),
            },
            Expr::If(parts) => match evaluate(&parts[0])? {
                Some(holds) => evaluate(&parts[if holds == 1 { 1 } else { 2 }]),
                None => Ok(None),
            },
            Expr::Look(lookup, numbers, key) => Ok(evaluate(key)?.and_then(|key| match lookup {
                Lookup::Item => numbers.items.get(usize::try_from(key).ok()?).copied(),
                Lookup::Contains => Some(numbers.items.binary_search(&key).is_ok().into()),
                Lookup::Rank => Some(numbers.items.partition_point(|&item| item <= key) as i64),
            })),
        }
    }

    /// The result of an expression that is not recursive.
    pub fn at(&self, point: Point) -> Result<Option<i64>> {
        self.evaluate(point, &mut |_| Ok(None))
    }

    fn operands(&self) -> &[Expr] {
        match self {
            Expr::Int(_) | Expr::Parameter(_) => &[],
            Expr::Apply(_, operands) | Expr::Recall(operands) => &operands[..],
            Expr::If(parts) => &parts[..],
            Expr::Look(_, _, key) => std::slice::from_ref(key),
        }
    }

    pub fn size(&self) -> usize {
        let own = match self {
            Expr::Look(_, numbers, _) if numbers.rule.is_none() => numbers.items.len(),
            Expr::Look(..) => 12,
            Expr::Recall(_) | Expr::If(_) => 3,
            Expr::Apply(op, operands) if !op.spelling().template.contains('Y') => {
                return op.size() + operands[0].size();
            }
            Expr::Apply(op, _) => op.size(),
            _ => 1,
        };
        own + self.operands().iter().map(Expr::size).sum::<usize>()
    }

    fn recalls(&self) -> bool {
        matches!(self, Expr::Recall(_)) || self.operands().iter().any(Expr::recalls)
    }

    pub fn is_condition(&self) -> bool {
        match self {
            Expr::Apply(op, _) => op.is_condition(),
            _ => matches!(self, Expr::Look(Lookup::Contains, ..)),
        }
    }

    pub fn is_in_first_parameter(&self) -> bool {
        *self != Expr::Parameter(1) && self.operands().iter().all(Expr::is_in_first_parameter)
    }

    pub fn of(&self, argument: &Expr, member: &dyn Fn(Expr) -> [Expr; 2]) -> Expr {
        let of = |expr: &Expr| expr.of(argument, member);
        match self {
            Expr::Int(_) => self.clone(),
            Expr::Parameter(_) => argument.clone(),
            Expr::Apply(op, operands) => of(&operands[0]).with(*op, of(&operands[1])),
            Expr::Recall(arguments) => Expr::Recall(Rc::new(member(of(&arguments[0])))),
            Expr::If(parts) => Expr::If(Rc::new(parts.each_ref().map(of))),
            Expr::Look(lookup, numbers, key) => Expr::Look(*lookup, Rc::clone(numbers), Rc::new(of(key))),
        }
    }

    /// `self op other`, without the steps that do nothing and with added constants gathered at the end.
    pub fn with(self, op: Op, other: impl Into<Expr>) -> Expr {
        match (self, op, other.into()) {
            (Expr::Int(0), Op::Add | Op::Xor, kept)
            | (Expr::Int(1), Op::Mul, kept)
            | (kept, Op::Add | Op::Sub | Op::Xor, Expr::Int(0))
            | (kept, Op::Mul | Op::Div, Expr::Int(1)) => kept,
            (Expr::Int(0), Op::Mul, _) | (_, Op::Mul, Expr::Int(0)) | (_, Op::Mod, Expr::Int(1)) => 0.into(),
            (left, op @ (Op::Add | Op::Sub), right) if matches!(right, Expr::Int(_)) || op == Op::Add => {
                let ((left, first), (right, second)) = (left.apart(), right.apart());
                let sum = match (left, right) {
                    (Some(left), Some(right)) => Some(Expr::Apply(op, Rc::new([left, right]))),
                    (left, right) => left.or(right),
                };
                match (sum, if op == Op::Add { first + second } else { first - second }) {
                    (None, offset) => offset.into(),
                    (Some(sum), 0) => sum,
                    (Some(sum), offset) => {
                        let sign = if offset < 0 { Op::Sub } else { Op::Add };
                        Expr::Apply(sign, Rc::new([sum, offset.abs().into()]))
                    }
                }
            }
            (left, op, right) => Expr::Apply(op, Rc::new([left, right])),
        }
    }

    /// The expression without a constant that is added last, and that constant.
    fn apart(&self) -> (Option<Expr>, i64) {
        match self {
            Expr::Int(n) => (None, *n),
            Expr::Apply(op @ (Op::Add | Op::Sub), operands) if let [rest, Expr::Int(n)] = &**operands => {
                (Some(rest.clone()), if *op == Op::Add { *n } else { -n })
            }
            _ => (Some(self.clone()), 0),
        }
    }

    /// `factor * self + offset`
    pub fn scaled(self, factor: i64, offset: i64) -> Expr {
        if factor < 0 {
            return Expr::Int(offset).with(Op::Sub, self.scaled(-factor, 0));
        }
        match Expr::Int(factor).with(Op::Mul, self) {
            Expr::Int(0) => offset.into(),
            product => product.with(Op::Add, offset),
        }
    }

    /// The condition that holds exactly when this one does not.
    pub fn negated(&self) -> Expr {
        match self {
            Expr::Apply(Op::Not, operands) => operands[0].clone(),
            Expr::Apply(op, operands) if let Some(opposite) = op.opposite() => {
                match (opposite, &**operands) {
                    (Op::Unequal, [parity @ Expr::Apply(Op::Mod, modulo), Expr::Int(bit @ (0 | 1))])
                        if modulo[1] == Expr::Int(2) =>
                    {
                        parity.clone().with(Op::Equal, 1 - bit)
                    }
                    _ => Expr::Apply(opposite, Rc::clone(operands)),
                }
            }
            _ => self.clone().with(Op::Not, 0),
        }
    }

    /// `self` in or as an index of a list, without the list if it adds nothing.
    pub fn look(self, lookup: Lookup, items: Vec<i64>) -> Expr {
        match (lookup, &items[..]) {
            (Lookup::Contains, &[only]) => self.with(Op::Equal, only),
            (Lookup::Item, [first, others @ ..]) if others.iter().all(|item| item == first) => {
                (*first).into()
            }
            (Lookup::Item, _) if items.iter().zip(0..).all(|(&item, index)| item == index) => self,
            _ => Expr::Look(lookup, Rc::new(Numbers { items, rule: None }), Rc::new(self)),
        }
    }

    /// The result at the member whose parameter on `axis` is `self`, the other staying as it is.
    pub fn recalled(self, axis: usize) -> Expr {
        let mut arguments = [Expr::Parameter(0), Expr::Parameter(1)];
        arguments[axis] = self;
        Expr::Recall(Rc::new(arguments))
    }
}
