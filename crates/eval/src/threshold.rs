//! Thresholds from the distances of impostors.

/// The distance below which a new impostor falls with a chance of at most `rate`: the k-th
/// smallest of n, with k = floor(rate (n + 1)). Nothing if there are too few for k to be 1.
pub fn threshold_for(mut impostors: Vec<f32>, rate: f64) -> Option<f32> {
    let rank = ((rate * (impostors.len() + 1) as f64 + 1e-9) as usize).min(impostors.len());
    Some(
        *impostors
            .select_nth_unstable_by(rank.checked_sub(1)?, f32::total_cmp)
            .1,
    )
}

/// How the threshold for identification must tighten as a gallery grows.
///
/// A stranger's nearest distance is the least of many, so its lower tail tends to a power law,
/// P(d < t) ∝ gallery size x t^shape. Holding that chance fixed makes t ∝ size^(-1 / shape).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrangerTail {
    /// The threshold at the gallery size that was measured.
    pub threshold: f32,
    /// The exponent of the power law.
    pub shape: f32,
}

impl StrangerTail {
    /// From each stranger's distance to the nearest person. Nothing if there are too few for `rate`.
    pub fn fit(nearest: &[f32], rate: f64) -> Option<Self> {
        let threshold = threshold_for(nearest.to_vec(), rate)?;
        // Hill's estimator, over the lower half.
        let median = threshold_for(nearest.to_vec(), 0.5)?;
        let lower: Vec<f32> = nearest
            .iter()
            .filter(|&&d| d > 0.0 && d < median)
            .map(|d| (median / d).ln())
            .collect();
        Some(Self {
            threshold,
            shape: (lower.len() as f32 / lower.iter().sum::<f32>()).max(1.0),
        })
    }

    /// The threshold for a gallery `growth` times as large. A smaller gallery does not loosen it.
    pub fn at(&self, growth: f32) -> f32 {
        self.threshold * growth.max(1.0).powf(-1.0 / self.shape)
    }
}

/// The threshold that judges the most pairs rightly, where a distance below it means one person. It
/// lies midway between two distances, and of equally good ones it is the middle one. Nothing without
/// any finite distance.
pub fn most_accurate_threshold(genuine: &[f32], impostors: &[f32]) -> Option<f32> {
    // Accepting a genuine pair gains an answer, and accepting an impostor loses one.
    let mut steps: Vec<(f32, isize)> = genuine.iter().map(|&distance| (distance, 1)).collect();
    steps.extend(impostors.iter().map(|&distance| (distance, -1)));
    steps.retain(|(distance, _)| distance.is_finite());
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut best = vec![steps.first()?.0];
    let mut most = 0;
    let mut gained = 0;
    for (place, &(distance, gain)) in steps.iter().enumerate() {
        gained += gain;
        let next = steps
            .get(place + 1)
            .map_or(distance.next_up(), |step| step.0);
        if next > distance && gained >= most {
            if gained > most {
                best.clear();
            }
            most = gained;
            best.push(distance.midpoint(next).max(distance.next_up()));
        }
    }
    Some(best[best.len() / 2])
}
