//! How much a patch of surface is shaped as the middle of a face: a nose's tip and ridge between two
//! eye sockets.
//!
//! The patch and that shape each lose their best quadratic surface first, which is the head's tilt
//! and roundness. What is left of the two is correlated.

use std::ops::RangeInclusive;

/// The patch, in millimetres across and down from the tip.
const ACROSS_MM: RangeInclusive<i8> = -35..=35;
const DOWN_MM: RangeInclusive<i8> = -50..=25;
const STEP_MM: usize = 5;

/// A Gaussian bump on both sides of the face, in millimetres.
struct Bump {
    centre: [f32; 2],
    spread: [f32; 2],
    height: f32,
}

const TIP: Bump = Bump {
    centre: [0.0, 0.0],
    spread: [9.0, 8.0],
    height: 12.0,
};
const RIDGE: Bump = Bump {
    centre: [0.0, -18.0],
    spread: [7.0, 13.0],
    height: 9.0,
};
const EYE_SOCKET: Bump = Bump {
    centre: [26.0, -33.0],
    spread: [11.0, 8.0],
    height: -5.0,
};

impl Bump {
    fn at(&self, [x, y]: [f32; 2]) -> f32 {
        let away = ((x.abs() - self.centre[0]) / self.spread[0])
            .hypot((y - self.centre[1]) / self.spread[1]);
        self.height * (-0.5 * away * away).exp()
    }
}

pub(super) struct FaceShape {
    offsets: Vec<[f32; 2]>,
    /// Orthonormal: six that span the quadratic surfaces, and then what is left of the shape.
    directions: Vec<Vec<f32>>,
}

impl FaceShape {
    pub(super) fn new() -> Self {
        let row = |y: i8| {
            ACROSS_MM
                .step_by(STEP_MM)
                .map(move |x| [f32::from(x), f32::from(y)])
        };
        let offsets: Vec<[f32; 2]> = DOWN_MM.step_by(STEP_MM).flat_map(row).collect();
        let surfaces: [fn([f32; 2]) -> f32; 7] = [
            |_| 1.0,
            |[x, _]| x,
            |[_, y]| y,
            |[x, _]| x * x,
            |[x, y]| x * y,
            |[_, y]| y * y,
            |offset| TIP.at(offset) + RIDGE.at(offset) + EYE_SOCKET.at(offset),
        ];
        let mut directions: Vec<Vec<f32>> = Vec::new();
        for surface in surfaces {
            let rest = without(offsets.iter().copied().map(surface).collect(), &directions);
            let length = dot(&rest, &rest).sqrt();
            directions.push(rest.into_iter().map(|value| value / length).collect());
        }
        Self {
            offsets,
            directions,
        }
    }

    /// From -1 to 1, for the patch that has this `depth` at each offset in millimetres.
    pub(super) fn correlation(&self, depth: impl Fn([f32; 2]) -> f32) -> f32 {
        let (quadratics, shape) = self.directions.split_at(self.directions.len() - 1);
        let rest = without(
            self.offsets.iter().copied().map(depth).collect(),
            quadratics,
        );
        dot(&rest, &shape[0]) / dot(&rest, &rest).sqrt().max(f32::MIN_POSITIVE)
    }
}

/// Summed in lanes, so that it is vectorised. The patch has a multiple of their number of points.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

/// `values` less their parts along orthonormal `directions`.
fn without(mut values: Vec<f32>, directions: &[Vec<f32>]) -> Vec<f32> {
    for direction in directions {
        let share = dot(&values, direction);
        for (value, along) in values.iter_mut().zip(direction) {
            *value -= share * along;
        }
    }
    values
}
