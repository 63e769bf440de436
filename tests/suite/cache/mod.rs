//! `--cache`: results outlive a run, and nothing that befalls the run or the folder changes an answer.

mod format_1;
mod saving;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::terminal::Home;

const SLOW: &str = include_str!("../../cache/slow.game");
const ROW: &str = "Row([3, 1, 4, 1, 5, 9, 2, 6, 5], 40)";
const REUSED: &str = "an earlier run left in the cache";
const HEAPS: &str = "xor(n * value(Octal(\"0.007\", n)) for n in [16000, 15000, 4321])";

struct Run {
    output: String,
    errors: String,
}

impl Run {
    fn of(mut command: Command) -> Run {
        let ended = command.output().unwrap();
        Run {
            output: String::from_utf8(ended.stdout).unwrap(),
            errors: String::from_utf8(ended.stderr).unwrap(),
        }
    }

    fn answer(&self) -> &str {
        self.output.lines().next().unwrap_or_else(|| panic!("no answer: {}", self.errors))
    }

    fn reused(&self) -> bool {
        self.output.contains(REUSED)
    }
}

fn home_with(script: &str) -> Home {
    let home = Home::new();
    home.write("slow.game", script);
    home
}

fn cached(home: &Home, code: &str) -> Command {
    home.grundy(&["--cache", "cache", "slow.game", "-e", code])
}

fn ask(home: &Home, position: &str) -> Run {
    Run::of(cached(home, &format!("value({position})\nexplain({position})")))
}

