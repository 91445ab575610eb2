//! What a run found. This is `results.json`, from which every report is drawn.

mod curves;
mod pairs;
mod sheets;
mod study;

use std::collections::HashSet;
use std::path::Path;

use pipeline::Settings;
use serde::{Deserialize, Serialize};

pub use self::curves::{Curve, Histogram};
pub use self::pairs::{PairAnswers, PairScore};
pub use self::study::{ConditionChoice, Study, Variation};
use crate::text::{for_file_name, unique_name};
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
    /// The samples. In compared results they are followed by a nameless stand-in for each person,
    /// since other programs' answers name people and no images.
    pub samples: Vec<SampleSummary>,
}

impl DataSummary {
    /// The name and the person of each sample that is no stand-in.
    pub fn images(&self) -> impl Iterator<Item = (&str, usize)> {
        let named = self
            .samples
            .iter()
            .take_while(|sample| !sample.name.is_empty());
        named.map(|sample| (sample.name.as_str(), sample.person))
    }

    pub(crate) fn add_stand_ins(&mut self) {
        self.samples.truncate(self.images().count());
        self.samples
            .extend((0..self.people.len()).map(|person| SampleSummary::new("", person)));
    }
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

impl SampleSummary {
    pub(crate) fn new(name: &str, person: usize) -> Self {
        Self {
            name: name.into(),
            person,
            condition: None,
            light_angle: None,
            has_no_face: false,
        }
    }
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
    /// The genuine distances and the impostors', or an even sample of those if they are many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distances: Option<Histogram>,
    /// The share of the training images' variance in the first principal component, the first two,
    /// and so on. Only the first split of a method that starts with PCA has it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explained: Vec<f32>,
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
    /// The group of a face that is rebuilt from more and more principal components.
    pub const REBUILT: &str = "A face rebuilt from its components";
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
    /// The latest version of the format. It adds pairs, planned tests and other programs' answers, so results without those are written in the first.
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
        if runs.iter().all(|run| {
            run.pairs.is_empty()
                && run.compared.is_empty()
                && run.data.images().count() == run.data.samples.len()
        }) {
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

    /// What starts the names of the files of each run, and then of each study. A single one needs none.
    pub fn file_prefixes(&self) -> Vec<String> {
        if self.all_runs().count() == 1 {
            return vec![String::new()];
        }
        let mut taken = HashSet::new();
        let prefix = |run: &Run| {
            let names = [&run.experiment, &run.data.name, &run.protocol];
            unique_name(&mut taken, names.map(|name| for_file_name(name)).join("-")) + "-"
        };
        self.all_runs().map(prefix).collect()
    }

    /// The runs, and then those of the studies.
    pub fn all_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs
            .iter()
            .chain(self.studies.iter().map(|study| &study.run))
    }
}

impl Run {
    /// A run with no recipes and no cells yet.
    pub fn empty(experiment: &str, data: DataSummary, protocol: &str) -> Self {
        Self {
            experiment: experiment.into(),
            data,
            protocol: protocol.into(),
            seed: 0,
            notes: Vec::new(),
            recipes: Vec::new(),
            cells: Vec::new(),
            pairs: Vec::new(),
            compared: Vec::new(),
            strips: Vec::new(),
            files: Vec::new(),
        }
    }

    /// The person whom the probe at this place in `answers` was taken for. One with no face, or with
    /// no answer from another program, was taken for nobody.
    pub fn predicted(&self, answers: &Answers, place: usize) -> Option<usize> {
        let [probe, nearest] = [&answers.probes, &answers.nearest]
            .map(|list| &self.data.samples[list[place] as usize]);
        let is_right = answers.rank_by_person[place] == 1;
        (is_right || (!probe.has_no_face && nearest.person != probe.person))
            .then_some(nearest.person)
    }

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
