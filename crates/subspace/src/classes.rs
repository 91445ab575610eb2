//! Samples grouped by their labels.

use std::collections::BTreeMap;

use faer::Mat;

use crate::Rows;
use crate::linalg::sum_over_ranges;

pub(crate) struct Classes {
    /// The number of samples in each class.
    pub sizes: Vec<f64>,
    of_sample: Vec<usize>,
}

impl Classes {
    pub(crate) fn of(labels: &[usize]) -> Self {
        let (mut indices, mut sizes) = (BTreeMap::new(), Vec::new());
        let class = |label| {
            let class = *indices.entry(label).or_insert(sizes.len());
            sizes.resize(indices.len(), 0.0);
            sizes[class] += 1.0;
            class
        };
        let of_sample = labels.iter().map(class).collect();
        Self { sizes, of_sample }
    }

    /// The samples of each class.
    pub(crate) fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.sizes.len()];
        for (sample, &class) in self.of_sample.iter().enumerate() {
            members[class].push(sample);
        }
        members
    }

    /// Each class's mean row, as a column.
    pub(crate) fn means(&self, rows: &dyn Rows) -> Mat<f64> {
        // Each task has sums of its own, so there are few unless they are small beside the data.
        let tasks = (rows.count() / (64 * self.sizes.len().max(1))).clamp(1, 8);
        let sums = sum_over_ranges(rows.count(), tasks, |range| {
            let (mut sums, mut values) = (
                Mat::zeros(rows.width(), self.sizes.len()),
                vec![0.0; rows.width()],
            );
            for row in range {
                rows.read(row, 0, &mut values);
                sums.col_as_slice_mut(self.of_sample[row])
                    .iter_mut()
                    .zip(&values)
                    .for_each(|(sum, value)| *sum += value);
            }
            sums
        });
        crate::linalg::scaled_columns(sums, |class| 1.0 / self.sizes[class])
    }
}

/// The mean of the rows.
pub(crate) fn mean_row(rows: &dyn Rows) -> Vec<f64> {
    Classes::of(&vec![0; rows.count()])
        .means(rows)
        .col_iter()
        .flat_map(|mean| mean.iter().copied())
        .collect()
}
