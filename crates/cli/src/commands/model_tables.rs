//! What `inspect` shows of a model.

use experiment::{Entry, Sheet};
use pipeline::SETTINGS;
use recognizer::{Model, Photograph, Thresholds};

/// Tables of a model's version, thresholds, recipe, people and photographs.
pub fn inspect_model(model: &Model) -> Vec<Sheet> {
    let (people, rates, settings) = (model.people(), model.rates(), model.recipe().settings());
    let threshold = |pick: fn(Thresholds) -> f32| {
        model
            .thresholds()
            .map_or("none".into(), |known| Entry::from(pick(known)))
    };
    let overview = [
        ("format version", model.format().into()),
        ("takes", model.kind().to_string().into()),
        ("people", people.len().into()),
        (
            "templates",
            people.iter().map(|person| person.1).sum::<usize>().into(),
        ),
        ("identify threshold", threshold(|known| known.identify)),
        ("identify false-accept rate", rates.identify.into()),
        ("verify threshold", threshold(|known| known.verify)),
        ("verify false-accept rate", rates.verify.into()),
    ];
    let network = model
        .network()
        .map(|(name, sha256)| ("network", format!("{name} (SHA-256 {sha256})").into()));
    vec![
        Sheet::of_facts(
            "Model",
            overview
                .into_iter()
                .chain(network)
                .map(|(name, value)| (name.into(), value)),
        ),
        Sheet::of_facts(
            "Recipe",
            SETTINGS.iter().filter_map(|setting| {
                Some((
                    setting.key.into(),
                    settings.get(setting.key)?.as_str().into(),
                ))
            }),
        ),
        Sheet::of_counts("Templates of each person", people),
        Sheet::of_facts(
            "Photographs",
            model.photographs().into_iter().map(describe_photograph),
        ),
    ]
}

fn describe_photograph(photograph: Photograph) -> (String, Entry) {
    let source = photograph
        .source
        .as_deref()
        .unwrap_or("source not recorded");
    let role = if photograph.trained {
        "trained on"
    } else {
        "enrolled"
    };
    let held = match (100.0 * photograph.threshold_share).round() {
        100.0 => String::new(),
        percent => format!("; held to {percent}% of the thresholds"),
    };
    (
        format!("{} {}", photograph.subject, photograph.number),
        format!("{source} ({role}{held})").into(),
    )
}
