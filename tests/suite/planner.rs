//! Each fast method against `--plain`, on random rules. `ROUNDS` multiplies their number, and `SEED` changes them.

use fastrand::Rng;
use grundy::engine::Settings;

use crate::support::Script;

/// Picks one of the alternatives in each `‹a¦b›`, and a number for each `‹1:5›`.
fn instance(rng: &mut Rng, template: &str) -> String {
    let mut text = template.to_owned();
    while let Some(start) = text.rfind('‹') {
        let end = start + text[start..].find('›').unwrap();
        let inner = &text[start + '‹'.len_utf8()..end];
        let choice = match inner
            .split_once(':')
            .and_then(|(low, high)| low.parse::<i64>().ok().zip(high.parse().ok()))
        {
            Some((low, high)) => rng.i64(low..=high).to_string(),
            None => rng.choice(inner.split('¦').collect::<Vec<_>>()).unwrap().to_owned(),
        };
        text.replace_range(start..end + '›'.len_utf8(), &choice);
    }
    text
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Whatever `--plain` answers, the planner must answer alike. Most scripts must have an answer.
pub fn compare(rounds: u64, threads: usize, template: &str) {
    let (mut rng, rounds, mut answered) =
        (Rng::with_seed(setting("SEED", 1)), rounds * setting("ROUNDS", 1), 0);
    for _ in 0..rounds {
        let code = instance(&mut rng, template);
        let [plain, planned] =
            [true, false].map(|plain| Script::new(Settings { plain, threads }, "").run(&code));
        if plain.is_ok() {
            assert_eq!(planned, plain, "{code}");
            answered += 1;
        } else if !["wins", "loses", "Grid", "Set", "Str"].iter().any(|pruned| code.contains(pruned)) {
            assert!(planned.is_err(), "{code}\n{planned:?}\n{plain:?}");
        }
    }
    assert!(2 * answered > rounds, "only {answered} of {rounds} scripts had an answer");
}

const ONE_AXIS: &str = "print(‹values(G, 1..‹300:1500›)¦[value(G(n)) for n in ‹300:700›..1 by -‹1:9›]¦value(G(‹500:900›))¦[n for n in 1..900 if loses(G(n))]¦[wins(G(n)) for n in [‹600:900›, 77, 1000]]›)";

#[test]
fn windows_and_rays_on_one_axis() {
    let moves = "‹move G(n - k) for k in 1..n / ‹2:5›¦move G(k) for k in n / ‹2:4›..<n by ‹1:3›¦move G(n - 2 * k) for k in 1..n / 5 if (n - 2 * k) % 7 != ‹0:6›¦move G(k) + G(k / 2) for k in 0..<n * 2 / 3¦move G(n - k) + *‹0:70› for k in 1..min(isqrt(9 * n), n)¦move G(k) for k in n - 1..n / 3 by -2 if popcount(k) < 5¦move G(k) + G(n / 2 - k) for k in 0..<n / 2 if n > 1¦move G(n - 1 - popcount(n)) if n > ‹0:9›¦move G(n * 7 % (n + 3) % max(n, 1)) if n > 0›";
    compare(40, 1, &format!("game G(n) {{ {moves}; {moves} }}; {ONE_AXIS}"));
}

#[test]
fn amounts_that_do_not_depend_on_the_heap() {
    let moves = "‹move G(n - k * k) for k in 1..isqrt(n)¦move G(n - p) for p in primes(n) if p % ‹3:8› != 1¦move G(n - k) for k in 1..n if popcount(k) == ‹1:4›¦move G(n - k * (k + ‹0:3›)) for k in 1..n if k * (k + 3) <= n¦move G(n - a) for a in amounts if a <= n¦move G(n - a) for a in amounts if a % 3 > 0 and n >= a¦move G(n - k * k) for k in 1..isqrt(n) + ‹0¦int(n == 650)›¦move G(n - 3 * k) for k in ‹0:2›..n / 3 if is_prime(k)¦move G(n - k) for k in 1..n - n % 5 * 9 if is_prime(k)›";
    let amounts = "let amounts = [k * k * ‹3:99› % 211 + 1 for k in 1..60]";
    compare(
        40,
        1,
        &format!(
            "{amounts}; game G(n) {{ {moves}; ‹{moves}¦move G(n / 2) if n > 0¦move *k for k in 0..n % ‹90¦400›› }}; {ONE_AXIS}"
        ),
    );
}

#[test]
fn rays_and_splits_on_two_axes() {
    let moves = "‹move G(a - k, b) for k in 1..a¦move G(a, y) for y in b / ‹2:9›..<b¦move G(a - k, b - k) for k in 1..min(a, b)¦move G(a - k, b + k) for k in 1..min(a, 75 - b)¦move G(min(2 * k, a), b - k) for k in 1..min(a, b)¦move G(x, b) + G(a - ‹0:1› - x, b) for x in ‹1:2›..a - 2¦move G(a, y) + G(a, b - y) for y in 2..b - 2 by ‹1:2›¦move G(k, k) + G(a - 1 - k, b - 1 - k) for k in 0..<min(a, b)¦move G(k, b) + G(k, b / 2) for k in 0..<a¦move G(a - k * i, b - k * j) for (i, j) in [(1, 0), (1, 1), (1, 2)], k in 1..a if b - k * j >= 0¦move G(a - 2, b + 1) if a > 1›";
    let questions = "‹values(G, 0..‹40:60›, 0..‹40:60›)¦value(G(‹45:60›, ‹45:60›))¦[loses(G(a, b)) for b in 0..50, a in 0..50]¦wins(G(59, ‹30:60›))›";
    compare(30, 1, &format!("game G(a, b) {{ {moves}; {moves} }}; print({questions})"));
}

#[test]
fn tables_of_games_that_move_to_each_other() {
    let moves = |to: &str| {
        format!(
            "‹move {to}(c, n - k * k) for k in 1..isqrt(n)¦move {to}(c, k) for k in n / 2..<n¦move {to}(c, n / 2) + G(c, n / 3) if n > c¦move {to}(c + 1, n / 4) if n > 0 and c < 4¦move c * {to}(c, n - 1) + Nim(n % 40) if n > 0¦move sum([{to}(c, d - 1) for d in divisors(n)]) if n > 0›"
        )
    };
    let (g, h) = (moves("H"), moves("G"));
    let questions = "‹values(G(2, _), 0..400)¦value(G(3, 500) + H(3, 450))¦[wins(H(1, n)) for n in 0..300]›";
    compare(20, 1, &format!("game G(c, n) {{ {g}; {h} }}; game H(c, n) {{ {h} }}; print({questions})"));
}

#[test]
fn lists_written_straight_into_keys() {
    let after = "‹xs[..<i] + xs[i + 1..]¦remove(xs, i)¦xs[i + 1..] + xs[..<i]¦sorted(remove(xs, i))¦remove(replace(xs, 0, xs[i]), len(xs) - 1)¦xs[..i][1..] + [min(x, ‹1:260›) for x in xs[i + 1..] if x > 0]¦xs[..<i] + [‹min(x, i)¦max(cap, x)¦min(cap, x)› for x in xs[i + 1..]‹¦ if i > 0¦ if x > 0›]¦if i > 1 { xs[..i - 1] } else { xs[1..] }¦replace(xs[1..], i - int(i > 0 or len(xs) == ‹1:3›), ‹249:251›)›";
    let rule = format!(
        "for i in 0..<len(xs) if len(xs) > 1 {{ let cap = ‹2¦250¦251¦-1› + i % 2; move G({after}); move G({after}) + G(xs[..<i / 2]) if xs[i] > ‹0:3› }}"
    );
    let start = "‹[3, 0, 2, 250, 1, 7]¦[251, -1, 3, 70_000, 2]¦list(1..7)›";
    let shown = "print(value(g), wins(g + *1), winning_moves(g))";
    compare(
        30,
        1,
        &format!("game G(xs: [Int]) ‹where len(xs) < 9¦› {{ {rule} }}; let g = G({start}); {shown}"),
    );
    let heaps = "for (i, h) in enumerate(xs), x in max(h - 3, ‹0¦247›)..<h { move G(replace(xs, i, x)) }";
    compare(
        6,
        1,
        &format!(
            "game G(xs: [Int]) {{ {heaps}; simplify G(sorted(xs)) }}; let g = G([253, ‹1:4›, 250]); {shown}"
        ),
    );
    compare(
        4,
        1,
        "game G(s: Str) { move G(s[..<i] + s[i + 2..]) for i in [0, len(s) / 2] if i + 2 <= len(s) }; print(value(G(flatten(repeat(\"ab‹c¦é¦石›\", ‹10:14›)))))",
    );
}

#[test]
fn a_where_that_the_search_checks_late_still_names_the_move() {
    let code = "game G(xs: [Int]) where sum(xs) != 2 {\n move G(remove(xs, i)) for i in 0..<len(xs)\n}\nvalue(G([1, 1, 3]))";
    let error = Script::new(Settings::default(), "").run(code).unwrap_err();
    assert!(error.contains("G([1, 1])") && error.contains("case.game:2"), "{error}");
}

const BOARD: &str = "game G(board: Grid) {
  move G(board - piece) for piece in placements(board, grid(‹[\"##\"]¦[\"##\", \"#.\"]¦[\"###\"]›))
  ‹simplify sum(G(canonical(part)) for part in components(board))¦simplify sum(G(part) for part in components(board))¦›
}";

#[test]
fn pruned_search() {
    let board = "G(grid(4, ‹3:4›) - cells([(‹0:3›, ‹0:3›), (‹0:3›, ‹0:3›)]))";
    compare(
        20,
        1,
        &format!(
            "{BOARD}; let g = {board}; print(‹wins(g), ¦›value(g), wins({board} + *‹0:3›), len(winning_moves(g + {board})))"
        ),
    );
    let graph = "let around = [set((v * k + ‹1:5›) % 14 for k in [‹1:6›, ‹1:6›]) for v in 0..<14]";
    let nodes = "game G(s: Set) { move G(s - set([v]) - set(u for u in s if u in around[v] or v in around[u])) for v in s; simplify sum(G(part) for part in components(s, around)) }";
    compare(10, 1, &format!("{graph}; {nodes}; print([value(G(set(0..n))) for n in 13..3 by -5])"));
}

#[test]
fn threads() {
    let bar = "game G(rows: [Int]) { move G(rows[..<r] + [min(row, c) for row in rows[r..]]) for r in 0..<len(rows), c in 0..<rows[r] if r + c > ‹0:2› }";
    compare(2, 3, &format!("{bar}; print(value(G(repeat(8, 8))))"));
    let alike = |code: &str| {
        let [alone, helped] =
            [1, 4].map(|threads| Script::new(Settings { plain: false, threads }, "").run(code));
        assert_eq!(helped, alone);
        alone
    };
    assert_eq!(alike("print(value(Cram(grid(5, 5))), value(Cram(grid(4, 7))))").unwrap(), "0 3\n");
    let faulty = bar.replace("‹0:2›", "10 / (sum(rows) - 55) / 99").replace("r + c >", "r + c > 0 and 9 >");
    assert!(alike(&format!("{faulty}; value(G(repeat(8, 8)))")).unwrap_err().contains("division by zero"));
}
