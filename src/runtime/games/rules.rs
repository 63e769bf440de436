//! The engine's [`Rules`], for a game that a script declares.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use smallvec::SmallVec;

use super::natives::Listener;
use super::samples::Model;
use super::{Definition, Entry};
use crate::engine::heap::Recorder;
use crate::engine::{
    ClaimKind, Claimed, Component, Digest, Ending, Engine, Fingerprint, Focus, Options, Rules, Sampler,
    Table, Twin, Visit,
};
use crate::error::Result;
use crate::runtime::keys::GREATEST_NARROW;
use crate::runtime::{Value, Word};

/// How many bytes generated code copies from a key at once.
pub const COPIED_BYTES: usize = 32;

pub struct CompiledRules {
    pub definition: Rc<Definition>,
    pub constants: Vec<Value>,
}

impl CompiledRules {
    pub(super) fn new(definition: Rc<Definition>, constants: Vec<Value>) -> CompiledRules {
        CompiledRules { definition, constants }
    }

    /// The rules of a position, unless they are written in Rust.
    pub fn of(position: &Component) -> Option<&CompiledRules> {
        (position.rules() as &dyn Any).downcast_ref()
    }

    /// Every argument of a position of this ruleset, constants included.
    pub fn arguments(&self, mut key: &[u64]) -> Result<SmallVec<[Value; 4]>> {
        let Definition { game, constant, host, .. } = &*self.definition;
        let mut constants = self.constants.iter();
        let mut arguments = SmallVec::new();
        for (parameter, &constant) in game.parameters.iter().zip(constant) {
            arguments.push(match constant.then(|| constants.next()).flatten() {
                Some(constant) => constant.clone(),
                None => host.keys.unpack(parameter.ty, &mut key)?,
            });
        }
        Ok(arguments)
    }

    /// # Safety
    /// `target` must be what the entry takes.
    #[inline]
    pub(super) unsafe fn run<T>(
        &self,
        engine: &mut Engine,
        entry: Entry,
        position: &Component,
        target: &mut T,
        extent: u64,
    ) -> Result<Word> {
        let rest = [position.ruleset.id.0.into(), std::ptr::from_mut(target) as Word, extent];
        let mut words = SmallVec::<[Word; 8]>::new();
        let unpacked;
        if self.definition.outline.scalars.is_some() {
            let (mut constants, mut key) =
                (self.constants.iter().map(|value| value.view().word()), position.key.iter());
            for &constant in &self.definition.constant {
                words.push(if constant { constants.next() } else { key.next().copied() }.unwrap_or(0));
            }
        } else {
            unpacked = self.arguments(&position.key)?;
            words.extend(unpacked.iter().map(|argument| argument.view().word()));
        }
        rest.into_iter().for_each(|word| words.push(word));
        // SAFETY: these are the position's arguments, which live until this returns.
        unsafe { self.definition.call(engine, entry, &words) }
    }

    fn write(
        &self,
        engine: &mut Engine,
        entry: Entry,
        position: &Component,
        out: &mut Options,
    ) -> Result<()> {
        let (bytes, start) = self.narrow_list(position).unwrap_or_default();
        let address = bytes.get(start).map_or(0, |first| std::ptr::from_ref(first) as u64);
        // SAFETY: each entry passed here writes to an `Options`, and reads no further than the padding.
        unsafe { self.run(engine, entry, position, out, address) }.map(drop)
    }

    /// If the key's first object is a list with a byte for each item: a padded copy of the key, and the
    /// word at which the list starts.
    #[inline]
    fn narrow_list(&self, position: &Component) -> Option<(SmallVec<[u64; 16]>, usize)> {
        let start = self.definition.first_list?;
        let items =
            bytemuck::cast_slice::<u64, u8>(&position.key[start..]).iter().take_while(|&&byte| byte != 0);
        items.into_iter().all(|&byte| u64::from(byte) <= GREATEST_NARROW + 1).then(|| {
            let mut padded = SmallVec::from_slice(&position.key);
            padded.extend_from_slice(&[0; COPIED_BYTES / 8]);
            (padded, start)
        })
    }
}

