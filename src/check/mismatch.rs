//! Explains that a value has the wrong type.

use super::pass::Pass;
use super::signatures::family;
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::ir::types::{Type, TypeKind};

impl Pass<'_> {
    /// Makes `found`, the type of what is at `span`, equal to `expected`.
    pub(super) fn expect(&mut self, expected: Type, found: Type, span: Span) -> Result<()> {
        if self.unknowns.unify(expected, found) { Ok(()) } else { Err(self.mismatch(expected, found, span)) }
    }

    pub(super) fn mismatch(&self, expected: Type, found: Type, span: Span) -> Error {
        let known = |ty| self.unknowns.resolve(ty, None, span);
        let (expected, found) = match (known(expected), known(found)) {
            (Ok(expected), Ok(found)) => (expected, found),
            (Err(error), _) | (_, Err(error)) => return error,
        };
        if self.unknowns.is_unknown(expected) || self.unknowns.is_unknown(found) {
            return Error::new("the type of this would have to contain itself").at(span);
        }
        let error =
            Error::new(format!("expected {}, but this is {}", describe(expected), describe(found))).at(span);
        match hint(expected, found) {
            Some(hint) => error.hint(hint),
            None => error,
        }
    }

    pub(super) fn describe(&self, ty: Type) -> String {
        self.unknowns.resolve(ty, None, Span::default()).map_or_else(|_| "a huge tuple".to_owned(), describe)
    }
}

fn describe(ty: Type) -> String {
    match ty.kind() {
        _ if ty == family(1) => "a family with one `_`".to_owned(),
        _ if ty == family(2) => "a family with two `_`s".to_owned(),
        TypeKind::Unit => "a statement without a value".to_owned(),
        TypeKind::Unknown(_) => "a value".to_owned(),
        TypeKind::Int => "an Int".to_owned(),
        TypeKind::List(item) if matches!(item.kind(), TypeKind::Unknown(_)) => "a list".to_owned(),
        TypeKind::List(_) if ty != Type::STR => format!("a list {ty}"),
        TypeKind::Tuple(_) => format!("a tuple {ty}"),
        TypeKind::Map(..) => format!("a map {ty}"),
        _ => format!("a {ty}"),
    }
}

fn hint(expected: Type, found: Type) -> Option<&'static str> {
    Some(match (expected, found) {
        (Type::BOOL, Type::INT) => "compare it, as in `n != 0`",
        (Type::BOOL, Type::GAME) => "ask `wins(G)` or `loses(G)`",
        (Type::BOOL, _) if found.item().is_some() => "to ask whether it has items, write `len(xs) > 0`",
        (Type::INT, Type::BOOL) => "`int(b)` is 1 for true and 0 for false",
        (Type::INT, Type::GAME) => "`value(G)` is its Grundy value, and `let Nim(k) = G` takes it apart",
        (Type::INT, Type::STR) => "`int(s)` reads a number from text",
        (Type::INT, Type::CHAR) => "`ord(c)` is the number of a character",
        (Type::GAME, Type::INT) => "a position is written with its game's name, like `Nim(n)`",
        (Type::GAME, _) if found == Type::record("Move") => "`.result` is the position after a move",
        (Type::GAME, _) if found.item() == Some(Type::GAME) => "`sum(...)` adds up a list of games",
        (Type::CHAR, Type::STR) | (Type::STR, Type::CHAR) => {
            "a Char has single quotes, 'R', and a Str double quotes, \"R\"; `[c]` is the Str of one Char"
        }
        (Type::STR, _) if found != Type::UNIT => "put it in a string, as in \"heap {n}\", or write `str(x)`",
        (Type::SET, Type::INTS) => "`set(xs)` makes a Set of a list",
        (Type::SET, Type::INT) => "the Set of one number is `set([k])`",
        (_, Type::GAME) if expected == family(1) || expected == family(2) => {
            "write `_` for the parameter that varies, as in `Osho(2, _)`"
        }
        (_, Type::INT) if expected.item().is_some() => {
            "`[x]` is a list of one item, and `1..n` the numbers up to n; a list parameter is declared like `xs: [Int]`"
        }
        _ if expected.item() == Some(found) => "`[x]` is a list of one item",
        (_, Type::SET | Type::GRID) if expected.item() == found.item() => "`list(...)` makes a list of it",
        _ => return None,
    })
}
