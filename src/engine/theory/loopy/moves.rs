//! Winning moves in loopy games, where a move that keeps the win may still bring it no nearer.

use std::ops::ControlFlow;

use super::GeneralValue;
use crate::base::error::Result;
use crate::engine::Engine;
use crate::engine::game::{Component, Convention, Ending, Outcome, Sum};
use crate::engine::solve::moves::{MOVES_TRIED_IN_ORDER, Move};

/// What the components of a won sum must become.
struct Targets {
    /// The nim-sum of those whose value is finite.
    finite: u64,
    /// Whether one is infinite. Then only its moves can win.
    has_infinite: bool,
}

impl Engine {
    /// For a sum that is won under normal play.
    pub(in crate::engine) fn loopy_winning_moves(&mut self, sum: &Sum) -> Result<Vec<Move>> {
        let targets = Targets::of(self, sum)?;
        self.moves_by_component(sum, |engine, _, from| match targets.for_component(engine, from)? {
            Some((_, target)) => engine.moves_to_value(from, target),
            None => Ok(Vec::new()),
        })
    }

    /// Whether it takes more than the first winning move of a sum of finite values. A move in an ordinary
    /// game is always progress, since play never returns to it.
    pub(in crate::engine) fn needs_progress(&mut self, convention: Convention, sum: &Sum) -> Result<bool> {
        if !sum.may_loop() {
            return Ok(false);
        }
        for (part, _) in self.queried_parts(sum)? {
            let is_leaf = convention == Convention::Normal
                && part.outline().may_loop
                && self.leaf_value(&part)?.is_some();
            if part.outline().loopy && !is_leaf {
                return Ok(true);
            }
        }
        Ok(convention == Convention::Normal
            && matches!(self.loopy_value(convention, sum)?, GeneralValue::Infinite(_)))
    }

    /// A winning move such that a player who always makes it ends the game.
    pub(in crate::engine) fn progressing_move(
        &mut self,
        convention: Convention,
        sum: &Sum,
    ) -> Result<Option<Move>> {
        if self.loopy_outcome(convention, sum)? != Outcome::Win || !self.sum_has_moves(sum)? {
            return Ok(None);
        }
        let is_lone = sum.single().is_some() && matches!(self.queried_parts(sum)?[..], [(_, 1)]);
        let best = if is_lone || convention == Convention::Misere {
            self.quickest_move(convention, sum)?
        } else {
            self.least_delayed_move(sum)?
        };
        best.map(Some).ok_or_else(|| self.no_move_wins(sum))
    }

    fn quickest_move(&mut self, convention: Convention, sum: &Sum) -> Result<Option<Move>> {
        let mut best = Best::default();
        for copies in sum.copies() {
            self.visit_open_moves(copies.component, &mut |engine, found| {
                let parts = engine.queried_parts(&sum.replaced(copies.index, &found.to)?)?;
                let distance = engine.loopy_distance(convention, &parts)?;
                best.offer((distance % 2 == 0).then_some(distance.into()), copies.index, found);
                Ok(())
            })?;
        }
        Ok(best.0.map(|(_, made)| made))
    }

    /// Fraenkel's strategy: leave the least total of values, and then of delays. The opponent's move can
    /// always be answered so that one of them has fallen, unless he leaves a cycle for good.
    fn least_delayed_move(&mut self, sum: &Sum) -> Result<Option<Move>> {
        let targets = Targets::of(self, sum)?;
        let mut movers = Vec::new();
        for copies in sum.copies() {
            movers.extend(targets.for_component(self, copies.component)?.map(|target| (target, copies)));
        }
        let greatest_fall = movers.iter().map(|&((fall, _), _)| fall).max();
        let mut best = Best::default();
        for ((_, target), copies) in movers.into_iter().filter(|((fall, _), _)| Some(*fall) == greatest_fall)
        {
            let (from, index) = (copies.component, copies.index);
            let parts = self.simplified(from)?;
            if parts
                .iter()
                .try_fold(true, |all, (part, _)| self.leaf_value(part).map(|value| all && value.is_some()))?
            {
                self.move_to_value(from, target)?
                    .into_iter()
                    .for_each(|found| best.offer(Some(0), index, found));
                continue;
            }
            let before = self.parts_value(&parts)?.1;
            self.visit_open_moves(from, &mut |engine, found| {
                let parts = engine.queried_parts(&found.to)?;
                let (value, delay) = engine.parts_value(&parts)?;
                let change = i128::from(delay) - i128::from(before);
                best.offer((value == GeneralValue::Finite(target)).then_some(change), index, found);
                Ok(())
            })?;
        }
        Ok(best.0.map(|(_, made)| made))
    }

    /// Visits the moves that do not let the opponent win at once.
    fn visit_open_moves(
        &mut self,
        from: &Component,
        visit: &mut dyn FnMut(&mut Engine, Move) -> Result<()>,
    ) -> Result<()> {
        self.visit_moves(from, None, &mut |engine, found| {
            if engine.ending(&found.to)? == Ending::Open {
                visit(engine, found)?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// `target` must be below the value of `from`.
    fn move_to_value(&mut self, from: &Component, target: u64) -> Result<Option<Move>> {
        let wins = &mut |engine: &mut Engine, to: &Sum| engine.has_value(to, target);
        let mut tries_left = if from.nim_heap().is_some() { 0 } else { MOVES_TRIED_IN_ORDER };
        match self.first_move(from, None, &mut tries_left, wins)? {
            None => self.focused_move(from, target, wins),
            found => Ok(found),
        }
    }
}

impl Targets {
    fn of(engine: &mut Engine, sum: &Sum) -> Result<Targets> {
        let mut targets = Targets { finite: 0, has_infinite: false };
        for copies in sum.copies() {
            match engine.general_value(Convention::Normal, &copies.component.clone().into())? {
                GeneralValue::Finite(value) => targets.finite ^= value * (copies.count & 1),
                GeneralValue::Infinite(_) => targets.has_infinite = true,
            }
        }
        Ok(targets)
    }

    /// How far a winning move lowers the value of `from`, and the value that it leaves.
    fn for_component(&self, engine: &mut Engine, from: &Component) -> Result<Option<(u64, u64)>> {
        Ok(match engine.general_value(Convention::Normal, &from.clone().into())? {
            GeneralValue::Finite(_) if self.has_infinite => None,
            GeneralValue::Finite(value) => {
                Some((value.saturating_sub(value ^ self.finite), value ^ self.finite))
            }
            GeneralValue::Infinite(_) => Some((u64::MAX, self.finite)),
        })
    }
}

/// The first move of the least cost so far.
#[derive(Default)]
struct Best(Option<(i128, Move)>);

impl Best {
    /// A move that does not win has no cost.
    fn offer(&mut self, cost: Option<i128>, index: u64, found: Move) {
        if let Some(cost) = cost.filter(|&cost| self.0.as_ref().is_none_or(|(least, _)| cost < *least)) {
            self.0 = Some((cost, Move { index, ..found }));
        }
    }
}
