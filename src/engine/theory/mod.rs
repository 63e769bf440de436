//! The theories of particular kinds of game and play: heaps, misère play, loopy games and compounds.

pub(super) mod compound;
pub mod heap;
pub(super) mod joined;
pub(super) mod length;
pub(super) mod loopy;
pub(super) mod misere;
pub(super) mod questions;
