//! Turning, scaling and shifting, and cutting images out by that.

use image::{Rgb, RgbImage};

/// The most samples across one pixel of a cut.
const MOST_SAMPLES: f32 = 8.0;
/// With so many across, the mean of the nearest pixels is as smooth as that of interpolated ones.
const NEAREST_FROM: u32 = 3;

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
        if samples >= NEAREST_FROM {
            return self.cut_by_nearest(image, side, &offsets);
        }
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

    fn cut_by_nearest(&self, image: &RgbImage, side: u32, offsets: &[f32]) -> RgbImage {
        // Places are whole numbers of 2⁻¹⁶ of a pixel, whose rounding is a shift.
        let fixed = |point: [f32; 2]| point.map(|value| (value.clamp(-1e9, 1e9) * 65_536.0) as i64);
        let turn = Self {
            b: [0.0; 2],
            ..*self
        };
        let steps: Vec<[i64; 2]> = offsets
            .iter()
            .flat_map(|&down| {
                offsets
                    .iter()
                    .map(move |&across| fixed(turn.apply([across, down])))
            })
            .collect();
        let (pixels, width, height) = (
            image.as_raw().as_chunks::<3>().0,
            u64::from(image.width()),
            u64::from(image.height()),
        );
        RgbImage::from_fn(side, side, |x, y| {
            let [x, y] = fixed(self.apply([x as f32, y as f32]).map(|value| value + 0.5));
            let mut sums = [0u32; 3];
            for [across, down] in &steps {
                let [column, row] =
                    [x + across, y + down].map(|place| (place >> 16).cast_unsigned());
                if column < width && row < height {
                    for (sum, level) in sums.iter_mut().zip(pixels[(row * width + column) as usize])
                    {
                        *sum += u32::from(level);
                    }
                }
            }
            Rgb(sums.map(|sum| (sum as f32 / steps.len() as f32 + 0.5) as u8))
        })
    }
}

#[inline]
fn add_sample(sum: &mut [f32; 3], image: &RgbImage, [x, y]: [f32; 2]) {
    if !(x > -1.0 && y > -1.0) {
        return;
    }
    // The pixels to the right and below, and their shares.
    let [column, row] = [(x + 1.0) as u32, (y + 1.0) as u32];
    let [right, below] = [x + 1.0 - column as f32, y + 1.0 - row as f32];
    if (1..image.width()).contains(&column) && (1..image.height()).contains(&row) {
        // All four pixels are there, as they nearly always are.
        let pitch = 3 * image.width() as usize;
        let corner = (row as usize - 1) * pitch + 3 * (column as usize - 1);
        for (first, vertical) in [(corner, 1.0 - below), (corner + pitch, below)] {
            let levels = &image.as_raw()[first..first + 6];
            for channel in 0..3 {
                let [left, other] = [levels[channel], levels[channel + 3]].map(f32::from);
                sum[channel] += vertical * (left + right * (other - left));
            }
        }
        return;
    }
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
