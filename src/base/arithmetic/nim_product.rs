//! Nim-multiplication, which with xor makes the numbers below each 2^2^k a field (Conway).

use std::sync::LazyLock;

/// The products of all pairs of bytes.
static BYTES: LazyLock<Vec<[u8; 256]>> = LazyLock::new(|| {
    let mut table = vec![[0; 256]; 256];
    for a in 1..256usize {
        for b in 1..256usize {
            // The product is linear in each factor, so only those of two single bits need work.
            table[a][b] = match (a & (a - 1), b & (b - 1)) {
                (0, 0) => by_halves(a as u64, b as u64, 8, 1, &|a, b| a & b) as u8,
                (0, rest) => table[a][rest] ^ table[a][b ^ rest],
                (rest, _) => table[rest][b] ^ table[a ^ rest][b],
            };
        }
    }
    table
});

pub fn nim_product(a: u64, b: u64) -> u64 {
    let (bits, table) = ((64 - (a | b).leading_zeros()).next_power_of_two(), &*BYTES);
    by_halves(a, b, bits, 8, &|a, b| table[a as usize][b as usize].into())
}

/// The product of two numbers of `bits` bits, given that of numbers of `base_bits`. It rests on
/// F * F = F + F / 2 for F = 2^(bits / 2), and on Karatsuba's three products in place of four.
fn by_halves(a: u64, b: u64, bits: u32, base_bits: u32, base: &impl Fn(u64, u64) -> u64) -> u64 {
    if bits <= base_bits {
        return base(a, b);
    }
    let half = bits / 2;
    let product = |a, b| if half == base_bits { base(a, b) } else { by_halves(a, b, half, base_bits, base) };
    let [(a_high, a_low), (b_high, b_low)] = [a, b].map(|x| (x >> half, x & ((1 << half) - 1)));
    let low = product(a_low, b_low);
    (product(a_high ^ a_low, b_high ^ b_low) ^ low) << half
        ^ low
        ^ product(product(a_high, b_high), 1 << (half - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_products_are_the_mex_of_their_definition() {
        for a in 0..40 {
            for b in 0..40 {
                let option = |x, y| nim_product(x, b) ^ nim_product(a, y) ^ nim_product(x, y);
                let options: Vec<u64> = (0..a).flat_map(|x| (0..b).map(move |y| option(x, y))).collect();
                assert_eq!(Some(nim_product(a, b)), (0..).find(|value| !options.contains(value)));
            }
        }
    }

    #[test]
    fn large_products_obey_the_laws_of_the_field() {
        let mut rng = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let [a, b, c] = [0; 3].map(|_| rng.u64(..) >> rng.u32(..64));
            assert_eq!(nim_product(nim_product(a, b), c), nim_product(nim_product(c, b), a));
            assert_eq!(nim_product(a, b ^ c), nim_product(a, b) ^ nim_product(a, c));
        }
        for fermat in [1 << 8, 1 << 16, 1 << 32] {
            assert_eq!(nim_product(fermat, fermat), fermat / 2 * 3);
            assert_eq!(nim_product(fermat, fermat - 1), fermat * (fermat - 1));
        }
    }
}
