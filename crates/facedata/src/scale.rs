//! Putting a matrix's images on the scale of other images.
//!
//! A matrix's values are used as they are, whatever their scale. But beside image files, which
//! always give levels from 0 to 255, they must be on that scale too.

use std::path::Path;
use std::sync::Arc;

use crate::dataset::Source;
use crate::picture::UNIT_SCALE;
use crate::{Dataset, Error, Picture};

/// Two matrices are on different scales if one's values span this many times the other's.
const SPAN_RATIO: f32 = 16.0;

/// Whether values from `least` to `most` go further below zero than a filter's ringing does.
pub fn has_negative_levels((least, most): (f32, f32)) -> bool {
    least < -0.1 * most.max(0.0)
}

impl Dataset {
    /// The same data with grey levels from 0 to 255, as image files give them. Only a matrix can
    /// have another scale; it is converted from 0 to 1 or from 16 bits, and refused otherwise.
    pub fn in_grey_levels(mut self) -> Result<Self, Error> {
        let Some((least, most)) = self.matrix_extremes.take() else {
            return Ok(self);
        };
        if has_negative_levels((least, most)) || most > 65_535.0 {
            let problem = format!(
                "its values run from {least} to {most}, and image files give 0 to 255; save it on that scale"
            );
            return Err(Error::content(Path::new(&self.name), problem));
        }
        let factor = match most {
            _ if UNIT_SCALE.contains(&most) => 255.0,
            ..512.0 => return Ok(self),
            _ => 1.0 / 257.0,
        };
        for sample in &mut self.samples {
            if let Source::Memory(picture) = &mut sample.source {
                *picture = Arc::new(Picture::scaled(
                    Picture::clone(picture).into_floats(),
                    factor,
                ));
            }
        }
        Ok(self)
    }
}

pub(crate) fn on_one_scale(gallery: Dataset, probes: Dataset) -> Result<(Dataset, Dataset), Error> {
    let Some((ours, theirs)) = gallery.matrix_extremes.zip(probes.matrix_extremes) else {
        return Ok((gallery.in_grey_levels()?, probes.in_grey_levels()?));
    };
    let ratio = (ours.1 - ours.0) / (theirs.1 - theirs.0);
    let is_signed = |(least, most): (f32, f32)| least < -0.5 * most;
    let has_other_signs =
        (is_signed(ours) && theirs.0 >= 0.0) || (is_signed(theirs) && ours.0 >= 0.0);
    if ratio.max(1.0 / ratio) > SPAN_RATIO || has_other_signs {
        let problem = format!(
            "its values run from {} to {}, and the gallery's from {} to {}; save both on one scale",
            theirs.0, theirs.1, ours.0, ours.1
        );
        return Err(Error::content(Path::new(&probes.name), problem));
    }
    Ok((gallery, probes))
}
