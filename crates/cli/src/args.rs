//! The command line.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Parser, Subcommand, ValueEnum};
use experiment::{Extras, Grid};
use recognizer::facedata::{self, Dataset, Design, Options, Protocol, RangeFormat};
use recognizer::{Rates, SETTINGS};

/// Appearance-based face recognition: reproduce two papers, run studies, keep a recogniser.
#[derive(Parser)]
#[command(name = "halfface", version, max_term_width = 100)]
#[command(after_help = "Examples:
  halfface reproduce
  halfface evaluate faces --split random:5 --repeats 20 --method pca,lda --face full,ahf
  halfface train faces --out lab.model
  halfface identify lab.model visitor.png

Exit status: 0 on success, 1 when verify rejects, 2 on an error.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How results are printed
    #[arg(
        long,
        global = true,
        default_value = "table",
        ignore_case = true,
        help_heading = "General"
    )]
    pub format: Format,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "General")]
    pub threads: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run both papers' experiments and the symmetry study
    #[command(after_help = "Example:\n  halfface reproduce --data ~/faces --out results")]
    Reproduce {
        #[command(flatten)]
        databases: Databases,
        /// The folder for the results and the report
        #[arg(long, value_name = "DIR", default_value = "halfface-results")]
        out: PathBuf,
        #[command(flatten)]
        keep: Keep,
    },
    /// Measure recipes on one data set; comma lists make a grid
    #[command(after_help = "Examples:
  halfface evaluate faces --split first:5
  halfface evaluate faces --split kfold:5 --method pca,lda --dims 20,40 --out results
  halfface evaluate enrolment --probe later --method pca --face full,ahf")]
    Evaluate(Comparison),
    /// Find where the half-face gains and loses on one data set
    #[command(
        after_help = "Example:\n  halfface study faces --split first:5 --center axis --size 80x96 --out results"
    )]
    Study(Comparison),
    /// Run a plan
    #[command(
        after_help = "Example:\n  halfface plan baselines > plan.toml\n  halfface run plan.toml --out results"
    )]
    Run {
        /// The plan
        #[arg(value_name = "EXPERIMENT.toml")]
        plan: PathBuf,
        #[command(flatten)]
        databases: Databases,
        /// A folder for the results and the report
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        keep: Keep,
    },
    /// Print one of the papers' plans, or an example to start from
    #[command(after_help = "Example:\n  halfface plan paper1 > mine.toml")]
    Plan {
        #[arg(value_parser = experiment::PLANS.map(|plan| plan.0))]
        name: String,
    },
    /// Draw a report again from its results.json
    #[command(
        after_help = "Example:\n  halfface report results/results.json --no-faces --out shareable"
    )]
    Report {
        /// The results
        #[arg(value_name = "RESULTS.json")]
        results: PathBuf,
        /// A folder for the report
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Leave pictures of faces out
        #[arg(long)]
        no_faces: bool,
    },
    /// Find the mirror axis of faces, or with --range their nose tips
    #[command(after_help = "Example:\n  halfface locate portrait.jpg --format csv")]
    Locate {
        /// Images, or folders of them
        #[arg(required = true, value_name = "IMAGE")]
        images: Vec<PathBuf>,
        #[command(flatten)]
        range: Range,
    },
    /// Write the prepared faces, and a contact sheet for checking their alignment
    #[command(
        after_help = "Example:\n  halfface prepare faces --center eyes --size 100x120 --face full --out aligned"
    )]
    Prepare {
        #[command(flatten)]
        data: Data,
        /// The folder for the faces
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        recipe: RecipeFlags,
    },
    /// Train a recogniser and store it in one file
    #[command(after_help = "Example:\n  halfface train faces --out lab.model")]
    Train {
        #[command(flatten)]
        data: Data,
        /// The model's file
        #[arg(long, value_name = "MODEL")]
        out: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
        /// The share of strangers' images that identify may accept
        #[arg(long, value_name = "RATE", default_value_t = Rates::default().identify)]
        false_accepts: f64,
        /// The share of false claims that verify may accept
        #[arg(long, value_name = "RATE", default_value_t = Rates::default().verify)]
        verify_false_accepts: f64,
        #[command(flatten)]
        recipe: RecipeFlags,
    },
    /// Add a person's images to a model's gallery
    #[command(after_help = "Example:\n  halfface enroll lab.model --subject p41 a.png b.png")]
    Enroll {
        #[command(flatten)]
        person: Person,
        /// Images, or folders of them
        #[arg(required = true, value_name = "IMAGE")]
        images: Vec<PathBuf>,
        #[command(flatten)]
        eyes: Eyes,
    },
    /// Remove a person's name and templates from a model
    #[command(after_help = "Example:\n  halfface remove lab.model --subject p41")]
    Remove(Person),
    /// Name the people in images, or answer unknown
    #[command(after_help = "Example:\n  halfface identify lab.model visitors --top 3 --format csv")]
    Identify {
        /// The model's file
        model: PathBuf,
        /// Images, or folders of them
        #[arg(required = true, value_name = "IMAGE")]
        images: Vec<PathBuf>,
        /// How many of the nearest people to list
        #[arg(long, value_name = "K", default_value = "1")]
        top: std::num::NonZeroUsize,
        #[command(flatten)]
        eyes: Eyes,
    },
    /// Check whether an image shows a given person; exits with 1 if not
    #[command(after_help = "Example:\n  halfface verify lab.model --subject p41 door.png")]
    Verify {
        #[command(flatten)]
        person: Person,
        /// The image
        image: PathBuf,
        #[command(flatten)]
        eyes: Eyes,
    },
    /// Show what is in a model or a data set
    #[command(after_help = "Examples:\n  halfface inspect faces\n  halfface inspect lab.model")]
    #[command(mut_arg("data", |arg| arg.value_name("MODEL|DATA")))]
    Inspect(Data),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  halfface completions bash > ~/.local/share/bash-completion/completions/halfface"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Databases {
    /// The folder that holds yale/, orl/, yaleb/, ar/, feret/ and texas/ [default: halfface in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "HALFFACE_DATA")]
    data: Option<PathBuf>,
}

