//! Who is in a model's gallery, and with which templates.

use classify::{Gallery, Metric};
use facedata::{Name, Outline};

use crate::Error;
use pipeline::stages::Codes;

/// What is known of one row of the gallery.
#[derive(Clone, Debug)]
pub(super) struct Template {
    /// An index into the people.
    pub person: usize,
    /// The file that it was made from. Empty if that is not known.
    pub source: String,
    pub outline: Option<Outline>,
    /// Whether it is the mirror image of the template before it.
    pub is_mirrored: bool,
    /// Whether the projection was fitted on it.
    pub is_seen: bool,
    /// Its share of the thresholds, by what it is itself.
    pub own_share: f32,
    /// That share, lowered by how near other people's templates come.
    pub share: f32,
}

impl Template {
    pub(super) fn new(person: usize, source: String, outline: Option<Outline>) -> Self {
        Self {
            person,
            source,
            outline,
            is_mirrored: false,
            is_seen: false,
            own_share: 1.0,
            share: 1.0,
        }
    }
}

/// One photograph in a model's gallery.
#[derive(Clone, Debug, PartialEq)]
pub struct Photograph {
    /// Whom it shows.
    pub subject: String,
    /// Its place among that person's photographs, from 1.
    pub number: usize,
    /// The file that it came from, if that is known.
    pub source: Option<String>,
    /// Whether the projection was fitted on it.
    pub trained: bool,
    /// The share of the model's thresholds that it is held to: less than 1 if it attracts strangers.
    pub threshold_share: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    pub people: Vec<Name>,
    pub templates: Vec<Template>,
    /// A code for each template, or an SVM's training samples. Nothing once everybody is removed.
    pub codes: Option<Gallery>,
}

impl Roster {
    /// Leaves out those of `people` who have no template.
    pub(super) fn new(
        people: &[Name],
        mut templates: Vec<Template>,
        codes: Codes,
        metric: Metric,
    ) -> Result<Self, Error> {
        let mut present: Vec<usize> = templates.iter().map(|template| template.person).collect();
        present.sort_unstable();
        present.dedup();
        for template in &mut templates {
            template.person = present.partition_point(|&other| other < template.person);
        }
        let codes = (!templates.is_empty())
            .then(|| Gallery::from_values(codes.values, codes.width, metric))
            .transpose()?;
        Ok(Self {
            people: present
                .iter()
                .map(|&person| people[person].clone())
                .collect(),
            templates,
            codes,
        })
    }

    pub(super) fn labels(&self) -> Vec<usize> {
        self.templates
            .iter()
            .map(|template| template.person)
            .collect()
    }

    pub(super) fn rows_where(&self, wanted: impl Fn(&Template) -> bool) -> Vec<usize> {
        (0..self.templates.len())
            .filter(|&row| wanted(&self.templates[row]))
            .collect()
    }

    pub(super) fn codes_of(&self, rows: &[usize]) -> Codes {
        self.codes.as_ref().map_or_else(Codes::default, |codes| {
            Codes::from_gallery(codes, rows.iter().copied())
        })
    }

    pub(super) fn all_codes(&self) -> Codes {
        self.codes_of(&self.rows_where(|_| true))
    }

    pub(super) fn find(&self, subject: &str) -> Result<usize, Error> {
        let name = Name::new(subject);
        self.people
            .iter()
            .position(|other| *other == name)
            .ok_or_else(|| Error::UnknownSubject(subject.into()))
    }

    /// The row of each photograph, person by person, with its number among that person's.
    pub(super) fn numbered_rows(&self) -> Vec<(usize, usize)> {
        let mut rows = self.rows_where(|template| !template.is_mirrored);
        rows.sort_by_key(|&row| self.templates[row].person);
        let by_person =
            rows.chunk_by(|&a, &b| self.templates[a].person == self.templates[b].person);
        by_person
            .flat_map(|own| own.iter().copied().zip(1..))
            .collect()
    }

    pub(super) fn photographs(&self) -> Vec<Photograph> {
        let photograph = |(row, number): (usize, usize)| {
            let template = &self.templates[row];
            Photograph {
                subject: self.people[template.person].to_string(),
                number,
                source: Some(template.source.clone()).filter(|source| !source.is_empty()),
                trained: template.is_seen,
                threshold_share: template.share,
            }
        };
        self.numbered_rows().into_iter().map(photograph).collect()
    }
}

/// Each of `templates` followed by its mirror image's if `mirror`, with their `codes` in that
/// order. Those come as a table gives them: all mirror images after all originals.
pub(super) fn with_mirrors(
    templates: Vec<Template>,
    codes: Codes,
    mirror: bool,
) -> (Vec<Template>, Codes) {
    if !mirror {
        return (templates, codes);
    }
    let count = templates.len();
    let pair = |template: Template| {
        [
            template.clone(),
            Template {
                is_mirrored: true,
                ..template
            },
        ]
    };
    (
        templates.into_iter().flat_map(pair).collect(),
        codes.select((0..count).flat_map(|row| [row, count + row]), None),
    )
}
