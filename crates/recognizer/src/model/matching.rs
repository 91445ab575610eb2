//! Naming the person in an image, and checking a claim.

use classify::{Gallery, Neighbour};

use super::calibration::{Calibration, check_rate};
use super::curve::Curve;
use super::{Model, Probe};
use crate::Error;
use pipeline::stages::Codes;

/// A person in the gallery, as seen from a probe.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// The person's name.
    pub subject: String,
    /// The distance to their nearest template. For an SVM, the pairs that they lost.
    pub distance: f32,
    /// Whether the probe is taken to be this person.
    pub accepted: bool,
    /// What the distance must be below, for that template. Nothing if the model has no thresholds.
    pub threshold: Option<f32>,
    /// How often a stranger comes that near: to anybody in `identify`, and to this person in
    /// `verify`. Nothing if the model has no thresholds.
    pub stranger_rate: Option<f64>,
}

/// How near a probe must come to be accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Strictness {
    /// As the rates that the model was trained with say.
    #[default]
    AsTrained,
    /// So near that this share of strangers are accepted.
    FalseAccepts(f64),
    /// Nearer than this distance, whichever template it is.
    Threshold(f32),
}

/// One question's way of deciding.
struct Judge {
    curve: Option<Curve>,
    rate: f64,
    fixed_threshold: Option<f32>,
}

impl Judge {
    fn verdict(&self, model: &Model, probe: &Probe, nearest: Neighbour) -> Match {
        let (template, distance) = (&model.roster.templates[nearest.index], nearest.distance);
        let calibrated = self
            .curve
            .as_ref()
            .map(|curve| template.share * curve.threshold(self.rate));
        let threshold = self.fixed_threshold.or(calibrated);
        Match {
            subject: model.roster.people[template.person].to_string(),
            distance,
            accepted: probe.is_face && threshold.is_some_and(|threshold| distance < threshold),
            threshold,
            stranger_rate: self
                .curve
                .as_ref()
                .map(|curve| curve.rate(distance / template.share)),
        }
    }
}

impl Model {
    /// For each probe, the `top` nearest people, nearest first. Only the first can be accepted.
    /// A probe with no face to centre on gets none.
    pub fn identify(&self, probes: &[Probe], top: usize) -> Result<Vec<Vec<Match>>, Error> {
        self.identify_with(probes, top, Strictness::AsTrained)
    }

    /// As [`Model::identify`], with another strictness.
    pub fn identify_with(
        &self,
        probes: &[Probe],
        top: usize,
        strictness: Strictness,
    ) -> Result<Vec<Vec<Match>>, Error> {
        let judge = self.judge(strictness, self.rates.identify, |curves| curves.identify)?;
        let mut rankings = self.rank(&self.codes_of(probes)?, top)?.into_iter();
        let mut answers = Vec::new();
        for probe in probes {
            let ranking = probe
                .sample
                .as_ref()
                .and_then(|_| rankings.next())
                .unwrap_or_default();
            let mut matches: Vec<Match> = ranking
                .into_iter()
                .map(|nearest| judge.verdict(self, probe, nearest))
                .collect();
            matches
                .iter_mut()
                .skip(1)
                .for_each(|further| further.accepted = false);
            answers.push(matches);
        }
        Ok(answers)
    }

    /// Whether a probe shows `subject`. With no face to centre on, its distance is infinite. A
    /// model that has no thresholds cannot tell, which is an error.
    pub fn verify(&self, subject: &str, probe: &Probe) -> Result<Match, Error> {
        self.verify_with(subject, probe, Strictness::AsTrained)
    }

    /// As [`Model::verify`], with another strictness.
    pub fn verify_with(
        &self,
        subject: &str,
        probe: &Probe,
        strictness: Strictness,
    ) -> Result<Match, Error> {
        self.refuse_classifier("has no threshold to verify with")?;
        let person = self.roster.find(subject)?;
        let rows = self.roster.rows_where(|template| template.person == person);
        let judge = self.judge(strictness, self.rates.verify, |curves| {
            curves.for_claim(rows.len())
        })?;
        if judge.curve.is_none() && judge.fixed_threshold.is_none() {
            return Err(Error::NoThresholds(self.needs()));
        }
        let mut nearest = Neighbour {
            index: 0,
            distance: f32::INFINITY,
        };
        if probe.sample.is_some() {
            let own = self.roster.codes_of(&rows);
            let own = Gallery::from_values(own.values, own.width, self.recipe.distance())?;
            nearest = own.nearest(&self.codes_of(std::slice::from_ref(probe))?.matrix(), 1)?[0][0];
        }
        Ok(judge.verdict(
            self,
            probe,
            Neighbour {
                index: rows[nearest.index],
                ..nearest
            },
        ))
    }

    fn judge(
        &self,
        strictness: Strictness,
        trained_rate: f64,
        curve: impl FnOnce(Calibration) -> Curve,
    ) -> Result<Judge, Error> {
        let curve = self
            .calibration
            .as_ref()
            .map(|calibration| curve(calibration.for_gallery(&self.roster)));
        let judge = Judge {
            curve,
            rate: trained_rate,
            fixed_threshold: None,
        };
        if strictness != Strictness::AsTrained {
            self.refuse_classifier("has scores that take no threshold")?;
        }
        match strictness {
            Strictness::AsTrained => Ok(judge),
            Strictness::FalseAccepts(_) if judge.curve.is_none() => {
                Err(Error::NoThresholds(self.needs()))
            }
            Strictness::FalseAccepts(rate) => check_rate(rate).map(|()| Judge { rate, ..judge }),
            Strictness::Threshold(distance) if distance > 0.0 && distance.is_finite() => {
                Ok(Judge {
                    fixed_threshold: Some(distance),
                    ..judge
                })
            }
            Strictness::Threshold(distance) => Err(Error::setting(
                "threshold",
                distance,
                "write a distance above 0",
            )),
        }
    }

    /// The codes of those probes that have a sample.
    fn codes_of(&self, probes: &[Probe]) -> Result<Codes, Error> {
        let samples = probes.iter().filter_map(|probe| probe.sample.as_ref());
        self.encode(
            samples.map(|sample| sample.prepared.clone()).collect(),
            false,
        )
    }

    /// For each code, the nearest template of each of the `top` nearest people.
    pub(super) fn rank(&self, codes: &Codes, top: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        let gallery = self.roster.codes.as_ref().ok_or(Error::EmptyGallery)?;
        let labels = self.roster.labels();
        if codes.values.is_empty() {
            return Ok(Vec::new());
        }
        let Some(votes) = &self.votes else {
            return Ok(gallery.nearest_labels(&codes.matrix(), &labels, top)?);
        };
        // An SVM gives the pairs that each person lost. Any template of theirs stands for them.
        let mut rows = vec![0; self.roster.people.len()];
        labels
            .iter()
            .enumerate()
            .for_each(|(row, &person)| rows[person] = row);
        let by_votes = |lost: &[f32]| {
            let mut people: Vec<Neighbour> = rows
                .iter()
                .zip(lost)
                .map(|(&index, &distance)| Neighbour { index, distance })
                .collect();
            people.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            people.truncate(top);
            people
        };
        let parts = votes.fold(codes, Vec::new, |rankings, _, lost| {
            rankings.push(by_votes(lost))
        })?;
        Ok(parts.into_iter().flatten().collect())
    }
}
