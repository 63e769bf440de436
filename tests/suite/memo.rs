//! A `memo fn` gives what the same function gives without `memo`, wherever its results are kept.

use fastrand::Rng;
use grundy::engine::Settings;

use crate::support::{Script, rounds};

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A function `NAME` that recurses on `a` and `b`, and the arguments of a call of it.
fn invent(rng: &mut Rng) -> (String, &'static str) {
    let (parameters, arguments, unpack) = [
        ("a, b", "a, b", ""),
        ("p: (Int, Int)", "(a, b)", "let (a, b) = p;"),
        ("xs: [Int], a, b", "[a % 2, 300], a, b", ""),
        ("s: Set, a, odd: Bool, b", "set([a % 3 * 40]), a, b % 2 == 1, b", ""),
        ("x, b", "(a + 9) * (a + 9) * 10**12, b", "let a = isqrt(x / 10**12) - 9;"),
        ("a, b, c, d, e, f, g", "a, b, 0, 0, 0, 1, a % 2", ""),
    ][rng.usize(..6)];
    let (ty, wrap, unwrap) =
        [("Int", "N", "R"), ("Int", "N", "R"), ("Bool", "N % 3 == 0", "int(R)"), ("[Int]", "[N]", "R[0]")]
            [rng.usize(..4)];
    let result = |number: &str| wrap.replace('N', &format!("({number})"));
    let call = |a: &str, b: &str| {
        let recursion = unwrap.replace('R', &format!("NAME({arguments})"));
        format!("sum({recursion} for (a, b) in [({a}, {b})])")
    };
    let modulus = pick(rng, &["7", "1000000007", "10**15"]);
    let shift = pick(rng, &["0", "2**30 + 12346", "10**17"]);
    let step = result(&format!(
        "({} * 3 + {} + a) % ({modulus}) - ({shift})",
        call("a - 5", "b + 1"),
        call("a - 7", "b - 2")
    ));
    let base = result("a * b");
    let body = [
        format!("if a <= 0 {{ {base} }} else {{ {step} }}"),
        format!("if a > 0 {{ {step} }} else {{ {base} }}"),
        format!("if a <= 0 {{ return {base} }}; if b % 5 == 0 {{ return {step} }}; {step}"),
        format!("if a <= 0 {{ return {base} }} else {{ return {step} }}"),
        format!("let low = a <= 0; for k in 0..1 {{ if low {{ return {base} }} }}; return {step}"),
    ];
    (format!("fn NAME({parameters}) -> {ty} {{ {unpack} {} }}", body[rng.usize(..5)]), arguments)
}

#[test]
fn memo_changes_no_result() {
    for mut round in rounds(60) {
        let (function, arguments) = invent(&mut round.rng);
        let order = pick(&mut round.rng, &["a in 0..30, b in -20..20", "b in 40..0 by -1, a in 30..0 by -1"]);
        let [plain, kept] = ["plain", "kept"].map(|name| function.replace("NAME", name));
        let checks =
            format!("for pass in 1..2, {order} {{ assert kept({arguments}) == plain({arguments}) }}");
        let code = format!("{plain}\nmemo {kept}\n{checks}");
        let saved = round.save(&code);
        let mut script = Script::new(Settings::default(), "");
        assert_eq!(script.run(&code), Ok(String::new()), "{saved}");
        // An input that fails empties the results, which the compiled function still points to.
        assert!(script.run("assert false").is_err());
        assert_eq!(script.run(&checks), Ok(String::new()), "{saved}");
    }
}
