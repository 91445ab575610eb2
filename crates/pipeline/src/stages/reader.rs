//! From a data set's images to prepared pictures, by way of the networks where a recipe asks for them.

use std::sync::Arc;

use facedata::{Dataset, FloatImage, Frame, Kind, Landmarks, Picture, Signature};
use image::RgbImage;
use image::imageops::{FilterType, flip_horizontal, resize, thumbnail};
use neural::{CROP_POINTS, CROP_SIDE, Points, Similarity};
use prepare::Window;

use super::Alignment;
use super::align::{EyeTargets, Source, cut, eye_targets};
use crate::{Center, Error, Face, FeatureFile, Features, Networks, Preparation, Recipe};

/// What preparing needs to know besides the recipe.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// The detector and the embedder.
    pub networks: Networks,
    /// Where the face is in every image of one size, if the training images were aligned already.
    pub alignment: Option<Alignment>,
    /// Whether each embedding stands beside that of its mirror image, which takes twice as long.
    pub embeds_mirror_images: bool,
    /// Whether each face's [`neural::grain`] is kept, for [`Table::grains`](super::Table::grains).
    pub measures_grain: bool,
    /// Each sample's features, for each file of them.
    pub from_files: Vec<(FeatureFile, Arc<[Picture]>)>,
}

/// One image of a data set, prepared.
pub(super) struct Reading {
    /// One for each preparation.
    pub pictures: Vec<Picture>,
    pub signature: Signature,
    /// False if a face was looked for in vain. The pictures that needed one then only hold its place.
    pub has_face: bool,
    /// The face's grain if that was measured, and otherwise 0.
    pub grain: f32,
}

impl Reader {
    /// A reader for these recipes that aligns every face by itself.
    pub fn new(recipes: &[Recipe], networks: &Networks) -> Self {
        Self {
            networks: networks.clone(),
            alignment: None,
            embeds_mirror_images: needs_mirror_images(recipes, Features::Embedding),
            measures_grain: false,
            from_files: Vec::new(),
        }
    }

    /// The same, with the networks and any files of features opened, and with the alignment of the `training` images if they have one.
    pub fn trained(
        recipes: &[Recipe],
        networks: &Networks,
        dataset: &Dataset,
        training: &[usize],
    ) -> Result<Self, Error> {
        let mut reader = Self::new(recipes, networks);
        let preparations = || recipes.iter().map(|recipe| recipe.preparation);
        if preparations().any(|preparation| preparation.features.are_embedded()) {
            networks.embedder()?;
        }
        if preparations().any(|preparation| preparation.center == Center::Face) {
            reader.alignment = Alignment::of(dataset, training, networks.detector()?)?;
        }
        for file in preparations().filter_map(|preparation| preparation.features.file()) {
            if reader.read_from(file).is_none() {
                let pictures =
                    file.read(dataset, needs_mirror_images(recipes, Features::File(file)))?;
                reader.from_files.push((file, pictures.into()));
            }
        }
        Ok(reader)
    }

    fn read_from(&self, file: FeatureFile) -> Option<&[Picture]> {
        let (_, pictures) = self.from_files.iter().find(|(other, _)| *other == file)?;
        Some(pictures)
    }

    /// The face's points in a frame that is one of the aligned ones.
    pub fn aligned_points(&self, frame: &Frame) -> Option<Points> {
        let alignment = self
            .alignment
            .filter(|alignment| alignment.size == frame.grey().dimensions());
        alignment.map(|alignment| alignment.points)
    }

    /// The image is decoded even if all features come from files, so that its copies are known.
    pub(super) fn read(
        &self,
        dataset: &Dataset,
        index: usize,
        preparations: &[Preparation],
    ) -> Result<Reading, Error> {
        let mut of_image = preparations.to_vec();
        of_image.retain(|preparation| preparation.features.file().is_none());
        let mut reading = self.read_image(dataset, index, &of_image)?;
        for (place, preparation) in preparations.iter().enumerate() {
            if let Some(file) = preparation.features.file() {
                let features = self
                    .read_from(file)
                    .and_then(|pictures| pictures.get(index));
                reading
                    .pictures
                    .insert(place, features.ok_or(Error::FeaturesFromFile)?.clone());
            }
        }
        Ok(reading)
    }

