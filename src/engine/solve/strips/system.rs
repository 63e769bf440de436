//! Rulesets that move to each other, and so are filled together.

use std::rc::Rc;

use super::plan::MOST_PARTS;
use crate::analysis::{Binary, Evaluator, FIRST_LOOP, Move, Node, Part, Rule, Term, Terms, Unary};
use crate::base::error::{Error, Result};
use crate::engine::Engine;
use crate::engine::game::{Border, Component, Point, Quantity, Region, RulesetId};
use crate::engine::store::table::{Edge, probes};

pub const MOST_MEMBERS: usize = 16;
const PROBES: usize = 24;
/// About how much less a loop costs if it is followed.
const FOLLOWING_GAIN: f64 = 32.0;

pub struct System {
    /// Those that others move to without changing any axis come first.
    pub members: Vec<Member>,
}

pub struct Member {
    pub ruleset: RulesetId,
    pub rule: Rc<Rule>,
}

/// A sample of the moves in a region.
pub struct Survey {
    pub edges: Vec<Edge>,
    /// The moves of an average position, of all members together.
    pub degree: f64,
    /// For each axis, the turns of an average position whose options would not lie side by side in a row along it.
    pub scattered: Vec<f64>,
}

impl Survey {
    /// Whether so many options are scattered, whichever way rows lie, that strips would gain nothing.
    pub fn is_scattered(&self) -> bool {
        const MOST_SCATTERED: f64 = 0.3;
        self.scattered.iter().all(|&turns| turns > MOST_SCATTERED * self.degree.max(0.1))
    }
}

impl System {
    /// The rulesets that play can reach from a position. The inner error says why strips cannot fill them.
    pub fn of(engine: &mut Engine, position: &Component, quantity: Quantity) -> Result<Result<System>> {
        let (mut members, mut pending) = (Vec::<Member>::new(), vec![position.ruleset.id]);
        while let Some(id) = pending.pop() {
            let ruleset = Rc::clone(engine.ruleset(id));
            let refusal =
                |reason: &str| Ok(Err(ruleset.outline.span.into_iter().fold(Error::new(reason), Error::at)));
            if ruleset.outline.axes != position.outline().axes || members.len() == MOST_MEMBERS {
                return refusal("it moves to a game whose parameters are of other types");
            }
            let Some(rules) = ruleset.rules.tabular() else {
                return Ok(Err(Error::new("the rules do not describe themselves")));
            };
            let rule = match rules.normal_form(engine, id)? {
                Ok(rule) => rule,
                Err(obstacle) => return Ok(Err(obstacle)),
            };
            members.push(Member { ruleset: id, rule: Rc::clone(&rule) });
            for parts in rule.moves.iter().filter_map(|written| written.parts.as_ref()) {
                let is_lone = matches!(parts[..], [] | [Part::Position { .. }]);
                if parts.len() > MOST_PARTS || !is_lone && quantity != Quantity::VALUE {
                    return refusal("a move leaves too many parts, or a heap of Nim");
                }
                for part in parts {
                    let Part::Position { ruleset, .. } = part else { continue };
                    let target = RulesetId(rule.terms.as_number(*ruleset).expect("the rule is bound") as u32);
                    if !pending.contains(&target) && members.iter().all(|member| member.ruleset != target) {
                        pending.push(target);
                    }
                }
            }
        }
        let mut system = System { members };
        system.put_in_order();
        Ok(Ok(system))
    }

