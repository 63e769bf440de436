//! Sums of games: components in the order written, with repeats held as counts.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::Component;
use crate::base::error::{Error, Result};
use crate::base::limits;

#[derive(Clone, Default)]
pub struct Sum {
    terms: SmallVec<[Term; 1]>,
}

#[derive(Clone)]
struct Term {
    unit: Unit,
    /// The number of components in this term and those before it.
    end: u64,
}

#[derive(Clone)]
enum Unit {
    One(Component),
    /// Several components, repeated at least twice.
    Group(Rc<Sum>),
}

/// The copies of a component that one term of a sum stands for.
#[derive(Clone, Copy)]
pub struct Copies<'a> {
    pub component: &'a Component,
    pub count: u64,
    /// The index of the first copy.
    pub index: u64,
}

impl Unit {
    fn len(&self) -> u64 {
        match self {
            Unit::One(_) => 1,
            Unit::Group(group) => group.len(),
        }
    }
}

impl Sum {
    /// The number of components, each repeat counted. At most the greatest Int.
    #[inline]
    pub fn len(&self) -> u64 {
        self.terms.last().map_or(0, |term| term.end)
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The component, if there is exactly one.
    #[inline]
    pub fn single(&self) -> Option<&Component> {
        match self.terms.as_slice() {
            [Term { unit: Unit::One(component), end: 1 }] => Some(component),
            _ => None,
        }
    }

    /// Adds `count` copies of a component.
    #[inline]
    pub fn push(&mut self, component: Component, count: u64) -> Result<()> {
        self.push_unit(Unit::One(component), count)
    }

    #[inline]
    fn push_unit(&mut self, unit: Unit, count: u64) -> Result<()> {
        let end = unit.len().checked_mul(count).and_then(|added| added.checked_add(self.len()));
        let end = end.filter(|&end| end <= i64::MAX as u64).ok_or_else(too_many_components)?;
        match unit {
            _ if count == 0 => {}
            Unit::Group(group) if count == 1 => self.add(&group, 1)?,
            unit => self.terms.push(Term { unit, end }),
        }
        limits::spend(4)
    }

    /// Adds `other`, written `count` times.
    pub fn add(&mut self, other: &Sum, count: u64) -> Result<()> {
        if count > 1 && other.terms.len() > 1 {
            return self.push_unit(Unit::Group(Rc::new(other.clone())), count);
        }
        other.units().try_for_each(|(unit, repeats, _)| {
            self.push_unit(unit.clone(), repeats.checked_mul(count).ok_or_else(too_many_components)?)
        })
    }

    /// Each term's unit, how often it repeats, and the index at which it starts.
    #[inline]
    fn units(&self) -> impl Iterator<Item = (&Unit, u64, u64)> {
        let mut end = 0;
        self.terms.iter().map(move |term| {
            let start = std::mem::replace(&mut end, term.end);
            let repeats = match &term.unit {
                Unit::One(_) => end - start,
                Unit::Group(group) => (end - start) / group.len(),
            };
            (&term.unit, repeats, start)
        })
    }

    /// Each component as it is written, with the number of times that it counts.
    pub fn copies(&self) -> impl Iterator<Item = Copies<'_>> {
        let mut open: SmallVec<[_; 2]> = smallvec::smallvec![(self.units(), 1, 0)];
        std::iter::from_fn(move || {
            loop {
                let (units, times, offset) = open.last_mut()?;
                let Some((unit, repeats, start)) = units.next() else {
                    open.pop();
                    continue;
                };
                let (count, index) = (*times * repeats, *offset + start);
                match unit {
                    Unit::One(component) => return Some(Copies { component, count, index }),
                    Unit::Group(group) => open.push((group.units(), count, index)),
                }
            }
        })
    }

