//! Plots made of characters.

use super::{Heat, Raster, Scale, Shade, marks, scatter};
use crate::report::sheet::Sheet;

const COLUMNS: usize = 66;
const ROWS: usize = 21;
const SHADES: [&str; 4] = ["░░", "▒▒", "▓▓", "██"];
/// The bit of each dot of a Braille character, by row and column.
const DOTS: [[u32; 2]; 4] = [[0, 3], [1, 4], [2, 5], [6, 7]];

pub fn text(sheet: &Sheet) -> String {
    if sheet.axes.len() == 1 { scatter_text(sheet) } else { heat_text(sheet) }
}

fn scatter_text(sheet: &Sheet) -> String {
    let (across, up) = (Scale::of_points(&sheet.axes[0]), Scale::of_values(sheet));
    let height = (up.span() + 1).min(ROWS as i128) as usize;
    let (rows, width) = if across.span() < COLUMNS as i128 {
        let width = across.span() as usize * (COLUMNS / (across.span() as usize + 1)).min(3) + 1;
        let raster = scatter(sheet, width, height, |_| true);
        let dots = |row: &[u64]| row.iter().map(|&count| if count > 0 { '•' } else { ' ' }).collect();
        (raster.rows().map(dots).collect(), width)
    } else {
        // With a row for each value, each uses one line of dots, so that it stays beside its number.
        let lines = if up.span() < ROWS as i128 { 1 } else { 4 };
        (braille(&scatter(sheet, 2 * COLUMNS, lines * height, |_| true), lines), COLUMNS)
    };
    let ticks = |scale: Scale, most, places| {
        scale.ticks(most).map(|n| (scale.place(n, places), n.to_string())).collect()
    };
    let frame = Frame {
        across: ticks(across, (width / (across.digits() + 4)).max(1), width),
        up: ticks(up, if up.span() < ROWS as i128 { ROWS } else { ROWS / 3 }, height),
        width,
    };
    format!("{}\n{}", sheet.title, frame.around(rows, &sheet.axes[0].name))
}

/// A character for each two columns and `lines` rows.
fn braille(raster: &Raster<u64>, lines: usize) -> Vec<String> {
    let mut letters = vec![vec![0; raster.width / 2]; raster.height() / lines];
    for (y, row) in raster.rows().enumerate() {
        for x in (0..row.len()).filter(|&x| row[x] > 0) {
            letters[y / lines][x / 2] |= 1 << DOTS[if lines == 1 { 1 } else { y % 4 }][x % 2];
        }
    }
    let letter = |&dots: &u32| char::from_u32(0x2800 + dots).filter(|_| dots > 0).unwrap_or(' ');
    letters.iter().map(|row| row.iter().map(letter).collect()).collect()
}

fn heat_text(sheet: &Sheet) -> String {
    let heat = Heat::of(sheet, COLUMNS / 2);
    let levels = heat.greatest.min(SHADES.len() as u64) as usize;
    let tile = |tile| match heat.shade(tile, levels) {
        Shade::Blank => "  ",
        Shade::Losing => "[]",
        Shade::Valueless => "··",
        Shade::Level(level) => SHADES[level],
    };
    let rows = heat.tiles.rows().map(|row| row.iter().map(tile).collect()).collect();
    let ticks = |axis: usize, most: usize, letters: usize| {
        let marks = marks(&sheet.axes[axis], most.max(1)).into_iter();
        marks.map(|(index, point)| (index / heat.block[axis] * letters, point.to_string())).collect()
    };
    let width = 2 * heat.tiles.width;
    let across = ticks(0, width / (Scale::of_points(&sheet.axes[0]).digits() + 3), 2);
    let frame = Frame { across, up: ticks(1, heat.tiles.height().div_ceil(3), 1), width };

    let mut key = String::from("[] losing");
    let least = |level: usize| (u128::from(heat.greatest) * level as u128).div_ceil(levels as u128) + 1;
    for (level, shade) in SHADES[..levels].iter().enumerate() {
        let (from, to) = (least(level), least(level + 1) - 1);
        key += &if from == to { format!("  {shade} {from}") } else { format!("  {shade} {from}..{to}") };
    }
    if heat.has_valueless() {
        key += "  ·· no value";
    }
    let caption = heat.caption().map(|caption| caption + "\n").unwrap_or_default();
    format!(
        "{}\n{}\n{}{key}\n{caption}",
        sheet.title,
        sheet.axes[1].name,
        frame.around(rows, &sheet.axes[0].name)
    )
}

/// The axes of a plot. A tick is a column, or a row counted from the bottom, and its number.
struct Frame {
    across: Vec<(usize, String)>,
    up: Vec<(usize, String)>,
    width: usize,
}

impl Frame {
    fn around(&self, rows: Vec<String>, name: &str) -> String {
        let margin = self.up.iter().map(|tick| tick.1.len()).max().unwrap_or(0);
        let mut text = String::new();
        for (row, up) in rows.iter().zip((0..rows.len()).rev()) {
            let (number, edge) =
                self.up.iter().find(|tick| tick.0 == up).map_or(("", '│'), |tick| (&tick.1, '┤'));
            text += &format!("{number:>margin$} {edge}{}\n", row.trim_end());
        }
        let (mut rule, mut numbers) = (vec!['─'; self.width], String::new());
        for (column, number) in &self.across {
            if numbers.is_empty() || numbers.len() < *column {
                rule[*column] = '┬';
                numbers = format!("{numbers:column$}{number}");
            }
        }
        text + &format!("{0:margin$} └{1} {name}\n{0:margin$}  {numbers}\n", "", String::from_iter(rule))
    }
}
