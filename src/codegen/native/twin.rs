//! A copy of a ruleset for another thread. Values are reference-counted without atomics, so none is shared:
//! the other thread gets the program and packed values, and compiles for itself.

use std::rc::Rc;

use super::Compiler;
use crate::base::error::Result;
use crate::base::source::SourceFile;
use crate::engine::accelerators::Twin;
use crate::ir::types::Type;
use crate::ir::{ExprKind, Function, Game, GameId, GlobalId, Program};
use crate::runtime::library::BUILTINS;
use crate::runtime::{Host, Value, ValueRef};

/// A value as words that any thread can unpack.
struct Packed(Type, Vec<u64>);

impl Packed {
    fn new(host: &Host, value: ValueRef) -> Option<Packed> {
        let mut words = Vec::new();
        (!value.ty().holds_games() && host.keys.pack(value, &mut words).is_ok())
            .then(|| Packed(value.ty(), words))
    }

    fn unpack(&self, host: &Host) -> Result<Value> {
        host.keys.unpack(self.0, &mut &self.1[..])
    }
}

impl Compiler {
    /// `None` if the game's positions, or a `let` that rules read, hold games: their keys mean nothing elsewhere.
    pub(super) fn copy_ruleset(&self, game: GameId, constants: &[Value]) -> Option<Twin> {
        let program = self.program.borrow();
        if program.game(game).parameters.iter().any(|parameter| parameter.ty.holds_games()) {
            return None;
        }
        let pack = |value: ValueRef| Packed::new(&self.host, value);
        let constants: Vec<Packed> =
            constants.iter().map(|constant| pack(constant.view())).collect::<Option<_>>()?;
        let defined = lets_read(&program).into_iter().filter_map(|id| Some((id, self.globals.value(id)?)));
        let lets: Vec<(GlobalId, Packed)> =
            defined.map(|(id, value)| Some((id, pack(value.view())?))).collect::<Option<_>>()?;
        let functions: Vec<Function> =
            program.functions.iter().map(|function| Function::clone(function)).collect();
        let games: Vec<Game> = program.games.iter().map(|game| Game::clone(game)).collect();
        let (globals, files): (_, Vec<SourceFile>) =
            (program.globals.clone(), self.host.sources.borrow().files().cloned().collect());
        let layouts = self.facts.layouts();
        Some(Box::new(move |engine, work| {
            let host = Rc::new(Host::default());
            files.into_iter().for_each(|file| _ = host.sources.borrow_mut().add(file));
            let compiler = Compiler::new(Rc::clone(&host))?;
            let (functions, games) =
                (functions.into_iter().map(Rc::new).collect(), games.into_iter().map(Rc::new).collect());
            compiler.program.replace(Program { builtins: BUILTINS, functions, games, globals });
            compiler.facts.adopt(layouts);
            for (id, value) in &lets {
                compiler.globals.define(*id, value.unpack(&host)?);
            }
            let constants: Vec<Value> =
                constants.iter().map(|constant| constant.unpack(&host)).collect::<Result<_>>()?;
            let ruleset = compiler.definition(game).ruleset_with(engine, &constants)?;
            let outcome = work(engine, &ruleset);
            host.keys.clear();
            outcome
        }))
    }
}

/// The top-level `let`s that any game or function reads.
fn lets_read(program: &Program) -> Vec<GlobalId> {
    let functions = program.functions.iter().map(|function| &function.body);
    let mut lets = Vec::new();
    for body in functions.chain(program.games.iter().flat_map(|game| game.bodies())) {
        body.expr.walk(&mut |expr| match expr.kind {
            ExprKind::Global(id) if !lets.contains(&id) => lets.push(id),
            _ => {}
        });
    }
    lets
}
