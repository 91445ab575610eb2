//! Small pictures of faces, bases and mistakes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Cursor;

use base64::Engine;
use facedata::{Dataset, FloatImage, Kind, Picture, Split};
use image::imageops::{FilterType, resize};
use image::{DynamicImage, GrayImage, ImageFormat};
use itertools::Itertools;
use pipeline::stages::{Reader, Table};
use pipeline::{Face, Method, Preparation, Recipe, Settings};

use crate::run::DIRECTIONS_SHOWN;
use crate::run::cells::Used;
use crate::tables::Tables;

use crate::summary::{best, label_by, varying};
use crate::{Error, Run, Strip};

const HEIGHT: u32 = 96;
const MOST_BASES: usize = 12;
const MOST_MISTAKES: usize = 8;
const REBUILT_FROM: [usize; 6] = [1, 2, 5, 10, 20, 50];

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
    // Images that vectors were made from may have any size.
    let size = window.size.or(recipe
        .preparation
        .features
        .are_vectors()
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
        let size = table.size(recipe.face);
        let mean = mean_face(table, recipe, split)?;
        let directions = (1..)
            .zip(measured.directions.iter().take(DIRECTIONS_SHOWN))
            .map(|(number, values)| tile(format!("{number}"), &image_of(values, size), None));
        let pictures = std::iter::once(tile("mean", &image_of(&mean, size), None))
            .chain(directions)
            .collect::<Result<_, _>>()?;
        strips.push(Strip {
            group: Strip::BASES.into(),
            title,
            pictures,
        });
    }
    let plain_pca = used.iter().zip(settings).filter(|(used, _)| {
        used.recipe.fitting.method == Method::Pca && used.recipe.fitting.drop == 0
    });
    if let Some((used, settings)) =
        plain_pca.min_by_key(|(used, _)| Reverse(used.measured.directions.len()))
    {
        strips.extend(rebuilt(
            prepared.of(&used.recipe.preparation),
            split,
            used,
            label_by(settings, &keys),
        )?);
    }
    Ok(strips)
}

fn mean_face(table: &Table, recipe: &Recipe, split: &Split) -> Result<Vec<f64>, Error> {
    let rows = table.rows_of(&split.train);
    let view = table.view(recipe.face, &rows)?;
    let (width, height) = table.size(recipe.face);
    let mut mean = vec![0.0; width * height];
    for row in 0..rows.len() {
        for (mean, value) in mean.iter_mut().zip(view.row(row)) {
            *mean += value / rows.len() as f64;
        }
    }
    Ok(mean)
}

/// A probe x as m + Σ ⟨x - m, uᵢ⟩ uᵢ, over more and more of the principal components uᵢ.
fn rebuilt(
    table: &Table,
    split: &Split,
    used: &Used<'_>,
    title: String,
) -> Result<Option<Strip>, Error> {
    let Used { recipe, measured } = used;
    let probes = table.rows_of(&split.probes());
    if measured.directions.is_empty() || probes.is_empty() {
        return Ok(None);
    }
    let size = table.size(recipe.face);
    let face = table.view(recipe.face, &probes)?.row(0);
    let range = face
        .iter()
        .map(|&value| value as f32)
        .minmax()
        .into_option();
    let mut sum = mean_face(table, recipe, split)?;
    let centred = face
        .iter()
        .zip(&sum)
        .map(|(value, mean)| value - mean)
        .collect_vec();
    let mut pictures = Vec::new();
    for (count, direction) in (1..).zip(&measured.directions) {
        let weight: f64 = centred.iter().zip(direction).map(|(a, b)| a * b).sum();
        for (sum, value) in sum.iter_mut().zip(direction) {
            *sum += weight * value;
        }
        if REBUILT_FROM.contains(&count) || count == measured.directions.len() {
            pictures.push(tile(format!("from {count}"), &image_of(&sum, size), range)?);
        }
    }
    pictures.push(tile("the probe", &image_of(&face, size), range)?);
    Ok(Some(Strip {
        group: Strip::REBUILT.into(),
        title,
        pictures,
    }))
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
