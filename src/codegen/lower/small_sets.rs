//! Sets as plain words, in a routine that may bail out when it meets one that is not small. It then tests no
//! Set twice and counts no references.

use hashbrown::HashSet;

use super::Lowering;
use crate::ir::types::Type;
use crate::ir::{Assign, BinaryOp, Comparison, Expr, ExprKind, LabelId, LocalId, Primitive, Variable};
use crate::runtime::Set;

struct Converter<'a, 'b> {
    lowering: &'a mut Lowering<'b>,
    bail: &'a Expr,
    /// The locals and labels that were of type Set, and are now Ints.
    locals: HashSet<LocalId>,
    labels: HashSet<LabelId>,
}

impl Lowering<'_> {
    /// Converts what is inside the label that `bail` leaves.
    pub(super) fn use_small_sets(&mut self, expr: &mut Expr, bail: &Expr) {
        match (&mut expr.kind, &bail.kind) {
            (ExprKind::Labelled(label, body), ExprKind::Exit(left, _)) if label == left => {
                Converter { lowering: self, bail, locals: HashSet::new(), labels: HashSet::new() }.visit(body)
            }
            _ => expr.for_children_mut(|child| self.use_small_sets(child, bail)),
        }
    }
}

impl Converter<'_, '_> {
    /// Whether a Set is worked out here. One that is only fetched and passed on may be of any size.
    fn is_computed(&self, set: &Expr) -> bool {
        set.ty == Type::SET
            && match &set.kind {
                ExprKind::Local(local) => self.locals.contains(local),
                ExprKind::Primitive(primitive, _) => {
                    matches!(primitive, Primitive::Wrapping(_) | Primitive::Assume(..))
                }
                kind => matches!(
                    kind,
                    ExprKind::Scalar(_)
                        | ExprKind::Binary(..)
                        | ExprKind::Block(_)
                        | ExprKind::If(..)
                        | ExprKind::Labelled(..)
                ),
            }
    }

    /// Converts the inside of an expression, which keeps its type.
    fn visit(&mut self, expr: &mut Expr) {
        if self.is_computed(expr) {
            let word = self.word(expr.take());
            *expr = Expr { ty: Type::SET, ..word.plus(0) };
        } else if let Some(converted) = self.use_of_set(expr) {
            *expr = converted;
        } else {
            expr.for_children_mut(|child| self.visit(child));
        }
    }

    fn visited(&mut self, mut expr: Expr, block: &mut Vec<Expr>) -> Expr {
        self.visit(&mut expr);
        self.lowering.hold(expr, block)
    }

