//! What a newcomer sees first: a picture of the idea, and the answer in a few sentences.

use experiment::claims::{Finding, Judgement, Reading, Verdict};
use experiment::facedata::Synthetic;
use experiment::papers::{PAPER_1_METHODS, Paper, published_1};
use experiment::{Entry, Results, Strip};
use itertools::Itertools;

use super::verdicts::effect_words;
use crate::{Error, words};

/// A generated face that is lit from one side, with its halves.
pub(crate) fn idea() -> Result<Strip, Error> {
    const LEFT_LIGHT: usize = 5;
    let faces = Synthetic {
        width: 128,
        height: 160,
        ..Synthetic::default()
    };
    let (face, landmarks) = faces.photograph(0, LEFT_LIGHT);
    let middle = landmarks.nose.map_or(64, |[x, _]| x.round() as u32);
    let centred =
        image::imageops::crop_imm(&face, middle.saturating_sub(60), 0, 120, 160).to_image();
    Ok(experiment::halves(
        "A generated face, lit from one side",
        centred.into(),
        160,
    )?)
}

pub(crate) fn in_short(results: &Results, judgements: &[Judgement<'_>]) -> Vec<String> {
    let mut sentences = Vec::new();
    if results.all_runs().all(|run| run.data.synthetic) {
        sentences.push("No real faces were at hand, so neither paper was tested. These results are on synthetic faces: they show the toolkit at work and say nothing about real ones. Run `halfface fetch` to get the open databases.".into());
        return sentences;
    }
    sentences.extend(judgements.first().and_then(gain_on_yale));
    for paper in [Paper::HalfFace, Paper::Subspaces] {
        let of_paper = judgements
            .iter()
            .filter(|judged| judged.claim.paper == paper)
            .collect_vec();
        sentences.push(tally(results, paper, &of_paper));
        if of_paper.iter().all(|judged| judged.finding.is_none()) {
            sentences.extend(other_data(results, paper, &of_paper));
        }
    }
    sentences
}

fn gain_on_yale(judged: &Judgement<'_>) -> Option<String> {
    let finding = judged.finding.as_ref()?;
    let gains = PAPER_1_METHODS
        .iter()
        .filter_map(|method| published_1("yale", method));
    let published =
        gains.map(|[full, half]| half - full).sum::<f64>() / PAPER_1_METHODS.len() as f64;
    Some(format!(
        "On the Yale faces, the half-face is equal or better with {} of paper 1's {} methods. On average it changes rank-1 by {}, and in the paper by {}.",
        finding.agreeing,
        finding.cases,
        effect_words(finding.effect),
        Entry::Points(published / 100.0),
    ))
}

/// How many of a paper's claims got each verdict, and which of its data were missing.
fn tally(results: &Results, paper: Paper, judgements: &[&Judgement<'_>]) -> String {
    let outcomes = [
        (Verdict::Confirmed, "confirmed"),
        (
            Verdict::SameDirection,
            "in the same direction but uncertain",
        ),
        (Verdict::Contradicted, "contradicted"),
        (Verdict::NotTested, "not tested"),
    ];
    let mut counts = Vec::new();
    for (verdict, outcome) in outcomes {
        match judgements
            .iter()
            .filter(|judged| judged.verdict() == verdict)
            .count()
        {
            0 => {}
            1 => counts.push(format!("1 is {outcome}")),
            count if count == judgements.len() && verdict == Verdict::NotTested => {
                counts.push("none was tested".into())
            }
            count => counts.push(format!("{count} are {outcome}")),
        }
    }
    let mut sentence = format!(
        "Of paper {}'s {} claims, {}.",
        paper.number(),
        judgements.len(),
        words::list(counts)
    );
    let missing = paper
        .databases()
        .iter()
        .filter(|database| paper.run_on(results, database).is_none());
    let missing = missing.map(|database| words::data(database)).collect_vec();
    if !missing.is_empty() {
        sentence += &format!(" No whole copy of {} was at hand.", missing.join(" or "));
    }
    sentence
}

/// What each real data set suggests about a paper whose own data were not run.
fn other_data(results: &Results, paper: Paper, judgements: &[&Judgement<'_>]) -> Vec<String> {
    let mut sentences = Vec::new();
    for run in paper
        .runs(results)
        .into_iter()
        .filter(|run| !run.data.synthetic)
    {
        let is_of_run = |finding: &&Finding<'_>| std::ptr::eq(finding.runs[0], run);
        let with = |reading| {
            let has_reading = |judged: &&&Judgement<'_>| {
                judged
                    .further
                    .iter()
                    .find(is_of_run)
                    .is_some_and(|finding| finding.reading == reading)
            };
            judgements
                .iter()
                .filter(has_reading)
                .map(|judged| format!("\"{}\"", judged.claim.name))
                .collect_vec()
        };
        let against = with(Reading::Disagrees);
        sentences.push(format!(
"{}, which that paper did not use, clearly agrees with {} of them and clearly disagrees with {}.",
words::data_of(run),
with(Reading::Agrees).len(),
if against.is_empty() { "none".into() } else { words::list(against) },
));
    }
    sentences
}
