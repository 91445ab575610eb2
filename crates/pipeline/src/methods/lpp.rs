//! Locality preserving projections after PCA.

use subspace::Lpp;

use super::{Definition, FittedMethod, Input, lda};
use crate::Error;

pub(super) const LPP: Definition = Definition {
    settings: &["dims", "drop"],
    // It holds the training codes several times, and a few matrices of kept x kept.
    memory: |sizes| {
        sizes.linear_with_scratch(
            sizes.kept.min(sizes.people),
            (5.0 * sizes.training + 8.0 * sizes.kept) * sizes.kept,
        )
    },
    fit,
    ..lda::LDA
};

fn fit(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let lpp = Lpp {
        components: input.principal_components()?,
        drop: input.fitting.drop,
    };
    let labels = input.labels;
    input.linear(
        |samples| Ok(lpp.fit_decomposed(samples, labels)?.into()),
        |gram| lpp.fit_gram(gram, labels),
    )
}
