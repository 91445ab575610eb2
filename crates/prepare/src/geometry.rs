//! Resizing, and cutting a turned and scaled window out of an image.

use bytemuck::{cast_slice, cast_slice_mut};
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use crate::{Error, Image, Level, check_size, vectorized};

/// Resizes with a triangle filter that widens when shrinking, so that nothing aliases.
pub fn resize<P: Level>(image: &Image<P>, size: (u32, u32)) -> Result<Image<P>, Error> {
    P::resize(image, size)
}

/// It takes long to compile, so each type of level calls it once here, and not in every crate that resizes.
pub(crate) fn resize_levels<P: Level>(
    image: &Image<P>,
    (width, height): (u32, u32),
) -> Result<Image<P>, Error> {
    check_size(image.dimensions(), 1)?;
    check_size((width, height), 1)?;
    let mut out = Image::new(width, height);
    let source = TypedImageRef::<P::Resized>::from_buffer(
        image.width(),
        image.height(),
        cast_slice(image.as_raw()),
    );
    let target = TypedImage::<P::Resized>::from_buffer(width, height, cast_slice_mut(&mut out));
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
    let done = source
        .ok()
        .zip(target.ok())
        .and_then(|(source, mut target)| {
            Resizer::new()
                .resize_typed(&source, &mut target, &options)
                .ok()
        });
    done.map(|()| out).ok_or(Error::Size {
        width,
        height,
        least: 1,
    })
}

/// A rectangle in an image, and the size that it is to be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The point of the image that becomes the middle of the result.
    pub centre: [f32; 2],
    /// Degrees from upright; positive when the top leans to the image's right.
    pub angle: f32,
    /// The image's pixels to one of the result's.
    pub scale: f32,
    /// The result's width and height.
    pub size: (u32, u32),
}

impl Window {
    /// The window that puts the eye on the image's left at `target`, and the other at its mirror
    /// image. The eyes may come in either order.
    pub fn from_eyes(
        eyes: [[f32; 2]; 2],
        target: [f32; 2],
        size: (u32, u32),
    ) -> Result<Self, Error> {
        let [left, right] = if eyes[0][0] <= eyes[1][0] {
            eyes
        } else {
            [eyes[1], eyes[0]]
        };
        let (across, down) = (right[0] - left[0], right[1] - left[1]);
        let apart = size.0 as f32 - 1.0 - 2.0 * target[0];
        if !(across >= 1.0 && down.abs() < 2.0 * across && apart > 0.0) {
            return Err(Error::Eyes);
        }
        let scale = across.hypot(down) / apart;
        let drop = ((size.1 as f32 - 1.0) / 2.0 - target[1]) / apart;
        let centre = [
            left[0] + across / 2.0 - drop * down,
            left[1] + down / 2.0 + drop * across,
        ];
        Ok(Self {
            centre,
            angle: down.atan2(across).to_degrees(),
            scale,
            size,
        })
    }

    /// Cuts the window out, repeating the image's edges where it reaches past them. It is sampled
    /// bilinearly at the image's own resolution, then shrunk with antialiasing.
    pub fn cut<P: Level>(&self, image: &Image<P>) -> Result<Image<P>, Error> {
        check_size(image.dimensions(), 2)?;
        check_size(self.size, 1)?;
        let inside = |at: f32, side: u32| (-0.5..=side as f32 - 0.5).contains(&at);
        let reach = self.scale * self.size.0.min(self.size.1) as f32
            / image.width().max(image.height()) as f32;
        let is_inside =
            inside(self.centre[0], image.width()) && inside(self.centre[1], image.height());
        if !(is_inside && reach > 0.0 && reach < 4.0 && self.angle.is_finite()) {
            return Err(Error::Outside);
        }
        let native = |side: u32| ((side as f32 * self.scale).round() as u32).max(side);
        let size = (native(self.size.0), native(self.size.1));
        check_size(size, 1)?;
        let sampled = self.sample(image, size);
        if size == self.size {
            Ok(sampled)
        } else {
            resize(&sampled, self.size)
        }
    }

    fn sample<P: Level>(&self, image: &Image<P>, (width, height): (u32, u32)) -> Image<P> {
        let (sine, cosine) = self.angle.to_radians().sin_cos();
        let step = [
            self.size.0 as f32 / width as f32,
            self.size.1 as f32 / height as f32,
        ]
        .map(|s| s * self.scale);
        let (stride, pixels) = (image.width(), image.as_raw().as_slice());
        let last = [image.width(), image.height()].map(|side| (side - 1) as f32);
        let mut out = Image::<P>::new(width, height);
        // A row is done in three passes, of which only the fetching cannot be vectorised.
        let length = (width as usize).next_multiple_of(32);
        let acrosses: Vec<f32> = (0..length)
            .map(|x| (x as f32 - (width - 1) as f32 / 2.0) * step[0])
            .collect();
        let (mut places, mut rights, mut belows) =
            (vec![0u32; length], vec![0.0; length], vec![0.0; length]);
        let (mut corners, mut levels) = (vec![[P::zeroed(); 4]; length], vec![P::zeroed(); length]);
        for (y, row) in out.chunks_exact_mut(width as usize).enumerate() {
            let down = (y as f32 - (height - 1) as f32 / 2.0) * step[1];
            let origin = [self.centre[0] - sine * down, self.centre[1] + cosine * down];
            let (places, rights, belows) = (&mut places[..], &mut rights[..], &mut belows[..]);
            let (acrosses, corners, line) = (&acrosses[..], &mut corners[..], &mut levels[..]);
            vectorized(
                #[inline(always)]
                move || {
                    for (((place, right), below), across) in places
                        .iter_mut()
                        .zip(&mut *rights)
                        .zip(&mut *belows)
                        .zip(acrosses)
                    {
                        let (x, y);
                        (x, *right) = split(origin[0] + cosine * across, last[0]);
                        (y, *below) = split(origin[1] + sine * across, last[1]);
                        *place = y.wrapping_mul(stride).wrapping_add(x);
                    }
                    for (corners, &place) in corners.iter_mut().zip(&places[..width as usize]) {
                        let span = &pixels[place as usize..place as usize + stride as usize + 2];
                        corners[..2].copy_from_slice(&span[..2]);
                        corners[2..].copy_from_slice(&span[stride as usize..]);
                    }
                    for (((level, corners), right), below) in
                        line.iter_mut().zip(&*corners).zip(&*rights).zip(&*belows)
                    {
                        let [a, b, c, d] = P::widen(*corners);
                        let (top, bottom) = (a + right * (b - a), c + right * (d - c));
                        *level = P::nearest(top + below * (bottom - top));
                    }
                },
            );
            row.copy_from_slice(&levels[..row.len()]);
        }
        out
    }
}

/// The pixel before a coordinate, and the share of the one after, with the edges repeated.
#[inline(always)]
fn split(at: f32, last: f32) -> (u32, f32) {
    let at = if at > 0.0 { at } else { 0.0 };
    let at = if at < last { at } else { last };
    let before = if at < last { at.floor() } else { last - 1.0 };
    // Adding 2^23 leaves a whole number in the low bits.
    ((before + 8_388_608.0).to_bits() & 0x7f_ffff, at - before)
}
