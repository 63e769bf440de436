//! A session whose output goes to a program, as data, and not to a person.

use std::io::{self, Read, Write};
use std::rc::Rc;

use super::{Output, Value, Verdict};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::engine::Settings;
use crate::runtime::{Shown, output_failure};
use crate::session::Session;

/// `listener` is given everything in order, a batch at a time.
pub fn session_with_listener(
    settings: Settings,
    limits: Limits,
    input: Box<dyn Read>,
    listener: impl Fn(Vec<Output>) -> io::Result<()> + 'static,
) -> Result<Session> {
    let listener = Rc::new(listener);
    let lines = Lines { unfinished: Vec::new(), listener: Rc::clone(&listener) };
    let session = Session::new(settings, limits, input, Box::new(lines))?;
    session.divert_shown(Box::new(move |shown| {
        let output = match shown {
            Shown::Value(value) => {
                Output::Value { value: Value::new(value)?, type_name: value.ty().to_string() }
            }
            Shown::Verdict(verdict) => Output::Verdict(Box::new(Verdict::new(verdict))),
        };
        listener(vec![output]).map_err(output_failure)
    }));
    Ok(session)
}

/// Cuts printed text into lines.
struct Lines<F> {
    unfinished: Vec<u8>,
    listener: Rc<F>,
}

impl<F: Fn(Vec<Output>) -> io::Result<()>> Lines<F> {
    fn send(&mut self, length: usize) -> io::Result<()> {
        let text = String::from_utf8_lossy(&self.unfinished[..length]);
        let lines = text.split_terminator('\n').map(|line| Output::Line(line.to_owned())).collect();
        self.unfinished.drain(..length);
        (self.listener)(lines)
    }
}

impl<F: Fn(Vec<Output>) -> io::Result<()>> Write for Lines<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let waiting = self.unfinished.len();
        self.unfinished.extend_from_slice(bytes);
        if let Some(last) = bytes.iter().rposition(|&byte| byte == b'\n') {
            self.send(waiting + last + 1)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(self.unfinished.len())
    }
}
