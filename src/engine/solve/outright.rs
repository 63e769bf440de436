//! Positions in which a move wins at once, and those in which one has been made.
//!
//! They have no value, and no search meets one, since rules leave them out of their options. Questions
//! about them are settled here.

use super::moves::Move;
use crate::base::error::{Error, Result};
use crate::engine::Engine;
use crate::engine::game::{Component, Ending, Sum};

impl Engine {
    #[inline]
    pub fn ending(&mut self, sum: &Sum) -> Result<Ending> {
        if !self.knows_outright_wins {
            return Ok(Ending::Open);
        }
        sum.copies()
            .try_fold(Ending::Open, |ending, copies| Ok(ending.max(self.ending_of(copies.component)?)))
    }

    fn ending_of(&mut self, position: &Component) -> Result<Ending> {
        if position.outline().may_win_outright {
            position.rules().ending(self, position)
        } else {
            Ok(Ending::Open)
        }
    }

    /// The winning moves of a sum that offers a win: those, and any that withdraw the offer and still win.
    pub(in crate::engine) fn winning_moves_when_offered(&mut self, sum: &Sum) -> Result<Vec<Move>> {
        self.moves_by_component(sum, |engine, index, from| {
            let rest = sum.replaced(index, &Sum::default())?;
            let others_offer = engine.ending(&rest)? == Ending::Offered;
            engine.moves_where(from, &mut |engine, to| match engine.ending(to)? {
                Ending::Open if !others_offer => {
                    Ok(engine.outcome(&sum.replaced(index, to)?)? == crate::engine::game::Outcome::Loss)
                }
                ending => Ok(ending == Ending::Over),
            })
        })
    }

    /// The first move that wins at once.
    pub(in crate::engine) fn outright_win(&mut self, sum: &Sum, mut tries_left: u64) -> Result<Option<Move>> {
        let ends = &mut |engine: &mut Engine, to: &Sum| Ok(engine.ending(to)? == Ending::Over);
        for copies in sum.copies() {
            if self.ending_of(copies.component)? == Ending::Offered {
                let found = match self.first_move(copies.component, None, &mut tries_left, ends)? {
                    None => self.focused_move(copies.component, 0, ends)?,
                    found => found,
                };
                return Ok(found.map(|found| Move { index: copies.index, ..found }));
            }
        }
        Ok(None)
    }
}

impl Sum {
    /// Fails if play may reach a move that wins at once. `question` names what has no meaning then.
    pub fn refuse_outright_wins(&self, question: &str) -> Result<()> {
        let Some(copies) = self.copies().find(|copies| copies.component.outline().may_win_outright) else {
            return Ok(());
        };
        let position = copies.component.brief();
        Err(Error::new(format!("{question} is not defined for {position}, where a move may win at once"))
            .hint("write the whole position as one game, in which the winning move leads to `*0`"))
    }
}
