//! How surprising a count is.

/// The chance of `count` or more events where `expected` are expected, by Poisson's law.
pub fn tail(count: u64, expected: f64) -> f64 {
    if count == 0 || expected <= 0.0 {
        return f64::from(u8::from(count == 0));
    }
    // Summed away from the mean, where the terms fall, so that a tiny tail keeps its digits.
    let is_upper = count as f64 > expected;
    let mut k = if is_upper { count } else { count - 1 } as f64;
    let mut term = (k * expected.ln() - expected - ln_factorial(k)).exp();
    let mut sum = 0.0;
    while term > sum * f64::EPSILON {
        sum += term;
        (term, k) =
            if is_upper { (term * expected / (k + 1.0), k + 1.0) } else { (term * k / expected, k - 1.0) };
    }
    if is_upper { sum } else { 1.0 - sum }
}

fn ln_factorial(n: f64) -> f64 {
    if n < 32.0 {
        return (2..=n as u32).map(|factor| f64::from(factor).ln()).sum();
    }
    // Stirling's series.
    n * n.ln() - n + (std::f64::consts::TAU * n).ln() / 2.0 + 1.0 / (12.0 * n) - 1.0 / (360.0 * n.powi(3))
}

#[cfg(test)]
mod tests {
    use super::tail;

    #[test]
    fn agrees_with_known_values() {
        let known = [
            (0, 3.0, 1.0),
            (1, 1.0, 0.632_120_559),
            (5, 2.0, 0.052_653_017),
            (2, 5.0, 0.959_572_318),
            (100, 100.0, 0.513_298_798),
            (1, 1e-30, 1e-30),
        ];
        for (count, expected, probability) in known {
            assert!((tail(count, expected) / probability - 1.0f64).abs() < 1e-7, "{count} of {expected}");
        }
    }
}
