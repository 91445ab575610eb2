//! Results from several sources as one, so that their recipes can be tested against each other.

mod gathered;
mod table;

use std::path::{Path, PathBuf};

use facedata::{Dataset, Score, Split};
use itertools::Itertools;

use self::gathered::Gathered;
use self::table::Method;
use crate::labels::{SOURCE, label_by, varying};
use crate::{Error, Grid, Results, Run};

/// The results in output folders and in other programs' tables, paired by probe. Of `tests`, only
/// the planned comparisons count.
pub fn compare(sources: &[PathBuf], tests: &Grid) -> Result<Results, Error> {
    let (ours, tables): (Vec<&PathBuf>, Vec<&PathBuf>) = sources
        .iter()
        .partition(|path| results_file(path).is_some());
    let mut collection = Collection::default();
    for path in ours {
        collection.add_results(path)?;
    }
    let mut read = Vec::new();
    for path in tables {
        read.push((path, facedata::read_scores(path)?));
    }
    // Scores show who is in the gallery, and predictions do not.
    read.sort_by_key(|(_, rows)| Method::are_predictions(rows));
    for (path, rows) in read {
        collection.add_scores(path, &rows)?;
    }
    collection.finish(tests)
}

/// The `results.json` that `path` is or holds.
fn results_file(path: &Path) -> Option<PathBuf> {
    let is_json = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    if path.is_dir() {
        Some(path.join("results.json"))
    } else {
        is_json.then(|| path.into())
    }
}

/// Results that are being gathered. The first source says which probes and splits the others must have.
#[derive(Default)]
pub struct Collection {
    runs: Vec<Gathered>,
    sources: usize,
}

impl Collection {
    /// For scores on these `splits` of `dataset`, whose design is called `protocol`.
    pub fn on_splits(dataset: &Dataset, protocol: &str, splits: &[Split]) -> Result<Self, Error> {
        Ok(Self {
            runs: vec![Gathered::of_splits(dataset, protocol, splits)?],
            sources: 1,
        })
    }

    /// Adds an output folder, or its `results.json`.
    pub fn add_results(&mut self, path: &Path) -> Result<(), Error> {
        let file = results_file(path).unwrap_or_else(|| path.into());
        let results = Results::load(&file)?;
        if results.runs.is_empty() {
            return Err(Error::Results {
                path: file,
                problem: "it has no runs to compare; give the output of evaluate or run".into(),
            });
        }
        let prefixes = results.file_prefixes();
        let mut runs = Vec::new();
        for (run, prefix) in results.runs.into_iter().zip(prefixes) {
            runs.push(Gathered::of_run(
                run,
                path,
                &file.with_file_name(prefix + "splits.json"),
            )?);
        }
        self.sources += 1;
        if self.runs.is_empty() {
            self.runs = runs;
            return Ok(());
        }
        // Folders of several runs may have only some in common.
        let outcomes = runs
            .iter()
            .map(|run| self.add_where_it_fits(path, |base| base.add_run(run)))
            .collect_vec();
        outcomes.into_iter().reduce(Result::or).unwrap_or(Ok(()))
    }

    /// Adds the rows of another program's table. Without a column for it, `path` names the method.
    pub fn add_scores(&mut self, path: &Path, rows: &[Score]) -> Result<(), Error> {
        self.sources += 1;
        for method in Method::all_in(path, rows) {
            if self.runs.is_empty() {
                self.runs.push(method.own_probes(path));
            }
            self.add_where_it_fits(path, |base| method.add_to(base, path))?;
        }
        Ok(())
    }

    /// If no run takes it, the error is that of the first.
    fn add_where_it_fits(
        &mut self,
        path: &Path,
        add: impl Fn(&mut Gathered) -> Result<(), String>,
    ) -> Result<(), Error> {
        let outcomes = self.runs.iter_mut().map(|base| {
            add(base).map_err(|difference| Error::NotComparable {
                path: path.into(),
                other: base.source.clone(),
                difference,
            })?;
            base.sources += 1;
            Ok(())
        });
        outcomes.reduce(Result::or).unwrap_or(Ok(()))
    }

    /// The runs that several sources share, with the comparisons that `tests` plans.
    pub fn finish(self, tests: &Grid) -> Result<Results, Error> {
        let (shared, alone): (Vec<_>, Vec<_>) = self
            .runs
            .into_iter()
            .partition(|run| run.sources > 1 || self.sources == 1);
        let left_out = facedata::some_of(alone.iter().map(|gathered| gathered.run.place()));
        let mut runs = Vec::new();
        for Gathered {
            mut run, origins, ..
        } in shared
        {
            name_namesakes(&mut run, &origins);
            run.compared = tests.planned.pairs(&run.recipes)?;
            run.cells.sort_by_key(|cell| cell.repeat);
            if !alone.is_empty() {
                run.notes.push(format!(
                    "Left out, since no other source has their probes: {left_out}."
                ));
            }
            runs.push(run);
        }
        Ok(Results::of(runs))
    }
}

/// Tells recipes that would have one label apart by where they came from.
fn name_namesakes(run: &mut Run, origins: &[PathBuf]) {
    let keys = varying(&run.recipes);
    let labels = run
        .recipes
        .iter()
        .map(|settings| label_by(settings, &keys))
        .collect_vec();
    let counts = labels.iter().counts();
    for ((settings, label), origin) in run.recipes.iter_mut().zip(&labels).zip(origins) {
        if counts[label] > 1 {
            settings.insert(SOURCE.into(), origin.display().to_string());
        }
    }
}
