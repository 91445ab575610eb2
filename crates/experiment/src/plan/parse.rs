//! Reading a plan, with the line of each key for messages.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use facedata::{Design, Options, Protocol, RangeFormat};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Block, Plan, Source};
use crate::{Error, Grid, limits};

const DATA_KEYS: [&str; 19] = [
    "path",
    "database",
    "probe",
    "split",
    "repeats",
    "seed",
    "strangers",
    "by-condition",
    "eyes",
    "labels",
    "shape",
    "range",
    "pixel-mm",
    "depth-mm",
    "no-data",
    "if-release",
    "if-eyes",
    "fallback",
    "tune",
];

impl Plan {
    /// Reads a plan's file. Paths in it are relative to the file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::parse(
            &encoding_rs::UTF_8
                .decode(&facedata::read_file(path, limits::PLAN_BYTES)?)
                .0,
            path,
        )
    }

    /// Reads a plan's text, as if it were in the file `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let text = Text { text, path };
        let top = DeTable::parse(text.text).map_err(|error| {
            text.error(error.span().map_or(0, |span| span.start), error.message())
        })?;
        let top = top.get_ref();
        let shared = text.block(&Block::empty(), top, 0, false, &["name", "data", "recipe"])?;
        let data = top.get("data").map_or(Ok(vec![shared.clone()]), |data| {
            text.blocks(&shared, data, false)
        })?;
        let recipes = top
            .get("recipe")
            .map_or(Ok(vec![Block::empty()]), |recipes| {
                text.blocks(&Block::empty(), recipes, true)
            })?;
        let name = match top.get("name") {
            Some(name) => name
                .get_ref()
                .as_str()
                .ok_or_else(|| text.error(name.span().start, "name should be a text in quotes"))?
                .into(),
            None => path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
        };
        let fail = |line, problem: &str| {
            Err(Error::Plan {
                path: path.into(),
                line,
                problem: problem.into(),
            })
        };
        if data.is_empty() || recipes.is_empty() {
            return fail(1, "a plan needs at least one data set and one recipe");
        }
        for block in &data {
            if block.source.is_none() {
                return fail(
                    block.line,
                    "no data are named; add path = \"FOLDER\" or database = \"orl\"",
                );
            }
            if block.options.probe.is_some() && !block.protocols.is_empty() {
                return fail(block.line, "give either probe or split, not both");
            }
        }
        Ok(Self {
            name,
            path: path.into(),
            data,
            recipes,
        })
    }
}

/// A plan's text, for turning positions into lines.
struct Text<'a> {
    text: &'a str,
    path: &'a Path,
}

impl Text<'_> {
    fn line(&self, offset: usize) -> usize {
        1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    }

    fn error(&self, offset: usize, problem: impl ToString) -> Error {
        Error::Plan {
            path: self.path.into(),
            line: self.line(offset),
            problem: problem.to_string(),
        }
    }

    /// `start` changed by the keys of `table`, apart from those in `skipped`.
    fn block(
        &self,
        start: &Block,
        table: &DeTable<'_>,
        at: usize,
        is_recipe: bool,
        skipped: &[&str],
    ) -> Result<Block, Error> {
        let mut block = Block {
            line: self.line(at),
            ..start.clone()
        };
        for (key, value) in table
            .iter()
            .filter(|(key, _)| !skipped.contains(&key.get_ref().as_ref()))
        {
            let (at, key) = (
                key.span().start,
                key.get_ref().to_lowercase().replace('_', "-"),
            );
            if is_recipe && key != "tune" && DATA_KEYS.contains(&key.as_str()) {
                return Err(self.error(
                    at,
                    format!("{key} belongs in a [[data]] block or at the top, before any block"),
                ));
            }
            let values = texts(value.get_ref()).ok_or_else(|| {
                self.error(at, format!("{key} should be a value or a list of values"))
            })?;
            block
                .set(&key, values, self.path.parent().unwrap_or(Path::new("")))
                .map_err(|problem| self.error(at, problem))?;
            block.lines.insert(key, self.line(at));
        }
        let is_own = |key: &&str| {
            block
                .lines
                .get(*key)
                .is_some_and(|line| Some(line) != start.lines.get(*key))
        };
        let denies_range = table
            .get("range")
            .is_some_and(|value| value.get_ref().as_bool() == Some(false));
        match ["pixel-mm", "depth-mm", "no-data"]
            .into_iter()
            .find(is_own)
            .filter(|_| denies_range)
        {
            Some(key) => Err(self.error(
                at,
                format!("{key} is for range images, but range is false; remove one"),
            )),
            None => Ok(block),
        }
    }

    /// One block for each table in `value`.
    fn blocks(
        &self,
        start: &Block,
        value: &Spanned<DeValue<'_>>,
        is_recipe: bool,
    ) -> Result<Vec<Block>, Error> {
        let block = |item: &Spanned<DeValue<'_>>| match item.get_ref() {
            DeValue::Table(table) => self.block(start, table, item.span().start, is_recipe, &[]),
            DeValue::String(path) if !is_recipe => {
                let source = Some(Source::Path(beside(
                    self.path.parent().unwrap_or(Path::new("")),
                    path,
                )));
                Ok(Block {
                    line: self.line(item.span().start),
                    source,
                    ..start.clone()
                })
            }
            _ => Err(self.error(
                item.span().start,
                "write it as a [[data]] or [[recipe]] block",
            )),
        };
        match value.get_ref() {
            DeValue::Array(items) => items.iter().map(block).collect(),
            _ => Ok(vec![block(value)?]),
        }
    }
}

