//! Reads tables, plots and graphs back with other people's parsers.

use std::fs;

use grundy::engine::Settings;
use layout::gv::DotParser;
use layout::gv::parser::ast::Stmt;

use crate::support::Script;

/// Text that means something in SVG, DOT or CSV, and the same as a script writes it.
const AWKWARD: &str = "=1+<b a='x'>&lt;\"];\\N\n,]]>\\";
const TYPED: &str = r#""=1+<b a='x'>&lt;\"];\\N\n,]]>\\""#;

fn written(code: &str, name: &str) -> String {
    let mut script = Script::new(Settings::default(), "");
    script.run(code).unwrap_or_else(|error| panic!("{error}"));
    fs::read_to_string(script.folder.path().join(name)).unwrap()
}

/// A file made from a game that has `text` as an argument and as a label.
fn written_with(text: &str, call: &str, name: &str) -> String {
    let game = "game Say(text: Str, a, b) { move Say(text, a - 1, b) as text if a > 0 }";
    written(&format!("{game}\nlet text = {text}\n{call}"), name)
}

/// The text in each element of this kind, once it is known that the picture has only elements that draw.
fn texts(svg: &str, kind: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let elements = || document.descendants().filter(roxmltree::Node::is_element);
    let drawing = ["svg", "title", "rect", "text", "g", "path", "defs", "marker"];
    assert!(elements().all(|element| drawing.contains(&element.tag_name().name())));
    elements()
        .filter(|element| element.has_tag_name(kind))
        .map(|element| element.text().unwrap().trim().to_owned())
        .collect()
}

/// The labels of the nodes and of the edges, as Graphviz would show them.
fn dot_labels(dot: &str) -> (Vec<String>, Vec<String>) {
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for statement in DotParser::new(dot).process().unwrap().list.list {
        let (labels, attributes) = match statement {
            Stmt::Node(node) => (&mut nodes, node.list),
            Stmt::Edge(edge) => (&mut edges, edge.list),
            _ => continue,
        };
        let label = attributes.list.into_iter().find(|(name, _)| name == "label").unwrap_or_default().1;
        labels.push(label.replace("&lt;", "<").replace("&amp;", "&"));
    }
    (nodes, edges)
}

