//! The one trait through which the engine sees a game.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::atomic::{self, AtomicU64};

use super::heap::Recorder;
use super::table::Axis;
use super::{Accumulator, Announcement, Fill, RulesetId, Stop};
use super::{Component, Digest, Ending, Engine, Fingerprint, Focus, Options, Ruleset, Sampler, Split, Sum};
use crate::analysis::Rule;
use crate::error::{Error, Result};
use crate::source::Span;
use std::cell::RefCell;

/// The moves of one ruleset. Only [`Rules::options`] is required: the other methods serve what the
/// ruleset's [`Outline`] declares, or do something faster than the default.
///
/// Every method must give the same result each time. It may ask `engine` questions.
pub trait Rules: Any {
    /// Writes the options of `position`, in the order of the rule.
    fn options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()>;

    /// As `options`, but it may apply the game's own `simplify` to a part and mark it so.
    fn simplified_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.options(engine, position, out)
    }

    /// As `options`, but it need not check that those of the same game exist.
    fn unchecked_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.options(engine, position, out)
    }

    /// As `options`, if [`Rules::split`] can simplify them. Their keys need be fit only for that.
    fn options_to_split(&self, _: &mut Engine, _position: &Component, _out: &mut Options) -> Result<bool> {
        Ok(false)
    }

    /// Simplifies the first `count` of these keys of one word, whose others are 0, into parts of the same
    /// ruleset. Equal parts may cancel. False if it cannot.
    fn split(&self, _keys: &[u64; Split::BATCH], _count: usize, _parts: &mut Split) -> bool {
        false
    }

    fn exists(&self, _: &mut Engine, _position: &Component) -> Result<bool> {
        Ok(true)
    }

    /// A copy of these rules for another thread, with the same keys.
    fn twin(&self) -> Option<Twin> {
        None
    }

    /// What names this ruleset in a cache. Without it, nothing of it is saved.
    fn fingerprint(&self) -> Result<Option<Fingerprint>> {
        Ok(None)
    }

    /// A digest of the game and all that it reaches, whatever its constants.
    fn text_digest(&self) -> Option<Digest> {
        None
    }

    /// Writes one option: a sum that has the same game tree as `position`.
    fn simplify(&self, _: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        out.push_part(position, 1)?;
        out.end_option()
    }

    /// What the first `known` line of this kind whose condition holds says of `position`.
    fn claim(&self, _: &mut Engine, _position: &Component, _: ClaimKind) -> Result<Option<Claimed>> {
        Ok(None)
    }

    /// Whether a move from `position` wins at once, or has just done so. If so it has no options to search,
    /// and is no other position's option: only [`Rules::moves`] leads to it.
    fn ending(&self, _: &mut Engine, _position: &Component) -> Result<Ending> {
        Ok(Ending::Open)
    }

    /// What makes positions like `model`, on which to test claims. Without it, only `model` is tested.
    fn sampler(&self, _model: &Component) -> Result<Option<Rc<dyn Sampler>>> {
        Ok(None)
    }

    /// Visits the moves as the user wrote them. With a `focus`, it may leave out those far from it.
    fn moves(
        &self,
        engine: &mut Engine,
        position: &Component,
        _focus: Option<&Focus>,
        visit: Visit,
    ) -> Result<()> {
        for to in engine.options(position)? {
            if visit(engine, Offer { to, note: None })?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Fills `count` cells of a table along its last axis. It is called only if the outline has axes.
    fn fill(&self, _: &mut Engine, _: RulesetId, _: Accumulator, _: &mut Fill, _count: u64) -> Result<Stop> {
        Ok(Stop::Stuck)
    }

    /// The moves of all its positions at once. The inner error says what stands in the way.
    fn normal_form(&self, _: &mut Engine, _: RulesetId) -> Result<Result<Rc<Rule>>> {
        Ok(Err(not_heaps()))
    }

    /// As `options`, for a caller that needs only a few, so that starting quickly matters most.
    fn sampled_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.options(engine, position, out)
    }

    /// Tells `recorder` the moves of all heaps of the kind of `heap`. An error is the obstacle.
    fn record(&self, _: &mut Engine, _heap: &Component, _recorder: &mut Recorder) -> Result<()> {
        Err(not_heaps())
    }

    fn write_name(&self, position: &Component, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<String> = position.key.iter().map(u64::to_string).collect();
        write!(f, "{}({})", position.outline().name, words.join(", "))
    }

    /// Orders two positions of the same game, perhaps of different rulesets.
    fn compare(&self, position: &Component, other: &Component) -> Ordering {
        (position.ruleset.id, &position.key).cmp(&(other.ruleset.id, &other.key))
    }
}

fn not_heaps() -> Error {
    Error::new("the rules do not describe themselves")
}

/// Adds a ruleset to another thread's engine, and runs the given work while it is valid.
pub type Twin = Box<
    dyn FnOnce(&mut Engine, &mut dyn FnMut(&mut Engine, &Rc<Ruleset>) -> Result<()>) -> Result<()> + Send,
>;

