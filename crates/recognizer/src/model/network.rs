//! Which embedder made a model's templates.

use std::path::PathBuf;

use pipeline::Networks;
use serde::{Deserialize, Serialize};

use super::Model;
use crate::{Center, Error};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct NetworkRecord {
    name: String,
    sha256: String,
    /// Where it was, unless that was the usual place.
    path: Option<String>,
}

impl NetworkRecord {
    pub(super) fn is_sface(&self) -> bool {
        self.sha256 == Networks::EMBEDDER_SHA256
    }

    pub(super) fn of(networks: &Networks) -> Result<Self, Error> {
        let embedder = networks.embedder()?;
        let path = networks
            .other_embedder()
            .filter(|_| embedder.sha256() != Networks::EMBEDDER_SHA256);
        let path = path
            .map(|path| std::path::absolute(path).map_err(Error::io(path)))
            .transpose()?;
        Ok(Self {
            name: embedder
                .path()
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string(),
            sha256: embedder.sha256().into(),
            path: path.map(|path| path.display().to_string()),
        })
    }
}

impl Model {
    /// Has the model use these networks, in place of those under the data folder. Unless they name
    /// another embedder, one that the model was trained with is looked for where it was then.
    pub fn use_networks(&mut self, networks: &Networks) {
        let recorded = self
            .network
            .as_ref()
            .and_then(|network| network.path.as_ref());
        self.reader.networks = match recorded {
            Some(path) if networks.other_embedder().is_none() => {
                networks.clone().with_embedder(path)
            }
            _ => networks.clone(),
        };
    }

    /// The name and the SHA-256 of the embedder that made the templates, if one did.
    pub fn network(&self) -> Option<(&str, &str)> {
        self.network
            .as_ref()
            .map(|network| (network.name.as_str(), network.sha256.as_str()))
    }

    /// Opens the networks that the model needs, and refuses an embedder that is not its own. Opening
    /// an image does this too, but a program with many images can hear of it once.
    pub fn open_networks(&self) -> Result<(), Error> {
        if self.recipe.preparation.center == Center::Face {
            self.reader.networks.detector()?;
        }
        let Some(network) = &self.network else {
            return Ok(());
        };
        let embedder = self.reader.networks.embedder()?;
        if embedder.sha256() == network.sha256 {
            return Ok(());
        }
        Err(Error::OtherNetwork {
            recorded: format!("{} (SHA-256 {})", network.name, network.sha256),
            given: PathBuf::from(embedder.path()),
        })
    }
}
