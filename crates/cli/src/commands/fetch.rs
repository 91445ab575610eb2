//! The command that downloads.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use download::{Fetcher, Part, Pinned};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::Fetch;
use crate::catalogue::{CATALOGUE, Item};
use crate::terminal::note;

/// What is fetched if nothing is named.
const USUAL: [&str; 3] = ["yale", "orl", "yaleb"];

pub fn run(
    Fetch {
        mut names,
        databases,
        missing,
        from,
    }: Fetch,
) -> Result<()> {
    ensure!(
        from.is_none() || names.len() == 1,
        "--from is the address of one thing; name that, as in `halfface fetch orl --from att_faces.zip`"
    );
    if names.is_empty() {
        names = USUAL.map(String::from).into();
    }
    let data = databases.folder();
    let mut failed = Vec::new();
    for item in CATALOGUE
        .iter()
        .filter(|item| names.iter().any(|name| name == item.pinned.name))
    {
        let done = match item.pinned.is_in(&data) {
            true if missing => Ok(()),
            true => verify(&item.pinned, &data),
            false => fetch(item, &data, from.as_deref()),
        };
        if let Err(error) = done {
            note(&error.to_string());
            failed.push(item.pinned.name);
        }
    }
    ensure!(failed.is_empty(), "not fetched: {}", failed.join(", "));
    Ok(())
}

fn verify(pinned: &Pinned<'_>, data: &Path) -> Result<()> {
    pinned.verify(data)?;
    note(&format!(
        "{} is already in {}, and each file that has a published hash matches it.",
        pinned.name,
        data.display()
    ));
    Ok(())
}

pub fn is_offline() -> bool {
    std::env::var_os("HALFFACE_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0")
}

pub fn fetch(item: &Item, data: &Path, from: Option<&str>) -> Result<()> {
    let name = item.pinned.name;
    if is_offline() && from.is_none_or(Fetcher::is_url) {
        bail!("{name} is missing, and HALFFACE_OFFLINE forbids downloads");
    }
    let mut parts: Vec<Part<'_>> = item.pinned.parts.to_vec();
    if from.is_some() {
        ensure!(
            parts.len() == 1,
            "{name} comes as several files, so it takes no --from; put them in {} yourself",
            data.join(name).display()
        );
        parts[0].addresses = from.as_slice();
    }
    note(&format!(
        "Fetching {name} into {}. {}",
        data.display(),
        item.terms
    ));
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
        "[{bar:30}] {bytes} of {total_bytes}, {bytes_per_sec}",
    )?);
    let progress = |done, length: Option<u64>| {
        bar.set_length(length.unwrap_or(done));
        bar.set_position(done);
    };
    Ok(Fetcher::default().fetch(
        &Pinned {
            name,
            parts: &parts,
        },
        data,
        &progress,
    )?)
}
