//! Dense tables of values, for positions that are a few small numbers. Generated code reads and
//! writes the cells directly, and calls the sweeps for loops that it need not run in full.

mod agenda;
mod blocks;
mod cells;
mod lines;
mod offsets;
mod splits;

pub use agenda::{Agenda, Successors, fetch_list};
pub use cells::{Cells, Layout, MAX_AXES, Width, cells_up_to, next_row};
pub use lines::LONGEST_KEY;
use lines::Lines;
use offsets::Offsets;
pub use offsets::Turns;
pub use splits::{Run, Strands};

use crate::error::Result;
use crate::limits;

/// A larger value is kept outside the table, since a mex needs a mark for each value below it.
const GREATEST_VALUE: u64 = (1 << 26) - 1;
/// Marks beyond the values, so that a scan can read a word at a time.
const SPARE_MARKS: usize = 16;
/// A rule may wait for this many words of keys. Deeper play is left to the search.
const LARGEST_STACK: usize = 1 << 24;
/// A smaller graph lies in the processor's cache.
const LEAST_GRAPH: u64 = limits::warm_up(1 << 15);
/// Play that has reached one vertex in this many is taken to need them all.
const SPARSEST_GRAPH: u64 = 32;

/// Why a rule stopped filling cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Stop {
    /// It has filled them all.
    Done,
    OutOfStamps,
    /// A value has reached the bound.
    Overflow,
    StackFull,
    /// It needs the position `wanted`, which is outside the box.
    Outside,
    /// It has no stack, and needs a cell that is empty or outside the box.
    Missing,
    /// It needs a position of another ruleset.
    Foreign,
    /// It has left an [`Agenda`] in the table.
    Agenda,
    /// The cell is for the search to deal with.
    Stuck,
}

/// What a rule is to do about an empty option, when its cell has pushed many already.
#[derive(Clone, Copy)]
pub enum Crowded {
    GiveUp,
    /// Fill those first, and then run the rule again.
    ComeBack,
    Push,
}

/// What a sweep tells the rule.
#[derive(Clone, Copy)]
pub enum Step {
    /// Run this turn of the loop, counted from its first.
    Run(i64),
    /// The loop's options have all been marked.
    Swept,
    /// Simply run the loop.
    Declined,
}

/// The cells of one ruleset, and the state of the rule that fills them.
#[repr(C)]
pub struct Table {
    pub cells: Cells,
    /// Every value in the table is below this, and any value below this fits.
    pub bound: u64,
    pub filled: u64,

    /// For each value v that xor can make of those in the table, `marks[v + 1]` is set to a cell's own
    /// stamp when an option has that value. Small values are marked in a register instead.
    pub marks: *mut u8,
    /// The last stamp used. The rule takes the next for each cell.
    pub stamp: u64,
    /// 0 when the rule starts on a cell. For small values, a sweep adds its marks to this; for others,
    /// a sweep that has left some in `lines` sets it to 1.
    pub swept: u64,

    /// The keys of the cells that are waiting for their options. The last is being worked on.
    pub stack: *mut u64,
    /// In words, like `stack_size`.
    pub depth: u64,
    pub stack_size: u64,
    /// The words that one cell may push without asking [`Table::crowded`].
    pub most_pushed: u64,
    /// A cell that has more empty options than that is not given up.
    pub is_patient: bool,
    /// The depth of the last cell that was told to come back, and the words that it may push next time.
    returning: (u64, u64),
    /// How many cells of its run the rule has begun.
    pub begun: u64,
    /// The rule is to use no stack.
    pub in_order: bool,
    /// A sweep has read the cells in Rust, which it may not do while threads write them.
    pub has_scanned: bool,
    is_shared: bool,
    pub stop: Stop,
    pub wanted: [u64; MAX_AXES],
    pub agenda: Option<Agenda>,

    has_had_agenda: bool,
    lines: Lines,
    offsets: Vec<Offsets>,
    strands: Strands,
    mark_bytes: Vec<u8>,
    stack_words: Vec<u64>,
}

/// Where the cells of a table are, for another thread.
pub struct Shared {
    layout: Layout,
    axes: usize,
    width: Width,
    bound: u64,
}

impl Table {
    /// A table without cells, of `Small` values or of outcomes.
    pub fn new(axes: usize, width: Width) -> Box<Table> {
        let mut table = Box::new(Table {
            cells: Cells::new(axes, width),
            bound: 0,
            filled: 0,
            marks: std::ptr::null_mut(),
            stamp: 0,
            swept: 0,
            stack: std::ptr::null_mut(),
            depth: 0,
            stack_size: 0,
            most_pushed: 0,
            is_patient: false,
            returning: (0, 0),
            begun: 0,
            in_order: false,
            has_scanned: false,
            is_shared: false,
            stop: Stop::Done,
            wanted: [0; MAX_AXES],
            agenda: None,
            has_had_agenda: false,
            lines: Lines::default(),
            offsets: Vec::new(),
            strands: Strands::default(),
            mark_bytes: Vec::new(),
            stack_words: Vec::new(),
        });
        table.raise_bound(0);
        table
    }

