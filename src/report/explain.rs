//! How an answer comes about: the xor of a sum, the mex of a component, and the methods that ran.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Instant;

use super::Subject;
use super::text::{abridged, abridged_to, aligned, counted};
use super::verdict::{Verdict, Worth};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::limits::attempt;
use crate::base::source::Sources;
use crate::engine::{Convention, Engine, Method, Sum, Work};

/// The work that listing the options of one position may take.
const MEX_BUDGET: u64 = 1 << 24;
/// The most rows of options, and the most rulesets, that are shown.
const MOST_ROWS: usize = 12;
const MOST_RULESETS: usize = 6;

pub fn explain(engine: &mut Engine, subject: Subject, sources: &Sources) -> Result<String> {
    let started = Instant::now();
    let verdict = Verdict::of(engine, subject, sources)?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    // A small heap is searched without a look at its rule's shape, which would say why a large one is slow.
    for copies in subject.sum.copies().take(MOST_RULESETS) {
        if copies.component.outline().scalars == Some(1) {
            engine.heap_shape(copies.component)?;
        }
    }
    let method = methods(engine.work_behind(subject.sum), subject.convention, sources);

    let advice = verdict.advice().map(|advice| advice + "\n").unwrap_or_default();
    let mut sections = vec![format!("{}\n{}\n{advice}", abridged(subject), verdict.headline())];
    if verdict.terms.is_empty() {
        sections.extend(mex_of_whole(engine, subject, &verdict)?);
    } else {
        sections.extend(xor_table(engine, &verdict)?);
        sections.extend(mex_of_terms(engine, subject, &verdict)?);
    }
    sections.extend(verdict.key().map(|key| format!("{key}\n")));
    let grounds: String = verdict.grounds.iter().map(|ground| format!("{ground}\n")).collect();
    sections.push(format!("{method}{grounds}Time: {milliseconds:.1} ms\n"));
    Ok(sections.join("\n"))
}

fn xor_table(engine: &mut Engine, verdict: &Verdict) -> Result<Option<String>> {
    let Worth::Finite(total) = verdict.value else { return Ok(None) };
    let (mut rows, mut rest) = (Vec::new(), total);
    for term in &verdict.terms {
        let value = match term.value {
            Worth::Finite(value) => value * (term.count % 2),
            Worth::OutOfReach if term.count % 2 == 0 => 0,
            Worth::OutOfReach | Worth::Infinite(_) | Worth::Undefined => return Ok(None),
        };
        rows.push((term.name(), value));
        rest ^= value;
    }
    if verdict.unlisted > 0 {
        rows.push((format!("{} more", verdict.unlisted), rest));
    }
    rows.push(("xor".to_owned(), total));
    let greatest = rows.iter().map(|row| row.1).max().unwrap_or(0);
    let (digits, bits) = (greatest.to_string().len(), format!("{greatest:b}").len());
    let rows = rows.into_iter().map(|(name, value)| [name, format!("{value:digits$} = {value:0bits$b}")]);
    let mut lines: Vec<String> = aligned(rows).lines().map(|line| format!("{line}\n")).collect();
    lines.insert(lines.len() - 1, format!("  {}\n", "─".repeat(lines[0].chars().count() - 3)));

    let moral = match &verdict.winning_move {
        Some(winning) => {
            let from = engine.component_value(&winning.made.from)?;
            let name = abridged(&winning.made.from);
            format!(
                "The winning move makes the xor 0, by taking {name} from value {from} to {}.\n",
                from ^ total
            )
        }
        None if total == 0 => "Any move changes one value, so it makes the xor nonzero.\n".to_owned(),
        None => String::new(),
    };
    Ok(Some(format!(
        "The value of a sum is the xor of the values of its components:\n{}{moral}",
        lines.concat()
    )))
}

const MEX: &str = "the mex: the least value that none of its options has";

