//! A game with `_` for some of its parameters.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{CompiledRules, Definition};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::guess::{Names, Parameter, Standing};
use crate::engine::{self, Component, Engine, RulesetId};
use crate::ir::types::Type;
use crate::runtime::{List, Opaque, Value, ValueRef};

pub struct Family {
    pub definition: Rc<Definition>,
    /// `None` for each free parameter.
    pub arguments: Vec<Option<Value>>,
}

impl Opaque for Family {}

impl Family {
    pub fn free_names(&self) -> impl Iterator<Item = &str> {
        self.named_arguments().filter(|(_, fixed)| fixed.is_none()).map(|(name, _)| name)
    }

    /// As in `Osho(2, n)`.
    pub fn with_names(&self) -> impl fmt::Display {
        let shown = |(name, fixed): (&str, Option<&Value>)| fixed.map_or(name.to_owned(), Value::to_string);
        self.definition.name_with(self.named_arguments().map(shown))
    }

    /// How claims spell its members, if they are to speak only of those of `asked`.
    pub fn names(&self, asked: &Family) -> Names {
        let game = &self.definition.game;
        let condition = |name: &str, value: &Value| match value.view().ty() {
            Type::BOOL if value.view().scalar() == 0 => format!("not {name}"),
            Type::BOOL => name.to_owned(),
            _ => format!("{name} == {value}"),
        };
        let parameters = game.parameters.iter().enumerate().map(|(index, parameter)| Parameter {
            name: parameter.name.clone(),
            free: self.arguments[index].is_none(),
            condition: asked.arguments[index].as_ref().map(|value| condition(&parameter.name, value)),
        });
        Names { game: game.name.clone(), parameters: parameters.collect() }
    }

    fn named_arguments(&self) -> impl Iterator<Item = (&str, Option<&Value>)> + Clone {
        let names = self.definition.game.parameters.iter().map(|parameter| parameter.name.as_str());
        names.zip(self.arguments.iter().map(Option::as_ref))
    }

    fn complete(&self, free: &[i64]) -> SmallVec<[Value; 4]> {
        let mut free = free.iter().map(|&n| Value::int(n));
        self.arguments.iter().filter_map(|fixed| fixed.clone().or_else(|| free.next())).collect()
    }
}

/// Finds the values of many members of a family.
pub struct Members<'a> {
    family: &'a Family,
    /// The free parameters are the whole key, so that a member which is known need not be built.
    are_keys: bool,
    ruleset: Option<RulesetId>,
}

impl Members<'_> {
    pub fn new(family: &Family) -> Members<'_> {
        let are_keys = family
            .arguments
            .iter()
            .zip(&family.definition.constant)
            .all(|(fixed, &constant)| fixed.is_some() == constant);
        Members { family, are_keys, ruleset: None }
    }

    /// Fills the table for all the pairs of two lists at once, if they are most of it.
    pub fn prepare_rows(&self, engine: &mut Engine, rows: &List, columns: &List) -> Result<()> {
        let greatest = |list: &List| {
            list.iter().next().into_iter().chain(list.iter().next_back()).map(ValueRef::scalar).max()
        };
        let Some((row, column)) = greatest(rows).zip(greatest(columns)).filter(|_| self.are_keys) else {
            return Ok(());
        };
        match engine::Family::try_member(self.family, engine, &[row, column])? {
            Some(corner) => {
                engine.announce(&corner, (rows.len() as u64).saturating_mul(columns.len() as u64));
                Ok(())
            }
            None => Ok(()),
        }
    }

    #[inline]
    pub fn value(&mut self, engine: &mut Engine, free: &[i64]) -> Result<Value> {
        limits::spend(4)?;
        if let Some(value) = self.ruleset.and_then(|ruleset| {
            engine.known_label(ruleset, bytemuck::cast_slice(free), engine::Quantity::VALUE)
        }) {
            return Ok(Value::int(value as i64));
        }
        let position = engine::Family::member(self.family, engine, free)?;
        self.ruleset = self.are_keys.then_some(position.ruleset.id);
        Ok(Value::int(engine.component_value(&position)? as i64))
    }
}

impl engine::Family for Family {
    fn member(&self, engine: &mut Engine, arguments: &[i64]) -> Result<Component> {
        self.definition.position(engine, &self.complete(arguments))
    }

    fn try_member(&self, engine: &mut Engine, arguments: &[i64]) -> Result<Option<Component>> {
        self.definition.try_position(engine, &self.complete(arguments))
    }

    fn proves_values(&self, engine: &mut Engine, formula: &dyn Fn(&str) -> String) -> Result<bool> {
        let names = self.names(self);
        let name = names.free().next().expect("a family has a free parameter");
        let conditions: String = names
            .parameters
            .iter()
            .flat_map(|it| &it.condition)
            .map(|condition| format!(" and {condition}"))
            .collect();
        let claim = format!("known value = {} if {name} >= 0{conditions}", formula(name));
        Ok(self.judge(engine, &claim, super::ASKED_WORK / 8)? == Standing::Proved)
    }

    fn arguments_of(&self, position: &Component) -> Result<Option<[i64; 2]>> {
        let rules =
            CompiledRules::of(position).filter(|rules| Rc::ptr_eq(&rules.definition, &self.definition));
        let Some(rules) = rules else { return Ok(None) };
        let (mut free, mut count) = ([0; 2], 0);
        for (argument, fixed) in rules.arguments(&position.key)?.iter().zip(&self.arguments) {
            match fixed {
                Some(fixed) if fixed != argument => return Ok(None),
                Some(_) => {}
                None => (free[count], count) = (argument.view().scalar(), count + 1),
            }
        }
        Ok(Some(free))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.arguments.iter().map(|fixed| fixed.as_ref().map_or("_".into(), Value::to_string));
        write!(f, "{}", self.definition.name_with(shown))
    }
}

impl Ord for Family {
    fn cmp(&self, other: &Family) -> Ordering {
        (self.definition.id, &self.arguments).cmp(&(other.definition.id, &other.arguments))
    }
}

impl PartialOrd for Family {
    fn partial_cmp(&self, other: &Family) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Family) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Family {}
