//! The graph of the positions that questions about loopy games have reached.
//!
//! It grows by every position that a new one leads to. So each batch of vertices has edges only to
//! itself and to earlier ones, and each analysis goes on from where it stopped.

use std::ops::Range;

use hashbrown::HashMap;

use super::components::strong_components;
use super::values::Values;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::prefetch::prefetch;
use crate::engine::Engine;
use crate::engine::game::options::{Part, Parts, read_lone};
use crate::engine::game::{ClaimKind, Component, Convention, Options, RulesetId};
use crate::engine::solve::cycle;
use crate::engine::solve::fold::Labels;

/// Vertices and edges are numbered in 32 bits, and one position may add 2^26 of each.
const MOST_NUMBERS: usize = 4_200_000_000;
const MOST_LOOSE: usize = 256;
/// How many vertices ahead to fetch from memory.
pub(super) const AHEAD: usize = 8;

/// The vertex at which play has ended.
const END: u32 = 0;

/// What the vertices stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// Components, for values under normal play. Those that cannot loop have only their value.
    Components,
    /// Whole positions. Under misère play, one without moves is given a last move that wins.
    Wholes(Convention),
}

impl View {
    pub fn index(self) -> usize {
        match self {
            View::Components => 0,
            View::Wholes(convention) => 1 + convention as usize,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A position that may be on a cycle.
    Loopy,
    /// A position that may not.
    Ordinary,
    /// An option whose edges lead to its components.
    Sum,
    /// A position whose value is known, and whose moves are left out.
    Leaf,
    /// A position whose moves have not been listed yet.
    Waiting,
}

pub struct Graph {
    view: View,
    pub numbers: Labels,
    pub kinds: Vec<Kind>,
    /// Where the edges of each vertex are.
    spans: Vec<Range<u32>>,
    edges: Vec<u32>,
    pub leaves: HashMap<u32, u64>,
    /// Each of these covers the vertices that have been analysed.
    pub remoteness: Vec<u32>,
    pub suspense: Vec<u32>,
    pub values: Values,
}

/// The new vertices, each as an option.
struct Batch<'a> {
    queue: &'a mut Options,
    /// The number of the next.
    next: usize,
    waiting: Vec<Waiting>,
    /// Edges whose ends are still to be looked up: the index of each, and the ruleset and key that it leads to.
    /// Look-ups miss the processor's cache, and in a group the misses overlap.
    loose: Vec<(u32, RulesetId, u64)>,
}

/// A vertex that has no edges yet.
struct Waiting {
    vertex: u32,
    /// The low bits of the first word of its key.
    order: u32,
    offset: usize,
}

impl Graph {
    pub fn new(view: View) -> Graph {
        Graph {
            view,
            numbers: Labels::default(),
            kinds: vec![Kind::Ordinary],
            spans: vec![Range::default()],
            edges: Vec::new(),
            leaves: HashMap::new(),
            remoteness: Vec::new(),
            suspense: Vec::new(),
            values: Values::default(),
        }
    }

    #[inline]
    pub fn options(&self, vertex: u32) -> &[u32] {
        let span = &self.spans[vertex as usize];
        &self.edges[span.start as usize..span.end as usize]
    }

    #[inline]
    pub fn prefetch_options(&self, vertex: usize) {
        self.spans
            .get(vertex)
            .inspect(|span| prefetch(self.edges.as_ptr().wrapping_add(span.start as usize)));
    }

    /// Its vertices, and one more for as many edges as take the same memory.
    pub fn size(&self) -> usize {
        self.kinds.len() + self.edges.len() / 16
    }

    /// The vertices from `first` on.
    pub fn since(&self, first: usize) -> Range<u32> {
        first as u32..self.kinds.len() as u32
    }

    #[inline]
    pub fn find(&self, position: &Component) -> Option<u32> {
        self.numbers.get(position.ruleset.id, &position.key).map(|vertex| vertex as u32)
    }

