//! What can be said of each name in scope, and the search behind `:help`.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::LazyLock;

use super::commands::COMMANDS;
use super::tokens::open_brackets;
use crate::base::error::{Error, Result};
use crate::base::source::{FileId, SourceFile};
use crate::check::{NameKind, stdlib};
use crate::runtime::library::BUILTINS;
use crate::session::Session;
use crate::syntax::{self, ast::Item};

const REFERENCE: &str = include_str!("../../docs/language.md");
const MOST_MATCHES: usize = 12;
const LINE_WIDTH: usize = 79;

pub struct Topic {
    pub name: String,
    pub kind: TopicKind,
    pub signature: String,
    pub doc: String,
    /// Code, and what it prints.
    pub example: Option<(&'static str, &'static str)>,
    /// The text that declares it, and where in that text its name is.
    home: Option<(Home, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TopicKind {
    Game,
    Function,
    Variable,
}

enum Home {
    Library(&'static str),
    User(Rc<SourceFile>),
}

/// The user's names, and then those of the library that they do not hide.
pub fn topics(session: &Session) -> Vec<Topic> {
    let declared = session.names().into_iter().map(|name| {
        let (file, at) = (Rc::clone(session.sources().file(name.span.file)), name.span.start as usize);
        let (kind, signature) = match name.kind {
            NameKind::Game => (TopicKind::Game, heading(&file.text[at..])),
            NameKind::Function => (TopicKind::Function, heading(&file.text[at..])),
            NameKind::Let => (TopicKind::Variable, format!("let {}", name.name)),
            NameKind::Var => (TopicKind::Variable, format!("var {}", name.name)),
        };
        let home = Some((Home::User(file), at));
        Topic { name: name.name, kind, signature, doc: name.doc, example: None, home }
    });
    let mut topics: Vec<Topic> = declared.collect();
    let hidden = |topic: &Topic| topics.iter().any(|own| own.name == topic.name && own.kind == topic.kind);
    let library: Vec<Topic> =
        library_games().chain(BUILTINS.all().map(Topic::from)).filter(|topic| !hidden(topic)).collect();
    topics.extend(library);
    topics
}

pub fn library_games() -> impl Iterator<Item = Topic> {
    stdlib::games().map(|game| {
        let (text, at) = game.place();
        Topic {
            name: game.name.to_owned(),
            kind: TopicKind::Game,
            signature: heading(&text[at..]),
            doc: game.doc(),
            example: None,
            home: Some((Home::Library(text), at)),
        }
    })
}

impl From<&crate::ir::library::Builtin> for Topic {
    fn from(function: &crate::ir::library::Builtin) -> Topic {
        Topic {
            name: function.name().to_owned(),
            kind: TopicKind::Function,
            signature: function.signature.to_owned(),
            doc: function.doc.to_owned(),
            example: function.example,
            home: None,
        }
    }
}

/// The name and parameters that `text` begins with, on one line.
fn heading(text: &str) -> String {
    let mut ends = text.match_indices(')').map(|(at, _)| at + 1);
    let end = ends.find(|&end| open_brackets(&text[..end]).is_empty()).unwrap_or(0);
    text[..end].split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn overview() -> String {
    let mut text = String::from(
        "Type a position for its verdict, a question, or a game of your own:\n\n\
         \x20 Nim(3) + Nim(5)\n\
         \x20 game Pile(n) { move Pile(n - k) as \"take {k}\" for k in 1..3 if k <= n }\n\
         \x20 values(Pile, 0..10)\n\
         \x20 play(Pile(10))\n\n\
         An entry goes on while a bracket is open; Alt-Enter starts a line anywhere.\n\n",
    );
    text += &columns(COMMANDS.iter().map(|command| (command.usage(), command.doc.to_owned())));
    let groups: Vec<String> = BUILTINS.0.iter().map(|group| group.title.to_lowercase()).collect();
    text + "\n"
        + &wrapped(
            &format!(
                "`:help` takes a function, a game, a keyword such as `move`, or a group of functions: {}.",
                groups.join("; ")
            ),
            "",
        )
}

/// Describes the name or group that `words` is, or else lists what they are found in.
pub fn look_up(topics: &[Topic], words: &str) -> Result<String> {
    let name = words.trim_end_matches("()").trim_start_matches(['.', ':']);
    let named = topics.iter().filter(|topic| topic.name.trim_start_matches('.') == name);
    let mut pages: Vec<String> = named.map(Topic::page).collect();
    let commands = COMMANDS.iter().filter(|command| command.name == name);
    pages.extend(commands.map(|command| format!("{}\n  {}\n", command.usage(), command.doc)));
    for group in BUILTINS.0.iter().filter(|group| group.title.eq_ignore_ascii_case(name)) {
        pages.push(summaries(&group.functions.iter().map(Topic::from).collect::<Vec<_>>()));
    }
    pages.extend(reference_sections(name));
    if !pages.is_empty() {
        return Ok(pages.join("\n"));
    }
    let mut found: Vec<(usize, &Topic)> =
        topics.iter().filter_map(|topic| Some((topic.relevance(words)?, topic))).collect();
    if found.is_empty() {
        return Err(Error::new(format!("nothing is found for `{words}`"))
            .hint("try fewer words; `:help` lists the groups of functions, and `:games` the games"));
    }
    found.sort_by_key(|&(relevance, _)| Reverse(relevance));
    Ok(summaries(found.iter().take(MOST_MATCHES).map(|&(_, topic)| topic)))
}

/// The sections of the language reference that have `word` in their heading, as code or as the title.
fn reference_sections(word: &str) -> impl Iterator<Item = String> {
    // A checkout on Windows may have changed the ends of the lines.
    static TEXT: LazyLock<String> = LazyLock::new(|| REFERENCE.replace("\r\n", "\n"));
    let sections = TEXT.split("\n\n##").map(|section| section.trim_start_matches(['#', ' ']));
    let is_about = move |section: &&str| {
        let heading = section.lines().next().unwrap_or("");
        heading.contains(&format!("`{word}`")) || heading.eq_ignore_ascii_case(word)
    };
    sections.filter(is_about).filter(|section| section.contains('\n')).map(plain_text)
}

/// Markdown for a terminal: paragraphs are wrapped, tables aligned and fenced text indented.
fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for (index, piece) in markdown.split("```").enumerate() {
        if index % 2 == 0 {
            let paragraphs = piece.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty());
            text.extend(paragraphs.map(|paragraph| plain_paragraph(&without_links(paragraph)) + "\n"));
        } else if let Some((kind, code)) = piece.split_once('\n') {
            text += match kind {
                "input" => "given the input\n\n",
                "output" => "prints\n\n",
                "error" => "is an error about\n\n",
                _ => "",
            };
            text += &(textwrap::indent(code, "    ") + "\n");
        }
    }
    text.pop();
    text
}

fn plain_paragraph(paragraph: &str) -> String {
    if !paragraph.starts_with('|') {
        return wrapped(paragraph, "");
    }
    columns(paragraph.lines().skip(2).map(|row| {
        let cells = row.trim_matches('|').split(" | ").map(|cell| cell.trim().replace("\\|", "|"));
        let cells: Vec<String> = cells.filter(|cell| !cell.is_empty()).collect();
        (cells[0].replace('`', ""), cells[1..].join(": "))
    }))
}

/// Turns each `[words](target)` into its words.
fn without_links(mut line: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = line.split_once("](") {
        let (lead, words) = before.rsplit_once('[').unwrap_or((before, ""));
        text.extend([lead, words]);
        line = after.split_once(')').map_or("", |(_, rest)| rest);
    }
    text + line
}

pub fn games(topics: &[Topic]) -> String {
    let games = topics.iter().filter(|topic| topic.kind == TopicKind::Game);
    let (own, library): (Vec<_>, Vec<_>) =
        games.partition(|topic| matches!(topic.home, Some((Home::User(_), _))));
    let sections = [("Your games", own), ("The library's games", library)];
    let listed = sections.into_iter().filter(|(_, games)| !games.is_empty());
    listed.map(|(title, games)| format!("{title}:\n{}", summaries(games))).collect()
}

/// The declarations of a name, as they were written.
pub fn source(topics: &[Topic], name: &str) -> Result<String> {
    let named = topics.iter().filter(|topic| topic.name == name);
    let text: String = named.map(Topic::source).collect::<Result<_>>()?;
    if text.is_empty() {
        return Err(Error::new(format!("nothing is named `{name}`"))
            .hint(format!("`:help {name}` searches, and `:games` lists the games")));
    }
    Ok(text)
}

impl Topic {
    /// The description. A line that opens with a word and a colon, such as `Source:`, starts a paragraph.
    pub fn paragraphs(&self) -> Vec<String> {
        let lines: Vec<&str> = self.doc.lines().collect();
        let opens = |line: &str| {
            line.split(' ')
                .next()
                .is_some_and(|word| word.ends_with(':') && word.starts_with(char::is_uppercase))
        };
        lines.chunk_by(|_, next| !opens(next)).map(|lines| lines.join(" ")).collect()
    }

    fn first_sentence(&self) -> String {
        let mut text = self.paragraphs().into_iter().next().unwrap_or_default();
        let mut stops = text.match_indices(". ").map(|(at, _)| at + 1);
        let end = stops
            .find(|&end| !text[..end].ends_with("..") && !text[end + 1..].starts_with(char::is_lowercase));
        text.truncate(end.unwrap_or(text.len()));
        text
    }

    fn page(&self) -> String {
        let mut page = format!("{}\n", self.signature);
        page.extend(self.paragraphs().iter().map(|paragraph| wrapped(paragraph, "  ")));
        if let Some((code, output)) = self.example {
            page += &format!("\n  >>> {code}\n");
            page.extend(output.lines().map(|line| format!("  {line}\n")));
        }
        page
    }

    pub fn source(&self) -> Result<String> {
        let (text, at) = match &self.home {
            Some((Home::Library(text), at)) => (*text, *at as u32),
            Some((Home::User(file), at)) => (file.text.as_str(), *at as u32),
            None => return Ok(format!("{} is built in.\n", self.signature)),
        };
        let items = syntax::parse(text, FileId::default())?;
        let span = items.iter().map(Item::span).find(|span| (span.start..span.end).contains(&at));
        let doc = self.doc.lines().map(|line| format!("## {line}\n"));
        Ok(doc
            .chain(span.map(|span| format!("{}\n", &text[span.start as usize..span.end as usize])))
            .collect())
    }

    /// `None` unless each word is in the name or the description, or is a slip for the name.
    fn relevance(&self, words: &str) -> Option<usize> {
        let (name, doc) = (self.name.to_lowercase(), self.doc.to_lowercase());
        let score = |word: &str| match word {
            _ if name == word => Some(8),
            _ if name.contains(word) => Some(4),
            _ if word.len() > 3 && strsim::osa_distance(&name, word) == 1 => Some(2),
            _ => doc.contains(word).then_some(1),
        };
        words.to_lowercase().split_whitespace().map(score).sum()
    }
}

/// A line for each topic, with the first sentence of its description.
fn summaries<'a>(topics: impl IntoIterator<Item = &'a Topic>) -> String {
    columns(topics.into_iter().map(|topic| (topic.signature.clone(), topic.first_sentence())))
}

fn columns(rows: impl Iterator<Item = (String, String)>) -> String {
    const WIDEST_HEADING: usize = 30;
    let rows: Vec<_> = rows.collect();
    let widths = rows.iter().map(|(heading, _)| heading.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_HEADING).max().unwrap_or(0);
    let margin = " ".repeat(width + 4);
    let row = |(heading, text): &(String, String)| match wrapped(text, &margin) {
        text if text.is_empty() || heading.chars().count() > width => format!("  {heading}\n{text}"),
        text => format!("  {heading:width$}  {}", text.trim_start()),
    };
    rows.iter().map(row).collect()
}

fn wrapped(text: &str, margin: &str) -> String {
    let options = textwrap::Options::new(LINE_WIDTH).initial_indent(margin).subsequent_indent(margin);
    if text.is_empty() { String::new() } else { textwrap::fill(text, options) + "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repl::tokens::KEYWORDS;

    #[test]
    fn the_reference_has_a_section_on_each_keyword() {
        let words = KEYWORDS.iter().filter(|word| !["true", "false"].contains(word));
        let missing: Vec<_> = words.filter(|word| reference_sections(word).next().is_none()).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
