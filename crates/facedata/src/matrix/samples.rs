//! From an array to one picture, or one vector of features, for each row.

use std::path::Path;

use rayon::prelude::*;

use super::array::Array;
use crate::decode::{Channels, Levels};
use crate::{Dataset, Error, Kind, Picture, memory};

/// Distances are summed in single precision, whose squares overflow and underflow beyond these.
const LARGEST_VALUE: f64 = 1e9;
const LEAST_SPREAD: f64 = 1e-12;
/// The share of a column's spread that single precision may round away.
const MOST_ROUNDING: f64 = 1e-3;

/// Where a sample's values lie among its row's.
pub(super) struct Layout {
    kind: Kind,
    width: usize,
    height: usize,
    channels: usize,
    /// The steps from one line of pixels to the next, from one pixel to the next, and from one
    /// channel to the next.
    steps: [usize; 3],
}

impl Layout {
    /// `size` is that of the images in flat rows, which hold them column after column if `by_column`.
    pub(super) fn of(
        path: &Path,
        array: &Array,
        size: Option<(u32, u32)>,
        by_column: bool,
    ) -> Result<Self, Error> {
        let fail = |problem: String| Err(Error::content(path, problem));
        let size = size.map(|(width, height)| (width as usize, height as usize));
        let sides = array.shape.get(1..).unwrap_or_default();
        let step = |axis: usize| match array.first_index_fastest {
            true => sides[..axis].iter().product(),
            false => sides[axis + 1..].iter().product(),
        };
        let stored = array
            .shape
            .iter()
            .try_fold(1usize, |count, &side| count.checked_mul(side));
        if array.values.len() == 0 || stored != Some(array.values.len()) {
            return fail("it holds no samples, or fewer values than its shape says".into());
        }
        let image = |width, height, channels, steps| Self {
            kind: Kind::Photographs,
            width,
            height,
            channels,
            steps,
        };
        let layout = match (sides, size) {
            (&[length], None) => Self {
                kind: Kind::Features,
                ..image(length, 1, 1, [0, 1, 0])
            },
            (&[length], Some((width, height))) if length == width * height => image(
                width,
                height,
                1,
                if by_column {
                    [1, height, 0]
                } else {
                    [width, 1, 0]
                },
            ),
            (&[length], Some((width, height))) => {
                return fail(format!(
                    "its rows have {length} values, which is not {width} x {height}; correct the option `shape`"
                ));
            }
            (&[height, width], _) => image(width, height, 1, [step(0), step(1), 0]),
            (&[height, width, channels @ 1..=4], _) => {
                image(width, height, channels, [step(0), step(1), step(2)])
            }
            (&[channels @ 1..=4, height, width], _) => {
                image(width, height, channels, [step(1), step(2), step(0)])
            }
            _ => {
                return fail(format!(
                    "its shape is {:?}, but should be samples x values, or samples x height x width with up to 4 channels",
                    array.shape
                ));
            }
        };
        match size.filter(|&size| size != (layout.width, layout.height)) {
            Some((width, height)) => fail(format!(
                "its images are {} x {}, not {width} x {height}; leave the option `shape` out, and resize them afterwards",
                layout.width, layout.height
            )),
            None => Ok(layout),
        }
    }

    fn length(&self) -> usize {
        self.width * self.height * self.channels
    }

    fn picture(&self, row: &[f64]) -> Option<Picture> {
        let mut values = Vec::with_capacity(row.len());
        for y in 0..self.height {
            for x in 0..self.width {
                let pixel = y * self.steps[0] + x * self.steps[1];
                values.extend(
                    (0..self.channels).map(|channel| row[pixel + channel * self.steps[2]] as f32),
                );
            }
        }
        if self.channels > 1 {
            // Bytes are rounded as those of an image file are.
            let are_bytes = values.iter().all(|&value| f32::from(value as u8) == value);
            let levels = match are_bytes && values.iter().any(|&value| value > 1.0) {
                true => Levels::Eight(values.iter().map(|&value| value as u8).collect()),
                false => Levels::Float(values),
            };
            values = levels
                .grey(Channels::with_count(self.channels)?)
                .into_floats();
        }
        Picture::from_values(self.width as u32, self.height as u32, values)
    }
}

fn read_row(array: &Array, row: usize, out: &mut [f64]) {
    match array.first_index_fastest {
        true => array.values.read(row, array.shape[0], out),
        false => array.values.read(row * out.len(), 1, out),
    }
}

