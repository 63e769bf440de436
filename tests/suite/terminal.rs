//! The real binary behind a pseudo-terminal. Every step waits for output, and none for time to pass.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE_MS: u64 = 60_000;
/// The line editor turns bracketed paste on when it is ready for keys, and off when it has a line.
const READY: &str = "\x1b[?2004h";
const ACCEPTED: &str = "\x1b[?2004l";
pub const PROGRESS_START: &str = "\x1b[?7l\r\x1b[K";
pub const PROGRESS_END: &str = "\x1b[?7h";
pub const UP: &str = "\x1b[A";

/// A folder to work in, which also stands for the user's home.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Home {
        Home(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn grundy(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_grundy"));
        command.args(arguments).current_dir(self.0.path()).env("HOME", self.0.path());
        command.env_remove("XDG_DATA_HOME").env("TERM", "xterm").env("NO_COLOR", "1");
        command
    }

    /// The REPL, at its first prompt.
    pub fn repl(&self, arguments: &[&str]) -> Terminal {
        let mut terminal = Terminal::of(self.grundy(arguments));
        terminal.expect(READY);
        terminal
    }
}

pub struct Terminal(PtySession);

impl Terminal {
    pub fn of(command: Command) -> Terminal {
        Terminal(spawn_command(command, Some(PATIENCE_MS)).unwrap())
    }

    pub fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// Waits for `text`, and gives what came before it, less any progress that was shown.
    pub fn expect(&mut self, text: &str) -> String {
        // rexpect makes a character of each byte.
        let before = self.0.exp_string(&text.bytes().map(char::from).collect::<String>()).unwrap();
        let before = String::from_utf8(before.chars().map(|byte| byte as u8).collect()).unwrap();
        let pieces = before
            .split(PROGRESS_START)
            .map(|piece| piece.split_once(PROGRESS_END).map_or(piece, |halves| halves.1));
        pieces.collect::<String>().replace('\r', "")
    }

    /// Presses these keys and Enter, and waits until the line has been taken.
    pub fn submit(&mut self, keys: &str) {
        self.press(&format!("{keys}\r"));
        self.expect(ACCEPTED);
    }

    /// What is printed before the next prompt.
    pub fn answer(&mut self) -> String {
        self.expect(READY).trim().to_owned()
    }

    pub fn enter(&mut self, keys: &str) -> String {
        self.submit(keys);
        self.answer()
    }

    #[track_caller]
    pub fn assert_says(&mut self, keys: &str, part: &str) {
        let answer = self.enter(keys);
        assert!(answer.contains(part), "`{keys}` should say `{part}`, but said:\n{answer}");
    }

    pub fn exit_status(mut self) -> i32 {
        self.0.exp_eof().unwrap();
        match self.0.process().wait().unwrap() {
            WaitStatus::Exited(_, status) => status,
            other => panic!("the process ended as {other:?}"),
        }
    }
}