    fn use_of_set(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (ty, span, mut block) = (expr.ty, expr.span, Vec::new());
        let last = match &mut expr.kind {
            &mut ExprKind::Let(local, ref mut value) if value.ty == Type::SET => {
                let word = self.word(value.take());
                self.locals.insert(local);
                self.lowering.scope.locals[local.index()].ty = Type::INT;
                return Some(word.bind(local));
            }
            ExprKind::Exit(label, value) if self.labels.contains(label) => {
                return Some(Expr { ty, ..self.word(value.take()).exit(*label) });
            }
            ExprKind::Assign(assign) => {
                let Assign { variable: Variable::Local(local), op, value, .. } = &mut **assign else {
                    return None;
                };
                let set = Expr::local(*self.locals.get(local)?, Type::INT, span);
                let operand = self.word(value.take());
                let operand = self.lowering.hold(operand, &mut block);
                set.set(op.map_or(operand.clone(), |op| combined(op, &set, operand)))
            }
            ExprKind::Primitive(Primitive::Insert, operands) if self.is_computed(&operands[0]) => {
                let (set, member) =
                    (self.word(operands[0].take()), self.visited(operands[1].take(), &mut block));
                block.push(is_small(&member).negated().seldom(self.bail.clone()));
                set.set(set.wrapping(BinaryOp::Or, bit_of(&member)))
            }
            ExprKind::Primitive(Primitive::Word, set) if self.is_computed(&set[0]) => {
                self.word(set[0].take())
            }
            ExprKind::Contains { item, collection } if self.is_computed(collection) => {
                let member = self.visited(item.take(), &mut block);
                let set = self.word(collection.take());
                let set = self.lowering.hold(set, &mut block);
                is_small(&member)
                    .and(set.wrapping(BinaryOp::And, bit_of(&member)).is(Comparison::NotEqual, 0))
            }
            ExprKind::Compare(op @ (Comparison::Equal | Comparison::NotEqual), a, b)
                if self.is_computed(a) || self.is_computed(b) =>
            {
                let (a, b) = (self.word(a.take()), self.word(b.take()));
                a.is(*op, b)
            }
            ExprKind::For { item, source, body } => {
                let ExprKind::Items(set) = &mut source.kind else { return None };
                let members =
                    (set.ty == Type::SET).then(|| self.word(set.take()))?.wrapping(BinaryOp::ShiftRight, 1);
                let rest = self.lowering.variable(members, &mut block);
                self.visit(body);
                let is_innermost =
                    !body.any(&mut |expr| matches!(expr.kind, ExprKind::For { .. } | ExprKind::Loop(_)));
                let member =
                    rest.apply(Primitive::TrailingZeros).apply(Primitive::Assume(0, Set::SMALL_LIMIT - 1));
                let turn = vec![
                    member.bind(*item),
                    rest.set(rest.wrapping(BinaryOp::And, rest.minus(1))),
                    body.take(),
                ];
                let more = rest.is(Comparison::NotEqual, 0);
                if is_innermost {
                    self.lowering.briefly_while(more, turn)
                } else {
                    self.lowering.repeat_while(more, turn)
                }
            }
            _ => return None,
        };
        block.push(last);
        Some(Expr::block(block, span))
    }

    /// A Set as an Int, with its low bit set.
    fn word(&mut self, mut set: Expr) -> Expr {
        let (span, mut block) = (set.span, Vec::new());
        if !self.is_computed(&set) && !matches!(set.kind, ExprKind::Exit(..) | ExprKind::Fail { .. }) {
            let word = self.visited(set, &mut block).apply(Primitive::Word);
            block.push(word.wrapping(BinaryOp::And, 1).is(Comparison::Equal, 0).seldom(self.bail.clone()));
            block.push(word);
            return Expr::block(block, span);
        }
        set.ty = Type::INT;
        match &mut set.kind {
            ExprKind::Binary(op, a, b) => {
                let (a, b) = (self.word(a.take()), self.word(b.take()));
                return combined(*op, &a, b);
            }
            ExprKind::Block(items) => {
                let (last, rest) = items.split_last_mut().expect("the block has a value");
                rest.iter_mut().for_each(|item| self.visit(item));
                *last = self.word(last.take());
            }
            ExprKind::If(condition, then, otherwise) => {
                self.visit(condition);
                [then, otherwise].into_iter().for_each(|branch| **branch = self.word(branch.take()));
            }
            ExprKind::Labelled(label, body) => {
                self.labels.insert(*label);
                **body = self.word(body.take());
            }
            _ => self.visit(&mut set),
        }
        set
    }
}

fn combined(op: BinaryOp, a: &Expr, b: Expr) -> Expr {
    match op {
        BinaryOp::And | BinaryOp::Or => a.wrapping(op, b),
        BinaryOp::Xor => a.wrapping(op, b).wrapping(BinaryOp::Or, 1),
        _ => a.wrapping(BinaryOp::And, b.wrapping(BinaryOp::Xor, -2)),
    }
}

fn is_small(member: &Expr) -> Expr {
    member.with(Primitive::Below, Set::SMALL_LIMIT)
}

fn bit_of(member: &Expr) -> Expr {
    Expr::int(2, member.span).wrapping(BinaryOp::ShiftLeft, member)
}
