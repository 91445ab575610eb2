//! How the variation of the images divides between their even and odd parts.

use facedata::Dataset;
use pipeline::Face;
use pipeline::stages::Table;

use crate::pictures::{image_of, tile};
use crate::{Error, Strip, Variation};

/// Sums of squares at each position of the weighted face at weight 1, whose left side is the even
/// part and whose right side is the odd part.
pub(super) struct Parts {
    size: (usize, usize),
    between: Vec<f64>,
    within: Vec<f64>,
    /// The energy of each sample's odd part.
    pub odd_energies: Vec<f64>,
}

impl Parts {
    pub(super) fn of(dataset: &Dataset, table: &Table) -> Result<Self, Error> {
        let (face, count) = (Face::Weighted(1.0), dataset.samples().len());
        let size = table.size(face);
        let zeros = || vec![0.0; size.0 * size.1];
        let mut parts = Self {
            size,
            between: zeros(),
            within: zeros(),
            odd_energies: vec![0.0; count],
        };
        let mut total = zeros();
        for own in dataset.by_person() {
            let (view, mut sum) = (table.view(face, &own)?, zeros());
            for (row, &sample) in own.iter().enumerate() {
                let values = view.row(row);
                sum.iter_mut().zip(&mut parts.within).zip(&values).for_each(
                    |((sum, squares), value)| {
                        *sum += value;
                        *squares += value * value;
                    },
                );
                parts.odd_energies[sample] =
                    parts.side(&values, true).map(|value| value * value).sum();
            }
            for (at, sum) in sum.into_iter().enumerate() {
                parts.within[at] -= sum * sum / own.len() as f64;
                parts.between[at] += sum * sum / own.len() as f64;
                total[at] += sum;
            }
        }
        parts
            .between
            .iter_mut()
            .zip(total)
            .for_each(|(between, total)| *between -= total * total / count as f64);
        Ok(parts)
    }

    /// The values of the even part, or of the odd part, each from the edge to the axis.
    fn side<'a>(&self, values: &'a [f64], odd: bool) -> impl Iterator<Item = f64> + use<'a> {
        let width = self.size.0;
        let columns = if odd { width / 2 } else { width.div_ceil(2) };
        values.chunks_exact(width).flat_map(move |row| {
            (0..columns).map(move |at| row[if odd { width - 1 - at } else { at }])
        })
    }

    pub(super) fn shares(&self, features: &str) -> Variation {
        let total = self
            .between
            .iter()
            .chain(&self.within)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let shares = |values: &[f64]| {
            [false, true].map(|odd| self.side(values, odd).sum::<f64>().max(0.0) / total)
        };
        Variation {
            features: features.into(),
            between: shares(&self.between),
            within: shares(&self.within),
        }
    }

    pub(super) fn strip(&self) -> Result<Strip, Error> {
        let most = self
            .between
            .iter()
            .chain(&self.within)
            .copied()
            .fold(0.0, f64::max)
            .sqrt() as f32;
        let mut pictures = Vec::new();
        for (name, values) in [
            ("between people", &self.between),
            ("within people", &self.within),
        ] {
            for (part, odd) in [("even", false), ("odd", true)]
                .into_iter()
                .take(self.size.0.min(2))
            {
                let deviations: Vec<f64> = self
                    .side(values, odd)
                    .map(|value| value.max(0.0).sqrt())
                    .collect();
                let image = image_of(&deviations, (deviations.len() / self.size.1, self.size.1));
                pictures.push(tile(format!("{name}, {part}"), &image, Some((0.0, most)))?);
            }
        }
        Ok(Strip {
            group: "Where the pixels vary".into(),
            title: "Standard deviation, all on one scale; brighter is more".into(),
            pictures,
        })
    }
}
