//! Linear inequalities over variables, by the interval method of Abío, Nieuwenhuis, Oliveras, Rodríguez-Carbonell
//! and Mayer-Eichberger (2012). It serves every numeration, so there are no adders.

use std::collections::BTreeMap;

use super::Big;
use super::bdd::{self, Bdd, Level};
use crate::base::error::Result;
use crate::base::limits;

/// A diagram, and all the bounds that give it.
#[derive(Clone, Copy)]
struct Piece {
    least: Big,
    greatest: Big,
    set: Bdd,
}

/// The sets on which one weighted sum of variables is at most some bound.
pub struct Threshold {
    terms: Vec<(Level, Big)>,
    /// For the terms from each on, the range of their sum, and their pieces by the least bound.
    tails: Vec<(Big, Big, BTreeMap<Big, Piece>)>,
}

impl Threshold {
    pub fn new(mut terms: Vec<(Level, Big)>) -> Threshold {
        terms.sort_unstable();
        let mut tails = vec![(Big::ZERO, Big::ZERO, BTreeMap::new()); terms.len() + 1];
        for (index, &(_, weight)) in terms.iter().enumerate().rev() {
            tails[index].0 = tails[index + 1].0 + weight.min(Big::ZERO);
            tails[index].1 = tails[index + 1].1 + weight.max(Big::ZERO);
        }
        Threshold { terms, tails }
    }

    pub fn at_most(&mut self, bound: Big) -> Result<Bdd> {
        Ok(self.piece(0, bound)?.set)
    }

    fn piece(&mut self, index: usize, bound: Big) -> Result<Piece> {
        let far = Big::MAX >> 2u32;
        let (least, greatest, pieces) = &self.tails[index];
        if bound < *least {
            return Ok(Piece { least: -far, greatest: least - 1, set: Bdd::NONE });
        }
        if bound >= *greatest {
            return Ok(Piece { least: *greatest, greatest: far, set: Bdd::ALL });
        }
        if let Some((_, piece)) =
            pieces.range(..=bound).next_back().filter(|(_, piece)| bound <= piece.greatest)
        {
            return Ok(*piece);
        }
        limits::spend(3 * bdd::STEP_WORK)?;
        let (level, weight) = self.terms[index];
        let (low, high) = (self.piece(index + 1, bound)?, self.piece(index + 1, bound - weight)?);
        let piece = Piece {
            least: low.least.max(high.least + weight),
            greatest: low.greatest.min(high.greatest + weight),
            set: Bdd::test(level, high.set, low.set),
        };
        self.tails[index].2.insert(piece.least, piece);
        Ok(piece)
    }
}
