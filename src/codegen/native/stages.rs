//! A game's rule at each stage of its compilation, as text.

use super::Compiler;
use super::module::{Effort, Passing};
use crate::base::error::Result;
use crate::engine::{Accumulator, Quantity};
use crate::ir::GameId;
use crate::runtime::games::Entry;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Stage {
    /// The checker's tree
    Checked,
    /// The normal form, or why there is none
    Normal,
    /// The routine that fills a table of values, or else the one that lists options
    Lowered,
    /// The same routine in the processor's instructions
    Machine,
}

impl Compiler {
    pub fn stage(&self, game: GameId, stage: Stage) -> Result<String> {
        let values = Accumulator {
            quantity: Quantity::VALUE,
            width: 1,
            has_marks: false,
            is_plain: true,
            descends: false,
        };
        let entry = match self.definition(game).outline.axes {
            Some(_) => Entry::Fill(values),
            None => Entry::Options { searched: false, watched: false },
        };
        let routine = || self.lower(|unit| unit.entry(game, entry, None));
        Ok(match stage {
            Stage::Checked => format!("{}\n", self.program.borrow().game(game).rules.expr),
            Stage::Normal => {
                let form = self.lower(|unit| unit.normal_form(game));
                form.map_or_else(|obstacle| format!("{obstacle}\n"), |form| form.rule.to_string())
            }
            Stage::Lowered => format!("{}\n", routine().expr),
            Stage::Machine => {
                let (routine, mut module) = (routine(), self.module(Effort::Full)?);
                self.compile_functions_called_by(&routine, Effort::Full)?;
                module.listing = Some(String::new());
                let id = module.declare(&routine, Passing::InMemory)?;
                module.define(self, id, &routine, Passing::InMemory, &Default::default())?;
                module.listing.take().unwrap_or_default()
            }
        })
    }
}
