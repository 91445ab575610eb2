//! The `halfface` command: arguments, printing and exit codes.

mod args;
mod commands;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match commands::run(args::Cli::parse()) {
        Ok(code) => code,
        Err(error) => {
            terminal::note(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}
