//! Learns an automaton from a table: two strings of digits lead to one state if they give the same results with every
//! ending of up to d digits. The depth d is raised until the automaton agrees with the whole table.

use hashbrown::HashMap;

use super::{Automaton, State};
use crate::base::error::Result;
use crate::base::limits;
use crate::proof::Numeration;

const MOST_STATES: usize = 200;
const CELL_WORK: u64 = 6;

/// The results at every tuple of `inputs` numbers below `side`, in lexicographic order.
pub struct Table {
    pub inputs: usize,
    pub side: usize,
    pub results: Vec<u8>,
}

/// The strings of digits that spell the tuples of a table. Each is named by the index of its cell.
struct Strings<'a> {
    table: &'a Table,
    radix: usize,
    /// For each number and digit, the number that has that digit appended, if that is how it is written.
    appended: Vec<Option<usize>>,
}

impl Table {
    /// The automata that agree with the table, smallest first.
    pub fn automata(&self, numeration: Numeration) -> Result<Vec<Automaton>> {
        let places: Vec<usize> =
            numeration.places((self.side as u64).into()).iter().map(|place| place.as_usize()).collect();
        let strings = Strings::new(self, numeration.radix(), &places);
        // A string that spells no tuple is one more cell, with the result 0.
        let mut classes: Vec<u32> = self.results.iter().map(|&result| result.into()).chain([0]).collect();
        let mut found: Vec<Automaton> = Vec::new();
        for &side in places[..places.len() - 1].iter().rev().skip(1) {
            classes = strings.refined(&classes, side)?;
            let Some(states) = strings.states(&classes, side) else { break };
            if found.last().is_none_or(|last| last.states != states) && strings.agrees(&states, 0, 0)? {
                found.push(Automaton::new(numeration, self.inputs, states));
            }
        }
        Ok(found)
    }
}

impl<'a> Strings<'a> {
    fn new(table: &'a Table, radix: usize, places: &[usize]) -> Strings<'a> {
        let mut appended = vec![None; table.side * radix];
        for n in 0..table.side {
            let (mut left, mut shortened) = (n, 0);
            for pair in places.windows(2).rev() {
                shortened += left / pair[1] * pair[0];
                left %= pair[1];
            }
            appended[shortened * radix + left] = Some(n);
        }
        Strings { table, radix, appended }
    }

    fn misspelt(&self) -> usize {
        self.table.results.len()
    }

    fn numbers(&self, cell: usize) -> impl Iterator<Item = usize> {
        let side = self.table.side;
        (0..self.table.inputs as u32).rev().map(move |input| cell / side.pow(input) % side)
    }

    /// The strings with one more tuple of digits.
    fn children(&self, cell: usize) -> Vec<usize> {
        let mut children = vec![Some(0).filter(|_| cell != self.misspelt())];
        for n in self.numbers(cell) {
            let longer = &self.appended[n * self.radix..][..self.radix];
            let each = children
                .iter()
                .flat_map(|&child| longer.iter().map(move |&n| Some(child? * self.table.side + n?)));
            children = each.collect();
        }
        children.into_iter().map(|child| child.unwrap_or(self.misspelt())).collect()
    }

    fn result(&self, cell: usize) -> u8 {
        self.table.results.get(cell).copied().unwrap_or(0)
    }

    /// The classes for endings that are one digit longer, of the tuples below `side`.
    fn refined(&self, classes: &[u32], side: usize) -> Result<Vec<u32>> {
        let (mut refined, mut names) = (vec![0; classes.len()], HashMap::new());
        let cells = (0..self.table.inputs).fold(vec![0], |cells: Vec<usize>, _| {
            cells.iter().flat_map(|cell| (0..side).map(move |n| cell * self.table.side + n)).collect()
        });
        for cell in cells.into_iter().chain([self.misspelt()]) {
            let signature: Vec<u32> = self.children(cell).into_iter().map(|child| classes[child]).collect();
            limits::spend(CELL_WORK * (4 + signature.len() as u64))?;
            let fresh = names.len() as u32;
            refined[cell] = *names.entry((self.result(cell), signature)).or_insert(fresh);
        }
        Ok(refined)
    }

    /// One for each class that is reached. `None` if some is first reached too near the edge of the table.
    fn states(&self, classes: &[u32], side: usize) -> Option<Vec<State>> {
        let (mut cells, mut states) = (vec![0], Vec::new());
        while let Some(&cell) = cells.get(states.len()).filter(|_| states.len() <= MOST_STATES) {
            let mut state_of = |child: usize| {
                let state =
                    cells.iter().position(|&cell| classes[cell] == classes[child]).unwrap_or(cells.len());
                cells.extend((state == cells.len()).then_some(child));
                (child == self.misspelt() || self.numbers(child).all(|n| n < side)).then_some(state)
            };
            let next = self.children(cell).into_iter().map(&mut state_of).collect::<Option<_>>()?;
            states.push(State { result: self.result(cell).into(), next });
        }
        (states.len() <= MOST_STATES).then_some(states)
    }

    /// Whether the automaton, in this state after this string, gives the table's result for every ending.
    fn agrees(&self, states: &[State], state: usize, cell: usize) -> Result<bool> {
        limits::spend(4 * CELL_WORK)?;
        let mut agrees = states[state].result == i64::from(self.result(cell));
        for (child, &next) in self.children(cell).into_iter().zip(&states[state].next) {
            agrees =
                agrees && (child == cell || child == self.misspelt() || self.agrees(states, next, child)?);
        }
        Ok(agrees)
    }
}
