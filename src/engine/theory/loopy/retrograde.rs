//! Retrograde analysis: lengths of play spread backwards from the ends, in linear time.
//!
//! A position is lost if its length is even, and won if it is odd.

use super::graph::{AHEAD, Graph, Kind};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::prefetch::prefetch;
use crate::engine::game::Pace;

/// The length of play that does not end.
pub const ENDLESS: u32 = u32::MAX;

/// One analysis, of vertices that it numbers from 0.
pub struct Retrograde {
    /// The vertices that move to each vertex, and where each group of them starts.
    movers: Vec<u32>,
    starts: Vec<u32>,
    states: Vec<State>,
    /// The moves to positions whose lengths are known: the length, and the vertex that moves.
    exits: Vec<(u32, u32)>,
    /// The moves have been counted, and are now being filed.
    is_filing: bool,
}

#[derive(Clone, Copy)]
struct State {
    length: u32,
    /// The options whose lengths are not known yet.
    waiting: u32,
}

impl Retrograde {
    /// `add_moves` is called twice, and adds the same moves each time. That spares a list of them.
    pub fn new(
        vertices: usize,
        mut add_moves: impl FnMut(&mut Retrograde) -> Result<()>,
    ) -> Result<Retrograde> {
        limits::reserve(20 * vertices as u64)?;
        let mut analysis = Retrograde {
            movers: Vec::new(),
            starts: vec![0; vertices + 1],
            states: vec![State { length: ENDLESS, waiting: 0 }; vertices],
            exits: Vec::new(),
            is_filing: false,
        };
        add_moves(&mut analysis)?;
        (1..=vertices).for_each(|vertex| analysis.starts[vertex] += analysis.starts[vertex - 1]);
        limits::reserve(4 * u64::from(analysis.starts[vertices]))?;
        (analysis.movers, analysis.is_filing) = (vec![0; analysis.starts[vertices] as usize], true);
        add_moves(&mut analysis).map(|()| analysis)
    }

    #[inline(always)]
    pub fn add_move(&mut self, from: u32, to: u32) {
        let start = &mut self.starts[to as usize];
        if self.is_filing {
            *start -= 1;
            self.movers[*start as usize] = from;
        } else {
            *start += 1;
            self.states[from as usize].waiting += 1;
        }
    }

    #[inline]
    pub fn add_exit(&mut self, from: u32, length: u32) {
        if !self.is_filing {
            self.states[from as usize].waiting += 1;
            self.exits.extend((length != ENDLESS).then_some((length, from)));
        }
    }

    /// The length of each vertex.
    pub fn solve(mut self, pace: Pace) -> Result<impl Iterator<Item = u32>> {
        let movers_to = |vertex: u32| {
            &self.movers[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
        };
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
                    queue.get(next + AHEAD).inspect(|later| prefetch(movers_to(later.1).as_ptr()));
                    next += 1;
                    (soonest, movers_to(queue[next - 1].1))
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

    /// Whether a vertex is won or lost, whatever the waiting ones turn out to be. If so, it keeps the lengths that show it.
    pub fn forces(&mut self, vertex: u32) -> Result<bool> {
        let lengths: Vec<u32> = self.lengths(Pace::Remoteness, &[], |_, _| true)?.collect();
        let is_forced = lengths[vertex as usize] != ENDLESS;
        if is_forced {
            self.remoteness = lengths;
        }
        Ok(is_forced)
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

    /// The value of a leaf, or of a sum of leaves.
    fn value_of_leaves(&self, vertex: u32) -> Option<u64> {
        let parts = if self.kinds[vertex as usize] == Kind::Sum { self.options(vertex) } else { &[vertex] };
        parts.iter().try_fold(0, |value, part| Some(value ^ self.leaves.get(part)?))
    }

    /// The lengths of the vertices after those that are `known`, when only the `allowed` moves are made.
    fn lengths<F: Fn(u32, u32) -> bool>(
        &self,
        pace: Pace,
        known: &[u32],
        allowed: F,
    ) -> Result<impl Iterator<Item = u32> + use<F>> {
        let (vertices, first) = (self.since(known.len()), known.len() as u32);
        let analysis = Retrograde::new(vertices.len(), |analysis| {
            for vertex in vertices.clone() {
                self.prefetch_options(vertex as usize + AHEAD);
                limits::spend(8 + self.options(vertex).len() as u64)?;
                if let Kind::Leaf | Kind::Sum | Kind::Waiting = self.kinds[vertex as usize] {
                    match self
                        .value_of_leaves(vertex)
                        .map_or_else(|| self.values.length(vertex), |value| value.min(1) as u32)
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
            Ok(())
        })?;
        analysis.solve(pace)
    }
}
