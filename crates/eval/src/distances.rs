//! The matrices of distances that can be evaluated.

/// A number that can be a distance. Distances are compared in single precision.
pub trait Distance: Copy {
    /// The nearest `f32`.
    fn single(self) -> f32;
}

impl Distance for f32 {
    fn single(self) -> f32 {
        self
    }
}

impl Distance for f64 {
    fn single(self) -> f32 {
        self as f32
    }
}

/// A matrix with a row for each probe and a column for each gallery entry: a slice, an array or a
/// `Vec` of rows, or with the feature `ndarray` one of that crate's arrays.
pub trait Distances {
    /// The number of rows.
    fn probes(&self) -> usize;
    /// One row, where `probe` is below [`Distances::probes`].
    fn of_probe(&self, probe: usize) -> Vec<f32>;
}

impl<D: Distance> Distances for [Vec<D>] {
    fn probes(&self) -> usize {
        self.len()
    }

    fn of_probe(&self, probe: usize) -> Vec<f32> {
        self[probe]
            .iter()
            .map(|distance| distance.single())
            .collect()
    }
}

impl<D: Distance> Distances for Vec<Vec<D>> {
    fn probes(&self) -> usize {
        self.len()
    }

    fn of_probe(&self, probe: usize) -> Vec<f32> {
        self.as_slice().of_probe(probe)
    }
}

impl<D: Distance, const ROWS: usize, const COLUMNS: usize> Distances for [[D; COLUMNS]; ROWS] {
    fn probes(&self) -> usize {
        ROWS
    }

    fn of_probe(&self, probe: usize) -> Vec<f32> {
        self[probe].map(Distance::single).into()
    }
}

#[cfg(feature = "ndarray")]
impl<S: ndarray::Data<Elem: Distance>> Distances for ndarray::ArrayBase<S, ndarray::Ix2> {
    fn probes(&self) -> usize {
        self.nrows()
    }

    fn of_probe(&self, probe: usize) -> Vec<f32> {
        self.row(probe)
            .iter()
            .map(|distance| distance.single())
            .collect()
    }
}
