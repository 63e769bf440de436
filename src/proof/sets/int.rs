//! An integer that depends on the position: a linear form in each of some cases.

use std::rc::Rc;

use hashbrown::HashMap;

use super::{Bdd, Big, Columns, Form};

/// On the [path](super::Space::path) where it was made, exactly one guard holds at each point.
#[derive(Clone, Debug, PartialEq)]
pub struct Int(Rc<[(Bdd, Form)]>);

impl Int {
    pub fn of(n: impl Into<Big>) -> Int {
        Form::of(n).into()
    }

    /// Joins the cases that have the same form.
    pub fn from_cases(cases: impl IntoIterator<Item = (Bdd, Form)>) -> Int {
        let (mut joined, mut places) = (Vec::<(Bdd, Form)>::new(), HashMap::new());
        for (guard, form) in cases.into_iter().filter(|case| !case.0.is_empty()) {
            let place = *places.entry(form.clone()).or_insert(joined.len());
            match joined.get_mut(place) {
                Some(case) => case.0 |= guard,
                None => joined.push((guard, form)),
            }
        }
        if joined.len() > 1 {
            Int(joined.into())
        } else {
            joined.pop().map_or(Form::of(0), |case| case.1).into()
        }
    }

    /// 1 where the condition holds, and 0 elsewhere.
    pub fn indicator(condition: Bdd) -> Int {
        Int::choose(condition, &Int::of(1), &Int::of(0))
    }

    pub fn choose(condition: Bdd, then: &Int, otherwise: &Int) -> Int {
        Int::from_cases(then.under(condition).chain(otherwise.under(!condition)))
    }

    pub fn cases(&self) -> &[(Bdd, Form)] {
        &self.0
    }

    pub fn under(&self, condition: Bdd) -> impl Iterator<Item = (Bdd, Form)> {
        self.0.iter().map(move |(guard, form)| (*guard & condition, form.clone()))
    }

    pub fn as_constant(&self) -> Option<Big> {
        if let [(_, form)] = self.cases() { form.as_constant() } else { None }
    }

    /// The columns that its forms read, which leaves out those of its guards.
    pub fn columns(&self) -> Columns {
        self.0.iter().fold(0, |columns, case| columns | case.1.columns())
    }

    pub fn bounds(&self) -> (Big, Big) {
        let each = self.0.iter().map(|case| case.1.bounds());
        each.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).expect("there is a case")
    }

    pub fn negated(&self) -> Int {
        Int(self.0.iter().map(|(guard, form)| (*guard, form.negated())).collect())
    }
}

impl From<Form> for Int {
    fn from(form: Form) -> Int {
        Int(Rc::new([(Bdd::ALL, form)]))
    }
}
