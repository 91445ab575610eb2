//! A list of samples, and who and what each one is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::some_of;
use crate::{
    Error, Frame, Landmarks, LookAlikes, Name, Picture, Protocol, RangeFormat, Role, Synthetic,
};

/// What a data set's values are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Photographs.
    Photographs,
    /// Depth maps.
    Range(RangeFormat),
    /// Vectors with no known layout, each held as an image one row high.
    Features,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Photographs => formatter.write_str("photographs"),
            Self::Range(format) => {
                write!(formatter, "range images, {} mm a pixel", format.pixel_mm)
            }
            Self::Features => formatter.write_str("feature vectors"),
        }
    }
}

impl Kind {
    /// Reads an image file of this kind.
    pub fn open(&self, path: &Path) -> Result<Picture, Error> {
        match self {
            Self::Range(format) => Picture::open_range(path, format),
            _ => Picture::open(path),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    File(PathBuf),
    Memory(Arc<Picture>),
    Frame(Arc<Frame>),
    Synthetic(Synthetic, usize, usize),
}

/// One image or feature vector.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Unique in its data set: usually the path from the data's folder.
    pub name: String,
    /// An index into [`Dataset::people`].
    pub person: usize,
    /// A tag such as the expression or the light.
    pub condition: Option<String>,
    /// The angle between the light and the camera's axis, in degrees.
    pub light_angle: Option<f32>,
    /// Its parts in the data's own protocol.
    pub roles: Vec<Role>,
    /// The points that came with the data.
    pub landmarks: Landmarks,
    pub(crate) source: Source,
}

impl Sample {
    pub(crate) fn new(name: impl Into<String>, source: Source) -> Self {
        let (name, landmarks) = (name.into(), Landmarks::default());
        Self {
            name,
            person: 0,
            condition: None,
            light_angle: None,
            roles: Vec::new(),
            landmarks,
            source,
        }
    }

    /// What a message calls it: its file's path, or else its name.
    pub fn origin(&self) -> String {
        self.path()
            .map_or_else(|| self.name.clone(), |path| path.display().to_string())
    }

    /// The file, if the sample has one of its own.
    pub fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source {
            Some(path)
        } else {
            None
        }
    }
}

/// Samples with their people. Nothing is decoded until [`Dataset::load`].
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The name in results: a database's short name, or the folder's or the list's.
    pub name: String,
    /// What the values are.
    pub kind: Kind,
    /// Whether the faces were generated.
    pub synthetic: bool,
    /// Which release of a database this is, where there are several.
    pub release: Option<&'static str>,
    /// What a reader of the results should know about these data.
    pub notes: Vec<String>,
    /// Why results on this copy cannot stand beside the published ones, if they cannot.
    pub not_comparable: Option<String>,
    /// The files that were not taken as samples.
    pub passed_over: Vec<String>,
    /// The eye file that was asked for, and not merely found among the data.
    pub eye_file: Option<PathBuf>,
    pub(crate) protocols: Vec<(&'static str, Protocol)>,
    /// What results call the protocol that the roles make.
    pub(crate) roles_name: &'static str,
    pub(crate) samples: Vec<Sample>,
    /// The least and the greatest value, if the samples are a matrix's images. Those may have any
    /// scale, while files give grey levels from 0 to 255.
    pub(crate) matrix_extremes: Option<(f32, f32)>,
    pub(crate) people: Vec<Name>,
}

impl Dataset {
    /// A data set of pictures in memory, each with its person's name.
    pub fn from_pictures(
        name: &str,
        kind: Kind,
        pictures: impl IntoIterator<Item = (String, Picture)>,
    ) -> Result<Self, Error> {
        Self::in_memory(Path::new(name), name, kind, pictures)
    }

    /// The same, of photographs with their colours.
    pub fn from_frames(
        name: &str,
        frames: impl IntoIterator<Item = (String, Frame)>,
    ) -> Result<Self, Error> {
        let sources = frames
            .into_iter()
            .map(|(person, frame)| (person, Source::Frame(Arc::new(frame))));
        Self::checked(Path::new(name), name, numbered_rows(sources))
    }

    /// As [`Dataset::from_pictures`], with errors that name the file `path`.
    pub(crate) fn in_memory(
        path: &Path,
        name: &str,
        kind: Kind,
        pictures: impl IntoIterator<Item = (String, Picture)>,
    ) -> Result<Self, Error> {
        let sources = pictures
            .into_iter()
            .map(|(person, picture)| (person, Source::Memory(Arc::new(picture))));
        let samples = numbered_rows(sources);
        Ok(Self {
            kind,
            ..Self::checked(path, name, samples)?
        })
    }

    /// Numbers the people in natural order.
    pub(crate) fn new(name: &str, named: Vec<(Name, Sample)>) -> Self {
        let mut people: Vec<Name> = named.iter().map(|(person, _)| person.clone()).collect();
        people.dedup();
        people.sort_by(Name::natural_cmp);
        people.dedup();
        let numbers: HashMap<&Name, usize> = people.iter().zip(0..).collect();
        let samples = named.into_iter().map(|(person, sample)| Sample {
            person: numbers[&person],
            ..sample
        });
        Self {
            name: name.into(),
            kind: Kind::Photographs,
            synthetic: false,
            release: None,
            notes: Vec::new(),
            not_comparable: None,
            passed_over: Vec::new(),
            eye_file: None,
            protocols: Vec::new(),
            roles_name: "roles",
            samples: samples.collect(),
            matrix_extremes: None,
            people,
        }
    }

