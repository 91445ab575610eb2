//! A trained recogniser.

use std::path::PathBuf;

use anyhow::Result;
use cli::{Trained, Trainer};
use experiment::{Grid, Quiet};
use pipeline::facedata::{Dataset, Frame, Landmarks};
use pipeline::{Networks, Settings};
use pyo3::prelude::*;
use rayon::prelude::*;
use recognizer::{Match, Model, Probe, Rates, Strictness};

use crate::arrays::Image;
use crate::calls::run;
use crate::data::{frames, input};

/// A file, or an array.
#[derive(FromPyObject)]
enum Given<'py> {
    Array(Image<'py>),
    Path(PathBuf),
}

/// The same, with nothing of Python's left in it.
enum Photograph {
    Frame(Frame),
    File(PathBuf),
}

impl Given<'_> {
    fn photograph(&self) -> PyResult<Photograph> {
        Ok(match self {
            Self::Array(image) => Photograph::Frame(image.frame()?),
            Self::Path(path) => Photograph::File(path.clone()),
        })
    }
}

impl Photograph {
    fn every_face(&self, model: &Model) -> Result<Vec<Probe>, recognizer::Error> {
        match self {
            Self::Frame(frame) => model.prepare_faces(frame, &Landmarks::default()),
            Self::File(path) => model.open_faces(path, &Landmarks::default()),
        }
    }

    fn one_face(&self, model: &Model, number: Option<usize>) -> Result<Probe, recognizer::Error> {
        match self {
            Self::Frame(frame) => model.prepare_one(frame, &Landmarks::default(), number),
            Self::File(path) => model.open_one(path, &Landmarks::default(), number),
        }
    }
}

/// The arguments of `train` besides its data.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Training {
    settings: Settings,
    network: Option<PathBuf>,
    false_accepts: Option<f64>,
    verify_false_accepts: Option<f64>,
}

impl Training {
    fn train(&self, dataset: &Dataset) -> Result<(Recognizer, Vec<String>)> {
        let mut grid = Grid::default();
        for (key, value) in &self.settings {
            grid.set(key, [value])?;
        }
        let trainer = Trainer {
            dataset,
            embedder: self.network.as_deref(),
            false_accepts: self.false_accepts,
            verify_false_accepts: self.verify_false_accepts.unwrap_or(Rates::default().verify),
            progress: &Quiet,
        };
        let Trained {
            model,
            advice,
            mut notes,
        } = trainer.train(&grid)?;
        notes.extend(advice.iter().map(ToString::to_string));
        notes.extend(model.remarks());
        Ok((Recognizer(model), notes))
    }
}

/// A [`Match`] with its face's box, as the fields of the package's own class.
#[derive(IntoPyObject)]
struct Answer {
    subject: String,
    distance: f32,
    accepted: bool,
    threshold: Option<f32>,
    stranger_rate: Option<f64>,
    bounds: Option<(f32, f32, f32, f32)>,
}

impl Answer {
    fn of(
        Match {
            subject,
            distance,
            accepted,
            threshold,
            stranger_rate,
        }: Match,
        probe: &Probe,
    ) -> Self {
        let bounds = probe.detection().map(|face| {
            (
                face.bounds.left,
                face.bounds.top,
                face.bounds.width,
                face.bounds.height,
            )
        });
        Self {
            subject,
            distance,
            accepted,
            threshold,
            stranger_rate,
            bounds,
        }
    }
}

fn strictness(false_accepts: Option<f64>, threshold: Option<f32>) -> Result<Strictness> {
    anyhow::ensure!(
        false_accepts.is_none() || threshold.is_none(),
        "give false_accepts or threshold, not both"
    );
    Ok(false_accepts
        .map(Strictness::FalseAccepts)
        .or(threshold.map(Strictness::Threshold))
        .unwrap_or_default())
}

/// A model.
#[pyclass(module = "halfface._native")]
pub struct Recognizer(Model);

#[pymethods]
impl Recognizer {
    #[staticmethod]
    fn train_on_files(
        python: Python<'_>,
        path: PathBuf,
        options: &str,
        training: Training,
    ) -> PyResult<(Self, Vec<String>)> {
        run(python, || training.train(&input(&path, options)?.open()?))
    }

