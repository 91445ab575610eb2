//! Progress, on standard error.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use experiment::{Progress, visible};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::note;

/// Away from a terminal, a stage that lasts says how far it is after each such time.
const QUIET_TIME: Duration = Duration::from_secs(2);

/// A bar on a terminal. Elsewhere an occasional line, and one for each job if `verbose`.
pub struct Bar {
    bar: ProgressBar,
    verbose: bool,
    said: Mutex<Said>,
}

/// What a bar that is not drawn has written.
struct Said {
    job: String,
    when: Instant,
    lines: u32,
}

impl Bar {
    pub fn new(verbose: bool) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:24}] {pos}/{len}, {eta} left");
        let bar = ProgressBar::no_length().with_style(
            style
                .unwrap_or_else(|_| ProgressStyle::default_bar())
                .progress_chars("=> "),
        );
        Self {
            bar,
            verbose,
            said: Mutex::new(Said {
                job: String::new(),
                when: Instant::now(),
                lines: 0,
            }),
        }
    }

    fn said(&self) -> Option<MutexGuard<'_, Said>> {
        self.said.lock().ok().filter(|_| self.bar.is_hidden())
    }
}

impl Progress for Bar {
    fn start(&self, what: &str, steps: usize) {
        let job = what.split(": ").next().unwrap_or(what);
        if let Some(mut said) = self.said().filter(|said| self.verbose && said.job != job) {
            note(&format!("running {job}"));
            (said.job, said.when) = (job.into(), Instant::now());
        }
        self.bar.set_message(visible(what));
        self.bar.set_length(steps as u64);
        self.bar.reset();
    }

    fn tick(&self) {
        self.bar.inc(1);
        // The lines come ever more rarely, so that a long job does not fill a log.
        if let Some(mut said) = self
            .said()
            .filter(|said| said.when.elapsed() > QUIET_TIME * (1 + said.lines))
        {
            note(&format!(
                "{}: {} of {}, about {} left",
                self.bar.message(),
                self.bar.position(),
                self.bar.length().unwrap_or(0),
                HumanDuration(self.bar.eta())
            ));
            (said.when, said.lines) = (Instant::now(), said.lines + 1);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