#[test]
fn awkward_text_stays_text_in_svg() {
    let graph = written_with(TYPED, r#"graph(Say(text, 1, 0), "g.svg")"#, "g.svg");
    let (start, end) = (format!("Say({TYPED}, 1, 0)"), format!("Say({TYPED}, 0, 0)"));
    assert_eq!(texts(&graph, "title"), [&start, AWKWARD, &start, &end]);
    let scatter = written_with(TYPED, r#"plot(Say(text, _, 0), 0..9, "p.svg")"#, "p.svg");
    assert!(texts(&scatter, "text").contains(&format!("Say({TYPED}, a, 0)")));
    let heat = written_with(TYPED, r#"plot(Say(text, _, _), 0..9, 0..9, "p.svg")"#, "p.svg");
    assert_eq!(texts(&heat, "title"), [format!("Say({TYPED}, a, b)")]);
}

#[test]
fn awkward_text_stays_text_in_dot() {
    let (nodes, edges) = dot_labels(&written_with(TYPED, r#"graph(Say(text, 1, 0), "g.dot")"#, "g.dot"));
    assert_eq!(nodes, [format!("Say({TYPED}, 1, 0)\nvalue 1"), format!("Say({TYPED}, 0, 0)\nvalue 0")]);
    assert_eq!(edges, [AWKWARD]);
}

#[test]
fn awkward_text_stays_text_in_csv() {
    let table = written_with(TYPED, r#"table(Say(text, _, _), 0..1, [7], "t.csv")"#, "t.csv");
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    assert_eq!(reader.headers().unwrap(), vec!["a", "b", &format!("Say({TYPED}, a, b)")]);
    let records: Vec<[u64; 3]> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(records, [[0, 7, 0], [1, 7, 1]]);
}

#[test]
fn control_characters_reach_no_file_and_no_terminal() {
    let text = "[chr(27), chr(0), chr(13), chr(0x9b), chr(0x202e), chr(0xffff)]";
    let files = [
        (r#"graph(Say(text, 1, 0), "f.svg")"#, "f.svg"),
        (r#"graph(Say(text, 1, 0), "f.dot")"#, "f.dot"),
        (r#"plot(Say(text, _, 0), 0..3, "f.svg")"#, "f.svg"),
        (r#"table(Say(text, _, 0), 0..3, "f.csv")"#, "f.csv"),
        (r#"table(Say(text, _, 0), 0..3, "f.txt")"#, "f.txt"),
    ];
    let mut outputs = files.map(|(call, name)| written_with(text, call, name)).to_vec();
    let mut script = Script::new(Settings::default(), "");
    script
        .run(&format!("game Say(s: Str, n) {{ move Say(s, n - 1) as s if n > 0 }}; let s = {text}"))
        .unwrap();
    let shown =
        ["Say(s, 1) + *0 + *2 + *2", "explain(Say(s, 1))", "table(Say(s, _), 0..3)", "plot(Say(s, _), 0..3)"];
    outputs.extend(shown.map(|code| script.run(code).unwrap()));
    for output in outputs {
        assert!(output.contains("u{1b}"), "{output}");
        assert!(!output.contains(['\u{1b}', '\0', '\r', '\u{9b}', '\u{202e}', '\u{ffff}']), "{output:?}");
    }
}

#[test]
fn a_b_file_has_a_line_for_each_term() {
    assert_eq!(written(r#"table(Kayles, 3..5, "b.txt")"#, "b.txt"), "# Kayles(n)\n3 3\n4 1\n5 4\n");
}

#[test]
fn plots_of_noise_stay_small() {
    let noise = "game Noise(a, b) { move *k for k in 0..<pow_mod(a * 1000 + b, 3, 1000003) % 150; known value = pow_mod(a * 1000 + b, 3, 1000003) % 150 }";
    for ranges in ["Noise(0, _), 1..30000", "Noise, 1..160, 1..160"] {
        let svg = written(&format!("{noise}\nplot({ranges}, \"p.svg\")"), "p.svg");
        assert!(texts(&svg, "text").len() > 8 && svg.len() < 250_000, "{ranges}: {} bytes", svg.len());
    }
}

#[test]
fn plots_and_tables_take_ranges_of_any_shape() {
    let mut script = Script::new(Settings::default(), "");
    script
        .run("game Far(a: Int, b: Int) where a != 2 { move *1 if a % 2 == 0; move *0 if b % 3 == 0 }")
        .unwrap();
    let ranges = [
        "[0]",
        "-3..3",
        "9..0 by -1",
        "[5, 5, 1]",
        "0..67",
        "[-9223372036854775807 - 1, 9223372036854775807]",
    ];
    for first in ranges {
        let pairs = ranges.map(|second| format!("Far, {first}, {second}"));
        for arguments in pairs.into_iter().chain([format!("Far(_, 1), {first}")]) {
            let code = format!("table({arguments}); plot({arguments}); plot({arguments}, \"p.svg\")");
            assert!(script.run(&code).unwrap().starts_with("Far(a, "));
            let svg = fs::read_to_string(script.folder.path().join("p.svg")).unwrap();
            assert!(texts(&svg, "text").contains(&"a".to_owned()) && !svg.contains("NaN"), "{arguments}");
        }
    }
}

#[test]
fn a_drawing_has_an_arrow_for_each_edge_of_a_random_graph() {
    let mut random = fastrand::Rng::with_seed(7);
    for size in 1..=14 {
        let mut successors = |from| (0..size).filter(|&to| to == from + 1 || random.u8(..5) == 0).collect();
        let edges: Vec<Vec<usize>> = (0..size).map(&mut successors).collect();
        let game = "loopy game Slide(edges: [[Int]], v) { move Slide(edges, w) as \"to {v}-{w}\" for w in edges[v] }";
        let svg = written(&format!("{game}\ngraph(Slide({edges:?}, 0), \"g.svg\")"), "g.svg");
        let mut arrows: Vec<String> =
            texts(&svg, "title").into_iter().filter(|title| title.starts_with("to ")).collect();
        let mut expected: Vec<String> =
            (0..size).flat_map(|v| edges[v].iter().map(move |w| format!("to {v}-{w}"))).collect();
        arrows.sort();
        expected.sort();
        assert_eq!(arrows, expected);
        assert!(size < 8 || texts(&svg, "text").contains(&"Slide(…, 0)".to_owned()));
    }
}

#[test]
fn the_manual_shows_the_pictures_that_its_script_draws() {
    let page = fs::read_to_string("docs/pictures.md").unwrap();
    for name in ["wythoff.svg", "kayles.svg"] {
        let line = page.lines().find(|line| line.ends_with(&format!("\"{name}\")"))).unwrap();
        let kept = fs::read_to_string(format!("docs/{name}")).unwrap();
        assert!(written(line, name) == kept, "docs/{name} is out of date: run {line} there");
    }
}
