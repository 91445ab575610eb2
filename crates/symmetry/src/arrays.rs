//! Images as `ndarray`'s arrays, which are indexed by row and then by column.

use image::Luma;
use ndarray::{Array2, ArrayView2};

use crate::FloatImage;

/// The image that `array` shows.
pub fn from_ndarray<T: Copy + Into<f32>>(array: ArrayView2<'_, T>) -> FloatImage {
    let (height, width) = array.dim();
    FloatImage::from_fn(width as u32, height as u32, |x, y| {
        Luma([array[(y as usize, x as usize)].into()])
    })
}

/// The levels of `image`.
pub fn to_ndarray(image: &FloatImage) -> Array2<f32> {
    let shape = (image.height() as usize, image.width() as usize);
    Array2::from_shape_fn(shape, |(y, x)| image[(x as u32, y as u32)][0])
}
