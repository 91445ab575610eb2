//! Who was taken for whom.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use experiment::summary::Pooled;
use itertools::Itertools;

use crate::plot::{Axis, Plot, Series};
use crate::words;

/// With more people than this, only those who are in the most mistakes are shown.
const MOST_PEOPLE: usize = 40;

/// The share of each person's probes that got each name, over all repeats.
pub(crate) fn plot(place: &str, recipe: &Pooled<'_>) -> Option<Plot> {
    let run = recipe.run;
    let mut answers: BTreeMap<usize, Vec<Option<usize>>> = BTreeMap::new();
    let mut mistakes = vec![0usize; run.data.people.len()];
    for cell in &recipe.cells {
        let known = cell
            .answers
            .rank_by_person
            .iter()
            .positions(|&rank| rank > 0);
        for at in known {
            let person = run.data.samples[cell.answers.probes[at] as usize].person;
            let predicted = run.predicted(&cell.answers, at);
            answers.entry(person).or_default().push(predicted);
            if predicted != Some(person) {
                for involved in predicted.into_iter().chain([person]) {
                    mistakes[involved] += 1;
                }
            }
        }
    }
    let everybody: BTreeSet<usize> = answers
        .keys()
        .chain(answers.values().flatten().flatten())
        .copied()
        .collect();
    let most_mistaken = everybody
        .iter()
        .copied()
        .sorted_by_key(|&person| Reverse(mistakes[person]));
    let shown = most_mistaken.take(MOST_PEOPLE).sorted().collect_vec();
    let names = shown
        .iter()
        .map(|&person| &run.data.people[person])
        .collect_vec();

    let mut rows = Vec::new();
    for (person, name) in shown.iter().zip(&names) {
        let given = answers.get(person).map_or(&[][..], Vec::as_slice);
        let counts = given.iter().flatten().counts();
        let share = |(column, other)| {
            Some((
                f64::from(column),
                100.0 * *counts.get(other)? as f64 / given.len() as f64,
            ))
        };
        rows.push(Series {
            name: name.to_string(),
            points: (0..).zip(&shown).filter_map(share).collect(),
            ..Series::default()
        });
    }
    let mut title = format!("Confusion matrix of {}", words::recipe(&recipe.label));
    if shown.len() < everybody.len() {
        title += &format!(" (the {MOST_PEOPLE} people in the most mistakes)");
    }
    let [x, y] = ["Taken for", "Person"].map(|label| Axis::of_names(label, names.iter().copied()));
    (!rows.is_empty()).then(|| Plot::lines("confusion", title, place, x, y, rows).in_squares())
}