    fn read_image(
        &self,
        dataset: &Dataset,
        index: usize,
        preparations: &[Preparation],
    ) -> Result<Reading, Error> {
        let frame = match preparations.iter().any(Preparation::uses_networks) {
            true => dataset.load_frame(index)?,
            false => dataset.load(index)?.into(),
        };
        let sample = &dataset.samples()[index];
        let signature = dataset.signature(frame.grey());
        let mut face = None;
        let needs_face = preparations
            .iter()
            .any(|preparation| preparation.center == Center::Face);
        if needs_face {
            face = match self.aligned_points(&frame) {
                Some(points) => Some(points),
                None => self
                    .networks
                    .detector()?
                    .main_face(&frame.colour())?
                    .map(|face| face.points),
            };
        }
        let grain = face.filter(|_| self.measures_grain).map_or(0.0, |face| {
            neural::grain(&neural::crop(&frame.colour(), &face))
        });
        let pictures = if preparations.iter().any(Preparation::uses_networks) {
            self.prepare_each(&frame, &sample.landmarks, face, preparations)
        } else {
            Source::new(frame.into_grey(), dataset.kind, sample.landmarks)
                .and_then(|source| source.prepare_each(preparations))
        };
        Ok(Reading {
            pictures: pictures.map_err(|error| error.about(sample.origin()))?,
            signature,
            has_face: face.is_some() || !needs_face,
            grain,
        })
    }

    /// One picture for each preparation, of a photograph whose `face` has these points. Without them,
    /// the middle of the photograph stands in.
    pub fn prepare_each(
        &self,
        frame: &Frame,
        landmarks: &Landmarks,
        face: Option<Points>,
        preparations: &[Preparation],
    ) -> Result<Vec<Picture>, Error> {
        let face = face.unwrap_or_else(|| filling(frame.grey().dimensions()));
        let mut pictures: Vec<Picture> = Vec::new();
        for preparation in preparations {
            let picture = match preparations
                .iter()
                .position(|earlier| earlier.gives_same_picture(preparation))
                .and_then(|place| pictures.get(place))
            {
                Some(earlier) => earlier.clone(),
                None if preparation.features.are_embedded() => self.embed(
                    crop(frame, landmarks, &face, preparation.center)?,
                    preparation,
                )?,
                None if preparation.center == Center::Face => {
                    self.prepare_face(frame, &face, preparation)?
                }
                None => prepare_photograph(frame.grey().clone(), landmarks, *preparation)?,
            };
            pictures.push(picture);
        }
        Ok(pictures)
    }

    /// A column for the crop's embedding, and perhaps another for its mirror image's. With a size,
    /// the crop keeps only as much detail as that holds.
    fn embed(&self, mut crop: RgbImage, preparation: &Preparation) -> Result<Picture, Error> {
        let Preparation { features, size, .. } = *preparation;
        if let Some((width, height)) = size {
            crop = resize(
                &thumbnail(&crop, width, height),
                CROP_SIDE,
                CROP_SIDE,
                FilterType::Triangle,
            );
        }
        let embedder = self.networks.embedder()?;
        let mirrored = flip_horizontal(&crop);
        if features == Features::SymmetricEmbedding {
            for (level, other) in crop.iter_mut().zip(mirrored.iter()) {
                *level = level.midpoint(*other);
            }
        }
        let mut columns = vec![embedder.embed(&crop)?];
        if self.embeds_mirror_images && features == Features::Embedding && size.is_none() {
            columns.push(embedder.embed(&mirrored)?);
        }
        Ok(Picture::Floats(FloatImage::from_fn(
            columns.len() as u32,
            columns[0].len() as u32,
            |x, y| [columns[x as usize][y as usize]].into(),
        )))
    }

