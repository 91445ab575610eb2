//! What a run found. This is `results.json`, from which every report is drawn.

mod pairs;
mod sheets;
mod study;

use std::path::Path;

use pipeline::Settings;
use serde::{Deserialize, Serialize};

pub use self::pairs::{PairAnswers, PairScore};
pub use self::study::{ConditionChoice, Study, Variation};
use crate::{Error, limits};

/// Everything that one command found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of this format.
    pub format: u64,
    /// The version of halfface that computed them.
    pub version: String,
    /// Whether these are the papers' own plans, which alone stand beside the published figures.
    pub reproduction: bool,
    /// One for each experiment, data set and protocol.
    pub runs: Vec<Run>,
    /// The symmetry studies.
    pub studies: Vec<Study>,
    /// The data sets that were asked for but gave no result.
    pub not_run: Vec<NotRun>,
}

/// A data set that gave no result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotRun {
    /// The experiment that wanted it.
    pub experiment: String,
    /// Its name.
    pub dataset: String,
    /// Whether it is there but faulty, and not merely absent.
    pub failed: bool,
    /// The fault, or how to get it.
    pub reason: String,
}

/// A data set, without its pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// Its name.
    pub name: String,
    /// Whether the faces were generated.
    pub synthetic: bool,
    /// A hash of every image's pixels and person.
    pub fingerprint: String,
    /// Why results on this copy cannot stand beside published ones, if they cannot.
    pub not_comparable: Option<String>,
    /// The people's names.
    pub people: Vec<String>,
    /// The samples.
    pub samples: Vec<SampleSummary>,
}

/// A sample, without its pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleSummary {
    /// Its name.
    pub name: String,
    /// An index into the people.
    pub person: usize,
    /// Its condition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// The angle between the light and the camera, in degrees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light_angle: Option<f32>,
    /// Whether the detector looked for a face in it in vain.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_no_face: bool,
}

/// A grid of recipes on one data set under one protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The experiment's name.
    pub experiment: String,
    /// The data.
    pub data: DataSummary,
    /// The protocol's name.
    pub protocol: String,
    /// The seed of its random choices.
    pub seed: u64,
    /// What a reader should know.
    pub notes: Vec<String>,
    /// Each recipe's settings.
    pub recipes: Vec<Settings>,
    /// One for each repeat, probe set and recipe.
    pub cells: Vec<Cell>,
    /// The pairs that were judged, if the protocol is one of pairs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pairs: Vec<facedata::Pair>,
    /// The planned tests, each as a recipe and the one that it is tested against. Without any, all pairs count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compared: Vec<[usize; 2]>,
    /// Pictures of faces, unless they were left out.
    pub strips: Vec<Strip>,
    /// Files that go beside the results, by name: the splits, and any scores and features.
    #[serde(skip)]
    pub files: Vec<(String, Vec<u8>)>,
}

/// One recipe on one probe set in one repeat, with its folds pooled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// An index into the recipes.
    pub recipe: usize,
    /// Counted from 1.
    pub repeat: usize,
    /// The probe set's name.
    pub probe_set: String,
    /// The values that tuning chose, with `|` between those of different folds.
    pub chosen: Settings,
    /// The values in one sample.
    pub values: usize,
    /// The components kept: the fewest of any fold.
    pub dims: Option<usize>,
    /// The share of the training images' energy in them.
    pub energy: Option<f64>,
    /// Whether ICA met its tolerance in every fold.
    pub converged: Option<bool>,
    /// What each probe got.
    pub answers: Answers,
    /// What each pair got, in place of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairs: Option<PairAnswers>,
    /// True against false accepts between each probe and each gallery person.
    pub verification: Option<Curve>,
    /// Known probes accepted under the right name, against strangers accepted under any.
    pub open_set: Option<Curve>,
}

/// Lists with one entry for each probe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    /// The probe, as an index into the samples.
    pub probes: Vec<u32>,
    /// The nearest gallery sample. For an SVM, the first of the winning person.
    pub nearest: Vec<u32>,
    /// The place of the right person among gallery images, or 0 if they are not in the gallery.
    pub rank_by_image: Vec<u32>,
    /// The same among people.
    pub rank_by_person: Vec<u32>,
}

/// True accepts at fixed rates of false accepts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// The equal error rate.
    pub equal_error_rate: f64,
    /// Entry k is for a false-accept rate of 10^(-k / 12). The list ends at the lowest rate that
    /// the number of impostors can measure.
    pub true_accepts: Vec<f32>,
}

impl Curve {
    const STEPS_PER_DECADE: usize = 12;

    pub(crate) fn of(roc: &eval::Roc) -> Option<Self> {
        let rates = (0..=5 * Self::STEPS_PER_DECADE)
            .map_while(|step| roc.true_accepts_at(Self::false_accepts(step)));
        Some(Self {
            equal_error_rate: roc.equal_error_rate()?,
            true_accepts: rates.map(|rate| rate as f32).collect(),
        })
    }

    /// The false-accept rate at which a curve has its entry `step`.
    pub fn false_accepts(step: usize) -> f64 {
        10f64.powf(-(step as f64) / Self::STEPS_PER_DECADE as f64)
    }

