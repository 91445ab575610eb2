//! A grid of recipes on one data set: checked first, then run.

mod describe;
mod footprint;
mod tuning;

use std::collections::BTreeSet;

use facedata::{Dataset, Design, Signature, Split};
use pipeline::stages::Table;
use pipeline::{Center, Method, Preparation, Recipe};

pub use self::describe::unused_eyes;
pub(crate) use self::describe::{name_apart, without_effect};
use self::describe::{overlap, people_in, summarise};
pub use self::tuning::choose_recipe;
use crate::grid::Choice;
use crate::run::{Fit, Request, cells, exports, run_trials};
use crate::summary::{label, place_of};
use crate::{Error, Grid, Progress, Run, limits, pictures};

/// What a run keeps besides ranks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// Pictures of faces, bases and wrong matches.
    pub faces: bool,
    /// Every probe's score for every person, in Bob's CSV form.
    pub scores: bool,
    /// The first split's codes, as `.npy`.
    pub features: bool,
}

impl Extras {
    /// Whether the output holds faces or templates, and so is for its owner alone.
    pub fn is_biometric(&self) -> bool {
        self.faces || self.features
    }
}

/// Recipes that are known to be possible on a data set under some designs.
pub struct Job {
    name: String,
    pub(crate) dataset: Dataset,
    designs: Vec<Design>,
    choices: Vec<Choice>,
    /// The distinct candidates of all choices.
    recipes: Vec<Recipe>,
    notes: Vec<String>,
}

impl Job {
    /// Checks every recipe against every split, without decoding an image.
    pub fn new(
        name: &str,
        dataset: Dataset,
        designs: Vec<Design>,
        grids: &[Grid],
    ) -> Result<Self, Error> {
        let mut job = Self::without_designs(name, dataset, grids)?;
        for design in &designs {
            job.check(&design.splits(&job.dataset, None)?)?;
        }
        let is_seeded = job.is_tuned() || designs.iter().any(Design::is_random);
        if !is_seeded && designs.iter().any(|design| design.seed != 0) {
            job.notes
                .push("Nothing here is drawn at random, so the seed had no effect.".into());
        }
        job.designs = designs;
        Ok(job)
    }

    fn without_designs(name: &str, dataset: Dataset, grids: &[Grid]) -> Result<Self, Error> {
        let (mut choices, mut recipes, mut unused) = (Vec::new(), Vec::new(), BTreeSet::new());
        for grid in grids {
            let own = grid.choices(dataset.kind)?;
            unused.extend(grid.unused(&own));
            own.into_iter()
                .for_each(|choice| _ = place_of(&mut choices, choice));
            Error::check_limit(
                "the grid's recipes",
                choices.len(),
                limits::RECIPES,
                "give fewer values",
            )?;
        }
        choices
            .iter()
            .flat_map(|choice| &choice.candidates)
            .for_each(|&recipe| _ = place_of(&mut recipes, recipe));
        unused.retain(|key| {
            !recipes
                .iter()
                .any(|recipe| recipe.settings().contains_key(*key))
        });
        let eyeless = dataset
            .samples()
            .iter()
            .find(|sample| sample.landmarks.eyes.is_none());
        if let Some(sample) = eyeless.filter(|_| {
            recipes
                .iter()
                .any(|recipe| recipe.preparation.center == Center::Eyes)
        }) {
            return Err(pipeline::Error::NoEyes.about(&sample.name).into());
        }
        let mut notes = dataset.remarks();
        notes.extend(without_effect(unused, &dataset, &recipes));
        Ok(Self {
            name: name.into(),
            dataset,
            designs: Vec::new(),
            choices,
            recipes,
            notes,
        })
    }

    fn is_tuned(&self) -> bool {
        self.choices
            .iter()
            .any(|choice| choice.candidates.len() > 1)
    }

