//! A second engine, which answers by the move rules alone.
//!
//! It has the same rulesets under the same ids, but their outlines show no doubted claim. So every fast method
//! serves it, and nothing that it stores can have come from such a claim.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::{Gate, Outline, Ruleset, RulesetId, Sum};
use crate::engine::{Engine, Settings};

/// The work of giving the second engine one ruleset.
const RULESET_COST: u64 = 200;

/// The outline of each game without its claims, by its serial.
pub(super) type Stripped = HashMap<u64, Rc<Outline>>;

impl Engine {
    /// Asks the second engine about `sum`.
    pub(super) fn unaided<T>(
        &mut self,
        sum: &Sum,
        ask: impl FnOnce(&mut Engine, &Sum) -> Result<T>,
    ) -> Result<T> {
        let mut second = self.ledger.unaided.take().unwrap_or_else(|| {
            let mut second = Box::new(Engine::new(Settings { plain: false, threads: 1 }));
            second.ledger.stripped = Some(Stripped::new());
            second
        });
        let answer = second.catch_up_with(self).and_then(|()| {
            let mut own = Sum::default();
            for copies in sum.copies() {
                own.push(second.component(copies.component.as_part()), copies.count)?;
            }
            ask(&mut second, &own)
        });
        // A ruleset that was first met there has taken its id for both.
        for id in self.next_ruleset().0..second.next_ruleset().0 {
            self.adopt(Rc::clone(second.declared(RulesetId(id))));
        }
        self.ledger.unaided = Some(second);
        answer
    }

    fn catch_up_with(&mut self, first: &Engine) -> Result<()> {
        for id in (self.next_ruleset().0..first.next_ruleset().0).map(RulesetId) {
            if first.has_ruleset(id) {
                limits::spend(RULESET_COST)?;
                self.adopt(Rc::clone(first.ruleset(id)));
            } else {
                limits::spend(1)?;
                self.states.skip();
            }
        }
        Ok(())
    }

    /// A ruleset with its claims. A script's values must hold this one, since they may outlast a question.
    #[inline]
    pub fn declared(&self, id: RulesetId) -> &Rc<Ruleset> {
        let ruleset = self.ruleset(id);
        ruleset.gate.declared.as_ref().unwrap_or(ruleset)
    }

    /// A new ruleset, as this engine is to see it.
    pub(in crate::engine) fn as_seen(&mut self, ruleset: Rc<Ruleset>) -> Rc<Ruleset> {
        let Ruleset { id, outline, rules, .. } = &*ruleset;
        let Some(stripped) = self.ledger.stripped.as_mut().filter(|_| outline.is_doubted) else {
            self.ledger.has_doubts |= outline.is_doubted;
            return ruleset;
        };
        let outline = stripped.entry(outline.serial).or_insert_with(|| {
            // The rule that fills a table applies `simplify` itself.
            let axes = outline.axes.clone().filter(|_| outline.simplify.is_none());
            let whole = Outline::clone(outline);
            Rc::new(Outline { claims: Vec::new(), simplify: None, is_doubted: false, axes, ..whole })
        });
        let gate = Gate { declared: Some(Rc::clone(&ruleset)), ..Gate::new(outline) };
        Rc::new(Ruleset { id: *id, outline: Rc::clone(outline), rules: Rc::clone(rules), gate })
    }
}
