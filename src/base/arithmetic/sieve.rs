//! One growing sieve, behind every question about primes.
//!
//! A number beyond the sieve is dealt with alone, until that has cost as much as sieving up to it
//! would. So one large question is quick, and so are a million small ones.

use std::cell::RefCell;

use super::factoring::{self, Factors};
use super::{low_bits, ones};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// The odd numbers that are sieved at a time; their factors fit in the fastest cache.
const SEGMENT: usize = 1 << 14;
/// The sieve goes no further, and keeps factors for fewer numbers still.
const SIEVE_LIMIT: u64 = 1 << 32;
const FACTOR_LIMIT: u64 = 1 << 26;
/// Counting the primes up to this takes about a minute.
const COUNT_LIMIT: u64 = 100_000_000_000_000;
/// The work of testing one number, and of factoring one. Sieving takes about a unit for each number.
const TEST_WORK: u64 = 100;
const FACTOR_WORK: u64 = 500;

/// Each table is indexed by half an odd number.
#[derive(Default)]
struct Sieve {
    /// 0 for a prime.
    least_factors: Vec<u16>,
    prime_bits: Vec<u64>,
    /// The odd primes before each word of `prime_bits`.
    counts: Vec<u32>,
    /// The odd primes up to the square root of the last number sieved, and one more.
    sieving_primes: Vec<usize>,
    /// The work done beyond the sieve since it last grew.
    debt: u64,
}

thread_local! {
    static SIEVE: RefCell<Sieve> = RefCell::default();
}

/// For a caller that cannot fail. A limit that stops the sieve stops the caller's next work too.
pub fn is_prime_regardless(n: u64) -> bool {
    is_prime(n).unwrap_or_else(|_| factoring::is_prime(n))
}

pub fn is_prime(n: u64) -> Result<bool> {
    if n.is_multiple_of(2) {
        return Ok(n == 2);
    }
    SIEVE.with_borrow_mut(|sieve| {
        Ok(if sieve.reaches(n, SIEVE_LIMIT, TEST_WORK)? {
            sieve.prime_bits[n as usize / 128] >> (n / 2 % 64) & 1 == 1
        } else {
            factoring::is_prime(n)
        })
    })
}

/// Fills an empty `factors` with those of `n`, which is not 0: ascending, with repeats.
#[inline]
pub fn factors(n: u64, factors: &mut Factors) -> Result<()> {
    SIEVE.with_borrow_mut(|sieve| {
        if !sieve.reaches(n, FACTOR_LIMIT, FACTOR_WORK)? {
            return factoring::factors(n, factors);
        }
        (0..n.trailing_zeros()).for_each(|_| factors.push(2));
        let mut rest = (n >> n.trailing_zeros()) as u32;
        while let factor @ 1.. = sieve.least_factors[rest as usize / 2] {
            factors.push(factor.into());
            rest /= u32::from(factor);
        }
        if rest > 1 {
            factors.push(rest.into());
        }
        Ok(())
    })
}

/// How many primes are at most `n`.
pub fn prime_count(n: u64) -> Result<u64> {
    if n > COUNT_LIMIT {
        return Err(Error::limit(format!("`prime_count` goes up to 10**14, and {n} is more")));
    }
    SIEVE.with_borrow_mut(|sieve| {
        let work = n.isqrt() * n.isqrt().isqrt();
        if n < 2 * SEGMENT as u64 {
            sieve.grow_to(n)?;
        }
        if sieve.reaches(n, SIEVE_LIMIT, work)? { Ok(sieve.count(n)) } else { count_without_sieve(n) }
    })
}

/// Visits the primes above `known` that are at most `limit`. Returns how many primes are at most `limit`.
pub fn primes_after(known: u64, limit: u64, mut visit: impl FnMut(u64) -> Result<()>) -> Result<u64> {
    if limit >= SIEVE_LIMIT {
        let error =
            Error::limit(format!("the primes up to {limit} are too many to list: the limit is below 2**32"));
        return Err(error.hint("`is_prime`, `factors` and `prime_count` go much further"));
    }
    SIEVE.with_borrow_mut(|sieve| {
        sieve.grow_to(limit)?;
        let words =
            sieve.prime_bits.iter().enumerate().skip(known as usize / 128).take_while(|_| known < limit);
        let odd =
            words.flat_map(|(index, &word)| ones(word).map(move |bit| (128 * index + 2 * bit + 1) as u64));
        [2].into_iter()
            .chain(odd)
            .skip_while(|&prime| prime <= known)
            .take_while(|&prime| prime <= limit)
            .try_for_each(&mut visit)?;
        Ok(sieve.count(limit))
    })
}

impl Sieve {
    /// The numbers below this have been sieved.
    #[inline]
    fn end(&self) -> u64 {
        128 * self.prime_bits.len() as u64
    }

    /// Whether `n` is in the sieve, which grows if that pays. If not, the caller will do `work`.
    #[inline]
    fn reaches(&mut self, n: u64, limit: u64, work: u64) -> Result<bool> {
        if n < limit.min(self.end()) {
            return Ok(true);
        }
        if n < limit {
            self.debt += work;
            if let Some(left) = self.debt.checked_sub(n - self.end()) {
                self.debt = left;
                return self.grow_to(n).map(|()| true);
            }
        }
        limits::spend(work).map(|()| false)
    }

