//! Which settings each kind of data can take.

use facedata::Kind;

use super::SETTINGS;
use crate::{Center, Error, Face, Light, Preparation, Recipe};

impl Recipe {
    /// Refuses what cannot be done to data of this kind.
    pub(super) fn check_kind(&self, kind: Kind) -> Result<(), Error> {
        let Preparation {
            center,
            light,
            features,
            ..
        } = self.preparation;
        let by_nose = matches!(center, Center::Nose | Center::NoseUpright);
        match kind {
            Kind::Photographs if features.are_embedded() => self.check_embedding(),
            Kind::Range(_) if features.are_embedded() => Err(Error::setting(
                "features",
                features,
                "the embedder takes photographs, not range images",
            )),
            Kind::Photographs if by_nose => Err(Error::setting(
                "center",
                center,
                "it needs range images; pass --range",
            )),
            Kind::Range(_) if !by_nose && center != Center::None => Err(Error::setting(
                "center",
                center,
                "range images are centred by nose or nose-upright",
            )),
            Kind::Range(_) if matches!(light, Light::Log | Light::TanTriggs) => {
                Err(Error::setting(
                    "light",
                    light,
                    "range images have no light; use none or histeq",
                ))
            }
            Kind::Features => self.check_takes_vectors(),
            _ => Ok(()),
        }
    }

    fn check_embedding(&self) -> Result<(), Error> {
        let Preparation {
            center,
            size,
            shift,
            light,
            ..
        } = self.preparation;
        if !matches!(center, Center::Face | Center::Eyes | Center::None) {
            return Err(Error::setting(
                "center",
                center,
                "the embedder takes faces that are aligned by face or eyes, or by none if they are its crops already",
            ));
        }
        let changed = [
            ("size", size.is_some()),
            ("shift", shift != 0.0),
            ("light", light != Light::None),
        ];
        match changed.into_iter().find(|(_, is_changed)| *is_changed) {
            Some((key, _)) => Err(Error::setting(
                key,
                &self.settings()[key],
                "the embedder takes a crop of its own, as it is; leave this out",
            )),
            None => Ok(()),
        }
    }

    /// Refuses the first setting that needs images.
    fn check_takes_vectors(&self) -> Result<(), Error> {
        let for_vectors = Self {
            name: None,
            preparation: Preparation::PLAIN,
            face: Face::Full,
            ..*self
        };
        let allowed = for_vectors.settings();
        let stated = self.settings();
        let needs_images = self.fitting.method.definition().needs_images;
        for key in SETTINGS.iter().map(|setting| setting.key) {
            if stated.get(key) != allowed.get(key) || (needs_images && key == "method") {
                let value = stated.get(key).map_or("", String::as_str);
                let remedy = "it needs images, but these data are vectors; pass --shape WxH if they are pixels";
                return Err(Error::setting(key, value, remedy));
            }
        }
        Ok(())
    }
}
