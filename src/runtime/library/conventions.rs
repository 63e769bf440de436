//! Misère play and the length of play.

use super::{Builtin, Group};
use crate::error::Result;
use crate::runtime::games::Game;
use crate::runtime::{Boxed, native};

pub const GROUP: Group = Group {
    title: "Misère play and the length of play",
    functions: &[Builtin::native("misere(game: Game) -> Game", native!(misere(game)))
        .doc(
            "The whole position, played so that the last player to move loses. Every question applies to it.",
        )
        .example("wins(misere(Nim(1) + Nim(1)))", "true")],
};

fn misere(game: &Boxed<Game>) -> Result<Boxed<Game>> {
    game.sum.refuse_outright_wins("misère play")?;
    Boxed::new(Game { misere: true, sum: game.summand()?.clone() })
}
