//! What every part of a running session shares.

use std::cell::RefCell;

use crate::error::Error;
use crate::source::{Sources, Span};

#[derive(Default)]
pub struct Host {
    pub sources: RefCell<Sources>,
}

impl Host {
    /// Gives an error that passes through the call at `span` a place in the user's own text.
    pub fn locate(&self, error: Error, span: Span) -> Error {
        let sources = self.sources.borrow();
        let in_library = |span: Span| sources.file(span.file).in_library;
        if error.labels.is_empty() {
            error.at(span)
        } else if !in_library(span) && error.labels.iter().all(|label| in_library(label.span)) {
            error.label(span, "asked here")
        } else {
            error
        }
    }
}
