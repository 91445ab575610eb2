//! Running the real binary in a scratch folder.

#![allow(dead_code, reason = "each test target uses a part of this")]

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use recognizer::facedata::Synthetic;

pub const FACES: Synthetic = Synthetic {
    people: 8,
    shots: 6,
    width: 64,
    height: 80,
    seed: 0,
};

pub type Row = HashMap<String, String>;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn fails_with(self, parts: &[&str]) -> Self {
        assert!(
            self.code == Some(2) && parts.iter().all(|part| self.stderr.contains(part)),
            "{:?}: {}",
            self.code,
            self.stderr
        );
        self
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With synthetic photographs in `faces/p1/1.png` and so on.
    pub fn with_faces(faces: Synthetic) -> Self {
        let scratch = Self::new();
        for (person, shot) in
            (0..faces.people).flat_map(|person| (0..faces.shots).map(move |shot| (person, shot)))
        {
            faces
                .photograph(person, shot)
                .0
                .save(scratch.made(&format!("faces/p{}/{}.png", person + 1, shot + 1)))
                .unwrap();
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A path whose folder exists.
    pub fn made(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.path(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.made(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("HALFFACE_DATA", "data")
            .env("HALFFACE_OFFLINE", "1");
        command
    }

    /// The binary, with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_halfface"));
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn csv(&self, line: &str) -> Vec<Row> {
        rows(&self.run(&format!("{line} --format csv")).ok().stdout)
    }

    /// What an `evaluate` command gave each probe.
    #[track_caller]
    pub fn predictions(&self, line: &str) -> Vec<Row> {
        self.run(&format!("{line} --no-faces --out predicted")).ok();
        rows(&self.read("predicted/predictions.csv"))
    }

    /// A shell script that has the binary on its path, and stops at the first failure.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let folder = Path::new(env!("CARGO_BIN_EXE_halfface")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        Ran::of(self.isolated("sh").env("PATH", path).args(["-ec", script]))
    }
}

/// The papers' tables and the study's, for a snapshot. ICA's optimum depends on the processor's
/// rounding, so what sees its rotation is left out: InfoMax, L1 after FastICA, and the verdicts
/// that count those.
pub fn stable_tables(printed: &str) -> String {
    let mut kept = String::new();
    for table in printed
        .split("\n\n")
        .filter(|table| !table.starts_with("The papers' claims"))
    {
        let mut lines = table.lines().filter(|line| !line.starts_with("|--"));
        let title = lines.next().unwrap_or_default();
        kept += &format!("\n{title}\n");
        for line in lines {
            let mut cells: Vec<&str> = line.trim_matches('|').split('|').map(str::trim).collect();
            match cells[..] {
                ["ica2", ..] => continue,
                [_, _, _, _, _, _, ..] if title.starts_with("Paper 1") => cells[5] = "-",
                [_, "ica1" | "ica2", ..] => cells[2] = "-",
                [_, "pca1, ica1" | "pca2, ica2", ..] => cells[3] = "-",
                _ => {}
            }
            kept += &(cells.join(" | ") + "\n");
        }
    }
    kept
}
