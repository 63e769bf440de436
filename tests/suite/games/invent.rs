//! Random rules. Each move lowers the numbers of a position in one fixed order, so play ends.

use fastrand::Rng;

use super::model::{COUNTER, Move, NIM, Number};

#[derive(Clone, Copy)]
pub struct Kind {
    pub axes: usize,
    pub games: usize,
    /// Moves may leave several components, or heaps of Nim.
    pub splits: bool,
    pub wins_at_once: bool,
    /// Moves lower the sum of the numbers, and not only the first that they change.
    pub lowers_sum: bool,
    /// The two numbers are the ends of an interval, which moves shorten.
    pub has_intervals: bool,
    /// The one number is a row of this many coins.
    pub bits: Option<i64>,
}

pub fn n(number: i64) -> Number {
    Number::Literal(number)
}

fn op(name: &'static str, a: &Number, b: &Number) -> Number {
    Number::Apply(name, vec![a.clone(), b.clone()])
}

fn call(name: &'static str, a: &Number) -> Number {
    Number::Apply(name, vec![a.clone()])
}

pub fn games(kind: Kind, rng: &mut Rng) -> Vec<Vec<Move>> {
    (0..kind.games)
        .map(|game| (0..rng.usize(1..=4)).map(|_| Inventor { kind, game, rng }.any_move()).collect())
        .collect()
}

struct Inventor<'a> {
    kind: Kind,
    game: usize,
    rng: &'a mut Rng,
}

