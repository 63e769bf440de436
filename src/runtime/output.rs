//! A script's output, buffered.

use std::io::{self, BufWriter, Write};

use crate::base::error::{Error, ErrorKind, Result};

const BUFFER_BYTES: usize = 1 << 16;

pub struct Output {
    sink: BufWriter<Box<dyn Write>>,
    pub line_buffered: bool,
}

impl Output {
    pub fn new(sink: Box<dyn Write>) -> Output {
        Output { sink: BufWriter::with_capacity(BUFFER_BYTES, sink), line_buffered: false }
    }

    #[inline]
    pub fn write(&mut self, text: &str) -> Result<()> {
        self.sink.write_all(text.as_bytes()).map_err(failure)?;
        if self.line_buffered && text.contains('\n') { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.sink.flush().map_err(failure)
    }
}

#[cold]
pub fn failure(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Error::of_kind(ErrorKind::OutputClosed, "the output was closed"),
        _ => Error::new(format!("cannot write the output: {error}")),
    }
}
