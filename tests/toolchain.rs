//! Guards against a fault of rustc 1.95 (<https://github.com/rust-lang/rust/issues/158206>): in optimised builds
//! it may drop `let b = x == 0` although `b` is still used as a number, which gives wrong answers.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

/// The functions in a MIR listing that read a `bool` which they never set.
fn faulty(listing: &str) -> Vec<&str> {
    let is_faulty = |function: &&str| {
        let (mut declared, mut set, mut read) = (Vec::new(), HashSet::new(), HashSet::new());
        for line in function.lines().map(str::trim) {
            let words: Vec<&str> =
                line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
            if line.starts_with("let ") && line.ends_with(": bool;") {
                declared.extend(words.iter().copied().find(|word| word.starts_with('_')));
            }
            set.extend(line.split_once(" = ").map(|(place, _)| place));
            read.extend(
                words.windows(2).filter(|pair| matches!(pair[0], "copy" | "move")).map(|pair| pair[1]),
            );
        }
        declared.iter().any(|local| read.contains(local) && !set.contains(local))
    };
    listing
        .split("\n}\n")
        .filter(is_faulty)
        .filter_map(|function| function.trim_start().lines().next())
        .collect()
}

#[test]
fn a_bool_that_is_never_set_is_found() {
    let listing = |first: &str| {
        format!("fn f() {{\n let mut _2: bool;\n {first}\n _7 = copy _2 as usize (IntToInt);\n}}\n")
    };
    assert_eq!(faulty(&listing("_3 = copy _4;")), ["fn f() {"]);
    assert!(faulty(&listing("_2 = Eq(copy _3, const 0_u8);")).is_empty());
}

#[test]
#[ignore = "it checks the crate and all its dependencies again; `.ci/run` runs it"]
fn the_release_build_drops_no_comparison() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mir");
    let mut check = Command::new(env!("CARGO"));
    check.args(["check", "--quiet", "--release", "--target-dir"]).arg(&target).env("RUSTFLAGS", "--emit=mir");
    assert!(check.env("CARGO_INCREMENTAL", "0").status().unwrap().success());
    let files = fs::read_dir(target.join("release/deps")).unwrap().map(|entry| entry.unwrap().path());
    let listings: Vec<String> = files
        .filter(|path| path.extension().is_some_and(|end| end == "mir"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    assert!(listings.iter().any(|listing| listing.contains("list_ends")));
    let found: Vec<&str> = listings.iter().flat_map(|listing| faulty(listing)).collect();
    assert!(found.is_empty(), "write these without testing and counting the same comparison: {found:#?}");
}
