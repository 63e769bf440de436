//! Random games of a few numbers, under every convention, against a model that shares no code with the product.
//! They are large enough for the fast methods, spelt in many ways, asked about in any order, and cut short.

mod invent;
mod loopy;
mod model;
mod spelling;

use fastrand::Rng;
use grundy::base::limits;
use grundy::engine::{Method, Settings};
use invent::Kind;
use model::{Component, Model, NIM, Question};
use spelling::Spelling;

use crate::support::{Round, Script, rounds};

const PLAIN: Kind = Kind {
    axes: 1,
    games: 1,
    splits: false,
    wins_at_once: false,
    lowers_sum: false,
    has_intervals: false,
    bits: None,
};
/// No question here needs a tenth of this, so one that does is going round in circles.
const ENDLESS_WORK: u64 = 1 << 33;

/// Some games with their model, and a session in which they have been declared.
struct Trial {
    kind: Kind,
    /// The greatest number on each axis that is asked about.
    sizes: Vec<i64>,
    model: Model,
    spelling: Spelling,
    script: Script,
    text: String,
}

/// An expression, and what it must print.
struct Ask(String, i64);

impl Trial {
    fn new(kind: Kind, sizes: Vec<i64>, is_opaque: bool, settings: Settings, round: &mut Round) -> Trial {
        let (games, rng) = (invent::games(kind, &mut round.rng), &mut round.rng);
        let spelling = Spelling::new(kind.axes, kind.bits, is_opaque, rng);
        let (text, mut script) = (spelling.script(&games, rng), Script::new(settings, ""));
        let saved = round.save(&text);
        script.run(&text).unwrap_or_else(|error| panic!("{saved}\n{error}"));
        Trial { kind, sizes, model: Model::new(games), spelling, script, text }
    }

    /// A question about one position, a sum, or all the positions of a box.
    fn ask(&mut self, wanted: Option<Question>, rng: &mut Rng) -> Ask {
        let all = [
            Question::Value,
            Question::Value,
            Question::Wins,
            Question::Wins,
            Question::Remoteness,
            Question::Suspense,
        ];
        let question = if self.kind.wins_at_once {
            Question::Wins
        } else {
            wanted.unwrap_or(all[rng.usize(..all.len())])
        };
        let is_misere = !self.kind.wins_at_once && rng.u8(..3) == 0;
        // The model searches a sum as a whole, unless values add.
        let adds = !is_misere && matches!(question, Question::Value | Question::Wins);
        let (is_sum, game) = (!self.kind.wins_at_once && rng.u8(..6) == 0, rng.usize(..self.kind.games));
        let cap =
            if adds || !is_sum && !self.kind.splits { i64::MAX } else { [7, 3, 1, 1][self.kind.axes - 1] };
        let top: Vec<i64> = self.sizes.iter().map(|&size| rng.i64(size / 2..=size).min(cap)).collect();
        let spell = |game: String| {
            let game = if is_misere { format!("misere({game})") } else { game };
            match question {
                Question::Value => format!("value({game})"),
                Question::Wins => format!("int(wins({game}))"),
                Question::Remoteness => format!("remoteness({game})"),
                Question::Suspense => format!("suspense({game})"),
            }
        };
        if is_sum || rng.bool() {
            let others = [(NIM, vec![rng.i64(0..4)]), (0, top.iter().map(|size| size / 2).collect())];
            let sum: Vec<Component> = [(game, top)]
                .into_iter()
                .chain(others.into_iter().filter(|_| is_sum && rng.bool()))
                .collect();
            let name = |(game, numbers): &Component| {
                self.spelling.position(*game, &numbers.iter().map(i64::to_string).collect::<Vec<_>>())
            };
            return Ask(
                spell(sum.iter().map(name).collect::<Vec<_>>().join(" + ")),
                self.model.answer(question, is_misere, sum),
            );
        }
        let names: Vec<String> = (0..top.len()).map(|axis| format!("x{axis}")).collect();
        let mut loops: Vec<String> = (names.iter().zip(&top))
            .map(|(name, last)| {
                if rng.u8(..4) == 0 {
                    format!("for {name} in {last}..0 by -1")
                } else {
                    format!("for {name} in 0..{last}")
                }
            })
            .collect();
        // The second number may start from the first, as the end of an interval does.
        let is_triangle = self.kind.has_intervals && rng.bool();
        if is_triangle {
            loops[1] = format!("for x1 in x0..{}", top[1]);
        } else if rng.u8(..3) == 0 {
            rng.shuffle(&mut loops);
        }
        let weight: String = names
            .iter()
            .zip([3, 101, 1009, 10007])
            .map(|(name, factor)| format!(" + {factor} * {name}"))
            .collect();
        let code =
            format!("sum({} * (1{weight}) {})", spell(self.spelling.position(game, &names)), loops.join(" "));
        let points = top.iter().fold(vec![vec![]], |points, &last| {
            points
                .iter()
                .flat_map(|point: &Vec<i64>| (0..=last).map(move |number| [&point[..], &[number]].concat()))
                .collect()
        });
        let weighed = |point: Vec<i64>| {
            let weight: i64 =
                point.iter().zip([3, 101, 1009, 10007]).map(|(number, factor)| number * factor).sum();
            (1 + weight) * self.model.answer(question, is_misere, vec![(game, point)])
        };
        Ask(code, points.into_iter().filter(|point| !is_triangle || point[0] <= point[1]).map(weighed).sum())
    }

