//! The line of progress: on a terminal, and nowhere else.

use crate::terminal::{Home, PROGRESS_END, PROGRESS_START, Terminal};

const ENDLESS_TABLE: &str = "period(Octal(\"0.007\", _), 10**9)";

#[test]
fn progress_is_shown_and_then_erased_before_the_next_output() {
    let home = Home::new();
    let mut terminal = home.repl(&["--threads", "1"]);
    terminal.submit(ENDLESS_TABLE);
    for part in ["working for ", " heaps, ", " a second, ", " MB, about ", " left"] {
        terminal.expect(part);
    }
    terminal.press("\x03");
    terminal.expect(&format!("{PROGRESS_START}{PROGRESS_END}\r\nStopped."));
}

#[test]
fn progress_is_erased_before_an_error() {
    let home = Home::new();
    let mut terminal = Terminal::of(home.grundy(&["-e", "var n = 0\nwhile true { n ^= 1 }"]));
    terminal.expect("working for ");
    terminal.press("\x03");
    terminal.expect(&format!("{PROGRESS_START}{PROGRESS_END}"));
    assert_eq!(terminal.exit_status(), 130);
}

#[test]
fn a_pipe_gets_no_progress() {
    let output = Home::new().grundy(&["--time-limit", "1.5", "-e", ENDLESS_TABLE]).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(errors.contains("time limit") && !errors.contains("working") && output.stdout.is_empty());
}
