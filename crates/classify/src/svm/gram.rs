//! The inner products that the solver sees.
//!
//! An SVM does not depend on the origin, but the solver's single precision does. So distant samples
//! are measured from the first: (a - o)·(b - o) = a·b - a·o - o·b + o·o.

use kernels::DISTANT;

use crate::Rows;

pub(super) struct Gram<'a> {
    products: &'a dyn Rows,
    /// Each sample's product with the origin o. Empty if that is 0.
    with_origin: Vec<f64>,
    /// A squared distance below this is rounding.
    pub noise: f64,
}

impl<'a> Gram<'a> {
    /// `products` must be square, with at least one row.
    pub(super) fn of(products: &'a dyn Rows) -> Self {
        let squares = diagonal(products);
        let mut with_origin = vec![0.0; squares.len()];
        products.read(0, 0, &mut with_origin);
        let distances = squares
            .iter()
            .zip(&with_origin)
            .map(|(square, product)| square - 2.0 * product + squares[0]);
        let is_distant = squares[0] > DISTANT * distances.sum::<f64>() / squares.len() as f64;
        if !is_distant {
            with_origin.clear();
        }
        let noise = 1024.0 * f64::EPSILON * squares.iter().copied().fold(0.0, f64::max);
        Self {
            products,
            with_origin,
            noise,
        }
    }

    /// A linear decision on the samples as they are has Σ αᵢ yᵢ times this more to subtract.
    pub(super) fn product_with_origin(&self, sample: usize) -> f64 {
        self.with_origin.get(sample).copied().unwrap_or(0.0)
    }
}

impl Rows for Gram<'_> {
    fn count(&self) -> usize {
        self.products.count()
    }

    fn width(&self) -> usize {
        self.products.width()
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        self.products.read(row, start, out);
        if let Some(origin_square) = self.with_origin.first() {
            for (product, other) in out.iter_mut().zip(&self.with_origin[start..]) {
                *product = (*product - (self.with_origin[row] + other)) + origin_square;
            }
        }
    }
}

/// Each sample's product with itself.
pub(super) fn diagonal(products: &dyn Rows) -> Vec<f64> {
    let mut squares = vec![0.0; products.count()];
    for (row, square) in squares.chunks_mut(1).enumerate() {
        products.read(row, row, square);
    }
    squares
}
