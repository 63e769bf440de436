//! The files in `tests/cache/format-1`, which version 0.1.0 wrote. If a test here fails, what users have saved is no
//! longer found, or is misread.

use super::*;

const SOUND: &str = include_str!("../../cache/sound.game");
const SPOILT: &str = include_str!("../../cache/spoilt.game");
const CONSTRUCTS: &str = include_str!("../../cache/constructs.game");

fn home_with_old_files(script: &str) -> Home {
    let home = home_with(&format!("{SLOW}{}", script.replace("use \"slow.game\"", "")));
    fs::create_dir_all(home.path("cache/format-1")).unwrap();
    for file in listing(Path::new("tests/cache/format-1")) {
        fs::copy(&file, home.path("cache/format-1").join(file.file_name().unwrap())).unwrap();
    }
    home
}

fn old_files(home: &Home) -> Vec<Vec<u8>> {
    listing(&home.path("cache/format-1")).iter().map(|file| fs::read(file).unwrap()).collect()
}

/// The numbers of positions that `explain` says are stored.
fn stored(run: &Run) -> Vec<u64> {
    let counts =
        run.output.lines().filter_map(|line| line.strip_suffix(" positions stored:")?.rsplit(' ').next());
    counts.map(|count| count.replace(',', "").parse().unwrap()).collect()
}

#[test]
fn sound_tables_are_used_whole() {
    // Each question is smaller than the one that filled the table, which has at least that many positions.
    for (script, position, positions) in [
        ("", "Row([1, 5, 9, 2, 6, 5], 40)", 384),
        ("", "Pair(20, 20)", 400),
        (SOUND, "Queen((200, 200))", 251 * 252),
        (SOUND, "Paper(14, 15)", 354),
        (SOUND, "Walk(ladder, 1500)", 371),
        (SOUND, "Boards(100)", 301),
        (CONSTRUCTS, "Every(\"x\", 200)", 301),
    ] {
        let home = home_with_old_files(script);
        let run = ask(&home, position);
        assert!(run.reused() && run.errors.is_empty(), "{position}: {}{}", run.output, run.errors);
        assert!(stored(&run)[0] >= positions, "{}", run.output);
        assert_eq!(run.answer(), without_cache(&home, &format!("value({position})")));
    }
}

#[test]
fn a_table_of_heaps_is_used_whole() {
    let home = home_with_old_files("");
    assert!(stored(&ask(&home, "Octal(\"0.007\", 14000)"))[0] > 16000);
    assert_eq!(Run::of(cached(&home, HEAPS)).answer(), without_cache(&home, HEAPS));
    assert!(tables(&home).is_empty());
}

#[test]
fn tables_of_heaps_keep_their_names() {
    let home = home_with(
        "game Wide(n) {\n  move Wide(n - k) + *2 for k in 30..n by 50\n  \
         move Wide(a) + Wide(n - 3 - a) + Wide(3) for a in 1..(n - 4) / 2\n  move Wide(n - 5) if 5 <= n <= 40\n}",
    );
    Run::of(cached(&home, "value(GrundysGame(200000) + Officers(30000) + Wide(20000))"));
    let names = [
        "476ec4405eb66d435ea596d6c3286f24117af075dc5b30536dd7c6a017701602",
        "851b2f9e82accd2aa0658742c135ea1086f0f8890c279879bdb106efbc74db92",
        "c1da606947717877997fa096069d0a929f30b76f1ae86e3c9290372ae0807b50",
    ];
    assert_eq!(tables(&home), names.map(|name| home.path("cache/format-2").join(name)));
}

#[test]
fn a_table_that_grows_moves_whole_to_the_new_format() {
    for (larger, smaller, positions) in [
        ("Row([1, 5, 9, 2, 6, 5], 60)", "Row([1, 5, 9, 2, 6, 5], 40)", 500),
        ("Pair(60, 6)", "Pair(20, 20)", 500),
        ("Octal(\"0.007\", 40000)", "Octal(\"0.007\", 14000)", 40000),
    ] {
        let home = home_with_old_files("");
        let before = old_files(&home);
        assert_eq!(ask(&home, larger).answer(), without_cache(&home, &format!("value({larger})")));
        assert!(old_files(&home) == before);
        fs::remove_dir_all(home.path("cache/format-1")).unwrap();
        let run = ask(&home, smaller);
        assert!(stored(&run)[0] > positions, "{}", run.output);
        assert_eq!(run.answer(), without_cache(&home, &format!("value({smaller})")));
    }
}

#[test]
fn spoilt_tables_reach_no_answer() {
    // With these files, version 0.1.0 gives 772595391, 65604668, 1 and 0.
    for (code, answer) in [
        ("sum(n for n in 100000..0 by -1 if loses(SubtractPrime(n)))", "772214213"),
        ("sum(n for n in 30000..0 by -1 if loses(Primes(n)))", "65521577"),
        ("value(Leaning(301))", "0"),
        ("value(Misled(301))", "1"),
    ] {
        let home = home_with_old_files(SPOILT);
        for _ in 0..2 {
            let run = Run::of(cached(&home, code));
            assert_eq!((run.answer(), &*run.errors), (answer, ""), "{code}");
        }
    }
}

#[test]
fn what_is_computed_again_is_trusted() {
    let home = home_with_old_files(SPOILT);
    let (first, second) = (ask(&home, "Leaning(301)"), ask(&home, "Leaning(301)"));
    assert!(!first.reused() && second.reused());
    // It was filed under the same name, so the old file was found and passed over.
    let name = tables(&home)[0].file_name().unwrap().to_owned();
    assert!(home.path("cache/format-1").join(name).with_extension("table").exists());
}

#[test]
fn a_claim_that_was_refuted_stays_refuted() {
    let script = "game Odd(n) {\n  move Odd(slowly(n - 1)) if n > 0\n  known value = 0 if n == 0\n}";
    let home = home_with_old_files(script);
    ask(&home, "Odd(300)");
    assert!(ask(&home, "Odd(300)").reused());
    let (compiler, game) =
        crate::digests::checked(script.replace("game Odd", &format!("{SLOW}game Odd")), "Odd");
    let text = crate::digests::hex(compiler.reach(game).unwrap().digest);
    home.write(&format!("cache/format-1/{text}.refuted"), "");
    assert!(!ask(&home, "Odd(300)").reused());
}
