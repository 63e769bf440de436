//! Plots as SVG.

use std::collections::BTreeMap;

use svg::node::element::Group;
use svg::{Document, Node};

use super::{Heat, Raster, Scale, Shade, marks, scatter};
use crate::report::canvas::{
    FAINT, INK, LETTER_WIDTH, LOSING, MUTED, TITLE_HEIGHT, WINNING, label, page, rectangle, rounded, stroke,
    text_width,
};
use crate::report::sheet::Sheet;

const SCATTER_WIDTH: usize = 720;
const SCATTER_HEIGHT: usize = 320;
/// With more positions than this, a scatter shows their density instead of a dot for each.
const MOST_DOTS: usize = 20_000;
const HEAT_SIDE: f64 = 480.0;
/// The most tiles along a side of a heat map, and the most shades of blue in it.
const MOST_TILES: usize = 160;
const MOST_LEVELS: u64 = 24;
const DARKEST: &str = "#08457e";

pub fn svg(sheet: &Sheet) -> String {
    let page = if sheet.axes.len() == 1 { scatter_page(sheet) } else { heat_page(sheet) };
    format!("{page}\n")
}

fn scatter_page(sheet: &Sheet) -> Document {
    const INSET: f64 = 10.0;
    let (across, up) = (Scale::of_points(&sheet.axes[0]), Scale::of_values(sheet));
    let (width, height) = (SCATTER_WIDTH, SCATTER_HEIGHT.min(40 * up.span().min(100) as usize + 40));
    let ticks = |scale: Scale, most, length: usize| {
        scale.ticks(most).map(|n| (INSET + scale.place(n, length + 1) as f64, n.to_string())).collect()
    };
    let frame = Frame {
        size: [width, height].map(|length| length as f64 + 2.0 * INSET),
        names: [&sheet.axes[0].name, "value"],
        ticks: [ticks(across, (90 / (across.digits() + 3)).min(10), width), ticks(up, 8, height)],
    };
    let lines = frame.ticks[1].iter().map(|tick| format!("M0 {}h{}", frame.size[1] - tick.0, frame.size[0]));
    let mut plot = Group::new().add(stroke(lines.collect(), FAINT, 1.0));

    let crowded = sheet.cells.len() > MOST_DOTS;
    let pixel = if crowded { 2 } else { 1 };
    let diameter =
        if crowded { 1.0 } else { rounded((80.0 / (sheet.cells.len() as f64).sqrt()).clamp(2.0, 8.0)) };
    let mut dots = Group::new().set("transform", format!("translate({INSET} {INSET}) scale({pixel})"));
    for (colour, wanted) in [(WINNING, (|value| value > 0) as fn(u64) -> bool), (LOSING, |value| value == 0)]
    {
        let raster = scatter(sheet, width / pixel + 1, height / pixel + 1, wanted);
        let densest = raster.pixels.iter().copied().max().unwrap_or(0) as f64;
        let quarters = |&count: &u64| match count {
            0 => None,
            _ if crowded && colour == WINNING => Some((4.0 * (count as f64 / densest).sqrt()).ceil() as u8),
            _ => Some(4),
        };
        for (quarters, path) in runs(&raster, quarters, 1) {
            let cap = if crowded { "square" } else { "round" };
            let opacity = f64::from(quarters + 1) / 5.0;
            dots.append(stroke(path, colour, diameter).set("stroke-linecap", cap).set("opacity", opacity));
        }
    }
    plot.append(dots);
    let winning = if crowded { "wins (darker: more positions)" } else { "wins" };
    let legend = Group::new()
        .add(label(0.0, 0.0, "start", "The player to move").set("fill", MUTED))
        .add(swatch(146.0, 0.0, LOSING, "loses"))
        .add(swatch(216.0, 0.0, WINNING, winning));
    plot.append(legend.set("transform", format!("translate(0 {})", frame.size[1] + 58.0)));
    frame.page(&sheet.title, plot, [8.0 + across.digits() as f64 * LETTER_WIDTH / 2.0, 78.0])
}

fn heat_page(sheet: &Sheet) -> Document {
    let heat = Heat::of(sheet, MOST_TILES);
    let counts = [heat.tiles.width, heat.tiles.height()].map(|tiles| tiles as f64);
    // Tiles are square, unless that would leave the map too thin to read.
    let square = (HEAT_SIDE / counts[0].max(counts[1])).min(40.0);
    let tile = counts.map(|tiles| square.max(160.0 / tiles).floor());
    let size = [0, 1].map(|axis| tile[axis] * counts[axis]);
    let ticks = |axis: usize, room: f64| {
        let marks = marks(&sheet.axes[axis], ((size[axis] / room) as usize).max(1)).into_iter();
        marks
            .map(|(index, n)| {
                (rounded((index as f64 + 0.5) * tile[axis] / heat.block[axis] as f64), n.to_string())
            })
            .collect()
    };
    let room = (Scale::of_points(&sheet.axes[0]).digits() + 3) as f64 * LETTER_WIDTH;
    let frame = Frame {
        size,
        names: [&sheet.axes[0].name, &sheet.axes[1].name],
        ticks: [ticks(0, room), ticks(1, 32.0)],
    };

    let levels = heat.greatest.min(MOST_LEVELS) as usize;
    let mut tiles = Group::new()
        .set("transform", format!("scale({} {}) translate(0 0.5)", tile[0], tile[1]))
        .set("shape-rendering", "crispEdges");
    for (shade, path) in runs(&heat.tiles, |tile| Some(heat.shade(tile, levels)), 0) {
        match shade {
            Shade::Blank => {}
            Shade::Losing => tiles.append(stroke(path, LOSING, 1.0)),
            Shade::Valueless => tiles.append(stroke(path, INK, 1.0)),
            Shade::Level(level) => {
                tiles.append(stroke(path, DARKEST, 1.0).set("opacity", opacity(level, levels)))
            }
        }
    }
    let mut plot = Group::new().add(tiles);
    if text_width(&heat.greatest.to_string()) + 6.0 <= tile[0] && tile[1] >= 18.0 && heat.caption().is_none()
    {
        plot.append(numbers(sheet, tile, size[1]));
    }
    let legend = heat_legend(&heat, levels);
    plot.append(legend.set("transform", format!("translate({} 0)", size[0] + 24.0)));
    let mut beyond = [48.0 + text_width(&heat.greatest.to_string()).max(64.0), 52.0];
    if let Some(caption) = heat.caption() {
        plot.append(label(0.0, size[1] + 58.0, "start", &caption).set("fill", MUTED));
        beyond = [beyond[0].max(text_width(&caption) - size[0]), 78.0];
    }
    frame.page(&sheet.title, plot, beyond)
}

