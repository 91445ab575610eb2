//! Copies of photographs with their faces marked.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use experiment::text::{for_file_name, unique_name};
use experiment::{Contents, Input, Output};
use pipeline::facedata::image::{ImageFormat, Rgb, RgbImage, imageops};
use pipeline::neural::Detection;

use crate::terminal::note;

/// A copy's longer side is at most this.
const MOST_SIDE: u32 = 2000;
const BOX_COLOUR: Rgb<u8> = Rgb([230, 159, 0]);
const POINT_COLOUR: Rgb<u8> = Rgb([86, 180, 233]);

/// A PNG of `image` with a box and five dots on each face.
pub fn marked(image: &RgbImage, faces: &[Detection]) -> Result<Vec<u8>> {
    let longer = image.width().max(image.height());
    let scale = (MOST_SIDE as f32 / longer as f32).min(1.0);
    let [width, height] =
        [image.width(), image.height()].map(|side| ((side as f32 * scale) as u32).max(1));
    let mut copy = if scale < 1.0 {
        imageops::thumbnail(image, width, height)
    } else {
        image.clone()
    };
    for face in faces {
        let pen = (face.bounds.side() * scale / 60.0).clamp(1.0, 6.0);
        // A stroke from one point to another that is level with it or straight below it.
        let mut stroke = |from: [f32; 2], to: [f32; 2], pen: f32, colour| {
            let [across, down] =
                [0, 1].map(|axis| ((to[axis] - from[axis]) * scale + pen).round() as u32);
            let [left, top] = from.map(|place| (place * scale - pen / 2.0).round() as i64);
            imageops::replace(
                &mut copy,
                &RgbImage::from_pixel(across, down, colour),
                left,
                top,
            );
        };
        let [left, top] = [face.bounds.left, face.bounds.top];
        let [right, bottom] = [left + face.bounds.width, top + face.bounds.height];
        for y in [top, bottom] {
            stroke([left, y], [right, y], pen, BOX_COLOUR);
        }
        for x in [left, right] {
            stroke([x, top], [x, bottom], pen, BOX_COLOUR);
        }
        for point in face.points {
            stroke(point, point, 2.0 * pen, POINT_COLOUR);
        }
    }
    let mut png = Cursor::new(Vec::new());
    copy.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// A folder that the copies go to.
pub struct MarkedCopies {
    output: Output,
    taken: HashSet<String>,
}

impl MarkedCopies {
    /// `paths` are what was asked for, and `images` the files under them.
    pub fn open(folder: &Path, paths: &[PathBuf], images: &[PathBuf]) -> Result<Self> {
        // A folder that holds output is passed over as data, so the photographs would go missing.
        if let Ok(whole) = folder.canonicalize() {
            let holds = |image: &PathBuf| {
                image
                    .canonicalize()
                    .is_ok_and(|image| image.starts_with(&whole))
            };
            ensure!(
                !images.iter().any(holds),
                "{} holds the photographs themselves; give --draw a folder of its own",
                folder.display()
            );
        }
        let folders = paths.iter().filter(|path| path.is_dir());
        let inputs: Vec<Input> = folders
            .map(|path| Input {
                path: path.clone(),
                options: Default::default(),
            })
            .collect();
        Ok(Self {
            output: Output::open(folder, Contents::Faces, &inputs)?,
            taken: HashSet::new(),
        })
    }

    pub fn add(&mut self, original: &Path, png: &[u8]) -> Result<()> {
        let stem = for_file_name(&original.file_stem().unwrap_or_default().to_string_lossy());
        Ok(self
            .output
            .add(&format!("{}.png", unique_name(&mut self.taken, stem)), png)?)
    }

    pub fn finish(self) -> Result<()> {
        let folder = self.output.folder().to_owned();
        self.output.finish(|_| false)?;
        note(&format!("wrote the marked copies to {}", folder.display()));
        Ok(())
    }
}
