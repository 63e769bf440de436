//! Games that end, under both conventions.

use std::collections::BTreeMap;

use super::*;

fn random_game(rng: &mut Rng) -> Nodes {
    let mut game = Nodes::nim(NIM_HEAPS);
    game.add_acyclic(rng, Kind::Finite, 8);
    game
}

fn value(game: &Nodes, convention: Convention, position: &[usize]) -> u64 {
    Reference::new(game.tidied(position), convention, |position| game.successors(position)).value(convention)
}

#[test]
fn every_question_agrees_with_a_search_of_the_whole_sum() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let game = random_game(&mut rng);
        let mut engine = game.engine(round % 5 == 0);
        for convention in CONVENTIONS.repeat(4) {
            let position = game.random_position(&mut rng, 3);
            let winning = check_play(&game, &mut engine, convention, &position);
            let sum = game.sum(&engine, &position);
            let first = engine.winning_move_under(convention, &sum).unwrap().map(|made| played(&sum, &made));
            assert_eq!(first.as_ref(), winning.first(), "{position:?} in {game:?}");
            let found = engine.value_under(convention, &sum).unwrap();
            assert_eq!(found, value(&game, convention, &position), "{position:?} in {game:?}");
        }
    }
}

#[test]
fn nim_heaps_of_some_size_agree_with_a_search() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20 {
        let mut game = Nodes::nim(12);
        let wild = game.push(Kind::Finite, vec![vec![0], vec![2, 2], vec![rng.usize(..12)]]);
        let mut engine = game.engine(false);
        for convention in CONVENTIONS {
            let position = vec![rng.usize(..12), rng.usize(9..=wild), rng.usize(..6)];
            check_play(&game, &mut engine, convention, &position);
        }
    }
}

#[test]
fn the_genus_lists_the_misere_values_beside_copies_of_two() {
    let mut rng = Rng::with_seed(3);
    for round in 0..80 {
        let game = random_game(&mut rng);
        let (mut engine, position) = (game.engine(round % 5 == 0), game.random_position(&mut rng, 2));
        let beside = |twos| value(&game, Convention::Misere, &[position.clone(), vec![2; twos]].concat());
        let mut values: Vec<u64> = (0..8).map(beside).collect();
        while values.len() > 2 && values[values.len() - 1] == values[values.len() - 3] {
            values.pop();
        }
        let digit = |value: u64| if value > 9 { format!("[{value}]") } else { value.to_string() };
        let normal = digit(value(&game, Convention::Normal, &position));
        let expected = format!("{normal}^{}", values.into_iter().map(digit).collect::<String>());
        let genus = engine.genus(&game.sum(&engine, &position)).unwrap();
        assert_eq!(genus.to_string(), expected, "{position:?} in {game:?}");
    }
}

#[test]
fn games_with_one_canonical_form_are_alike_in_sums() {
    let (mut rng, mut compared) = (Rng::with_seed(4), 0);
    for _ in 0..30 {
        let game = random_game(&mut rng);
        let (mut engine, mut plain) = (game.engine(false), game.engine(true));
        let mut seen = BTreeMap::new();
        for _ in 0..12 {
            let position = game.tidied(&game.random_position(&mut rng, 2));
            let (sum, plain_sum) = (game.sum(&engine, &position), game.sum(&plain, &position));
            let form = engine.canonical_form(&sum).unwrap();
            assert_eq!(form, plain.canonical_form(&plain_sum).unwrap(), "{position:?} in {game:?}");
            assert_eq!(engine.is_tame(&sum).unwrap(), plain.is_tame(&plain_sum).unwrap());
            if let Some(twin) = seen.insert(form, position.clone()).filter(|twin| *twin != position) {
                let rest = game.random_position(&mut rng, 2);
                let beside =
                    |position: &[usize]| value(&game, Convention::Misere, &[position, &rest].concat());
                assert_eq!(beside(&position), beside(&twin), "{position:?} and {twin:?} in {game:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 30);
}

/// The counts are Conway's, in On Numbers and Games.
#[test]
fn twenty_two_misere_games_are_born_by_day_four() {
    let (mut game, mut born, mut counts) = (Nodes::nim(1), vec![0], Vec::new());
    for _day in 1..=4 {
        let subset = |members: usize| {
            (0..born.len()).filter(|at| members >> at & 1 == 1).map(|at| vec![born[at]]).collect()
        };
        let nodes: Vec<usize> =
            (0..1 << born.len()).map(|members| game.push(Kind::Finite, subset(members))).collect();
        let mut engine = game.engine(false);
        let form = |node| (engine.canonical_form(&game.sum(&engine, &[node])).unwrap(), node);
        born = nodes.into_iter().map(form).collect::<BTreeMap<_, _>>().into_values().collect();
        counts.push(born.len());
    }
    assert_eq!(counts, [2, 3, 5, 22]);
}
