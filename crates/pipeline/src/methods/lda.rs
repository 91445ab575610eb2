//! Linear discriminant analysis after PCA.

use subspace::{Centering, Lda};

use super::{Counts, Definition, FittedMethod, Input, Metric, Start, rank_left, two_fifths};
use crate::{Error, Fitting};

pub(super) const LDA: Definition = Definition {
    start: Start::Principal(Centering::MeanSample),
    settings: &["dims", "drop", "shrinkage", "scaling"],
    shrinkage: 0.0,
    metric: Metric::L2,
    needs_images: false,
    usual_dims,
    most_dims,
    memory: |sizes| sizes.linear(sizes.kept.min(sizes.people)),
    fit,
};

/// LDA overfits as its components near the rank of the scatter within people.
pub(super) fn usual_dims(fitting: &Fitting, counts: Counts) -> usize {
    two_fifths(fitting, counts).min((4 * (counts.images - counts.people)).div_ceil(5))
}

pub(super) fn most_dims(fitting: &Fitting, counts: Counts) -> Result<Option<usize>, Error> {
    let refuse = |remedy: &str| Err(Error::setting("method", fitting.method, remedy));
    if counts.people < 2 {
        return refuse("it needs two people to separate; pca works with one");
    }
    if counts.images <= counts.people {
        return refuse(
            "it needs somebody with two training images; pca and the default recipe work with one each",
        );
    }
    // Without shrinkage, the scatter within people must have full rank.
    let within = if fitting.shrinkage == 0.0 {
        counts.images - counts.people
    } else {
        usize::MAX
    };
    Ok(rank_left(fitting, counts)?.map(|rank| rank.min(within)))
}

fn fit(input: &Input<'_>) -> Result<FittedMethod, Error> {
    let Fitting {
        drop,
        shrinkage,
        scaling,
        ..
    } = *input.fitting;
    let lda = Lda {
        components: input.principal_components()?,
        drop,
        shrinkage,
        scaling,
    };
    let labels = input.labels;
    input.linear(
        |samples| Ok(lda.fit_decomposed(samples, labels)?.into()),
        |gram| lda.fit_gram(gram, labels),
    )
}
