//! Snapshots of what the analysis makes of a rule, and of the methods that then run, so that neither changes by accident.

use grundy::engine::{Method, Settings};

use crate::support::Script;

fn solved(rules: &str, question: &str) -> Script {
    let mut script = Script::new(Settings { plain: false, threads: 1 }, "");
    script.run(&format!("{rules}\nprint({question})")).unwrap();
    script
}

#[test]
fn spellings_have_one_normal_form() {
    const FORM: &str = "exists if Min(IsNatural(x0), IsNatural(x1))\n\
        move 0(x0 - 2 * k0, x1 + k0) for k0 in 1..Divide(x0, 2) if IsZero(IsZero(Remainder(k0, 3)))\n";
    for rules in [
        "game G(a, b) { move G(a - 2 * k, b + k) for k in 1..a / 2 if k % 3 != 0 }",
        "game G(a, b) { for k in 1..a / 2 { if k % 3 == 0 { continue }; let rest = a - k - k; move G(rest, k + b) } }",
        "game G(a, b) { var k = 1; while 2 * k <= a { if k % 3 != 0 { move G(a - 2 * k, b + k) }; k += 1 } }",
        "fn left(a, k) = a - k * 2\ngame G(a, b) { move G(left(a, k), b + k) for k in 1..a / 2 if k % 3 != 0 }",
    ] {
        assert_eq!(solved(rules, "value(G(3, 3))").session.normal_forms().unwrap(), FORM, "{rules}");
    }
}

#[test]
fn each_kind_of_rule_gets_its_method() {
    use Method::{Carried, MisereSearch, OutcomeStrips, Strips, Table};
    let (values, outcomes) = ("value(G(a, b))", "int(wins(misere(G(a, b))))");
    for (moves, question, methods) in [
        ("move G(a - 1, b) if a > 0; move G(a, b - 3) if b > 2", values, &[Strips][..]),
        ("move G(a - k, b) for k in 1..a; move G(a, b - 1) if b > 0", values, &[Strips, Carried]),
        ("move G(k, b) for k in a / 2..<a; move G(a, b - 1) if b > 0", values, &[Strips, Carried]),
        ("move G(a - k, b - k) for k in 1..min(a, b)", outcomes, &[MisereSearch, OutcomeStrips, Carried]),
        (
            "move G(a - d, b) for d in digits(b, 10) if 0 < d <= a; move G(a, b - 1) if b > 0",
            values,
            &[Table],
        ),
    ] {
        let script = solved(
            &format!("game G(a, b) {{ {moves} }}"),
            &format!("sum({question} for a in 0..999, b in 0..299)"),
        );
        assert_eq!(script.session.methods_used(), methods, "{moves}");
    }
}
