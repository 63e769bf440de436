//! What a rule's description calls to tell a [`Recorder`] of its moves.

use std::ptr::NonNull;

use super::Definition;
use super::natives::{Lent, typed};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::theory::heap::{Operation, Recorder};
use crate::ir::library::Native;
use crate::runtime::{Call, List, ValueRef, Word, native};

// Each of these takes the recorder first, and values by their numbers.
pub const CONSTANT: Native = native!(constant(recorder, number));
pub const APPLY: Native = native!(apply(recorder, operation, left, right));
pub const CONTAINS: Native = native!(contains(recorder, item, list));
/// `size` is the argument at `index`; with a negative index, all the arguments are given.
pub const HEAP: Native = native!(heap(@call, recorder, size, index, definition, words));
pub const REQUIRE: Native = native!(require(recorder, condition));
pub const OFFER: Native = native!(offer(recorder, to));
pub const OPEN: Native = native!(open(recorder));
pub const ASSUME: Native = native!(assume(recorder, condition, truth));
/// Opens a block too.
pub const EACH: Native = native!(each(recorder, depth, start, end, step, inclusive));
pub const EXIT: Native = native!(exit(recorder, outward, value));
pub const CLOSE: Native = native!(close(recorder, value));

fn constant(Lent(recorder): Lent<Recorder>, number: i64) -> Result<i64> {
    Ok(recorder.constant(number)? as i64)
}

fn apply(Lent(recorder): Lent<Recorder>, operation: i64, left: i64, right: i64) -> Result<i64> {
    Ok(recorder.apply(Operation::ALL[operation as usize], left as usize, right as usize)? as i64)
}

fn contains(Lent(recorder): Lent<Recorder>, item: i64, list: &List) -> Result<i64> {
    limits::spend((list.len() as u64).saturating_mul(20))?;
    let mut members: Vec<i64> = list.iter().map(ValueRef::scalar).collect();
    members.sort_unstable();
    let runs = members.chunk_by(|&a, &b| a.abs_diff(b) <= 1).map(|run| (run[0], run[run.len() - 1]));
    Ok(recorder.contains(item as usize, &runs.collect::<Vec<_>>())? as i64)
}

fn heap(
    call: Call,
    Lent(recorder): Lent<Recorder>,
    size: i64,
    index: i64,
    definition: &Definition,
    words: NonNull<Word>,
) -> Result<i64> {
    let (arguments, axes) = (typed(definition, words), definition.outline.heap_axes.clone()?);
    let axis = axes.into_iter().find(|&axis| definition.heap_parameter(axis) as i64 == index);
    if index >= 0 && axis.is_none() {
        return Err(Error::new("this passes the size of a heap as another parameter"));
    }
    if definition.negative_count(arguments.iter().copied()).is_some() {
        return Err(definition.missing(arguments.iter().copied()));
    }
    let position = definition.existing(call.engine, &arguments)?;
    let number = match axis {
        Some(axis) => recorder.heap(&position, axis, size as usize),
        None => recorder.fixed_heap(&position),
    };
    Ok(number? as i64)
}

fn require(Lent(recorder): Lent<Recorder>, condition: i64) -> Result<()> {
    recorder.require(condition as usize)
}

fn offer(Lent(recorder): Lent<Recorder>, to: i64) -> Result<()> {
    recorder.offer(to as usize)
}

fn open(Lent(recorder): Lent<Recorder>) {
    recorder.open();
}

fn assume(Lent(recorder): Lent<Recorder>, condition: i64, truth: bool) -> Result<()> {
    recorder.assume(condition as usize, truth)
}

fn each(
    Lent(recorder): Lent<Recorder>,
    depth: i64,
    start: i64,
    end: i64,
    step: i64,
    inclusive: bool,
) -> Result<i64> {
    recorder.open();
    Ok(recorder.each(depth as usize, (start as usize, end as usize), step, inclusive)? as i64)
}

fn exit(Lent(recorder): Lent<Recorder>, outward: i64, value: i64) -> Result<()> {
    recorder.exit(outward as usize, value as usize)
}

fn close(Lent(recorder): Lent<Recorder>, value: i64) -> Result<i64> {
    Ok(recorder.close(value as usize)? as i64)
}
