//! A `memo fn` looks for its result before it runs, and keeps it afterwards. Where the results are in an array,
//! that is done inline, and a caller looks there before it calls.

use std::mem::offset_of;

use super::Lowering;
use super::build::{native, primitive, statements};
use crate::base::source::Span;
use crate::ir::library::Native;
use crate::ir::types::Type;
use crate::ir::{Body, Comparison, Expr, ExprKind, FunctionId, Primitive};
use crate::runtime::bounds::MOST_AXES;
use crate::runtime::memo;
use crate::runtime::memo::array::{self, Array, ELSEWHERE, FIRST_RESULT, UNKNOWN};

/// One call's place among the results of its function.
struct Lookup {
    results: Expr,
    key: Vec<Expr>,
    ty: Type,
    span: Span,
}

impl Lowering<'_> {
    /// `work` is what `body`, the function's own, has become. The base cases that it starts with are not kept:
    /// they often lie far outside the box of the other keys.
    pub(super) fn memoised(&mut self, function: FunctionId, body: &Body, mut work: Expr) -> Expr {
        let (mut rest, mut labels) = (&mut work, Vec::new());
        while has_trivial_start(rest) {
            rest = match &mut rest.kind {
                ExprKind::If(_, then, otherwise) => {
                    if is_trivial(then) {
                        otherwise
                    } else {
                        then
                    }
                }
                ExprKind::Labelled(label, inner) => {
                    labels.push(*label);
                    inner
                }
                ExprKind::Block(items) => {
                    let trivial = items[..items.len() - 1].iter().take_while(|item| is_trivial(item)).count();
                    if trivial < items.len() - 1 {
                        let (span, later) = (items[trivial].span, items.split_off(trivial));
                        items.push(Expr::block(later, span));
                    }
                    &mut items[trivial]
                }
                _ => unreachable!("nothing else has a trivial start"),
            };
        }
        // The rest gets its own copy of each label, so that what it returns early is kept too.
        let inner = labels.into_iter().fold(rest.take(), Expr::labelled);
        *rest = self.kept_result(function, body, inner);
        work
    }

    fn kept_result(&mut self, function: FunctionId, body: &Body, work: Expr) -> Expr {
        let (mut block, ty, span, done) = (Vec::new(), work.ty, work.span, self.scope.add_label());
        let parameter = |local| Expr::local(local, body.scope.local(local).ty, span);
        let arguments: Vec<Expr> = super::parameters(body).into_iter().map(parameter).collect();
        let lookup = self.lookup(function, &arguments, ty, span, &mut block);
        let code = self.read_code(&lookup, &mut block);
        block.push(is_result(&code).then(lookup.result(code.minus(lookup.bias())).exit(done)));

        let mut elsewhere = Vec::new();
        let kept = self.hold(lookup.call(memo::FIND, None, Type::INT), &mut elsewhere);
        elsewhere.push(kept.is(Comparison::NotEqual, 0).then(lookup.result(kept.word_at(0)).exit(done)));
        block.push(code.is(Comparison::NotEqual, UNKNOWN as i64).seldom(statements(elsewhere, span)));

        let result = self.hold(work, &mut block);
        let word = match ty.is_counted() {
            true => native(memo::HOLD, vec![lookup.results.clone(), result.clone()], Type::INT, span),
            false => result.apply(Primitive::Word),
        };
        let word = self.hold(word, &mut block);
        let code = self.hold(word.plus(lookup.bias()), &mut block);
        let (has_cell, index) = self.place(&lookup, &mut block);
        let fits =
            code.minus(FIRST_RESULT as i64).with(Primitive::Below, lookup.field(offset_of!(Array, codes)));
        let write = lookup.at_cell(&index, |cell, width| cell.with(Primitive::Store(width), &code));
        let filled = offset_of!(Array, filled);
        let inline =
            statements(vec![write, lookup.results.set_word_at(filled, lookup.field(filled).plus(1))], span);
        block.extend([
            mostly(has_cell.and(fits), inline, lookup.call(memo::KEEP, Some(word), Type::UNIT)),
            result,
        ]);
        Expr::block(block, span).labelled(done)
    }

    /// Makes each call of a `memo fn` of scalars look in its array first.
    pub(super) fn look_before_calls(&mut self, expr: &mut Expr) {
        expr.rewrite(&mut |expr| {
            let (ty, span, mut block) = (expr.ty, expr.span, Vec::new());
            if let ExprKind::Call(function, arguments) = &mut expr.kind
                && self.unit.program.function(*function).memoised
                && !ty.is_counted()
                && arguments.iter().all(|argument| argument.ty.scalars().is_some())
            {
                arguments.iter_mut().for_each(|argument| *argument = self.hold(argument.take(), &mut block));
                let lookup = self.lookup(*function, arguments, ty, span, &mut block);
                let code = self.read_code(&lookup, &mut block);
                block.push(mostly(is_result(&code), lookup.result(code.minus(lookup.bias())), expr.take()));
                *expr = Expr::block(block, span);
            }
        });
    }

    fn lookup(
        &mut self,
        function: FunctionId,
        arguments: &[Expr],
        ty: Type,
        span: Span,
        block: &mut Vec<Expr>,
    ) -> Lookup {
        let word = |part: Expr| match part.ty.is_counted() {
            true => self.hold(native(memo::IDENTITY, vec![part], Type::INT, span), block),
            false => part.apply(Primitive::Word),
        };
        let mut key: Vec<Expr> = arguments.iter().flat_map(Expr::flattened).map(word).collect();
        key.resize(key.len().max(1), Expr::int(0, span));
        let results =
            primitive(Primitive::Results(function, key.len() as u32, ty), Vec::new(), Type::INT, span);
        Lookup { results: self.hold(results, block), key, ty, span }
    }

    /// Whether the key has a cell, and its index if so. Any call may change both.
    fn place(&mut self, lookup: &Lookup, block: &mut Vec<Expr>) -> (Expr, Expr) {
        let mut has_cell = Expr::bool(lookup.key.len() <= MOST_AXES, lookup.span);
        let mut index = Expr::int(0, lookup.span);
        for (axis, number) in lookup.key.iter().enumerate().take(MOST_AXES) {
            let offset =
                self.hold(number.minus(lookup.field(offset_of!(Array, axes.least) + 8 * axis)), block);
            let extent = lookup.field(offset_of!(Array, axes.extents) + 8 * axis);
            has_cell = has_cell.and(offset.with(Primitive::Below, &extent));
            index = if axis == 0 { offset } else { index.times(extent).plus(offset) };
        }
        (has_cell, index)
    }

    fn read_code(&mut self, lookup: &Lookup, block: &mut Vec<Expr>) -> Expr {
        let (has_cell, index) = self.place(lookup, block);
        let read = lookup.at_cell(&index, |cell, width| cell.apply(Primitive::Load(width)));
        self.hold(mostly(has_cell, read, Expr::int(ELSEWHERE as i64, lookup.span)), block)
    }
}

