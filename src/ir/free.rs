//! What an expression uses from outside itself.

use hashbrown::HashSet;

use super::{Expr, ExprKind, LabelId, LocalId, Variable};

#[derive(Default)]
pub struct Free {
    /// The outer locals that it reads or assigns, each once.
    pub locals: Vec<LocalId>,
    /// It assigns to an outer variable.
    pub assigns: bool,
    /// It may exit to these outer labels.
    pub labels: Vec<LabelId>,
    pub moves: bool,
}

impl Free {
    pub fn of(expr: &Expr) -> Free {
        // Parents come first, so whatever is bound inside is seen before it is used.
        let (mut free, mut inner, mut labels) = (Free::default(), HashSet::new(), HashSet::new());
        expr.walk(&mut |expr| match &expr.kind {
            &ExprKind::Let(local, _) | &ExprKind::For { item: local, .. } => _ = inner.insert(local),
            &ExprKind::Labelled(label, _) => _ = labels.insert(label),
            &ExprKind::Local(local) if !inner.contains(&local) => free.locals.push(local),
            ExprKind::Assign(assign) => match assign.variable {
                Variable::Local(local) if inner.contains(&local) => {}
                Variable::Local(local) => {
                    free.locals.push(local);
                    free.assigns = true;
                }
                Variable::Global(_) => free.assigns = true,
            },
            &ExprKind::Exit(label, _) if !labels.contains(&label) => free.labels.push(label),
            ExprKind::Move { .. } => free.moves = true,
            _ => {}
        });
        free.locals.sort_unstable();
        free.locals.dedup();
        free
    }

    /// Whether evaluating it does nothing but give a value or fail.
    pub fn is_self_contained(&self) -> bool {
        !self.assigns && self.labels.is_empty() && !self.moves
    }

    pub fn reads(&self, local: LocalId) -> bool {
        self.locals.contains(&local)
    }
}
