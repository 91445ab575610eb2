//! Words for the keys that results hold. Anything else, such as a user's own name, stays as it is.

use experiment::{Run, Sheet};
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

/// The data and the protocol, to follow "on" in a caption.
pub(crate) fn setting_of(run: &Run) -> String {
    let data = if run.data.fingerprint.is_empty() {
        "the given probes".into()
    } else {
        data_of(run)
    };
    let images = |count: &str| {
        if count == "1" {
            "1 image".into()
        } else {
            format!("{count} images")
        }
    };
    let mut protocol = match run.protocol.split_once(':').unwrap_or((&run.protocol, "")) {
        _ if run.protocol.contains(' ') => format!(" ({})", run.protocol),
        ("first", count) => format!(", trained on the first {} of each person", images(count)),
        ("random", count) => format!(
            ", trained on {} of each person, drawn at random",
            images(count)
        ),
        ("kfold", count) => format!(", by {count}-fold cross-validation"),
        ("loo", _) => ", leaving out one image at a time".into(),
        ("saved" | "given" | "roles", "") => String::new(),
        _ => format!(" ({})", gallery_of(run)),
    };
    let repeats = run.cells.iter().unique_by(|cell| cell.repeat).count();
    if repeats > 1 {
        protocol += &format!(", over {repeats} repeats");
    }
    data + &protocol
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
        "direct" => "no projection",
        "tan-triggs" => "Tan-Triggs",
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
    // Words that are no key belong together, as those of a user's own name do.
    let mut text = String::new();
    let mut follows_key = false;
    for word in label.split(' ') {
        let is_key = setting(word) != word || word.contains('=');
        if !text.is_empty() {
            text += if (is_key || follows_key) && !word.starts_with('(') {
                ", "
            } else {
                " "
            };
        }
        text += &word
            .strip_prefix("dims=")
            .filter(|count| count.parse::<usize>().is_ok())
            .map_or_else(
                || setting(word).into(),
                |count| format!("{count} components"),
            );
        follows_key = is_key;
    }
    text
}

/// A table with words in its caption and in its columns of recipes.
pub(crate) fn for_print(sheet: &Sheet, setting: Option<&str>) -> Sheet {
    let mut sheet = sheet.clone();
    if let Some(((topic, _), setting)) = sheet.title.split_once(": ").zip(setting) {
        sheet.title = format!("{topic} on {setting}");
    }
    for column in sheet
        .header
        .iter()
        .positions(|name| name == "recipe" || name == "against")
    {
        for row in &mut sheet.rows {
            row[column] = recipe(&row[column].to_string()).into();
        }
    }
    sheet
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
