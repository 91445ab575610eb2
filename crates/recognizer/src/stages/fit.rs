//! Decomposing, fitting and encoding.

use classify::{Kernel, Machine, Svm};
use faer::Mat;
use subspace::{
    Architecture, Centering, Components, Decomposition, Directions, Ica, Lda, Mpca, MpcaProjection,
    OwnMeansRemoved, Pca, Projection, Rows, row_moments,
};
use symmetry::Face;

use super::products::uses_products;
use super::{Block, Codes, Products, View};
use crate::{Error, Fitting, Gamma, Method, SvmKernel, limits};

/// The share of the total scatter that WCCN whitens by as well.
const WCCN_DAMPING: f64 = 0.1;

/// The first step of a method, which others may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Principal components.
    Principal(Centering),
    /// Multilinear principal components.
    Multilinear,
    /// Nothing.
    Samples,
}

impl Method {
    /// This method's first step.
    pub fn start(self) -> Start {
        match self {
            Self::Pca | Self::Pca2 | Self::Lda | Self::Ica2 | Self::Wccn => {
                Start::Principal(Centering::MeanSample)
            }
            Self::Pca1 | Self::Ica1 => Start::Principal(Centering::OwnMean),
            Self::Mpca | Self::MpcaLda => Start::Multilinear,
            Self::Svm | Self::Direct => Start::Samples,
        }
    }
}

pub(crate) fn check_side(start: Start, samples: usize, values: usize) -> Result<(), Error> {
    if matches!(start, Start::Principal(_)) && samples.min(values) > limits::DECOMPOSED_SIDE {
        let (what, remedy) =
            ("the lesser of the training images and the values in one", "choose a smaller --size");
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
    /// With the training samples' sums if their own means were removed from inner products.
    Principal(Decomposition<'a>, Option<Vec<f64>>),
    Multilinear(MpcaProjection),
    Samples,
}

/// What turns samples into codes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Encoder {
    Direct,
    Linear(Projection),
    Multilinear(MpcaProjection, Option<Projection>),
    /// Its code is, for each person, the number of pairs that they lost.
    Svm(Machine),
}

impl Encoder {
    /// The codes of `samples`. An SVM needs their `products` with its training samples, and a
    /// projection takes those in place of the samples if they are given.
    pub(crate) fn encode(
        &self,
        samples: &dyn Rows,
        products: Option<&dyn Rows>,
    ) -> Result<Codes, Error> {
        Ok(match self {
            Self::Direct => Codes::of(samples),
            Self::Linear(projection) => {
                Codes::of(&projection.transform(products.unwrap_or(samples))?)
            }
            Self::Multilinear(mpca, None) => Codes::of(&mpca.transform(samples)?),
            Self::Multilinear(mpca, Some(lda)) => {
                Codes::of(&lda.transform(&mpca.transform(samples)?)?)
            }
            Self::Svm(machine) => {
                let votes = machine.votes(
                    samples,
                    products.ok_or(Error::Stages("an SVM needs inner products"))?,
                )?;
                let pairs = machine.labels().len() - 1;
                Codes::of(&Mat::from_fn(votes.len(), pairs + 1, |probe, person| {
                    pairs as f64 - f64::from(votes[probe][person])
                }))
            }
        })
    }
}

/// A fitted method.
#[derive(Clone, Debug)]
pub struct Fitted {
    encoder: Encoder,
    takes_products: bool,
    training_sums: Option<Vec<f64>>,
    /// The principal components or MPCA features that were kept.
    pub dims: Option<usize>,
    /// The share of the training images' energy in the principal components that were kept.
    pub energy: Option<f64>,
    /// Whether ICA met its tolerance.
    pub converged: Option<bool>,
}

impl Fitted {
    /// If this method's codes are the first values of those of `longer`, which was fitted from
    /// the same decomposition, their number.
    pub fn start_of(&self, longer: &Self) -> Option<usize> {
        let (Encoder::Linear(own), Encoder::Linear(other)) = (&self.encoder, &longer.encoder)
        else {
            return None;
        };
        let width = own.offset().len();
        (other.offset().starts_with(own.offset()) && other.basis().subcols(0, width) == own.basis())
            .then_some(width)
    }
}

/// One view of the rows that a method is fitted on.
pub struct Training<'a> {
    block: Block<'a>,
    face: Face,
    samples: View<'a>,
    labels: Vec<usize>,
    people: usize,
    /// Whether the samples lie so far from the origin that the shared products have lost their differences.
    is_distant: bool,
}