    fn check(&self, splits: &[Split]) -> Result<(), Error> {
        let probes: usize = splits
            .iter()
            .flat_map(|split| &split.probes)
            .map(|set| set.samples.len())
            .sum();
        let remedy = "use fewer recipes or repeats";
        Error::check_limit(
            "the answers (recipes x probes)",
            probes.saturating_mul(self.recipes.len()),
            limits::ANSWERS,
            remedy,
        )?;
        let counts = |samples: &[usize]| (samples.len(), people_in(&self.dataset, samples).len());
        let sizes: BTreeSet<_> = splits
            .iter()
            .map(|split| (counts(&split.train), counts(&split.gallery)))
            .collect();
        for (recipe, (train, gallery)) in self
            .recipes
            .iter()
            .flat_map(|recipe| sizes.iter().map(move |size| (recipe, size)))
        {
            let (images, people) = if recipe.fitting.method == Method::Svm {
                gallery
            } else {
                train
            };
            recipe.fitting.check_counts(
                images * (1 + usize::from(recipe.preparation.mirror)),
                *people,
            )?;
        }
        Ok(())
    }

    /// Runs the grid, and gives one [`Run`] for each design.
    pub fn run(&self, extras: &Extras, progress: &dyn Progress) -> Result<Vec<Run>, Error> {
        self.check_footprint(extras)?;
        let prepared = self.prepare(progress)?;
        let mut all = Vec::new();

        for design in &self.designs {
            let splits = design.splits(&self.dataset, Some(&prepared.originals))?;
            let mut run =
                self.run_splits(&prepared, &splits, design.seed, extras, true, progress)?;
            run.protocol = design.name(&self.dataset);
            run.files.push((
                "splits.json".into(),
                facedata::splits_to_json(&self.dataset, &splits).into_bytes(),
            ));
            all.push(run);
        }
        name_apart(&mut all);
        Ok(all)
    }

    fn preparations(&self) -> Vec<Preparation> {
        let mut preparations = Vec::new();
        self.recipes
            .iter()
            .for_each(|recipe| _ = place_of(&mut preparations, recipe.preparation));
        preparations
    }

    pub(crate) fn prepare(&self, progress: &dyn Progress) -> Result<Prepared, Error> {
        let preparations = self.preparations();
        progress.start(
            &format!("{} on {}: reading", self.name, self.dataset.name),
            self.dataset.samples().len(),
        );
        let (tables, signatures) =
            Table::prepare(&self.dataset, &preparations, &|| progress.tick())?;
        let fingerprints = signatures.iter().map(Signature::fingerprint).collect();
        Ok(Prepared {
            preparations,
            tables,
            fingerprints,
            originals: facedata::originals(&signatures),
        })
    }

