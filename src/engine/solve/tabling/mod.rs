//! When a ruleset gets a table, over which region, and how it is filled.
//!
//! The search offers each position that it is about to enter. A table is bought once the search has spent a share of
//! what the table would cost, or at once if a script's loop has announced that it will ask about most of it. So neither
//! choice is ever much worse than the other. Filling is speculative: only the search reports errors.

mod ascent;
mod fill;
mod recursion;
mod sweeping;

use std::rc::Rc;

pub use fill::{Fill, Lease, Stop};
pub use recursion::Recursion;
use sweeping::Sweeping;

use super::fold::Kind;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{
    Announcement, ClaimKind, Component, Convention, Outcome, Quantity, Region, RulesetId,
};
use crate::engine::store::memo::{Goal, Memo};
use crate::engine::store::table::{Cells, View};

/// Fewer positions than this are searched sooner than a table is set up.
const LEAST_POSITIONS: u64 = 24;
/// A table may have this many cells for each question that has been announced.
const CELLS_PER_QUESTION: u64 = 16;

/// A table that has been paid for may be made this many times larger, to hold all that has been announced.
const NEAR_ENOUGH: u64 = 3;

/// How the tabling of one quantity of one ruleset has gone.
#[derive(Default)]
pub(in crate::engine) struct Tabling {
    /// The least region that holds every position that has been offered, and their number.
    hull: Option<Region>,
    offered: u64,
    /// No table is considered until this many have been.
    review: u64,
    announced: Option<Rc<Announcement>>,
    /// `None` until the rule has been read. The error says why strips cannot fill its table.
    sweeping: Option<Result<Box<Sweeping>>>,
    has_crossed_border: bool,
    descent: recursion::Descent,
}

impl Tabling {
    /// The first of some regions around the offered positions that is `affordable`. Each holds `wanted`.
    fn region(
        &self,
        position: &Component,
        wanted: &Region,
        old: Option<&Region>,
        affordable: impl Fn(&Region) -> bool,
    ) -> Option<Region> {
        let axes = position.axes();
        let announced = self
            .announced
            .as_ref()
            .map(|announced| &announced.region)
            .filter(|region| region.includes(wanted));
        let hull = self.hull.as_ref().map_or(wanted.clone(), |hull| hull.union(wanted));
        let needs = announced.into_iter().chain([&hull, wanted]).map(|needed| needed.grounded(axes));
        let share = axes.len().max(2) as u64;
        let mut candidates = needs.flat_map(|needed| {
            let grown = old.map(|old| {
                if announced.is_some() { old.union(&needed) } else { old.grown(&needed, share, axes) }
            });
            // A table that drops positions could be bought again and again, but for a loop that was announced.
            grown.into_iter().chain((old.is_none() || announced.is_some()).then_some(needed))
        });
        let found = candidates.find(|region| region.includes(wanted) && affordable(region))?;
        // A table that grows is filled anew. So it takes in the rest of a loop's questions, if they are not far off.
        let whole = announced.map(|announced| announced.grounded(axes).union(&found));
        Some(
            whole
                .filter(|whole| whole.size() / NEAR_ENOUGH <= found.size() && fits_memory(whole.size()))
                .unwrap_or(found),
        )
    }

    fn is_smaller_than(&self, cells: u64, position: &Component) -> bool {
        let announced = self.announced.as_ref().map(|announced| &announced.region);
        let axes = position.axes();
        announced.into_iter().chain(&self.hull).all(|region| region.grounded(axes).size() < cells)
    }

    /// The cells that a table may have, if each offered position pays for this many.
    fn allowance(&self, cells_per_position: f64) -> u64 {
        let announced =
            self.announced.as_ref().map_or(0, |announced| announced.count.saturating_mul(CELLS_PER_QUESTION));
        announced.saturating_add((self.offered as f64 * cells_per_position) as u64)
    }

    /// Whether it fills any of these rulesets' tables along with its own.
    pub fn involves(&self, test: impl Fn(RulesetId) -> bool) -> bool {
        matches!(&self.sweeping, Some(Ok(sweeping)) if sweeping.system.members.iter().any(|member| test(member.ruleset)))
    }

    /// Why its table is not filled by strips.
    pub fn obstacle(&self) -> Option<&Error> {
        self.sweeping.as_ref()?.as_ref().err()
    }
}

