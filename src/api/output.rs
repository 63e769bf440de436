//! What a script gives out, as data that outlives its session.

use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Outcome;
use crate::ir::types::{Type, TypeKind};
use crate::report::verdict::{self, Worth};
use crate::runtime::{Grid, List, Map, Set, ValueRef, display};

/// One thing that a script gives out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// A line of text from `print`, `table`, `explain` or the like, without its ending.
    Line(String),
    /// The value of an expression at the top level, unless it is a `Game`.
    Value {
        /// The value itself.
        value: Value,
        /// Its type, as a script would write it.
        type_name: String,
    },
    /// What is found of a `Game` at the top level.
    Verdict(Box<Verdict>),
}

/// A value of the language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// An `Int`.
    Int(i64),
    /// A `Bool`.
    Bool(bool),
    /// A `Char`.
    Char(char),
    /// A `Str`.
    Str(String),
    /// Any other list.
    List(Vec<Value>),
    /// The fields of a tuple.
    Tuple(Vec<Value>),
    /// The members of a `Set`, ascending.
    Set(Vec<i64>),
    /// The cells of a `Grid` as `(row, column)`, row by row.
    Grid(Vec<(i64, i64)>),
    /// The entries of a map, in the order of their keys.
    Map(Vec<(Value, Value)>),
    /// A `Game`, a `Move` or a library record such as a period, as it prints.
    Other(String),
}

/// Who wins a position, and whatever else about it was within easy reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The sum, as it would be typed.
    pub position: String,
    /// Whether the last player to move loses.
    pub misere: bool,
    /// For the player to move.
    pub outcome: Outcome,
    /// The Grundy value. `None` if it is infinite, or takes much more work than the outcome.
    pub value: Option<u64>,
    /// The first few different components of a sum of several, under normal play.
    pub components: Vec<Component>,
    /// `None` unless the position is won and a move was found cheaply.
    pub winning_move: Option<WinningMove>,
    /// A sentence for each claim or proof that the answer rests on.
    pub grounds: Vec<String>,
    /// The whole verdict as the `grundy` command prints it.
    pub text: String,
}

/// All the copies of one component of a sum.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// One copy, as it would be typed.
    pub position: String,
    /// How many copies the sum has.
    pub count: u64,
    /// The value of one copy, on the same terms as [`Verdict::value`].
    pub value: Option<u64>,
}

/// A move that leaves the opponent losing. The fields are those of the language's `Move`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WinningMove {
    /// Which component moves, from 0.
    pub index: u64,
    /// The text after the move's `as`.
    pub label: String,
    /// The component that moves.
    pub from: String,
    /// What it becomes.
    pub to: String,
    /// The whole sum afterwards.
    pub result: String,
}

impl Value {
    pub(super) fn new(value: ValueRef) -> Result<Value> {
        limits::check_depth()?;
        Ok(match value.ty().kind() {
            TypeKind::Int => Value::Int(value.scalar()),
            TypeKind::Bool => Value::Bool(value.scalar() != 0),
            TypeKind::Char => Value::Char(display::letter(value)),
            TypeKind::List(Type::CHAR) => Value::Str(value.get::<List>().text()),
            TypeKind::List(_) => Value::List(Value::each(value.get::<List>().iter())?),
            TypeKind::Unit | TypeKind::Tuple(_) => Value::Tuple(Value::each(value.fields())?),
            TypeKind::Set => Value::Set(value.get::<Set>().iter().collect()),
            TypeKind::Grid => {
                let grid = value.get::<Grid>();
                limits::reserve(grid.len() as u64 * size_of::<(i64, i64)>() as u64)?;
                Value::Grid(grid.iter().collect())
            }
            _ if let Some(map) = value.downcast::<Map>() => {
                let keys: Vec<_> = map.ordered()?.map(|entry| entry.key()).collect::<Result<_>>()?;
                let keys = Value::each(keys.iter().map(|key| key.view()))?;
                let values = Value::each(map.ordered()?.map(|entry| entry.value()))?;
                Value::Map(keys.into_iter().zip(values).collect())
            }
            _ => {
                let mut text = String::new();
                display::bare(value, &mut text)?;
                Value::Other(text)
            }
        })
    }

    fn each<'a>(values: impl ExactSizeIterator<Item = ValueRef<'a>>) -> Result<Vec<Value>> {
        limits::reserve((values.len() as u64).saturating_mul(size_of::<Value>() as u64))?;
        values.map(Value::new).collect()
    }
}

impl Verdict {
    pub(super) fn new(verdict: &verdict::Verdict) -> Verdict {
        let finite = |worth: &Worth| if let &Worth::Finite(value) = worth { Some(value) } else { None };
        let components = verdict.terms.iter().map(|term| Component {
            position: term.component.to_string(),
            count: term.count,
            value: finite(&term.value),
        });
        Verdict {
            position: verdict.sum.to_string(),
            misere: verdict.misere,
            outcome: verdict.outcome,
            value: finite(&verdict.value),
            components: components.collect(),
            winning_move: verdict.winning_move.as_ref().map(|found| WinningMove {
                index: found.made.index,
                label: found.label.clone(),
                from: found.made.from.to_string(),
                to: found.made.to.to_string(),
                result: found.result.to_string(),
            }),
            grounds: verdict.grounds.iter().map(ToString::to_string).collect(),
            text: verdict.to_string(),
        }
    }
}
