//! A safetensors file with one description in JSON, and a checksum at its end.
//!
//! A matrix of `f64` is stored column after column, so its shape reads columns x rows.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use faer::{Mat, MatRef};
use safetensors::SafeTensorError;
use safetensors::tensor::{Dtype, Metadata, TensorView};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const KEY: &str = "halfface";
const CHECKSUM_BYTES: usize = 16;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "tensors are read and written in place"
);

pub(super) type Tensor<'a> = (&'static str, Dtype, Vec<usize>, Cow<'a, [u8]>);

pub(super) fn matrix(name: &'static str, matrix: MatRef<'_, f64>) -> Tensor<'static> {
    let mut bytes = Vec::with_capacity(matrix.nrows() * matrix.ncols() * size_of::<f64>());
    for column in matrix.col_iter() {
        column
            .iter()
            .for_each(|value| bytes.extend(value.to_le_bytes()));
    }
    (
        name,
        Dtype::F64,
        vec![matrix.ncols(), matrix.nrows()],
        bytes.into(),
    )
}

pub(super) fn vector(name: &'static str, values: &[f64]) -> Tensor<'static> {
    matrix(
        name,
        MatRef::from_column_major_slice(values, values.len(), 1),
    )
}

pub(super) fn indices(name: &'static str, values: &[usize]) -> Tensor<'static> {
    (
        name,
        Dtype::U32,
        vec![values.len()],
        values
            .iter()
            .flat_map(|&value| (value as u32).to_le_bytes())
            .collect(),
    )
}

/// `values` as so many `rows`.
pub(super) fn floats<'a>(name: &'static str, rows: usize, values: Cow<'a, [f32]>) -> Tensor<'a> {
    let shape = vec![rows, values.len() / rows.max(1)];
    let bytes = match values {
        Cow::Borrowed(values) => cast_slice(values).into(),
        Cow::Owned(values) => cast_slice(&values).to_vec().into(),
    };
    (name, Dtype::F32, shape, bytes)
}

pub(super) fn serialise(
    description: String,
    mut tensors: Vec<Tensor<'_>>,
) -> Result<Vec<u8>, SafeTensorError> {
    // Tensors are ordered by the size of their type, so the only one of bytes comes last.
    tensors.push((
        "checksum",
        Dtype::U8,
        vec![CHECKSUM_BYTES],
        vec![0; CHECKSUM_BYTES].into(),
    ));
    let mut views = Vec::new();
    for (name, dtype, shape, bytes) in &tensors {
        views.push((*name, TensorView::new(*dtype, shape.clone(), bytes)?));
    }
    let mut bytes =
        safetensors::serialize(views, Some(HashMap::from([(KEY.into(), description)])))?;
    let end = bytes.len() - CHECKSUM_BYTES;
    let (body, checksum) = bytes.split_at_mut(end);
    checksum.copy_from_slice(&xxh3_128(body).to_le_bytes());
    Ok(bytes)
}

/// Any error, as the reason why a file is not a whole model.
pub(super) type Damage = Box<dyn std::error::Error>;

/// Reads each tensor straight into its place, so that memory stays near the file's size.
pub(super) struct Tensors<R> {
    source: R,
    hash: Xxh3,
    matrices: HashMap<String, Mat<f64>>,
    floats: HashMap<String, Vec<f32>>,
    indices: HashMap<String, Vec<usize>>,
}

impl<R: Read> Tensors<R> {
    pub(super) fn new(source: R) -> Self {
        Self {
            source,
            hash: Xxh3::new(),
            matrices: HashMap::new(),
            floats: HashMap::new(),
            indices: HashMap::new(),
        }
    }

    fn fill<T: Pod>(&mut self, values: &mut [T]) -> Result<(), Damage> {
        // Pieces are hashed while they are still in the cache.
        for piece in cast_slice_mut::<T, u8>(values).chunks_mut(1 << 18) {
            self.source.read_exact(piece)?;
            self.hash.update(piece);
        }
        Ok(())
    }

    fn values<T: Pod>(&mut self, count: usize) -> Result<Vec<T>, Damage> {
        let mut values = bytemuck::zeroed_vec(count);
        self.fill(&mut values).map(|()| values)
    }

    /// No size that the header states exceeds the file's own, once this has passed.
    pub(super) fn header(&mut self, length: u64) -> Result<(Metadata, String), Damage> {
        let room = length.checked_sub(8).ok_or("it is too short")?;
        let header_bytes = self.values::<u64>(1)?[0];
        let data_bytes = room
            .checked_sub(header_bytes)
            .ok_or("it is cut off, or another kind of file")?;
        let metadata: Metadata = serde_json::from_slice(&self.values(header_bytes as usize)?)?;
        if metadata.data_len() as u64 != data_bytes {
            return Err("its length is not what its header says".into());
        }
        let description = metadata
            .metadata()
            .as_ref()
            .and_then(|all| all.get(KEY))
            .ok_or("it has no description")?
            .clone();
        Ok((metadata, description))
    }

    pub(super) fn tensors(&mut self, metadata: &Metadata) -> Result<(), Damage> {
        let mut names = metadata.offset_keys();
        let last = names
            .pop()
            .filter(|name| name == "checksum")
            .and_then(|name| metadata.info(&name));
        last.filter(|info| info.data_offsets.1 - info.data_offsets.0 == CHECKSUM_BYTES)
            .ok_or("it has no checksum")?;
        for name in names {
            let info = metadata.info(&name).ok_or("a tensor is missing")?;
            let words = (info.data_offsets.1 - info.data_offsets.0) / 4;
            match (info.dtype, &info.shape[..]) {
                (Dtype::F64, &[columns, rows]) if words > 0 => {
                    let mut matrix = Mat::zeros(rows, columns);
                    (0..columns)
                        .try_for_each(|column| self.fill(matrix.col_as_slice_mut(column)))?;
                    self.matrices.insert(name, matrix);
                }
                (Dtype::F32, _) => {
                    let values = self.values(words)?;
                    self.floats.insert(name, values);
                }
                (Dtype::U32, _) => {
                    let values = self
                        .values::<u32>(words)?
                        .into_iter()
                        .map(|value| value as usize)
                        .collect();
                    self.indices.insert(name, values);
                }
                _ => return Err("a tensor has the wrong type".into()),
            }
        }
        let expected = self.hash.digest128();
        if self.values::<u8>(CHECKSUM_BYTES)? == expected.to_le_bytes() {
            Ok(())
        } else {
            Err("its checksum is wrong".into())
        }
    }

    pub(super) fn has_matrix(&self, name: &str) -> bool {
        self.matrices.contains_key(name)
    }

    pub(super) fn matrix(&mut self, name: &str) -> Result<Mat<f64>, Damage> {
        take(&mut self.matrices, name)
    }

    pub(super) fn vector(&mut self, name: &str) -> Result<Vec<f64>, Damage> {
        Ok(self.matrix(name)?.col_as_slice(0).to_vec())
    }

    pub(super) fn floats(&mut self, name: &str) -> Result<Vec<f32>, Damage> {
        take(&mut self.floats, name)
    }

    pub(super) fn indices(&mut self, name: &str) -> Result<Vec<usize>, Damage> {
        take(&mut self.indices, name)
    }
}

fn take<T>(tensors: &mut HashMap<String, T>, name: &str) -> Result<T, Damage> {
    tensors
        .remove(name)
        .ok_or_else(|| format!("it has no tensor `{name}`").into())
}
