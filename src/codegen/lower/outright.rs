//! Moves to `Win()`, which end the whole game, turned into ordinary rules.
//!
//! Nobody who has a choice moves to a position that offers such a move, and a player who has no choice
//! loses, just as with no move at all. So the rules that the engine searches leave those options out, and
//! the theory of sums holds for what remains. They fail at a position that offers a win, which has no value.

use std::rc::Rc;

use super::build::{fail, statements};
use super::facts::{asks, games_named};
use super::parameters;
use crate::base::source::Span;
use crate::ir::library::Inline;
use crate::ir::types::Type;
use crate::ir::{
    BinaryOp, Body, Effects, Expr, ExprKind, Free, Function, FunctionId, Game, GameId, LocalId, Outright,
    Program,
};
use crate::runtime::library::BUILTINS;

const NO_VALUE_HINT: &str =
    "ask `wins` or `winning_moves` instead; `wins_at_once(G)` tells such positions apart";

/// Rewrites the games from number `first` on. `win` is the library's `Win`.
pub fn rewrite(program: &mut Program, first: usize, win: GameId) {
    let new = || (first..program.games.len()).map(|id| GameId(id as u32));
    let tests: Vec<_> = new().map(|id| (id, test_of(program, id, win))).collect();
    let new: Vec<GameId> = new().collect();
    for (id, test) in tests {
        let test = test.map(|test| {
            program.functions.push(Rc::new(test));
            FunctionId(program.functions.len() as u32 - 1)
        });
        let game = Rc::make_mut(&mut program.games[id.index()]);
        if test.is_some() || id == win {
            game.outright = Some(Outright { written: game.rules.clone(), test, is_win: id == win });
        }
    }
    for id in new {
        program.games[id.index()] = Rc::new(searched(program, id, win));
    }
}

/// The function that says whether a position offers a move to `Win()`, if any can.
fn test_of(program: &Program, id: GameId, win: GameId) -> Option<Function> {
    let game = program.game(id);
    let (mut body, span, mut found) = (game.rules.clone(), game.span, false);
    let label = body.scope.add_label();
    let named_in_rules = games_named(program, &body.expr).contains(&win);
    body.expr.rewrite(&mut |expr| {
        let ExprKind::Move { to, .. } = &mut expr.kind else { return };
        let answer = Expr::bool(true, span).exit(label);
        let may_win = named_in_rules && may_hold(to, &|game| game == win);
        found |= may_win;
        *expr = match to.kind {
            _ if !may_win => Expr::unit(span),
            ExprKind::Position(..) => answer,
            _ => ask("is_over", to.take()).then(answer),
        };
    });
    drop_idle(&mut body.expr);
    body.expr = Expr::block(vec![body.expr.take(), Expr::bool(false, span)], span).labelled(label);
    let effects = Effects { io: false, asks: asks(program, &body.expr, &mut Vec::new()) };
    let memoised = body.expr.any(&mut |expr| matches!(expr.kind, ExprKind::For { .. } | ExprKind::Loop(_)));
    found.then(|| Function { name: game.name.clone(), span, body, effects, memoised })
}

/// Removes the statements that no longer lead to anything, such as a loop whose `move` has gone.
fn drop_idle(statement: &mut Expr) {
    match &mut statement.kind {
        ExprKind::Block(items) => {
            for index in (0..items.len()).rev() {
                let (item, later) = items[index..].split_first_mut().expect("the index is in the block");
                match &item.kind {
                    ExprKind::Let(local, _) if later.iter().any(|later| Free::of(later).reads(*local)) => {}
                    _ => drop_idle(item),
                }
            }
        }
        ExprKind::If(_, then, otherwise) => {
            [then, otherwise].into_iter().for_each(|branch| drop_idle(branch))
        }
        ExprKind::For { body, .. } | ExprKind::Labelled(_, body) => drop_idle(body),
        _ => {}
    }
    if statement.ty == Type::UNIT && Free::of(statement).is_self_contained() {
        statement.take();
    }
}

