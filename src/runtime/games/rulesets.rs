//! Finding a game's ruleset by its constants, and freeing the rulesets that a script has moved on from.
//!
//! A script may ask again with equal constants at any time, so none is known to be finished with. Freeing one
//! loses only results, which are found again if they are wanted.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::{Rc, Weak};

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::{CompiledRules, Definition};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::{Engine, Key, RulesetId};
use crate::runtime::{Value, ValueRef};

/// Copies of constants are recognised by address until they hold this many words between them.
const MOST_ALIASED_WORDS: usize = 1 << 20;
/// Unless memory is short, a game keeps its first few rulesets, and the session keeps its newest.
const FIRST_KEPT: u64 = 8;
const NEWEST_KEPT: u32 = 16;
/// That does not hold for one whose table is large and mostly empty.
const MOST_WASTED_CELLS: u64 = 1 << 19;
/// And a process that is smaller than this keeps all.
const SMALL_PROCESS: u64 = limits::warm_up(24 << 20);
/// The least work between two collections, and what each ruleset that they visit adds to it.
const INTERVAL: u64 = limits::warm_up(1 << 18);
const WORK_PER_VISIT: u64 = 64;
const WORK_PER_RULESET: u64 = 256;
/// A game remembers up to this many of the rulesets that it has freed.
const MOST_REMEMBERED: usize = 1 << 18;

/// Where a ruleset is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    /// A script's own code, with no question under way. Nothing holds a ruleset by its id alone.
    Script,
    /// Anything that may be part of a question.
    Question,
}

/// The rulesets of one game.
#[derive(Default)]
pub(super) struct Rulesets {
    by_contents: HashMap<Key, Entry>,
    /// By the words of the constants, so that passing the same large list again costs nothing. The
    /// values are held so that their objects can be neither changed nor replaced.
    by_address: HashMap<Key, (RulesetId, Vec<Value>)>,
    aliased_words: usize,
    pub latest: Option<(Key, RulesetId)>,
    made: u64,
    /// By a hash of their constants, how the freed rulesets are to be kept if they are wanted again.
    freed: HashMap<u64, Keep>,
}

struct Entry {
    id: RulesetId,
    keep: Keep,
}

/// A ruleset that is freed and wanted again moves down this list, so that none is solved over and over.
#[derive(Clone, Copy)]
enum Keep {
    WhileNew,
    UntilMemoryIsShort,
    UntilMemoryIsShortAgain,
    Always,
}

impl Keep {
    fn next(self) -> Keep {
        match self {
            Keep::WhileNew | Keep::UntilMemoryIsShort => Keep::UntilMemoryIsShortAgain,
            Keep::UntilMemoryIsShortAgain | Keep::Always => Keep::Always,
        }
    }
}

/// Decides when a session's rulesets are freed.
#[derive(Default)]
pub struct Collector {
    /// The games that have constants. Generated code keeps the id of any other game's one ruleset.
    games: Vec<Weak<Definition>>,
    /// The amount of work spent at the last look, and the work until the next.
    looked: u64,
    pause: u64,
}

impl Definition {
    pub(super) fn find_ruleset(
        &self,
        engine: &mut Engine,
        constants: &[ValueRef],
        asker: Asker,
    ) -> Result<RulesetId> {
        let words: Key = constants.iter().map(|constant| constant.word()).collect();
        let aliased = self.rulesets.borrow().by_address.get(&words).map(|alias| alias.0);
        let id = aliased.map_or_else(|| self.ruleset_by_contents(engine, constants, &words, asker), Ok)?;
        self.rulesets.borrow_mut().latest = Some((words, id));
        Ok(id)
    }

