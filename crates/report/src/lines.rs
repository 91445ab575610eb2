//! Which recipes a plot draws, and in which colour and dash.

use experiment::summary::{Pooled, label_by, varying};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::plot::{COLOURS, DASHES, Series};
use crate::words;

struct Line<'a> {
    recipe: &'a Pooled<'a>,
    name: String,
    colour: usize,
    dash: usize,
}

/// A line for each recipe, or for the best ones if the styles do not go round.
pub(crate) struct Lines<'a> {
    lines: Vec<Line<'a>>,
    is_selection: bool,
}

impl<'a> Lines<'a> {
    /// Recipes that differ only in face, or only in metric, share a colour. The setting `along_x`
    /// is left out of their names.
    pub(crate) fn of(recipes: &[&'a Pooled<'a>], along_x: Option<&str>) -> Self {
        let mut keys = varying(
            &recipes
                .iter()
                .map(|recipe| recipe.settings().clone())
                .collect_vec(),
        );
        keys.retain(|key| Some(*key) != along_x);
        let dash_key = ["face", "metric"]
            .into_iter()
            .find(|key| keys.contains(key))
            .unwrap_or_default();
        let colour_keys = keys
            .iter()
            .copied()
            .filter(|key| *key != dash_key)
            .collect_vec();

        let mut colours = IndexSet::new();
        let mut dashes = IndexSet::new();
        let mut lines = Vec::new();
        for &recipe in recipes {
            lines.push(Line {
                recipe,
                name: words::recipe(&label_by(recipe.settings(), &keys)),
                colour: colours
                    .insert_full(label_by(recipe.settings(), &colour_keys))
                    .0,
                dash: dashes.insert_full(recipe.setting(dash_key)).0,
            });
        }
        if colours.len() > COLOURS.len() || dashes.len() > DASHES.len() {
            lines.sort_by(|a, b| b.recipe.rate().total_cmp(&a.recipe.rate()));
            lines.truncate(COLOURS.len());
            for (place, line) in lines.iter_mut().enumerate() {
                line.colour = place;
                line.dash = place % DASHES.len();
            }
        }
        Self {
            is_selection: lines.len() < recipes.len(),
            lines,
        }
    }

    /// A plot's title, which says so if recipes are left out.
    pub(crate) fn title(&self, topic: &str) -> String {
        if self.is_selection {
            format!("{topic} (best recipes)")
        } else {
            topic.into()
        }
    }

    /// A series for each line that has `points`.
    pub(crate) fn series(&self, points: impl Fn(&Pooled<'_>) -> Vec<(f64, f64)>) -> Vec<Series> {
        self.series_with_intervals(points, |_| Vec::new())
    }

    /// The same, with error bars on the first points.
    pub(crate) fn series_with_intervals(
        &self,
        points: impl Fn(&Pooled<'_>) -> Vec<(f64, f64)>,
        intervals: impl Fn(&Pooled<'_>) -> Vec<Option<[f64; 2]>>,
    ) -> Vec<Series> {
        let all = self.lines.iter().map(|line| Series {
            name: line.name.clone(),
            colour: line.colour,
            dash: line.dash,
            points: points(line.recipe),
            intervals: intervals(line.recipe),
        });
        all.filter(|series| !series.points.is_empty()).collect()
    }
}

/// The 95% interval over people of a recipe's rank-1, in percent.
pub(crate) fn error_bar(recipe: &Pooled<'_>) -> Option<[f64; 2]> {
    recipe
        .interval()
        .map(|interval| [100.0 * interval.low, 100.0 * interval.high])
}
