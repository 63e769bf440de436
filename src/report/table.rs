//! Tables of values: for reading, as CSV, and as an OEIS b-file.

use std::fmt::Write as _;

use super::sheet::{Axis, Cell, Sheet};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::theory::heap::Period;

/// A table for reading may have this many cells.
pub const MOST_CELLS_PRINTED: u64 = 100_000;
/// The columns of a table that is not folded at its period. A shorter period is repeated to about this.
const USUAL_COLUMNS: u64 = 10;
/// A longer period would not fit across a terminal.
const LONGEST_FOLD: u64 = 40;

/// A table for reading. `period` is what is known of the values along its one axis.
pub fn text(sheet: &Sheet, period: Option<Period>) -> String {
    let mut heading = sheet.title.clone();
    let rows = match sheet.axes.as_slice() {
        [rows, columns] => {
            let corner = format!("{} \\ {}", rows.name, columns.name);
            let cells = sheet.cells.chunks(columns.points.len());
            grid(corner, columns.points.iter().map(i64::to_string), rows.points.iter().zip(cells))
        }
        [axis] if axis.is_consecutive() => {
            let length = match period {
                Some(period @ (Period::Proved(pattern, _) | Period::Observed(pattern, _))) => {
                    heading += &format!(
                        ": {pattern}, {}",
                        if matches!(period, Period::Proved(..)) {
                            "proved"
                        } else {
                            "observed but not proved"
                        }
                    );
                    pattern.length
                }
                Some(Period::NotFound(_)) | None => USUAL_COLUMNS,
            };
            folded(axis, &sheet.cells, length)
        }
        axes => {
            grid(axes[0].name.clone(), ["value".to_owned()], axes[0].points.iter().zip(sheet.cells.chunks(1)))
        }
    };
    let key = [
        (Cell::Value(0), "[0] marks a losing position."),
        (Cell::Infinite, "∞ marks an infinite value."),
        (Cell::Undefined, "! marks a win at once, which has no value."),
    ];
    let key =
        key.iter().filter(|(cell, _)| sheet.cells.contains(cell)).map(|(_, meaning)| format!("{meaning}\n"));
    format!("{heading}\n{rows}{}", key.collect::<String>())
}

/// Rows as long as a whole number of periods, so that a column repeats.
fn folded(axis: &Axis, cells: &[Cell], period: u64) -> String {
    let columns =
        if period > LONGEST_FOLD { USUAL_COLUMNS } else { period * (USUAL_COLUMNS / period).max(1) };
    let columns = cells.len().min(columns as usize);
    let offsets = (0..columns).map(|offset| format!("+{offset}"));
    grid(axis.name.clone(), offsets, axis.points.iter().step_by(columns).zip(cells.chunks(columns)))
}

fn grid<'a>(
    corner: String,
    headings: impl IntoIterator<Item = String>,
    rows: impl Iterator<Item = (&'a i64, &'a [Cell])>,
) -> String {
    // Each entry ends in a space or a bracket, so that the digits line up.
    let entry = |cell: &Cell| match cell {
        Cell::Value(0) => "[0]".to_owned(),
        Cell::Value(value) => format!("{value} "),
        Cell::Infinite => "∞ ".to_owned(),
        Cell::Undefined => "! ".to_owned(),
        Cell::Absent => String::new(),
    };
    let mut lines = vec![(corner, headings.into_iter().map(|heading| heading + " ").collect::<Vec<_>>())];
    lines.extend(rows.map(|(point, cells)| (point.to_string(), cells.iter().map(entry).collect())));
    let margin = lines.iter().map(|line| line.0.chars().count()).max().unwrap_or(0);
    let width = lines.iter().flat_map(|line| &line.1).map(|entry| entry.chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for (index, (name, entries)) in lines.iter().enumerate() {
        let row: String = entries.iter().map(|entry| format!(" {entry:>width$}")).collect();
        text += &format!("{name:>margin$} │{}\n", row.trim_end());
        if index == 0 {
            text += &format!("{}┼{}\n", "─".repeat(margin + 1), "─".repeat(entries.len() * (width + 1)));
        }
    }
    text
}

/// A record for each position: its free arguments, then its value under the family's name. Every heading
/// starts with a name of the language, so a spreadsheet takes none of them for a formula.
pub fn csv(sheet: &Sheet) -> Result<Vec<u8>> {
    let failed = |cause| Error::new(format!("cannot write the table as CSV: {cause}"));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(sheet.axes.iter().map(|axis| &axis.name).chain([&sheet.title])).map_err(failed)?;
    for (index, cell) in sheet.cells.iter().enumerate() {
        limits::spend(64)?;
        let arguments = sheet.arguments(index);
        match cell {
            Cell::Value(value) => writer.serialize((arguments.as_slice(), value)).map_err(failed)?,
            Cell::Infinite => writer.serialize((arguments.as_slice(), "inf")).map_err(failed)?,
            Cell::Undefined => writer.serialize((arguments.as_slice(), "none")).map_err(failed)?,
            Cell::Absent => {}
        }
    }
    writer.into_inner().map_err(|cause| failed(cause.into_error().into()))
}

/// A line `n value` for each term, as the On-Line Encyclopedia of Integer Sequences takes them.
pub fn b_file(sheet: &Sheet) -> Result<String> {
    let unfit = |why: String| Error::new(why).hint("a file whose name ends in .csv takes any table");
    let axis = match sheet.axes.as_slice() {
        [axis] if axis.is_consecutive() => axis,
        _ => return Err(unfit("a b-file takes one range, in steps of 1".to_owned())),
    };
    let mut text = format!("# {}\n", sheet.title);
    for (n, cell) in axis.points.iter().zip(&sheet.cells) {
        limits::spend(64)?;
        let gap =
            || unfit(format!("a b-file has no gaps, but there is no finite value at {} = {n}", axis.name));
        // Writing to a String does not fail.
        _ = writeln!(text, "{n} {}", cell.value().ok_or_else(gap)?);
    }
    Ok(text)
}
