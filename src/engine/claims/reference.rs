//! Values and game trees from the move rules alone, kept apart from the engine's memo.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use hashbrown::{Equivalent, HashMap, HashSet};

use crate::base::arithmetic::mex;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::options::{Options, Parts};
use crate::engine::game::{Component, Key, RulesetId};

/// The work of visiting a position, and of looking up a part of an option.
const POSITION_COST: u64 = 200;
const PART_COST: u64 = 12;

/// What a position is solved to if play from it need not end.
pub const ENDLESS: u64 = u64::MAX;

/// A measure of games that follows from the measures of their options and of their parts. That of the
/// game without moves is 0.
pub trait Measure: Default {
    fn of_options(&mut self, options: Vec<u64>) -> u64;

    /// The measure of `total` plus `count` copies of `part`.
    fn add(&mut self, total: u64, part: u64, count: u64) -> Result<u64>;
}

/// Memoised search by the definition.
#[derive(Default)]
pub struct Reference<M> {
    pub measure: M,
    memo: HashMap<Stored, Progress>,
    /// The positions solved since this was last emptied, each after its options.
    pub solved: Vec<(Component, u64)>,
    /// The rulesets in which the rules have failed, or have gone round a cycle.
    pub faulty: HashSet<RulesetId>,
}

#[derive(Clone, Copy)]
enum Progress {
    Open,
    Solved(u64),
    Failed,
}

impl<M: Measure> Reference<M> {
    pub fn solve(&mut self, engine: &mut Engine, position: &Component) -> Result<u64> {
        self.part(engine, position.ruleset.id, &position.key)
    }

    pub fn sum(&mut self, engine: &mut Engine, parts: Parts<'_>) -> Result<u64> {
        let mut total = 0;
        for part in parts {
            limits::spend(PART_COST + part.key.len() as u64)?;
            match self.part(engine, part.ruleset, part.key)? {
                ENDLESS => return Ok(ENDLESS),
                measure => total = self.measure.add(total, measure, part.count)?,
            }
        }
        Ok(total)
    }

    #[inline]
    fn part(&mut self, engine: &mut Engine, ruleset: RulesetId, key: &[u64]) -> Result<u64> {
        let result = match self.memo.get(&Sought(ruleset, key)) {
            Some(&Progress::Solved(measure)) => return Ok(measure),
            Some(Progress::Open) if engine.ruleset(ruleset).outline.loopy => return Ok(ENDLESS),
            Some(_) => Err(Error::new("the rules fail here")),
            None => self.visit(engine, Component::new(engine.ruleset(ruleset), key)),
        };
        if result.as_ref().is_err_and(|error| error.kind == ErrorKind::Script) {
            self.faulty.insert(ruleset);
        }
        result
    }

    fn visit(&mut self, engine: &mut Engine, position: Component) -> Result<u64> {
        limits::spend(POSITION_COST)?;
        limits::check_depth()?;
        let stored = || Stored(position.ruleset.id, position.key.clone());
        self.memo.insert(stored(), Progress::Open);
        let result = engine.with_buffer(|engine, options| self.combine_options(engine, &position, options));
        match &result {
            Ok(measure) => {
                self.memo.insert(stored(), Progress::Solved(*measure));
                self.solved.push((position, *measure));
            }
            Err(error) if error.kind == ErrorKind::Script => _ = self.memo.insert(stored(), Progress::Failed),
            Err(_) => _ = self.memo.remove(&stored()),
        }
        result
    }

    fn combine_options(
        &mut self,
        engine: &mut Engine,
        position: &Component,
        out: &mut Options,
    ) -> Result<u64> {
        plainly(engine, |engine| position.rules().options(engine, position, out))?;
        limits::spend(out.len as u64)?;
        let measures: Vec<u64> =
            out.iter_from(0).map(|option| self.sum(engine, option)).collect::<Result<_>>()?;
        Ok(if measures.contains(&ENDLESS) { ENDLESS } else { self.measure.of_options(measures) })
    }
}

/// Runs `work` with any question that it asks answered without claims.
pub fn plainly<T>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> T) -> T {
    let plain = std::mem::replace(&mut engine.settings.plain, true);
    let result = work(engine);
    engine.settings.plain = plain;
    result
}

#[derive(PartialEq, Eq)]
struct Stored(RulesetId, Key);

#[derive(Hash)]
struct Sought<'a>(RulesetId, &'a [u64]);

impl Hash for Stored {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Sought(self.0, &self.1).hash(state);
    }
}

impl Equivalent<Stored> for Sought<'_> {
    fn equivalent(&self, stored: &Stored) -> bool {
        self.0 == stored.0 && self.1 == stored.1.as_slice()
    }
}

/// Grundy values.
#[derive(Default)]
pub struct Values;

impl Measure for Values {
    fn of_options(&mut self, options: Vec<u64>) -> u64 {
        mex(options.into_iter())
    }

    fn add(&mut self, total: u64, part: u64, count: u64) -> Result<u64> {
        Ok(total ^ (part * (count & 1)))
    }
}

/// Game trees, each stored once as the set of its options. So two are equal if their indices are.
pub struct Trees {
    trees: Vec<Tree>,
    indices: HashMap<Rc<[u64]>, u64>,
    sums: HashMap<(u64, u64), u64>,
}

pub struct Tree {
    options: Rc<[u64]>,
    pub value: u64,
    pub misere_losing: bool,
}

impl Default for Trees {
    fn default() -> Trees {
        let mut trees = Trees { trees: Vec::new(), indices: HashMap::new(), sums: HashMap::new() };
        trees.of_options(Vec::new());
        trees
    }
}

impl Trees {
    pub fn get(&self, index: u64) -> &Tree {
        &self.trees[index as usize]
    }

    fn sum(&mut self, a: u64, b: u64) -> Result<u64> {
        let (a, b) = (a.min(b), a.max(b));
        limits::spend(PART_COST)?;
        if let Some(sum) = if a == 0 { Some(b) } else { self.sums.get(&(a, b)).copied() } {
            return Ok(sum);
        }
        limits::spend(POSITION_COST)?;
        limits::check_depth()?;
        let mut options = Vec::new();
        for (moved, other) in [(a, b), (b, a)] {
            for &option in Rc::clone(&self.get(moved).options).iter() {
                options.push(self.sum(option, other)?);
            }
        }
        let sum = self.of_options(options);
        self.sums.insert((a, b), sum);
        Ok(sum)
    }
}

impl Measure for Trees {
    fn of_options(&mut self, mut options: Vec<u64>) -> u64 {
        options.sort_unstable();
        options.dedup();
        if let Some(&index) = self.indices.get(options.as_slice()) {
            return index;
        }
        let value = mex(options.iter().map(|&option| self.get(option).value));
        let misere_losing =
            !options.is_empty() && options.iter().all(|&option| !self.get(option).misere_losing);
        let (options, index): (Rc<[u64]>, _) = (options.into(), self.trees.len() as u64);
        self.indices.insert(Rc::clone(&options), index);
        self.trees.push(Tree { options, value, misere_losing });
        index
    }

    fn add(&mut self, total: u64, part: u64, count: u64) -> Result<u64> {
        if part == 0 { Ok(total) } else { (0..count).try_fold(total, |total, _| self.sum(total, part)) }
    }
}
