//! How near images come to other people, and what that says once wrong labels are set aside.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use classify::Gallery;

use super::arithmetic::{median, quantile};
use super::curve::Curve;
use crate::Error;
use pipeline::stages::Codes;

/// The nearest people that are kept for each image, so that some can be set aside.
const NEAREST: usize = 4;
/// The most distances to people that one gallery gives for the rate of false claims.
const MOST_CLAIMS: usize = 1_000_000;
/// Two names are suspected of being one person if they come so near that, going by the bulk of the
/// distances, strangers do this rarely.
const SUSPECT_RATE: f32 = 0.002;
/// At most one pair of names is suspected for so many people. More would be the data's nature.
const PEOPLE_FOR_A_SUSPICION: usize = 4;
/// Likewise, at most one image in so many is taken to be wrongly labelled.
const IMAGES_FOR_A_WRONG_LABEL: usize = 10;

/// A person is held to a threshold that strangers pass this many times as often as they come as
/// near as that person's nearest impostor.
const MARGIN: f64 = 0.27;
/// One impostor may be the same person under another name, so it cuts the rate no further than this.
const MOST_CUT_BY_ONE: f64 = 0.01;
/// Shares are measured against the threshold for this rate, whatever rate is asked for.
const REFERENCE_RATE: f64 = 0.05;

/// A row of a gallery, or an image that is compared with one.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    /// The photograph's index, which its mirror image shares.
    pub image: usize,
    pub person: usize,
    /// Whether other people's images are matched with it.
    pub is_target: bool,
}

/// An image's distance to the nearest template of another person.
#[derive(Clone, Copy)]
pub(super) struct Encounter {
    pub image: usize,
    pub person: usize,
    pub distance: f32,
}

/// One image, taken as a stranger.
pub(super) struct Visit {
    pub image: usize,
    pub person: usize,
    /// To the nearest other image of its own person.
    pub own_distance: Option<f32>,
    /// With the nearest other person, before anything is set aside or scaled.
    pub closest: Option<Encounter>,
    /// With the nearest other people, nearest first.
    nearest: Vec<Encounter>,
    /// With all other people, or a regular sample of them.
    claims: Vec<Encounter>,
}

impl Visit {
    /// Whether it is nearer to somebody else than to its own person, as a wrongly labelled image is.
    fn is_astray(&self) -> bool {
        self.own_distance
            .zip(self.nearest.first())
            .is_some_and(|(own, other)| other.distance < own)
    }
}

/// Compares the `visitors`, which are rows of `gallery`, with all its rows.
pub(super) fn visits(
    gallery: &Gallery,
    identities: &[Identity],
    visitors: &[usize],
) -> Result<Vec<Visit>, Error> {
    let people = identities
        .iter()
        .map(|identity| identity.person + 1)
        .max()
        .unwrap_or(0);
    let step = (visitors.len() * people).div_ceil(MOST_CLAIMS).max(1);
    let codes = Codes::from_gallery(gallery, visitors.iter().copied());
    let visit = |place: usize, distances: &[f32]| {
        let visitor = identities[visitors[place]];
        let mut by_person: Vec<Option<Encounter>> = vec![None; people];
        for (
            &Identity {
                image,
                person,
                is_target,
            },
            &distance,
        ) in identities.iter().zip(distances)
        {
            let counts = if person == visitor.person {
                image != visitor.image
            } else {
                is_target
            };
            if counts && by_person[person].is_none_or(|nearest| distance < nearest.distance) {
                by_person[person] = Some(Encounter {
                    image,
                    person,
                    distance,
                });
            }
        }
        let own_distance = by_person[visitor.person].take().map(|own| own.distance);
        let mut nearest: Vec<Encounter> = by_person.into_iter().flatten().collect();
        let claims = nearest
            .iter()
            .copied()
            .skip(place % step)
            .step_by(step)
            .collect();
        let by_distance = |a: &Encounter, b: &Encounter| {
            a.distance
                .total_cmp(&b.distance)
                .then(a.person.cmp(&b.person))
        };
        if nearest.len() > NEAREST {
            nearest.select_nth_unstable_by(NEAREST, by_distance);
            nearest = nearest[..NEAREST].to_vec();
        }
        nearest.sort_by(by_distance);
        Visit {
            image: visitor.image,
            person: visitor.person,
            own_distance,
            closest: nearest.first().copied(),
            nearest,
            claims,
        }
    };
    let parts = gallery.fold_distances(&codes.matrix(), Vec::new, |visits, place, distances| {
        visits.push(visit(place, distances))
    })?;
    Ok(parts.into_iter().flatten().collect())
}

/// The images that are as far from their own person as a stranger usually is from anybody, and more
/// like one of somebody else than like a stranger. Each would pass for several impostors: it meets
/// its true person, whose images meet it in turn.
fn mislabelled(visits: &[Visit]) -> HashSet<usize> {
    let other_distance = |visit: &Visit| visit.nearest.first().map(|other| other.distance);
    let strangers = median(visits.iter().filter_map(other_distance));
    let genuine = median(visits.iter().filter_map(|visit| visit.own_distance));
    let Some((strangers, genuine)) = strangers.zip(genuine) else {
        return HashSet::new();
    };
    let is_mislabelled = |visit: &&Visit| {
        visit.own_distance.is_some_and(|own| own > strangers)
            && other_distance(visit)
                .is_some_and(|other| other < strangers.midpoint(genuine).min(strangers))
    };
    let found: HashSet<usize> = visits
        .iter()
        .filter(is_mislabelled)
        .map(|visit| visit.image)
        .collect();
    if found.len() * IMAGES_FOR_A_WRONG_LABEL <= visits.len() {
        found
    } else {
        HashSet::new()
    }
}

