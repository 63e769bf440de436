//! Misère play, in which the last player to move loses.

mod moves;
mod search;
mod tame;

use tame::Tame;

use super::{Component, Engine, Outcome, Sum};
use crate::error::Result;

impl Engine {
    pub(super) fn misere_value(&mut self, sum: &Sum) -> Result<u64> {
        let parts = self.queried_parts(sum)?;
        if let Some(tame) = self.known_tame(&parts) {
            return Ok(tame.misere_value());
        }
        let whole = self.joined(&parts, Engine::whole)?;
        self.fold(&mut search::Value, &whole)
    }

    pub(super) fn misere_outcome(&mut self, sum: &Sum) -> Result<Outcome> {
        let parts = self.queried_parts(sum)?;
        let wins = if self.settings.plain || self.known_tame(&parts).is_some() {
            self.misere_value(sum)?
        } else {
            let whole = self.joined(&parts, Engine::whole)?;
            self.fold(&mut search::Wins, &whole)?
        };
        Ok(if wins == 0 { Outcome::Loss } else { Outcome::Win })
    }

    /// The sum as a tame game, if it is known to be one without any search.
    fn known_tame(&self, parts: &[(Component, u64)]) -> Option<Tame> {
        let add =
            |sum: Tame, (part, count): &(Component, u64)| Some(sum.plus(Tame::nim(part.nim_heap()?), *count));
        parts.iter().try_fold(Tame::default(), add).filter(|_| !self.settings.plain)
    }
}
