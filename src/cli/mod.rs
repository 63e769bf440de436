//! The command line: options, what to run, and the exit status.

use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use crate::check::Origin;
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::session::Session;

/// Write the moves of an impartial game; get its values, winners and winning moves.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A script to run. Standard input is left for it to read
    file: Option<PathBuf>,
    /// Run this code, after FILE and in its scope
    #[arg(short, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Use this many threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Stop at this much memory, such as 500M or 2G
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Use memoised mex over the move rules, and no claim, period, kernel or pruning
    #[arg(long)]
    plain: bool,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let (defaults, limits) = (Settings::default(), Limits::default());
    let settings = Settings {
        plain: arguments.plain,
        threads: arguments.threads.map_or(defaults.threads, NonZero::get),
    };
    let limits =
        Limits { memory: arguments.memory.unwrap_or(limits.memory), time: arguments.time_limit, ..limits };
    let mut session = match Session::new(settings, limits, Box::new(io::stdin()), Box::new(io::stdout())) {
        Ok(session) => session,
        Err(error) => return report(&error, &format!("{error}\n")),
    };
    if io::stdout().is_terminal() {
        session.flush_each_line();
    }
    let status = match run(&mut session, &arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error, &session.render(&error, io::stderr().is_terminal())),
    };
    // The system takes large tables back faster than they can be freed.
    std::mem::forget(session);
    status
}

fn run(session: &mut Session, arguments: &Arguments) -> Result<()> {
    if let Some(path) = &arguments.file {
        session.run_file(path)?;
    }
    match &arguments.eval {
        Some(code) => session.run("<code>", code, Origin::default()),
        None if arguments.file.is_some() => Ok(()),
        None => {
            let text = io::read_to_string(io::stdin())
                .map_err(|cause| Error::new(format!("cannot read the script: {cause}")))?;
            session.run("<stdin>", &text, Origin::default())
        }
    }
}

fn report(error: &Error, text: &str) -> ExitCode {
    let status = match error.kind {
        ErrorKind::OutputClosed => return ExitCode::SUCCESS,
        ErrorKind::Script | ErrorKind::FalseClaim => 1,
        ErrorKind::Limit | ErrorKind::Budget => 3,
        ErrorKind::Interrupted => 130,
    };
    // There is nowhere left to report a failure to write this.
    _ = io::stderr().write_all(text.as_bytes());
    ExitCode::from(status)
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) =
        upper.split_at(upper.find(|letter: char| letter.is_alphabetic()).unwrap_or(upper.len()));
    let power = ["K", "M", "G", "T"].iter().position(|&prefix| unit.trim_end_matches(['I', 'B']) == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32 + 1));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or("write a size with its unit, such as 500M or 2G")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("write a number of seconds, such as 10 or 0.5")
}