    #[staticmethod]
    fn train_on_images(
        python: Python<'_>,
        images: Vec<Image<'_>>,
        labels: Vec<String>,
        training: Training,
    ) -> PyResult<(Self, Vec<String>)> {
        let frames = frames(&images, labels)?;
        run(python, || {
            training.train(&Dataset::from_frames("images", frames)?)
        })
    }

    #[staticmethod]
    fn load(python: Python<'_>, path: PathBuf, network: Option<PathBuf>) -> PyResult<Self> {
        run(python, || {
            let mut model = Model::load(&path)?;
            if model.recipe().preparation.uses_networks() {
                cli::fetch_networks_if_missing()?;
            }
            model.use_networks(
                &network
                    .into_iter()
                    .fold(Networks::default(), Networks::with_embedder),
            );
            Ok(Self(model))
        })
    }

    fn save(&self, python: Python<'_>, path: PathBuf, replace: bool) -> PyResult<()> {
        run(python, || Ok(self.0.save(&path, replace)?))
    }

    fn people(&self) -> Vec<(&str, usize)> {
        self.0.people()
    }

    fn settings(&self) -> Settings {
        self.0.recipe().settings()
    }

    /// For each image and each of its faces, the `top` nearest people.
    fn identify(
        &self,
        python: Python<'_>,
        images: Vec<Given<'_>>,
        top: usize,
        false_accepts: Option<f64>,
        threshold: Option<f32>,
    ) -> PyResult<Vec<Vec<Vec<Answer>>>> {
        let photographs: Vec<_> = images
            .iter()
            .map(Given::photograph)
            .collect::<PyResult<_>>()?;
        run(python, || {
            let strictness = strictness(false_accepts, threshold)?;
            let answer = |photograph: &Photograph| {
                let mut probes = photograph.every_face(&self.0)?;
                probes.retain(Probe::is_face);
                let found = self
                    .0
                    .identify_with(&probes, top, strictness)?
                    .into_iter()
                    .zip(&probes);
                Ok(found
                    .map(|(matches, probe)| {
                        matches
                            .into_iter()
                            .map(|one| Answer::of(one, probe))
                            .collect()
                    })
                    .collect())
            };
            let answers: Vec<Result<_>> = photographs.par_iter().map(answer).collect();
            answers.into_iter().collect()
        })
    }

    fn verify(
        &self,
        python: Python<'_>,
        subject: &str,
        image: Given<'_>,
        face: Option<usize>,
        false_accepts: Option<f64>,
        threshold: Option<f32>,
    ) -> PyResult<Answer> {
        let photograph = image.photograph()?;
        run(python, || {
            let probe = photograph.one_face(&self.0, face)?;
            Ok(Answer::of(
                self.0
                    .verify_with(subject, &probe, strictness(false_accepts, threshold)?)?,
                &probe,
            ))
        })
    }

    /// Gives advice on what looks wrong.
    fn enroll(
        &mut self,
        python: Python<'_>,
        subject: &str,
        images: Vec<Given<'_>>,
        face: Option<usize>,
    ) -> PyResult<Vec<String>> {
        let photographs: Vec<_> = images
            .iter()
            .map(Given::photograph)
            .collect::<PyResult<_>>()?;
        run(python, || {
            let probes: Vec<_> = photographs
                .par_iter()
                .map(|photograph| Ok((subject, photograph.one_face(&self.0, face)?)))
                .collect();
            let advice = self
                .0
                .enroll(&probes.into_iter().collect::<Result<Vec<_>>>()?)?;
            Ok(advice.iter().map(ToString::to_string).collect())
        })
    }

    fn remove(&mut self, python: Python<'_>, subject: &str) -> PyResult<()> {
        run(python, || Ok(self.0.remove(subject)?))
    }

    fn rename(&mut self, python: Python<'_>, subject: &str, new_name: &str) -> PyResult<()> {
        run(python, || Ok(self.0.rename(subject, new_name)?))
    }
}
