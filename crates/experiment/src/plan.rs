//! Plans in TOML: data sets times recipes.
//!
//! Settings may stand at the top, in a `[[data]]` block or in a `[[recipe]]` block, and the later
//! of these wins. A plan with one data set may also put that block's keys at the top.

mod keys;
mod parse;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use facedata::{Database, Dataset, Design, Options, Protocol, Synthetic};

use pipeline::Networks;

use crate::job::name_apart;
use crate::{Error, Extras, Grid, Input, Job, NotRun, Progress, Results};

/// An experiment, as read from a file.
#[derive(Clone, Debug)]
pub struct Plan {
    name: String,
    path: PathBuf,
    data: Vec<Block>,
    recipes: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    Path(PathBuf),
    Database(Database),
    Synthetic { range: bool },
}

/// The keys of one table.
#[derive(Clone, Debug)]
struct Block {
    line: usize,
    lines: HashMap<String, usize>,
    grid: Grid,
    source: Option<Source>,

    options: Options,
    protocols: Vec<Protocol>,
    design: Design,
    pairs: Option<PathBuf>,
    /// Another embedder.
    network: Option<PathBuf>,
    if_release: Option<String>,
    if_eyes: Option<bool>,
    /// Whether it runs only if there are no real data at all.
    fallback: bool,
    /// The database in whose absence alone it runs.
    instead_of: Option<Database>,
}

impl Block {
    fn applies_to(&self, dataset: &Dataset) -> bool {
        let has_eyes = dataset
            .samples()
            .iter()
            .any(|sample| sample.landmarks.eyes.is_some());
        self.if_release
            .as_deref()
            .is_none_or(|release| dataset.release == Some(release))
            && self.if_eyes.is_none_or(|wanted| wanted == has_eyes)
    }
}

/// Whether a database's folder exists and holds anything.
pub(crate) fn is_present(data: &Path, database: Database) -> bool {
    match data.join(database.to_string()).read_dir() {
        Ok(mut entries) => entries.next().is_some(),
        Err(error) => error.kind() != std::io::ErrorKind::NotFound,
    }
}

impl Plan {
    /// Whether any of the plan's real data are at hand, with the databases under `data`.
    pub(crate) fn has_data(&self, data: &Path) -> bool {
        self.data.iter().any(|block| match block.source {
            Some(Source::Database(database)) => is_present(data, database),
            _ => !block.fallback && block.instead_of.is_none(),
        })
    }

    /// The data that the plan may read, with the databases under `data`.
    pub fn inputs(&self, data: &Path) -> Vec<Input> {
        let input = |block: &Block| {
            let path = match block.source.as_ref()? {
                Source::Path(path) => path.clone(),
                Source::Database(database) => data.join(database.to_string()),
                Source::Synthetic { .. } => block.options.probe.clone()?,
            };
            Some(Input {
                path,
                options: block.options.clone(),
            })
        };
        let mut inputs: Vec<Input> = self.data.iter().filter_map(input).collect();
        inputs.dedup();
        inputs
    }

    /// The files that features are read from.
    pub fn feature_files(&self) -> impl Iterator<Item = PathBuf> {
        self.data
            .iter()
            .chain(&self.recipes)
            .flat_map(|block| block.grid.feature_files())
    }

    /// Checks the whole plan, then runs it with the databases under `data`. A database that is
    /// absent or faulty is listed as not run, and the rest go on.
    pub fn run(
        &self,
        data: &Path,
        extras: &Extras,
        progress: &dyn Progress,
    ) -> Result<Results, Error> {
        self.run_with(data, !self.has_data(data), extras, progress)
    }

    pub(crate) fn run_with(
        &self,
        data: &Path,
        fallback: bool,
        extras: &Extras,
        progress: &dyn Progress,
    ) -> Result<Results, Error> {
        let mut results = Results::of(Vec::new());
        let mut skip = |database: Database, failed: bool, reason: String| {
            results.not_run.push(NotRun {
                experiment: self.name.clone(),
                dataset: database.to_string(),
                failed,
                reason,
            });
        };
        let mut jobs = Vec::new();
        for (source, blocks) in self.sources(data, fallback) {
            match (source, self.job(source, &blocks, data)) {
                (Source::Database(database), _) if !is_present(data, *database) => {
                    skip(*database, false, database.how_to_get())
                }
                (Source::Database(database), Err(error @ Error::Data(_))) => {
                    skip(*database, true, error.to_string())
                }
                (_, job) => jobs.push((source, job?)),
            }
        }
        let mut runs = Vec::new();
        for (_, job) in jobs
            .iter()
            .filter(|(source, _)| matches!(source, Source::Path(_)))
        {
            job.refuse_scenes()?;
            job.check_footprint(extras, &job.reader()?)?;
        }
        for (source, job) in jobs {
            match (source, job.run(extras, progress)) {
                (Source::Database(database), Err(error)) => {
                    skip(*database, true, error.to_string())
                }
                (_, found) => runs.extend(found?),
            }
        }
        name_apart(&mut runs);
        results.not_run.dedup();
        Ok(Results {
            not_run: results.not_run,
            ..Results::of(runs)
        })
    }

