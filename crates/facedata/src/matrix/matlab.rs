//! Dense numeric variables in MATLAB's files of versions 5 to 7.
//!
//! After a header, the file is a run of elements: a type, a length and that many bytes. A variable
//! is one element, perhaps compressed, made of elements for its class, shape, name and values.
//! Other variables are passed over without being unpacked, and none is unpacked past the limit.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use flate2::bufread::ZlibDecoder;

use super::array::Array;
use crate::memory::Shortage;
use crate::{Error, limits};

const HEADER_BYTES: usize = 128;
const VARIABLE: u32 = 14;
const COMPRESSED: u32 = 15;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u32> = 6..=15;
const COMPLEX_FLAG: u32 = 0x800;
/// More than any class, shape or name takes.
const SHORT_ELEMENT: u64 = 1 << 12;

/// The variable `name` in the file that holds `bytes`.
pub(super) fn variable(path: &Path, bytes: &[u8], name: &str) -> Result<Array, Error> {
    match find(bytes, name) {
        Ok(Some(array)) => Ok(array),
        Ok(None) => Err(Error::content(
            path,
            format!("it has no dense real variable `{name}`; it needs fea and gnd"),
        )),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => Err(Error::too_large(
            path,
            limits::MATRIX_BYTES,
            "unpacked bytes",
        )),
        Err(error) => Err(match error.downcast::<Shortage>() {
            Ok(shortage) => Error::Memory {
                path: path.into(),
                shortage,
            },
            Err(_) => Error::content(
                path,
                "it is not a readable MATLAB file; save it again with -v7",
            ),
        }),
    }
}

fn find(bytes: &[u8], name: &str) -> io::Result<Option<Array>> {
    let (big_endian, source) = match bytes.split_at_checked(HEADER_BYTES) {
        Some(([.., 0, 1, b'I', b'M'], rest)) => (false, rest),
        Some(([.., 1, 0, b'M', b'I'], rest)) => (true, rest),
        _ => return Err(ErrorKind::InvalidData.into()),
    };
    let mut file = Elements { source, big_endian };
    while !file.source.is_empty() {
        let (kind, length) = (file.word()?, file.word()?);
        let body;
        (body, file.source) = file
            .source
            .split_at_checked(length as usize)
            .ok_or(ErrorKind::UnexpectedEof)?;
        let found = match kind {
            VARIABLE => Elements {
                source: body,
                big_endian,
            }
            .array_named(name)?,
            COMPRESSED => {
                let mut unpacked = Elements {
                    source: ZlibDecoder::new(body),
                    big_endian,
                };
                unpacked.source.read_exact(&mut [0; 8])?;
                unpacked.array_named(name)?
            }
            _ => return Err(ErrorKind::InvalidData.into()),
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

struct Elements<R> {
    source: R,
    big_endian: bool,
}

impl<R: Read> Elements<R> {
    fn word(&mut self) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.source.read_exact(&mut bytes)?;
        Ok(if self.big_endian {
            u32::from_be_bytes(bytes)
        } else {
            u32::from_le_bytes(bytes)
        })
    }

    /// The next element's type and bytes. One of at most four bytes has its length in its first word.
    fn element(&mut self, limit: u64) -> io::Result<(u32, Vec<u8>)> {
        let first = self.word()?;
        let (length, padded) = match u64::from(first >> 16) {
            0 => self
                .word()
                .map(u64::from)
                .map(|length| (length, length.next_multiple_of(8)))?,
            length => (length, 4),
        };
        if length > limit {
            let is_values = limit == limits::MATRIX_BYTES;
            return Err(if is_values {
                ErrorKind::FileTooLarge
            } else {
                ErrorKind::InvalidData
            }
            .into());
        }
        // The bytes grow by doubling, and are then copied into their type.
        crate::memory::check(3 * length).map_err(io::Error::other)?;
        let mut bytes = Vec::new();
        if ((&mut self.source).take(padded).read_to_end(&mut bytes)? as u64) < length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        bytes.truncate(length as usize);
        Ok((first & 0xffff, bytes))
    }

    fn words(&mut self) -> io::Result<Vec<u32>> {
        let bytes = self.element(SHORT_ELEMENT)?.1;
        let mut words = Elements {
            source: bytes.as_slice(),
            big_endian: self.big_endian,
        };
        (0..bytes.len() / 4).map(|_| words.word()).collect()
    }

    fn array_named(mut self, name: &str) -> io::Result<Option<Array>> {
        let class = self.words()?.first().copied().unwrap_or(0);
        if !NUMERIC_CLASSES.contains(&(class & 0xff)) || class & COMPLEX_FLAG != 0 {
            return Ok(None);
        }
        let shape = self
            .words()?
            .into_iter()
            .map(|side| side as usize)
            .collect();
        if self.element(SHORT_ELEMENT)?.1 != name.as_bytes() {
            return Ok(None);
        }
        // The values may be stored in a narrower type than their class.
        let ((kind, bytes), big_endian) = (self.element(limits::MATRIX_BYTES)?, self.big_endian);
        // Reading on to the end checks the checksum of a compressed variable.
        io::copy(&mut self.source.take(SHORT_ELEMENT), &mut io::sink())?;
        macro_rules! array {
            ($($code:literal => $number:ty),*) => {
                match kind {
                    $($code => {
                        let decode = if big_endian { <$number>::from_be_bytes } else { <$number>::from_le_bytes };
                        let values: Vec<$number> = bytes.as_chunks().0.iter().map(|&value| decode(value)).collect();
                        Array { values: Box::new(values), shape, first_index_fastest: true }
                    })*
                    _ => return Err(ErrorKind::InvalidData.into()),
                }
            };
        }
        Ok(Some(array!(
            1 => i8, 2 => u8, 3 => i16, 4 => u16, 5 => i32, 6 => u32, 7 => f32, 9 => f64, 12 => i64, 13 => u64
        )))
    }
}
