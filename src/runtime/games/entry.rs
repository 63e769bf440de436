//! The ways into a game's generated code. Each is compiled when it is first needed.

use crate::engine::table::Width;
use crate::engine::{ClaimKind, Digest, Engine, Fingerprint, Twin};
use crate::error::Result;
use crate::ir::GameId;
use crate::runtime::{Context, Host, Value, Word};

/// But for `Label` and `Data`, each takes the game's parameters, then the ruleset's id, then two words
/// called the target and the extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Gives whether `where` holds.
    Condition,
    /// Gives whether a move wins at once. Only for a game where one may.
    OffersWin,
    /// Writes to the target, an [`Options`](crate::engine::Options). The extent is the address of the bytes of
    /// the position's first list, if it has one byte for each item, or else 0.
    Options,
    /// The same, for only a few calls.
    SampledOptions,
    /// Applies `simplify` if the game has one, and otherwise leaves out its `where`.
    SearchedOptions,
    Simplify,
    /// Offers each move to the target, a [`Listener`](super::natives::Listener).
    Moves,
    /// Gives the claim's result and sets the target, a word, to its line; or leaves the target alone.
    Claim(ClaimKind),
    /// Fills as many cells of the target, a [`Table`](crate::engine::Table), as the extent says.
    Fill(Width),
    /// Describes the moves of every heap to the target, a [`Recorder`](crate::engine::heap::Recorder). The
    /// heap is the parameter with this index.
    Shape(usize),
    /// Takes what the rule's nth `move` captured, and gives its label.
    Label(u32),
    Data(u32),
}

impl Entry {
    /// How many entries have a [slot](Entry::slot).
    pub const SLOTS: usize = 13;

    /// A small number for each entry that is called often.
    #[inline]
    pub fn slot(self) -> Option<usize> {
        Some(match self {
            Entry::Condition => 0,
            Entry::Options => 1,
            Entry::SearchedOptions => 2,
            Entry::Simplify => 3,
            Entry::Moves => 4,
            Entry::Claim(kind) => 5 + kind as usize,
            Entry::Fill(width) => 8 + width as usize,
            Entry::OffersWin | Entry::SampledOptions | Entry::Shape(_) | Entry::Label(_) | Entry::Data(_) => {
                return None;
            }
        })
    }
}

/// Whatever compiles games.
pub trait Code {
    fn twin(&self, game: GameId, constants: &[Value]) -> Option<Twin>;

    fn fingerprint(&self, game: GameId, constants: &[Value]) -> Result<Option<Fingerprint>>;

    fn text_digest(&self, game: GameId) -> Option<Digest>;

    /// The result stays valid as long as `self` lives.
    fn entry(&self, game: GameId, entry: Entry) -> Result<EntryPoint>;

    fn survey(&self, game: GameId) -> super::Survey;
}

/// Generated code that takes its arguments from memory.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct EntryPoint(pub unsafe extern "C" fn(&mut Context, *const Word) -> Word);

impl EntryPoint {
    /// # Safety
    /// The code must still be mapped, and `arguments` must be live values of the types that it takes.
    #[inline]
    pub unsafe fn call(self, engine: &mut Engine, host: &Host, arguments: &[Word]) -> Result<Word> {
        let mut context = Context::new(engine, host);
        // SAFETY: as above.
        let returned = unsafe { (self.0)(&mut context, arguments.as_ptr()) };
        context.finish(returned)
    }
}