/// How to tell from a key roughly how much play is left.
#[derive(Clone, Copy, Debug)]
pub enum Measure {
    Numbers,
    /// The bits that are set, but for this many low ones of a key of one word.
    Bits(u32),
    Bytes,
}

impl Measure {
    #[inline]
    pub fn of(self, key: &[u64]) -> u64 {
        match (self, key) {
            (Measure::Numbers, _) => {
                key.iter().fold(0, |sum, &word| sum.saturating_add((word as i64).unsigned_abs()))
            }
            (Measure::Bits(skipped), [word]) => (word >> skipped).count_ones().into(),
            (Measure::Bits(_), _) => key.iter().map(|word| u64::from(word.count_ones())).sum(),
            (Measure::Bytes, _) => key.iter().flat_map(|word| word.to_le_bytes()).map(u64::from).sum(),
        }
    }
}

pub type Visit<'a> = &'a mut dyn FnMut(&mut Engine, Offer) -> Result<ControlFlow<()>>;

/// One move of a component.
pub struct Offer {
    pub to: Sum,
    /// What the rules want back when someone looks at the move's label or data.
    pub note: Option<Rc<dyn Any>>,
}

/// What is known of a game from its text alone. All its rulesets share it.
#[derive(Clone, Debug)]
pub struct Outline {
    pub name: String,
    /// Tells apart games of the same name.
    pub serial: u64,
    pub span: Option<Span>,
    pub loopy: bool,
    /// It is loopy, or may move to a game that is.
    pub may_loop: bool,
    /// Play may reach a move that wins at once: see [`Rules::ending`].
    pub may_win_outright: bool,
    /// The `known` lines, in order.
    pub claims: Vec<(ClaimKind, Span)>,
    pub simplify: Option<Span>,
    /// Its answers may rest on claims that have to be tested: any but the library's.
    pub is_doubted: bool,
    /// A key is this many Ints, Bools or Chars, one word each.
    pub scalars: Option<usize>,
    /// A key is one list of scalars: a byte above 0 for each small item, then zeros to the end of a word.
    pub is_list: bool,
    pub measure: Measure,
    /// It implements [`Rules::unchecked_options`] and [`Rules::exists`], and has nothing to simplify.
    pub defers_condition: bool,
    /// A table can hold its positions, whose keys have a word for each of these.
    pub axes: Option<Vec<Axis>>,
    /// What a script has last said that it will ask.
    pub announced: RefCell<Option<Rc<Announcement>>>,
    /// No move leaves more than one component, here or in any game that play reaches.
    pub moves_singly: bool,
    /// The words of a key that [`Rules::record`] can take as the size of a heap, or else why there is none.
    pub heap_axes: Result<Vec<usize>>,
    /// A key is one count, and there is exactly one move to each smaller count.
    pub is_nim: bool,
    /// Its rules or claims may ask questions.
    pub asks: bool,
    /// [`Rules::simplified_options`] leaves nothing for the engine to simplify.
    pub simplifies_options: bool,
    /// Positions may fall apart into several components.
    pub splits: bool,
    /// Where the games are declared on whose other rulesets its answers may rest. `None` for any game.
    pub mentions: Option<Vec<Span>>,
}

impl Outline {
    /// A game that is not loopy, and of which nothing else is known.
    pub fn new(name: &str) -> Outline {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Outline {
            name: name.to_owned(),
            serial: SERIALS.fetch_add(1, atomic::Ordering::Relaxed),
            span: None,
            loopy: false,
            may_loop: false,
            may_win_outright: false,
            claims: Vec::new(),
            simplify: None,
            is_doubted: false,
            scalars: None,
            is_list: false,
            measure: Measure::Numbers,
            defers_condition: false,
            axes: None,
            announced: RefCell::default(),
            moves_singly: false,
            heap_axes: Err(not_heaps()),
            is_nim: false,
            asks: true,
            simplifies_options: false,
            splits: true,
            mentions: None,
        }
    }

    /// No claim, shape or table can spare a search of it.
    #[inline]
    pub fn is_only_searched(&self) -> bool {
        self.claims.is_empty() && self.axes.is_none() && self.heap_axes.is_err() && !self.is_nim
    }

    #[inline]
    pub fn has_claim(&self, kind: ClaimKind) -> bool {
        self.claims.iter().any(|claim| claim.0 == kind)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClaimKind {
    Value,
    Losing,
    MisereLosing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claimed {
    /// An index into [`Outline::claims`].
    pub line: usize,
    /// The value, or 1 for losing and 0 for not.
    pub result: i64,
}

/// A game with one or two Int parameters left free.
pub trait Family: fmt::Display {
    /// The position with these arguments. An error if there is none.
    fn member(&self, engine: &mut Engine, arguments: &[i64]) -> Result<Component>;

    /// As `member`, but `None` if the position does not exist.
    fn try_member(&self, engine: &mut Engine, arguments: &[i64]) -> Result<Option<Component>>;

    /// The free arguments of `position`, the second 0 if there is only one. `None` if it is not a member.
    fn arguments_of(&self, position: &Component) -> Result<Option<[i64; 2]>>;
}
