//! What generated code calls while it fills a table.

use std::ptr::NonNull;

use super::natives::{Lent, typed};
use super::{Definition, Game};
use crate::engine::table::{Layout, Run};
use crate::engine::{RulesetId, Table};
use crate::error::Result;
use crate::runtime::{Boxed, Call, Native, Word, native};

/// The address of the [`Layout`] of a ruleset's values.
pub const LAYOUT: Native = native!(layout(@call, ruleset));
/// The value plus 1, or 0 if the engine has yet to find it.
pub const FOREIGN_POSITION: Native = native!(foreign_position(@call, definition, words));
pub const FOREIGN_GAME: Native = native!(foreign_game(@call, game));

/// `sizes` has the number of forms, and above 32 bits the number of other words.
pub const OPEN_LINE: Native = native!(open_line(table, number, words, sizes, count));
/// Gives [`NO_TURN`] at the end.
pub const NEXT_TURN: Native = native!(next_turn(table));
pub const NO_TURN: i64 = i64::MIN;
pub const RECORD: Native = native!(record(table, value));
pub const SWEPT_MEX: Native = native!(swept_mex(table));

/// Gives -1 if the loop should simply be run.
pub const KNOWN_TURNS: Native = native!(known_turns(table, number, count));
pub const ADD_AMOUNT: Native = native!(add_amount(table, number, turn, amount));
pub const MARK_AMOUNTS: Native = native!(mark_amounts(table, number, count, heap, guarded));

/// Takes the first and last keys of one part, then of the other.
pub const MARK_SPLITS: Native = native!(mark_splits(table, keys, count));

fn layout(call: Call, ruleset: i64) -> i64 {
    std::ptr::from_ref(call.engine.layout(RulesetId(ruleset as u32)).unwrap_or(Layout::EMPTY)) as i64
}

fn as_cell(value: Option<u64>) -> i64 {
    value.map_or(0, |value| (value as i64).wrapping_add(1))
}

fn foreign_position(call: Call, definition: &Definition, words: NonNull<Word>) -> Result<i64> {
    let position = definition.existing(call.engine, &typed(definition, words))?;
    Ok(as_cell(call.engine.foreign_value(position)))
}

fn foreign_game(call: Call, game: &Boxed<Game>) -> Result<i64> {
    Ok(as_cell(game.summand()?.copies().try_fold(0, |total, copies| {
        Some(total ^ (call.engine.foreign_value(copies.component.clone())? * (copies.count & 1)))
    })))
}

fn open_line(Lent(table): Lent<Table>, number: i64, words: NonNull<i64>, sizes: i64, count: i64) -> bool {
    let (forms, others) = (sizes as u32 as usize, (sizes >> 32) as usize);
    // SAFETY: generated code wrote two words for each form, and then the others.
    let (forms, others) =
        unsafe { std::slice::from_raw_parts(words.as_ptr(), 2 * forms + others) }.split_at(2 * forms);
    table.open_line(number as usize, forms.as_chunks().0, others, count)
}

fn next_turn(Lent(table): Lent<Table>) -> i64 {
    table.next_turn().unwrap_or(NO_TURN)
}

fn record(Lent(table): Lent<Table>, value: i64) -> Result<()> {
    table.lines.record(value as u64)
}

fn swept_mex(Lent(table): Lent<Table>) -> i64 {
    table.swept_mex() as i64
}

fn known_turns(Lent(table): Lent<Table>, number: i64, count: i64) -> i64 {
    table.known_turns(number as usize, count as u64).map_or(-1, |turns| turns as i64)
}

fn add_amount(Lent(table): Lent<Table>, number: i64, turn: i64, amount: i64) -> Result<()> {
    table.add_amount(number as usize, turn as u64, amount)
}

fn mark_amounts(Lent(table): Lent<Table>, number: i64, count: i64, heap: i64, guarded: bool) -> Result<bool> {
    table.mark_amounts(number as usize, count as u64, heap as usize, guarded)
}

fn mark_splits(Lent(table): Lent<Table>, keys: NonNull<Word>, count: i64) -> Result<bool> {
    let axes = table.cells.extents().len();
    // SAFETY: generated code wrote four keys.
    let keys = unsafe { std::slice::from_raw_parts(keys.as_ptr(), 4 * axes) };
    let key = |which: usize| &keys[which * axes..][..axes];
    table.mark_splits(
        [Run { first: key(0), last: key(1) }, Run { first: key(2), last: key(3) }],
        count as usize,
    )
}
