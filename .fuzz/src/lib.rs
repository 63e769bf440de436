//! Changes scripts a word or a bracketed group at a time, so that many of them still parse.

use std::ops::Range;

use fastrand::Rng;
use grundy::runtime::library;
use grundy::syntax::first_token;

const WORDS: &str = "and as assert break by continue else false fn for game if in known let loopy memo move not or \
    return simplify true var where while with value losing misere Int Bool Char Str Set Grid Game Move Nim Win \
    Kayles _ n 0 1 2 63 64 251 -1 10**18 9223372036854775807 [] [:] \"\" 'x' *0 .. ..< += == <= ** << -> .0 ;";

/// For `fuzz_mutator!`.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let Some(text) = str::from_utf8(&data[..size]).ok().filter(|_| rng.u8(..5) > 0) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    let changed = match rng.u8(..6) {
        0 => graft(rng, text, WORDS),
        1 => {
            let function = rng.choice(library::BUILTINS.all().collect::<Vec<_>>()).unwrap();
            graft(rng, text, function.example.map_or(function.name(), |example| example.0))
        }
        _ => graft(rng, text, text),
    };
    store(&changed, &mut data[..max_size])
}

/// For `fuzz_crossover!`.
pub fn cross(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
    let [first, second] = [first, second].map(String::from_utf8_lossy);
    store(&graft(&mut Rng::with_seed(seed.into()), &first, &second), out)
}

fn store(text: &str, out: &mut [u8]) -> usize {
    let len = text.floor_char_boundary(out.len());
    out[..len].copy_from_slice(&text.as_bytes()[..len]);
    len
}

/// Puts a piece of `donor` before a piece of `text`, or in its place, or removes that piece.
fn graft(rng: &mut Rng, text: &str, donor: &str) -> String {
    let (olds, news) = (pieces(text), pieces(donor));
    let Some(old) = rng.choice(olds) else { return donor.to_owned() };
    let kind = |piece: &str| {
        let first = piece.chars().next().unwrap_or_default();
        (first.is_alphanumeric(), first.is_uppercase(), "([{".find(first), piece.ends_with('\n'))
    };
    let any_kind = rng.u8(..5) == 0;
    let alike = news
        .into_iter()
        .map(|new| &donor[new])
        .filter(|new| any_kind || kind(new) == kind(&text[old.clone()]));
    let new = rng.choice(alike.collect::<Vec<_>>()).unwrap_or("");
    let (before, rest, after) = (&text[..old.start], &text[old.start..], &text[old.end..]);
    match rng.u8(..10) {
        0 => [before, after].concat(),
        1 => [before, new, " ", rest].concat(),
        _ => [before, new, after].concat(),
    }
}

/// Each word, each bracketed group with and without the word before it, and each statement.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut at, mut word_start) = (Vec::new(), 0, 0);
    let (mut open, mut statement_start) = (Vec::new(), 0);
    while at < text.len() {
        let symbols = text[at..].find(|letter| !"<>=*.+-".contains(letter)).unwrap_or(0);
        let end = at + first_token(&text[at..]).len().max(symbols);
        match &text[at..end] {
            " " => {}
            "(" | "[" | "{" => open.push((word_start, at, std::mem::replace(&mut statement_start, end))),
            ")" | "]" | "}" if let Some((word, bracket, statement)) = open.pop() => {
                pieces.extend([word..end, bracket..end]);
                statement_start = statement;
            }
            "\n" => pieces.push(std::mem::replace(&mut statement_start, end)..end),
            _ => pieces.push(at..end),
        }
        word_start = if text[at..].starts_with(char::is_alphabetic) { at } else { end };
        at = end;
    }
    pieces
}
