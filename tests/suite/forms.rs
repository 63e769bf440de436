//! The faster forms in which a rule is compiled, against `--plain` or against the same rule written another way.

use grundy::engine::Settings;

use crate::planner::compare;
use crate::support::Script;

#[test]
fn narrow_lists() {
    let smaller = "‹replace(xs, i, x)¦xs[..<i] + [x] + xs[i + 1..]¦replace(remove(xs, i) + [0], len(xs) - 1, x)¦lowered(xs, i, x)¦xs[..<i] + [min(y, x) for y in xs[i..]‹¦ if x > 0¦ if y > 0›]¦reversed(replace(xs, i, x))¦[y for y in replace(xs, i, x) if y != ‹0:2›]¦if x in xs { remove(xs, i) } else { replace(xs, i, x) }¦xs[i + 1..] + (xs[..<i] + [x])¦replace(xs, i, x)[..len(xs) - ‹1:2›]¦[max(x, y) - y for y in xs[..<i]] + xs[len(xs)..]›";
    let offer = format!(
        "‹move G({smaller})¦move G(sorted({smaller}))¦let ys = {smaller}; move G(ys); move G(remove(ys, 0)) if len(ys) > 1 and last(ys) not in xs[1..]¦var ys = xs; ys[i] -= xs[i] - x; move G(ys); ys[0] /= 2; move G(ys) if sum(ys) % 3 == 0 and index(ys, ys[i]) >= 0¦move G({smaller}) + G(xs[..<i / 2])›"
    );
    let start = "‹[3, 1, 4, 2, 2]¦[251, 2, 1, 2]¦[1, 0, 1] + repeat(0, ‹9:13›) + [2, 1]¦[2] + repeat(0, ‹27:30›) + [1, 1]¦[1, 1] + repeat(0, ‹59:62›) + [1]›";
    compare(
        60,
        1,
        &format!(
            "fn lowered(xs: [Int], i, x) {{ var ys = xs; ys[i] = x; ys }}
            game G(xs: [Int]) ‹¦where len(xs) < 99 and all(x >= 0 for x in xs)› {{
              for (i, h) in enumerate(xs), x in [h / 2, h - 1] if h > 0 and (x < 9 or x > 247) {{ {offer} }}
            }}
            let g = G({start}); print(‹wins(g), ¦›value(g), len(winning_moves(g + *1)))"
        ),
    );
}

#[test]
fn narrow_lists_of_every_length_are_sorted() {
    let rule = "move G(n - 1, sorted(replace(xs, n % len(xs), n * ‹3:99› % ‹9¦251¦260›)‹¦ + [n % 7]›)) if n > 0; move *(xs[n % len(xs)] % 5)";
    compare(
        10,
        1,
        &format!(
            "game G(n, xs: [Int]) {{ {rule} }}; print([value(G(‹20:40›, list(k..1 by -1))) for k in 1..40])"
        ),
    );
}

#[test]
fn boards_in_batches() {
    let piece = "grid(‹[\"##\"]¦[\"##\"]¦[\"##\", \"#.\"]›)";
    let board = "‹grid(4, 5)¦grid(3, 7)¦grid(2, 11)¦grid(7, 3)¦grid(5, 5) - cells((r, r) for r in 1..‹2:4›)› - cells([(‹0:2›, ‹0:4›)])";
    let game = format!(
        "game G(b: Grid) {{ move G(b - p) for p in placements(b, {piece}); simplify sum(G(‹canonical(p)¦canonical(p)¦p›) for p in components(b)‹¦ if len(p) > 1¦ if len(p) >= 2›) }}"
    );
    compare(8, 1, &format!("{game}; print(value(G({board})))"));
    let edges = "‹[v + 1, v + ‹3:6›]¦[v + 1, v + 4, v + 5, v + 7]¦[v * ‹2:9› % 23, v * v % 23]›";
    let graph = format!(
        "let out = [set(u for u in {edges} if u < 23) for v in 0..<23]; let around = [set(u for u in 0..<23 if u in out[v] or v in out[u]) for v in 0..<23]"
    );
    let nodes = "game G(s: Set) { move G(s - set([v]) - around[v]) for v in s; simplify sum(G(p) for p in components(s, ‹around¦out›)) }";
    compare(8, 1, &format!("{graph}; {nodes}; print(value(G(set(0..<23))), wins(G(set(1..<23)) + *1))"));
}

