//! `play`: the user against perfect play, through the script's input and output.

mod menu;

use super::{Builtin, Group};
use crate::base::error::Result;
use crate::engine::{Convention, Engine, Move, Outcome, Sum};
use crate::report::text::abridged;
use crate::runtime::games::Game;
use crate::runtime::{Boxed, Call, Host, native};
use menu::{Choice, Menu};

pub const GROUP: Group = Group {
    title: "Playing",
    functions: &[Builtin::native("play(game: Game)", native!(play(@call, game)))
        .doc("Plays the position against you, perfectly. You move first; type `help` for hints, undo and more.")
        .asks()
        .io()],
};

const INSTRUCTIONS: &str = "\
Type the number of a move, its label, or what it leaves. Other text lists the moves that contain it.
In a sum, begin with the component's number to choose among them: `2: take 3`.
  hint   say how you stand, and a best move
  more   list the next moves
  undo   take back your last move
  swap   change sides: I move from here
  quit   stop playing
";

fn play(call: Call, game: &Boxed<Game>) -> Result<()> {
    let convention = game.convention();
    let last = if convention == Convention::Misere { "loses" } else { "wins" };
    call.host.write(&format!("You move first. Whoever moves last {last}.\n"))?;
    Match { engine: call.engine, host: call.host, convention, earlier: Vec::new() }.run(game.sum.clone())
}

struct Match<'a> {
    engine: &'a mut Engine,
    host: &'a Host,
    convention: Convention,
    /// The positions in which the user has moved, oldest first.
    earlier: Vec<Sum>,
}

/// How the user's turn ends.
enum Turn {
    /// The reply is to be made in this position.
    Leave(Sum),
    GoBack(Sum),
    Quit,
}

impl Match<'_> {
    fn run(&mut self, mut position: Sum) -> Result<()> {
        loop {
            let menu = Menu::of(self.engine, &position)?;
            if menu.is_empty() {
                return self.finish(true);
            }
            position = match self.turn(&position, &menu)? {
                Turn::Quit => return Ok(()),
                Turn::GoBack(earlier) => earlier,
                Turn::Leave(left) => {
                    self.earlier.push(position);
                    let Some((_, reply)) = self.best_move(&left)? else { return self.finish(false) };
                    self.make("I play", &left, &reply)?
                }
            };
        }
    }

    fn finish(&self, user_is_stuck: bool) -> Result<()> {
        let stuck = if user_is_stuck { "You have" } else { "I have" };
        let user_wins = user_is_stuck == (self.convention == Convention::Misere);
        self.host.write(&format!("{stuck} no move. {}\n", if user_wins { "You win!" } else { "I win." }))
    }

    fn turn(&mut self, position: &Sum, menu: &Menu) -> Result<Turn> {
        let mut page = 0;
        let mut said = format!("\nPosition: {}\n{}", abridged(position), menu.page(self.engine, page)?);
        loop {
            self.host.write(&format!("{said}Your move (or hint, undo, help, quit):\n"))?;
            let Some(line) = self.next_line()? else { return Ok(Turn::Quit) };
            said = match line.as_str() {
                "quit" | "q" | ":quit" | ":q" => return Ok(Turn::Quit),
                "help" | "?" => INSTRUCTIONS.to_owned(),
                "hint" => self.hint(position, menu)?,
                "swap" => return Ok(Turn::Leave(position.clone())),
                "undo" => match self.earlier.pop() {
                    Some(earlier) => return Ok(Turn::GoBack(earlier)),
                    None => "There is nothing to undo.\n".to_owned(),
                },
                "more" => {
                    page = if menu.goes_beyond(self.engine, page)? { page + 1 } else { 0 };
                    menu.page(self.engine, page)?
                }
                text => match menu.choose(self.engine, text)? {
                    Choice::Move(chosen) => return self.make("You play", position, &chosen).map(Turn::Leave),
                    Choice::Unclear(reply) => reply,
                },
            };
        }
    }

    /// The next line that is not blank. `None` at the end of the input.
    fn next_line(&self) -> Result<Option<String>> {
        self.host.read(|input| {
            while !input.at_end()? {
                let line = input.line()?;
                if !line.trim().is_empty() {
                    return Ok(Some(line.trim().to_owned()));
                }
            }
            Ok(None)
        })
    }

    fn make(&mut self, who_plays: &str, position: &Sum, made: &Move) -> Result<Sum> {
        let place = if position.len() > 1 { format!(" in {}", abridged(&made.from)) } else { String::new() };
        self.host.write(&format!("{who_plays}{place}: {}\n", menu::describe(self.engine, made)?))?;
        position.replaced(made.index, &made.to)
    }

    fn hint(&mut self, position: &Sum, menu: &Menu) -> Result<String> {
        let (outlook, best) = match self.best_move(position)? {
            Some((Outcome::Win, best)) => ("You can win", best),
            Some((Outcome::Draw, best)) => ("You can draw, but not win", best),
            _ => return Ok("Every move loses against perfect play. Try `undo` or `swap`.\n".to_owned()),
        };
        Ok(format!("{outlook}. Play {}{}\n", menu.prefix(&best), menu::describe(self.engine, &best)?))
    }

    /// The outcome, and a move that is no worse than any other. `None` if there is no move.
    fn best_move(&mut self, position: &Sum) -> Result<Option<(Outcome, Move)>> {
        let convention = self.convention;
        let outcome = self.engine.outcome_under(convention, position)?;
        let best = match outcome {
            Outcome::Win => self.engine.winning_move_under(convention, position)?,
            Outcome::Loss => menu::first_move(self.engine, position, |_, _| Ok(true))?,
            Outcome::Draw => menu::first_move(self.engine, position, |engine, made| {
                Ok(engine.outcome_under(convention, &position.replaced(made.index, &made.to)?)?
                    == Outcome::Draw)
            })?,
        };
        Ok(best.map(|best| (outcome, best)))
    }
}
