//! The outcomes of all sums of some heaps at once, exactly.
//!
//! A sum is a vector of counts, one for each heap, and a set of sums is a nest of ultimately periodic
//! sequences: by the count of the last heap, sets of sums of the others. Each sequence is solved until
//! its state recurs, so what is found needs no further proof.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::game::multiset;
use crate::engine::game::multiset::Multiset;
use crate::engine::store::interner::Interner;

/// The results that one solution may store. An infinite quotient ends here.
const MOST_STEPS: usize = 1 << 23;
const LONGEST_SEQUENCE: usize = 1 << 10;
const LOOK_UP_COST: u64 = 30;
const STEP_COST: u64 = 200;

/// The number of a set of sums. Equal sets have equal numbers.
pub type Set = u32;
const NONE: Set = 0;
const ALL: Set = 1;

type Items = SmallVec<[Set; 8]>;

/// By the count of the heap numbered `level - 1`; from `start` on, the items repeat.
struct Sequence {
    start: usize,
    items: Items,
}

impl Sequence {
    fn place(&self, count: usize) -> usize {
        if count < self.items.len() { count } else { self.start + (count - self.start) % self.period() }
    }

    fn at(&self, count: usize) -> Set {
        self.items[self.place(count)]
    }

    fn period(&self) -> usize {
        self.items.len() - self.start
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Union(Set, Set),
    Shift(Set, u32),
    Reaching(Set, u32),
    Solve(Set, u32),
}

pub struct Automaton<'a> {
    /// The options of each heap, as sums of earlier ones.
    heaps: &'a [Vec<Multiset>],
    /// A level, a start and the items. A sequence that is constant is replaced by its item.
    sets: Interner,
    steps: HashMap<Step, Set>,
}