    /// For each split, what each of `recipes` gave.
    fn fit_all(
        &self,
        recipes: &[Recipe],
        prepared: &Prepared,
        requests: &[Request<'_>],
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Fit>>, Error> {
        progress.start(
            &format!("{} on {}: fitting", self.name, self.dataset.name),
            requests.len() * recipes.len(),
        );
        let mut fits: Vec<Vec<(usize, Fit)>> = requests.iter().map(|_| Vec::new()).collect();
        for (preparation, table) in prepared.preparations.iter().zip(&prepared.tables) {
            let own = recipes
                .iter()
                .enumerate()
                .filter(|(_, recipe)| recipe.preparation == *preparation);
            let (places, recipes): (Vec<usize>, Vec<Recipe>) = own.unzip();
            if recipes.is_empty() {
                continue;
            }
            for (all, found) in fits.iter_mut().zip(run_trials(
                &self.dataset,
                table,
                &recipes,
                requests,
                progress,
            )?) {
                all.extend(places.iter().copied().zip(found));
            }
        }
        fits.iter_mut()
            .for_each(|fits| fits.sort_by_key(|fit| fit.0));
        Ok(fits
            .into_iter()
            .map(|fits| fits.into_iter().map(|fit| fit.1).collect())
            .collect())
    }

    /// Runs given splits. Without `curves`, only ranks are measured.
    pub(crate) fn run_splits(
        &self,
        prepared: &Prepared,
        splits: &[Split],
        seed: u64,
        extras: &Extras,
        curves: bool,
        progress: &dyn Progress,
    ) -> Result<Run, Error> {
        let trainings: Vec<&[usize]> = splits.iter().map(|split| split.train.as_slice()).collect();
        let chosen = self.choose(prepared, &trainings, seed, progress)?;
        let probes = |splits: &[Split]| {
            splits
                .iter()
                .flat_map(|split| &split.probes)
                .map(|set| set.samples.len())
                .sum::<usize>()
        };
        let mut requests = Vec::new();
        for folds in splits.chunk_by(|a, b| a.repeat == b.repeat) {
            let can_pool = probes(folds) * self.dataset.people().len() * self.recipes.len()
                <= 5 * limits::SCORES;
            let (curves, keep_scores) = (
                curves && (folds.len() == 1 || can_pool),
                extras.scores || folds.len() > 1,
            );
            requests.extend(folds.iter().map(|split| Request {
                curves,
                keep_scores,
                export_scores: extras.scores,
                ..Request::ranks_only(split)
            }));
        }
        if let Some(first) = requests.first_mut() {
            (first.keep_directions, first.keep_codes) = (extras.faces, extras.features);
        }
        let mut run = Run {
            experiment: self.name.clone(),
            data: summarise(&self.dataset, &prepared.fingerprints),
            protocol: String::new(),
            seed,
            notes: [self.notes.clone(), overlap(&self.dataset, splits, prepared)].concat(),
            recipes: self.choices.iter().map(Choice::settings).collect(),
            cells: Vec::new(),
            strips: Vec::new(),
            files: Vec::new(),
        };
        // Kept scores are large, so repeats that keep them run a few at a time.
        let together = if requests.iter().any(|request| request.keep_scores) {
            1
        } else {
            usize::MAX
        };
        let repeats: Vec<usize> = splits
            .chunk_by(|a, b| a.repeat == b.repeat)
            .map(<[_]>::len)
            .collect();
        let mut first = 0;
        for batch in repeats.chunks(together) {
            let range = first..first + batch.iter().sum::<usize>();
            let fits = self.fit_all(&self.recipes, prepared, &requests[range.clone()], progress)?;
            let picked = |at: usize| {
                chosen[at]
                    .iter()
                    .map(|&place| (&self.recipes[place], &fits[at - range.start][place]))
                    .collect::<Vec<_>>()
            };
            if first == 0 {
                exports::add_features(&mut run, &picked(0))?;
                if extras.faces {
                    run.strips = pictures::bases(
                        &self.dataset,
                        prepared,
                        &splits[0],
                        &picked(0),
                        &run.recipes,
                    )?;
                }
            }
            for &folds in batch {
                let folds: Vec<_> = (first..first + folds)
                    .map(|at| (&splits[at], picked(at)))
                    .collect();
                cells::add_repeat(&mut run, &folds, extras.scores);
                first += folds.len();
            }
        }
        if extras.faces {
            let recipes: Vec<&Recipe> = chosen[0]
                .iter()
                .map(|&place| &self.recipes[place])
                .collect();
            run.strips.extend(pictures::mistakes(
                &self.dataset,
                &run,
                &splits[0],
                &recipes,
            )?);
        }
        let unconverged: BTreeSet<usize> = run
            .cells
            .iter()
            .filter(|cell| cell.converged == Some(false))
            .map(|cell| cell.recipe)
            .collect();
        if !unconverged.is_empty() {
            let names: Vec<String> = unconverged
                .into_iter()
                .map(|recipe| label(&run.recipes, recipe))
                .collect();
            run.notes.push(format!(
                "ICA stopped at its limit on iterations without converging for: {}.",
                names.join("; ")
            ));
        }
        Ok(run)
    }
}

/// A job's images, decoded and prepared.
pub(crate) struct Prepared {
    pub preparations: Vec<Preparation>,
    pub tables: Vec<Table>,
    /// A hash of each decoded image.
    pub fingerprints: Vec<u64>,
    /// A number for each image that its copies and near copies share.
    pub originals: Vec<u64>,
}

impl Prepared {
    pub(crate) fn table(&self, preparation: &Preparation) -> &Table {
        &self.tables[self
            .preparations
            .iter()
            .position(|own| own == preparation)
            .unwrap_or(0)]
    }
}
