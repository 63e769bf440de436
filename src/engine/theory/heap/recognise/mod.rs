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

pub use arithmetic::Operation;
pub use recorder::{Recorder, not_linear};

use super::Shape;
use super::planning::MANY_RULESETS;
use crate::base::error::{Error, Result};
use crate::engine::Engine;
use crate::engine::accelerators::Describing;
use crate::engine::game::Component;

/// How deeply loops over unknown ranges may nest.
pub const MOST_LOOPS: usize = 4;

/// The positions of one kind of heap. Their keys differ in one word, which is the size.
#[derive(Clone, PartialEq)]
pub(super) struct Positions {
    /// The heap of size 0.
    pub empty: Component,
    pub axis: usize,
}

/// The shape of the games that `root` can reach, and the positions of each kind. `root` is kind 0.
pub(super) fn shape_of(engine: &mut Engine, root: Positions) -> Result<(Shape, Vec<Positions>)> {
    let mut recorder = Recorder::new(root);
    let (mut kinds, mut last) = (Vec::new(), None);
    while let Some(heap) = recorder.start(kinds.len()) {
        describing(&heap)?.record(engine, &heap, &mut recorder)?;
        kinds.push(recorder.finish());
        if *last.get_or_insert(recorder.last) != recorder.last {
            return Err(Error::new("games that move to each other have different greatest heaps"));
        }
    }
    let Some(mut shape) = Shape::new(kinds) else {
        return Err(Error::new("a move may lead to a heap that does not exist, or that is no smaller"));
    };
    shape.last = last.unwrap_or(shape.last);
    // The rulesets of one game share their code, so a sample of many will do.
    let index = recorder.kinds[0].empty.ruleset.id.index();
    if index < MANY_RULESETS || index.is_multiple_of(8) || cfg!(debug_assertions) {
        check::against_rules(engine, &shape, &recorder.kinds)?;
    }
    Ok((shape, recorder.kinds))
}

fn describing(heap: &Component) -> Result<&dyn Describing> {
    heap.rules().describing().ok_or_else(|| Error::new("the rules do not describe themselves"))
}

/// Of the numbers that may be the size of a heap, the greatest. The others make kinds, of which there must be few.
pub(super) fn greatest_axis(position: &Component) -> Result<usize> {
    let axes = position.outline().heap_axes.as_ref().map_err(Error::clone)?;
    Ok(axes.iter().copied().max_by_key(|&axis| position.key[axis] as i64).expect("there is an axis"))
}

impl Positions {
    pub fn through(position: &Component, axis: usize) -> Positions {
        let mut empty = position.clone();
        empty.key[axis] = 0;
        Positions { empty, axis }
    }

    pub fn of_size(&self, size: u64) -> Component {
        let mut heap = self.empty.clone();
        heap.key[self.axis] = size;
        heap
    }
}
