//! A trained recogniser: a recipe, what it learnt, and a gallery.

mod advice;
mod arithmetic;
mod calibration;
mod caution;
mod conditions;
mod curve;
mod enrolment;
mod face_check;
mod faces;
mod file;
mod format;
mod framing;
mod impostors;
mod matching;
mod network;
mod probe;
mod roster;
mod sface;
mod training;
mod vetting;

use facedata::{Kind, Picture};

pub use self::advice::Advice;
use self::calibration::Calibration;
pub use self::calibration::{Rates, Thresholds};
use self::caution::CodeStatistics;
use self::conditions::Condition;
use self::face_check::FaceCheck;
use self::framing::Proportions;
pub use self::matching::{Match, Strictness};
use self::network::NetworkRecord;
pub use self::probe::Probe;
pub use self::roster::Photograph;
use self::roster::Roster;
use crate::{Error, Recipe};
use pipeline::stages::{Codes, Encoder, Matcher, Reader, Table};

/// A recogniser that can be stored, and whose gallery can change.
#[derive(Clone, Debug)]
pub struct Model {
    /// The format of the file that it was read from.
    format: u64,
    recipe: Recipe,
    kind: Kind,
    reader: Reader,
    /// The embedder that made the templates, if one did.
    network: Option<NetworkRecord>,
    /// The size of a prepared sample.
    size: (u32, u32),
    proportions: Proportions,
    face_check: FaceCheck,
    conditions: Vec<Condition>,
    rates: Rates,
    encoder: Encoder,
    converged: Option<bool>,
    usual: CodeStatistics,
    roster: Roster,
    /// Nothing unless the recipe has an SVM.
    votes: Option<Matcher>,
    calibration: Option<Calibration>,
    /// One for each photograph, while a model that started small is fitted again at each change.
    /// Nothing otherwise.
    samples: Option<Vec<Sample>>,
}

/// What a model keeps of an image to train on it.
#[derive(Clone, Debug)]
struct Sample {
    prepared: Picture,
    /// What the face check sees.
    layout: Vec<f32>,
}

impl Model {
    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The kind of image that the model takes.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The width and height of a prepared image.
    pub fn sample_size(&self) -> (u32, u32) {
        self.size
    }

    /// The format of the file that the model was read from. It is always written in [`Model::FORMAT`].
    pub fn format(&self) -> u64 {
        self.format
    }

    /// Each person in the gallery, with their number of templates.
    pub fn people(&self) -> Vec<(&str, usize)> {
        let mut people: Vec<_> = self
            .roster
            .people
            .iter()
            .map(|name| (name.as_str(), 0))
            .collect();
        self.roster
            .templates
            .iter()
            .for_each(|template| people[template.person].1 += 1);
        people
    }

    /// The photographs in the gallery, person by person.
    pub fn photographs(&self) -> Vec<Photograph> {
        self.roster.photographs()
    }

    /// The false-accept rates that the thresholds are for.
    pub fn rates(&self) -> Rates {
        self.rates
    }

    /// The thresholds for today's gallery. A template that attracts strangers is held to a share of
    /// them. Without them nobody is accepted.
    pub fn thresholds(&self) -> Option<Thresholds> {
        let curves = self.calibration.as_ref()?.for_gallery(&self.roster);
        Some(Thresholds {
            identify: curves.identify.threshold(self.rates.identify),
            verify: curves.verify.threshold(self.rates.verify),
        })
    }

    /// What a user should know before relying on this model.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.ranks_people() {
            remarks.push(
                "The scores of an SVM or CRC have no threshold, so it ranks people but accepts nobody.".into(),
            );
        } else if self.calibration.is_none() {
            remarks.push(format!(
                "The model ranks people but accepts nobody until it has grown: {}.",
                self.needs()
            ));
        }
        if self.converged == Some(false) {
            remarks.push("ICA stopped at its limit on iterations without converging.".into());
        }
        remarks
    }

    /// What it takes for the model to get thresholds.
    fn needs(&self) -> String {
        let which = if self.samples.is_some() {
            ""
        } else {
            " that were enrolled after training"
        };
        format!(
            "thresholds need at least {} people and {} images{which}",
            calibration::FEWEST_PEOPLE,
            self.rates.fewest_images()
        )
    }

    /// The codes of prepared samples, followed by those of their mirror images if `mirror`.
    fn encode(&self, prepared: Vec<Picture>, mirror: bool) -> Result<Codes, Error> {
        prepared
            .iter()
            .try_for_each(|picture| self.check_size(picture))?;
        let table = Table::of(prepared, mirror);
        let rows: Vec<usize> = (0..table.pictures().len()).collect();
        if rows.is_empty() {
            return Ok(Codes::default());
        }
        let samples = &table.view(self.recipe.view(), &rows)?;
        Ok(match self.encoder {
            Encoder::Svm(_) => self
                .encoder
                .encode_against(samples, &self.roster.all_codes())?,
            _ => self.encoder.encode(samples)?,
        })
    }

    fn check_size(&self, prepared: &Picture) -> Result<(), Error> {
        match prepared.dimensions() {
            found if found == self.size => Ok(()),
            found => Err(pipeline::Error::Size {
                found,
                other: "each image that the model was trained on".into(),
                expected: self.size,
            }
            .into()),
        }
    }

    fn ranks_people(&self) -> bool {
        self.recipe.fitting.ranks_people()
    }

    /// Makes what ranks people by an SVM's votes or CRC's scores. One on codes is quick to fit, so it is not stored.
    fn fit_votes(&mut self) -> Result<(), Error> {
        if self.ranks_people() {
            self.votes = Some(Matcher::new(
                &self.recipe,
                self.roster.all_codes(),
                self.roster.labels(),
            )?);
        }
        Ok(())
    }

    fn refuse_classifier(&self, reason: &'static str) -> Result<(), Error> {
        if self.ranks_people() {
            Err(Error::SvmCannot(reason))
        } else {
            Ok(())
        }
    }
}
