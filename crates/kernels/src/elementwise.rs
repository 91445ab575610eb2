//! Loops over single values that the compiler can vectorise.

/// Runs `work` with the widest vector instructions that this processor has. Only code inlined
/// into `work` gains, so mark the closure `#[inline(always)]`, and prefer `for` loops: a
/// long `fold` or `for_each` may stay a call.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// e^-x for x >= 0, to a relative 2e-14. Unlike `f64::exp` it has no branch or call, so loops
/// over it vectorise.
#[inline(always)]
pub fn exp_of_negative(x: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to an integer and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    // ln 2 in two parts, the first short enough for its multiples to be exact.
    const LN_2_HIGH: f64 = 45_426.0 / 65_536.0;
    const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

    // e^-x = 2^n e^r with |r| <= ln(2) / 2, where the Taylor series converges quickly.
    let x = if x < 700.0 { -x } else { -700.0 };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let n = shifted - ROUNDER;
    let r = x - n * LN_2_HIGH - n * LN_2_LOW;
    // Pairs of terms, so that they do not all wait on one another.
    let (r2, r4) = (r * r, r * r * (r * r));
    let four =
        |a: f64, b: f64, c: f64, d: f64| (1.0 / a + r * (1.0 / b)) + r2 * (1.0 / c + r * (1.0 / d));
    let last = four(40_320.0, 362_880.0, 3_628_800.0, 39_916_800.0);
    let series = four(1.0, 1.0, 2.0, 6.0) + r4 * (four(24.0, 120.0, 720.0, 5040.0) + r4 * last);
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_library() {
        for step in 0..70_000 {
            let x = f64::from(step) * 0.01;
            assert!(
                (super::exp_of_negative(x) / (-x).exp() - 1.0).abs() < 2e-14,
                "{x}"
            );
        }
    }
}
