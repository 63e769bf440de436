//! Roots, rounded down exactly.

/// The `k`-th root of `n`, for k >= 1 and n below 2^63.
#[inline]
pub fn root(n: u64, k: u64) -> u64 {
    match k {
        1 => n,
        2 => {
            // Rounding can put the estimate on the next whole number, and no further off.
            let estimate = (n as i64 as f64).sqrt() as i64 as u64;
            estimate - u64::from(estimate.pow(2) > n)
        }
        4 => root_of_root(n),
        _ => {
            let nearest = (n as f64).powf(1.0 / k as f64).round() as u64;
            nearest - u64::from(nearest.checked_pow(k.min(64) as u32).is_none_or(|power| power > n))
        }
    }
}

fn root_of_root(n: u64) -> u64 {
    root(root(n, 2), 2)
}

/// `n` times the square root of `k`. `None` if that is too large for an Int.
pub fn mul_sqrt(n: i64, k: u64) -> Option<i64> {
    let square = u128::from(n.unsigned_abs()).pow(2).checked_mul(k.into())?;
    let root = square.isqrt();
    let rounded = if n < 0 { -(root as i128) - i128::from(root * root < square) } else { root as i128 };
    rounded.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_multiple_of_a_root_is_rounded_down_at_any_size() {
        assert_eq!(mul_sqrt(10i64.pow(18), 5), Some(2_236_067_977_499_789_696));
        assert_eq!([mul_sqrt(-10, 2), mul_sqrt(-10, 4), mul_sqrt(7, 0)], [Some(-15), Some(-20), Some(0)]);
        assert_eq!([mul_sqrt(i64::MIN, 1), mul_sqrt(i64::MAX, 1)], [Some(i64::MIN), Some(i64::MAX)]);
        assert_eq!([mul_sqrt(i64::MAX, 2), mul_sqrt(i64::MIN, u64::MAX)], [None, None]);
    }
}