fn opacity(level: usize, levels: usize) -> f64 {
    (8.0 + 92.0 * (level as f64 + 0.5) / levels as f64).round() / 100.0
}

/// Each value written on its tile.
fn numbers(sheet: &Sheet, tile: [f64; 2], height: f64) -> Group {
    let (mut numbers, rows, greatest) = (Group::new(), sheet.axes[1].points.len(), sheet.greatest_value());
    for (index, value) in
        sheet.cells.iter().enumerate().filter_map(|(index, cell)| Some((index, cell.value()?)))
    {
        let (x, y) =
            (((index / rows) as f64 + 0.5) * tile[0], height - ((index % rows) as f64 + 0.5) * tile[1]);
        let dark = value == 0 || (value as f64 - 0.5) / greatest as f64 > 0.6;
        numbers
            .append(label(x, y, "middle", &value.to_string()).set("fill", if dark { "white" } else { INK }));
    }
    numbers
}

fn heat_legend(heat: &Heat, levels: usize) -> Group {
    const BAR: f64 = 96.0;
    let mut legend =
        Group::new().set("shape-rendering", "crispEdges").add(swatch(0.0, 6.0, LOSING, "losing"));
    if levels > 0 {
        let step = BAR / levels as f64;
        for level in 0..levels {
            let band = rectangle(0.0, 28.0 + BAR - (level + 1) as f64 * step, 12.0, step);
            legend.append(band.set("fill", DARKEST).set("opacity", opacity(level, levels)));
        }
        legend.append(label(18.0, 22.0 + BAR, "start", "value 1"));
    }
    if levels > 1 {
        legend.append(label(18.0, 34.0, "start", &heat.greatest.to_string()));
    }
    if heat.has_valueless() {
        legend.append(swatch(0.0, 50.0 + BAR, INK, "no value"));
    }
    legend
}

fn swatch(x: f64, y: f64, colour: &str, meaning: &str) -> Group {
    Group::new().add(rectangle(x, y - 6.0, 12.0, 12.0).set("fill", colour)).add(label(
        x + 18.0,
        y,
        "start",
        meaning,
    ))
}

/// For each kind of pixel, a path with a horizontal line for each run of it. A line is `shortened` by the
/// length that its caps will add.
fn runs<T: Clone + Default, K: Ord>(
    raster: &Raster<T>,
    kind: impl Fn(&T) -> Option<K>,
    shortened: usize,
) -> BTreeMap<K, String> {
    // Each path moves on from where its last line ended, which takes fewer digits.
    let mut paths = BTreeMap::<K, (String, Option<(usize, usize)>)>::new();
    for (y, row) in raster.rows().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| kind(a) == kind(b)) {
            if let Some(kind) = kind(&run[0]) {
                let (path, pen) = paths.entry(kind).or_default();
                let length = run.len() - shortened;
                *path += &match pen.replace((x + length, y)) {
                    Some((end, row)) if row == y => format!("m{} 0h{length}", x - end),
                    _ => format!("M{x} {y}h{length}"),
                };
            }
            x += run.len();
        }
    }
    paths.into_iter().map(|(kind, (path, _))| (kind, path)).collect()
}

/// The axes of a plot: across, then up. A tick is its distance from the lower left corner, and its number.
struct Frame<'a> {
    size: [f64; 2],
    names: [&'a str; 2],
    ticks: [Vec<(f64, String)>; 2],
}

impl Frame<'_> {
    /// The whole picture. `plot` has its origin at the upper left, and reaches `beyond` the right and bottom.
    fn page(&self, title: &str, mut plot: Group, beyond: [f64; 2]) -> Document {
        let [width, height] = self.size;
        let mut lines = format!("M0 0V{height}H{width}");
        for (x, number) in &self.ticks[0] {
            lines += &format!("M{x} {height}v5");
            plot.append(label(*x, height + 16.0, "middle", number));
        }
        for (y, number) in &self.ticks[1] {
            lines += &format!("M0 {}h-5", rounded(height - y));
            plot.append(label(-9.0, height - y, "end", number));
        }
        let left = 48.0 + self.ticks[1].iter().map(|tick| text_width(&tick.1)).fold(0.0, f64::max).ceil();
        let upright = format!("translate({} {}) rotate(-90)", 24.0 - left, height / 2.0);
        let plot = plot
            .add(stroke(lines, MUTED, 1.0))
            .add(label(width / 2.0, height + 36.0, "middle", self.names[0]).set("font-style", "italic"))
            .add(
                label(0.0, 0.0, "middle", self.names[1])
                    .set("font-style", "italic")
                    .set("transform", upright),
            );
        page(title, left + width + beyond[0] + 12.0, TITLE_HEIGHT + height + beyond[1])
            .add(plot.set("transform", format!("translate({left} {TITLE_HEIGHT})")))
    }
}
