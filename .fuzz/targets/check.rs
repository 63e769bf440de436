//! Any text is accepted, or refused with an error that can be drawn and that has a place.

#![no_main]

use grundy::base::limits;
use grundy::base::limits::Limits;
use grundy::base::source::{SourceFile, Sources};
use grundy::check::{Checker, Origin};
use grundy::ir::Program;
use grundy::report::diagnostic;
use grundy::syntax;
use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target};

/// Separates the inputs of one session, so that names are declared again as at the REPL.
const NEXT_INPUT: &str = "\n\n\n";

fuzz_target!(|script: &str| -> Corpus {
    // Such a script could read a file outside the working directory.
    if script.contains("use") && script.contains('/') {
        return Corpus::Reject;
    }
    let (mut checker, mut sources, mut program) =
        (Checker::default(), Sources::default(), Program::new(grundy::runtime::library::BUILTINS));
    limits::run(&Limits::default(), || {
        for text in script.split(NEXT_INPUT) {
            syntax::is_incomplete(text);
            let file =
                sources.add(SourceFile { name: "<code>".into(), text: text.into(), in_library: false });
            match checker.check(&mut sources, &mut program, file, Origin::default()) {
                Ok(_) => {}
                Err(error) => {
                    let drawn = diagnostic::render(&error, &sources, false);
                    assert!(drawn.contains("<code>:"), "an error without a place:\n{drawn}");
                    for label in &error.labels {
                        sources.text(label.span);
                    }
                }
            }
        }
    });
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    grundy_fuzz::mutate(data, size, max_size, seed)
});

fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    grundy_fuzz::cross(first, second, out, seed)
});
