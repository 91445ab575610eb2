//! Another program's scores or predictions, as the cells of one more recipe.

mod scoring;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use facedata::{Finder, Name, Score, Verdict};
use indexmap::{IndexMap, IndexSet};
use pipeline::Settings;

use self::scoring::Said;
use super::gathered::{Gathered, Probe, check_repeats, same};
use crate::labels::{GIVEN, PREDICTIONS, SCORES};
use crate::{Cell, DataSummary, SampleSummary};

/// One method's rows.
pub(super) struct Method<'a> {
    name: String,
    /// For each repeat, the rows of each probe as the table names it.
    repeats: Vec<IndexMap<&'a str, Vec<&'a Score>>>,
    gives_predictions: bool,
}

impl<'a> Method<'a> {
    pub(super) fn are_predictions(rows: &[Score]) -> bool {
        rows.iter()
            .any(|row| matches!(row.verdict, Verdict::Predicted(_)))
    }

    pub(super) fn all_in(path: &Path, rows: &'a [Score]) -> Vec<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut methods: IndexMap<&str, BTreeMap<usize, IndexMap<&str, Vec<&Score>>>> =
            IndexMap::new();
        for row in rows {
            let repeats = methods
                .entry(row.method.as_deref().unwrap_or(&stem))
                .or_default();
            repeats
                .entry(row.repeat)
                .or_default()
                .entry(&row.image)
                .or_default()
                .push(row);
        }
        let gives_predictions = Self::are_predictions(rows);
        let methods = methods.into_iter();
        methods
            .map(|(name, repeats)| Self {
                name: name.into(),
                repeats: repeats.into_values().collect(),
                gives_predictions,
            })
            .collect()
    }

    fn rows(&self) -> impl Iterator<Item = &'a Score> {
        self.repeats
            .iter()
            .flat_map(IndexMap::values)
            .flatten()
            .copied()
    }

    /// The run that the table itself implies, for when no output folder is given.
    pub(super) fn own_probes(&self, path: &Path) -> Gathered {
        let named = self.rows().flat_map(|row| [&row.subject, named_in(row)]);
        let mut people: IndexSet<&Name> = named.collect();
        people.sort_by(|a, b| a.natural_cmp(b).then(a.cmp(b)));
        let images: IndexMap<&str, &Name> = self
            .rows()
            .map(|row| (row.image.as_str(), &row.subject))
            .collect();
        let sample = |(name, subject): (&&str, &&Name)| {
            SampleSummary::new(name, people.get_index_of(subject).unwrap_or(0))
        };
        let data = DataSummary {
            name: "tables".into(),
            synthetic: false,
            fingerprint: String::new(),
            not_comparable: None,
            people: people.iter().map(ToString::to_string).collect(),
            samples: images.iter().map(sample).collect(),
        };
        let mut gathered = Gathered::new(data, "given", path);
        for (repeat, probes) in (1..).zip(&self.repeats) {
            let gallery: HashSet<&Name> =
                probes.values().flatten().map(|row| named_in(row)).collect();
            let probe = |(image, rows): (&&str, &Vec<&Score>)| Probe {
                sample: images.get_index_of(image).unwrap_or(0),
                is_enrolled: self.gives_predictions || gallery.contains(&rows[0].subject),
            };
            gathered
                .groups
                .insert((repeat, "all".into()), probes.iter().map(probe).collect());
        }
        gathered
    }

    /// Adds a recipe and its cells to `base`, or says how the table differs from it.
    pub(super) fn add_to(&self, base: &mut Gathered, path: &Path) -> Result<(), String> {
        if !base.run.pairs.is_empty() {
            return Err("those results judge pairs of images, and it has probes".into());
        }
        check_repeats(self.repeats.len(), base.repeats().len())?;
        let lookup = Lookup::of(base);
        let mut cells = Vec::new();
        for (repeat, probes) in base.repeats().into_iter().zip(&self.repeats) {
            let said = lookup.read_repeat(repeat, probes)?;
            for ((_, probe_set), probes) in base.groups.iter().filter(|(key, _)| key.0 == repeat) {
                cells.push(Cell {
                    recipe: base.run.recipes.len(),
                    repeat,
                    probe_set: probe_set.clone(),
                    ..scoring::cell(&base.run.data, probes, &said)?
                });
            }
        }
        let run = &mut base.run;
        if !self.gives_predictions && cells.iter().any(|cell| cell.verification.is_none()) {
            run.notes.push(format!(
                "{} has no ROC, which needs a score for every probe and every person.",
                self.name
            ));
        }
        let given = if self.gives_predictions {
            PREDICTIONS
        } else {
            SCORES
        };
        run.recipes.push(Settings::from([
            ("method".into(), self.name.clone()),
            (GIVEN.into(), given.into()),
        ]));
        run.cells.extend(cells);
        run.data.add_stand_ins();
        base.origins.push(path.into());
        Ok(())
    }
}

