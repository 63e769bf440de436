//! Between text and other values.

use std::num::{IntErrorKind, ParseIntError};

use super::{Builtin, Group, Inline};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::ir::types::Type;
use crate::runtime::operators::overflow;
use crate::runtime::{List, ValueRef, display, native};

pub const GROUP: Group = Group {
    title: "Text",
    functions: &[
        Builtin::native("str(x: T) -> Str", native!(text(x)))
            .doc("The value as `print` shows it.")
            .example("str(12) + \"!\"", "12!"),
        Builtin::native("int(s: Str) -> Int", native!(int(s)))
            .doc("The number that the text spells in decimal, with an optional sign.")
            .example("int(\"-07\") + 1", "-6"),
        Builtin::inline("int(b: Bool) -> Int", Inline::ToInt)
            .doc("1 for true and 0 for false.")
            .example("int(2 > 1)", "1"),
        Builtin::inline("ord(c: Char) -> Int", Inline::ToInt)
            .doc("The character's Unicode code point.")
            .example("ord('A')", "65"),
        Builtin::native("chr(n) -> Char", native!(chr(n)))
            .doc("The character with this Unicode code point.")
            .example("chr(ord('a') + 2)", "c"),
        Builtin::native("join(xs: [T], separator: Str) -> Str", native!(join(xs, separator)))
            .doc("The items as `print` shows them, with the separator between each two.")
            .example("join([1, 2, 3], \" + \")", "1 + 2 + 3"),
    ],
};

fn text(x: ValueRef) -> Result<List> {
    match x.ty() {
        Type::STR => Ok(x.get::<List>().clone()),
        Type::CHAR => List::of_scalars(Type::CHAR, [x.scalar()]),
        Type::INT => List::of_text(itoa::Buffer::new().format(x.scalar())),
        _ => {
            let mut text = String::new();
            display::bare(x, &mut text)?;
            List::of_text(&text)
        }
    }
}

fn int(s: ValueRef) -> Result<i64> {
    limits::spend(s.weight())?;
    s.get::<List>().text().trim().parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => overflow(display::brief(s)),
        _ => Error::new(format!("{} does not spell an Int", display::brief(s)))
            .hint("an Int is decimal digits, with an optional sign"),
    })
}

fn chr(n: i64) -> Result<i64> {
    match u32::try_from(n).ok().and_then(char::from_u32) {
        Some(_) => Ok(n),
        None => Err(Error::new(format!("no character has the code point {n}"))
            .hint("code points are 0 to 0x10ffff, without 0xd800 to 0xdfff")),
    }
}

fn join(xs: &List, separator: &List) -> Result<String> {
    limits::reserve(xs.len() as u64)?;
    let (mut text, separator) = (String::new(), separator.text());
    for (index, item) in xs.iter().enumerate() {
        if index > 0 {
            display::append(&mut text, &separator)?;
        }
        display::bare(item, &mut text)?;
    }
    Ok(text)
}
