//! Paper 2's normalisation of one image.

use image::{GrayImage, Luma};
use prepare::{Window, equalize};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), prepare::Error> {
    let photograph = GrayImage::from_fn(256, 384, |x, y| Luma([(x + y) as u8]));
    let window = Window::from_eyes([[101.0, 167.0], [163.0, 166.0]], [11.0, 18.0], (50, 60))?;
    let face = equalize(&window.cut(&photograph)?);
    assert_eq!(face.dimensions(), (50, 60));
    println!("{window:?}");
    Ok(())
}
