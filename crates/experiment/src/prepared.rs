//! Writing prepared faces, with a list and contact sheets.

use std::collections::HashSet;
use std::io::Cursor;

use facedata::{Dataset, FloatImage, Kind, Picture};
use image::{GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage};
use pipeline::stages::{Reader, Table};
use pipeline::{Light, Networks, Preparation, Recipe, SETTINGS};
use rayon::prelude::*;

use crate::job::without_effect;
use crate::output::{REPORT_FOLDERS, is_report_file};
use crate::pictures::{encode, range_of, thumbnail};
use crate::text::{for_file_name, unique_name};
use crate::{Error, Grid, Output, Progress, Sheet};

/// The faces across and down one contact sheet.
const SHEET: (usize, usize) = (20, 20);
/// The settings that change a prepared face. A method does so by choosing the plain values.
const SETTINGS_USED: [&str; 9] = [
    "recipe", "method", "center", "size", "eyes-at", "shift", "light", "face", "weight",
];
const AXIS_COLOUR: Rgb<u8> = Rgb([230, 159, 0]);

/// Writes each face as the recipe aligns, lights and halves it, before any features are taken.
/// It returns notes on the data, and on what was given in vain.
pub fn write_prepared(
    dataset: &Dataset,
    grid: &Grid,
    networks: &Networks,
    mut output: Output,
    progress: &dyn Progress,
) -> Result<Vec<String>, Error> {
    if dataset.kind == Kind::Features {
        return Err(pipeline::Error::NotImages.into());
    }
    let dataset = &dataset.clone().in_grey_levels()?;
    let recipe = grid.single(dataset.kind)?;
    if recipe.preparation.features.file().is_some() {
        return Err(pipeline::Error::FeaturesFromFile.into());
    }
    // The default recipe's logarithm is a step of its features.
    let light = if grid.has("light") {
        recipe.preparation.light
    } else {
        Light::None
    };
    let preparation = Preparation {
        light,
        ..recipe.preparation.window_alone()
    };
    let all: Vec<usize> = (0..dataset.samples().len()).collect();
    let reader = Reader::trained(
        &[Recipe {
            preparation,
            ..recipe
        }],
        networks,
        dataset,
        &all,
    )?;
    progress.start("preparing", all.len());
    let table = Table::prepare_one(dataset, preparation, &reader, &|| progress.tick())?;
    if !table.faceless().is_empty() {
        let names = table
            .faceless()
            .iter()
            .map(|&sample| dataset.samples()[sample].origin());
        return Err(Error::Faceless(names.collect()));
    }

    dataset
        .samples()
        .iter()
        .filter_map(|sample| sample.path())
        .for_each(|path| output.spare(path));
    let mut taken = HashSet::from(REPORT_FOLDERS.map(String::from));
    let mut unique = |name| unique_name(&mut taken, name);
    let folders: Vec<String> = dataset
        .people()
        .iter()
        .map(|person| unique(for_file_name(person)))
        .collect();
    let has_roles = dataset
        .samples()
        .iter()
        .any(|sample| !sample.roles.is_empty());
    let mut list = Sheet::new("", ["path", "subject", "role", "condition", "source"]);
    let per_sheet = SHEET.0 * SHEET.1;
    for (page, (samples, pictures)) in dataset
        .samples()
        .chunks(per_sheet)
        .zip(table.pictures().chunks(per_sheet))
        .enumerate()
    {
        let files: Vec<_> = pictures
            .par_iter()
            .map(|picture| {
                file_of(
                    recipe.face.of(&picture.clone().into_floats()),
                    picture,
                    dataset.kind,
                )
            })
            .collect();
        for (sample, file) in samples.iter().zip(files) {
            let (extension, bytes) = file?;
            let stem = facedata::without_image_extension(
                sample.name.rsplit('/').next().unwrap_or_default(),
            )
            .0;
            let path = format!(
                "{}.{extension}",
                unique(format!(
                    "{}/{}",
                    folders[sample.person],
                    for_file_name(stem)
                ))
            );
            output.add(&path, &bytes)?;
            for role in sample
                .roles
                .iter()
                .map(ToString::to_string)
                .chain((!has_roles).then(String::new))
            {
                list.push([
                    path.as_str(),
                    &dataset.people()[sample.person],
                    &role,
                    sample.condition.as_deref().unwrap_or(""),
                    &sample.name,
                ]);
            }
        }
        let number = if page == 0 {
            String::new()
        } else {
            format!("-{}", page + 1)
        };
        output.add(
            &format!("contact-sheet{number}.png"),
            &encode(contact_sheet(pictures), ImageFormat::Png)?,
        )?;
    }
    output.add("list.csv", list.trimmed().to_csv().as_bytes())?;
    output.finish(|name| !is_report_file(name))?;

    let used = recipe.settings();
    let has_effect = |key: &str| SETTINGS_USED.contains(&key) && used.contains_key(key);
    let unused = SETTINGS
        .iter()
        .map(|setting| setting.key)
        .filter(|key| grid.has(key) && !has_effect(key));
    Ok([
        dataset.remarks(),
        without_effect(unused, dataset, &[recipe]),
    ]
    .concat())
}

/// PNG at the depth of the source's grey levels, or a float TIFF for other values.
fn file_of(
    face: FloatImage,
    source: &Picture,
    kind: Kind,
) -> Result<(&'static str, Vec<u8>), Error> {
    let (width, height) = face.dimensions();
    if kind == Kind::Photographs && face.iter().all(|value| (0.0..=255.0).contains(value)) {
        return Ok((
            "png",
            match source {
                Picture::Bytes(_) => encode(
                    GrayImage::from_fn(width, height, |x, y| Luma([face[(x, y)][0].round() as u8])),
                    ImageFormat::Png,
                )?,
                Picture::Floats(_) => encode(
                    ImageBuffer::from_fn(width, height, |x, y| {
                        Luma([(257.0 * face[(x, y)][0]).round() as u16])
                    }),
                    ImageFormat::Png,
                )?,
            },
        ));
    }
    let mut bytes = Cursor::new(Vec::new());
    let encoder = tiff::encoder::TiffEncoder::new(&mut bytes);
    encoder
        .and_then(|mut tiff| {
            tiff.write_image::<tiff::encoder::colortype::Gray32Float>(width, height, &face)
        })
        .map_err(Error::drawing)?;
    Ok(("tif", bytes.into_inner()))
}

/// The full faces in the list's order, each with its middle dotted.
fn contact_sheet(pictures: &[Picture]) -> RgbImage {
    let tiles: Vec<GrayImage> = pictures
        .par_iter()
        .map(|picture| thumbnail(&picture.clone().into_floats(), range_of(picture)))
        .collect();
    let (width, height) = tiles
        .first()
        .map_or((0, 0), |tile| (tile.width() + 2, tile.height() + 2));
    let (columns, rows) = (
        tiles.len().min(SHEET.0) as u32,
        tiles.len().div_ceil(SHEET.0) as u32,
    );
    RgbImage::from_fn(columns * width, rows * height, |x, y| {
        let (tile, x, y) = (
            tiles.get((y / height * columns + x / width) as usize),
            x % width,
            y % height,
        );
        match tile.and_then(|tile| tile.get_pixel_checked(x, y)) {
            Some(_) if x == (width - 2) / 2 && y % 6 < 2 => AXIS_COLOUR,
            Some(grey) => Rgb([grey[0]; 3]),
            None => Rgb([255; 3]),
        }
    })
}
