//! The names under which results are saved. `docs/long-runs.md` says what to do when a library game is edited.

use std::collections::BTreeSet;
use std::rc::Rc;

use grundy::base::source::SourceFile;
use grundy::check::{Checker, Origin, stdlib};
use grundy::codegen::lower::outright;
use grundy::codegen::native::Compiler;
use grundy::ir::{Digest, GameId, Library};
use grundy::runtime::Host;

pub fn hex(digest: Digest) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Checks a script, and finds the game of this name.
pub fn checked(text: String, name: &str) -> (Rc<Compiler>, GameId) {
    let (host, mut checker) = (Rc::new(Host::default()), Checker::default());
    let compiler = Compiler::new(Rc::clone(&host)).unwrap();
    let (mut sources, mut program) = (host.sources.borrow_mut(), compiler.program.borrow_mut());
    let file = sources.add(SourceFile { name: "case.game".into(), text, in_library: false });
    checker.check(&mut sources, &mut program, file, Origin::default()).unwrap();
    checker.win().inspect(|&win| outright::rewrite(&mut program, 0, win));
    let game = program.games.iter().position(|game| game.name == name).unwrap();
    drop(program);
    (compiler, GameId(game as u32))
}

fn library_games() -> impl Iterator<Item = (&'static str, Rc<Compiler>, GameId)> {
    stdlib::games().map(|game| {
        let (text, at) = game.place();
        let header = text[at + game.name.len()..].lines().next().unwrap();
        let parameters = header.split(" where ").next().unwrap().split(" {").next().unwrap();
        let words = parameters.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let names = Vec::from_iter(words.filter(|word| word.starts_with(char::is_lowercase))).join(", ");
        let (compiler, id) = checked(format!("fn make{parameters} = {}({names})", game.name), game.name);
        (game.name, compiler, id)
    })
}

/// If a line changes, the results that users have saved for that game are lost.
#[test]
fn library_games_keep_their_digests() {
    let lines = library_games().map(|(name, compiler, game)| {
        let definition = compiler.definition(game);
        let roles = definition.constant.iter().map(|&constant| if constant { "constant" } else { "key" });
        format!(
            "{} {name}({})\n",
            hex(compiler.reach(game).unwrap().digest),
            Vec::from_iter(roles).join(", ")
        )
    });
    let (found, path) =
        (String::from_iter(lines), format!("{}/library-digests.txt", env!("CARGO_TARGET_TMPDIR")));
    std::fs::write(&path, &found).unwrap();
    let pinned = include_str!("../cache/library-digests.txt");
    let changed = Vec::from_iter(found.lines().filter(|line| !pinned.contains(line)));
    assert!(found.lines().eq(pinned.lines()), "{path} differs from what is pinned: {changed:#?}");
}

#[test]
fn each_library_game_is_as_recorded_or_has_a_harmless_edit() {
    let (mut records, mut unknown) = (BTreeSet::new(), String::new());
    for (name, compiler, game) in library_games() {
        let program = compiler.program.borrow();
        records.extend(Library::record(&program, game).unwrap());
        let written = program.reach(game, &Library::NONE).unwrap().digest;
        let (line, field) = (format!("{} {name}", hex(written)), format!("{name}\t"));
        let is_harmless = include_str!("../cache/library-edits.txt").lines().any(|edit| edit == line);
        if !Library::RECORDS.lines().any(|record| record.starts_with(&field))
            || written != compiler.reach(game).unwrap().digest && !is_harmless
        {
            unknown += &format!("{line}\n");
        }
    }
    let path = format!("{}/encodings.tsv", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, String::from_iter(records.iter().map(|record| format!("{record}\n")))).unwrap();
    let names = BTreeSet::from_iter(records.iter().map(|record| record.split('\t').next()));
    assert_eq!(names.len(), records.len(), "two library functions have one name");
    assert!(
        unknown.is_empty(),
        "These library games are new, or have changed:\n{unknown}\
         If every position and value is as it was, add these lines to tests/cache/library-edits.txt.\n\
         If not, copy the changed records from {path} to stdlib-games/encodings.tsv.\n\
         If the library has not been edited, the encoding has changed, and users' saved results would be lost."
    );
}

