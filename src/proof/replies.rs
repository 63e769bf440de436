//! The moves that make a proved claim true, for a reader who wants to check it by hand.

use super::facts::Facts;
use super::halt::Flow;
use super::options::Values;
use super::sets::{Bdd, Int, Space};
use super::system::{Member, OPTION, System, as_option};
use super::{Reply, Ways};
use crate::ir::ClaimKind;

/// With more values or shifts than this, a list of them explains nothing.
const MOST_VALUES: i64 = 4;
const MOST_SHIFTS: usize = 4;
/// Each shift is the best of this many.
const SHIFTS_TRIED: usize = 6;

pub fn find(
    space: &mut Space,
    system: &System,
    values: &Values,
    claimed: &Facts,
    known: &[Facts],
) -> Flow<Vec<Reply>> {
    let mut replies = Vec::new();
    let mut add = |space: &mut Space, kind, (from, to), positions: Bdd, goal: &dyn Fn(&Facts) -> Bdd| {
        let goals: Vec<Bdd> = known.iter().map(|facts| as_option(goal(facts))).collect();
        let ways =
            if positions.is_empty() { None } else { ways(space, &system.members[0], positions, &goals)? };
        replies.extend(ways.map(|ways| Reply { kind, from, to, ways }));
        Flow::Ok(())
    };
    space.path = Bdd::ALL;
    let value = space.int(values.track);
    let sets = (0..=MOST_VALUES).map(|n| space.equal(&value, &Int::of(n))).collect::<Flow<Vec<Bdd>>>()?;
    if !claimed.values.meets(!Bdd::any(sets.iter().copied())) {
        let having = |facts: &Facts, n: i64| facts.values.and_exists(sets[n as usize], values.track.mask());
        for (from, to) in (1..=MOST_VALUES).flat_map(|from| (0..from).map(move |to| (from, to))) {
            add(space, ClaimKind::Value, (from, to), having(claimed, from), &|facts| having(facts, to))?;
        }
    }
    let movers = system.members[0].movers();
    for kind in [ClaimKind::Losing, ClaimKind::MisereLosing] {
        add(space, kind, (0, 1), claimed.outcomes(kind).won & movers, &|facts| facts.outcomes(kind).lost)?;
    }
    Ok(replies)
}

/// How the positions reach the goal of some member in one step.
fn ways(space: &mut Space, member: &Member, positions: Bdd, goals: &[Bdd]) -> Flow<Option<Ways>> {
    let own =
        member.steps.iter().filter(|step| step.target == 0).map(|step| step.pairs & positions & goals[0]);
    if !member.positions.arguments.iter().any(|shape| shape.has(&|part| *part == super::Shape::AnyBool))
        && let Some(shifts) = shifts(space, member, positions, Bdd::any(own))?
    {
        return Ok(Some(Ways::Shifts(shifts)));
    }
    let (mut left, mut spans) = (positions, Vec::new());
    for step in &member.steps {
        let served = left & step.pairs.and_exists(goals[step.target], OPTION);
        spans.extend((!served.is_empty() && !spans.contains(&step.span)).then_some(step.span));
        left &= !served;
    }
    Ok(left.is_empty().then_some(Ways::Moves(spans)))
}

fn shifts(space: &mut Space, member: &Member, mut left: Bdd, pairs: Bdd) -> Flow<Option<Vec<Vec<i64>>>> {
    space.path = Bdd::ALL;
    let change = |track: &super::sets::Track| {
        space.subtract(&space.int(track.moved_to(track.column() + 1)), &space.int(*track))
    };
    let changes = member.tracks.iter().map(change).collect::<Flow<Vec<Int>>>()?;
    let mut shifts = Vec::new();
    while !left.is_empty() {
        let (mut untried, mut best) = (pairs & left, None::<(Vec<i64>, Bdd)>);
        for _ in 0..SHIFTS_TRIED {
            let point = untried.first_member();
            let shift = changes.iter().map(|change| change.cases()[0].1.at(&point).try_into().ok());
            let Some(shift) = shift.collect::<Option<Vec<i64>>>().filter(|_| !untried.is_empty()) else {
                break;
            };
            let each = changes.iter().zip(&shift).map(|(change, &by)| space.equal(change, &Int::of(by)));
            let is_it = Bdd::all(each.collect::<Flow<Vec<_>>>()?);
            let served = left & pairs.and_exists(is_it, OPTION);
            if best.as_ref().is_none_or(|best| !best.1.meets(!served)) {
                best = Some((shift, served));
            }
            untried &= !is_it;
        }
        let Some((shift, served)) = best.filter(|_| shifts.len() < MOST_SHIFTS) else { return Ok(None) };
        shifts.push(shift);
        left &= !served;
    }
    Ok(Some(shifts))
}
