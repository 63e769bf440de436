//! Small clean-ups that other passes rely on: copies, constants and tuples that are only taken apart.

use hashbrown::HashMap;

use super::Lowering;
use crate::ir::{BinaryOp, Expr, ExprKind, LocalId, Primitive, UnaryOp};
use crate::types::Type;

impl Lowering<'_> {
    /// Replaces each name for an atom with the atom, folds constants, and drops blocks of one item.
    pub(super) fn propagate(&mut self, expr: &mut Expr) {
        let mut atoms: HashMap<LocalId, ExprKind> = HashMap::new();
        let mut tuples: HashMap<LocalId, Vec<Expr>> = HashMap::new();
        expr.rewrite(&mut |expr| match &mut expr.kind {
            ExprKind::Local(local) => {
                if let Some(atom) = atoms.get(local) {
                    expr.kind = atom.clone();
                }
            }
            ExprKind::Let(local, value) if self.is_atom(value) && !self.scope.local(*local).mutable => {
                atoms.insert(*local, value.kind.clone());
            }
            ExprKind::Let(local, value) if value.is_literal() && !self.scope.local(*local).mutable => {
                if let ExprKind::Tuple(fields) = &value.kind {
                    tuples.insert(*local, fields.clone());
                }
            }
            ExprKind::Field(tuple, index) => {
                if let Some(fields) = tuple.as_local().and_then(|local| tuples.get(&local)) {
                    expr.kind = fields[*index].kind.clone();
                }
            }
            ExprKind::Block(items) => {
                items.retain(
                    |item| !matches!(item.kind, ExprKind::Let(local, _) if atoms.contains_key(&local)),
                );
                if let [only] = items.as_mut_slice()
                    && only.ty == expr.ty
                    && !matches!(only.kind, ExprKind::Let(..))
                {
                    *expr = only.take();
                }
            }
            _ => {
                if let Some(constant) = folded(expr) {
                    expr.kind = ExprKind::Scalar(constant);
                }
            }
        });
    }

    /// Gives each field of a tuple its own local, where the tuple as a whole is not needed. One of scalars is
    /// built again for each use that needs it, if that is seldom or at most once.
    pub(super) fn split_tuples(&mut self, expr: &mut Expr) {
        let mut uses = HashMap::new();
        count_whole_uses(expr, Some(0), &mut uses);
        let splittable = |local: &LocalId, ty: Type| {
            uses.get(local)
                .is_some_and(|uses: &Uses| uses.all == 0 || ty.is_tuple_of_scalars() && uses.usual <= 1)
        };
        self.split_in(expr, &splittable, &mut HashMap::new());
    }

    fn split_in(
        &mut self,
        expr: &mut Expr,
        splittable: &dyn Fn(&LocalId, Type) -> bool,
        split: &mut HashMap<LocalId, Vec<Expr>>,
    ) {
        match &mut expr.kind {
            ExprKind::Block(items) => {
                let mut pending: Vec<Expr> = std::mem::take(items).into_iter().rev().collect();
                while let Some(mut item) = pending.pop() {
                    if let ExprKind::Let(local, value) = &mut item.kind
                        && splittable(local, value.ty)
                        && let ExprKind::Tuple(fields) = &mut value.kind
                        && !self.scope.local(*local).mutable
                    {
                        let mut lets = Vec::new();
                        split.insert(
                            *local,
                            fields.drain(..).map(|field| self.hold(field, &mut lets)).collect(),
                        );
                        pending.extend(lets.into_iter().rev());
                    } else {
                        self.split_in(&mut item, splittable, split);
                        items.push(item);
                    }
                }
            }
            ExprKind::Field(tuple, index)
                if tuple.as_local().is_some_and(|local| split.contains_key(&local)) =>
            {
                *expr = split[&tuple.as_local().expect("it was just matched")][*index].clone();
            }
            ExprKind::Local(local) => {
                split.get(local).into_iter().for_each(|fields| expr.kind = ExprKind::Tuple(fields.clone()))
            }
            _ => expr.for_children_mut(|child| self.split_in(child, splittable, split)),
        }
    }
}

/// How often a local is used other than to read a field.
struct Uses {
    /// The loops around its `Let`.
    loops: Option<u32>,
    all: u32,
    /// Those that are not seldom reached. One in an inner loop counts as several.
    usual: u32,
}

/// `loops` is how many are around the expression, or `None` if it is seldom reached.
fn count_whole_uses(expr: &Expr, loops: Option<u32>, uses: &mut HashMap<LocalId, Uses>) {
    let mut inside = loops;
    match &expr.kind {
        &ExprKind::Let(local, _) => _ = uses.insert(local, Uses { loops, all: 0, usual: 0 }),
        ExprKind::Field(tuple, _) if tuple.as_local().is_some() => return,
        ExprKind::Local(local) => {
            if let Some(uses) = uses.get_mut(local) {
                uses.all += 1;
                uses.usual += loops.map_or(0, |_| if loops == uses.loops { 1 } else { 2 });
            }
        }
        ExprKind::If(condition, then, otherwise)
            if matches!(condition.kind, ExprKind::Primitive(Primitive::Unlikely, _)) =>
        {
            return [(condition, loops), (then, None), (otherwise, loops)]
                .into_iter()
                .for_each(|(part, loops)| count_whole_uses(part, loops, uses));
        }
        ExprKind::For { .. } | ExprKind::Loop(_) => inside = loops.map(|loops| loops + 1),
        _ => {}
    }
    expr.for_children(|child| count_whole_uses(child, inside, uses));
}

/// The value of simple arithmetic on constants. What would fail is left to fail when it runs.
fn folded(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => operand.as_scalar()?.checked_neg(),
        ExprKind::Binary(op, left, right) if expr.ty == Type::INT => {
            let (a, b) = (left.as_scalar()?, right.as_scalar()?);
            match op {
                BinaryOp::Add => a.checked_add(b),
                BinaryOp::Subtract => a.checked_sub(b),
                BinaryOp::Multiply => a.checked_mul(b),
                BinaryOp::Power => a.checked_pow(b.try_into().ok()?),
                _ => None,
            }
        }
        _ => None,
    }
}
