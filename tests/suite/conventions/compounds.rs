//! The compounds, against a search of all their turns.

use grundy::engine::Compound;

use super::*;

fn turns(game: &Nodes, compound: Compound, games: &[Position]) -> Vec<Vec<Position>> {
    // Each way to play the games so far, and whether it has moved in any.
    let mut turns = vec![(Vec::new(), false)];
    for position in games {
        let mut choices: Vec<_> = game.successors(position).into_iter().map(|after| (after, true)).collect();
        if compound == Compound::Selective || (compound == Compound::Continued && choices.is_empty()) {
            choices.push((position.clone(), false));
        }
        let extend = |(earlier, moved): (Vec<Position>, bool)| {
            choices
                .iter()
                .map(move |(after, moves)| ([earlier.clone(), vec![after.clone()]].concat(), moved || *moves))
        };
        turns = turns.into_iter().flat_map(extend).collect();
    }
    turns.into_iter().filter(|(_, moved)| *moved).map(|(turn, _)| turn).collect()
}

fn check(game: &Nodes, compound: Compound, convention: Convention, rng: &mut Rng) {
    let games: Vec<Position> =
        (0..rng.usize(..4)).map(|_| game.tidied(&[rng.usize(..game.len().min(9))])).collect();
    let context = format!("{compound:?} {convention:?} {games:?} in {game:?}");
    let reference = Reference::new(games.clone(), convention, |games| turns(game, compound, games));
    let mut engine = game.engine(false);
    let sums: Vec<Sum> = games.iter().map(|position| game.sum(&engine, position)).collect();
    assert_eq!(
        engine.compound_outcome(compound, convention, &sums).unwrap(),
        reference.outcome(&games),
        "{context}"
    );
    let mut winning = turns(game, compound, &games);
    winning.retain(|turn| reference.outcome(turn) == Outcome::Loss);
    match engine.compound_move(compound, convention, &sums).unwrap() {
        Some(after) => assert!(
            winning.contains(&after.iter().map(|sum| game.tidied(&nodes_of(sum))).collect()),
            "{context}"
        ),
        None => assert!(winning.is_empty(), "{context}"),
    }
}

#[test]
fn compounds_of_games_that_end_agree_with_a_search() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..100 {
        let mut game = Nodes::nim(3);
        game.add_acyclic(&mut rng, Kind::Finite, 4);
        for compound in [Compound::Selective, Compound::Conjunctive, Compound::Continued] {
            CONVENTIONS.into_iter().for_each(|convention| check(&game, compound, convention, &mut rng));
        }
    }
}

#[test]
fn compounds_of_loopy_games_agree_with_a_search() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..100 {
        let game = loopy::random_game(&mut rng);
        check(&game, Compound::Selective, Convention::Normal, &mut rng);
        CONVENTIONS
            .into_iter()
            .for_each(|convention| check(&game, Compound::Conjunctive, convention, &mut rng));
    }
}
