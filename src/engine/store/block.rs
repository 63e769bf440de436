//! The numbers and cells in a saved block. A number is a byte that counts its bytes, and then those, with the
//! lowest first. A cell is a fixed number of bytes, its width, with the lowest first.

use crate::base::error::{Error, Result};
use crate::engine::game::Key;

/// The heaps in a block.
pub const ENTRIES: usize = 1 << 14;

#[inline]
pub fn put(block: &mut Vec<u8>, number: u64) {
    let spare = number.leading_zeros() as usize / 8;
    block.push(8 - spare as u8);
    block.extend_from_slice(&number.to_le_bytes());
    block.truncate(block.len() - spare);
}

/// How many there are, and then each.
#[inline]
pub fn put_words(block: &mut Vec<u8>, words: &[u64]) {
    put(block, words.len() as u64);
    words.iter().for_each(|&word| put(block, word));
}

#[inline]
pub fn take(block: &mut &[u8]) -> Result<u64> {
    let len = block.split_off_first().filter(|&&len| len <= 8).ok_or_else(malformed)?;
    block.split_off(..usize::from(*len)).map(little_endian).ok_or_else(malformed)
}

pub fn take_words(block: &mut &[u8]) -> Result<Key> {
    (0..take(block)?).map(|_| take(block)).collect()
}

pub fn take_width(block: &mut &[u8]) -> Result<usize> {
    Some(take(block)? as usize).filter(|width| (1..=4).contains(width)).ok_or_else(malformed)
}

pub fn cells(width: usize, bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> + Clone {
    bytes.chunks_exact(width).map(|cell| little_endian(cell) as u32)
}

#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn malformed() -> Error {
    Error::new("a block is malformed")
}
