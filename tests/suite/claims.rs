//! What follows a false claim in a session that goes on, and `grundy check`.

use std::process::Command;

use grundy::engine::Settings;

use crate::support::Script;

/// The claim is false only at rare large heaps, such as `bad`.
const SUBTLE: &str = "game Pile(n) {
  move Pile(n - p) for p in powers(2, n)
  move Pile(n - 3) if n % 1_000_003 == 777 and n > 10**15
  known value = n % 3
}
let bad = 1_000_003 * 10**12 + 777";

#[test]
fn nothing_derived_from_a_false_claim_survives() {
    let mut script = Script::new(Settings::default(), "");
    script.run(SUBTLE).unwrap();
    let users = "game Before(n) { move Pile(n) }
        memo fn kept(n) = value(Pile(n))
        fn hoisted(n) = sum(value(Pile(1000)) + k for k in 1..n)
        game Asker(n) { move Nim(k + value(Pile(1001))) for k in 0..n }";
    script.run(users).unwrap();
    let questions = ["value(Pile(7))", "value(Before(9))", "kept(8)", "hoisted(2)", "value(Asker(3))"];
    for question in questions {
        script.run(question).unwrap();
    }
    let error = script.run("value(Pile(bad))").unwrap_err();
    assert!(error.contains("false claim"), "{error}");
    for question in questions {
        let again = script.run(question).expect_err(question);
        assert_eq!(again.lines().next(), error.lines().next());
    }
    assert_eq!(script.run("value(Kayles(7))").unwrap(), "2\n");
    script.run("game Pile(n) { move Pile(n - p) for p in powers(2, n); known value = n % 3 }").unwrap();
    assert_eq!(script.run("print(value(Pile(bad)) == bad % 3, kept(8))").unwrap(), "true 2\n");
}

#[test]
fn a_false_claim_is_an_error_where_the_rules_reach() {
    let (mut rules, mut caught) = ("", 0);
    for line in include_str!("false_claims.txt").lines().filter(|line| !line.starts_with('#')) {
        let [claim, question, answer] = line.split(" │ ").collect::<Vec<_>>()[..] else {
            rules = line;
            continue;
        };
        let ask =
            |game: String| Script::new(Settings::default(), "").run(&format!("{game}\nprint({question})"));
        assert_eq!(ask(rules.replace("; CLAIM", "")), Ok(format!("{answer}\n")), "{line}");
        match ask(rules.replace("CLAIM", claim)) {
            // Strips read no claims, so one about other positions may go unused.
            Ok(printed) => assert_eq!(printed, format!("{answer}\n"), "{line}"),
            Err(error) => {
                assert!(error.contains("false claim") && error.contains("case.game:1"), "{line}\n{error}");
                caught += 1;
            }
        }
    }
    assert!(caught >= 38, "{caught}");
}

/// The claim is false from 31412 to 68590, and the inductive step fails only at the ends.
const OVERLOOKED: &str = "game Pile(n) {
  move Pile(n - 1) if n > 0
  move Pile(n - 2) if n > 9 and n * n % 100003 == 84146
  known value = n % 2
}";

#[test]
fn an_audit_blames_the_game_whose_claim_is_false() {
    let mut script = Script::new(Settings::default(), "");
    script.run(&format!("{OVERLOOKED}\ngame Door(n) {{ move Pile(n) }}")).unwrap();
    assert_eq!(script.run("value(Pile(8))").unwrap(), "0\n");
    for question in ["wins(Door(50000))", "value(Pile(8))"] {
        let error = script.run(question).unwrap_err();
        assert!(
            error.contains("false claim: by the rules, Pile(") && error.contains("case.game:4"),
            "{error}"
        );
    }
}

#[test]
fn vast_questions_leave_work_for_a_small_one() {
    let mut script = Script::new(Settings::default(), "");
    script.run(&OVERLOOKED.replace("n > 9", "9 < n < 10**6")).unwrap();
    assert_eq!(script.run("print(sum(value(Pile(10**18 / k)) for k in [1, 3, 5]))").unwrap(), "1\n");
    assert!(script.run("value(Pile(40000))").unwrap_err().contains("false claim"));
}

