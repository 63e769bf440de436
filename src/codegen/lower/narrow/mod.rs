//! Lists of small numbers or letters, held as in a key: a byte for each item.
//!
//! A rule that has run for a while is compiled again for positions whose lists are short and *narrow*. It
//! reads them where they lie, and puts new ones together with vector copies, on the stack or in a move's key.
//! At anything unusual, such as a large item or a bad index, it *bails out*, and the ordinary routine is run.
//! The same form takes every Set to be small: see `small_sets`.

mod reads;
mod writes;

use hashbrown::{HashMap, HashSet};

use super::Lowering;
use super::build::{native, only, statements};
use crate::base::source::Span;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, Free, LabelId, LocalId, Primitive, Variable};
use crate::runtime::games::{narrow, natives};
use crate::runtime::keys::GREATEST_NARROW;

pub struct Narrowing {
    /// Every narrow list is shorter than this, and has twice as many bytes that may be read.
    pub room: u32,
    bail: LabelId,
    lists: HashMap<LocalId, Bytes>,
}

/// Where a narrow list is. Both are atoms.
#[derive(Clone)]
struct Bytes {
    address: Expr,
    len: Expr,
}

impl Lowering<'_> {
    pub(super) fn start_narrowing(&mut self, room: u32) {
        self.narrowing = Some(Narrowing { room, bail: self.scope.add_label(), lists: HashMap::new() });
    }

    fn narrowing(&self) -> &Narrowing {
        self.narrowing.as_ref().expect("the routine is for narrow lists")
    }

    fn bytes_of(&self, list: &Expr) -> Option<Bytes> {
        self.narrowing.as_ref()?.lists.get(&list.as_local()?).cloned()
    }

    /// A parameter that is given as a [`narrow::place`] in the copy of the key at `frame`.
    pub(super) fn narrow_parameter(
        &mut self,
        place: &Expr,
        ty: Type,
        frame: &Expr,
        block: &mut Vec<Expr>,
    ) -> Expr {
        let list = Expr::local(self.scope.add_local("", ty, false), ty, place.span);
        let address = self.hold(frame.plus(place.wrapping(BinaryOp::ShiftRight, narrow::LENGTH_BITS)), block);
        let len = self.hold(place.wrapping(BinaryOp::And, i64::from(self.narrowing().room) - 1), block);
        let (local, bytes) = (list.as_local().expect("it is a local"), Bytes { address, len });
        block.push(bytes.built(ty).bind(local));
        self.narrowing.iter_mut().for_each(|narrowing| _ = narrowing.lists.insert(local, bytes.clone()));
        list
    }

    /// `body`, which sets the word at `frame` if it bails out.
    pub(super) fn with_bailing(&mut self, body: Expr, frame: &Expr) -> Expr {
        let Some(&Narrowing { bail, .. }) = self.narrowing.as_ref() else { return body };
        let (done, ty, span) = (self.scope.add_label(), body.ty, body.span);
        let tried = statements(vec![body.exit(done)], span).labelled(bail);
        Expr::block(vec![tried, frame.set_word_at(0, 1), Expr { ty, ..Expr::unit(span) }], span)
            .labelled(done)
    }

    /// `None` unless the routine is for narrow lists.
    pub(super) fn bail(&self, span: Span) -> Option<Expr> {
        Some(Expr::unit(span).exit(self.narrowing.as_ref()?.bail))
    }

    fn require(&self, condition: Expr) -> Expr {
        let bail = Expr::unit(condition.span).exit(self.narrowing().bail);
        condition.negated().seldom(bail)
    }

    /// Decides which variables to hold narrow: those that the lists of positions are made from.
    pub(super) fn choose_narrow_lists(&mut self, body: &Expr) {
        if self.narrowing.is_none() {
            return;
        }
        let (mut lets, mut wanted, mut reshaped) = (HashMap::new(), Vec::new(), HashSet::new());
        body.walk(&mut |expr| match &expr.kind {
            ExprKind::Let(local, value) if value.ty.is_list_of_scalars() => _ = lets.insert(*local, value),
            ExprKind::Assign(assign) if assign.path.is_empty() => _ = reshaped.insert(assign.variable),
            ExprKind::Position(game, arguments) => {
                let constant = self.unit.facts.constants(self.unit, *game);
                let varying = arguments.iter().zip(constant.iter()).filter(|(_, constant)| !**constant);
                varying.for_each(|(argument, _)| sources(argument, &mut wanted));
            }
            _ => {}
        });
        while let Some(local) = wanted.pop() {
            if let Some(value) = lets.remove(&local)
                && (is_composed(value) || value.as_local().is_some())
                && !reshaped.contains(&Variable::Local(local))
                && Free::of(value).is_self_contained()
            {
                self.make_narrow(local, value.span);
                sources(value, &mut wanted);
            }
        }
    }

    /// The `Let` of this local will become code that writes its bytes.
    fn make_narrow(&mut self, local: LocalId, span: Span) {
        let [address, len] =
            [(); 2].map(|()| Expr::local(self.scope.add_local("", Type::INT, false), Type::INT, span));
        let bytes = Bytes { address, len };
        self.narrowing.iter_mut().for_each(|narrowing| _ = narrowing.lists.insert(local, bytes.clone()));
    }

    /// Whether a list is better written as bytes than built.
    pub(super) fn is_streamed(&self, list: &Expr) -> bool {
        self.narrowing.is_some()
            && list.ty.is_list_of_scalars()
            && (is_composed(list) || self.bytes_of(list).is_some())
    }

    /// As `hold`, for a value that may be a list to hold narrow.
    pub(super) fn hold_narrow(&mut self, value: Expr, block: &mut Vec<Expr>) -> Expr {
        let narrow = self.is_streamed(&value) && !self.is_atom(&value);
        let held = self.hold(value, block);
        held.as_local().filter(|_| narrow).into_iter().for_each(|local| self.make_narrow(local, held.span));
        held
    }
}