    /// A question as a function, so that it is compiled only once.
    fn compiled(&mut self, index: usize, question: Question, rng: &mut Rng) -> Ask {
        let Ask(code, expected) = self.ask(Some(question), rng);
        let function =
            format!("fn ask{index}(n) -> Int = if n > 0 {{ ask{index}(n - 1) }} else {{ {code} }}");
        self.script.run(&function).unwrap();
        self.text += &format!("{function}\n");
        Ask(format!("ask{index}(0)"), expected)
    }

    fn check(&mut self, Ask(code, expected): &Ask, round: &Round) {
        self.text += &format!("print({code})\n");
        let saved = round.save(&self.text);
        self.script.session.limit_work(Some(ENDLESS_WORK));
        assert_eq!(
            self.script.run(&format!("print({code})")),
            Ok(format!("{expected}\n")),
            "{saved}\n{code}"
        );
    }

    /// Returns the work after which it stopped, unless it finished.
    fn cut_short(&mut self, Ask(code, _): &Ask, work: u64) -> Option<u64> {
        let before = limits::spent();
        self.script.session.limit_work(Some(work));
        let error = self.script.run(&format!("print({code})")).err();
        let spent = limits::spent() - before;
        error
            .inspect(|error| assert!(error.contains("the limit on work ran out"), "{error}"))
            .map(|_| spent.max(work + 1))
    }
}

fn assert_used(used: &[Method], methods: &[Method]) {
    let unused: Vec<_> = methods.iter().filter(|method| !used.contains(method)).collect();
    assert!(unused.is_empty(), "no script used {unused:?}");
}

/// Each of `methods` must be used, for which it may take further rounds.
fn compare(count: u64, is_opaque: bool, methods: &[Method], draw: impl Fn(&mut Rng) -> (Kind, Vec<i64>)) {
    let mut used = Vec::new();
    for (index, mut round) in rounds(100 * count).enumerate() {
        if index >= rounds(count).count() && methods.iter().all(|method| used.contains(method)) {
            break;
        }
        let (kind, sizes) = draw(&mut round.rng);
        let kind = Kind {
            games: [1, 1, 2, 3][round.rng.usize(..4)],
            wins_at_once: !kind.splits && round.rng.u8(..10) == 0,
            ..kind
        };
        let settings = Settings { plain: methods.is_empty(), threads: round.rng.usize(1..=3) };
        let mut trial = Trial::new(kind, sizes, is_opaque, settings, &mut round);
        for _ in 0..5 {
            let ask = trial.ask(None, &mut round.rng);
            while round.rng.u8(..3) == 0 {
                let scale = round.rng.u32(6..22);
                trial.cut_short(&ask, round.rng.u64(..1 << scale));
            }
            trial.check(&ask, &round);
        }
        used.extend(trial.script.session.methods_used());
    }
    assert_used(&used, methods);
}

fn one_axis(rng: &mut Rng) -> (Kind, Vec<i64>) {
    (Kind { splits: rng.u8(..3) == 0, ..PLAIN }, vec![[90, 400, 1300][rng.usize(..3)]])
}

fn several_axes(rng: &mut Rng) -> (Kind, Vec<i64>) {
    let lowers_sum = rng.u8(..4) == 0;
    let shapes: [&[i64]; 7] =
        [&[45, 45], &[11, 11, 11], &[4, 5, 4, 5], &[90, 70], &[4, 300], &[300, 4], &[3, 4, 140]];
    let sizes = shapes[rng.usize(..if lowers_sum { 3 } else { shapes.len() })].to_vec();
    (Kind { axes: sizes.len(), splits: rng.u8(..3) == 0, lowers_sum, ..PLAIN }, sizes)
}

fn intervals(rng: &mut Rng) -> (Kind, Vec<i64>) {
    (
        Kind { axes: 2, splits: rng.u8(..4) == 0, has_intervals: true, ..PLAIN },
        vec![[70, 150][rng.usize(..2)]; 2],
    )
}

