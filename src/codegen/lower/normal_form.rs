//! Hands a game's rule to the [analysis](crate::analysis), and writes the routine that works out what that leaves open.

use super::entries::without_notes;
use super::positions::placeholder;
use super::{Lowering, Routine, Unit};
use crate::analysis::{self, Constant, Obstacle, Reading, Source};
use crate::base::error::{Error, Result};
use crate::ir::types::Type;
use crate::ir::{Expr, ExprKind, GameId, LocalId, Scope};
use crate::runtime::games::NormalForm;

impl<'a> Unit<'a> {
    pub(super) fn with_source<T>(self, scope: &Scope, read: impl FnOnce(Source) -> T) -> T {
        let (constants, is_nim) =
            (|game| self.facts.constants(self, game).to_vec(), |game| self.is_nim(game));
        read(Source { program: self.program, scope, constants: &constants, is_nim: &is_nim })
    }

    /// The error is at what the analysis cannot read.
    pub fn normal_form(self, id: GameId) -> Result<NormalForm> {
        let (mut lowering, _, reading) = self.read(id).map_err(|Obstacle(span)| {
            Error::new("this is more than arithmetic and counted loops").at(span)
        })?;
        let is_membership =
            reading.constants.iter().map(|constant| matches!(constant, Constant::Membership(_))).collect();
        let is_closed = matches!(&reading.constants[..], [Constant::Ruleset(game, given)] if *game == id && given.is_empty());
        Ok(NormalForm {
            constants: lowering.constants_of(&reading).ty,
            rule: reading.rule,
            is_membership,
            is_closed,
        })
    }

    /// It gives the tuple of the normal form's constants.
    pub(super) fn constants_routine(self, id: GameId) -> Routine {
        let (mut lowering, parameters, reading) = self.read(id).expect("the game has a normal form");
        let constants = lowering.constants_of(&reading);
        let span = constants.span;
        lowering
            .finish(parameters, Expr::block(reading.bindings.into_iter().chain([constants]).collect(), span))
    }

    fn read(self, id: GameId) -> Result<(Lowering<'a>, Vec<LocalId>, Reading), Obstacle> {
        let (game, mut lowering) = (self.program.game(id), Lowering::speculative(self));
        let parameters: Vec<LocalId> = game
            .parameters
            .iter()
            .map(|parameter| lowering.scope.add_local("", parameter.ty, false))
            .collect();
        let arguments: Vec<Expr> = parameters
            .iter()
            .zip(&game.parameters)
            .map(|(&local, parameter)| Expr::local(local, parameter.ty, game.span))
            .collect();
        let condition =
            game.condition.as_ref().map(|condition| lowering.splice(condition, arguments.clone()));
        let rules = lowering.splice(&without_notes(&game.rules), arguments);
        let reading = self.with_source(&lowering.scope, |source| {
            analysis::read_rule(source, id, &parameters, condition.as_ref(), &rules)
        })?;
        Ok((lowering, parameters, reading))
    }
}

impl Lowering<'_> {
    fn constants_of(&mut self, reading: &Reading) -> Expr {
        let span = Default::default();
        let values = reading.constants.iter().map(|constant| match constant {
            Constant::Value(expr) | Constant::Membership(expr) => expr.clone(),
            Constant::Ruleset(game, given) => {
                let (declared, mut given) = (self.unit.program.game(*game), given.iter().cloned());
                let constant = self.unit.facts.constants(self.unit, *game);
                let arguments =
                    declared.parameters.iter().zip(constant.iter()).map(|(parameter, &is_constant)| {
                        is_constant.then(|| given.next()).flatten().unwrap_or_else(|| {
                            placeholder(&Expr { ty: parameter.ty, ..Expr::unit(declared.span) })
                        })
                    });
                self.ruleset_of(*game, &arguments.collect::<Vec<_>>(), declared.span)
            }
        });
        let values: Vec<Expr> = values.collect();
        let ty = Type::tuple(values.iter().map(|value| value.ty));
        Expr::new(ExprKind::Tuple(values), ty, span)
    }
}
