//! Keeping what a rule works out from only a number or two, such as the squares that a piece attacks or the
//! members that a move crosses out. A person would put these in a table first.

use super::Lowering;
use super::build::{only, primitive, statements};
use super::entries::Subject;
use crate::ir::library::Inline;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Free, LocalId, Primitive};
use crate::runtime::library::BUILTINS;
use crate::runtime::object::Header;

/// Each number of two must be below 2 to this power.
const NUMBER_BITS: i64 = 16;
/// A condition with at most this many nodes is quicker than looking it up.
const SMALL_CONDITION: usize = 6;

impl Lowering<'_> {
    pub(super) fn keep_by_numbers(&mut self, subject: &Subject, expr: &mut Expr) {
        if matches!(expr.kind, ExprKind::Primitive(Primitive::Once, _)) {
            return;
        }
        match self.tabulated_whole(subject, expr).or_else(|| self.tabulated_filter(subject, expr)) {
            Some(kept) => *expr = kept,
            None => expr.for_children_mut(|child| self.keep_by_numbers(subject, child)),
        }
    }

    /// `for y in members if condition` as a loop over the Set of those that pass, if that Set can be kept. It changes
    /// which of two errors comes first.
    pub(super) fn filter_members_first(&mut self, subject: &Subject, each: &mut Expr) -> Option<()> {
        let ExprKind::For { item, source, body } = &mut each.kind else { return None };
        let ExprKind::If(condition, then, otherwise) = &only(body).kind else { return None };
        let is_worthy = matches!(&source.kind, ExprKind::Items(set) if set.ty == Type::SET && !set.assigns())
            && otherwise.as_scalar().is_some()
            && condition.size() > SMALL_CONDITION
            && !body.any(&mut |expr| matches!(expr.kind, ExprKind::Assign(_) | ExprKind::Yield(_)));
        self.numbers_of(subject, condition, Some(*item)).filter(|numbers| is_worthy && numbers.len() <= 1)?;
        let (tested, span, mut condition, then) = (
            self.scope.add_local("", Type::INT, false),
            source.span,
            (**condition).clone(),
            (**then).clone(),
        );
        condition.rename_locals(|local| if local == *item { tested } else { local });
        let passing = source.take().each(
            tested,
            condition.then(Expr::local(tested, Type::INT, span).wrap(Type::UNIT, ExprKind::Yield)),
        );
        let passing = passing.wrap(Type::INTS, |body| ExprKind::Comprehension { body, is_generator: true });
        (**source, **body) =
            (BUILTINS.call("set", vec![passing], Type::SET, span).wrap(Type::INTS, ExprKind::Items), then);
        Some(())
    }

    /// The numbers on which `expr` depends, apart from the ruleset and `ignored`.
    fn numbers_of(&self, subject: &Subject, expr: &Expr, ignored: Option<LocalId>) -> Option<Vec<Expr>> {
        let (free, constants) = (Some(Free::of(expr)).filter(Free::is_self_contained)?, subject.constants());
        let is_fixed = |local: &LocalId| {
            constants.contains(local) || [ignored, subject.ruleset.as_local()].contains(&Some(*local))
        };
        let numbers = free.locals.iter().filter(|local| !is_fixed(local)).map(|&local| {
            let ty = self.scope.local(local).ty;
            ty.scalars().map(|_| Expr::local(local, ty, expr.span).flattened())
        });
        Some(
            numbers
                .collect::<Option<Vec<_>>>()?
                .iter()
                .flatten()
                .map(|number| number.apply(Primitive::Word))
                .collect(),
        )
    }

    fn tabulated_whole(&mut self, subject: &Subject, expr: &mut Expr) -> Option<Expr> {
        let varying: usize = subject
            .arguments
            .iter()
            .zip(subject.constant)
            .filter(|pair| !pair.1)
            .map(|pair| pair.0.ty.scalars().unwrap_or(2))
            .sum();
        let is_worthy = match &expr.kind {
            // With one heap, a number's divisors are wanted only once.
            ExprKind::Builtin(builtin, _) if matches!(builtin.name(), "divisors" | "factors") => varying > 1,
            _ => expr.ty.may_be_inline() && expr.any(&mut is_costly),
        };
        let numbers = is_worthy.then(|| self.numbers_of(subject, expr, None)).flatten()?;
        let (first, second) = match &numbers[..] {
            [only] => (Expr::int(0, expr.span), only),
            [first, second] => (first.clone(), second),
            _ => return None,
        };
        let fits = first.wrapping(BinaryOp::Or, second).with(Primitive::Below, 1 << NUMBER_BITS);
        let tag = [&first, second].into_iter().fold(subject.ruleset.clone(), |tag, number| {
            tag.wrapping(BinaryOp::ShiftLeft, NUMBER_BITS).plus(number)
        });
        let operands = vec![
            fits.choose(tag, Expr::int(i64::MIN, expr.span)),
            expr.clone(),
            first.times(67).plus(second),
        ];
        Some(primitive(Primitive::Once, operands, expr.ty, expr.span))
    }

    /// `set(y for y in members if condition)`, where the condition depends on y and at most one small number. For
    /// each such number, two words say which members have been tested and which of them passed.
    fn tabulated_filter(&mut self, subject: &Subject, expr: &mut Expr) -> Option<Expr> {
        let (item, condition) = filter(expr)?;
        let (span, mut block) = (expr.span, Vec::new());
        let number = match &self.numbers_of(subject, condition, Some(item))?[..] {
            [] => Expr::int(0, span),
            [number] => number.clone(),
            _ => return None,
        };
        let as_set = |word: Expr| Expr { ty: Type::SET, ..word.wrapping(BinaryOp::Or, 1) };
        let untested = Expr::local(self.scope.add_local("", Type::SET, false), Type::SET, span);
        let mut members = None;
        replace_first_items(expr, &mut |set| members = Some(std::mem::replace(set, untested.clone())));
        let members = self.hold(members?, &mut block);
        let zeros = BUILTINS.call("repeat", vec![Expr::int(0, span), Expr::int(128, span)], Type::INTS, span);
        let words = self.hold(
            primitive(Primitive::Once, vec![subject.ruleset.clone(), zeros], Type::INTS, span),
            &mut block,
        );
        let place = words
            .apply(Primitive::Word)
            .plus(number.wrapping(BinaryOp::And, 63).times(16))
            .plus(size_of::<Header>() as i64);
        let (place, word) = (self.hold(place, &mut block), members.apply(Primitive::Word));
        let usable = word
            .wrapping(BinaryOp::And, 1)
            .is(Comparison::NotEqual, 0)
            .and(number.with(Primitive::Below, 64));
        let usable = self.hold(usable, &mut block);
        let not_yet = as_set(word.wrapping(BinaryOp::And, place.word_at(0).wrapping(BinaryOp::Xor, -1)));
        block.push(usable.clone().choose(not_yet, members).bind(untested.as_local()?));

        let (done, mut test) = (self.scope.add_label(), Vec::new());
        let passed = self.hold(expr.take(), &mut test);
        test.push(usable.negated().then(passed.clone().exit(done)));
        for (offset, set) in [(0, &untested), (8, &passed)] {
            test.push(place.set_word_at(
                offset,
                place.word_at(offset).wrapping(BinaryOp::Or, set.apply(Primitive::Word)),
            ));
        }
        block.push(untested.apply(Primitive::Word).is(Comparison::NotEqual, 1).then(statements(test, span)));
        block.push(as_set(word.wrapping(BinaryOp::And, place.word_at(8))));
        Some(Expr::block(block, span).labelled(done))
    }
}

