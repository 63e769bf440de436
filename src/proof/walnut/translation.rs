//! Translates checked code to formulas. It shares no arithmetic with the prover, so that Walnut's opinion is its own.

use super::logic::{
    Context, FALSE, Linear, Number, TRUE, all, any, compare, not, number, paired, under, unsupported,
};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::{Type, TypeKind};
use crate::ir::{BinaryOp, Body, Comparison, Expr, ExprKind, Free, GameId, UnaryOp};
use crate::proof::{Automaton, Numeration, Shape, World};

const DEEPEST_CALL: usize = 8;
const LONGEST_FORMULA: usize = 1 << 20;

#[derive(Clone)]
pub enum Term {
    Int(Number),
    Bool(String),
    /// Each item is there wherever its context can be met. Also a tuple, and a Game as its parts.
    List(Vec<(Context, Term)>),
    Position(GameId, Vec<Term>),
}

pub struct Translation<'a> {
    pub world: &'a mut dyn World,
    pub numeration: Option<Numeration>,
    /// Commands that define what the formulas use.
    pub definitions: Vec<String>,
    pub automata: Vec<Automaton>,
    /// What the `move`s or the comprehension under way have given.
    pub given: Vec<(Context, Term)>,
    variables: usize,
    depth: usize,
}

type Locals = Vec<Option<Term>>;

impl Term {
    pub fn of(shape: &Shape, open: &mut impl FnMut() -> Result<Term>) -> Result<Term> {
        Ok(match shape {
            &Shape::Int(n) => Term::Int(number(Linear::of(n.into()))),
            &Shape::Bool(truth) => Term::Bool(if truth { TRUE } else { FALSE }.to_owned()),
            Shape::Tuple(parts) | Shape::List(parts) => {
                Term::list(parts.iter().map(|part| Term::of(part, open)).collect::<Result<_>>()?)
            }
            Shape::AnyInt => open()?,
            Shape::AnyBool | Shape::AnyList => return Err(unsupported("a parameter that is not a count")),
        })
    }

    fn list(items: Vec<Term>) -> Term {
        Term::List(items.into_iter().map(|item| (Context::default(), item)).collect())
    }

    pub fn int(&self) -> Result<Number> {
        match self {
            Term::Int(n) => Ok(n.clone()),
            Term::Bool(truth) => {
                Ok([under(&number(Linear::of(1)), truth.clone()), under(&number(Linear::of(0)), not(truth))]
                    .concat())
            }
            _ => Err(unsupported("this use of a list or a game")),
        }
    }

    pub fn truth(&self) -> String {
        if let Term::Bool(truth) = self {
            truth.clone()
        } else {
            unreachable!("the checker has made it a Bool")
        }
    }

    pub(super) fn constant(&self) -> Result<i128> {
        let constant = if let [(_, linear)] = &self.int()?[..] { linear.as_constant() } else { None };
        constant.ok_or_else(|| unsupported("an operand that varies"))
    }

    pub fn items(&self) -> &[(Context, Term)] {
        if let Term::List(items) = self { items } else { &[] }
    }

    /// The items of a list of fixed length.
    pub fn fixed_items(&self) -> Result<Vec<Term>> {
        let fixed = |(context, item): &(Context, Term)| {
            (context.close(TRUE.to_owned()) == TRUE).then(|| item.clone())
        };
        self.items()
            .iter()
            .map(fixed)
            .collect::<Option<_>>()
            .ok_or_else(|| unsupported("a list whose length varies"))
    }

    pub fn equals(&self, other: &Term) -> Result<String> {
        let (Term::List(_), Term::List(_)) = (self, other) else {
            return compare(&self.int()?, "=", &other.int()?);
        };
        let (these, those) = (self.fixed_items()?, other.fixed_items()?);
        let pairs = these.iter().zip(&those).map(|(a, b)| a.equals(b)).collect::<Result<Vec<_>>>()?;
        Ok(if these.len() == those.len() { all(pairs) } else { FALSE.to_owned() })
    }

    fn choose(cases: Vec<(String, Term)>) -> Result<Term> {
        let each = cases.iter().cloned();
        Ok(match cases.first() {
            Some((_, Term::Bool(_))) => {
                Term::Bool(any(each.map(|(condition, term)| all([condition, term.truth()]))))
            }
            _ if cases.len() == 1 => cases[0].1.clone(),
            _ => Term::Int(
                each.map(|(condition, term)| Ok(under(&term.int()?, condition)))
                    .collect::<Result<Vec<_>>>()?
                    .concat(),
            ),
        })
    }
}

