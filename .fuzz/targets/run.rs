//! Any script runs without a crash, and gives the same with and without `--plain` if both succeed.

#![no_main]

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use grundy::base::limits;
use grundy::base::limits::Limits;
use grundy::check::Origin;
use grundy::engine::Settings;
use grundy::{Output, session_with_listener};
use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target};

const WORK: u64 = 300_000;
const INPUT: &str = "3 2\n1 2 3\n#.# word\n2 1\n";
const TOUCH_FILES: [&str; 4] = ["use", "table", "plot", "graph"];
/// With these a script may tell how an answer was found, or rest on a false claim that no test has met.
const DEPEND_ON_METHOD: [&str; 7] = ["explain", "period", "guess", "quotient", "play", "known", "simplify"];

fn run(script: &str, plain: bool) -> Option<Vec<Output>> {
    let outputs = Rc::new(RefCell::new(Vec::new()));
    let kept = Rc::clone(&outputs);
    let keep = move |batch: Vec<Output>| {
        kept.borrow_mut().extend(batch.into_iter().map(|output| match output {
            Output::Verdict(verdict) => Output::Line(format!("{:?}", verdict.outcome)),
            other => other,
        }));
        Ok(())
    };
    let (settings, input) = (Settings { plain, threads: 1 }, Box::new(io::Cursor::new(INPUT)));
    let mut session = session_with_listener(settings, Limits::default(), input, keep).unwrap();
    match limits::within(WORK, || session.run("<code>", script, Origin::default())) {
        Ok(finished) => finished.map(|()| outputs.take()),
        Err(error) => {
            session.render(&error, false);
            None
        }
    }
}

fuzz_target!(|script: &str| -> Corpus {
    let mentions = |words: &[&str]| words.iter().any(|word| script.contains(word));
    if mentions(&TOUCH_FILES) {
        return Corpus::Reject;
    }
    if let Some(planned) = run(script, false)
        && let Some(plain) = run(script, true)
        && !mentions(&DEPEND_ON_METHOD)
    {
        assert_eq!(planned, plain);
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    grundy_fuzz::mutate(data, size, max_size, seed)
});

fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    grundy_fuzz::cross(first, second, out, seed)
});
