//! Games as data, and every question about them answered from the definitions. It shares no code with the product.

use std::collections::HashMap;

/// The axes of a position are the variables below this. Loops count in the next ones.
pub const COUNTER: usize = 4;
/// In place of a game: a heap of Nim.
pub const NIM: usize = usize::MAX;

#[derive(Clone)]
pub enum Number {
    Literal(i64),
    Variable(usize),
    /// An operator or a function of the language. A condition is 0 or 1.
    Apply(&'static str, Vec<Number>),
}

#[derive(Clone, Default)]
pub struct Move {
    pub loops: Vec<(Number, Number)>,
    pub guards: Vec<Number>,
    pub parts: Vec<(usize, Vec<Number>)>,
    pub wins_at_once: bool,
}

/// A game and its numbers.
pub type Component = (usize, Vec<i64>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Value,
    Wins,
    Remoteness,
    Suspense,
}

pub struct Model {
    pub games: Vec<Vec<Move>>,
    known: HashMap<(Question, bool, Vec<Component>), i64>,
}

/// The script's list `data`.
pub fn data(index: i64) -> i64 {
    (index * index * 7 + index * 31) % 101
}

impl Number {
    pub fn of(&self, variables: &[i64]) -> i64 {
        let (name, operands) = match self {
            Number::Literal(number) => return *number,
            Number::Variable(variable) => return variables[*variable],
            Number::Apply(name, operands) => (*name, operands),
        };
        let (a, b) = (operands[0].of(variables), operands.get(1).map_or(0, |b| b.of(variables)));
        match name {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a.div_euclid(b),
            "%" => a.rem_euclid(b),
            "&" => a & b,
            "^" => a ^ b,
            "<<" => a << b,
            ">>" => a >> b,
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            "==" => (a == b).into(),
            "!=" => (a != b).into(),
            "or" => a | b,
            "min" => a.min(b),
            "max" => a.max(b),
            "abs" => a.abs(),
            "isqrt" => a.isqrt(),
            "popcount" => a.count_ones().into(),
            "bit_length" => (64 - a.leading_zeros()).into(),
            "gcd" => (1..=a.max(b)).rfind(|d| a % d == 0 && b % d == 0).unwrap_or(0),
            "is_prime" => (a > 1 && (2..=a.isqrt()).all(|d| a % d != 0)).into(),
            "data" => data(a),
            _ => panic!("the model has no `{name}`"),
        }
    }
}

impl Move {
    fn visit(&self, depth: usize, variables: &mut [i64], options: &mut Vec<Option<Vec<Component>>>) {
        if let Some((first, last)) = self.loops.get(depth) {
            for turn in first.of(variables)..=last.of(variables) {
                variables[COUNTER + depth] = turn;
                self.visit(depth + 1, variables, options);
            }
        } else if self.guards.iter().all(|guard| guard.of(variables) == 1) {
            let part = |(game, numbers): &(usize, Vec<Number>)| {
                (*game, numbers.iter().map(|n| n.of(variables)).collect())
            };
            options.push((!self.wins_at_once).then(|| self.parts.iter().map(part).collect()));
        }
    }
}

impl Model {
    pub fn new(games: Vec<Vec<Move>>) -> Model {
        Model { games, known: HashMap::new() }
    }

    /// `None` for a move that wins at once.
    fn options(&self, (game, numbers): &Component) -> Vec<Option<Vec<Component>>> {
        if *game == NIM {
            return (0..numbers[0]).map(|left| Some(vec![(NIM, vec![left])])).collect();
        }
        let (mut variables, mut options) = ([0; COUNTER + 2], Vec::new());
        variables[..numbers.len()].copy_from_slice(numbers);
        self.games[*game].iter().for_each(|written| written.visit(0, &mut variables, &mut options));
        options
    }

    pub fn answer(&mut self, question: Question, is_misere: bool, mut sum: Vec<Component>) -> i64 {
        // Sprague and Grundy's theorem is the only theory used, and only where no move ends the whole sum.
        if !is_misere && sum.len() > 1 && matches!(question, Question::Value | Question::Wins) {
            let value = sum
                .into_iter()
                .fold(0, |value, part| value ^ self.answer(Question::Value, false, vec![part]));
            return if question == Question::Value { value } else { value.min(1) };
        }
        sum.retain(|(game, numbers)| *game != NIM || numbers[0] > 0);
        sum.sort();
        let key = (question, is_misere, sum);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let mut answers = Vec::new();
        for (index, part) in key.2.iter().enumerate() {
            for option in self.options(part) {
                let whole = option.map(|parts| [&key.2[..index], &parts, &key.2[index + 1..]].concat());
                answers.push(whole.map_or(0, |whole| {
                    stacker::maybe_grow(1 << 16, 1 << 24, || self.answer(question, is_misere, whole))
                }));
            }
        }
        answers.sort_unstable();
        answers.dedup();
        let lost: Vec<i64> =
            answers.iter().copied().filter(|length| (length % 2 == 1) == is_misere).collect();
        let answer = match question {
            Question::Value | Question::Wins if answers.is_empty() => is_misere.into(),
            Question::Value => {
                answers.iter().zip(0..).take_while(|&(&value, place)| value == place).count() as i64
            }
            Question::Wins => (answers[0] == 0).into(),
            Question::Remoteness => lost.first().or(answers.last()).map_or(0, |length| length + 1),
            Question::Suspense => lost.last().or(answers.first()).map_or(0, |length| length + 1),
        };
        self.known.insert(key, answer);
        answer
    }
}
