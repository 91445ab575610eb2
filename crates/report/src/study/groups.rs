//! The half-face's gain within groups of probes: by condition, and by the light's angle.

use experiment::Entry::{Percent, Points};
use experiment::{SampleSummary, Sheet, row};
use itertools::Itertools;

use super::Family;
use crate::plot::{Axis, Plot, Series};
use crate::{Section, words};

/// Light angles are grouped in bands of this many degrees.
const BAND: u32 = 20;

/// Some probes, and how each family does on them.
struct Group<K> {
    key: K,
    answers: usize,
    /// The full face's rate with each family.
    full: Vec<f64>,
    gains: Vec<f64>,
}

/// Nothing unless there are several groups. A probe with no key is in none.
fn groups<K: Ord + Clone>(
    families: &[Family<'_>],
    key_of: fn(&SampleSummary) -> Option<K>,
) -> Vec<Group<K>> {
    let full = families
        .iter()
        .map(|family| family.full().by(key_of))
        .collect_vec();
    let half = families
        .iter()
        .map(|family| family.half().by(key_of))
        .collect_vec();
    let mut groups = Vec::new();
    for (key, accuracy) in full
        .first()
        .into_iter()
        .filter(|all| all.len() > 1)
        .flatten()
    {
        let [full, half] = [&full, &half].map(|face| {
            face.iter()
                .map(|by_key| by_key.get(key).map_or(0.0, |found| found.rate()))
                .collect_vec()
        });
        let gains = half
            .iter()
            .zip(&full)
            .map(|(half, full)| half - full)
            .collect();
        groups.push(Group {
            key: key.clone(),
            answers: accuracy.total,
            full,
            gains,
        });
    }
    groups
}

pub(super) fn add_conditions(section: &mut Section, place: &str, families: &[Family<'_>]) {
    let groups = groups(families, |sample| sample.condition.clone());
    add_groups(section, place, families, "condition", &groups, |name| {
        words::probe_set(name).into()
    });
}

pub(super) fn add_light_angles(section: &mut Section, place: &str, families: &[Family<'_>]) {
    // The margin keeps an angle of exactly 20 degrees from being rounded into the band below.
    let groups = groups(families, |sample| {
        Some((sample.light_angle?.min(180.0) + 0.002) as u32 / BAND * BAND)
    });
    add_groups(section, place, families, "light angle", &groups, |start| {
        format!("{start} to {} degrees", start + BAND)
    });
    let Some(last) = groups.last() else {
        return;
    };
    let mut series = Vec::new();
    for (colour, family) in families.iter().enumerate() {
        let point =
            |group: &Group<u32>| (f64::from(group.key + BAND / 2), 100.0 * group.gains[colour]);
        series.push(Series {
            name: family.name.into(),
            colour,
            points: groups.iter().map(point).collect(),
            ..Series::default()
        });
    }
    let gains = || {
        series
            .iter()
            .flat_map(|line| &line.points)
            .map(|(_, gain)| gain / 5.0)
    };
    let least = 5.0 * gains().fold(0.0, f64::min).floor();
    let most = 5.0 * gains().fold(1.0, f64::max).ceil();
    let x = Axis::linear(
        "Angle of the light from the camera (degrees)",
        0.0,
        f64::from(last.key + BAND),
    );
    let y = Axis::linear("The half-face's gain (points)", least, most);
    section.plots.push(
        Plot::lines(
            "light-angle",
            "Gain by the light's angle",
            place,
            x,
            y,
            series,
        )
        .with_markers(),
    );
}

/// A table of the groups, and a sentence on the greatest gain and the greatest loss.
fn add_groups<K>(
    section: &mut Section,
    place: &str,
    families: &[Family<'_>],
    what: &str,
    groups: &[Group<K>],
    name_of: impl Fn(&K) -> String,
) {
    let columns = families
        .iter()
        .flat_map(|family| [format!("{}, full face", family.name), "gain".into()]);
    let mut sheet = Sheet::new(
        format!("The half-face's gain by {what}: {place}"),
        [what.into(), "answers".into()].into_iter().chain(columns),
    );
    let mut cases = Vec::new();
    for group in groups {
        let name = name_of(&group.key);
        let mut row = row![&name, group.answers];
        for ((family, &full), &gain) in families.iter().zip(&group.full).zip(&group.gains) {
            row.extend([Percent(full), Points(gain)]);
            cases.push((
                gain,
                format!(
                    "most for \"{name}\" ({} points with {})",
                    Points(gain),
                    family.name
                ),
            ));
        }
        sheet.push(row);
    }
    cases.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let Some(((least, at_least), (most, at_most))) = cases.first().zip(cases.last()) else {
        return;
    };
    let gains = if *most > 0.0 { at_most } else { "nowhere" };
    let loses = if *least < 0.0 { at_least } else { "nowhere" };
    section.conclusions.push(format!(
        "By {what}, the half-face gains {gains} and loses {loses}."
    ));
    section.details.push(
        sheet.noted("Rank-1 in percent for the full face, and the points that the half-face adds."),
    );
}
