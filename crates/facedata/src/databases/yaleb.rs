//! Extended Yale B, cropped: `yaleB01_P00A+010E-20.pgm`, with the light's azimuth and elevation.

use super::{arranged, digits};
use crate::folder::{Entry, Listing};
use crate::{Dataset, Protocol, Sample};

/// The angles between light and camera, in degrees, at which the five standard subsets meet.
const SUBSET_EDGES: [f32; 4] = [12.0, 25.5, 52.0, 77.5];

/// The person and the light's angle. Ambient shots and `.bad` files do not parse.
pub(super) fn parse(entry: &Entry) -> Option<(u32, f32)> {
    let stem = entry.stem();
    let (person, light) = stem.strip_prefix("yaleb")?.split_once("_p00a")?;
    let (azimuth, elevation) = light.split_once('e')?;
    let cosine = |degrees: &str| Some(f32::from(degrees.parse::<i16>().ok()?).to_radians().cos());
    Some((
        digits(person)?,
        (cosine(azimuth)? * cosine(elevation)?).acos().to_degrees(),
    ))
}

pub(super) fn read(listing: &Listing) -> Dataset {
    let found = listing.files.iter().filter_map(|entry| {
        let (person, angle) = parse(entry)?;
        let condition = Some(format!(
            "subset{}",
            1 + SUBSET_EDGES.partition_point(|&edge| edge < angle)
        ));
        Some((
            format!("yaleB{person:02}"),
            entry.stem(),
            Sample {
                condition,
                light_angle: Some(angle),
                ..entry.sample()
            },
        ))
    });
    let mut dataset = arranged("yaleb", found.collect());
    dataset.protocols = vec![("subset1", Protocol::Conditions(vec!["subset1".into()]))];
    dataset
}
