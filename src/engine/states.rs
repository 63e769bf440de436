//! The engine's rulesets by id, and freeing those that are no longer wanted.
//!
//! An id is never used twice, so what is kept under the id of a freed ruleset is never taken for another's.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::game::RulesetId;
use super::store::memo::Goal;
use super::{Engine, State};
use crate::base::error::Result;

const FREED: &str = "a ruleset is freed only when nothing will read its id";

#[derive(Default)]
pub(super) struct States(Vec<Option<Box<State>>>);

impl States {
    pub fn push(&mut self, state: State) {
        self.0.push(Some(Box::new(state)));
    }

    /// Passes over the id of a ruleset that has been freed.
    pub fn skip(&mut self) {
        self.0.push(None);
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&State> {
        self.0.get(index)?.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = &State> {
        self.0.iter().filter_map(Option::as_deref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut State> {
        self.0.iter_mut().filter_map(Option::as_deref_mut)
    }
}

impl Index<usize> for States {
    type Output = State;

    #[inline(always)]
    fn index(&self, index: usize) -> &State {
        self.get(index).expect(FREED)
    }
}

impl IndexMut<usize> for States {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut State {
        self.0[index].as_deref_mut().expect(FREED)
    }
}

impl Engine {
    pub fn next_ruleset(&self) -> RulesetId {
        RulesetId(self.states.0.len() as u32)
    }

    pub fn has_ruleset(&self, id: RulesetId) -> bool {
        self.states.get(id.index()).is_some()
    }

    /// The cells of its tables of values and outcomes, less a few for each that is filled.
    pub fn wasted_cells(&self, id: RulesetId) -> u64 {
        let tables = [Goal::Value, Goal::Outcome].map(|goal| self.states[id.index()].memo.table(goal));
        tables.into_iter().flatten().map(|table| table.layout.cells().saturating_sub(4 * table.filled)).sum()
    }

    /// Frees those of `idle` that no position refers to. No question may be under way, since searches hold ids.
    /// The theory can only be forgotten as a whole, so it is only if it is mostly about them, or if memory
    /// `is_short` and it may be what holds most of them.
    pub fn free_rulesets(&mut self, idle: &[RulesetId], is_short: bool) -> Result<()> {
        self.save_results()?;
        // It holds every ruleset.
        self.ledger.unaided = None;
        let idle_positions: u64 = idle.iter().map(|&id| self.theory.positions(id)).sum();
        let positions: u64 = self.states.iter().map(|state| self.theory.positions(state.ruleset.id)).sum();
        let held = idle.iter().filter(|&&id| Rc::strong_count(self.ruleset(id)) > 1).count();
        if 2 * idle_positions > positions || is_short && 2 * held > idle.len() {
            self.theory = Default::default();
        }
        // The rulesets that a theory made for its sums go first, since they hold positions of the others.
        let made = self.states.iter().filter(|state| state.ruleset.outline.span.is_none());
        for id in made.map(|state| state.ruleset.id).chain(idle.iter().copied()).collect::<Vec<_>>() {
            if self.theory.positions(id) == 0 && id.index() != self.checkpoints.ruleset {
                self.states.0[id.index()].take_if(|state| Rc::strong_count(&state.ruleset) == 1);
            }
        }
        let is_freed: Vec<bool> = self.states.0.iter().map(Option::is_none).collect();
        for tabling in self.states.iter_mut().flat_map(|state| &mut state.tablings) {
            tabling.take_if(|tabling| tabling.involves(|id| is_freed[id.index()]));
        }
        Ok(())
    }
}
