//! Recognises a game on a list in which each move changes one item, whatever the others are, and whose claims read
//! the list only through one fold.

use crate::ir::library::Inline;
use crate::ir::{BinaryOp, Body, Claim, Expr, ExprKind, Free, Game, GameId, LocalId, Variable};

pub struct Fold {
    /// Each place where the claims take the fold of the list. They have yet to be shown to agree.
    pub bodies: Vec<Body>,
    /// It adds its terms modulo this; or else it takes their xor.
    pub modulus: Option<i64>,
    /// The game's, which take the fold in the place of the list.
    pub claims: Vec<Claim>,
}

/// `list` is the parameter.
pub fn fold_of(id: GameId, game: &Game, list: LocalId) -> Option<Fold> {
    let is_itemwise = game.condition.as_ref().is_none_or(|condition| holds_of_each(&condition.expr, list));
    let (mut bodies, mut moduli) = (Vec::new(), Vec::new());
    let mut claims = game.claims.clone();
    let mut is_one_fold = true;
    for body in claims.iter_mut().flat_map(|claim| claim.condition.iter_mut().chain([&mut claim.result])) {
        let whole = body.clone();
        let mut replace = |expr: &Expr| {
            // Of the locals of a claim, only the parameters mean the same wherever the fold stands.
            let is_closed = || Free::of(expr).locals.iter().all(|local| local.index() < whole.parameters);
            let Some(modulus) = as_fold(expr, list).filter(|_| is_closed()) else { return false };
            bodies.push(Body { expr: expr.clone(), ..whole.clone() });
            moduli.push(modulus);
            true
        };
        is_one_fold &= replace_folds(&mut body.expr, list, &mut replace);
    }
    let moves = Moves { game: id, list, turn: None, gathers: false };
    moduli.dedup();
    let [modulus] = moduli[..] else { return None };
    let fits = is_itemwise && is_one_fold && moves.are_itemwise(&game.written_rules().expr);
    fits.then_some(Fold { bodies, modulus, claims })
}

/// False if the list is read in some other way.
fn replace_folds(expr: &mut Expr, list: LocalId, is_fold: &mut impl FnMut(&Expr) -> bool) -> bool {
    if is_fold(expr) {
        expr.kind = ExprKind::Local(list);
        return true;
    }
    let mut is_only_folded = !is_local(expr, list);
    expr.for_children_mut(|child| is_only_folded &= replace_folds(child, list, is_fold));
    is_only_folded
}

fn as_fold(expr: &Expr, list: LocalId) -> Option<Option<i64>> {
    let (fold, inline, modulus) = match &expr.kind {
        ExprKind::Binary(BinaryOp::Remainder, sum, modulus) => {
            (&**sum, Inline::Sum, Some(modulus.as_scalar().filter(|&m| m > 0)?))
        }
        _ => (expr, Inline::Xor, None),
    };
    argument_of(fold, inline).filter(|terms| is_made_itemwise(terms, list)).map(|_| modulus)
}

fn holds_of_each(condition: &Expr, list: LocalId) -> bool {
    match &condition.kind {
        ExprKind::If(first, second, otherwise) if otherwise.as_scalar() == Some(0) => {
            holds_of_each(first, list) && holds_of_each(second, list)
        }
        _ => {
            !Free::of(condition).reads(list)
                || argument_of(condition, Inline::All).is_some_and(|tests| is_made_itemwise(tests, list))
        }
    }
}

/// Whether it is the list, or what a comprehension makes of each of its items by itself.
fn is_made_itemwise(expr: &Expr, list: LocalId) -> bool {
    let ExprKind::Comprehension { body, .. } = &expr.kind else { return is_local(expr, list) };
    let ExprKind::For { source, body, .. } = &body.kind else { return false };
    let outside = Free::of(body);
    is_local(source, list) && outside.is_self_contained() && !outside.reads(list)
}

fn argument_of(expr: &Expr, inline: Inline) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Builtin(builtin, arguments) if builtin.as_inline() == Some(inline) => arguments.first(),
        _ => None,
    }
}

fn is_local(expr: &Expr, local: LocalId) -> bool {
    matches!(expr.kind, ExprKind::Local(read) if read == local)
}

#[derive(Clone, Copy)]
struct Moves {
    game: GameId,
    list: LocalId,
    turn: Option<Turn>,
    /// Within a comprehension, which would gather what it sees of every item.
    gathers: bool,
}

/// Within a loop over the places of the list.
#[derive(Clone, Copy)]
struct Turn {
    /// What `enumerate` gives.
    pair: Option<LocalId>,
    place: Option<LocalId>,
}

impl Moves {
    /// Whether the list and the place are used only to read that one item, and to move to the list with it replaced.
    fn are_itemwise(self, expr: &Expr) -> bool {
        let (pair, place) = self.turn.map_or((None, None), |turn| (turn.pair, turn.place));
        let is = |expr: &Expr, local: Option<LocalId>| local.is_some_and(|local| is_local(expr, local));
        match &expr.kind {
            ExprKind::For { item, source, body }
                if self.turn.is_none()
                    && !self.gathers
                    && let Some(turn) = self.turn_of(*item, source, body) =>
            {
                let outside = Free::of(body);
                !outside.assigns
                    && outside.labels.is_empty()
                    && Moves { turn: Some(turn), ..self }.are_itemwise(body)
            }
            ExprKind::Comprehension { body, .. } => Moves { gathers: true, ..self }.are_itemwise(body),
            ExprKind::Let(local, _) if Some(*local) == place => true,
            ExprKind::Field(tuple, 1) if is(tuple, pair) => true,
            ExprKind::Index(list, index) if is_local(list, self.list) => is(index, place),
            ExprKind::Move { to, .. } => {
                let ExprKind::Position(game, arguments) = &to.kind else { return false };
                let is_kept = |(argument, parameter): (&Expr, u32)| match &argument.kind {
                    ExprKind::Builtin(builtin, operands)
                        if parameter == self.list.0 && builtin.name() == "replace" =>
                    {
                        is_local(&operands[0], self.list)
                            && is(&operands[1], place)
                            && self.are_itemwise(&operands[2])
                    }
                    _ => parameter != self.list.0 && is_local(argument, LocalId(parameter)),
                };
                *game == self.game && arguments.iter().zip(0..).all(is_kept)
            }
            _ => {
                let mut all = ![Some(self.list), pair, place].into_iter().any(|local| is(expr, local));
                expr.for_children(|child| all &= self.are_itemwise(child));
                all
            }
        }
    }

    fn turn_of(self, item: LocalId, source: &Expr, body: &Expr) -> Option<Turn> {
        let is_of_list =
            |expr: &Expr, inline| argument_of(expr, inline).is_some_and(|list| is_local(list, self.list));
        if let ExprKind::Range(range) = &source.kind {
            let is_whole = range.start.as_scalar() == Some(0) && range.step.is_none() && !range.inclusive;
            return (is_whole && is_of_list(&range.end, Inline::Len))
                .then_some(Turn { pair: None, place: Some(item) });
        }
        let mut place = None;
        body.walk(&mut |expr| {
            if let ExprKind::Let(local, value) = &expr.kind
                && matches!(&value.kind, ExprKind::Field(tuple, 0) if is_local(tuple, item))
            {
                place = place.or(Some(*local));
            }
        });
        let is_steady = !body.any(&mut |expr| {
            matches!(&expr.kind, ExprKind::Assign(assign) if place.is_some_and(|place| assign.variable == Variable::Local(place)))
        });
        (is_steady && is_of_list(source, Inline::Enumerate)).then_some(Turn { pair: Some(item), place })
    }
}