fn coins(rng: &mut Rng) -> (Kind, Vec<i64>) {
    let bits = rng.i64(8..=13);
    (Kind { bits: Some(bits), ..PLAIN }, vec![(1 << bits) - 1])
}

fn small(rng: &mut Rng) -> (Kind, Vec<i64>) {
    let sizes = [vec![60], vec![9, 9], vec![3, 3, 4]].into_iter().nth(rng.usize(..3)).unwrap();
    (Kind { axes: sizes.len(), splits: rng.bool(), lowers_sum: rng.bool(), ..PLAIN }, sizes)
}

const STRIPS: [Method; 3] = [Method::Strips, Method::OutcomeStrips, Method::Carried];

#[test]
fn strips_along_one_axis() {
    compare(24, false, &STRIPS, one_axis);
}

#[test]
fn strips_of_several_axes() {
    compare(32, false, &[&STRIPS[..], &[Method::TableThreads]].concat(), several_axes);
}

#[test]
fn strips_of_intervals() {
    compare(20, false, &[Method::Strips, Method::Followed], intervals);
}

#[test]
fn rows_of_coins() {
    compare(8, false, &[Method::Table], coins);
}

#[test]
fn rules_that_have_no_normal_form() {
    compare(16, true, &[Method::Table, Method::AscentThreads], |rng| {
        [one_axis, several_axes, coins][rng.usize(..3)](rng)
    });
}

#[test]
fn the_plain_search() {
    compare(24, false, &[], small);
}

/// Cuts a question short at the first place that counts work, then at the second, and so on. Each time, nothing is
/// known beforehand, and everything is asked afterwards.
fn cut_everywhere(method: Method, question: Question, is_opaque: bool, sizes: &[i64]) {
    let mut tested = 0;
    for mut round in rounds(2000) {
        let kind = Kind {
            axes: sizes.len(),
            games: round.rng.usize(1..=2),
            splits: question == Question::Value && round.rng.bool(),
            ..PLAIN
        };
        let mut trial =
            Trial::new(kind, sizes.to_vec(), is_opaque, Settings { plain: false, threads: 1 }, &mut round);
        let asks = [0, 1].map(|index| trial.compiled(index, question, &mut round.rng));
        trial.check(&asks[0], &round);
        if !trial.script.session.methods_used().contains(&method) {
            continue;
        }
        let (both, mut work) = (
            Ask(format!("{} * 1000003 + {}", asks[1].0, asks[0].0), asks[1].1 * 1000003 + asks[0].1),
            Some(0),
        );
        while let Some(allowed) = work {
            trial.script.session.forget_results();
            work = trial.cut_short(&asks[0], allowed);
            trial.text.truncate(trial.text.rfind("print(").unwrap_or(trial.text.len()));
            trial.check(&both, &round);
        }
        tested += 1;
        if tested == rounds(1).count() {
            return;
        }
    }
    assert!(tested > 0, "no script used {method:?}");
}

#[test]
fn tables_of_values_survive_every_cut() {
    // An optimised build carries only longer loops.
    let sizes = if cfg!(debug_assertions) { [6, 40] } else { [2, 400] };
    cut_everywhere(Method::Carried, Question::Value, false, &sizes);
    cut_everywhere(Method::Strips, Question::Remoteness, false, &[9, 9]);
}

#[test]
fn tables_of_outcomes_survive_every_cut() {
    cut_everywhere(Method::Followed, Question::Wins, false, &[100]);
    cut_everywhere(Method::OutcomeStrips, Question::Wins, false, &[14, 14]);
}

#[test]
fn recursion_survives_every_cut() {
    cut_everywhere(Method::Table, Question::Value, true, &[7, 7]);
}

#[test]
fn searches_survive_every_cut() {
    cut_everywhere(Method::Search, Question::Value, true, &[3, 3]);
    cut_everywhere(Method::PrunedOutcome, Question::Wins, true, &[3, 3]);
    cut_everywhere(Method::MisereSearch, Question::Wins, true, &[3, 3]);
    cut_everywhere(Method::HeapTable, Question::Value, false, &[200]);
}

/// Long loops have too many places to cut at each in turn. So a question is cut again and again, a little further on.
#[test]
fn long_loops_survive_many_cuts() {
    for mut round in rounds(70) {
        let settings = Settings { plain: false, threads: 1 };
        let mut trial = Trial::new(PLAIN, vec![700], false, settings, &mut round);
        let question = [Question::Value, Question::Wins][round.rng.usize(..2)];
        let ask = trial.compiled(0, question, &mut round.rng);
        for cuts in 1..400 {
            trial.cut_short(&ask, round.rng.u64(..300 * cuts));
        }
        trial.check(&ask, &round);
    }
}
