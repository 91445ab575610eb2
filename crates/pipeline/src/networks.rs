//! Where the two networks are. Each is opened when it is first needed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use neural::{Detector, Embedder};

use crate::Error;

/// The folder of databases and networks: `HALFFACE_DATA`, or `halfface` in the user's cache folder.
pub fn data_folder() -> PathBuf {
    let named = std::env::var_os("HALFFACE_DATA").filter(|folder| !folder.is_empty());
    named.map_or_else(
        || dirs::cache_dir().unwrap_or_default().join("halfface"),
        PathBuf::from,
    )
}

/// A face detector and a face embedder. Clones share what has been opened.
#[derive(Clone, Debug)]
pub struct Networks {
    folder: PathBuf,
    other_embedder: Option<PathBuf>,
    detector: Arc<OnceLock<Detector>>,
    embedder: Arc<OnceLock<Embedder>>,
}

impl Default for Networks {
    /// Those under the [`data_folder`].
    fn default() -> Self {
        Self::under(&data_folder())
    }
}

impl Networks {
    /// The name of YuNet's file.
    pub const DETECTOR: &str = "face_detection_yunet_2023mar.onnx";
    /// The name of SFace's file.
    pub const EMBEDDER: &str = "face_recognition_sface_2021dec_int8bq.onnx";
    /// The SHA-256 of that file.
    pub const EMBEDDER_SHA256: &str =
        "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee";

    /// Those in the sub-folder `networks` of `data`.
    pub fn under(data: &Path) -> Self {
        Self {
            folder: data.join("networks"),
            other_embedder: None,
            detector: Arc::default(),
            embedder: Arc::default(),
        }
    }

    /// The same detector, and the embedder in this ONNX file.
    pub fn with_embedder(self, file: impl Into<PathBuf>) -> Self {
        Self {
            other_embedder: Some(file.into()),
            embedder: Arc::default(),
            ..self
        }
    }

    /// The file that [`Networks::with_embedder`] was given.
    pub fn other_embedder(&self) -> Option<&Path> {
        self.other_embedder.as_deref()
    }

    /// Whether the detector's file is there, and this build can run it.
    pub fn has_detector(&self) -> bool {
        neural::HAS_RUNTIME && self.folder.join(Self::DETECTOR).exists()
    }

    /// The same for both networks.
    pub fn are_at_hand(&self) -> bool {
        self.has_detector()
            && (self.other_embedder.is_some() || self.folder.join(Self::EMBEDDER).exists())
    }

    /// The detector.
    pub fn detector(&self) -> Result<&Detector, Error> {
        opened(&self.detector, || {
            Ok(Detector::open(self.file(Self::DETECTOR)?)?)
        })
    }

    /// The embedder.
    pub fn embedder(&self) -> Result<&Embedder, Error> {
        opened(&self.embedder, || match &self.other_embedder {
            Some(file) => Ok(Embedder::open(file)?),
            None => Ok(Embedder::open(self.file(Self::EMBEDDER)?)?),
        })
    }

    fn file(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.folder.join(name);
        if !neural::HAS_RUNTIME {
            Err(neural::Error::NoRuntime.into())
        } else if path.exists() {
            Ok(path)
        } else {
            Err(Error::NoNetwork(path))
        }
    }
}

fn opened<T>(cell: &OnceLock<T>, open: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    if let Some(network) = cell.get() {
        return Ok(network);
    }
    let network = open()?;
    Ok(cell.get_or_init(|| network))
}
