//! Taking the pinned files out of a download.
//!
//! Archives differ in their folders and stray files, so files are found in them by hash, and are
//! written under the paths of the pins. No path from a zip archive is ever written to.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Component, Path, PathBuf};

use crate::network::MOST_BYTES;
use crate::pinned::sha256;
use crate::{Content, Failure};

/// No pinned file in an archive is nearly as large, so a larger entry is not unpacked.
const ENTRY_BYTES: u64 = 1 << 20;

pub(crate) fn unpack(download: File, content: Content<'_>, folder: &Path) -> Result<(), Failure> {
    let mut wanted: HashMap<&str, Vec<&str>> = HashMap::new();
    for (hash, path) in content.files() {
        wanted.entry(hash).or_default().push(path);
    }
    let mut keep_if_wanted = |bytes: &[u8]| {
        for path in wanted.remove(sha256(bytes).as_str()).unwrap_or_default() {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, bytes)?;
        }
        Ok(())
    };
    match content {
        Content::Zip { .. } => for_each_entry(download, &mut keep_if_wanted)?,
        Content::File { .. } => keep_if_wanted(&bytes_of(download)?)?,
        Content::Tarball { sha256 } => untar(&bytes_of(download)?, sha256, folder)?,
    }
    match wanted.values().flatten().min() {
        Some(&example) => Err(Failure::WrongBytes {
            count: wanted.values().flatten().count(),
            example: example.into(),
        }),
        None => Ok(()),
    }
}

fn for_each_entry(
    archive: File,
    mut visit: impl FnMut(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let damaged = |cause: zip::result::ZipError| Failure::Archive(cause.to_string());
    let mut archive = zip::ZipArchive::new(BufReader::new(archive)).map_err(damaged)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        if entry.enclosed_name().is_none() {
            return Err(Failure::Archive(
                "it has a path that leaves its folder".into(),
            ));
        }
        if entry.is_file() && entry.size() <= ENTRY_BYTES {
            let mut bytes = Vec::new();
            entry
                .take(ENTRY_BYTES)
                .read_to_end(&mut bytes)
                .map_err(|cause| damaged(cause.into()))?;
            visit(&bytes)?;
        }
    }
    Ok(())
}

fn bytes_of(download: File) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    download.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The archive is verified first, so its paths are the ones that its makers published.
fn untar(archive: &[u8], expected: &str, folder: &Path) -> Result<(), Failure> {
    if sha256(archive) != expected {
        return Err(Failure::OtherArchive);
    }
    for entry in tar::Archive::new(flate2::bufread::GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        let below_top: PathBuf = entry
            .path()?
            .components()
            .filter(|part| matches!(part, Component::Normal(_)))
            .skip(1)
            .collect();
        if entry.header().entry_type().is_file() && below_top.file_name().is_some() {
            let path = folder.join(below_top);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            std::io::copy(&mut entry, &mut File::create(path)?)?;
        }
    }
    Ok(())
}
