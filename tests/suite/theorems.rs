//! The engine against the classical theorems, on random positions and rules. The scripts make no claims:
//! each expected answer is worked out here, from the theorem.

use fastrand::Rng;
use grundy::engine::Settings;

use crate::support::Script;

/// Declares `rules`, then checks that each question prints its answer, with and without the fast methods.
fn assert_answers(rules: &str, cases: impl IntoIterator<Item = (String, String)>) {
    let (questions, answers): (Vec<String>, Vec<String>) = cases.into_iter().unzip();
    let code = questions.iter().fold(rules.to_owned(), |code, question| format!("{code}\nprint({question})"));
    for plain in [false, true] {
        let printed = Script::new(Settings { plain, ..Settings::default() }, "").run(&code);
        let printed = printed.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(printed.lines().count(), answers.len());
        for ((line, answer), question) in printed.lines().zip(&answers).zip(&questions) {
            assert_eq!(line, answer, "{question} (plain: {plain})\n{rules}");
        }
    }
}

fn random_heaps(rng: &mut Rng, most: usize, largest: u64) -> Vec<u64> {
    (0..rng.usize(1..=most)).map(|_| rng.u64(..=largest)).collect()
}

fn nim_sum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, |total, value| total ^ value)
}

#[test]
fn bouton() {
    let rules = "
        game Whole(heaps: [Int]) { move Whole(replace(heaps, i, k)) for (i, h) in enumerate(heaps), k in 0..<h }
        game Pile(n) { move Pile(k) for k in reversed(0..<n) }
        fn study(g: Game) = (wins(g), len(winning_moves(g)), value(g), wins(misere(g)))
        fn both(heaps: [Int]) = [study(Whole(heaps)), study(sum(Pile(h) for h in heaps))]";
    let mut rng = Rng::with_seed(1901);
    let case = |_| {
        let heaps = random_heaps(&mut rng, 4, 6);
        let total = nim_sum(heaps.iter().copied());
        let winning = heaps.iter().filter(|&&heap| heap ^ total < heap).count();
        let wins_misere = (total != 0) == heaps.iter().any(|&heap| heap > 1);
        (format!("both({heaps:?})"), format!("{:?}", [(total != 0, winning, total, wins_misere); 2]))
    };
    assert_answers(rules, (0..60).map(case));
}

#[test]
fn moore() {
    let rules = "
        game Piles(k, heaps: [Int]) {
          move Piles(k, after) for after in choices([0..h for h in heaps])
            if 1 <= count([a < h for (a, h) in zip(after, heaps)], true) <= k
        }";
    let mut rng = Rng::with_seed(1910);
    let case = |_| {
        let (k, heaps) = (rng.u64(1..=3), random_heaps(&mut rng, 4, 4));
        let balanced = (0..3).all(|bit| heaps.iter().map(|heap| heap >> bit & 1).sum::<u64>() % (k + 1) == 0);
        (format!("loses(Piles({k}, {heaps:?}))"), balanced.to_string())
    };
    let cases: Vec<_> = (0..150).map(case).collect();
    assert!(cases.iter().filter(|(_, loses)| loses == "true").count() >= 10);
    assert_answers(rules, cases);
}

/// Tokens on a random graph, where a move may leave two tokens in place of one.
#[test]
fn the_value_of_a_sum_is_the_nim_sum_of_its_values() {
    let mut rng = Rng::with_seed(1935);
    for _ in 0..8 {
        let (mut options, mut values) = (vec![Vec::<Vec<u64>>::new()], vec![0]);
        for vertex in 1..7 {
            let own: Vec<_> = (0..rng.usize(..=3)).map(|_| random_heaps(&mut rng, 2, vertex - 1)).collect();
            let reached: Vec<u64> =
                own.iter().map(|parts| nim_sum(parts.iter().map(|&part| values[part as usize]))).collect();
            values.push((0..).find(|value| !reached.contains(value)).unwrap());
            options.push(own);
        }
        let rules = format!(
            "let after: [[[Int]]] = {options:?}
             game One(v) {{ move sum(One(w) for w in parts) for parts in after[v] }}
             game All(vs: [Int]) {{
               move All(sorted(remove(vs, i) + parts)) for (i, v) in enumerate(vs), parts in after[v]
             }}
             fn study(g: Game) = (wins(g), len(winning_moves(g)), value(g))
             fn both(vs: [Int]) = [study(All(vs)), study(sum(One(v) for v in vs))]"
        );
        let value = |tokens: &[u64]| nim_sum(tokens.iter().map(|&token| values[token as usize]));
        let case = |_| {
            let tokens = random_heaps(&mut rng, 3, 6);
            let total = value(&tokens);
            let wins_from = |&token: &u64| {
                options[token as usize].iter().filter(|to| value(to) == total ^ value(&[token])).count()
            };
            let winning: usize = tokens.iter().map(wins_from).sum();
            (format!("both({tokens:?})"), format!("{:?}", [(total != 0, winning, total); 2]))
        };
        assert_answers(&rules, (0..12).map(case));
    }
}