    /// Adds a position and all that it leads to. After an error, the graph is of no further use.
    ///
    /// Once its [size](Graph::size) has grown by `patience`, it stops if it forces the outcome of the root, and returns false. It is
    /// then good only for the parity of the [`remoteness`](Graph::remoteness) of its vertices, where that is finite.
    pub fn explore(&mut self, engine: &mut Engine, root: &Component, mut patience: usize) -> Result<bool> {
        let (first, size) = (self.kinds.len(), self.size());
        engine.with_buffer(|engine, queue| {
            let mut batch = Batch { queue, next: first, waiting: Vec::new(), loose: Vec::new() };
            self.number(engine, &mut batch, root.as_part())?;
            engine.with_buffer(|engine, options| {
                let mut wave = Vec::new();
                while !batch.waiting.is_empty() {
                    self.kinds.resize(batch.next, Kind::Waiting);
                    self.spans.resize(batch.next, 0..0);
                    if self.size() - size >= patience {
                        if self.forces(first as u32)? {
                            return self.check_cycles(engine, first, batch.queue).map(|()| false);
                        }
                        patience = 3 * (self.size() - size);
                    }
                    wave.clear();
                    std::mem::swap(&mut wave, &mut batch.waiting);
                    // Rules often index a list by their parameter, and reading it in order spares the cache.
                    wave.sort_unstable_by_key(|waiting| waiting.order);

                    for (index, &Waiting { vertex, offset, .. }) in wave.iter().enumerate() {
                        if let Some(later) = wave.get(index + AHEAD) {
                            prefetch(&batch.queue.words()[later.offset]);
                            prefetch(&self.spans[later.vertex as usize]);
                        }
                        let start = self.edges.len() as u32;
                        self.kinds[vertex as usize] =
                            self.link(engine, &mut batch, vertex, offset, options)?;
                        self.spans[vertex as usize] = start..self.edges.len() as u32;
                        if batch.loose.len() >= MOST_LOOSE {
                            self.tie(engine, &mut batch)?;
                        }
                        check_size(batch.next, self.edges.len(), root)?;
                    }
                    self.tie(engine, &mut batch)?;
                }
                self.check_cycles(engine, first, batch.queue).map(|()| true)
            })
        })
    }

    /// Gives the loose edges their ends.
    fn tie(&mut self, engine: &Engine, batch: &mut Batch) -> Result<()> {
        let mut loose = std::mem::take(&mut batch.loose);
        for (edge, ruleset, word) in loose.drain(..) {
            let part = Part { ruleset, key: &[word], count: 1, simplified: true };
            self.edges[edge as usize] = self.number(engine, batch, part)?;
        }
        batch.loose = loose;
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self, engine: &Engine, batch: &mut Batch, part: Part<'_>) -> Result<u32> {
        if let Some(vertex) = self.numbers.get(part.ruleset, part.key) {
            return Ok(vertex as u32);
        }
        self.numbers.set(engine.ruleset(part.ruleset), part.key, batch.next as u64)?;
        batch.push(std::iter::once(Part { count: 1, ..part }))
    }

    /// Adds the edges of a vertex, which is at `offset` in the queue.
    fn link(
        &mut self,
        engine: &mut Engine,
        batch: &mut Batch,
        vertex: u32,
        offset: usize,
        buffer: &mut Options,
    ) -> Result<Kind> {
        buffer.truncate(0);
        if let Some(position) = batch.queue.parts_at(offset).lone().map(|part| engine.component(part)) {
            if self.view == View::Components
                && let Some(value) = engine.leaf_value(&position)?
            {
                self.leaves.insert(vertex, value);
                return Ok(Kind::Leaf);
            }
            return self.link_position(engine, batch, &position, buffer);
        }
        batch.queue.parts_at(offset).try_for_each(|part| buffer.push(part))?;
        for part in buffer.parts_at(0) {
            let vertex = self.number(engine, batch, part)?;
            // Two more copies change nothing, once there are two.
            self.edges.extend(std::iter::repeat_n(vertex, part.count.min(2 + part.count % 2) as usize));
        }
        Ok(Kind::Sum)
    }

