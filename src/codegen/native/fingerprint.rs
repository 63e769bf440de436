//! What names a ruleset in the cache: its text, the values that the text reads, and the form of its keys.

use sha2::{Digest, Sha256};

use super::Compiler;
use crate::base::error::Result;
use crate::base::source::Span;
use crate::engine::Fingerprint;
use crate::ir::{GameId, Library, Reach};
use crate::runtime::{Value, keys};

impl Compiler {
    pub fn reach(&self, game: GameId) -> Option<Reach> {
        let holds = |span: Span| self.host.sources.borrow().file(span.file).in_library;
        self.program.borrow().reach(game, &Library { records: Library::RECORDS, holds: &holds })
    }

    /// `None` if its positions, or a `let` that it reads, hold games: their keys mean nothing in another run.
    pub(super) fn fingerprint_ruleset(
        &self,
        game: GameId,
        constants: &[Value],
    ) -> Result<Option<Fingerprint>> {
        let is_constant: Vec<u8> =
            self.definition(game).constant.iter().map(|&constant| u8::from(constant)).collect();
        let program = self.program.borrow();
        let has_plain_keys =
            program.game(game).parameters.iter().all(|parameter| !parameter.ty.holds_games());
        let Some(reach) = self.reach(game).filter(|_| has_plain_keys) else { return Ok(None) };
        let lasting = |&id| {
            let global = program.global(id);
            self.globals.value(id).filter(|_| !global.mutable && !global.ty.holds_games())
        };
        let Some(lets) = reach.globals.iter().map(lasting).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let mut hasher = Sha256::new();
        [&[keys::FORMAT][..], &reach.digest, &is_constant].into_iter().for_each(|bytes| hasher.update(bytes));
        for value in constants.iter().chain(&lets) {
            let mut words = Vec::new();
            self.host.keys.pack(value.view(), &mut words)?;
            hasher.update((words.len() as u64).to_le_bytes());
            hasher.update(bytemuck::cast_slice::<u64, u8>(&words));
        }
        let has_claims =
            |id: &GameId| !program.game(*id).claims.is_empty() || program.game(*id).simplify.is_some();
        let trusts_format_1 =
            !reach.is_suspect_in_format_1(&program, |id| self.definition(id).constant.to_vec());
        let claims = reach.games.into_iter().filter(has_claims).filter_map(|id| Some(self.reach(id)?.digest));
        Ok(Some(Fingerprint { digest: hasher.finalize().into(), claims: claims.collect(), trusts_format_1 }))
    }
}
