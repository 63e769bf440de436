//! What generated code calls to ask about a position whose cell it has not found, and to say what it will ask.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

use super::natives::typed;
use super::{Definition, Game};
use crate::analysis::{FIRST_LOOP, Intervals, Loop, Part, Rule, Term, Terms};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::{Border, Region};
use crate::engine::store::table::{Cells, View};
use crate::engine::{Announcement, Engine, Quantity, RulesetId};
use crate::ir::library::Native;
use crate::runtime::{Boxed, Call, Word, native};

// A request is twice the index of a quantity, plus 1 if it comes from a rule that is filling a table.
pub const LABEL_OF_KEY: Native = native!(label_of_key(@call, window, ruleset, request, words));
pub const LABEL_OF_POSITION: Native = native!(label_of_position(@call, definition, words, request));
// These two are for a rule that is filling a table.
pub const OPTION_LABEL: Native = native!(option_label(@call, ruleset, quantity, key, len));
pub const OPTION_VALUE: Native = native!(option_value(@call, game));
pub const ANNOUNCE: Native = native!(announce(announcer, constants));

/// A loop with fewer questions than this is no reason for a table.
const LEAST_QUESTIONS: u64 = 64;

pub const RULESET_WORDS: usize = 4;

/// The cells that generated code reads for one quantity of a game. They may be those of a table that has since moved
/// on: they are still right, and a cell that is empty leads here.
#[derive(Default)]
#[repr(C)]
pub struct Window {
    pub view: Cell<View>,
    /// The constants of the table's ruleset if they are a few scalars, and otherwise its id. The rest are 0.
    pub ruleset: Cell<[Word; RULESET_WORDS]>,
    held: RefCell<Option<Cells>>,
    /// The sum of the numbers that were last asked about, and how many in a row have been next to the one before.
    scan: Cell<(u64, u32)>,
}

impl Window {
    pub fn close(&self) {
        if self.held.take().is_some() {
            self.view.take();
        }
    }
}

fn answer(engine: &mut Engine, ruleset: RulesetId, key: &[u64], request: i64) -> Result<i64> {
    let quantity = Quantity::ALL[request as usize / 2];
    let label = if request % 2 == 1 {
        engine.option_label(ruleset, key, quantity)
    } else {
        engine.label_of_key(ruleset, key, quantity)
    };
    Ok(label? as i64)
}

fn label_of_key(
    call: Call,
    window: NonNull<Window>,
    ruleset: i64,
    request: i64,
    words: NonNull<Word>,
) -> Result<i64> {
    let ruleset = RulesetId(ruleset as u32);
    let len = call.engine.ruleset(ruleset).outline.scalars.unwrap_or(0);
    // SAFETY: the window is part of a definition. Generated code wrote the ruleset's words, and one for each scalar.
    let (window, words) =
        unsafe { (window.as_ref(), std::slice::from_raw_parts(words.as_ptr(), RULESET_WORDS + len)) };
    let (&constants, key) = words.split_first_chunk().expect("it has that many");
    let label = answer(call.engine, ruleset, key, request)?;
    let (place, (last, count)) =
        (key.iter().fold(0, |sum: u64, &word| sum.wrapping_add(word)), window.scan.get());
    window.scan.set((place, if place.abs_diff(last) == 1 { count.saturating_add(1) } else { 0 }));
    if let Some((view, cells)) =
        call.engine.view(ruleset, key, Quantity::ALL[request as usize / 2], window.scan.get().1 >= 3)?
    {
        window.view.set(view);
        window.ruleset.set(constants);
        window.held.replace(Some(cells));
    }
    Ok(label)
}

fn label_of_position(call: Call, definition: &Definition, words: NonNull<Word>, request: i64) -> Result<i64> {
    let arguments = typed(definition, words);
    let (ruleset, key) =
        (definition.ruleset(call.engine, &arguments, call.asker)?, definition.key(&arguments)?);
    answer(call.engine, ruleset, &key, request)
}

fn option_label(call: Call, ruleset: i64, quantity: i64, key: NonNull<Word>, len: i64) -> Result<i64> {
    // SAFETY: generated code wrote this many words.
    let key = unsafe { std::slice::from_raw_parts(key.as_ptr(), len as usize) };
    Ok(call.engine.option_label(RulesetId(ruleset as u32), key, Quantity::ALL[quantity as usize])? as i64)
}