/// The game as the engine should search it.
fn searched(program: &Program, id: GameId, win: GameId) -> Game {
    let mut game = Game::clone(program.game(id));
    let (scope, mut changed) = (&mut game.rules.scope, false);
    let is_special = |game| game == win || test(program, game).is_some();
    let named_in_rules = games_named(program, &game.rules.expr).into_iter().any(is_special);
    game.rules.expr.rewrite(&mut |expr| {
        let ExprKind::Move { to, .. } = &mut expr.kind else { return };
        if !named_in_rules || !may_hold(to, &is_special) {
            return;
        }
        changed = true;
        if matches!(to.kind, ExprKind::Position(game, _) if game == win) {
            return drop(expr.take());
        }
        let mut block = Vec::new();
        let offers_win = offers_win(program, to, &mut |value| {
            let local = scope.add_local("", value.ty, false);
            block.push(std::mem::replace(value, Expr::local(local, value.ty, value.span)).bind(local));
        });
        block.push(offers_win.negated().then(expr.take()));
        *expr = statements(block, expr.span);
    });
    if changed && game.outright.is_none() {
        game.outright = Some(Outright { written: program.game(id).rules.clone(), test: None, is_win: false });
    }
    if let Some(refusal) = refusal(program, id, win) {
        let claims = game.claims.iter_mut().map(|claim| &mut claim.result);
        for body in claims.chain(game.simplify.iter_mut().map(|(_, body)| body)).chain([&mut game.rules]) {
            let span = body.expr.span;
            body.expr = Expr::block(vec![refusal.clone(), body.expr.take()], span);
        }
    }
    game
}

/// Whether `sum` offers a win. `hold` replaces an expression by a name, so that it can be read twice.
fn offers_win(program: &Program, sum: &mut Expr, hold: &mut dyn FnMut(&mut Expr)) -> Expr {
    let span = sum.span;
    match &mut sum.kind {
        ExprKind::Position(game, arguments) => {
            arguments.iter_mut().filter(|argument| argument.as_scalar().is_none()).for_each(hold);
            position_offers_win(program, *game, arguments, span).unwrap_or(Expr::bool(false, span))
        }
        ExprKind::Binary(BinaryOp::Add, left, right) => {
            offers_win(program, left, hold).or(offers_win(program, right, hold))
        }
        _ => {
            hold(sum);
            ask("wins_at_once", sum.clone())
        }
    }
}

/// Whether a position offers a win, or `None` if no position of its game does.
pub(super) fn position_offers_win(
    program: &Program,
    game: GameId,
    arguments: &[Expr],
    span: Span,
) -> Option<Expr> {
    Some(Expr::new(ExprKind::Call(test(program, game)?, arguments.to_vec()), Type::BOOL, span))
}

/// The statement that stops a search at a position that has no value, if the game has one.
fn refusal(program: &Program, id: GameId, win: GameId) -> Option<Expr> {
    let game = program.game(id);
    let span = game.span;
    if id == win {
        return Some(fail(Expr::text("Win() has no value: the game is over", span), None, Type::UNIT));
    }
    let arguments = arguments(&game.rules);
    let offers_win = position_offers_win(program, id, &arguments, span)?;
    let position = Expr::new(ExprKind::Position(id, arguments), Type::GAME, span);
    let message = BUILTINS
        .call("str", vec![position], Type::STR, span)
        .binary(BinaryOp::Add, Expr::text(" has no value: it offers a move that wins at once", span));
    Some(offers_win.then(fail(message, Some(NO_VALUE_HINT), Type::UNIT)))
}

fn arguments(body: &Body) -> Vec<Expr> {
    let read = |local: LocalId| Expr::local(local, body.scope.local(local).ty, body.expr.span);
    parameters(body).into_iter().map(read).collect()
}

fn test(program: &Program, game: GameId) -> Option<FunctionId> {
    program.game(game).outright.as_ref()?.test
}

fn ask(question: &str, game: Expr) -> Expr {
    let span = game.span;
    BUILTINS.call(question, vec![game], Type::BOOL, span)
}

/// Whether a `Game` may have a component of a game that is `wanted`.
fn may_hold(sum: &Expr, wanted: &dyn Fn(GameId) -> bool) -> bool {
    let may_hold = |sum: &Expr| may_hold(sum, wanted);
    match &sum.kind {
        &ExprKind::Position(game, _) | &ExprKind::Star(game, _) => wanted(game),
        ExprKind::Binary(BinaryOp::Add, a, b) | ExprKind::If(_, a, b) => may_hold(a) || may_hold(b),
        ExprKind::Binary(_, _, game) => may_hold(game),
        ExprKind::Block(items) => items.last().is_some_and(may_hold),
        ExprKind::Builtin(builtin, games) if builtin.as_inline() == Some(Inline::Sum) => {
            let is_held = &mut |expr: &Expr| matches!(&expr.kind, ExprKind::Yield(item) if item.ty == Type::GAME && may_hold(item));
            !matches!(games[0].kind, ExprKind::Comprehension { .. }) || games[0].any(is_held)
        }
        _ => true,
    }
}
