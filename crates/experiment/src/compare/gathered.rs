//! A run that further sources can join, and the ways in which theirs can differ from it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use facedata::{Dataset, Split, some_of};
use indexmap::IndexMap;
use itertools::Itertools;
use pipeline::stages::Reader;

use crate::job::summarise;
use crate::run::exports;
use crate::tables::Tables;
use crate::{Cell, DataSummary, Error, Quiet, Run};

/// A repeat, and the name of a probe set.
pub(super) type GroupKey = (usize, String);

/// A sample that is to be recognised.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Probe {
    pub sample: usize,
    pub is_enrolled: bool,
}

pub(super) struct Gathered {
    pub run: Run,
    /// What the probes were taken from.
    pub source: PathBuf,
    /// How many sources it has.
    pub sources: usize,
    /// The source of each recipe.
    pub origins: Vec<PathBuf>,
    /// The probes in the order of their cells' answers, on which paired tests rely.
    pub groups: IndexMap<GroupKey, Vec<Probe>>,
    /// Nothing if they are not known.
    pub splits: Option<Vec<Split>>,
}

impl Gathered {
    /// With no recipe yet.
    pub(super) fn new(data: DataSummary, protocol: &str, source: &Path) -> Self {
        Self {
            run: Run::empty("compare", data, protocol),
            source: source.into(),
            sources: 0,
            origins: Vec::new(),
            groups: IndexMap::new(),
            splits: None,
        }
    }

    pub(super) fn of_splits(
        dataset: &Dataset,
        protocol: &str,
        splits: &[Split],
    ) -> Result<Self, Error> {
        let tables = Tables::read(dataset, Vec::new(), Reader::default(), &Quiet)?;
        let mut gathered = Self::new(
            summarise(dataset, &tables),
            protocol,
            Path::new(&dataset.name),
        );
        for split in splits {
            let person_of = |sample: &usize| dataset.samples()[*sample].person;
            let enrolled: BTreeSet<usize> = split.gallery.iter().map(person_of).collect();
            for set in &split.probes {
                let probes = set.samples.iter().map(|sample| Probe {
                    sample: *sample,
                    is_enrolled: enrolled.contains(&person_of(sample)),
                });
                gathered
                    .groups
                    .entry((split.repeat, set.name.clone()))
                    .or_default()
                    .extend(probes);
            }
        }
        exports::add_splits(&mut gathered.run, dataset, splits);
        gathered.sources = 1;
        gathered.splits = Some(splits.into());
        Ok(gathered)
    }

    pub(super) fn of_run(mut run: Run, source: &Path, splits_file: &Path) -> Result<Self, Error> {
        let mut groups = IndexMap::new();
        for Cell {
            repeat,
            probe_set,
            answers,
            ..
        } in &run.cells
        {
            let probe = |(&sample, &rank): (&u32, &u32)| Probe {
                sample: sample as usize,
                is_enrolled: rank > 0,
            };
            let probes = || {
                answers
                    .probes
                    .iter()
                    .zip(&answers.rank_by_person)
                    .map(probe)
                    .collect()
            };
            groups
                .entry((*repeat, probe_set.clone()))
                .or_insert_with(probes);
        }
        let mut splits = None;
        if splits_file.exists() {
            let names = run.data.samples.iter().map(|sample| sample.name.as_str());
            splits = Some(facedata::splits_from_file(
                splits_file,
                &names.collect_vec(),
            )?);
            let bytes = facedata::read_file(splits_file, facedata::limits::TEXT_BYTES)?;
            run.files.push(("splits.json".into(), bytes));
        }
        run.experiment = "compare".into();
        run.strips.clear();
        Ok(Self {
            origins: vec![source.into(); run.recipes.len()],
            run,
            source: source.into(),
            sources: 1,
            groups,
            splits,
        })
    }

    /// The repeats, ascending.
    pub(super) fn repeats(&self) -> Vec<usize> {
        self.groups
            .keys()
            .map(|(repeat, _)| *repeat)
            .sorted()
            .dedup()
            .collect()
    }

