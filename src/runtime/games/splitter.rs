//! A game's `simplify` for a batch of keys, where `lower::pieces` has found that it only takes boards apart.

use crate::engine::Split;
use crate::error::Result;
use crate::runtime::flood::{Lanes, any, each};
use crate::runtime::graph::SmallGraph;
use crate::runtime::{Grid, List, Value, bits};
use crate::types::Type;

/// What such a `simplify` does.
#[derive(Clone, Copy)]
pub struct Pieces {
    /// For a Set, the type of the list of neighbours. `None` for a Grid.
    pub graph: Option<Type>,
    pub canonical: bool,
    /// Smaller components are left out.
    pub least: u32,
}

pub struct Splitter {
    pieces: Pieces,
    /// With the vertices that it has.
    graph: Option<(SmallGraph, u64)>,
}

impl Splitter {
    pub fn new(pieces: Pieces, find_graph: impl FnOnce(Type) -> Result<Value>) -> Result<Splitter> {
        let prepare = |graph: Value| {
            let graph = graph.view();
            let graph = graph.get::<List>();
            Ok((SmallGraph::new(graph)?, bits::low_bits(graph.len())))
        };
        Ok(Splitter { pieces, graph: pieces.graph.map(|ty| find_graph(ty).and_then(prepare)).transpose()? })
    }

    /// As [`Rules::split`](crate::engine::Rules::split).
    pub fn split(&self, keys: &Lanes, count: usize, out: &mut Split) -> bool {
        let Pieces { canonical, least, .. } = self.pieces;
        bits::with_bit_instructions(
            #[inline(always)]
            || {
                let Some((graph, vertices)) = &self.graph else {
                    return Grid::split_each(keys, count, canonical, least, out);
                };
                let sets = each(
                    #[inline(always)]
                    |lane| keys[lane] >> 1,
                );
                let exist = !any(&each(
                    #[inline(always)]
                    |lane| sets[lane] & !vertices,
                ));
                if exist {
                    graph.split_each(&sets, least, out);
                }
                exist
            },
        )
    }
}
