//! The model's file format: safetensors, with a JSON description and a checksum at the end.
//!
//! A matrix of `f64` is stored column after column, so its shape reads columns x rows.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use classify::{Gallery, Kernel, Machine};
use facedata::Kind;
use faer::{Mat, MatRef};
use safetensors::tensor::{Dtype, Metadata, TensorView};
use serde::{Deserialize, Serialize};
use subspace::{MpcaProjection, Projection};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{Calibration, Model, Person, Rates, Screen, Thresholds};
use crate::stages::{Codes, Encoder};
use crate::{Error, Method, Recipe, Settings};

/// What follows the header's length in every model.
pub(super) const SIGNATURE: &[u8] = br#"{"__metadata__":{"halfface""#;
const KEY: &str = "halfface";
const CHECKSUM_BYTES: usize = 16;

const _: () = assert!(cfg!(target_endian = "little"), "tensors are read and written in place");

#[derive(Serialize, Deserialize)]
struct Description {
    format: u64,
    recipe: Settings,
    kind: Kind,
    size: (u32, u32),
    converged: Option<bool>,
    gamma: Option<f64>,
    screen_bar: f32,
    rates: Rates,
    calibration: Option<Calibration>,
    thresholds: Option<Thresholds>,
    people: Vec<Person>,
}

type Tensor<'a> = (&'static str, Dtype, Vec<usize>, Cow<'a, [u8]>);

fn matrix(name: &'static str, matrix: MatRef<'_, f64>) -> Tensor<'static> {
    let mut bytes = Vec::with_capacity(matrix.nrows() * matrix.ncols() * size_of::<f64>());
    for column in matrix.col_iter() {
        column.iter().for_each(|value| bytes.extend(value.to_le_bytes()));
    }
    (name, Dtype::F64, vec![matrix.ncols(), matrix.nrows()], bytes.into())
}

