//! Small pictures of faces, bases and mistakes.

use std::collections::HashSet;
use std::io::Cursor;

use base64::Engine;
use facedata::{Dataset, FloatImage, Kind, Picture, Split};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, GrayImage, ImageFormat};
use pipeline::stages::{Reader, Table};
use pipeline::{Face, Preparation, Recipe, Settings};

use crate::run::cells::Used;
use crate::tables::Tables;

use crate::summary::{best, label_by, varying};
use crate::{Error, Run, Strip};

const HEIGHT: u32 = 96;
const MOST_BASES: usize = 12;
const MOST_MISTAKES: usize = 8;

pub(crate) fn encode(
    image: impl Into<DynamicImage>,
    format: ImageFormat,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Cursor::new(Vec::new());
    image
        .into()
        .write_to(&mut bytes, format)
        .map_err(Error::drawing)?;
    Ok(bytes.into_inner())
}

/// An image `HEIGHT` high, with `range` (or else its own) stretched from black to white.
pub(crate) fn thumbnail(image: &FloatImage, range: Option<(f32, f32)>) -> GrayImage {
    scaled(image, range, HEIGHT)
}

fn scaled(image: &FloatImage, range: Option<(f32, f32)>, height: u32) -> GrayImage {
    let (least, most) = range.unwrap_or_else(|| {
        image
            .iter()
            .fold((f32::MAX, f32::MIN), |(a, b), &v| (a.min(v), b.max(v)))
    });
    let mut grey = GrayImage::new(image.width(), image.height());
    grey.iter_mut()
        .zip(image.iter())
        .for_each(|(out, value)| *out = (255.0 * (value - least) / (most - least)).round() as u8);
    let width = (u64::from(image.width()) * u64::from(height) / u64::from(image.height()))
        .clamp(1, 4 * u64::from(height));
    resize(&grey, width as u32, height, FilterType::Triangle)
}

/// Grey levels are shown as they are, and other values stretched.
pub(crate) fn range_of(picture: &Picture) -> Option<(f32, f32)> {
    matches!(picture, Picture::Bytes(_)).then_some((0.0, 255.0))
}

pub(crate) fn tile(
    caption: impl Into<String>,
    image: &FloatImage,
    range: Option<(f32, f32)>,
) -> Result<(String, String), Error> {
    Ok((caption.into(), base64_png(thumbnail(image, range))?))
}

fn base64_png(image: GrayImage) -> Result<String, Error> {
    Ok(base64::engine::general_purpose::STANDARD.encode(encode(image, ImageFormat::Png)?))
}

pub(crate) fn image_of(values: &[f64], (width, height): (usize, usize)) -> FloatImage {
    FloatImage::from_fn(width as u32, height as u32, |x, y| {
        [values[y as usize * width + x as usize] as f32].into()
    })
}

/// Samples in a recipe's window, before its light is changed or its features are taken.
fn aligned(
    dataset: &Dataset,
    reader: &Reader,
    samples: &[usize],
    recipe: &Recipe,
) -> Result<Table, Error> {
    let window = recipe.preparation.window_alone();
    // An embedder takes whole images of any size.
    let size = window.size.or(recipe
        .preparation
        .features
        .are_embedded()
        .then_some((100, 120)));
    Ok(Table::prepare_one(
        &dataset.subset(samples),
        Preparation { size, ..window },
        reader,
        &|| (),
    )?)
}

/// A face beside its average-half-face and its two halves, in pictures of this height.
pub fn halves(title: &str, face: Picture, height: u32) -> Result<Strip, Error> {
    let range = range_of(&face);
    let face = face.into_floats();
    let views = [
        ("full face", Face::Full),
        ("average-half-face", Face::AverageHalf),
        ("left half", Face::Left),
        ("right half, mirrored", Face::Right),
    ];
    let mut pictures = Vec::new();
    for (caption, view) in views {
        pictures.push((
            caption.into(),
            base64_png(scaled(&view.of(&face), range, height))?,
        ));
    }
    Ok(Strip {
        group: Strip::HALVES.into(),
        title: title.into(),
        pictures,
    })
}

