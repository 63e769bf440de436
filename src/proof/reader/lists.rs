//! Ranges, indices, slices and membership.

use crate::proof::sets::{Bdd, Big, Int, Space};
use std::rc::Rc;

use super::value::Range;
use super::{Item, Reader, Value};
use crate::base::limits;
use crate::ir::types::TypeKind;
use crate::ir::{self, Comparison, Expr};
use crate::proof::halt::{Flow, Halt};

/// A range that a loop must take one item at a time has at most this many, unless it is the same at every position.
const LONGEST_VARYING: i128 = 130;
const LONGEST_FIXED: i128 = 1 << 16;
const ITEM_WORK: u64 = 20;

pub type Run<'r, 'a> = &'r mut dyn FnMut(&mut Reader<'a>, &[Value]) -> Flow<Value>;

impl<'a> Reader<'a> {
    pub(super) fn range(&mut self, range: &ir::Range) -> Flow<Value> {
        let (start, end) = (self.eval_int(&range.start)?, self.eval_int(&range.end)?);
        let step = range.step.as_ref().map_or(Ok(Int::of(1)), |step| self.eval_int(step))?;
        self.for_values(&step, "a range whose step varies", |reader, step| {
            reader.require(Bdd::of(step != 0), "the step of this range is 0")?;
            let end = if range.inclusive {
                end.clone()
            } else {
                reader.space.subtract(&end, &Int::of(step.signum()))?
            };
            Ok(Value::Range(Rc::new(Range { start: start.clone(), end, step })))
        })
    }

    /// The items of a list, none of which stands for many.
    pub(super) fn written_out(&mut self, list: &Value) -> Flow<Rc<[Item]>> {
        let too_long = || Halt::unreadable("a long list, item by item");
        let Value::Range(range) = list else {
            return Some(self.space.items(list)?)
                .filter(|items| items.iter().all(|item| item.loops == 0))
                .ok_or_else(too_long);
        };
        let last = self.space.last_index(range)?;
        let longest = if last.as_constant().is_some() { LONGEST_FIXED } else { LONGEST_VARYING };
        if self.space.less(&Int::of(longest), &last)?.meets(self.space.path) {
            return Err(too_long());
        }
        let mut items = Vec::new();
        for index in 0..=longest {
            let guard = self.space.at_most(&Int::of(index), &last)?;
            if !self.space.path.meets(guard) {
                break;
            }
            items.push(Item::guarded(
                guard,
                Value::Int(self.space.add(&range.start, &Int::of(range.step * index))?),
            ));
        }
        Ok(items.into())
    }

    /// Runs `run` for each choice of the items that the list has.
    pub(super) fn with_values(&mut self, list: &Value, run: Run<'_, 'a>) -> Flow<Value> {
        let items = self.written_out(list)?;
        self.with_more_values(&items, Vec::new(), run)
    }

    fn with_more_values(&mut self, items: &[Item], mut values: Vec<Value>, run: Run<'_, 'a>) -> Flow<Value> {
        limits::spend(ITEM_WORK * (1 + items.len() + values.len()) as u64)?;
        limits::check_depth()?;
        let plain = items.iter().take_while(|item| item.is_plain()).count();
        values.extend(items[..plain].iter().map(|item| item.value.clone()));
        let Some((item, rest)) = items[plain..].split_first() else { return run(self, &values) };
        self.branch(vec![(item.guard, Some(&item.value)), (!item.guard, None)], |reader, value| {
            reader.with_more_values(rest, values.iter().chain(value).cloned().collect(), run)
        })
    }

    /// Runs `run` for each place in the list that the index may mean.
    pub(super) fn at_index(
        &mut self,
        list: &Value,
        index: &Int,
        run: impl Fn(&mut Self, &[Value], usize) -> Flow<Value>,
    ) -> Flow<Value> {
        self.with_values(list, &mut |reader, values| {
            let places = reader.places(index, values.len(), "this index is out of range")?;
            reader.branch(places, |reader, at| run(reader, values, at))
        })
    }

