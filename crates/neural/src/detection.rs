//! A face that has been found.

/// The two eyes, the tip of the nose, and the two corners of the mouth. Each pair starts at the
/// image's left.
pub type Points = [[f32; 2]; 5];

/// A box in an image. It may reach past the image's edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    /// The x of its left edge.
    pub left: f32,
    /// The y of its top edge.
    pub top: f32,
    /// Its width.
    pub width: f32,
    /// Its height.
    pub height: f32,
}

impl Rectangle {
    pub(crate) fn around([x, y]: [f32; 2], width: f32, height: f32) -> Self {
        Self {
            left: x - width / 2.0,
            top: y - height / 2.0,
            width,
            height,
        }
    }

    /// Its middle.
    pub fn centre(&self) -> [f32; 2] {
        [self.left + self.width / 2.0, self.top + self.height / 2.0]
    }

    /// Its width times its height.
    pub fn area(&self) -> f32 {
        self.width * self.height
    }

    /// The side of a square as large.
    pub fn side(&self) -> f32 {
        self.area().sqrt()
    }

    /// The area that two boxes share, over that of the smaller.
    pub fn overlap(&self, other: &Self) -> f32 {
        let across =
            (self.left + self.width).min(other.left + other.width) - self.left.max(other.left);
        let down = (self.top + self.height).min(other.top + other.height) - self.top.max(other.top);
        across.max(0.0) * down.max(0.0) / self.area().min(other.area())
    }
}

/// A face in an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// From the forehead to the chin.
    pub bounds: Rectangle,
    /// Its landmarks.
    pub points: Points,
    /// How sure the detector is, from 0 to 1.
    pub score: f32,
}

/// Two boxes are one face if they share more of the smaller than this.
const SAME_FACE: f32 = 0.55;

impl Detection {
    /// The same face in another image, where `place` gives each point and lengths are `scale` times as long.
    pub(crate) fn moved(&self, scale: f32, place: impl Fn([f32; 2]) -> [f32; 2]) -> Self {
        let Rectangle { width, height, .. } = self.bounds;
        Self {
            bounds: Rectangle::around(place(self.bounds.centre()), scale * width, scale * height),
            points: self.points.map(place),
            score: self.score,
        }
    }

    /// The same face in the mirror image of an image so wide.
    pub(crate) fn mirrored(&self, width: u32) -> Self {
        let mut mirrored = self.moved(1.0, |[x, y]| [width as f32 - 1.0 - x, y]);
        mirrored.points.swap(0, 1);
        mirrored.points.swap(3, 4);
        mirrored
    }

    /// The mean of several findings of one face, weighted by their scores. It keeps the highest score.
    pub(crate) fn mean(findings: &[Self]) -> Option<Self> {
        let total: f32 = findings.iter().map(|finding| finding.score).sum();
        let mean = |pair_of: &dyn Fn(&Self) -> [f32; 2]| {
            [0, 1].map(|axis| {
                findings
                    .iter()
                    .map(|finding| finding.score * pair_of(finding)[axis])
                    .sum::<f32>()
                    / total
            })
        };
        let [width, height] = mean(&|finding| [finding.bounds.width, finding.bounds.height]);
        Some(Self {
            bounds: Rectangle::around(mean(&|finding| finding.bounds.centre()), width, height),
            points: std::array::from_fn(|point| mean(&|finding| finding.points[point])),
            score: findings
                .iter()
                .map(|finding| finding.score)
                .reduce(f32::max)?,
        })
    }

    pub(crate) fn is_same_face(&self, other: &Self) -> bool {
        self.bounds.overlap(&other.bounds) > SAME_FACE
    }

    /// How much a face is the subject of an image of this size: its side, lowered by its distance
    /// from the middle. A face at the edge must be four times as large to win.
    pub fn prominence(&self, (width, height): (u32, u32)) -> f32 {
        let [x, y] = self.bounds.centre();
        let off_centre = (2.0 * x / width as f32 - 1.0).hypot(2.0 * y / height as f32 - 1.0);
        self.bounds.side() / (1.0 + 3.0 * off_centre * off_centre)
    }
}

/// The surest finding of each face, surest first.
pub(crate) fn one_for_each_face(mut findings: Vec<Detection>) -> Vec<Detection> {
    findings.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Detection> = Vec::new();
    for finding in findings {
        if !kept.iter().any(|surer| surer.is_same_face(&finding)) {
            kept.push(finding);
        }
    }
    kept
}