/// A row for each value among the options, with an option that has it.
fn mex_of_whole(engine: &mut Engine, subject: Subject, verdict: &Verdict) -> Result<Option<String>> {
    let Worth::Finite(mex) = verdict.value else { return Ok(None) };
    let Some(options) = options_by_value(engine, subject)? else { return Ok(None) };
    if options.is_empty() {
        return Ok(Some(format!("There is no move, so the value is {mex}.\n")));
    }
    let row = |(value, (first, count)): (&u64, &(Sum, u64))| {
        let others = if *count > 1 { format!(", and {} more", count - 1) } else { String::new() };
        [value.to_string(), format!("{}{others}", abridged_to(72, first))]
    };
    let shortened = |rows: Vec<[String; 2]>| match rows.len() {
        0..=MOST_ROWS => rows,
        all => [&rows[..3], &[["…".to_owned(), String::new()]], &rows[all - 3..]].concat(),
    };
    let mut rows = vec![["value".to_owned(), "option".to_owned()]];
    rows.extend(shortened(options.range(..mex).map(row).collect()));
    rows.push([mex.to_string(), "none".to_owned()]);
    rows.extend(shortened(options.range(mex..).map(row).collect()));
    let misere =
        if verdict.misere { "Under misère play a position without moves has value 1.\n" } else { "" };
    Ok(Some(format!("The value of a position is {MEX}.\n{}{misere}", aligned(rows))))
}

fn mex_of_terms(engine: &mut Engine, subject: Subject, verdict: &Verdict) -> Result<Option<String>> {
    let mut rows = Vec::new();
    for term in &verdict.terms {
        if let Worth::Finite(mex) = term.value
            && let Some(options) =
                options_by_value(engine, Subject { sum: &term.component.clone().into(), ..subject })?
        {
            let values: Vec<u64> = options.into_keys().collect();
            rows.push([
                abridged(&term.component),
                format!("mex {{{}}} = {mex}", abridged(as_ranges(&values))),
            ]);
        }
    }
    Ok((!rows.is_empty()).then(|| format!("The value of a component is {MEX}.\n{}", aligned(rows))))
}

/// For each finite value, the first option that has it and how many do. `None` if they are too many to list.
fn options_by_value(engine: &mut Engine, subject: Subject) -> Result<Option<BTreeMap<u64, (Sum, u64)>>> {
    attempt(MEX_BUDGET, || {
        let mut options = BTreeMap::new();
        for copies in subject.sum.copies() {
            engine.visit_moves(copies.component, None, &mut |engine, made| {
                limits::spend(256)?;
                let option = subject.sum.replaced(copies.index, &made.to)?;
                if let Worth::Finite(value) = (Subject { sum: &option, ..subject }).worth(engine)? {
                    let count = &mut options.entry(value).or_insert((option, 0u64)).1;
                    *count = count.saturating_add(copies.count);
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(options)
    })
}

/// Ascending numbers, with each long run written as `a..b`.
fn as_ranges(numbers: &[u64]) -> String {
    let pieces = numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, _, _, .., last] => vec![format!("{first}..{last}")],
        _ => run.iter().map(u64::to_string).collect(),
    });
    pieces.collect::<Vec<_>>().join(", ")
}

fn methods(mut work: Vec<Work>, convention: Convention, sources: &Sources) -> String {
    work.retain_mut(|work| {
        work.methods.retain(|method| method.serves(convention));
        !work.methods.is_empty()
    });
    let mut text = String::new();
    for work in work.iter().take(MOST_RULESETS) {
        let positions = work.positions + work.heaps.heaps;
        let stored = if positions > 0 && convention == Convention::Normal {
            format!(", with {} stored", counted(positions, "position"))
        } else {
            String::new()
        };
        text += &format!("Method for {}{stored}:\n", work.ruleset.outline.name);
        text.extend(work.methods.iter().map(|method| format!("  {method}\n")));
        if convention == Convention::Normal && !work.methods.contains(&Method::Claim) {
            text.extend(
                work.heaps.obstacle.iter().map(|obstacle| near_miss("take-and-break", obstacle, sources)),
            );
        }
        if work.methods.contains(&Method::Table) {
            text.extend(
                work.row_obstacle.iter().map(|obstacle| near_miss("a row at a time", obstacle, sources)),
            );
        }
    }
    if work.len() > MOST_RULESETS {
        text += &format!("And those for {}.\n", counted((work.len() - MOST_RULESETS) as u64, "more ruleset"));
    }
    text
}

/// Why a rule does not get a quicker method.
fn near_miss(method: &str, obstacle: &Error, sources: &Sources) -> String {
    let quoted = obstacle.labels.first().map(|label| {
        format!(
            " at `{}` ({})",
            abridged_to(40, sources.text(label.span)),
            abridged(sources.place(label.span))
        )
    });
    format!("  not {method}{}: {}\n", quoted.unwrap_or_default(), abridged_to(300, obstacle))
}
