//! A library game enters a digest by the encoding that was recorded for it, not by its present text. So it can be
//! edited, and its saved results and those of the games that reach it are still found.
//!
//! A record is one line: the name of a game, or that of a function and `()`, and then each line of its encoding after a tab. A mention
//! is `@`, its role and a name.

use super::Item;
use super::encoding::{self, Line};
use crate::base::source::Span;
use crate::ir::{GameId, Program};

pub struct Library<'a> {
    pub records: &'a str,
    /// Whether the declaration at this place is the library's.
    pub holds: &'a dyn Fn(Span) -> bool,
}

impl Library<'_> {
    /// The records of `stdlib-games/`.
    pub const RECORDS: &'static str = include_str!("../../../stdlib-games/encodings.tsv");
    /// Takes every declaration as it is written.
    pub const NONE: Library<'static> = Library { records: "", holds: &|_| false };

    /// New records for a game of the library and for all that it reaches.
    pub fn record(program: &Program, game: GameId) -> Option<Vec<String>> {
        let record = |item: &Item| {
            let mut fields = vec![declaration(program, item)?.0];
            for line in encoding::of(program, item)? {
                fields.push(match line {
                    Line::Words(words) => (!words.contains(['\t', '\r', '\n'])).then_some(words)?,
                    Line::Mention(role, item) => format!("@{role} {}", declaration(program, &item)?.0),
                });
            }
            Some(fields.join("\t"))
        };
        program.encode_all(game, &Library::NONE)?.1.iter().map(record).collect()
    }

    /// The item's record if it has one, or else the item.
    pub(super) fn stand_in(&self, program: &Program, item: Item) -> Item {
        match declaration(program, &item) {
            Some((name, span)) if (self.holds)(span) && self.find(&name).is_some() => Item::Recorded(name),
            _ => item,
        }
    }

    pub(super) fn lines(&self, name: &str) -> Option<Vec<Line>> {
        let line = |field: &str| match field.strip_prefix('@').and_then(|mention| mention.split_once(' ')) {
            Some((role, name)) => Line::Mention(role.into(), Item::Recorded(name.into())),
            None => Line::Words(field.into()),
        };
        Some(self.find(name)?.split('\t').map(line).collect())
    }

    fn find(&self, name: &str) -> Option<&str> {
        self.records.lines().find_map(|record| record.strip_prefix(name)?.strip_prefix('\t'))
    }
}

fn declaration(program: &Program, item: &Item) -> Option<(String, Span)> {
    match *item {
        Item::Function(id) => Some((format!("{}()", program.function(id).name), program.function(id).span)),
        Item::Game(id) => Some((program.game(id).name.clone(), program.game(id).span)),
        Item::Global(_) | Item::Recorded(_) => None,
    }
}
