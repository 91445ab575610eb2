//! The SVM on the samples themselves. It works from the inner products that all recipes share.

use classify::{Kernel, Rows, Svm};

use super::{Definition, Start};
use crate::stages::{Encoder, Fitted, Input};
use crate::{Error, Fitting, Gamma, SvmKernel};

pub(super) const SVM: Definition = Definition {
    start: Start::Samples,
    settings: &[],
    shrinkage: 0.0,
    usual_dims: |_, _| usize::MAX,
    most_dims: |_, _| Ok(None),
    fit,
};

fn fit(input: &Input<'_>) -> Result<Fitted, Error> {
    let svm = parameters(input.fitting, input.samples(), input.table().all_bytes())?;
    Ok(Fitted::of(Encoder::Svm(
        svm.fit_products(&input.products()?, input.labels())?,
    )))
}

/// The SVM that `fitting` asks for on these training `samples`.
pub(crate) fn parameters(
    fitting: &Fitting,
    samples: &dyn Rows,
    are_grey_levels: bool,
) -> Result<Svm, Error> {
    let kernel = match (fitting.kernel, fitting.gamma) {
        (SvmKernel::Linear, _) => Kernel::Linear,
        (SvmKernel::Rbf, Gamma::Scale) => Kernel::scaled_to(samples)?,
        (SvmKernel::Rbf, Gamma::Value(gamma)) => Kernel::Rbf { gamma },
        (SvmKernel::Rbf, Gamma::Unit) => {
            let range = if are_grey_levels {
                255.0
            } else {
                range_of(samples)
            };
            Kernel::Rbf {
                gamma: (2.0 / range).powi(2) / samples.width() as f64,
            }
        }
    };
    Ok(Svm {
        kernel,
        c: fitting.cost,
        balance: fitting.balance,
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
