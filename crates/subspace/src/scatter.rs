//! The scatter matrix of many samples, from one pass over them.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use kernels::vectorized;

use crate::linalg::{add_outer_products, remove_mean, sum_over_ranges};
use crate::{Centering, Rows};

/// Samples that are taken at a time.
const BATCH: usize = 256;

/// What is subtracted from every sample, and the lower triangle of Σ z zᵀ for the centred z.
///
/// The samples are summed about the mean g of a few of them. With s = Σ (x - g), the mean is
/// g + s / n, and the scatter about it is smaller by s sᵀ / n, which is too little to cancel digits.
pub(crate) fn scatter(samples: &dyn Rows, centering: Centering) -> (Vec<f64>, Mat<f64>) {
    let (count, width) = (samples.count(), samples.width());
    let (mut guess, mut sample) = (vec![0.0; width], vec![0.0; width]);
    if centering == Centering::MeanSample {
        let few = (0..count).step_by(count.div_ceil(BATCH));
        for row in few.clone() {
            samples.read(row, 0, &mut sample);
            guess
                .iter_mut()
                .zip(&sample)
                .for_each(|(sum, value)| *sum += value);
        }
        guess.iter_mut().for_each(|sum| *sum /= few.len() as f64);
    }
    // A wide scatter is shared between threads by blocks, a narrow one by samples.
    let mut sums = sum_over_ranges(count, if width < 1024 { 8 } else { 1 }, |range| {
        let (mut sums, mut batch) = (Mat::zeros(width, width + 1), Mat::zeros(width, BATCH));
        for first in range.clone().step_by(BATCH) {
            let taken = BATCH.min(range.end - first);
            for offset in 0..taken {
                let (sample, total) =
                    (batch.col_as_slice_mut(offset), sums.col_as_slice_mut(width));
                samples.read(first + offset, 0, sample);
                match centering {
                    Centering::MeanSample => subtract_and_add(sample, &guess, total),
                    Centering::OwnMean => remove_mean(sample),
                }
            }
            add_outer_products(sums.subcols_mut(0, width), batch.subcols(0, taken));
        }
        sums
    });
    let (scatter, total) = sums.split_at_col_mut(width);
    let (total, share) = (total.as_ref(), 1.0 / count as f64);
    matmul(
        scatter,
        Accum::Add,
        total,
        total.transpose(),
        -share,
        Par::Seq,
    );
    guess
        .iter_mut()
        .zip(total.col(0).iter())
        .for_each(|(mean, total)| *mean += share * total);
    sums.truncate(width, width);
    (guess, sums)
}

fn subtract_and_add(sample: &mut [f64], guess: &[f64], total: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            for ((value, guess), total) in sample.iter_mut().zip(guess).zip(total) {
                *value -= guess;
                *total += *value;
            }
        },
    );
}