    /// Lets other threads' rules write the cells, until `unshare`. The bound is the same for all, and must not rise.
    pub fn share(&mut self) -> Shared {
        self.is_shared = true;
        Shared {
            layout: self.cells.layout,
            axes: self.cells.extents().len(),
            width: self.cells.width,
            bound: self.bound,
        }
    }

    /// Takes the number of cells that the others have filled.
    pub fn unshare(&mut self, filled: u64) {
        (self.is_shared, self.filled) = (false, self.filled + filled);
    }

    /// A table for a rule to fill, and for nothing else.
    ///
    /// # Safety
    /// It must be dropped before the cells are unshared.
    pub unsafe fn of_shared(shared: &Shared) -> Box<Table> {
        let mut table = Table::new(shared.axes, shared.width);
        (table.cells.layout, table.is_shared) = (shared.layout, true);
        table.raise_bound(shared.bound - 1);
        table
    }

    /// Grows the box to hold `key`, unless that would take more than `most_cells`. Returns whether it did.
    pub fn grow(&mut self, key: &[u64], most_cells: u64) -> Result<bool> {
        let grown = self.cells.cover(key, most_cells)?;
        if grown {
            self.strands = Strands::default();
        }
        Ok(grown)
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Option<u64> {
        self.cells.get(self.cells.index(key)?).checked_sub(1)
    }

    /// Stores a value, if the table has a cell for it.
    pub fn set(&mut self, key: &[u64], value: u64) -> Result<bool> {
        let Some(index) = self.cells.index(key).filter(|_| value <= GREATEST_VALUE) else { return Ok(false) };
        if value >= self.bound {
            self.make_room_for(value)?;
        }
        self.filled += u64::from(self.cells.get(index) == 0);
        self.cells.set(index, value + 1);
        Ok(true)
    }

    /// For the cell at this depth of the stack.
    pub fn crowded(&mut self, depth: u64) -> Crowded {
        let pushed = self.depth - depth;
        if !self.is_patient || self.most_pushed == 0 {
            return Crowded::GiveUp;
        }
        if self.returning.0 == depth && pushed < self.returning.1 {
            return Crowded::Push;
        }
        self.returning = (depth, 2 * pushed);
        Crowded::ComeBack
    }

    /// For a rule that seems to follow the edges of this graph. Returns whether it should stop for an agenda.
    #[inline]
    pub fn consider(&mut self, graph: &[impl Successors]) -> Result<bool> {
        let size = graph.len() as u64;
        if self.has_had_agenda || size < LEAST_GRAPH || self.filled < size / SPARSEST_GRAPH {
            return Ok(false);
        }
        std::hint::cold_path();
        self.has_had_agenda = true;
        self.agenda = Some(Agenda::new(graph)?);
        Ok(true)
    }

    /// Makes these cells of one axis the only ones on the stack, and has the rule wait for no others.
    pub fn stack_only(&mut self, cells: &[u64]) {
        let inside = |cell: &u64| matches!(self.cells.extents(), [extent] if cell < extent);
        let cells =
            if cells.len() as u64 <= self.stack_size && cells.iter().all(inside) { cells } else { &[] };
        self.stack_words[..cells.len()].copy_from_slice(cells);
        (self.stack, self.depth) = (self.stack_words.as_mut_ptr(), cells.len() as u64);
        (self.in_order, self.most_pushed) = (false, 0);
    }

    /// Mends what made the rule stop, if that lies in the table alone. Returns whether it could.
    pub fn mend(&mut self) -> Result<bool> {
        match self.stop {
            Stop::OutOfStamps => {
                self.mark_bytes.fill(0);
                self.stamp = 0;
            }
            Stop::Overflow if self.bound <= GREATEST_VALUE => self.make_room_for(self.bound)?,
            Stop::StackFull
                if self.stack_words.len() < LARGEST_STACK.min(64 * self.cells.count() as usize) =>
            {
                let size = (4 * self.stack_words.len()).max(64);
                limits::reserve(8 * size as u64)?;
                self.stack_words.resize(size + MAX_AXES, 0);
                (self.stack, self.stack_size) = (self.stack_words.as_mut_ptr(), size as u64);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[cold]
    fn make_room_for(&mut self, value: u64) -> Result<()> {
        if let Some(wider) = self.cells.widened_for(value)? {
            (self.cells, self.strands) = (wider, Strands::default());
        }
        self.raise_bound(value);
        Ok(())
    }

    fn raise_bound(&mut self, value: u64) {
        let reach = (value + 1).next_power_of_two().max(32);
        self.bound = reach.min(self.cells.layout.mask);
        if !self.cells.width.marks_in_register() {
            self.mark_bytes = vec![0; reach as usize + SPARE_MARKS];
            self.marks = self.mark_bytes.as_mut_ptr();
        }
    }
}
