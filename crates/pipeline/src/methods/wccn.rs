//! Whitening by the variation within people.

use subspace::{Centering, Wccn};

use super::{Definition, FittedMethod, Input, Metric, Start, rank_left};
use crate::{Error, Fitting};

pub(super) const WCCN: Definition = Definition {
    start: Start::Principal(Centering::MeanSample),
    settings: &["dims", "drop", "shrinkage"],
    shrinkage: 0.5,
    metric: Metric::L2,
    needs_images: false,
    // Whitening the last components of a large set would only amplify noise.
    usual_dims: |_, _| 512,
    most_dims: rank_left,
    memory: |sizes| sizes.linear(sizes.kept),
    fit,
};

fn fit(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let Fitting {
        drop, shrinkage, ..
    } = *input.fitting;
    let wccn = Wccn {
        drop,
        shrinkage,
        ..Wccn::new(input.principal_components()?)
    };
    let labels = input.labels;
    input.linear(
        |samples| Ok(wccn.fit_decomposed(samples, labels)?.into()),
        |gram| wccn.fit_gram(gram, labels),
    )
}
