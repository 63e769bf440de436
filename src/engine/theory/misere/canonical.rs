//! Canonical forms: the one simplest game tree that equals a position in every misère sum.

use hashbrown::HashMap;

use super::forms::simplifies_to;
use super::search::Value;
use super::tame::Traits;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{Component, Options, Sum};
use crate::engine::solve::fold::{Fold, Kind};
use crate::engine::store::interner::Interner;

#[derive(Default)]
pub struct Canonical {
    /// The options of each form, ascending. They come before it.
    forms: Interner,
    traits: Vec<Traits>,
    lost: Vec<bool>,
}

impl Engine {
    /// The canonical form as text, which is the same for two positions exactly when they are equal.
    pub fn canonical_form(&mut self, sum: &Sum) -> Result<String> {
        let form = self.canonical(sum)?;
        self.theory.misere.canonical.describe(form)
    }

    /// Whether every position of the canonical form has the genus of a position of Nim.
    pub fn is_tame(&mut self, sum: &Sum) -> Result<bool> {
        sum.refuse_outright_wins("misère play")?;
        let parts = self.queried_parts(sum)?;
        if self.tame_sum(&parts)?.is_some() {
            return Ok(true);
        }
        let form = self.canonical(sum)?;
        Ok(self.theory.misere.canonical.traits[form as usize].tame.is_some())
    }

    fn canonical(&mut self, sum: &Sum) -> Result<u64> {
        sum.refuse_outright_wins("misère play")?;
        let parts = self.queried_parts(sum)?;
        let position = self.misere_position(&parts)?;
        self.fold(&mut Simplify, &position)
    }
}

/// Labels a position with its canonical form.
struct Simplify;

impl Fold for Simplify {
    fn kind(&self) -> Kind {
        Kind::Canonical
    }

    fn expand(&mut self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        Value.expand(engine, position, out)
    }

    fn combine(&mut self, engine: &mut Engine, labels: &mut [u64], _: &Options, _: usize) -> Result<u64> {
        labels.sort_unstable();
        let options: Vec<u64> = labels.chunk_by(u64::eq).map(|equal| equal[0]).collect();
        engine.theory.misere.canonical.simplest(&options)
    }
}

impl Canonical {
    fn simplest(&mut self, options: &[u64]) -> Result<u64> {
        let has_lost_option = options.iter().any(|&option| self.lost[option as usize]);
        let traits =
            Traits::of(&options.iter().map(|&option| self.traits[option as usize]).collect::<Vec<_>>());
        // If some option reverses, the last does.
        for &candidate in options.last().map_or(&[][..], |&last| self.forms.get(last)) {
            limits::spend(8)?;
            if self.traits[candidate as usize].value == traits.value
                && simplifies_to(options, candidate, |form| self.forms.get(form).iter().copied())
                && (has_lost_option || !self.forms.get(candidate).is_empty())
            {
                return Ok(candidate);
            }
        }
        let form = self.forms.intern(options)?;
        self.traits.resize(self.forms.len(), traits);
        self.lost.resize(self.forms.len(), !options.is_empty() && !has_lost_option);
        Ok(form)
    }

    /// Sets in braces, with a name for each set that occurs twice: `{a, {a, *1}} where a = {*2}`.
    fn describe(&self, root: u64) -> Result<String> {
        let mut uses: HashMap<u64, u32> = HashMap::from([(root, 1)]);
        let mut reached = vec![root];
        while let Some(form) = reached.pop() {
            limits::spend(16 * self.forms.get(form).len() as u64)?;
            for &option in self.forms.get(form) {
                let uses = uses.entry(option).or_insert(0);
                reached.extend((*uses == 0).then_some(option));
                *uses += 1;
            }
        }
        let order = self.in_order(uses.keys().copied().collect());
        let shared = order.iter().filter(|&&form| uses[&form] > 1 && !self.traits[form as usize].is_nim);
        let shared: Vec<u64> = shared.copied().collect();
        let names = shared.iter().enumerate().map(|(index, &form)| (form, super::letter(index))).collect();
        let mut writer = Writer {
            canonical: self,
            names,
            ranks: order.into_iter().zip(0..).collect(),
            text: String::new(),
        };
        writer.write(root)?;
        for (index, &form) in shared.iter().enumerate() {
            writer.text +=
                &format!("{} {} = ", if index == 0 { " where" } else { "," }, super::letter(index));
            writer.write_options(form)?;
        }
        Ok(writer.text)
    }

    /// Sorts forms by their trees alone, and not by when they were met. Their options must be among them.
    fn in_order(&self, mut forms: Vec<u64>) -> Vec<u64> {
        forms.sort_unstable();
        let mut heights = HashMap::new();
        for &form in &forms {
            let height = self.forms.get(form).iter().map(|option| heights[option] + 1).max();
            heights.insert(form, height.unwrap_or(0u64));
        }
        forms.sort_by_key(|form| heights[form]);
        let mut ranks = HashMap::new();
        for level in forms.chunk_by_mut(|a, b| heights[a] == heights[b]) {
            level.sort_by_cached_key(|&form| {
                let mut options: Vec<usize> =
                    self.forms.get(form).iter().map(|option| ranks[option]).collect();
                options.sort_unstable();
                options
            });
            ranks.extend(level.iter().copied().zip(ranks.len()..));
        }
        forms
    }
}

struct Writer<'a> {
    canonical: &'a Canonical,
    names: HashMap<u64, String>,
    ranks: HashMap<u64, usize>,
    text: String,
}

impl Writer<'_> {
    fn write(&mut self, form: u64) -> Result<()> {
        let traits = self.canonical.traits[form as usize];
        match self.names.get(&form) {
            Some(name) => self.text += name,
            None if traits.is_nim => self.text += &format!("*{}", traits.value),
            None => self.write_options(form)?,
        }
        Ok(())
    }

    fn write_options(&mut self, form: u64) -> Result<()> {
        limits::check_depth()?;
        let mut options = self.canonical.forms.get(form).to_vec();
        options.sort_by_key(|option| self.ranks[option]);
        for (index, option) in options.into_iter().enumerate() {
            self.text += if index == 0 { "{" } else { ", " };
            self.write(option)?;
        }
        self.text.push('}');
        Ok(())
    }
}
