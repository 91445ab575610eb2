//! Ranks and curves from what another program said of some probes.

use std::collections::{BTreeMap, HashMap, HashSet};

use eval::Ranker;

use crate::compare::gathered::Probe;
use crate::{Cell, Curve, DataSummary, Histogram};

/// Chance gives an equal error rate of a half, give or take 1 / 2√n for n probes. One that is three
/// times as far above, and at least a tenth, comes from scores that run the wrong way.
fn is_upside_down(curve: &Curve, probes: usize) -> bool {
    curve.equal_error_rate > 0.5 + (1.5 / (probes as f64).sqrt()).max(0.1)
}

/// What a method said of one probe.
pub(super) enum Said {
    /// Nothing if it named nobody.
    Predicted(Option<usize>),
    /// The least distance to each person.
    Distances(BTreeMap<usize, f64>),
}

impl Said {
    fn distances(&self) -> impl Iterator<Item = (usize, f64)> {
        let distances = match self {
            Self::Predicted(_) => None,
            Self::Distances(distances) => Some(distances),
        };
        distances
            .into_iter()
            .flatten()
            .map(|(&person, &distance)| (person, distance))
    }
}

/// The place of each of the `distances` in their order. Ranks and curves depend on nothing else, and
/// single precision would make ties of distances that differ.
fn places(distances: impl Iterator<Item = f64>) -> Vec<f32> {
    let mut sorted: Vec<(f64, usize)> = distances.zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut places = vec![f32::INFINITY; sorted.len()];
    let mut nearer = 0;
    for tie in sorted.chunk_by(|a, b| a.0 == b.0) {
        for &(_, index) in tie
            .iter()
            .filter(|(distance, _)| *distance != f64::INFINITY)
        {
            places[index] = nearer as f32;
        }
        nearer += tie.len();
    }
    places
}

/// The answers and curves of one probe set. `said` has every one of the `probes`.
pub(super) fn cell(
    data: &DataSummary,
    probes: &[Probe],
    said: &HashMap<usize, Said>,
) -> Result<Cell, String> {
    let all = || {
        probes
            .iter()
            .flat_map(|probe| said[&probe.sample].distances())
    };
    let places = places(all().map(|(_, distance)| distance));
    let gallery: HashSet<usize> = all().map(|(person, _)| person).collect();
    let first_stand_in = data.images().count();
    let last_rank = data.people.len() + 1;

    let mut cell = Cell::default();
    let mut nearest_distances = Vec::new();
    let mut later_places = &places[..];
    for probe in probes {
        let subject = data.samples[probe.sample].person;
        let (nearest, rank) = match &said[&probe.sample] {
            Said::Predicted(person) => (*person, (*person == Some(subject)).then_some(1)),
            Said::Distances(distances) => {
                if distances.contains_key(&subject) != probe.is_enrolled {
                    let (name, state) = (
                        &data.samples[probe.sample].name,
                        if probe.is_enrolled {
                            "has no"
                        } else {
                            "is a stranger's, but has a"
                        },
                    );
                    return Err(format!("the probe {name} {state} score for its own person"));
                }
                let people: Vec<usize> = distances.keys().copied().collect();
                let own_places;
                (own_places, later_places) = later_places.split_at(people.len());
                let ranked = Ranker::new(&people).rank(own_places, subject);
                nearest_distances.push(ranked.nearest.map_or(f32::INFINITY, |(_, place)| place));
                (
                    ranked.nearest.map(|(entry, _)| people[entry]),
                    ranked.ranks.map(|ranks| ranks.by_person),
                )
            }
        };
        let rank = if probe.is_enrolled {
            rank.unwrap_or(last_rank)
        } else {
            0
        };
        cell.answers.probes.push(probe.sample as u32);
        cell.answers
            .nearest
            .push((first_stand_in + nearest.unwrap_or(subject)) as u32);
        cell.answers.rank_by_image.push(rank as u32);
        cell.answers.rank_by_person.push(rank as u32);
    }

    let [mut genuine, mut impostors] = [Vec::new(), Vec::new()];
    let [mut genuine_places, mut impostor_places] = [Vec::new(), Vec::new()];
    let mut places = places.into_iter();
    for probe in probes {
        for ((person, distance), place) in said[&probe.sample].distances().zip(&mut places) {
            if person == data.samples[probe.sample].person {
                genuine.push(distance);
                genuine_places.push(place);
            } else {
                impostors.push(distance);
                impostor_places.push(place);
            }
        }
    }
    let curve = Curve::between(&genuine_places, impostor_places);
    if curve
        .as_ref()
        .is_some_and(|curve| is_upside_down(curve, genuine.len()))
    {
        return Err("its right people are the least alike; a column `score` is higher for more alike, and a column `distance` lower".into());
    }
    // Where only the best few are listed, the impostors that are missing are the easy ones.
    if !gallery.is_empty() && genuine.len() + impostors.len() == probes.len() * gallery.len() {
        cell.verification = curve;
        cell.open_set = Curve::open_set(
            cell.answers
                .rank_by_person
                .iter()
                .copied()
                .zip(nearest_distances),
        );
        cell.distances = Histogram::of(&genuine, &impostors);
    }
    Ok(cell)
}
