//! PCA and LDA in the space of a Gaussian kernel.

use subspace::{GaussianKernel, GramDecomposition};

use super::memory::{DOUBLE, Memory, Sizes};
use super::{Counts, Definition, FirstStep, FittedMethod, Input, Map, Start, lda, pca, svm};
use crate::encoder::Encoder;
use crate::{Error, limits};

pub(super) const PCA: Definition = Definition {
    start: Start::Kernel,
    settings: &["dims", "drop", "gamma"],
    most_dims: |fitting, counts| (pca::PLAIN.most_dims)(fitting, within_limit(counts)?),
    memory,
    fit: |input| fit(input, &pca::PLAIN),
    ..pca::PLAIN
};

pub(super) const LDA: Definition = Definition {
    start: Start::Kernel,
    settings: &["dims", "drop", "shrinkage", "gamma"],
    most_dims: |fitting, counts| lda::most_dims(fitting, within_limit(counts)?),
    memory,
    fit: |input| fit(input, &lda::LDA),
    ..lda::LDA
};

fn within_limit(counts: Counts) -> Result<Counts, Error> {
    if counts.images > limits::DECOMPOSED_SIDE {
        return Err(Error::Limit {
            what: "a kernel method's training images",
            needed: counts.images as u64,
            limit: limits::DECOMPOSED_SIDE as u64,
            remedy: "use another method",
        });
    }
    Ok(counts)
}

/// It keeps the training samples, and may have as many components as those.
fn memory(sizes: &Sizes) -> Memory {
    let Sizes {
        training,
        encoded,
        values,
        ..
    } = *sizes;
    let copies = if sizes.stored { 3.0 } else { 1.0 };
    Memory {
        decomposition: 0.0,
        held: training * (copies * (values + training) + encoded) * DOUBLE,
        working: training * (5.0 * training).max(2.0 * encoded) * DOUBLE,
    }
}

/// The `linear` method, with the kernel's values as its inner products.
fn fit(input: &Input<'_>, linear: &Definition) -> Result<FittedMethod, Error> {
    let gamma = svm::gamma(input.fitting, input.samples, input.are_grey_levels)?;
    let kernel = GaussianKernel::around(input.samples, gamma)?;
    let first_step = &FirstStep::OfProducts {
        gram: GramDecomposition::of_products(
            &kernel.values_from(input.samples, input.products()?)?,
        )?,
        sums: None,
    };
    let fitted = (linear.fit)(&Input {
        first_step,
        ..*input
    })?;
    let Map::OfProducts { projection, .. } = fitted.map else {
        return Err(Error::Stages(
            "a kernel needs a method that takes inner products",
        ));
    };
    Ok(FittedMethod {
        map: Map::OfSamples(Encoder::Kernel(kernel.then(projection))),
        ..fitted
    })
}
