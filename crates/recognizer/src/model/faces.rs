//! Probes from ordinary photographs, which may show any number of faces.

use std::path::Path;

use facedata::{Frame, Landmarks, Signature};
use pipeline::neural::{self, Detection};
use rayon::prelude::*;

use super::face_check::{FaceCheck, layout};
use super::{Model, Probe, Sample};
use crate::{Center, Error};

/// A face may be the one that is meant unless it is smaller than this share of the largest.
const LIKELY_SIDE: f32 = 0.5;

impl Model {
    /// Whether the model finds faces by the detector.
    pub fn detects(&self) -> bool {
        self.recipe.preparation.center == Center::Face
    }

    /// Whether it needs no other test of what is a face.
    pub(super) fn detects_every_face(&self) -> bool {
        self.detects() && self.reader.alignment.is_none()
    }

    fn must_detect(&self, frame: &Frame) -> bool {
        self.detects() && self.reader.aligned_points(frame).is_none()
    }

    /// Prepares a photograph with its colours. Of several faces, it takes the central large one.
    pub fn prepare_frame(&self, frame: &Frame, landmarks: &Landmarks) -> Result<Probe, Error> {
        if !self.recipe.preparation.uses_networks() {
            return self.prepare(frame.grey().clone(), landmarks);
        }
        self.open_networks()?;
        let face = if self.must_detect(frame) {
            self.reader
                .networks
                .detector()?
                .main_face(&frame.colour())?
        } else {
            None
        };
        Ok(self
            .probes_of(frame, landmarks, &Vec::from_iter(face))?
            .remove(0))
    }

    /// A probe for every face in a photograph, from left to right. If there is none, or the model does
    /// not detect, there is one probe for the whole photograph.
    pub fn prepare_faces(&self, frame: &Frame, landmarks: &Landmarks) -> Result<Vec<Probe>, Error> {
        if !self.must_detect(frame) {
            return Ok(vec![self.prepare_frame(frame, landmarks)?]);
        }
        self.probes_of(frame, landmarks, &self.all_faces(frame)?)
    }

    /// As [`Model::prepare_faces`], for an image file.
    pub fn open_faces(&self, path: &Path, landmarks: &Landmarks) -> Result<Vec<Probe>, Error> {
        if !self.detects() {
            return Ok(vec![self.open(path, landmarks)?]);
        }
        let probes = self
            .prepare_faces(&Frame::open(path)?, landmarks)
            .map_err(|error| error.about(path.display()))?;
        Ok(probes
            .into_iter()
            .map(|probe| probe.read_from(path))
            .collect())
    }

    /// The face with this `number`, counted from 1 at the left. Without a number it is the only likely
    /// face, and a photograph with several is an error, so that nobody is enrolled under another's name.
    pub fn open_one(
        &self,
        path: &Path,
        landmarks: &Landmarks,
        number: Option<usize>,
    ) -> Result<Probe, Error> {
        if !self.detects() && number.is_none_or(|number| number == 1) {
            return self.open(path, landmarks);
        }
        let probe = self.one_face(
            &Frame::open(path)?,
            landmarks,
            number,
            path.display().to_string(),
        )?;
        Ok(probe.read_from(path))
    }

    /// As [`Model::open_one`], for a photograph in memory.
    pub fn prepare_one(
        &self,
        frame: &Frame,
        landmarks: &Landmarks,
        number: Option<usize>,
    ) -> Result<Probe, Error> {
        self.one_face(frame, landmarks, number, "the image".into())
    }

    /// Errors call the frame `image`.
    fn one_face(
        &self,
        frame: &Frame,
        landmarks: &Landmarks,
        number: Option<usize>,
        image: String,
    ) -> Result<Probe, Error> {
        let no_such_face = |wanted, found| Error::NoSuchFace {
            image: image.clone(),
            wanted,
            found,
        };
        let probe = if self.must_detect(frame) {
            let faces = self.all_faces(frame)?;
            let chosen = match number {
                Some(wanted) => Some(
                    *faces
                        .get(wanted.wrapping_sub(1))
                        .ok_or_else(|| no_such_face(wanted, faces.len()))?,
                ),
                None => only_likely(&faces, image.clone())?,
            };
            self.probes_of(frame, landmarks, &Vec::from_iter(chosen))
                .map(|mut probes| probes.remove(0))
        } else if let Some(wanted) = number.filter(|&number| number != 1) {
            return Err(no_such_face(wanted, 1));
        } else {
            self.prepare_frame(frame, landmarks)
        };
        probe.map_err(|error| error.about(&image))
    }

    fn all_faces(&self, frame: &Frame) -> Result<Vec<Detection>, Error> {
        self.open_networks()?;
        Ok(self.reader.networks.detector()?.faces(&frame.colour())?)
    }

    /// A probe for each of the `faces`, or one for the whole frame if there are none.
    fn probes_of(
        &self,
        frame: &Frame,
        landmarks: &Landmarks,
        faces: &[Detection],
    ) -> Result<Vec<Probe>, Error> {
        let faceless = Probe {
            sample: None,
            is_face: false,
            source: String::new(),
            outline: Signature::of(frame.grey(), self.kind).outline(),
            detection: None,
            crop: None,
        };
        if faces.is_empty() && self.must_detect(frame) {
            return Ok(vec![faceless]);
        }
        let preparations = [
            self.recipe.preparation,
            FaceCheck::preparation(&self.recipe, self.kind),
        ];
        let probe_of = |detection: Option<Detection>| {
            let points = detection
                .map(|face| face.points)
                .or(self.reader.aligned_points(frame));
            let mut pictures = self
                .reader
                .prepare_each(frame, landmarks, points, &preparations)?;
            let sample = Sample {
                layout: layout(&pictures[1]),
                prepared: pictures.swap_remove(0),
            };
            self.check_size(&sample.prepared)?;
            let is_face = detection.is_some()
                || (!frame.grey().is_uniform() && self.face_check.passes(&sample.layout));
            Ok(Probe {
                sample: Some(sample),
                is_face,
                detection,
                crop: points
                    .filter(|_| self.has_known_thresholds())
                    .map(|points| neural::crop(&frame.colour(), &points)),
                ..faceless.clone()
            })
        };
        if faces.is_empty() {
            return Ok(vec![probe_of(None)?]);
        }
        let probes: Vec<_> = faces.par_iter().map(|face| probe_of(Some(*face))).collect();
        probes.into_iter().collect()
    }
}

fn only_likely(faces: &[Detection], image: String) -> Result<Option<Detection>, Error> {
    let largest = faces
        .iter()
        .map(|face| face.bounds.side())
        .fold(0.0, f32::max);
    let likely: Vec<(usize, &Detection)> = (1..)
        .zip(faces)
        .filter(|(_, face)| face.bounds.side() >= LIKELY_SIDE * largest)
        .collect();
    if likely.len() <= 1 {
        return Ok(likely.first().map(|(_, face)| **face));
    }
    let describe = |(number, face): &(usize, &Detection)| {
        let [x, y] = face.bounds.centre();
        format!("{number} at {x:.0}, {y:.0}")
    };
    Err(Error::SeveralFaces {
        image,
        faces: likely.iter().map(describe).collect(),
    })
}
