//! The average-half-face of one row of pixels.

use image::GrayImage;
use symmetry::Face;

#[allow(clippy::print_stdout)]
fn main() {
    let image = GrayImage::from_raw(4, 1, vec![10, 20, 31, 50]).unwrap();
    assert_eq!(Face::AverageHalf.of(&image).into_raw(), [30.0, 25.5]);
    println!("{:?}", Face::Weighted(0.5).of(&image).into_raw());
}
