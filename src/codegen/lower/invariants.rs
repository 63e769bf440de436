//! Keeping the value of an expression that is the same each time: `grid(1, 2)` in a rule, or a table
//! built from a ruleset's constants. It is still evaluated only when it is first reached.

use hashbrown::HashMap;

use super::Lowering;
use super::build::primitive;
use crate::ir::library::{Implementation, Inline};
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, LabelId, LocalId, Primitive, Variable};

/// What an expression depends on.
#[derive(Clone, Copy)]
struct Needs {
    /// The depth of the outermost node whose binding it uses; 0 for anything that changes.
    depth: usize,
    ruleset: bool,
    /// It does enough work to be worth keeping.
    costly: bool,
}

const NOTHING: Needs = Needs { depth: usize::MAX, ruleset: false, costly: false };
const CHANGING: Needs = Needs { depth: 0, ..NOTHING };

struct Finder<'a, 'b> {
    lowering: &'a Lowering<'b>,
    ruleset: Option<&'a Expr>,
    locals: HashMap<LocalId, Needs>,
    labels: HashMap<LabelId, usize>,
    comprehensions: Vec<usize>,
}

impl Lowering<'_> {
    /// `constants` are the locals that depend only on `ruleset`.
    pub(super) fn keep_invariants(&self, expr: &mut Expr, constants: &[LocalId], ruleset: Option<&Expr>) {
        let locals = constants.iter().map(|&local| (local, Needs { ruleset: true, ..NOTHING })).collect();
        Finder { lowering: self, ruleset, locals, labels: HashMap::new(), comprehensions: Vec::new() }
            .visit(expr, 1);
    }

    /// For code that runs once: only what is inside its loops is worth keeping.
    pub(super) fn keep_invariants_of_loops(&self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::For { body, .. } | ExprKind::Loop(body) => self.keep_invariants(body, &[], None),
            _ => expr.for_children_mut(|child| self.keep_invariants_of_loops(child)),
        }
    }
}

impl Finder<'_, '_> {
    fn visit(&mut self, expr: &mut Expr, depth: usize) -> Needs {
        let mut needs = self.enter(expr, depth);
        let mut children = NOTHING;
        expr.for_children_mut(|child| children = children.and(self.visit(child, depth + 1)));
        needs = needs.and(children);
        match &mut expr.kind {
            ExprKind::Comprehension { .. } => drop(self.comprehensions.pop()),
            // A kept value is shared, so a variable that started as one would be copied at its first change.
            ExprKind::Let(local, value) if self.lowering.scope.local(*local).mutable => forget(value),
            ExprKind::Assign(assign) => forget(&mut assign.value),
            ExprKind::Let(local, _) if children.depth > depth => {
                self.locals.insert(*local, Needs { ruleset: children.ruleset, ..NOTHING });
            }
            _ => {}
        }
        if needs.depth >= depth && needs.costly && can_keep(expr) {
            expr.rewrite(&mut forget);
            let tag = self.ruleset.filter(|_| needs.ruleset).cloned().unwrap_or(Expr::int(0, expr.span));
            *expr = primitive(Primitive::Once, vec![tag, expr.clone()], expr.ty, expr.span);
        }
        needs
    }

    /// Notes what the node binds, and gives what it needs apart from its children.
    fn enter(&mut self, expr: &Expr, depth: usize) -> Needs {
        let program = self.lowering.unit.program;
        let costly = Needs { costly: true, ..NOTHING };
        let local = |locals: &HashMap<LocalId, Needs>, local| locals.get(local).copied().unwrap_or(CHANGING);
        match &expr.kind {
            ExprKind::List(_) | ExprKind::Tuple(_) if expr.is_literal() => NOTHING,
            ExprKind::Local(id) => local(&self.locals, id),
            ExprKind::Global(id) if program.global(*id).mutable => CHANGING,
            ExprKind::Assign(assign) => match &assign.variable {
                Variable::Local(id) => local(&self.locals, id),
                Variable::Global(_) => CHANGING,
            },
            &ExprKind::Let(id, _) => {
                self.locals.insert(id, Needs { depth: depth - 1, ..NOTHING });
                NOTHING
            }
            &ExprKind::For { item, .. } => {
                self.locals.insert(item, Needs { depth, ..NOTHING });
                costly
            }
            &ExprKind::Labelled(label, _) => {
                self.labels.insert(label, depth);
                NOTHING
            }
            ExprKind::Comprehension { .. } => {
                self.comprehensions.push(depth);
                costly
            }
            ExprKind::Exit(label, _) => {
                Needs { depth: self.labels.get(label).copied().unwrap_or(0), ..NOTHING }
            }
            ExprKind::Yield(_) => {
                Needs { depth: self.comprehensions.last().copied().unwrap_or(0), ..NOTHING }
            }
            ExprKind::Move { .. } | ExprKind::Show(_) | ExprKind::Define(..) | ExprKind::Primitive(..) => {
                CHANGING
            }
            ExprKind::Call(id, _) if program.function(*id).effects.io => CHANGING,
            ExprKind::Builtin(builtin, _) if builtin.effects.io => CHANGING,
            ExprKind::Builtin(builtin, arguments) => {
                let reads_only =
                    matches!(builtin.as_inline(), Some(Inline::Len | Inline::First | Inline::Last));
                let arithmetic = builtin.as_inline().is_some()
                    && arguments.iter().all(|argument| !argument.ty.is_counted());
                Needs { costly: !reads_only && !arithmetic, ..NOTHING }
            }
            ExprKind::Call(..) | ExprKind::Loop(_) | ExprKind::Binary(BinaryOp::Power, ..) => costly,
            ExprKind::List(_)
            | ExprKind::Tuple(_)
            | ExprKind::Map(_)
            | ExprKind::Slice(_)
            | ExprKind::Binary(..) => Needs { costly: expr.ty.is_counted(), ..NOTHING },
            _ => NOTHING,
        }
    }
}

impl Needs {
    fn and(self, other: Needs) -> Needs {
        Needs {
            depth: self.depth.min(other.depth),
            ruleset: self.ruleset || other.ruleset,
            costly: self.costly || other.costly,
        }
    }
}

/// Not what a loop or a move would otherwise never build.
fn can_keep(expr: &Expr) -> bool {
    let never_built = match &expr.kind {
        ExprKind::Range(_) | ExprKind::Items(_) | ExprKind::Exit(..) | ExprKind::Fail { .. } => true,
        &ExprKind::Comprehension { is_generator, .. } => is_generator,
        ExprKind::Builtin(builtin, _) => {
            matches!(
                builtin.implementation,
                Implementation::Lazy(_) | Implementation::Inline(Inline::Enumerate | Inline::Zip)
            )
        }
        _ => false,
    };
    !never_built && ![Type::UNIT, Type::GAME, Type::FAMILY].contains(&expr.ty)
}

fn forget(expr: &mut Expr) {
    if let ExprKind::Primitive(Primitive::Once, operands) = &mut expr.kind {
        *expr = operands[1].take();
    }
}
