//! The symmetry study's tables, and the conclusions that follow from them.

mod groups;
mod origins;
mod weights;

use experiment::Entry::{self, Points};
use experiment::summary::{Comparison, Pooled, find};
use experiment::{Run, Sheet, Study, WEIGHTS, row};

use crate::{Section, runs, words};

/// Each method that is studied, and what the tables call it.
const METHODS: [(&str, &str); 3] = [("pca", "PCA"), ("lda", "LDA"), ("wccn", "Gabor features")];

/// One method at each weight.
struct Family<'a> {
    name: &'static str,
    method: &'static str,
    by_weight: Vec<&'a Pooled<'a>>,
}

impl<'a> Family<'a> {
    /// Those that the study has run.
    fn all(recipes: &'a [Pooled<'a>]) -> Vec<Self> {
        let family = |(method, name)| {
            let by_weight = WEIGHTS
                .iter()
                .map(|weight| find(recipes, &[("method", method), ("weight", weight)]));
            Some(Self {
                name,
                method,
                by_weight: by_weight.collect::<Option<_>>()?,
            })
        };
        METHODS.into_iter().filter_map(family).collect()
    }

    fn half(&self) -> &'a Pooled<'a> {
        self.by_weight[0]
    }

    fn full(&self) -> &'a Pooled<'a> {
        self.by_weight[WEIGHTS.len() - 1]
    }

    fn gain(&self) -> Comparison {
        self.half().against(self.full())
    }
}

fn interval(gain: &Comparison) -> Entry {
    Entry::span(gain.by_person.map(|difference| difference.interval), Points)
}

/// Each recipe over all probe sets. The table by condition takes those apart again.
fn recipes_of(run: &Run) -> Vec<Pooled<'_>> {
    let mut sets = run.pooled().into_iter();
    let mut recipes = sets.next().map(|set| set.recipes).unwrap_or_default();
    for set in sets {
        for (all, more) in recipes.iter_mut().zip(set.recipes) {
            all.cells.extend(more.cells);
        }
    }
    recipes
}

pub(crate) fn section(study: &Study) -> Section {
    let place = words::place(&study.run);
    let mut section = runs::frame(&study.run, &place);
    section.title = format!("Symmetry study: {place}");
    let recipe_table = std::mem::take(&mut section.details);
    let recipes = recipes_of(&study.run);
    let families = Family::all(&recipes);

    weights::add_weights(&mut section, &place, &families, &recipes);
    weights::add_embeddings(&mut section, &place, &recipes);
    groups::add_conditions(&mut section, &place, &families);
    groups::add_light_angles(&mut section, &place, &families);
    origins::add_variation(&mut section, &place, study);
    weights::add_misplaced_axis(&mut section, &place, &families, &recipes);
    origins::add_choices(&mut section, &place, study);
    weights::add_savings(&mut section, study, &recipes);
    section.details.extend(recipe_table);
    section
}

/// The gains of several studies side by side.
pub(crate) fn overview(studies: &[Study]) -> Option<Section> {
    studies.first()?;
    let columns = METHODS.iter().flat_map(|(_, name)| [*name, "95%"]);
    let mut sheet = Sheet::new(
        "The half-face's gain with each gallery",
        ["data and gallery"].into_iter().chain(columns),
    );
    for study in studies {
        let recipes = recipes_of(&study.run);
        let families = Family::all(&recipes);
        let mut row = row![words::place(&study.run)];
        for (method, _) in METHODS {
            let gain = families
                .iter()
                .find(|family| family.method == method)
                .map(Family::gain);
            row.extend(row![
                gain.map(|gain| Points(gain.gain)),
                gain.as_ref().map(interval)
            ]);
        }
        sheet.push(row);
    }
    Some(Section {
title: "The gallery decides".into(),
introduction: "Paper 1 leaves open where the gain comes from, and whether it carries over to wavelet features such as Gabor's. Each finding below holds for the gallery that it names, and need not hold for another.".into(),
tables: vec![sheet.noted("Points of rank-1. The Gabor recipe was developed on Yale, ORL and Yale B, so its figures on those are development figures.")],
..Section::default()
})
}
