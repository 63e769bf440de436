//! How long play lasts: Steinhaus's remoteness and Conway's suspense.

use crate::base::error::Result;
use crate::engine::Engine;
use crate::engine::game::{Asked, Component, Convention, Options, Pace, Sum};
use crate::engine::solve::fold::{Fold, Kind};

impl Engine {
    /// The number of moves that are left. `None` if play goes on for ever.
    pub fn length(&mut self, pace: Pace, convention: Convention, sum: &Sum) -> Result<Option<u64>> {
        sum.refuse_outright_wins("the length of play")?;
        self.audit(sum, Asked::Length(pace, convention))?;
        let parts = self.queried_parts(sum)?;
        if (pace, convention, self.settings.plain) == (Pace::Remoteness, Convention::Normal, false)
            && let Some(length) = remoteness_of_nim(&parts)
        {
            return Ok(Some(length));
        }
        if let ((Pace::Suspense, Convention::Normal, false), [(lone, 1)]) =
            ((pace, convention, self.settings.plain), &parts[..])
            && let Some(size) = lone.nim_heap()
        {
            // The only move that wins takes it all.
            return Ok(Some(size.min(1)));
        }
        let whole = self.joined(&parts, Engine::whole)?;
        if parts.iter().any(|(part, _)| part.outline().may_loop) {
            return self.loopy_length(pace, convention, &whole);
        }
        self.fold(&mut Length { pace, convention }, &whole).map(Some)
    }
}

/// The loser of Nim can make every move take one token, so only the first winning move takes more
/// (Boros, Gurvich, Makino and Vyalyi).
fn remoteness_of_nim(parts: &[(Component, u64)]) -> Option<u64> {
    let (mut tokens, mut value) = (0u128, 0);
    for (part, count) in parts {
        let size = part.nim_heap()?;
        tokens = tokens.checked_add(u128::from(size) * u128::from(*count))?;
        value ^= size * (count & 1);
    }
    let taken = parts.iter().map(|(part, _)| part.key[0].saturating_sub(part.key[0] ^ value)).max();
    i64::try_from(tokens - u128::from(taken.unwrap_or(0).saturating_sub(1))).ok().map(|length| length as u64)
}

struct Length {
    pace: Pace,
    convention: Convention,
}

impl Fold for Length {
    #[inline]
    fn kind(&self) -> Kind {
        Kind::Quantity(crate::engine::game::Quantity::Length(self.pace, self.convention))
    }

    fn expand(&mut self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        engine.expand_joined(position, out, Engine::whole)
    }

    #[inline]
    fn decided_by(&self, option: u64) -> Option<u64> {
        let is_quickest_win = option <= 1 && self.convention.loses_after(option);
        (self.pace == Pace::Remoteness && is_quickest_win).then_some(option + 1)
    }

    fn combine(&mut self, _: &mut Engine, lengths: &mut [u64], _: &Options, _: usize) -> Result<u64> {
        let all = lengths.iter().copied();
        let lost = all.clone().filter(|&length| self.convention.loses_after(length));
        let best = match self.pace {
            Pace::Remoteness => lost.min().or_else(|| all.max()),
            Pace::Suspense => lost.max().or_else(|| all.min()),
        };
        Ok(best.map_or(0, |length| length + 1))
    }
}
