//! A recipe as text. Flags, plans, results and model files all use this one table.

mod kinds;

use std::collections::BTreeMap;
use std::str::FromStr;

use facedata::Kind;
use strum::VariantNames;

use crate::{
    Center, Classifier, Components, Dims, Error, Face, FeatureFile, Features, Gamma, IcaSolver,
    Preparation, Recipe, RecipeName, Scaling, SvmKernel, limits,
};

/// Values by key.
pub type Settings = BTreeMap<String, String>;

/// One thing that can be set in a recipe.
pub struct Setting {
    /// Its name as a flag, in a plan and in results.
    pub key: &'static str,
    /// One line on what it does.
    pub help: &'static str,
    /// Sets it, or says what is allowed.
    apply: fn(&mut Recipe, &str) -> Result<(), String>,
    /// Its value, unless the recipe does not use it.
    show: fn(&Recipe) -> Option<String>,
}

const FACES: [(&str, Face); 5] = [
    ("full", Face::Full),
    ("ahf", Face::AverageHalf),
    ("left", Face::Left),
    ("right", Face::Right),
    ("weighted", Face::Weighted(0.5)),
];
const SOLVERS: [(&str, IcaSolver); 2] = [
    ("fastica", IcaSolver::FastIca),
    ("infomax", IcaSolver::InfoMax),
];
const SCALINGS: [(&str, Scaling); 2] = [
    ("within", Scaling::WithinClass),
    ("unit", Scaling::UnitLength),
];
/// The settings that come before features are taken.
const OF_PICTURES: [&str; 5] = ["center", "size", "eyes-at", "shift", "light"];
const SWITCH: [(&str, bool); 2] = [("false", false), ("true", true)];