/// What one column holds, over all rows.
#[derive(Clone, Copy)]
struct Column {
    least: f64,
    most: f64,
    /// The most that single precision changes a value by.
    rounding: f64,
}

impl Column {
    fn spread(&self) -> f64 {
        self.most - self.least
    }
}

fn survey(path: &Path, array: &Array, length: usize) -> Result<Vec<Column>, Error> {
    let mut columns = vec![
        Column {
            least: f64::MAX,
            most: f64::MIN,
            rounding: 0.0
        };
        length
    ];
    let mut values = vec![0.0; length];
    for row in 0..array.shape[0] {
        read_row(array, row, &mut values);
        if !values.iter().all(|value| value.abs() < LARGEST_VALUE) {
            let problem = format!(
                "row {} holds a value that is NaN or beyond 1e9; remove it, or use larger units",
                row + 1
            );
            return Err(Error::content(path, problem));
        }
        for (column, &value) in columns.iter_mut().zip(&values) {
            let rounding = (value - f64::from(value as f32)).abs();
            column.least = if value < column.least {
                value
            } else {
                column.least
            };
            column.most = if value > column.most {
                value
            } else {
                column.most
            };
            column.rounding = if rounding > column.rounding {
                rounding
            } else {
                column.rounding
            };
        }
    }
    Ok(columns)
}

/// Refuses values whose differences would not survive in single precision.
fn check_precision(path: &Path, columns: &[Column]) -> Result<(), Error> {
    let mut spreads: Vec<f64> = columns
        .iter()
        .map(Column::spread)
        .filter(|&spread| spread > 0.0)
        .collect();
    spreads.sort_unstable_by(f64::total_cmp);
    let Some((&usual, &widest)) = spreads.get(spreads.len() / 2).zip(spreads.last()) else {
        return Ok(());
    };
    if widest < LEAST_SPREAD {
        return Err(Error::content(
            path,
            "its values differ by less than 1e-12; use smaller units",
        ));
    }
    // A column that hardly varies may lose that, if the loss is small beside the other columns.
    let is_blurred = |column: &Column| {
        column.spread() > 0.0 && column.rounding > MOST_ROUNDING * column.spread().max(usual)
    };
    match columns.iter().position(is_blurred) {
        Some(at) => {
            let Column { least, most, .. } = columns[at];
            let problem = format!(
                "column {} runs from {least} to {most}, and single precision would round its differences away; subtract the mean",
                at + 1
            );
            Err(Error::content(path, problem))
        }
        None => Ok(()),
    }
}

pub(super) fn assemble(
    path: &Path,
    name: &str,
    array: &Array,
    layout: &Layout,
    labels: Vec<String>,
) -> Result<Dataset, Error> {
    let (count, length) = (array.shape[0], layout.length());
    if count != labels.len() {
        let problem = format!(
            "it has {count} rows but there are {} labels; put one sample in each row",
            labels.len()
        );
        return Err(Error::content(path, problem));
    }
    let reserve = |bytes: usize| {
        memory::check(bytes as u64).map_err(|shortage| Error::Memory {
            path: path.into(),
            shortage,
        })
    };
    reserve(length * 2 * size_of::<Column>())?;
    let columns = survey(path, array, length)?;
    check_precision(path, &columns)?;

    let picture = |values: &mut Vec<f64>, row| {
        read_row(array, row, values);
        layout.picture(values)
    };
    let is_bytes = matches!(picture(&mut vec![0.0; length], 0), Some(Picture::Bytes(_)));
    reserve(count * layout.width * layout.height * if is_bytes { 1 } else { size_of::<f32>() })?;
    let rows = (0..count)
        .into_par_iter()
        .map_init(|| vec![0.0; length], picture);
    let pictures: Vec<Picture> = rows.flatten().collect();

    let widen = |a: (f32, f32), b: (f32, f32)| (a.0.min(b.0), a.1.max(b.1));
    let extremes = pictures
        .par_iter()
        .map(Picture::extremes)
        .reduce_with(widen);
    let mut dataset =
        Dataset::in_memory(path, name, layout.kind, labels.into_iter().zip(pictures))?;
    dataset.matrix_extremes = extremes.filter(|_| layout.kind == Kind::Photographs);
    Ok(dataset)
}