/// A face with its halves, and the mean face and first directions of each linear method.
pub(crate) fn bases(
    dataset: &Dataset,
    prepared: &Tables,
    split: &Split,
    used: &[Used<'_>],
    settings: &[Settings],
) -> Result<Vec<Strip>, Error> {
    let Some(Used { recipe: first, .. }) = used.first().filter(|_| dataset.kind != Kind::Features)
    else {
        return Ok(Vec::new());
    };
    let face = aligned(dataset, &prepared.reader, &split.train[..1], first)?.pictures()[0].clone();
    let mut strips = vec![halves(
        &dataset.samples()[split.train[0]].name,
        face,
        HEIGHT,
    )?];

    let keys: Vec<&str> = varying(settings)
        .into_iter()
        .filter(|key| !["metric", "dims"].contains(key))
        .collect();
    let mut shown = HashSet::new();
    for (Used { recipe, measured }, settings) in used
        .iter()
        .zip(settings)
        .filter(|(used, _)| !used.measured.directions.is_empty())
    {
        let title = label_by(settings, &keys);
        if shown.len() == MOST_BASES || !shown.insert(title.clone()) {
            continue;
        }
        let table = prepared.of(&recipe.preparation);
        let (view, size) = (
            table.view(recipe.face, &split.train)?,
            table.size(recipe.face),
        );
        let mut sum = vec![0.0; size.0 * size.1];
        (0..split.train.len()).for_each(|row| {
            sum.iter_mut()
                .zip(view.row(row))
                .for_each(|(sum, value)| *sum += value)
        });
        let directions = (1..)
            .zip(&measured.directions)
            .map(|(number, values)| tile(format!("{number}"), &image_of(values, size), None));
        let pictures = std::iter::once(tile("mean", &image_of(&sum, size), None))
            .chain(directions)
            .collect::<Result<_, _>>()?;
        strips.push(Strip {
            group: Strip::BASES.into(),
            title,
            pictures,
        });
    }
    Ok(strips)
}

/// Wrong matches of the best recipe on the last probe set, spread over the first repeat's.
pub(crate) fn mistakes(
    dataset: &Dataset,
    reader: &Reader,
    run: &Run,
    split: &Split,
    recipes: &[&Recipe],
) -> Result<Vec<Strip>, Error> {
    let sets = run.pooled();
    let Some(pooled) = sets
        .last()
        .and_then(|set| best(&set.recipes))
        .filter(|_| dataset.kind != Kind::Features)
    else {
        return Ok(Vec::new());
    };
    let (answers, samples) = (&pooled.cells[0].answers, &run.data.samples);
    let wrong: Vec<usize> = (0..answers.probes.len())
        .filter(|&at| {
            answers.rank_by_person[at] > 1 && !samples[answers.probes[at] as usize].has_no_face
        })
        .collect();
    let strip = |&at: &usize| {
        let (probe, nearest) = (answers.probes[at] as usize, answers.nearest[at] as usize);
        let own = split
            .gallery
            .iter()
            .find(|&&other| other != probe && samples[other].person == samples[probe].person);
        let shown: Vec<usize> = [probe, nearest].into_iter().chain(own.copied()).collect();
        let table = aligned(dataset, reader, &shown, recipes[pooled.recipe])?;
        let pictures = ["probe", "taken for", "gallery"]
            .iter()
            .zip(shown)
            .zip(table.pictures())
            .map(|((role, sample), picture)| {
                tile(
                    format!("{role}: {}", run.data.people[samples[sample].person]),
                    &picture.clone().into_floats(),
                    range_of(picture),
                )
            });
        let group = format!(
            "Wrong matches of {} ({} of {})",
            pooled.label,
            wrong.len().div_ceil(wrong.len().div_ceil(MOST_MISTAKES)),
            wrong.len()
        );
        Ok(Strip {
            group,
            title: samples[probe].name.clone(),
            pictures: pictures.collect::<Result<_, _>>()?,
        })
    };
    wrong
        .iter()
        .step_by(wrong.len().div_ceil(MOST_MISTAKES).max(1))
        .map(strip)
        .collect()
}
