//! The items at the root of the crate, as another program uses them.

use grundy::{ErrorKind, Interpreter, Outcome, Output, Rules, Solver, Value};

#[test]
fn outputs_come_in_order_and_a_failed_run_leaves_none_behind() {
    let mut grundy = Interpreter::with_input(&b"20 22"[..]).unwrap();
    let error = grundy.run("print(1)\nlet é = 0; 1 / é").unwrap_err();
    let place = &error.places[0];
    assert_eq!((error.kind, place.line, place.column, place.length), (ErrorKind::Script, 2, 12, 5));
    assert!(error.to_string().contains("<code>:2"));

    let line = |text: &str| Output::Line(text.to_owned());
    let value = Output::Value { value: Value::Int(42), type_name: "Int".to_owned() };
    let outputs = grundy.run(r#"print("a\n"); read_int() + read_int(); print("b")"#).unwrap();
    assert_eq!(outputs, [line("a"), line(""), value, line("b")]);
    assert_eq!(grundy.evaluate("Nim(1)").unwrap_err().message, "the code does not end with a value");
    assert_eq!(grundy.evaluate("1..10**18").unwrap_err().kind, ErrorKind::Limit);
}

/// For each vertex, the vertices on which each of its moves leaves tokens.
struct Graph(Vec<Vec<Vec<usize>>>);

impl Rules for Graph {
    type Position = usize;

    fn moves(&self, &vertex: &usize, offer: &mut dyn FnMut(&[usize])) {
        self.0[vertex].iter().for_each(|parts| offer(parts));
    }
}

#[test]
fn rules_in_rust_get_the_values_that_mex_defines() {
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..20 {
        let (mut graph, mut values) = (vec![Vec::new()], vec![0]);
        let total = |values: &[u64], parts: &[usize]| parts.iter().fold(0, |sum, &part| sum ^ values[part]);
        for vertex in 1..30 {
            let count = rng.usize(..6);
            let mut option = |_| (0..rng.usize(..3)).map(|_| rng.usize(..vertex)).collect::<Vec<_>>();
            let options: Vec<_> = (0..count).map(&mut option).collect();
            values.extend((0..).find(|&value| options.iter().all(|parts| total(&values, parts) != value)));
            graph.push(options);
        }
        let mut solver = Solver::new(Graph(graph));
        for _ in 0..20 {
            let sum = [rng.usize(..30), rng.usize(..30)];
            let value = total(&values, &sum);
            assert_eq!(solver.outcome(&sum).unwrap(), if value == 0 { Outcome::Loss } else { Outcome::Win });
            let left = solver.winning_option(&sum).unwrap().map(|option| total(&values, &option));
            assert_eq!(left, (value != 0).then_some(0));
            assert_eq!(solver.value(&sum).unwrap(), value);
        }
    }
}

#[test]
fn a_cycle_is_an_error_that_names_its_positions() {
    let mut graph = vec![Vec::new(); 78];
    (graph[77], graph[55]) = (vec![vec![55]], vec![vec![77]]);
    let message = Solver::new(Graph(graph)).value(&[77]).unwrap_err().message;
    assert!(message.contains("77") && message.contains("55"), "{message}");
}
