//! Groups of arguments that several commands share, and the values that they stand for.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use experiment::{Extras, Grid, Input};
use pipeline::SETTINGS;
use recognizer::facedata::{Design, Options, Protocol, RangeFormat};
use recognizer::{Rates, Strictness};

use crate::catalogue::CATALOGUE;

#[derive(Args)]
pub struct Databases {
    /// The folder that holds yale/, orl/, yaleb/, ar/, feret/, texas/ and networks/ [default: halfface in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "HALFFACE_DATA")]
    data: Option<PathBuf>,
}

impl Databases {
    pub fn folder(self) -> PathBuf {
        self.data.unwrap_or_else(pipeline::data_folder)
    }
}

#[derive(Args)]
pub struct Fetch {
    /// [default: yale, orl and yaleb]
    #[arg(value_name = "NAME", value_parser = CATALOGUE.map(|item| item.pinned.name))]
    pub names: Vec<String>,
    #[command(flatten)]
    pub databases: Databases,
    /// Leave the copies that are there unchecked
    #[arg(long)]
    pub missing: bool,
    /// Another address, or an archive that you have downloaded yourself. It is verified alike
    #[arg(long, value_name = "URL|FILE")]
    pub from: Option<String>,
}

#[derive(Args)]
pub struct Keep {
    /// Leave pictures of faces out of the report and results.json
    #[arg(long)]
    no_faces: bool,
    /// Also write scores that Bob reads, or the first split's features as .npy
    #[arg(long, value_delimiter = ',', value_parser = ["scores", "features"], value_name = "WHAT")]
    export: Vec<String>,
}

impl Keep {
    pub fn extras(&self, has_out: bool) -> anyhow::Result<Extras> {
        anyhow::ensure!(
            has_out || self.export.is_empty(),
            "--export writes files, so it needs --out DIR"
        );
        let has = |what: &str| self.export.iter().any(|own| own == what);
        Ok(Extras {
            faces: has_out && !self.no_faces,
            scores: has("scores"),
            features: has("features"),
        })
    }
}

#[derive(Args)]
pub struct Comparison {
    #[command(flatten)]
    pub data: Data,
    /// Other data to recognise, with all of DATA as the gallery
    #[arg(long, value_name = "DATA", conflicts_with = "split")]
    pub probe: Option<PathBuf>,
    /// Judge the pairs of images in this file as one person or two: LFW's pairs.txt, or a table with the columns image1 and image2
    #[arg(long, value_name = "FILE", conflicts_with_all = ["split", "probe", "repeats", "seed", "strangers", "by_condition"])]
    pub pairs: Option<PathBuf>,
    /// first:K, random:K, kfold:K, loo, condition:A+B, a database's own, or a saved splits.json or splits.csv [default: the data's roles]
    #[arg(long, value_delimiter = ',')]
    split: Vec<Protocol>,
    /// How many times a random split is drawn
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,
    /// Seeds the random splits
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// People to leave out of training and the gallery, for open-set measures
    #[arg(long, value_name = "N", default_value_t = 0)]
    strangers: usize,
    /// Score each condition as a probe set of its own
    #[arg(long)]
    by_condition: bool,
    #[command(flatten)]
    pub tests: Tests,
    /// A folder for the results and the report
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub keep: Keep,
    #[command(flatten)]
    pub recipe: RecipeFlags,
    #[command(flatten)]
    pub network: Network,
}

#[derive(Args)]
pub struct Tests {
    /// Test only the recipes that differ in this setting alone, such as face
    #[arg(long, value_name = "SETTING", value_delimiter = ',')]
    pub along: Vec<String>,
    /// Test only each recipe against this one: its name in the tables, or values that it alone has
    #[arg(long, value_name = "RECIPE")]
    pub baseline: Option<String>,
}

impl Tests {
    pub fn planned_in(&self, mut grid: Grid) -> Result<Grid, experiment::Error> {
        for key in &self.along {
            grid.test_along(key)?;
        }
        if let Some(name) = &self.baseline {
            grid.test_against(name);
        }
        Ok(grid)
    }
}

impl Comparison {
    pub fn designs(&self) -> Vec<Design> {
        let protocols = if self.split.is_empty() {
            vec![Protocol::Roles(None)]
        } else {
            self.split.clone()
        };
        let &Self {
            repeats,
            seed,
            strangers,
            by_condition,
            ..
        } = self;
        protocols
            .into_iter()
            .map(|protocol| Design {
                protocol,
                repeats,
                seed,
                strangers,
                by_condition,
            })
            .collect()
    }

    pub fn input(&self) -> Input {
        let mut input = self.data.input(&self.recipe);
        input.options.probe.clone_from(&self.probe);
        input
    }
}

#[derive(Args)]
pub struct Data {
    /// A folder with a sub-folder for each person, a known database, a CSV list, or a .npy, .npz or .mat matrix
    pub data: PathBuf,
    #[command(flatten)]
    eyes: Eyes,
    /// Where the person stands in each image's path, such as '{person}_{number}' or '{group}/{person}/*'
    #[arg(long, help_heading = "Data")]
    pattern: Option<String>,
    /// The labels of a matrix's rows
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    labels: Option<PathBuf>,
    /// The size of the images that a matrix's rows hold
    #[arg(long, value_name = "WxH", value_parser = pipeline::parse_size, help_heading = "Data")]
    shape: Option<(u32, u32)>,
    #[command(flatten)]
    range: Range,
}

