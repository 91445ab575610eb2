//! Building halfface and its peers for the benchmarks, which `xtask/bench` then runs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cargo, workspace};

fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    ensure!(
        command
            .status()
            .with_context(|| format!("cannot start {program}"))?
            .success(),
        "{program} failed"
    );
    Ok(())
}

pub fn run(data: &Path, only: &[String], no_avx512: bool) -> Result<()> {
    for name in ["orl", "yaleb"] {
        ensure!(
            data.join(name).is_dir(),
            "the benchmarks need {name}; run `cargo xtask fetch {name}`"
        );
    }
    succeed(&mut cargo(&[
        "build",
        "--release",
        "--locked",
        "--package",
        "halfface",
        "--package",
        "halfface-recognizer",
        "--bins",
        "--example",
        "time_library",
    ]))?;

    let target = std::env::var_os("CARGO_TARGET_DIR")
        .map_or_else(|| workspace().join("target"), PathBuf::from);
    let (scripts, scratch) = (workspace().join("xtask/bench"), target.join("bench"));
    let python = scratch.join("venv/bin/python");
    if !python.exists() {
        succeed(
            Command::new("python3")
                .args(["-m", "venv"])
                .arg(scratch.join("venv")),
        )?;
    }
    // The list is complete, and PyKale would otherwise bring in PyTorch.
    succeed(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "--no-deps", "-r"])
            .arg(scripts.join("requirements.txt")),
    )?;
    succeed(
        Command::new(&python)
            .args([
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-deps",
                "--force-reinstall",
            ])
            .arg(workspace().join("crates/python")),
    )?;
    let mut bench = Command::new(&python);
    if no_avx512 {
        let library = std::path::absolute(scratch.join("hide_avx512.so"))?;
        let flags = ["-O2", "-shared", "-fPIC", "-o"];
        succeed(
            Command::new("cc")
                .args(flags)
                .arg(&library)
                .arg(scripts.join("hide_avx512.c")),
        )?;
        bench.env("LD_PRELOAD", library);
    }
    bench
        .arg(scripts.join("main.py"))
        .arg(target.join("release"));
    succeed(bench.arg(data).arg(scratch).args(only))
}