    /// Leaves out the positions beyond a border, if the moves that it looks at never cross it. Returns whether it has.
    pub fn confine(&mut self, region: &Region, border: Border) -> bool {
        let mut is_closed = true;
        self.at_each(probes(region, 4 * PROBES).filter(|point| border.admits(point)), |rule, at| {
            for written in rule.options() {
                rule.sample(written, at, &mut |at, _| {
                    for part in written.parts.iter().flatten() {
                        let Part::Position { axes, .. } = part else { continue };
                        is_closed &= border
                            .admits(&axes.iter().map(|&axis| at.value(&rule.terms, axis)).collect::<Point>());
                    }
                });
            }
        });
        for Member { rule, .. } in self.members.iter_mut().filter(|_| is_closed) {
            let Rule { terms, exists, .. } = Rc::make_mut(rule);
            let [lesser, greater] = [border.lesser, border.greater].map(|axis| terms.variable(axis));
            let is_inside = terms.at_most(lesser, border.gap, greater);
            *exists = terms.and(*exists, is_inside);
        }
        is_closed
    }

    fn put_in_order(&mut self) {
        let waits_for = |member: &Member, other: &Member| {
            let terms = &member.rule.terms;
            let is_same = |(axis, &term)| *terms.node(term) == Node::Variable(axis);
            member.ruleset != other.ruleset
                && member.rule.moves.iter().flat_map(|written| written.parts.iter().flatten()).any(|part| {
                    matches!(part, Part::Position { ruleset, axes }
                        if terms.as_number(*ruleset) == Some(other.ruleset.0.into()) && axes.iter().enumerate().all(is_same))
                })
        };
        for place in 0..self.members.len() {
            let rest = &self.members[place..];
            let ready = rest.iter().position(|member| !rest.iter().any(|other| waits_for(member, other)));
            self.members.swap(place, place + ready.unwrap_or(0));
        }
    }

    /// Visits each member's rule at each of these points where it has a position.
    fn at_each(&self, points: impl Iterator<Item = Point>, mut visit: impl FnMut(&Rule, &mut Evaluator)) {
        for point in points {
            for Member { rule, .. } in &self.members {
                let mut at = Evaluator::default();
                point.iter().enumerate().for_each(|(axis, &number)| at.set(axis, number));
                if at.value(&rule.terms, rule.exists) != 0 {
                    visit(rule, &mut at);
                }
            }
        }
    }

    /// The positions at these points, and about how many turns their rules have.
    pub fn turns_at(&self, points: impl Iterator<Item = Point>) -> [f64; 2] {
        let (mut positions, mut turns) = (0.0, 0.0);
        self.at_each(points, |rule, at| {
            positions += 1.0;
            turns += rule.options().map(|written| rule.sample(written, at, &mut |_, _| {})).sum::<f64>();
        });
        [positions, turns]
    }

    /// The turns that the rules take at these points, up to the `most`. A rule stops at an option that `is_enough`.
    pub fn turns_taken(
        &self,
        most: u64,
        points: impl Iterator<Item = Point>,
        is_enough: &dyn Fn(RulesetId, &[i64]) -> bool,
    ) -> u64 {
        let mut turns = most;
        self.at_each(points, |rule, at| {
            _ = rule.options().all(|written| {
                turns = turns.saturating_sub(1);
                rule.walk(written, 0, at, &mut turns, &mut |at| {
                    let Some([Part::Position { ruleset, axes }]) = written.parts.as_deref() else {
                        return false;
                    };
                    let option: Point = axes.iter().map(|&axis| at.value(&rule.terms, axis)).collect();
                    is_enough(RulesetId(at.value(&rule.terms, *ruleset) as u32), &option)
                })
            });
        });
        most - turns
    }

