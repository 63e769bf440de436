//! Arithmetic and comparisons on integers that depend on the position.

use crate::base::{arithmetic, limits};
use std::rc::Rc;

use hashbrown::HashMap;

use super::bdd::{self, Level};
use super::form::product;
use super::threshold::Threshold;
use super::track::Layout;
use super::{Bdd, Big, Column, Columns, Form, Int, Track};
use crate::proof::Numeration;
use crate::proof::halt::{Flow, Halt};
use crate::proof::numeration::convergent;

/// A number with at most this many values may be taken one value at a time.
const FEW_VALUES: usize = 130;
/// A division is split into at most this many cases by its quotient, or else by its remainder.
const MOST_QUOTIENTS: i128 = 16;
const MOST_RESIDUES: i128 = 256;
/// Above this, a modulus is better served by a numeration of its own.
const SMALL_MODULUS: i128 = 16;
const GREATEST_RADICAND: i128 = 1 << 20;
/// The work of handling one term of a form.
const TERM_WORK: u64 = 8;

type Terms = Rc<[(Level, Big)]>;

pub struct Space {
    pub layout: Layout,
    /// The points that reach the code which is being read. It also ties each derived track to what it stands for.
    pub path: Bdd,
    /// The columns from this on are unused.
    pub free: Column,
    /// Whether to stop as soon as another numeration looks better.
    pub may_switch: bool,
    thresholds: HashMap<Terms, Threshold>,
}

impl Space {
    /// For Ints of `width` bits.
    pub fn new(numeration: Numeration, width: u32, is_high_first: bool) -> Flow<Space> {
        let layout = Layout::new(numeration, width, is_high_first)?;
        Ok(Space { layout, path: Bdd::ALL, free: 0, may_switch: false, thresholds: HashMap::new() })
    }

    pub fn prefer(&self, numeration: Numeration) -> Flow<()> {
        if self.may_switch && numeration != self.layout.numeration {
            Err(Halt::Wants(numeration))
        } else {
            Ok(())
        }
    }

    pub fn int(&self, track: Track) -> Int {
        self.layout.form(track).into()
    }

    pub fn columns_from(first: Column) -> Columns {
        Columns::MAX.unbounded_shl(first as u32)
    }

    pub fn new_column(&mut self) -> Flow<Column> {
        self.free += 1;
        if self.free > bdd::COLUMNS {
            Err(Halt::unreadable("too many numbers at once"))
        } else {
            Ok(self.free - 1)
        }
    }

    /// A derived track: one that the path makes equal to `n`.
    pub fn hold(&mut self, n: &Int) -> Flow<Track> {
        let column = self.new_column()?;
        let track = if n.bounds().0 >= 0 { Track::Natural(column) } else { Track::Signed(column) };
        let spelling = self.spelling(track, n)?;
        self.path &= spelling;
        Ok(track)
    }

    /// The track that `n` is, or else a new one that holds it. `n` is not negative.
    pub fn track_of(&mut self, n: &Int) -> Flow<Track> {
        let column = n.columns().trailing_zeros() as Column % bdd::COLUMNS;
        match [Track::Natural(column), Track::Signed(column)].into_iter().any(|track| self.int(track) == *n) {
            true => Ok(Track::Natural(column)),
            false => Ok(Track::Natural(self.hold(n)?.column())),
        }
    }

    /// Where the track spells `n`, which must fit in it all along the path.
    pub fn spelling(&mut self, track: Track, n: &Int) -> Flow<Bdd> {
        self.require_room(track, n)?;
        Ok(self.equal(&self.int(track), n)? & self.layout.valid(track))
    }

    pub fn require_room(&mut self, track: Track, n: &Int) -> Flow<()> {
        let (least, greatest) = self.layout.range(track);
        let fits = self.between(n, least, greatest)?;
        if self.path.meets(!fits) {
            Err(Halt::unreadable("a number far beyond the range of an Int"))
        } else {
            Ok(())
        }
    }

    /// The pairs of cases that the path reaches.
    fn pairs(&self, a: &Int, b: &Int) -> Flow<Vec<(Bdd, Form, Form)>> {
        let mut pairs = Vec::new();
        for (first, x) in a.cases() {
            for (second, y) in b.cases() {
                limits::spend(TERM_WORK * (4 + x.terms.len() + y.terms.len()) as u64)?;
                let guard = *first & *second;
                if guard == Bdd::ALL || self.path.meets(guard) {
                    pairs.push((guard, x.clone(), y.clone()));
                }
            }
        }
        Ok(pairs)
    }