    /// The true accepts at a false-accept rate of 10^-decades.
    pub fn at(&self, decades: usize) -> Option<f64> {
        self.true_accepts
            .get(decades * Self::STEPS_PER_DECADE)
            .map(|&rate| rate.into())
    }
}

/// A row of small pictures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    /// The heading that it stands under.
    pub group: String,
    /// What it shows.
    pub title: String,
    /// Each picture's caption, and its PNG in Base64.
    pub pictures: Vec<(String, String)>,
}

impl Strip {
    /// The group of a face beside its halves.
    pub const HALVES: &str = "A face and its halves";
    /// The group of each linear method's mean face and first directions.
    pub const BASES: &str = "Mean faces and first directions";
}

impl Answers {
    /// Each probe whose person is in the gallery, and whether it was named rightly.
    pub fn known(&self) -> impl Iterator<Item = (usize, bool)> + '_ {
        let ranked = self
            .probes
            .iter()
            .zip(&self.rank_by_person)
            .filter(|(_, rank)| **rank > 0);
        ranked.map(|(&probe, &rank)| (probe as usize, rank == 1))
    }

    /// Rank-1 over the probes whose person is in the gallery.
    pub fn accuracy(&self) -> eval::Accuracy {
        eval::Accuracy {
            correct: self.known().filter(|answer| answer.1).count(),
            total: self.known().count(),
        }
    }
}

impl Results {
    /// The latest version of the format. It adds pairs and planned tests, so results without those are written in the first.
    pub const FORMAT: u64 = 2;

    /// Results that hold these runs.
    pub fn of(runs: Vec<Run>) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self {
            format: Self::format_of(&runs),
            version,
            reproduction: false,
            runs,
            studies: Vec::new(),
            not_run: Vec::new(),
        }
    }

    fn format_of(runs: &[Run]) -> u64 {
        if runs
            .iter()
            .all(|run| run.pairs.is_empty() && run.compared.is_empty())
        {
            1
        } else {
            Self::FORMAT
        }
    }

    /// Reads a `results.json`.
    pub fn load(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let fail = |problem: String| Error::Results {
            path: path.into(),
            problem,
        };
        let bytes = facedata::read_file(path, limits::RESULTS_BYTES)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let Version { format } =
            serde_json::from_str(&text).map_err(|error| fail(error.to_string()))?;
        if format > Self::FORMAT {
            return Err(fail(format!(
                "it has format {format}, which needs a later halfface"
            )));
        }
        let results: Self = serde_json::from_str(&text).map_err(|error| fail(error.to_string()))?;
        let is_consistent = results.all_runs().all(Run::is_consistent);
        match is_consistent {
            true => Ok(results),
            false => Err(fail(
                "its cells do not agree with its samples and recipes; run the experiment again"
                    .into(),
            )),
        }
    }

    /// What a reader should know, each with the name of the data that it is about.
    pub fn notes(&self) -> Vec<(&str, String)> {
        let times = self
            .studies
            .iter()
            .filter_map(|study| Some((study.run.data.name.as_str(), study.timing()?)));
        let notes = self.all_runs().flat_map(|run| {
            run.notes
                .iter()
                .map(|note| (run.data.name.as_str(), note.clone()))
        });
        notes.chain(times).collect()
    }

    /// Whether they hold any picture of a face.
    pub fn has_faces(&self) -> bool {
        self.all_runs().any(|run| !run.strips.is_empty())
    }

    /// Removes every picture of a face.
    pub fn remove_faces(&mut self) {
        self.runs
            .iter_mut()
            .chain(self.studies.iter_mut().map(|study| &mut study.run))
            .for_each(|run| run.strips.clear());
    }

    /// The runs, and then those of the studies.
    pub fn all_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs
            .iter()
            .chain(self.studies.iter().map(|study| &study.run))
    }
}

impl Run {
    /// Whether every index is in range, which the reports rely on.
    fn is_consistent(&self) -> bool {
        let DataSummary {
            samples, people, ..
        } = &self.data;
        let fits = |cell: &Cell| {
            let Answers {
                probes,
                nearest,
                rank_by_image,
                rank_by_person,
            } = &cell.answers;
            cell.recipe < self.recipes.len()
                && [nearest, rank_by_image, rank_by_person]
                    .iter()
                    .all(|list| list.len() == probes.len())
                && probes
                    .iter()
                    .chain(nearest)
                    .all(|&sample| (sample as usize) < samples.len())
        };
        let is_base64 = |png: &str| {
            png.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        };
        samples.iter().all(|sample| sample.person < people.len())
            && self.cells.iter().all(fits)
            && self.has_consistent_pairs()
            && self
                .compared
                .as_flattened()
                .iter()
                .all(|&recipe| recipe < self.recipes.len())
            && self
                .strips
                .iter()
                .flat_map(|strip| &strip.pictures)
                .all(|picture| is_base64(&picture.1))
    }

    /// The data set and the protocol, for headings. Synthetic data always say so.
    pub fn place(&self) -> String {
        format!(
            "{}{}, {}",
            self.data.name,
            if self.data.synthetic {
                " (generated faces)"
            } else {
                ""
            },
            self.protocol
        )
    }
}
