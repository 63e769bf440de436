//! Proofs through the language: the library's claims, and what a run says of its own.

use grundy::engine::Settings;

use crate::support::Script;

/// Each game of the library whose claims are in reach: for which positions, as `docs/games.md` says, and the families.
pub const PROVED: [(&str, &str, &[&str]); 20] = [
    ("Turtles", "all", &["Turtles"]),
    ("Ruler", "all", &["Ruler"]),
    ("MockTurtles", "all", &["MockTurtles"]),
    ("Twins", "all", &["Twins"]),
    ("Triplets", "all", &["Triplets"]),
    ("AcrosticTwins", "all", &["AcrosticTwins"]),
    ("Lasker", "all", &["Lasker"]),
    ("FibonacciNim", "all", &["FibonacciNim"]),
    ("AtLeastHalf", "all", &["AtLeastHalf"]),
    ("Mark", "all", &["Mark"]),
    ("Wythoff", "all", &["Wythoff"]),
    ("EmptyAndDivide", "all", &["EmptyAndDivide"]),
    ("Nimble", "all", &["Nimble"]),
    ("Osho", "b = 1, 2, 7 and 1000", &["Osho(1, _)", "Osho(2, _)", "Osho(7, _)", "Osho(1000, _)"]),
    ("Bachet", "k = 1, 6 and 10**15", &["Bachet(1, _)", "Bachet(6, _)", "Bachet(10**15, _)"]),
    ("MooreNim", "k = 2 with 4 heaps", &["MooreNim(2, [1, 1, 1, 1])"]),
    ("Staircase", "4 steps", &["Staircase([1, 1, 1, 1])"]),
    ("GreedyNim", "4 heaps", &["GreedyNim([1, 1, 1, 1])"]),
    ("SilverDollar", "3 coins", &["SilverDollar([1, 2, 3])"]),
    ("Welter", "3 coins", &["Welter([1, 2, 3])"]),
];

fn script() -> Script {
    Script::new(Settings::default(), "")
}

#[test]
fn the_claims_of_the_library_are_proved() {
    let mut script = script();
    for family in PROVED.iter().flat_map(|entry| entry.2) {
        assert_eq!(script.run(&format!("proves({family})")).unwrap(), "true\n", "{family}");
    }
}

#[test]
fn a_verdict_says_how_far_its_claims_are_proved() {
    let mut script = script();
    let games = "
        game Take(most, n) where most >= 1 {
          move Take(most, n - k) for k in 1..min(most, n)
          known value = n % (most + 1)
        }
        game Stairs(steps: [Int]) where all(n >= 0 for n in steps) {
          move Stairs(replace(steps, i, k)) for i in 0..<len(steps), k in 0..<steps[i]
          known value = xor(steps[i] for i in 0..<len(steps))
        }
        game Divide(n) where n >= 1 {
          move Divide(n - d) for d in divisors(n) if d < n
          known value = trailing_zeros(n)
        }";
    script.run(games).unwrap();
    for (asked, standing) in [
        ("Take(3, 10**18) + Take(4, 10**18)", "proved for Take(3, _) and Take(4, _)."),
        ("Stairs([10**9, 5])", "proved for Stairs([_, _])."),
        ("Divide(10**9)", "tested on "),
    ] {
        let verdict = script.run(asked).unwrap();
        assert!(verdict.contains(&format!("), {standing}")), "{verdict}");
    }
}

#[test]
fn a_learnt_automaton_can_be_pasted_drawn_and_exported() {
    let mut script = script();
    let moves = "
        if a + b > 4 {
          move W(a - k, b) for k in 1..a
          move W(a, b - k) for k in 1..b
          move W(a - k, b - k) for k in 1..min(a, b)
        }";

    let claims = script
        .run(&format!("game W(a, b) {{{moves}\n}}\nlet found = guess(W)\nprint(found.claims)"))
        .unwrap();
    assert!(claims.starts_with("known losing = automaton("), "{claims}");
    script.run(&format!("game W(a, b) {{{moves}\n{claims}}}")).unwrap();
    // From a sieve that takes the least unused number and difference in turn.
    let losses = script.run("[b for b in 1_618_000..1_618_060 if loses(W(10**6, b))]");
    assert_eq!(losses.unwrap(), "[1618037]\n");
    script.run("graph(found.automaton, \"w.dot\"); prove(W, \"w.txt\")").unwrap();
    let read = |name: &str| std::fs::read_to_string(script.folder.path().join(name)).unwrap();
    assert!(read("w.dot").contains("s0 -> s0 [label=\"0,0\"]"));
    assert!(
        read("w.txt").contains("eval outcome_step") && read("GRUNDY0.txt").starts_with("msd_fib msd_fib")
    );
}

#[test]
fn an_automaton_is_drawn_as_svg() {
    let mut script = script();
    script.run("graph(\"base 2; 0: 0 1; 1: 1 0\", \"parity.svg\")").unwrap();
    let text = std::fs::read_to_string(script.folder.path().join("parity.svg")).unwrap();
    let drawing = roxmltree::Document::parse(&text).unwrap();
    let texts: Vec<&str> = drawing.descendants().filter_map(|node| node.text()).map(str::trim).collect();
    assert!(texts.contains(&"0: 0") && texts.contains(&"1: 1"), "{texts:?}");
}

/// Walnut 6.2 gives TRUE for each `eval` here.
#[test]
fn the_commands_for_walnut_stay_as_they_were_checked() {
    let mut script = script();
    script.run("prove(Wythoff, \"wythoff.txt\"); prove(Lasker, \"lasker.txt\")").unwrap();
    let read = |name: &str| std::fs::read_to_string(script.folder.path().join(name)).unwrap();
    insta::assert_snapshot!(read("wythoff.txt") + "\n" + &read("lasker.txt"));
}