    pub fn survey(&self, region: &Region, quantity: Quantity) -> Survey {
        let (mut edges, mut degree, mut probed) = (Vec::new(), 0.0, 0);
        let mut scattered = vec![0.0; region.0.len()];
        for Member { rule, .. } in &self.members {
            let (mut at, mut left) = (Evaluator::default(), PROBES);
            // A `where` may leave little of the region.
            for point in probes(region, 8 * PROBES) {
                point.iter().enumerate().for_each(|(axis, &number)| at.set(axis, number));
                if left == 0 || at.value(&rule.terms, rule.exists) == 0 {
                    continue;
                }
                (left, probed) = (left - 1, probed + 1);
                for (written, parts) in
                    rule.moves.iter().filter_map(|written| Some((written, written.parts.as_ref()?)))
                {
                    let followed = (0..point.len())
                        .find(|&axis| quantity.is_outcome() && is_followed(&rule.terms, written, axis));
                    let turns = rule.sample(written, &mut at, &mut |at, weight| {
                        degree += weight;
                        let weight = if followed.is_some() { weight / FOLLOWING_GAIN } else { weight };
                        for part in parts {
                            let Part::Position { axes, .. } = part else { continue };
                            let change = axes
                                .iter()
                                .zip(&point)
                                .map(|(&axis, from)| at.value(&rule.terms, axis).saturating_sub(*from));
                            edges.push(Edge { change: change.collect(), weight });
                        }
                    });
                    // A loop that does not mention some axis can be carried along it, and then costs a turn or so.
                    let is_carried = |axis| !mentions(&rule.terms, written, axis);
                    let turns =
                        if written.loops.len() == 1 && turns > 16.0 && (0..point.len()).any(is_carried) {
                            1.0
                        } else {
                            turns
                        };
                    for (axis, total) in scattered.iter_mut().enumerate() {
                        *total += if parts.iter().all(|part| lies_along(&rule.terms, part, axis)) {
                            if followed.is_some_and(|followed| followed != axis) {
                                turns / FOLLOWING_GAIN
                            } else {
                                0.0
                            }
                        } else {
                            turns
                        };
                    }
                }
            }
        }
        let share = self.members.len() as f64 / f64::from(probed.max(1));
        edges.iter_mut().for_each(|edge| edge.weight *= share);
        scattered.iter_mut().for_each(|turns| *turns *= share);
        Survey { edges, degree: degree * share, scattered }
    }
}

/// Whether a move's one loop counts along this axis and changes no other, so that only its lost options need be run.
fn is_followed(terms: &Terms, written: &Move, lane: usize) -> bool {
    let ([_], Some([Part::Position { axes, .. }])) = (&written.loops[..], written.parts.as_deref()) else {
        return false;
    };
    let is_kept = |(axis, &term): (usize, &Term)| axis == lane || *terms.node(term) == Node::Variable(axis);
    !terms.mentions(axes[lane], lane)
        && terms.slope(axes[lane], FIRST_LOOP).is_some()
        && axes.iter().enumerate().all(is_kept)
        && !terms.mentions(written.loops[0].first, lane)
}

fn mentions(terms: &Terms, written: &Move, axis: usize) -> bool {
    let mut found = false;
    let body = Move { loops: Vec::new(), ..written.clone() };
    body.map(|term| {
        found |= terms.mentions(term, axis);
        term
    });
    found
}

/// Whether a step along an axis moves a part by a step or not at all, in each of the cases that a plan tells apart.
fn lies_along(terms: &Terms, part: &Part, lane: usize) -> bool {
    fn is_piecewise(terms: &Terms, term: Term, lane: usize) -> bool {
        terms.as_sum(term).1.iter().filter(|summand| terms.mentions(summand.0, lane)).all(
            |&(summand, times)| match *terms.node(summand) {
                Node::Variable(_) => times == 1,
                Node::Binary(Binary::Min | Binary::Max, a, b) => {
                    [a, b].iter().all(|&operand| is_piecewise(terms, operand, lane))
                }
                Node::Binary(Binary::Remainder, a, _) => is_piecewise(terms, a, lane),
                Node::Binary(Binary::Multiply, a, b) => [a, b].iter().any(|&flag| {
                    matches!(terms.node(flag), Node::Unary(Unary::IsNatural | Unary::IsZero, _))
                }),
                _ => false,
            },
        )
    }
    let Part::Position { axes, .. } = part else { return true };
    axes.iter().enumerate().all(|(axis, &term)| {
        if axis == lane { is_piecewise(terms, term, lane) } else { !terms.mentions(term, lane) }
    })
}