/// The lists may not be the successors, and vertices that play does not reach may fail or lie on a cycle.
#[test]
fn graphs_in_topological_order() {
    let size = if cfg!(debug_assertions) { 1201 } else { 40_009 };
    let below = "‹[place(v) - 1 - (v * k * k + k) % ‹9:90› for k in 0..v % ‹3:9›]¦list(place(v) - ‹2:70›..<place(v))›";
    let stray = "‹¦ + [vertex(0) for _ in 1..int(place(v) > 0)]¦ + [v for _ in 1..int(place(v) == n - 2)]¦ + [‹-1¦n› for _ in 1..int(place(v) == n - ‹1:40›)]›";
    let rule = "‹move G(w) for w in edges[v]¦move G(w) for w in edges[v] if (v + w) % 5 > 0¦move G(w) + G(last(edges[v])) + *(v % 3) for w in edges[v]¦move G(w) for w in edges[v]; move G(vertex(place(v) / 2)) if place(v) % ‹2:99› == 1¦move G(w) for w in edges[v]; move *(9 / abs(n - 3 - place(v)))›";
    compare(
        30,
        1,
        &format!(
            "let n = {size}; fn vertex(p) = p * 7 % n
            var places = repeat(0, n); for p in 0..<n {{ places[vertex(p)] = p }}
            let order = places; fn place(v) = order[v]
            let edges = [[vertex(p) for p in {below} if p >= 0]{stray} for v in 0..<n]
            game G(v) ‹¦where v != vertex(n - 1)› {{ {rule} }}
            print(sum(v * ‹value(G(v))¦int(wins(G(v)))› for v in 0..<n if place(v) < n - ‹1¦50¦600›))"
        ),
    );
}

#[test]
fn tables_of_tuples_and_sets() {
    let moves = "‹move G((at.0 - k, at.1)) for k in 1..at.0¦let (x, y) = at; move G((x, k)) + G((x, y - 1 - k)) for k in 0..<y¦move G((at.1 - 1, at.0)) if at.1 > 0 and at != (‹0:9›, 3)¦move G(half(at)) if at.0 > 0›";
    compare(
        12,
        1,
        &format!(
            "fn half(at: (Int, Int)) = if at.0 % 2 == 0 {{ (at.0 / 2, at.1) }} else {{ (0, at.1) }}
            game G(at: (Int, Int)) {{ {moves}; {moves} }}; print([‹value¦loses›(G((x, y))) for x in ‹0..40¦40..0 by -3›, y in 0..40])"
        ),
    );
    let moves = "‹move G(s - set([i]), n)¦move G(s ^ set([i, j]), n) for j in max(i - 2, 0)..<i if i < 60¦move G(set(y for y in s if (y + 1) % (i + 1) != 0), n)¦move G(s - set([i]), n - 1) + G(s & set(0..<i / 3), 0) if n > 0¦move G(s - set(divisors(i + 1)) - set([i]), n)¦move G(set([70]), 0) if i == 5›";
    compare(
        16,
        1,
        &format!(
            "game G(s: Set, n) {{ for i in s {{ {moves}; {moves} }}; move G(s, n - 1) if n > 0 }}; print(‹value¦wins›(G(set(0..‹8:10›), ‹0:2›)), value(G(set([1, 3, 64]), 1)))"
        ),
    );
}

#[test]
fn cells_that_wait_for_many_options() {
    let moves = "‹move G(from, i) + G(i + 1, to) for i in from..<to if i % ‹2:5› > 0¦move G(i, to) for i in from + 1..to if popcount(i + to) != 3¦move G(from, i) + G(i + 2, to) + G(from + 1, from + 1 + (to - from) / 3) for i in from..to - 2›";
    compare(
        6,
        1,
        &format!(
            "game G(from, to) {{ {moves} }}; print(‹[value(G(from, to)) for from in 0..99, to in from..99]¦values(G, 0..70, 0..90)›)"
        ),
    );
    compare(
        6,
        1,
        "game G(n) { move G(a) + G(b) + G(n - a - b) for a in 1..n / 3, b in a + 1..(n - a - ‹0:1›) / 2; move *k for k in 0..<n % ‹5¦70¦300› }; print(values(G, 0..‹100:170›))",
    );
}