impl Automaton<'_> {
    pub fn new(heaps: &[Vec<Multiset>]) -> Result<Automaton<'_>> {
        let mut sets = Interner::default();
        [NONE, ALL].into_iter().try_for_each(|set| sets.intern(&[0, set.into()]).map(drop))?;
        Ok(Automaton { heaps, sets, steps: HashMap::new() })
    }

    /// The sums that the player to move loses under misère play.
    pub fn lost_sums(&mut self) -> Result<Set> {
        let top = self.heaps.len() as u32;
        let empty_sum =
            (1..=top).try_fold(ALL, |zeros, level| self.set(level, 1, Items::from_slice(&[zeros, NONE])))?;
        self.solve(top, empty_sum)
    }

    pub fn has_empty_sum(&self, mut set: Set) -> bool {
        while set > ALL {
            set = self.sets.get(set.into())[2] as Set;
        }
        set == ALL
    }

    /// The sums that are in `set` once this heap is added to them.
    pub fn shift(&mut self, set: Set, heap: u32) -> Result<Set> {
        let level = self.level(set);
        if level <= heap {
            return Ok(set);
        }
        self.once(Step::Shift(set, heap), |this| {
            let Sequence { start, mut items } = this.sequence(level, set);
            if level == heap + 1 {
                items.push(items[start]);
                items.remove(0);
            } else {
                items
                    .iter_mut()
                    .try_for_each(|item| this.shift(*item, heap).map(|shifted| *item = shifted))?;
            }
            this.set(level, start, items)
        })
    }

    /// The lost sums of the first `level` heaps, if those in `won` are won by a move in a later heap.
    fn solve(&mut self, level: u32, won: Set) -> Result<Set> {
        if won == ALL || level == 0 {
            return Ok(ALL - won);
        }
        self.once(Step::Solve(won, level), |this| {
            let won = this.sequence(level, won);
            let mut lost = Items::new();
            loop {
                let (count, place) = (lost.len(), won.place(lost.len()));
                let by_this_heap = lost.last().map_or(Ok(NONE), |&fewer| this.reaching(fewer, level - 1))?;
                let all_won = this.union(won.items[place], by_this_heap)?;
                let next = this.solve(level - 1, all_won)?;
                if let Some(start) =
                    (0..count).find(|&earlier| lost[earlier] == next && won.place(earlier) == place)
                {
                    return this.set(level, start, lost);
                }
                limits::spend(count as u64)?;
                check(count < LONGEST_SEQUENCE)?;
                lost.push(next);
            }
        })
    }

    /// The sums from which, with this heap added, a move in it leads into `set`.
    fn reaching(&mut self, set: Set, heap: u32) -> Result<Set> {
        self.once(Step::Reaching(set, heap), |this| {
            let mut ends = Vec::new();
            for option in &this.heaps[heap as usize] {
                limits::spend(option.iter().map(|&term| multiset::count(term)).sum())?;
                let mut parts =
                    option.iter().rev().flat_map(|&term| (0..multiset::count(term)).map(move |_| term));
                ends.push(parts.try_fold(set, |set, term| this.shift(set, multiset::atom(term)))?);
            }
            ends.sort_unstable();
            ends.into_iter().try_fold(NONE, |all, set| this.union(all, set))
        })
    }

    fn union(&mut self, a: Set, b: Set) -> Result<Set> {
        let (a, b) = (a.min(b), a.max(b));
        if a <= ALL || a == b {
            return Ok(if a == NONE { b } else { a });
        }
        self.once(Step::Union(a, b), |this| {
            let level = this.level(a).max(this.level(b));
            let (a, b) = (this.sequence(level, a), this.sequence(level, b));
            let start = a.start.max(b.start);
            let period =
                (1..=b.period()).map(|times| times * a.period()).find(|length| length % b.period() == 0);
            let length = start + period.unwrap_or(0);
            check(length <= LONGEST_SEQUENCE)?;
            let items =
                (0..length).map(|count| this.union(a.at(count), b.at(count))).collect::<Result<_>>()?;
            this.set(level, start, items)
        })
    }

    #[inline]
    fn once(&mut self, step: Step, work: impl FnOnce(&mut Self) -> Result<Set>) -> Result<Set> {
        limits::spend(LOOK_UP_COST)?;
        if let Some(&set) = self.steps.get(&step) {
            return Ok(set);
        }
        limits::spend(STEP_COST)?;
        limits::check_depth()?;
        check(self.steps.len() < MOST_STEPS)?;
        let set = work(self)?;
        self.steps.insert(step, set);
        Ok(set)
    }

    fn level(&self, set: Set) -> u32 {
        self.sets.get(set.into())[0] as u32
    }

    fn sequence(&self, level: u32, set: Set) -> Sequence {
        match self.sets.get(set.into()) {
            [own, start, items @ ..] if *own == u64::from(level) => {
                Sequence { start: *start as usize, items: items.iter().map(|&item| item as Set).collect() }
            }
            _ => Sequence { start: 0, items: Items::from_slice(&[set]) },
        }
    }

    /// The set of a sequence, which is first given its least period and start.
    fn set(&mut self, level: u32, mut start: usize, mut items: Items) -> Result<Set> {
        limits::spend(8 * items.len() as u64)?;
        let cycle = &items[start..];
        let is_period = |&period: &usize| {
            cycle.len().is_multiple_of(period) && cycle[period..] == cycle[..cycle.len() - period]
        };
        items.truncate(start + (1..cycle.len()).find(is_period).unwrap_or(cycle.len()));
        while start > 0 && items.last() == Some(&items[start - 1]) {
            items.pop();
            start -= 1;
        }
        if let [constant] = items[..] {
            return Ok(constant);
        }
        let words = [level.into(), start as u64].into_iter().chain(items.into_iter().map(u64::from));
        Ok(self.sets.intern(&words.collect::<SmallVec<[u64; 10]>>())? as Set)
    }
}

pub fn check(is_within_limits: bool) -> Result<()> {
    if is_within_limits {
        Ok(())
    } else {
        Err(Error::limit("the misère quotient is infinite, or too large to find"))
    }
}
