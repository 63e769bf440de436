//! All that the cache knows of dense tables: how one is cut into runs, and how a run is put into one.

use super::runs::Run;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::Knowledge;
use crate::engine::store::memo::{Goal, Memo};
use crate::engine::store::table::{Layout, RowBits, Table};

/// A new cell has its whole run saved again.
const LONGEST_RUN: usize = 1 << 12;
/// Runs go along the rows, unless those are shorter than this and their keys would outweigh them.
const SHORTEST_ROW: usize = 32;
/// Outcomes that are kept only as bits are found again sooner than a byte for each could be read, past this many.
const MOST_BITS_SAVED: u64 = 1 << 28;

type Visit<'a> = &'a mut dyn FnMut(Run) -> Result<()>;

impl Memo {
    /// Visits runs that hold every filled cell. As far as possible, cells that have not changed must give the
    /// same runs as they did before, however the table has grown.
    pub(super) fn runs_of(&self, goal: Goal, visit: Visit) -> Result<()> {
        if let Some(table) = self.table(goal).filter(|table| table.filled > 0) {
            visit(extent(&table.layout))?;
            visit_table(table, visit)?;
        }
        let is_written_out = |layout: &Layout| self.table(goal).is_some_and(|table| table.layout == *layout);
        if let Some(lost) = self.lost.as_ref().filter(|lost| !is_written_out(&lost.layout))
            && goal == Goal::Outcome
            && lost.layout.cells() <= MOST_BITS_SAVED
        {
            visit(extent(&lost.layout))?;
            let (mut bits, mut codes) = (RowBits::default(), vec![0; lost.layout.lanes()]);
            for row in 0..lost.rows() {
                codes.fill(0);
                lost.load(row, &mut bits);
                bits.write_codes(0, &mut codes);
                visit_line(&lost.layout, (row * codes.len(), 1), 1, &codes, visit)?;
            }
        }
        Ok(())
    }

    /// What no table can be made to hold is kept by its key.
    pub(super) fn load_run(&mut self, goal: Goal, run: &Run) -> Result<()> {
        let ends = [&run.first[..], &run.last()];
        if self.cover(goal, &ends, 0)? || self.cover(goal, &ends, limits::memory_left() / 2)? {
            let table = self.table_mut(goal).as_mut().expect("it has been covered");
            return run.for_each(|key, entry| table.set(key, entry).map(drop));
        }
        run.for_each(|key, entry| self.set(key, Knowledge::of(goal, entry)))
    }
}

/// A run without cells, from which the reader learns how large a table to make.
fn extent(layout: &Layout) -> Run<'static> {
    let corner: Vec<i64> = layout.region.0.iter().map(|side| side.greatest).collect();
    Run::along(0, layout.key(&corner), 1, &[])
}

fn visit_table(table: &Table, visit: Visit) -> Result<()> {
    let (Table { layout, width, .. }, bytes, mut gathered) = (table, table.bytes(), Vec::new());
    let sizes: Vec<usize> = layout.coordinates.iter().map(|(_, span)| span.size() as usize).collect();
    let along = (0..sizes.len()).max_by_key(|&index| sizes[index].min(SHORTEST_ROW)).unwrap_or(0);
    let (len, stride) = (sizes[along], sizes[along + 1..].iter().product::<usize>());
    for line in 0..layout.cells() as usize / len {
        let first = line / stride * stride * len + line % stride;
        let mut cells = &bytes[first * width..];
        if stride > 1 {
            gathered.clear();
            gathered.extend(cells.chunks(stride * width).take(len).flat_map(|cell| &cell[..*width]));
            cells = &gathered;
        }
        visit_line(layout, (first, stride), *width, &cells[..len * width], visit)?;
    }
    Ok(())
}

/// For the cells from `first` on that are `stride` apart, along one coordinate.
fn visit_line(
    layout: &Layout,
    (first, stride): (usize, usize),
    width: usize,
    cells: &[u8],
    visit: Visit,
) -> Result<()> {
    let key = |index: usize| {
        let cell = first + index * stride;
        layout.key(&layout.point_at(cell / layout.lanes(), cell % layout.lanes()))
    };
    for (index, run) in cells.chunks(LONGEST_RUN * width).enumerate() {
        let Some(start) = run.iter().position(|&byte| byte != 0).map(|byte| byte / width) else { continue };
        let end = run.iter().rposition(|&byte| byte != 0).map_or(0, |byte| byte / width + 1);
        let [first, next] = [start, (start + 1).min(end - 1)].map(|cell| key(index * LONGEST_RUN + cell));
        let steps = next.iter().zip(&first).map(|(next, first)| next.wrapping_sub(*first)).collect();
        visit(Run { first, steps, width, cells: &run[start * width..end * width] })?;
    }
    Ok(())
}
