//! Principal component analysis, in paper 2's three forms.

use subspace::{Centering, Pca};

use super::{Definition, FittedMethod, Input, Metric, Start, rank_left, two_fifths};
use crate::Error;

pub(super) const PLAIN: Definition = Definition {
    start: Start::Principal(Centering::MeanSample),
    settings: &["dims", "drop"],
    shrinkage: 0.0,
    metric: Metric::L2,
    needs_images: false,
    usual_dims: two_fifths,
    most_dims: rank_left,
    memory: |sizes| sizes.linear(sizes.kept),
    fit: |input| fit(input, false),
};

pub(super) const WITHOUT_OWN_MEANS: Definition = Definition {
    start: Start::Principal(Centering::OwnMean),
    ..PLAIN
};

pub(super) const WHITENED: Definition = Definition {
    fit: |input| fit(input, true),
    ..PLAIN
};

fn fit(input: &Input<'_>, whiten: bool) -> Result<FittedMethod, Error> {
    let pca = Pca {
        drop: input.fitting.drop,
        whiten,
        ..Pca::new(input.principal_components()?)
    };
    input.linear(
        |samples| Ok(pca.fit_decomposed(samples)?.into()),
        |gram| pca.fit_gram(gram),
    )
}
