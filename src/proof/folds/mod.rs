//! Proofs for lists of every length, where a move changes one item and the claims read one fold of the list.
//!
//! A list is a shorter list and one more item. So fixed points over the values of the fold tell which folds *some* list
//! with a given fold can move to, and which *every* such list can. The inductive step needs no more than that.

mod shape;

use super::facts::{self, Facts};
use super::halt::{Flow, Halt};
use super::options::Values;
use super::reader::{Reader, Value};
use super::sets::{Bdd, Column, Columns, Int, Space, Track, bdd};
use super::system::{FIRST_LOCAL, LOCALS, OPTION, SCRATCH, System, as_option};
use super::{Goal, Positions, Proof, Shape, rank};
use crate::ir::{BinaryOp, ClaimKind, LocalId};

/// The last item lies in column 0. The fold of the whole list is a position, and that of the list after a move an option.
const ITEM: Columns = 1;
const WHOLE: Column = 2;
const MOVED: Column = 3;
/// The same for the list without its last item.
const REST: Column = 4;
const REST_MOVED: Column = 5;
const MOST_ROUNDS: usize = 200;

pub fn prove(reader: &mut Reader, goal: &Goal) -> Flow<Proof> {
    let (game, mut shapes) = (reader.world.game(goal.positions.game), goal.positions.arguments.clone());
    let list = shapes.iter().position(|shape| *shape == Shape::AnyList).expect("the goal has a list");
    shapes[list] = Shape::List(vec![Shape::AnyInt]);
    let is_alone = shapes.iter().enumerate().all(|(at, shape)| at == list || Value::fixed(shape).is_ok());
    let Some(fold) = shape::fold_of(goal.positions.game, &game, LocalId(list as u32)).filter(|_| is_alone)
    else {
        return Err(one_length(
            "each move must replace one item, whatever the others are, and the claims must read only one `xor` or `sum(...) % m`",
        ));
    };
    let system =
        System::read(reader, &Positions { game: goal.positions.game, arguments: shapes }, goal.width)?;
    let [single] = &system.members[..] else {
        return Err(one_length("its other parameters must stay as they are"));
    };
    if single.domain.is_empty() {
        return Err(Halt::blocked("there is no such position", None));
    }
    let rank = rank::find(&mut reader.space, &system)?;
    (reader.space.path, reader.space.free) = (single.domain, FIRST_LOCAL);
    let terms = fold.bodies.iter().map(|body| Ok(reader.run(body, &single.arguments)?.int()));
    let terms = terms.collect::<Flow<Vec<Int>>>().map_err(|halt| single.placed(&mut reader.space, halt))?;
    for term in &terms[1..] {
        if (!reader.space.equal(term, &terms[0])?).meets(reader.space.path) {
            return Err(one_length("the claims must read only one fold"));
        }
    }
    let extends = extension(&mut reader.space, &terms[0], fold.modulus)?;
    let moves = Bdd::any(single.steps.iter().map(|step| step.pairs));
    let changes = moves.and_exists(extends.renamed([(0, 1), (WHOLE, MOVED)]), 1 << 1);
    let space = &mut reader.space;
    let whole = Track::Signed(WHOLE);
    let is_zero = space.layout.valid(whole) & space.equal(&space.int(whole), &Int::of(0))?;
    let as_rest = |set: Bdd| set.renamed([(WHOLE, REST), (MOVED, REST_MOVED)]);
    let folds = fixed_point(is_zero, |folds| folds | extends.and_exists(as_rest(folds), ITEM | 1 << REST))?;
    let lists = extends & as_rest(folds);
    // The move is in the last item, or else in the rest.
    let carries = extends.renamed([(WHOLE, MOVED), (REST, REST_MOVED)]);
    let moved = |pairs: Bdd| changes | as_rest(pairs).and_exists(carries, 1 << REST_MOVED);
    let some = fixed_point(Bdd::NONE, |pairs| lists.and_exists(moved(pairs), ITEM | 1 << REST))?;
    let every =
        fixed_point(some & !is_zero, |pairs| pairs & !lists.and_exists(!moved(pairs), ITEM | 1 << REST))?;

    let mut arguments = single.arguments.clone();
    arguments[list] = Value::Int(space.int(whole));
    let lines = facts::lines(reader, &fold.claims, &arguments, folds)?;
    let space = &mut reader.space;
    let track = facts::value_track(space, &lines)?;
    let (values, claimed) = (Values::new(space, track)?, Facts::claimed(space, &lines, folds, track)?);
    let options = |pairs: Bdd, set: Bdd| pairs.and_exists(as_option(set), OPTION);
    let holds = |kind: ClaimKind| match kind {
        ClaimKind::Value => {
            let faults = options(some, claimed.values) | values.above_a_gap(options(every, claimed.values));
            claimed.values.exists(1 << SCRATCH[0]) == folds && !claimed.values.meets(faults)
        }
        ClaimKind::Losing => {
            let facts::Outcomes { lost, won } = claimed.normal;
            lost | won == folds && !lost.meets(options(some, lost)) && !won.meets(!options(every, lost))
        }
        ClaimKind::MisereLosing => false,
    };
    if !game.claims.iter().all(|claim| holds(claim.kind)) {
        return Err(one_length("the step does not follow from the fold alone"));
    }
    let numeration = space.layout.numeration;
    let lines = vec![lines.iter().map(|line| line.index).collect()];
    Ok(Proof {
        covered: vec![goal.positions.clone()],
        lines,
        numeration,
        rank,
        derives: false,
        replies: Vec::new(),
    })
}

fn one_length(reason: &str) -> Halt {
    Halt::blocked(
        format!("it can be proved only for one length of list at a time: for all at once, {reason}"),
        None,
    )
}

/// Triples of an item, the fold of a list, and the fold of that list with the item. `term` is the item's own fold.
fn extension(space: &mut Space, term: &Int, modulus: Option<i64>) -> Flow<Bdd> {
    let (rest, whole) = (Track::Signed(REST), Track::Signed(WHOLE));
    let (least, greatest) =
        modulus.map_or(space.layout.range(rest), |modulus| (0.into(), (modulus - 1).into()));
    let is_fold = space.layout.valid(rest) & space.between(&space.int(rest), least, greatest)?;
    space.path &= is_fold;
    let extended = match modulus {
        None => space.bitwise(BinaryOp::Xor, &space.int(rest), term)?,
        Some(modulus) => {
            let sum = space.add(&space.int(rest), term)?;
            space.remainder(&sum, modulus.into())?
        }
    };
    let spelling = space.spelling(whole, &extended)?;
    let triples = space.path.and_exists(spelling, LOCALS);
    space.path = Bdd::ALL;
    Ok(triples)
}

fn fixed_point(mut set: Bdd, next: impl Fn(Bdd) -> Bdd) -> Flow<Bdd> {
    for _ in 0..MOST_ROUNDS {
        let after = next(set);
        bdd::check()?;
        if std::mem::replace(&mut set, after) == after {
            return Ok(set);
        }
    }
    Err(one_length("the fold takes too many items to settle"))
}
