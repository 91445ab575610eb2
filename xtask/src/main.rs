//! Tasks around the product: launching its downloads, the reproduction and the benchmarks.

mod bench;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::{Args, Parser};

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
        /// The arguments of `halfface fetch`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        rest: Vec<String>,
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
    let succeeded = match task {
        Task::Reproduce {
            offline,
            data,
            out,
            rest,
        } => {
            let folder = data.folder();
            // `reproduce` goes on without what could not be fetched, and says so.
            if !offline && !is_offline() {
                succeeds(halfface(&["fetch", "--missing", "--data"]).arg(&folder))?;
            }
            let mut command = halfface(&["reproduce", "--data"]);
            command
                .arg(folder)
                .args(out.iter().flat_map(|out| [Path::new("--out"), out]));
            succeeds(command.args(rest))?
        }
        Task::Fetch { rest } => succeeds(halfface(&["fetch"]).args(rest))?,
        Task::Bench {
            data,
            no_avx512,
            only,
        } => bench::run(&data.folder(), &only, no_avx512).map(|()| true)?,
    };
    Ok(ExitCode::from(if succeeded { 0 } else { 2 }))
}

fn is_offline() -> bool {
    std::env::var_os("HALFFACE_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0")
}

fn succeeds(command: &mut Command) -> Result<bool> {
    Ok(command.status().context("cannot start cargo")?.success())
}

/// The release binary, which is built first if need be. Nothing here needs the networks' runtime.
fn halfface(arguments: &[&str]) -> Command {
    let mut command = cargo(&["run", "--release", "--locked", "--package", "halfface"]);
    command
        .args(["--no-default-features", "--"])
        .args(arguments);
    command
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
