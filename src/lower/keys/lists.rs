//! A list of small numbers or letters that is only an argument of a move, such as `s[..<i] + s[i + 2..]`
//! or `sorted(replace(heaps, i, x))`, is never built: its items go into the key as bytes, and are
//! changed there. At anything unusual, such as a large item or a bad index, it is built after all.

use super::Pen;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, LabelId, Primitive, Slice};
use crate::lower::Lowering;
use crate::lower::build::{brief, native, only, primitive, statements};
use crate::lower::entries::Subject;
use crate::lower::free::Free;
use crate::lower::streams::lazy;
use crate::runtime::games::{COPIED_BYTES, natives};
use crate::runtime::keys::GREATEST_NARROW;
use crate::runtime::library::Inline;
use crate::types::Type;

/// A longer list literal is built, to keep the code small.
const LONGEST_UNROLLED: usize = 8;

struct Stream<'a> {
    subject: &'a Subject<'a>,
    pen: &'a Pen<'a>,
    /// Leaves with false, for the list to be built.
    label: LabelId,
}

impl Stream<'_> {
    fn require(&self, condition: Expr) -> Expr {
        let span = condition.span;
        condition.negated().seldom(Expr::bool(false, span).exit(self.label))
    }

    fn store_item(&self, address: &Expr, item: &Expr) -> Expr {
        let item = item.apply(Primitive::Word);
        let narrow = item.with(Primitive::Below, GREATEST_NARROW as i64 + 1);
        statements(vec![self.require(narrow), address.with(Primitive::Store(1), item.plus(1))], item.span)
    }

    fn write_item(&self, item: &Expr) -> Expr {
        let at = &self.pen.at;
        statements(
            vec![self.require(self.pen.has_room()), self.store_item(at, item), at.set(at.plus(1))],
            item.span,
        )
    }

    /// Whether the list is the parameter whose bytes the routine was given.
    fn is_given(&self, list: &Expr) -> bool {
        let Subject { arguments, constant, .. } = self.subject;
        let first_list = arguments
            .iter()
            .zip(*constant)
            .find(|(argument, constant)| !**constant && argument.ty.is_counted());
        first_list.is_some_and(|(argument, _)| argument.as_local() == list.as_local())
    }
}

