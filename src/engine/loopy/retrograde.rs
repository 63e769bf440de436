//! Retrograde analysis: lengths of play spread backwards from the ends, in linear time.
//!
//! A position is lost if its length is even, and won if it is odd.

use super::graph::{Graph, Kind};
use crate::engine::Pace;
use crate::error::Result;
use crate::limits;

/// The length of play that does not end.
pub const ENDLESS: u32 = u32::MAX;

/// One analysis, of vertices that it numbers from 0.
pub struct Retrograde {
    /// The moves between them.
    edges: Vec<(u32, u32)>,
    states: Vec<State>,
    /// The moves to positions whose lengths are known: the length, and the vertex that moves.
    exits: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct State {
    length: u32,
    /// The options whose lengths are not known yet.
    waiting: u32,
}

impl Retrograde {
    pub fn new(vertices: usize, most_moves: usize) -> Result<Retrograde> {
        limits::reserve(24 * vertices as u64 + 8 * most_moves as u64)?;
        Ok(Retrograde {
            edges: Vec::with_capacity(most_moves),
            states: vec![State { length: ENDLESS, waiting: 0 }; vertices],
            exits: Vec::new(),
        })
    }

    #[inline]
    pub fn add_move(&mut self, from: u32, to: u32) {
        self.states[from as usize].waiting += 1;
        self.edges.push((from, to));
    }

    #[inline]
    pub fn add_exit(&mut self, from: u32, length: u32) {
        self.states[from as usize].waiting += 1;
        self.exits.extend((length != ENDLESS).then_some((length, from)));
    }

    /// The length of each vertex.
    pub fn solve(mut self, pace: Pace) -> Result<impl Iterator<Item = u32>> {
        limits::reserve(4 * self.edges.len() as u64)?;
        let (starts, predecessors) = reversed(&std::mem::take(&mut self.edges), self.states.len());
        let mut queue = Vec::with_capacity(self.states.len());
        for (vertex, state) in (0..).zip(&mut self.states).filter(|(_, state)| state.waiting == 0) {
            state.length = 0;
            queue.push((0, vertex));
        }
        self.exits.sort_unstable();
        let (mut exits, mut next) = (self.exits.iter().peekable(), 0);
        // Options are met shortest first. Whoever hurries takes the first that suits; the other, the last.
        let hurried = u32::from(pace == Pace::Suspense);
        loop {
            let soonest = queue.get(next).map_or(ENDLESS, |&(length, _)| length);
            let (length, movers) = match exits.next_if(|exit| exit.0 <= soonest) {
                Some((length, mover)) => (*length, std::slice::from_ref(mover)),
                None if soonest == ENDLESS => break,
                None => {
                    let vertex = queue[next].1 as usize;
                    next += 1;
                    (soonest, &predecessors[starts[vertex] as usize..starts[vertex + 1] as usize])
                }
            };
            limits::spend(16 + 8 * movers.len() as u64)?;
            for &mover in movers {
                let state = &mut self.states[mover as usize];
                state.waiting -= 1;
                if state.length == ENDLESS && (length % 2 == hurried || state.waiting == 0) {
                    state.length = length + 1;
                    queue.push((length + 1, mover));
                }
            }
        }
        Ok(self.states.into_iter().map(|state| state.length))
    }
}

/// The sources of the edges, grouped by target, and where each group starts.
fn reversed(edges: &[(u32, u32)], vertices: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; vertices + 1];
    edges.iter().for_each(|&(_, to)| starts[to as usize] += 1);
    (1..=vertices).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    let mut sources = vec![0; edges.len()];
    for &(from, to) in edges {
        starts[to as usize] -= 1;
        sources[starts[to as usize] as usize] = from;
    }
    (starts, sources)
}

impl Graph {
    /// A leaf or a sum counts as ending at once, or after one winning move.
    #[inline]
    pub fn remoteness(&mut self, vertex: u32) -> Result<u32> {
        if self.remoteness.len() <= vertex as usize {
            if self.kinds[self.remoteness.len()..].contains(&Kind::Sum) {
                self.solve_values()?;
            }
            let lengths = self.lengths(Pace::Remoteness, &self.remoteness, |_, _| true)?;
            self.remoteness.extend(lengths);
        }
        Ok(self.remoteness[vertex as usize])
    }

    pub fn suspense(&mut self, vertex: u32) -> Result<u32> {
        if self.suspense.len() <= vertex as usize {
            self.remoteness(self.kinds.len() as u32 - 1)?;
            // The winner makes only winning moves, and those of a draw all lead to draws or to wins.
            let remoteness = &self.remoteness;
            let is_won = |vertex: u32| remoteness[vertex as usize] % 2 == 1;
            let lengths =
                self.lengths(Pace::Suspense, &self.suspense, |from, to| !(is_won(from) && is_won(to)))?;
            let is_draw = self.remoteness[self.suspense.len()..].iter().map(|&length| length == ENDLESS);
            self.suspense
                .extend(lengths.zip(is_draw).map(|(length, is_draw)| if is_draw { ENDLESS } else { length }));
        }
        Ok(self.suspense[vertex as usize])
    }

    /// The lengths of the vertices after those that are `known`, when only the `allowed` moves are made.
    fn lengths<F: Fn(u32, u32) -> bool>(
        &self,
        pace: Pace,
        known: &[u32],
        allowed: F,
    ) -> Result<impl Iterator<Item = u32> + use<F>> {
        let (vertices, first) = (self.since(known.len()), known.len() as u32);
        let mut analysis = Retrograde::new(vertices.len(), self.moves_from(vertices.clone()))?;
        for vertex in vertices {
            if let Kind::Leaf | Kind::Sum = self.kinds[vertex as usize] {
                match self
                    .leaves
                    .get(&vertex)
                    .map_or_else(|| self.values.length(vertex), |&value| value.min(1) as u32)
                {
                    0 => {}
                    1 => analysis.add_exit(vertex - first, 0),
                    _ => analysis.add_exit(vertex - first, ENDLESS),
                }
                continue;
            }
            for &option in self.options(vertex).iter().filter(|&&option| allowed(vertex, option)) {
                match option.checked_sub(first) {
                    Some(option) => analysis.add_move(vertex - first, option),
                    None => analysis.add_exit(vertex - first, known[option as usize]),
                }
            }
        }
        analysis.solve(pace)
    }
}
