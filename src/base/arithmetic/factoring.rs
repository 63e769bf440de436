//! Primes and factors of single numbers below 2^63, without a sieve.

use smallvec::SmallVec;

use super::gcd;
use crate::base::error::Result;
use crate::base::limits;

pub type Factors = SmallVec<[u64; 32]>;

const TRIAL_PRIMES: [u64; 18] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61];
/// The least composite number that none of those divides.
const LEAST_UNTRIED: u64 = 67 * 67;
/// Miller-Rabin bases that no composite below 2^32 passes (Jaeschke), and none below 2^64 (Sinclair).
const BASES_32: [u64; 3] = [2, 7, 61];
const BASES_64: [u64; 7] = [2, 325, 9375, 28178, 450775, 9780504, 1795265022];
/// Steps of Pollard's walk that share one gcd.
const BATCH: u64 = 64;

pub fn is_prime(n: u64) -> bool {
    match TRIAL_PRIMES.into_iter().find(|&prime| n.is_multiple_of(prime)) {
        Some(prime) => n == prime,
        None => n > 1 && passes_miller_rabin(n),
    }
}

/// Ascending, with repeats. `n` is not 0.
pub fn factors(mut n: u64, factors: &mut Factors) -> Result<()> {
    for prime in TRIAL_PRIMES {
        while n.is_multiple_of(prime) {
            factors.push(prime);
            n /= prime;
        }
    }
    if n > 1 {
        split(n, factors)?;
        factors.sort_unstable();
    }
    Ok(())
}

fn split(n: u64, factors: &mut Factors) -> Result<()> {
    if passes_miller_rabin(n) {
        factors.push(n);
        return Ok(());
    }
    let divisor = proper_divisor(n)?;
    split(divisor, factors)?;
    split(n / divisor, factors)
}

/// Whether `n`, which no trial prime divides, is prime.
fn passes_miller_rabin(n: u64) -> bool {
    if n < LEAST_UNTRIED {
        return true;
    }
    let ring = Montgomery::new(n);
    let (one, twos) = (ring.of(1), (n - 1).trailing_zeros());
    let bases: &[u64] = if n >> 32 == 0 { &BASES_32 } else { &BASES_64 };
    bases.iter().all(|&base| {
        let start = super::power(ring.of(base), (n - 1) >> twos, one, |a, b| ring.product(a, b));
        let squares = std::iter::successors(Some(start), |&x| Some(ring.product(x, x)));
        start == one || squares.take(twos as usize).any(|x| x == n - one)
    })
}

/// Of an odd composite number, by Pollard's rho with Brent's cycle finding.
fn proper_divisor(n: u64) -> Result<u64> {
    let ring = Montgomery::new(n);
    let mut increment = 0;
    loop {
        increment += 1;
        let step = |x| {
            let sum = ring.product(x, x) + increment;
            sum.min(sum.wrapping_sub(n))
        };
        let (mut anchor, mut walker, mut batches) = (0, 0, 0u64);
        let divisor = loop {
            limits::spend(8 * BATCH)?;
            let walk = std::iter::successors(Some(step(walker)), |&x| Some(step(x))).take(BATCH as usize);
            let (product, end) =
                walk.clone().fold((1, 0), |(product, _), x| (ring.product(product, x.abs_diff(anchor)), x));
            if gcd(product, n) > 1 {
                break walk.map(|x| gcd(x.abs_diff(anchor), n)).find(|&divisor| divisor > 1);
            }
            (walker, batches) = (end, batches + 1);
            if batches.is_power_of_two() {
                anchor = walker;
            }
        };
        if let Some(divisor) = divisor.filter(|&divisor| divisor < n) {
            return Ok(divisor);
        }
    }
}

/// Arithmetic modulo an odd number without dividing: x is held as x * 2^64.
struct Montgomery {
    modulus: u64,
    /// Of the modulus, modulo 2^64.
    inverse: u64,
}

impl Montgomery {
    fn new(modulus: u64) -> Montgomery {
        // Each step of Newton's method doubles the correct bits, from three.
        let inverse = (0..5).fold(modulus, |x, _| x.wrapping_mul(2u64.wrapping_sub(modulus.wrapping_mul(x))));
        Montgomery { modulus, inverse }
    }

    fn of(&self, x: u64) -> u64 {
        ((u128::from(x) << 64) % u128::from(self.modulus)) as u64
    }

    #[inline]
    fn product(&self, a: u64, b: u64) -> u64 {
        let whole = u128::from(a) * u128::from(b);
        let multiple = u128::from((whole as u64).wrapping_mul(self.inverse)) * u128::from(self.modulus);
        let difference = ((whole >> 64) as u64).wrapping_sub((multiple >> 64) as u64);
        difference.min(difference.wrapping_add(self.modulus))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn factors_of(n: u64) -> Vec<u64> {
        let mut found = Factors::new();
        factors(n, &mut found).unwrap();
        found.to_vec()
    }

    #[test]
    fn strong_pseudoprimes_are_composite() {
        // OEIS A014233: the least composites that pass the first prime bases.
        let liars = [
            2047,
            1373653,
            25326001,
            3215031751,
            2152302898747,
            3474749660383,
            341550071728321,
            3825123056546413051,
        ];
        assert!(!liars.into_iter().chain([4759123141]).any(is_prime));
        assert!([(1 << 31) - 1, (1 << 61) - 1, (1 << 63) - 25].into_iter().all(is_prime));
    }

    #[test]
    fn products_of_known_primes_come_apart() {
        let mut rng = fastrand::Rng::with_seed(9);
        let by_trial = |n: u64| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
        for _ in 0..300 {
            let count = rng.u32(2..8);
            let mut prime = || (rng.u64(2..1 << (62 / count))..).find(|&n| by_trial(n)).unwrap();
            let mut primes: Vec<u64> = (0..count).map(|_| prime()).collect();
            primes.sort_unstable();
            assert_eq!(factors_of(primes.iter().product()), primes);
            assert_eq!(factors_of(primes[0].pow(count)), vec![primes[0]; count as usize]);
        }
    }
}
