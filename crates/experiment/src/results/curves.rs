//! What results keep of a recipe's distances.

use eval::Roc;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// True accepts at fixed rates of false accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// The equal error rate.
    pub equal_error_rate: f64,
    /// Entry k is for a false-accept rate of 10^(-k / 12). The list ends at the lowest rate that
    /// the number of impostors can measure.
    pub true_accepts: Vec<f32>,
}

impl Curve {
    const STEPS_PER_DECADE: usize = 12;

    pub(crate) fn of(roc: &Roc) -> Option<Self> {
        let rates = (0..=5 * Self::STEPS_PER_DECADE)
            .map_while(|step| roc.true_accepts_at(Self::false_accepts(step)));
        Some(Self {
            equal_error_rate: roc.equal_error_rate()?,
            true_accepts: rates.map(|rate| rate as f32).collect(),
        })
    }

    pub(crate) fn between(
        genuine: &[f32],
        impostors: impl IntoIterator<Item = f32>,
    ) -> Option<Self> {
        let mut roc = Roc::around(genuine);
        for distance in impostors {
            roc.add_impostor(distance);
        }
        Self::of(&roc)
    }

    /// From each probe's rank, which is 0 for a stranger, and its distance to the nearest person. A known
    /// probe that gets the wrong name is never rightly accepted, so its distance is infinite.
    pub(crate) fn open_set(probes: impl IntoIterator<Item = (u32, f32)>) -> Option<Self> {
        let mut known = Vec::new();
        let mut strangers = Vec::new();
        for (rank, distance) in probes {
            match rank {
                0 => strangers.push(distance),
                1 => known.push(distance),
                _ => known.push(f32::INFINITY),
            }
        }
        Self::between(&known, strangers)
    }

    /// The false-accept rate at which a curve has its entry `step`.
    pub fn false_accepts(step: usize) -> f64 {
        10f64.powf(-(step as f64) / Self::STEPS_PER_DECADE as f64)
    }

    /// The true accepts at a false-accept rate of 10^-decades.
    pub fn at(&self, decades: usize) -> Option<f64> {
        self.true_accepts
            .get(decades * Self::STEPS_PER_DECADE)
            .map(|&rate| rate.into())
    }
}

/// Distances to the right people and to others, counted in equal steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    /// Where the first step starts.
    pub least: f64,
    /// The width of a step.
    pub step: f64,
    /// Between a probe and its own person.
    pub genuine: Vec<u32>,
    /// Between a probe and somebody else.
    pub impostors: Vec<u32>,
}

impl Histogram {
    const STEPS: usize = 40;

    /// Failures, whose distance is infinite or the largest that there is, are left out.
    pub(crate) fn of<T: Copy + Into<f64>>(genuine: &[T], impostors: &[T]) -> Option<Self> {
        let [genuine, impostors] = [genuine, impostors].map(|distances| {
            let measured = distances.iter().map(|&distance| distance.into());
            measured
                .filter(|distance: &f64| distance.abs() < f32::MAX.into())
                .collect_vec()
        });
        let (&least, &most) = genuine.iter().chain(&impostors).minmax().into_option()?;
        let step = (most - least) / Self::STEPS as f64;
        let count = |distances: &[f64]| {
            let mut counts = vec![0; Self::STEPS];
            for distance in distances {
                counts[(((distance - least) / step) as usize).min(Self::STEPS - 1)] += 1;
            }
            counts
        };
        (step > 0.0 && !genuine.is_empty() && !impostors.is_empty()).then(|| Self {
            least,
            step,
            genuine: count(&genuine),
            impostors: count(&impostors),
        })
    }
}
