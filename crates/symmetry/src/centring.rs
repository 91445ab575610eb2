//! From a face anywhere in its frame to its average-half-face.

use image::{ImageBuffer, Luma, Primitive};

use crate::{Axis, Error, Face, FloatImage, find_axis};

/// The degrees to each side within which a face is usually tilted.
pub const MAX_TILT: f32 = 20.0;

/// Finds a face's mirror axis, sets it upright in the middle, and averages the two halves. The face
/// may be off centre, and tilted by up to [`MAX_TILT`].
///
/// ```
/// let (photograph, _) = facedata::Synthetic::default().photograph(0, 0);
/// let half = symmetry::average_half_face(&photograph)?;
/// assert_eq!(half.dimensions(), (photograph.width() / 2, photograph.height()));
/// # Ok::<(), symmetry::Error>(())
/// ```
pub fn average_half_face<P: Primitive + Into<f32>>(
    image: &ImageBuffer<Luma<P>, Vec<P>>,
) -> Result<FloatImage, Error> {
    Ok(Face::AverageHalf.of(&find_axis(image, MAX_TILT)?.centre(image)))
}

impl Axis {
    /// The image turned and moved sideways, so that this axis is upright in its middle. It keeps its
    /// size, and its edges are repeated where it runs out.
    pub fn centre<P: Primitive + Into<f32>>(
        &self,
        image: &ImageBuffer<Luma<P>, Vec<P>>,
    ) -> FloatImage {
        let (width, height) = image.dimensions();
        let (sine, cosine) = self.angle.to_radians().sin_cos();
        FloatImage::from_fn(width, height, |x, y| {
            let across = x as f32 - (width - 1) as f32 / 2.0;
            let down = y as f32 - self.y;
            Luma([bilinear(
                image,
                self.x + cosine * across - sine * down,
                self.y + sine * across + cosine * down,
            )])
        })
    }
}

/// `image`'s own interpolation rounds to the pixel type, and takes floats to lie between 0 and 1.
fn bilinear<P: Primitive + Into<f32>>(image: &ImageBuffer<Luma<P>, Vec<P>>, x: f32, y: f32) -> f32 {
    let level = |x: f32, y: f32| -> f32 {
        image[(
            (x as u32).min(image.width() - 1),
            (y as u32).min(image.height() - 1),
        )][0]
            .into()
    };
    let (left, top) = (x.floor(), y.floor());
    let along = |y: f32| level(left, y) + (x - left) * (level(left + 1.0, y) - level(left, y));
    along(top) + (y - top) * (along(top + 1.0) - along(top))
}
