//! Multilinear PCA, alone and followed by LDA.

use subspace::{Mpca, MpcaLda, MpcaProjection};

use super::memory::{DOUBLE, Memory, Sizes};
use super::{Definition, FittedMethod, Input, Metric, Start, lda};
use crate::encoder::Encoder;
use crate::{Error, Fitting, limits};

pub(super) const MPCA: Definition = Definition {
    start: Start::Multilinear,
    settings: &["dims"],
    shrinkage: 0.0,
    metric: Metric::L2,
    needs_images: true,
    usual_dims: |_, _| usize::MAX,
    most_dims: |_, _| Ok(None),
    memory,
    fit: fit_alone,
};

pub(super) const MPCA_LDA: Definition = Definition {
    settings: &["dims", "shrinkage", "scaling"],
    usual_dims: lda::usual_dims,
    most_dims: |fitting, counts| {
        lda::most_dims(
            &Fitting {
                drop: 0,
                ..*fitting
            },
            counts,
        )
    },
    fit: fit_with_lda,
    ..MPCA
};

/// The features are checked later, once their number is known.
fn memory(sizes: &Sizes) -> Memory {
    let [width, height] = sizes.image;
    let scatters = width * width + height * height;
    Memory {
        decomposition: (8.0 * scatters + (8.0 + sizes.threads) * sizes.values) * DOUBLE,
        ..Memory::default()
    }
}

fn fit_alone(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let model = parameters(input)?.fit_decomposed(input.modes()?, input.samples)?;
    let mut fitted = FittedMethod::of(Encoder::Multilinear(MpcaProjection::clone(&model), None));
    fitted.dims = Some(model.code_length());
    Ok(fitted)
}

fn fit_with_lda(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let Fitting {
        shrinkage, scaling, ..
    } = *input.fitting;
    let method = MpcaLda {
        mpca: parameters(input)?,
        shrinkage,
        scaling,
    };
    let model = method.fit_decomposed(input.modes()?, input.samples, input.labels)?;
    let lda = model.lda().projection().clone();
    let mut fitted = FittedMethod::of(Encoder::Multilinear(
        MpcaProjection::clone(model.mpca()),
        Some(lda),
    ));
    fitted.dims = Some(model.mpca().code_length());
    Ok(fitted)
}

fn parameters(input: &Input<'_>) -> Result<Mpca, Error> {
    let features = input.modes()?.code_length();
    // Only now is it known how many features are to be ordered, encoded and matched.
    let rows = 2 * input.samples.count() + 2 * input.to_encode;
    limits::check_memory(
        "MPCA's features",
        (rows * features * size_of::<f64>()) as u64,
        "choose a smaller --size",
    )?;
    Ok(Mpca {
        components: input.fitting.components(input.counts, features),
        ..Mpca::new(input.sample_height)
    })
}
