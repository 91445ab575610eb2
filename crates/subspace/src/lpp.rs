//! Locality preserving projections after PCA (Laplacianfaces; He, Yan, Hu, Niyogi and Zhang 2005).
//!
//! A graph joins the samples of each class, each also to itself, with the weights
//! W = exp(-|a - b|² / t), where t is the mean |a - b|² between two samples of a class. With D the
//! diagonal of W's row sums, the directions are the smallest solutions of Xᵀ(D - W)X w = λ XᵀDX w,
//! which are the largest of XᵀWX w = μ XᵀDX w.

use faer::{Mat, MatRef};

use crate::classes::Classes;
use crate::eigen::Eigen;
use crate::linalg::{fix_signs, multiply, scaled_columns};
use crate::model::is_a_subspace;
use crate::spectrum::Spectrum;
use crate::{
    Centering, Components, Decomposition, Error, GramDecomposition, GramProjection, Projection,
    Rows, Subspace,
};

/// The rows of W that are held at a time.
const BAND: usize = 256;

/// The parameters of LPP, which keeps near what is near within a class. It gives one direction fewer
/// than there are classes, each of unit length.
///
/// ```
/// use subspace::{Components, Lpp};
///
/// let faces = facedata::Synthetic::default().faces();
/// let split = faces.split("first:5")?;
/// let (train, labels) = faces.matrix(split.train(), Clone::clone)?;
///
/// let lpp = Lpp::new(Components::Count(60)).fit(&train, &labels)?;
/// assert_eq!(lpp.transform(&train)?.ncols(), faces.people().len() - 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lpp {
    /// How many principal components it sees. Keep well under the number of samples less that of classes.
    pub components: Components,
    /// How many leading principal components to leave out.
    pub drop: usize,
}

impl Lpp {
    /// LPP on that many principal components.
    pub fn new(components: Components) -> Self {
        Self {
            components,
            drop: 0,
        }
    }

    /// Fits to `samples`, with one label each.
    pub fn fit(&self, samples: &dyn Rows, labels: &[usize]) -> Result<LppModel, Error> {
        self.fit_decomposed(
            &Decomposition::of_samples(samples, Centering::MeanSample)?,
            labels,
        )
    }

    /// Fits to a decomposition of the samples.
    pub fn fit_decomposed(
        &self,
        decomposition: &Decomposition<'_>,
        labels: &[usize],
    ) -> Result<LppModel, Error> {
        let subspace = decomposition.subspace(self.axes(&decomposition.spectrum, labels)?)?;
        Ok(LppModel { subspace })
    }

    /// Fits to a decomposition of the samples' inner products.
    pub fn fit_gram(
        &self,
        gram: &GramDecomposition<'_>,
        labels: &[usize],
    ) -> Result<GramProjection, Error> {
        Ok(GramProjection(self.axes(&gram.spectrum, labels)?))
    }

    fn axes(&self, spectrum: &Spectrum<'_>, labels: &[usize]) -> Result<Projection, Error> {
        Error::check_shape("the number of labels", spectrum.count(), labels.len())?;
        if spectrum.centering() != Centering::MeanSample {
            return Err(Error::Centering {
                needed: Centering::MeanSample,
            });
        }
        let members = Classes::of(labels).members();
        if members.len() < 2 {
            return Err(Error::OneClass);
        }
        let kept = spectrum.select(self.components, self.drop)?;
        let codes = spectrum.codes(kept.clone(), false)?;
        let Graph {
            by_degree,
            by_weights,
        } = Graph::of(&codes, &members)?;

        // Components differ widely in scale, which XᵀDX would square.
        let energies = &spectrum.energies()[kept.clone()];
        let unit = |column: usize| 1.0 / energies[column].sqrt();
        let codes = scaled_columns(codes, unit);
        let with_codes = |other| multiply(codes.transpose(), scaled_columns(other, unit).as_ref());
        let degrees = Eigen::of(with_codes(by_degree))?;
        let whitening = scaled_columns(degrees.vectors(0..kept.len()), |column| {
            1.0 / degrees.values[column].sqrt()
        });
        let weights = multiply(with_codes(by_weights).as_ref(), whitening.as_ref());
        let solutions = Eigen::of(multiply(whitening.transpose(), weights.as_ref()))?;

        let count = kept.len().min(members.len() - 1);
        let map = multiply(whitening.as_ref(), solutions.vectors(0..count).as_ref());
        let map = Mat::from_fn(kept.len(), count, |row, column| {
            unit(row) * map[(row, column)]
        });
        let mut map = scaled_columns(map.clone(), |column| 1.0 / map.col(column).norm_l2());
        fix_signs(&mut map);
        Ok(spectrum.axes(kept, false).then(map.as_ref()))
    }
}

/// DX and WX.
struct Graph {
    by_degree: Mat<f64>,
    by_weights: Mat<f64>,
}

impl Graph {
    fn of(codes: &Mat<f64>, members: &[Vec<usize>]) -> Result<Self, Error> {
        let rows_of = |rows: &Vec<usize>| {
            Mat::from_fn(rows.len(), codes.ncols(), |row, column| {
                codes[(rows[row], column)]
            })
        };
        let classes: Vec<Mat<f64>> = members.iter().map(rows_of).collect();
        let width = mean_squared_distance(&classes, codes.squared_norm_l2())?;
        let mut by_degree = codes.clone();
        let mut by_weights = codes.clone();
        for (class, rows) in classes.iter().zip(members) {
            for (band, rows) in rows.chunks(BAND).enumerate() {
                let weights = heat(
                    class.subrows(band * BAND, rows.len()),
                    class.as_ref(),
                    width,
                );
                let sums = multiply(weights.as_ref(), class.as_ref());
                for (place, &row) in rows.iter().enumerate() {
                    by_weights.row_mut(row).copy_from(sums.row(place));
                    let degree = weights.row(place).sum();
                    by_degree
                        .row_mut(row)
                        .iter_mut()
                        .for_each(|value| *value *= degree);
                }
            }
        }
        Ok(Self {
            by_degree,
            by_weights,
        })
    }
}

/// Over the n (n - 1) ordered pairs of a class, Σ |a - b|² is 2 n times its scatter about its mean.
fn mean_squared_distance(classes: &[Mat<f64>], total_scatter: f64) -> Result<f64, Error> {
    let mut sum = 0.0;
    let mut pairs = 0.0;
    for class in classes {
        let size = class.nrows() as f64;
        for column in class.col_iter() {
            let mean = column.sum() / size;
            sum += 2.0
                * size
                * column
                    .iter()
                    .map(|value| (value - mean).powi(2))
                    .sum::<f64>();
        }
        pairs += size * (size - 1.0);
    }
    if sum <= 1e-9 * total_scatter {
        return Err(Error::NoWithinClassVariance);
    }
    Ok(sum / pairs)
}

/// exp(-|a - b|² / width) between each row of `some` and each row of `all`.
fn heat(some: MatRef<'_, f64>, all: MatRef<'_, f64>, width: f64) -> Mat<f64> {
    let squares =
        |rows: MatRef<'_, f64>| Vec::from_iter(rows.row_iter().map(|row| row.squared_norm_l2()));
    let (of_some, of_all) = (squares(some), squares(all));
    let products = multiply(some, all.transpose());
    Mat::from_fn(some.nrows(), all.nrows(), |a, b| {
        ((2.0 * products[(a, b)] - of_some[a] - of_all[b]) / width).exp()
    })
}

/// A fitted LPP.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LppModel {
    subspace: Subspace,
}

is_a_subspace!(LppModel);
