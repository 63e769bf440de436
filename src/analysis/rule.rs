//! A rule in normal form: a list of moves, each a nest of counted loops with guards around a sum of parts.

use std::fmt;

use hashbrown::HashMap;

use super::{Evaluator, Interval, Intervals, Node, Term, Terms, Variable};

/// The variables from this one on count the turns of loops. Those below it are the axes of a position.
pub const FIRST_LOOP: Variable = 8;
pub const DEEPEST_LOOPS: usize = 6;

/// It is plain data, so any thread can run it.
#[derive(Clone)]
pub struct Rule {
    pub terms: Terms,
    /// How many numbers make a position.
    pub axes: usize,
    /// Whether the position exists.
    pub exists: Term,
    pub moves: Vec<Move>,
    /// What the script works out on the way. The moves are right only where none of these overflows.
    pub intermediates: Vec<(Vec<Loop>, Term)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// Outermost first. The one at index i counts in the variable `FIRST_LOOP + i`.
    pub loops: Vec<Loop>,
    /// Conditions that must all hold.
    pub guards: Vec<Term>,
    /// The parts of the option. `None` where the script stops with an error.
    pub parts: Option<Vec<Part>>,
}

/// It counts upwards in ones. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub first: Term,
    pub last: Term,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Position {
        /// Its id, once the rule is bound.
        ruleset: Term,
        axes: Vec<Term>,
    },
    /// A heap of Nim, which is no component at all if it is empty.
    Nimber(Term),
}

impl Move {
    /// Changes each of its terms.
    pub fn map(&self, mut change: impl FnMut(Term) -> Term) -> Move {
        let loops =
            self.loops.iter().map(|at| Loop { first: change(at.first), last: change(at.last) }).collect();
        let guards = self.guards.iter().map(|&guard| change(guard)).collect();
        let part = |part: &Part| match *part {
            Part::Position { ruleset, ref axes } => Part::Position {
                ruleset: change(ruleset),
                axes: axes.iter().map(|&axis| change(axis)).collect(),
            },
            Part::Nimber(size) => Part::Nimber(change(size)),
        };
        Move { loops, guards, parts: self.parts.as_ref().map(|parts| parts.iter().map(part).collect()) }
    }

    /// With each pair's first term replaced by its second.
    pub fn substituted(&self, terms: &mut Terms, pairs: impl IntoIterator<Item = (Term, Term)>) -> Move {
        let mut replaced = HashMap::from_iter(pairs);
        self.map(|term| terms.substitute(term, &mut replaced))
    }

    pub fn guarded(&self, guard: Term) -> Move {
        Move { guards: self.guards.iter().copied().chain([guard]).collect(), ..self.clone() }
    }
}

impl Intervals {
    /// Gives the variables of these loops their intervals.
    pub fn enter(&mut self, terms: &Terms, loops: &[Loop]) {
        for (variable, &Loop { first, last }) in (FIRST_LOOP..).zip(loops) {
            let (first, last) = (self.of(terms, first), self.of(terms, last));
            self.set(variable, Interval::new(first.least, last.greatest.max(first.least)));
        }
    }
}

impl Rule {
    /// The rule for one ruleset, given its constants and the data that they point into.
    pub fn bound(&self, constants: &[i64], data: Vec<i64>) -> Rule {
        let mut terms = Terms::clone(&self.terms);
        terms.data = data.into();
        let pair = |(index, &number)| (terms.intern(Node::Constant(index)), terms.number(number));
        let mut replaced: HashMap<Term, Term> = constants.iter().enumerate().map(pair).collect();
        let mut bind = |term| terms.substitute(term, &mut replaced);
        let moves = self.moves.iter().map(|written| written.map(&mut bind)).collect();
        let intermediates = self.intermediates.iter().map(|(loops, term)| {
            (
                loops.iter().map(|at| Loop { first: bind(at.first), last: bind(at.last) }).collect(),
                bind(*term),
            )
        });
        let intermediates = intermediates.collect();
        Rule { exists: bind(self.exists), axes: self.axes, moves, intermediates, terms }
    }

    /// Whether the script's arithmetic stays within an Int, while the axes stay within their intervals.
    pub fn never_overflows(&self, intervals: &mut Intervals) -> bool {
        let by_loops = self.intermediates.chunk_by(|a, b| a.0 == b.0);
        !self.terms.is_spoilt
            && by_loops.into_iter().all(|alike| {
                intervals.enter(&self.terms, &alike[0].0);
                alike.iter().all(|&(_, term)| intervals.of(&self.terms, term).is_bounded())
            })
    }

