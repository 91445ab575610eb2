//! Two-dimensional PCA.

use subspace::{Components, TwoDimensionalPca};

use super::memory::{DOUBLE, Memory, Sizes};
use super::{Counts, Definition, Dims, FittedMethod, Input, Metric, Start};
use crate::encoder::Encoder;
use crate::{Error, Fitting};

pub(super) const TWO_DIMENSIONAL_PCA: Definition = Definition {
    start: Start::Own,
    settings: &["dims"],
    shrinkage: 0.0,
    metric: Metric::Columns(0),
    needs_images: true,
    usual_dims: |_, _| USUAL_COLUMNS,
    most_dims,
    memory,
    fit,
};

const USUAL_COLUMNS: usize = 5;

/// The columns of a code.
pub(crate) fn columns(fitting: &Fitting) -> usize {
    match fitting.dims {
        Dims::Given(Components::Count(count)) => count,
        _ => USUAL_COLUMNS,
    }
}

fn most_dims(fitting: &Fitting, _: Counts) -> Result<Option<usize>, Error> {
    match fitting.dims {
        Dims::Auto | Dims::Given(Components::Count(_)) => Ok(None),
        Dims::Given(_) => Err(Error::setting(
            "method",
            fitting.method,
            "give its dims as a count of columns, such as 5",
        )),
    }
}

fn memory(sizes: &Sizes) -> Memory {
    let [width, height] = sizes.image;
    let code_length = height * sizes.kept.min(width);
    Memory {
        decomposition: 0.0,
        held: (height * height + sizes.encoded * code_length) * DOUBLE,
        working: (12.0 * width * width * DOUBLE).max(2.0 * sizes.matching(code_length)),
    }
}

fn fit(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let method = TwoDimensionalPca {
        height: input.sample_height,
        columns: columns(input.fitting),
    };
    let mut fitted = FittedMethod::of(Encoder::Multilinear(method.fit(input.samples)?, None));
    fitted.dims = Some(method.columns);
    Ok(fitted)
}
