//! A second opinion on a shape: its options must be those of the rule, on small heaps and at its thresholds.

use std::collections::BTreeSet;

use super::Positions;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::Component;
use crate::engine::theory::heap::{Heap, Shape};

const SMALL_HEAPS: u64 = 8;
/// The work allowed for all heaps together, and for one of them.
const WORK: u64 = 40_000;
const HEAP_WORK: u64 = 4_000;

/// An option: the sum of its Nim heaps, and its other heaps in order.
type Summary = (u64, Vec<(u32, Vec<u64>)>);

pub fn against_rules(engine: &mut Engine, shape: &Shape, kinds: &[Positions]) -> Result<()> {
    let mut heaps = BTreeSet::new();
    for (index, kind) in shape.kinds().iter().enumerate() {
        let edges =
            kind.families.iter().flat_map(|family| [Some(family.least()), family.greatest()]).flatten();
        let sizes = edges.flat_map(|edge| edge.saturating_sub(1)..edge.saturating_add(2));
        let sizes = (kind.first..kind.first.saturating_add(SMALL_HEAPS)).chain(sizes);
        heaps.extend(sizes.filter(|size| (kind.first..=shape.last).contains(size)).map(|size| (size, index)));
    }
    let end = limits::spent() + WORK;
    for (size, kind) in heaps.into_iter().take_while(|_| limits::spent() < end) {
        let position = kinds[kind].of_size(size);
        if limits::within(HEAP_WORK, || agrees(engine, shape, kinds, Heap { kind, size }))? == Some(false) {
            debug_assert!(false, "{position} disagrees with {shape:?}");
            return Err(Error::new(format!("the moves of {} are not those of its shape", position.brief())));
        }
    }
    Ok(())
}

fn agrees(engine: &mut Engine, shape: &Shape, kinds: &[Positions], heap: Heap) -> Result<bool> {
    let (mut written, mut described) = (BTreeSet::new(), BTreeSet::new());
    let position = kinds[heap.kind].of_size(heap.size);
    engine.with_buffer(|engine, buffer| {
        super::describing(&position)?.sampled_options(engine, &position, buffer)?;
        buffer.iter_from(0).try_for_each(|option| {
            written.insert(summary(0, engine.sum_of(option)?.components().cloned())?);
            Ok::<_, Error>(())
        })
    })?;
    for family in &shape.kinds()[heap.kind].families {
        family.each_option(heap.size, &mut |heaps| {
            let parts = heaps.iter().map(|heap| kinds[heap.kind].of_size(heap.size));
            described.insert(summary(family.nimber.into(), parts)?);
            Ok(())
        })?;
    }
    Ok(written == described)
}

fn summary(mut nimber: u64, parts: impl Iterator<Item = Component>) -> Result<Summary> {
    limits::spend(100)?;
    let mut others = Vec::new();
    for part in parts {
        match part.nim_heap() {
            Some(size) => nimber ^= size,
            None => others.push((part.ruleset.id.0, part.key.to_vec())),
        }
    }
    others.sort_unstable();
    Ok((nimber, others))
}
