//! Ways to choose items and to split a number. Each is made only when its loop reaches it.

use smallvec::SmallVec;

use super::{Builtin, Group, at_least};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::Type;
use crate::runtime::cursor::{Cursor, Sequence};
use crate::runtime::{Boxed, List, ValueRef, native};

pub const GROUP: Group = Group {
    title: "Choices",
    functions: &[
        Builtin::lazy("combinations(xs: [T], k) -> [[T]]", native!(combinations(xs, k)))
            .doc("Each way to choose k of the items, keeping their order.")
            .example("combinations(1..3, 2)", "[[1, 2], [1, 3], [2, 3]]"),
        Builtin::lazy("multisets(xs: [T], k) -> [[T]]", native!(multisets(xs, k)))
            .doc("Each way to choose k of the items when an item may be chosen again.")
            .example("multisets([1, 2], 2)", "[[1, 1], [1, 2], [2, 2]]"),
        Builtin::lazy("subsets(xs: [T]) -> [[T]]", native!(subsets(xs)))
            .doc("Each way to choose any number of the items, shortest first.")
            .example("subsets([1, 2])", "[[], [1], [2], [1, 2]]"),
        Builtin::lazy("choices(lists: [[T]]) -> [[T]]", native!(choices(lists)))
            .doc("Each way to choose one item from every list: the Cartesian product.")
            .example("choices([0..1, 5..6])", "[[0, 5], [0, 6], [1, 5], [1, 6]]"),
        Builtin::lazy("partitions(n) -> [[Int]]", native!(partitions(n)))
            .doc("Each way to write n as a sum of positive parts, in ascending order.")
            .example("partitions(3)", "[[1, 1, 1], [1, 2], [3]]"),
        Builtin::lazy("partitions(n, k) -> [[Int]]", native!(partitions_into(n, k)))
            .doc("Each way to write n as a sum of k positive parts, in ascending order.")
            .example("partitions(6, 2)", "[[1, 5], [2, 4], [3, 3]]"),
    ],
};

/// Indices of chosen items, or the parts of a number.
type Numbers = SmallVec<[usize; 8]>;

/// Lists of numbers in lexicographic order, and what each stands for.
struct Enumeration<Step, Show> {
    /// `None` once there are no more.
    numbers: Option<Numbers>,
    begun: bool,
    /// Moves to the next list; false if there is none.
    step: Step,
    show: Show,
}

impl<Step: Fn(&mut Numbers) -> bool, Show: Fn(&[usize]) -> Result<List>> Sequence
    for Enumeration<Step, Show>
{
    fn advance(&mut self) -> Result<bool> {
        let Some(numbers) = &mut self.numbers else { return Ok(false) };
        limits::spend(4)?;
        if std::mem::replace(&mut self.begun, true) && !(self.step)(numbers) {
            self.numbers = None;
        }
        Ok(self.numbers.is_some())
    }

    fn current(&self) -> Result<List> {
        (self.show)(self.numbers.as_deref().unwrap_or_default())
    }
}

/// `first` is `None` if there are no lists at all.
fn enumerate(
    first: Option<impl ExactSizeIterator<Item = usize>>,
    step: impl Fn(&mut Numbers) -> bool + 'static,
    show: impl Fn(&[usize]) -> Result<List> + 'static,
) -> Result<Boxed<Cursor>> {
    let listed =
        first.map(|first| limits::reserve(first.len().saturating_mul(16) as u64).map(|()| first.collect()));
    Cursor::over(Enumeration { numbers: listed.transpose()?, begun: false, step, show })
}

fn combinations(xs: &List, k: i64) -> Result<Boxed<Cursor>> {
    let (len, k) = (xs.len(), at_least(0, k, "the number of items to choose")? as usize);
    enumerate((k <= len).then_some(0..k), move |indices| next_selection(indices, len, 1), picker(xs))
}

fn multisets(xs: &List, k: i64) -> Result<Boxed<Cursor>> {
    let (len, k) = (xs.len(), at_least(0, k, "the number of items to choose")? as usize);
    let first = (len > 0 || k == 0).then(|| std::iter::repeat_n(0, k));
    enumerate(first, move |indices| next_selection(indices, len, 0), picker(xs))
}

fn subsets(xs: &List) -> Result<Boxed<Cursor>> {
    let len = xs.len();
    let step = move |indices: &mut Numbers| {
        if !next_selection(indices, len, 1) {
            *indices = (0..=indices.len()).collect();
        }
        indices.len() <= len
    };
    enumerate(Some(0..0), step, picker(xs))
}

/// Steps through indices below `len`, each at least `gap` more than the one before.
#[inline]
fn next_selection(indices: &mut [usize], len: usize, gap: usize) -> bool {
    let count = indices.len();
    let Some(place) = (0..count).rfind(|&place| indices[place] + gap * (count - 1 - place) + 1 < len) else {
        return false;
    };
    let raised = indices[place] + 1;
    indices[place..].iter_mut().enumerate().for_each(|(offset, index)| *index = raised + gap * offset);
    true
}

fn picker(xs: &List) -> impl Fn(&[usize]) -> Result<List> + 'static {
    let xs = xs.clone();
    move |indices| List::of_refs(xs.item_type(), indices.iter().map(|&index| item(&xs, index)))
}

