//! Moves that win at once, against a search of the whole sum that knows no theory.

use grundy::engine::Settings;

use crate::support::Script;

/// The same moves, written so that each takes another path through the compiler.
const SPELLINGS: [&str; 3] = [
    "move Win() if ends[v]
     move Node(a) for (a, b) in edges[v] if b < 0
     move Node(a) + Node(b) for (a, b) in edges[v] if b >= 0",
    "let after = [[a] + [b for _ in 0..0 if b >= 0] for (a, b) in edges[v]]
     move sum(Node(w) for w in parts) for parts in after
     for w in 0..v { if ends[w] and w == v { move Win(); break } }",
    "let after = [pair(a, b) for (a, b) in edges[v]] + repeat(Win() + *1, int(ends[v]))
     move g for g in after",
];

const COMPARISON: &str = "
    fn pair(a, b) = if b < 0 { Node(a) } else { Node(a) + Node(b) }
    fn after(vs: [Int]) =
      [sorted(remove(vs, i) + [w for w in [a, b] if w >= 0]) for (i, v) in enumerate(vs), (a, b) in edges[v]]
    memo fn won(vs: [Int]) -> Bool = any(ends[v] for v in vs) or any(not won(next) for next in after(vs))
    for size in 1..3, vs in multisets(0..<len(ends), size) {
      let position = sum(Node(v) for v in vs)
      let at_once = count([ends[v] for v in vs], true)
      assert wins(position) == won(vs) and wins_at_once(position) == (at_once > 0)
      assert len(moves(position)) == at_once + len(after(vs))
      assert len(winning_moves(position)) == at_once + count([won(next) for next in after(vs)], false)
      assert all(loses(m.result) for m in winning_moves(position))
      assert not won(vs) or loses(winning_move(position).result)
    }";

#[test]
fn sums_agree_with_a_search_of_the_whole_position() {
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..12 {
        let ends: Vec<bool> = (0..7).map(|_| rng.u8(..4) == 0).collect();
        let edges: Vec<Vec<(i32, i32)>> =
            (0..7).map(|v| (0..v.min(3)).map(|_| (rng.i32(0..v), rng.i32(-v..v))).collect()).collect();
        let rules = SPELLINGS[round % 3];
        let code =
            format!("let ends = {ends:?}\nlet edges = {edges:?}\ngame Node(v) {{\n{rules}\n}}{COMPARISON}");
        let settings = Settings { plain: round % 4 == 3, ..Settings::default() };
        if let Err(error) = Script::new(settings, "").run(&code) {
            panic!("{code}\n{error}");
        }
    }
}
