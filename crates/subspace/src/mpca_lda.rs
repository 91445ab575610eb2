//! LDA on the most discriminant features of MPCA (Lu, Plataniotis and Venetsanopoulos 2008).

use faer::Mat;

use crate::{Components, Error, Lda, LdaModel, Mpca, MpcaModel, MpcaProjection, Rows, Scaling};

/// The parameters of MPCA-LDA.
///
/// ```
/// use subspace::{Components, MpcaLda};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
///
/// let model = MpcaLda::new(80, Components::Count(60)).fit(&train, &labels)?;
/// assert_eq!(model.mpca().code_length(), 60);
/// assert_eq!(model.transform(&train)?.ncols(), faces.people().len() - 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MpcaLda {
    /// The first step. Its `components` are taken in order of between-class over within-class scatter.
    pub mpca: Mpca,
    /// As [`Lda::shrinkage`].
    pub shrinkage: f64,
    /// The length of each direction.
    pub scaling: Scaling,
}

impl MpcaLda {
    /// LDA without shrinkage, on that many features of samples of that `height`.
    pub fn new(height: usize, components: Components) -> Self {
        Self {
            mpca: Mpca {
                components,
                ..Mpca::new(height)
            },
            shrinkage: 0.0,
            scaling: Scaling::WithinClass,
        }
    }

    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<MpcaLdaModel, Error> {
        self.fit_decomposed(&self.mpca.decompose(samples)?, samples, labels)
    }

    /// Fits to `samples`, whose `modes` [`Mpca::decompose`] has found.
    pub fn fit_decomposed(
        &self,
        modes: &MpcaProjection,
        samples: &dyn Rows,
        labels: &[usize],
    ) -> Result<MpcaLdaModel, Error> {
        let mpca = modes.best_features(samples, Some(labels), self.mpca.components)?;
        let lda = Lda {
            shrinkage: self.shrinkage,
            scaling: self.scaling,
            ..Lda::new(Components::All)
        };
        Ok(MpcaLdaModel {
            lda: lda.fit(&mpca.transform(samples)?, labels)?,
            mpca,
        })
    }
}

/// A fitted MPCA-LDA.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MpcaLdaModel {
    mpca: MpcaModel,
    lda: LdaModel,
}

impl MpcaLdaModel {
    /// The first step, from samples to features.
    pub fn mpca(&self) -> &MpcaModel {
        &self.mpca
    }

    /// The second step, from features to codes.
    pub fn lda(&self) -> &LdaModel {
        &self.lda
    }

    /// The codes of `samples`, one in each row.
    pub fn transform(&self, samples: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.lda.transform(&self.mpca.transform(samples)?)
    }

    /// For each code, the sample nearest to the mean that has it.
    pub fn inverse_transform(&self, codes: &dyn Rows) -> Result<Mat<f64>, Error> {
        self.mpca
            .inverse_transform(&self.lda.inverse_transform(codes)?)
    }
}
