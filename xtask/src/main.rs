//! Tasks around the product: fetching the open databases, and launching the reproduction and the
//! benchmarks.

mod bench;
mod databases;
mod fetch;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};

use crate::databases::DATABASES;
use crate::fetch::Fetcher;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask", about)]
enum Task {
    /// Fetch the open databases that are missing, then run both papers' experiments
    Reproduce {
        /// Download nothing, as with HALFFACE_OFFLINE=1
        #[arg(long)]
        offline: bool,
        #[command(flatten)]
        data: Data,
        /// The folder for the results and the report
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Further arguments for `halfface reproduce`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        rest: Vec<String>,
    },
    /// Download and verify open databases
    Fetch {
        /// [default: all]
        #[arg(value_name = "NAME", value_parser = DATABASES.map(|database| database.name))]
        names: Vec<String>,
        #[command(flatten)]
        data: Data,
    },
    /// Time halfface beside its peers, which are installed into target/bench
    Bench {
        #[command(flatten)]
        data: Data,
        /// Hide AVX-512 from halfface and its peers. It needs a processor with cpuid_fault
        #[arg(long)]
        no_avx512: bool,
        /// Run only the rows whose names hold one of these texts
        only: Vec<String>,
    },
}

#[derive(Args)]
struct Data {
    /// The folder of databases [default: halfface in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "HALFFACE_DATA")]
    data: Option<PathBuf>,
}

impl Data {
    fn folder(self) -> PathBuf {
        self.data
            .unwrap_or_else(|| dirs::cache_dir().unwrap_or_default().join("halfface"))
    }
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(task: Task) -> Result<ExitCode> {
    let is_offline =
        std::env::var_os("HALFFACE_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0");
    match task {
        Task::Reproduce {
            offline,
            data,
            out,
            rest,
        } => {
            let folder = data.folder();
            for database in DATABASES
                .iter()
                .filter(|database| !(offline || is_offline || database.is_in(&folder)))
            {
                if let Err(error) = Fetcher::default().fetch(database, &folder) {
                    eprintln!("{error:#}\nGoing on without {}.", database.name);
                }
            }
            let mut command = cargo(&["run", "--release", "--locked", "--package", "halfface"]);
            command.args(["--", "reproduce", "--data"]).arg(folder);
            command
                .args(out.iter().flat_map(|out| [Path::new("--out"), out]))
                .args(rest);
            let status = command.status().context("cannot start cargo")?;
            return Ok(ExitCode::from(if status.success() { 0 } else { 2 }));
        }
        Task::Fetch { names, data } => {
            let (folder, mut failed) = (data.folder(), Vec::new());
            for database in DATABASES.iter().filter(|database| {
                names.is_empty() || names.iter().any(|name| name == database.name)
            }) {
                let done = match (database.is_in(&folder), is_offline) {
                    (true, _) => fetch::verify(database, &folder),
                    (false, true) => Err(anyhow::anyhow!(
                        "{} is missing, and HALFFACE_OFFLINE forbids downloads",
                        database.name
                    )),
                    (false, false) => Fetcher::default().fetch(database, &folder),
                };
                if let Err(error) = done {
                    eprintln!("{error:#}");
                    failed.push(database.name);
                }
            }
            ensure!(failed.is_empty(), "not fetched: {}", failed.join(", "));
        }
        Task::Bench {
            data,
            no_avx512,
            only,
        } => bench::run(&data.folder(), &only, no_avx512)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn workspace() -> PathBuf {
    // `cargo run` sets the variable anew, so a checkout that has been moved is still found.
    let own =
        std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&own).join("..")
}

/// Cargo on this workspace, whatever the current folder.
fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Build scripts watch these, so those that describe the xtask would make dependencies rebuild.
    for (key, _) in std::env::vars_os().filter(|(key, _)| {
        key.to_str()
            .is_some_and(|key| key.starts_with("CARGO_PKG_") || key.starts_with("CARGO_MANIFEST_"))
    }) {
        command.env_remove(key);
    }
    command
        .args(arguments)
        .arg("--manifest-path")
        .arg(workspace().join("Cargo.toml"));
    command
}
