//! Where results are kept: in dense tables, in hashed and ranked ones, and between runs.

pub(super) mod archive;
pub(super) mod block;
pub(super) mod interner;
pub(super) mod memo;
pub(super) mod shelf;
pub mod table;