    /// The values of a number that must be one of the first `count`.
    fn places(&mut self, index: &Int, count: usize, problem: &str) -> Flow<Vec<(Bdd, usize)>> {
        let is_inside = self.space.between(index, Big::ZERO, Big::from(count as u64) - 1)?;
        self.require(is_inside, problem)?;
        let places = self.space.values(index, usize::MAX)?.unwrap_or_default();
        Ok(places.into_iter().map(|(guard, at)| (guard, at.as_usize())).collect())
    }

    pub(super) fn item_at(&mut self, list: &Value, index: &Int) -> Flow<Value> {
        self.with_values(list, &mut |reader, values| {
            let places = reader.places(index, values.len(), "this index is out of range")?;
            reader
                .space
                .merged(&places.into_iter().map(|(guard, at)| (guard, &values[at])).collect::<Vec<_>>())
        })
    }

    pub(super) fn look_up(&mut self, map: &Value, key: &Value) -> Flow<Value> {
        self.with_values(map, &mut |reader, entries| {
            let cases =
                entries.iter().map(|entry| Ok((reader.equal(&entry.fields()[0], key)?, &entry.fields()[1])));
            let cases = cases.collect::<Flow<Vec<_>>>()?;
            reader.require(Bdd::any(cases.iter().map(|case| case.0)), "this key is not in the map")?;
            reader.branch(cases, |_, value| Ok(value.clone()))
        })
    }

    pub(super) fn slice(&mut self, slice: &ir::Slice) -> Flow<Value> {
        const PROBLEM: &str = "this slice is out of range";
        let list = self.eval(&slice.list)?;
        let start = slice.start.as_ref().map_or(Ok(Int::of(0)), |start| self.eval_int(start))?;
        let end = slice.end.as_ref().map(|end| self.eval_int(end)).transpose()?;
        let end = end.map(|end| self.space.add(&end, &Int::of(slice.inclusive))).transpose()?;
        self.with_values(&list, &mut |reader, values| {
            let end = end.clone().unwrap_or_else(|| Int::of(values.len() as u64));
            let end = Int::choose(reader.space.less(&end, &start)?, &start, &end);
            let starts = reader.places(&start, values.len() + 1, PROBLEM)?;
            reader.branch(starts, |reader, start| {
                let ends = reader.places(&end, values.len() + 1, PROBLEM)?;
                reader.branch(ends, |_, end| {
                    Ok(Value::list(values.get(start..end).unwrap_or_default().to_vec()))
                })
            })
        })
    }

    pub(super) fn contains(&mut self, item: &Expr, collection: &Expr) -> Flow<Value> {
        let (sought, list) = (self.eval(item)?, self.eval(collection)?);
        let is_map = matches!(collection.ty.kind(), TypeKind::Map(..));
        let found = self.exists(&list, |reader, value| {
            reader.compare(
                Comparison::Equal,
                if is_map { &value.fields()[0] } else { value },
                &sought,
                item.ty,
            )
        });
        found.map(Value::Bool)
    }

    /// Where some item passes a test.
    pub(super) fn exists(
        &mut self,
        list: &Value,
        test: impl Fn(&mut Self, &Value) -> Flow<Bdd>,
    ) -> Flow<Bdd> {
        let mut found = Bdd::NONE;
        for item in self.space.items(list)?.iter() {
            limits::spend(ITEM_WORK)?;
            let free = self.space.free;
            let passes = |reader: &mut Self| {
                let truth = test(reader, &item.value)?;
                reader.space.path &= truth;
                Ok(Value::Unit)
            };
            let passing = self.sweep(item, passes)?;
            found |= passing.exists(item.bound() | Space::columns_from(free));
            self.space.free = free;
        }
        Ok(match found {
            found if found == self.space.path => Bdd::ALL,
            found => found,
        })
    }
}
