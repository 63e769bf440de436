//! Plots of values: a scatter for one parameter and a heat map for two. The values are first gathered
//! into a bounded raster, so that the size of a plot does not grow with their number.

pub mod drawing;
pub mod terminal;

use super::sheet::{Axis, Cell, Sheet};

/// Whole numbers from `least` to `most`, spread over a length.
#[derive(Clone, Copy)]
struct Scale {
    least: i128,
    most: i128,
}

impl Scale {
    fn of_points(axis: &Axis) -> Scale {
        let (least, most) = axis.bounds();
        Scale { least: least.into(), most: most.into() }
    }

    fn of_values(sheet: &Sheet) -> Scale {
        Scale { least: 0, most: sheet.greatest_value().max(1).into() }
    }

    fn span(self) -> i128 {
        self.most - self.least
    }

    /// The nearest to `n` of `places` evenly spaced places.
    fn place(self, n: impl Into<i128>, places: usize) -> usize {
        let span = self.span().max(1);
        (((n.into() - self.least) * (places as i128 - 1) + span / 2) / span) as usize
    }

    /// At most `most` + 1 round numbers: the multiples of 1, 2 or 5 times a power of ten.
    fn ticks(self, most: usize) -> impl Iterator<Item = i128> {
        let mut steps = (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
        let step = steps.find(|step| step * most as i128 >= self.span()).unwrap_or(i128::from(u64::MAX));
        (-(-self.least).div_euclid(step)..=self.most.div_euclid(step)).map(move |multiple| multiple * step)
    }

    /// The letters in its longest number.
    fn digits(self) -> usize {
        self.least.to_string().len().max(self.most.to_string().len())
    }
}

/// A rectangle of pixels. Row 0 is at the top.
struct Raster<T> {
    width: usize,
    pixels: Vec<T>,
}

impl<T: Clone + Default> Raster<T> {
    fn new(width: usize, height: usize) -> Raster<T> {
        Raster { width, pixels: vec![T::default(); width * height] }
    }

    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// The pixel that is `up` from the bottom.
    fn at(&mut self, across: usize, up: usize) -> &mut T {
        let row = self.height() - 1 - up;
        &mut self.pixels[row * self.width + across]
    }

    fn rows(&self) -> impl Iterator<Item = &[T]> {
        self.pixels.chunks(self.width)
    }
}

/// How many positions fall on each pixel, among those whose value is `wanted`.
fn scatter(sheet: &Sheet, width: usize, height: usize, wanted: fn(u64) -> bool) -> Raster<u64> {
    let (across, up) = (Scale::of_points(&sheet.axes[0]), Scale::of_values(sheet));
    let mut raster = Raster::new(width, height);
    for (&n, cell) in sheet.axes[0].points.iter().zip(&sheet.cells) {
        if let Some(value) = cell.value().filter(|&value| wanted(value)) {
            *raster.at(across.place(n, width), up.place(value, height)) += 1;
        }
    }
    raster
}

/// A heat map: the first parameter runs across and the second up.
struct Heat {
    tiles: Raster<Tile>,
    /// How many points of each axis a tile covers.
    block: [usize; 2],
    greatest: u64,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    losing: bool,
    /// One of its positions has no finite value.
    valueless: bool,
    total: f64,
    count: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shade {
    Blank,
    Losing,
    Valueless,
    /// From 0 for the value 1.
    Level(usize),
}

impl Heat {
    /// With at most `side` tiles each way.
    fn of(sheet: &Sheet, side: usize) -> Heat {
        let [across, up] = [0, 1].map(|axis| sheet.axes[axis].points.len());
        let block = [across, up].map(|points| points.div_ceil(side));
        let mut tiles = Raster::<Tile>::new(across.div_ceil(block[0]), up.div_ceil(block[1]));
        for (index, cell) in sheet.cells.iter().enumerate() {
            let tile = tiles.at(index / up / block[0], index % up / block[1]);
            match *cell {
                Cell::Value(0) => tile.losing = true,
                Cell::Value(value) => (tile.total, tile.count) = (tile.total + value as f64, tile.count + 1),
                Cell::Infinite | Cell::Undefined => tile.valueless = true,
                Cell::Absent => {}
            }
        }
        Heat { tiles, block, greatest: sheet.greatest_value() }
    }

    /// A losing position outweighs the rest of its tile. Otherwise the mean value picks one of `levels`.
    fn shade(&self, tile: &Tile, levels: usize) -> Shade {
        match tile {
            Tile { losing: true, .. } => Shade::Losing,
            Tile { count: 0, valueless: true, .. } => Shade::Valueless,
            Tile { count: 0, .. } => Shade::Blank,
            _ => {
                let share = (tile.total / tile.count as f64 - 1.0) / self.greatest as f64;
                Shade::Level(((share * levels as f64 + 1e-9) as usize).min(levels - 1))
            }
        }
    }

    fn has_valueless(&self) -> bool {
        self.tiles.pixels.iter().any(|tile| tile.valueless)
    }

    /// What to say of a map whose tiles hold several positions.
    fn caption(&self) -> Option<String> {
        let [across, up] = self.block;
        (across * up > 1)
            .then(|| format!("A tile is {across} by {up} positions, and is marked if one of them loses."))
    }
}

/// Round points of a heat map's axis, each with its index.
fn marks(axis: &Axis, most: usize) -> Vec<(usize, i64)> {
    let least = if axis.is_consecutive() { axis.points[0].into() } else { 0 };
    let indices = Scale { least, most: least + axis.points.len() as i128 - 1 }.ticks(most);
    indices.map(|tick| (tick - least) as usize).map(|index| (index, axis.points[index])).collect()
}
