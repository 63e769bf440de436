//! Conway's genus: the misère values of G, G + *2, G + *2 + *2 and so on.

use std::fmt;

use super::Wanted;
use super::search::Value;
use super::tame::Tame;
use crate::base::arithmetic::mex;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::options::Part;
use crate::engine::game::{Asked, Component, Options, Sum};
use crate::engine::solve::fold::{Fold, Kind};

/// The value under normal play, and then the misère values up to the two that alternate for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Genus(Vec<u64>);

impl Engine {
    pub fn genus(&mut self, sum: &Sum) -> Result<Genus> {
        sum.refuse_outright_wins("the genus")?;
        self.audit(sum, Asked::Genus)?;
        let parts = self.queried_parts(sum)?;
        let genus = self.misere_answer(&parts, Wanted::Genus)?;
        Ok(Genus(self.theory.misere.genera.get(genus).to_vec()))
    }

    pub(super) fn tame_genus(&mut self, tame: Tame) -> Result<u64> {
        self.number_genus(vec![tame.value, tame.misere_value(), tame.value ^ 2, tame.value])
    }

    /// `genus` must end in the two values that alternate for ever.
    pub(super) fn number_genus(&mut self, mut genus: Vec<u64>) -> Result<u64> {
        while genus.len() > 3 && genus[genus.len() - 1] == genus[genus.len() - 3] {
            genus.pop();
        }
        self.theory.misere.genera.intern(&genus)
    }
}

impl fmt::Display for Genus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, value)| {
            f.write_str(if index == 1 { "^" } else { "" })?;
            if *value > 9 { write!(f, "[{value}]") } else { write!(f, "{value}") }
        })
    }
}

/// Labels a position with the number of its genus.
pub(super) struct Genera;

impl Fold for Genera {
    fn kind(&self) -> Kind {
        Kind::Genus
    }

    fn shortcut(&mut self, engine: &mut Engine, part: Part<'_>) -> Result<Option<u64>> {
        engine.tame_part(part).map(|tame| engine.tame_genus(tame)).transpose()
    }

    fn expand(&mut self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        Value.expand(engine, position, out)
    }

    fn combine(&mut self, engine: &mut Engine, labels: &mut [u64], _: &Options, _: usize) -> Result<u64> {
        let genera = &engine.theory.misere.genera;
        labels.sort_unstable();
        let options: Vec<&[u64]> = labels.chunk_by(u64::eq).map(|equal| genera.get(equal[0])).collect();
        let entry = |genus: &[u64], index: usize| match index.checked_sub(genus.len()) {
            None => genus[index],
            Some(beyond) => genus[genus.len() - 2 + beyond % 2],
        };
        let longest = options.iter().map(|genus| genus.len()).max().unwrap_or(0).max(3);
        let (mut genus, mut reached) = (Vec::<u64>::new(), Vec::new());
        // Once the options alternate, so does the genus from its first repeat.
        while genus.len() <= longest || genus[genus.len() - 1] != genus[genus.len() - 3] {
            limits::spend(8 + options.len() as u64)?;
            reached.clear();
            reached.extend(options.iter().map(|option| entry(option, genus.len())));
            match genus[..] {
                [_] if options.is_empty() => reached.push(0),
                // One *2 moves to *0 or to *1, and adding *1 flips the lowest bit of a misère value.
                [_, .., fewer] => reached.extend([fewer, fewer ^ 1]),
                _ => {}
            }
            genus.push(mex(reached.iter().copied()));
        }
        engine.number_genus(genus)
    }
}
