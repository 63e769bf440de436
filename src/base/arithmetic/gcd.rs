//! The greatest common divisor. For numbers the size of heaps, it is read from their prime factors.

use std::sync::LazyLock;

use super::ones;

/// Numbers below the square of this have a [`Signature`].
const ROOT: usize = 256;

/// How an odd number factors.
#[derive(Clone, Copy, Default)]
struct Signature {
    /// A bit for each of the 62 odd prime powers below [`ROOT`] that divides it.
    powers: u64,
    /// The prime of which a greater power divides it, or 0. There cannot be two.
    large: u16,
}

struct Table {
    /// Of the number `2 * index + 1`.
    signatures: Vec<Signature>,
    /// The prime of each bit of [`Signature::powers`].
    primes: [u8; 64],
}

static TABLE: LazyLock<Table> = LazyLock::new(Table::new);

#[inline]
pub fn gcd(a: u64, b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let twos = (a | b).trailing_zeros();
    let (a, b) = (a >> a.trailing_zeros(), b >> b.trailing_zeros());
    if a | b < (ROOT * ROOT) as u64 {
        let table = &*TABLE;
        let (x, y) = (table.signatures[a as usize / 2], table.signatures[b as usize / 2]);
        // One test, rarely false, in place of two that are hard to predict.
        if x.large.max(1) != y.large {
            return ones(x.powers & y.powers).fold(1 << twos, |gcd, bit| gcd * u64::from(table.primes[bit]));
        }
    }
    gcd_of_odd(a, b) << twos
}

/// Stein's method, after one step of Euclid's in case the sizes are far apart.
fn gcd_of_odd(a: u64, b: u64) -> u64 {
    let (mut a, rest) = (a.min(b), a.max(b) % a.min(b));
    if rest == 0 {
        return a;
    }
    let mut b = rest >> rest.trailing_zeros();
    while a != b {
        (a, b) = (a.min(b), a.abs_diff(b) >> a.wrapping_sub(b).trailing_zeros());
    }
    a
}

impl Table {
    fn new() -> Table {
        let mut table = Table { signatures: vec![Signature::default(); ROOT * ROOT / 2], primes: [1; 64] };
        let mut bit = 0;
        for prime in (3..ROOT * ROOT).step_by(2) {
            if table.signatures[prime / 2].powers != 0 {
                continue;
            }
            for power in std::iter::successors(Some(prime), |power| Some(power * prime))
                .take_while(|&power| power < ROOT * ROOT)
            {
                let multiples = table.signatures[power / 2..].iter_mut().step_by(power);
                if power < ROOT {
                    multiples.for_each(|signature| signature.powers |= 1 << bit);
                    table.primes[bit] = prime as u8;
                    bit += 1;
                } else {
                    multiples.for_each(|signature| signature.large = prime as u16);
                }
            }
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn euclid(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { euclid(b, a % b) }
    }

    #[test]
    fn gcd_agrees_with_euclid() {
        let mut rng = fastrand::Rng::with_seed(7);
        for n in 0..70_000 {
            for other in [0, n, n / 3, n / 7 * 5, 3u64.pow(10), 17 * 17 * 19 * 5, rng.u64(..70_000)] {
                assert_eq!(gcd(n, other), euclid(n, other), "{n} {other}");
            }
            let [a, b, common] = [0; 3].map(|_| rng.u64(..) >> rng.u32(32..64));
            assert_eq!(gcd(a * common, b * common), euclid(a * common, b * common));
        }
    }
}
