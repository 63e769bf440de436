//! Maps, which keep their keys in order.

use std::collections::BTreeMap;
use std::fmt;

use super::{Boxed, Opaque, Value, ValueRef, display};
use crate::error::{Error, Result};
use crate::limits;

/// Ordered as the list of its entries.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Map(pub BTreeMap<Value, Value>);

impl Opaque for Map {}

impl Map {
    pub fn get(&self, key: ValueRef) -> Result<Option<&Value>> {
        self.spend_on_search()?;
        limits::comparing(|| self.0.get(&key.to_value()))
    }

    /// Changes the entries at one key; they are copied first if they are shared.
    pub fn edit<T>(map: &mut Boxed<Map>, change: impl FnOnce(&mut BTreeMap<Value, Value>) -> T) -> Result<T> {
        map.spend_on_search()?;
        if map.is_shared() {
            limits::reserve((map.0.len() * 3 * size_of::<Value>()) as u64)?;
        }
        let entries = &mut map.make_mut()?.0;
        limits::comparing(|| change(entries))
    }

    #[cold]
    pub fn missing(key: ValueRef) -> Error {
        Error::new(format!("the map has no key {}", display::brief(key)))
            .hint("test with `key in m`, or give a default with `get(m, key, default)`")
    }

    fn spend_on_search(&self) -> Result<()> {
        limits::spend(8 * u64::from((self.0.len() + 2).ilog2()) + 1)
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("[:]");
        }
        let entries = self.0.iter().map(|(key, value)| fmt::from_fn(move |f| write!(f, "{key}: {value}")));
        display::sequence(f, "[", entries, "]")
    }
}
