//! What a `Game` at the top level prints: who wins, why, and how.

use crate::engine::{Engine, Move, Sum};
use crate::error::Result;

/// A sum with more terms than this has only its first ones listed.
const MOST_TERMS_LISTED: usize = 12;

pub fn describe(
    engine: &mut Engine,
    sum: &Sum,
    label: fn(&mut Engine, &Move) -> Result<String>,
) -> Result<String> {
    let value = engine.value(sum)?;
    let outcome = if value == 0 { "loses" } else { "wins" };
    let mut text = format!("The player to move {outcome}: the value is {value}.\n");
    if sum.len() > 1 {
        for copies in sum.copies().take(MOST_TERMS_LISTED) {
            let value = engine.component_value(copies.component)?;
            text += &format!("  {} has value {value}\n", copies.component.brief());
        }
    }
    if let Some(made) = engine.winning_move(sum)? {
        text += &format!("A winning move: {}\n", label(engine, &made)?);
    }
    Ok(text)
}
