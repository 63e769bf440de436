//! All that the cache knows of dense tables: how one is cut into runs, and how a run is put into one.

use super::runs::{Run, key_at};
use crate::engine::Key;
use crate::engine::memo::{Goal, Memo};
use crate::error::{Error, Result};
use crate::limits;

/// A new cell has its whole run saved again.
const LONGEST_RUN: u64 = 1 << 12;
/// Runs go along the last axis, unless it is shorter than this and their keys would outweigh them.
const SHORTEST_ROW: u64 = 32;

impl Memo {
    /// Visits runs that hold every filled cell. As far as possible, cells that have not changed must give the
    /// same runs as they did before, however the table has grown.
    pub(super) fn runs_of(&self, goal: Goal, visit: &mut dyn FnMut(Run) -> Result<()>) -> Result<()> {
        let Some(cells) = self.table(goal).map(|table| &table.cells).filter(|cells| cells.count() > 0) else {
            return Ok(());
        };
        let (width, extents, bytes) =
            (cells.width.bytes(), cells.extents(), cells.as_chunks::<1>().as_flattened());
        let last = extents.len() - 1;
        let axis = (0..=last).max_by_key(|&axis| extents[axis].min(SHORTEST_ROW)).unwrap_or(last);
        visit(Run::along(axis, extents.iter().map(|extent| extent - 1).collect(), width, &[]))?;
        let (stride, mut starts) =
            (extents[axis + 1..].iter().product::<u64>() as usize, Key::from_slice(extents));
        starts[axis] = extents[axis].div_ceil(LONGEST_RUN);
        let mut gathered = Vec::new();
        for number in 0..starts.iter().product() {
            let mut first = key_at(number, &starts);
            first[axis] *= LONGEST_RUN;
            let count = LONGEST_RUN.min(extents[axis] - first[axis]) as usize;
            let mut run = &bytes[cells.index(&first).expect("it is in the box") * width..];
            if stride > 1 {
                gathered.clear();
                gathered.extend(run.chunks(stride * width).take(count).flat_map(|cell| &cell[..width]));
                run = &gathered;
            }
            if let Some(end) = run[..count * width].iter().rposition(|&byte| byte != 0) {
                visit(Run::along(axis, first, width, &run[..(end + 1).next_multiple_of(width)]))?;
            }
        }
        Ok(())
    }

    pub(super) fn load_run(&mut self, goal: Goal, run: &Run) -> Result<()> {
        for key in [&run.last(), &run.first] {
            if !self.cover(goal, key, 0)? && !self.cover(goal, key, limits::memory_left() / 2)? {
                return Err(Error::limit("a saved table does not fit in memory"));
            }
        }
        let table = self.table_mut(goal).as_mut().expect("it has been covered");
        run.for_each(|key, entry| table.set(key, entry).map(drop))
    }
}
