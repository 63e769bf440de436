//! Spellings that come from other languages and other keyboards, each with the way to write it here.

use pest::unicode::XID_CONTINUE;

use super::layout::first_token;
use super::span;
use crate::base::error::{Error, Result};
use crate::base::source::FileId;

const SYMBOLS: &[(&str, &str)] = &[
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("===", "write `==`"),
    ("!==", "write `!=`"),
    ("<>", "write `!=`"),
    ("=>", "write `>=` to compare, or `fn f(n) = ...` to declare a function"),
    ("!", "write `not`"),
    ("..=", "write `..`, which includes its end; `..<` leaves it out"),
    ("...", "write `..`, which includes its end; `..<` leaves it out"),
    ("//", "`/` divides and rounds down, and a comment begins with `#`"),
    ("/*", "a comment begins with `#` and runs to the end of the line"),
    ("++", "write `x += 1`, or `+` to join lists"),
    (":=", "write `let x = ...`, or `var x = ...` if it will change"),
    ("?", "write `if condition { a } else { b }`"),
    ("\\", "a statement continues by itself after an operator or a comma, and inside brackets"),
];

/// Words that are ordinary names here, and so are explained only where they cause an error.
const WORDS: &[(&[&str], &str)] = &[
    (&["def", "func", "function", "fun"], "declare a function with `fn`, as in `fn twice(n) = 2 * n`"),
    (&["elif", "elsif", "elseif"], "write `else if`"),
    (&["const", "int", "long", "auto", "val"], "write `let x = ...`, or `var x = ...` if it will change"),
    (&["mut"], "write `var x = ...` for a variable that will change"),
    (&["import", "include"], "write `use \"file.game\"`"),
    (&["then", "do"], "put the body in braces: `{ ... }`"),
    (&["xor"], "write `^` for the nim-sum"),
    (&["mod"], "write `%`"),
    (&["div"], "write `/`, which rounds down"),
    (&["is"], "write `==`"),
    (&["step"], "write `by`, as in `0..10 by 2`"),
    (&["to"], "write `move Heap(n - 1)` for a move, and `1..n` for a range"),
    (&["print"], "put the arguments in parentheses: `print(x)`"),
];

pub fn word_hint(word: &str) -> Option<&'static str> {
    WORDS.iter().find(|(words, _)| words.contains(&word)).map(|&(_, hint)| hint)
}

/// Fails if `rest`, which follows the code `before`, begins with something that is never right.
pub fn check(before: &str, rest: &str, file: FileId) -> Result<()> {
    let Some(first) = rest.chars().next() else { return Ok(()) };
    let place = |found: &str| span(file, before.len(), before.len() + found.len());
    if first.is_ascii_digit() {
        let is_field = before.ends_with('.') && !before.ends_with("..");
        return match fraction(rest) {
            Some(number) if !is_field => Err(Error::new(format!("`{number}` is not a whole number"))
                .at(place(number))
                .hint("every number is an Int; `/` divides and rounds down")),
            _ => Ok(()),
        };
    }
    if !first.is_ascii_graphic() && !XID_CONTINUE(first) {
        return Err(foreign_character(first).at(place(first_token(rest))));
    }
    let is_unequal = rest.starts_with("!=") && !rest.starts_with("!==");
    match SYMBOLS.iter().find(|(symbol, _)| symbol.starts_with(first) && rest.starts_with(symbol)) {
        Some(&(symbol, hint)) if !is_unequal => {
            Err(Error::new(format!("`{symbol}` is not part of the language")).at(place(symbol)).hint(hint))
        }
        _ => Ok(()),
    }
}

/// The number with a decimal point that `text` begins with.
fn fraction(text: &str) -> Option<&str> {
    let whole = first_token(text).len();
    let decimals = text[whole..].strip_prefix('.')?;
    decimals
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| &text[..whole + 1 + first_token(decimals).len()])
}

fn foreign_character(found: char) -> Error {
    let full_width =
        ('！'..='～').contains(&found).then(|| char::from((found as u32 - 0xfee0) as u8).to_string());
    let (kind, plain) = match (found, &full_width) {
        (_, Some(plain)) => ("full-width character", plain.as_str()),
        ('【', _) => ("full-width bracket", "["),
        ('】', _) => ("full-width bracket", "]"),
        ('、', _) => ("full-width comma", ","),
        ('。', _) => ("full-width stop", "."),
        ('“' | '”' | '„' | '«' | '»' | '「' | '」', _) => ("typographic quote", "\""),
        ('‘' | '’', _) => ("typographic quote", "'"),
        ('−' | '–' | '—', _) => ("dash", "-"),
        ('…', _) => ("ellipsis", ".."),
        ('×' | '∗', _) => ("symbol", "*"),
        ('÷', _) => ("symbol", "/"),
        ('≤', _) => ("symbol", "<="),
        ('≥', _) => ("symbol", ">="),
        ('≠', _) => ("symbol", "!="),
        ('⊕', _) => ("symbol", "^"),
        ('∈', _) => ("symbol", "in"),
        _ => {
            return Error::new(format!("unexpected character `{found}` (U+{:04X})", found as u32))
                .hint("remove it, or put it in a string or a comment");
        }
    };
    Error::new(format!("the {kind} `{found}` is not part of the language")).hint(format!("write `{plain}`"))
}
