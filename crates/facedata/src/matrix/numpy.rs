//! NumPy's `.npy` files, and `.npz` archives of them.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use npyz::{NpyFile, Order};
use zip::ZipArchive;

use super::array::Array;
use crate::error::some_of;
use crate::{Error, limits, memory};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// More than the header of any plain array takes.
const HEADER_BYTES: u64 = 4096;
/// What an archive with several arrays may call its samples and its labels, the preferred first.
const SAMPLE_NAMES: [&str; 6] = ["images", "faces", "x", "data", "features", "fea"];
const LABEL_NAMES: [&str; 6] = ["labels", "y", "target", "targets", "subjects", "gnd"];

type Npy<'a> = NpyFile<BufReader<Box<dyn Read + 'a>>>;

pub(super) fn read_npy(path: &Path) -> Result<Array, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let length = file.metadata().map_err(Error::io(path))?.len();
    values(path, header(path, file, length)?)
}

/// An archive's samples, and its labels if it has any.
pub(super) fn read_npz(path: &Path) -> Result<(Array, Option<Array>), Error> {
    let damaged = |cause| {
        Error::content(
            path,
            format!("it is not a whole archive ({cause}); save it again"),
        )
    };
    let mut archive =
        ZipArchive::new(File::open(path).map_err(Error::io(path))?).map_err(damaged)?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.to_lowercase();
        let Some(name) = name.strip_suffix(".npy") else {
            continue;
        };
        let length = entry.size();
        let shape = header(path, entry, length)?.shape().to_vec();
        members.push(Member {
            index,
            name: name.into(),
            shape,
        });
    }
    if members.is_empty() {
        let problem = "it is an archive or a workbook; unpack it, or save the sheet as CSV";
        return Err(Error::content(path, problem));
    }
    let is_vector = |member: &&Member| member.shape.iter().filter(|&&side| side > 1).count() <= 1;
    let (vectors, matrices): (Vec<&Member>, Vec<&Member>) = members.iter().partition(is_vector);
    let samples = choose(path, &matrices, &SAMPLE_NAMES, "samples")?;
    let samples = samples.ok_or_else(|| Error::content(path, "it holds no matrix of samples"))?;
    let has_one_each = |member: &&Member| member.shape.iter().product::<u64>() == samples.shape[0];
    let vectors: Vec<&Member> = vectors.into_iter().filter(has_one_each).collect();
    let labels = choose(path, &vectors, &LABEL_NAMES, "labels")?;

    let mut read = |member: &Member| {
        let entry = archive.by_index(member.index).map_err(damaged)?;
        let length = entry.size();
        values(path, header(path, entry, length)?)
    };
    Ok((read(samples)?, labels.map(read).transpose()?))
}

/// An array in an archive.
struct Member {
    index: usize,
    name: String,
    shape: Vec<u64>,
}

/// The only one of `members`, or else the one with a usual name.
fn choose<'a>(
    path: &Path,
    members: &[&'a Member],
    usual: &[&str],
    what: &str,
) -> Result<Option<&'a Member>, Error> {
    let named = usual
        .iter()
        .find_map(|name| members.iter().find(|member| member.name == *name));
    match (members, named) {
        ([], _) => Ok(None),
        ([member], _) | (_, Some(member)) => Ok(Some(member)),
        _ => {
            let names = some_of(members.iter().map(|member| &member.name));
            let problem = format!(
                "any of its arrays {names} could be the {what}; save one alone, or call it `{}`",
                usual[0]
            );
            Err(Error::content(path, problem))
        }
    }
}

/// Reads the header of a `.npy` file of `length` bytes, and leaves the values to be read.
fn header<'a>(path: &Path, mut source: impl Read + 'a, length: u64) -> Result<Npy<'a>, Error> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::content(
            path,
            format!("it is not a whole .npy file ({cause}); save it again"),
        )
    };
    if length > limits::MATRIX_BYTES {
        return Err(Error::too_large(path, limits::MATRIX_BYTES, "bytes"));
    }
    let mut start = Vec::new();
    source
        .by_ref()
        .take(HEADER_BYTES)
        .read_to_end(&mut start)
        .map_err(|error| damaged(&error))?;
    let description = match start.strip_prefix(MAGIC).unwrap_or_default() {
        [1, _, a, b, rest @ ..] => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        [_, _, a, b, c, d, rest @ ..] => rest.get(..u32::from_le_bytes([*a, *b, *c, *d]) as usize),
        _ => None,
    };
    let description = description.ok_or_else(|| damaged(&"its header is cut off"))?;
    // The header's parser takes exponential time in nested brackets, and a plain array has two.
    if description
        .iter()
        .filter(|byte| b"([{".contains(byte))
        .count()
        > 4
    {
        return Err(Error::content(
            path,
            "its type is not a plain number; save it as float32",
        ));
    }
    let header = npyz::NpyHeader::from_reader(start.as_slice()).map_err(|error| damaged(&error))?;
    let count = header
        .shape()
        .iter()
        .try_fold(1u64, |count, &side| count.checked_mul(side));
    let size = header.dtype().num_bytes().unwrap_or(1).max(1) as u64;
    if count
        .and_then(|count| count.checked_mul(size))
        .is_none_or(|bytes| bytes > length)
    {
        return Err(damaged(&"it is shorter than its shape"));
    }
    let whole: Box<dyn Read> = Box::new(std::io::Cursor::new(start).chain(source));
    NpyFile::new(BufReader::with_capacity(1 << 16, whole)).map_err(|error| damaged(&error))
}

fn values(path: &Path, mut file: Npy<'_>) -> Result<Array, Error> {
    let shape = file.shape().iter().map(|&side| side as usize).collect();
    let (count, first_index_fastest) = (file.len(), file.order() == Order::Fortran);
    let unreadable = |error| {
        Error::content(
            path,
            format!("its values cannot be read ({error}); save it again"),
        )
    };
    macro_rules! try_types {
        ($($kind:ty),*) => {$(
            file = match file.try_data::<$kind>() {
                Ok(reader) => {
                    memory::check(count * size_of::<$kind>() as u64)
                        .map_err(|shortage| Error::Memory { path: path.into(), shortage })?;
                    let mut values = Vec::with_capacity(count as usize);
                    for value in reader {
                        values.push(value.map_err(unreadable)?);
                    }
                    return Ok(Array { values: Box::new(values), shape, first_index_fastest });
                }
                Err(file) => file,
            };
        )*};
    }
    try_types!(
        f64,
        f32,
        npyz::half::f16,
        u8,
        i8,
        u16,
        i16,
        u32,
        i32,
        u64,
        i64,
        bool,
        String
    );
    let problem = format!(
        "its type {} is not a plain number or text; save it as float32, or labels as str",
        file.dtype().descr()
    );
    Err(Error::content(path, problem))
}
