//! Scoring one probe set, a few probes at a time.

use eval::{Ranked, Ranker, Roc};
use pipeline::stages::{Codes, Matcher};

use super::Request;
use crate::{Answers, Error};

/// The distances between probes and people who are not theirs.
pub(crate) enum Impostors {
    NotMeasured,
    Counted(Roc),
    /// The gallery's people, and each probe's distance to each of them, its own included.
    Kept(Vec<usize>, Vec<f32>),
}

/// What one recipe gave on one probe set of one split.
pub(crate) struct Outcome {
    pub answers: Answers,
    /// Each probe's distance to its nearest gallery image.
    pub nearest: Vec<f32>,
    pub impostors: Impostors,
    pub sampled: Sampled,
    /// False for an SVM's votes, and where only ranks were asked for.
    pub has_curves: bool,
}

/// About so many impostors' distances give a smooth histogram.
const SAMPLED_IMPOSTORS: usize = 20_000;

/// Every genuine distance, and an even sample of the others.
#[derive(Clone, Default)]
pub(crate) struct Sampled {
    pub genuine: Vec<f32>,
    pub impostors: Vec<f32>,
}

/// An image that is to be recognised.
pub(super) struct Probe {
    pub sample: usize,
    pub person: usize,
    /// Whether its person has an image in the gallery, with a face or without.
    pub is_enrolled: bool,
    pub has_face: bool,
}

/// The distance from an image with no face to anybody.
const NO_FACE: f32 = f32::MAX;

/// What some consecutive probes gave.
#[derive(Clone)]
struct Accumulator {
    ranker: Ranker,
    ranked: Vec<Ranked>,
    roc: Option<Roc>,
    scores: Option<Vec<f32>>,
    /// Every so many people are sampled, if any are.
    sampling_step: Option<usize>,
    sampled: Sampled,
}

impl Accumulator {
    fn add(&mut self, probe: &Probe, distances: &[f32]) {
        let distances = if probe.has_face {
            distances
        } else {
            &vec![NO_FACE; distances.len()]
        };
        self.ranked.push(self.ranker.rank(distances, probe.person));
        if let Some(step) = self.sampling_step {
            for (person, distance) in self.ranker.by_person() {
                if person == probe.person {
                    self.sampled.genuine.push(distance);
                } else if (person + probe.sample).is_multiple_of(step) {
                    self.sampled.impostors.push(distance);
                }
            }
        }
        if let Some(roc) = &mut self.roc {
            for (_, distance) in self
                .ranker
                .by_person()
                .filter(|(person, _)| *person != probe.person)
            {
                roc.add_impostor(distance);
            }
        } else if let Some(scores) = &mut self.scores {
            scores.extend(self.ranker.by_person().map(|(_, distance)| distance));
        }
    }

    fn append(&mut self, later: Self) {
        self.ranked.extend(later.ranked);
        self.sampled.genuine.extend(later.sampled.genuine);
        self.sampled.impostors.extend(later.sampled.impostors);
        if let Some((roc, more)) = self.roc.as_mut().zip(later.roc) {
            roc.merge(&more);
        }
        if let Some((scores, more)) = self.scores.as_mut().zip(later.scores) {
            scores.extend(more);
        }
    }
}

/// A curve that knows the genuine distances, and is ready for the impostors'.
fn start_roc(matcher: &Matcher, probes: &[Probe], codes: &Codes) -> Result<Roc, Error> {
    let people: Vec<usize> = probes.iter().map(|probe| probe.person).collect();
    let mut genuine = Vec::new();
    for (probe, distance) in probes
        .iter()
        .zip(matcher.genuine_distances(codes, &people)?)
    {
        if probe.is_enrolled {
            genuine.push(if probe.has_face {
                distance
            } else {
                f32::INFINITY
            });
        }
    }
    Ok(Roc::around(&genuine))
}

impl Outcome {
    /// `entries` has the sample behind each of the matcher's distances.
    pub(super) fn measure(
        matcher: &Matcher,
        entries: &[usize],
        probes: &[Probe],
        codes: &Codes,
        request: &Request<'_>,
    ) -> Result<Self, Error> {
        let has_curves = request.curves && matcher.has_thresholds();
        let keeps_scores = (has_curves && request.keep_scores) || request.export_scores;
        let ranker = Ranker::new(matcher.labels());
        let comparisons = probes.len() * ranker.by_person().count();
        let mut all = Accumulator {
            ranker,
            sampling_step: (has_curves && request.sample_distances)
                .then(|| comparisons.div_ceil(SAMPLED_IMPOSTORS).max(1)),
            sampled: Sampled::default(),
            ranked: Vec::new(),
            roc: (has_curves && !keeps_scores)
                .then(|| start_roc(matcher, probes, codes))
                .transpose()?,
            scores: keeps_scores.then(Vec::new),
        };
        for part in matcher.fold(
            codes,
            || all.clone(),
            |part, probe, distances| part.add(&probes[probe], distances),
        )? {
            all.append(part);
        }

        let people: Vec<usize> = all.ranker.by_person().map(|(person, _)| person).collect();
        let mut answers = Answers::default();
        let mut nearest = Vec::new();
        for (probe, ranked) in probes.iter().zip(all.ranked) {
            let (entry, distance) = ranked.nearest.unwrap_or((0, f32::INFINITY));
            let [by_image, by_person] = match ranked.ranks {
                _ if !probe.is_enrolled => [0, 0],
                Some(ranks) if probe.has_face => [ranks.by_image, ranks.by_person],
                // With no face in the probe, or none in its person's gallery images, it is missed at every rank.
                _ => [entries.len() + 1, people.len() + 1],
            };
            answers.probes.push(probe.sample as u32);
            answers.nearest.push(entries[entry] as u32);
            answers.rank_by_image.push(by_image as u32);
            answers.rank_by_person.push(by_person as u32);
            nearest.push(distance);
        }
        let impostors = match (all.roc, all.scores) {
            (Some(roc), _) => Impostors::Counted(roc),
            (None, Some(scores)) => Impostors::Kept(people, scores),
            (None, None) => Impostors::NotMeasured,
        };
        Ok(Self {
            answers,
            nearest,
            impostors,
            sampled: all.sampled,
            has_curves,
        })
    }

    /// Each kept score: the probe, the gallery person and their distance.
    pub(super) fn scores(&self) -> impl Iterator<Item = (usize, usize, f32)> + '_ {
        let (people, scores) = match &self.impostors {
            Impostors::Kept(people, scores) => (people.as_slice(), scores.as_slice()),
            _ => (&[][..], &[][..]),
        };
        let pairs = self
            .answers
            .probes
            .iter()
            .flat_map(move |&probe| people.iter().map(move |&person| (probe as usize, person)));
        pairs
            .zip(scores)
            .map(|((probe, person), &distance)| (probe, person, distance))
    }
}
