//! Take-and-break rules in many spellings, against a plain search.

use fastrand::Rng;
use grundy::engine::Settings;

use crate::support::Script;

/// In these, `@` is a game, `#` a small number, `$` a number from 1, and `?` a condition on the heap.
/// Some are not take-and-break, and some can move to a heap that does not exist.
const MOVES: &[&str] = &[
    "move @(n - $) if n >= 4 and ?",
    "move @(n - k) for k in [$, $, 7] if k <= n and (? or k == $)",
    "move @(n - k) for k in $..min(n, 5 + #) if k != $",
    "move @(n - k) for k in 1..n if k not in [$, $, 6] and k % $ != #",
    "move @(left) for left in #..<n by $",
    "move @(left) for left in n - $..0 by -$ if ?",
    "move @(n - 2 * k) for k in 1..n / 2",
    "move @(n - k) for k in 1..min(n, 70 + #)",
    "move @(n - k) for k in 1..n / 2",
    "move @(n / 2) if 0 < n and n < 9 + #",
    "move @(n - 1) + *# if n > # and ?",
    "move @(n - 3) + @(#) if n > 6",
    "move *0 if ?",
    "move @(n - $) if ?",
    "move @(a) + @(n - k - a) for k in $..3, a in #..n - k",
    "move @(a) + @(n - k - a) for k in [$], a in #..(n - k) / 2 if ?",
    "move @(a) + @(n - 1 - a) for a in #..min(n / 2, n - 1)",
    "move @(a) + @(n - a) for a in 1..<n if a != n - a",
    "move @(a) + @(n - a) for a in $..<n if a < n - a and n - a > #",
    "move @(a) + @(n - a) for a in 1..<n if abs(n - 2 * a) > #",
    "move @(a) + @(b) for a in 0..n, b in #..n if a + b == n - 2 and a % $ == 0",
    "move @(a) + @(n - 1 - a) for a in 0..<n if a <= # or n - 1 - a in [#, 9]",
    "move @(max(0, i - $)) + @(max(0, n - i - #)) for i in 1..n",
    "move @(i - 1) + @(n - j) for i in 1..n, j in i..min(n, i + #)",
    "move @(i - 1) + @(n - j) for i in 1..n, j in i..n if (j - i) % 2 == 0 and n < 30",
    "move @(n - 1) for i in #..n if ?",
    "move @(a) + @(a) + @(n - 1 - 2 * a) for a in 0..(n - 1) / 2",
    "move @(a) + @(b) + @(n - 1 - a - b) for a in 1..n / 3, b in a..(n - 1 - a) / 2 if n < 40",
    "move @(left) for left in [n - k for k in [$, 3, 5] if k <= n and ?]",
    "move @(a) + @(n - 1 - a) for a in reversed(#..<n)",
    "for k in $..n { if k > # + 2 { break }; move @(n - k) if ? }",
    "for a in 0..<n { if 2 * a >= n - # { break }; move @(a) + @(n - 1 - a) }",
    "for k in 1..n { if k < $ { break }; move @(n - k) }",
    "for k in 1..n { if n - k < # { break }; if k % 3 == 0 { continue }; move @(n - k) }",
    "move sum(@(part) for part in [a, n - 1 - a] if part > #) for a in 0..<n",
    "move sum([@(a), @(n - 2 - a)]) for a in 0..n - 2",
    "if ? { return }",
    "for k in [1, 3, 4] { if k > n { break }; if ? { continue }; move @(n - k) }",
    "for left in [n - $, n - 5] if left in #..n { move @(left) }",
    "var rest = n; for _ in 1..$ { rest -= 2; move @(rest) if rest >= # }",
    "var k = 1; if ? { k = 2 }; move @(n - k) if k <= n",
    "move @(shorter(n, $)) if n > 0",
    "move @(if ? { n - 1 } else { n - 2 }) if n >= 2",
];

const CONDITIONS: &[&str] = &[
    "true",
    "n > 2 * #",
    "n < 10 * $",
    "n % $ == 0",
    "n & 1 == 1",
    "n / 3 != $",
    "(n / 2) % 2 == 0",
    "not (# <= n - 5 <= 9)",
    "(n in [#, 11, 50]) == (n < 12)",
];

const HELPER: &str = "fn shorter(n, k) -> Int { if n < k { return 0 }; n - k }";

fn filled(rng: &mut Rng, template: &str, games: &[&str]) -> String {
    let fill = |letter| match letter {
        '@' => games[rng.usize(..games.len())].to_owned(),
        '#' => rng.u8(0..4).to_string(),
        '$' => rng.u8(1..5).to_string(),
        '?' => {
            let condition = CONDITIONS[rng.usize(..CONDITIONS.len())];
            format!("({})", filled(rng, condition, games))
        }
        letter => letter.to_string(),
    };
    template.chars().map(fill).collect()
}

#[test]
fn random_rules_agree_with_a_plain_search() {
    let (mut rng, mut proved) = (Rng::with_seed(1), 0);
    let rounds = 4 * MOVES.len();
    let mut scripts = [false, true].map(|plain| Script::new(Settings { plain, ..Settings::default() }, ""));
    for round in 0..rounds {
        let games = &["A", "B"][..if round % 3 == 0 { 2 } else { 1 }];
        let mut code = HELPER.to_owned();
        for game in games {
            let others = (0..rng.usize(0..3)).map(|_| MOVES[rng.usize(..MOVES.len())]);
            let moves: Vec<_> = others.chain([MOVES[round % MOVES.len()]]).collect();
            let bound = if round % 5 == 0 { "where n <= 200" } else { "" };
            code +=
                &format!("\ngame {game}(n) {bound} {{\n{};\n}}", filled(&mut rng, &moves.join(";\n"), games));
        }
        code += "\nlet p = period(A, 100)\nprint(values(A, 0..200))\nprint(p.proved)";
        let [fast, plain] = scripts.each_mut().map(|script| script.run(&code));
        proved += usize::from(fast.as_ref().is_ok_and(|printed| printed.ends_with("true\n")));
        match (fast, plain) {
            (Ok(fast), Ok(plain)) => assert_eq!(fast.lines().next(), plain.lines().next(), "{code}"),
            (Err(fast), Err(_)) => assert!(fast.contains("there is no position"), "{code}\n{fast}"),
            (fast, plain) => panic!("{code}\n{fast:?}\n{plain:?}"),
        }
    }
    assert!(proved > rounds / 5, "only {proved} of {rounds} rules had a period proved");
}
