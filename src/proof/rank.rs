//! Shows that play ends. The domain is finite, so it is enough that every move lowers some list of measures in
//! lexicographic order. Measures are added greedily: one that no move raises never spoils the rest.

use super::Measure;
use super::halt::{Flow, Halt};
use super::sets::{Bdd, Big, Int, Space, Track};
use super::system::{self, FIRST_LOCAL, Step, System};

/// A step from the member with this index.
type Edge = (usize, Step);

pub fn find(space: &mut Space, system: &System) -> Flow<Vec<Measure>> {
    let members = system.members.iter().enumerate();
    let mut edges: Vec<Edge> =
        members.flat_map(|(from, member)| member.edges().into_iter().map(move |step| (from, step))).collect();
    let numbers = system.members.iter().map(|member| member.tracks.len()).max().unwrap_or(0);
    let mut rank = Vec::new();
    'edges: while let Some((_, step)) = edges.first() {
        for measure in [stages(system.members.len(), &edges)].into_iter().chain(candidates(numbers)) {
            if let Some(level) = level_edges(space, system, &measure, &edges)? {
                rank.push(measure);
                edges = level;
                continue 'edges;
            }
        }
        return Err(Halt::blocked(
            "the prover finds no measure that every move lowers, so play may not end",
            None,
        )
        .at(step.span));
    }
    Ok(rank)
}

/// For each member, how many it can reach.
fn stages(members: usize, edges: &[Edge]) -> Measure {
    let mut reached: Vec<u64> = (0..members).map(|member| 1 << member).collect();
    for _ in 0..members {
        edges.iter().for_each(|(from, step)| reached[*from] |= reached[step.target]);
    }
    Measure::Stage(reached.into_iter().map(|set| set.count_ones() as usize).collect())
}

fn candidates(numbers: usize) -> impl Iterator<Item = Measure> {
    let weights = move |terms: &[(usize, i64)]| {
        let weight = |at: usize| terms.iter().filter(|term| term.0 == at).map(|term| term.1).sum();
        Measure::Weighted((0..numbers).map(weight).collect())
    };
    let singles = move |sign: i64| (0..numbers).map(move |at| weights(&[(at, sign)]));
    let pairs = (0..numbers).flat_map(move |first| (0..first).map(move |second| (first, second)));
    let signs = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
    let pairs =
        pairs.flat_map(move |(first, second)| signs.map(|(a, b)| weights(&[(first, a), (second, b)])));
    let sum = |sign: i64| [Measure::Weighted(vec![sign; numbers])];
    sum(1)
        .into_iter()
        .chain(singles(1))
        .chain(singles(-1))
        .chain(sum(-1))
        .chain([Measure::Distance])
        .chain(pairs)
}

/// The moves that keep the measure, if none raises it and some lower it.
fn level_edges(
    space: &mut Space,
    system: &System,
    measure: &Measure,
    edges: &[Edge],
) -> Flow<Option<Vec<Edge>>> {
    let (mut level, mut falls) = (Vec::new(), false);
    for (from, step) in edges {
        (space.path, space.free) = (step.pairs, FIRST_LOCAL);
        let Some(pairs) = level_pairs(space, system, measure, *from, step)? else { return Ok(None) };
        falls |= pairs != step.pairs;
        level.extend((!pairs.is_empty()).then_some((*from, Step { pairs, ..*step })));
    }
    Ok(falls.then_some(level))
}

/// `None` if the step can raise the measure.
fn level_pairs(
    space: &mut Space,
    system: &System,
    measure: &Measure,
    from: usize,
    step: &Step,
) -> Flow<Option<Bdd>> {
    // A sum is costly to compare, and there is no need to if no number in it rises.
    if from == step.target
        && matches!(measure, Measure::Weighted(weights) if weights.iter().all(|&weight| weight == 1))
    {
        let mut level = Some(step.pairs);
        for &track in &system.members[from].tracks {
            let (before, after) = (space.int(track), space.int(track.moved_to(track.column() + 1)));
            let (rises, stays) = (space.less(&before, &after)?, space.at_most(&before, &after)?);
            level = level.filter(|_| !rises.meets(step.pairs)).map(|level| level & stays);
        }
        if level.is_some() {
            return Ok(level);
        }
    }
    let (before, after) = (measure.of(space, system, from, 0)?, measure.of(space, system, step.target, 1)?);
    if space.less(&before, &after)?.meets(step.pairs) {
        return Ok(None);
    }
    Ok(Some(step.pairs & space.at_most(&before, &after)?))
}

impl Measure {
    /// Of a member's position, or with a `shift` of 1 of an option that it is.
    fn of(&self, space: &mut Space, system: &System, member: usize, shift: usize) -> Flow<Int> {
        let tracks: Vec<Track> = system.members[member]
            .tracks
            .iter()
            .map(|track| track.moved_to(track.column() + shift))
            .collect();
        match self {
            Measure::Stage(stages) => Ok(Int::of(stages[member] as u64)),
            Measure::Distance => system::distance(space, &tracks),
            Measure::Weighted(weights) => {
                tracks.iter().zip(weights).try_fold(Int::of(0), |sum, (&track, &weight)| {
                    let term = space.scale(&space.int(track), weight.into())?;
                    space.add(&sum, &term)
                })
            }
        }
    }
}

/// Of a set for each member, the parts of least rank.
pub fn lowest(space: &mut Space, system: &System, rank: &[Measure], mut sets: Vec<Bdd>) -> Flow<Vec<Bdd>> {
    for measure in rank {
        let mut least = vec![Big::MAX; sets.len()];
        for (member, set) in sets.iter_mut().enumerate().filter(|(_, set)| !set.is_empty()) {
            space.path = *set;
            let n = measure.of(space, system, member, 0)?;
            (least[member], *set) = space.minimise(&n, *set)?;
        }
        let overall = least.iter().copied().min();
        sets.iter_mut().zip(least).for_each(|(set, least)| *set &= Bdd::of(Some(least) == overall));
    }
    Ok(sets)
}
