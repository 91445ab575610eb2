//! Preparing one image.

use std::sync::LazyLock;

use facedata::{FloatImage, Kind, Landmarks, Picture};
use prepare::{Gabor, Window};
use symmetry::{Axis, MAX_TILT, find_axis, find_range_axis};

use crate::{Center, Error, Features, Light, Preparation};

/// Paper 1's crop: the millimetres above the nose tip, and below it.
const NOSE_CROP_MM: (f32, f32) = (76.8, 64.0);

static GABOR: LazyLock<Gabor> = LazyLock::new(Gabor::default);

/// Applies a function that is generic over the pixel type.
macro_rules! on_pixels {
    ($picture:expr, |$image:ident| $body:expr) => {
        match $picture {
            Picture::Bytes($image) => $body,
            Picture::Floats($image) => $body,
        }
    };
    ($picture:expr, |$image:ident| same $body:expr) => {
        match $picture {
            Picture::Bytes($image) => Picture::Bytes($body),
            Picture::Floats($image) => Picture::Floats($body),
        }
    };
}

/// The mirror axis of a photograph, or the nose tip of a range image with the axis through it.
pub fn locate(picture: Picture, kind: Kind) -> Result<Axis, Error> {
    let center = if let Kind::Range(_) = kind {
        Center::NoseUpright
    } else {
        Center::Upright
    };
    Source::new(picture, kind, Landmarks::default())?.axis(center)
}

pub(crate) fn mirrored(picture: &Picture) -> Picture {
    on_pixels!(picture, |image| same image::imageops::flip_horizontal(image))
}

/// The part of a picture that has this top left corner and size.
pub fn cropped(picture: &Picture, (left, top): (u32, u32), (width, height): (u32, u32)) -> Picture {
    on_pixels!(picture, |image| same image::imageops::crop_imm(image, left, top, width, height).to_image())
}

/// A picture at another size.
pub fn resized(picture: &Picture, size: (u32, u32)) -> Result<Picture, Error> {
    Ok(on_pixels!(picture, |image| same prepare::resize(image, size)?))
}

pub(super) fn cut(picture: &Picture, window: &Window) -> Result<Picture, Error> {
    Ok(on_pixels!(picture, |image| same window.cut(image)?))
}

/// The size of a face that is aligned by its eyes, and where they go.
pub(super) struct EyeTargets {
    pub size: (u32, u32),
    pub eyes: [[f32; 2]; 2],
}

pub(super) fn eye_targets(preparation: &Preparation) -> Result<EyeTargets, Error> {
    let size = preparation.size.unwrap_or((100, 120));
    let [width, height] = [size.0 as f32, size.1 as f32];
    let [x, y] = preparation
        .eyes_at
        .unwrap_or([0.23 * width - 0.5, 0.35 * height - 0.5]);
    if 2.0 * x >= width - 1.0 || y >= height {
        return Err(Error::setting(
            "eyes-at",
            format!("{x}:{y}"),
            "it must lie in the left half of the size",
        ));
    }
    Ok(EyeTargets {
        size,
        eyes: [[x, y], [width - 1.0 - x, y]],
    })
}

/// A decoded image, which remembers its axis between preparations.
pub struct Source {
    /// For a range image, cleaned and without holes.
    picture: Picture,
    /// A range image's pixel size, and its depths before the holes were filled.
    range: Option<(f32, FloatImage)>,
    landmarks: Landmarks,
    found: Option<(Center, Axis)>,
}

impl Source {
    /// An image of that kind, with the points that are known on it.
    pub fn new(picture: Picture, kind: Kind, landmarks: Landmarks) -> Result<Self, Error> {
        let Kind::Range(format) = kind else {
            return Ok(Self {
                picture,
                range: None,
                landmarks,
                found: None,
            });
        };
        let measured = prepare::remove_spikes(&picture.into_floats(), format.pixel_mm)?;
        let picture = Picture::Floats(prepare::fill_holes(&measured)?);
        Ok(Self {
            picture,
            range: Some((format.pixel_mm, measured)),
            landmarks,
            found: None,
        })
    }

    fn axis(&mut self, center: Center) -> Result<Axis, Error> {
        if let Some((_, axis)) = self.found.filter(|found| found.0 == center) {
            return Ok(axis);
        }
        if self.range.is_none() {
            self.check_brightness(|| "finding the mirror axis".into())?;
        }
        let axis = match (&self.range, &self.picture) {
            (Some((pixel_mm, measured)), _) => {
                let [x, y] = self
                    .landmarks
                    .nose
                    .map_or_else(|| prepare::find_nose(measured, *pixel_mm), Ok)?;
                match center {
                    Center::NoseUpright => find_range_axis(measured, [x, y], *pixel_mm)?,
                    _ => Axis {
                        x,
                        y,
                        angle: 0.0,
                        score: 0.0,
                    },
                }
            }
            (_, picture) => on_pixels!(picture, |image| find_axis(
                image,
                if center == Center::Upright {
                    MAX_TILT
                } else {
                    0.0
                }
            ))?,
        };
        self.found = Some((center, axis));
        Ok(axis)
    }

