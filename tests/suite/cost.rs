//! Work follows the size of the job. Each bound is in counted work, so it is the same on every machine.

use std::io;

use grundy::base::error::{ErrorKind, Result};
use grundy::base::limits::Limits;
use grundy::check::Origin;
use grundy::engine::Settings;
use grundy::session::Session;

fn session(stack: Option<usize>) -> Session {
    let (settings, limits) = (Settings { plain: false, threads: 1 }, Limits { stack, ..Limits::default() });
    Session::new(settings, limits, Box::new(io::empty()), Box::new(io::sink())).unwrap()
}

fn run(session: &mut Session, work: u64, code: &str) -> Result<()> {
    session.limit_work(Some(work));
    session.run("case.game", code, Origin::default())
}

/// The code asserts its own results.
#[track_caller]
fn passes(session: &mut Session, work: u64, code: &str) {
    if let Err(error) = run(session, work, code) {
        panic!("{code}\n{}", session.render(&error, false));
    }
}

#[test]
fn a_loop_that_changes_a_list_at_its_front_is_linear() {
    let loops = [
        "var xs: [Int] = []; for i in 1..n { xs = [i] + xs }; assert xs == reversed(1..n)",
        "var xs = [0]; for i in 1..n { xs = [-i] + xs + [i] }; assert xs == -n..n",
        "var xs = [[0]]; for i in 1..n { xs = [[i], [i]] + xs; xs += [[0]] }; assert len(xs) == 3 * n + 1 and xs[2] == [n - 1]",
        "var text = \"\"; for i in 1..n { text = \"{i % 10}\" + text }; assert text[..<3] == \"098\"",
        "var rows = [[0], [0]]; for i in 1..n { rows[i % 2] = [i] + rows[i % 2] }; assert rows[0] == n..0 by -2",
        "var m = [0: [0]]; for i in 1..n { m[1] = [i] + get(m, 1, []) }; assert m[1] == reversed(1..n)",
        "var xs = [i for i in 1..n]; for i in 1..2 * n { xs += [n + i]; xs = xs[1..] }; assert xs == 2 * n + 1..3 * n",
        "var xs = [[i] for i in 1..n]; while len(xs) > 2 { xs = remove(xs, 1) }; assert xs == [[1], [n]]",
    ];
    for code in loops {
        passes(&mut session(None), 30_000_000, &format!("let n = 100000\n{code}"));
    }
}

#[test]
fn a_loop_that_changes_members_of_a_set_is_linear() {
    let loops = [
        "for i in 1..<n { s -= set([i]) }; assert s == set([0, n])",
        "for i in 1..n { s = s - set([i]) }; assert s == set([0])",
        "for i in 1..n by 2 { s -= set([i, i + 1, i]) }; assert s == set([0])",
        "for i in 1..n + 1 { s ^= set([i]) }; assert s == set([0, n + 1])",
        "for i in 1..n { s |= set([n + i, 2 * n + i]) }; assert s == set(0..3 * n)",
        "var sets = [s]; for i in 1..n { sets[0] -= set([i]) }; assert sets == [set([0])] and len(s) == n + 1",
    ];
    for code in loops {
        passes(&mut session(None), 30_000_000, &format!("let n = 200000; var s = set(0..n)\n{code}"));
    }
}

#[test]
fn the_ends_of_a_growing_map_are_found_without_sorting_it() {
    let code = "var m = [0: 0]
        for i in 1..100000 { m[i * 7919 % 1000003] = i; assert first(m).0 == 0 and last(m).0 >= 7919 }";
    passes(&mut session(None), 30_000_000, code);
}

#[test]
fn a_limit_stops_every_kind_of_comparison_and_spoils_nothing() {
    let mut session = session(None);
    let values = "fn cube(n) = repeat(repeat(repeat(1, n), n), n)
        fn tower(n) -> Game { var g = Nim(1); for i in 1..n { g = 2 * (g + Nim(i)) }; g }
        let (a, b) = (cube(20000), cube(20000))
        var m = [a: 1]";
    passes(&mut session, 1_000_000, values);
    let comparisons = [
        "a == b",
        "(1, a) < (1, b)",
        "[1: a] == [1: b]",
        "len(sorted([a, b]))",
        "len(unique([a, b]))",
        "len(runs([a, b]))",
        "len(split([a], b))",
        "len(max([a, b]))",
        "b in [a]",
        "index([a], b)",
        "b in m",
        "m[b]",
        "get(m, b, 0)",
        "m[b] = 2",
        "m[b] += 2",
        "tower(50) == tower(50)",
        "tower(50) < tower(50)",
    ];
    for code in comparisons {
        assert_eq!(run(&mut session, 1_000_000, code).unwrap_err().kind, ErrorKind::Exhausted, "{code}");
        passes(&mut session, 1_000_000, "assert len(m) == 1 and m[a] == 1");
    }
}

