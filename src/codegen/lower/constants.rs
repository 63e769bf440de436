//! Which parameters are constants of a ruleset: those that play passes on unchanged.
//!
//! This only decides where a parameter is stored. A position whose constants differ finds its own
//! ruleset when it is built, so no answer depends on it.

use hashbrown::HashMap;

use super::facts::{bodies, games_named, reachable};
use super::{Lowering, Unit};
use crate::ir::{ExprKind, Free, GameId, LocalId};

/// A position that a game's rules build.
struct Built {
    by: GameId,
    game: GameId,
    /// For each argument, the parameter of `by` that it is.
    passed: Vec<Option<usize>>,
    /// For each argument, the parameters of `by` that it reads.
    read: Vec<Vec<usize>>,
}

/// The constants of `game`, and of the games that it shares a cycle of moves with.
pub fn find(unit: Unit, game: GameId) -> HashMap<GameId, Vec<bool>> {
    let program = unit.program;
    let cycle: Vec<GameId> = reachable(program, game)
        .into_iter()
        .filter(|&other| reachable(program, other).contains(&game))
        .collect();
    if cycle.is_empty() {
        return HashMap::from_iter([(game, handed_on(unit, game))]);
    }
    let built: Vec<Built> = cycle.iter().flat_map(|&by| built_by(unit, by)).collect();
    let unswept = |game: GameId| {
        let indices = 0..program.game(game).parameters.len();
        indices.map(|index| !unit.facts.swept.borrow().contains(&(game, index))).collect()
    };
    let mut constant: HashMap<GameId, Vec<bool>> = cycle.iter().map(|&game| (game, unswept(game))).collect();
    loop {
        let changed = built.iter().filter(|built| cycle.contains(&built.game)).find_map(|built| {
            let unchanged =
                |index: usize| built.passed[index].is_some_and(|source| constant[&built.by][source]);
            (0..built.passed.len())
                .find(|&index| constant[&built.game][index] && !unchanged(index))
                .map(|index| (built.game, index))
        });
        let Some((game, index)) = changed else { break };
        constant.get_mut(&game).expect("the game is on the cycle")[index] = false;
    }
    // A number that varies here would make a ruleset of a later game for each of its values.
    for built in
        built.iter().filter(|built| !cycle.contains(&built.game) && !program.game(built.game).in_library)
    {
        let varies = |index: &usize| built.read[*index].iter().any(|&source| !constant[&built.by][source]);
        let numbers = (0..built.passed.len())
            .filter(|&index| program.game(built.game).parameters[index].ty.scalars() == Some(1));
        unit.make_axes(built.game, &numbers.filter(varies).collect::<Vec<_>>());
    }
    constant
}

/// For a game that play never returns to: the parameters that become constants of the games that follow.
fn handed_on(unit: Unit, game: GameId) -> Vec<bool> {
    let mut constant = vec![false; unit.program.game(game).parameters.len()];
    for built in built_by(unit, game) {
        for (source, &kept) in built.passed.iter().zip(unit.facts.constants(unit, built.game).iter()) {
            source.filter(|_| kept).into_iter().for_each(|source| constant[source] = true);
        }
    }
    // With nothing left to vary, each position would be a ruleset.
    let last_scalar =
        unit.program.game(game).parameters.iter().rposition(|parameter| !parameter.ty.is_counted());
    if let Some(last) = last_scalar.filter(|_| !constant.contains(&false)) {
        constant[last] = false;
    }
    constant
}

fn built_by(unit: Unit, by: GameId) -> Vec<Built> {
    let game = unit.program.game(by);
    let mut built = Vec::new();
    let unknown = |game| {
        let count = unit.program.game(game).parameters.len();
        Built { by, game, passed: vec![None; count], read: vec![Vec::new(); count] }
    };
    for body in bodies(game) {
        let parameter = |local: LocalId| Some(local.index()).filter(|&index| index < body.parameters);
        Lowering::of(unit, &body).1.walk(&mut |expr| match &expr.kind {
            ExprKind::Position(game, arguments) => {
                let passed =
                    arguments.iter().map(|argument| argument.as_local().and_then(parameter)).collect();
                let read = arguments
                    .iter()
                    .map(|argument| Free::of(argument).locals.into_iter().filter_map(parameter).collect());
                built.push(Built { by, game: *game, passed, read: read.collect() });
            }
            &ExprKind::Star(game, _) => built.push(unknown(game)),
            &ExprKind::Call(function, _) => {
                built.extend(
                    games_named(unit.program, &unit.program.function(function).body.expr)
                        .into_iter()
                        .map(unknown),
                );
            }
            _ => {}
        });
    }
    built
}
