//! The report on both papers. It follows their own tables and figures.

mod brief;
mod opening;
mod paper1;
mod paper2;
mod verdicts;

use experiment::papers::Paper;
use experiment::{Results, Run, Strip};

pub use self::brief::Brief;
pub(crate) use self::opening::{idea, in_short};
pub(crate) use self::verdicts::sheets as verdict_sheets;
use crate::{Section, runs, study, words};

pub(crate) fn sections(results: &Results, details: bool) -> Vec<Section> {
    let mut prefixes = results.file_prefixes();
    let study_prefixes = prefixes.split_off(results.runs.len());
    let mut sections = in_chapter(
        paper1::sections(results),
        "Paper 1: the average-half-face",
        "paper1",
    );
    sections.extend(in_chapter(
        paper2::sections(results),
        "Paper 2: subspaces and distances",
        "paper2",
    ));

    let mut studies = Vec::from_iter(study::overview(&results.studies));
    for (found, prefix) in results.studies.iter().zip(study_prefixes) {
        studies.push(Section {
            title: words::place(&found.run),
            prefix,
            ..study::section(found)
        });
    }
    sections.extend(in_chapter(
        studies,
        "Where the half-face gains and loses",
        "study",
    ));

    if details {
        let each_run = results
            .runs
            .iter()
            .zip(prefixes)
            .map(|(run, prefix)| Section {
                prefix,
                ..details_of(run)
            });
        sections.extend(in_chapter(
            each_run.collect(),
            "Details of each run",
            "details",
        ));
    }
    sections
}

fn in_chapter(mut sections: Vec<Section>, chapter: &str, folder: &str) -> Vec<Section> {
    for section in &mut sections {
        section.chapter = chapter.into();
        section.prefix = format!("{folder}/{}", section.prefix);
    }
    sections
}

fn details_of(run: &Run) -> Section {
    let mut sets = run.pooled();
    for set in &mut sets {
        set.name = words::probe_set(set.name);
        for recipe in &mut set.recipes {
            recipe.label = words::recipe(&recipe.label);
        }
    }
    let place = words::place(run);
    let mut section = runs::section(run, &place, &sets, true);
    section.title = format!("{}: {place}", run.experiment.replace("paper", "Paper "));
    section.is_folded = true;
    section.plots.retain(|plot| plot.name == "cmc");
    section.strips = run.strips.iter().map(in_words).collect();
    section.notes.extend(caveat(run));
    section
}

fn in_words(strip: &Strip) -> Strip {
    let mut strip = strip.clone();
    if strip.group == Strip::BASES {
        strip.title = words::recipe(&strip.title);
    }
    strip.group = words::heading(&strip.group);
    strip
}

fn caveat(run: &Run) -> Option<String> {
    let reason = run.data.not_comparable.as_ref()?;
    Some(format!(
        "{} is not comparable with the paper: {reason}.",
        words::data_of(run)
    ))
}

/// A paper's figure of faces, from the first of its runs that has pictures in this `group`.
fn face_figure(
    results: &Results,
    paper: Paper,
    group: &str,
    title: &str,
    introduction: &str,
) -> Section {
    let mut section = Section {
        title: title.into(),
        introduction: "The results hold no pictures of faces.".into(),
        ..Section::default()
    };
    for run in paper.runs(results) {
        let strips = run.strips.iter().filter(|strip| strip.group == group);
        section.strips = strips
            .map(|strip| Strip {
                group: title.into(),
                ..in_words(strip)
            })
            .collect();
        if !section.strips.is_empty() {
            section.introduction =
                format!("{introduction} These come from {}.", words::data_of(run));
            break;
        }
    }
    section
}
