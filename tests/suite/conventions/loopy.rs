//! Games with cycles, among ordinary games that lead into them and out of them.

use std::cell::RefCell;

use grundy::engine::GeneralValue;

use super::*;
use crate::support::Script;

/// More than any value in these games.
const LARGE_HEAP: usize = 8;

pub fn random_game(rng: &mut Rng) -> Nodes {
    let mut game = Nodes::nim(NIM_HEAPS - 1);
    game.add_acyclic(rng, Kind::Finite, 1);
    for _layer in 0..rng.usize(1..=2) {
        let (first, end) = (game.len(), game.len() + rng.usize(2..7));
        for _ in first..end {
            let least = if rng.bool() { 0 } else { first - 2 };
            game.push(Kind::Loopy, (0..rng.usize(..4)).map(|_| vec![rng.usize(least..end)]).collect());
        }
        game.add_acyclic(rng, Kind::Entrance, 1);
    }
    game
}

#[test]
fn every_question_agrees_with_a_search_of_the_whole_sum() {
    let mut rng = Rng::with_seed(5);
    for round in 0..100 {
        let game = random_game(&mut rng);
        let mut engine = game.engine(round % 5 == 0);
        for convention in CONVENTIONS.repeat(3) {
            check_play(&game, &mut engine, convention, &game.random_position(&mut rng, 2));
        }
    }
}

#[test]
fn the_generalised_value_tells_the_outcome_beside_each_nim_heap() {
    let (mut rng, mut infinite) = (Rng::with_seed(6), 0);
    for _ in 0..60 {
        let mut game = random_game(&mut rng);
        let positions: Vec<Position> = (0..3).map(|_| game.random_position(&mut rng, 1)).collect();
        let zero = game.len();
        (0..LARGE_HEAP)
            .for_each(|size| _ = game.push(Kind::Finite, (0..size).map(|left| vec![zero + left]).collect()));
        let mut engine = game.engine(false);
        for (position, convention) in
            positions.iter().flat_map(|position| CONVENTIONS.map(|under| (position, under)))
        {
            let beside = |size: usize| game.tidied(&[position.clone(), vec![zero + size]].concat());
            let reference =
                Reference::new(beside(LARGE_HEAP - 1), convention, |position| game.successors(position));
            let value = engine.general_value(convention, &game.sum(&engine, position)).unwrap();
            infinite += usize::from(matches!(value, GeneralValue::Infinite(_)));
            for size in 0..LARGE_HEAP {
                let expected = match &value {
                    GeneralValue::Finite(value) if *value == size as u64 => Outcome::Loss,
                    GeneralValue::Infinite(exits) if !exits.contains(&(size as u64)) => Outcome::Draw,
                    _ => Outcome::Win,
                };
                assert_eq!(
                    reference.outcome(&beside(size)),
                    expected,
                    "{convention:?} {position:?} + *{size} in {game:?}"
                );
            }
        }
    }
    assert!(infinite > 30);
}

#[test]
fn the_winning_move_ends_the_game_whatever_was_asked_before() {
    let mut rng = Rng::with_seed(7);
    for round in 0..300 {
        let (game, convention) = (random_game(&mut rng), CONVENTIONS[usize::from(round % 4 == 0)]);
        let (mut engine, start) = (game.engine(false), game.tidied(&game.random_position(&mut rng, 3)));
        for node in (0..game.len()).filter(|_| rng.bool()) {
            engine.general_value(convention, &game.sum(&engine, &[node])).unwrap();
        }
        if engine.outcome_under(convention, &game.sum(&engine, &start)).unwrap() != Outcome::Win {
            continue;
        }
        let advised = |engine: &mut Engine, position: &Position| {
            let sum = game.sum(engine, position);
            engine.winning_move_under(convention, &sum).unwrap().map(|made| played(&sum, &made).1)
        };
        assert_eq!(
            advised(&mut engine, &start),
            advised(&mut game.engine(false), &start),
            "{start:?} in {game:?}"
        );
        let engine = RefCell::new(engine);
        let rounds = Reference::new(start.clone(), convention, |position| {
            let Some(after) = advised(&mut engine.borrow_mut(), position) else {
                assert!(position.is_empty() && convention == Convention::Misere, "{position:?} in {game:?}");
                return Vec::new();
            };
            assert!(convention == Convention::Normal || !game.tidied(&after).is_empty());
            game.successors(&after)
        });
        assert!(rounds.ends(), "{convention:?} {start:?} in {game:?}");
    }
}

/// Each game adds a number or divides by one, so play reaches every number. The model stops at a bound, past which
/// nothing is known.
#[test]
fn outcomes_that_a_finite_part_of_an_endless_game_forces() {
    const BOUND: usize = 3000;
    let (mut rng, mut asked) = (Rng::with_seed(8), 0);
    for is_misere in [false, true, false, true] {
        let (step, top) = (rng.usize(1..=2), rng.usize(3..9));
        let options = |n: usize| {
            let divided = (2..=top).filter(move |d| n.is_multiple_of(*d)).map(move |d| n / d);
            divided.chain([n + step]).filter(move |_| n > top)
        };
        let mut is_won = vec![None; BOUND + 3];
        for n in (0..20).flat_map(|_| (1..=BOUND).chain((1..=BOUND).rev())) {
            is_won[n] = match n {
                _ if n <= top => Some(is_misere),
                _ if options(n).any(|option| is_won[option] == Some(false)) => Some(true),
                _ => options(n).all(|option| is_won[option] == Some(true)).then_some(false),
            };
        }
        let mut script = Script::new(Settings::default(), "");
        let moves = format!("move Say(n / d) for d in 2..{top} if n % d == 0; move Say(n + {step})");
        script.run(&format!("loopy game Say(n) {{ if n > {top} {{ {moves} }} }}")).unwrap();
        let mut forced: Vec<_> = (1..BOUND).filter_map(|n| Some((n, is_won[n]?))).take(60).collect();
        asked += forced.iter().filter(|(n, _)| *n > top).count();
        rng.shuffle(&mut forced);
        for (n, is_won) in forced {
            let game = if is_misere { format!("misere(Say({n}))") } else { format!("Say({n})") };
            assert_eq!(script.run(&format!("wins({game})")), Ok(format!("{is_won}\n")), "{moves}: {game}");
        }
    }
    assert!(asked > 40, "{asked}");
}
