//! What a job needs to know of photographs before it reads them all.

use facedata::{Database, Kind};
use pipeline::stages::{Framing, Reader};
use pipeline::{Center, Preparation};

use super::Job;
use crate::Error;
use crate::tables::Tables;

/// An image whose shorter side is less than this is too small to be a scene.
const LEAST_SCENE_SIDE: u32 = 150;

impl Job {
    pub(crate) fn reader(&self) -> Result<Reader, Error> {
        let uses_networks = self.preparations().iter().any(Preparation::uses_networks);
        let training = if uses_networks {
            self.first_training_images()?
        } else {
            Vec::new()
        };
        Ok(Reader::trained(
            &self.recipes,
            &self.networks,
            &self.dataset,
            &training,
        )?)
    }

    /// The images are prepared once for all splits, so the first split's training images speak for all.
    fn first_training_images(&self) -> Result<Vec<usize>, Error> {
        let splits = match self.designs.first() {
            Some(design) => design.splits(&self.dataset, None)?,
            None => self.pair_splits(),
        };
        Ok(splits
            .into_iter()
            .next()
            .map(|split| split.train)
            .unwrap_or_default())
    }

    /// Whole scenes would be told apart by their backgrounds, and give a rate that looks like a
    /// result. Only the detector can see that, so without it the job goes on.
    pub(crate) fn refuse_scenes(&self) -> Result<(), Error> {
        let dataset = &self.dataset;
        let is_known = dataset.synthetic || dataset.name.parse::<Database>().is_ok();
        if !self.takes_images_unasked
            || is_known
            || dataset.kind != Kind::Photographs
            || !self.networks.has_detector()
        {
            return Ok(());
        }
        let (width, height) = dataset.load(0)?.dimensions();
        if width.min(height) < LEAST_SCENE_SIDE {
            return Ok(());
        }
        let all: Vec<usize> = (0..dataset.samples().len()).collect();
        match Framing::of(dataset, &all, self.networks.detector()?)? {
            Framing::Scenes => Err(pipeline::Error::Scenes.about(&dataset.name).into()),
            _ => Ok(()),
        }
    }

    /// What a reader of the results should know about the networks' part in them.
    pub(super) fn notes_on_networks(&self, tables: &Tables) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        let preparations = self.preparations();
        if preparations
            .iter()
            .any(|preparation| preparation.features.are_embedded())
        {
            let embedder = self.networks.embedder()?;
            let name = embedder.path().file_name().unwrap_or_default().display();
            notes.push(format!(
                "The embeddings are those of {name}, whose SHA-256 starts with {}.",
                &embedder.sha256()[..12]
            ));
        } else if self.networks.other_embedder().is_some() {
            notes.push(
                "No recipe here embeds, so the network had no effect; `--recipe photo` uses it."
                    .into(),
            );
        }
        if tables.reader.alignment.is_some()
            && preparations
                .iter()
                .any(|preparation| preparation.center == Center::Face)
        {
            notes.push("The training images are aligned already, so no image of their size was aligned again.".into());
        }
        let faceless = tables.faceless();
        if !faceless.is_empty() {
            let names = faceless
                .iter()
                .map(|&sample| &self.dataset.samples()[sample].name);
            notes.push(format!(
                "Images with no face, which count as misses: {} ({}).",
                faceless.len(),
                facedata::some_of(names)
            ));
        }
        Ok(notes)
    }
}