/// The gallery person whom a row names.
fn named_in(row: &Score) -> &Name {
    match &row.verdict {
        Verdict::Predicted(person)
        | Verdict::Distance {
            candidate: person, ..
        } => person,
    }
}

/// One split's gallery.
struct Gallery<'a> {
    images: &'a [usize],
    people: HashSet<usize>,
}

/// From a table's names to a run's samples and people.
struct Lookup<'a> {
    base: &'a Gathered,
    images: Finder,
    people: HashMap<&'a str, usize>,
}

impl<'a> Lookup<'a> {
    fn of(base: &'a Gathered) -> Self {
        let data = &base.run.data;
        Self {
            base,
            images: Finder::new(data.images().map(|(name, _)| name)),
            people: data.people.iter().map(String::as_str).zip(0..).collect(),
        }
    }

    fn person(&self, name: &Name) -> Option<usize> {
        let find = |name: &str| self.people.get(name).copied();
        find(name).or_else(|| find(name.strip_prefix('\'')?))
    }

    /// What was said of each probe, by its sample.
    fn read_repeat(
        &self,
        repeat: usize,
        probes: &IndexMap<&str, Vec<&Score>>,
    ) -> Result<HashMap<usize, Said>, String> {
        let samples = &self.base.run.data.samples;
        let groups = self.base.groups.iter().filter(|(key, _)| key.0 == repeat);
        let expected = self.base.names(
            groups
                .flat_map(|(_, probes)| probes)
                .map(|probe| probe.sample),
        );
        let found = probes.keys().map(|&image| {
            self.images
                .find(image)
                .map_or(image, |sample| &samples[sample].name)
        });
        same(
            &format!("probes in repeat {repeat}"),
            &found.collect(),
            &expected,
        )?;

        let mut galleries = Vec::new();
        let mut gallery_of = HashMap::new();
        for split in self
            .base
            .splits
            .iter()
            .flatten()
            .filter(|split| split.repeat == repeat)
        {
            gallery_of.extend(
                split
                    .probes()
                    .into_iter()
                    .map(|probe| (probe, galleries.len())),
            );
            let images = split.gallery();
            let people = images.iter().map(|&image| samples[image].person).collect();
            galleries.push(Gallery { images, people });
        }
        let mut said = HashMap::new();
        for (image, rows) in probes {
            let sample = self.images.find(image).unwrap_or(0);
            let gallery = gallery_of.get(&sample).map(|&place| &galleries[place]);
            let verdict = self.read_probe(sample, rows, gallery)?;
            if said.insert(sample, verdict).is_some() {
                return Err(format!(
                    "line {} spells an earlier probe in another way",
                    rows[0].line
                ));
            }
        }
        Ok(said)
    }

    /// `gallery` is what this probe may be matched against, if that is known.
    fn read_probe(
        &self,
        sample: usize,
        rows: &[&Score],
        gallery: Option<&Gallery<'_>>,
    ) -> Result<Said, String> {
        let data = &self.base.run.data;
        let subject = data.samples[sample].person;
        let mut earlier = HashMap::with_capacity(rows.len());
        let mut distances = BTreeMap::new();
        let mut predicted = None;
        for row in rows {
            let fail = |problem: String| Err(format!("line {} {problem}", row.line));
            if self.person(&row.subject) != Some(subject) {
                return fail(format!(
                    "says that {} shows `{}`, and not `{}`",
                    row.image, row.subject, data.people[subject]
                ));
            }
            let named = named_in(row);
            let person = self
                .person(named)
                .filter(|person| gallery.is_none_or(|gallery| gallery.people.contains(person)));
            let mut entry = None;
            match (&row.verdict, person) {
                (Verdict::Predicted(_), _)
                    if person.is_some() || named.eq_ignore_ascii_case("unknown") =>
                {
                    predicted = Some(person)
                }
                (
                    Verdict::Distance {
                        gallery_image,
                        distance,
                        ..
                    },
                    Some(person),
                ) => {
                    let image = gallery_image
                        .as_ref()
                        .and_then(|image| self.images.find(image));
                    let is_foreign = |image: &usize| {
                        data.samples[*image].person == person
                            && gallery
                                .is_some_and(|gallery| gallery.images.binary_search(image).is_err())
                    };
                    if let Some(image) = image.filter(is_foreign) {
                        return fail(format!(
                            "matches against {}, which is not in that split's gallery",
                            data.samples[image].name
                        ));
                    }
                    let least = distances.entry(person).or_insert(*distance);
                    *least = distance.min(*least);
                    entry = Some((person, gallery_image));
                }
                _ => return fail(format!("names `{named}`, who is not in the gallery")),
            }
            if earlier
                .insert(entry, &row.verdict)
                .is_some_and(|other| *other != row.verdict)
            {
                return fail(format!(
                    "contradicts an earlier line about {}; tell them apart in a column method, repeat or gallery_image",
                    row.image
                ));
            }
        }
        Ok(predicted.map_or(Said::Distances(distances), Said::Predicted))
    }
}
