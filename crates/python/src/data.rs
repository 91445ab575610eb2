//! Data sets and their splits.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use pipeline::facedata::{self, Dataset, Design, Options, Split};
use pipeline::stages::{Reader, Table};
use pipeline::{Networks, Recipe, Settings};
use pyo3::prelude::*;

use crate::arrays::{Image, Stack};
use crate::calls::{reserve, run};
use crate::images::view;

/// A data set that has been read.
#[pyclass(frozen, module = "halfface._native")]
pub struct Data {
    pub dataset: Dataset,
    /// What was read, if it was files.
    pub input: Option<experiment::Input>,
    /// A number for each image that its copies share.
    originals: Vec<u64>,
}

/// The arguments of the command's `--split` and its companions.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Asked {
    protocol: String,
    repeats: usize,
    seed: u64,
    strangers: usize,
    by_condition: bool,
}

/// `options` is the JSON of [`Options`].
pub fn input(path: &Path, options: &str) -> anyhow::Result<experiment::Input> {
    Ok(experiment::Input {
        path: path.into(),
        options: serde_json::from_str::<Options>(options)?,
    })
}

pub fn frames(
    images: &[Image<'_>],
    labels: Vec<String>,
) -> PyResult<Vec<(String, facedata::Frame)>> {
    labels
        .into_iter()
        .zip(images)
        .map(|(label, image)| Ok((label, image.frame()?)))
        .collect()
}

impl Data {
    fn read(
        dataset: Dataset,
        input: Option<experiment::Input>,
        settings: &Settings,
    ) -> anyhow::Result<(Self, Stack)> {
        let recipe = Recipe::from_settings(settings, dataset.kind)?;
        let networks = Networks::default();
        let reader = if recipe.preparation.uses_networks() {
            cli::fetch_networks_if_missing()?;
            let (without_probes, training, _) = dataset.without_probes()?;
            Reader::trained(&[recipe], &networks, &without_probes, &training)?
        } else {
            Reader::trained(&[recipe], &networks, &dataset, &[])?
        };
        let (mut tables, signatures) =
            Table::prepare(&dataset, &[recipe.preparation], &reader, &|| ())?;
        let table = tables.remove(0);
        let faceless = facedata::some_of(
            table
                .faceless()
                .iter()
                .map(|&sample| &dataset.samples()[sample].name),
        );
        ensure!(
            faceless.is_empty(),
            "no face was found in {faceless}; move them out of the data"
        );
        let (width, height) = table.size(recipe.view());
        reserve((width * height) as f64 * dataset.samples().len() as f64 / 2.0)?;
        let pictures = table
            .into_pictures()
            .into_iter()
            .map(|picture| view(picture, recipe.view()));
        Ok((
            Self {
                dataset,
                input,
                originals: facedata::originals(&signatures),
            },
            Stack::of(pictures.collect()),
        ))
    }

    /// The splits, and what results call them.
    pub fn divide(&self, asked: &Asked) -> anyhow::Result<(Vec<Split>, String)> {
        let Asked {
            repeats,
            seed,
            strangers,
            by_condition,
            ..
        } = *asked;
        let design = Design {
            protocol: asked.protocol.parse()?,
            repeats,
            seed,
            strangers,
            by_condition,
        };
        Ok((
            design.splits(&self.dataset, Some(&self.originals))?,
            design.name(&self.dataset),
        ))
    }
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn open(
        python: Python<'_>,
        path: PathBuf,
        options: &str,
        settings: Settings,
    ) -> PyResult<(Self, Stack)> {
        run(python, || {
            let input = input(&path, options)?;
            Self::read(input.open()?, Some(input), &settings)
        })
    }

    #[staticmethod]
    fn of_images(
        python: Python<'_>,
        name: &str,
        images: Vec<Image<'_>>,
        labels: Vec<String>,
    ) -> PyResult<(Self, Stack)> {
        let frames = frames(&images, labels)?;
        let as_they_are = Settings::from([("method".into(), "direct".into())]);
        run(python, || {
            Self::read(Dataset::from_frames(name, frames)?, None, &as_they_are)
        })
    }

    fn people(&self) -> Vec<&str> {
        self.dataset
            .people()
            .iter()
            .map(facedata::Name::as_str)
            .collect()
    }

    /// Each one's name, person and condition.
    fn samples(&self) -> Vec<(&str, usize, Option<&str>)> {
        let samples = self.dataset.samples().iter();
        samples
            .map(|sample| (&*sample.name, sample.person, sample.condition.as_deref()))
            .collect()
    }

    fn notes(&self) -> Vec<String> {
        self.dataset.remarks()
    }

    /// Each split's repeat, and its training images, gallery and probes.
    fn splits(&self, python: Python<'_>, asked: Asked) -> PyResult<Vec<(usize, [Vec<usize>; 3])>> {
        let (splits, _) = run(python, || self.divide(&asked))?;
        Ok(splits
            .iter()
            .map(|split| {
                (
                    split.repeat,
                    [split.train.clone(), split.gallery.clone(), split.probes()],
                )
            })
            .collect())
    }
}
