//! Every way to lay a shape on a board.
//!
//! A placement's *anchor* is its first cell. Shifting the board by the offset of each of the shape's
//! cells, and intersecting, finds a word of anchors at once.

use std::cell::RefCell;
use std::ops::Range;

use hashbrown::HashMap;

use super::bitmap::{Bitmap, Held};
use super::small::{self, Small};
use super::{Cell, Grid};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::Type;
use crate::runtime::{List, Value, bits};

/// A shape has at most this many turns and flips.
const IMAGES: usize = 8;
/// How many pairs of a shape and a stride keep their patterns.
const CACHED_SHAPES: usize = 512;
/// Placements with an anchor below this are made once and then shared.
const SHARED_ANCHORS: usize = 512;

/// One turn or flip of a shape, for boards of one stride.
struct Pattern {
    /// The bits of its cells, counted from the anchor's.
    offsets: Vec<usize>,
    /// Where the anchor may be, for the shape not to cross the side of the board.
    columns: Range<usize>,
    /// `offsets` and `columns` as bits, as far as one word goes.
    cells: u64,
    anchors: u64,
    /// The placements that have been made, by anchor.
    made: Vec<Option<Grid>>,
}

#[derive(Default)]
struct Workspace {
    /// A rule asks about the same few shapes at every position.
    patterns: HashMap<(u64, usize), Vec<Pattern>>,
    found: Vec<u64>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Grid {
    /// Each distinct shifted, turned or flipped copy of `shape` inside this Grid, in ascending order.
    pub fn placements(&self, shape: &Grid) -> Result<List> {
        if shape.is_empty() {
            return List::of_handles(Type::GRID, [Grid::EMPTY]);
        }
        let board = self.bitmap();
        let Some(shape_word) = shape.0.as_inline() else {
            return place_on_words(board, &mut patterns(shape, board.stride)?, &mut Vec::new());
        };
        WORKSPACE.with_borrow_mut(|Workspace { patterns: cache, found }| {
            let key = (shape_word, board.stride);
            let patterns = match cache.get_mut(&key) {
                Some(patterns) => patterns,
                None => {
                    if cache.len() == CACHED_SHAPES {
                        cache.clear();
                    }
                    cache.entry(key).or_insert(patterns(shape, board.stride)?)
                }
            };
            match (self.small(), patterns.len()) {
                (Some(board), 0..=2) => place_on_word::<2>(board, patterns, found),
                (Some(board), 3..=4) => place_on_word::<4>(board, patterns, found),
                (Some(board), _) => place_on_word::<IMAGES>(board, patterns, found),
                (None, _) => place_on_words(board, patterns, found),
            }
        })
    }
}

/// The images of `shape` that are no wider than `stride`, in the order of their placements at one anchor.
fn patterns(shape: &Grid, stride: usize) -> Result<Vec<Pattern>> {
    limits::reserve((shape.len() * IMAGES * (size_of::<Cell>() + size_of::<usize>())) as u64)?;
    let mut images: Vec<Vec<Cell>> = (0..IMAGES).map(|symmetry| image(shape, symmetry)).collect();
    images.sort_unstable();
    images.dedup();
    let pattern = |cells: &Vec<Cell>| {
        let (left, right) =
            cells.iter().fold((0, 0), |(left, right), cell| (cell.1.min(left), cell.1.max(right)));
        let columns = -left as usize..stride.saturating_sub(right as usize);
        if columns.is_empty() {
            return None;
        }
        let offsets: Vec<usize> =
            cells.iter().map(|(row, column)| (row * stride as i64 + column) as usize).collect();
        let fits_a_word = offsets.iter().all(|&offset| offset < small::CAPACITY);
        let cells = if fits_a_word { offsets.iter().map(|offset| 1 << offset).sum() } else { 0 };
        Some(Pattern {
            anchors: small::in_columns(stride, columns.clone()),
            offsets,
            columns,
            cells,
            made: Vec::new(),
        })
    };
    Ok(images.iter().filter_map(pattern).collect())
}

/// The cells of a turn or flip, in order, counted from the first.
fn image(shape: &Grid, symmetry: usize) -> Vec<Cell> {
    let turn = |(row, column): Cell| {
        let (row, column) = if symmetry & 1 == 0 { (row, column) } else { (column, row) };
        (if symmetry & 2 == 0 { row } else { -row }, if symmetry & 4 == 0 { column } else { -column })
    };
    let mut cells: Vec<Cell> = shape.iter().map(turn).collect();
    cells.sort_unstable();
    let anchor = cells[0];
    cells.iter_mut().for_each(|cell| *cell = (cell.0 - anchor.0, cell.1 - anchor.1));
    cells
}

/// There are at most `N` patterns; a constant lets the loop over them be unrolled.
#[inline]
fn place_on_word<const N: usize>(board: Small, patterns: &[Pattern], found: &mut Vec<u64>) -> Result<List> {
    let (mut anchors, mut shapes) = ([0; N], [0; N]);
    for (index, pattern) in patterns.iter().enumerate().filter(|(_, pattern)| pattern.cells != 0) {
        anchors[index] =
            pattern.offsets.iter().fold(pattern.anchors, |fits, offset| fits & board.cells >> offset);
        shapes[index] = pattern.cells;
    }
    make_room(found, 0);
    let (found, mut count) = (found.as_mut_slice(), 0);
    for anchor in bits::ones(anchors.iter().fold(0, |all, fits| all | fits)) {
        for index in 0..N {
            // Written always and kept only if it fits, which needs no branch.
            found[count] = shapes[index] << anchor;
            count += (anchors[index] >> anchor & 1) as usize;
        }
    }
    List::of_handles(Type::GRID, found[..count].iter().map(|&cells| Small { cells, ..board }.grid()))
}

fn place_on_words(board: Bitmap<Held>, patterns: &mut [Pattern], found: &mut Vec<u64>) -> Result<List> {
    // Each placement is noted as its anchor, counted from the board's first word, and its pattern.
    let (origin, mut count) = (64 * board.skip, 0);
    for start in (board.skip..board.skip + board.words.len()).map(|index| 64 * index) {
        let mut anchors = [0; IMAGES];
        for (fits, pattern) in anchors.iter_mut().zip(&*patterns) {
            *fits = pattern.anchors_from(start % board.stride, board.stride);
            for offset in &pattern.offsets {
                limits::spend(4)?;
                *fits &= board.window((start + offset) as i64);
                if *fits == 0 {
                    break;
                }
            }
        }
        make_room(found, count);
        for bit in bits::ones(anchors.iter().fold(0, |all, fits| all | fits)) {
            for (index, fits) in anchors[..patterns.len()].iter().enumerate() {
                found[count] = ((start - origin + bit) * IMAGES + index) as u64;
                count += (fits >> bit & 1) as usize;
            }
        }
    }
    let placements = found[..count].iter().map(|&note| {
        let (anchor, pattern) = (origin + note as usize / IMAGES, &mut patterns[note as usize % IMAGES]);
        Ok(Value::new(pattern.placed(anchor, board.stride)?, Type::GRID))
    });
    List::of_values(Type::GRID, placements)
}

/// Makes room after the first `count` items for a word of anchors' placements, and one more.
#[inline]
fn make_room(found: &mut Vec<u64>, count: usize) {
    found.resize(found.len().max(count + 64 * IMAGES + 1), 0);
}

impl Pattern {
    /// Where the anchor may be, in a word that starts at `column`.
    #[inline]
    fn anchors_from(&self, column: usize, stride: usize) -> u64 {
        let before = |edge: usize| bits::low_bits(edge.saturating_sub(column));
        let later_rows = self.anchors.unbounded_shl((stride - column) as u32);
        before(self.columns.end) & !before(self.columns.start) | later_rows
    }

    #[inline]
    fn placed(&mut self, anchor: usize, stride: usize) -> Result<Grid> {
        match self.made.get(anchor) {
            Some(Some(placement)) => Ok(placement.clone()),
            _ => self.make(anchor, stride),
        }
    }

    fn make(&mut self, anchor: usize, stride: usize) -> Result<Grid> {
        limits::spend(self.offsets.len() as u64)?;
        let mut bitmap = Bitmap::blank(stride, anchor..anchor + self.offsets[self.offsets.len() - 1] + 1)?;
        self.offsets.iter().for_each(|offset| bitmap.paint(anchor + offset, 1));
        let placement = bitmap.grid()?;
        if anchor < SHARED_ANCHORS {
            self.made.resize(self.made.len().max(anchor + 1), None);
            self.made[anchor] = Some(placement.clone());
        }
        Ok(placement)
    }
}
