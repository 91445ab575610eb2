//! One pass of YuNet over an image, at the image's own size.
//!
//! For each cell of three grids the network gives two scores, a box and five points. A score is the
//! root of their product, a place is (cell + value) x stride, and a size is exp(value) x stride.

use image::RgbImage;

use crate::runtime::Network;
use crate::{Detection, Error, Rectangle};

const STRIDES: [u32; 3] = [8, 16, 32];
/// Each grid's outputs, with their values for one cell.
const OUTPUTS: [(&str, usize); 4] = [("cls", 1), ("obj", 1), ("bbox", 4), ("kps", 10)];

/// What each cell found, if it reaches `least_score`. Several cells find each face.
pub(crate) fn pass(
    network: &Network,
    image: &RgbImage,
    least_score: f32,
) -> Result<Vec<Detection>, Error> {
    let [width, height] =
        [image.width(), image.height()].map(|side| side.next_multiple_of(STRIDES[2]));
    let names = STRIDES.map(|stride| OUTPUTS.map(|(name, _)| format!("{name}_{stride}")));
    let outputs = network.run(
        (width, height),
        padded_levels(image, width, height),
        names.as_flattened(),
    )?;

    let mut findings = Vec::new();
    for (stride, [class, object, boxes, points]) in STRIDES.into_iter().zip(outputs.as_chunks().0) {
        let columns = (width / stride) as usize;
        let cells = columns * (height / stride) as usize;
        if [class, object, boxes, points].map(Vec::len) != OUTPUTS.map(|(_, values)| cells * values)
        {
            return Err(network.file().unsuitable("its outputs are not YuNet's"));
        }
        for cell in 0..cells {
            let score = (class[cell].clamp(0.0, 1.0) * object[cell].clamp(0.0, 1.0)).sqrt();
            if score >= least_score {
                let place = |offsets: &[f32]| {
                    [
                        ((cell % columns) as f32 + offsets[0]) * stride as f32,
                        ((cell / columns) as f32 + offsets[1]) * stride as f32,
                    ]
                };
                let size = |value: usize| boxes[4 * cell + value].exp() * stride as f32;
                findings.push(Detection {
                    bounds: Rectangle::around(place(&boxes[4 * cell..]), size(2), size(3)),
                    points: std::array::from_fn(|point| place(&points[10 * cell + 2 * point..])),
                    score,
                });
            }
        }
    }
    findings.retain(|face| {
        face.bounds.area().is_normal()
            && face
                .points
                .as_flattened()
                .iter()
                .all(|value| value.is_finite())
    });
    Ok(findings)
}

/// Blue, green and red from 0 to 255, with zeros to the right and below.
fn padded_levels(image: &RgbImage, width: u32, height: u32) -> Vec<f32> {
    let mut pixels = vec![[0.0; 3]; width as usize * height as usize];
    let rows = image.chunks_exact(3 * image.width() as usize);
    for (out, row) in pixels.chunks_exact_mut(width as usize).zip(rows) {
        for (out, &[red, green, blue]) in out.iter_mut().zip(row.as_chunks().0) {
            *out = [blue, green, red].map(f32::from);
        }
    }
    pixels.into_flattened()
}