fn option_value(call: Call, game: &Boxed<Game>) -> Result<i64> {
    game.summand()?.copies().try_fold(0, |total, copies| {
        let value =
            call.engine.option_label(copies.component.ruleset.id, &copies.component.key, Quantity::VALUE)?;
        Ok(total ^ (value * (copies.count & 1)) as i64)
    })
}

/// The questions of one loop in a script. In place of a ruleset, each has the address of its game's definition.
pub struct Announcer {
    questions: Rule,
    constants: usize,
    /// How many times in a row the loop has turned out to be short.
    short: Cell<u64>,
}

impl Announcer {
    pub fn new(questions: Rule, constants: usize) -> Option<Announcer> {
        let has_loop = questions.moves.iter().any(|question| !question.loops.is_empty());
        has_loop.then_some(Announcer { questions, constants, short: Cell::new(0) })
    }
}

/// Where one axis is counted from or up to another.
fn border(terms: &mut Terms, loops: &[Loop], axes: &[Term]) -> Option<Border> {
    let pairs = (0..axes.len()).flat_map(|lesser| (0..axes.len()).map(move |greater| (lesser, greater)));
    pairs.filter(|(lesser, greater)| lesser != greater).find_map(|(lesser, greater)| {
        let gap = terms.subtract(axes[greater], axes[lesser]);
        let depth = (0..loops.len()).rfind(|depth| terms.mentions(gap, FIRST_LOOP + depth))?;
        let end =
            if terms.slope(gap, FIRST_LOOP + depth)? > 0 { loops[depth].first } else { loops[depth].last };
        let counter = terms.variable(FIRST_LOOP + depth);
        let least = terms.substitute(gap, &mut [(counter, end)].into_iter().collect());
        let gap = terms.as_number(least).filter(|_| terms.variables(end) != 0)?;
        Some(Border { lesser, greater, gap: gap.min(0) })
    })
}

fn announce(announcer: NonNull<Announcer>, constants: NonNull<i64>) -> Result<()> {
    // SAFETY: the announcer lives as long as the code, which wrote a word for each constant.
    let (announcer, constants) = unsafe {
        (announcer.as_ref(), std::slice::from_raw_parts(constants.as_ptr(), announcer.as_ref().constants))
    };
    // A short loop that is run again and again is looked at less and less often.
    let short = announcer.short.replace(announcer.short.get() + 1);
    if short > 4 && !short.is_power_of_two() {
        return Ok(());
    }
    limits::spend(2000)?;
    let (mut rule, mut intervals) = (announcer.questions.bound(constants, Vec::new()), Intervals::default());
    let mut announced: Vec<(&Definition, Announcement)> = Vec::new();
    for question in &rule.moves {
        intervals.enter(&rule.terms, &question.loops);
        let turns = (FIRST_LOOP..FIRST_LOOP + question.loops.len()).map(|variable| {
            let counter = rule.terms.variable(variable);
            intervals.of(&rule.terms, counter).size()
        });
        let count = turns.fold(1, u64::saturating_mul);
        for part in question.parts.iter().flatten().filter(|_| count >= LEAST_QUESTIONS) {
            let Part::Position { ruleset, axes } = part else { continue };
            // SAFETY: the constant is the address of a definition, which the compiler keeps as long as the code.
            let definition = unsafe {
                &*(rule.terms.as_number(*ruleset).expect("the rule is bound") as *const Definition)
            };
            let region = Region(axes.iter().map(|&axis| intervals.of(&rule.terms, axis)).collect());
            let axis = axes
                .iter()
                .rposition(|&axis| rule.terms.mentions(axis, FIRST_LOOP + question.loops.len() - 1));
            let border = border(&mut rule.terms, &question.loops, axes);
            match announced.iter_mut().find(|known| std::ptr::eq(known.0, definition)) {
                Some((_, known)) => {
                    (known.region, known.count) = (known.region.union(&region), known.count.max(count));
                    known.border.take_if(|known| Some(*known) != border);
                }
                None => announced.push((definition, Announcement { region, count, axis, border })),
            }
        }
    }
    for (definition, announcement) in announced {
        announcer.short.set(if announcement.count >= 64 * LEAST_QUESTIONS {
            0
        } else {
            announcer.short.get()
        });
        definition.outline.announced.replace(Some(Rc::new(announcement)));
    }
    Ok(())
}
