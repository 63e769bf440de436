//! What an expression stands for while a rule is being read.

use std::rc::Rc;

use super::reader::{Locals, Read, Reader};
use super::{Binary, Part, Term, Unary};
use crate::ir::Expr;
use crate::ir::types::{Type, TypeKind};

/// An `if` among the parts of a sum multiplies its cases.
const MOST_CASES: usize = 32;
/// The members of a Set that is held as a mask are below this.
pub const MASK_BITS: i64 = 62;

#[derive(Clone)]
pub enum Symbol<'a> {
    /// An Int, a Bool, a Char, or a Set as a mask.
    Scalar(Term),
    /// The fields of a tuple.
    Fields(Vec<Symbol<'a>>),
    /// The items of a list, each with the condition under which it is there.
    Items(Vec<(Term, Symbol<'a>)>),
    /// A constant list or tuple, by its address in the ruleset's data. A list starts with its length.
    Stored(Term, Type),
    /// The first item, the step and the number of steps.
    Range(Term, Term, Term),
    /// The members of a mask.
    Members(Term),
    /// The primes up to a limit.
    Primes(Term),
    /// The body of a comprehension, to be read again wherever it is looped over, with the locals as they were.
    Stream(&'a Expr, Rc<Locals<'a>>),
    /// A Game: for each of some conditions that exclude each other, its parts.
    Cases(Vec<(Term, Vec<Part>)>),
}

/// Whether a ruleset's data can hold values of this type.
pub fn is_storable(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Int | TypeKind::Bool | TypeKind::Char | TypeKind::Set => true,
        &TypeKind::List(item) => is_storable(item),
        TypeKind::Tuple(fields) => fields.iter().all(|&field| is_storable(field)),
        _ => false,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn unit(&mut self) -> Symbol<'a> {
        Symbol::Scalar(self.terms.number(0))
    }

    /// A value of this type, from its word in the data.
    pub(super) fn stored(&mut self, word: Term, ty: Type) -> Read<Symbol<'a>> {
        Ok(if ty.is_counted() && ty != Type::SET { Symbol::Stored(word, ty) } else { Symbol::Scalar(word) })
    }

    pub(super) fn word_at(&mut self, address: Term, offset: i64) -> Term {
        let address = self.terms.offset(address, offset);
        self.terms.unary(Unary::Word, address)
    }

    pub(super) fn scalar_of(&self, symbol: &Symbol<'a>) -> Read<Term> {
        if let &Symbol::Scalar(term) = symbol { Ok(term) } else { Err(self.obstacle()) }
    }

    /// The fields of a tuple, or the items of a list that has a fixed length.
    pub(super) fn fields(&mut self, symbol: Symbol<'a>) -> Read<Vec<Symbol<'a>>> {
        match symbol {
            Symbol::Fields(fields) => Ok(fields),
            Symbol::Items(items) if items.iter().all(|item| self.terms.as_number(item.0) == Some(1)) => {
                Ok(items.into_iter().map(|item| item.1).collect())
            }
            Symbol::Stored(address, ty) if ty.item().is_none() => (ty.fields().iter().zip(0..))
                .map(|(&field, offset)| {
                    let word = self.word_at(address, offset);
                    self.stored(word, field)
                })
                .collect(),
            _ => Err(self.obstacle()),
        }
    }

    pub(super) fn list_of(&mut self, items: Vec<Symbol<'a>>) -> Symbol<'a> {
        let always = self.terms.number(1);
        Symbol::Items(items.into_iter().map(|item| (always, item)).collect())
    }

    /// The scalars that a value is made of, in order.
    pub(super) fn flatten(&mut self, symbol: Symbol<'a>) -> Read<Vec<Term>> {
        if let Symbol::Scalar(term) = symbol {
            return Ok(vec![term]);
        }
        let nested: Read<Vec<_>> =
            self.fields(symbol)?.into_iter().map(|field| self.flatten(field)).collect();
        Ok(nested?.concat())
    }

    pub(super) fn equal(&mut self, a: Symbol<'a>, b: Symbol<'a>) -> Read<Term> {
        let (a, b) = (self.flatten(a)?, self.flatten(b)?);
        let alike = self.terms.number((a.len() == b.len()).into());
        Ok(a.into_iter().zip(b).fold(alike, |all, (a, b)| {
            let difference = self.terms.subtract(a, b);
            let same = self.terms.unary(Unary::IsZero, difference);
            self.terms.and(all, same)
        }))
    }

    pub(super) fn select(
        &mut self,
        condition: Term,
        then: Symbol<'a>,
        otherwise: Symbol<'a>,
    ) -> Read<Symbol<'a>> {
        match (self.terms.as_number(condition), then, otherwise) {
            (Some(truth), then, otherwise) => Ok(if truth == 0 { otherwise } else { then }),
            (_, Symbol::Scalar(a), Symbol::Scalar(b)) => {
                Ok(Symbol::Scalar(self.terms.select(condition, a, b)))
            }
            (_, Symbol::Stored(a, ty), Symbol::Stored(b, _)) => {
                Ok(Symbol::Stored(self.terms.select(condition, a, b), ty))
            }
            (_, Symbol::Cases(then), Symbol::Cases(otherwise)) => {
                let opposite = self.terms.not(condition);
                let both = [(condition, then), (opposite, otherwise)].into_iter();
                let cases = both.flat_map(|(when, cases)| cases.into_iter().map(move |case| (when, case)));
                Ok(Symbol::Cases(
                    cases.map(|(when, (own, parts))| (self.terms.and(when, own), parts)).collect(),
                ))
            }
            (_, then, otherwise) => {
                let is_list = matches!(then, Symbol::Items(_));
                let (then, otherwise) = (self.fields(then)?, self.fields(otherwise)?);
                if then.len() != otherwise.len() {
                    return Err(self.obstacle());
                }
                let fields = then.into_iter().zip(otherwise).map(|(a, b)| self.select(condition, a, b));
                let fields = fields.collect::<Read<_>>()?;
                Ok(if is_list { self.list_of(fields) } else { Symbol::Fields(fields) })
            }
        }
    }

    pub(super) fn game_of(&mut self, parts: Vec<Part>) -> Symbol<'a> {
        Symbol::Cases(vec![(self.terms.number(1), parts)])
    }

    pub(super) fn add_games(&mut self, a: Symbol<'a>, b: Symbol<'a>) -> Read<Symbol<'a>> {
        let (Symbol::Cases(a), Symbol::Cases(b)) = (a, b) else { return Err(self.obstacle()) };
        if a.len() * b.len() > MOST_CASES {
            return Err(self.obstacle());
        }
        let pairs = a.iter().flat_map(|left| b.iter().map(move |right| (left, right)));
        Ok(Symbol::Cases(pairs.map(|(a, b)| (self.terms.and(a.0, b.0), [&a.1[..], &b.1].concat())).collect()))
    }

    pub(super) fn length(&mut self, list: &Symbol<'a>) -> Read<Term> {
        Ok(match *list {
            Symbol::Items(ref items) => self.terms.sum(0, items.iter().map(|item| (item.0, 1))),
            Symbol::Stored(address, _) => self.word_at(address, 0),
            Symbol::Range(_, _, steps) => {
                let (count, none) = (self.terms.offset(steps, 1), self.terms.number(0));
                self.terms.binary(Binary::Max, count, none)
            }
            Symbol::Members(mask) => self.terms.unary(Unary::Popcount, mask),
            _ => return Err(self.obstacle()),
        })
    }

    /// The script fails unless the index is within the list.
    pub(super) fn require_index(&mut self, list: &Symbol<'a>, index: Term) -> Read<()> {
        let length = self.length(list)?;
        self.require_at_least(index, 0);
        let below = self.terms.at_most(index, 1, length);
        self.require(below);
        Ok(())
    }

    /// The item at an index that is within the list.
    pub(super) fn item(&mut self, list: Symbol<'a>, index: Term) -> Read<Symbol<'a>> {
        match list {
            Symbol::Stored(address, ty) => {
                let address = self.terms.add(address, index);
                let word = self.word_at(address, 1);
                self.stored(word, ty.item().ok_or_else(|| self.obstacle())?)
            }
            Symbol::Range(first, step, _) => {
                let distance = self.terms.binary(Binary::Multiply, step, index);
                Ok(Symbol::Scalar(self.terms.add(first, distance)))
            }
            list => {
                let mut items = self.fields(list)?.into_iter().zip(0..);
                let first = items.next().ok_or_else(|| self.obstacle())?.0;
                items.try_fold(first, |earlier, (item, place)| {
                    let is_here = self.is_number(index, place);
                    self.select(is_here, item, earlier)
                })
            }
        }
    }

    pub(super) fn is_number(&mut self, term: Term, number: i64) -> Term {
        let difference = self.terms.offset(term, -number);
        self.terms.unary(Unary::IsZero, difference)
    }

    pub(super) fn has_member(&mut self, mask: Term, member: Term) -> Term {
        let (one, shifted) = (self.terms.number(1), self.terms.binary(Binary::ShiftRight, mask, member));
        self.terms.binary(Binary::And, shifted, one)
    }
}
