//! Data sets of generated faces.

use crate::dataset::Source;
use crate::synthetic::SHOTS;
use crate::{Dataset, Kind, RangeFormat, Sample, Synthetic};

impl Synthetic {
    /// A data set of photographs, with their eye positions.
    pub fn faces(&self) -> Dataset {
        self.dataset("synthetic", Kind::Photographs)
    }

    /// A data set of range images, with no landmarks.
    pub fn range_faces(&self) -> Dataset {
        self.dataset(
            "synthetic-range",
            Kind::Range(RangeFormat {
                pixel_mm: self.pixel_mm(),
                ..Default::default()
            }),
        )
    }

    fn dataset(&self, name: &str, kind: Kind) -> Dataset {
        let shots =
            (0..self.people).flat_map(|person| (0..self.shots).map(move |shot| (person, shot)));
        let named = shots.map(|(person, shot)| {
            let (name, (condition, azimuth, _)) = (
                format!("person{:02}", person + 1),
                SHOTS[shot % SHOTS.len()],
            );
            let mut sample = Sample::new(
                format!("{name}/{}", shot + 1),
                Source::Synthetic(*self, person, shot),
            );
            sample.condition = Some(condition.into());
            if kind == Kind::Photographs {
                sample.light_angle = Some(azimuth.abs());
                sample.landmarks.eyes = self.landmarks(person, shot).eyes;
            }
            (name.into(), sample)
        });
        let mut dataset = Dataset::new(name, named.collect());
        (dataset.kind, dataset.synthetic) = (kind, true);
        dataset
    }
}
