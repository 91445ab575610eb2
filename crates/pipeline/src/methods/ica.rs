//! Independent component analysis, in Bartlett's two architectures.

use std::cell::Cell;

use subspace::{Architecture, Centering, Ica, IcaSolver};

use super::memory::with_packed_copy;
use super::{Counts, Definition, FittedMethod, Input, Metric, Start, rank_left, two_fifths};
use crate::{Error, Fitting};

/// Paper 1's limit for InfoMax.
const MOST_FOR_INFOMAX: usize = 200;

pub(super) const BASIS_IMAGES: Definition = Definition {
    start: Start::Principal(Centering::OwnMean),
    settings: &["dims", "drop", "ica"],
    shrinkage: 0.0,
    metric: Metric::L2,
    needs_images: false,
    usual_dims,
    most_dims: rank_left,
    // The pixels are the observations.
    memory: |sizes| {
        sizes.linear_with_scratch(
            sizes.kept,
            sizes.values * (with_packed_copy(sizes.kept) + 3.0 * sizes.kept),
        )
    },
    fit: |input| fit(input, Architecture::BasisImages),
};

pub(super) const COEFFICIENTS: Definition = Definition {
    start: Start::Principal(Centering::MeanSample),
    memory: |sizes| {
        sizes.linear_with_scratch(
            sizes.kept,
            (4.0 * sizes.training + 20.0 * sizes.kept) * sizes.kept,
        )
    },
    fit: |input| fit(input, Architecture::Coefficients),
    ..BASIS_IMAGES
};

fn usual_dims(fitting: &Fitting, counts: Counts) -> usize {
    match fitting.ica {
        IcaSolver::FastIca => two_fifths(fitting, counts),
        IcaSolver::InfoMax => two_fifths(fitting, counts).min(MOST_FOR_INFOMAX),
    }
}

fn fit(input: &Input<'_>, architecture: Architecture) -> Result<FittedMethod, Error> {
    let Fitting {
        drop, ica: solver, ..
    } = *input.fitting;
    let ica = Ica {
        drop,
        ..Ica::new(input.principal_components()?, architecture, solver)
    };
    let converged = Cell::new(false);
    let mut fitted = input.linear(
        |samples| {
            let model = ica.fit_decomposed(samples)?;
            converged.set(model.convergence.converged);
            Ok(model.into())
        },
        |gram| {
            let model = ica.fit_gram(gram)?;
            converged.set(model.convergence.converged);
            Ok(model.projection)
        },
    )?;
    fitted.converged = Some(converged.get());
    Ok(fitted)
}