/// Every setting, in the order in which they are applied and shown.
pub const SETTINGS: [Setting; 23] = [
    Setting {
        key: "face",
        help: "full, ahf (the average-half-face), left, right or weighted",
        apply: |recipe, text| choice(&FACES, text).map(|face| recipe.face = face),
        show: |recipe| {
            name_of(
                &FACES,
                if let Face::Weighted(_) = recipe.face {
                    FACES[4].1
                } else {
                    recipe.face
                },
            )
        },
    },
    Setting {
        key: "method",
        help: "pca, pca1, pca2, lda, ica1, ica2, mpca, mpca-lda, svm, wccn, 2dpca, kpca, klda, lpp or direct",
        apply: |recipe, text| named(text).map(|method| recipe.fitting.method = method),
        show: |recipe| Some(recipe.fitting.method.to_string()),
    },
    Setting {
        key: "metric",
        help: "l1, l2, cos, chi2, or columns (2DPCA's own)",
        apply: |recipe, text| named(text).map(|metric| recipe.metric = metric),
        show: |recipe| (!recipe.fitting.ranks_people()).then(|| recipe.metric.to_string()),
    },
    Setting {
        key: "dims",
        help: "Principal components or ordered MPCA features kept: a count, 40%, energy:0.95, all or auto",
        apply: |recipe, text| dims(text).map(|dims| recipe.fitting.dims = dims),
        show: |recipe| {
            recipe
                .fitting
                .method
                .takes("dims")
                .then(|| show_dims(recipe.fitting.dims))
        },
    },
    Setting {
        key: "weight",
        help: "The asymmetry's weight, from 0 (half-face) to 1 (full face), or auto to choose it from the training images",
        apply: |recipe, text| {
            let weight = within(text, 0.0, 1.0)?;
            if let Face::Weighted(own) = &mut recipe.face {
                *own = weight;
            }
            Ok(())
        },
        show: |recipe| {
            if let Face::Weighted(weight) = recipe.face {
                Some(weight.to_string())
            } else {
                None
            }
        },
    },
    Setting {
        key: "drop",
        help: "Leading principal components to leave out",
        apply: |recipe, text| within(text, 0, 1 << 20).map(|drop| recipe.fitting.drop = drop),
        show: |recipe| {
            recipe
                .fitting
                .method
                .takes("drop")
                .then(|| recipe.fitting.drop.to_string())
        },
    },
    Setting {
        key: "ica",
        help: "ICA's solver: fastica or infomax",
        apply: |recipe, text| choice(&SOLVERS, text).map(|solver| recipe.fitting.ica = solver),
        show: |recipe| {
            name_of(&SOLVERS, recipe.fitting.ica).filter(|_| recipe.fitting.method.takes("ica"))
        },
    },
    Setting {
        key: "shrinkage",
        help: "Shrinkage of the within-person scatter, from 0 to 1",
        apply: |recipe, text| {
            within(text, 0.0, 1.0).map(|shrinkage| recipe.fitting.shrinkage = shrinkage)
        },
        show: |recipe| {
            recipe
                .fitting
                .method
                .takes("shrinkage")
                .then(|| recipe.fitting.shrinkage.to_string())
        },
    },
    Setting {
        key: "scaling",
        help: "LDA's directions: within (unit variance within people) or unit (unit length)",
        apply: |recipe, text| {
            choice(&SCALINGS, text).map(|scaling| recipe.fitting.scaling = scaling)
        },
        show: |recipe| {
            name_of(&SCALINGS, recipe.fitting.scaling)
                .filter(|_| recipe.fitting.method.takes("scaling"))
        },
    },
    Setting {
        key: "kernel",
        help: "The SVM's kernel: rbf or linear",
        apply: |recipe, text| named(text).map(|kernel| recipe.fitting.kernel = kernel),
        show: |recipe| {
            recipe
                .fitting
                .uses_svm()
                .then(|| recipe.fitting.kernel.to_string())
        },
    },
    Setting {
        key: "cost",
        help: "The SVM's C",
        apply: |recipe, text| within(text, 1e-12, 1e9).map(|cost| recipe.fitting.cost = cost),
        show: |recipe| {
            recipe
                .fitting
                .uses_svm()
                .then(|| recipe.fitting.cost.to_string())
        },
    },
    Setting {
        key: "gamma",
        help: "The Gaussian kernel's gamma: scale (1 / (d x variance)), unit (1 / d on values mapped to -1..1) or a number",
        apply: |recipe, text| {
            let number = |_| {
                within(text, 1e-30, 1e30)
                    .map(Gamma::Value)
                    .map_err(|_| "write scale, unit or a positive number".into())
            };
            choice(&[("scale", Gamma::Scale), ("unit", Gamma::Unit)], text)
                .or_else(number)
                .map(|gamma| recipe.fitting.gamma = gamma)
        },
        show: |recipe| {
            let has_rbf_svm = recipe.fitting.uses_svm() && recipe.fitting.kernel == SvmKernel::Rbf;
            (has_rbf_svm || recipe.fitting.method.takes("gamma")).then(|| {
                match recipe.fitting.gamma {
                    Gamma::Scale => "scale".into(),
                    Gamma::Unit => "unit".into(),
                    Gamma::Value(gamma) => gamma.to_string(),
                }
            })
        },
    },
    Setting {
        key: "balance",
        help: "Whether the SVM weights people with far fewer images: true, or false as in LIBSVM",
        apply: |recipe, text| choice(&SWITCH, text).map(|balance| recipe.fitting.balance = balance),
        show: |recipe| {
            recipe
                .fitting
                .uses_svm()
                .then(|| recipe.fitting.balance.to_string())
        },
    },
    Setting {
        key: "center",
        help: "none, axis, upright (axis and tilt), eyes, face (by the detector), nose or nose-upright",
        apply: |recipe, text| named(text).map(|center| recipe.preparation.center = center),
        show: |recipe| Some(recipe.preparation.center.to_string()),
    },
    Setting {
        key: "size",
        help: "WxH in pixels, or native",
        apply: |recipe, text| {
            (text != "native")
                .then(|| parse_size(text))
                .transpose()
                .map(|size| recipe.preparation.size = size)
        },
        show: |recipe| {
            Some(
                recipe
                    .preparation
                    .size
                    .map_or("native".into(), |(width, height)| {
                        format!("{width}x{height}")
                    }),
            )
        },
    },
    Setting {
        key: "eyes-at",
        help: "X:Y of the eye on the image's left after alignment, or auto",
        apply: |recipe, text| {
            let coordinate = |text| within(text, 0.0, limits::SIZE as f32);
            recipe.preparation.eyes_at = match text.split_once(':') {
                Some((x, y)) => Some([coordinate(x)?, coordinate(y)?]),
                None if text == "auto" => None,
                None => return Err("write X:Y, such as 11:18, or auto".into()),
            };
            Ok(())
        },
        show: |recipe| {
            let by_eyes = matches!(recipe.preparation.center, Center::Eyes | Center::Face);
            (by_eyes && !recipe.preparation.features.are_embedded()).then(|| {
                recipe
                    .preparation
                    .eyes_at
                    .map_or("auto".into(), |[x, y]| format!("{x}:{y}"))
            })
        },
    },
    Setting {
        key: "shift",
        help: "Pixels by which the axis is misplaced on purpose",
        apply: |recipe, text| {
            within(text, -1000.0, 1000.0).map(|shift| recipe.preparation.shift = shift)
        },
        show: |recipe| Some(recipe.preparation.shift.to_string()),
    },
    Setting {
        key: "light",
        help: "none, histeq, log or tan-triggs",
        apply: |recipe, text| named(text).map(|light| recipe.preparation.light = light),
        show: |recipe| Some(recipe.preparation.light.to_string()),
    },
    Setting {
        key: "features",
        help: "pixels, gabor, lbp, hog, embedding (a network's), symmetric-embedding, or file:X.npy (your own)",
        apply: |recipe, text| features(text).map(|features| recipe.preparation.features = features),
        show: |recipe| Some(recipe.preparation.features.to_string()),
    },
    Setting {
        key: "mirror",
        help: "true adds the mirror image of each training and gallery image",
        apply: |recipe, text| {
            choice(&SWITCH, text).map(|mirror| recipe.preparation.mirror = mirror)
        },
        show: |recipe| Some(recipe.preparation.mirror.to_string()),
    },
    Setting {
        key: "classifier",
        help: "What names a probe from its code: nearest (neighbour), svm or crc",
        apply: |recipe, text| named(text).map(|classifier| recipe.fitting.classifier = classifier),
        show: |recipe| {
            Some(
                if recipe.fitting.uses_svm() {
                    Classifier::Svm
                } else {
                    recipe.fitting.classifier
                }
                .to_string(),
            )
        },
    },
    Setting {
        key: "recipe",
        help: "The named recipe that the other settings change: gabor for cropped faces, or photo for ordinary photographs",
        apply: |recipe, text| named(text).map(|name| recipe.name = Some(name)),
        show: |recipe| recipe.name.map(|name| name.to_string()),
    },
    Setting {
        key: "ridge",
        help: "CRC's lambda",
        apply: |recipe, text| within(text, 1e-9, 1e9).map(|ridge| recipe.fitting.ridge = ridge),
        show: |recipe| {
            let is_crc = recipe.fitting.ranks_people() && !recipe.fitting.uses_svm();
            is_crc.then(|| recipe.fitting.ridge.to_string())
        },
    },
];

