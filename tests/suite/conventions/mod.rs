//! Misère play, loopy games, lengths and compounds, against a search of whole sums that knows no theory.

mod compounds;
mod loopy;
mod misere;
mod quotients;
mod reference;

use std::rc::Rc;

use fastrand::Rng;
use grundy::base::error::Result;
use grundy::engine::{
    Component, Convention, Engine, Move, Options, Outcome, Outline, Pace, Rules, RulesetId, Settings, Sum,
};
use reference::Reference;

const CONVENTIONS: [Convention; 2] = [Convention::Normal, Convention::Misere];
/// The first nodes of every game are the Nim heaps below this.
const NIM_HEAPS: usize = 4;

/// A sum of nodes.
type Position = Vec<usize>;

/// The ruleset of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Nim,
    Finite,
    Loopy,
    /// Not loopy, though it may move to a node that is.
    Entrance,
}

/// A game given by the options of each node.
#[derive(Clone, Debug)]
struct Nodes {
    kinds: Vec<Kind>,
    options: Vec<Vec<Position>>,
}

impl Nodes {
    fn nim(heaps: usize) -> Nodes {
        let options = (0..heaps).map(|size| (0..size).map(|left| vec![left]).collect()).collect();
        Nodes { kinds: vec![Kind::Nim; heaps], options }
    }

    fn len(&self) -> usize {
        self.kinds.len()
    }

    fn push(&mut self, kind: Kind, options: Vec<Position>) -> usize {
        self.kinds.push(kind);
        self.options.push(options);
        self.len() - 1
    }

    /// Adds nodes that move to earlier ones, and sometimes break in two.
    fn add_acyclic(&mut self, rng: &mut Rng, kind: Kind, count: usize) {
        for _ in 0..count {
            let (earlier, moves) = (self.len(), rng.usize(..5));
            let mut option = || match rng.u8(..8) {
                0 => vec![],
                1 | 2 => vec![rng.usize(..earlier), rng.usize(..earlier.min(10))],
                _ => vec![rng.usize(..earlier)],
            };
            let options = (0..moves).map(|_| option()).collect();
            self.push(kind, options);
        }
    }

    fn random_position(&self, rng: &mut Rng, most_parts: usize) -> Position {
        (0..rng.usize(1..=most_parts)).map(|_| rng.usize(..self.len())).collect()
    }

    /// Each move in order: the index of the component, and the whole position afterwards.
    fn moves(&self, position: &[usize]) -> Vec<(u64, Position)> {
        let moves_of = |index: usize| {
            let after = move |to: &Position| [&position[..index], to, &position[index + 1..]].concat();
            self.options[position[index]].iter().map(move |to| (index as u64, after(to)))
        };
        (0..position.len()).flat_map(moves_of).collect()
    }

    /// The options of a position, without the order of its nodes or those that have ended.
    fn successors(&self, position: &Position) -> Vec<Position> {
        self.moves(position).into_iter().map(|(_, after)| self.tidied(&after)).collect()
    }

    fn tidied(&self, position: &[usize]) -> Position {
        let mut live: Position =
            position.iter().copied().filter(|&node| !self.options[node].is_empty()).collect();
        live.sort_unstable();
        live
    }

    fn sum(&self, engine: &Engine, position: &[usize]) -> Sum {
        let mut sum = Sum::default();
        for run in position.chunk_by(usize::eq) {
            let ruleset = engine.ruleset(RulesetId(self.kinds[run[0]] as u32));
            sum.push(Component::new(ruleset, &[run[0] as u64]), run.len() as u64).unwrap();
        }
        sum
    }

    fn engine(&self, plain: bool) -> Engine {
        let mut engine = Engine::new(Settings { plain, ..Settings::default() });
        for kind in [Kind::Nim, Kind::Finite, Kind::Loopy, Kind::Entrance] {
            let outline = Outline {
                is_nim: kind == Kind::Nim,
                loopy: kind == Kind::Loopy,
                may_loop: matches!(kind, Kind::Loopy | Kind::Entrance),
                scalars: Some(1),
                ..Outline::new(&format!("{kind:?}"))
            };
            engine.add_ruleset(Rc::new(outline), Box::new(self.clone()));
        }
        engine
    }
}

impl Rules for Nodes {
    fn options(&self, engine: &mut Engine, position: &Component, out: &mut Options) -> Result<()> {
        for option in &self.options[position.key[0] as usize] {
            self.sum(engine, option)
                .copies()
                .try_for_each(|copies| out.push_part(copies.component, copies.count))?;
            out.end_option()?;
        }
        Ok(())
    }
}

fn nodes_of(sum: &Sum) -> Position {
    sum.components().map(|component| component.key[0] as usize).collect()
}

fn played(sum: &Sum, made: &Move) -> (u64, Position) {
    (made.index, nodes_of(&sum.replaced(made.index, &made.to).unwrap()))
}

/// Compares the outcome, the lengths and the winning moves. Returns those moves.
fn check_play(
    game: &Nodes,
    engine: &mut Engine,
    convention: Convention,
    position: &Position,
) -> Vec<(u64, Position)> {
    let context = format!("{convention:?} {position:?} in {game:?}");
    let reference = Reference::new(game.tidied(position), convention, |position| game.successors(position));
    let sum = game.sum(engine, position);
    assert_eq!(
        engine.outcome_under(convention, &sum).unwrap(),
        reference.outcome(&game.tidied(position)),
        "{context}"
    );
    for pace in [Pace::Remoteness, Pace::Suspense] {
        assert_eq!(
            engine.length(pace, convention, &sum).unwrap(),
            reference.length(pace),
            "{pace:?} {context}"
        );
    }
    let mut winning = game.moves(position);
    winning.retain(|(_, after)| reference.outcome(&game.tidied(after)) == Outcome::Loss);
    let found = engine.winning_moves_under(convention, &sum).unwrap();
    assert_eq!(found.iter().map(|made| played(&sum, made)).collect::<Vec<_>>(), winning, "{context}");
    winning
}
