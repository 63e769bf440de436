//! Claims: using them, and testing them first.

use super::{ClaimKind, Component, Engine, Method};
use crate::error::{Error, Result};

impl Engine {
    /// Call with each position that a question is asked of, before its claims or `simplify` are used.
    #[inline]
    pub(super) fn test_claims(&mut self, _queried: &Component) -> Result<()> {
        Ok(())
    }

    /// What a `known` line says of `position`: its value, or 1 if it is lost and 0 if not.
    #[inline]
    pub(super) fn claimed(&mut self, position: &Component, kind: ClaimKind) -> Result<Option<u64>> {
        if self.settings.plain || !position.outline().has_claim(kind) {
            return Ok(None);
        }
        let Some(claimed) = position.rules().claim(self, position, kind)? else { return Ok(None) };
        self.note(position, Method::Claim);
        let negative = |_| {
            let message = format!("this gives {} the value {}", position.brief(), claimed.result);
            Error::new(message)
                .at(position.outline().claims[claimed.line].1)
                .hint("a Grundy value is never negative")
        };
        u64::try_from(claimed.result).map(Some).map_err(negative)
    }
}
