//! A figure as pixels.

use std::io::Cursor;

use tiny_skia::{FillRule, LineJoin, Paint, Pixmap, Stroke, StrokeDash, Transform};

use super::{Colour, Figure, Outline};
use crate::Error;

const SCALE: f32 = 2.0;

impl Figure {
    /// At twice its size.
    pub(crate) fn png(&self) -> Result<Vec<u8>, Error> {
        let [width, height] = [self.width, self.height].map(|side| (SCALE * side) as u32);
        let mut pixels =
            Pixmap::new(width, height).ok_or_else(|| Error::drawing("the figure has no area"))?;
        let enlarged = Transform::from_scale(SCALE, SCALE);
        for outline in self.outlines() {
            match outline {
                Outline::Filled(path, colour) => {
                    pixels.fill_path(&path, &paint(colour), FillRule::Winding, enlarged, None)
                }
                Outline::Stroked(path, pen) => {
                    let stroke = Stroke {
                        width: pen.width,
                        line_join: LineJoin::Round,
                        dash: pen.dash.and_then(|dash| StrokeDash::new(dash.into(), 0.0)),
                        ..Stroke::default()
                    };
                    pixels.stroke_path(&path, &paint(pen.colour), &stroke, enlarged, None);
                }
            }
        }
        let image = image::RgbaImage::from_raw(width, height, pixels.take());
        encode(
            image
                .ok_or_else(|| Error::drawing("the figure has too few pixels"))?
                .into(),
        )
    }
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

pub(crate) fn encode(image: image::DynamicImage) -> Result<Vec<u8>, Error> {
    let mut png = Cursor::new(Vec::new());
    image
        .write_to(&mut png, image::ImageFormat::Png)
        .map_err(Error::drawing)?;
    Ok(png.into_inner())
}
