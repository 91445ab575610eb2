//! What looks wrong with images that were trained on or enrolled all the same.

use std::fmt;

/// An image is unlike its person if strangers come as near to somebody this often.
pub(super) const UNLIKE_RATE: f64 = 0.5;

/// An image under the wrong name must not give that name to its true person.
pub(super) const MISLABELLED_SHARE: f32 = 0.1;

/// Something that a user should look at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// The images of two names match each other.
    MayBeOnePerson {
        /// One name; in an enrolment, the new one.
        subject: String,
        /// The other.
        other: String,
    },
    /// An image is no nearer to its person's other images than a stranger's is.
    UnlikeItsPerson {
        /// The image.
        image: String,
        /// Its person.
        subject: String,
    },
    /// So many training images are unlike their people that the fault is not with single ones.
    PoorlyToldApart {
        /// The images that are unlike their people.
        unlike: usize,
        /// The images that were compared.
        compared: usize,
    },
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MayBeOnePerson { subject, other } => write!(
                formatter,
                "`{subject}` matches `{other}`. If they are one person, join them with `halfface rename --merge`; if not, look for an image under the wrong name."
            ),
            Self::UnlikeItsPerson { image, subject } => {
                write!(
                    formatter,
                    "{image} is unlike the other images of `{subject}`; check that it shows them."
                )
            }
            Self::PoorlyToldApart { unlike, compared } => write!(
                formatter,
                "{unlike} of {compared} images are unlike the other images of their people, so few faces will be accepted. Crop each image to its face, or align them with --center."
            ),
        }
    }
}