fn beside(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.replace('\\', "/"))
}

/// A value or a list of values, each as it would be typed after a flag.
fn texts(value: &DeValue<'_>) -> Option<Vec<String>> {
    let text = |value: &DeValue<'_>| match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .ok()
            .map(|number| number.to_string()),
        DeValue::Float(number) => Some(number.as_str().into()),
        DeValue::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    };
    match value {
        DeValue::Array(items) => items.iter().map(|item| text(item.get_ref())).collect(),
        single => Some(vec![text(single)?]),
    }
}

impl Block {
    fn empty() -> Self {
        Self {
            line: 1,
            lines: HashMap::new(),
            grid: Grid::default(),
            source: None,

            options: Options::default(),
            protocols: Vec::new(),
            design: Design::new(Protocol::Roles(None)),
            if_release: None,
            if_eyes: None,
            fallback: false,
        }
    }

    fn set(
        &mut self,
        key: &str,
        values: Vec<String>,
        folder: &Path,
    ) -> Result<(), Box<dyn std::error::Error>> {
        fn parsed<T: std::str::FromStr>(key: &str, text: &str, wanted: &str) -> Result<T, String> {
            text.parse()
                .map_err(|_| format!("{key} cannot be `{text}`: write {wanted}"))
        }
        match key {
            "tune" => return Ok(values.iter().try_for_each(|key| self.grid.tune(key))?),
            "split" => {
                let protocol = |text: &String| match text.parse()? {
                    Protocol::Saved(_) => Ok(Protocol::Saved(beside(folder, text))),
                    protocol => Ok::<_, facedata::Error>(protocol),
                };
                self.protocols = values.iter().map(protocol).collect::<Result<_, _>>()?;
                return Ok(());
            }
            _ if !DATA_KEYS.contains(&key) => {
                return self.grid.set(key, values).map_err(|error| match error {
                    Error::Recipe(pipeline::Error::UnknownSetting { known, .. }) => format!(
                        "`{key}` is no key of a plan; the keys are name, data, recipe, {}, {known}",
                        DATA_KEYS.join(", ")
                    )
                    .into(),
                    other => other.into(),
                });
            }
            _ => {}
        }
        let [text] = &values[..] else {
            return Err(
                format!("{key} takes one value; use another [[data]] block for another").into(),
            );
        };
        let (whole, number, truth) = ("a whole number", "a number", "true or false");
        match key {
            "path" => self.source = Some(Source::Path(beside(folder, text))),
            "database" if text == "synthetic" || text == "synthetic-range" => {
                self.source = Some(Source::Synthetic {
                    range: text != "synthetic",
                })
            }
            "database" => {
                let known = "yale, orl, yaleb, ar, feret, texas, synthetic or synthetic-range, or give a path";
                self.source = Some(Source::Database(parsed(key, &text.to_lowercase(), known)?));
            }
            "probe" => self.options.probe = Some(beside(folder, text)),
            "eyes" => self.options.eyes = Some(beside(folder, text)),
            "labels" => self.options.labels = Some(beside(folder, text)),
            "shape" => self.options.shape = Some(pipeline::parse_size(text)?),
            "repeats" => self.design.repeats = parsed(key, text, whole)?,
            "seed" => self.design.seed = parsed(key, text, whole)?,
            "strangers" => self.design.strangers = parsed(key, text, whole)?,
            "by-condition" => self.design.by_condition = parsed(key, text, truth)?,
            "range" => {
                self.options.range = parsed::<bool>(key, text, truth)?
                    .then(|| self.options.range.unwrap_or_default())
            }
            "pixel-mm" => self.range().pixel_mm = parsed(key, text, number)?,
            "depth-mm" => self.range().level_mm = Some(parsed(key, text, number)?),
            "no-data" => self.range().no_data = parsed(key, text, number)?,
            "if-release" => self.if_release = Some(text.to_lowercase()),
            "if-eyes" => self.if_eyes = Some(parsed(key, text, truth)?),
            _ => self.fallback = parsed(key, text, truth)?,
        }
        Ok(())
    }

    fn range(&mut self) -> &mut RangeFormat {
        self.options.range.get_or_insert_default()
    }
}