impl Setting {
    /// The setting of that name.
    pub fn find(key: &str) -> Result<&'static Self, Error> {
        SETTINGS
            .iter()
            .find(|setting| setting.key == key)
            .ok_or_else(|| Error::UnknownSetting {
                key: key.into(),
                known: SETTINGS.each_ref().map(|setting| setting.key).join(", "),
            })
    }

    /// Changes `recipe`. Spaces around the value do not count, and nor does letter case outside a path.
    pub fn set(&self, recipe: &mut Recipe, value: &str) -> Result<(), Error> {
        let text = if FeatureFile::path_in(value).is_some() {
            value.into()
        } else {
            value.trim().to_lowercase()
        };
        (self.apply)(recipe, &text).map_err(|remedy| Error::setting(self.key, value, remedy))
    }
}

impl Recipe {
    /// The named `recipe`, changed by the other settings. Without a name it is the plain recipe of
    /// the `method`, or without that the default for `kind`.
    /// A `weight` with no `face` means the weighted face.
    pub fn from_settings(settings: &Settings, kind: Kind) -> Result<Self, Error> {
        settings
            .keys()
            .try_for_each(|key| Setting::find(key).map(|_| ()))?;
        let is_from_file = settings
            .get("features")
            .is_some_and(|value| FeatureFile::path_in(value).is_some());
        let mut recipe = Self::default_for(if is_from_file { Kind::Features } else { kind });
        if let Some(name) = settings.get("recipe") {
            Setting::find("recipe")?.set(&mut recipe, name)?;
            if recipe.name == Some(RecipeName::Photo) {
                recipe = Self::photo();
            }
        }
        if let Some(method) = settings.get("method") {
            Setting::find("method")?.set(&mut recipe, method)?;
            let plain = Self::plain(recipe.fitting.method);
            recipe = if settings.contains_key("recipe") {
                Self {
                    fitting: plain.fitting,
                    ..recipe
                }
            } else {
                plain
            };
        }
        if settings.contains_key("weight") {
            recipe.face = Face::Weighted(0.0);
        }
        let mut used = recipe;
        for (setting, value) in SETTINGS
            .iter()
            .filter_map(|setting| Some((setting, settings.get(setting.key)?)))
        {
            setting.set(&mut recipe, value)?;
        }
        // Settings that the recipe does not use keep their defaults, so that equal recipes compare equal.
        for (setting, value) in SETTINGS
            .iter()
            .filter_map(|setting| Some((setting, (setting.show)(&recipe)?)))
        {
            setting.set(&mut used, &value)?;
        }
        if is_from_file {
            let Preparation {
                features, mirror, ..
            } = used.preparation;
            used.preparation = Preparation {
                features,
                mirror,
                ..Preparation::PLAIN
            };
        } else {
            used.check_kind(kind)?;
        }
        Ok(used)
    }