#[test]
fn a_game_that_an_audit_has_built_keeps_its_claims() {
    let code = "game Pile(n) { move Pile(n - p) for p in powers(2, n); known value = n % 3 }
        memo fn pile(n) = Pile(n)
        game Door(n) { move pile(n); move Door(n - 1) if n % 2 == 1 }
        print(value(Door(10**18 + 1)), value(pile(10**18)), value(pile(10**18 + 1)))";
    assert_eq!(Script::new(Settings::default(), "").run(code).unwrap(), "1 1 2\n");
}

/// The exit status of `grundy check` on these scripts, and all that it prints.
fn check(scripts: &[&str]) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_grundy"));
    command.current_dir(&folder).arg("check");
    for (script, name) in scripts.iter().zip(["a.game", "b.game"]) {
        std::fs::write(folder.path().join(name), script).unwrap();
        command.arg(name);
    }
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn check_keeps_files_apart_and_runs_no_statement() {
    let (status, text) = check(&["let n = read_int()\nassert n < 0", "print(n)"]);
    assert_eq!(status, Some(1));
    assert!(text.starts_with("a.game: no mistake found, and no claim to test\n"), "{text}");
    assert!(text.contains("b.game:1"), "{text}");
}

#[test]
fn check_runs_the_lets_that_a_game_reads() {
    let script = "let (one, unused) = (1, 2)
        let never = 1 / 0
        let amounts = [one, 3, 4]
        game Take(n) {
          move Take(n - k) for k in amounts if k <= n
          known value = n % 2
        }";
    let (status, text) = check(&[script]);
    assert_eq!(status, Some(1));
    assert!(text.contains("Take(4) has the value 2"), "{text}");
}

#[test]
fn check_reports_the_lines_that_no_sample_reaches() {
    let script = "let most = read_int()
        game Take(n) {
          move Take(n - 1) if n > 0
          known value = n % 2
          known value = 7 if n == 3
        }
        game Limited(n) {
          move Limited(n - k) for k in 1..min(n, most)
          known value = n % (most + 1)
        }";
    let claims = Script::new(Settings::default(), "5").check(script, 2_000_000).unwrap();
    assert!(matches!(claims[..], [(1000..), 0, 0]), "{claims:?}");
}

#[test]
fn check_reports_the_samples_on_which_a_claim_fails() {
    let script = "fn parity(n) = n / n * n % 2
        game Take(n) {
          move Take(n - 1) if n > 0
          known value = parity(n)
        }
        game Row(xs: [Int]) where len(xs) < 3 {
          move Row(xs[1..]) if len(xs) > 0
          simplify Row([0 * xs[1] for _ in xs])
        }";
    let (status, text) = check(&[script]);
    assert_eq!(status, Some(0), "{text}");
    assert!(text.contains("a.game:1: Take: a claim fails at Take(0): division by zero: 0 / 0\n"), "{text}");
    assert!(text.contains("a.game:8: Row: a claim fails at Row([0]) and at "), "{text}");
    assert!(text.ends_with("a.game: no mistake found, but a claim fails on some samples\n"), "{text}");
}

#[test]
fn check_makes_up_arguments_of_any_type() {
    let parameters = ["Str", "[Int]", "[[Int]]", "[Set]", "Set", "Grid", "[Int: Bool]", "[(Char, Int)]"];
    for parameter in parameters {
        let game = |modulus| {
            format!(
                "game G(x: {parameter}, n) {{ move G(x, n - k) for k in 1..min(n, len(x)); known value = n % ({modulus}) }}"
            )
        };
        let mut script = Script::new(Settings::default(), "");
        assert!(script.check(&game("len(x) + 1"), 2_000_000).unwrap()[0] > 100, "{parameter}");
        assert!(script.check(&game("min(len(x), 2) + 1"), 8_000_000).unwrap_err().contains("false claim"));
    }
}
