//! Running the real binary in a scratch folder.

#![allow(dead_code, reason = "each test target uses a part of this")]

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use indexmap::IndexMap;
use itertools::Itertools;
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

    /// Runs the `sh` blocks of a page of the manual, other than those that call Cargo.
    #[cfg(unix)]
    pub fn follow(&self, page: &str) {
        let text = fs::read_to_string(repository().join(page)).unwrap();
        let blocks: Vec<&str> = text
            .split("```sh\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next())
            .collect();
        let blocks: Vec<&str> = blocks
            .into_iter()
            .filter(|block| !block.contains("cargo "))
            .collect();
        assert!(!blocks.is_empty(), "{page}");
        self.shell(&blocks.concat()).ok();
    }

    /// A shell script that has the binary on its path, and stops at the first failure.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let folder = Path::new(env!("CARGO_BIN_EXE_halfface")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        Ran::of(self.isolated("sh").env("PATH", path).args(["-ec", script]))
    }
}

/// The right answers in a reproduction's results, with a line for each method on each probe set.
pub struct Counts {
    /// For a snapshot.
    pub exact: String,
    /// The rank-1 in percent of what sees ICA's rotation: InfoMax, and L1 after FastICA. That
    /// optimum depends on the processor's rounding.
    pub of_ica: Vec<f64>,
}

impl Counts {
    pub fn of(scratch: &Scratch) -> Self {
        let mut lines: IndexMap<String, IndexMap<String, [usize; 2]>> = IndexMap::new();
        let mut of_ica: IndexMap<String, [usize; 2]> = IndexMap::new();
        for file in ["results", "study"] {
            for cell in rows(&scratch.read(&format!("halfface-results/{file}.csv"))) {
                let joined = |columns: &[&str]| {
                    columns
                        .iter()
                        .map(|column| &cell[*column])
                        .filter(|value| !["", "0", "false"].contains(&value.as_str()))
                        .join(" ")
                };
                let line = joined(&["experiment", "dataset", "protocol", "probe_set", "method"]);
                let variant = joined(&["face", "weight", "metric", "shift", "mirror"]);
                let sees_rotation = cell["ica"] == "infomax"
                    || (cell["ica"] == "fastica" && cell["metric"] == "l1");
                let sums = if sees_rotation {
                    of_ica.entry(line + &variant).or_default()
                } else {
                    lines.entry(line).or_default().entry(variant).or_default()
                };
                sums[0] += cell["correct"].parse::<usize>().unwrap();
                sums[1] += cell["total"].parse::<usize>().unwrap();
            }
        }
        let mut exact = String::new();
        for (line, variants) in lines {
            let counts = variants
                .iter()
                .map(|(variant, [correct, _])| format!("{variant} {correct}"));
            exact += &format!("{line}, of {}: {}\n", variants[0][1], counts.format("; "));
        }
        let percent = |[correct, total]: [usize; 2]| 100.0 * correct as f64 / total as f64;
        Self {
            exact,
            of_ica: of_ica.into_values().map(percent).collect(),
        }
    }

    /// Each of ICA's rates is within `each` points of the expected one, and their mean within `mean`.
    #[track_caller]
    pub fn assert_ica_near(&self, expected: &[f64], each: f64, mean: f64) {
        let gaps = self
            .of_ica
            .iter()
            .zip(expected)
            .map(|(found, expected)| found - expected)
            .collect_vec();
        let is_near = gaps.iter().all(|gap| gap.abs() <= each)
            && (gaps.iter().sum::<f64>() / gaps.len() as f64).abs() <= mean;
        assert!(
            is_near && self.of_ica.len() == expected.len(),
            "{:.1?}",
            self.of_ica
        );
    }
}

/// One column of one of a reproduction's summary tables.
pub fn summary_column(scratch: &Scratch, table: &str, column: &str) -> Vec<String> {
    let text = scratch.read(&format!("halfface-results/tables/summary/{table}.csv"));
    rows(&text).iter().map(|row| row[column].clone()).collect()
}
