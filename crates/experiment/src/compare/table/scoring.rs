//! Ranks and curves from what another program said of some probes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use eval::Ranker;
use itertools::Itertools;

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

/// The places of some distances in their order. Ranks and curves depend on nothing else, and single
/// precision would make ties of distances that differ.
struct Order(Vec<f64>);

impl Order {
    fn place(&self, distance: f64) -> f32 {
        if distance == f64::INFINITY {
            f32::INFINITY
        } else {
            self.0.partition_point(|&other| other < distance) as f32
        }
    }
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
    let order = Order(
        all()
            .map(|(_, distance)| distance)
            .sorted_unstable_by(f64::total_cmp)
            .collect(),
    );
    let gallery: BTreeSet<usize> = all().map(|(person, _)| person).collect();
    let first_stand_in = data.images().count();
    let last_rank = data.people.len() + 1;

    let mut cell = Cell::default();
    let mut nearest_distances = Vec::new();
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
                let (people, places): (Vec<usize>, Vec<f32>) = distances
                    .iter()
                    .map(|(&person, &distance)| (person, order.place(distance)))
                    .unzip();
                let ranked = Ranker::new(&people).rank(&places, subject);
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
    for probe in probes {
        for (person, distance) in said[&probe.sample].distances() {
            let is_genuine = person == data.samples[probe.sample].person;
            if is_genuine {
                &mut genuine
            } else {
                &mut impostors
            }
            .push(distance);
        }
    }
    let places = |distances: &[f64]| {
        distances
            .iter()
            .map(|&distance| order.place(distance))
            .collect_vec()
    };
    let curve = Curve::between(&places(&genuine), places(&impostors));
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
