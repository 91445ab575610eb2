//! The comparisons that claims are made of. A comparison whose cells are missing is left out.

use eval::Estimate;

use crate::Run;
use crate::papers::{PAPER_1_METHODS, PAPER_2_METHODS, PAPER_2_METRICS, PCA_STEPS};
use crate::summary::{Pooled, ProbeSetResults, best};

pub(super) fn is_3d(run: &Run) -> bool {
    let centring = run.recipes.first().and_then(|recipe| recipe.get("center"));
    centring.is_some_and(|centring| centring.starts_with("nose"))
}

/// FERET's `fb`, or one of the generated faces' expressions.
pub(super) fn is_expression(probe_set: &str) -> bool {
    ["fb", "smile", "frown", "laugh"].contains(&probe_set)
}

/// The half-face's gain in a `measure`, with each method that has one.
fn half_face_gains(
    sets: &[ProbeSetResults<'_>],
    measure: impl Fn(&Pooled<'_>) -> Option<Estimate>,
) -> Vec<Estimate> {
    let gain = |set: &ProbeSetResults<'_>, method| {
        let half = measure(set.with_face(method, "ahf")?)?;
        Some(half.minus(&measure(set.with_face(method, "full")?)?))
    };
    sets.iter()
        .flat_map(|set| PAPER_1_METHODS.map(|method| gain(set, method)))
        .flatten()
        .collect()
}

pub(super) fn half_face_gains_if(applies: bool, sets: &[ProbeSetResults<'_>]) -> Vec<Estimate> {
    half_face_gains(sets, |recipe| applies.then(|| recipe.estimate()))
}

/// Rank 50 is the furthest that paper 1 names.
pub(super) fn gains_beyond_rank_1(sets: &[ProbeSetResults<'_>]) -> Vec<Estimate> {
    half_face_gains(sets, |recipe| {
        recipe
            .ranks_images()
            .then(|| recipe.mean_over_ranks(2..=50))
    })
}

pub(super) fn share_of_values(sets: &[ProbeSetResults<'_>]) -> Vec<Estimate> {
    let values = |face| Some(sets.first()?.with_face("pca", face)?.cells[0].values as f64);
    let both = values("ahf").zip(values("full"));
    Vec::from_iter(both.map(|(half, full)| Estimate::exact(half / full)))
}

pub(super) fn share_of_energy(sets: &[ProbeSetResults<'_>]) -> Vec<Estimate> {
    let pca = sets.first().and_then(|set| set.with_metric("pca", "l2"));
    Vec::from_iter(pca.and_then(|pca| pca.cells[0].energy).map(Estimate::exact))
}

/// One combination's lead over the best other one among those of `methods`. The rival is picked by
/// the results themselves, which can only make the lead look smaller.
fn lead(
    set: &ProbeSetResults<'_>,
    [method, metric]: [&str; 2],
    methods: &[&str],
) -> Option<Estimate> {
    let claimed = set.with_metric(method, metric)?;
    let all = methods
        .iter()
        .flat_map(|method| PAPER_2_METRICS.map(|metric| set.with_metric(method, metric)));
    let rival = best(all.flatten().filter(|other| other.recipe != claimed.recipe))?;
    Some(claimed.estimate().minus(&rival.estimate()))
}

pub(super) fn lda_cosine_leads(
    sets: &[ProbeSetResults<'_>],
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Estimate> {
    let wanted = sets.iter().filter(|set| is_wanted(set.name));
    wanted
        .filter_map(|set| lead(set, ["lda", "cos"], &PAPER_2_METHODS))
        .collect()
}

pub(super) fn metric_leads(
    sets: &[ProbeSetResults<'_>],
    metric: &str,
    methods: &[&str],
) -> Vec<Estimate> {
    let mut leads = Vec::new();
    for set in sets {
        leads.extend(
            methods
                .iter()
                .filter_map(|method| lead(set, [method, metric], &[method])),
        );
    }
    leads
}

pub(super) fn leads_over_l2(sets: &[ProbeSetResults<'_>]) -> Vec<Estimate> {
    let leads = metric_leads(sets, "l2", &PAPER_2_METHODS);
    leads
        .iter()
        .map(|lead| Estimate::exact(0.0).minus(lead))
        .collect()
}

/// One method and metric against another, on each probe set.
pub(super) fn differences(
    sets: &[ProbeSetResults<'_>],
    first: [&str; 2],
    second: [&str; 2],
) -> Vec<Estimate> {
    let difference = |set: &ProbeSetResults<'_>| {
        let estimate =
            |[method, metric]: [&str; 2]| Some(set.with_metric(method, metric)?.estimate());
        Some(estimate(first)?.minus(&estimate(second)?))
    };
    sets.iter().filter_map(difference).collect()
}

pub(super) fn ica_gains(sets: &[ProbeSetResults<'_>], metric: &str) -> Vec<Estimate> {
    PCA_STEPS
        .iter()
        .flat_map(|(ica, pca)| differences(sets, [ica, metric], [pca, metric]))
        .collect()
}
