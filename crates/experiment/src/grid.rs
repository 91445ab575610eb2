//! Lists of values for settings, and the recipes that they span.

use std::collections::BTreeMap;
use std::path::PathBuf;

use facedata::{Kind, Options};
use itertools::Itertools;
use pipeline::{FeatureFile, Method, Recipe, SETTINGS, Setting, Settings};

use crate::labels::Value;
use crate::planned::Planned;
use crate::{Error, limits};

/// What `weight = auto` chooses from. A tie goes to the first.
const AUTO_WEIGHTS: [&str; 5] = ["0", "0.25", "0.5", "0.75", "1"];

/// Values for settings. Every combination is a recipe, except that the values of a tuned setting
/// are candidates within each recipe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    values: BTreeMap<&'static str, Vec<String>>,
    tuned: Vec<&'static str>,
    pub(crate) planned: Planned,
}

/// One recipe, or several of which each split chooses one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choice {
    pub candidates: Vec<Recipe>,
}

impl Choice {
    /// The candidates of `choices`, each once.
    pub(crate) fn all_candidates<'a>(choices: impl IntoIterator<Item = &'a Self>) -> Vec<Recipe> {
        let candidates = choices.into_iter().flat_map(|choice| &choice.candidates);
        candidates.copied().unique_by(Recipe::settings).collect()
    }

    /// What equal choices share.
    pub(crate) fn key(&self) -> Vec<Settings> {
        self.candidates.iter().map(Recipe::settings).collect()
    }

    /// The settings, with `tuned` for each that the candidates differ in.
    pub(crate) fn settings(&self) -> Settings {
        let mut all = self.candidates.iter().map(Recipe::settings);
        let mut shared = all.next().unwrap_or_default();
        for (key, value) in all.flatten() {
            if shared.get(&key) != Some(&value) {
                shared.insert(key, Value::Tuned.stored().into());
            }
        }
        shared
    }
}

impl Grid {
    /// Gives a setting its values, which are checked at once. `10:30:10` stands for 10, 20 and 30.
    pub fn set<T: Into<String>>(
        &mut self,
        key: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Result<(), Error> {
        let setting = setting_named(key)?;
        let values = values.into_iter().map(|value| spelt_out(value.into()));
        let values: Vec<String> = values.flatten_ok().try_collect()?;
        if values.is_empty() {
            return Err(Error::Grid(format!("{key} needs at least one value")));
        }
        let mut stated = values
            .iter()
            .filter(|value| !is_auto_weight(setting.key, value));
        stated.try_for_each(|value| setting.set(&mut Recipe::plain(Method::Pca), value))?;
        self.values.insert(setting.key, values);
        Ok(())
    }

    /// Has each split choose among this setting's values, by cross-validation on its training images.
    pub fn tune(&mut self, key: &str) -> Result<(), Error> {
        self.tuned.push(setting_named(key)?.key);
        Ok(())
    }

    /// Tests the recipes that differ in this setting alone against each other, in place of all pairs.
    pub fn test_along(&mut self, key: &str) -> Result<(), Error> {
        self.planned.along.push(setting_named(key)?.key);
        Ok(())
    }

    /// Tests every recipe against one, in place of all pairs. `name` is that one's name in the tables,
    /// or values that it alone has, such as `lda full` or `dims=20`.
    pub fn test_against(&mut self, name: &str) {
        let words = name.split([' ', ',']).filter(|word| !word.is_empty());
        self.planned.baseline = words.map(String::from).collect();
    }

    /// `options`, completed by what this grid says of the data: centring by the nose means that
    /// they are range images.
    pub fn imply(&self, mut options: Options) -> Options {
        let mut centers = self.values.get("center").into_iter().flatten();
        if centers.any(|center| center.trim().to_lowercase().starts_with("nose")) {
            options.range.get_or_insert_default();
        }
        options
    }

    /// The files that features are read from.
    pub fn feature_files(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.values.get("features").into_iter().flatten();
        values
            .filter_map(|value| FeatureFile::path_in(value))
            .map(PathBuf::from)
    }

    /// Whether no setting has been given.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Whether some recipe, on data of this kind, needs the detector or the embedder.
    pub fn uses_networks(&self, kind: Kind) -> Result<bool, Error> {
        let recipes = Choice::all_candidates(&self.choices(kind)?);
        Ok(recipes
            .iter()
            .any(|recipe| recipe.preparation.uses_networks()))
    }

    /// Whether the setting has been given values.
    pub fn has(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    /// This grid, with the settings of `other` in place of its own.
    pub(crate) fn overridden(&self, other: &Self) -> Self {
        let values = self
            .values
            .clone()
            .into_iter()
            .chain(other.values.clone())
            .collect();
        let mut planned = self.planned.clone();
        planned.merge(&other.planned);
        Self {
            values,
            tuned: [self.tuned.as_slice(), &other.tuned].concat(),
            planned,
        }
    }

    /// The only recipe, for a command that takes no lists.
    pub fn single(&self, kind: Kind) -> Result<Recipe, Error> {
        match &self.choices(kind)?[..] {
            [choice] if choice.candidates.len() == 1 => Ok(choice.candidates[0]),
            _ => Err(Error::Grid(
                "this command takes one value for each setting".into(),
            )),
        }
    }

    /// The recipes, which may repeat where a method ignores a setting.
    pub(crate) fn choices(&self, kind: Kind) -> Result<Vec<Choice>, Error> {
        if let Some(key) = self
            .tuned
            .iter()
            .find(|key| self.values.get(*key).is_none_or(|values| values.len() < 2))
        {
            return Err(Error::Grid(format!(
                "{key} is to be tuned, so give it a list of values to choose from"
            )));
        }
        let count = self
            .values
            .values()
            .fold(1usize, |count, values| count.saturating_mul(values.len()));
        Error::check_limit(
            "the grid's recipes",
            count,
            limits::RECIPES,
            "give fewer values",
        )?;
        let mut choices = Vec::new();
        for compared in self.combinations(&Settings::new(), |key| !self.tuned.contains(&key)) {
            let candidates = self.combinations(&compared, |key| self.tuned.contains(&key));
            let candidates = candidates.into_iter().flat_map(with_each_auto_weight);
            let recipes: Vec<Recipe> = candidates
                .map(|settings| Recipe::from_settings(&settings, kind))
                .try_collect()?;
            choices.push(Choice {
                candidates: recipes.into_iter().unique_by(Recipe::settings).collect(),
            });
        }
        Ok(choices)
    }

    /// `start` with each combination of the values of those settings that are `wanted`.
    fn combinations(&self, start: &Settings, wanted: impl Fn(&str) -> bool) -> Vec<Settings> {
        let keys = SETTINGS
            .iter()
            .map(|setting| setting.key)
            .filter(|key| self.has(key) && wanted(key));
        // The face varies fastest, so that the faces of one method stand together.
        let keys = keys.sorted_by_key(|key| *key == "face");
        let axes = keys.map(|key| {
            self.values[key]
                .iter()
                .map(move |value| (key.to_owned(), value.clone()))
        });
        axes.multi_cartesian_product()
            .map(|chosen| start.clone().into_iter().chain(chosen).collect())
            .collect()
    }

    /// The settings that were given but that none of `choices` uses.
    pub(crate) fn unused(&self, choices: &[Choice]) -> Vec<&'static str> {
        let used: Vec<Settings> = choices.iter().map(Choice::settings).collect();
        self.values
            .keys()
            .copied()
            .filter(|key| !used.iter().any(|settings| settings.contains_key(*key)))
            .collect()
    }
}

fn setting_named(key: &str) -> Result<&'static Setting, Error> {
    Ok(Setting::find(&key.trim().to_lowercase().replace('_', "-"))?)
}

