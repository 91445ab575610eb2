//! The `halfface` command: arguments, printing and exit codes.

mod args;
mod catalogue;
mod commands;
mod terminal;

use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;

/// What the last panic said.
static PANIC: Mutex<String> = Mutex::new(String::new());

fn main() -> ExitCode {
    // A decoder's panic becomes its file's error, so only one that gets this far is shown.
    std::panic::set_hook(Box::new(|panic| {
        _ = PANIC.lock().map(|mut said| *said = panic.to_string())
    }));
    let problem = match std::panic::catch_unwind(|| commands::run(args::Cli::parse())) {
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
    ExitCode::from(2)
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