    /// The names of these samples.
    pub(super) fn names(&self, samples: impl IntoIterator<Item = usize>) -> BTreeSet<&str> {
        samples
            .into_iter()
            .map(|sample| self.run.data.samples[sample].name.as_str())
            .collect()
    }

    /// Adds the recipes of `other`, or says how it differs.
    pub(super) fn add_run(&mut self, other: &Self) -> Result<(), String> {
        self.check_probes(other)?;
        self.check_splits(other)?;
        let (ours, theirs) = (&self.run.data, &other.run.data);
        if ours.fingerprint != theirs.fingerprint
            || ours.people != theirs.people
            || !ours.images().eq(theirs.images())
        {
            return Err(format!(
                "its data are other images or have other people: {} images with the fingerprint {}, against {} with {}",
                theirs.images().count(),
                theirs.fingerprint,
                ours.images().count(),
                ours.fingerprint
            ));
        }
        if self.run.pairs != other.run.pairs {
            return Err("it judges other pairs, or has them in other folds".into());
        }
        if self.groups != other.groups {
            return Err(
                "it has the same probes, but in other folds or against another gallery".into(),
            );
        }
        let run = &mut self.run;
        // Those are the stand-ins for people, which other programs' answers refer to.
        run.data.samples.extend(
            other
                .run
                .data
                .samples
                .iter()
                .skip(run.data.samples.len())
                .cloned(),
        );
        let first = run.recipes.len();
        run.recipes.extend(other.run.recipes.iter().cloned());
        run.cells.extend(other.run.cells.iter().map(|cell| Cell {
            recipe: first + cell.recipe,
            ..cell.clone()
        }));
        run.notes.extend(other.run.notes.iter().cloned());
        if run.pairs.is_empty() && (self.splits.is_none() || other.splits.is_none()) {
            run.notes.push("Some results have no splits.json beside them, so their training images were not compared.".into());
        }
        run.notes = run.notes.drain(..).unique().collect();
        self.origins.extend(other.origins.iter().cloned());
        Ok(())
    }

    fn check_probes(&self, other: &Self) -> Result<(), String> {
        check_repeats(other.repeats().len(), self.repeats().len())?;
        let sets =
            [self, other].map(|side| side.groups.keys().map(|(_, set)| set.as_str()).collect());
        same("probe sets", &sets[1], &sets[0])?;
        for (key @ (repeat, _), _) in &self.groups {
            let [ours, theirs] = [self, other].map(|side| {
                side.names(
                    side.groups
                        .get(key)
                        .into_iter()
                        .flatten()
                        .map(|probe| probe.sample),
                )
            });
            same(&format!("probes in repeat {repeat}"), &theirs, &ours)?;
        }
        Ok(())
    }

    fn check_splits(&self, other: &Self) -> Result<(), String> {
        let (Some(ours), Some(theirs)) = (&self.splits, &other.splits) else {
            return Ok(());
        };
        if ours.len() != theirs.len() {
            return Err(format!(
                "it has {} splits, and not {}",
                theirs.len(),
                ours.len()
            ));
        }
        for (number, (one, another)) in (1..).zip(ours.iter().zip(theirs)) {
            for (part, samples) in [
                ("training", Split::train as fn(&Split) -> &[usize]),
                ("gallery", Split::gallery),
            ] {
                same(
                    &format!("{part} images in split {number}"),
                    &other.names(samples(another).iter().copied()),
                    &self.names(samples(one).iter().copied()),
                )?;
            }
        }
        Ok(())
    }
}

pub(super) fn check_repeats(found: usize, expected: usize) -> Result<(), String> {
    if found == expected {
        Ok(())
    } else {
        Err(format!("its repeats number {found}, and not {expected}"))
    }
}

/// Says how the set that was `found` differs from the one that was `expected`.
pub(super) fn same(
    what: &str,
    found: &BTreeSet<&str>,
    expected: &BTreeSet<&str>,
) -> Result<(), String> {
    let differences = [("lacks", expected - found), ("adds", found - expected)];
    let said = differences
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(verb, names)| format!("{verb} {}", some_of(names)))
        .join(", and ");
    if said.is_empty() {
        Ok(())
    } else {
        Err(format!("its {what} differ: it {said}"))
    }
}
