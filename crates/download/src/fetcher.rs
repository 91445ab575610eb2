//! Filling a folder from the first addresses that serve.

use std::fs::{self, File};
use std::io::Seek;
use std::path::Path;
use std::time::Duration;

use crate::unpack::unpack;
use crate::{Error, Failure, Part, Pinned, network};

/// Fetches pinned files. It follows `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`, and
/// trusts the system's certificates.
#[derive(Clone, Copy, Debug)]
pub struct Fetcher {
    /// How long a server may be silent.
    pub patience: Duration,
}

impl Default for Fetcher {
    fn default() -> Self {
        Self {
            patience: Duration::from_secs(20),
        }
    }
}

impl Fetcher {
    /// Makes the folder of `pinned` in `data`. It appears only once it is whole. `progress` hears
    /// the bytes of a download so far, and all of them if that is known.
    pub fn fetch(
        &self,
        pinned: &Pinned<'_>,
        data: &Path,
        progress: &dyn Fn(u64, Option<u64>),
    ) -> Result<(), Error> {
        fs::create_dir_all(data).map_err(Error::io(data))?;
        let staging = tempfile::Builder::new()
            .prefix(".fetching-")
            .tempdir_in(data)
            .map_err(Error::io(data))?;
        let draft = staging.path().join(pinned.name);
        for part in pinned.parts {
            self.fetch_part(part, data, &draft, progress)
                .map_err(|failures| Error::Unavailable {
                    name: pinned.name.into(),
                    failures,
                })?;
        }
        let folder = data.join(pinned.name);
        // This removes the folder only if it is empty.
        _ = fs::remove_dir(&folder);
        fs::rename(draft, &folder).map_err(Error::io(&folder))
    }

    /// The error has each address with its failure.
    fn fetch_part(
        &self,
        part: &Part<'_>,
        data: &Path,
        draft: &Path,
        progress: &dyn Fn(u64, Option<u64>),
    ) -> Result<(), Vec<(String, Failure)>> {
        let mut failures = Vec::new();
        for &address in part.addresses {
            match self
                .open(address, data, progress)
                .and_then(|file| unpack(file, part.content, draft))
            {
                Ok(()) => return Ok(()),
                Err(failure) => failures.push((address.into(), failure)),
            }
        }
        Err(failures)
    }

    /// A download goes to a file with no name, which vanishes however the process ends.
    fn open(
        &self,
        address: &str,
        data: &Path,
        progress: &dyn Fn(u64, Option<u64>),
    ) -> Result<File, Failure> {
        if !Self::is_url(address) {
            return Ok(File::open(address)?);
        }
        let mut file = tempfile::tempfile_in(data)?;
        network::download(address, &mut file, self.patience, progress)?;
        file.rewind()?;
        Ok(file)
    }

    /// Whether an address needs the network.
    pub fn is_url(address: &str) -> bool {
        address.contains("://")
    }
}