impl Databases {
    pub fn folder(self) -> PathBuf {
        self.data.unwrap_or_else(|| dirs::cache_dir().unwrap_or_default().join("halfface"))
    }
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
    /// first:K, random:K, kfold:K, loo, condition:A+B, a database's own, or a saved splits.json [default: the data's roles]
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
    /// A folder for the results and the report
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub keep: Keep,
    #[command(flatten)]
    pub recipe: RecipeFlags,
}

impl Comparison {
    pub fn designs(&self) -> Vec<Design> {
        let protocols =
            if self.split.is_empty() { vec![Protocol::Roles(None)] } else { self.split.clone() };
        let &Self { repeats, seed, strangers, by_condition, .. } = self;
        protocols
            .into_iter()
            .map(|protocol| Design { protocol, repeats, seed, strangers, by_condition })
            .collect()
    }

    pub fn inputs(&self) -> Vec<&std::path::Path> {
        [Some(self.data.data.as_path()), self.probe.as_deref()].into_iter().flatten().collect()
    }

    pub fn open(&self) -> Result<Dataset, facedata::Error> {
        let dataset = self.data.open(&self.recipe)?;
        match &self.probe {
            Some(probe) => dataset.with_probes(facedata::open(
                probe,
                &Options { labels: None, ..self.data.options(&self.recipe) },
            )?),
            None => Ok(dataset),
        }
    }
}

#[derive(Args)]
pub struct Data {
    /// A folder with a sub-folder for each person, a known database, a CSV list, or a .npy or .mat matrix
    pub data: PathBuf,
    #[command(flatten)]
    eyes: Eyes,
    /// The labels of a matrix's rows
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    labels: Option<PathBuf>,
    /// The size of the images that a matrix's rows hold
    #[arg(long, value_name = "WxH", value_parser = recognizer::parse_size, help_heading = "Data")]
    shape: Option<(u32, u32)>,
    #[command(flatten)]
    range: Range,
}

impl Data {
    /// Centring by the nose says that the images are range images.
    fn options(&self, recipe: &RecipeFlags) -> Options {
        let range = self.range.format().or(recipe.by_nose.then(RangeFormat::default));
        Options {
            eyes: self.eyes.eyes.clone(),
            labels: self.labels.clone(),
            shape: self.shape,
            range,
        }
    }

    pub fn open(&self, recipe: &RecipeFlags) -> Result<Dataset, facedata::Error> {
        facedata::open(&self.data, &self.options(recipe))
    }
}

#[derive(Args)]
pub struct Eyes {
    /// A file of eye positions: an image's name, then x and y of both eyes
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    pub eyes: Option<PathBuf>,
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
    #[arg(long, value_name = "MM", allow_negative_numbers = true, help_heading = "Data")]
    depth_mm: Option<f32>,
    /// The level that means no data [default: 0]
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true, help_heading = "Data")]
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

/// A flag for each of the recogniser's settings.
#[derive(Default)]
pub struct RecipeFlags {
    pub grid: Grid,
    by_nose: bool,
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
            flag(setting.key, setting.help).allow_negative_numbers(true).help_heading(heading)
        });
        let tune = flag(
            "tune",
            "Settings whose values are chosen by cross-validation on the training images, not compared",
        );
        command.args(flags).arg(tune.value_name("SETTING").help_heading(heading))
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
        self.by_nose = values("center").any(|center| center.to_lowercase().starts_with("nose"));
        let mut given = SETTINGS.iter().filter(|setting| matches.contains_id(setting.key));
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