fn is_costly(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::For { .. } | ExprKind::Loop(_) | ExprKind::Call(..) => true,
        ExprKind::Builtin(builtin, _) => builtin.as_inline().is_none() && expr.ty.is_counted(),
        _ => false,
    }
}

/// The variable and the condition of `set(y for y in members if condition)`, where the members are a Set.
fn filter(expr: &Expr) -> Option<(LocalId, &Expr)> {
    let ExprKind::Builtin(builtin, list) = &expr.kind else { return None };
    let ExprKind::Comprehension { body, .. } = &list.first()?.kind else { return None };
    let ExprKind::For { item, source, body } = &only(body).kind else { return None };
    let ExprKind::If(condition, then, otherwise) = &only(body).kind else { return None };
    let is_filter = builtin.as_inline() == Some(Inline::Set)
        && matches!(&source.kind, ExprKind::Items(set) if set.ty == Type::SET && !set.assigns())
        && matches!(&only(then).kind, ExprKind::Yield(yielded) if yielded.as_local() == Some(*item))
        && otherwise.as_scalar().is_some();
    is_filter.then_some((*item, condition))
}

/// Visits the collection of the outermost loop.
fn replace_first_items(expr: &mut Expr, replace: &mut impl FnMut(&mut Expr)) {
    match &mut expr.kind {
        ExprKind::For { source, .. } => source.for_children_mut(replace),
        _ => expr.for_children_mut(|child| replace_first_items(child, replace)),
    }
}