impl Data {
    pub fn input(&self, recipe: &RecipeFlags) -> Input {
        let options = Options {
            probe: None,
            eyes: self.eyes.eyes.clone(),
            labels: self.labels.clone(),
            shape: self.shape,
            pattern: self.pattern.clone(),
            range: self.range.format(),
        };
        Input {
            path: self.data.clone(),
            options: recipe.grid.imply(options),
        }
    }
}

#[derive(Args)]
pub struct Eyes {
    /// A file of eye positions: an image's name, then x and y of both eyes
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    pub eyes: Option<PathBuf>,
}

#[derive(Args)]
pub struct Network {
    /// Another face embedder: an ONNX file that takes 1 x 3 x 112 x 112
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    pub network: Option<PathBuf>,
}

/// What reading single images for a model may need.
#[derive(Args)]
pub struct Reading {
    #[command(flatten)]
    pub eyes: Eyes,
    #[command(flatten)]
    pub network: Network,
}

#[derive(Args)]
pub struct Training {
    #[command(flatten)]
    pub data: Data,
    /// The model's file
    #[arg(long, value_name = "MODEL")]
    pub out: PathBuf,
    /// Replace the model if it exists
    #[arg(long)]
    pub force: bool,
    /// The share of strangers' images that identify may accept [default: 0.01 with embeddings, and otherwise 0.05]
    #[arg(long, value_name = "RATE")]
    pub false_accepts: Option<f64>,
    /// The share of false claims that verify may accept
    #[arg(long, value_name = "RATE", default_value_t = Rates::default().verify)]
    pub verify_false_accepts: f64,
    #[command(flatten)]
    pub network: Network,
    #[command(flatten)]
    pub recipe: RecipeFlags,
}

#[derive(Args)]
pub struct Range {
    /// The images are range images
    #[arg(long, help_heading = "Data")]
    range: bool,
    /// The width of a range image's pixel [default: 0.32]
    #[arg(long, value_name = "MM", help_heading = "Data")]
    pixel_mm: Option<f32>,
    /// The depth of one level, negative if smaller is nearer [default: 0.32, or 1 for floats]
    #[arg(
        long,
        value_name = "MM",
        allow_negative_numbers = true,
        help_heading = "Data"
    )]
    depth_mm: Option<f32>,
    /// The level that means no data [default: 0]
    #[arg(
        long,
        value_name = "LEVEL",
        allow_negative_numbers = true,
        help_heading = "Data"
    )]
    no_data: Option<f32>,
}

impl Range {
    pub fn format(&self) -> Option<RangeFormat> {
        let usual = RangeFormat::default();
        (self.range || self.pixel_mm.or(self.depth_mm).or(self.no_data).is_some()).then(|| {
            RangeFormat {
                pixel_mm: self.pixel_mm.unwrap_or(usual.pixel_mm),
                level_mm: self.depth_mm,
                no_data: self.no_data.unwrap_or(usual.no_data),
            }
        })
    }
}

#[derive(Args)]
pub struct Person {
    /// The model's file
    pub model: PathBuf,
    /// The person's name
    #[arg(long, value_name = "NAME")]
    pub subject: String,
}

#[derive(Args)]
pub struct Limit {
    /// Accept so that this share of strangers get in [default: as trained]
    #[arg(long, value_name = "RATE", conflicts_with = "threshold")]
    false_accepts: Option<f64>,
    /// Accept below this distance, in place of the model's thresholds
    #[arg(long, value_name = "T")]
    threshold: Option<f32>,
}

impl Limit {
    pub fn strictness(&self) -> Strictness {
        let by_rate = self.false_accepts.map(Strictness::FalseAccepts);
        by_rate
            .or(self.threshold.map(Strictness::Threshold))
            .unwrap_or_default()
    }
}

/// A flag for each of the recogniser's settings.
#[derive(Default)]
pub struct RecipeFlags {
    pub grid: Grid,
}

impl Args for RecipeFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let heading = "Recipe (without --method the default recipe, with it plain pixels and L2)";
        let flag = |key, help| {
            Arg::new(key)
                .long(key)
                .help(help)
                .value_name("VALUE")
                .action(ArgAction::Append)
                .value_delimiter(',')
        };
        let flags = SETTINGS.iter().map(|setting| {
            flag(setting.key, setting.help)
                .allow_negative_numbers(true)
                // A list or a range of shifts may start with a minus too.
                .allow_hyphen_values(setting.key == "shift")
                .help_heading(heading)
        });
        let tune = flag(
            "tune",
            "Settings whose values are chosen by cross-validation on the training images, not compared",
        );
        command
            .args(flags)
            .arg(tune.value_name("SETTING").help_heading(heading))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RecipeFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let values = |key| matches.get_many::<String>(key).into_iter().flatten();
        let mut given = SETTINGS
            .iter()
            .filter(|setting| matches.contains_id(setting.key));
        let done = given.try_for_each(|setting| self.grid.set(setting.key, values(setting.key)));
        let done = done.and_then(|()| values("tune").try_for_each(|key| self.grid.tune(key)));
        done.map_err(|error| {
            clap::Error::raw(
                clap::error::ErrorKind::InvalidValue,
                experiment::visible(&error.to_string()),
            )
        })
    }
}