    /// As [`Dataset::new`], for names that a user wrote.
    pub(crate) fn checked(
        path: &Path,
        name: &str,
        named: Vec<(Name, Sample)>,
    ) -> Result<Self, Error> {
        if named.is_empty() {
            return Err(Error::content(path, "it holds no samples"));
        }
        for (person, sample) in &named {
            if let Some(fault) = person.fault() {
                let problem = format!("the name `{person}` of {} {fault}", sample.name);
                return Err(Error::content(path, problem));
            }
        }
        let dataset = Self::new(name, named);
        let mut seen = LookAlikes::default();
        for person in &dataset.people {
            if let Some(other) = seen.add(person) {
                let problem = format!(
                    "the people `{other}` and `{person}` differ only in {}; spell them alike if they are one person, or rename one",
                    LookAlikes::DIFFERENCES
                );
                return Err(Error::content(path, problem));
            }
        }
        Ok(dataset)
    }

    /// The samples, in the data's own order.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The people's names, in natural order.
    pub fn people(&self) -> &[Name] {
        &self.people
    }

    /// Each person's samples, in order.
    pub fn by_person(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.people.len()];
        self.samples
            .iter()
            .enumerate()
            .for_each(|(index, sample)| groups[sample.person].push(index));
        groups
    }

    /// The distinct conditions, in order of first appearance.
    pub fn conditions(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.samples
            .iter()
            .filter_map(|sample| sample.condition.as_deref())
            .filter(|c| seen.insert(*c))
            .collect()
    }

    /// Decodes one sample.
    pub fn load(&self, index: usize) -> Result<Picture, Error> {
        let missing = || Error::content(Path::new(&self.name), format!("it has no sample {index}"));
        match &self.samples.get(index).ok_or_else(missing)?.source {
            Source::File(path) => self.kind.open(path),
            Source::Memory(picture) => Ok(Picture::clone(picture)),
            Source::Frame(frame) => Ok(frame.grey().clone()),
            Source::Synthetic(generator, person, shot) => Ok(match self.kind {
                Kind::Range(_) => Picture::Floats(generator.range_image(*person, *shot).0),
                _ => Picture::Bytes(generator.photograph(*person, *shot).0),
            }),
        }
    }

    /// Decodes one sample, with its colours if it is a photograph's file.
    pub fn load_frame(&self, index: usize) -> Result<Frame, Error> {
        match self.samples.get(index).map(|sample| &sample.source) {
            Some(Source::File(path)) if self.kind == Kind::Photographs => Frame::open(path),
            Some(Source::Frame(frame)) => Ok(Frame::clone(frame)),
            _ => Ok(self.load(index)?.into()),
        }
    }

    /// The same data set with only these samples, in this order.
    pub fn subset(&self, indices: &[usize]) -> Self {
        let kept = indices
            .iter()
            .filter_map(|&index| self.samples.get(index).cloned());
        let Self {
            samples, people, ..
        } = Self::new(
            "",
            kept.map(|sample| (self.people[sample.person].clone(), sample))
                .collect(),
        );
        Self {
            samples,
            people,
            ..self.clone()
        }
    }

    /// The samples that are not only probes, with the indices among them of the training images
    /// and of the gallery. Data without roles are all of both, and either role stands in for a
    /// missing other.
    pub fn without_probes(&self) -> Result<(Self, Vec<usize>, Vec<usize>), Error> {
        let has_roles = self.samples.iter().any(|sample| !sample.roles.is_empty());
        let is_kept =
            |&at: &usize| !has_roles || self.samples[at].roles.iter().any(|role| !role.is_probe());
        let kept = self.subset(&(0..self.samples.len()).filter(is_kept).collect::<Vec<_>>());
        let all: Vec<usize> = (0..kept.samples.len()).collect();
        let (train, gallery) = if has_roles {
            kept.train_and_gallery()
        } else {
            (all.clone(), all)
        };
        match train.is_empty() {
            true => Err(Error::content(
                Path::new(&self.name),
                "no image has the role train or gallery",
            )),
            false => Ok((kept, train, gallery)),
        }
    }

    pub(crate) fn train_and_gallery(&self) -> (Vec<usize>, Vec<usize>) {
        let with = |role: Role| {
            (0..self.samples.len())
                .filter(|&at| self.samples[at].roles.contains(&role))
                .collect()
        };
        match (with(Role::Train), with(Role::Gallery)) {
            (train, gallery) if Vec::is_empty(&train) => (Vec::clone(&gallery), gallery),
            (train, gallery) if gallery.is_empty() => (train.clone(), train),
            both => both,
        }
    }

    /// The notes, and one more on the files that were passed over.
    pub fn remarks(&self) -> Vec<String> {
        let passed = (!self.passed_over.is_empty()).then(|| {
            format!(
                "Passed over as not samples: {}.",
                some_of(&self.passed_over)
            )
        });
        self.notes.iter().cloned().chain(passed).collect()
    }
}

fn numbered_rows(sources: impl Iterator<Item = (String, Source)>) -> Vec<(Name, Sample)> {
    let sample = |(row, (person, source)): (usize, (String, _))| {
        (
            Name::new(&person),
            Sample::new(format!("row {row}"), source),
        )
    };
    (1..).zip(sources).map(sample).collect()
}
