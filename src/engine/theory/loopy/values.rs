//! Generalised Grundy values (Smith; Fraenkel and Perl).
//!
//! A position has the finite value m if m is the mex of its options' finite values, and from each
//! option of greater or infinite value a move leads to a position that got the value m earlier.

use super::GeneralValue;
use super::components::strong_components;
use super::graph::{Graph, Kind};
use super::retrograde::{ENDLESS, Retrograde};
use crate::base::arithmetic::mex;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::Pace;
use crate::engine::store::interner::Interner;

/// Set in an infinite value, whose other bits number its exits.
const INFINITE: u64 = 1 << 63;
/// In the component being solved: the value is not known yet.
const OPEN: u64 = u64::MAX;
/// In the component being solved: the value is infinite, but not all exits are known.
const OPEN_INFINITE: u64 = u64::MAX - 1;
const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub struct Values {
    values: Vec<u64>,
    /// For a finite value, a count that falls each time that a move away from it is answered by one back.
    delays: Vec<u32>,
    exits: Interner,
    /// Each vertex's number in the analysis that is running.
    places: Vec<u32>,
}

impl Graph {
    #[inline]
    pub fn value(&mut self, vertex: u32) -> Result<(GeneralValue, u32)> {
        if self.values.values.len() <= vertex as usize {
            self.solve_values()?;
        }
        Ok((self.values.get(vertex), self.values.delays[vertex as usize]))
    }

    pub fn solve_values(&mut self) -> Result<()> {
        let mut values = std::mem::take(&mut self.values);
        let (vertices, count) = (self.since(values.values.len()), self.kinds.len());
        limits::reserve(16 * vertices.len() as u64)?;
        values.values.resize(count, OPEN);
        values.delays.resize(count, 0);
        values.places.resize(count, ABSENT);
        strong_components(self, vertices, |members| match *members {
            [vertex] if !self.options(vertex).contains(&vertex) => values.solve_vertex(self, vertex),
            _ => values.solve_cycles(self, members),
        })?;
        self.values = values;
        Ok(())
    }
}

impl Values {
    fn get(&self, vertex: u32) -> GeneralValue {
        match self.values[vertex as usize] {
            value if value < INFINITE => GeneralValue::Finite(value),
            exits => GeneralValue::Infinite(self.exits.get(exits ^ INFINITE).to_vec()),
        }
    }

    /// The least length that has the outcome of a vertex. One that has not been solved counts as a draw.
    pub fn length(&self, vertex: u32) -> u32 {
        if (vertex as usize) < self.values.len() {
            self.get(vertex).outcome().least_length()
        } else {
            ENDLESS
        }
    }

    /// For a vertex on no cycle.
    fn solve_vertex(&mut self, graph: &Graph, vertex: u32) -> Result<()> {
        let options = graph.options(vertex).iter();
        self.values[vertex as usize] = match graph.kinds[vertex as usize] {
            Kind::Waiting => unreachable!("only a whole graph has values"),
            Kind::Leaf => graph.leaves[&vertex],
            Kind::Sum => {
                let delays = options.clone().map(|&part| self.delays[part as usize]);
                self.delays[vertex as usize] = delays.fold(0, u32::saturating_add).min(ENDLESS / 2) & !1;
                match options.fold(GeneralValue::Finite(0), |sum, &part| sum.plus(&self.get(part), 1)) {
                    GeneralValue::Finite(value) => value,
                    GeneralValue::Infinite(exits) => INFINITE | self.exits.intern(&exits)?,
                }
            }
            Kind::Loopy | Kind::Ordinary => {
                let mut options = options.map(|&option| self.values[option as usize]);
                let least = mex(options.clone());
                if options.any(|option| self.escapes(option, least)) {
                    self.infinite(graph, vertex)?
                } else {
                    least
                }
            }
        };
        Ok(())
    }

    /// Whether a solved option of this value is infinite, and has no move back to `level`.
    fn escapes(&self, value: u64, level: u64) -> bool {
        value >= INFINITE && self.exits.get(value ^ INFINITE).binary_search(&level).is_err()
    }

    fn infinite(&mut self, graph: &Graph, vertex: u32) -> Result<u64> {
        let options = graph.options(vertex).iter().map(|&option| self.values[option as usize]);
        let mut exits: smallvec::SmallVec<[u64; 8]> = options.filter(|&value| value < INFINITE).collect();
        exits.sort_unstable();
        exits.dedup();
        Ok(INFINITE | self.exits.intern(&exits)?)
    }

    /// For a strongly connected component: finds the positions of value 0, then of value 1, and so on.
    fn solve_cycles(&mut self, graph: &Graph, members: &[u32]) -> Result<()> {
        let mut open = members.to_vec();
        open.sort_unstable();
        let members = open.clone();
        for level in 0.. {
            self.solve_level(graph, &open, level)?;
            open.retain(|&vertex| self.values[vertex as usize] == OPEN);
            if open.is_empty() {
                break;
            }
        }
        for vertex in members {
            if self.values[vertex as usize] == OPEN_INFINITE {
                self.values[vertex as usize] = self.infinite(graph, vertex)?;
            }
        }
        Ok(())
    }

    /// A position has the value `level` if it is lost beside a Nim heap of that size, so this is a
    /// retrograde analysis in which the moves to smaller values are left out.
    fn solve_level(&mut self, graph: &Graph, open: &[u32], level: u64) -> Result<()> {
        let mut vertices = open.to_vec();
        (0..).zip(open).for_each(|(place, &vertex)| self.places[vertex as usize] = place);
        for &option in open.iter().flat_map(|&vertex| graph.options(vertex)).filter(|_| level > 0) {
            if self.values[option as usize] == OPEN_INFINITE && self.places[option as usize] == ABSENT {
                self.places[option as usize] = vertices.len() as u32;
                vertices.push(option);
            }
        }
        let analysis = Retrograde::new(vertices.len(), |analysis| {
            for (place, &vertex) in (0..).zip(&vertices) {
                limits::spend(8 + 4 * graph.options(vertex).len() as u64)?;
                let is_open = (place as usize) < open.len();
                if !is_open {
                    analysis.add_exit(place, ENDLESS);
                }
                for &option in graph.options(vertex) {
                    match self.values[option as usize] {
                        OPEN => analysis.add_move(place, self.places[option as usize]),
                        OPEN_INFINITE if is_open => analysis.add_move(place, self.places[option as usize]),
                        value if value == level => analysis.add_exit(place, self.delays[option as usize]),
                        value if is_open && self.escapes(value, level) => analysis.add_exit(place, ENDLESS),
                        _ => {}
                    }
                }
            }
            Ok(())
        })?;
        for (&vertex, length) in open.iter().zip(analysis.solve(Pace::Remoteness)?) {
            if length == ENDLESS {
                self.values[vertex as usize] = OPEN_INFINITE;
            } else if length % 2 == 0 {
                (self.values[vertex as usize], self.delays[vertex as usize]) = (level, length);
            }
        }
        vertices.iter().for_each(|&vertex| self.places[vertex as usize] = ABSENT);
        Ok(())
    }
}