impl Rules for CompiledRules {
    fn options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.write(engine, Entry::Options, position, out)
    }

    fn simplified_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        let entry =
            if position.outline().simplify.is_some() { Entry::SearchedOptions } else { Entry::Options };
        self.write(engine, entry, position, out)
    }

    fn unchecked_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.write(engine, Entry::SearchedOptions, position, out)
    }

    fn exists(&self, engine: &mut Engine, position: &Component) -> Result<bool> {
        // SAFETY: this entry has no target.
        Ok(unsafe { self.run(engine, Entry::Condition, position, &mut (), 0) }? != 0)
    }

    fn twin(&self) -> Option<Twin> {
        self.definition.twin(&self.constants)
    }

    fn fingerprint(&self) -> Result<Option<Fingerprint>> {
        self.definition.code()?.fingerprint(self.definition.id, &self.constants)
    }

    fn text_digest(&self) -> Option<Digest> {
        self.definition.code().ok()?.text_digest(self.definition.id)
    }

    fn simplify(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.write(engine, Entry::Simplify, position, out)
    }

    fn claim(&self, engine: &mut Engine, position: &Component, kind: ClaimKind) -> Result<Option<Claimed>> {
        let mut line = u64::MAX;
        // SAFETY: this entry sets a word.
        let result = unsafe { self.run(engine, Entry::Claim(kind), position, &mut line, 0) }? as i64;
        Ok((line != u64::MAX).then_some(Claimed { line: line as usize, result }))
    }

    fn ending(&self, engine: &mut Engine, position: &Component) -> Result<Ending> {
        let Some(outright) = &self.definition.game.outright else { return Ok(Ending::Open) };
        if outright.test.is_none() {
            return Ok(if outright.is_win { Ending::Over } else { Ending::Open });
        }
        // SAFETY: this entry has no target.
        let offers = unsafe { self.run(engine, Entry::OffersWin, position, &mut (), 0) }? != 0;
        Ok(if offers { Ending::Offered } else { Ending::Open })
    }

    fn sampler(&self, model: &Component) -> Result<Option<Rc<dyn Sampler>>> {
        Ok(Some(Rc::new(Model::new(&self.definition, self.arguments(&model.key)?.into_vec())?)))
    }

    fn moves(
        &self,
        engine: &mut Engine,
        position: &Component,
        focus: Option<&Focus>,
        visit: Visit,
    ) -> Result<()> {
        let mut listener = Listener { definition: &self.definition, focus, visit };
        // SAFETY: this entry takes a listener.
        unsafe { self.run(engine, Entry::Moves, position, &mut listener, 0) }.map(drop)
    }

    fn fill(&self, engine: &mut Engine, first: &Component, count: u64, table: &mut Table) -> Result<()> {
        let inside = |(last, extent): (&u64, &u64)| last + count <= *extent;
        assert!(
            count == 0
                || table.cells.index(&first.key).is_some()
                    && first.key.last().zip(table.cells.extents().last()).is_some_and(inside)
        );
        // SAFETY: the entry is the one for this table's width, and the cells are in the table.
        unsafe { self.run(engine, Entry::Fill(table.cells.width), first, table, count) }.map(drop)
    }

    fn sampled_options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        self.write(engine, Entry::SampledOptions, position, out)
    }

    fn record(&self, engine: &mut Engine, heap: &Component, recorder: &mut Recorder) -> Result<()> {
        let entry = Entry::Shape(self.definition.heap_parameter()?);
        // SAFETY: this entry takes a recorder.
        unsafe { self.run(engine, entry, heap, recorder, 0) }.map(drop)
    }

    fn write_name(&self, position: &Component, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.arguments(&position.key) {
            Ok(arguments) => write!(f, "{}", self.definition.name_with(arguments.iter())),
            // Only a limit stops unpacking, and the next poll reports it.
            Err(_) => write!(f, "{}(...)", self.definition.game.name),
        }
    }

    fn compare(&self, position: &Component, other: &Component) -> Ordering {
        let arguments = |position: &Component| CompiledRules::of(position)?.arguments(&position.key).ok();
        let packed = || (position.ruleset.id, &position.key).cmp(&(other.ruleset.id, &other.key));
        arguments(position).cmp(&arguments(other)).then_with(packed)
    }
}
