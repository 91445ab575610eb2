//! The commands and their help.

mod groups;

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

pub use self::groups::{
    Comparison, Data, Databases, Fetch, Keep, Limit, Person, Range, Reading, RecipeFlags, Tests,
    Training,
};

/// Face recognition: reproduce two papers, run studies, keep a recogniser.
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
        /// Also print the notes, the further evidence and the study's tables
        #[arg(long)]
        verbose: bool,
    },
    /// Download the open databases or the networks, and verify them
    #[command(
        after_help = "Examples:\n  halfface fetch\n  halfface fetch networks\n  halfface fetch orl --from att_faces.zip"
    )]
    Fetch(Fetch),
    /// Measure recipes on one data set; comma lists make a grid
    #[command(after_help = "Examples:
  halfface evaluate faces --split first:5
  halfface evaluate faces --split kfold:5 --method pca,lda --dims 20,40 --out results
  halfface evaluate enrolment --probe later --method pca --face full,ahf")]
    Evaluate(Comparison),
    /// Test results against each other: output folders, and other programs' scores or predictions
    #[command(
        after_help = "Example:\n  halfface compare results mine.csv --baseline lda --out paper"
    )]
    Compare {
        /// Output folders, Bob's CSV, or tables with the columns image, subject, and then predicted, or candidate with score or distance
        #[arg(required = true, value_name = "RESULTS")]
        sources: Vec<PathBuf>,
        #[command(flatten)]
        tests: Tests,
        /// A folder for the joined results and their report
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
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
        /// Print all of a reproduction, and not one screen
        #[arg(long)]
        verbose: bool,
    },
    /// Find every face in photographs, with its box and five landmarks
    #[command(after_help = "Example:\n  halfface detect group.jpg --draw marked")]
    Detect {
        /// Images, or folders of them
        #[arg(required = true, value_name = "IMAGE")]
        images: Vec<PathBuf>,
        /// A folder for copies of the images with their faces marked
        #[arg(long, value_name = "DIR")]
        draw: Option<PathBuf>,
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
    ///
    /// With no recipe flag it uses `photo` for photographs, and fetches the networks if need be. Without them, or for crops that are too small or tight for them, it uses `gabor`.
    #[command(after_help = "Example:\n  halfface train faces --out lab.model")]
    Train(Training),
    /// Add a person's images to a model's gallery
    #[command(after_help = "Example:\n  halfface enroll lab.model --subject p41 a.png b.png")]
    Enroll {
        #[command(flatten)]
        person: Person,
        /// Images, or folders of them
        #[arg(required = true, value_name = "IMAGE")]
        images: Vec<PathBuf>,
        /// Which face it is in a photograph of several, counted from 1 at the left as in `detect`
        #[arg(long, value_name = "N")]
        face: Option<usize>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Remove a person, or one photograph, from a model
    #[command(after_help = "Examples:
  halfface remove lab.model --subject p41
  halfface remove lab.model --image new/2.png")]
    Remove {
        /// The model's file
        model: PathBuf,
        /// The person's name
        #[arg(long, value_name = "NAME", required_unless_present = "image")]
        subject: Option<String>,
        /// Only this photograph: the path that it was enrolled from, or with --subject its number
        #[arg(long, value_name = "PATH|NUMBER")]
        image: Option<String>,
    },
    /// Give a person in a model another name
    #[command(after_help = "Example:\n  halfface rename lab.model --subject p41 --to p42")]
    Rename {
        #[command(flatten)]
        person: Person,
        /// The new name
        #[arg(long, value_name = "NAME")]
        to: String,
        /// The new name is in the gallery already, and is the same person
        #[arg(long)]
        merge: bool,
    },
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
        limit: Limit,
        #[command(flatten)]
        reading: Reading,
    },
    /// Check whether an image shows a given person; exits with 1 if not
    #[command(after_help = "Example:\n  halfface verify lab.model --subject p41 door.png")]
    Verify {
        #[command(flatten)]
        person: Person,
        /// The image
        image: PathBuf,
        /// Which face it is in a photograph of several, counted from 1 at the left as in `detect`
        #[arg(long, value_name = "N")]
        face: Option<usize>,

        #[command(flatten)]
        limit: Limit,
        #[command(flatten)]
        reading: Reading,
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