#[test]
fn games_may_be_nested_deeply_as_parameters() {
    let constant = "game W(g: Game, n) { move W(g, n - 1) if n > 0 }
        fn nested(n, heap) -> Game { var g = Nim(heap); for i in 1..n { g = W(g, 1) }; g }
        let (a, b) = (nested(50000, 1), nested(50000, 2))
        assert value(a) == 1 and a == nested(50000, 1) and a != b and a < b
        assert len(\"{a}\") == 6 * 50000 + 6";
    // On a small stack, since neither comparing, printing nor freeing may need one as deep as the game.
    passes(&mut session(Some(8 << 20)), 200_000_000, constant);
    let varying = "game W(g: Game) { move W(m.result) for m in moves(g) }
        var g = Nim(2)
        for i in 1..5000 { g = W(g) }
        assert value(g) == 2";
    passes(&mut session(None), 100_000_000, varying);
}

#[test]
fn an_error_names_a_game_whose_name_is_too_long_to_write() {
    let code = "game W(g: Game, n) { move W(g, n + 1) }
        var g = Nim(1)
        for i in 1..100 { g = W(g + Nim(1) + g, 0) }
        value(g)";
    let error = run(&mut session(None), 3_000_000, code).unwrap_err();
    assert!(error.kind == ErrorKind::Exhausted && error.message.contains("W(W(W("), "{error}");
}

#[test]
fn a_great_value_that_is_ruled_out_stays_so() {
    let game = "game L(n, t: [Int]) {
          move L(k, [1 - t[0]]) + L(n - 1 - k, t) for k in 0..<n if t[0] == 0
          move L(n - k, [1 - t[0]]) for k in 1..n / 2
        }";
    let mut session = session(None);
    passes(&mut session, 60_000_000, &format!("{game}; assert wins(L(1000, [0]) + *40)"));
    passes(&mut session, u64::MAX, "assert value(L(1000, [0])) != 40");
}

#[test]
fn a_search_deeper_than_its_stack_goes_on_without_it() {
    let code = "game Down(n: [Int]) { move Down([n[0] - 1]) if n[0] > 0 }; assert loses(Down([100000]))";
    passes(&mut session(Some(8 << 20)), u64::MAX, code);
}

#[test]
fn rulesets_that_are_freed_and_wanted_again_are_kept() {
    let code = "game Take(most, heap: [Int]) { move Take(most, [heap[0] - k]) for k in 1..2 if k <= heap[0] }
        for round in 1..300, most in 1..60 { assert value(Take(most, [1000])) == 1 }";
    passes(&mut session(None), 60_000_000, code);
}

#[test]
fn freeing_rulesets_changes_no_answer() {
    let code = "game Take(most, n) { move Take(most, n - k) for k in 1..min(most, n) }
        game Start(most, n) { move Take(most, n) + Take(most + 1, n) }
        loopy game Walk(most, n) { move Walk(most, n - k) for k in 1..min(most, n); move Walk(most, n) if n > 200 }
        var held: [Game] = []
        for round in 1..3, most in 1..70 {
          assert value(Take(most, 100)) == 100 % (most + 1)
          assert loses(Start(most, 100)) == (100 % (most + 1) != 100 % (most + 2))
          assert loses(misere(Take(most, 100))) == (100 % (most + 1) == 1)
          assert loses(misere(Take(most, 1) + Take(most + 1, 1) + Take(most + 2, 1)))
          assert loses(Walk(most, 100)) == (100 % (most + 1) == 0)
          assert period(Take(most, _)).length == most + 1
          if most % 10 == 0 { held += [Take(most, 100)] }
        }
        for (i, g) in enumerate(held) {
          let most = 10 + 10 * (i % 7)
          assert g == Take(most, 100) and value(g) == 100 % (most + 1)
        }";
    passes(&mut session(None), u64::MAX, code);
}

#[test]
fn a_let_that_is_declared_again_lasts_while_an_old_game_may_read_it() {
    let mut session = session(None);
    let inputs = [
        "let takes = [k for k in 1..100]; fn most() = len(takes)",
        "game G(n) { move G(n - k) for k in takes if k <= min(n, most()) }; let old = [G(500)]; assert value(G(5)) == 5",
        "let takes = [k for k in 1..200]; fn most() = len(takes); game G(n) { move G(n - 1) if n > 0 }",
        "let filler = [0 for k in 1..100]; assert value(old[0]) == 500 % 101",
        "let old = 0",
        "assert most() == 200 and value(G(5)) == 1",
    ];
    inputs.into_iter().for_each(|code| passes(&mut session, u64::MAX, code));
}