impl Bytes {
    fn built(&self, ty: Type) -> Expr {
        native(natives::LIST_OF_BYTES, vec![self.address.clone(), self.len.clone()], ty, self.len.span)
    }

    fn item(&self, index: &Expr, ty: Type) -> Expr {
        let item = self.address.plus(index).apply(Primitive::Load(1)).minus(1);
        Expr { ty, ..item.apply(Primitive::Assume(0, GREATEST_NARROW as i64)) }
    }
}

fn is_narrow(item: &Expr) -> Expr {
    item.with(Primitive::Below, GREATEST_NARROW as i64 + 1)
}

/// Whether a list is put together in a way that `writes` follows.
fn is_composed(list: &Expr) -> bool {
    match &list.kind {
        ExprKind::Builtin(builtin, _) => {
            matches!(builtin.name(), "sorted" | "reversed" | "replace" | "remove")
        }
        ExprKind::Block(items) => {
            items.last().is_some_and(|last| is_composed(last) || last.as_local().is_some())
        }
        ExprKind::Binary(..)
        | ExprKind::Slice(_)
        | ExprKind::List(_)
        | ExprKind::If(..)
        | ExprKind::Comprehension { .. } => true,
        _ => false,
    }
}

/// Adds the variables whose items a list takes over.
fn sources(list: &Expr, found: &mut Vec<LocalId>) {
    match &list.kind {
        _ if !list.ty.is_list_of_scalars() => {}
        &ExprKind::Local(local) => found.push(local),
        ExprKind::Binary(_, a, b) | ExprKind::If(_, a, b) => {
            [a, b].into_iter().for_each(|part| sources(part, found))
        }
        ExprKind::Block(items) => items.last().into_iter().for_each(|last| sources(last, found)),
        ExprKind::Slice(slice) => sources(&slice.list, found),
        ExprKind::Builtin(_, arguments) if is_composed(list) => sources(&arguments[0], found),
        ExprKind::Comprehension { body, .. } => {
            if let ExprKind::For { source, .. } = &only(body).kind {
                sources(source, found);
            }
        }
        _ => {}
    }
}
