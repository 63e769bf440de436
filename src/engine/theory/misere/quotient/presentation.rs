//! A quotient as it is published: generators, relations, and a word for each element.

use super::monoid::{Element, Monoid};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::theory::misere::letter;

/// The generators in a product, ascending, with repeats.
type Word = Vec<usize>;

pub struct Presentation {
    pub generators: Vec<String>,
    /// Each word that is not the least of its element, though all its divisors are, and that least word.
    pub relations: Vec<(String, String)>,
    /// The least word of each element, least first.
    pub words: Vec<(Element, String)>,
}

impl Presentation {
    /// `heaps` must generate the monoid. The earliest that are needed become its generators.
    pub fn new(monoid: &Monoid, heaps: &[Element]) -> Result<Presentation> {
        let generators = fewest_generators(monoid, heaps)?;
        let element =
            |word: &[usize]| word.iter().fold(0, |product, &at| monoid.times(product, generators[at]));
        let mut least: Vec<Option<Word>> = vec![None; monoid.order()];
        let (mut words, mut relations) = (Vec::new(), Vec::new());
        // By length and then alphabetically, which is an order that multiplying keeps.
        let mut queue = std::collections::VecDeque::from([Word::new()]);
        while let Some(word) = queue.pop_front() {
            limits::spend(16 * (word.len() * word.len()) as u64)?;
            let mut divisors = (0..word.len()).map(|at| [&word[..at], &word[at + 1..]].concat());
            if !divisors.all(|divisor| least[usize::from(element(&divisor))].as_ref() == Some(&divisor)) {
                continue;
            }
            match &mut least[usize::from(element(&word))] {
                Some(equal) => relations.push((text(&word), text(equal))),
                unseen => {
                    let next = word.last().copied().unwrap_or(0)..generators.len();
                    queue.extend(next.map(|generator| [&word[..], &[generator]].concat()));
                    words.push((element(&word), text(&word)));
                    *unseen = Some(word);
                }
            }
        }
        Ok(Presentation { generators: (0..generators.len()).map(letter).collect(), relations, words })
    }
}

fn fewest_generators(monoid: &Monoid, heaps: &[Element]) -> Result<Vec<Element>> {
    let mut generators = Vec::new();
    let mut reached = generated(monoid, &[])?;
    for &heap in heaps {
        if !reached[usize::from(heap)] {
            generators.push(heap);
            reached = generated(monoid, &generators)?;
        }
    }
    for index in (0..generators.len()).rev() {
        let others = [&generators[..index], &generators[index + 1..]].concat();
        if generated(monoid, &others)?[usize::from(generators[index])] {
            generators = others;
        }
    }
    Ok(generators)
}

fn generated(monoid: &Monoid, generators: &[Element]) -> Result<Vec<bool>> {
    limits::spend(4 * (monoid.order() * generators.len()) as u64)?;
    let (mut reached, mut open) = (vec![false; monoid.order()], vec![0]);
    while let Some(x) = open.pop() {
        if !std::mem::replace(&mut reached[usize::from(x)], true) {
            open.extend(generators.iter().map(|&generator| monoid.times(x, generator)));
        }
    }
    Ok(reached)
}

/// As in `ab^2`.
fn text(word: &[usize]) -> String {
    let power = |run: &[usize]| {
        if run.len() == 1 { letter(run[0]) } else { format!("{}^{}", letter(run[0]), run.len()) }
    };
    if word.is_empty() { "1".into() } else { word.chunk_by(usize::eq).map(power).collect() }
}
