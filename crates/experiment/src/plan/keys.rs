//! The keys of a plan that are about data, and what each does to its block.

use std::path::{Path, PathBuf};

use facedata::{Database, Protocol, RangeFormat};
use serde::Deserialize;
use toml::Spanned;

use super::{Block, Source};

/// What is wrong at an offset in the plan's text.
pub(super) struct Fault {
    pub offset: usize,
    pub problem: String,
}

impl Fault {
    pub(super) fn at<T>(place: &Spanned<T>, problem: impl ToString) -> Self {
        Self {
            offset: place.span().start,
            problem: problem.to_string(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct DataKeys {
    path: Option<String>,
    database: Option<Spanned<String>>,
    probe: Option<String>,
    split: Option<Spanned<Splits>>,
    pairs: Option<String>,
    network: Option<String>,
    repeats: Option<usize>,
    seed: Option<u64>,
    strangers: Option<usize>,
    by_condition: Option<bool>,
    eyes: Option<String>,
    labels: Option<String>,
    pattern: Option<String>,
    shape: Option<Spanned<String>>,
    range: Option<Spanned<bool>>,
    pixel_mm: Option<f32>,
    depth_mm: Option<f32>,
    no_data: Option<f32>,
    if_release: Option<String>,
    if_eyes: Option<bool>,
    fallback: Option<bool>,
    instead_of: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "split should be a text in quotes, or a list of them"
)]
enum Splits {
    One(String),
    Several(Vec<String>),
}

/// A path in a plan is relative to the plan's `folder`, and may have either kind of slash.
pub(super) fn beside(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.replace('\\', "/"))
}

impl DataKeys {
    /// `block`, with the keys that are given in place of its own.
    pub(super) fn apply(self, mut block: Block, folder: &Path) -> Result<Block, Fault> {
        let file = |path: &Option<String>| path.as_ref().map(|path| beside(folder, path));
        block.source = self
            .database()?
            .or(file(&self.path).map(Source::Path))
            .or(block.source);
        if let Some(splits) = &self.split {
            block.protocols =
                protocols(splits.get_ref(), folder).map_err(|error| Fault::at(splits, error))?;
        }

        block.pairs = file(&self.pairs).or(block.pairs);
        block.network = file(&self.network).or(block.network);

        let options = &mut block.options;
        options.probe = file(&self.probe).or(options.probe.take());
        options.eyes = file(&self.eyes).or(options.eyes.take());
        options.labels = file(&self.labels).or(options.labels.take());
        options.pattern = self.pattern.clone().or(options.pattern.take());
        options.range = self.range_format(options.range)?;
        if let Some(shape) = &self.shape {
            let size = pipeline::parse_size(shape.get_ref());
            options.shape = Some(size.map_err(|remedy| Fault::at(shape, remedy))?);
        }

        let design = &mut block.design;
        design.repeats = self.repeats.unwrap_or(design.repeats);
        design.seed = self.seed.unwrap_or(design.seed);
        design.strangers = self.strangers.unwrap_or(design.strangers);
        design.by_condition = self.by_condition.unwrap_or(design.by_condition);

        block.if_release = self
            .if_release
            .map(|release| release.to_lowercase())
            .or(block.if_release);
        block.if_eyes = self.if_eyes.or(block.if_eyes);
        block.fallback = self.fallback.unwrap_or(block.fallback);
        if let Some(name) = &self.instead_of {
            let database = name.get_ref().to_lowercase().parse();
            let remedy = "instead-of should be yale, orl, yaleb, ar, feret or texas";
            block.instead_of = Some(database.map_err(|_| Fault::at(name, remedy))?);
        }
        Ok(block)
    }

    fn database(&self) -> Result<Option<Source>, Fault> {
        let Some(name) = &self.database else {
            return Ok(None);
        };
        if self.path.is_some() {
            return Err(Fault::at(name, "give either path or database, not both"));
        }
        let unknown = |_| {
            Fault::at(
                name,
                format!(
                    "database cannot be `{name}`: write yale, orl, yaleb, ar, feret, texas, synthetic or synthetic-range, or give a path",
                    name = name.get_ref()
                ),
            )
        };
        Ok(Some(match name.get_ref().to_lowercase().as_str() {
            "synthetic" => Source::Synthetic { range: false },
            "synthetic-range" => Source::Synthetic { range: true },
            other => Source::Database(other.parse::<Database>().map_err(unknown)?),
        }))
    }

    fn range_format(&self, inherited: Option<RangeFormat>) -> Result<Option<RangeFormat>, Fault> {
        let details = [
            ("pixel-mm", self.pixel_mm),
            ("depth-mm", self.depth_mm),
            ("no-data", self.no_data),
        ];
        let detail = details.iter().find(|(_, value)| value.is_some());
        match (&self.range, detail) {
            (None, None) => Ok(inherited),
            (Some(range), None) if !range.get_ref() => Ok(None),
            (Some(range), Some((key, _))) if !range.get_ref() => Err(Fault::at(
                range,
                format!("{key} is for range images, but range is false; remove one"),
            )),
            _ => {
                let usual = inherited.unwrap_or_default();
                Ok(Some(RangeFormat {
                    pixel_mm: self.pixel_mm.unwrap_or(usual.pixel_mm),
                    level_mm: self.depth_mm.or(usual.level_mm),
                    no_data: self.no_data.unwrap_or(usual.no_data),
                }))
            }
        }
    }
}

fn protocols(splits: &Splits, folder: &Path) -> Result<Vec<Protocol>, facedata::Error> {
    let texts = match splits {
        Splits::One(text) => std::slice::from_ref(text),
        Splits::Several(texts) => texts,
    };
    let protocol = |text: &String| match text.parse()? {
        Protocol::Saved(_) => Ok(Protocol::Saved(beside(folder, text))),
        protocol => Ok(protocol),
    };
    texts.iter().map(protocol).collect()
}
