//! The large arrays that a method holds on one split, which a job adds up before it starts.

pub(crate) const SINGLE: f64 = size_of::<f32>() as f64;
pub(crate) const DOUBLE: f64 = size_of::<f64>() as f64;
/// An eigendecomposition holds its matrix, its vectors and twice as much scratch.
const EIGEN_MATRICES: f64 = 4.0;
/// Packing pads a basis to a multiple of so many directions, and a gallery to so many rows.
const BASIS_PADDING: f64 = 32.0;
pub(super) const GALLERY_PADDING: f64 = 64.0;

/// The counts that memory depends on. They are floats, whose products cannot overflow.
pub(crate) struct Sizes {
    /// The training samples.
    pub training: f64,
    pub people: f64,
    pub gallery: f64,
    /// The gallery's samples of the two people who have the most.
    pub largest_pair: f64,
    /// The gallery and the probes.
    pub encoded: f64,
    /// The values in a sample.
    pub values: f64,
    /// The width and height of a full face.
    pub image: [f64; 2],
    /// The components that the settings keep.
    pub kept: f64,
    /// The directions that are formed as images.
    pub directions: f64,
    pub threads: f64,
    /// Whether the result is kept as a model.
    pub stored: bool,
}

/// Bytes.
#[derive(Default)]
pub(crate) struct Memory {
    /// The first step, which methods with the same start share.
    pub decomposition: f64,
    /// What is held until the split is scored.
    pub held: f64,
    /// What is held only while a thread works on the method.
    pub working: f64,
}

impl Sizes {
    /// The side of the matrix that principal components come from.
    fn side(&self) -> f64 {
        self.training.min(self.values)
    }

    /// The bytes for matching codes of this length.
    pub(super) fn matching(&self, code_length: f64) -> f64 {
        (self.encoded + self.gallery + GALLERY_PADDING) * code_length * SINGLE
    }

    /// For a projection of the principal components to codes of this length.
    pub(super) fn linear(&self, code_length: f64) -> Memory {
        self.linear_with_scratch(code_length, 2.0 * self.side() * self.kept)
    }

    /// The same, where fitting holds so many doubles.
    pub(super) fn linear_with_scratch(&self, code_length: f64, scratch: f64) -> Memory {
        let directions = if self.stored {
            // Writing the file takes two more copies.
            with_packed_copy(code_length) + 2.0 * code_length
        } else {
            with_packed_copy(code_length.min(self.directions)) + self.directions
        };
        Memory {
            decomposition: EIGEN_MATRICES * self.side().powi(2) * DOUBLE,
            held: self.side() * with_packed_copy(code_length) * DOUBLE
                + self.encoded * code_length * SINGLE,
            working: (scratch.max(self.values * directions) * DOUBLE)
                .max(self.matching(code_length)),
        }
    }
}

/// The columns that a basis of so many directions takes.
pub(super) fn with_packed_copy(directions: f64) -> f64 {
    directions + (directions / BASIS_PADDING).ceil() * BASIS_PADDING
}
