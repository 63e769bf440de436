//! Running Grundy source from Rust.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use super::{Error, Output, Value, session_with_listener};
use crate::base::limits::Limits;
use crate::base::source::Sources;
use crate::check::Origin;
use crate::engine::Settings;
use crate::session::Session;

/// Runs Grundy source, and keeps its declarations, variables and results from one call to the next.
///
/// As at the REPL, a name may be declared again, and code that fails changes nothing.
pub struct Interpreter {
    session: Session,
    outputs: Rc<RefCell<Vec<Output>>>,
}

impl Interpreter {
    /// An interpreter whose scripts have no input. It fails if Cranelift does not support this processor.
    pub fn new() -> Result<Interpreter, Error> {
        Interpreter::with_input(io::empty())
    }

    /// An interpreter whose scripts read `input` with `read_int` and the like.
    pub fn with_input(input: impl Read + 'static) -> Result<Interpreter, Error> {
        let outputs = Rc::new(RefCell::new(Vec::new()));
        let kept = Rc::clone(&outputs);
        let keep = move |batch| {
            kept.borrow_mut().extend(batch);
            Ok(())
        };
        let session = session_with_listener(Settings::default(), Limits::default(), Box::new(input), keep)
            .map_err(|error| Error::new(&error, &Sources::default()))?;
        Ok(Interpreter { session, outputs })
    }

    /// Runs `code`, and gives back what it printed and showed, in order.
    pub fn run(&mut self, code: &str) -> Result<Vec<Output>, Error> {
        let result = self.session.run("<code>", code, Origin::default());
        let outputs = self.outputs.take();
        result.map(|()| outputs).map_err(|error| Error::new(&error, &self.session.sources()))
    }

    /// Runs `code`, and gives back the value that it shows last.
    pub fn evaluate(&mut self, code: &str) -> Result<Value, Error> {
        if let Some(Output::Value { value, .. }) = self.run(code)?.pop() {
            return Ok(value);
        }
        let error = crate::base::error::Error::new("the code does not end with a value")
            .hint("`Interpreter::run` gives verdicts and printed text");
        Err(Error::new(&error, &self.session.sources()))
    }
}
