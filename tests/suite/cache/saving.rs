//! What a save writes, and the signals that bring one about.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;

use super::*;

fn bytes(parts: &[PathBuf]) -> u64 {
    parts.iter().map(|part| fs::metadata(part).unwrap().len()).sum()
}

fn send(signal: i32, run: &Child) {
    // SAFETY: it only signals a child that has not been waited for.
    assert_eq!(unsafe { libc::kill(run.id() as i32, signal) }, 0);
}

/// Starts a run, and waits for its first line.
fn start_and_hear(mut command: Command) -> Child {
    command.stdin(Stdio::piped());
    let mut run = start(command);
    assert!(BufReader::new(run.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap() > 0);
    run
}

#[test]
fn a_later_run_saves_only_what_it_adds() {
    let script = format!(
        "{SLOW}game Long(cells: [Int]) {{ move Long([slowly(cells[0] - 1)]) if cells[0] > 0 }}\n\
         game Rows(a, b) {{\n  move Rows(a - 1, b) if a > 0\n  move Rows(a, slowly(b - 1)) if b > 0\n}}"
    );
    for (first, second) in [
        ("Long([400])", "Long([520])"),
        ("Rows(11, 40)", "Rows(13, 40)"),
        ("Octal(\"0.007\", 60000)", "Octal(\"0.007\", 70000)"),
    ] {
        let home = home_with(&script);
        ask(&home, first);
        let (before, size) = (parts(&home), bytes(&parts(&home)));
        let answer = ask(&home, second).answer().to_owned();
        let after = parts(&home);
        assert!(before.iter().all(|part| after.contains(part)) && after.len() > before.len(), "{second}");
        assert!(bytes(&after) < size + size / 2, "{second}: {size} bytes, then {}", bytes(&after));
        // Nothing is left to compute.
        assert_eq!((ask(&home, second).answer(), parts(&home)), (&*answer, after));
        assert_eq!(answer, without_cache(&home, &format!("value({second})")));
    }
}

#[test]
fn many_parts_are_merged_and_nothing_is_lost() {
    let home = home_with(SLOW);
    let sizes = (1..=20).map(|step| 100 * step);
    let most = sizes.map(|size| (ask(&home, &format!("Pair({size}, 0)")), parts(&home).len()).1).max();
    assert!(most > Some(2) && most < Some(10), "{most:?}");
    let before = bytes(&parts(&home));
    let all = Run::of(cached(&home, "sum(n * value(Pair(n, 0)) for n in 0..2000)"));
    assert_eq!(all.answer(), "1000000");
    // It may have merged them, but it has found nothing new.
    assert!(bytes(&parts(&home)) <= before);
}

#[test]
fn any_part_may_be_deleted() {
    let home = home_with(SLOW);
    for heaps in [30000, 45000, 60000] {
        ask(&home, &format!("Octal(\"0.007\", {heaps})"));
    }
    let code = "xor(n * value(Octal(\"0.007\", n)) for n in 0..60000)";
    let expected = without_cache(&home, code);
    for which in [1, 0] {
        fs::remove_file(&parts(&home)[which]).unwrap();
        let run = Run::of(cached(&home, code));
        assert_eq!((run.answer(), &*run.errors), (&*expected, ""));
    }
}

#[test]
fn what_several_threads_find_is_saved() {
    let (home, code) = (home_with(""), "let g = Cram(grid(3, 11)); print(value(g)); explain(g)");
    let run = |threads| Run::of(home.grundy(&["--cache", "cache", "--threads", threads, "-e", code]));
    let (first, second) = (run("3"), run("1"));
    assert!(first.output.contains("several threads") && second.reused(), "{}", first.output);
    assert_eq!([first.answer(), second.answer()], ["0"; 2]);
}

#[test]
fn a_signal_ends_the_run_once_it_has_saved() {
    // One run is waiting for input, and the other is at work.
    for (signal, then) in [(libc::SIGTERM, "read_int()"), (libc::SIGHUP, "read_int()\nvalue(Pair(10**6, 9))")]
    {
        let home = home_with(SLOW);
        let mut run = start_and_hear(cached(&home, &format!("print(value(Pair(12, 16)))\n{then}")));
        let mut input = run.stdin.take().unwrap();
        if signal == libc::SIGHUP {
            std::io::Write::write_all(&mut input, b"1\n").unwrap();
        }
        send(signal, &run);
        assert_eq!(run.wait().unwrap().signal(), Some(signal));
        assert!(ask(&home, "Pair(12, 16)").reused());
    }
}

#[test]
fn a_signal_ends_the_repl_too() {
    let home = home_with(SLOW);
    let mut command = cached(&home, "print(value(Pair(12, 16)))");
    command.arg("-i");
    let mut run = start_and_hear(command);
    let _input = run.stdin.take();
    send(libc::SIGTERM, &run);
    assert_eq!(run.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert!(ask(&home, "Pair(12, 16)").reused());
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    let home = home_with(SLOW);
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' HUP; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_grundy")]);
    command
        .args(cached(&home, "print(1)\nvalue(Pair(read_int(), 16))").get_args())
        .current_dir(home.path(""));
    let mut run = start_and_hear(command);
    send(libc::SIGHUP, &run);
    std::io::Write::write_all(&mut run.stdin.take().unwrap(), b"13\n").unwrap();
    let ended = run.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stdout[..]), (Some(0), &b"1\n"[..]));
}
