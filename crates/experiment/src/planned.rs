//! The comparisons that were chosen before any result was seen. Only those count in the correction.

use itertools::Itertools;
use pipeline::{FeatureFile, Settings};

use crate::Error;
use crate::labels::{label_by, usual_settings, varying};

/// Which recipes to test against which.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Planned {
    /// Recipes that differ in one of these settings alone are compared.
    pub along: Vec<&'static str>,
    /// Values that single out the recipe which all others are compared with.
    pub baseline: Vec<String>,
}

impl Planned {
    /// Adds the settings of `other`, and takes its baseline if it has one.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.along.extend(&other.along);
        if !other.baseline.is_empty() {
            self.baseline.clone_from(&other.baseline);
        }
    }

    /// The places of each recipe and of the one that it is tested against.
    pub(crate) fn pairs(&self, recipes: &[Settings]) -> Result<Vec<[usize; 2]>, Error> {
        let mut pairs = Vec::new();
        if !self.baseline.is_empty() {
            let baseline = self.baseline_among(recipes)?;
            let others = (0..recipes.len()).filter(|&other| other != baseline);
            pairs.extend(others.map(|other| [other, baseline]));
        }
        for key in self.along.iter().unique() {
            let before = pairs.len();
            let usual = recipes
                .iter()
                .map(|settings| usual_settings(settings, &["recipe", "method"]))
                .collect_vec();
            for [earlier, later] in (0..recipes.len()).array_combinations() {
                if differ_in_alone(key, [earlier, later].map(|at| (&recipes[at], &usual[at]))) {
                    pairs.push([later, earlier]);
                }
            }
            if pairs.len() == before {
                return Err(Error::Grid(format!(
                    "no two recipes differ in {key} alone, so there is nothing to test along it; give it several values"
                )));
            }
        }
        Ok(pairs
            .into_iter()
            .unique_by(|&[one, other]| (one.min(other), one.max(other)))
            .collect())
    }

    fn baseline_among(&self, recipes: &[Settings]) -> Result<usize, Error> {
        let keys = varying(recipes);
        let labels = recipes
            .iter()
            .map(|settings| label_by(settings, &keys))
            .collect_vec();
        let name = self.baseline.join(" ");
        let has = |settings: &Settings, word: &String| match word.split_once('=') {
            Some((key, wanted)) => settings
                .get(&key.to_lowercase())
                .is_some_and(|value| value.eq_ignore_ascii_case(wanted)),
            None => settings.values().any(|value| {
                FeatureFile::path_in(value)
                    .unwrap_or(value)
                    .eq_ignore_ascii_case(word)
            }),
        };
        let fitting = recipes
            .iter()
            .positions(|settings| self.baseline.iter().all(|word| has(settings, word)))
            .collect_vec();
        let listed =
            |places: &[usize]| facedata::some_of(places.iter().map(|&place| &labels[place]));
        let problem = match (
            labels
                .iter()
                .position(|label| label.eq_ignore_ascii_case(&name)),
            &fitting[..],
        ) {
            _ if recipes.len() < 2 => "has no other recipe to be tested against it".into(),
            (Some(place), _) | (None, &[place]) => return Ok(place),
            (None, []) => format!(
                "is none of the recipes, which are {}",
                listed(&Vec::from_iter(0..recipes.len()))
            ),
            (None, several) => format!("fits several recipes; name one of {}", listed(several)),
        };
        Err(Error::Grid(format!("the baseline `{name}` {problem}")))
    }
}

/// Each recipe comes with its usual settings. One that only one recipe uses is no difference, and
/// nor is one that each method has a value of its own for.
fn differ_in_alone(
    key: &str,
    [(one, one_usual), (other, other_usual)]: [(&Settings, &Settings); 2],
) -> bool {
    let differs = |key: &str| match (one.get(key), other.get(key)) {
        (Some(first), Some(second)) => first != second,
        (first, second) => key == "recipe" && first != second,
    };
    let follows = |further: &str| match key {
        "method" | "recipe" if further != "recipe" => {
            one.get(further) == one_usual.get(further)
                && other.get(further) == other_usual.get(further)
        }
        _ => false,
    };
    differs(key)
        && one
            .keys()
            .chain(other.keys())
            .all(|further| further == key || !differs(further) || follows(further))
}
