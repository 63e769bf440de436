//! `--json`: one object on each line of standard output.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::api::{Error, ErrorKind, Output, Value, Verdict};
use crate::engine::Outcome;

/// JavaScript reads every number as a double, which is exact only up to this.
const LARGEST_SAFE_INTEGER: u128 = (1 << 53) - 1;

pub fn write_outputs(outputs: Vec<Output>) -> io::Result<()> {
    write(outputs.into_iter().map(|output| match output {
        Output::Line(text) => json!({ "kind": "line", "text": text }),
        Output::Value { value: shown, type_name } => {
            json!({ "kind": "value", "type": type_name, "value": value(shown) })
        }
        Output::Verdict(found) => verdict(&found),
    }))
}

pub fn write_error(error: &Error) -> io::Result<()> {
    let cause = match error.kind {
        ErrorKind::Script => "script",
        ErrorKind::FalseClaim => "false claim",
        ErrorKind::Limit => "limit",
        ErrorKind::Interrupted => "interrupted",
    };
    let places = error.places.iter().map(|place| {
        json!({
            "file": place.file, "line": place.line, "column": place.column,
            "length": place.length, "label": place.label,
        })
    });
    write([json!({
        "kind": "error", "cause": cause, "message": error.message, "hint": error.hint,
        "places": Json::from_iter(places),
    })])
}

fn write(objects: impl IntoIterator<Item = Json>) -> io::Result<()> {
    let lines: String = objects.into_iter().map(|object| format!("{object}\n")).collect();
    io::stdout().write_all(lines.as_bytes())
}

fn verdict(verdict: &Verdict) -> Json {
    let outcome = match verdict.outcome {
        Outcome::Win => "win",
        Outcome::Loss => "loss",
        Outcome::Draw => "draw",
    };
    let components = verdict.components.iter().map(|component| {
        json!({ "position": component.position, "count": int(component.count), "value": component.value.map(int) })
    });
    let winning_move = verdict.winning_move.as_ref().map(|found| {
        json!({
            "index": int(found.index), "label": found.label,
            "from": found.from, "to": found.to, "result": found.result,
        })
    });
    json!({
        "kind": "verdict", "position": verdict.position, "misere": verdict.misere, "outcome": outcome,
        "value": verdict.value.map(int), "components": Json::from_iter(components),
        "winning_move": winning_move, "grounds": verdict.grounds, "text": verdict.text,
    })
}

fn value(shown: Value) -> Json {
    match shown {
        Value::Int(n) => int(n),
        Value::Bool(truth) => truth.into(),
        Value::Char(letter) => letter.to_string().into(),
        Value::Str(text) | Value::Other(text) => text.into(),
        Value::List(items) | Value::Tuple(items) => items.into_iter().map(value).collect(),
        Value::Set(members) => members.into_iter().map(int).collect(),
        Value::Grid(cells) => cells.into_iter().map(|(row, column)| json!([int(row), int(column)])).collect(),
        Value::Map(entries) => {
            entries.into_iter().map(|(key, item)| json!([value(key), value(item)])).collect()
        }
    }
}

/// A number if every reader gets it right, and otherwise its digits as a string.
fn int(n: impl Into<i128>) -> Json {
    let n = n.into();
    if n.unsigned_abs() <= LARGEST_SAFE_INTEGER { (n as i64).into() } else { n.to_string().into() }
}