    /// Every component in order, repeats included: there may be 10^18.
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        (0..self.len()).map(|index| self.locate(index, 0, &mut |_, _| {}))
    }

    /// Visits each copy of the components that are `wanted`, with its index. Repeats of others cost nothing.
    pub fn visit_components(
        &self,
        wanted: &dyn Fn(&Component) -> bool,
        visit: &mut dyn FnMut(u64, &Component),
    ) {
        for (unit, repeats, start) in self.units() {
            match unit {
                Unit::One(component) if wanted(component) => {
                    (start..start + repeats).for_each(|at| visit(at, component))
                }
                Unit::Group(group) if group.copies().any(|copies| wanted(copies.component)) => {
                    for start in (0..repeats).map(|repeat| start + repeat * group.len()) {
                        group.visit_components(wanted, &mut |index, component| {
                            visit(start + index, component)
                        });
                    }
                }
                Unit::One(_) | Unit::Group(_) => {}
            }
        }
    }

    /// The component at `index`. Reports the extent and period of each repeat that it lies in.
    fn locate(&self, index: u64, offset: u64, repeat: &mut impl FnMut(Range<u64>, u64)) -> &Component {
        let at = self.terms.partition_point(|term| term.end <= index);
        let start = at.checked_sub(1).map_or(0, |before| self.terms[before].end);
        let Term { unit, end } = &self.terms[at];
        repeat(offset + start..offset + end, unit.len());
        match unit {
            Unit::One(component) => component,
            Unit::Group(group) => {
                let within = (index - start) % group.len();
                group.locate(within, offset + index - within, repeat)
            }
        }
    }

    /// This sum with `to` in place of the component at `index`.
    pub fn replaced(&self, index: u64, to: &Sum) -> Result<Sum> {
        let mut result = Sum::default();
        for (unit, repeats, start) in self.units() {
            let Some(within) = index.checked_sub(start).filter(|&within| within < repeats * unit.len())
            else {
                result.push_unit(unit.clone(), repeats)?;
                continue;
            };
            let before = within / unit.len();
            result.push_unit(unit.clone(), before)?;
            match unit {
                Unit::One(_) => result.add(to, 1)?,
                Unit::Group(group) => result.add(&group.replaced(within % group.len(), to)?, 1)?,
            }
            result.push_unit(unit.clone(), repeats - before - 1)?;
        }
        Ok(result)
    }
}

pub fn too_many_components() -> Error {
    Error::new("this sum has more components than an Int can count")
}

impl From<Component> for Sum {
    #[inline]
    fn from(component: Component) -> Sum {
        Sum { terms: SmallVec::from_buf([Term { unit: Unit::One(component), end: 1 }]) }
    }
}

impl Sum {
    /// An order that looks at no arguments, so it is quick however deeply games are nested. It is not for users.
    pub fn cmp_packed(&self, other: &Sum) -> Ordering {
        self.cmp_by(other, |a, b| (a.ruleset.id, &a.key).cmp(&(b.ruleset.id, &b.key)))
    }

    fn cmp_by(&self, other: &Sum, order: fn(&Component, &Component) -> Ordering) -> Ordering {
        let mut index = 0;
        while index < self.len().min(other.len()) {
            let (mut ours, mut theirs) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
            let left = self.locate(index, 0, &mut |extent, period| ours.push((extent, period)));
            let right = other.locate(index, 0, &mut |extent, period| theirs.push((extent, period)));
            limits::compared(4 + left.key.len() as u64);
            if left != right {
                return order(left, right);
            }
            index += 1;
            // Fine and Wilf: repeats that agree for the sum of their periods agree while both last.
            for (a, p) in &ours {
                for (b, q) in &theirs {
                    if index - a.start.max(b.start) >= p + q {
                        index = index.max(a.end.min(b.end));
                    }
                }
            }
        }
        self.len().cmp(&other.len())
    }
}

/// As the lists of their components.
impl Ord for Sum {
    fn cmp(&self, other: &Sum) -> Ordering {
        self.cmp_by(other, Component::cmp)
    }
}

impl PartialOrd for Sum {
    fn partial_cmp(&self, other: &Sum) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Sum {
    fn eq(&self, other: &Sum) -> bool {
        self.len() == other.len() && self.cmp_packed(other).is_eq()
    }
}

impl Eq for Sum {}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("*0");
        }
        for (unit, repeats, start) in self.units() {
            f.write_str(if start == 0 { "" } else { " + " })?;
            match unit {
                Unit::One(component) if repeats == 1 => write!(f, "{component}")?,
                Unit::One(component) => write!(f, "{repeats} * {component}")?,
                Unit::Group(group) => write!(f, "{repeats} * ({group})")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
