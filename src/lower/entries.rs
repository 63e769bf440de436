//! The routines of a game, one for each [`Entry`].

use super::build::{only, statements};
use super::free::Free;
use super::keys::is_streamed;
use super::parts::{Order, Part, Term};
use super::positions::Known;
use super::{Lowering, Routine, Unit};
use crate::ir::{Body, ClaimKind, Expr, ExprKind, Game, GameId, LocalId, Primitive, Scope};
use crate::runtime::games::Entry;
use crate::types::{Type, TypeKind};

/// The position that a routine is run for, and what else it is given.
pub struct Subject<'a> {
    pub id: GameId,
    pub game: &'a Game,
    /// For each parameter, whether it is a constant of the ruleset.
    pub constant: &'a [bool],
    pub arguments: Vec<Expr>,
    pub ruleset: Expr,
    pub target: Expr,
    pub extent: Expr,
}

impl Subject<'_> {
    /// The locals that hold the ruleset's constants.
    pub fn constants(&self) -> Vec<LocalId> {
        let constants = self.arguments.iter().zip(self.constant).filter(|(_, constant)| **constant);
        constants.filter_map(|(argument, _)| argument.as_local()).collect()
    }

    /// Whether a position is seen to have the subject's ruleset.
    pub fn shares_ruleset(&self, game: GameId, arguments: &[Expr]) -> bool {
        let mut given = arguments.iter().zip(&self.arguments).zip(self.constant);
        game == self.id
            && given.all(|((given, own), constant)| !constant || given.as_local() == own.as_local())
    }
}

impl Unit<'_> {
    pub fn entry(self, id: GameId, entry: Entry) -> Routine {
        let (game, constant) = (&**self.program.game(id), self.facts.constants(self, id));
        if let Entry::Label(statement) | Entry::Data(statement) = entry {
            return self.note(game, statement, entry == Entry::Label(statement));
        }
        let mut this = Lowering { unit: self, scope: Scope::default() };
        let types = game.parameters.iter().map(|parameter| parameter.ty).chain([Type::INT; 3]);
        let given: Vec<Expr> =
            types.map(|ty| Expr::local(this.scope.add_local("", ty, false), ty, game.span)).collect();
        let (arguments, [ruleset, target, extent]) =
            given.split_last_chunk().expect("three follow the arguments");
        let mut block = Vec::new();
        let arguments = game.parameters.iter().zip(arguments).map(|(parameter, argument)| {
            let known = if parameter.is_count {
                argument.apply(Primitive::Assume(0, i64::MAX))
            } else {
                argument.clone()
            };
            this.hold(known, &mut block)
        });
        let arguments = arguments.collect();
        let [ruleset, target, extent] =
            [ruleset, target, extent].map(|word| this.park(word.clone(), &mut block));
        let subject = Subject { id, game, constant: &constant, arguments, ruleset, target, extent };
        // Only a condition is given arguments that did not come out of a key.
        let unpacked = subject
            .arguments
            .iter()
            .zip(subject.constant)
            .filter(|(_, constant)| !**constant && entry != Entry::Condition);
        let lists = unpacked.filter(|(argument, _)| matches!(argument.ty.kind(), TypeKind::List(_)));
        block.extend(lists.map(|(list, _)| Expr { ty: Type::UNIT, ..list.apply(Primitive::Built) }));
        let body = match entry {
            Entry::Condition => {
                game.condition.as_ref().map(|condition| this.splice(condition, subject.arguments.clone()))
            }
            Entry::OffersWin => {
                super::outright::position_offers_win(self.program, id, &subject.arguments, game.span)
            }
            Entry::Options | Entry::SampledOptions => Some(this.write_options(&subject, false)),
            Entry::SearchedOptions => Some(this.write_options(&subject, true)),
            Entry::Simplify => Some(this.write_simplified(&subject)),
            Entry::Moves => Some(this.list_moves(&subject)),
            Entry::Claim(kind) => Some(this.claim(&subject, kind)),
            Entry::Fill(width) => Some(this.fill(&subject, width)),
            Entry::Shape(heap) => Some(this.describe(&subject, heap)),
            Entry::Label(_) | Entry::Data(_) => None,
        };
        block.extend(body);
        this.finish(given.iter().filter_map(Expr::as_local).collect(), Expr::block(block, game.span))
    }
}