#[test]
fn an_edit_to_a_recorded_game_changes_no_digest() {
    let user = "\ngame Mine(n) { move Mine(n - 1) + Take(n) if n > 0 }";
    let before = "fn most(n) = min(n, 2)\ngame Take(n) { move Take(n - k) for k in 1..most(n) }";
    let after = "game Take(n) {\n  move Take(n - k) as \"take {k}\" for k in [1, 2] if k <= n\n  known value = n % 3\n}";
    let (compiler, take) = checked(before.into(), "Take");
    let records = Library::record(&compiler.program.borrow(), take).unwrap().join("\n");
    let reach = |library: &str, user: &str, name: &str, records: &str| {
        let (compiler, game) = checked(format!("{library}{user}"), name);
        let holds = |span: grundy::base::source::Span| (span.start as usize) < library.len();
        compiler.program.borrow().reach(game, &Library { records, holds: &holds }).unwrap()
    };
    for name in ["Take", "Mine"] {
        let saved = reach(before, user, name, "").digest;
        assert_eq!(reach(before, user, name, &records).digest, saved);
        assert_eq!(reach(after, user, name, &records).digest, saved);
        assert_ne!(reach(after, user, name, "").digest, saved);
        // A user's own game of that name is not the library's.
        assert_ne!(reach("", &format!("{after}{user}"), name, &records).digest, saved);
    }
    // The claims that results may rest on are those of today's text.
    assert_eq!(reach(after, user, "Mine", &records).games.len(), 2);
}

#[test]
fn format_1_is_trusted_only_where_its_faults_could_not_reach() {
    let is_suspect = |script: &str| {
        let (compiler, game) = checked(script.into(), "G");
        let constants = |id| compiler.definition(id).constant.clone();
        compiler.reach(game).unwrap().is_suspect_in_format_1(&compiler.program.borrow(), constants)
    };
    for script in [
        "game G(n) { move G(n - k * k) for k in 1..isqrt(n) }",
        "game G(amounts: [Int], n) { move G(amounts, n - k) for k in amounts if k <= n }",
        "game G(sets: [[Int]], i, n) { move G(sets, i, n - k) for k in sets[i] if k <= n }",
        "game G(n) { move G(n - k) for k in 1..24 if k <= n }",
        "game G(n) { move G(k) + G(0) for k in 1..<n }",
        "game G(a, b) { move G(a - k, b - k) for k in 1..min(a, b) }",
        "game G(xs: [Int]) { move H(x) for x in xs }\ngame H(n) { move H(n - p) for p in primes(n) }",
        "game G(xs: [Int]) { move G(xs[1..]) if f(len(xs)) }\nfn f(n) = loses(SubtractPrime(n))",
        "game G(xs: [Int]) { known value = value(Subtraction(xs, 5)) }",
        "game G(xs: [Int]) where wins(misere(*len(xs))) { }",
        "game G(xs: [Int]) { move *remoteness(*len(xs)) }",
        "game G(xs: [Int]) { move *value(L(1)) }\nloopy game L(n) { move *0 }",
    ] {
        assert!(is_suspect(script), "{script}");
    }
    for script in [
        "game G(n) { move G(n - k) + *1 for k in 1..3 if k <= n }",
        "game G(n, xs: [Int]) { move G(n - k, xs[1..]) for k in 1..n }",
        "game G(s: Set) { move G(s - set([v])) for v in s }",
        "game G(a, b) { move G(k, b) + G(a - k, b) for k in 1..<a }",
        "game G(xs: [Int]) { move Kayles(x) for x in xs if wins(Chomp(xs)) }",
    ] {
        assert!(!is_suspect(script), "{script}");
    }
}