impl Engine {
    pub(in crate::engine) fn tabulates(&self, position: &Component, quantity: Quantity) -> bool {
        let outline = position.outline();
        position.is_point()
            && !self.settings.plain
            && !outline.may_loop
            && (quantity == Quantity::VALUE || outline.moves_singly)
    }

    /// Whether a script has announced that it will ask about a position, and many like it.
    pub(in crate::engine) fn expects_table(&self, position: &Component, quantity: Quantity) -> bool {
        let is_among = |announced: &Rc<Announcement>| {
            announced.region.contains(&position.point())
                && announced.region.grounded(position.axes()).size() / CELLS_PER_QUESTION <= announced.count
        };
        self.tabulates(position, quantity)
            && position.outline().announced.borrow().as_ref().is_some_and(is_among)
    }

    fn tabling(&mut self, ruleset: RulesetId, quantity: Quantity) -> &mut Tabling {
        self.states[ruleset.index()].tablings[quantity.index()].get_or_insert_default()
    }

    fn memo_of(&self, ruleset: RulesetId, quantity: Quantity) -> Option<&Memo> {
        match quantity {
            Quantity::VALUE | Quantity::OUTCOME => Some(&self.states[ruleset.index()].memo),
            _ => self.theory.labels[Kind::Quantity(quantity).index()].memo(ruleset),
        }
    }

    fn memo_mut(&mut self, ruleset: RulesetId, quantity: Quantity) -> &mut Memo {
        let state = &mut self.states[ruleset.index()];
        match quantity {
            Quantity::VALUE | Quantity::OUTCOME => &mut state.memo,
            _ => self.theory.labels[Kind::Quantity(quantity).index()].memo_mut(&state.ruleset),
        }
    }

    /// The label of a position, if it has been found already.
    #[inline]
    pub fn known_label(&self, ruleset: RulesetId, key: &[u64], quantity: Quantity) -> Option<u64> {
        Goal::of(quantity).entry(self.memo_of(ruleset, quantity)?.get(key))
    }

    /// As [`Engine::label`], and quick if it is known already.
    #[inline]
    pub fn label_of_key(&mut self, ruleset: RulesetId, key: &[u64], quantity: Quantity) -> Result<u64> {
        match self.known_label(ruleset, key, quantity) {
            Some(label) if !self.ruleset(ruleset).gate.is_watched() => Ok(label),
            _ => self.label(&Component::new(self.declared(ruleset), key), quantity),
        }
    }

    /// The label of a position that cannot loop or be won at once, by whatever method suits it.
    pub fn label(&mut self, position: &Component, quantity: Quantity) -> Result<u64> {
        match quantity {
            Quantity::VALUE => self.component_value(position),
            Quantity::Value(convention) => self.value_under(convention, &position.clone().into()),
            Quantity::Outcome(convention) => {
                Ok((self.outcome_under(convention, &position.clone().into())? != Outcome::Loss).into())
            }
            Quantity::Length(pace, convention) => {
                Ok(self.length(pace, convention, &position.clone().into())?.unwrap_or(0))
            }
        }
    }

    /// Cells that hold a position and others near it, for a script to read directly. For an outcome they may be those of
    /// values, whose code is 1 for a loss too. With `is_scanning`, it is worth making them.
    pub fn view(
        &self,
        ruleset: RulesetId,
        key: &[u64],
        quantity: Quantity,
        is_scanning: bool,
    ) -> Result<Option<(View, Cells)>> {
        // A question that may rest on an untested claim has to come by the engine, which audits it.
        let is_doubted = self.declared(ruleset).outline.is_doubted;
        let Some(memo) = self.memo_of(ruleset, quantity).filter(|_| !is_doubted) else { return Ok(None) };
        let values = (quantity == Quantity::OUTCOME).then_some(Goal::Value);
        let mut tables = [Goal::of(quantity)].into_iter().chain(values).filter_map(|goal| memo.table(goal));
        if let Some(table) = tables.find(|table| table.get(key).is_some()) {
            return Ok(Some((table.view, table.cells.clone())));
        }
        let lost = memo.lost.as_ref().filter(|_| is_scanning && quantity.is_outcome());
        Ok(lost.map_or(Ok(None), |lost| lost.window(key))?.map(|table| (table.view, table.cells)))
    }

