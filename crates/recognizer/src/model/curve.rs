//! How often an impostor comes nearer than each distance.

use eval::StrangerTail;
use serde::{Deserialize, Serialize};

/// Each measured point is at most this many times as frequent as the one before.
const STEP: f64 = 1.03;

/// Measured points, with a power law before the first and after the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Curve {
    /// In ascending order.
    points: Vec<Point>,
    /// In the lower tail, the rate grows with this power of the distance.
    shape: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Point {
    distance: f32,
    rate: f64,
}

impl Curve {
    /// A new impostor falls below the k-th smallest of n `distances` with a chance of k / (n + 1).
    /// Nothing if there are too few to measure `rate`, for which a point is always kept.
    pub(super) fn measure(mut distances: Vec<f32>, rate: f64) -> Option<Self> {
        let tail = StrangerTail::fit(&distances, rate)?;
        distances.sort_unstable_by(f32::total_cmp);
        let chances = (distances.len() + 1) as f64;
        let mut points: Vec<Point> = Vec::new();
        for (rank, &distance) in (1u32..).zip(&distances) {
            let point = Point {
                distance,
                rate: f64::from(rank) / chances,
            };
            let is_stated = distance == tail.threshold && point.rate <= rate + 1e-9;
            if is_stated
                || points
                    .last()
                    .is_none_or(|last| point.rate >= STEP * last.rate)
            {
                points.push(point);
            }
        }
        Some(Self {
            points,
            shape: tail.shape,
        })
    }

    /// The power law through one point.
    pub(super) fn through(distance: f32, rate: f64, shape: f32) -> Self {
        Self {
            points: vec![Point { distance, rate }],
            shape,
        }
    }

    /// What distances are multiplied by to make their rate so many `times` as high.
    pub(super) fn factor_for(&self, times: f64) -> f32 {
        times.powf(1.0 / f64::from(self.shape)) as f32
    }

    /// The curve for a gallery so many `times` as large. A smaller gallery does not loosen it.
    pub(super) fn grown(&self, times: f32) -> Self {
        let factor = StrangerTail {
            threshold: 1.0,
            shape: self.shape,
        }
        .at(times);
        let points = self.points.iter().map(|point| Point {
            distance: factor * point.distance,
            ..*point
        });
        Self {
            points: points.collect(),
            shape: self.shape,
        }
    }

    /// The distance below which an impostor falls with a chance of at most `rate`.
    pub(super) fn threshold(&self, rate: f64) -> f32 {
        let within = self
            .points
            .partition_point(|point| point.rate <= rate + 1e-9);
        match self.points.get(within.saturating_sub(1)) {
            Some(point) if (1..self.points.len()).contains(&within) => point.distance,
            Some(point) => point.distance * self.factor_for(rate / point.rate),
            None => 0.0,
        }
    }

    /// The chance that an impostor comes as near as `distance`.
    pub(super) fn rate(&self, distance: f32) -> f64 {
        let passed = self
            .points
            .partition_point(|point| point.distance <= distance);
        match self.points.get(passed).or(self.points.last()) {
            Some(point) if (1..self.points.len()).contains(&passed) => point.rate,
            Some(point) => {
                (point.rate * f64::from(distance / point.distance).powf(self.shape.into())).min(1.0)
            }
            None => 1.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With P(d < t) = t⁴ on 0 to 1, the threshold for a rate is its fourth root.
    #[test]
    fn it_follows_a_known_law_within_and_below_what_was_measured() {
        let distances = (1..1000)
            .map(|rank| (rank as f32 / 1000.0).powf(0.25))
            .collect();
        let curve = Curve::measure(distances, 0.05).unwrap();
        assert!((curve.threshold(0.05) - 0.05f32.powf(0.25)).abs() < 1e-6);
        for rate in [1e-5, 1e-3, 0.01, 0.3] {
            let distance = (rate as f32).powf(0.25);
            assert!(
                (curve.threshold(rate) / distance - 1.0).abs() < 0.02,
                "{rate}"
            );
            assert!(
                (curve.rate(0.999 * distance) / rate - 1.0).abs() < 0.1,
                "{rate}"
            );
            assert!(curve.rate(curve.threshold(rate).next_down()) <= rate * 1.0001);
        }
    }
}
