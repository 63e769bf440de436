//! The input of code that runs at the REPL: lines that the user types when the code asks.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::editor::unusable;
use crate::base::error::Result;

pub struct Keyboard {
    lines: DefaultEditor,
    unread: VecDeque<u8>,
    /// Set by Ctrl-C, which the line editor takes as a key and not as a signal.
    interrupt: Arc<AtomicBool>,
}

impl Keyboard {
    pub fn new(interrupt: Arc<AtomicBool>) -> Result<Keyboard> {
        Ok(Keyboard { lines: DefaultEditor::new().map_err(unusable)?, unread: VecDeque::new(), interrupt })
    }
}

impl Read for Keyboard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.lines.readline("? ") {
                Ok(line) => self.unread.extend(line.bytes().chain([b'\n'])),
                Err(ReadlineError::Eof) => {}
                Err(ReadlineError::Interrupted) => {
                    self.interrupt.store(true, Ordering::Relaxed);
                    return Err(io::ErrorKind::Interrupted.into());
                }
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        self.unread.read(buffer)
    }
}