impl Lookup {
    fn field(&self, offset: usize) -> Expr {
        self.results.word_at(offset)
    }

    fn bias(&self) -> i64 {
        array::bias(self.ty) as i64
    }

    /// `access` gets the address and the width of a cell.
    fn at_cell(&self, index: &Expr, access: impl Fn(Expr, u8) -> Expr) -> Expr {
        let cells = self.field(offset_of!(Array, cells));
        let of_width = |width: u8| access(cells.plus(index.times(i64::from(width))), width);
        match self.ty {
            Type::BOOL => of_width(1),
            _ => mostly(
                self.field(offset_of!(Array, width)).is(Comparison::Equal, 4),
                of_width(4),
                of_width(8),
            ),
        }
    }

    /// The result that a kept word stands for.
    fn result(&self, word: Expr) -> Expr {
        match self.ty.is_counted() {
            true => native(memo::RECALL, vec![self.results.clone(), word], self.ty, self.span),
            false => Expr { ty: self.ty, ..word },
        }
    }

    fn call(&self, function: Native, last: Option<Expr>, ty: Type) -> Expr {
        let key = primitive(Primitive::Words, self.key.clone(), Type::INT, self.span);
        let first = [self.results.clone(), key, Expr::int(self.key.len() as i64, self.span)];
        native(function, first.into_iter().chain(last).collect(), ty, self.span)
    }
}

/// Whether the expression's value comes from one of its parts, with only trivial work besides.
fn has_trivial_start(expr: &Expr) -> bool {
    // A part that only ever returns may have another type.
    let is_whole = |part: &Expr| part.ty == expr.ty;
    match &expr.kind {
        ExprKind::If(condition, then, otherwise) => {
            is_whole(then)
                && is_whole(otherwise)
                && is_trivial(condition)
                && (is_trivial(then) || is_trivial(otherwise))
        }
        ExprKind::Labelled(_, inner) => is_whole(inner),
        ExprKind::Block(items) => {
            items.last().is_some_and(is_whole) && (items.len() == 1 || is_trivial(&items[0]))
        }
        _ => false,
    }
}

/// Whether it takes constant time.
fn is_trivial(expr: &Expr) -> bool {
    use ExprKind::*;
    !expr.any(&mut |expr| match &expr.kind {
        Scalar(_) | Local(_) | Global(_) | Field(..) | Unary(..) | If(..) | Block(_) | Let(..) | Exit(..) => {
            false
        }
        Binary(_, _, operand) | Compare(_, _, operand) | Index(_, operand) => operand.ty.is_counted(),
        Builtin(builtin, _) => builtin.name() != "len",
        _ => true,
    })
}

fn is_result(code: &Expr) -> Expr {
    code.with(Primitive::Below, FIRST_RESULT as i64).negated()
}

/// `if condition { usually } else { otherwise }`, with no jump on the usual path.
fn mostly(condition: Expr, usually: Expr, otherwise: Expr) -> Expr {
    condition.negated().apply(Primitive::Unlikely).choose(otherwise, usually)
}