    /// Every setting that this recipe uses.
    pub fn settings(&self) -> Settings {
        let needs_no_picture = self.preparation.features.file().is_some();
        SETTINGS
            .iter()
            .filter(|setting| !(needs_no_picture && OF_PICTURES.contains(&setting.key)))
            .filter_map(|setting| Some((setting.key.into(), (setting.show)(self)?)))
            .collect()
    }
}

fn named<T: FromStr + VariantNames>(text: &str) -> Result<T, String> {
    text.parse()
        .map_err(|_| format!("write one of {}", T::VARIANTS.join(", ")))
}

fn choice<T: Copy>(choices: &[(&str, T)], text: &str) -> Result<T, String> {
    let found = choices
        .iter()
        .find(|choice| choice.0 == text)
        .map(|choice| choice.1);
    found.ok_or_else(|| {
        format!(
            "write one of {}",
            choices
                .iter()
                .map(|choice| choice.0)
                .collect::<Vec<_>>()
                .join(", ")
        )
    })
}

fn name_of<T: PartialEq>(choices: &[(&str, T)], value: T) -> Option<String> {
    choices
        .iter()
        .find(|choice| choice.1 == value)
        .map(|choice| choice.0.into())
}

fn within<T: FromStr + PartialOrd + std::fmt::Debug>(
    text: &str,
    least: T,
    most: T,
) -> Result<T, String> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|number| *number >= least && *number <= most);
    number.ok_or_else(|| format!("write a number from {least:?} to {most:?}"))
}

/// Reads `WxH`.
///
/// # Errors
/// What is allowed, in words.
pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let side = |text| within(text, 1, limits::SIZE).ok();
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| {
        format!(
            "write WxH, such as 56x64, with sides from 1 to {}",
            limits::SIZE
        )
    })
}

fn features(text: &str) -> Result<Features, String> {
    match FeatureFile::path_in(text) {
        Some(path) => Ok(Features::File(FeatureFile::new(path))),
        None => named(text).map_err(|remedy| remedy.replace("{0}", "X.npy")),
    }
}

fn dims(text: &str) -> Result<Dims, String> {
    let components = match (text, text.strip_suffix('%'), text.strip_prefix("energy:")) {
        ("auto", ..) => return Ok(Dims::Auto),
        ("all", ..) => Ok(Components::All),
        (_, Some(percent), _) => {
            within(percent, 1e-6, 100.0).map(|percent| Components::Share(percent / 100.0))
        }
        (_, _, Some(share)) => within(share, 1e-6, 1.0).map(Components::Energy),
        _ => within(text, 1, usize::MAX).map(Components::Count),
    };
    components
        .map(Dims::Given)
        .map_err(|_| "write a count from 1, a share such as 40%, energy:0.95, all or auto".into())
}

fn show_dims(dims: Dims) -> String {
    match dims {
        Dims::Auto => "auto".into(),
        Dims::Given(Components::All) => "all".into(),
        Dims::Given(Components::Count(count)) => count.to_string(),
        Dims::Given(Components::Share(share)) => format!("{}%", (share * 1e10).round() / 1e8),
        Dims::Given(Components::Energy(share)) => format!("energy:{share}"),
    }
}
