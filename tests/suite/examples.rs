//! Each script in `examples/` prints its `.out` file when it reads its `.in` file.

use std::fs;

use grundy::engine::Settings;

use crate::support::Script;

#[test]
fn each_example_gives_its_output_and_is_listed() {
    let index = fs::read_to_string("examples/README.md").unwrap();
    let paths = fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "game")).collect();
    assert!(!scripts.is_empty());
    for script in scripts {
        let read = |extension| fs::read_to_string(script.with_extension(extension)).unwrap();
        let name = script.file_name().unwrap().to_str().unwrap();
        assert!(index.contains(&format!("({name})")), "{name} is not in the README");
        assert_eq!(
            Script::new(Settings::default(), &read("in")).run(&read("game")),
            Ok(read("out")),
            "{name}"
        );
    }
}