    fn grow_to(&mut self, n: u64) -> Result<()> {
        while self.end() <= n {
            limits::spend(2 * SEGMENT as u64)?;
            self.add_segment();
        }
        Ok(())
    }

    fn add_segment(&mut self) {
        let start = self.end() as usize / 2;
        while let last = self.sieving_primes.last().copied().unwrap_or(1)
            && last * last < 2 * (start + SEGMENT)
        {
            self.sieving_primes.extend((last + 2..).find(|&n| factoring::is_prime(n as u64)));
        }
        let mut factors = vec![0u16; SEGMENT];
        // Descending, so that the least factor is written last.
        for &prime in self.sieving_primes.iter().rev() {
            let square = prime * prime / 2;
            let mut index =
                square.checked_sub(start).unwrap_or_else(|| prime - 1 - (start - square - 1) % prime);
            while index < SEGMENT {
                factors[index] = prime as u16;
                index += prime;
            }
        }
        if self.end() < FACTOR_LIMIT {
            self.least_factors.extend_from_slice(&factors);
        }
        // The number 1 has no factor, and yet is not prime.
        factors[0] |= u16::from(start == 0);
        let mut count = self
            .counts
            .last()
            .zip(self.prime_bits.last())
            .map_or(0, |(count, word)| count + word.count_ones());
        for chunk in factors.as_chunks::<64>().0 {
            let word = zeros_as_bits(chunk);
            self.counts.push(count);
            self.prime_bits.push(word);
            count += word.count_ones();
        }
    }

    #[inline]
    fn count(&self, n: u64) -> u64 {
        if n < 2 {
            return 0;
        }
        let last_odd = (n as usize - 1) / 2;
        let in_word = self.prime_bits[last_odd / 64] & low_bits(last_odd % 64 + 1);
        u64::from(1 + self.counts[last_odd / 64] + in_word.count_ones())
    }
}

/// A bit for each item, set if it is zero.
fn zeros_as_bits(items: &[u16; 64]) -> u64 {
    let flags = items.map(|item| u8::from(item == 0));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |word, bytes| word << 8 | gather(bytes))
}

/// Legendre's count, arranged as by Lucy Hedgehog: about n^(3/4) steps on the quotients of `n`.
fn count_without_sieve(n: u64) -> Result<u64> {
    let root = n.isqrt();
    limits::reserve(12 * root)?;
    // How many of 2..=k, and of 2..=n / k, have not yet been struck out.
    let mut small: Vec<u32> = (0..=root as u32).map(|k| k.saturating_sub(1)).collect();
    let mut large: Vec<u64> = (0..=root).map(|k| n / k.max(1) - 1).collect();
    for prime in 2..=root {
        let before = small[prime as usize - 1];
        if small[prime as usize] == before {
            continue;
        }
        limits::poll()?;
        for k in 1..=root.min(n / (prime * prime)) {
            let multiples = large
                .get((k * prime) as usize)
                .copied()
                .unwrap_or_else(|| small[(n / (k * prime)) as usize].into());
            large[k as usize] -= multiples - u64::from(before);
        }
        for k in (prime * prime..=root).rev() {
            small[k as usize] -= small[(k as u32 / prime as u32) as usize] - before;
        }
    }
    Ok(large[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_trial(mut n: u64) -> Vec<u64> {
        let (mut found, mut divisor) = (Vec::new(), 2);
        while divisor * divisor <= n {
            if n.is_multiple_of(divisor) {
                found.push(divisor);
                n /= divisor;
            } else {
                divisor += 1;
            }
        }
        found.extend((n > 1).then_some(n));
        found
    }

    #[test]
    fn the_sieve_and_the_single_tests_agree_with_trial_division() {
        let mut count = 0;
        for n in 1..140_000 {
            let expected = by_trial(n);
            let (mut sieved, mut alone) = (Factors::new(), Factors::new());
            factors(n, &mut sieved).unwrap();
            factoring::factors(n, &mut alone).unwrap();
            assert_eq!((&sieved[..], &alone[..]), (&expected[..], &expected[..]));
            let prime = expected.len() == 1;
            assert_eq!((is_prime(n).unwrap(), factoring::is_prime(n)), (prime, prime));
            count += u64::from(prime);
            assert_eq!(prime_count(n).unwrap(), count);
            if n < 500 || n % 997 == 0 {
                assert_eq!(count_without_sieve(n).unwrap(), count);
            }
        }
    }

    #[test]
    fn lists_of_primes_may_be_asked_for_in_any_order() {
        let mut rng = fastrand::Rng::with_seed(10);
        let all: Vec<u64> = (2..100_000).filter(|&n| factoring::is_prime(n)).collect();
        for round in 0..400 {
            let limit = rng.u64(..=round * round / 2);
            let expected = &all[..all.partition_point(|&prime| prime <= limit)];
            let mut found = Vec::new();
            primes_after(0, limit, |prime| {
                found.push(prime);
                Ok(())
            })
            .unwrap();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn one_large_question_does_not_grow_the_sieve() {
        assert_eq!(prime_count(1_000_000_000).unwrap(), 50_847_534);
        factors(9_999_991, &mut Factors::new()).unwrap();
        assert_eq!(SIEVE.with_borrow(Sieve::end), 0);
    }
}
