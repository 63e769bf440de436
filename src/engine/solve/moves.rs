//! The moves of a sum as the user wrote them, and which of them win.

use std::any::Any;
use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{Component, Convention, Ending, Focus, Offer, Outcome, Sum};

/// `winning_move` gives the first winning move of a position with at most this many moves.
pub const MOVES_TRIED_IN_ORDER: u64 = 1_000_000;
/// A list of moves may be this long.
const MOST_MOVES_LISTED: u64 = 20_000_000;
/// Building a move and asking about it.
const WORK_PER_MOVE: u64 = 128;
const WIDEST_MARGIN: u64 = 1 << 22;

#[derive(Clone)]
pub struct Move {
    /// Which component moves.
    pub index: u64,
    /// Tells the move from the others of that component.
    pub ordinal: u64,
    pub from: Component,
    pub to: Sum,
    pub note: Option<Rc<dyn Any>>,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)
    }
}

/// Says whether a move of one component to this sum wins.
pub type Wins<'a> = &'a mut dyn FnMut(&mut Engine, &Sum) -> Result<bool>;

impl Engine {
    pub fn moves(&mut self, sum: &Sum) -> Result<Vec<Move>> {
        if self.ending(sum)? == Ending::Over {
            return Ok(Vec::new());
        }
        self.moves_by_component(sum, |engine, _, from| engine.moves_where(from, &mut |_, _| Ok(true)))
    }

    /// The moves that `list` gives for each component, in order. It is called once for equal components.
    pub(in crate::engine) fn moves_by_component(
        &mut self,
        sum: &Sum,
        mut list: impl FnMut(&mut Engine, u64, &Component) -> Result<Vec<Move>>,
    ) -> Result<Vec<Move>> {
        let mut lists = hashbrown::HashMap::new();
        let mut total = 0u64;
        for copies in sum.copies() {
            if !lists.contains_key(copies.component) {
                lists.insert(copies.component, list(self, copies.index, copies.component)?);
            }
            total = total.saturating_add(copies.count.saturating_mul(lists[copies.component].len() as u64));
            check_listable(total)?;
        }
        limits::reserve(total * size_of::<Move>() as u64)?;
        let mut moves = Vec::with_capacity(total as usize);
        sum.visit_components(&|component| !lists[component].is_empty(), &mut |index, component| {
            moves.extend(lists[component].iter().map(|found| Move { index, ..found.clone() }));
        });
        Ok(moves)
    }

