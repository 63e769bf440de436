//! Conway's compounds in which one turn may move in several games (On Numbers and Games, chapter 14).

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{Convention, Outcome, Pace, Sum};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compound {
    /// A turn moves in any of the games, and in one at least.
    Selective,
    /// A turn moves in every game. Play ends when one of them does.
    Conjunctive,
    /// A turn moves in every game that has not ended.
    Continued,
}

impl Engine {
    pub fn compound_outcome(
        &mut self,
        compound: Compound,
        convention: Convention,
        games: &[Sum],
    ) -> Result<Outcome> {
        games.iter().try_for_each(|game| game.refuse_outright_wins("a compound"))?;
        let Some(pace) = compound.pace() else { return self.selective_outcome(convention, games) };
        let mut lengths = Vec::new();
        for game in games {
            limits::spend(16)?;
            lengths.push(self.compound_length(pace, convention, game)?.unwrap_or(u64::MAX));
        }
        let deciding = if pace == Pace::Remoteness { lengths.iter().min() } else { lengths.iter().max() };
        Ok(match deciding.copied().unwrap_or(0) {
            u64::MAX => Outcome::Draw,
            length if convention.loses_after(length) => Outcome::Loss,
            _ => Outcome::Win,
        })
    }

    /// The games after a winning turn, if there is one.
    pub fn compound_move(
        &mut self,
        compound: Compound,
        convention: Convention,
        games: &[Sum],
    ) -> Result<Option<Vec<Sum>>> {
        let live = self.live_games(games)?;
        let has_ended = live.is_empty() || (compound == Compound::Conjunctive && live.len() < games.len());
        if has_ended || self.compound_outcome(compound, convention, games)? != Outcome::Win {
            return Ok(None);
        }
        limits::reserve(2 * size_of_val(games) as u64)?;
        let mut after = games.to_vec();
        match compound.pace() {
            Some(pace) => {
                for index in live {
                    after[index] = self.paced_option(pace, convention, &games[index])?;
                }
            }
            None => self.selective_turn(convention, &live, &mut after)?,
        }
        Ok(Some(after))
    }

    fn compound_length(&mut self, pace: Pace, convention: Convention, game: &Sum) -> Result<Option<u64>> {
        match self.length(pace, convention, game)? {
            None if pace == Pace::Suspense => Err(Error::new(
                "a continued compound is decided by suspense, and one of these games can be kept going for ever",
            )),
            length => Ok(length),
        }
    }

    /// The first option that keeps to the game's length: one move shorter, or again a draw.
    fn paced_option(&mut self, pace: Pace, convention: Convention, game: &Sum) -> Result<Sum> {
        let wanted = self.length(pace, convention, game)?.map(|length| length - 1);
        for made in self.moves(game)? {
            let option = game.replaced(made.index, &made.to)?;
            if self.length(pace, convention, &option)? == wanted {
                return Ok(option);
            }
        }
        Err(self.no_move_wins(game))
    }

    /// The indices of the games that have a move.
    fn live_games(&mut self, games: &[Sum]) -> Result<Vec<usize>> {
        let mut live = Vec::new();
        for (index, game) in games.iter().enumerate() {
            if self.sum_has_moves(game)? {
                live.push(index);
            }
        }
        Ok(live)
    }

    /// Lost if every game is. The convention matters only when at most one game is left.
    fn selective_outcome(&mut self, convention: Convention, games: &[Sum]) -> Result<Outcome> {
        if convention == Convention::Misere {
            games
                .iter()
                .flat_map(Sum::copies)
                .try_for_each(|copies| super::loopy::must_end(copies.component))?;
            match self.live_games(games)?[..] {
                [] => return Ok(Outcome::Win),
                [only] => return self.outcome_under(convention, &games[only]),
                _ => {}
            }
        }
        let outcomes = games
            .iter()
            .map(|game| limits::spend(16).and_then(|()| self.outcome(game)))
            .collect::<Result<Vec<_>>>()?;
        Ok([Outcome::Draw, Outcome::Win]
            .into_iter()
            .find(|any| outcomes.contains(any))
            .unwrap_or(Outcome::Loss))
    }

    /// Makes a winning move in every game that has one.
    fn selective_turn(&mut self, convention: Convention, live: &[usize], games: &mut [Sum]) -> Result<()> {
        let before = games.to_vec();
        for &index in live {
            games[index] = self.after_winning_move(Convention::Normal, &before[index])?;
        }
        if convention == Convention::Misere {
            // A game that is left alone must be lost under misère play instead.
            let left = self.live_games(games)?;
            if left.len() <= 1 {
                let last = left.first().copied().unwrap_or(live[0]);
                games[last] = self.after_winning_move(convention, &before[last])?;
            }
        }
        Ok(())
    }

    /// The game as it is, if it has no winning move.
    fn after_winning_move(&mut self, convention: Convention, game: &Sum) -> Result<Sum> {
        match self.winning_move_under(convention, game)? {
            Some(made) => game.replaced(made.index, &made.to),
            None => Ok(game.clone()),
        }
    }
}

impl Compound {
    /// The length that decides it, if one does.
    fn pace(self) -> Option<Pace> {
        match self {
            Compound::Selective => None,
            Compound::Conjunctive => Some(Pace::Remoteness),
            Compound::Continued => Some(Pace::Suspense),
        }
    }
}