    /// Each data set, with the blocks that it may use: conditional ones and the one after them.
    fn sources(&self, data: &Path, fallback: bool) -> Vec<(&Source, Vec<&Block>)> {
        let blocks: Vec<&Block> = self
            .data
            .iter()
            .filter(|block| fallback || !block.fallback)
            .filter(|block| {
                block
                    .instead_of
                    .is_none_or(|database| !is_present(data, database))
            })
            .collect();
        let groups = blocks.chunk_by(|a, b| {
            a.source == b.source && (a.if_release.is_some() || a.if_eyes.is_some())
        });
        groups
            .filter_map(|group| Some((group[0].source.as_ref()?, group.to_vec())))
            .collect()
    }

    /// The data of the plan's blocks, each with its designs and its own settings.
    pub(crate) fn data(&self, data: &Path, fallback: bool) -> Vec<(Dataset, Vec<Design>, Grid)> {
        let opened = self
            .sources(data, fallback)
            .into_iter()
            .filter_map(|(source, blocks)| self.open_data(source, &blocks, data).ok());
        opened
            .map(|(dataset, designs, block)| (dataset, designs, block.grid.clone()))
            .collect()
    }

    fn grids_of(&self, block: &Block) -> Vec<Grid> {
        self.recipes
            .iter()
            .map(|recipe| block.grid.overridden(&recipe.grid))
            .collect()
    }

    /// A block's options as flags would give them. A database knows its own kind.
    fn options_of(&self, block: &Block) -> Options {
        let stated = block.options.clone();
        match block.source {
            Some(Source::Path(_)) => self
                .grids_of(block)
                .iter()
                .fold(stated, |options, grid| grid.imply(options)),
            _ => stated,
        }
    }

    fn open_block(&self, source: &Source, block: &Block, data: &Path) -> Result<Dataset, Error> {
        let options = &self.options_of(block);
        let opened = match source {
            Source::Database(database) => {
                return Ok(database.open(&data.join(database.to_string()), options)?);
            }
            Source::Path(path) => facedata::open(path, options),
            Source::Synthetic { range: false } => options.apply(Synthetic::default().faces()),
            Source::Synthetic { range: true } => options.apply(Synthetic::default().range_faces()),
        };
        opened.map_err(|error| self.at(block.line, error))
    }

    fn open_data<'a>(
        &self,
        source: &Source,
        blocks: &[&'a Block],
        data: &Path,
    ) -> Result<(Dataset, Vec<Design>, &'a Block), Error> {
        let mut dataset = self.open_block(source, blocks[0], data)?;
        let block = blocks.iter().find(|block| block.applies_to(&dataset));
        let block = block.ok_or_else(|| {
            self.at(
                blocks[0].line,
                format!(
                    "no block's if-release and if-eyes hold for {}",
                    dataset.name
                ),
            )
        })?;
        if self.options_of(block) != self.options_of(blocks[0]) {
            dataset = self.open_block(source, block, data)?;
        }
        let designs = block.protocols.iter().map(|protocol| Design {
            protocol: protocol.clone(),
            ..block.design.clone()
        });
        Ok((
            dataset,
            if block.protocols.is_empty() {
                vec![block.design.clone()]
            } else {
                designs.collect()
            },
            block,
        ))
    }

    fn job(&self, source: &Source, blocks: &[&Block], data: &Path) -> Result<Job, Error> {
        let (dataset, designs, block) = self.open_data(source, blocks, data)?;
        let grids = self.grids_of(block);
        let mut networks = Networks::under(data);
        if let Some(file) = &block.network {
            networks = networks.with_embedder(file);
        }
        let job_of = |grids: &[Grid]| match &block.pairs {
            Some(file) => Job::on_pairs(&self.name, dataset.clone(), file, grids),
            None => Job::new(&self.name, dataset.clone(), designs.clone(), grids),
        };
        job_of(&grids)
            .map(|job| job.with_networks(&networks))
            .map_err(|error| {
                if let (
                    Error::Recipe(pipeline::Error::Sample { name, cause }),
                    Source::Database(_),
                ) = (&error, source)
                {
                    return facedata::Error::Content {
                        path: name.into(),
                        problem: cause.to_string(),
                    }
                    .into();
                }
                // The block to blame is the first that fails alone.
                let fails = |grid: &Grid| job_of(std::slice::from_ref(grid)).is_err();
                let recipe = grids.iter().position(fails).map(|at| &self.recipes[at]);
                let line = error.key().and_then(|key| {
                    recipe
                        .and_then(|recipe| recipe.lines.get(key))
                        .or(block.lines.get(key))
                });
                self.at(
                    line.copied().unwrap_or(block.line),
                    format!("on {}, {error}", dataset.name),
                )
            })
    }

    fn at(&self, line: usize, problem: impl ToString) -> Error {
        Error::Plan {
            path: self.path.clone(),
            line,
            problem: problem.to_string(),
        }
    }
}
