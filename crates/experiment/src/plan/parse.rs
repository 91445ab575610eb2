//! Reading a plan, with the line of each key for messages.

use std::collections::HashMap;
use std::path::Path;

use facedata::{Design, Options, Protocol};
use itertools::Itertools;
use pipeline::{FeatureFile, SETTINGS, Setting};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::keys::{DataKeys, Fault, beside};
use super::{Block, Plan, Source};
use crate::{Error, Grid, limits};

/// The keys that say what is done with the settings' values.
const GRID_KEYS: [&str; 3] = ["tune", "along", "baseline"];

impl Plan {
    /// Reads a plan's file. Paths in it are relative to the file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let bytes = facedata::read_file(path, limits::PLAN_BYTES)?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, path)
    }

    /// Reads a plan's text, as if it were in the file `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let parser = Parser { text, path };
        let plan = parser
            .plan()
            .map_err(|Fault { offset, problem }| Error::Plan {
                path: path.into(),
                line: parser.line(offset),
                problem,
            })?;
        plan.check_blocks()?;
        Ok(plan)
    }

    fn check_blocks(&self) -> Result<(), Error> {
        if self.data.is_empty() || self.recipes.is_empty() {
            return Err(self.at(1, "a plan needs at least one data set and one recipe"));
        }
        for block in &self.data {
            if block.source.is_none() {
                return Err(self.at(
                    block.line,
                    "no data are named; add path = \"FOLDER\" or database = \"orl\"",
                ));
            }
            let ways = [
                block.options.probe.is_some(),
                !block.protocols.is_empty(),
                block.pairs.is_some(),
            ];
            if ways.into_iter().filter(|&is_given| is_given).count() > 1 {
                return Err(self.at(block.line, "give only one of probe, split and pairs"));
            }
        }
        Ok(())
    }
}

struct Parser<'a> {
    text: &'a str,
    path: &'a Path,
}

impl Parser<'_> {
    fn line(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        1 + before.filter(|&byte| byte == b'\n').count()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A file of features is relative to the plan, as every path is.
    fn placed(&self, value: String) -> String {
        match FeatureFile::path_in(&value) {
            Some(path) => format!("file:{}", beside(self.folder(), path).display()),
            None => value,
        }
    }

    fn plan(&self) -> Result<Plan, Fault> {
        let mut top = with_plain_keys(DeTable::parse(self.text)?.into_inner());
        let name = match top.remove("name") {
            Some(name) => name
                .get_ref()
                .as_str()
                .ok_or_else(|| Fault::at(&name, "name should be a text in quotes"))?
                .into(),
            None => self
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
        };
        let data = top.remove("data");
        let recipes = top
            .remove("recipe")
            .unwrap_or(Spanned::new(0..0, DeValue::Table(DeTable::new())));
        let shared = self.data_block(Block::empty(), Spanned::new(0..0, DeValue::Table(top)))?;
        let data = match data {
            Some(data) => items(data)
                .into_iter()
                .map(|item| self.data_block(shared.clone(), item))
                .try_collect()?,
            None => vec![shared],
        };
        let recipes = items(recipes)
            .into_iter()
            .map(|item| self.recipe_block(item))
            .try_collect()?;
        Ok(Plan {
            name,
            path: self.path.into(),
            data,
            recipes,
        })
    }

    /// `block`, changed by a table's keys. A text in place of the table is a path.
    fn data_block(&self, mut block: Block, item: Spanned<DeValue<'_>>) -> Result<Block, Fault> {
        if let DeValue::String(path) = item.get_ref() {
            block.line = self.line(item.span().start);
            block.source = Some(Source::Path(beside(self.folder(), path)));
            return Ok(block);
        }
        let others = self.take_settings(&mut block, item)?;
        DataKeys::deserialize(Deserializer::from(others))?.apply(block, self.folder())
    }

    fn recipe_block(&self, item: Spanned<DeValue<'_>>) -> Result<Block, Fault> {
        let mut block = Block::empty();
        if let DeValue::String(name) = item.get_ref() {
            block
                .grid
                .set("recipe", [name.as_ref()])
                .map_err(|error| Fault::at(&item, error))?;
            return Ok(block);
        }
        let others = self.take_settings(&mut block, item)?;
        match others.get_ref().keys().next() {
            Some(key) => Err(Fault::at(
                key,
                format!(
                    "`{}` is no setting; keys about data belong in a [[data]] block or at the top, and the settings are {}",
                    key.get_ref(),
                    setting_keys()
                ),
            )),
            None => Ok(block),
        }
    }

    /// Puts a table's settings into the block's grid, and gives its other keys.
    fn take_settings<'i>(
        &self,
        block: &mut Block,
        item: Spanned<DeValue<'i>>,
    ) -> Result<Spanned<DeTable<'i>>, Fault> {
        let DeValue::Table(table) = item.get_ref() else {
            return Err(Fault::at(
                &item,
                "write it as a [[data]] or [[recipe]] block",
            ));
        };
        block.line = self.line(item.span().start);
        let mut others = DeTable::new();
        for (key, value) in with_plain_keys(table.clone()) {
            let name = key.get_ref().as_ref();
            block.lines.insert(name.into(), self.line(key.span().start));
            if !GRID_KEYS.contains(&name) && Setting::find(name).is_err() {
                others.insert(key, value);
                continue;
            }
            let values = texts(value.get_ref()).ok_or_else(|| {
                Fault::at(
                    &key,
                    format!("{name} should be a value or a list of values"),
                )
            })?;
            let done = match name {
                "tune" => values.iter().try_for_each(|tuned| block.grid.tune(tuned)),
                "along" => values.iter().try_for_each(|key| block.grid.test_along(key)),
                "baseline" => {
                    block.grid.test_against(&values.join(" "));
                    Ok(())
                }
                _ => block
                    .grid
                    .set(name, values.into_iter().map(|value| self.placed(value))),
            };
            done.map_err(|error| Fault::at(&key, error))?;
        }
        Ok(Spanned::new(item.span(), others))
    }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let mut problem = error.message().to_owned();
        // Serde knows only the keys that are about data.
        if problem.starts_with("unknown field") {
            problem += &format!(", or a setting: {}", setting_keys());
        }
        Self {
            offset: error.span().map_or(0, |span| span.start),
            problem,
        }
    }
}

fn setting_keys() -> String {
    SETTINGS
        .iter()
        .map(|setting| setting.key)
        .chain(GRID_KEYS)
        .join(", ")
}

/// Letter case does not count in a key, and `_` is `-`.
fn with_plain_keys(table: DeTable<'_>) -> DeTable<'_> {
    let mut plain = DeTable::new();
    for (key, value) in table {
        let name = key.get_ref().to_lowercase().replace('_', "-");
        plain.insert(Spanned::new(key.span(), name.into()), value);
    }
    plain
}

/// The items of a list, or a value by itself.
fn items(value: Spanned<DeValue<'_>>) -> Vec<Spanned<DeValue<'_>>> {
    match value.get_ref() {
        DeValue::Array(items) => items.to_vec(),
        _ => vec![value],
    }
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
            instead_of: None,
            pairs: None,
            network: None,
        }
    }
}
