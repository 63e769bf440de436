//! What generated code calls while it fills a table.

use std::ptr::NonNull;

use super::natives::{Lent, typed};
use super::{Definition, Game};
use crate::engine::table::{Layout, Run, Step, Successors, Turns, fetch_list};
use crate::engine::{RulesetId, Table};
use crate::error::Result;
use crate::runtime::{Boxed, Call, List, Native, Word, native};

/// The address of the [`Layout`] of a ruleset's values.
pub const LAYOUT: Native = native!(layout(@call, ruleset));
/// The value plus 1, or 0 if the engine has yet to find it.
pub const FOREIGN_POSITION: Native = native!(foreign_position(@call, definition, words));
pub const FOREIGN_GAME: Native = native!(foreign_game(@call, game));
/// Gives a [`Crowded`](crate::engine::table::Crowded).
pub const CROWDED: Native = native!(crowded(table, depth));
/// Starts to fetch the object at this index of a list, if there is one.
pub const FETCH_ITEM: Native = native!(fetch_item(list, index));
/// The same for a list of lists of Ints. True if the rule should stop for an agenda.
pub const FETCH_SUCCESSORS: Native = native!(fetch_successors(table, list, index));

// These three give a `Step`: the number of a turn that the rule has to run, or one of the two below.
/// `sizes` has the number of forms, and above 32 bits the number of other words.
pub const OPEN_LINE: Native = native!(open_line(table, number, words, sizes, count));
/// Takes the value of each of the turn's moves, or -1.
pub const END_TURN: Native = native!(end_turn(table, values, moves));
/// Bit 0 of `flags` is set if the move is guarded, and bit 1 if the rule has just run the new turns. The options
/// are in the table of the ruleset `source`.
pub const MARK_AMOUNTS: Native = native!(mark_amounts(@call, table, number, count, heap, flags, source));
pub const SWEPT: i64 = i64::MIN + 1;
const DECLINED: i64 = i64::MIN;

pub const OWN_TABLE: i64 = -1;
pub const ADD_AMOUNT: Native = native!(add_amount(table, number, turn, amount));
pub const SWEPT_MEX: Native = native!(swept_mex(table));

/// Takes the first and last keys of one part, then of the other, and the value of the parts that are the
/// same in every turn.
pub const MARK_SPLITS: Native = native!(mark_splits(table, keys, count, rest));

fn layout(call: Call, ruleset: i64) -> i64 {
    std::ptr::from_ref(
        call.engine.table_of(RulesetId(ruleset as u32)).map_or(Layout::EMPTY, |table| &table.cells.layout),
    ) as i64
}

fn crowded(Lent(table): Lent<Table>, depth: i64) -> i64 {
    table.crowded(depth as u64) as i64
}

fn fetch_item(list: &List, index: i64) {
    if let Some(&object) = list.words().and_then(|words| words.get(index as usize)) {
        fetch_list(object as *const u8);
    }
}

fn fetch_successors(Lent(table): Lent<Table>, list: &List, index: i64) -> Result<bool> {
    fetch_item(list, index);
    let words = list.words().unwrap_or_default();
    // SAFETY: each word is one reference to a list, and so is a `List`.
    table.consider(unsafe { std::slice::from_raw_parts(words.as_ptr().cast::<List>(), words.len()) })
}

impl Successors for List {
    fn address(&self) -> *const u8 {
        List::address(self) as *const u8
    }

    #[inline]
    fn vertices(&self) -> &[u64] {
        self.words().unwrap_or_default()
    }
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

fn open_line(Lent(table): Lent<Table>, number: i64, words: NonNull<i64>, sizes: i64, count: i64) -> i64 {
    let (forms, others) = (sizes as u32 as usize, (sizes >> 32) as usize);
    // SAFETY: generated code wrote two words for each form, and then the others.
    let (forms, others) =
        unsafe { std::slice::from_raw_parts(words.as_ptr(), 2 * forms + others) }.split_at(2 * forms);
    as_word(table.open_line(number as usize, forms.as_chunks().0, others, count))
}

fn end_turn(Lent(table): Lent<Table>, values: NonNull<Word>, moves: i64) -> Result<i64> {
    // SAFETY: generated code wrote a word for each move.
    table.end_turn(unsafe { std::slice::from_raw_parts(values.as_ptr(), moves as usize) }).map(as_word)
}

#[inline]
fn as_word(step: Step) -> i64 {
    match step {
        Step::Run(turn) => turn,
        Step::Swept => SWEPT,
        Step::Declined => DECLINED,
    }
}

fn swept_mex(Lent(table): Lent<Table>) -> i64 {
    table.swept_mex() as i64
}

fn add_amount(Lent(table): Lent<Table>, number: i64, turn: i64, amount: i64) -> Result<()> {
    table.add_amount(number as usize, turn as u64, amount)
}

#[inline]
fn mark_amounts(
    call: Call,
    Lent(table): Lent<Table>,
    number: i64,
    count: i64,
    heap: i64,
    flags: i64,
    source: i64,
) -> Result<i64> {
    let foreign = (source != OWN_TABLE).then(|| call.engine.table_of(RulesetId(source as u32)));
    if let Some(None) = foreign {
        return Ok(DECLINED);
    }
    let turns = Turns { count: count as u64, guarded: flags & 1 != 0, caught_up: flags & 2 != 0 };
    table.mark_amounts(number as usize, turns, heap as usize, foreign.flatten()).map(as_word)
}

fn mark_splits(Lent(table): Lent<Table>, keys: NonNull<Word>, count: i64, rest: i64) -> Result<bool> {
    let axes = table.cells.extents().len();
    // SAFETY: generated code wrote four keys.
    let keys = unsafe { std::slice::from_raw_parts(keys.as_ptr(), 4 * axes) };
    let key = |which: usize| &keys[which * axes..][..axes];
    table.mark_splits(
        [Run { first: key(0), last: key(1) }, Run { first: key(2), last: key(3) }],
        count as usize,
        rest as u16,
    )
}
