//! Between NumPy's arrays and the libraries' matrices and images.

use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pipeline::facedata::image::{DynamicImage, ImageBuffer, Pixel, RgbImage};
use pipeline::facedata::{Frame, Picture};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;
use subspace::{MatRef, Rows};

const NO_IMAGE: &str =
    "an image needs the shape (height, width) or (height, width, 3), and at least one pixel";

/// A matrix that stays where NumPy has it.
#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Bytes(PyReadonlyArray2<'py, u8>),
    Singles(PyReadonlyArray2<'py, f32>),
    Doubles(PyReadonlyArray2<'py, f64>),
}

impl Matrix<'_> {
    pub fn rows(&self) -> PyResult<Box<dyn Rows + '_>> {
        Ok(match self {
            Self::Bytes(array) => Box::new(view(array)?),
            Self::Singles(array) => Box::new(view(array)?),
            Self::Doubles(array) => Box::new(view(array)?),
        })
    }
}

fn view<'a, T: Element>(array: &'a PyReadonlyArray2<'_, T>) -> PyResult<MatRef<'a, T>> {
    let (values, shape) = (array.as_slice()?, array.shape());
    Ok(if array.is_c_contiguous() {
        MatRef::from_row_major_slice(values, shape[0], shape[1])
    } else {
        MatRef::from_column_major_slice(values, shape[0], shape[1])
    })
}

/// Values row after row, on their way to NumPy.
pub struct Table<T = f64> {
    pub values: Vec<T>,
    pub shape: [usize; 2],
}

impl Table {
    pub fn of(rows: &dyn Rows) -> Self {
        let shape = [rows.count(), rows.width()];
        let mut values = vec![0.0; shape[0] * shape[1]];
        let each_row = values
            .par_chunks_mut(shape[1].max(1))
            .with_min_len(64)
            .enumerate();
        each_row.for_each(|(row, out)| rows.read(row, 0, out));
        Self { values, shape }
    }

    pub fn of_row(values: &[f64]) -> Self {
        Self {
            values: values.into(),
            shape: [1, values.len()],
        }
    }
}

impl<'py, T: Element> IntoPyObject<'py> for Table<T> {
    type Target = PyArray2<T>;
    type Output = Bound<'py, PyArray2<T>>;
    type Error = PyErr;

    fn into_pyobject(self, python: Python<'py>) -> PyResult<Self::Output> {
        PyArray1::from_vec(python, self.values).reshape(self.shape)
    }
}

/// Grey images of one size.
pub struct Stack {
    levels: Levels,
    width: u32,
    height: u32,
}

/// A row of grey levels for each image.
#[derive(IntoPyObject)]
enum Levels {
    Bytes(Table<u8>),
    Floats(Table<f32>),
}

impl Stack {
    /// They stay 8-bit if all of them are.
    pub fn of(pictures: Vec<Picture>) -> Self {
        let (width, height) = pictures.first().map_or((0, 0), Picture::dimensions);
        let shape = [pictures.len(), width as usize * height as usize];
        let bytes = pictures.iter().map(|picture| match picture {
            Picture::Bytes(image) => Some(&image.as_raw()[..]),
            Picture::Floats(_) => None,
        });
        let levels = if let Some(rows) = bytes.collect::<Option<Vec<_>>>() {
            let values = rows.concat();
            Levels::Bytes(Table { values, shape })
        } else {
            let mut values = Vec::with_capacity(shape[0] * shape[1]);
            for picture in pictures {
                values.extend_from_slice(&picture.into_floats());
            }
            Levels::Floats(Table { values, shape })
        };
        Self {
            levels,
            width,
            height,
        }
    }
}

impl<'py> IntoPyObject<'py> for Stack {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, python: Python<'py>) -> PyResult<Self::Output> {
        let table = self.levels.into_pyobject(python)?;
        table.call_method1("reshape", (-1, self.height, self.width))
    }
}

/// One image in C order.
#[derive(FromPyObject)]
pub enum Image<'py> {
    Grey(PyReadonlyArray2<'py, u8>),
    Floats(PyReadonlyArray2<'py, f32>),
    Colour(PyReadonlyArray3<'py, u8>),
}

impl Image<'_> {
    pub fn frame(&self) -> PyResult<Frame> {
        let frame =
            match self {
                Self::Grey(array) => buffer(array.shape(), array.as_slice()?)
                    .map(|image| Picture::Bytes(image).into()),
                Self::Floats(array) if !array.as_slice()?.iter().all(|level| level.is_finite()) => {
                    return Err(PyValueError::new_err(
                        "an image holds a value that is NaN or infinite",
                    ));
                }
                Self::Floats(array) => buffer(array.shape(), array.as_slice()?)
                    .map(|image| Picture::Floats(image).into()),
                Self::Colour(array) if array.shape()[2] == 3 => {
                    let image: Option<RgbImage> = buffer(array.shape(), array.as_slice()?);
                    image.and_then(|image| DynamicImage::from(image).try_into().ok())
                }
                Self::Colour(_) => None,
            };
        frame.ok_or_else(|| PyValueError::new_err(NO_IMAGE))
    }
}

fn buffer<P: Pixel>(
    shape: &[usize],
    values: &[P::Subpixel],
) -> Option<ImageBuffer<P, Vec<P::Subpixel>>> {
    let image = ImageBuffer::from_raw(
        shape[1].try_into().ok()?,
        shape[0].try_into().ok()?,
        values.into(),
    );
    image.filter(|_| !values.is_empty())
}
