//! A digest of a game and of every function and game that it reaches. It is the same wherever they are written,
//! and whatever else the program holds.
//!
//! It is the SHA-256 of their [encodings](encoding), in the order in which they are first mentioned. A mention is
//! written as that place in the order, from 1.

mod encoding;
mod library;
mod suspect;

use hashbrown::HashMap;
use sha2::{Digest as _, Sha256};

use encoding::Line;
pub use library::Library;

use super::{FunctionId, GameId, GlobalId, Program};

pub struct Reach {
    pub digest: Digest,
    /// In the order in which they are first mentioned.
    pub games: Vec<GameId>,
    pub globals: Vec<GlobalId>,
    /// What the digest covers.
    items: Vec<Item>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Game(GameId),
    Global(GlobalId),
    /// A game or function of the [`Library`], by name.
    Recorded(String),
}

impl Program {
    /// `None` if it reaches something that has no lasting description.
    pub fn reach(&self, game: GameId, library: &Library) -> Option<Reach> {
        let (text, items) = self.encode_all(game, library)?;
        let mut reach = Reach { digest: Sha256::digest(text).into(), games: vec![], globals: vec![], items };
        for item in self.encode_all(game, &Library::NONE)?.1 {
            match item {
                Item::Game(id) => reach.games.push(id),
                Item::Global(id) => reach.globals.push(id),
                Item::Function(_) | Item::Recorded(_) => {}
            }
        }
        Some(reach)
    }

    fn encode_all(&self, game: GameId, library: &Library) -> Option<(String, Vec<Item>)> {
        let (mut text, mut items, mut numbers) = (String::new(), Vec::new(), HashMap::new());
        let mut lines = vec![Line::Mention("game".into(), Item::Game(game))];
        for written in 0.. {
            for line in lines {
                text += &match line {
                    Line::Words(words) => words + "\n",
                    Line::Mention(role, item) => {
                        let number = numbers.entry(library.stand_in(self, item)).or_insert_with_key(|item| {
                            items.push(item.clone());
                            items.len()
                        });
                        format!("{role} #{number}\n")
                    }
                };
            }
            lines = match items.get(written) {
                None => break,
                Some(Item::Recorded(name)) => library.lines(name)?,
                Some(item) => encoding::of(self, item)?,
            };
        }
        Some((text, items))
    }
}

/// A SHA-256.
pub type Digest = [u8; 32];
