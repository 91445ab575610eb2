//! From a data set to the rows and labels that methods take.

use std::path::Path;

use rayon::prelude::*;

use crate::{Dataset, Design, Error, FloatImage, Split, memory, originals};

impl Dataset {
    /// The one split that `protocol` gives, such as `first:5`, `random:3` or `roles`. A random one has
    /// seed 0, and keeps the copies of a picture on one side. [`Design`] gives repeats, folds and
    /// other seeds.
    pub fn split(&self, protocol: &str) -> Result<Split, Error> {
        let design = Design::new(protocol.parse()?);
        let mut pictures = None;
        if design.is_random() {
            let signatures = self
                .map_in_order(&Vec::from_iter(0..self.samples.len()), |index| {
                    Ok(self.signature(&self.load(index)?))
                })?;
            pictures = Some(originals(&signatures));
        }
        match <[Split; 1]>::try_from(design.splits(self, pictures.as_deref())?) {
            Ok([split]) => Ok(split),
            Err(splits) => Err(Error::Split {
                protocol: protocol.into(),
                problem: format!(
                    "it gives {} splits; `Design::splits` returns them all",
                    splits.len()
                ),
            }),
        }
    }

    /// A row for each of the `samples`, and the index of each one's person. A row holds the levels of
    /// the `view` of an image, line after line. For the images as they are, pass `Clone::clone`.
    pub fn matrix(
        &self,
        samples: impl AsRef<[usize]>,
        view: impl Fn(&FloatImage) -> FloatImage + Sync,
    ) -> Result<(Vec<Vec<f32>>, Vec<usize>), Error> {
        let samples = samples.as_ref();
        let Some(&first) = samples.first() else {
            return Ok((Vec::new(), Vec::new()));
        };
        let viewed = |index: usize| Ok::<_, Error>(view(&self.load(index)?.into_floats()));
        let (width, height) = viewed(first)?.dimensions();
        let bytes =
            u64::from(width) * u64::from(height) * (samples.len() * size_of::<f32>()) as u64;
        memory::check(bytes).map_err(|shortage| Error::Memory {
            path: self.name.clone().into(),
            shortage,
        })?;
        let rows = self.map_in_order(samples, |index| {
            let image = viewed(index)?;
            if image.dimensions() == (width, height) {
                return Ok(image.into_raw());
            }
            let problem = format!(
                "it is {} x {}, but {} is {width} x {height}; give the view one size for all",
                image.width(),
                image.height(),
                self.samples[first].origin()
            );
            Err(Error::content(
                Path::new(&self.samples[index].origin()),
                problem,
            ))
        })?;
        Ok((
            rows,
            samples
                .iter()
                .map(|&index| self.samples[index].person)
                .collect(),
        ))
    }

    /// As [`Dataset::matrix`], in `ndarray`'s arrays.
    #[cfg(feature = "ndarray")]
    pub fn arrays(
        &self,
        samples: impl AsRef<[usize]>,
        view: impl Fn(&FloatImage) -> FloatImage + Sync,
    ) -> Result<(ndarray::Array2<f32>, ndarray::Array1<usize>), Error> {
        let (rows, labels) = self.matrix(samples, view)?;
        let shape = (rows.len(), rows.first().map_or(0, Vec::len));
        Ok((
            ndarray::Array2::from_shape_fn(shape, |(row, column)| rows[row][column]),
            labels.into(),
        ))
    }

    /// The work is shared between threads, but an error is always that of the first sample at fault.
    fn map_in_order<T: Send>(
        &self,
        samples: &[usize],
        work: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let results: Vec<_> = samples.par_iter().map(|&index| work(index)).collect();
        results.into_iter().collect()
    }
}
