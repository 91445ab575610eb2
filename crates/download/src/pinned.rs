//! Where files are to be had, and what they must be.

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::Error;

/// The files of one folder.
#[derive(Clone, Copy, Debug)]
pub struct Pinned<'a> {
    /// The folder's name.
    pub name: &'a str,
    /// The downloads that fill it.
    pub parts: &'a [Part<'a>],
}

/// One download.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// They are tried in turn. Each is a URL, or the path of a file that is at hand.
    pub addresses: &'a [&'a str],
    /// What it holds.
    pub content: Content<'a>,
}

/// What a download holds.
#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// A zip archive that has these files somewhere in it, among any others.
    Zip {
        /// A line for each file: its SHA-256, two spaces, and the path that it is given.
        checksums: &'a str,
    },
    /// One file.
    File {
        /// Its hash.
        sha256: &'a str,
        /// The name that it is given.
        name: &'a str,
    },
    /// A gzipped tar archive. All that is in its top folder is taken.
    Tarball {
        /// The hash of the whole archive.
        sha256: &'a str,
    },
}

impl<'a> Content<'a> {
    /// The hash and the path of each file that is pinned by itself.
    pub fn files(&self) -> Vec<(&'a str, &'a str)> {
        match *self {
            Self::File { sha256, name } => vec![(sha256, name)],
            Self::Tarball { .. } => Vec::new(),
            Self::Zip { checksums } => checksums
                .lines()
                .filter_map(|line| line.split_once("  "))
                .collect(),
        }
    }
}

impl Pinned<'_> {
    /// Whether its folder is in `data` and holds anything.
    pub fn is_in(&self, data: &Path) -> bool {
        data.join(self.name)
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_some())
    }

    /// Checks the copy in `data`, and never changes it. A tarball's files can be checked only as it arrives.
    pub fn verify(&self, data: &Path) -> Result<(), Error> {
        for (hash, name) in self.parts.iter().flat_map(|part| part.content.files()) {
            let path = data.join(self.name).join(name);
            if !std::fs::read(&path).is_ok_and(|bytes| sha256(&bytes) == hash) {
                return Err(Error::Differs(path));
            }
        }
        Ok(())
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
