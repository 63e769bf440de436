//! Winning moves under misère play.

use super::{FIRST_TURN, Tame};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{Component, Convention, Outcome, Sum};
use crate::engine::solve::moves::{MOVES_TRIED_IN_ORDER, Move};

/// A won sum whose moves are being tried.
struct Won<'a> {
    sum: &'a Sum,
    /// If the sum is tame, a move is judged without a look at the other components.
    tame: Option<Tame>,
}

impl Engine {
    pub(in crate::engine) fn misere_winning_moves(&mut self, sum: &Sum) -> Result<Vec<Move>> {
        let Some(won) = Won::new(self, sum)? else { return Ok(Vec::new()) };
        self.moves_by_component(sum, |engine, index, from| match won.nim_target(engine, index, from)? {
            Some(size) => Ok(engine.nim_move(from, size)?.into_iter().collect()),
            None => engine.moves_where(from, &mut |engine, to| won.wins(engine, index, from, to)),
        })
    }

    pub(in crate::engine) fn misere_winning_move(&mut self, sum: &Sum) -> Result<Option<Move>> {
        let Some(won) = Won::new(self, sum)? else { return Ok(None) };
        let mut tries_left = if self.settings.plain { u64::MAX } else { MOVES_TRIED_IN_ORDER };
        let (mut failure, mut tried) = (None, hashbrown::HashSet::new());
        for copies in sum.copies().filter(|copies| tried.insert(copies.component)) {
            match won.move_in(self, copies.index, copies.component, &mut tries_left) {
                Ok(Some(found)) => return Ok(Some(Move { index: copies.index, ..found })),
                Ok(None) => {}
                // A component with too many moves to try them all may have none that wins.
                Err(error) if error.is_too_large() && tries_left == 0 => failure = Some(error),
                Err(error) => return Err(error),
            }
        }
        if self.sum_has_moves(sum)? {
            Err(failure.unwrap_or_else(|| self.no_move_wins(sum)))
        } else {
            Ok(None)
        }
    }

    fn tame_position(&mut self, sum: &Sum) -> Result<Option<Tame>> {
        let parts = self.queried_parts(sum)?;
        self.tame_sum(&parts)
    }
}

impl Won<'_> {
    fn new<'a>(engine: &mut Engine, sum: &'a Sum) -> Result<Option<Won<'a>>> {
        if engine.outcome_under(Convention::Misere, sum)? != Outcome::Win {
            return Ok(None);
        }
        // The forms of a large tame sum are known by now; those that are not may be out of reach.
        let budget = FIRST_TURN * sum.copies().count() as u64;
        let tame = match sum.single().is_some() || sum.may_loop() {
            true => None,
            false => limits::attempt(budget, || engine.tame_position(sum))?.flatten(),
        };
        Ok(Some(Won { sum, tame }))
    }

    fn move_in(
        &self,
        engine: &mut Engine,
        index: u64,
        from: &Component,
        tries_left: &mut u64,
    ) -> Result<Option<Move>> {
        if let Some(size) = self.nim_target(engine, index, from)? {
            return engine.nim_move(from, size);
        }
        let wins = &mut |engine: &mut Engine, to: &Sum| self.wins(engine, index, from, to);
        match engine.first_move(from, None, tries_left, wins)? {
            None if *tries_left == 0 => engine.focused_move(from, 0, wins),
            found => Ok(found),
        }
    }

    fn wins(&self, engine: &mut Engine, index: u64, from: &Component, to: &Sum) -> Result<bool> {
        if let Some(rest) = self.tame_rest(engine, from)?
            && let Some(to) = engine.tame_position(to)?
        {
            return Ok(rest.plus(to, 1).misere_value() == 0);
        }
        Ok(engine.outcome_under(Convention::Misere, &self.sum.replaced(index, to)?)? == Outcome::Loss)
    }

    fn tame_rest(&self, engine: &mut Engine, from: &Component) -> Result<Option<Tame>> {
        let Some(total) = self.tame else { return Ok(None) };
        Ok(engine.tame_position(&from.clone().into())?.map(|part| total.minus(part)))
    }

    /// If `from` is a Nim heap, the only size at which it leaves a loss: the misère value of the rest.
    fn nim_target(&self, engine: &mut Engine, index: u64, from: &Component) -> Result<Option<u64>> {
        let Some(size) = from
            .nim_heap()
            .filter(|_| !engine.settings.plain && (self.tame.is_some() || !self.sum.may_loop()))
        else {
            return Ok(None);
        };
        match self.tame_rest(engine, from)? {
            Some(rest) => Ok(Some(rest.misere_value())),
            None if size <= super::GREATEST_SEARCHED_HEAP => Ok(None),
            None => engine.misere_value(&self.sum.replaced(index, &Sum::default())?).map(Some),
        }
    }
}
