//! Loopy games on a box of two numbers, whose outcomes come from passes over a table.

use std::collections::HashMap;

use grundy::engine::{Method, Settings};

use crate::support::{Round, Script, rounds};

/// Steps for each of two games, which move to each other. The second number wraps round or stops at the edge.
struct Board {
    sizes: (i64, i64),
    steps: [Vec<(i64, i64)>; 2],
    wraps: bool,
    /// Play ends where `a + b` is a multiple of this.
    end: i64,
}

type Position = (usize, i64, i64);

impl Board {
    fn new(round: &mut Round, sizes: (i64, i64)) -> Board {
        let rng = &mut round.rng;
        let steps = [0, 1].map(|_| {
            (0..rng.usize(1..6))
                .map(|_| (rng.i64(-1..=1), rng.i64(-sizes.1..=sizes.1) / rng.i64(1..9)))
                .collect()
        });
        Board { sizes, steps, wraps: rng.bool(), end: rng.i64(2..sizes.1) }
    }

    fn script(&self) -> String {
        let (rows, lanes) = self.sizes;
        let (to, guard) = match self.wraps {
            true => (format!("(b + y) % {lanes}"), String::new()),
            false => ("b + y".into(), format!(" and 0 <= b + y < {lanes}")),
        };
        let game = |own: usize| {
            format!(
                "loopy game G{own}(a, b) {{\n  if (a + b) % {} == 0 {{ return }}\n  move G{}(a + x, {to}) for (x, y) in {:?} if 0 <= a + x < {rows}{guard}\n}}\n",
                self.end,
                1 - own,
                self.steps[own]
            )
        };
        let code =
            |game: &str| format!("(if wins({game}) {{ 1 }} else if loses({game}) {{ 2 }} else {{ 3 }})");
        let ask = |name: &str, game: &str| {
            format!("fn {name}() = [{} for a in 0..<{rows}, b in 0..<{lanes}]\n", code(game))
        };
        game(0) + &game(1) + &ask("normal", "G0(a, b)") + &ask("reversed", "misere(G0(a, b))")
    }

    fn options(&self, (game, a, b): Position) -> Vec<Position> {
        let (rows, lanes) = self.sizes;
        let steps = self.steps[game].iter().filter(|_| (a + b) % self.end != 0);
        let options =
            steps.map(|(x, y)| (1 - game, a + x, if self.wraps { (b + y).rem_euclid(lanes) } else { b + y }));
        options.filter(|(_, a, b)| (0..rows).contains(a) && (0..lanes).contains(b)).collect()
    }

    /// 1 for a win, 2 for a loss and 3 for a draw.
    fn outcomes(&self, is_misere: bool) -> String {
        let of = |game| (0..self.sizes.0).flat_map(move |a| (0..self.sizes.1).map(move |b| (game, a, b)));
        let mut known: HashMap<Position, u8> = HashMap::new();
        loop {
            let before = known.len();
            for position in of(0).chain(of(1)) {
                let options: Vec<_> =
                    self.options(position).iter().map(|option| known.get(option).copied()).collect();
                if options.contains(&Some(2)) || options.is_empty() && is_misere {
                    known.insert(position, 1);
                } else if options.iter().all(|option| *option == Some(1)) {
                    known.insert(position, 2);
                }
            }
            if known.len() == before {
                return format!(
                    "{:?}\n",
                    of(0).map(|position| known.get(&position).unwrap_or(&3)).collect::<Vec<_>>()
                );
            }
        }
    }
}

/// It is large enough to be worth passes in either build.
fn sizes() -> (i64, i64) {
    if cfg!(debug_assertions) { (3, 100) } else { (30, 700) }
}

fn declared(board: &Board) -> Script {
    let mut script = Script::new(Settings { plain: false, threads: 1 }, "");
    script.run(&board.script()).unwrap();
    script
}

#[test]
fn passes_find_wins_losses_and_draws() {
    let mut swept = 0;
    for mut round in rounds(if cfg!(debug_assertions) { 40 } else { 12 }) {
        let board = Board::new(&mut round, sizes());
        let (saved, mut script) = (round.save(&board.script()), declared(&board));
        assert!(script.run("print(normal())") == Ok(board.outcomes(false)), "{saved}");
        assert!(script.run("print(reversed())") == Ok(board.outcomes(true)), "{saved}");
        swept += usize::from(script.session.methods_used().contains(&Method::Passes));
    }
    assert!(swept >= 4, "only {swept} scripts used passes");
}

#[test]
fn passes_survive_cuts() {
    let mut round = rounds(1).next().unwrap();
    let (board, mut script) = std::iter::repeat_with(|| Board::new(&mut round, sizes()))
        .take(50)
        .map(|board| (declared(&board), board))
        .find_map(|(mut script, board)| {
            script.run("print(normal())").unwrap();
            script.session.methods_used().contains(&Method::Passes).then_some((board, script))
        })
        .expect("some script uses passes");
    let (expected, mut work) = (board.outcomes(false), 1);
    loop {
        script.session.forget_results();
        script.session.limit_work(Some(work));
        let is_finished = script.run("let _ = normal()").is_ok();
        script.session.limit_work(None);
        assert!(script.run("print(normal())").as_ref() == Ok(&expected), "after {work} units");
        if is_finished {
            break;
        }
        work += 50 + work / 16;
    }
}
