//! Samples as the rows of a matrix: NumPy's `.npy`, and MATLAB's `fea` and `gnd`.

mod matlab;

use std::path::Path;

use npyz::{NpyFile, Order};

use crate::decode::read_file;
use crate::sheet::Sheet;
use crate::{Dataset, Error, Kind, Options, Picture, limits, list};

pub(crate) const NPY_MAGIC: &[u8] = b"\x93NUMPY";
pub(crate) const MATLAB_MAGIC: &[u8] = b"MATLAB";

/// An array of any number of dimensions.
struct Array {
    length: usize,
    /// The values stay in their stored type, and are widened one at a time.
    value: Box<dyn Fn(usize) -> f64>,
    shape: Vec<usize>,
    first_index_fastest: bool,
}

impl Array {
    fn labels(&self, path: &Path) -> Result<Vec<String>, Error> {
        match self.length <= limits::ENTRIES {
            true => Ok((0..self.length).map(|at| (self.value)(at).to_string()).collect()),
            false => Err(Error::too_large(path, limits::ENTRIES as u64, "labels")),
        }
    }
}

pub(crate) fn read_npy(path: &Path, name: &str, options: &Options) -> Result<Dataset, Error> {
    let beside = ["labels.npy", "labels.txt", "labels.csv"];
    let beside = beside
        .map(|end| path.with_extension(end))
        .into_iter()
        .chain(beside.map(|n| path.with_file_name(n)));
    let labels = options.labels.clone().or_else(|| beside.into_iter().find(|file| file.is_file()));
    let problem =
        "a matrix needs a label for each row; give them with --labels, or in labels.txt beside it";
    let labels = read_labels(&labels.ok_or_else(|| Error::content(path, problem))?)?;
    assemble(
        path,
        name,
        &npy_array(path, &read_file(path, limits::MATRIX_BYTES)?)?,
        labels,
        options,
        false,
    )
}

pub(crate) fn read_matlab(path: &Path, name: &str, options: &Options) -> Result<Dataset, Error> {
    let bytes = read_file(path, limits::MATRIX_BYTES)?;
    let variable = |name| matlab::variable(path, &bytes, name);
    let labels = match &options.labels {
        Some(labels) => read_labels(labels)?,
        None => variable("gnd")?.labels(path)?,
    };
    assemble(path, name, &variable("fea")?, labels, options, true)
}

fn npy_file<'a>(path: &Path, bytes: &'a [u8]) -> Result<NpyFile<&'a [u8]>, Error> {
    let damaged = |cause: String| {
        Error::content(path, format!("it is not a whole .npy file ({cause}); save it again"))
    };
    // The header's parser takes exponential time in nested brackets, and a plain array has two.
    let description = match bytes.get(NPY_MAGIC.len()..).unwrap_or_default() {
        [1, _, a, b, rest @ ..] => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        [_, _, a, b, c, d, rest @ ..] => rest.get(..u32::from_le_bytes([*a, *b, *c, *d]) as usize),
        _ => None,
    };
    let description = description.ok_or_else(|| damaged("its header is cut off".into()))?;
    if description.iter().filter(|byte| b"([{".contains(byte)).count() > 4 {
        return Err(Error::content(path, "its type is not a plain number; save it as float32"));
    }
    let header = npyz::NpyHeader::from_reader(bytes).map_err(|error| damaged(error.to_string()))?;
    match header.shape().iter().try_fold(1u64, |count, &side| count.checked_mul(side)) {
        Some(count) if count <= bytes.len() as u64 => {
            NpyFile::new(bytes).map_err(|error| damaged(error.to_string()))
        }
        _ => Err(damaged("it is shorter than its shape".into())),
    }
}