impl Lowering<'_> {
    pub(super) fn write_list(&mut self, subject: &Subject, pen: &Pen, list: Expr, block: &mut Vec<Expr>) {
        let (at, span, label) = (&pen.at, list.span, self.scope.add_label());
        let start = self.hold(at.clone(), block);
        let items = brief(self.write_items(&Stream { subject, pen, label }, list.clone()));
        let end = [at.set_word_at(0, 0), at.set(at.plus(8).wrapping(BinaryOp::And, -8))];
        let streamed =
            Expr::block([items].into_iter().chain(end).chain([Expr::bool(true, span)]).collect(), span);
        let built = statements(vec![at.set(start), pen.call(natives::WRITE_VALUE, Some(&list))], span);
        block.push(streamed.labelled(label).negated().seldom(built));
    }

    fn write_items(&mut self, stream: &Stream, list: Expr) -> Expr {
        let (at, span, mut block) = (&stream.pen.at, list.span, Vec::new());
        let last = match list.kind {
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                block.push(self.write_items(stream, *left));
                self.write_items(stream, *right)
            }
            ExprKind::If(condition, then, otherwise) => {
                condition.choose(self.write_items(stream, *then), self.write_items(stream, *otherwise))
            }
            ExprKind::List(items) if items.len() <= LONGEST_UNROLLED => {
                for item in items {
                    let item = self.hold(item, &mut block);
                    block.push(stream.write_item(&item));
                }
                Expr::unit(span)
            }
            ExprKind::Builtin(builtin, mut arguments) if builtin.name() == "sorted" => {
                let start = self.hold(at.clone(), &mut block);
                block.push(self.write_items(stream, arguments.remove(0)));
                native(natives::SORT_BYTES, vec![start.clone(), at.minus(start)], Type::UNIT, span)
            }
            ExprKind::Builtin(builtin, mut arguments) if builtin.name() == "replace" => {
                let start = self.hold(at.clone(), &mut block);
                block.push(self.write_items(stream, arguments.remove(0)));
                let (index, item) =
                    (self.hold(arguments.remove(0), &mut block), self.hold(arguments.remove(0), &mut block));
                block.push(stream.require(index.with(Primitive::Below, at.minus(&start))));
                stream.store_item(&start.plus(index), &item)
            }
            ExprKind::Builtin(builtin, mut arguments) if builtin.name() == "remove" => {
                let (whole, index) =
                    (self.hold(arguments.remove(0), &mut block), self.hold(arguments.remove(0), &mut block));
                block.push(stream.require(index.with(Primitive::Below, whole.apply(Primitive::Length))));
                let slice = |start, end| Slice { list: whole.clone(), start, end, inclusive: false };
                block.push(self.write_slice(stream, slice(None, Some(index.clone())), None));
                self.write_slice(stream, slice(Some(index.plus(1)), None), None)
            }
            ExprKind::Slice(slice) if stream.is_given(&slice.list) => self.write_slice(stream, *slice, None),
            ExprKind::Local(_) => {
                self.write_slice(stream, Slice { list, start: None, end: None, inclusive: false }, None)
            }
            _ if let Some(clamped) =
                Clamped::of(&list).filter(|clamped| stream.is_given(&clamped.slice.list)) =>
            {
                let Clamped { slice, condition, lower, limit } = clamped;
                let write = self.write_slice(stream, slice.clone(), Some((lower, limit)));
                // The slice's bounds are checked even if no item passes.
                condition.choose(
                    write,
                    brief(self.each(Expr { kind: ExprKind::Slice(Box::new(slice)), ..list }, |_, _| {
                        Expr::unit(span)
                    })),
                )
            }
            _ => self.each(lazy(list), |_, item| stream.write_item(&item)),
        };
        block.push(last);
        statements(block, span)
    }

    /// A short slice of the position's own list is copied from its key.
    fn write_slice(&mut self, stream: &Stream, mut slice: Slice, clamp: Option<(bool, Expr)>) -> Expr {
        let (at, bytes, span, mut block) =
            (&stream.pen.at, &stream.subject.extent, slice.list.span, Vec::new());
        for bound in [&mut slice.start, &mut slice.end].into_iter().flatten() {
            *bound = self.hold(bound.take(), &mut block);
        }
        let (len, given) = (slice.list.apply(Primitive::Length), stream.is_given(&slice.list));
        let start = slice.start.clone().unwrap_or(Expr::int(0, span));
        let end = slice.end.as_ref().map(|end| end.plus(i64::from(slice.inclusive)));
        let whole = slice.start.is_none() && end.is_none();
        let source = if whole {
            slice.list
        } else {
            Expr::new(ExprKind::Slice(Box::new(slice.clone())), slice.list.ty, span)
        };
        let mut write = self.each(source, |this, item| {
            let Some((lower, limit)) = &clamp else { return stream.write_item(&item) };
            let mut block = Vec::new();
            let item =
                this.hold(item.with(if *lower { Primitive::Min } else { Primitive::Max }, limit), &mut block);
            block.push(stream.write_item(&item));
            statements(block, span)
        });
        if given {
            let len = self.hold(len, &mut block);
            let end = self.hold(end.unwrap_or(len.clone()), &mut block);
            let inside = len.with(Primitive::Below, &end).or(end.with(Primitive::Below, &start)).negated();
            let short = end.minus(&start).with(Primitive::Below, COPIED_BYTES as i64 + 1);
            let usual = bytes.is(Comparison::NotEqual, 0).and(inside).and(short).and(stream.pen.has_room());
            let narrow =
                clamp.iter().map(|(_, limit)| limit.with(Primitive::Below, GREATEST_NARROW as i64 + 1));
            let usual = narrow.fold(usual, Expr::and);
            let copies = (0..COPIED_BYTES as i64).step_by(16).map(|offset| {
                let (to, from) = (at.plus(offset), bytes.plus(&start).plus(offset));
                match &clamp {
                    Some((lower, limit)) => primitive(
                        Primitive::Clamp16 { lower: *lower },
                        vec![to, from, limit.plus(1)],
                        Type::UNIT,
                        span,
                    ),
                    None => to.with(Primitive::Copy16, from),
                }
            });
            let copy = statements(copies.chain([at.set(at.plus(end.minus(&start)))]).collect(), span);
            write = usual.negated().apply(Primitive::Unlikely).choose(write, copy);
        }
        block.push(write);
        statements(block, span)
    }
}

/// `[min(x, limit) for x in slice if condition]`, or the same with `max`, where only x varies.
struct Clamped {
    slice: Slice,
    condition: Expr,
    lower: bool,
    limit: Expr,
}

impl Clamped {
    fn of(list: &Expr) -> Option<Clamped> {
        let ExprKind::Comprehension { body, .. } = &list.kind else { return None };
        let ExprKind::For { item, source, body } = &only(body).kind else { return None };
        let slice = match &source.kind {
            ExprKind::Slice(slice) => (**slice).clone(),
            _ => Slice { list: (**source).clone(), start: None, end: None, inclusive: false },
        };
        let fixed = |expr: &Expr| {
            (expr.as_local().is_some() || expr.as_scalar().is_some()) && !Free::of(expr).reads(*item)
        };
        let (condition, body) = match &only(body).kind {
            ExprKind::If(condition, then, _) if matches!(&condition.kind, ExprKind::Compare(_, a, b) if fixed(a) && fixed(b)) => {
                ((**condition).clone(), then)
            }
            _ => (Expr::bool(true, list.span), body),
        };
        let ExprKind::Yield(yielded) = &only(body).kind else { return None };
        let ExprKind::Builtin(builtin, operands) = &yielded.kind else { return None };
        let lower = builtin.as_inline() == Some(Inline::Min);
        match operands.as_slice() {
            [x, limit] | [limit, x]
                if x.as_local() == Some(*item)
                    && fixed(limit)
                    && (lower || builtin.as_inline() == Some(Inline::Max)) =>
            {
                Some(Clamped { slice, condition, lower, limit: limit.apply(Primitive::Word) })
            }
            _ => None,
        }
    }
}

/// Whether the argument is a list that is better written item by item than built.
pub fn is_streamed(argument: &Expr) -> bool {
    let composed = match &argument.kind {
        ExprKind::Builtin(builtin, _) => matches!(builtin.name(), "sorted" | "replace" | "remove"),
        ExprKind::Binary(..)
        | ExprKind::Slice(_)
        | ExprKind::List(_)
        | ExprKind::If(..)
        | ExprKind::Comprehension { .. } => true,
        _ => false,
    };
    composed && argument.ty.is_list_of_scalars()
}
