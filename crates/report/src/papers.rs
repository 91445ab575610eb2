//! The papers' own tables, beside the published figures.

use crate::claims::{Verdict, cell, half_against_full};
use crate::{Section, charts};
use experiment::Entry::{self, PValue, Percent, Points};
use experiment::papers::{
    PAPER_1_METHODS, PAPER_2_METHODS, PAPER_2_METRICS, PCA_STEPS, published_1, published_2,
};
use experiment::summary::{Pooled, ProbeSetResults, best, find};
use experiment::{Run, Sheet};

/// Puts the paper's tables and plots first, and gives the run's main finding.
pub(super) fn adapt(
    section: &mut Section<'_>,
    run: &Run,
    sets: &[ProbeSetResults<'_>],
    details: bool,
) -> Option<String> {
    let recipes = &sets.first()?.recipes;
    let is_first = run.experiment == "paper1";
    let tables = if is_first {
        vec![table_1(run, recipes)]
    } else {
        vec![table_2(run, sets), pca_steps(run, sets)]
    };
    let general = std::mem::replace(&mut section.tables, tables);
    section.details.splice(0..0, general);
    if details {
        section.plots = match is_first {
            true => charts::of_paper_1(run, recipes),
            false => sets
                .iter()
                .filter_map(|set| charts::of_paper_2(run, set))
                .collect(),
        };
    }
    if is_first {
        let gains: Vec<_> = PAPER_1_METHODS
            .iter()
            .filter_map(|method| half_against_full(recipes, method))
            .collect();
        let count = |wanted: fn(f64) -> bool| {
            gains
                .iter()
                .filter(|comparison| wanted(comparison.gain))
                .count()
        };
        let significant = Verdict::of_each(&gains)
            .iter()
            .filter(|&&verdict| verdict != Verdict::NotSignificant)
            .count();
        return Some(format!(
            "Paper 1 on {}: the half-face is ahead with {} of the {} methods and behind with {}. Significant differences: {significant}.",
            run.place(),
            count(|gain| gain > 0.0),
            gains.len(),
            count(|gain| gain < 0.0)
        ));
    }
    let winner = |ProbeSetResults { name, recipes }: &ProbeSetResults<'_>| {
        let top = best(
            recipes
                .iter()
                .filter(|pooled| PAPER_2_METHODS.contains(&pooled.setting("method"))),
        )?;
        Some(format!(
            "{} on {name} ({}%)",
            top.label,
            Percent(top.rate())
        ))
    };
    Some(format!(
        "Paper 2 on {}: the highest rank-1 is {}.",
        run.place(),
        sets.iter()
            .filter_map(winner)
            .collect::<Vec<_>>()
            .join(", ")
    ))
}

fn caveat(run: &Run, has_published: bool) -> String {
    match (&run.data.not_comparable, has_published) {
        (Some(reason), _) => format!(" Not comparable with the paper: {reason}."),
        (None, false) => " These are not the paper's data.".into(),
        (None, true) => String::new(),
    }
}

fn table_1(run: &Run, recipes: &[Pooled<'_>]) -> Sheet {
    let header = [
        "method",
        "full",
        "half",
        "gain",
        "McNemar p",
        "half is better",
        "published full",
        "published half",
    ];
    let mut sheet = Sheet::new(
        format!("Paper 1, rank-1 in percent: {}", run.place()),
        header,
    );
    let rows = PAPER_1_METHODS
        .iter()
        .filter_map(|method| Some((*method, half_against_full(recipes, method)?)));
    let (methods, gains): (Vec<_>, Vec<_>) = rows.unzip();
    for ((method, gain), verdict) in methods.iter().zip(&gains).zip(Verdict::of_each(&gains)) {
        let rate = |face| {
            find(recipes, &[("method", method), ("face", face)])
                .map(|pooled| Percent(pooled.rate()))
                .unwrap_or_default()
        };
        let [full, half] = published_1(run, method)
            .map(|pair| pair.map(Entry::Number))
            .unwrap_or_default();
        let mcnemar = gain.mcnemar.map(PValue).unwrap_or_default();
        sheet.push(experiment::row![
            *method,
            rate("full"),
            rate("ahf"),
            Points(gain.gain),
            mcnemar,
            verdict.words(),
            full,
            half,
        ]);
    }
    let probes = recipes.first().map_or(0, |pooled| pooled.accuracy().total);
    sheet.trimmed().noted(format!(
        "{probes} probes.{}",
        caveat(run, published_1(run, "pca").is_some())
    ))
}

fn by_metric(recipes: &[Pooled<'_>], method: &str) -> [Entry; 3] {
    PAPER_2_METRICS.map(|metric| {
        cell(recipes, (method, metric))
            .map(|pooled| Percent(pooled.rate()))
            .unwrap_or_default()
    })
}

fn table_2(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let header = [
        "probes",
        "method",
        "l1",
        "l2",
        "cos",
        "published l1",
        "published l2",
        "published cos",
    ];
    let mut sheet = Sheet::new(
        format!("Paper 2, rank-1 in percent: {}", run.place()),
        header,
    );
    for (ProbeSetResults { name, recipes }, method) in sets
        .iter()
        .flat_map(|set| PAPER_2_METHODS.map(|method| (set, method)))
    {
        let published = published_2(run, name, method)
            .map(|rates| rates.map(Entry::Number))
            .unwrap_or_default();
        let probes = format!(
            "{name} ({})",
            recipes.first().map_or(0, |pooled| pooled.accuracy().total)
        );
        sheet.push(
            [probes.into(), method.into()]
                .into_iter()
                .chain(by_metric(recipes, method))
                .chain(published),
        );
    }
    sheet
        .trimmed()
        .noted(caveat(run, published_2(run, "fb", "pca").is_some()).trim_start())
}

fn pca_steps(run: &Run, sets: &[ProbeSetResults<'_>]) -> Sheet {
    let header = [
        "probes", "pair", "PCA l1", "ICA l1", "PCA l2", "ICA l2", "PCA cos", "ICA cos",
    ];
    let mut sheet = Sheet::new(
        format!("Paper 2, ICA beside its PCA step: {}", run.place()),
        header,
    );
    for (ProbeSetResults { name, recipes }, (ica, pca)) in sets
        .iter()
        .flat_map(|set| PCA_STEPS.map(|pair| (set, pair)))
    {
        let rates = by_metric(recipes, pca)
            .into_iter()
            .zip(by_metric(recipes, ica))
            .flat_map(<[_; 2]>::from);
        sheet.push(
            [(*name).into(), format!("{pca}, {ica}").into()]
                .into_iter()
                .chain(rates),
        );
    }
    sheet.noted("FastICA only rotates, so L2 and cosine cannot tell it from its PCA step.")
}