impl<'a> Training<'a> {
    /// The `rows` of the products' table, where `person_of` gives each sample's person.
    pub fn new(
        products: &'a Products<'a>,
        face: Face,
        rows: &'a [usize],
        person_of: impl Fn(usize) -> usize,
    ) -> Result<Self, Error> {
        let labels: Vec<usize> =
            rows.iter().map(|&row| person_of(products.table.sample_of(row))).collect();
        let people = labels.iter().collect::<std::collections::BTreeSet<_>>().len();
        let samples = products.table.view(face, rows)?;
        let is_distant =
            !products.table.all_bytes() && subspace::distant_origin(&samples).is_some();
        Ok(Self { block: products.block(rows)?, face, samples, is_distant, labels, people })
    }

    /// Does the first step of the methods that have this `start`.
    pub fn decompose(&self, start: Start) -> Result<Decomposed<'_>, Error> {
        let (samples, values) = (self.samples.count(), self.samples.width());
        check_side(start, samples, values)?;
        Ok(Decomposed(match start {
            Start::Samples => Shared::Samples,
            Start::Multilinear => Shared::Multilinear(
                Mpca::new(self.block.products.table.size(self.face).1).fit(&self.samples)?,
            ),
            Start::Principal(centering)
                if uses_products(Method::Pca, samples, values) && !self.is_distant =>
            {
                let sums = (centering == Centering::OwnMean).then(|| sums(&self.samples));
                let products = &self.block.against(self.face, self.block.rows)?;
                let decomposition = match &sums {
                    Some(sums) => Decomposition::of_products_without_own_means(
                        &self.without_own_means(products, sums, sums),
                    )?,
                    None => Decomposition::of_products(products)?,
                };
                Shared::Principal(decomposition.with_samples(&self.samples)?, sums)
            }
            Start::Principal(centering) => {
                Shared::Principal(Decomposition::of_samples(&self.samples, centering)?, None)
            }
        }))
    }

    fn without_own_means<'b>(
        &self,
        products: &'b dyn Rows,
        row_sums: &'b [f64],
        column_sums: &'b [f64],
    ) -> OwnMeansRemoved<'b> {
        OwnMeansRemoved { products, row_sums, column_sums, sample_width: self.samples.width() }
    }

    /// Fits a method, from the result of its own [`Method::start`].
    pub fn fit(&self, decomposed: &Decomposed<'_>, fitting: &Fitting) -> Result<Fitted, Error> {
        fitting.check_counts(self.labels.len(), self.people)?;
        let plain = |encoder| Fitted {
            encoder,
            takes_products: false,
            training_sums: None,
            dims: None,
            energy: None,
            converged: None,
        };
        let components = |available| fitting.components(self.labels.len(), self.people, available);
        let lda = |components| Lda {
            shrinkage: fitting.shrinkage,
            scaling: fitting.scaling,
            ..Lda::new(components)
        };
        Ok(match (&decomposed.0, fitting.method) {
            (_, Method::Direct) => plain(Encoder::Direct),
            (_, Method::Svm) => {
                Fitted { takes_products: true, ..plain(Encoder::Svm(self.fit_svm(fitting)?)) }
            }
            (Shared::Multilinear(mpca), Method::Mpca | Method::MpcaLda) => {
                let labels = (fitting.method == Method::MpcaLda).then_some(self.labels.as_slice());
                // Only now is it known how many features are to be ordered, encoded and matched.
                let rows =
                    2 * self.samples.count() + 2 * self.block.products.table.pictures().len();
                limits::check_memory(
                    "MPCA's features",
                    (rows * mpca.parts().3.len() * size_of::<f64>()) as u64,
                    "choose a smaller --size",
                )?;
                let (ordered, variances) = mpca.ordered(&self.samples, labels)?;
                let dims = components(variances.len()).resolve(&variances)?;
                let mpca = ordered.truncated(dims)?;
                let lda = labels
                    .map(|labels| lda(Components::All).fit(&mpca.transform(&self.samples)?, labels))
                    .transpose()?;
                Fitted { dims: Some(dims), ..plain(Encoder::Multilinear(mpca, lda)) }
            }
            (Shared::Principal(decomposition, sums), method)
                if matches!(method.start(), Start::Principal(_)) =>
            {
                let (all, drop) = (decomposition.energies(), fitting.drop);
                let energies = all.get(drop..).unwrap_or_default();
                let dims = components(energies.len()).resolve(energies)?;
                let (components, mut converged) = (Components::Count(dims), None);
                let pca = |whiten| {
                    Pca { drop, whiten, ..Pca::new(components) }.fit_decomposed(decomposition)
                };
                let lda = |directions, damping| {
                    Lda { drop, directions, damping, ..lda(components) }
                        .fit_decomposed(decomposition, &self.labels)
                };
                let projection = match method {
                    Method::Lda => lda(Directions::Discriminant, 0.0)?,
                    Method::Wccn => match lda(Directions::All, WCCN_DAMPING) {
                        Err(subspace::Error::NoWithinClassVariance) => pca(true)?,
                        fitted => fitted?,
                    },
                    Method::Ica1 | Method::Ica2 => {
                        let architecture = if method == Method::Ica1 {
                            Architecture::BasisImages
                        } else {
                            Architecture::Coefficients
                        };
                        let fit = Ica { drop, ..Ica::new(components, architecture, fitting.ica) }
                            .fit_decomposed(decomposition)?;
                        converged = Some(fit.convergence.converged);
                        fit.projection
                    }
                    _ => pca(method == Method::Pca2)?,
                };
                let projection = if self.is_distant {
                    decomposition.for_samples(projection)?
                } else {
                    projection
                };
                Fitted {
                    encoder: Encoder::Linear(projection),
                    takes_products: decomposition.takes_products() && !self.is_distant,
                    training_sums: sums.clone(),
                    dims: Some(dims),
                    energy: Some(energies[..dims].iter().sum::<f64>() / all.iter().sum::<f64>()),
                    converged,
                }
            }
            _ => return Err(Error::Stages("the method has another start")),
        })
    }

    fn fit_svm(&self, fitting: &Fitting) -> Result<Machine, Error> {
        let kernel = match (fitting.kernel, fitting.gamma) {
            (SvmKernel::Linear, _) => Kernel::Linear,
            (SvmKernel::Rbf, Gamma::Scale) => Kernel::scaled_to(&self.samples)?,
            (SvmKernel::Rbf, Gamma::Value(gamma)) => Kernel::Rbf { gamma },
            (SvmKernel::Rbf, Gamma::Unit) => {
                let values = (0..self.samples.count()).flat_map(|row| self.samples.row(row));
                let (least, most) = match self.block.products.table.all_bytes() {
                    true => (0.0, 255.0),
                    false => values
                        .fold((f64::MAX, f64::MIN), |(least, most), v| (least.min(v), most.max(v))),
                };
                Kernel::Rbf { gamma: (2.0 / (most - least)).powi(2) / self.samples.width() as f64 }
            }
        };
        let svm = Svm { kernel, c: fitting.cost, balance: fitting.balance };
        Ok(svm.fit_products(&self.block.against(self.face, self.block.rows)?, &self.labels)?)
    }

    /// The codes of a block's rows, under a method that was fitted here.
    pub fn encode(&self, fitted: &Fitted, block: &Block<'_>) -> Result<Codes, Error> {
        let samples = &block.products.table.view(self.face, block.rows)?;
        if !fitted.takes_products {
            return fitted.encoder.encode(samples, None);
        }
        let products = &block.against(self.face, self.block.rows)?;
        match &fitted.training_sums {
            Some(known) => fitted
                .encoder
                .encode(samples, Some(&self.without_own_means(products, &sums(samples), known))),
            None => fitted.encoder.encode(samples, Some(products)),
        }
    }
}

