//! The `grundy` command where memory, address space or instructions are short.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use crate::terminal::Home;

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn in_megabytes(megabytes: u32, code: &str) -> String {
    printed(Home::new().grundy(&["--memory", &format!("{megabytes}M"), "-e", code]).output().unwrap())
}

fn under_ulimit(limit: &str, code: &str) -> Output {
    let shell = format!("ulimit {limit} && exec \"$0\" --threads 8 -e \"$1\"");
    Command::new("sh").args(["-c", &shell, env!("CARGO_BIN_EXE_grundy"), code]).output().unwrap()
}

#[test]
fn little_address_space_is_enough_for_every_kind_of_thread() {
    let code = "game Two(a, b) { move Two(a - k * k, b) for k in 1..isqrt(a); move Two(a, b - 1) if b > 0 }
        fn depth(n) -> Int = if n == 0 { 0 } else { 1 + depth(n - 1) }
        print(value(Kayles(10**18)), value(Cram(grid(4, 7))), depth(20000))
        print(value(Two(1000, 1001)) ^ value(Two(1000, 0)), max(values(Octal(\"0.6\", _), 0..30000)) > 0)";
    for limit in ["-v 131072", "-v 262144", "-v 2000000", "-d 262144"] {
        assert_eq!(printed(under_ulimit(limit, code)), "1 3 20000\n1 true\n", "{limit}");
    }
}

#[test]
fn running_out_of_address_space_is_a_limit_like_any_other() {
    let cases = [
        ("len(repeat(0, 10**8))", "the limit on address space is 256 MB"),
        ("var m = [0: 0]; for i in 1..10**9 { m[i] = i }", "ulimit -v"),
        ("fn f(n) -> Int = 1 + f(n + 1); f(0)", "nested too deeply"),
        ("game G(n: [Int]) { move G([n[0] + 1]) }; value(G([0]))", "ulimit -v"),
    ];
    for (code, message) in cases {
        let output = under_ulimit("-v 262144", code);
        let error = String::from_utf8_lossy(&output.stderr);
        let is_explained = error.contains(message) || error.contains("no more memory to give");
        assert!(output.status.code() == Some(3) && is_explained, "{code}: {}: {error}", output.status);
    }
}

#[test]
fn heap_tables_share_one_pool_of_threads() {
    let code = "for code in [\"0.007\", \"0.6\", \"0.14\", \"0.37\", \"0.64\", \"0.74\"] { assert value(Octal(code, 20000)) >= 0 }
        print(\"done\"); at_end()";
    let home = Home::new();
    let mut command = home.grundy(&["--threads", "8", "-e", code]);
    let mut run = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "done");
    let threads = fs::read_dir(format!("/proc/{}/task", run.id())).unwrap().count();
    assert!(run.wait().unwrap().success());
    assert!((8..15).contains(&threads), "{threads} threads");
}

#[test]
fn a_winning_move_on_a_long_list_stores_none_of_those_that_it_tries() {
    let code = "let steps = [1 + i * i % 9 for i in 1..5000] + [40, 40]
        print(loses(winning_move(Staircase(steps)).result))";
    assert_eq!(in_megabytes(60, code), "true\n");
}

#[test]
fn the_rulesets_of_earlier_cases_are_freed() {
    let graph = "let edges = [[v - k for k in [1, 2, 1000 + c] if k <= v] for v in 0..1000] + [[c]]";
    for question in
        ["value(Token(edges, 1000))", "value(misere(Token(edges, 999)))", "values(Token(edges, _), 0..1)[1]"]
    {
        let code = format!("var total = 0; for c in 1..1000 {{ {graph}; total += {question} }}; total");
        assert_eq!(in_megabytes(60, &code), "1000\n", "{question}");
    }
    let many = "game G(c, n) { move G(c, n - 1) if n > 0 }; sum(value(G(c, 1)) for c in 1..200000)";
    assert_eq!(in_megabytes(60, many), "200000\n");
}

#[test]
fn the_repl_frees_what_is_declared_again() {
    let home = Home::new();
    let entry = "let big = [k for k in 1..10**6]; fn twice() = big + big; memo fn kept(n) = big + [n]; \
        total += len(twice()) - len(big) + len(kept(0))\n";
    home.write("typed", &format!("var total = 0\n{}print(total)\n", entry.repeat(20)));
    let mut command = home.grundy(&["--memory", "120M", "-i"]);
    let output = command.stdin(File::open(home.path("typed")).unwrap()).output().unwrap();
    assert!(printed(output).contains("40000020\n"));
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs qemu-x86_64, from Debian's qemu-user"]
fn the_first_x86_64_processors_get_the_same_answers() {
    let code =
        "game Heaps(a: [Int]) { move Heaps(sorted(replace(a, i, k))) for i in 0..<len(a), k in 0..<a[i] }
        print(value(Heaps([5, 6, 7, 8, 9, 9])), value(Cram(grid(4, 6))), value(Chomp([7, 7, 7, 7, 7, 7])))
        print(value(Octal(\"0.6\", 5000)), value(Wythoff(300, 400)), value(SubtractPrime(30000)))";
    let program = env!("CARGO_BIN_EXE_grundy");
    let old = Command::new("qemu-x86_64").args(["-cpu", "qemu64", program, "-e", code]).output();
    let answers = printed(old.expect("qemu-x86_64 is installed"));
    assert!(answers.starts_with("12 0 28\n") && answers.ends_with(" 556 5\n"), "{answers}");
    assert_eq!(answers, printed(Command::new(program).args(["-e", code]).output().unwrap()));
}
