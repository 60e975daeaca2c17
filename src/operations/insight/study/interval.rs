//! Student's confidence interval for a mean.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use serde::Serialize;

const CONFIDENCE: f64 = 0.95;

/// A mean with its two-sided 95% confidence interval.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Interval {
    /// The mean.
    pub mean: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The probability that |T| is below `sqrt(freedom) * tan(angle)`. For whole degrees of freedom
/// this is a finite series in the cosine.
fn central_mass(angle: f64, freedom: usize) -> f64 {
    let odd = freedom % 2;
    let (mut term, mut sum) = (angle.cos().powi(odd as i32), 0.0);
    for power in (odd..freedom - 1).step_by(2) {
        sum += term;
        term *= angle.cos().powi(2) * (power + 1) as f64 / (power + 2) as f64;
    }
    if odd == 1 { FRAC_2_PI * (angle + angle.sin() * sum) } else { angle.sin() * sum }
}

fn critical_value(freedom: usize) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        *if central_mass(middle, freedom) < CONFIDENCE { &mut low } else { &mut high } = middle;
    }
    (freedom as f64).sqrt() * low.tan()
}

impl Interval {
    /// The two-sided 95% interval. It takes two values to have one.
    pub(super) fn of(values: &[f64]) -> Option<Self> {
        let (mean, freedom) = (mean(values).filter(|_| values.len() > 1)?, values.len() - 1);
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / freedom as f64;
        let half = critical_value(freedom) * (variance / values.len() as f64).sqrt();
        Some(Self { mean, low: mean - half, high: mean + half })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn critical_values_match_the_published_table() {
        for (freedom, expected) in
            [(1, 12.706), (2, 4.303), (3, 3.182), (10, 2.228), (29, 2.045), (120, 1.980)]
        {
            assert!((super::critical_value(freedom) - expected).abs() < 0.001, "{freedom}");
        }
    }
}