fn sums(samples: &dyn Rows) -> Vec<f64> {
    row_moments(samples).iter().map(|moments| moments[0]).collect()
}

impl Decomposed<'_> {
    /// An encoder that takes samples, and so needs the training images no more (unless it is an SVM).
    pub(crate) fn standalone(&self, fitted: Fitted) -> Result<Encoder, Error> {
        Ok(match (&self.0, fitted.encoder) {
            (Shared::Principal(decomposition, _), Encoder::Linear(projection))
                if fitted.takes_products =>
            {
                Encoder::Linear(decomposition.for_samples(projection)?)
            }
            (_, encoder) => encoder,
        })
    }

    /// The first `count` directions of a linear method, as samples. Other methods have none.
    pub fn directions(&self, fitted: &Fitted, count: usize) -> Result<Vec<Vec<f64>>, Error> {
        let (Shared::Principal(decomposition, _), Encoder::Linear(projection)) =
            (&self.0, &fitted.encoder)
        else {
            return Ok(Vec::new());
        };
        let count = count.min(projection.offset().len());
        let first =
            Projection::new(projection.basis().subcols(0, count).to_owned(), vec![0.0; count])?;
        let first = if fitted.takes_products { decomposition.for_samples(first)? } else { first };
        Ok(first.basis().col_iter().map(|column| column.iter().copied().collect()).collect())
    }
}
