//! A number that play never changes is usually a constant of the ruleset. But where a script's loops run over it and
//! over another parameter, it is better an axis: one table then serves them all, and its rows can lie along that number.

use hashbrown::HashMap;

use super::questions::question;
use super::{Lowering, Unit};
use crate::analysis::Interval;
use crate::ir::{BinaryOp, Expr, ExprKind, GameId, LocalId};

/// A loop with fewer turns makes few rulesets.
const LEAST_TURNS: u64 = 32;
/// With more turns than this in another loop, each ruleset is large enough for methods of its own, such as a period.
const MOST_OTHER_TURNS: u64 = 1 << 16;

impl Lowering<'_> {
    /// It changes nothing for a game whose constants have been settled.
    pub(super) fn note_swept_parameters(&self, expr: &Expr) {
        let mut counters: HashMap<LocalId, Option<Interval>> = HashMap::new();
        expr.walk(&mut |expr| {
            if let ExprKind::For { item, source, .. } = &expr.kind
                && let ExprKind::Range(range) = &source.kind
                && range.step.as_ref().is_none_or(|step| matches!(step.as_scalar(), Some(-1 | 1)))
            {
                let span = |end: &Expr| {
                    end.as_scalar().map(Interval::exactly).or_else(|| *counters.get(&counter(end)?)?)
                };
                let hull = span(&range.start).zip(span(&range.end)).map(|(start, end)| start.union(end));
                counters.insert(*item, hull);
            }
            if let Some((_, Expr { kind: ExprKind::Position(game, arguments), .. })) = question(expr) {
                let turns =
                    |(index, argument)| Some((index, counters.get(&counter(argument)?)?.map(Interval::size)));
                self.note_swept(*game, &arguments.iter().enumerate().filter_map(turns).collect::<Vec<_>>());
            }
        });
    }

    /// `counted` has the parameters that are given counters, each with the turns of its loop if those are known.
    fn note_swept(&self, game: GameId, counted: &[(usize, Option<u64>)]) {
        let swept: Vec<usize> =
            counted.iter().filter(|it| it.1 >= Some(LEAST_TURNS)).map(|it| it.0).collect();
        if counted.len() > 1 && counted.iter().all(|it| it.1 <= Some(MOST_OTHER_TURNS)) {
            self.unit.make_axes(game, &swept);
        }
    }
}

impl Unit<'_> {
    /// Keeps these parameters from being constants, if the game then fits in a table.
    pub(super) fn make_axes(self, game: GameId, parameters: &[usize]) {
        if !parameters.is_empty() && self.program.game(game).claims.is_empty() {
            self.facts
                .let_vary(game, parameters, || self.axes(game).is_some() && self.normal_form(game).is_ok());
        }
    }
}

/// The local in `x`, `x + 1` or `x - 1`.
fn counter(argument: &Expr) -> Option<LocalId> {
    match &argument.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) if b.as_scalar().is_some() => a.as_local(),
        _ => argument.as_local(),
    }
}
