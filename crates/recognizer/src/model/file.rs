//! Keeping a model on disk: private to its owner, replaced atomically, and locked during a change.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Model, format};
use crate::Error;

impl Model {
    /// The version of the file format that is written.
    pub const FORMAT: u64 = 2;

    /// Reads a model, checking every byte.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::io(path))?;
        let length = file.metadata().map_err(Error::io(path))?.len();
        format::read(path, io::BufReader::with_capacity(1 << 16, file), length)
    }

    /// Whether a file starts as a model does.
    pub fn is_model(path: &Path) -> bool {
        let mut start = [0; 8 + format::SIGNATURE.len()];
        path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .is_ok()
            && start.ends_with(format::SIGNATURE)
    }

    /// The error that [`Model::save`] would give for this path, found before there is a model.
    pub fn check_target(path: &Path, replace: bool) -> Result<(), Error> {
        refuse_existing(path, replace)?;
        let lock = Lock::on(path)?;
        lock.draft(|_| Ok(()))
            .and_then(std::fs::remove_file)
            .map_err(Error::io(path))
    }

    /// Writes the model. A file that is already there is an error, unless it is a model and `replace`.
    pub fn save(&self, path: &Path, replace: bool) -> Result<(), Error> {
        let bytes = format::write(self)?;
        let lock = Lock::on(path)?;
        refuse_existing(path, replace)?;
        lock.replace(|file| file.write_all(&bytes))
            .map_err(Error::io(path))
    }

    /// Loads a model, changes it and writes it back. Other changes to the file wait meanwhile.
    /// After any error the file is as it was.
    pub fn update<T>(
        path: &Path,
        change: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        path.metadata().map_err(Error::io(path))?;
        let lock = Lock::on(path)?;
        let mut model = Self::load(path)?;
        let result = change(&mut model)?;
        let bytes = format::write(&model)?;
        lock.replace(|file| file.write_all(&bytes))
            .map_err(Error::io(path))?;
        Ok(result)
    }
}

fn refuse_existing(path: &Path, replace: bool) -> Result<(), Error> {
    // An empty file holds nothing to lose, and is what `mktemp` makes.
    let is_empty = path
        .metadata()
        .is_ok_and(|found| found.is_file() && found.len() == 0);
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(_) if !is_empty && !Model::is_model(path) => Err(Error::NotAModel(path.into())),
        Ok(_) if replace => Ok(()),
        Ok(_) => Err(Error::Exists(path.into())),
    }
}

/// The sole right to change a model. The model's own file cannot carry the lock, because each
/// change replaces it; an empty file beside it does.
struct Lock {
    /// With links resolved, so that all names of one model share the lock.
    target: PathBuf,
    _held: File,
}

/// `.NAME.ENDING` beside `target`.
fn companion(target: &Path, ending: &str) -> PathBuf {
    let name: OsString = [
        ".".as_ref(),
        target.file_name().unwrap_or_default(),
        ending.as_ref(),
    ]
    .into_iter()
    .collect();
    target.with_file_name(name)
}

fn private() -> std::fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Gives `draft` the owner, group and mode of the file that it is to replace, if there is one.
fn inherit_access(draft: &File, old: &Path) -> io::Result<()> {
    // An empty file was never a model, so its mode says nothing about who may see one.
    let Some(old) = old.metadata().ok().filter(|old| old.len() > 0) else {
        return Ok(());
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away, but any member can give it its group.
        let given = fchown(draft, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(draft, None, Some(old.gid())));
        // The group's rights must not pass to another group.
        if given.is_err() && old.mode() & 0o070 != 0 && draft.metadata()?.gid() != old.gid() {
            return given;
        }
    }
    // Some file systems have no modes to set, and then the two are alike already.
    if draft.metadata()?.permissions() == old.permissions() {
        Ok(())
    } else {
        draft.set_permissions(old.permissions())
    }
}

impl Lock {
    fn on(path: &Path) -> Result<Self, Error> {
        let lock = || {
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            if target.exists() && !target.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            // Whoever shares the model must be able to lock it, and reading the empty file is enough.
            let file = companion(&target, ".lock");
            let held = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(&file);
            let held = held.or_else(|refusal| File::open(&file).map_err(|_| refusal))?;
            // Some network file systems have no locks. The change is still atomic there.
            _ = held.lock();
            Ok(Self {
                target,
                _held: held,
            })
        };
        lock().map_err(Error::io(path))
    }

    /// The draft has a fixed name, so that one left by a killed process does not outlive the next change.
    fn draft(&self, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<PathBuf> {
        let draft = companion(&self.target, ".draft");
        _ = std::fs::remove_file(&draft);
        let written = private()
            .create_new(true)
            .open(&draft)
            .and_then(|mut file| write(&mut file));
        written
            .inspect_err(|_| _ = std::fs::remove_file(&draft))
            .map(|()| draft)
    }

    fn replace(&self, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let draft = self.draft(|file| {
            write(file)
                .and_then(|()| inherit_access(file, &self.target))
                .and_then(|()| file.sync_all())
        })?;
        std::fs::rename(&draft, &self.target).inspect_err(|_| _ = std::fs::remove_file(&draft))?;
        // The new name lasts through a power cut once its folder is synced, where the system allows that.
        _ = self
            .target
            .parent()
            .map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_at_any_offset_leaves_the_old_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (path, new) = (folder.path().join("model"), [7u8; 200]);
        std::fs::write(&path, "old").unwrap();
        let lock = Lock::on(&path).unwrap();
        for offset in 0..=new.len() {
            let failed = lock.replace(|file| {
                file.write_all(&new[..offset])
                    .and(Err(io::ErrorKind::StorageFull.into()))
            });
            assert!(failed.is_err());
            assert_eq!(std::fs::read(&path).unwrap(), b"old");
            assert!(!companion(&path, ".draft").exists());
        }
        lock.replace(|file| file.write_all(&new)).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), new);
    }
}
