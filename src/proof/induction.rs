//! The inductive step: what is claimed of each position follows from what is claimed of its options.
//!
//! Where an option has no claim, what it is may follow in the same way, in a few rounds. An option that stays unknown
//! neither proves nor refutes.

use super::facts::{self, Facts, Line, Outcomes};
use super::halt::{Flow, Halt};
use super::options::Values;
use super::reader::Reader;
use super::sets::{Bdd, Space, Track, bdd};
use super::system::{OPTION, SCRATCH, System, as_option};
use super::{Finding, Goal, Measure, Proof, Refutation, rank, replies};
use crate::ir::ClaimKind;

const ROUNDS: usize = 8;
const KINDS: [ClaimKind; 3] = [ClaimKind::Value, ClaimKind::Losing, ClaimKind::MisereLosing];

struct Induction {
    system: System,
    rank: Vec<Measure>,
    values: Values,
    /// These and the rest have an entry for each member.
    lines: Vec<Vec<Line>>,
    claimed: Vec<Facts>,
    /// The claims, and what has been derived from them.
    known: Vec<Facts>,
}

/// What the options of a member's positions imply.
struct Implied {
    facts: Facts,
    /// Pairs of a position and a value that it cannot have.
    excluded: Bdd,
}

pub fn prove(reader: &mut Reader, goal: &Goal) -> Flow<Finding> {
    let system = System::read(reader, &goal.positions, goal.width)?;
    let mut induction = Induction::new(reader, system)?;
    let space = &mut reader.space;
    for round in 0.. {
        let implied = induction.implied(space)?;
        let unproved = induction.each(&implied, Induction::unproved);
        bdd::check()?;
        if unproved.iter().all(|set| set.is_empty()) {
            let Induction { system, rank, values, lines, claimed, known } = induction;
            let lines = lines.iter().map(|lines| lines.iter().map(|line| line.index).collect()).collect();
            let replies = if goal.explains {
                replies::find(space, &system, &values, &claimed[0], &known)?
            } else {
                Vec::new()
            };
            let covered = system.members.into_iter().map(|member| member.positions).collect();
            return Ok(Finding::Proved(Proof {
                covered,
                lines,
                numeration: space.layout.numeration,
                rank,
                derives: round > 0,
                replies,
            }));
        }
        let contradicted = induction.each(&implied, Induction::contradicted);
        if unproved == contradicted || round == ROUNDS || !induction.learn(&implied) {
            return induction.conclude(space, &implied, unproved, contradicted);
        }
    }
    unreachable!("the last round concludes")
}

impl Induction {
    fn new(reader: &mut Reader, system: System) -> Flow<Induction> {
        let mut lines = Vec::new();
        for member in &system.members {
            let read = facts::lines(reader, &member.game.claims, &member.arguments, member.domain);
            lines.push(read.map_err(|halt| member.placed(&mut reader.space, halt))?);
        }
        let space = &mut reader.space;
        if lines[0].is_empty() {
            return Err(Halt::blocked("no `known` line applies to any of these positions", None));
        }
        let rank = rank::find(space, &system)?;
        let mut track = facts::value_track(space, lines.iter().flatten())?;
        for step in system.members.iter().flat_map(|member| member.edges()) {
            let target = &system.members[step.target];
            if target.is_nim
                && step.pairs.meets(!as_option(facts::is_small(space, &target.arguments[0].int())?))
            {
                track = Track::Natural(SCRATCH[0]);
            }
        }
        let values = Values::new(space, track)?;
        let (mut claimed, mut known) = (Vec::new(), Vec::new());
        for (member, lines) in system.members.iter().zip(&lines) {
            let facts = Facts::claimed(space, lines, member.domain, track)?;
            claimed.push(facts);
            known.push(if member.is_nim {
                Facts::of_nim(space, member, track)?
            } else {
                completed(&values, facts)
            });
        }
        Ok(Induction { system, rank, values, lines, claimed, known })
    }

    fn has(&self, kind: ClaimKind) -> bool {
        self.lines.iter().flatten().any(|line| line.kind == kind)
    }

    fn implied(&self, space: &Space) -> Flow<Vec<Implied>> {
        let (values, members) = (&self.values, &self.system.members);
        let has_sums = members.iter().any(|member| !member.sums.is_empty());
        let needs_values = self.has(ClaimKind::Value) || self.has(ClaimKind::Losing) && has_sums;
        let options = members.iter().map(|member| {
            if needs_values && !member.is_nim {
                values.of_options(space, member, &self.known)
            } else {
                Ok((Bdd::NONE, Bdd::ALL))
            }
        });
        let options: Vec<(Bdd, Bdd)> = options.collect::<Flow<_>>()?;
        let mut all = Vec::new();
        for (member, &(reached, unknown_sums)) in members.iter().zip(&options) {
            // An option of unknown value may have any value but those of its own options.
            let mut possible = reached | unknown_sums;
            for step in member.steps.iter().filter(|_| needs_values) {
                let known = &self.known[step.target];
                let unknown = known.domain & !values.positions(known.values);
                let may_have = unknown & !options[step.target].0 & !(known.normal.won & values.zero);
                possible |= step.pairs.and_exists(as_option(may_have), OPTION);
            }
            let decided = |kind: ClaimKind| match self.has(kind) && !member.is_nim {
                true => values.decided(space, member, &self.known, kind),
                false => Ok(Outcomes::UNKNOWN),
            };
            let (domain, normal, misere) =
                (member.domain, decided(ClaimKind::Losing)?, decided(ClaimKind::MisereLosing)?);
            let mex = domain & values.all & !possible & !values.above_a_gap(reached);
            let excluded = reached | values.above_a_gap(possible);
            all.push(Implied { facts: Facts { domain, values: mex, normal, misere }, excluded });
        }
        Ok(all)
    }