#[test]
fn boxes_that_threads_fill() {
    let moves = "‹move G(a - k, b) for k in 1..a¦move G(a, b - k) for k in 1..min(b, 9) if gcd(k, a) == 1¦move G(a - k, b - k) for k in 1..min(a, b)¦move G(a / 2, b / 3) + G(a / 3, b) if a > 0¦move *k for k in 0..<(a + b) % ‹9¦300›¦move G(a - 1, b + 1) if a > 0 and b % 50 < ‹0:3›¦move G(a - 1, 10 / (a + b - ‹200:500›) % 2) if a > 0›";
    compare(
        12,
        3,
        &format!("game G(a, b) {{ {moves}; {moves} }}; print(values(G, 0..‹130:170›, 0..‹90:140›))"),
    );
    let moves = "‹move G(n / d) for d in 2..min(n, 7)¦move G(n - d) for d in digits(n, 10) if d > 0¦move G(n ^ 1 << i) for i in 0..<20 if n >> i & 1 == 1›";
    compare(4, 3, &format!("game G(n) {{ {moves} }}; print(values(G, 0..‹60000:90000›))"));
}

#[test]
fn huge_numbers_that_threads_search() {
    compare(
        2,
        3,
        "game G(n) { move G(n / d) for d in [2, 3, 5, 7, 11, ‹13:40›] if n >= d }; print(value(G(10**‹17:18›)))",
    );
}

/// `--plain` compiles these alike, so each is compared with a way of writing it that is not recognised.
#[test]
fn loops_over_bits() {
    let tests = [
        "m >> I & 1 == 1",
        "m >> I & 1 == 0",
        "m & 1 << I != 0",
        "(m >> I) % 2 == 1",
        "m >> I & 7 == 3",
        "m >> I & 5 != 4",
        "m & 3 << I == 1 << I",
        "6 & m >> I > 0",
    ];
    for (test, range) in
        tests.into_iter().flat_map(|test| ["0..<40", "3..n", "n..61", "n - 1..64"].map(|range| (test, range)))
    {
        let [recognised, opaque] = ["i", "max(i, -9)"].map(|turn| {
            let each = format!("for m in [0, -1, 0x5a5a_f00f_1234_8001, -77777], n in [7, 60, 0] {{ print([i for i in {range} if {}]) }}", test.replace('I', turn));
            Script::new(Settings::default(), "").run(&each).map_err(|error| error.lines().next().map(str::to_owned))
        });
        assert_eq!(recognised, opaque, "{test} for i in {range}");
    }
}

#[test]
fn a_few_scalars_need_no_list() {
    let code = "fn built(xs: [Int]) = [x for x in xs]
    for a in -1..2, b in -1..2, c in -1..2, d in [0, 5] {
      let ([w, x, y, z], few) = (sorted([a, b, c, d]), [d, a])
      assert [w, x, y, z] == sorted(built([a, b, c, d])) and (a in [b, c]) == (a in built([b, c]))
      assert few[1] == a and len(few) == 2
    }
    let few = sorted([read_int(), 2]); fn third(n) { let few = [n, 1]; few[2] }; third(1)";
    let error = Script::new(Settings::default(), "7").run(code).unwrap_err();
    assert!(error.contains("index 2 is out of range"), "{error}");
}

#[test]
fn digits_four_at_a_time() {
    let code =
        "for n in [0, 7, 999, 1000, 1001, 9999, 10**4, 10**7 + 5, 123_456_789_012, 9223372036854775807] {
      var (count, text) = (0, \"\")
      for d in digits(n, 10) { count += 1; text = str(d) + text }
      assert text == str(n) or n == 0 and count == 0
    }";
    assert_eq!(Script::new(Settings::default(), "").run(code), Ok(String::new()));
}

#[test]
fn values_that_a_rule_keeps() {
    let rules = [
        "game G(c, s: Set) { move G(c, set(y for y in s if (y + c) % (X + 1) != c % (X + 1) and y != X)) for x in s }",
        "game G(c, s: Set) { move G(c, s - set(y for y in 0..99 if gcd(y + c, X * 5000 + 1) > 1 or y == X)) for x in s }",
        "game G(c, s: Set) { move G(c, s - set([x]) - set(y % 9 for y in [X - 3, w * c] if y >= 0)) for x in s, w in [-1, 2, 65538] }",
    ];
    for rule in rules {
        let [kept, opaque] = ["x", "(x + len(s) - len(s))"].map(|number| {
            let ask =
                "print([value(G(c, set(0..9) | set(far))) for far in [[], [14], [62, 63, 80]], c in 1..4])";
            Script::new(Settings::default(), "")
                .run(&format!("{}; {ask}", rule.replace('X', number)))
                .unwrap()
        });
        assert_eq!(kept, opaque, "{rule}");
    }
}
