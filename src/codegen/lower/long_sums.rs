//! A long sum or list of positions whose arguments are written out, as when a judge's input is pasted into a
//! script, becomes a loop over a list of numbers. Code for each position would take long to compile.

use super::Lowering;
use crate::base::source::Span;
use crate::ir::types::Type;
use crate::ir::{Assign, BinaryOp, Comparison, Expr, ExprKind};
use crate::runtime::library::BUILTINS;

/// Fewer positions than this compile quickly, and an error can point at one of them.
const LEAST_POSITIONS: usize = 100;

impl Lowering<'_> {
    pub(super) fn roll_up(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::List(items)
                if items.len() >= LEAST_POSITIONS && items.iter().all(|item| numbers(item).is_some()) =>
            {
                *expr = self.comprehension(&items.iter().collect::<Vec<_>>(), expr.span);
                return;
            }
            // A long sum has been checked as a run of additions to one variable.
            ExprKind::Block(items) => {
                let total = |item: &Expr| addition(item).map(|assign| assign.variable);
                let runs = items.chunk_by_mut(|a, b| total(a).is_some() && total(a) == total(b));
                runs.filter(|run| run.len() >= LEAST_POSITIONS).for_each(|run| self.add_at_once(run));
            }
            _ => {}
        }
        expr.for_children_mut(|child| self.roll_up(child));
    }

    fn add_at_once(&mut self, run: &mut [Expr]) {
        let additions: Vec<Expr> = run.iter_mut().map(Expr::take).collect();
        let additions: Vec<&Assign> = additions.iter().filter_map(addition).collect();
        let span = additions[0].value.span.to(additions[additions.len() - 1].value.span);
        let list = self.comprehension(&additions.iter().map(|each| &each.value).collect::<Vec<_>>(), span);
        let value = BUILTINS.call("sum", vec![list], Type::GAME, span);
        run[0] =
            Expr::new(ExprKind::Assign(Box::new(Assign { value, ..additions[0].clone() })), Type::UNIT, span);
    }

    /// Each position is a row: the number of its game among these, and then its arguments.
    fn comprehension(&mut self, positions: &[&Expr], span: Span) -> Expr {
        let mut games: Vec<&Expr> = Vec::new();
        let rows = positions.iter().map(|&position| {
            let number = games.iter().position(|game| is_same_game(game, position)).unwrap_or(games.len());
            games.extend((number == games.len()).then_some(position));
            let row = [&[Expr::int(number as i64, span)], numbers(position).unwrap_or_default()].concat();
            Expr::new(ExprKind::List(row), Type::INTS, span)
        });
        let rows = Expr::new(ExprKind::List(rows.collect()), Type::list(Type::INTS), span);
        let body = self.each(rows, |_, row| {
            let cell =
                |at| row.clone().wrap(Type::INT, |row| ExprKind::Index(row, Box::new(Expr::int(at, span))));
            let cases = games.iter().enumerate().map(|(number, &game)| {
                let (mut position, mut at) = (game.clone().at(span), 0);
                position.for_children_mut(|argument| {
                    at += 1;
                    *argument = cell(at);
                });
                (cell(0).is(Comparison::Equal, number as i64), position)
            });
            let chosen = cases
                .rev()
                .reduce(|(_, otherwise), (test, then)| (test.clone(), test.choose(then, otherwise)));
            chosen.expect("there are positions").1.wrap(Type::UNIT, ExprKind::Yield)
        });
        body.wrap(Type::list(Type::GAME), |body| ExprKind::Comprehension { body, is_generator: false })
    }
}

/// `total += G(1, 2)`
fn addition(statement: &Expr) -> Option<&Assign> {
    let ExprKind::Assign(assign) = &statement.kind else { return None };
    (assign.op == Some(BinaryOp::Add) && assign.path.is_empty() && numbers(&assign.value).is_some())
        .then_some(assign)
}

/// The arguments of a position, if they are Ints that are written out.
fn numbers(position: &Expr) -> Option<&[Expr]> {
    let arguments = match &position.kind {
        ExprKind::Position(_, arguments) => arguments,
        ExprKind::Star(_, size) => std::slice::from_ref(&**size),
        _ => return None,
    };
    arguments
        .iter()
        .all(|argument| argument.ty == Type::INT && argument.as_scalar().is_some())
        .then_some(arguments)
}

fn is_same_game(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Position(a, _), ExprKind::Position(b, _))
        | (ExprKind::Star(a, _), ExprKind::Star(b, _)) => a == b,
        _ => false,
    }
}
