//! Making Sets, and splitting a graph's vertices into connected parts.

use std::cell::RefCell;

use smallvec::{SmallVec, smallvec};

use super::{Builtin, Group, Inline};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::{List, Set, Value, ValueRef, Word, bits, native};
use crate::types::Type;

pub const GROUP: Group = Group {
    title: "Sets",
    functions: &[
        Builtin::inline("set(xs: [Int]) -> Set", Inline::Set)
            .doc("The Set of these numbers, each from 0 to 2**24 - 1.")
            .example("set([4, 1, 4])", "set([1, 4])"),
        Builtin::native("components(s: Set, neighbours: [Set]) -> [Set]", native!(components(s, neighbours)))
            .doc("The connected parts of the graph on the vertices s, ordered by least member. An edge may be listed at either end.")
            .example("components(set(0..2), [set([2]), set([]), set([0])])", "[set([0, 2]), set([1])]"),
        Builtin::native("components(s: Set, neighbours: [[Int]]) -> [Set]", native!(components(s, neighbours)))
            .doc("The same, for a graph given by lists of neighbours.")
            .example("components(set(0..2), [[2], [], []])", "[set([0, 2]), set([1])]"),
    ],
};

fn components(vertices: &Set, neighbours: &List) -> Result<List> {
    if let Some(greatest) = vertices.last().filter(|&greatest| greatest as usize >= neighbours.len()) {
        let message = format!(
            "vertex {greatest} has no entry in the list of neighbours, whose length is {}",
            neighbours.len()
        );
        return Err(Error::new(message).hint("item v of the list holds the neighbours of vertex v"));
    }
    if let Some(vertices) = vertices.as_small()
        && let Some(parts) = RECENT.with_borrow_mut(|recent| {
            recent.table_of(neighbours)?.map(|table| table.flood(vertices)).transpose()
        })?
    {
        return Ok(parts);
    }
    unite(vertices, neighbours)
}

/// A graph that is asked about this many times in a row gets a [`Table`].
const CALLS_BEFORE_TABLE: u32 = 16;
/// The vertices that an inline Set can hold.
const SMALL_VERTICES: usize = 63;
const BANDS: usize = 4;

#[derive(Default)]
struct Recent {
    /// The address of the graph of the last calls, and how many they were.
    address: Word,
    calls: u32,
    table: Option<Box<Table>>,
}

thread_local! {
    static RECENT: RefCell<Recent> = RefCell::default();
}

impl Recent {
    #[inline]
    fn table_of(&mut self, graph: &List) -> Result<Option<&Table>> {
        if self.table.as_ref().is_none_or(|table| table.graph.address() != graph.address()) {
            self.calls = if self.address == graph.address() { self.calls + 1 } else { 1 };
            self.address = graph.address();
            if self.calls < CALLS_BEFORE_TABLE {
                return Ok(None);
            }
            self.table = Some(Table::new(graph)?);
        }
        Ok(self.table.as_deref())
    }
}

/// The neighbours of any small Set of vertices, a byte of the Set at a time.
struct Table {
    /// Held so that the list is not changed in place, nor its address used again.
    graph: List,
    around: [[u64; 256]; 8],
    /// If the ends of every edge differ by one of a few numbers, as in a path or a grid: each of those, with
    /// the lower ends of its edges. Shifts then find neighbours sooner than the table.
    bands: Option<[(u32, u64); BANDS]>,
}

impl Table {
    #[cold]
    fn new(graph: &List) -> Result<Box<Table>> {
        let mut joined = [0; 64];
        for (vertex, entry) in graph.iter().take(SMALL_VERTICES).enumerate() {
            for_neighbours_among(entry, &Set::small(bits::low_bits(SMALL_VERTICES)), |other| {
                joined[vertex] |= 1 << other;
                joined[other as usize] |= 1 << vertex;
            })?;
        }
        limits::spend(2048)?;
        let lower_ends = |gap: u32| {
            (0..64 - gap).fold(0, |ends, vertex| ends | joined[vertex as usize] >> gap & 1 << vertex)
        };
        let mut used = (1..64).map(|gap| (gap, lower_ends(gap))).filter(|&(_, ends)| ends != 0);
        let bands =
            Some(std::array::from_fn(|_| used.next().unwrap_or_default())).filter(|_| used.next().is_none());
        let mut table = Box::new(Table { graph: graph.clone(), around: [[0; 256]; 8], bands });
        for (around, joined) in table.around.iter_mut().zip(joined.chunks(8)) {
            for byte in 1..256usize {
                around[byte] = around[byte & (byte - 1)] | joined[byte.trailing_zeros() as usize];
            }
        }
        Ok(table)
    }

    #[inline]
    fn flood(&self, vertices: u64) -> Result<List> {
        let Some(bands) = self.bands else {
            return flood_with(vertices, |part| {
                let of = |byte: usize| self.around[byte][usize::from((part >> (8 * byte)) as u8)];
                ((of(0) | of(1)) | (of(2) | of(3))) | ((of(4) | of(5)) | (of(6) | of(7)))
            });
        };
        bits::with_bit_instructions(
            #[inline(always)]
            || {
                flood_with(
                    vertices,
                    #[inline(always)]
                    |part| {
                        let across = |band: usize| {
                            (part & bands[band].1) << bands[band].0 | part >> bands[band].0 & bands[band].1
                        };
                        (across(0) | across(1)) | (across(2) | across(3))
                    },
                )
            },
        )
    }
}

