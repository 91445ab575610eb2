//! Having the networks at hand when a command needs them.

use std::path::Path;

use anyhow::{Result, ensure};
use experiment::Grid;
use pipeline::facedata::Kind;
use pipeline::{Networks, data_folder, neural};

use super::fetch::{fetch, is_offline};
use crate::catalogue::NETWORKS;

/// Those in the data folder, or with the embedder in another file.
pub fn at_hand(embedder: Option<&Path>) -> Networks {
    match embedder {
        Some(file) => Networks::default().with_embedder(file),
        None => Networks::default(),
    }
}

/// Fetches the networks if their folder holds nothing. Offline, that is left to whatever opens them.
pub fn fetch_if_missing() -> Result<()> {
    ensure!(neural::HAS_RUNTIME, neural::Error::NoRuntime);
    if is_offline() || NETWORKS.pinned.is_in(&data_folder()) {
        return Ok(());
    }
    fetch(&NETWORKS, &data_folder(), None)
}

/// As [`at_hand`], after fetching them if one of the grid's recipes needs them.
pub fn for_grid(grid: &Grid, kind: Kind, embedder: Option<&Path>) -> Result<Networks> {
    if grid.uses_networks(kind)? {
        fetch_if_missing()?;
    }
    Ok(at_hand(embedder))
}

/// The grid of the flags. Another embedder is no use to a recipe that does not embed, so unless the
/// flags name a recipe or features, it stands for `--recipe photo`.
pub fn grid_with(grid: &Grid, embedder: Option<&Path>) -> Result<Grid> {
    let mut grid = grid.clone();
    if embedder.is_some() && !grid.has("recipe") && !grid.has("features") {
        grid.set("recipe", ["photo"])?;
    }
    Ok(grid)
}
