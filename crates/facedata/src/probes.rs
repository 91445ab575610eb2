//! Joining a gallery and its probes, which were opened apart.

use std::path::PathBuf;

use crate::error::some_of;
use crate::scale::on_one_scale;
use crate::{Dataset, Error, Role, Sample};

impl Dataset {
    /// One data set in which all of these samples are the gallery, and all of `probes` are probes.
    /// People are matched by name.
    pub fn with_probes(self, probes: Self) -> Result<Self, Error> {
        let place = PathBuf::from(&probes.name);
        if std::mem::discriminant(&self.kind) != std::mem::discriminant(&probes.kind) {
            return Err(Error::content(
                &place,
                "the probes are another kind of data than the gallery",
            ));
        }
        let (gallery, probes) = on_one_scale(self, probes)?;
        let mut named = Vec::new();
        for (dataset, role) in [(&gallery, Role::Gallery), (&probes, Role::Probe(None))] {
            named.extend(dataset.samples.iter().map(|sample| {
                let (name, roles) = (format!("{role}/{}", sample.name), vec![role.clone()]);
                (
                    dataset.people[sample.person].clone(),
                    Sample {
                        name,
                        roles,
                        ..sample.clone()
                    },
                )
            }));
        }
        let joined = Self::checked(&place, &gallery.name, named)?;
        if joined.people.len() == gallery.people.len() + probes.people.len() {
            let (theirs, ours) = (some_of(&probes.people), some_of(&gallery.people));
            let problem = format!(
                "none of its people ({theirs}) is in the gallery ({ours}); name them alike"
            );
            return Err(Error::content(&place, problem));
        }
        Ok(Self {
            kind: gallery.kind,
            synthetic: gallery.synthetic || probes.synthetic,
            notes: [gallery.notes, probes.notes].concat(),
            passed_over: [gallery.passed_over, probes.passed_over].concat(),
            roles_name: "given",
            matrix_extremes: gallery.matrix_extremes,
            ..joined
        })
    }
}
