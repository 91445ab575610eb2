//! Decomposing a training set, fitting methods to it, and encoding with them.

use std::collections::BTreeSet;

use kernels::row_moments;
use subspace::{
    Centering, Decomposition, GramDecomposition, GramProjection, Mpca, OwnMeansRemoved, Projection,
    Rows,
};
use symmetry::Face;

use super::{Block, Codes, Encoder, Gram, Table, View};
use crate::methods::{Counts, FirstStep, FittedMethod, Input, Map, Start};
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
pub struct Decomposed<'a>(FirstStep<'a>);

/// One view of the rows that a method is fitted on.
pub struct TrainingSet<'a> {
    block: Block<'a>,
    face: Face,
    samples: View<'a>,
    labels: Vec<usize>,
    people: usize,
}

impl<'a> TrainingSet<'a> {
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
            Start::Own | Start::Nothing => FirstStep::Nothing,
            Start::Products | Start::Kernel => {
                FirstStep::Products(Box::new(self.block.against(self.face, self.block.rows)?))
            }
            Start::Multilinear => FirstStep::Modes(
                Mpca::new(self.table().size(self.face).1).decompose(&self.samples)?,
            ),
            Start::Principal(centering) if self.shared_products_serve() => {
                self.decompose_products(centering)?
            }
            Start::Principal(centering) => {
                FirstStep::OfSamples(Decomposition::of_samples(&self.samples, centering)?)
            }
        }))
    }

    /// The scatter is smaller if there are more samples than values. And of samples that lie far
    /// from the origin, the shared products have lost the differences.
    fn shared_products_serve(&self) -> bool {
        self.samples.count() <= self.samples.width()
            && (self.table().all_bytes() || kernels::distant_origin(&self.samples).is_none())
    }

    fn decompose_products(&self, centering: Centering) -> Result<FirstStep<'_>, Error> {
        let sums = (centering == Centering::OwnMean).then(|| sums(&self.samples));
        let products = &self.block.against(self.face, self.block.rows)?;
        let gram = match &sums {
            Some(sums) => GramDecomposition::of_products_without_own_means(
                &self.without_own_means(products, sums, sums),
            )?,
            None => GramDecomposition::of_products(products)?,
        };
        Ok(FirstStep::OfProducts {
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
    pub fn fit(
        &self,
        decomposed: &Decomposed<'_>,
        fitting: &Fitting,
    ) -> Result<FittedMethod, Error> {
        fitting.check_counts(self.labels.len(), self.people)?;
        (fitting.method.definition().fit)(&Input {
            fitting,
            first_step: &decomposed.0,
            samples: &self.samples,
            labels: &self.labels,
            counts: Counts {
                images: self.labels.len(),
                people: self.people,
            },
            sample_height: self.table().size(self.face).1,
            are_grey_levels: self.table().all_bytes(),
            to_encode: self.table().pictures().len(),
        })
    }

    /// The codes of a block's rows, under a method that was fitted here.
    pub fn encode(&self, fitted: &FittedMethod, block: &Block<'_>) -> Result<Codes, Error> {
        let samples = &block.products.table.view(self.face, block.rows)?;
        let products = || block.against(self.face, self.block.rows);
        Ok(match &fitted.map {
            Map::OfSamples(Encoder::Svm(svm)) => Codes::of(&svm.scores(samples, &products()?)?),
            Map::OfSamples(Encoder::Kernel(method)) => {
                let (kernel, projection) = method.parts();
                Codes::of(&projection.transform(&kernel.values_from(samples, &products()?)?)?)
            }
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

impl Decomposed<'_> {
    /// An encoder that takes samples, and so needs the training images no more (unless it is an SVM).
    pub fn standalone(&self, fitted: FittedMethod) -> Result<Encoder, Error> {
        match fitted.map {
            Map::OfSamples(encoder) => Ok(encoder),
            Map::OfProducts { projection, .. } => {
                Ok(Encoder::Linear(self.for_samples(&projection)?))
            }
        }
    }

    /// The first `count` directions of a linear method, as samples. Other methods have none.
    pub fn directions(&self, fitted: &FittedMethod, count: usize) -> Result<Vec<Vec<f64>>, Error> {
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

    /// The share of the variance in the first principal component, in the first two, and so on. Other
    /// starts have none.
    pub fn explained_variance(&self) -> Vec<f32> {
        let energies = match &self.0 {
            FirstStep::OfSamples(decomposition) => decomposition.energies(),
            FirstStep::OfProducts { gram, .. } => gram.energies(),
            _ => &[],
        };
        let total: f64 = energies.iter().sum();
        let mut reached = 0.0;
        energies
            .iter()
            .map(|energy| {
                reached += energy;
                (reached / total) as f32
            })
            .collect()
    }

    fn for_samples(&self, projection: &GramProjection) -> Result<Projection, Error> {
        match &self.0 {
            FirstStep::OfProducts { gram, .. } => Ok(gram.for_samples(projection)?),
            _ => Err(Error::Stages(
                "the method was fitted from another decomposition",
            )),
        }
    }
}
