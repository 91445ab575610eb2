//! Turning, scaling and shifting, and cutting images out by that.

use image::{Rgb, RgbImage};

/// The most samples across one pixel of a cut.
const MOST_SAMPLES: f32 = 8.0;

/// The map p ↦ a p + b of points as complex numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    a: [f32; 2],
    b: [f32; 2],
}

impl Similarity {
    /// The one that takes the points `from` nearest to the points `to`, by least squares. With p and q
    /// those points less their means, a = Σ p̄ q / Σ |p|².
    pub fn between(from: &[[f32; 2]], to: &[[f32; 2]]) -> Self {
        let mean = |points: &[[f32; 2]]| {
            [0, 1].map(|axis| {
                points.iter().map(|point| point[axis]).sum::<f32>() / points.len() as f32
            })
        };
        let from_mean = mean(from);
        let to_mean = mean(to);
        let mut sum = [0.0; 2];
        let mut squares = 0.0;
        for (p, q) in from.iter().zip(to) {
            let p = [p[0] - from_mean[0], p[1] - from_mean[1]];
            let q = [q[0] - to_mean[0], q[1] - to_mean[1]];
            sum[0] += p[0] * q[0] + p[1] * q[1];
            sum[1] += p[0] * q[1] - p[1] * q[0];
            squares += p[0] * p[0] + p[1] * p[1];
        }
        Self::taking(from_mean, to_mean, sum.map(|part| part / squares))
    }

    /// The one that takes `from` to `to`, with this scale and this angle in radians.
    pub(crate) fn about(from: [f32; 2], to: [f32; 2], scale: f32, angle: f32) -> Self {
        Self::taking(from, to, [scale * angle.cos(), scale * angle.sin()])
    }

    fn taking(from: [f32; 2], to: [f32; 2], a: [f32; 2]) -> Self {
        let [x, y] = Self { a, b: [0.0; 2] }.apply(from);
        Self {
            a,
            b: [to[0] - x, to[1] - y],
        }
    }

    /// Where it takes a point.
    pub fn apply(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let Self { a, b } = self;
        [a[0] * x - a[1] * y + b[0], a[1] * x + a[0] * y + b[1]]
    }

    /// The map that undoes it.
    pub fn inverse(&self) -> Self {
        let square = self.scale().powi(2);
        Self::taking(self.b, [0.0; 2], [self.a[0] / square, -self.a[1] / square])
    }

    /// What it multiplies lengths by.
    pub fn scale(&self) -> f32 {
        self.a[0].hypot(self.a[1])
    }

    /// How far it turns clockwise, in radians.
    pub fn angle(&self) -> f32 {
        self.a[1].atan2(self.a[0])
    }

    /// A square image whose pixel p shows the point `apply(p)` of `image`, and black outside that. It
    /// is sampled bilinearly, several times in each pixel where it shrinks, so that nothing aliases.
    pub fn cut(&self, image: &RgbImage, side: u32) -> RgbImage {
        let samples = (self.scale() / 1.5).round().clamp(1.0, MOST_SAMPLES) as u32;
        let offsets: Vec<f32> = (0..samples)
            .map(|sample| (sample as f32 + 0.5) / samples as f32 - 0.5)
            .collect();
        RgbImage::from_fn(side, side, |x, y| {
            let mut sum = [0.0; 3];
            for down in &offsets {
                for across in &offsets {
                    add_sample(
                        &mut sum,
                        image,
                        self.apply([x as f32 + across, y as f32 + down]),
                    );
                }
            }
            Rgb(sum.map(|level| (level / (samples * samples) as f32 + 0.5) as u8))
        })
    }
}

fn add_sample(sum: &mut [f32; 3], image: &RgbImage, [x, y]: [f32; 2]) {
    if !(x > -1.0 && y > -1.0) {
        return;
    }
    // The pixels to the right and below, and their shares.
    let [column, row] = [(x + 1.0) as u32, (y + 1.0) as u32];
    let [right, below] = [x + 1.0 - column as f32, y + 1.0 - row as f32];
    for (row, vertical) in [(row.wrapping_sub(1), 1.0 - below), (row, below)] {
        for (column, horizontal) in [(column.wrapping_sub(1), 1.0 - right), (column, right)] {
            if let Some(Rgb(levels)) = image.get_pixel_checked(column, row) {
                for (sum, &level) in sum.iter_mut().zip(levels) {
                    *sum += vertical * horizontal * f32::from(level);
                }
            }
        }
    }
}
