//! The REPL, as a person at a terminal uses it.

use crate::terminal::{Home, Terminal, UP};

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const PILE: &str = "game Pile(n) { move Pile(n - k) for k in 1..2 if k <= n }";
const WIDER_PILE: &str = "game Pile(n) { move Pile(n - k) for k in 1..3 if k <= n }";

#[test]
fn it_survives_errors_and_a_failed_entry_changes_nothing() {
    let home = Home::new();
    let mut repl = home.repl(&[]);
    repl.enter("var x = 5");
    repl.assert_says("x = 7; let y = 1; x / 0", "<entry 2>");
    repl.assert_says("y", "`y`");
    repl.assert_says(")", "×");
    repl.assert_says(":frobnicate", "there is no command");
    repl.assert_says(":load", "write `:load FILE`");
    assert_eq!(repl.enter("value(Nim(3) + Nim(x))"), "6");
    repl.press(CTRL_D);
    assert_eq!(repl.exit_status(), 0);
}

#[test]
fn an_entry_of_many_lines_is_indented_and_recalled_whole_in_a_later_run() {
    let home = Home::new();
    let mut repl = home.repl(&[]);
    repl.enter("## Doubles.\rfn twice(n) {\rif n > 0 {\rreturn 2 * n\r}\r0\r}");
    repl.submit(":quit");
    assert_eq!(repl.exit_status(), 0);

    let mut repl = home.repl(&[]);
    repl.enter(&format!("{UP}{UP}"));
    assert_eq!(repl.enter("twice(21)"), "42");
    assert_eq!(
        repl.enter(":show twice"),
        "## Doubles.\nfn twice(n) {\n  if n > 0 {\n    return 2 * n\n  }\n  0\n}"
    );
}

#[test]
fn a_paste_is_one_entry() {
    let home = Home::new();
    let paste =
        "\x1b[200~print(f(1))\n\nfn f(n) = n + 1\nif false { print(0) }\nelse { print(3) }\n\x1b[201~";
    assert_eq!(home.repl(&[]).enter(paste), "2\n3");
}

#[test]
fn tab_completes_names_fields_commands_and_files() {
    let home = Home::new();
    home.write("library.game", "let answer = 42");
    let mut repl = home.repl(&[]);
    assert_eq!(repl.enter("nim_m\t(2, 2)"), "3");
    assert_eq!(repl.enter("winning_move(Nim(3)).lab\t"), "take 3");
    assert_eq!(repl.enter(":lo\t lib\t"), "Loaded library.game.");
    assert_eq!(repl.enter("answ\t"), "42");
    assert_eq!(repl.enter("use \"lib\t\""), "");
}

#[test]
fn an_open_call_shows_its_signature() {
    let home = Home::new();
    let mut repl = home.repl(&[]);
    repl.enter("fn area(width, height) = width * height");
    repl.press("area(isqrt(9), ");
    repl.expect("area(isqrt(9),    area(width, height)");
    assert_eq!(repl.enter("2)"), "6");
}

#[test]
fn colours_appear_unless_declined() {
    let home = Home::new();
    let transcript = |no_color: &str| {
        let mut command = home.grundy(&[]);
        command.env("NO_COLOR", no_color);
        let mut repl = Terminal::of(command);
        repl.expect(">>>");
        repl.press("let x = Nim(-1)\r");
        (repl.expect("×"), repl.expect(">>>"))
    };
    let ((entry, error), (plain_entry, plain_error)) = (transcript(""), transcript("1"));
    assert!(entry.contains("\x1b[35mlet\x1b[0m") && error.contains("\x1b[0m"));
    assert!(!plain_entry.contains("\x1b[0m") && !plain_error.contains("\x1b[0m"));
}

#[test]
fn dependants_follow_a_new_declaration_and_old_values_do_not() {
    let home = Home::new();
    let mut repl = home.repl(&[]);
    repl.enter(PILE);
    repl.enter("fn size(n) = value(Pile(n)); let old = Pile(3)");
    assert_eq!(repl.enter("size(3)"), "0");
    repl.enter(WIDER_PILE);
    assert_eq!(repl.enter("print(size(3), value(old))"), "3 0");
}

