//! What follows for a position from the facts about its options.

use super::Numeration;
use super::facts::{Facts, Outcomes};
use super::halt::{Flow, Halt};
use super::sets::{Bdd, Int, Space, Track};
use super::system::{LOCALS, Member, OPTION, SCRATCH, Sum, Summand, as_option};
use crate::ir::ClaimKind;

/// Sets of pairs of a position and a value.
#[derive(Clone, Copy)]
pub struct Values {
    pub track: Track,
    pub all: Bdd,
    pub zero: Bdd,
    /// Where the second of the [`SCRATCH`] tracks holds a smaller value.
    smaller: Bdd,
}

impl Values {
    pub fn new(space: &mut Space, track: Track) -> Flow<Values> {
        space.path = Bdd::ALL;
        let (other, all) = (track.moved_to(SCRATCH[1]), space.layout.valid(track));
        let smaller = space.less(&space.int(other), &space.int(track))? & space.layout.valid(other) & all;
        Ok(Values { track, all, zero: all & space.equal(&space.int(track), &Int::of(0))?, smaller })
    }

    /// The positions that have some value in the set.
    pub fn positions(&self, pairs: Bdd) -> Bdd {
        pairs.exists(self.track.mask())
    }

    /// The pairs for which some smaller value is not paired with the position.
    pub fn above_a_gap(&self, pairs: Bdd) -> Bdd {
        (!pairs).renamed([(SCRATCH[0], SCRATCH[1])]).and_exists(self.smaller, 1 << SCRATCH[1])
    }

    pub fn outcomes(&self, pairs: Bdd) -> Outcomes {
        let [lost, won] = [self.zero, !self.zero].map(|values| pairs.and_exists(values, self.track.mask()));
        Outcomes { lost, won }
    }

    /// Pairs each position with the values that its options are known to have. Also gives the positions that can move to
    /// a sum whose value is not known.
    pub fn of_options(&self, space: &Space, member: &Member, facts: &[Facts]) -> Flow<(Bdd, Bdd)> {
        let steps = member
            .steps
            .iter()
            .map(|step| step.pairs.and_exists(as_option(facts[step.target].values), OPTION));
        let (mut pairs, mut unknown) = (member.ends & self.zero | Bdd::any(steps), Bdd::NONE);
        for sum in &member.sums {
            let values = self.of_sum(space, sum, facts)?;
            pairs |= values.exists(LOCALS);
            unknown |= sum.path.and_exists(!self.positions(values), LOCALS);
        }
        Ok((pairs, unknown))
    }

    /// Pairs each point of the path with the xor of the values of the parts, if all are known.
    fn of_sum(&self, space: &Space, sum: &Sum, facts: &[Facts]) -> Flow<Bdd> {
        if !matches!(self.track, Track::Small(_)) && space.layout.numeration != Numeration::BINARY {
            return Err(Halt::Wants(Numeration::BINARY));
        }
        let [own, first, second] =
            [0, 1, 2].map(|index| space.layout.levels(self.track.moved_to(SCRATCH[index])));
        let rows = (0..own.len()).map(|at| {
            (own[at], Bdd::variable(own[at]) ^ Bdd::variable(first[at]) ^ !Bdd::variable(second[at]))
        });
        let is_xor = Bdd::rows(rows.collect());
        let mut parts = sum
            .summands
            .iter()
            .map(|summand| self.of_summand(space, sum, summand, facts[summand.target].values));
        let first = parts.next().unwrap_or(self.zero);
        Ok(parts.fold(first, |total, part| {
            let both = total.renamed([(SCRATCH[0], SCRATCH[1])]) & part.renamed([(SCRATCH[0], SCRATCH[2])]);
            both.and_exists(is_xor, 1 << SCRATCH[1] | 1 << SCRATCH[2])
        }))
    }

    fn of_summand(&self, space: &Space, sum: &Sum, summand: &Summand, values: Bdd) -> Bdd {
        let (link, values, hidden) =
            (summand.link & sum.path & summand.is_odd, as_option(values), OPTION | summand.derived);
        if summand.loops == 0 {
            return link.and_exists(values, hidden) | sum.path & !link.exists(hidden) & self.zero;
        }
        // Each bit of the value is the parity of the turns whose part has it.
        let columns = (0..128).filter(|column| summand.loops >> column & 1 == 1);
        let turns: Vec<_> = columns.flat_map(|column| space.layout.levels(Track::Signed(column))).collect();
        let bit = |level| {
            let has_it = values.and_exists(Bdd::variable(level), self.track.mask());
            (level, Bdd::variable(level) ^ !link.and_exists(has_it, hidden).parity(turns.clone()))
        };
        let is_known = !link.and_exists(!self.positions(values), hidden | summand.loops);
        sum.path & is_known & Bdd::rows(space.layout.levels(self.track).into_iter().map(bit).collect())
    }

    /// The outcomes that the options decide.
    pub fn decided(
        &self,
        space: &Space,
        member: &Member,
        facts: &[Facts],
        kind: ClaimKind,
    ) -> Flow<Outcomes> {
        let is_misere = kind == ClaimKind::MisereLosing;
        let mut wins = if is_misere { !member.movers() } else { member.ends };
        let mut may_win = wins;
        for step in &member.steps {
            let option = facts[step.target].outcomes(kind);
            let reaches = |set: Bdd| step.pairs.and_exists(as_option(set), OPTION);
            wins |= reaches(option.lost);
            may_win |=
                reaches(if option.known() == facts[step.target].domain { option.lost } else { !option.won });
        }
        for sum in &member.sums {
            let option =
                if is_misere { Outcomes::UNKNOWN } else { self.outcomes(self.of_sum(space, sum, facts)?) };
            wins |= option.lost.exists(LOCALS);
            may_win |= sum.path.and_exists(!option.won, LOCALS);
        }
        Ok(Outcomes { lost: member.domain & !may_win, won: member.domain & wins })
    }
}
