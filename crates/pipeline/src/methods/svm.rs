//! The SVM on the samples themselves. It works from the inner products that all recipes share.

use classify::{Kernel, Rows, Svm};

use super::memory::{DOUBLE, GALLERY_PADDING, Memory, SINGLE, Sizes};
use super::{Definition, FittedMethod, Input, Metric, Start};
use crate::encoder::Encoder;
use crate::{Error, Fitting, Gamma, SvmKernel};

pub(super) const SVM: Definition = Definition {
    start: Start::Products,
    settings: &[],
    shrinkage: 0.0,
    metric: Metric::L2,
    needs_images: false,
    usual_dims: |_, _| usize::MAX,
    most_dims: |_, _| Ok(None),
    memory,
    fit,
};

fn memory(sizes: &Sizes) -> Memory {
    let Sizes {
        people,
        gallery,
        largest_pair,
        values,
        ..
    } = *sizes;
    let one_pair = 2.0 * largest_pair * (largest_pair / 2.0 + values.min(largest_pair)) * DOUBLE;
    let pairs = (people * (people - 1.0) / 2.0).max(1.0);
    let solving = gallery * gallery * SINGLE + one_pair * sizes.threads.min(pairs);
    let storing = if sizes.stored {
        (3.0 * gallery + GALLERY_PADDING) * values * SINGLE
    } else {
        0.0
    };
    Memory {
        decomposition: 0.0,
        held: people * (gallery * DOUBLE + sizes.encoded * SINGLE),
        working: solving.max(storing),
    }
}

fn fit(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let svm = parameters(input.fitting, input.samples, input.are_grey_levels)?;
    Ok(FittedMethod::of(Encoder::Svm(
        svm.fit_products(input.products()?, input.labels)?,
    )))
}

/// The SVM that `fitting` asks for on these training `samples`.
pub(crate) fn parameters(
    fitting: &Fitting,
    samples: &dyn Rows,
    are_grey_levels: bool,
) -> Result<Svm, Error> {
    let kernel = match fitting.kernel {
        SvmKernel::Linear => Kernel::Linear,
        SvmKernel::Rbf => Kernel::Rbf {
            gamma: gamma(fitting, samples, are_grey_levels)?,
        },
    };
    Ok(Svm {
        kernel,
        c: fitting.cost,
        balance: fitting.balance,
    })
}

/// The Gaussian kernel's γ that `fitting` asks for on these training `samples`.
pub(super) fn gamma(
    fitting: &Fitting,
    samples: &dyn Rows,
    are_grey_levels: bool,
) -> Result<f64, Error> {
    Ok(match fitting.gamma {
        Gamma::Value(gamma) => gamma,
        Gamma::Scale => match Kernel::scaled_to(samples)? {
            Kernel::Rbf { gamma } => gamma,
            Kernel::Linear => return Err(Error::Stages("a scaled kernel is Gaussian")),
        },
        Gamma::Unit => {
            let range = if are_grey_levels {
                255.0
            } else {
                range_of(samples)
            };
            (2.0 / range).powi(2) / samples.width() as f64
        }
    })
}

/// The greatest value less the least.
fn range_of(samples: &dyn Rows) -> f64 {
    let mut least = f64::MAX;
    let mut greatest = f64::MIN;
    let mut values = vec![0.0; samples.width()];
    for row in 0..samples.count() {
        samples.read(row, 0, &mut values);
        least = values.iter().copied().fold(least, f64::min);
        greatest = values.iter().copied().fold(greatest, f64::max);
    }
    greatest - least
}
