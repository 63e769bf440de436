//! The pipeline from text to answers. An input takes effect fully or not at all.

use std::io::{Read, Write};
use std::path::Path;
use std::rc::Rc;

use crate::check::{self, Checker, Origin};
use crate::engine::{Engine, Settings};
use crate::error::{Error, Result};
use crate::ir::GameId;
use crate::limits::{self, Limits};
use crate::native::Compiler;
use crate::report::diagnostic;
use crate::runtime::Host;
use crate::source::{FileId, SourceFile};

/// Declarations, variables and results, kept from one input to the next.
pub struct Session {
    checker: Checker,
    engine: Engine,
    compiler: Rc<Compiler>,
    host: Rc<Host>,
    limits: Limits,
}

impl Session {
    /// `input` is what scripts read, and `output` is where they print.
    pub fn new(
        settings: Settings,
        limits: Limits,
        input: Box<dyn Read>,
        output: Box<dyn Write>,
    ) -> Result<Session> {
        let host = Rc::new(Host::new(input, output));
        let compiler = Compiler::new(Rc::clone(&host))?;
        Ok(Session { checker: Checker::default(), engine: Engine::new(settings), compiler, host, limits })
    }

    /// Runs a text in the scope that earlier ones left. `name` is what errors call it.
    pub fn run(&mut self, name: &str, text: &str, origin: Origin) -> Result<()> {
        let file = self.add_text(name, text);
        self.run_source(file, origin)
    }

    pub fn run_file(&mut self, path: &Path) -> Result<()> {
        let text = std::fs::read_to_string(path).map_err(|cause| check::unreadable(path, &cause))?;
        let directory = path.parent().unwrap_or(Path::new("")).to_owned();
        self.run(&path.display().to_string(), &text, Origin { directory, interactive: false })
    }

    /// Makes each line of output appear as soon as it is printed.
    pub fn flush_each_line(&self) {
        self.host.flush_each_line();
    }

    /// An error of this session, with its source, for a person to read.
    pub fn render(&self, error: &Error, colour: bool) -> String {
        diagnostic::render(error, &self.host.sources.borrow(), colour)
    }

    fn add_text(&self, name: &str, text: &str) -> FileId {
        self.host.sources.borrow_mut().add(SourceFile {
            name: name.to_owned(),
            text: text.to_owned(),
            in_library: false,
        })
    }

    fn run_source(&mut self, file: FileId, origin: Origin) -> Result<()> {
        let (before, variables) =
            (self.checker.clone(), self.compiler.globals.snapshot(&self.compiler.program.borrow()));
        let result = limits::run(&self.limits.clone(), || {
            let (sources, program) = (&self.host.sources, &self.compiler.program);
            let statements =
                self.checker.check(&mut sources.borrow_mut(), &mut program.borrow_mut(), file, origin)?;
            self.compiler.run(&mut self.engine, &statements)
        });
        let flushed = self.host.flush();
        let replaced = if result.is_ok() {
            before
        } else {
            self.compiler.globals.restore(variables);
            std::mem::replace(&mut self.checker, before)
        };
        self.forget_games_of(&replaced);
        result.and(flushed)
    }

    /// Frees the results of the games that are no longer in scope. An old `Game` value can still ask again.
    fn forget_games_of(&mut self, old: &Checker) {
        let current = self.checker.games();
        let gone = old.games().into_iter().filter(|game| !current.contains(game));
        let serial = |game: GameId| Some(self.compiler.existing_definition(game)?.outline.serial);
        let serials: Vec<u64> = gone.filter_map(serial).collect();
        if !serials.is_empty() {
            self.engine.forget(|outline| serials.contains(&outline.serial));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Games that are parameters of other games refer back to the host.
        self.host.keys.clear();
    }
}