fn without_cache(home: &Home, code: &str) -> String {
    Run::of(home.grundy(&["slow.game", "-e", code])).answer().to_owned()
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The folders of the tables that have a part.
fn tables(home: &Home) -> Vec<PathBuf> {
    let folders = listing(&home.path("cache/format-2")).into_iter();
    folders.filter(|folder| !folder.ends_with("drafts") && !listing(folder).is_empty()).collect()
}

fn parts(home: &Home) -> Vec<PathBuf> {
    tables(home).iter().flat_map(|table| listing(table)).collect()
}

fn start(mut command: Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_search_is_reused_wherever_its_rules_are_written_but_not_under_plain() {
    let home = home_with(SLOW);
    Run::of(home.grundy(&["--plain", "--cache", "cache", "slow.game", "-e", "value(Pair(24, 30))"]));
    assert!(!home.path("cache").exists());
    for position in [ROW, "Pair(24, 30)"] {
        home.write("slow.game", SLOW);
        let first = ask(&home, position);
        home.write(
            "slow.game",
            &format!("fn other(n) {{ n }}\ngame Other(n) {{ move *0 }}\n{}", SLOW.replace("turns", "t")),
        );
        let second = ask(&home, position);
        assert!(!first.reused() && second.reused() && second.errors.is_empty(), "{}", second.output);
        assert_eq!(first.answer(), second.answer());
    }
}

#[test]
fn an_edited_game_reads_nothing_stale() {
    let script = format!(
        "{SLOW}let far = 4\nfn near() {{ 1 }}\ngame End(n) {{ move *0 if n > 0 }}\n\
         game Take(more, n) {{\n  move Take(more, slowly(n - k)) for k in [near(), far, more] if k <= n\n  \
         move End(1) if n == 0\n}}"
    );
    let home = home_with(&script);
    ask(&home, "Take(9, 200)");
    assert!(ask(&home, "Take(9, 200)").reused() && !ask(&home, "Take(8, 200)").reused());
    for (old, new) in [("far = 4", "far = 5"), ("{ 1 }", "{ 2 }"), ("n > 0 }", "n > 1 }")] {
        home.write("slow.game", &script.replace(old, new));
        assert!(!ask(&home, "Take(9, 200)").reused(), "{new}");
    }
}

#[test]
fn positions_that_hold_games_are_not_saved() {
    let home = home_with(&format!("{SLOW}game Wrap(g: Game, n) {{ move Wrap(g, slowly(n - 1)) if n > 0 }}"));
    assert_eq!(ask(&home, "Wrap(*1, 301)").answer(), "1");
    assert!(tables(&home).is_empty());
}

#[test]
fn what_rests_on_a_false_claim_is_withdrawn() {
    let script = format!(
        "{SLOW}game Odd(flaw, n) {{\n  move Odd(flaw, n - 1) if n > 0\n  move *1 if flaw * 7919 % 1000003 == 552456 and n == 1\n  \
         known value = n % 2\n}}\n\
         game Over(n) {{\n  move Over(slowly(n - 1)) if n > 0\n  move Odd(0, n)\n}}"
    );
    let home = home_with(&script);
    ask(&home, "Over(300)");
    assert!(ask(&home, "Over(300)").output.contains("Uses cached results of Over"));
    assert!(ask(&home, "Odd(654321, 5)").errors.contains("Odd(654321, "));
    assert!(!ask(&home, "Over(300)").reused() && tables(&home).is_empty());
}

#[test]
fn a_damaged_file_is_reported_and_made_again() {
    // With the damage at its very end, nothing is computed again, and it must still be saved.
    for (code, is_late) in
        [HEAPS, "value(Pair(24, 30))"].into_iter().flat_map(|code| [(code, false), (code, true)])
    {
        let home = home_with(SLOW);
        let first = Run::of(cached(&home, code));
        assert_eq!(tables(&home).len(), 1, "{code}");
        let table = &parts(&home)[0];
        let mut bytes = fs::read(table).unwrap();
        let at = if is_late { bytes.len() - 1 } else { 60 };
        bytes[at] ^= 1;
        fs::write(table, bytes).unwrap();
        let (second, third) = (Run::of(cached(&home, code)), Run::of(cached(&home, code)));
        assert_eq!(second.errors.matches("is damaged").count(), 1);
        assert!(third.errors.is_empty() && !table.exists() && tables(&home).len() == 1);
        assert_eq!([second.answer(), third.answer()], [first.answer(); 2]);
    }
}

#[test]
fn a_heap_table_goes_on_from_where_it_was_saved() {
    let home = home_with(SLOW);
    Run::of(cached(&home, "value(Octal(\"0.007\", 15000))"));
    assert_eq!(Run::of(cached(&home, HEAPS)).answer(), without_cache(&home, HEAPS));
    let smaller = ask(&home, "Octal(\"0.007\", 14000)");
    // It counts the heaps that are stored.
    let heaps =
        smaller.output.split_whitespace().filter_map(|word| word.replace(',', "").parse::<u64>().ok());
    assert!(heaps.max() > Some(15000), "{}", smaller.output);
}

#[test]
fn a_folder_that_cannot_be_written_is_reported_once() {
    let (home, code) = (home_with(SLOW), "value(questions)");
    let expected = without_cache(&home, code);
    // With no room for files, every write fails as it does on a full disk.
    let mut full = Command::new("sh");
    full.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_grundy")]);
    full.args(cached(&home, code).get_args()).current_dir(home.path(""));
    let full = Run::of(full);
    assert_eq!(fs::read_dir(home.path("cache/format-2/drafts")).unwrap().count(), 0);
    fs::remove_dir_all(home.path("cache")).unwrap();
    home.write("cache", "a file in the way");
    for run in [full, Run::of(cached(&home, code))] {
        assert_eq!(run.answer(), expected);
        assert_eq!(run.errors.matches("the run goes on").count(), 1, "{}", run.errors);
    }
}

#[test]
fn runs_that_share_a_folder_and_are_killed_leave_the_same_answers() {
    let (home, mut rng) = (home_with(SLOW), fastrand::Rng::with_seed(8));
    let endless = ["value(Pair(10**4, 30))", "value(Pair(24, 10**6))", "period(Octal(\"0.007\", _), 10**7)"];
    for _ in 0..2 {
        let runs = endless.map(|code| start(cached(&home, code)));
        while tables(&home).len() < 2 {
            sleep(Duration::from_millis(20));
        }
        for mut run in runs {
            sleep(Duration::from_millis(rng.u64(..700)));
            run.kill().unwrap();
            assert_eq!(run.wait_with_output().unwrap().stderr, b"");
        }
    }
    let code = format!("([value(Pair(a, b)) for a in 0..24, b in 0..30], {HEAPS})");
    let resumed = Run::of(cached(&home, &code));
    assert_eq!((resumed.answer(), &*resumed.errors), (&*without_cache(&home, &code), ""));
}

#[test]
fn ctrl_c_saves() {
    let home = home_with(SLOW);
    let mut terminal = crate::terminal::Terminal::of(cached(&home, "value(Pair(10**4, 30))"));
    while tables(&home).is_empty() {
        sleep(Duration::from_millis(20));
    }
    // The next save by the clock is a second away.
    fs::remove_dir_all(&tables(&home)[0]).unwrap();
    sleep(Duration::from_millis(500));
    terminal.press("\x03");
    assert_eq!(terminal.exit_status(), 130);
    assert_eq!(tables(&home).len(), 1);
}
