//! Floating-point results from integer arithmetic.
//!
//! A frame's values are set under the program's own traps. An operation that rounds, or that
//! compares a subnormal number or a NaN, would raise one of its flags or kill it.

/// Whether `value` is neither infinite nor NaN.
#[inline]
pub(super) fn is_finite(value: f64) -> bool {
    const EXPONENT: u64 = 0x7ff << 52;
    // The optimiser would recognise the test, and may make a comparison of it again.
    std::hint::black_box(value.to_bits()) & EXPONENT != EXPONENT
}

/// The number nearest to `count`.
pub(super) fn float(count: i64) -> f64 {
    quotient::<1>(count)
}

/// The number of seconds nearest to `ns`.
#[inline]
pub(super) fn seconds(ns: i64) -> f64 {
    quotient::<1_000_000_000>(ns)
}

#[inline]
fn quotient<const DIVISOR: u128>(dividend: i64) -> f64 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const BIAS: u32 = 1023;
    if dividend == 0 {
        return 0.0;
    }
    let magnitude = u128::from(dividend.unsigned_abs());
    let scale = magnitude.leading_zeros() - 1;
    let scaled = (magnitude << scale) / DIVISOR;
    let excess = scaled.ilog2() - FRACTION_BITS;
    let rounded = ((scaled >> (excess - 1)) as u64).div_ceil(2);
    // The leading bit of `rounded` adds one to the exponent, and so does a carry out of it.
    let exponent = u64::from(BIAS + scaled.ilog2() - scale - 1);
    let sign = u64::from(dividend < 0) << 63;
    f64::from_bits(sign | ((exponent << FRACTION_BITS) + rounded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_results_are_those_of_the_processor() {
        let counts = std::iter::successors(Some(1_i64), |count| Some(count + count / 64 + 1));
        for count in counts.take_while(|&count| count < 1 << 53).chain([0]) {
            assert_eq!(seconds(count), count as f64 / 1e9);
            assert_eq!(float(-count), -count as f64);
        }
        for count in [i64::MIN, i64::MAX] {
            assert_eq!(float(count), count as f64);
        }
        for value in [0.0, 5e-324, f64::MIN, f64::NEG_INFINITY, f64::NAN] {
            assert_eq!(is_finite(value), value.is_finite());
        }
    }
}
