//! The `halfface` command: arguments, printing and exit codes.

mod args;
mod catalogue;
mod commands;
mod terminal;

use std::ffi::OsString;
use std::sync::Mutex;

use clap::Parser;

pub use self::commands::{Trained, Trainer, fetch_networks_if_missing};

/// What the last panic said.
static PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs the command as the whole of a process, and gives its exit status. The first argument is its name.
pub fn main(arguments: Vec<OsString>) -> u8 {
    // A decoder's panic becomes its file's error, so only one that gets this far is shown.
    std::panic::set_hook(Box::new(|panic| {
        _ = PANIC.lock().map(|mut said| *said = panic.to_string())
    }));
    let problem = match std::panic::catch_unwind(|| commands::run(args::Cli::parse_from(arguments)))
    {
        Ok(Ok(code)) => return code,
        Ok(Err(error)) => with_flags(error.to_string()),
        Err(_) => {
            let said = PANIC
                .lock()
                .map(|said| said.replace('\n', " "))
                .unwrap_or_default();
            format!("this is a fault in halfface, which {said}")
        }
    };
    terminal::note(&format!("error: {problem}"));
    2
}

/// A library's message, with the options of the data called by their flags.
fn with_flags(mut message: String) -> String {
    for option in ["labels", "pattern", "probe", "range", "shape", "split"] {
        let flag = format!("--{option}");
        message = message.replace(&format!("the option `{option}` ="), &flag);
        message = message.replace(&format!("the option `{option}`"), &flag);
    }
    message
}
