//! What stands in for the runtime in a build without it. No network can be opened.

use crate::Error;
use crate::file::NetworkFile;

#[derive(Debug)]
pub(crate) enum Network {}

impl Network {
    pub(crate) fn load(_: NetworkFile, _: &[u8], _: Option<u32>) -> Result<Self, Error> {
        Err(Error::NoRuntime)
    }

    pub(crate) fn file(&self) -> &NetworkFile {
        match *self {}
    }

    pub(crate) fn scales_its_input(&self) -> bool {
        match *self {}
    }

    pub(crate) fn run(
        &self,
        _: (u32, u32),
        _: Vec<f32>,
        _: &[String],
    ) -> Result<Vec<Vec<f32>>, Error> {
        match *self {}
    }
}
