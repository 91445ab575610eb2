//! The databases that are read as they are distributed.

mod ar;
mod feret;
mod texas;
mod yale;
mod yaleb;

use std::collections::HashSet;

use crate::folder::{self, Entry, Listing};
use crate::order::natural_order;

use crate::{Dataset, Error, Sample};

/// A known face database.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Database {
    /// The Yale Face Database.
    Yale,
    /// The ORL (AT&T) Database of Faces.
    Orl,
    /// The cropped Extended Yale Face Database B.
    YaleB,
    /// The AR Face Database, raw or cropped.
    Ar,
    /// Grey or Color FERET.
    Feret,
    /// The Texas 3D Face Recognition Database.
    Texas,
}

impl Database {
    /// How to get the database.
    pub fn how_to_get(self) -> String {
        let licensor = match self {
            Self::Yale | Self::Orl | Self::YaleB => {
                return format!("run `halfface fetch {self}`, or unpack a copy into `{self}/`");
            }
            Self::Ar => "Aleix Martinez (Ohio State University)",
            Self::Feret => "NIST",
            Self::Texas => "the University of Texas at Austin",
        };
        format!("ask {licensor} for a licence, and put the copy in `{self}/` as it came")
    }

    /// The database whose file names most of a folder's images have.
    pub(crate) fn recognise(listing: &Listing) -> Option<Self> {
        if feret::has_partitions(listing) {
            return Some(Self::Feret);
        }
        type Claims = fn(&Entry) -> bool;
        let claims: [(Self, Claims); 5] = [
            (Self::Yale, |entry| yale::parse(entry).is_some()),
            (Self::YaleB, |entry| yaleb::parse(entry).is_some()),
            (Self::Ar, |entry| ar::parse(entry).is_some()),
            (Self::Texas, |entry| texas::parse(entry).is_some()),
            (Self::Orl, is_orl),
        ];
        claims.into_iter().find_map(|(database, claims)| {
            let (own, other): (Vec<&Entry>, Vec<&Entry>) =
                listing.files.iter().partition(|entry| claims(entry));
            let other = other
                .iter()
                .filter(|entry| entry.has_image_extension())
                .count();
            // Anyone may call their folders s1, s2 and so on.
            let enough = if database == Self::Orl {
                own.len() == 400 && other == 0
            } else {
                own.len() > other
            };
            enough.then_some(database)
        })
    }

    /// Reads a folder that has this database's layout. Unless it is a whole copy, or is called
    /// so, it goes by `folder_name`: the layout alone does not make it that database.
    pub(crate) fn read_any(self, listing: &Listing, folder_name: &str) -> Result<Dataset, Error> {
        let mut dataset = self.read(listing)?;
        let shortfall = self.shortfall(&dataset);
        if shortfall.is_some() || (self == Self::Texas && dataset.not_comparable.is_some()) {
            dataset.name = folder_name.into();
        }
        dataset.notes.extend(
            shortfall.map(|problem| format!("The files are named as {self}'s, but {problem}.")),
        );
        Ok(dataset)
    }

    pub(crate) fn read(self, listing: &Listing) -> Result<Dataset, Error> {
        let mut dataset = match self {
            Self::Yale => yale::read(listing),
            Self::Orl => folder::read(listing, "orl")?,
            Self::YaleB => yaleb::read(listing),
            Self::Ar => ar::read(listing)?,
            Self::Feret => feret::read(listing)?,
            Self::Texas => texas::read(listing)?,
        };
        if dataset.samples.is_empty() {
            return Err(Error::content(
                &listing.root,
                format!(
                    "no file is named as {self}'s images are; {}",
                    self.how_to_get()
                ),
            ));
        }
        if matches!(self, Self::Yale | Self::YaleB | Self::Ar) {
            dataset.passed_over = listing.passed_over(&dataset);
        }
        Ok(dataset)
    }

    pub(crate) fn shortfall(self, dataset: &Dataset) -> Option<String> {
        let (people, images, each) = match self {
            Self::Yale => (15, 165, 11),
            Self::Orl => (40, 400, 10),
            Self::YaleB => (38, 2414, 59),
            Self::Ar | Self::Feret | Self::Texas => return None,
        };
        let found = (dataset.people().len(), dataset.samples.len());
        let short = dataset
            .by_person()
            .into_iter()
            .zip(dataset.people())
            .find(|(own, _)| own.len() < each);
        let short = short
            .map(|(own, person)| format!(" ({person} has {})", own.len()))
            .unwrap_or_default();
        (found != (people, images)).then(|| {
            format!(
                "it has {} images of {} people{short}, and {self} has {images} of {people}",
                found.1, found.0
            )
        })
    }
}

fn is_orl(entry: &Entry) -> bool {
    let within = |text: Option<&str>, most: u32| {
        text.and_then(|t| t.parse().ok())
            .is_some_and(|n| (1..=most).contains(&n))
    };
    let mut parts = entry.name.rsplit('/');
    within(parts.next().and_then(|file| file.strip_suffix(".pgm")), 10)
        && within(parts.next().and_then(|folder| folder.strip_prefix('s')), 40)
}

/// Sorts samples by person and `order`, keeping the first of those that are equal in both.
fn arranged<K: Ord + Clone + std::hash::Hash>(
    name: &str,
    mut found: Vec<(String, K, Sample)>,
) -> Dataset {
    let mut seen = HashSet::new();
    found.retain(|(person, order, _)| seen.insert((person.clone(), order.clone())));
    found.sort_by(|a, b| natural_order(&a.0, &b.0).then_with(|| a.1.cmp(&b.1)));
    Dataset::new(
        name,
        found
            .into_iter()
            .map(|(person, _, sample)| (person.into(), sample))
            .collect(),
    )
}

/// `text` as a number, if it is nothing but digits.
fn digits(text: &str) -> Option<u32> {
    text.bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| text.parse().ok())
        .flatten()
}
