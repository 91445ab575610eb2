//! An output folder, in which only halfface's own files are ever replaced.
//!
//! A manifest there lists the hash of each file that was written. New files are first written to
//! a draft folder and then renamed into place, `results.json` last, so a folder that has it is whole.

mod inputs;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use facedata::OUTPUT_MARKER as MANIFEST;
use xxhash_rust::xxh3::xxh3_64;

pub use self::inputs::{Contents, Input};
use crate::Error;

const DRAFT: &str = ".halfface-draft";
const LOCK: &str = ".halfface-lock";
/// The files that make a folder look finished. They go first and come last.
const FINAL: [&str; 4] = ["list.csv", "report.html", "results.csv", "results.json"];

/// The sub-folders of a report.
pub(crate) const REPORT_FOLDERS: [&str; 4] = ["tables", "figures", "scores", "features"];

/// Whether a file belongs to a report, and not to prepared faces. Both may share a folder.
pub fn is_report_file(name: &str) -> bool {
    match name.split_once('/') {
        Some((folder, _)) => REPORT_FOLDERS.contains(&folder),
        None => name != "list.csv" && !name.ends_with(".png"),
    }
}

/// The hashes that each file may have. During a change it has the old and the new.
type Manifest = BTreeMap<String, Vec<u64>>;

/// An empty one if the folder has none that can be read. Names that lead out of the folder are left out.
fn read_manifest(folder: &Path) -> Manifest {
    let stored = fs::read(folder.join(MANIFEST)).ok();
    let mut manifest: Manifest = stored
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    manifest.retain(|name, _| {
        Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
    });
    manifest
}

/// A set of files on their way into a folder.
pub struct Output {
    folder: PathBuf,
    manifest: Manifest,
    drafts: Vec<(String, u64)>,
    /// Whether only their owner may read them.
    is_private: bool,
    _lock: File,
}

impl Output {
    /// Claims a folder, making it if need be. Do this before long work: it fails at once if the
    /// folder cannot be written, has somebody else's file under one of the main names, or would
    /// change one of the `inputs`.
    pub fn open(folder: &Path, contents: Contents, inputs: &[Input]) -> Result<Self, Error> {
        inputs
            .iter()
            .try_for_each(|input| input.check_apart_from(folder, contents))?;
        let is_private = contents != Contents::Report;
        let claim = || {
            folder.parent().map_or(Ok(()), fs::create_dir_all)?;
            make_folder(folder, is_private)?;
            let lock = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(folder.join(LOCK))?;
            // Some network file systems have no locks. Each file is still replaced atomically there.
            _ = lock.lock();
            _ = fs::remove_dir_all(folder.join(DRAFT));
            fs::create_dir(folder.join(DRAFT)).map(|()| lock)
        };
        let lock = claim().map_err(Error::io(folder))?;
        let mut output = Self {
            folder: folder.into(),
            manifest: read_manifest(folder),
            drafts: Vec::new(),
            is_private,
            _lock: lock,
        };
        inputs
            .iter()
            .flat_map(Input::paths)
            .for_each(|path| output.spare(path));
        FINAL[1..]
            .iter()
            .try_for_each(|name| output.check_ours(name))?;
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
        if is_ours {
            Ok(())
        } else {
            Err(Error::Foreign(path))
        }
    }

    fn draft(&self, index: usize) -> PathBuf {
        self.folder.join(DRAFT).join(index.to_string())
    }

    /// Drafts a file. `name` is relative to the folder.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.check_ours(name)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if self.is_private { 0o600 } else { 0o666 },
        );
        options
            .write(true)
            .create_new(true)
            .open(self.draft(self.drafts.len()))
            .and_then(|mut file| file.write_all(bytes))
            .map_err(Error::io(&self.folder.join(name)))?;
        self.drafts.push((name.into(), xxh3_64(bytes)));
        Ok(())
    }

    /// Refuses a `folder` whose earlier output holds one of the files that are being read, since new
    /// output takes its place.
    pub fn refuse_to_replace(
        folder: &Path,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Result<(), Error> {
        let Ok(whole) = folder.canonicalize() else {
            return Ok(());
        };
        let manifest = read_manifest(folder);
        let is_output = |file: &Path| {
            let name = file
                .canonicalize()
                .ok()?
                .strip_prefix(&whole)
                .ok()?
                .to_string_lossy()
                .replace('\\', "/");
            Some(manifest.contains_key(&name))
        };
        match files.into_iter().find(|file| is_output(file) == Some(true)) {
            Some(file) => Err(Error::ReplacesInput {
                folder: folder.into(),
                file,
            }),
            None => Ok(()),
        }
    }

    /// Marks a sub-folder as output, so that its pictures are never read as somebody's faces.
    pub fn mark(&mut self, folder: &str) -> Result<(), Error> {
        self.add(&format!("{folder}/{MANIFEST}"), b"{}")
    }

    /// Treats a file that this run reads as the user's, even if halfface wrote it.
    pub(crate) fn spare(&mut self, input: &Path) {
        let within = |path: &Path| {
            Some(
                path.canonicalize()
                    .ok()?
                    .strip_prefix(self.folder.canonicalize().ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        if !self.manifest.is_empty()
            && let Some(name) = within(input)
        {
            for name in [name.with_extension("labels.csv"), name] {
                self.manifest
                    .remove(&name.to_string_lossy().replace('\\', "/"));
            }
        }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Puts the drafts in place. Of what earlier runs left and nobody has changed, it removes the
    /// files that are `outdated`.
    pub fn finish(mut self, outdated: impl Fn(&str) -> bool) -> Result<(), Error> {
        let mut written: Manifest = self
            .drafts
            .iter()
            .map(|(name, hash)| (name.clone(), vec![*hash]))
            .collect();
        let mut stale: Vec<String> = self
            .manifest
            .keys()
            .filter(|name| self.check_ours(name).is_ok())
            .cloned()
            .collect();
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
                .map_or(Ok(()), |folder| make_folder(folder, self.is_private))
                .and_then(|()| fs::rename(self.draft(at), &path))
                .map_err(Error::io(&path))?;
        }
        self.write_manifest(&written)
    }

    fn write_manifest(&self, manifest: &Manifest) -> Result<(), Error> {
        let (draft, path) = (
            self.folder.join(DRAFT).join(MANIFEST),
            self.folder.join(MANIFEST),
        );
        let write = || {
            File::create(&draft)?.write_all(&serde_json::to_vec(manifest)?)?;
            fs::rename(&draft, &path)
        };
        write().map_err(Error::io(&path))
    }
}

/// Makes a folder unless it is there already, in which case it keeps its mode.
fn make_folder(folder: &Path, is_private: bool) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    if is_private {
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    }
    builder.recursive(true).create(folder)
}

impl Drop for Output {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.folder.join(DRAFT));
    }
}