    pub fn add(&mut self, a: &Int, b: &Int) -> Flow<Int> {
        let divisor =
            |n: &Int| n.cases().iter().filter(|case| !case.1.is_exact).map(|case| case.1.divisor).max();
        match (divisor(a), divisor(b)) {
            (Some(first), Some(second)) => {
                let (easier, other) = if first <= second { (a, b) } else { (b, a) };
                let easier = self.exact(easier)?;
                self.add(&easier, other)
            }
            _ => {
                let sums = self.pairs(a, b)?.into_iter().map(|(guard, x, y)| Ok((guard, x.plus(&y)?)));
                Ok(Int::from_cases(sums.collect::<Flow<Vec<_>>>()?))
            }
        }
    }

    pub fn subtract(&mut self, a: &Int, b: &Int) -> Flow<Int> {
        self.add(a, &b.negated())
    }

    pub fn scale(&mut self, n: &Int, factor: Big) -> Flow<Int> {
        each_form(&self.exact(n)?, |form| form.times(factor))
    }

    /// Rounded down. The divisor is not 0.
    pub fn divide(&mut self, n: &Int, divisor: Big) -> Flow<Int> {
        each_form(&if divisor < 0 { n.negated() } else { n.clone() }, |form| form.divided(divisor.abs()))
    }

    pub fn remainder(&mut self, n: &Int, divisor: Big) -> Flow<Int> {
        let mut cases = Vec::new();
        for (guard, form) in self.exact(n)?.cases() {
            let quotient = self.divide(&form.clone().into(), divisor)?;
            for (inner, quotient) in self.exact_form(*guard, &quotient.cases()[0].1)? {
                cases.push((inner, form.plus(&quotient.times(-divisor)?)?));
            }
        }
        Ok(Int::from_cases(cases))
    }

    /// The base to a power that is not negative.
    pub fn power(base: Big, exponent: Big) -> Flow<Big> {
        let turns = if base.abs() <= 1 { exponent.min(exponent % 2 + 2) } else { exponent };
        (0..turns.min(Big::new(1000)).as_u32()).try_fold(Big::ONE, |power, _| product(power, base))
    }

    /// `n` times the square root of `k`, rounded down. `k` is not negative.
    pub fn times_root(&mut self, n: &Int, k: Big) -> Flow<Int> {
        if let Some((n, k)) = n.as_constant().and_then(|n| Some((n.try_into().ok()?, k.try_into().ok()?)))
            && let Some(fixed) = arithmetic::mul_sqrt(n, k)
        {
            return Ok(Int::of(fixed));
        }
        if k > GREATEST_RADICAND {
            return Err(Halt::unreadable("the square root of a large number"));
        }
        let k = k.as_u64();
        if k.isqrt().pow(2) == k {
            return self.scale(n, k.isqrt().into());
        }
        self.prefer(Numeration::for_root(k))?;
        let (least, greatest) = n.bounds();
        let (numerator, denominator) = convergent(k, greatest.max(-least));
        let scaled = self.scale(n, numerator)?;
        self.divide(&scaled, denominator)
    }

    /// The same number, in forms that round nothing.
    pub fn exact(&mut self, n: &Int) -> Flow<Int> {
        if n.cases().iter().all(|case| case.1.is_exact) {
            return Ok(n.clone());
        }
        let cases = n.cases().iter().map(|(guard, form)| self.exact_form(*guard, form));
        Ok(Int::from_cases(cases.collect::<Flow<Vec<_>>>()?.concat()))
    }

    fn exact_form(&mut self, guard: Bdd, form: &Form) -> Flow<Vec<(Bdd, Form)>> {
        if form.is_exact {
            return Ok(vec![(guard, form.clone())]);
        }
        let (whole, rest) = form.parts();
        let (least, greatest) = rest.bounds();
        let mut cases = Vec::new();
        if greatest - least < form.divisor.min(Big::new(MOST_QUOTIENTS)) {
            for quotient in (0..=(greatest - least).as_i128()).map(|step| least + step) {
                let is_it = self.form_between(&rest, quotient, quotient)?;
                cases.push((is_it, Form { constant: quotient, ..whole.clone() }));
            }
        } else {
            let odd_part = form.divisor >> form.divisor.trailing_zeros();
            if let Some(modulus) = u64::try_from(form.divisor).ok().filter(|_| odd_part > SMALL_MODULUS) {
                self.prefer(Numeration::for_modulus(modulus))?;
            }
            if form.divisor > MOST_RESIDUES {
                let track = self.hold(&Int::choose(guard, &form.clone().into(), &Int::of(0)))?;
                return Ok(vec![(guard, self.layout.form(track))]);
            }
            for (is_it, left) in rest.residues().into_iter().zip(0i128..) {
                cases.push((is_it, Form { constant: form.constant - left, is_exact: true, ..form.clone() }));
            }
        }
        let cases = cases.into_iter().map(|(is_it, form)| (is_it & guard, form));
        Ok(cases.filter(|case| self.path.meets(case.0)).collect())
    }