fn vector(name: &'static str, values: &[f64]) -> Tensor<'static> {
    matrix(name, MatRef::from_column_major_slice(values, values.len(), 1))
}

fn indices(name: &'static str, values: &[usize]) -> Tensor<'static> {
    (
        name,
        Dtype::U32,
        vec![values.len()],
        values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect(),
    )
}

pub(super) fn write(model: &Model) -> Result<Vec<u8>, Error> {
    let templates = model.templates_where(|_| true);
    let mut tensors = vec![
        (
            "templates",
            Dtype::F32,
            vec![model.labels.len(), templates.width],
            cast_slice(&templates.values).into(),
        ),
        (
            "screen",
            Dtype::F32,
            vec![model.screen.layout.len()],
            cast_slice(&model.screen.layout).into(),
        ),
        indices("labels", &model.labels),
        // Tensors are ordered by the size of their type, so the only one of bytes comes last.
        ("checksum", Dtype::U8, vec![CHECKSUM_BYTES], vec![0; CHECKSUM_BYTES].into()),
    ];
    let linear = |projection: &Projection| {
        [matrix("basis", projection.basis()), vector("offset", projection.offset())]
    };
    let mut gamma = None;
    match &model.encoder {
        Encoder::Direct => {}
        Encoder::Linear(projection) => tensors.extend(linear(projection)),
        Encoder::Multilinear(mpca, lda) => {
            let (mean, vertical, horizontal, order) = mpca.parts();
            tensors.extend([
                vector("mean", mean),
                matrix("vertical", vertical),
                matrix("horizontal", horizontal),
                indices("order", order),
            ]);
            tensors.extend(lda.iter().flat_map(linear));
        }
        Encoder::Svm(machine) => {
            let (kernel, coefficients, thresholds) = machine.parts();
            gamma = if let Kernel::Rbf { gamma } = kernel { Some(gamma) } else { None };
            tensors
                .extend([matrix("coefficients", coefficients), matrix("intercepts", thresholds)]);
        }
    }
    let description = Description {
        format: Model::FORMAT,
        recipe: model.recipe.settings(),
        kind: model.kind,
        size: model.size,
        converged: model.converged,
        gamma,
        screen_bar: model.screen.bar,
        rates: model.rates,
        calibration: model.calibration,
        thresholds: model.thresholds,
        people: model.people.clone(),
    };
    let serialise = || {
        let views = tensors.iter().map(|(name, dtype, shape, bytes)| {
            Ok((*name, TensorView::new(*dtype, shape.clone(), bytes)?))
        });
        let views = views.collect::<Result<Vec<_>, safetensors::SafeTensorError>>()?;
        safetensors::serialize(
            views,
            Some(HashMap::from([(KEY.into(), serde_json::to_string(&description)?)])),
        )
    };
    let mut bytes =
        serialise().map_err(|_| Error::Stages("the model does not fit a safetensors file"))?;
    let end = bytes.len() - CHECKSUM_BYTES;
    let (body, checksum) = bytes.split_at_mut(end);
    checksum.copy_from_slice(&xxh3_128(body).to_le_bytes());
    Ok(bytes)
}

/// Any error, as the reason why a file is not a whole model.
type Damage = Box<dyn std::error::Error>;

/// Reads each tensor straight into its place, so that memory stays near the file's size.
struct Reader<R> {
    source: R,
    hash: Xxh3,
    matrices: HashMap<String, Mat<f64>>,
    floats: HashMap<String, Vec<f32>>,
    indices: HashMap<String, Vec<usize>>,
}

pub(super) fn read(path: &Path, source: impl Read, length: u64) -> Result<Model, Error> {
    let damaged =
        |problem: Damage| Error::Damaged { path: path.into(), problem: problem.to_string() };
    let mut reader = Reader {
        source,
        hash: Xxh3::new(),
        matrices: HashMap::new(),
        floats: HashMap::new(),
        indices: HashMap::new(),
    };
    let (metadata, description) = reader.header(length).map_err(damaged)?;
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    match serde_json::from_str::<Version>(&description)
        .map_err(|error| damaged(error.into()))?
        .format
    {
        found if found > Model::FORMAT => Err(Error::LaterFormat { path: path.into(), found }),
        _ => reader
            .tensors(&metadata)
            .and_then(|()| reader.model(serde_json::from_str(&description)?))
            .map_err(damaged),
    }
}

impl<R: Read> Reader<R> {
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
    fn header(&mut self, length: u64) -> Result<(Metadata, String), Damage> {
        let room = length.checked_sub(8).ok_or("it is too short")?;
        let header_bytes = self.values::<u64>(1)?[0];
        let data_bytes =
            room.checked_sub(header_bytes).ok_or("it is cut off, or another kind of file")?;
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

    fn tensors(&mut self, metadata: &Metadata) -> Result<(), Damage> {
        let mut names = metadata.offset_keys();
        let last =
            names.pop().filter(|name| name == "checksum").and_then(|name| metadata.info(&name));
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

    fn matrix(&mut self, name: &str) -> Result<Mat<f64>, Damage> {
        take(&mut self.matrices, name)
    }

    fn vector(&mut self, name: &str) -> Result<Vec<f64>, Damage> {
        Ok(self.matrix(name)?.col_as_slice(0).to_vec())
    }

    fn projection(&mut self) -> Result<Projection, Damage> {
        Ok(Projection::new(self.matrix("basis")?, self.vector("offset")?)?)
    }

    fn model(&mut self, description: Description) -> Result<Model, Damage> {
        let Description { kind, size, converged, rates, calibration, thresholds, people, .. } =
            description;
        let recipe = Recipe::from_settings(&description.recipe, kind)?;
        let (values, labels) =
            (take(&mut self.floats, "templates")?, take(&mut self.indices, "labels")?);
        let mut has_template = vec![false; people.len()];
        for &label in &labels {
            *has_template.get_mut(label).ok_or("a template belongs to nobody")? = true;
        }
        let codes = Codes { width: values.len() / labels.len().max(1), values };
        if has_template.contains(&false) || codes.width * labels.len() != codes.values.len() {
            return Err("its people and templates do not agree".into());
        }
        // An SVM's classes are fixed, but it could never be given a second spelling.
        let (people, labels) = match recipe.fitting.method {
            Method::Svm => (people, labels),
            _ => with_each_name_once(people, labels),
        };
        let encoder = match recipe.fitting.method {
            Method::Direct => Encoder::Direct,
            Method::Svm => {
                let kernel =
                    description.gamma.map_or(Kernel::Linear, |gamma| Kernel::Rbf { gamma });
                let (coefficients, intercepts) =
                    (self.matrix("coefficients")?, self.matrix("intercepts")?);
                Encoder::Svm(Machine::from_parts(
                    kernel,
                    coefficients,
                    intercepts,
                    &codes.matrix(),
                    &labels,
                )?)
            }
            method @ (Method::Mpca | Method::MpcaLda) => {
                let (mean, order) = (self.vector("mean")?, take(&mut self.indices, "order")?);
                let mpca = MpcaProjection::from_parts(
                    mean,
                    self.matrix("vertical")?,
                    self.matrix("horizontal")?,
                    order,
                )?;
                Encoder::Multilinear(
                    mpca,
                    (method == Method::MpcaLda).then(|| self.projection()).transpose()?,
                )
            }
            _ => Encoder::Linear(self.projection()?),
        };
        let templates = (!labels.is_empty())
            .then(|| Gallery::from_values(codes.values, codes.width, recipe.metric))
            .transpose()?;
        let screen =
            Screen { layout: take(&mut self.floats, "screen")?, bar: description.screen_bar };
        Ok(Model {
            recipe,
            kind,
            size,
            encoder,
            converged,
            screen,
            people,
            templates,
            labels,
            rates,
            calibration,
            thresholds,
        })
    }
}

/// A file may hold one name in two encodings, which are one person.
fn with_each_name_once(listed: Vec<Person>, labels: Vec<usize>) -> (Vec<Person>, Vec<usize>) {
    let mut people: Vec<Person> = Vec::new();
    let mut firsts = HashMap::new();
    let mut places = Vec::new();
    for person in listed {
        let place = *firsts.entry(person.name.clone()).or_insert(people.len());
        match people.get_mut(place) {
            Some(first) => first.trained |= person.trained,
            None => people.push(person),
        }
        places.push(place);
    }
    (people, labels.into_iter().map(|label| places[label]).collect())
}

fn take<T>(tensors: &mut HashMap<String, T>, name: &str) -> Result<T, Damage> {
    tensors.remove(name).ok_or_else(|| format!("it has no tensor `{name}`").into())
}
