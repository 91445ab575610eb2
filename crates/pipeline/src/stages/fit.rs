//! Decomposing a training set, fitting methods to it, and encoding with them.

use std::collections::BTreeSet;

use kernels::row_moments;
use subspace::{
    Centering, Components, Decomposition, GramDecomposition, GramProjection, Mpca, MpcaProjection,
    OwnMeansRemoved, Projection, Rows,
};
use symmetry::Face;

use super::{Block, Codes, Encoder, Gram, Table, View};
use crate::methods::{Counts, Start};
use crate::{Error, Fitting, limits};

pub(crate) fn check_side(start: Start, samples: usize, values: usize) -> Result<(), Error> {
    if matches!(start, Start::Principal(_)) && samples.min(values) > limits::DECOMPOSED_SIDE {
        let (what, remedy) = (
            "the lesser of the training images and the values in one",
            "choose a smaller --size",
        );
        return Err(Error::Limit {
            what,
            needed: samples.min(values) as u64,
            limit: limits::DECOMPOSED_SIDE as u64,
            remedy,
        });
    }
    Ok(())
}

/// The result of a [`Start`].
pub struct Decomposed<'a>(Shared<'a>);

enum Shared<'a> {
    OfSamples(Decomposition<'a>),
    OfProducts {
        gram: GramDecomposition<'a>,
        /// The training samples' sums, if their own means were removed.
        sums: Option<Vec<f64>>,
    },
    Modes(MpcaProjection),
    Nothing,
}

/// A fitted method.
#[derive(Clone, Debug)]
pub struct Fitted {
    map: Map,
    /// The principal components or MPCA features that were kept.
    pub dims: Option<usize>,
    /// The share of the training images' energy in the principal components that were kept.
    pub energy: Option<f64>,
    /// Whether ICA met its tolerance.
    pub converged: Option<bool>,
}

#[derive(Clone, Debug)]
enum Map {
    OfSamples(Encoder),
    OfProducts {
        projection: GramProjection,
        training_sums: Option<Vec<f64>>,
    },
}

impl Fitted {
    pub(crate) fn of(encoder: Encoder) -> Self {
        Self {
            map: Map::OfSamples(encoder),
            dims: None,
            energy: None,
            converged: None,
        }
    }

    /// If this method's codes are the first values of those of `longer`, which was fitted from
    /// the same decomposition, their number.
    pub fn start_of(&self, longer: &Self) -> Option<usize> {
        match (&self.map, &longer.map) {
            (Map::OfSamples(Encoder::Linear(shorter)), Map::OfSamples(Encoder::Linear(longer))) => {
                longer.starts_with(shorter).then(|| shorter.offset().len())
            }
            (
                Map::OfProducts {
                    projection: shorter,
                    ..
                },
                Map::OfProducts {
                    projection: longer, ..
                },
            ) => longer.starts_with(shorter).then(|| shorter.code_length()),
            _ => None,
        }
    }
}

/// One view of the rows that a method is fitted on.
pub struct Training<'a> {
    block: Block<'a>,
    face: Face,
    samples: View<'a>,
    labels: Vec<usize>,
    people: usize,
}

impl<'a> Training<'a> {
    /// The `rows` of the Gram matrix's table, where `person_of` gives each sample's person.
    pub fn new(
        gram: &'a Gram<'a>,
        face: Face,
        rows: &'a [usize],
        person_of: impl Fn(usize) -> usize,
    ) -> Result<Self, Error> {
        let labels: Vec<usize> = rows
            .iter()
            .map(|&row| person_of(gram.table.sample_of(row)))
            .collect();
        let people = labels.iter().collect::<BTreeSet<_>>().len();
        Ok(Self {
            block: gram.block(rows)?,
            face,
            samples: gram.table.view(face, rows)?,
            labels,
            people,
        })
    }

    /// Does the first step of the methods that have this `start`.
    pub fn decompose(&self, start: Start) -> Result<Decomposed<'_>, Error> {
        check_side(start, self.samples.count(), self.samples.width())?;
        Ok(Decomposed(match start {
            Start::Samples => Shared::Nothing,
            Start::Multilinear => {
                Shared::Modes(Mpca::new(self.table().size(self.face).1).decompose(&self.samples)?)
            }
            Start::Principal(centering) if self.shared_products_serve() => {
                self.decompose_products(centering)?
            }
            Start::Principal(centering) => {
                Shared::OfSamples(Decomposition::of_samples(&self.samples, centering)?)
            }
        }))
    }

    /// The scatter is smaller if there are more samples than values. And of samples that lie far
    /// from the origin, the shared products have lost the differences.
    fn shared_products_serve(&self) -> bool {
        self.samples.count() <= self.samples.width()
            && (self.table().all_bytes() || kernels::distant_origin(&self.samples).is_none())
    }

    fn decompose_products(&self, centering: Centering) -> Result<Shared<'_>, Error> {
        let sums = (centering == Centering::OwnMean).then(|| sums(&self.samples));
        let products = &self.block.against(self.face, self.block.rows)?;
        let gram = match &sums {
            Some(sums) => GramDecomposition::of_products_without_own_means(
                &self.without_own_means(products, sums, sums),
            )?,
            None => GramDecomposition::of_products(products)?,
        };
        Ok(Shared::OfProducts {
            gram: gram.with_samples(&self.samples)?,
            sums,
        })
    }

    fn without_own_means<'b>(
        &self,
        products: &'b dyn Rows,
        row_sums: &'b [f64],
        column_sums: &'b [f64],
    ) -> OwnMeansRemoved<'b> {
        OwnMeansRemoved {
            products,
            row_sums,
            column_sums,
            sample_width: self.samples.width(),
        }
    }

    fn table(&self) -> &Table {
        self.block.products.table
    }

    /// Fits a method, from the result of its own [`Method::start`](crate::Method::start).
    pub fn fit(&self, decomposed: &Decomposed<'_>, fitting: &Fitting) -> Result<Fitted, Error> {
        fitting.check_counts(self.labels.len(), self.people)?;
        (fitting.method.definition().fit)(&Input {
            training: self,
            shared: &decomposed.0,
            fitting,
        })
    }

    /// The codes of a block's rows, under a method that was fitted here.
    pub fn encode(&self, fitted: &Fitted, block: &Block<'_>) -> Result<Codes, Error> {
        let samples = &block.products.table.view(self.face, block.rows)?;
        let products = || block.against(self.face, self.block.rows);
        Ok(match &fitted.map {
            Map::OfSamples(Encoder::Svm(svm)) => Codes::of(&svm.scores(samples, &products()?)?),
            Map::OfSamples(encoder) => encoder.encode(samples)?,
            Map::OfProducts {
                projection,
                training_sums: None,
            } => Codes::of(&projection.transform_products(&products()?)?),
            Map::OfProducts {
                projection,
                training_sums: Some(known),
            } => Codes::of(&projection.transform_products(&self.without_own_means(
                &products()?,
                &sums(samples),
                known,
            ))?),
        })
    }
}

