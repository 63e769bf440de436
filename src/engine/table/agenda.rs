//! An order in which to fill the cells of a game on a graph.
//!
//! Following the moves waits for memory at every vertex. Kahn's topological sort has many vertices at hand, and
//! so has filling in its order. The order is only a guess: the rule still checks that each option is known.

use hashbrown::HashMap;

use crate::error::Result;
use crate::limits;
use crate::prefetch::{prefetch, prefetch_once};

/// How many vertices ahead the memory is asked for.
const AHEAD: usize = 16;
/// No more than the smallest stack holds.
const BATCH: usize = 32;

/// The successors of one vertex.
pub trait Successors {
    /// Where they are, without reading them.
    fn address(&self) -> *const u8;
    /// Words that are no vertex are ignored.
    fn vertices(&self) -> &[u64];
}

pub struct Agenda {
    /// Each comes before its successors. Those that a cycle leads to are left out.
    cells: Vec<u64>,
    /// The memory that the rule will read for each. It is never read through these.
    lists: Vec<*const u8>,
    graph: *const u64,
    pub greatest: u64,
}

/// Starts to fetch a short list.
#[inline(always)]
pub fn fetch_list(address: *const u8) {
    prefetch_once(address);
    prefetch_once(address.wrapping_add(64));
}

impl Agenda {
    /// The graph must have a vertex.
    pub fn new(graph: &[impl Successors]) -> Result<Agenda> {
        limits::reserve(17 * graph.len() as u64)?;
        // Counts of one byte stay in the processor's cache. What exceeds that is kept aside.
        let (mut unplaced, mut excess) = (vec![0u8; graph.len()], HashMap::<u64, u64>::new());
        for list in graph {
            limits::spend(4 + list.vertices().len() as u64)?;
            for &to in list.vertices() {
                let Some(count) = unplaced.get_mut(to as usize) else { continue };
                if *count == u8::MAX {
                    std::hint::cold_path();
                    *excess.entry(to).or_default() += 1;
                } else {
                    *count += 1;
                }
            }
        }
        let mut cells = Vec::with_capacity(graph.len() + 1);
        cells.extend((0..).zip(&unplaced).filter(|(_, count)| **count == 0).map(|(vertex, _)| vertex));
        let (mut placed, mut lists) = (cells.len(), Vec::with_capacity(graph.len()));
        cells.resize(graph.len() + 1, 0);
        while lists.len() < placed.min(graph.len()) {
            let ahead = |distance: usize| &graph[cells[(lists.len() + distance).min(placed - 1)] as usize];
            prefetch(ahead(2 * AHEAD));
            fetch_list(ahead(AHEAD).address());
            let list = ahead(0);
            lists.push(list.address());
            limits::spend(4 + list.vertices().len() as u64)?;
            for &to in list.vertices() {
                let Some(count) = unplaced.get_mut(to as usize) else { continue };
                if *count == u8::MAX
                    && let Some(excess @ 1..) = excess.get_mut(&to)
                {
                    std::hint::cold_path();
                    *excess -= 1;
                    continue;
                }
                *count -= 1;
                // No jump, since it could not be predicted.
                cells[placed] = to;
                placed = (placed + usize::from(*count == 0)).min(graph.len());
            }
        }
        cells.truncate(placed);
        Ok(Agenda { cells, lists, graph: graph.as_ptr().cast(), greatest: graph.len() as u64 - 1 })
    }

    /// The cells to put on the stack, a few at a time, with the memory of the next few on its way.
    pub fn batches(&self) -> impl Iterator<Item = &[u64]> {
        let mut later = self.cells.iter().zip(&self.lists).rev().skip(BATCH);
        self.cells.rchunks(BATCH).inspect(move |_| {
            for (&cell, &list) in later.by_ref().take(BATCH) {
                prefetch(self.graph.wrapping_add(cell as usize));
                fetch_list(list);
            }
        })
    }
}
