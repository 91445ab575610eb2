//! Gives arbitrary bytes to the reader that `FUZZ_TARGET` names, in a folder that `run` has prepared.
//! Any error is fine, and any panic is a fault.

#![no_main]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use experiment::facedata::{self, Dataset, Design, Options, Picture, Protocol};
use experiment::{Grid, Plan, Results};

static FACES: LazyLock<Dataset> =
    LazyLock::new(|| facedata::open("faces", &Options::default()).expect("`run` makes the faces"));
static SCRATCH: LazyLock<tempfile::TempDir> =
    LazyLock::new(|| tempfile::tempdir_in(".").expect("the folder can be written"));

fn read(target: &str, bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let file = |name: &str| {
        let path = SCRATCH.path().join(name);
        std::fs::write(&path, bytes).map(|()| path)
    };
    let open = |path: &Path, options: Options| facedata::open(path, &options).map(drop);
    let split = |path: PathBuf| {
        Design::new(Protocol::Saved(path))
            .splits(&FACES, None)
            .map(drop)
    };
    match target {
        "image" => drop(Picture::open(&file("image")?)?),
        "list" => open(&file("list.csv")?, Options::default())?,
        "matrix" => open(
            &file("matrix.npy")?,
            Options {
                labels: Some("labels.txt".into()),
                ..Options::default()
            },
        )?,
        "eyes" => open(
            "faces".as_ref(),
            Options {
                eyes: Some(file("eyes.csv")?),
                ..Options::default()
            },
        )?,
        "pattern" => open(
            "faces".as_ref(),
            Options {
                pattern: Some(str::from_utf8(bytes)?.into()),
                ..Options::default()
            },
        )?,
        "pairs" => drop(FACES.pairs(&file("pairs.txt")?)?),
        "paths" => drop(FACES.features_from("features.npy".as_ref(), &file("paths.txt")?)?),
        "splits-json" => split(file("splits.json")?)?,
        "splits-csv" => split(file("splits.csv")?)?,
        "scores" => {
            let scores = file("scores.csv")?;
            for sources in [vec![scores.clone()], vec!["out".into(), scores]] {
                _ = experiment::compare(&sources, &Grid::default())
                    .map(|results| report::Report::of(&results, true));
            }
        }
        "results" => drop(report::Report::of(
            &Results::load(&file("results.json")?)?,
            true,
        )),
        "plan" => drop(Plan::open(&file("plan.toml")?)?),
        "model" => drop(recognizer::Model::load(&file("model")?)?),
        _ => panic!("there is no target `{target}`"),
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = read(&std::env::var("FUZZ_TARGET").unwrap_or_default(), bytes);
});