fn sums(samples: &dyn Rows) -> Vec<f64> {
    row_moments(samples)
        .iter()
        .map(|moments| moments[0])
        .collect()
}

const OTHER_START: Error = Error::Stages("the method has another start");

/// What a method's `fit` is given.
pub(crate) struct Input<'a> {
    training: &'a Training<'a>,
    shared: &'a Shared<'a>,
    pub fitting: &'a Fitting,
}

impl Input<'_> {
    pub(crate) fn samples(&self) -> &dyn Rows {
        &self.training.samples
    }

    pub(crate) fn labels(&self) -> &[usize] {
        &self.training.labels
    }

    pub(crate) fn counts(&self) -> Counts {
        Counts {
            images: self.labels().len(),
            people: self.training.people,
        }
    }

    pub(crate) fn table(&self) -> &Table {
        self.training.table()
    }

    pub(crate) fn sample_height(&self) -> usize {
        self.table().size(self.training.face).1
    }

    /// The inner products between the samples.
    pub(crate) fn products(&self) -> Result<impl Rows, Error> {
        self.training
            .block
            .against(self.training.face, self.training.block.rows)
    }

    pub(crate) fn modes(&self) -> Result<&MpcaProjection, Error> {
        match self.shared {
            Shared::Modes(modes) => Ok(modes),
            _ => Err(OTHER_START),
        }
    }

    /// The principal components that the settings ask for.
    pub(crate) fn principal_components(&self) -> Result<Components, Error> {
        Ok(Components::Count(self.kept_energies()?.len()))
    }

    fn energies(&self) -> Result<&[f64], Error> {
        match self.shared {
            Shared::OfSamples(decomposition) => Ok(decomposition.energies()),
            Shared::OfProducts { gram, .. } => Ok(gram.energies()),
            _ => Err(OTHER_START),
        }
    }

    fn kept_energies(&self) -> Result<&[f64], Error> {
        let left = self
            .energies()?
            .get(self.fitting.drop..)
            .unwrap_or_default();
        let count = self
            .fitting
            .components(self.counts(), left.len())
            .resolve(left)?;
        Ok(&left[..count])
    }

    /// Fits a method that starts from principal components, in whichever way those were found.
    pub(crate) fn linear(
        &self,
        from_samples: impl FnOnce(&Decomposition<'_>) -> Result<Projection, subspace::Error>,
        from_products: impl FnOnce(&GramDecomposition<'_>) -> Result<GramProjection, subspace::Error>,
    ) -> Result<Fitted, Error> {
        let map = match self.shared {
            Shared::OfSamples(decomposition) => {
                Map::OfSamples(Encoder::Linear(from_samples(decomposition)?))
            }
            Shared::OfProducts { gram, sums } => Map::OfProducts {
                projection: from_products(gram)?,
                training_sums: sums.clone(),
            },
            _ => return Err(OTHER_START),
        };
        let kept = self.kept_energies()?;
        let energy = kept.iter().sum::<f64>() / self.energies()?.iter().sum::<f64>();
        Ok(Fitted {
            map,
            dims: Some(kept.len()),
            energy: Some(energy),
            converged: None,
        })
    }
}

impl Decomposed<'_> {
    /// An encoder that takes samples, and so needs the training images no more (unless it is an SVM).
    pub fn standalone(&self, fitted: Fitted) -> Result<Encoder, Error> {
        match fitted.map {
            Map::OfSamples(encoder) => Ok(encoder),
            Map::OfProducts { projection, .. } => {
                Ok(Encoder::Linear(self.for_samples(&projection)?))
            }
        }
    }

    /// The first `count` directions of a linear method, as samples. Other methods have none.
    pub fn directions(&self, fitted: &Fitted, count: usize) -> Result<Vec<Vec<f64>>, Error> {
        let first = match &fitted.map {
            Map::OfSamples(Encoder::Linear(projection)) => projection.truncated(count),
            Map::OfProducts { projection, .. } => self.for_samples(&projection.truncated(count))?,
            Map::OfSamples(_) => return Ok(Vec::new()),
        };
        Ok(first
            .basis()
            .col_iter()
            .map(|column| column.iter().copied().collect())
            .collect())
    }

    fn for_samples(&self, projection: &GramProjection) -> Result<Projection, Error> {
        match &self.0 {
            Shared::OfProducts { gram, .. } => Ok(gram.for_samples(projection)?),
            _ => Err(OTHER_START),
        }
    }
}