    pub fn equal(&mut self, a: &Int, b: &Int) -> Flow<Bdd> {
        let difference = self.subtract(a, b)?;
        self.between(&difference, Big::ZERO, Big::ZERO)
    }

    pub fn at_most(&mut self, a: &Int, b: &Int) -> Flow<Bdd> {
        let difference = self.subtract(a, b)?;
        self.between(&difference, difference.bounds().0, Big::ZERO)
    }

    pub fn less(&mut self, a: &Int, b: &Int) -> Flow<Bdd> {
        Ok(!self.at_most(b, a)?)
    }

    pub fn abs(&mut self, n: &Int) -> Flow<Int> {
        let is_negative = self.less(n, &Int::of(0))?;
        Ok(if self.path.meets(is_negative) { Int::choose(is_negative, &n.negated(), n) } else { n.clone() })
    }

    pub fn between(&mut self, n: &Int, least: Big, greatest: Big) -> Flow<Bdd> {
        let cases =
            n.cases().iter().map(|(guard, form)| Ok(*guard & self.form_between(form, least, greatest)?));
        Ok(Bdd::any(cases.collect::<Flow<Vec<_>>>()?))
    }

    fn form_between(&mut self, form: &Form, least: Big, greatest: Big) -> Flow<Bdd> {
        let Some(&(_, first)) = form.terms.first() else {
            return Ok(Bdd::of((least..=greatest).contains(&form.constant)));
        };
        // A sum and its negation share their diagrams.
        if first < 0 {
            return self.form_between(&form.negated(), -greatest, -least);
        }
        limits::spend(TERM_WORK * form.terms.len() as u64)?;
        let bound = |n: Big| Flow::Ok(product(n, form.divisor)? - 1 - form.constant);
        let threshold =
            self.thresholds.entry(form.terms.clone()).or_insert_with(|| Threshold::new(form.terms.to_vec()));
        Ok(threshold.at_most(bound(greatest + 1)?)? & !threshold.at_most(bound(least)?)?)
    }

    /// Each value that `n` takes on the path, and where, if they are few.
    pub fn few_values(&mut self, n: &Int) -> Flow<Option<Vec<(Bdd, Big)>>> {
        self.values(n, FEW_VALUES.max(n.cases().len()))
    }

    pub fn values(&mut self, n: &Int, most: usize) -> Flow<Option<Vec<(Bdd, Big)>>> {
        let mut cases = Vec::new();
        for (guard, form) in n.cases() {
            if form.terms.is_empty() {
                cases.extend(self.path.meets(*guard).then(|| (*guard, form.clone())));
                continue;
            }
            let mut left = self.path & *guard;
            while !left.is_empty() {
                if cases.len() >= most {
                    return Ok(None);
                }
                let value = form.at(&left.first_member());
                let is_it = self.form_between(form, value, value)?;
                cases.push((*guard & is_it, Form::of(value)));
                left &= !is_it;
            }
        }
        let values = Int::from_cases(cases);
        bdd::check()?;
        Ok(Some(values.cases().iter().map(|(guard, form)| (*guard, form.constant)).collect()))
    }

    /// The least value of `n` in a set that is not empty, and the part of the set that has it.
    pub fn minimise(&mut self, n: &Int, set: Bdd) -> Flow<(Big, Bdd)> {
        let (mut least, mut greatest) = n.bounds();
        while least < greatest {
            let middle = (least + greatest) >> 1u32;
            if self.between(n, least, middle)?.meets(set) { greatest = middle } else { least = middle + 1 }
        }
        Ok((least, set & self.between(n, least, least)?))
    }
}

fn each_form(n: &Int, change: impl Fn(&Form) -> Flow<Form>) -> Flow<Int> {
    let cases = n.cases().iter().map(|(guard, form)| Ok((*guard, change(form)?)));
    Ok(Int::from_cases(cases.collect::<Flow<Vec<_>>>()?))
}
