//! Putting a narrow list together, as in `s[..<i] + s[i + 2..]` or `sorted(replace(heaps, i, x))`.

use super::{is_narrow, sources};
use crate::codegen::lower::Lowering;
use crate::codegen::lower::build::{native, only, primitive, statements, up_to};
use crate::codegen::lower::streams::lazy;
use crate::ir::library::Inline;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, Free, OnBytes, Primitive, Slice};
use crate::runtime::games::natives;

/// A longer list literal is built, to keep the code small.
const LONGEST_UNROLLED: usize = 8;
const VECTOR: u32 = 16;

/// A list that is being written. It may spoil twice its room in bytes.
struct Stream<'a> {
    start: Expr,
    /// A variable.
    at: &'a Expr,
    is_empty: bool,
}

impl Lowering<'_> {
    /// Writes the items of `list` at the address in the variable `at`, and moves that past them.
    pub(in crate::codegen::lower) fn write_bytes(&mut self, at: &Expr, list: Expr, block: &mut Vec<Expr>) {
        let start = self.hold(at.clone(), block);
        let items = self.write_items(&mut Stream { start, at, is_empty: true }, list);
        block.push(items);
    }

    /// Turns the `Let` of each narrow variable into code that writes its bytes. The variable itself stays, for
    /// the uses that need it built.
    pub(in crate::codegen::lower) fn write_narrow_variables(&mut self, expr: &mut Expr) {
        let Some(room) = self.narrowing.as_ref().map(|narrowing| narrowing.room) else { return };
        if let ExprKind::Block(items) = &mut expr.kind {
            let mut pending: Vec<Expr> = items.drain(..).rev().collect();
            while let Some(mut item) = pending.pop() {
                let bytes = match &item.kind {
                    ExprKind::Let(_, value) if matches!(value.kind, ExprKind::Primitive(..)) => None,
                    ExprKind::Let(local, _) => self.narrowing().lists.get(local).cloned(),
                    _ => None,
                };
                let (Some(bytes), ExprKind::Let(_, value)) = (bytes, &mut item.kind) else {
                    items.push(item);
                    continue;
                };
                let [address, len] =
                    [&bytes.address, &bytes.len].map(|atom| atom.as_local().expect("it is a local"));
                let mut block = vec![
                    primitive(Primitive::Buffer(2 * room), Vec::new(), Type::INT, value.span).bind(address),
                ];
                let (at, built) = (self.variable(bytes.address.clone(), &mut block), bytes.built(value.ty));
                self.write_bytes(&at, std::mem::replace(value, built), &mut block);
                block.push(
                    at.minus(&bytes.address).apply(Primitive::Assume(0, i64::from(room) - 1)).bind(len),
                );
                pending.push(item);
                pending.extend(block.into_iter().rev());
            }
        }
        expr.for_children_mut(|child| self.write_narrow_variables(child));
    }

    fn write_items(&mut self, stream: &mut Stream, mut list: Expr) -> Expr {
        let (at, span, mut block) = (stream.at, list.span, Vec::new());
        if let ExprKind::Comprehension { body, .. } = &mut list.kind {
            self.narrow_source(body, &mut block);
        }
        // A narrow variable is read when its bytes are copied, which is after its indices have been found.
        let keeps_order = matches!(list.kind, ExprKind::Binary(..) | ExprKind::If(..) | ExprKind::Block(_))
            || matches!(&list.kind, ExprKind::Builtin(builtin, _) if builtin.name() == "sorted");
        let last = match list.kind {
            _ if !keeps_order && list.assigns() => {
                self.each(list, |this, item| this.write_item(stream, item))
            }
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                block.push(self.write_items(stream, *left));
                self.write_items(stream, *right)
            }
            ExprKind::If(condition, then, otherwise) => {
                let then = self.write_items(&mut Stream { start: stream.start.clone(), ..*stream }, *then);
                let otherwise = self.write_items(stream, *otherwise);
                stream.is_empty = false;
                condition.choose(then, otherwise)
            }
            ExprKind::Block(mut items) if !items.is_empty() => {
                let last = items.pop().expect("the block has an item");
                block = items;
                self.write_items(stream, last)
            }
            ExprKind::List(items) if items.len() <= LONGEST_UNROLLED => {
                let count = items.len() as i64;
                for (index, item) in (0..).zip(items) {
                    let item = self.hold(item, &mut block);
                    block.push(self.store_item(&item, |byte| at.plus(index).with(Primitive::Store(1), byte)));
                }
                self.advance(stream, Expr::int(count, span))
            }
            ExprKind::Builtin(builtin, mut arguments) if matches!(builtin.name(), "sorted" | "replace") => {
                let start = self.hold(at.clone(), &mut block);
                block.push(self.write_items(stream, arguments.remove(0)));
                let len = self.hold(at.minus(&start), &mut block);
                let operands: Vec<Expr> =
                    arguments.into_iter().map(|operand| self.hold(operand, &mut block)).collect();
                match &operands[..] {
                    [index, item] => {
                        block.push(self.require(index.with(Primitive::Below, len)));
                        self.patch(&start, index, item)
                    }
                    _ if self.narrowing().room == VECTOR => start.with(Primitive::Bytes(OnBytes::Sort), len),
                    _ => native(natives::SORT_BYTES, vec![start, len], Type::UNIT, span),
                }
            }
            ExprKind::Builtin(builtin, mut arguments) if matches!(builtin.name(), "remove" | "reversed") => {
                let whole = self.narrow_or_built(arguments.remove(0), &mut block);
                let len = self.hold(whole.apply(Primitive::Length), &mut block);
                match arguments.pop() {
                    Some(index) => {
                        let index = self.hold(index, &mut block);
                        block.push(self.require(index.with(Primitive::Below, len)));
                        let before = Slice { end: Some(index.clone()), ..Slice::whole(whole.clone()) };
                        block.push(self.write_slice(stream, before, None));
                        self.write_slice(
                            stream,
                            Slice { start: Some(index.plus(1)), ..Slice::whole(whole) },
                            None,
                        )
                    }
                    None => self.each(up_to(Expr::int(0, span), len.clone()), |this, turn| {
                        let (ty, index) = (whole.ty.item().expect("it is a list"), len.minus(turn).minus(1));
                        this.write_item(stream, whole.wrap(ty, |list| ExprKind::Index(list, Box::new(index))))
                    }),
                }
            }
            ExprKind::Slice(mut slice) => {
                slice.list = self.narrow_or_built(slice.list.take(), &mut block);
                self.write_slice(stream, *slice, None)
            }
            ExprKind::Local(_) => self.write_slice(stream, Slice::whole(list), None),
            _ => match Clamp::of(&list).filter(|(slice, _)| self.bytes_of(&slice.list).is_some()) {
                Some((slice, clamp)) => self.write_slice(stream, slice, Some(clamp)),
                None => self.each(lazy(list), |this, item| this.write_item(stream, item)),
            },
        };
        block.push(last);
        statements(block, span)
    }

    /// Holds narrow what the first loop of a comprehension runs over, if that is made from narrow lists.
    fn narrow_source(&mut self, body: &mut Expr, block: &mut Vec<Expr>) {
        match &mut body.kind {
            ExprKind::Block(items) if !items.is_empty() => self.narrow_source(&mut items[0], block),
            ExprKind::For { source, .. } if self.is_made_of_narrow(source) => {
                let list = if let ExprKind::Slice(slice) = &mut source.kind {
                    &mut slice.list
                } else {
                    &mut **source
                };
                *list = self.hold_narrow(list.take(), block);
            }
            _ => {}
        }
    }

    fn is_made_of_narrow(&self, list: &Expr) -> bool {
        let mut found = Vec::new();
        sources(list, &mut found);
        found.iter().any(|local| self.narrowing().lists.contains_key(local))
    }

    fn narrow_or_built(&mut self, list: Expr, block: &mut Vec<Expr>) -> Expr {
        match self.bytes_of(&list) {
            Some(_) => list,
            None if self.is_made_of_narrow(&list) => self.hold_narrow(list, block),
            None => self.hold(list, block),
        }
    }

    fn write_slice(&mut self, stream: &mut Stream, mut slice: Slice, clamp: Option<Clamp>) -> Expr {
        let (span, ty, mut block) = (slice.list.span, slice.list.ty, Vec::new());
        let Some(bytes) = self.bytes_of(&slice.list) else {
            let source = Expr::new(ExprKind::Slice(Box::new(slice)), ty, span);
            return self.each(source, |this, item| this.write_item(stream, item));
        };
        let [start, end] = self.bounds_in(&bytes, &mut slice, &mut block);
        let mut copy = Vec::from_iter(clamp.iter().map(|clamp| self.require(is_narrow(&clamp.limit))));
        for offset in (0..i64::from(self.narrowing().room)).step_by(VECTOR as usize) {
            let mut operands = vec![stream.at.plus(offset), bytes.address.plus(&start).plus(offset)];
            operands.extend(clamp.iter().map(|clamp| clamp.limit.plus(1)));
            let operation = clamp.as_ref().map_or(OnBytes::Copy, |clamp| clamp.operation);
            copy.push(primitive(Primitive::Bytes(operation), operands, Type::UNIT, span));
        }
        copy.push(self.advance(stream, end.minus(start)));
        block
            .push(clamp.map_or(Expr::bool(true, span), |clamp| clamp.condition).then(statements(copy, span)));
        statements(block, span)
    }

    /// For a loop, in which the list may always have items already.
    fn write_item(&mut self, stream: &mut Stream, item: Expr) -> Expr {
        let (span, mut block) = (item.span, Vec::new());
        let item = self.hold(item, &mut block);
        stream.is_empty = false;
        block.push(self.store_item(&item, |byte| stream.at.with(Primitive::Store(1), byte)));
        block.push(self.advance(stream, Expr::int(1, span)));
        statements(block, span)
    }

    /// Moves past a piece that is itself shorter than the room.
    fn advance(&self, stream: &mut Stream, count: Expr) -> Expr {
        let (span, mut block) = (count.span, vec![stream.at.set(stream.at.plus(count))]);
        if !std::mem::take(&mut stream.is_empty) {
            let room = i64::from(self.narrowing().room);
            block.push(self.require(stream.at.minus(&stream.start).with(Primitive::Below, room)));
        }
        statements(block, span)
    }

    fn store_item(&self, item: &Expr, store: impl FnOnce(Expr) -> Expr) -> Expr {
        let item = item.apply(Primitive::Word);
        statements(vec![self.require(is_narrow(&item)), store(item.plus(1))], item.span)
    }

    /// Changes one item. A vector that is read just after a byte of it was written has to wait for the cache.
    pub(super) fn patch(&self, list: &Expr, index: &Expr, item: &Expr) -> Expr {
        self.store_item(item, |byte| match self.narrowing().room {
            VECTOR => primitive(
                Primitive::Bytes(OnBytes::Patch),
                vec![list.clone(), index.clone(), byte],
                Type::UNIT,
                item.span,
            ),
            _ => list.plus(index).with(Primitive::Store(1), byte),
        })
    }
}

/// `[min(x, limit) for x in slice if condition]`, or the same with `max`, where only x varies.
struct Clamp {
    condition: Expr,
    operation: OnBytes,
    limit: Expr,
}

impl Clamp {
    fn of(list: &Expr) -> Option<(Slice, Clamp)> {
        let ExprKind::Comprehension { body, .. } = &list.kind else { return None };
        let ExprKind::For { item, source, body } = &only(body).kind else { return None };
        let slice = match &source.kind {
            ExprKind::Slice(slice) => (**slice).clone(),
            _ => Slice::whole((**source).clone()),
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
        let operation = match builtin.as_inline()? {
            Inline::Min => OnBytes::LowerTo,
            Inline::Max => OnBytes::RaiseTo,
            _ => return None,
        };
        match operands.as_slice() {
            [x, limit] | [limit, x] if x.as_local() == Some(*item) && fixed(limit) => {
                Some((slice, Clamp { condition, operation, limit: limit.apply(Primitive::Word) }))
            }
            _ => None,
        }
    }
}