impl Inventor<'_> {
    fn axis(&mut self) -> Number {
        Number::Variable(self.rng.usize(..self.kind.axes))
    }

    fn small(&mut self, range: std::ops::RangeInclusive<i64>) -> Number {
        n(self.rng.i64(range))
    }

    /// A position of any game, with these axes changed.
    fn to(&mut self, changes: &[(usize, Number)]) -> (usize, Vec<Number>) {
        let number = |axis| {
            changes
                .iter()
                .find(|change| change.0 == axis)
                .map_or(Number::Variable(axis), |change| change.1.clone())
        };
        (self.rng.usize(..self.kind.games), (0..self.kind.axes).map(number).collect())
    }

    /// A condition on a number that is not negative, and perhaps on an axis.
    fn guard(&mut self, k: &Number) -> Number {
        let (x, m) = (self.axis(), self.small(2..=5));
        match self.rng.u8(..12) {
            0 | 1 => op("!=", &op("%", k, &m), &self.small(0..=1)),
            2 => op("!=", &op("%", &op("+", &x, k), &m), &n(0)),
            3 => op("!=", &op("*", k, &self.small(1..=2)), &x),
            4 => op("!=", &op("&", &x, k), &n(0)),
            5 => op("==", &op("%", &call("popcount", k), &n(2)), &n(1)),
            6 => op("<", &call("data", &op("%", k, &n(64))), &self.small(20..=80)),
            7 => op("<=", &call("data", &op("%", k, &n(64))), &call("data", &op("%", &x, &n(64)))),
            8 => op("<=", &call("abs", &op("-", &x, &op("*", &m, k))), &self.small(3..=30)),
            9 => op("or", &call("is_prime", k), &op("<", &x, &m)),
            10 => op("==", &op("gcd", k, &n(30)), &n(1)),
            _ => op("<=", &self.small(0..=9), &x),
        }
    }

    fn any_move(&mut self) -> Move {
        let mut made = match self.kind.bits {
            Some(bits) => self.flip(bits),
            None if self.kind.has_intervals => self.shorten(),
            None => std::iter::repeat_with(|| self.arithmetic()).flatten().next().unwrap(),
        };
        if self.rng.u8(..5) < 2 {
            let subject = if made.loops.is_empty() { self.axis() } else { Number::Variable(COUNTER) };
            made.guards.push(self.guard(&subject));
        }
        made
    }

    fn flip(&mut self, bits: i64) -> Move {
        let (a, k, width) = (Number::Variable(0), Number::Variable(COUNTER), self.rng.i64(1..=4));
        let before = self.rng.i64(1..1 << width);
        let window = op("==", &op("&", &op(">>", &a, &k), &n((1 << width) - 1)), &n(before));
        let flipped = op("^", &a, &op("<<", &n(before ^ self.rng.i64(0..before)), &k));
        let other = op("<<", &n(1), &op("%", &call("data", &k), &n(bits)));
        let after = if self.rng.bool() { flipped } else { op("&", &flipped, &op("-", &n(-1), &other)) };
        Move {
            loops: vec![(n(0), n(bits - width))],
            guards: vec![window],
            parts: vec![self.to(&[(0, after)])],
            ..Move::default()
        }
    }

    fn shorten(&mut self) -> Move {
        let [a, b, k] = [0, 1, COUNTER].map(Number::Variable);
        let (last, after) = (op("-", &b, &n(1)), op("+", &k, &n(1)));
        let near = op("min", &last, &op("+", &a, &self.small(0..=9)));
        let (ends, parts) = match self.rng.u8(..6) {
            0 => ((a, near), vec![self.to(&[(0, after)])]),
            1 => ((op("max", &a, &last), last), vec![self.to(&[(1, k)])]),
            2 => ((a, last), vec![self.to(&[(0, after)])]),
            3 if self.kind.splits => ((a, last), vec![self.to(&[(1, k)]), self.to(&[(0, after)])]),
            // An interval that is turned inside out has no moves.
            4 => ((a, near), vec![self.to(&[(1, op("/", &k, &n(2)))])]),
            _ => ((a, last), vec![self.to(&[(1, k)])]),
        };
        Move { loops: vec![ends], parts, ..Move::default() }
    }

    /// `None` if the form that it drew does not suit the kind of game.
    fn arithmetic(&mut self) -> Option<Move> {
        let Kind { axes, splits, wins_at_once, lowers_sum, .. } = self.kind;
        let (first, second) = (self.rng.usize(..axes), self.rng.usize(..axes));
        let [x, y, k, j] = [first, second, COUNTER, COUNTER + 1].map(Number::Variable);
        let (less, has_two) = (|a: &Number, b: &Number| op("-", a, b), first != second);
        let looped =
            |from: Number, last: Number, parts| Move { loops: vec![(from, last)], parts, ..Move::default() };
        let single = |guard: Number, parts| Move { guards: vec![guard], parts, ..Move::default() };
        Some(match self.rng.u8(..25) {
            0 | 1 => {
                let (step, other) = (self.small(1..=4), self.small(0..=3));
                let mut made = single(
                    op("<=", &step, &x),
                    vec![self.to(&[(first, less(&x, &step)), (second, less(&y, &other))])],
                );
                made.guards.push(op("<=", &other, &y));
                made
            }
            2..=5 => {
                let steps: Vec<_> = [first, second][..self.rng.usize(1..=2)]
                    .iter()
                    .map(|&axis| (axis, self.small(1..=2)))
                    .collect();
                let caps = [self.small(3..=90), op("/", &x, &n(2)), op("+", &op("/", &y, &n(3)), &n(1))];
                let ends = steps.iter().map(|(axis, step)| op("/", &Number::Variable(*axis), step));
                let last =
                    ends.chain(caps.into_iter().nth(self.rng.usize(..7))).reduce(|a, b| op("min", &a, &b))?;
                let changes: Vec<_> = steps
                    .iter()
                    .map(|(axis, step)| (*axis, less(&Number::Variable(*axis), &op("*", step, &k))))
                    .collect();
                looped(self.small(1..=2), last, vec![self.to(&changes)])
            }
            6 => looped(
                self.small(0..=1),
                less(&x, &n(1)),
                vec![self.to(&[(first, k.clone()), (second, op("min", &y, &k))])],
            ),
            7 => looped(op("/", &x, &n(2)), less(&x, &n(1)), vec![self.to(&[(first, k)])]),
            24 => {
                let mut made = looped(n(0), less(&x, &n(1)), vec![self.to(&[(first, k.clone())])]);
                made.guards.push(op("==", &op("%", &op("*", &k, &x), &self.small(3..=17)), &n(1)));
                made
            }
            8 => looped(n(1), call("isqrt", &x), vec![self.to(&[(first, less(&x, &op("*", &k, &k)))])]),
            9 => looped(n(2), op("min", &x, &n(6)), vec![self.to(&[(first, op("/", &x, &k))])]),
            10 => looped(
                n(0),
                less(&call("bit_length", &x), &n(1)),
                vec![self.to(&[(first, less(&x, &op("<<", &n(1), &k)))])],
            ),
            11 if first < second && !lowers_sum => {
                let last = op("min", &x, &less(&self.small(10..=60), &y));
                looped(n(1), last, vec![self.to(&[(first, less(&x, &k)), (second, op("+", &y, &k))])])
            }
            12 if has_two && lowers_sum => {
                let last = op("min", &op("/", &x, &n(2)), &n([1, 1000][self.rng.usize(..2)]));
                looped(
                    n(1),
                    last,
                    vec![self.to(&[(first, less(&x, &op("*", &n(2), &k))), (second, op("+", &y, &k))])],
                )
            }
            13 if has_two && lowers_sum => {
                single(op("<", &n(0), &x), vec![self.to(&[(first, y), (second, less(&x, &n(1)))])])
            }
            14 if has_two => {
                let parts = vec![self.to(&[(first, less(&x, &k)), (second, less(&y, &op("*", &j, &k)))])];
                Move {
                    loops: vec![(n(1), op("min", &x, &n(5))), (n(0), op("/", &y, &k))],
                    parts,
                    ..Move::default()
                }
            }
            15 | 16 if splits => {
                let rest = less(&x, &self.small(0..=2));
                let parts = vec![self.to(&[(first, k.clone())]), self.to(&[(first, less(&rest, &k))])];
                looped(n(1), if self.rng.bool() { less(&rest, &n(1)) } else { op("/", &rest, &n(2)) }, parts)
            }
            17 if splits => {
                let parts =
                    [(NIM, vec![op("%", &y, &self.small(2..=4))]), self.to(&[(first, op("/", &x, &n(2)))])];
                single(op("<", &n(0), &x), parts[..self.rng.usize(1..=2)].to_vec())
            }
            18 => single(op("==", &op("%", &x, &self.small(3..=40)), &self.small(0..=2)), Vec::new()),
            19 if self.game > 0 => {
                single(op("<=", &n(0), &x), vec![(self.rng.usize(..self.game), self.to(&[]).1)])
            }
            20 if wins_at_once => Move {
                wins_at_once,
                ..single(op("==", &op("%", &x, &n(23)), &self.small(1..=9)), Vec::new())
            },
            // Amounts that come in no order.
            21..=23 => {
                let amount = op("+", &op("%", &op("*", &k, &self.small(30..=99)), &n(401)), &n(1));
                let mut made = looped(n(1), x.clone(), vec![self.to(&[(first, less(&x, &amount))])]);
                made.guards.push(op("<=", &amount, &x));
                made
            }
            _ => return None,
        })
    }
}
