//! Read-only access to samples, one per row, wherever they are stored.

use faer::{Mat, MatRef};
use rayon::prelude::*;

/// A matrix that is read a row at a time. `faer` matrices and views of `u8`, `f32` and `f64`
/// implement it, as do a `Vec` of rows and, with the feature `ndarray`, that crate's arrays. So can a view that derives its rows on the fly.
pub trait Rows: Sync {
    /// The number of rows.
    fn count(&self) -> usize;
    /// The number of values in each row.
    fn width(&self) -> usize;
    /// Fills `out` with the values of `row` from column `start` on.
    fn read(&self, row: usize, start: usize, out: &mut [f64]);
    /// The same values as small integers, if they are: their products are exact, and faster.
    #[doc(hidden)]
    fn integers(&self) -> Option<&dyn IntegerRows> {
        None
    }
}

/// Rows whose values are integers between -1023 and 1023.
pub trait IntegerRows: Sync {
    /// Fills `out` with the values of `row` from column `start` on.
    fn read_integers(&self, row: usize, start: usize, out: &mut [i16]);
    /// The row itself, if it is stored as bytes. Some processors multiply those faster still.
    fn bytes(&self, _row: usize) -> Option<&[u8]> {
        None
    }
}

/// A number type whose matrices are [`Rows`].
pub trait Element: Copy + Sync + Into<f64> + 'static {
    /// The same values, if this type is `u8`.
    fn as_bytes(_values: &[Self]) -> Option<&[u8]> {
        None
    }
}

impl Element for f32 {}
impl Element for f64 {}
impl Element for u8 {
    fn as_bytes(values: &[u8]) -> Option<&[u8]> {
        Some(values)
    }
}

/// Copies rows into a `faer` matrix.
pub fn to_matrix(rows: &dyn Rows) -> Mat<f64> {
    let mut transposed = Mat::zeros(rows.width(), rows.count());
    for row in 0..rows.count() {
        rows.read(row, 0, transposed.col_as_slice_mut(row));
    }
    transposed.transpose().to_owned()
}

/// The sum of each row's values, and the sum of their squares.
pub fn row_moments(rows: &dyn Rows) -> Vec<[f64; 2]> {
    const LANES: usize = 16;
    let padded = || vec![0.0; rows.width().next_multiple_of(LANES)];
    let each =
        (0..rows.count())
            .into_par_iter()
            .with_min_len(16)
            .map_init(padded, |values, row| {
                rows.read(row, 0, &mut values[..rows.width()]);
                crate::vectorized(
                    #[inline(always)]
                    || {
                        let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
                        for values in values.as_chunks::<LANES>().0 {
                            for lane in 0..LANES {
                                sums[lane] += values[lane];
                                squares[lane] += values[lane] * values[lane];
                            }
                        }
                        [sums.iter().sum(), squares.iter().sum()]
                    },
                )
            });
    each.collect()
}

fn convert_row<T: Copy, U>(
    matrix: MatRef<'_, T>,
    row: usize,
    start: usize,
    out: &mut [U],
    convert: impl Fn(T) -> U,
) {
    let values = matrix.row(row).subcols(start, out.len());
    match values.try_as_row_major() {
        Some(contiguous) => crate::vectorized(
            #[inline(always)]
            || {
                out.iter_mut()
                    .zip(contiguous.as_slice())
                    .for_each(|(o, &v)| *o = convert(v))
            },
        ),
        None => out
            .iter_mut()
            .zip(values.iter())
            .for_each(|(o, &v)| *o = convert(v)),
    }
}

macro_rules! impl_rows {
    ($matrix:ty) => {
        impl<T: Element> Rows for $matrix {
            fn count(&self) -> usize {
                self.nrows()
            }

            fn width(&self) -> usize {
                self.ncols()
            }

            fn read(&self, row: usize, start: usize, out: &mut [f64]) {
                convert_row(self.as_ref(), row, start, out, T::into);
            }

            fn integers(&self) -> Option<&dyn IntegerRows> {
                T::as_bytes(&[]).map(|_| self as &dyn IntegerRows)
            }
        }

        impl<T: Element> IntegerRows for $matrix {
            fn read_integers(&self, row: usize, start: usize, out: &mut [i16]) {
                let integer = |value| T::as_bytes(&[value]).map_or(0, |byte| byte[0].into());
                convert_row(self.as_ref(), row, start, out, integer);
            }

            fn bytes(&self, row: usize) -> Option<&[u8]> {
                T::as_bytes(self.as_ref().row(row).try_as_row_major()?.as_slice())
            }
        }
    };
}

impl_rows!(MatRef<'_, T>);
impl_rows!(Mat<T>);

/// A row that is not as long as the first reads as NaN, which every method refuses.
impl<T: Element> Rows for Vec<Vec<T>> {
    fn count(&self) -> usize {
        self.len()
    }

    fn width(&self) -> usize {
        self.first().map_or(0, Vec::len)
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        let values = &self[row];
        if values.len() == self.width() {
            MatRef::from_row_major_slice(values, 1, values.len()).read(0, start, out);
        } else {
            out.fill(f64::NAN);
        }
    }
}

#[cfg(feature = "ndarray")]
impl<S> Rows for ndarray::ArrayBase<S, ndarray::Ix2>
where
    S: ndarray::Data<Elem: Element> + Sync,
{
    fn count(&self) -> usize {
        self.nrows()
    }

    fn width(&self) -> usize {
        self.ncols()
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        let values = self.slice(ndarray::s![row, start..start + out.len()]);
        ndarray::Zip::from(out)
            .and(values)
            .for_each(|out, &value| *out = value.into());
    }
}

/// Copies rows into an `ndarray` array.
#[cfg(feature = "ndarray")]
pub fn to_ndarray(rows: &dyn Rows) -> ndarray::Array2<f64> {
    let matrix = to_matrix(rows);
    ndarray::Array2::from_shape_fn(matrix.shape(), |place| matrix[place])
}
