//! Halves and texture features of images.

use anyhow::Result;
use pipeline::facedata::{Kind, Landmarks, Picture};
use pipeline::stages::Source;
use pipeline::{Face, Recipe, Settings};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{Image, Stack};
use crate::calls::{reserve, run};

/// The view `face` of a prepared picture. The full face stays 8-bit.
pub fn view(picture: Picture, face: Face) -> Picture {
    match picture {
        _ if face == Face::Full => picture,
        Picture::Bytes(image) => Picture::Floats(face.of(&image)),
        Picture::Floats(image) => Picture::Floats(face.of(&image)),
    }
}

/// Each image as the command would prepare it with these settings. They have one size.
#[pyfunction]
pub fn prepare(python: Python<'_>, images: Vec<Image<'_>>, settings: Settings) -> PyResult<Stack> {
    let pictures: Vec<Picture> = images
        .iter()
        .map(|image| Ok(image.frame()?.into_grey()))
        .collect::<PyResult<_>>()?;
    run(python, || {
        let recipe = Recipe::from_settings(&settings, Kind::Photographs)?;
        anyhow::ensure!(
            !recipe.preparation.uses_networks(),
            "this transformer cannot use the networks; pass center=\"face\" to load"
        );
        let prepare_one = |picture: Picture| -> Result<Picture> {
            let source = Source::new(picture, Kind::Photographs, Landmarks::default())?;
            Ok(view(
                source.prepare_each(&[recipe.preparation])?.remove(0),
                recipe.face,
            ))
        };
        if let Some(first) = pictures.first() {
            let (width, height) = prepare_one(first.clone())?.dimensions();
            reserve(f64::from(width) * f64::from(height) * pictures.len() as f64)?;
        }
        let prepared: Vec<_> = pictures.into_par_iter().map(prepare_one).collect();
        Ok(Stack::of(prepared.into_iter().collect::<Result<_>>()?))
    })
}
