//! A job's images, decoded and prepared in each of the ways that its recipes ask for.

use std::collections::BTreeSet;

use facedata::{Dataset, Signature};
use pipeline::Preparation;
use pipeline::stages::{Reader, Table};

use crate::{Error, Progress};

pub(crate) struct Tables {
    preparations: Vec<Preparation>,
    tables: Vec<Table>,
    pub reader: Reader,
    /// A hash of each decoded image.
    pub fingerprints: Vec<u64>,
    /// A number for each image that its copies and near copies share.
    pub originals: Vec<u64>,
}

impl Tables {
    pub(crate) fn read(
        dataset: &Dataset,
        preparations: Vec<Preparation>,
        reader: Reader,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (tables, signatures) =
            Table::prepare(dataset, &preparations, &reader, &|| progress.tick())?;
        Ok(Self {
            preparations,
            tables,
            reader,
            fingerprints: signatures.iter().map(Signature::fingerprint).collect(),
            originals: facedata::originals(&signatures),
        })
    }

    /// The samples in which a face was looked for in vain.
    pub(crate) fn faceless(&self) -> BTreeSet<usize> {
        self.tables
            .iter()
            .flat_map(Table::faceless)
            .copied()
            .collect()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Preparation, &Table)> {
        self.preparations.iter().zip(&self.tables)
    }

    /// The table of one of the preparations that were read.
    pub(crate) fn of(&self, preparation: &Preparation) -> &Table {
        let place = self
            .preparations
            .iter()
            .position(|other| other == preparation);
        &self.tables[place.unwrap_or(0)]
    }
}