fn npy_array(path: &Path, bytes: &[u8]) -> Result<Array, Error> {
    let mut file = npy_file(path, bytes)?;
    let shape = file.shape().iter().map(|&side| side as usize).collect();
    let first_index_fastest = file.order() == Order::Fortran;
    macro_rules! try_types {
        ($($kind:ty),*) => {$(
            file = match file.try_data::<$kind>() {
                Ok(reader) => {
                    let values = reader.collect::<Result<Vec<_>, _>>();
                    let values = values.map_err(|_| Error::content(path, "it is cut off; save it again"))?;
                    let (length, value) = (values.len(), Box::new(move |at: usize| values[at] as f64));
                    return Ok(Array { length, value, shape, first_index_fastest });
                }
                Err(file) => file,
            };
        )*};
    }
    try_types!(f64, f32, u8, i8, u16, i16, u32, i32, u64, i64);
    Err(Error::content(
        path,
        format!("its type {} is not a plain number; save it as float32", file.dtype().descr()),
    ))
}

/// A `.npy` vector, or text with one label a line or a `subject` column.
fn read_labels(path: &Path) -> Result<Vec<String>, Error> {
    let bytes = read_file(path, limits::TEXT_BYTES)?;
    if bytes.starts_with(NPY_MAGIC) {
        return npy_file(path, &bytes)?
            .into_vec::<String>()
            .or_else(|_| npy_array(path, &bytes)?.labels(path));
    }
    let sheet = Sheet::open(path)?;
    let mut rows = sheet.table(|row| row.line == 1 && row.has(list::SUBJECT))?;
    let column = match &mut rows {
        Some(rows) => sheet.column(&rows.remove(0), list::SUBJECT)?,
        None => None,
    };
    let rows =
        rows.map_or_else(|| sheet.table(|_| true), |rows| Ok(Some(rows)))?.unwrap_or_default();
    let label = |row| match column {
        Some(_) => crate::sheet::Row::cell(row, column).map(str::to_owned),
        None => Some(row.cells.join(",")),
    };
    rows.iter().map(|row| label(row).ok_or_else(|| sheet.error(row, "it has no label"))).collect()
}

/// MATLAB's face matrices hold each image column by column, and NumPy's row by row.
fn assemble(
    path: &Path,
    name: &str,
    array: &Array,
    labels: Vec<String>,
    options: &Options,
    by_column: bool,
) -> Result<Dataset, Error> {
    let fail = |problem: String| Err(Error::content(path, problem));
    let (count, height, width, by_column) = match (&array.shape[..], options.shape) {
        (&[count, height, width], _) => (count, height, width, array.first_index_fastest),
        (&[count, length], None) => (count, 1, length, false),
        (&[count, length], Some((w, h))) if length as u64 == u64::from(w) * u64::from(h) => {
            (count, h as usize, w as usize, by_column)
        }
        (&[_, length], Some((w, h))) => {
            return fail(format!(
                "its rows have {length} values, which is not {w} x {h}; correct --shape"
            ));
        }
        (shape, _) => {
            return fail(format!(
                "its shape is {shape:?}, but should be samples x values, or samples x height x width"
            ));
        }
    };
    let length = height.saturating_mul(width);
    if length == 0 || count.checked_mul(length) != Some(array.length) {
        return fail("it holds no samples, or fewer values than its shape says".into());
    }
    if count != labels.len() {
        return fail(format!(
            "it has {count} rows but there are {} labels; put one sample in each row",
            labels.len()
        ));
    }
    let mut pictures = Vec::new();
    for (row, label) in labels.into_iter().enumerate() {
        let value = |pixel: usize| {
            let at = if by_column { pixel % width * height + pixel / width } else { pixel };
            (array.value)(if array.first_index_fastest {
                at * count + row
            } else {
                row * length + at
            }) as f32
        };
        let values: Vec<f32> = (0..length).map(value).collect();
        if !values.iter().all(|value| value.abs() < 1e9) {
            return fail(format!(
                "row {} holds a value that is NaN or beyond 1e9; remove or mend it",
                row + 1
            ));
        }
        pictures.extend(
            Picture::from_values(width as u32, height as u32, values)
                .map(|picture| (label, picture)),
        );
    }
    let is_vector = array.shape.len() == 2 && options.shape.is_none();
    Dataset::from_pictures(
        name,
        if is_vector { Kind::Features } else { Kind::Photographs },
        pictures,
    )
}
