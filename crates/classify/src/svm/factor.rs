//! Rows that have given inner products, for a solver that takes no kernel matrix.

use kernels::vectorized;
use ndarray::Array2;

/// L with L Lᵀ equal to a positive semi-definite matrix, by Cholesky's method. Taking the largest
/// pivot first lets it stop at the rank.
pub(super) struct Factor {
    size: usize,
    columns: Vec<f64>,
}

impl Factor {
    /// `column` fills in one column of the matrix. What is left of the `diagonal` below `floor` is rounding.
    pub(super) fn of(
        diagonal: Vec<f64>,
        floor: f64,
        mut column: impl FnMut(usize, &mut [f64]),
    ) -> Self {
        let (size, mut left) = (diagonal.len(), diagonal);
        let mut columns = Vec::new();
        while let Some(pivot) = (0..size)
            .filter(|&i| left[i] > floor)
            .max_by(|&a, &b| left[a].total_cmp(&left[b]))
        {
            let done = columns.len();
            columns.resize(done + size, 0.0);
            let (earlier, newest) = columns.split_at_mut(done);
            column(pivot, newest);
            vectorized(
                #[inline(always)]
                || {
                    for earlier in earlier.chunks_exact(size) {
                        let weight = earlier[pivot];
                        for (value, other) in newest.iter_mut().zip(earlier) {
                            *value -= weight * other;
                        }
                    }
                },
            );
            let scale = 1.0 / left[pivot].sqrt();
            for (value, left) in newest.iter_mut().zip(&mut left) {
                *value *= scale;
                *left -= *value * *value;
            }
            left[pivot] = 0.0;
        }
        Self { size, columns }
    }

    pub(super) fn rank(&self) -> usize {
        self.columns.len() / self.size
    }

    /// The rows of L, padded with zeros to `width`.
    pub(super) fn rows(&self, width: usize) -> Array2<f64> {
        let value = |(row, column)| {
            self.columns
                .get(column * self.size + row)
                .copied()
                .unwrap_or(0.0)
        };
        Array2::from_shape_fn((self.size, width), value)
    }
}