    /// Offers a position that is not known, and gives its label if a table finds it.
    pub(in crate::engine) fn ask_table(
        &mut self,
        position: &Component,
        quantity: Quantity,
    ) -> Result<Option<u64>> {
        // The threads of a search do not share a table. One of Sets may yet hold everything: then the thread that
        // asked goes on alone.
        let is_shared =
            self.crew.as_ref().is_some_and(|crew| crew.member > 0 || position.outline().scalars.is_some());
        if !self.tabulates(position, quantity) || is_shared && self.state(position).memo.is_shared() {
            return Ok(None);
        }
        let (point, tabling) = (position.point(), self.tabling(position.ruleset.id, quantity));
        tabling.offered += 1;
        tabling.hull.get_or_insert_with(|| Region::of(&point)).include(&point);
        let announced = position.outline().announced.borrow();
        if let Some(new) =
            announced.as_ref().filter(|new| new.count >= LEAST_POSITIONS && new.region.contains(&point))
            && tabling.announced.as_ref().is_none_or(|old| !Rc::ptr_eq(old, new))
        {
            (tabling.announced, tabling.review) = (Some(Rc::clone(new)), 0);
        }
        drop(announced);
        // Strips that were confined to one side of a border must start again without it.
        let is_beyond = |sweeping: &Sweeping| sweeping.border.is_some_and(|border| !border.admits(&point));
        if !tabling.descent.is_active
            && tabling.sweeping.take_if(|it| it.as_deref().is_ok_and(is_beyond)).is_some()
        {
            (tabling.has_crossed_border, tabling.review) = (true, 0);
        }
        let is_due = tabling.offered >= tabling.review
            && (tabling.offered >= LEAST_POSITIONS || tabling.announced.is_some());
        if is_due {
            tabling.review = tabling.offered + tabling.offered / 4;
        }
        if tabling.descent.is_active || !is_due && tabling.sweeping.is_none() {
            return Ok(None);
        }
        match self.by_strips(position, quantity, &point, is_due)? {
            Swept::Found(label) => Ok(Some(label)),
            Swept::NotYet => Ok(None),
            Swept::Failed | Swept::Scattered | Swept::Outpaced => {
                self.by_recursion(position, quantity, &point, is_due)
            }
        }
    }

    /// What an earlier run found. A table may well be filled before the first checkpoint would look.
    fn saved_label(&mut self, position: &Component, quantity: Quantity) -> Result<Option<u64>> {
        self.look_up_early(position)?;
        Ok(self.known_label(position.ruleset.id, &position.key, quantity))
    }

    /// What a claim says of a position, as a label.
    fn claimed_label(&mut self, position: &Component, quantity: Quantity) -> Result<Option<u64>> {
        let losing = match quantity {
            Quantity::VALUE => return self.claimed(position, ClaimKind::Value),
            Quantity::Outcome(Convention::Normal) => ClaimKind::Losing,
            Quantity::Outcome(Convention::Misere) => ClaimKind::MisereLosing,
            _ => return Ok(None),
        };
        match self.claimed(position, losing)? {
            None if quantity == Quantity::OUTCOME => {
                Ok(self.claimed(position, ClaimKind::Value)?.map(|value| value.min(1)))
            }
            claimed => Ok(claimed.map(|losing| 1 - losing)),
        }
    }

    /// Says that about `count` positions will be asked about, of which none has a greater number than `corner`.
    pub fn announce(&mut self, corner: &Component, count: u64) {
        if corner.is_point() {
            let axes = corner.axes();
            let (region, axis) = (Region::of(&corner.point()).grounded(axes), Some(axes.len() - 1));
            corner.outline().announced.replace(Some(Rc::new(Announcement {
                region,
                count,
                axis,
                border: None,
            })));
        }
    }
}

/// What strips have made of a position.
enum Swept {
    Found(u64),
    /// They could find it, but the search is cheaper so far.
    NotYet,
    Failed,
    /// They are given up, since few options lie side by side, or since the rule's own machine code is quicker.
    Scattered,
    Outpaced,
}

/// Whether this many bytes would leave room for the rest of the run.
fn fits_memory(bytes: u64) -> bool {
    bytes < 1 << 22 || bytes <= limits::memory_left() / 2
}
