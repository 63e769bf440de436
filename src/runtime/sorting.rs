//! Sorting a few numbers without a branch that depends on them, and many items within the limits.

use crate::base::error::Result;
use crate::base::limits;

/// The most items, times their weight, that are sorted between two looks at the limits.
const PIECE: u64 = 1 << 24;

/// Sorts items that take `weight` units of work to compare. A long list is first cut at its median.
#[inline]
pub fn in_pieces<T: Ord>(items: &mut [T], weight: u64, sort: &impl Fn(&mut [T])) -> Result<()> {
    let pass = (items.len() as u64).saturating_mul(weight);
    if pass <= PIECE || items.len() < 4 {
        return limits::spend(2 * pass * u64::from((items.len() + 1).ilog2())).map(|()| sort(items));
    }
    limits::spend(pass)?;
    let (lower, _, upper) = items.select_nth_unstable(items.len() / 2);
    [lower, upper].into_iter().try_for_each(|half| in_pieces(half, weight, sort))
}

/// They are sorted as whole words, which `narrow` turns back.
#[inline(always)]
pub fn sort_scalars<T: Ord + Copy + Into<i64>>(items: &mut [T], narrow: impl Fn(i64) -> T) {
    macro_rules! networks {
        ($([$($item:ident)*] $(($low:ident $high:ident))*;)*) => {
            match items {
                $([$($item),*] => {
                    let places = [$(&mut *$item),*];
                    let mut words = places.iter().map(|place| (**place).into());
                    $(let mut $item = words.next().unwrap_or(0);)*
                    $(($low, $high) = (i64::min($low, $high), i64::max($low, $high));)*
                    places.into_iter().zip([$($item),*]).for_each(|(place, word)| *place = narrow(word));
                })*
                _ => items.sort_unstable(),
            }
        };
    }
    // The smallest sorting networks: Knuth, The Art of Computer Programming, section 5.3.4.
    networks! {
        [a b] (a b);
        [a b c] (a c) (a b) (b c);
        [a b c d] (a c) (b d) (a b) (c d) (b c);
        [a b c d e] (a d) (b e) (a c) (b d) (a b) (c e) (b c) (d e) (c d);
        [a b c d e f] (a f) (b d) (c e) (b c) (d e) (a d) (c f) (a b) (c d) (e f) (b c) (d e);
        [a b c d e f g] (a g) (c d) (e f) (a c) (b e) (d g) (a b) (c f) (d e) (b c) (e g) (c d) (e f) (b c) (d e) (f g);
        [a b c d e f g h] (a c) (b d) (e g) (f h) (a e) (b f) (c g) (d h) (a b) (c d) (e f) (g h) (c e) (d f) (b e) (d g)
            (b c) (d e) (f g);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn pieces_make_a_sorted_whole() {
        let mut items: Vec<u64> = (0..1000).map(|item| item * 7919 % 1000).collect();
        super::in_pieces(&mut items, super::PIECE / 10, &<[_]>::sort).unwrap();
        assert!(items.into_iter().eq(0..1000));
    }

    /// A network that sorts every list of zeros and ones sorts every list.
    #[test]
    fn the_networks_sort() {
        for (len, bits) in (0..10).flat_map(|len| (0..1 << len).map(move |bits| (len, bits))) {
            let mut items: Vec<i64> = (0..len).map(|place| bits >> place & 1).collect();
            super::sort_scalars(&mut items, |word| word);
            assert!(items.is_sorted() && items.iter().sum::<i64>() == i64::from(bits.count_ones()));
        }
    }
}
