//! A `memo fn` looks for its result before it runs, and keeps it afterwards.

use super::Lowering;
use super::build::{native, primitive};
use crate::ir::{Body, Comparison, Expr, FunctionId, Primitive};
use crate::runtime::memo;
use crate::types::Type;

impl Lowering<'_> {
    /// `work` is what `body`, the function's own, has become.
    pub(super) fn memoised(&mut self, function: FunctionId, body: &Body, work: Expr) -> Expr {
        let (mut block, ty, span) = (Vec::new(), work.ty, work.span);
        let mut key = Vec::new();
        for local in super::parameters(body) {
            let mut word = Expr::local(local, body.scope.local(local).ty, span);
            if word.ty.is_counted() {
                word = self.hold(native(memo::IDENTITY, vec![word], Type::INT, span), &mut block);
            }
            key.push(word);
        }
        let length = Expr::int(key.len() as i64, span);
        let call =
            [Expr::int(function.0.into(), span), primitive(Primitive::Words, key, Type::INT, span), length];
        let kept = self.hold(native(memo::FIND, call.to_vec(), Type::INT, span), &mut block);
        let recalled = match ty.is_counted() {
            true => native(memo::RECALL, vec![kept.clone()], ty, span),
            false => Expr { ty, ..kept.word_at(0) },
        };
        let mut first_time = Vec::new();
        let result = self.hold(work, &mut first_time);
        let keep = native(memo::KEEP, call.into_iter().chain([result.clone()]).collect(), Type::UNIT, span);
        first_time.extend([keep, result]);
        block.push(kept.is(Comparison::NotEqual, 0).choose(recalled, Expr::block(first_time, span)));
        Expr::block(block, span)
    }
}