    /// An aligned image stays whole, and any other face is put where theirs are. Without an alignment,
    /// faces are aligned as by their eyes.
    fn prepare_face(
        &self,
        frame: &Frame,
        face: &Points,
        preparation: &Preparation,
    ) -> Result<Picture, Error> {
        let window = match self.alignment {
            Some(_) if self.aligned_points(frame).is_some() => frame.grey().clone(),
            Some(Alignment { size, points }) => {
                cut_out(frame.grey(), Similarity::between(&points, face), size)?
            }
            None => {
                let EyeTargets {
                    size,
                    eyes: targets,
                } = eye_targets(preparation)?;
                let shifted = targets.map(|[x, y]| [x - preparation.shift, y]);
                // Eyes that are placed by all five points are steadier than the two by themselves.
                let to_frame = Similarity::between(face, &CROP_POINTS).inverse();
                let eyes = [CROP_POINTS[0], CROP_POINTS[1]].map(|eye| to_frame.apply(eye));
                cut_out(frame.grey(), Similarity::between(&shifted, &eyes), size)?
            }
        };
        let shift = if self.alignment.is_some() {
            preparation.shift
        } else {
            0.0
        };
        prepare_photograph(
            window,
            &Landmarks::default(),
            Preparation {
                center: Center::None,
                shift,
                ..*preparation
            },
        )
    }
}

/// Whether one of the `recipes` that have these `features` needs those of the mirror images too.
fn needs_mirror_images(recipes: &[Recipe], features: Features) -> bool {
    recipes.iter().any(|recipe| {
        recipe.preparation.features == features
            && (recipe.preparation.mirror || ![Face::Full, Face::Left].contains(&recipe.face))
    })
}

fn prepare_photograph(
    picture: Picture,
    landmarks: &Landmarks,
    preparation: Preparation,
) -> Result<Picture, Error> {
    let source = Source::new(picture, Kind::Photographs, *landmarks)?;
    Ok(source.prepare_each(&[preparation])?.remove(0))
}

/// The points of a face that fills the middle of an image of this size.
fn filling((width, height): (u32, u32)) -> Points {
    let side = CROP_SIDE as f32;
    let scale = width.min(height) as f32 / side;
    CROP_POINTS.map(|[x, y]| {
        [
            width as f32 / 2.0 + scale * (x - side / 2.0),
            height as f32 / 2.0 + scale * (y - side / 2.0),
        ]
    })
}

/// The window of this `size` whose points `to_picture` takes into the picture.
fn cut_out(picture: &Picture, to_picture: Similarity, size: (u32, u32)) -> Result<Picture, Error> {
    let (width, height) = picture.dimensions();
    let [x, y] = to_picture.apply([size.0, size.1].map(|side| (side as f32 - 1.0) / 2.0));
    let window = Window {
        // A face may be half out of its photograph, but a window's middle may not.
        centre: [
            x.clamp(0.0, width as f32 - 1.0),
            y.clamp(0.0, height as f32 - 1.0),
        ],
        angle: to_picture.angle().to_degrees(),
        scale: to_picture.scale(),
        size,
    };
    cut(picture, &window)
}

/// What the embedder sees.
fn crop(
    frame: &Frame,
    landmarks: &Landmarks,
    face: &Points,
    center: Center,
) -> Result<RgbImage, Error> {
    let colour = frame.colour();
    Ok(match center {
        Center::Face => neural::crop(&colour, face),
        Center::Eyes => {
            let mut eyes = landmarks.eyes.ok_or(Error::NoEyes)?;
            eyes.sort_by(|a, b| a[0].total_cmp(&b[0]));
            // It refuses eyes that are at one point, or outside the image.
            cut(
                frame.grey(),
                &Window::from_eyes(eyes, CROP_POINTS[0], (CROP_SIDE, CROP_SIDE))?,
            )?;
            Similarity::between(&CROP_POINTS[..2], &eyes).cut(&colour, CROP_SIDE)
        }
        _ => resize(&*colour, CROP_SIDE, CROP_SIDE, FilterType::Triangle),
    })
}