    pub(in crate::engine) fn moves_where(&mut self, from: &Component, keep: Wins) -> Result<Vec<Move>> {
        if self.heap_has_more_moves(from, MOST_MOVES_LISTED)? {
            check_listable(u64::MAX)?;
        }
        let mut kept = Vec::new();
        self.visit_moves(from, None, &mut |engine, found| {
            check_listable(found.ordinal)?;
            if keep(engine, &found.to)? {
                kept.push(found);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(kept)
    }

    /// Visits the moves of one component, each with the index 0.
    pub fn visit_moves(
        &mut self,
        from: &Component,
        focus: Option<&Focus>,
        visit: &mut dyn FnMut(&mut Engine, Move) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut ordinals = 0..;
        from.rules().moves(self, from, focus, &mut |engine, Offer { to, note }| {
            limits::spend(WORK_PER_MOVE)?;
            let ordinal = ordinals.next().unwrap_or(0);
            visit(engine, Move { index: 0, ordinal, from: from.clone(), to, note })
        })
    }

    pub fn winning_moves(&mut self, sum: &Sum) -> Result<Vec<Move>> {
        if self.ending(sum)? == Ending::Offered {
            return self.winning_moves_when_offered(sum);
        }
        if self.outcome(sum)? != Outcome::Win {
            return Ok(Vec::new());
        }
        if sum.may_loop() && sum.single().is_none() {
            return self.loopy_winning_moves(sum);
        }
        let total = self.value_unless_single(sum)?;
        self.moves_by_component(sum, |engine, _, from| {
            let target = engine.target(from, total)?;
            engine.moves_to_value(from, target)
        })
    }

    pub(in crate::engine) fn moves_to_value(&mut self, from: &Component, target: u64) -> Result<Vec<Move>> {
        match from.nim_heap().filter(|_| !self.settings.plain) {
            Some(_) => Ok(self.nim_move(from, target)?.into_iter().collect()),
            None => self.moves_where(from, &mut |engine, to| engine.has_value(to, target)),
        }
    }

    pub fn winning_move(&mut self, sum: &Sum) -> Result<Option<Move>> {
        if self.ending(sum)? == Ending::Offered {
            return self.outright_win(sum, MOVES_TRIED_IN_ORDER);
        }
        if self.outcome(sum)? != Outcome::Win {
            return Ok(None);
        }
        if self.needs_progress(Convention::Normal, sum)? {
            return self.progressing_move(Convention::Normal, sum);
        }
        let total = self.value_unless_single(sum)?;
        let mut tries_left = if self.settings.plain { u64::MAX } else { MOVES_TRIED_IN_ORDER };
        for copies in sum.copies() {
            let from = copies.component;
            let target = self.target(from, total)?;
            let wins: Wins = &mut |engine, to| engine.has_value(to, target);
            if tries_left > 0 && self.has_too_many_moves(from)? {
                tries_left = 0;
            }
            let mut found = match from.nim_heap().filter(|_| !self.settings.plain) {
                Some(_) => self.nim_move(from, target)?,
                None => self.first_move(from, None, &mut tries_left, wins)?,
            };
            // A move to each smaller value exists; one to a greater value may not.
            if found.is_none()
                && tries_left == 0
                && (total.is_none() || target < self.component_value(from)?)
            {
                found = self.focused_move(from, target, wins)?;
            }
            if let Some(found) = found {
                return Ok(Some(Move { index: copies.index, ..found }));
            }
        }
        Err(self.no_move_wins(sum))
    }

    pub(in crate::engine) fn no_move_wins(&mut self, sum: &Sum) -> Error {
        self.contradiction(sum, "is won by the claims, but no move wins")
    }

    /// Whether a position with a large number in it is seen to have too many moves to try in order.
    fn has_too_many_moves(&mut self, from: &Component) -> Result<bool> {
        let large =
            from.outline().scalars.is_some() && from.key.iter().any(|&size| size > MOVES_TRIED_IN_ORDER);
        if self.heap_has_more_moves(from, MOVES_TRIED_IN_ORDER)? {
            return Ok(true);
        }
        if !large || self.settings.plain || from.nim_heap().is_some() {
            return Ok(false);
        }
        // Keys are much quicker to count than moves are to try.
        self.with_buffer(|engine, buffer| {
            limits::within(16 * MOVES_TRIED_IN_ORDER, || from.rules().options(engine, from, buffer))?;
            Ok(buffer.iter_from(0).nth(MOVES_TRIED_IN_ORDER as usize).is_some())
        })
    }

    /// A lone component needs only its outcome, and may have no value within reach.
    fn value_unless_single(&mut self, sum: &Sum) -> Result<Option<u64>> {
        if sum.single().is_some() { Ok(None) } else { self.value(sum).map(Some) }
    }

    /// The value to which a winning move takes this component.
    fn target(&mut self, from: &Component, total: Option<u64>) -> Result<u64> {
        total.map_or(Ok(0), |total| Ok(self.component_value(from)? ^ total))
    }

    /// The move of a Nim heap that leaves `size` tokens.
    pub(in crate::engine) fn nim_move(&mut self, heap: &Component, size: u64) -> Result<Option<Move>> {
        if size >= heap.key[0] {
            return Ok(None);
        }
        self.focused_move(
            heap,
            size,
            &mut |_, to| Ok(to.single().and_then(Component::nim_heap) == Some(size)),
        )
    }

    /// The first move that wins, among at most `tries_left`.
    pub(in crate::engine) fn first_move(
        &mut self,
        from: &Component,
        focus: Option<&Focus>,
        tries_left: &mut u64,
        wins: Wins,
    ) -> Result<Option<Move>> {
        let mut first = None;
        self.visit_moves(from, focus, &mut |engine, found| {
            if *tries_left == 0 {
                return Ok(ControlFlow::Break(()));
            }
            *tries_left -= 1;
            first = wins(engine, &found.to)?.then_some(found);
            Ok(if first.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(first)
    }

    /// A winning move among too many to list. It takes little, leaves little, or leaves about `target`.
    pub(in crate::engine) fn focused_move(
        &mut self,
        from: &Component,
        target: u64,
        wins: Wins,
    ) -> Result<Option<Move>> {
        let mut focus = Focus::around(from, target);
        focus.points.extend(self.heap_focus(from, target)?.into_iter().flatten());
        while focus.margin <= WIDEST_MARGIN {
            let mut tries_left = 16 * (16 * focus.margin.pow(2)).min(WIDEST_MARGIN);
            if let Some(found) = self.first_move(from, Some(&focus), &mut tries_left, wins)? {
                return Ok(Some(found));
            }
            focus.margin *= 8;
        }
        Err(Error::limit(format!("{} has too many moves to find one that wins", from.brief()))
            .hint("`wins` and `value` need no move"))
    }
}

fn check_listable(moves: u64) -> Result<()> {
    if moves <= MOST_MOVES_LISTED {
        return Ok(());
    }
    Err(Error::limit(format!("this position has more than {MOST_MOVES_LISTED} moves, too many to list"))
        .hint("`winning_move` finds one move without listing them"))
}
