//! Words for the keys that results hold. Anything else, such as a user's own name, stays as it is.

use experiment::Run;
use itertools::Itertools;

/// A database's name.
pub(crate) fn data(name: &str) -> &str {
    match name {
        "yale" => "Yale",
        "orl" => "ORL",
        "yaleb" => "Yale B",
        "ar" => "AR",
        "feret" => "FERET",
        "colorferet" => "Color FERET",
        "texas" => "Texas 3D",
        other => other,
    }
}

/// The data of a run. Generated faces always say so.
pub(crate) fn data_of(run: &Run) -> String {
    match (run.data.name.as_str(), run.data.synthetic) {
        ("synthetic", true) => "Generated faces".into(),
        ("synthetic-range", true) => "Generated 3D faces".into(),
        (name, true) => format!("{name} (generated faces)"),
        (name, false) => data(name).into(),
    }
}

/// The gallery of a run.
pub(crate) fn gallery_of(run: &Run) -> String {
    match run.protocol.split_once(':').unwrap_or((&run.protocol, "")) {
        ("first", count) => format!("first {count}"),
        ("random", count) => format!("random {count}"),
        ("name-order", _) => "first 8 by name".into(),
        ("number-order", _) => "first 8 by number".into(),
        ("subset1", _) => "frontal light".into(),
        ("train-1-21", _) => "first 21".into(),
        ("feret" | "color-feret", _) => "standard gallery".into(),
        ("seeded", _) => "seeded split".into(),
        ("listed", _) => "listed split".into(),
        _ => run.protocol.clone(),
    }
}

/// Both together.
pub(crate) fn place(run: &Run) -> String {
    format!("{}, {}", data_of(run), gallery_of(run))
}

/// What [`gallery_of`] means.
pub(crate) const GALLERIES: &str = "After each data set stands its gallery: \"first 5\" is each person's first five images, and \"random 8\" is eight of them, drawn again and again.";

/// One of FERET's or Yale B's probe sets.
pub(crate) fn probe_set(name: &str) -> &str {
    match name {
        "fb" => "fb (expression)",
        "fc" => "fc (light)",
        "dup1" => "dup1 (time)",
        "dup2" => "dup2 (18 months)",
        "subset1" => "light within 12°",
        "subset2" => "light at 12-25°",
        "subset3" => "light at 26-52°",
        "subset4" => "light at 53-77°",
        "subset5" => "light past 77°",
        other => other,
    }
}

/// A method, a face, a metric or a kind of features.
pub(crate) fn setting(value: &str) -> &str {
    match value {
        "pca" => "PCA",
        "pca1" => "PCA I",
        "pca2" => "PCA II",
        "lda" => "LDA",
        "ica1" => "ICA I",
        "ica2" => "ICA II",
        "mpca" => "MPCA",
        "mpca-lda" => "MPCA-LDA",
        "svm" => "SVM",
        "wccn" => "WCCN",
        "2dpca" => "2DPCA",
        "kpca" => "kernel PCA",
        "klda" => "kernel LDA",
        "lpp" => "LPP",
        "crc" => "CRC",
        "hog" => "HOG",
        "full" => "full face",
        "ahf" => "half-face",
        "l1" => "L1",
        "l2" => "L2",
        "cos" => "cosine",
        "chi2" => "chi-square",
        "gabor" => "Gabor",
        "lbp" => "LBP",
        other => other,
    }
}

/// A recipe's label.
pub(crate) fn recipe(label: &str) -> String {
    label.split(' ').map(setting).join(", ")
}

/// A heading that holds a recipe's label.
pub(crate) fn heading(text: &str) -> String {
    text.split(' ').map(setting).join(" ")
}

/// "a", "a and b", or "a, b and c".
pub(crate) fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        last
    } else {
        format!("{} and {last}", items.join(", "))
    }
}
