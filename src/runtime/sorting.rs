//! Sorting a few numbers without a branch that depends on them.

/// They are sorted as whole words, which `narrow` turns back.
#[inline]
pub fn sort_scalars<T: Ord + Copy + Into<i64>>(items: &mut [T], narrow: impl Fn(i64) -> T) {
    macro_rules! in_registers {
        ($($len:literal)*) => {
            match items.len() {
                $($len => sort_array::<T, $len>(items.try_into().expect("the length was matched"), narrow),)*
                _ => items.sort_unstable(),
            }
        };
    }
    in_registers!(2 3 4 5 6 7 8)
}

/// By odd-even transposition, which unrolls.
#[inline]
fn sort_array<T: Copy + Into<i64>, const N: usize>(place: &mut [T; N], narrow: impl Fn(i64) -> T) {
    let mut items = [0; N];
    items.iter_mut().zip(&*place).for_each(|(word, &item)| *word = item.into());
    for round in 0..N {
        for index in 1..N {
            if (index + round) % 2 == 1 {
                let (a, b) = (items[index - 1], items[index]);
                (items[index - 1], items[index]) = (a.min(b), a.max(b));
            }
        }
    }
    place.iter_mut().zip(items).for_each(|(item, word)| *item = narrow(word));
}
