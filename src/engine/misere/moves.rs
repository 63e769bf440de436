//! Winning moves under misère play.

use super::Tame;
use crate::engine::moves::{MOVES_TRIED_IN_ORDER, no_move_wins};
use crate::engine::{Component, Engine, Move, Outcome, Sum};
use crate::error::Result;

impl Engine {
    pub(in crate::engine) fn misere_winning_moves(&mut self, sum: &Sum) -> Result<Vec<Move>> {
        if self.misere_outcome(sum)? != Outcome::Win {
            return Ok(Vec::new());
        }
        let total = self.tame_total(sum)?;
        self.moves_by_component(sum, |engine, index, from| {
            match engine.nim_target(sum, total, index, from)? {
                Some(size) => Ok(engine.nim_move(from, size)?.into_iter().collect()),
                None => engine.moves_where(from, &mut |engine, to| engine.leaves_a_loss(sum, index, to)),
            }
        })
    }

    pub(in crate::engine) fn misere_winning_move(&mut self, sum: &Sum) -> Result<Option<Move>> {
        if self.misere_outcome(sum)? != Outcome::Win {
            return Ok(None);
        }
        let total = self.tame_total(sum)?;
        let mut tries_left = if self.settings.plain { u64::MAX } else { MOVES_TRIED_IN_ORDER };
        let (mut failure, mut tried) = (None, hashbrown::HashSet::new());
        for copies in sum.copies().filter(|copies| tried.insert(copies.component)) {
            let (from, index) = (copies.component, copies.index);
            let wins = &mut |engine: &mut Engine, to: &Sum| engine.leaves_a_loss(sum, index, to);
            let found = match self.nim_target(sum, total, index, from)? {
                Some(size) => self.nim_move(from, size)?,
                None => match self.first_move(from, None, &mut tries_left, wins)? {
                    None if tries_left == 0 => self.focused_move(from, 0, wins).unwrap_or_else(|error| {
                        failure = Some(error);
                        None
                    }),
                    found => found,
                },
            };
            if let Some(found) = found {
                return Ok(Some(Move { index, ..found }));
            }
            if let Some(error) = failure.take_if(|error| error.kind != crate::error::ErrorKind::Limit) {
                return Err(error);
            }
        }
        for copies in sum.copies() {
            if self.has_moves(copies.component)? {
                return Err(failure.unwrap_or_else(no_move_wins));
            }
        }
        Ok(None)
    }

    fn leaves_a_loss(&mut self, sum: &Sum, index: u64, to: &Sum) -> Result<bool> {
        Ok(self.misere_outcome(&sum.replaced(index, to)?)? == Outcome::Loss)
    }

    fn tame_total(&mut self, sum: &Sum) -> Result<Option<Tame>> {
        let parts = self.queried_parts(sum)?;
        Ok(self.known_tame(&parts))
    }

    /// If `from` is a Nim heap, the only size at which it leaves a loss: the misère value of the rest.
    fn nim_target(
        &mut self,
        sum: &Sum,
        total: Option<Tame>,
        index: u64,
        from: &Component,
    ) -> Result<Option<u64>> {
        let Some(size) = from.nim_heap().filter(|_| !self.settings.plain) else { return Ok(None) };
        match total.filter(|_| !self.simplifies(from)) {
            Some(total) => Ok(Some(total.minus(Tame::nim(size)).misere_value())),
            None => self.misere_value(&sum.replaced(index, &Sum::default())?).map(Some),
        }
    }
}