/// Two people's indices, the lower first.
pub(super) type Pair = (usize, usize);

fn pair_of(visit: &Visit, encounter: &Encounter) -> Pair {
    (
        visit.person.min(encounter.person),
        visit.person.max(encounter.person),
    )
}

/// Visits whose distances are in units of each template's own share of the thresholds.
pub(super) struct ImpostorScores {
    pub visits: Vec<Visit>,
    /// The images that may be wrongly labelled.
    astray: HashSet<usize>,
    /// Those that very likely are, and so meet nobody.
    pub mislabelled: HashSet<usize>,
    /// The names that may be one person, or share a wrongly labelled image.
    pub suspected: BTreeSet<Pair>,
}

impl ImpostorScores {
    /// `share_of` gives each image's share of the thresholds.
    pub(super) fn new(mut visits: Vec<Visit>, share_of: impl Fn(usize) -> f32) -> Self {
        let astray = visits
            .iter()
            .filter(|visit| visit.is_astray())
            .map(|visit| visit.image)
            .collect();
        let mislabelled = mislabelled(&visits);
        for visit in &mut visits {
            let counts = |encounter: &Encounter| {
                !mislabelled.contains(&visit.image) && !mislabelled.contains(&encounter.image)
            };
            visit.nearest.retain(counts);
            visit.claims.retain(counts);
            for encounter in visit.nearest.iter_mut().chain(&mut visit.claims) {
                encounter.distance /= share_of(encounter.image);
            }
        }
        let mut scores = Self {
            visits,
            astray,
            mislabelled,
            suspected: BTreeSet::new(),
        };
        // Each pair that is set aside makes the bulk tighter, and the next one plainer.
        for _ in 0..scores.people().div_ceil(PEOPLE_FOR_A_SUSPICION) {
            let Some(pair) = scores.most_suspect_pair() else {
                break;
            };
            scores.suspected.insert(pair);
        }
        scores
    }

    pub(super) fn people(&self) -> usize {
        self.visits
            .iter()
            .map(|visit| visit.person)
            .collect::<HashSet<_>>()
            .len()
    }

    /// Each visit's nearest person who is surely somebody else.
    fn nearest(&self) -> impl Iterator<Item = (Pair, f32)> {
        self.visits.iter().filter_map(|visit| {
            // The person who was nearest before the shares were applied is the one who would be named.
            let is_other =
                |encounter: &&Encounter| !self.suspected.contains(&pair_of(visit, encounter));
            visit
                .nearest
                .iter()
                .find(is_other)
                .map(|encounter| (pair_of(visit, encounter), encounter.distance))
        })
    }

    /// The nearest pair, if it lies far below the Weibull law that passes through two middle
    /// quantiles, which a few wrong labels hardly move.
    fn most_suspect_pair(&self) -> Option<Pair> {
        let [lower, upper] = [0.35, 0.8];
        let [low, high] =
            [lower, upper].map(|share| quantile(self.nearest().map(|found| found.1), share));
        let hazard = |share: f32| -(1.0 - share).ln();
        let inverse_shape = (high? / low?).ln() / (hazard(upper) / hazard(lower)).ln();
        let bound = low? * (SUSPECT_RATE / hazard(lower)).powf(inverse_shape);
        let (pair, distance) = self.nearest().min_by(|a, b| a.1.total_cmp(&b.1))?;
        (distance < bound).then_some(pair)
    }

    /// How near strangers come to anybody.
    pub(super) fn identify_curve(&self, rate: f64) -> Option<Curve> {
        Curve::measure(self.nearest().map(|found| found.1).collect(), rate)
    }

    /// The distances of images to people who are surely somebody else.
    pub(super) fn claims(&self) -> Vec<f32> {
        let mut distances = Vec::new();
        for visit in &self.visits {
            let others = visit
                .claims
                .iter()
                .filter(|claim| !self.suspected.contains(&pair_of(visit, claim)));
            distances.extend(others.map(|claim| claim.distance));
        }
        distances
    }

    /// How near strangers come to one claimed person.
    pub(super) fn verify_curve(&self, rate: f64) -> Option<Curve> {
        Curve::measure(self.claims(), rate)
    }

    /// The share of the thresholds that keeps each person's impostors out, for those people whose
    /// nearest one comes so near that strangers do at most `rarity` times as often as at the threshold.
    pub(super) fn shares(&self, identify: &Curve, rarity: f64) -> BTreeMap<usize, f32> {
        let mut impostors: BTreeMap<usize, BTreeMap<usize, f32>> = BTreeMap::new();
        for visit in self
            .visits
            .iter()
            .filter(|visit| !self.astray.contains(&visit.image))
        {
            for encounter in visit
                .nearest
                .iter()
                .filter(|found| !self.astray.contains(&found.image))
            {
                let least = impostors
                    .entry(encounter.person)
                    .or_default()
                    .entry(visit.person)
                    .or_insert(f32::MAX);
                *least = least.min(encounter.distance);
            }
        }
        let threshold = identify.threshold(REFERENCE_RATE);
        let mut shares = BTreeMap::new();
        for (person, by_impostor) in impostors {
            let mut nearest: Vec<f32> = by_impostor
                .values()
                .map(|distance| distance / threshold)
                .collect();
            nearest.sort_by(f32::total_cmp);
            if nearest[0] < identify.factor_for(rarity) {
                let margin = identify.factor_for(MARGIN);
                let by_first = (margin * nearest[0]).max(identify.factor_for(MOST_CUT_BY_ONE));
                let by_second = nearest.get(1).map_or(1.0, |second| margin * second);
                shares.insert(person, by_first.min(by_second).min(1.0));
            }
        }
        shares
    }
}
