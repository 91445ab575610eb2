//! Short names for recipes.

use facedata::Kind;
use pipeline::{FeatureFile, Method, Recipe, SETTINGS, Settings};

/// A setting's value in a run's recipes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value<'a> {
    Stated(&'a str),
    /// Each split chose it.
    Tuned,
}

impl<'a> Value<'a> {
    /// The value that results store as `text`.
    pub(crate) fn of(text: &'a str) -> Self {
        if text == Self::Tuned.stored() {
            Self::Tuned
        } else {
            Self::Stated(text)
        }
    }

    pub(crate) fn stored(self) -> &'a str {
        match self {
            Self::Stated(text) => text,
            Self::Tuned => "tuned",
        }
    }
}

/// The key under which a recipe of compared results has their name, if another has the same label.
pub(crate) const SOURCE: &str = "source";
/// The key under which another program's method says what it gave: [`SCORES`] or [`PREDICTIONS`].
pub(crate) const GIVEN: &str = "given";
pub(crate) const SCORES: &str = "scores";
pub(crate) const PREDICTIONS: &str = "predictions";

fn has_feature_file(settings: &Settings) -> bool {
    settings
        .get("features")
        .is_some_and(|value| FeatureFile::path_in(value).is_some())
}

/// The settings in which `recipes` differ, where they apply. A file of features is always worth naming.
pub fn varying(recipes: &[Settings]) -> Vec<&'static str> {
    let varies = |key: &&str| {
        let mut values = recipes.iter().filter_map(|settings| settings.get(*key));
        values
            .next()
            .is_some_and(|first| values.any(|value| value != first))
    };
    SETTINGS
        .iter()
        .map(|setting| setting.key)
        .filter(|key| varies(key) || (*key == "features" && recipes.iter().any(has_feature_file)))
        .collect()
}

/// A short name that tells one recipe from the others.
pub fn label(recipes: &[Settings], recipe: usize) -> String {
    label_by(&recipes[recipe], &varying(recipes))
}

/// The named recipe or the method, and the values of `keys`. A setting that is as those have it
/// goes without saying.
pub fn label_by(settings: &Settings, keys: &[&str]) -> String {
    let plain = usual_settings(settings, &["recipe", "method"]);
    let name = settings.get("recipe");
    let is_recipes_own = |method: &&String| {
        name.is_some() && usual_settings(settings, &["recipe"]).get("method") == Some(method)
    };
    let method = settings
        .get("method")
        .filter(|method| !is_recipes_own(method));
    let word = |key: &&str| {
        let value = settings.get(*key)?;
        let is_stated = Value::of(value) != Value::Tuned;
        match *key {
            "method" | "recipe" => None,
            "features" if let Some(path) = FeatureFile::path_in(value) => Some(path.into()),
            "face" | "metric" | "ica" | "kernel" if is_stated => Some(value.clone()),
            "drop" | "shrinkage" | "weight" | "cost" if value != "0" || *key == "weight" => {
                Some(format!("{key}={value}"))
            }
            _ if plain.get(*key) == Some(value) => None,
            "light" | "features" | "size" | "classifier" if is_stated => Some(value.clone()),
            _ => Some(format!("{key}={value}")),
        }
    };
    name.into_iter()
        .chain(method)
        .cloned()
        .chain(keys.iter().filter_map(word))
        .chain(settings.get(SOURCE).map(|source| format!("({source})")))
        .collect::<Vec<_>>()
        .join(" ")
}

/// What the settings would be if only those with these `keys` were given.
pub(crate) fn usual_settings(settings: &Settings, keys: &[&str]) -> Settings {
    let mut stated = settings.clone();
    stated.retain(|key, _| keys.contains(&key.as_str()));
    Recipe::from_settings(&stated, Kind::Photographs)
        .unwrap_or(Recipe::plain(Method::Pca))
        .settings()
}