impl Lowering<'_> {
    /// One of the game's bodies for these arguments, with what depends only on the ruleset kept.
    pub(super) fn game_body(&mut self, subject: &Subject, body: &Body, arguments: Vec<Expr>) -> Expr {
        let mut expr = self.splice(body, arguments);
        self.unroll(&mut expr);
        self.keep_invariants(&mut expr, &subject.constants(), Some(&subject.ruleset));
        expr
    }

    /// The rules, with `offer` making the code for each `move` from the `Game` that it moves to.
    pub(super) fn rules(
        &mut self,
        subject: &Subject,
        offer: &mut dyn FnMut(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let mut rules =
            self.game_body(subject, &without_notes(&subject.game.rules), subject.arguments.clone());
        self.replace_moves(&mut rules, offer);
        rules
    }

    pub(super) fn replace_moves(&mut self, rules: &mut Expr, offer: &mut dyn FnMut(&mut Self, Expr) -> Expr) {
        rules.rewrite(&mut |expr| {
            if let ExprKind::Move { to, .. } = &mut expr.kind {
                let mut block = Vec::new();
                // A move that may be abandoned halfway is built before any of it is offered.
                let whole = Free::of(to).is_self_contained();
                let to = if whole { to.take() } else { self.hold(to.take(), &mut block) };
                block.push(offer(self, to));
                *expr = statements(block, expr.span);
            }
        });
    }

    /// Statements that run `take` on each part of an option. With `simplify`, the game's own positions are
    /// checked and simplified first, and `take` is told which parts came of that.
    pub(super) fn for_option_parts(
        &mut self,
        subject: &Subject,
        option: Expr,
        simplify: bool,
        take: &mut dyn FnMut(&mut Self, Part, bool) -> Expr,
    ) -> Expr {
        self.for_parts(option, Order::Any, &mut |this, part| match (&subject.game.simplify, part.term) {
            (Some((_, body)), Term::Position(game, arguments)) if simplify && game == subject.id => {
                let mut block = Vec::new();
                let passed_on = |this: &Self, index: usize, argument: &Expr| {
                    is_streamed(argument)
                        && only_sorts(body, LocalId(index as u32))
                        && !this.condition_reads(game, index)
                };
                let arguments: Vec<Expr> = (arguments.into_iter().enumerate())
                    .map(|(index, argument)| {
                        if passed_on(this, index, &argument) {
                            argument
                        } else {
                            this.hold(argument, &mut block)
                        }
                    })
                    .collect();
                let known =
                    if subject.shares_ruleset(game, &arguments) { Known::Constants } else { Known::Nothing };
                block.push(this.require_position(game, &arguments, known, part.span));
                let simplified = this.applied(subject, body, arguments);
                let parts = this.parts(simplified, part.count, Order::Any);
                block.push(this.with_parts_taken(parts, &mut |this, part| take(this, part, true)));
                statements(block, part.span)
            }
            (_, term) => take(this, Part { term, ..part }, false),
        })
    }

    /// As `game_body`, with each argument that is not an atom in the place of its one use.
    fn applied(&mut self, subject: &Subject, body: &Body, mut arguments: Vec<Expr>) -> Expr {
        let mut deferred = Vec::new();
        for argument in &mut arguments {
            if !self.is_atom(argument) {
                let stand_in =
                    Expr::local(self.scope.add_local("", argument.ty, false), argument.ty, argument.span);
                deferred.push((stand_in.as_local(), std::mem::replace(argument, stand_in)));
            }
        }
        let mut expr = self.game_body(subject, body, arguments);
        for (stand_in, mut argument) in deferred {
            expr.rewrite(&mut |expr| {
                if expr.as_local() == stand_in {
                    *expr = argument.take();
                }
            });
        }
        expr
    }

    fn claim(&mut self, subject: &Subject, kind: ClaimKind) -> Expr {
        let (label, span) = (self.scope.add_label(), subject.game.span);
        let mut block = Vec::new();
        for (claim, line) in subject.game.claims.iter().zip(0..).filter(|(claim, _)| claim.kind == kind) {
            let result =
                self.game_body(subject, &claim.result, subject.arguments.clone()).apply(Primitive::Word);
            let answer = statements(vec![subject.target.set_word_at(0, line), result.exit(label)], span);
            block.push(match &claim.condition {
                Some(condition) => self.game_body(subject, condition, subject.arguments.clone()).then(answer),
                None => answer,
            });
        }
        block.push(Expr::int(0, span));
        Expr::block(block, span).labelled(label)
    }
}

/// Whether a `simplify` is one position, and uses this parameter only as `sorted(parameter)` for an argument.
fn only_sorts(simplify: &Body, parameter: LocalId) -> bool {
    let ExprKind::Position(_, arguments) = &only(&simplify.expr).kind else { return false };
    let mut uses = arguments.iter().filter(|argument| Free::of(argument).reads(parameter));
    let sorts = |expr: &Expr| matches!(&expr.kind, ExprKind::Builtin(builtin, list) if builtin.name() == "sorted" && list[0].as_local().is_some());
    uses.next().is_some_and(sorts) && uses.next().is_none()
}

/// The rules without the labels and data of their moves, which no search reads.
pub fn without_notes(rules: &Body) -> Body {
    let mut rules = rules.clone();
    rules.expr.rewrite(&mut |expr| {
        if let ExprKind::Move { label, data, .. } = &mut expr.kind {
            (*label, *data) = (None, None);
        }
    });
    rules
}