    fn link_position(
        &mut self,
        engine: &mut Engine,
        batch: &mut Batch,
        position: &Component,
        buffer: &mut Options,
    ) -> Result<Kind> {
        let mut kind = if position.outline().loopy { Kind::Loopy } else { Kind::Ordinary };
        if self.view == View::Components {
            engine.expand(position, buffer)?;
        } else {
            engine.expand_joined(position, buffer, Engine::whole)?;
            // The cycles of a sum are those of its components, so they are checked instead.
            for (part, _) in engine.theory.wholes.parts(position).into_iter().flatten() {
                self.number(engine, batch, part.as_part())?;
                kind = Kind::Loopy;
            }
        }
        limits::spend(64 + 4 * buffer.len as u64)?;
        if position.outline().loopy && position.outline().splits {
            check_moves_are_lone(engine, position)?;
        }
        let (ruleset, first) = (position.ruleset.id, self.edges.len());
        self.edges.resize(first + buffer.len / 3, END);
        let mut edges = first as u32..;
        let (rest, count) = read_lone(buffer.words(), 0, ruleset, &mut self.edges[first..], |&[word]| {
            self.numbers.prefetch(ruleset, &[word]);
            batch.loose.push((edges.next()?, ruleset, word));
            Some(END)
        });
        self.edges.truncate(first + count);
        for option in buffer.iter_from(rest) {
            let vertex = match option.clone().lone() {
                Some(part) => self.number(engine, batch, part)?,
                None if option.clone().next().is_none() => END,
                None => batch.push(option)?,
            };
            self.edges.push(vertex);
        }
        if buffer.len == 0 && self.view == View::Wholes(Convention::Misere) {
            self.edges.push(END);
        }
        Ok(kind)
    }

    /// Fails if a new cycle passes through a position of a game that is not loopy.
    fn check_cycles(&self, engine: &Engine, first: usize, queue: &Options) -> Result<()> {
        let must_end =
            |vertex: u32| self.kinds[vertex as usize] != Kind::Loopy && !self.options(vertex).is_empty();
        if !self.since(first).any(must_end) {
            return Ok(());
        }
        strong_components(self, self.since(first), |members| {
            let on_cycle = |&vertex: &u32| members.len() > 1 || self.options(vertex).contains(&vertex);
            let Some(start) =
                members.iter().copied().filter(|&vertex| must_end(vertex)).filter(on_cycle).min()
            else {
                return Ok(());
            };
            let queued: Vec<Parts<'_>> = queue.iter_from(0).collect();
            let named = self
                .shortest_cycle(start)
                .into_iter()
                .filter_map(|at| queued[at as usize - first].clone().lone());
            Err(cycle::endless(&named.map(|part| engine.component(part)).collect::<Vec<_>>()))
        })
    }

    /// `start` must be on a cycle.
    fn shortest_cycle(&self, start: u32) -> Vec<u32> {
        let (mut came_from, mut queue) = (HashMap::new(), std::collections::VecDeque::from([start]));
        while let Some(vertex) = queue.pop_front().filter(|_| !came_from.contains_key(&start)) {
            let options = self.options(vertex).iter().copied();
            queue.extend(options.filter(|&option| came_from.try_insert(option, vertex).is_ok()));
        }
        let back = std::iter::successors(Some(came_from[&start]), |at| (*at != start).then(|| came_from[at]));
        let mut cycle: Vec<u32> = back.collect();
        cycle.reverse();
        cycle
    }
}

impl Batch<'_> {
    fn push<'a>(&mut self, mut parts: impl Iterator<Item = Part<'a>>) -> Result<u32> {
        let (vertex, offset) = (self.next as u32, self.queue.begin());
        parts.try_for_each(|part| self.queue.push(part))?;
        self.queue.end_option()?;
        let order = self.queue.part_at(offset).key.first().map_or(0, |&word| word as u32);
        self.waiting.push(Waiting { vertex, order, offset });
        self.next += 1;
        Ok(vertex)
    }
}

impl Engine {
    /// The value of a position from which play must end, either by its rules or by a claim.
    #[inline]
    pub(super) fn leaf_value(&mut self, position: &Component) -> Result<Option<u64>> {
        if position.outline().may_loop {
            self.claimed(position, ClaimKind::Value)
        } else {
            self.solve(position).map(Some)
        }
    }
}

fn check_moves_are_lone(engine: &mut Engine, position: &Component) -> Result<()> {
    let Some(sum) = engine.options(position)?.into_iter().find(|option| option.len() > 1) else {
        return Ok(());
    };
    let error = Error::new(format!("{} is loopy, and moves to a sum of {} components", position.brief(), sum.len()))
        .hint("a loopy game moves to one position: hold the parts in its parameters, or add loopy games outside the rule");
    Err(position.outline().span.into_iter().fold(error, Error::at))
}

#[inline]
fn check_size(positions: usize, moves: usize, root: &Component) -> Result<()> {
    if positions.max(moves) <= MOST_NUMBERS {
        return Ok(());
    }
    Err(Error::limit(format!(
        "play from {} reaches more than {MOST_NUMBERS} positions or moves",
        root.brief()
    ))
    .hint("check that its rule has a bound"))
}