    /// For each member, the positions at which a claim of some kind has a fault.
    fn each(
        &self,
        implied: &[Implied],
        fault: fn(&Induction, &Facts, &Implied, ClaimKind) -> Bdd,
    ) -> Vec<Bdd> {
        let members = self.claimed.iter().zip(implied);
        members
            .map(|(claimed, implied)| Bdd::any(KINDS.map(|kind| fault(self, claimed, implied, kind))))
            .collect()
    }

    fn unproved(&self, claimed: &Facts, implied: &Implied, kind: ClaimKind) -> Bdd {
        let (said, so) = (claimed.outcomes(kind), implied.facts.outcomes(kind));
        match kind {
            ClaimKind::Value => claimed.values.and_exists(!implied.facts.values, self.values.track.mask()),
            _ => said.lost & !so.lost | said.won & !so.won,
        }
    }

    fn contradicted(&self, claimed: &Facts, implied: &Implied, kind: ClaimKind) -> Bdd {
        let (said, so) = (claimed.outcomes(kind), implied.facts.outcomes(kind));
        match kind {
            ClaimKind::Value => claimed.values.and_exists(implied.excluded, self.values.track.mask()),
            _ => said.lost & so.won | said.won & so.lost,
        }
    }

    /// Adds what is implied of the positions that were unknown. False if that is nothing.
    fn learn(&mut self, implied: &[Implied]) -> bool {
        let before = self.known.clone();
        for (known, Implied { facts, .. }) in self.known.iter_mut().zip(implied) {
            let values = known.values | facts.values & !self.values.positions(known.values);
            let (normal, misere) = (known.normal.or(facts.normal), known.misere.or(facts.misere));
            *known = completed(&self.values, Facts { values, normal, misere, ..*known });
        }
        self.known != before
    }

    fn conclude(
        &self,
        space: &mut Space,
        implied: &[Implied],
        unproved: Vec<Bdd>,
        contradicted: Vec<Bdd>,
    ) -> Flow<Finding> {
        let members = &self.system.members;
        let lowest = rank::lowest(space, &self.system, &self.rank, unproved)?;
        let first: Vec<Bdd> =
            lowest.iter().zip(&contradicted).map(|(&lowest, &wrong)| lowest & wrong).collect();
        if let Some(refutation) = self.refutation(space, implied, &first, true)? {
            return Ok(Finding::Refuted(refutation));
        }
        // The false claim may be one further down. That refutes nothing if it can lie beyond the Ints.
        if members.iter().all(|member| !member.domain.meets(!member.ints)) {
            let later = rank::lowest(space, &self.system, &self.rank, contradicted)?;
            if let Some(refutation) = self.refutation(space, implied, &later, false)? {
                return Ok(Finding::Refuted(refutation));
            }
        }
        let index = lowest.iter().position(|set| !set.is_empty()).unwrap_or(0);
        let reason = match first[index].is_empty() {
            true => "the claims say too little about the options",
            false => "the claims do not fit the options",
        };
        Err(members[index].placed(space, Halt::blocked(reason, Some(lowest[index]))))
    }

    fn refutation(
        &self,
        space: &mut Space,
        implied: &[Implied],
        sets: &[Bdd],
        is_first: bool,
    ) -> Flow<Option<Refutation>> {
        for (index, member) in self.system.members.iter().enumerate() {
            let Some((position, point)) = member.example(space, sets[index])? else { continue };
            let (claimed, implied) = (&self.claimed[index], &implied[index]);
            let is_wrong =
                |line: &&Line| point.meets(line.positions() & self.contradicted(claimed, implied, line.kind));
            let Some(line) = self.lines[index].iter().find(is_wrong) else { continue };
            let result = |facts: &Facts| match line.kind {
                ClaimKind::Value => {
                    Some(facts.values & point).filter(|pair| !pair.is_empty()).and_then(|pair| {
                        i64::try_from(space.layout.form(self.values.track).at(&pair.first_member())).ok()
                    })
                }
                kind => Some(point.meets(facts.outcomes(kind).lost).into()),
            };
            let Some(claimed) = result(claimed) else { continue };
            return Ok(Some(Refutation {
                position,
                line: line.index,
                claimed,
                actual: result(&implied.facts).filter(|_| is_first),
            }));
        }
        Ok(None)
    }
}

/// With the outcomes that its values imply, and the value 0 for a loss.
fn completed(values: &Values, facts: Facts) -> Facts {
    let zeros = facts.normal.lost & !values.positions(facts.values) & values.zero;
    Facts { values: facts.values | zeros, normal: facts.normal.or(values.outcomes(facts.values)), ..facts }
}