#[inline(always)]
fn flood_with(vertices: u64, around: impl Fn(u64) -> u64) -> Result<List> {
    let mut parts = List::with_capacity(Type::SET, 6)?;
    let (mut rest, joined) = (vertices, around(vertices));
    while rest != 0 {
        limits::spend(24)?;
        let mut part = rest & rest.wrapping_neg();
        if part & joined != 0 {
            part = bits::saturate(part, rest & joined, |part| (part | around(part)) & rest);
        }
        parts.push(Value::new(Set::small(part), Type::SET))?;
        rest ^= part;
    }
    Ok(parts)
}

/// Any graph, by union-find. Each tree's root is its least vertex.
fn unite(vertices: &Set, neighbours: &List) -> Result<List> {
    let end = vertices.last().map_or(0, |greatest| greatest as usize + 1);
    limits::reserve(4 * end as u64)?;
    let mut parents: SmallVec<[u32; 256]> = smallvec![0; end];
    vertices.iter().for_each(|vertex| parents[vertex as usize] = vertex as u32);
    for vertex in vertices.iter() {
        let entry = neighbours.get(vertex as usize).expect("every vertex has an entry");
        for_neighbours_among(entry, vertices, |other| {
            let (a, b) = (root(&mut parents, vertex as u32), root(&mut parents, other as u32));
            parents[a.max(b) as usize] = a.min(b);
        })?;
    }
    // A vertex follows its parent, whose place by then holds the index of their part.
    let mut parts: SmallVec<[Set; 8]> = SmallVec::new();
    for vertex in vertices.iter() {
        let parent = parents[vertex as usize] as usize;
        let part = if parent == vertex as usize { parts.len() } else { parents[parent] as usize };
        if part == parts.len() {
            parts.push(Set::EMPTY);
        }
        parts[part].insert(vertex)?;
        parents[vertex as usize] = part as u32;
    }
    List::of_handles(Type::SET, parts)
}

#[inline]
fn for_neighbours_among(entry: ValueRef, vertices: &Set, visit: impl FnMut(i64)) -> Result<()> {
    if entry.ty() == Type::SET {
        limits::spend(8 + entry.weight())?;
        vertices.common(entry.get()).for_each(visit);
    } else if let Some(words) = entry.get::<List>().words() {
        limits::spend(8 + words.len() as u64)?;
        words.iter().map(|&word| word as i64).filter(|&other| vertices.contains(other)).for_each(visit);
    } else {
        limits::spend(4 * vertices.len() as u64)?;
        let range = entry.get::<List>().range();
        vertices
            .iter()
            .filter(|&other| range.is_some_and(|range| range.position(other).is_some()))
            .for_each(visit);
    }
    Ok(())
}

#[inline]
fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        parents[vertex as usize] = parents[parents[vertex as usize] as usize];
        vertex = parents[vertex as usize];
    }
    vertex
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set_of(members: &[i64]) -> Set {
        let mut set = Set::EMPTY;
        members.iter().for_each(|&member| set.insert(member).unwrap());
        set
    }

    #[test]
    fn components_agree_with_relabelling_along_each_edge() {
        let mut rng = fastrand::Rng::with_seed(12);
        for _ in 0..500 {
            let size = [4, 20, 63, 64, 70, 200][rng.usize(..6)];
            let (both_ends, used) = (rng.bool(), if rng.bool() { size } else { size.min(63) });
            let banded = rng.bool();
            let vertices: Vec<i64> = (0..used as i64).filter(|_| rng.u8(..5) > 0).collect();
            let (mut lists, mut labels) = (vec![Vec::new(); size], Vec::from_iter(0..size));
            for _ in 0..rng.usize(..3 * size) {
                let a = rng.usize(..size);
                let b =
                    if banded { (a + [1, 6, 7][rng.usize(..3)]).min(size - 1) } else { rng.usize(..size) };
                lists[a].push(b as i64);
                lists[b].extend(both_ends.then_some(a as i64));
                if vertices.contains(&(a as i64)) && vertices.contains(&(b as i64)) {
                    let (kept, lost) = (labels[a].min(labels[b]), labels[a].max(labels[b]));
                    labels.iter_mut().filter(|label| **label == lost).for_each(|label| *label = kept);
                }
            }
            let part = |label| vertices.iter().copied().filter(|&v| labels[v as usize] == label).collect();
            let expected: Vec<Vec<i64>> =
                (0..size).map(part).filter(|part: &Vec<_>| !part.is_empty()).collect();
            let as_list = |list: &Vec<i64>| List::of_scalars(Type::INT, list.clone()).unwrap();
            let as_sets = List::of_handles(Type::SET, lists.iter().map(|list| set_of(list)));
            for neighbours in [as_sets, List::of_handles(Type::INTS, lists.iter().map(as_list))] {
                let (vertices, neighbours) = (set_of(&vertices), neighbours.unwrap());
                for _ in 0..=CALLS_BEFORE_TABLE {
                    let parts = components(&vertices, &neighbours).unwrap();
                    let found: Vec<Vec<i64>> =
                        parts.iter().map(|part| part.get::<Set>().iter().collect()).collect();
                    assert_eq!(found, expected);
                }
            }
        }
    }
}
