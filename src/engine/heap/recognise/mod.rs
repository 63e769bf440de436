//! From what a rule does to a [`Shape`](super::Shape).
//!
//! A rule is run once with the heap's size left unknown. The [`Recorder`] follows it with linear forms
//! in place of numbers, and each move that it meets is solved into families. Whatever stands in the way
//! is an ordinary error, the *obstacle*, which the planner keeps instead of reporting it.

mod arithmetic;
mod check;
mod families;
mod linear;
mod recorder;
mod region;

use std::rc::Rc;

pub use arithmetic::Operation;
pub use recorder::{Recorder, not_linear};

use super::Shape;
use crate::engine::{Component, Engine};
use crate::error::{Error, Result};

/// How deeply loops over unknown ranges may nest.
pub const MOST_LOOPS: usize = 4;

/// The shape of the games that `root` can reach, and for each kind its heap of size 0. `root` is kind 0.
pub(super) fn shape_of(engine: &mut Engine, root: Component) -> Result<(Shape, Vec<Component>)> {
    let mut recorder = Recorder::new(root);
    let (mut kinds, mut last) = (Vec::new(), None);
    while let Some(heap) = recorder.start(kinds.len()) {
        Rc::clone(&heap.ruleset).rules.record(engine, &heap, &mut recorder)?;
        kinds.push(recorder.finish());
        if *last.get_or_insert(recorder.last) != recorder.last {
            return Err(Error::new("games that move to each other have different greatest heaps"));
        }
    }
    let Some(mut shape) = Shape::new(kinds) else {
        return Err(Error::new("a move may lead to a heap that does not exist, or that is no smaller"));
    };
    shape.last = last.unwrap_or(shape.last);
    check::against_rules(engine, &shape, &recorder.kinds)?;
    Ok((shape, recorder.kinds))
}

/// The position of the same kind as `heap` that has this size.
pub(super) fn resized(heap: &Component, size: u64) -> Result<Component> {
    let mut resized = heap.clone();
    resized.key[heap.outline().heap_axis.clone()?] = size;
    Ok(resized)
}
