//! A recipe as text. Flags, plans, results and model files all use this one table.

use std::collections::BTreeMap;
use std::str::FromStr;

use facedata::Kind;
use strum::VariantNames;

use crate::{
    Center, Components, Dims, Error, Face, Gamma, IcaSolver, Method, Recipe, Scaling, SvmKernel,
    limits,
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
const SOLVERS: [(&str, IcaSolver); 2] =
    [("fastica", IcaSolver::FastIca), ("infomax", IcaSolver::InfoMax)];
const SCALINGS: [(&str, Scaling); 2] =
    [("within", Scaling::WithinClass), ("unit", Scaling::UnitLength)];
const SWITCH: [(&str, bool); 2] = [("false", false), ("true", true)];

/// Every setting, in the order in which they are applied and shown.
pub const SETTINGS: [Setting; 20] = {
    use Method::{Direct, Ica1, Ica2, Lda, Mpca, MpcaLda, Svm, Wccn};
    [
        Setting {
            key: "face",
            help: "full, ahf (the average-half-face), left, right or weighted",
            apply: |r, text| choice(&FACES, text).map(|face| r.face = face),
            show: |r| {
                name_of(&FACES, if let Face::Weighted(_) = r.face { FACES[4].1 } else { r.face })
            },
        },
        Setting {
            key: "method",
            help: "pca, pca1, pca2, lda, ica1, ica2, mpca, mpca-lda, svm, wccn or direct",
            apply: |r, text| named(text).map(|method| r.fitting.method = method),
            show: |r| Some(r.fitting.method.to_string()),
        },
        Setting {
            key: "metric",
            help: "l1, l2, cos or chi2",
            apply: |r, text| named(text).map(|metric| r.metric = metric),
            show: |r| (r.fitting.method != Svm).then(|| r.metric.to_string()),
        },
        Setting {
            key: "dims",
            help: "Principal components or ordered MPCA features kept: a count, 40%, energy:0.95, all or auto",
            apply: |r, text| dims(text).map(|dims| r.fitting.dims = dims),
            show: |r| {
                (!matches!(r.fitting.method, Svm | Direct)).then(|| show_dims(r.fitting.dims))
            },
        },
        Setting {
            key: "weight",
            help: "The asymmetry's weight, from 0 (half-face) to 1 (full face), or auto to choose it from the training images",
            apply: |r, text| {
                let weight = within(text, 0.0, 1.0)?;
                if let Face::Weighted(own) = &mut r.face {
                    *own = weight;
                }
                Ok(())
            },
            show: |r| {
                if let Face::Weighted(weight) = r.face { Some(weight.to_string()) } else { None }
            },
        },
        Setting {
            key: "drop",
            help: "Leading principal components to leave out",
            apply: |r, text| within(text, 0, 1 << 20).map(|drop| r.fitting.drop = drop),
            show: |r| {
                (!matches!(r.fitting.method, Mpca | MpcaLda | Svm | Direct))
                    .then(|| r.fitting.drop.to_string())
            },
        },
        Setting {
            key: "ica",
            help: "ICA's solver: fastica or infomax",
            apply: |r, text| choice(&SOLVERS, text).map(|solver| r.fitting.ica = solver),
            show: |r| {
                name_of(&SOLVERS, r.fitting.ica).filter(|_| matches!(r.fitting.method, Ica1 | Ica2))
            },
        },
        Setting {
            key: "shrinkage",
            help: "Shrinkage of the within-person scatter, from 0 to 1",
            apply: |r, text| {
                within(text, 0.0, 1.0).map(|shrinkage| r.fitting.shrinkage = shrinkage)
            },
            show: |r| {
                matches!(r.fitting.method, Lda | MpcaLda | Wccn)
                    .then(|| r.fitting.shrinkage.to_string())
            },
        },
        Setting {
            key: "scaling",
            help: "LDA's directions: within (unit variance within people) or unit (unit length)",
            apply: |r, text| choice(&SCALINGS, text).map(|scaling| r.fitting.scaling = scaling),
            show: |r| {
                name_of(&SCALINGS, r.fitting.scaling)
                    .filter(|_| matches!(r.fitting.method, Lda | MpcaLda))
            },
        },
        Setting {
            key: "kernel",
            help: "The SVM's kernel: rbf or linear",
            apply: |r, text| named(text).map(|kernel| r.fitting.kernel = kernel),
            show: |r| (r.fitting.method == Svm).then(|| r.fitting.kernel.to_string()),
        },
        Setting {
            key: "cost",
            help: "The SVM's C",
            apply: |r, text| within(text, 1e-12, 1e9).map(|cost| r.fitting.cost = cost),
            show: |r| (r.fitting.method == Svm).then(|| r.fitting.cost.to_string()),
        },
        Setting {
            key: "gamma",
            help: "The SVM's gamma: scale (1 / (d x variance)), unit (1 / d on values mapped to -1..1) or a number",
            apply: |r, text| {
                let number = |_| {
                    within(text, 1e-30, 1e30)
                        .map(Gamma::Value)
                        .map_err(|_| "write scale, unit or a positive number".into())
                };
                choice(&[("scale", Gamma::Scale), ("unit", Gamma::Unit)], text)
                    .or_else(number)
                    .map(|gamma| r.fitting.gamma = gamma)
            },
            show: |r| {
                (r.fitting.method == Svm && r.fitting.kernel == SvmKernel::Rbf).then(|| {
                    match r.fitting.gamma {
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
            apply: |r, text| choice(&SWITCH, text).map(|balance| r.fitting.balance = balance),
            show: |r| (r.fitting.method == Svm).then(|| r.fitting.balance.to_string()),
        },
        Setting {
            key: "center",
            help: "none, axis, upright (axis and tilt), eyes, nose or nose-upright",
            apply: |r, text| named(text).map(|center| r.preparation.center = center),
            show: |r| Some(r.preparation.center.to_string()),
        },
        Setting {
            key: "size",
            help: "WxH in pixels, or native",
            apply: |r, text| {
                (text != "native")
                    .then(|| parse_size(text))
                    .transpose()
                    .map(|size| r.preparation.size = size)
            },
            show: |r| {
                Some(
                    r.preparation
                        .size
                        .map_or("native".into(), |(width, height)| format!("{width}x{height}")),
                )
            },
        },
        Setting {
            key: "eyes-at",
            help: "X:Y of the eye on the image's left after alignment, or auto",
            apply: |r, text| {
                let coordinate = |text| within(text, 0.0, limits::SIZE as f32);
                r.preparation.eyes_at = match text.split_once(':') {
                    Some((x, y)) => Some([coordinate(x)?, coordinate(y)?]),
                    None if text == "auto" => None,
                    None => return Err("write X:Y, such as 11:18, or auto".into()),
                };
                Ok(())
            },
            show: |r| {
                (r.preparation.center == Center::Eyes).then(|| {
                    r.preparation.eyes_at.map_or("auto".into(), |[x, y]| format!("{x}:{y}"))
                })
            },
        },
        Setting {
            key: "shift",
            help: "Pixels by which the axis is misplaced on purpose",
            apply: |r, text| within(text, -1000.0, 1000.0).map(|shift| r.preparation.shift = shift),
            show: |r| Some(r.preparation.shift.to_string()),
        },
        Setting {
            key: "light",
            help: "none, histeq, log or tan-triggs",
            apply: |r, text| named(text).map(|light| r.preparation.light = light),
            show: |r| Some(r.preparation.light.to_string()),
        },
        Setting {
            key: "features",
            help: "pixels, gabor or lbp",
            apply: |r, text| named(text).map(|features| r.preparation.features = features),
            show: |r| Some(r.preparation.features.to_string()),
        },
        Setting {
            key: "mirror",
            help: "true adds the mirror image of each training and gallery image",
            apply: |r, text| choice(&SWITCH, text).map(|mirror| r.preparation.mirror = mirror),
            show: |r| Some(r.preparation.mirror.to_string()),
        },
    ]
};

impl Setting {
    /// The setting of that name.
    pub fn find(key: &str) -> Result<&'static Self, Error> {
        SETTINGS.iter().find(|setting| setting.key == key).ok_or_else(|| Error::UnknownSetting {
            key: key.into(),
            known: SETTINGS.each_ref().map(|setting| setting.key).join(", "),
        })
    }

    /// Changes `recipe`. Letter case and spaces around the value do not count.
    pub fn set(&self, recipe: &mut Recipe, value: &str) -> Result<(), Error> {
        (self.apply)(recipe, &value.trim().to_lowercase())
            .map_err(|remedy| Error::setting(self.key, value, remedy))
    }
}

impl Recipe {
    /// With a `method`, the plain recipe changed by the other settings. Without one, the default
    /// recipe for `kind` changed by them. A `weight` with no `face` means the weighted face.
    pub fn from_settings(settings: &Settings, kind: Kind) -> Result<Self, Error> {
        settings.keys().try_for_each(|key| Setting::find(key).map(|_| ()))?;
        let mut recipe = Self::default_for(kind);
        if let Some(method) = settings.get("method") {
            Setting::find("method")?.set(&mut recipe, method)?;
            recipe = Self::plain(recipe.fitting.method);
        }
        if settings.contains_key("weight") {
            recipe.face = Face::Weighted(0.0);
        }
        let mut used = recipe;
        for (setting, value) in
            SETTINGS.iter().filter_map(|setting| Some((setting, settings.get(setting.key)?)))
        {
            setting.set(&mut recipe, value)?;
        }
        // Settings that the recipe does not use keep their defaults, so that equal recipes compare equal.
        for (setting, value) in
            SETTINGS.iter().filter_map(|setting| Some((setting, (setting.show)(&recipe)?)))
        {
            setting.set(&mut used, &value)?;
        }
        used.check_kind(kind)?;
        Ok(used)
    }

    /// Every setting that this recipe uses.
    pub fn settings(&self) -> Settings {
        SETTINGS
            .iter()
            .filter_map(|setting| Some((setting.key.into(), (setting.show)(self)?)))
            .collect()
    }
}

fn named<T: FromStr + VariantNames>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("write one of {}", T::VARIANTS.join(", ")))
}

fn choice<T: Copy>(choices: &[(&str, T)], text: &str) -> Result<T, String> {
    let found = choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1);
    found.ok_or_else(|| {
        format!(
            "write one of {}",
            choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", ")
        )
    })
}

fn name_of<T: PartialEq>(choices: &[(&str, T)], value: T) -> Option<String> {
    choices.iter().find(|choice| choice.1 == value).map(|choice| choice.0.into())
}

fn within<T: FromStr + PartialOrd + std::fmt::Debug>(
    text: &str,
    least: T,
    most: T,
) -> Result<T, String> {
    let number = text.trim().parse().ok().filter(|number| *number >= least && *number <= most);
    number.ok_or_else(|| format!("write a number from {least:?} to {most:?}"))
}

/// Reads `WxH`.
///
/// # Errors
/// What is allowed, in words.
pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let side = |text| within(text, 1, limits::SIZE).ok();
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| format!("write WxH, such as 56x64, with sides from 1 to {}", limits::SIZE))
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
