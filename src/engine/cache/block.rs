//! The numbers and cells in a saved block. A number is a byte that counts its bytes, and then those, with the
//! lowest first. Cells are their width as a number, and then that many bytes of each, with the lowest first.

use crate::error::{Error, Result};

/// A block ends soon after it has this many entries.
pub const ENTRIES: usize = 1 << 14;

#[inline]
pub fn put(block: &mut Vec<u8>, number: u64) {
    let spare = number.leading_zeros() as usize / 8;
    block.push(8 - spare as u8);
    block.extend_from_slice(&number.to_le_bytes());
    block.truncate(block.len() - spare);
}

pub fn put_cells(block: &mut Vec<u8>, width: usize, bytes: &[u8]) {
    put(block, width as u64);
    block.extend_from_slice(bytes);
}

#[inline]
pub fn take(block: &mut &[u8]) -> Result<u64> {
    let len = block.split_off_first().filter(|&&len| len <= 8).ok_or_else(malformed)?;
    block.split_off(..usize::from(*len)).map(little_endian).ok_or_else(malformed)
}

/// The cells that end a block.
pub fn cells(mut block: &[u8]) -> Result<impl ExactSizeIterator<Item = u32> + Clone> {
    match take(&mut block)? {
        width @ 1..=4 => Ok(block.chunks_exact(width as usize).map(|cell| little_endian(cell) as u32)),
        _ => Err(malformed()),
    }
}

#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub fn malformed() -> Error {
    Error::new("a block is malformed")
}