#[test]
fn ctrl_c_stops_a_question_or_drops_a_line_and_keeps_the_rest() {
    let home = Home::new();
    let mut repl = home.repl(&[]);
    repl.enter(PILE);
    repl.submit("print(\"started\"); while true { }");
    repl.expect("started");
    repl.press(CTRL_C);
    assert!(repl.answer().contains("Stopped."));
    repl.press(&format!("half a line{CTRL_C}"));
    repl.answer();
    assert_eq!(repl.enter("value(Pile(5))"), "2");
}

#[test]
fn code_reads_what_is_typed_and_can_be_stopped_while_it_waits() {
    let home = Home::new();
    let mut repl = home.repl(&[]);
    repl.enter("sum(read_ints(3))");
    repl.enter("1 2");
    assert_eq!(repl.enter("3"), "6");
    for (key, said) in [(CTRL_C, "Stopped."), (CTRL_D, "the input has ended")] {
        repl.enter("read_int()");
        repl.press(key);
        assert!(repl.answer().contains(said));
    }
    repl.enter("read_line()");
    assert_eq!(repl.enter("still here"), "still here");
}

#[test]
fn each_entry_has_its_own_time_limit() {
    let home = Home::new();
    let mut repl = home.repl(&["--time-limit", "2"]);
    repl.assert_says("while true { }", "the time limit of 2 s ran out");
    assert_eq!(repl.enter("sum(n % 2 for n in 1..10**6)"), "500000");
}

#[test]
fn a_file_can_be_mended_and_reloaded() {
    let home = Home::new();
    home.write("pile.game", "game Pile(n) { move Pile(m) }");
    let mut repl = Terminal::of(home.grundy(&["-i", "pile.game"]));
    assert!(repl.answer().contains("pile.game:1"));
    for (rules, value) in [(PILE, "0"), (WIDER_PILE, "3")] {
        home.write("pile.game", rules);
        repl.enter(":reload");
        assert_eq!(repl.enter("value(Pile(3))"), value);
    }
}

#[test]
fn a_saved_script_replays_the_answers_though_names_were_declared_again() {
    let home = Home::new();
    home.write("pile.game", &format!("{PILE}\nprint(\"not run by use\")"));
    let mut repl = home.repl(&[]);
    let entries = [
        "use \"pile.game\"",
        "fn size(n) = value(Pile(n)); fn draft() = 1",
        "let size = size(3); let old = Pile(3); \"{size} {size(4)}\"",
        WIDER_PILE,
        "fn draft() = 2",
        "print(size, size(3), value(old), values(Pile, 3..4), draft())",
    ];
    let said: Vec<String> =
        entries.iter().map(|entry| repl.enter(entry)).filter(|said| !said.is_empty()).collect();
    assert_eq!(said, ["0 1", "0 3 0 [3, 0] 2"]);
    repl.enter("1 / 0");
    repl.enter("play(Nim(0))");
    repl.assert_says(":save pile.game", "was not written by `:save`");
    for _ in 0..2 {
        assert_eq!(repl.enter(":save saved.game"), "Saved saved.game.");
    }
    let replayed = home.grundy(&["saved.game"]).output().unwrap();
    assert_eq!(String::from_utf8(replayed.stdout).unwrap(), said.join("\n") + "\n");
    assert!(!std::fs::read_to_string(home.path("saved.game")).unwrap().contains("draft_1"));
}

#[test]
fn commands_describe_what_is_in_scope() {
    let home = Home::new();
    let mut repl = home.repl(&["-i", "-e", &format!("## Take one or two.\n{PILE}")]);
    assert!(repl.enter(":help nim product").starts_with("nim_mul("));
    repl.assert_says("help", ":reload");
    repl.assert_says(":help Pile", "Take one or two.");
    repl.assert_says(":help label", ">>> winning_move(");
    repl.assert_says(":help questions", "winning_moves(");
    repl.assert_says(":help known", "known value = e [if c]");
    repl.assert_says(":help xyzzy", "nothing is found");
    repl.assert_says(":games", "Your games:\n  Pile(n)  Take one or two.\nThe library's games:");
    repl.assert_says(":show Nim", "game Nim(n)");
    assert_eq!(repl.enter(":type [(1 / 0, moves(Pile(2)))]"), "[(Int, [Move])]");
    repl.assert_says(":time value(Pile(4))", "1\nThat took ");
}
