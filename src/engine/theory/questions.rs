//! The questions that can be asked under either convention, and which theory answers each.

use super::joined::Wholes;
use super::loopy::{GeneralValue, Graphs};
use super::misere::Misere;
use crate::base::error::Result;
use crate::engine::Engine;
use crate::engine::game::{Convention, Outcome, RulesetId, Sum};
use crate::engine::solve::fold::{Kind, Labels};
use crate::engine::solve::moves::Move;

/// What has been learnt beyond Grundy values. It spans rulesets, so it is forgotten as a whole.
#[derive(Default)]
pub(in crate::engine) struct Theory {
    pub labels: [Labels; Kind::COUNT],
    pub wholes: Wholes,
    pub misere: Misere,
    pub graphs: Graphs,
}

impl Theory {
    /// The most positions of a ruleset that any one question has stored.
    pub fn positions(&self, ruleset: RulesetId) -> u64 {
        self.labels.iter().chain(self.graphs.numbers()).map(|labels| labels.count(ruleset)).max().unwrap_or(0)
    }
}

impl Engine {
    pub fn outcome_under(&mut self, convention: Convention, sum: &Sum) -> Result<Outcome> {
        match convention {
            Convention::Normal => self.outcome(sum),
            Convention::Misere if sum.may_loop() => self.loopy_outcome(convention, sum),
            Convention::Misere => self.misere_outcome(sum),
        }
    }

    /// An error for a loopy position of infinite value.
    pub fn value_under(&mut self, convention: Convention, sum: &Sum) -> Result<u64> {
        match convention {
            _ if sum.may_loop() => self.finite_value(convention, sum),
            Convention::Normal => self.value(sum),
            Convention::Misere => self.misere_value(sum),
        }
    }

    /// The value, or for a loopy position the generalised value.
    pub fn general_value(&mut self, convention: Convention, sum: &Sum) -> Result<GeneralValue> {
        if sum.may_loop() {
            return self.loopy_value(convention, sum);
        }
        self.value_under(convention, sum).map(GeneralValue::Finite)
    }

    pub fn winning_moves_under(&mut self, convention: Convention, sum: &Sum) -> Result<Vec<Move>> {
        match convention {
            Convention::Normal => self.winning_moves(sum),
            Convention::Misere => self.misere_winning_moves(sum),
        }
    }

    /// `None` if the position is lost or drawn, or is won under misère play by having no moves.
    pub fn winning_move_under(&mut self, convention: Convention, sum: &Sum) -> Result<Option<Move>> {
        match convention {
            Convention::Normal => self.winning_move(sum),
            Convention::Misere if self.needs_progress(convention, sum)? => {
                self.progressing_move(convention, sum)
            }
            Convention::Misere => self.misere_winning_move(sum),
        }
    }
}
