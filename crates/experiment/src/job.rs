//! A grid of recipes on one data set: checked first, then run.

mod describe;
mod footprint;
mod pairs;
mod photographs;
mod running;
mod tuning;

use std::collections::BTreeSet;

use facedata::{Dataset, Design, Pair, Split};
use itertools::Itertools;
use pipeline::{Center, Networks, Preparation, Recipe};

pub use self::describe::unused_eyes;
pub(crate) use self::describe::{name_apart, summarise, without_effect};
use self::describe::{note_on_feature_files, people_in};
pub use self::tuning::choose_recipe;
use crate::grid::Choice;
use crate::planned::Planned;
use crate::run::exports;
use crate::tables::Tables;
use crate::{Error, Grid, Progress, Run, limits};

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
    /// The choices that are tested against each other, if that was planned.
    compared: Vec<[usize; 2]>,
    notes: Vec<String>,
    /// The pairs that are judged, in place of any designs.
    pairs: Vec<Pair>,
    networks: Networks,
    /// Whether some recipe takes whole images only because no centring was stated.
    takes_images_unasked: bool,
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
        let mut choices = Vec::new();
        let mut unused = BTreeSet::new();
        let mut takes_images_unasked = false;
        let mut planned = Planned::default();
        for grid in grids {
            planned.merge(&grid.planned);
            let of_grid = grid.choices(dataset.kind)?;
            unused.extend(grid.unused(&of_grid));
            let is_uncentred = |choice: &Choice| {
                let Preparation {
                    center, features, ..
                } = choice.candidates[0].preparation;
                center == Center::None && features.file().is_none()
            };
            takes_images_unasked |= !grid.has("center") && of_grid.iter().any(is_uncentred);
            choices = choices
                .into_iter()
                .chain(of_grid)
                .unique_by(Choice::key)
                .collect();
            Error::check_limit(
                "the grid's recipes",
                choices.len(),
                limits::RECIPES,
                "give fewer values",
            )?;
        }
        let recipes = Choice::all_candidates(&choices);
        for recipe in &recipes {
            let settings = recipe.settings();
            unused.retain(|key| !settings.contains_key(*key));
        }
        check_eyes(&dataset, &recipes)?;
        let mut notes = dataset.remarks();
        notes.extend(without_effect(unused, &dataset, &recipes));
        let settings = choices.iter().map(Choice::settings).collect_vec();

        Ok(Self {
            compared: planned.pairs(&settings)?,
            name: name.into(),
            dataset,
            designs: Vec::new(),
            choices,
            recipes,
            notes,
            pairs: Vec::new(),
            networks: Networks::default(),
            takes_images_unasked,
        })
    }

    /// The same job with these networks, in place of those under the data folder.
    pub fn with_networks(self, networks: &Networks) -> Self {
        Self {
            networks: networks.clone(),
            ..self
        }
    }

    fn is_tuned(&self) -> bool {
        self.choices
            .iter()
            .any(|choice| choice.candidates.len() > 1)
    }

    fn check(&self, splits: &[Split]) -> Result<(), Error> {
        let answers = count_probes(splits).saturating_mul(self.recipes.len());
        let remedy = "use fewer recipes or repeats";
        Error::check_limit(
            "the answers (recipes x probes)",
            answers,
            limits::ANSWERS,
            remedy,
        )?;
        let counts = |samples: &[usize]| (samples.len(), people_in(&self.dataset, samples).len());
        let trainings: BTreeSet<_> = splits.iter().map(|split| counts(&split.train)).collect();
        let galleries: BTreeSet<_> = splits.iter().map(|split| counts(&split.gallery)).collect();
        for recipe in &self.recipes {
            let fitted_on = if recipe.fitting.method.is_classifier() {
                &galleries
            } else {
                &trainings
            };
            let copies = 1 + usize::from(recipe.preparation.mirror);
            for &(images, people) in fitted_on {
                recipe.fitting.check_counts(images * copies, people)?;
            }
        }
        Ok(())
    }

    /// Runs the grid, and gives one [`Run`] for each design, or one for the pairs.
    pub fn run(&self, extras: &Extras, progress: &dyn Progress) -> Result<Vec<Run>, Error> {
        self.refuse_scenes()?;
        if !self.pairs.is_empty() {
            return Ok(vec![self.run_pairs(extras, progress)?]);
        }
        let prepared = self.prepare(extras, progress)?;
        let mut all = Vec::new();

        for design in &self.designs {
            let splits = design.splits(&self.dataset, Some(&prepared.originals))?;
            let mut run =
                self.run_splits(&prepared, &splits, design.seed, extras, true, progress)?;
            run.protocol = design.name(&self.dataset);
            exports::add_splits(&mut run, &self.dataset, &splits);
            run.notes
                .extend(note_on_feature_files(&self.recipes, &splits));
            all.push(run);
        }
        name_apart(&mut all);
        Ok(all)
    }

    fn preparations(&self) -> Vec<Preparation> {
        let mut preparations = Vec::new();
        for recipe in &self.recipes {
            if !preparations.contains(&recipe.preparation) {
                preparations.push(recipe.preparation);
            }
        }
        preparations
    }

    /// Reads the images, unless the job is past a limit.
    pub(crate) fn prepare(
        &self,
        extras: &Extras,
        progress: &dyn Progress,
    ) -> Result<Tables, Error> {
        let reader = self.reader()?;
        self.check_footprint(extras, &reader)?;
        let stage = format!("{} on {}: reading", self.name, self.dataset.name);
        progress.start(&stage, self.dataset.samples().len());
        let tables = Tables::read(&self.dataset, self.preparations(), reader, progress)?;
        if tables.faceless().len() == self.dataset.samples().len() {
            return Err(Error::NoFaces(self.dataset.name.clone()));
        }
        Ok(tables)
    }
}

fn count_probes(splits: &[Split]) -> usize {
    let sets = splits.iter().flat_map(|split| &split.probes);
    sets.map(|set| set.samples.len()).sum()
}

/// Refuses to centre by the eyes if some image has none.
fn check_eyes(dataset: &Dataset, recipes: &[Recipe]) -> Result<(), Error> {
    let needs_eyes = recipes
        .iter()
        .any(|recipe| recipe.preparation.center == Center::Eyes);
    let eyeless = dataset
        .samples()
        .iter()
        .find(|sample| sample.landmarks.eyes.is_none());
    match eyeless {
        Some(sample) if needs_eyes => Err(pipeline::Error::NoEyes.about(&sample.name).into()),
        _ => Ok(()),
    }
}
