//! PCA and then an SVM, on the features of the default recipe.

use pipeline::facedata::Kind;
use pipeline::{Features, Recipe, Settings};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), pipeline::Error> {
    let stated = [
        ("recipe", "gabor"),
        ("method", "pca"),
        ("classifier", "svm"),
    ];
    let settings = Settings::from(stated.map(|(key, value)| (key.into(), value.into())));
    let recipe = Recipe::from_settings(&settings, Kind::Photographs)?;
    assert_eq!(recipe.preparation.features, Features::Gabor);
    println!("{:?}", recipe.settings());
    Ok(())
}
