//! An output folder, in which only halfface's own files are ever replaced.
//!
//! A manifest there lists the hash of each file that was written. New files are first written to
//! a draft folder and then renamed into place, `results.json` last, so a folder that has it is whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use facedata::OUTPUT_MARKER as MANIFEST;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

const DRAFT: &str = ".halfface-draft";
const LOCK: &str = ".halfface-lock";
/// The files that make a folder look finished. They go first and come last.
const FINAL: [&str; 4] = ["list.csv", "report.html", "results.csv", "results.json"];

/// The sub-folders of a report.
pub(crate) const REPORT_FOLDERS: [&str; 4] = ["tables", "figures", "scores", "features"];

/// Whether a file belongs to a report, and not to prepared faces. Both may share a folder.
pub(crate) fn is_report_file(name: &str) -> bool {
    match name.split_once('/') {
        Some((folder, _)) => REPORT_FOLDERS.contains(&folder),
        None => name != "list.csv" && !name.ends_with(".png"),
    }
}

/// The hashes that each file may have. During a change it has the old and the new.
type Manifest = BTreeMap<String, Vec<u64>>;

/// A set of files on their way into a folder.
pub struct Output {
    folder: PathBuf,
    manifest: Manifest,
    drafts: Vec<(String, u64)>,
    _lock: File,
}

impl Output {
    /// Claims a folder, making it if need be. Do this before long work: it fails at once if the
    /// folder cannot be written, or has somebody else's file under one of the main names.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let claim = || {
            fs::create_dir_all(folder)?;
            let lock =
                File::options().write(true).create(true).truncate(false).open(folder.join(LOCK))?;
            lock.lock()?;
            _ = fs::remove_dir_all(folder.join(DRAFT));
            fs::create_dir(folder.join(DRAFT)).map(|()| lock)
        };
        let lock = claim().map_err(Error::io(folder))?;
        let manifest = fs::read(folder.join(MANIFEST))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut manifest: Manifest = manifest.unwrap_or_default();
        manifest.retain(|name, _| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        });
        let output = Self { folder: folder.into(), manifest, drafts: Vec::new(), _lock: lock };
        FINAL[1..].iter().try_for_each(|name| output.check_ours(name))?;
        Ok(output)
    }

    /// Whether nothing is there, or a file just as halfface wrote it.
    fn check_ours(&self, name: &str) -> Result<(), Error> {
        let path = self.folder.join(name);
        let is_ours = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => true,
            Ok(found) if found.is_file() => self.manifest.get(name).is_some_and(|hashes| {
                fs::read(&path).is_ok_and(|bytes| hashes.contains(&xxh3_64(&bytes)))
            }),
            _ => false,
        };
        if is_ours { Ok(()) } else { Err(Error::Foreign(path)) }
    }

    fn draft(&self, index: usize) -> PathBuf {
        self.folder.join(DRAFT).join(index.to_string())
    }

    /// Drafts a file. `name` is relative to the folder.
    pub(crate) fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.check_ours(name)?;
        fs::write(self.draft(self.drafts.len()), bytes)
            .map_err(Error::io(&self.folder.join(name)))?;
        self.drafts.push((name.into(), xxh3_64(bytes)));
        Ok(())
    }

    /// Marks a sub-folder as output, so that its pictures are never read as somebody's faces.
    pub(crate) fn mark(&mut self, folder: &str) -> Result<(), Error> {
        self.add(&format!("{folder}/{MANIFEST}"), b"{}")
    }

    /// Treats a file that this run reads as the user's, even if halfface wrote it.
    pub fn spare(&mut self, input: &Path) {
        let within = |path: &Path| {
            Some(
                path.canonicalize()
                    .ok()?
                    .strip_prefix(self.folder.canonicalize().ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        if let Some(name) = Some(input).filter(|_| !self.manifest.is_empty()).and_then(within) {
            for name in [name.with_extension("labels.csv"), name] {
                self.manifest.remove(&name.to_string_lossy().replace('\\', "/"));
            }
        }
    }

    /// The folder.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Puts the drafts in place. Of what earlier runs left and nobody has changed, it removes the
    /// files that are `outdated`.
    pub(crate) fn finish(mut self, outdated: impl Fn(&str) -> bool) -> Result<(), Error> {
        let mut written: Manifest =
            self.drafts.iter().map(|(name, hash)| (name.clone(), vec![*hash])).collect();
        let mut stale: Vec<String> =
            self.manifest.keys().filter(|name| self.check_ours(name).is_ok()).cloned().collect();
        for name in stale
            .extract_if(.., |name| !outdated(name) && !written.contains_key(name))
            .collect::<Vec<_>>()
        {
            written.insert(name.clone(), self.manifest[&name].clone());
        }
        self.drafts
            .iter()
            .for_each(|(name, hash)| self.manifest.entry(name.clone()).or_default().push(*hash));
        self.write_manifest(&self.manifest)?;

        let finality = |name: &str| FINAL.iter().position(|last| *last == name);
        stale.sort_by_key(|name| std::cmp::Reverse(finality(name)));
        for path in stale.iter().map(|name| self.folder.join(name)) {
            _ = fs::remove_file(&path);
            path.ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.folder)
                .for_each(|emptied| _ = fs::remove_dir(emptied));
        }
        let mut order: Vec<usize> = (0..self.drafts.len()).collect();
        order.sort_by_key(|&at| finality(&self.drafts[at].0));
        for at in order {
            let path = self.folder.join(&self.drafts[at].0);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::rename(self.draft(at), &path))
                .map_err(Error::io(&path))?;
        }
        self.write_manifest(&written)
    }

    fn write_manifest(&self, manifest: &Manifest) -> Result<(), Error> {
        let (draft, path) = (self.folder.join(DRAFT).join(MANIFEST), self.folder.join(MANIFEST));
        let write = || {
            File::create(&draft)?.write_all(&serde_json::to_vec(manifest)?)?;
            fs::rename(&draft, &path)
        };
        write().map_err(Error::io(&path))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.folder.join(DRAFT));
    }
}
