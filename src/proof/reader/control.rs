//! Branches, loops and variables.

use super::{Ending, Item, Reader, Sweep, Value};
use crate::ir::types::{Type, TypeKind};
use crate::ir::{Assign, Expr, ExprKind, Free, LabelId, LocalId, Step, Variable};
use crate::proof::halt::{Flow, Halt};
use crate::proof::sets::{Bdd, Big, Int, Space, Track, bdd};

/// A loop whose end depends on the position is written out this many times at most.
const MOST_TURNS: usize = 300;

impl Reader<'_> {
    pub(super) fn block(&mut self, items: &[Expr]) -> Flow<Value> {
        let value = items.iter().try_fold(Value::Unit, |_, item| self.eval(item));
        for item in items {
            if let ExprKind::Let(local, _) = item.kind {
                self.frame.locals[local.index()] = None;
            }
        }
        value
    }

    /// Runs each case on its part of the path. The guards do not overlap, and cover the path.
    pub fn branch<T>(
        &mut self,
        mut cases: Vec<(Bdd, T)>,
        mut run: impl FnMut(&mut Self, T) -> Flow<Value>,
    ) -> Flow<Value> {
        let path = self.space.path;
        cases.retain(|case| case.0 == Bdd::ALL || path.meets(case.0));
        bdd::check()?;
        if cases.len() == 1 {
            return run(self, cases.remove(0).1);
        }
        let (locals, mut endings, mut is_whole) = (self.frame.locals.clone(), Vec::new(), true);
        for (guard, case) in cases {
            let entered = path & guard;
            self.space.path = entered;
            self.frame.locals.clone_from(&locals);
            let value = reached(run(self, case))?;
            is_whole &= value.is_some() && self.space.path == entered;
            endings.extend(value.map(|value| self.ending(guard, value)));
        }
        self.join(endings, &locals, is_whole.then_some(path))
    }

    /// Runs `run` for each value of a number that has few.
    pub(super) fn for_values(
        &mut self,
        n: &Int,
        otherwise: &str,
        run: impl FnMut(&mut Self, Big) -> Flow<Value>,
    ) -> Flow<Value> {
        let values = self.space.few_values(n)?.ok_or_else(|| Halt::unreadable(otherwise))?;
        self.branch(values, run)
    }

    fn ending(&self, guard: Bdd, value: Value) -> Ending {
        Ending { guard, path: self.space.path, locals: self.frame.locals.clone(), value }
    }

    /// Goes on from all the endings at once, with the locals that were in scope `before`.
    fn join(&mut self, endings: Vec<Ending>, before: &[Option<Value>], path: Option<Bdd>) -> Flow<Value> {
        if endings.is_empty() {
            return Err(Halt::Unreached);
        }
        self.space.path = path.unwrap_or_else(|| Bdd::any(endings.iter().map(|ending| ending.path)));
        for (index, old) in before.iter().enumerate() {
            let cases = endings.iter().map(|ending| Some((ending.guard, ending.locals[index].as_ref()?)));
            let cases = old.as_ref().and_then(|_| cases.collect::<Option<Vec<_>>>());
            self.frame.locals[index] = cases.map(|cases| self.space.merged(&cases)).transpose()?;
        }
        self.space.merged(&endings.iter().map(|ending| (ending.guard, &ending.value)).collect::<Vec<_>>())
    }

    pub(super) fn labelled(&mut self, label: LabelId, body: &Expr) -> Flow<Value> {
        let (earlier, locals) = (self.frame.exits.len(), self.frame.locals.clone());
        let last = reached(self.eval(body))?.map(|value| self.ending(self.space.path, value));
        let exits = self.frame.exits.extract_if(earlier.., |exit| exit.0 == label);
        let endings = exits.map(|exit| exit.1).chain(last).collect();
        self.join(endings, &locals, None)
    }

    pub(super) fn exit(&mut self, label: LabelId, value: &Expr) -> Flow<Value> {
        let value = self.eval(value)?;
        self.frame.exits.push((label, self.ending(self.space.path, value)));
        Err(Halt::Unreached)
    }

    pub(super) fn repeat(&mut self, body: &Expr) -> Flow<Value> {
        let mut turns = 0;
        while turns < MOST_TURNS {
            let path = self.space.path;
            self.eval(body)?;
            turns += usize::from(self.space.path != path);
        }
        Err(Halt::unreadable("a loop that may run many times"))
    }

    pub(super) fn for_each(&mut self, local: LocalId, source: &Expr, body: &Expr) -> Flow<Value> {
        let (list, outside) = (self.eval(source)?, Free::of(body));
        let turn = |reader: &mut Self, value: &Value| {
            reader.frame.locals[local.index()] = Some(value.clone());
            let done = reader.eval(body);
            reader.frame.locals[local.index()] = None;
            done.map(|_| Value::Unit)
        };
        let items = if outside.assigns { self.written_out(&list)? } else { self.space.items(&list)? };
        for item in items.iter() {
            match &list {
                _ if item.loops == 0 => {
                    let cases = vec![(item.guard, Some(&item.value)), (!item.guard, None)];
                    self.branch(cases, |reader, value| {
                        value.map_or(Ok(Value::Unit), |value| turn(reader, value))
                    })?;
                }
                _ if outside.labels.is_empty() => _ = self.sweep(item, |reader| turn(reader, &item.value))?,
                Value::Range(range) => {
                    self.sweep_until_exit(item, range.step == -1, |reader| turn(reader, &item.value))?
                }
                _ => return Err(Halt::unreadable("an early exit from a loop over this list")),
            }
        }
        Ok(Value::Unit)
    }

    /// Runs `turn` for all of an item's many values at once, and gives the points that get through it.
    pub(super) fn sweep(&mut self, item: &Item, turn: impl FnOnce(&mut Self) -> Flow<Value>) -> Flow<Bdd> {
        self.require_unswept(item)?;
        let (path, locals) = (self.space.path, self.frame.locals.clone());
        self.space.path &= item.guard;
        self.sweeps.push(Sweep { loops: item.loops, derived: item.derived, free: self.space.free });
        let done = if self.space.path.is_empty() { Ok(None) } else { reached(turn(self)) };
        self.sweeps.pop();
        self.frame.locals = locals;
        let through = std::mem::replace(&mut self.space.path, path);
        Ok(done?.map_or(Bdd::NONE, |_| through))
    }

    /// An item's tracks can stand for only one of its values at a time.
    pub(super) fn require_unswept(&self, item: &Item) -> Flow<()> {
        match self.sweeps.iter().any(|sweep| (sweep.loops | sweep.derived) & item.bound() != 0) {
            true => Err(Halt::unreadable("a long list that is gone through twice at once")),
            false => Ok(()),
        }
    }

    /// A first sweep only finds the turns that would leave the loop. The second omits those after the first of them.
    fn sweep_until_exit(
        &mut self,
        item: &Item,
        descends: bool,
        turn: impl Fn(&mut Self) -> Flow<Value>,
    ) -> Flow<()> {
        let (offers, exits, yielded, free) =
            (self.offers.len(), self.frame.exits.len(), self.yielded(), self.space.free);
        let leaving =
            self.space.path & item.guard & !self.sweep(item, &turn)?.exists(Space::columns_from(free));
        self.offers.truncate(offers);
        self.frame.exits.truncate(exits);
        self.comprehensions.last_mut().into_iter().for_each(|(_, items)| items.truncate(yielded));
        self.space.free = free;
        let [own, other] =
            [item.loops.trailing_zeros() as usize, self.space.new_column()?].map(Track::Signed);
        let [first, second] =
            if descends { [own, other] } else { [other, own] }.map(|track| self.space.int(track));
        let precedes = self.space.less(&first, &second)?;
        let is_late = leaving.renamed([(own.column(), other.column())]).and_exists(precedes, other.mask());
        self.sweep(&Item { guard: item.guard & !is_late, ..item.clone() }, &turn)?;
        self.space.path &= !leaving.exists(item.loops);
        if self.space.path.is_empty() { Err(Halt::Unreached) } else { Ok(()) }
    }

    pub(super) fn comprehension(&mut self, body: &Expr) -> Flow<Value> {
        self.comprehensions.push((self.sweeps.len(), Vec::new()));
        let done = self.eval(body);
        let (_, items) = self.comprehensions.pop().expect("it was pushed above");
        done?;
        let path = self.space.path;
        let settled = |item: Item| match item.loops == 0 && !path.meets(!item.guard) {
            true => Item { guard: Bdd::ALL, ..item },
            false => item,
        };
        Ok(Value::List(items.into_iter().map(settled).collect()))
    }

    pub(super) fn add_item(&mut self, item: &Expr) -> Flow<Value> {
        let mut item = Item::guarded(Bdd::ALL, self.eval(item)?);
        item.guard = self.space.path;
        let (outer, items) = self.comprehensions.last_mut().expect("it stands in a comprehension");
        for sweep in &self.sweeps[*outer..] {
            item.loops |= sweep.loops;
            item.derived |=
                sweep.derived | Space::columns_from(sweep.free) & !Space::columns_from(self.space.free);
        }
        item.derived &= !item.loops;
        items.push(item);
        Ok(Value::Unit)
    }

    pub(super) fn assign(&mut self, assign: &Assign) -> Flow<Value> {
        let Variable::Local(local) = assign.variable else {
            return Err(Halt::unreadable("a top-level `var`"));
        };
        let index = |step: &Step| match step {
            Step::Index(index) if index.ty == Type::INT => self.eval_int(index),
            Step::Index(_) => Err(Halt::unreadable("a change to a map")),
            &Step::Field(field) => Ok(Int::of(field as u64)),
        };
        let path = assign.path.iter().map(index).collect::<Flow<Vec<Int>>>()?;
        let value = self.eval(&assign.value)?;
        let old = self.frame.locals[local.index()].clone().expect("it is in scope");
        let ty = self.frame.types[local.index()];
        let change = |reader: &mut Self, old: &Value, ty| match assign.op {
            Some(op) => reader.binary(op, old, &value, ty),
            None => Ok(value.clone()),
        };
        self.frame.locals[local.index()] = Some(self.changed(&old, ty, &path, &change)?);
        Ok(Value::Unit)
    }

    /// `whole`, with a change to what the indices lead to.
    fn changed(
        &mut self,
        whole: &Value,
        ty: Type,
        path: &[Int],
        change: &dyn Fn(&mut Self, &Value, Type) -> Flow<Value>,
    ) -> Flow<Value> {
        let Some((index, rest)) = path.split_first() else { return change(self, whole, ty) };
        match ty.kind() {
            TypeKind::Tuple(types) => {
                let (mut fields, at) = (whole.fields().to_vec(), index.bounds().0.as_usize());
                fields[at] = self.changed(&fields[at], types[at], rest, change)?;
                Ok(Value::Tuple(fields.into()))
            }
            &TypeKind::List(item) => self.at_index(whole, index, |reader, values, at| {
                let mut values = values.to_vec();
                values[at] = reader.changed(&values[at], item, rest, change)?;
                Ok(Value::list(values))
            }),
            _ => Err(Halt::unreadable("a change to a map")),
        }
    }
}

/// `None` if no position gets through.
pub(super) fn reached(flow: Flow<Value>) -> Flow<Option<Value>> {
    match flow {
        Err(Halt::Unreached) => Ok(None),
        flow => flow.map(Some),
    }
}