/// The settings themselves, or for `weight = auto` a copy with each weight.
fn with_each_auto_weight(settings: Settings) -> Vec<Settings> {
    if !settings
        .get("weight")
        .is_some_and(|weight| is_auto_weight("weight", weight))
    {
        return vec![settings];
    }
    let mut copies = Vec::new();
    for weight in AUTO_WEIGHTS {
        let mut copy = settings.clone();
        copy.insert("weight".into(), weight.into());
        copies.push(copy);
    }
    copies
}

fn is_auto_weight(key: &str, value: &str) -> bool {
    key == "weight" && value.trim().eq_ignore_ascii_case("auto")
}

/// The numbers of a range `FIRST:LAST:STEP`, which may be in percent. Any other value stays as it is.
fn spelt_out(value: String) -> Result<Vec<String>, Error> {
    let parts = value.split(':').map(str::trim).collect_array::<3>();
    let Some(parts) = parts.filter(|_| FeatureFile::path_in(&value).is_none()) else {
        return Ok(vec![value]);
    };
    let unit = if parts[0].ends_with('%') { "%" } else { "" };
    let numbers = parts.map(|part| {
        part.strip_suffix(unit)?
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
    });
    let (first, last, step) = match numbers {
        [Some(first), Some(last), Some(step)] if first <= last && step > 0.0 => (first, last, step),
        _ => {
            return Err(Error::Grid(format!(
                "`{value}` is no range; write FIRST:LAST:STEP, going upwards, such as 10:100:10"
            )));
        }
    };
    // 0.3 / 0.1 is a little under 3 in floating point, and 3 x 0.1 a little over 0.3.
    let steps = ((last - first) / step + 1e-9) as usize;
    Error::check_limit(
        "a range's values",
        steps.saturating_add(1),
        limits::RECIPES,
        "take larger steps",
    )?;
    let rounded = |number: f64| format!("{number:.11e}").parse().unwrap_or(number);
    let number = |place: usize| match first + place as f64 * step {
        near_zero if near_zero.abs() < 1e-9 * step => 0.0,
        number => rounded(number),
    };
    Ok((0..=steps)
        .map(|place| format!("{}{unit}", number(place)))
        .collect())
}
