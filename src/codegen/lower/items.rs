//! Tuples and short lists that are only taken apart are never built.

use hashbrown::HashMap;

use super::Lowering;
use crate::ir::types::Type;
use crate::ir::{Expr, ExprKind, LocalId, Primitive};

impl Lowering<'_> {
    /// Gives each item of a tuple or a list its own local, where it is written out and only its items are needed.
    /// One of scalars is built again for each use that needs it whole, if that is seldom or at most once.
    pub(super) fn split_into_items(&mut self, expr: &mut Expr) {
        let mut uses = HashMap::new();
        count_whole_uses(expr, Some(0), &mut uses);
        let splittable = |local: &LocalId, ty: Type| {
            uses.get(local).is_some_and(|uses: &Uses| {
                uses.all == 0 && !ty.fields().is_empty()
                    || ty.is_tuple_of_scalars() && uses.usual <= 1
                    || ty.is_list_of_scalars() && uses.usual == 0
            })
        };
        self.split_in(expr, &splittable, &mut HashMap::new());
    }

    fn split_in(
        &mut self,
        expr: &mut Expr,
        splittable: &dyn Fn(&LocalId, Type) -> bool,
        split: &mut HashMap<LocalId, Expr>,
    ) {
        if let ExprKind::Block(items) = &mut expr.kind {
            let mut pending: Vec<Expr> = std::mem::take(items).into_iter().rev().collect();
            while let Some(mut item) = pending.pop() {
                if let ExprKind::Let(local, value) = &mut item.kind
                    && splittable(local, value.ty)
                    && !self.scope.local(*local).mutable
                    && ends_in_items(value)
                {
                    let mut lets = Vec::new();
                    value.peel_into(&mut lets);
                    value.for_children_mut(|part| *part = self.hold(part.take(), &mut lets));
                    split.insert(*local, value.take());
                    pending.extend(lets.into_iter().rev());
                } else {
                    self.split_in(&mut item, splittable, split);
                    items.push(item);
                }
            }
            return;
        }
        let items_of = |whole: &Expr| match &split.get(&whole.as_local()?)?.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) => Some(items),
            _ => None,
        };
        let known = match &expr.kind {
            ExprKind::Field(tuple, index) => items_of(tuple).map(|items| items[*index].clone()),
            ExprKind::Index(list, index) => items_of(list)
                .zip(index.as_scalar())
                .and_then(|(items, index)| items.get(index as usize).cloned()),
            ExprKind::Primitive(Primitive::Length, list) => {
                items_of(&list[0]).map(|items| Expr::int(items.len() as i64, expr.span))
            }
            ExprKind::Local(local) => split.get(local).cloned(),
            _ => None,
        };
        match known {
            Some(known) => {
                *expr = known;
                // An item may itself have been split.
                if !self.is_atom(expr) || expr.as_local().is_some_and(|local| split.contains_key(&local)) {
                    self.split_in(expr, splittable, split);
                }
            }
            None => expr.for_children_mut(|child| self.split_in(child, splittable, split)),
        }
    }
}

fn ends_in_items(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Block(items) => items.last().is_some_and(|last| last.ty == value.ty && ends_in_items(last)),
        ExprKind::List(items) => items.len() <= 16,
        kind => matches!(kind, ExprKind::Tuple(_)),
    }
}

/// How often a local is used other than to read one item or its length.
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
        ExprKind::Index(list, index) if list.as_local().is_some() && index.as_scalar().is_some() => return,
        ExprKind::Primitive(Primitive::Length, list) if list[0].as_local().is_some() => return,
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