fn item(xs: &List, index: usize) -> ValueRef<'_> {
    xs.get(index).expect("an enumeration stays in range")
}

fn choices(lists: &List) -> Result<Boxed<Cursor>> {
    let item_type = lists.item_type().item().expect("the signature asks for a list of lists");
    limits::reserve(16 * lists.len() as u64)?;
    let lists: Vec<List> = lists.iter().map(|list| list.get::<List>().clone()).collect();
    let lens: Numbers = lists.iter().map(List::len).collect();
    let first = (!lens.contains(&0)).then(|| std::iter::repeat_n(0, lens.len()));
    let step = move |indices: &mut Numbers| {
        indices.iter_mut().zip(&lens).rev().any(|(index, &len)| {
            *index = if *index + 1 < len { *index + 1 } else { 0 };
            *index > 0
        })
    };
    enumerate(first, step, move |indices| {
        List::of_refs(item_type, lists.iter().zip(indices).map(|(list, &index)| item(list, index)))
    })
}

fn partitions(n: i64) -> Result<Boxed<Cursor>> {
    let step = |parts: &mut Numbers| {
        let Some((last, before)) = parts.pop().zip(parts.pop()) else { return false };
        let (total, part) = (before + last, before + 1);
        parts.extend(std::iter::repeat_n(part, total / part - 1));
        parts.push(part + total % part);
        true
    };
    enumerate(usize::try_from(n).ok().map(|n| std::iter::repeat_n(1, n)), step, show_parts)
}

fn partitions_into(n: i64, k: i64) -> Result<Boxed<Cursor>> {
    let count = at_least(0, k, "the number of parts")? as usize;
    let exists = if k == 0 { n == 0 } else { n >= k };
    let first =
        exists.then(|| (0..count).map(move |place| if place + 1 < count { 1 } else { n as usize - place }));
    let step = move |parts: &mut Numbers| {
        // The last part that can take one from the greatest and leave the parts ascending.
        let Some(place) = parts.iter().rposition(|part| part + 2 <= parts[count - 1]) else { return false };
        let (total, part) = (parts[place..].iter().sum::<usize>(), parts[place] + 1);
        parts[place..].fill(part);
        parts[count - 1] = total - part * (count - 1 - place);
        true
    };
    enumerate(first, step, show_parts)
}

fn show_parts(parts: &[usize]) -> Result<List> {
    List::of_scalars(Type::INT, parts.iter().map(|&part| part as i64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::{Progression, Value};

    fn listed(cursor: Result<Boxed<Cursor>>) -> impl Iterator<Item = Vec<u64>> {
        let cursor = cursor.unwrap();
        std::iter::from_fn(move || {
            Cursor::advance(&cursor)
                .unwrap()
                .then(|| Cursor::current(&cursor).unwrap().words().unwrap().to_vec())
        })
    }

    /// Every list of `k` numbers below `n`, in order.
    fn words(n: u64, k: u32) -> impl Iterator<Item = Vec<u64>> {
        (0..n.pow(k)).map(move |code| (0..k).rev().map(|place| code / n.pow(place) % n).collect())
    }

    fn below(n: u64) -> List {
        List::of_range(Progression { start: 0, step: 1, len: n }).unwrap()
    }

    fn copies(list: List, k: u32) -> List {
        List::of_values(Type::INTS, (0..k).map(|_| Ok(Value::new(list.clone(), Type::INTS)))).unwrap()
    }

    #[test]
    fn each_enumeration_is_a_filter_of_all_lists() {
        let rises = |word: &Vec<u64>| word.is_sorted_by(|a, b| a < b);
        for n in 0..7 {
            let splits =
                |word: &Vec<u64>| word.is_sorted() && !word.contains(&0) && word.iter().sum::<u64>() == n;
            for k in 0..7 {
                assert!(listed(choices(&copies(below(n), k))).eq(words(n, k)));
                assert!(listed(combinations(&below(n), k.into())).eq(words(n, k).filter(rises)));
                assert!(
                    listed(multisets(&below(n), k.into())).eq(words(n, k).filter(|word| word.is_sorted()))
                );
                assert!(listed(partitions_into(n as i64, k.into())).eq(words(n + 1, k).filter(splits)));
            }
            assert!(listed(subsets(&below(n))).eq((0..7).flat_map(|k| words(n, k)).filter(rises)));
        }
    }

    #[test]
    fn partitions_are_those_into_each_number_of_parts() {
        for n in -1..=20 {
            let mut expected: Vec<_> = (0..=20).flat_map(|k| listed(partitions_into(n, k))).collect();
            expected.sort();
            assert_eq!(listed(partitions(n)).collect::<Vec<_>>(), expected);
        }
        assert_eq!(listed(partitions(20)).count(), 627);
    }

    #[test]
    fn a_vast_range_is_never_built() {
        let vast = below(i64::MAX as u64);
        assert_eq!(listed(choices(&copies(vast.clone(), 2))).nth(5), Some(vec![0, 5]));
        assert_eq!(listed(combinations(&vast, 2)).nth(5), Some(vec![0, 6]));
        assert_eq!(listed(subsets(&vast)).nth(5), Some(vec![4]));
        assert!(multisets(&vast, i64::MAX).is_err() && partitions(i64::MAX).is_err());
    }
}