    fn ruleset_by_contents(
        &self,
        engine: &mut Engine,
        constants: &[ValueRef],
        words: &Key,
        asker: Asker,
    ) -> Result<RulesetId> {
        let mut contents = Key::new();
        constants.iter().try_for_each(|&constant| self.host.keys.pack(constant, &mut contents))?;
        let found = self.rulesets.borrow().by_contents.get(&contents).map(|entry| entry.id);
        limits::spend(if found.is_none() { WORK_PER_RULESET } else { 0 })?;
        if found.is_none() && asker == Asker::Script {
            self.host.collector.borrow_mut().collect_if_due(engine)?;
        }
        let values = || constants.iter().map(|constant| constant.to_value()).collect::<Vec<_>>();
        let rulesets = &mut *self.rulesets.borrow_mut();
        if found.is_some() {
            rulesets.aliased_words += contents.len() + 8;
        }
        if rulesets.aliased_words > MOST_ALIASED_WORDS {
            rulesets.by_address.clear();
            rulesets.aliased_words = 0;
        }
        let id = found.unwrap_or_else(|| {
            if rulesets.made == 0 && !constants.is_empty() {
                self.host.collector.borrow_mut().games.push(Rc::downgrade(&self.shared()));
            }
            let rules = CompiledRules::new(self.shared(), values());
            rulesets.add(contents, engine.add_ruleset(Rc::clone(&self.outline), Box::new(rules)).id)
        });
        if constants.iter().any(|constant| constant.ty().is_counted()) {
            rulesets.by_address.insert(words.clone(), (id, values()));
        }
        Ok(id)
    }
}

impl Rulesets {
    fn add(&mut self, contents: Key, id: RulesetId) -> RulesetId {
        self.made += 1;
        let at_first = if self.made <= FIRST_KEPT { Keep::UntilMemoryIsShort } else { Keep::WhileNew };
        let keep = self.freed.remove(&hash(&contents)).unwrap_or(at_first);
        self.by_contents.insert(contents, Entry { id, keep });
        id
    }

    /// Forgets those that the engine has freed.
    fn follow(&mut self, engine: &Engine) {
        if self.freed.len() > MOST_REMEMBERED {
            self.freed.clear();
        }
        let freed = self.by_contents.extract_if(|_, entry| !engine.has_ruleset(entry.id));
        self.freed.extend(freed.map(|(contents, entry)| (hash(&contents), entry.keep.next())));
        self.by_address.retain(|_, alias| engine.has_ruleset(alias.0));
        self.latest.take_if(|latest| !engine.has_ruleset(latest.1));
    }
}

fn hash(contents: &Key) -> u64 {
    FixedState::default().hash_one(contents)
}

impl Collector {
    fn collect_if_due(&mut self, engine: &mut Engine) -> Result<()> {
        if limits::spent().abs_diff(self.looked) < INTERVAL + self.pause {
            return Ok(());
        }
        self.looked = limits::spent();
        let (in_use, next) = (limits::memory_in_use(), engine.next_ruleset().0);
        let is_short = limits::memory_left() < in_use;
        if in_use < SMALL_PROCESS && !is_short {
            return Ok(());
        }
        let games: Vec<Rc<Definition>> = self.games.iter().filter_map(Weak::upgrade).collect();
        let is_wasteful = |entry: &Entry| engine.wasted_cells(entry.id) >= MOST_WASTED_CELLS;
        let is_idle = |entry: &&Entry| match entry.keep {
            Keep::WhileNew => {
                is_short || next - entry.id.0 > if is_wasteful(entry) { 1 } else { NEWEST_KEPT }
            }
            Keep::UntilMemoryIsShort => is_short || next - entry.id.0 > 1 && is_wasteful(entry),
            Keep::UntilMemoryIsShortAgain => is_short,
            Keep::Always => false,
        };
        let mut idle = Vec::new();
        for game in &games {
            idle.extend(game.rulesets.borrow().by_contents.values().filter(is_idle).map(|entry| entry.id));
        }
        if !idle.is_empty() {
            engine.free_rulesets(&idle, is_short)?;
            games.iter().for_each(|game| game.rulesets.borrow_mut().follow(engine));
        }
        let left: usize = games.iter().map(|game| game.rulesets.borrow().by_contents.len()).sum();
        self.pause = WORK_PER_VISIT * left as u64 + u64::from(next);
        Ok(())
    }
}

/// A constant may be a Game whose ruleset has another as a constant, and so on for millions. They are dropped
/// in turn, since a recursion would overflow the stack.
impl Drop for CompiledRules {
    fn drop(&mut self) {
        thread_local!(static WAITING: RefCell<Option<Vec<Value>>> = const { RefCell::new(None) });
        // On a thread that is ending, they are dropped in the ordinary way.
        _ = WAITING.try_with(|waiting| {
            let is_outermost = waiting.borrow().is_none();
            waiting.borrow_mut().get_or_insert_default().append(&mut self.constants);
            if is_outermost {
                std::iter::from_fn(|| waiting.borrow_mut().as_mut()?.pop()).for_each(drop);
                waiting.take();
            }
        });
    }
}