    /// Visits some turns of a move at the position that `at` holds: of a long loop, the first few, the last few and
    /// some between. Each that passes the guards comes with the number of turns that it stands for. Returns about how
    /// many turns there are in all.
    pub fn sample(
        &self,
        chosen: &Move,
        at: &mut Evaluator,
        visit: &mut impl FnMut(&mut Evaluator, f64),
    ) -> f64 {
        const MOST_TURNS: u32 = 256;
        self.sample_from(chosen, 0, at, 1.0, &mut { MOST_TURNS }, visit)
    }

    /// The moves that do not stop with an error.
    pub fn options(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|written| written.parts.is_some())
    }

    /// Visits each option of a move in order, until `is_last`. Every turn is taken from those that are `left`, and it
    /// stops when none are. Returns whether it got to the end.
    pub fn walk(
        &self,
        chosen: &Move,
        depth: usize,
        at: &mut Evaluator,
        left: &mut u64,
        is_last: &mut dyn FnMut(&mut Evaluator) -> bool,
    ) -> bool {
        let Some(&Loop { first, last }) = chosen.loops.get(depth) else {
            return !(chosen.guards.iter().all(|&guard| at.value(&self.terms, guard) != 0) && is_last(at));
        };
        (at.value(&self.terms, first)..=at.value(&self.terms, last)).all(|turn| {
            *left = left.saturating_sub(1);
            at.set(FIRST_LOOP + depth, turn);
            *left > 0 && self.walk(chosen, depth + 1, at, left, is_last)
        })
    }

    fn sample_from(
        &self,
        chosen: &Move,
        depth: usize,
        at: &mut Evaluator,
        weight: f64,
        left: &mut u32,
        visit: &mut impl FnMut(&mut Evaluator, f64),
    ) -> f64 {
        const ENDS: i64 = 4;
        const BETWEEN: i64 = 8;
        *left = left.saturating_sub(1);
        let Some(&Loop { first, last }) = chosen.loops.get(depth) else {
            if chosen.guards.iter().all(|&guard| at.value(&self.terms, guard) != 0) {
                visit(at, weight);
            }
            return weight;
        };
        let (mut turn, last) = (at.value(&self.terms, first), at.value(&self.terms, last).min(i64::MAX / 2));
        let (middle, gap, mut turns) = (turn.saturating_add(ENDS), last.saturating_sub(turn) / BETWEEN, 0.0);
        while turn <= last && *left > 0 {
            let step =
                if turn < middle { 1 } else { (gap | 1).min(last.saturating_sub(turn) - ENDS + 1).max(1) };
            at.set(FIRST_LOOP + depth, turn);
            turns += self.sample_from(chosen, depth + 1, at, weight * step as f64, left, visit);
            turn += step;
        }
        turns
    }
}

impl Terms {
    pub fn display(&self, term: Term) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(term, f))
    }

    fn write(&self, term: Term, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.node(term) {
            Node::Sum(number, ref summands) => {
                let mut items: Vec<String> = (summands.iter())
                    .map(|&(term, times)| match times {
                        1 => self.display(term).to_string(),
                        -1 => format!("-{}", self.display(term)),
                        _ => format!("{times} * {}", self.display(term)),
                    })
                    .collect();
                items.extend((number != 0 || items.is_empty()).then(|| number.to_string()));
                f.write_str(&items.join(" + ").replace("+ -", "- "))
            }
            Node::Variable(axis @ ..FIRST_LOOP) => write!(f, "x{axis}"),
            Node::Variable(variable) => write!(f, "k{}", variable - FIRST_LOOP),
            Node::Constant(index) => write!(f, "c{index}"),
            Node::Unary(op, a) => write!(f, "{op:?}({})", self.display(a)),
            Node::Binary(op, a, b) => write!(f, "{op:?}({}, {})", self.display(a), self.display(b)),
        }
    }
}

/// The axes are `x0`, `x1` and so on, the loops count in `k0` and on, and the constants are `c0` and on.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |&term: &Term| self.terms.display(term).to_string();
        writeln!(f, "exists if {}", show(&self.exists))?;
        for Move { loops, guards, parts } in &self.moves {
            let part = |part: &Part| match part {
                Part::Position { ruleset, axes } => {
                    format!("{}({})", show(ruleset), axes.iter().map(show).collect::<Vec<_>>().join(", "))
                }
                Part::Nimber(size) => format!("*({})", show(size)),
            };
            match parts {
                Some(parts) => write!(f, "move {}", parts.iter().map(part).collect::<Vec<_>>().join(" + "))?,
                None => f.write_str("fail")?,
            }
            for (depth, Loop { first, last }) in loops.iter().enumerate() {
                write!(f, " for k{depth} in {}..{}", show(first), show(last))?;
            }
            guards.iter().try_for_each(|guard| write!(f, " if {}", show(guard)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
