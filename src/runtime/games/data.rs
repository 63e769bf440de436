//! A ruleset's constants as the plain words that its rule's [normal form](crate::analysis) reads.

use crate::analysis::Rule;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::ir::types::{Type, TypeKind};
use crate::runtime::{List, Set, ValueRef};

/// The numbers of a list that is searched with `in` may be this far apart.
const WIDEST_MEMBERSHIP: i64 = 1 << 22;
/// A rule with more data than this mostly reads it, which its own machine code does without a copy.
const MOST_WORDS: usize = 1 << 18;

/// A game's rule, before its constants are known.
pub struct NormalForm {
    pub rule: Rule,
    /// The type of the tuple of constants, and for each whether it is wanted as a table of its members.
    pub constants: Type,
    pub is_membership: Vec<bool>,
    /// Its only constant is the id of its own ruleset.
    pub is_closed: bool,
}

impl NormalForm {
    pub fn bound<'a>(&self, constants: impl Iterator<Item = ValueRef<'a>>) -> Result<Rule> {
        let mut data = Vec::new();
        let word = |(value, &is_membership): (ValueRef, &bool)| {
            if is_membership { membership(value, &mut data) } else { word_of(value, &mut data) }
        };
        let words = constants.zip(&self.is_membership).map(word).collect::<Result<Vec<_>>>()?;
        Ok(self.rule.bound(&words, data))
    }
}

fn too_large() -> Error {
    Error::limit("it reads a Set or a list that is too large")
}

/// A scalar itself, a Set as a mask, and otherwise the address of the words of its items.
fn word_of(value: ValueRef, data: &mut Vec<i64>) -> Result<i64> {
    let words: Vec<i64> = match value.ty().kind() {
        TypeKind::Set => {
            return Some(value.word())
                .filter(|word| word & 1 == 1)
                .map(|word| (word >> 1) as i64)
                .ok_or_else(too_large);
        }
        TypeKind::Tuple(_) => value.fields().map(|field| word_of(field, data)).collect::<Result<_>>()?,
        TypeKind::List(_) => {
            let list = value.get::<List>();
            if data.len() + list.len() > MOST_WORDS {
                return Err(too_large());
            }
            [Ok(list.len() as i64)]
                .into_iter()
                .chain(list.iter().map(|item| word_of(item, data)))
                .collect::<Result<_>>()?
        }
        _ => return Ok(value.scalar()),
    };
    data.extend_from_slice(&words);
    Ok((data.len() - words.len()) as i64)
}

fn membership(value: ValueRef, data: &mut Vec<i64>) -> Result<i64> {
    let members: Vec<i64> = match value.ty() {
        Type::SET => value.get::<Set>().iter().collect(),
        _ if value.get::<List>().len() as i64 > WIDEST_MEMBERSHIP => return Err(too_large()),
        _ => value.get::<List>().iter().map(ValueRef::scalar).collect(),
    };
    let least = members.iter().copied().min().unwrap_or(0);
    let len = members.iter().map(|member| member.saturating_sub(least)).max().unwrap_or(0).saturating_add(1);
    let address = (len <= WIDEST_MEMBERSHIP).then_some(data.len()).ok_or_else(too_large)?;
    limits::reserve(8 * len as u64)?;
    data.extend([least, len]);
    data.resize(address + 2 + len as usize, 0);
    members.iter().for_each(|member| data[address + 2 + (member - least) as usize] = 1);
    Ok(address as i64)
}
