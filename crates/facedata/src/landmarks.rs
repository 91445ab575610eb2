//! Known points on a face.

/// Points on a face as `[x, y]`, with (0, 0) the centre of the top left pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Landmarks {
    /// The two eyes, in either order.
    pub eyes: Option<[[f32; 2]; 2]>,
    /// The tip of the nose.
    pub nose: Option<[f32; 2]>,
}
