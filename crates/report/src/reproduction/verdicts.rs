//! The verdicts as tables.

use eval::Effect;
use experiment::Entry::{self, Percent, Points};
use experiment::claims::{Claim, Finding, Judgement, Reading, Verdict};
use experiment::{Sheet, row};
use itertools::Itertools;

use crate::words;

fn verdict_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Confirmed => "confirmed",
        Verdict::SameDirection => "same direction but uncertain",
        Verdict::Contradicted => "contradicted",
        Verdict::NotTested => "not tested",
    }
}

fn reading_words(reading: Reading) -> &'static str {
    match reading {
        Reading::Agrees => "agrees",
        Reading::LeansFor => "leans for",
        Reading::LeansAgainst => "leans against",
        Reading::Disagrees => "disagrees",
    }
}

fn where_claimed(claim: &Claim) -> String {
    format!(
        "{}, §{}",
        claim.paper.number(),
        claim.section.replace(", ", "-")
    )
}

/// The effect and its interval. An exact effect is a share, and any other a difference of rates.
fn effect_entries(effect: Effect) -> [Entry; 2] {
    if effect.is_exact() {
        [Percent(effect.value), Entry::Empty]
    } else {
        [Points(effect.value), Entry::span(effect.interval(), Points)]
    }
}

pub(super) fn effect_words(effect: Effect) -> String {
    match effect_entries(effect) {
        [Percent(share), _] => format!("{}%", Percent(share)),
        [gain, Entry::Empty] => format!("{gain} points"),
        [gain, interval] => format!("{gain} points ({interval})"),
    }
}

fn finding_entries(finding: &Finding<'_>) -> Vec<Entry> {
    let data = match finding.runs[..] {
        [run] => words::place(run),
        _ => words::list(finding.runs.iter().map(|run| words::data_of(run))),
    };
    let [effect, interval] = effect_entries(finding.effect);
    let cases = eval::Accuracy {
        correct: finding.agreeing,
        total: finding.cases,
    };
    row![effect, interval, Entry::Fraction(cases), data]
}

/// What each other data set says, where a claim's own were not run.
fn further_words(judged: &Judgement<'_>) -> String {
    let says = |finding: &Finding<'_>| {
        format!(
            "{}: {}",
            words::data_of(finding.runs[0]),
            reading_words(finding.reading)
        )
    };
    judged.further.iter().map(says).join("; ")
}

/// The verdicts, and the further evidence.
pub(crate) fn sheets(judgements: &[Judgement<'_>]) -> Vec<Sheet> {
    let mut verdicts = Sheet::new(
        "Verdicts",
        [
            "paper",
            "claim",
            "verdict",
            "effect",
            "95%",
            "cases for",
            "data",
        ],
    );
    let mut further = Sheet::new(
        "Further evidence",
        [
            "paper",
            "claim",
            "reading",
            "effect",
            "95%",
            "cases for",
            "data",
        ],
    );
    let mut measures = Sheet::new(
        "What each effect measures",
        ["paper", "claim", "judged on", "its cases"],
    );
    for judged in judgements {
        let claim = judged.claim;
        let start = |outcome: &str| row![where_claimed(claim), claim.name, outcome];
        let evidence = match &judged.finding {
            Some(finding) => finding_entries(finding),
            None => row![
                Entry::Empty,
                Entry::Empty,
                Entry::Empty,
                further_words(judged)
            ],
        };
        verdicts.push([start(verdict_words(judged.verdict())), evidence].concat());
        for finding in &judged.further {
            further.push(
                [
                    start(reading_words(finding.reading)),
                    finding_entries(finding),
                ]
                .concat(),
            );
        }
        let databases = words::list(claim.about.iter().map(|name| words::data(name)));
        measures.push([start(&databases), row![claim.measure]].concat());
    }
    vec![
verdicts.noted("A claim is judged only on the data that it is about; where those were not run, the last column says what other data suggest. \
            The effect is the mean of its cases, in points of rank-1 (or in percent, for values and energy). \
            A claim is confirmed if its cases and the whole interval agree with it, and contradicted if the effect goes the other way or one case clearly does."),
further.noted(format!("Data that a claim is not about, read by the same rules. Generated faces say nothing about real ones. {}", words::GALLERIES)),
measures.noted("A tie agrees with \"equal or better\" and with \"best\". \"Near\", \"equals\" and \"neither leads\" mean within 2 points, and the energy may be 1 point off."),
]
}

/// The same in few columns, for a terminal.
pub(super) fn brief(judgements: &[Judgement<'_>]) -> Sheet {
    let mut sheet = Sheet::new(
        "",
        [
            "paper",
            "claim",
            "verdict",
            "effect (95%), or what other data say",
        ],
    );
    for judged in judgements {
        let evidence = match &judged.finding {
            Some(finding) => format!(
                "{} on {}",
                effect_words(finding.effect),
                words::list(finding.runs.iter().map(|run| words::data_of(run)))
            ),
            None => further_words(judged),
        };
        sheet.push(row![
            where_claimed(judged.claim),
            judged.claim.name,
            verdict_words(judged.verdict()),
            evidence
        ]);
    }
    sheet
}