impl<'a> Translation<'a> {
    pub fn new(world: &'a mut dyn World) -> Translation<'a> {
        Translation {
            world,
            numeration: None,
            definitions: Vec::new(),
            automata: Vec::new(),
            given: Vec::new(),
            variables: 0,
            depth: 0,
        }
    }

    pub fn variable(&mut self) -> String {
        self.variables += 1;
        format!("x{}", self.variables)
    }

    pub fn value_of(&mut self, body: &Body, arguments: &[Term]) -> Result<Term> {
        self.depth += 1;
        let value = if self.depth > DEEPEST_CALL {
            Err(unsupported("a recursion"))
        } else {
            self.value(&body.expr, &mut locals(body, arguments))
        };
        self.depth -= 1;
        value
    }

    pub fn moves_of(&mut self, body: &Body, arguments: &[Term]) -> Result<Vec<(Context, Term)>> {
        self.statement(&body.expr, &mut locals(body, arguments), &Context::default())?;
        Ok(std::mem::take(&mut self.given))
    }

    /// Gives the condition under which it does not exit.
    fn statement(&mut self, expr: &Expr, locals: &mut Locals, path: &Context) -> Result<String> {
        match &expr.kind {
            _ if path.is_impossible() => {}
            ExprKind::Scalar(_) => {}
            ExprKind::Exit(..) => return Ok(FALSE.to_owned()),
            ExprKind::Let(local, value) => locals[local.index()] = Some(self.value(value, locals)?),
            ExprKind::Labelled(label, body) if Free::of(body).labels.iter().all(|left| left == label) => {
                self.statement(body, locals, path)?;
            }
            ExprKind::Block(items) => {
                let mut goes_on = |so_far: String, item| {
                    Ok(all([so_far.clone(), self.statement(item, locals, &path.with(&[], [so_far]))?]))
                };
                return items.iter().try_fold(TRUE.to_owned(), &mut goes_on);
            }
            ExprKind::If(condition, then, otherwise) => {
                let truth = self.value(condition, locals)?.truth();
                let mut exits = |truth: String, branch| {
                    Ok(all([truth.clone(), not(&self.statement(branch, locals, &path.with(&[], [truth]))?)]))
                };
                return Ok(not(&any([exits(truth.clone(), then), exits(not(&truth), otherwise)]
                    .into_iter()
                    .collect::<Result<Vec<_>>>()?)));
            }
            ExprKind::For { item, source, body } if Free::of(body).labels.is_empty() => {
                let list = self.value(source, locals)?;
                for (context, value) in list.items() {
                    if context.variables.iter().any(|variable| path.variables.contains(variable))
                        && !matches!(source.kind, ExprKind::Range(_))
                    {
                        return Err(unsupported("a list that is gone through twice at once").at(source.span));
                    }
                    locals[item.index()] = Some(value.clone());
                    self.statement(body, locals, &path.and(context))?;
                }
            }
            ExprKind::Move { to: given, .. } | ExprKind::Yield(given) => {
                let value = self.value(given, locals)?;
                self.given.push((path.clone(), value));
            }
            _ => return Err(unsupported("this statement").at(expr.span)),
        }
        Ok(TRUE.to_owned())
    }

    pub(super) fn value(&mut self, expr: &Expr, locals: &mut Locals) -> Result<Term> {
        limits::spend(200)?;
        limits::check_depth()?;
        match self.value_kind(expr, locals) {
            Ok(Term::Bool(formula)) if formula.len() > LONGEST_FORMULA => Err(unsupported("so many cases")),
            value => value,
        }
        .map_err(|error| error.at(expr.span))
    }

    pub(super) fn values(&mut self, exprs: &[Expr], locals: &mut Locals) -> Result<Vec<Term>> {
        exprs.iter().map(|expr| self.value(expr, locals)).collect()
    }

    fn value_kind(&mut self, expr: &Expr, locals: &mut Locals) -> Result<Term> {
        let fixed = |shape: &Shape| Term::of(shape, &mut || Err(unsupported("this")));
        Ok(match &expr.kind {
            &ExprKind::Scalar(n) => {
                fixed(&if expr.ty == Type::BOOL { Shape::Bool(n != 0) } else { Shape::Int(n) })?
            }
            ExprKind::Text(text) => {
                fixed(&Shape::List(text.chars().map(|letter| Shape::Int(letter as i64)).collect()))?
            }
            ExprKind::Local(local) => locals[local.index()].clone().expect("it is in scope"),
            &ExprKind::Global(id) => {
                fixed(&self.world.global(id)?.ok_or_else(|| unsupported("this `let`"))?)?
            }
            ExprKind::Tuple(items) | ExprKind::List(items) => Term::list(self.values(items, locals)?),
            ExprKind::Field(tuple, index) => self.value(tuple, locals)?.items()[*index].1.clone(),
            ExprKind::Items(inner) | ExprKind::Labelled(_, inner) => self.value(inner, locals)?,
            ExprKind::Block(items)
                if let [lets @ .., last] = &items[..]
                    && lets.iter().all(|item| matches!(item.kind, ExprKind::Let(..))) =>
            {
                lets.iter()
                    .try_for_each(|item| self.statement(item, locals, &Context::default()).map(drop))?;
                self.value(last, locals)?
            }
            ExprKind::If(condition, then, otherwise) => {
                let truth = self.value(condition, locals)?.truth();
                let branches = [(truth.clone(), then), (not(&truth), otherwise)]
                    .into_iter()
                    .filter(|branch| branch.0 != FALSE);
                Term::choose(
                    branches
                        .map(|(truth, branch)| Ok((truth, self.value(branch, locals)?)))
                        .collect::<Result<_>>()?,
                )?
            }
            ExprKind::Comprehension { body, .. } => {
                let outer = std::mem::take(&mut self.given);
                self.statement(body, locals, &Context::default())?;
                Term::List(std::mem::replace(&mut self.given, outer))
            }
            ExprKind::Range(range) => {
                let step = range.step.as_ref().map_or(Ok(1), |step| self.value(step, locals)?.constant())?;
                let (start, end, turn) = (
                    self.value(&range.start, locals)?.int()?,
                    self.value(&range.end, locals)?.int()?,
                    self.variable(),
                );
                let item = paired(&start, &number(Linear::variable(&turn)), |start, turn| {
                    Ok(number(start.plus(turn, step)))
                })?;
                let op = [[">", ">="], ["<", "<="]][usize::from(step > 0)][usize::from(range.inclusive)];
                Term::List(vec![(
                    Context::default().with(&[&turn], [compare(&item, op, &end)?]),
                    Term::Int(item),
                )])
            }
            ExprKind::Index(list, index) if matches!(list.ty.kind(), TypeKind::List(_)) => {
                let (items, index) =
                    (self.value(list, locals)?.fixed_items()?, self.value(index, locals)?.int()?);
                let cases = items
                    .into_iter()
                    .zip(0..)
                    .map(|(item, at)| Ok((compare(&index, "=", &number(Linear::of(at)))?, item)));
                Term::choose(
                    cases
                        .filter(|case| !case.as_ref().is_ok_and(|case: &(String, Term)| case.0 == FALSE))
                        .collect::<Result<_>>()?,
                )?
            }
            ExprKind::Contains { item, collection } if collection.ty.item() == Some(item.ty) => {
                let (sought, list) = (self.value(item, locals)?, self.value(collection, locals)?);
                Term::Bool(any(list
                    .items()
                    .iter()
                    .map(|(context, item)| Ok(context.close(item.equals(&sought)?)))
                    .collect::<Result<Vec<_>>>()?))
            }
            ExprKind::Unary(op, operand) => match (op, self.value(operand, locals)?) {
                (UnaryOp::Not, operand) => Term::Bool(not(&operand.truth())),
                (_, operand) => Term::Int(self.binary(
                    BinaryOp::Subtract,
                    &number(Linear::of(-i128::from(*op == UnaryOp::Complement))),
                    &operand.int()?,
                )?),
            },
            ExprKind::Binary(op, a, b) => match (self.value(a, locals)?, self.value(b, locals)?) {
                (Term::List(a), Term::List(b)) if *op == BinaryOp::Add => Term::List([a, b].concat()),
                (a, b) => Term::Int(self.binary(*op, &a.int()?, &b.int()?)?),
            },
            ExprKind::Compare(op, a, b) => {
                let (a, b) = (self.value(a, locals)?, self.value(b, locals)?);
                let ordered = |op| compare(&a.int()?, op, &b.int()?);
                Term::Bool(match op {
                    Comparison::Equal => a.equals(&b)?,
                    Comparison::NotEqual => not(&a.equals(&b)?),
                    Comparison::Less => ordered("<")?,
                    Comparison::LessOrEqual => ordered("<=")?,
                    Comparison::Greater => ordered(">")?,
                    Comparison::GreaterOrEqual => ordered(">=")?,
                })
            }
            ExprKind::Call(id, arguments) => {
                let arguments = self.values(arguments, locals)?;
                self.value_of(&self.world.function(*id).body, &arguments)?
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin.name(), arguments, locals)?,
            ExprKind::Position(game, arguments) => {
                Term::list(vec![Term::Position(*game, self.values(arguments, locals)?)])
            }
            ExprKind::Star(nim, size) => {
                Term::list(vec![Term::Position(*nim, vec![self.value(size, locals)?])])
            }
            _ => return Err(unsupported("this")),
        })
    }
}

fn locals(body: &Body, arguments: &[Term]) -> Locals {
    (0..body.scope.locals.len()).map(|index| arguments.get(index).cloned()).collect()
}