    /// Where the face is. Nothing if it is the whole image.
    fn window(&mut self, preparation: &Preparation) -> Result<Option<Window>, Error> {
        let native = self.picture.dimensions();
        let middle = (native.1 as f32 - 1.0) / 2.0;
        // The window whose middle is `drop` of the image's pixels down the axis from its point.
        let along = |axis: Axis, drop: f32, scale: f32, size| {
            let (sine, cosine) = axis.angle.to_radians().sin_cos();
            Window {
                centre: [axis.x - sine * drop, axis.y + cosine * drop],
                angle: axis.angle,
                scale,
                size,
            }
        };
        let mut window = match preparation.center {
            Center::None if preparation.shift == 0.0 => return Ok(None),
            Center::None => {
                let pixel = preparation
                    .size
                    .map_or(1.0, |size| native.0 as f32 / size.0 as f32);
                let centre = [
                    (native.0 as f32 - 1.0) / 2.0 + preparation.shift * pixel,
                    middle,
                ];
                return Ok(Some(Window {
                    centre,
                    angle: 0.0,
                    scale: 1.0,
                    size: native,
                }));
            }
            Center::Axis | Center::Upright => {
                let (axis, size) = (
                    self.axis(preparation.center)?,
                    preparation.size.unwrap_or(native),
                );
                along(axis, middle - axis.y, native.1 as f32 / size.1 as f32, size)
            }
            Center::Eyes => {
                let EyeTargets {
                    size,
                    eyes: [target, _],
                } = eye_targets(preparation)?;
                Window::from_eyes(self.landmarks.eyes.ok_or(Error::NoEyes)?, target, size)?
            }
            Center::Face => return Err(Error::Stages("a reader must find the face first")),
            Center::Nose | Center::NoseUpright => {
                let pixel_mm = self
                    .range
                    .as_ref()
                    .ok_or(Error::Stages("only range images have a nose tip"))?
                    .0;
                let (size, (above, below)) = (preparation.size.unwrap_or((90, 110)), NOSE_CROP_MM);
                along(
                    self.axis(preparation.center)?,
                    (below - above) / 2.0 / pixel_mm,
                    (above + below) / pixel_mm / size.1 as f32,
                    size,
                )
            }
        };
        window.centre[0] += preparation.shift * window.scale;
        Ok(Some(window))
    }

    /// One prepared picture for each preparation.
    pub fn prepare_each(mut self, preparations: &[Preparation]) -> Result<Vec<Picture>, Error> {
        if preparations == [Preparation::PLAIN] {
            return Ok(vec![self.picture]);
        }
        let mut pictures: Vec<Picture> = Vec::new();
        for preparation in preparations {
            let earlier = preparations
                .iter()
                .position(|earlier| earlier.gives_same_picture(preparation))
                .and_then(|at| pictures.get(at))
                .cloned();
            pictures.push(earlier.map_or_else(|| self.prepare(preparation), Ok)?);
        }
        Ok(pictures)
    }

    /// Refuses negative values for a `step` that takes a logarithm or a root, and would see black.
    fn check_brightness(&self, step: impl FnOnce() -> String) -> Result<(), Error> {
        let Picture::Floats(_) = self.picture else {
            return Ok(());
        };
        let (least, most) = self.picture.extremes();
        match facedata::has_negative_levels((least, most)) {
            true => Err(Error::NegativeLevels {
                least,
                most,
                step: step(),
            }),
            false => Ok(()),
        }
    }

    fn prepare(&mut self, preparation: &Preparation) -> Result<Picture, Error> {
        if matches!(preparation.light, Light::Log | Light::TanTriggs) {
            self.check_brightness(|| format!("the light `{}`", preparation.light))?;
        }
        let cut = self
            .window(preparation)?
            .map(|window| cut(&self.picture, &window))
            .transpose()?;
        let mut picture = match (cut.as_ref().unwrap_or(&self.picture), preparation.size) {
            (picture, Some(size)) if size != picture.dimensions() => resized(picture, size)?,
            _ => cut.unwrap_or_else(|| self.picture.clone()),
        };
        if let (Center::Nose | Center::NoseUpright, Picture::Floats(face)) =
            (preparation.center, &mut picture)
        {
            let tip = self.tip_depth(preparation.center)?;
            face.iter_mut().for_each(|depth| *depth -= tip);
        }
        let picture = match preparation.light {
            Light::None => picture,
            Light::Histeq => Picture::Bytes(on_pixels!(&picture, |image| prepare::equalize(image))),
            Light::Log => Picture::Floats(on_pixels!(&picture, |image| prepare::logarithm(image))),
            Light::TanTriggs => {
                Picture::Bytes(on_pixels!(&picture, |image| prepare::tan_triggs(image))?)
            }
        };
        Ok(match preparation.features {
            Features::Pixels => picture,
            Features::Embedding | Features::SymmetricEmbedding => {
                return Err(Error::Stages("only a reader can embed"));
            }
            Features::File(_) => return Err(Error::FeaturesFromFile),
            Features::Gabor => Picture::Bytes(on_pixels!(&picture, |image| GABOR.features(image))?),
            Features::Hog => {
                Picture::Floats(on_pixels!(&picture, |image| prepare::hog_features(image))?)
            }
            Features::Lbp => {
                Picture::Floats(on_pixels!(&picture, |image| prepare::lbp_features(image))?)
            }
        })
    }

    /// The mean depth of the 3 x 3 pixels at the nose tip.
    fn tip_depth(&mut self, center: Center) -> Result<f32, Error> {
        let Axis { x, y, .. } = self.axis(center)?;
        let patch = Window {
            centre: [x, y],
            angle: 0.0,
            scale: 1.0,
            size: (3, 3),
        };
        Ok(on_pixels!(&self.picture, |image| same patch.cut(image)?)
            .into_floats()
            .iter()
            .sum::<f32>()
            / 9.0)
    }
}
