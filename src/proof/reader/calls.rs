//! Calls. A function is written out where it is called, unless it recurses with ever more cases. Then its results are
//! found as a least fixed point.

use crate::ir::{Body, FunctionId, Local};
use std::rc::Rc;

use super::control::reached;
use super::{Reader, Value};
use crate::ir::types::Type;
use crate::proof::Shape;
use crate::proof::halt::{Flow, Halt};
use crate::proof::sets::{Bdd, Int, Space, Track};

/// A recursion on arguments that depend on the position goes this deep at most.
const DEEPEST: usize = 300;
/// A recursion is written out while its arguments have at most this many cases.
const MOST_CASES: usize = 4;

/// What is known so far of a function's results.
pub struct Summary {
    key: Key,
    /// One for each argument that varies, and then one for the result.
    tracks: Vec<Track>,
    results: Bdd,
    /// The arguments that some call passes.
    wanted: Bdd,
    /// How many sweeps were under way when it began.
    sweeps: usize,
}

/// A function, and those of its arguments that do not vary.
type Key = (FunctionId, Vec<Option<Shape>>);

impl Reader<'_> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Flow<Value> {
        if !self.functions.contains_key(&id) {
            self.functions.insert(id, Rc::new(self.counted(&self.world.function(id).body)));
        }
        let body = Rc::clone(&self.functions[&id]);
        let key = (id, arguments.iter().map(Value::as_fixed).collect::<Vec<_>>());
        if key.1.iter().all(Option::is_some) {
            return self.run(&body, arguments);
        }
        if self.calls.len() > DEEPEST {
            return Err(Halt::unreadable("a recursion that may go deep"));
        }
        let varying = arguments.iter().zip(&key.1).filter(|pair| pair.1.is_none()).map(|pair| pair.0);
        let is_scalar = |value: &Value| matches!(value, Value::Int(_) | Value::Bool(_));
        let fits_tracks = varying.clone().all(is_scalar) && [Type::INT, Type::BOOL].contains(&body.expr.ty);
        let numbers: Vec<Int> = varying.filter(|_| fits_tracks).map(Value::int).collect();
        if let Some(index) = self.summaries.iter().position(|summary| summary.key == key) {
            return self.recall(index, &numbers, body.expr.ty);
        }
        let grows = self.calls.contains(&id) && numbers.iter().any(|n| n.cases().len() > MOST_CASES);
        self.calls.push(id);
        let value = if grows { self.summarise(key, &body, &numbers) } else { self.run(&body, arguments) };
        self.calls.pop();
        value
    }

    /// Passes the numbers in new tracks, and gives those with one more for the result.
    fn pass(&mut self, numbers: &[Int]) -> Flow<Vec<Track>> {
        let mut tracks = Vec::new();
        for n in numbers {
            let track = Track::Signed(self.space.new_column()?);
            let spelling = self.space.spelling(track, n)?;
            self.space.path &= spelling;
            tracks.push(track);
        }
        tracks.push(Track::Signed(self.space.new_column()?));
        Ok(tracks)
    }

    /// The part of the path that concerns the tracks of the arguments.
    fn passed(&self, tracks: &[Track]) -> Bdd {
        self.space
            .path
            .exists(!tracks[..tracks.len() - 1].iter().fold(0, |columns, track| columns | track.mask()))
    }

    fn held(&mut self, track: Track, ty: Type) -> Flow<Value> {
        let n = self.space.int(track);
        Ok(if ty == Type::BOOL { Value::Bool(self.space.equal(&n, &Int::of(1))?) } else { Value::Int(n) })
    }

    fn summarise(&mut self, key: Key, body: &Body, numbers: &[Int]) -> Flow<Value> {
        let tracks = self.pass(numbers)?;
        let (path, free, result) = (self.space.path, self.space.free, tracks[numbers.len()]);
        let mut open = tracks.iter();
        let argument = |(fixed, local): (&Option<Shape>, &Local)| match fixed {
            Some(fixed) => Value::fixed(fixed),
            None => self.held(*open.next().expect("each has a track"), local.ty),
        };
        let arguments = key.1.iter().zip(&body.scope.locals).map(argument).collect::<Flow<Vec<_>>>()?;
        let (index, wanted) = (self.summaries.len(), self.passed(&tracks));
        self.summaries.push(Summary { key, tracks, results: Bdd::NONE, wanted, sweeps: self.sweeps.len() });
        for _ in 0..DEEPEST {
            let Summary { results, wanted, .. } = self.summaries[index];
            if !wanted.meets(!results.exists(result.mask())) {
                self.summaries.pop();
                self.space.path = path & results;
                return self.held(result, body.expr.ty);
            }
            self.space.path = wanted;
            if let Some(value) = reached(self.run(body, &arguments))? {
                let gives = self.space.spelling(result, &value.int())?;
                self.summaries[index].results |= self.space.path.and_exists(gives, Space::columns_from(free));
            }
            self.space.free = free;
            if (self.summaries[index].results, self.summaries[index].wanted) == (results, wanted) {
                break;
            }
        }
        Err(Halt::unreadable("a recursion that may go deep"))
    }

    /// A call of a function that is being summarised. Only the points whose result is known so far go on.
    fn recall(&mut self, index: usize, numbers: &[Int], ty: Type) -> Flow<Value> {
        // A sweep would take a turn whose result is not known yet for one that gives nothing.
        let Summary { tracks, sweeps, .. } = &self.summaries[index];
        if numbers.len() + 1 != tracks.len() || *sweeps != self.sweeps.len() {
            return Err(Halt::unreadable("this recursion"));
        }
        let tracks = self.pass(numbers)?;
        let passed = self.passed(&tracks);
        let summary = &mut self.summaries[index];
        let pairs = || summary.tracks.iter().zip(&tracks).map(|(own, here)| (own.column(), here.column()));
        self.space.path &= summary.results.renamed(pairs());
        summary.wanted |= passed.renamed(pairs().map(|(own, here)| (here, own)));
        if self.space.path.is_empty() { Err(Halt::Unreached) } else { self.held(tracks[numbers.len()], ty) }
    }
}
