//! `components` and `canonical` for a batch of small Grids, in vectors.

use super::Grid;
use super::components::edges;
use super::small::{self, Small};
use crate::engine::Split;
use crate::runtime::bits;
use crate::runtime::flood::{Edges, Lanes, any, each};

impl Grid {
    /// Writes the keys of the components that have at least `least` cells. Equal ones may cancel. False unless
    /// the words are small Grids of one stride, and for `canonical` fit in a frame that is wider than high.
    #[inline(always)]
    pub fn split_each(words: &Lanes, count: usize, canonical: bool, least: u32, out: &mut Split) -> bool {
        let (form, stride) =
            (words[0] & bits::low_bits(Grid::BITS_BELOW_CELLS as usize), Small::of_word(words[0]).stride);
        let strays = each(
            #[inline(always)]
            |lane| if lane < count { words[lane] << small::CAPACITY ^ form << small::CAPACITY } else { 0 },
        );
        let boards = each(
            #[inline(always)]
            |lane| Small::of_word(words[lane]).cells,
        );
        if form & 1 == 0 || any(&strays) {
            return false;
        }
        let frame = Frame::around(boards.iter().fold(0, |all, cells| all | cells), stride);
        if canonical && (frame.height > stride || frame.height * stride > small::CAPACITY) {
            return false;
        }
        let lonely = edges(small::first_column(stride), stride).components_of_each(&boards, least, out);
        if !canonical {
            out.add_members(if least > 1 { [0; _] } else { lonely });
            out.keys_mut()
                .iter_mut()
                .for_each(|key| *key = Small { cells: *key, stride }.normalised().word());
            return true;
        }
        for shapes in out.padded_keys_mut() {
            *shapes = frame.canonical(shapes);
        }
        if least == 1 {
            let cell = Small { cells: 1, stride: 1 }.word();
            out.add_each(&each(
                #[inline(always)]
                |lane| if lonely[lane].count_ones() % 2 == 1 { cell } else { 0 },
            ));
        }
        true
    }
}

/// A rectangle that holds all the shapes of a batch.
struct Frame {
    height: usize,
    stride: usize,
}

impl Frame {
    #[inline(always)]
    fn around(cells: u64, stride: usize) -> Frame {
        Frame { height: ((cells | 1).ilog2() / stride as u32) as usize + 1, stride }
    }

    /// The words of the same images that `Grid::canonical` picks. A lane without cells gives nonsense.
    #[inline(always)]
    fn canonical<const N: usize>(&self, shapes: &[u64; N]) -> [u64; N] {
        let (stride, rows) = (self.stride as u64, self.height as u64);
        let (row, column) = (bits::low_bits(self.stride), small::first_column(self.stride));
        let reciprocal = u64::from((1 << 16) / stride as u32 + 1);
        let row_of = |bit: u32| (u64::from(bit) * reciprocal) >> 16;
        let (mut cells, mut height, mut width, mut columns) = ([0; N], [0; N], [0; N], [0; N]);
        for index in 0..rows {
            (0..N).for_each(|lane| columns[lane] |= shapes[lane] >> (index * stride) & row);
        }
        for lane in 0..N {
            let (top, left) =
                (row_of(shapes[lane].trailing_zeros()), u64::from(columns[lane].trailing_zeros()));
            height[lane] = (row_of(shapes[lane].leading_zeros() ^ 63) + 1).wrapping_sub(top);
            width[lane] = u64::from(64 - columns[lane].leading_zeros()).wrapping_sub(left);
            cells[lane] = shapes[lane] >> ((top * stride + left) & 63);
        }
        // Multiplying a column by this brings its cells together, from bit `gathered` on.
        let (gathered, gather) =
            ((rows - 1) * (stride - 1), (0..rows).fold(0u64, |all, index| all | 1 << (index * (stride - 1))));
        let [mut upright, mut flipped, mut turned, mut turned_flipped] = [[0u64; N]; 4];
        for index in 0..rows {
            for lane in 0..N {
                let (h, w) = (height[lane], width[lane]);
                let across = cells[lane] >> (index * stride) & row;
                let down = (cells[lane] >> index & column).wrapping_mul(gather) >> gathered
                    & bits::low_bits(self.height);
                upright[lane] |= across << (small_product(index, w) & 63);
                flipped[lane] |= across << (small_product(h.wrapping_sub(index + 1), w) & 63);
                turned[lane] |= down << (small_product(index, h) & 63);
                turned_flipped[lane] |= down << (small_product(w.wrapping_sub(index + 1), h) & 63);
            }
        }
        let mut words = [0; N];
        for lane in 0..N {
            let (h, w) = (height[lane], width[lane]);
            let spare = 64u64.wrapping_sub(small_product(h, w)) & 63;
            let least = |a: u64, b: u64| a.min(b).min(a.reverse_bits().min(b.reverse_bits()) >> spare);
            let wide = if w >= h { least(upright[lane], flipped[lane]) } else { u64::MAX };
            let high = if h >= w { least(turned[lane], turned_flipped[lane]) } else { u64::MAX };
            words[lane] = Small { cells: wide.min(high), stride: h.max(w) as usize }.word();
        }
        words
    }
}

/// Every vector unit can multiply 32 bits by 32.
#[inline(always)]
fn small_product(a: u64, b: u64) -> u64 {
    u64::from(a as u32) * u64::from(b as u32)
}
