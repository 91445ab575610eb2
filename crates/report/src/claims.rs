//! The papers' claims, judged on the results.

use experiment::Entry::{Percent, Points};
use experiment::papers::{PAPER_1_METHODS, PAPER_2_METHODS, PAPER_2_METRICS, PCA_STEPS};
use experiment::summary::{Comparison, LEVEL, Pooled, best, corrected, find};
use experiment::{Results, Run, Sheet};

/// ICA equals its PCA step if their paired interval lies within this much.
const EQUIVALENCE: f64 = 0.02;
const PUBLISHED_ENERGY: f64 = 0.985;
const ENERGY_TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Holds,
    DoesNotHold,
    NotSignificant,
}

impl Verdict {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::DoesNotHold => "does not hold",
            Self::NotSignificant => "not significant",
        }
    }

    fn of(holds: bool) -> Self {
        if holds {
            Self::Holds
        } else {
            Self::DoesNotHold
        }
    }

    /// For each comparison, the verdict on "the first is better", corrected within the list.
    pub(crate) fn of_each(comparisons: &[Comparison]) -> Vec<Self> {
        let each = comparisons
            .iter()
            .zip(corrected(comparisons, comparisons.len()));
        each.map(|(comparison, p)| {
            if p < LEVEL {
                Self::of(comparison.gain > 0.0)
            } else {
                Self::NotSignificant
            }
        })
        .collect()
    }

    /// A claim about many cases falls with one of them, and holds only with all.
    fn of_all(verdicts: &[Self]) -> Judgement {
        let count = |wanted| {
            verdicts
                .iter()
                .filter(|&&verdict| verdict == wanted)
                .count()
        };
        let [holds, fails, open] =
            [Self::Holds, Self::DoesNotHold, Self::NotSignificant].map(count);
        let verdict = if fails > 0 || open == 0 {
            Self::of(fails == 0)
        } else {
            Self::NotSignificant
        };
        (!verdicts.is_empty()).then(|| {
            (
                verdict,
                format!("{holds} for, {fails} against, {open} undecided"),
            )
        })
    }
}

/// A verdict and its evidence, unless the run lacks the cells.
type Judgement = Option<(Verdict, String)>;
type Claim = (&'static str, &'static str, fn(&Run) -> Judgement);

const CLAIMS: [Claim; 8] = [
    (
        "paper1",
        "The half-face is at least as accurate, for each method",
        |run| {
            all_better(run, |recipes| {
                PAPER_1_METHODS
                    .iter()
                    .filter_map(|method| half_against_full(recipes, method))
                    .collect()
            })
        },
    ),
    ("paper1", "The half-face halves storage", storage),
    (
        "paper2",
        "LDA with cosine is best on every probe set",
        |run| {
            all_better(run, |recipes| {
                let cells = PAPER_2_METHODS
                    .iter()
                    .flat_map(|method| PAPER_2_METRICS.map(|metric| (*method, metric)));
                cells
                    .filter(|&cell| cell != ("lda", "cos"))
                    .filter_map(|cell| between(recipes, ("lda", "cos"), cell))
                    .collect()
            })
        },
    ),
    ("paper2", "L1 is best for PCA and ICA I", |run| {
        best_metric(run, "l1", ["pca", "ica1"])
    }),
    ("paper2", "Cosine is best for LDA and ICA II", |run| {
        best_metric(run, "cos", ["lda", "ica2"])
    }),
    ("paper2", "L2 is never best", |run| {
        all_better(run, |recipes| {
            let other_against_l2 = |method: &&str| {
                let others = ["l1", "cos"]
                    .into_iter()
                    .filter_map(|metric| cell(recipes, (method, metric)));
                Some(best(others)?.against(cell(recipes, (method, "l2"))?))
            };
            PAPER_2_METHODS
                .iter()
                .filter_map(other_against_l2)
                .collect()
        })
    }),
    (
        "paper2",
        "ICA does not differ from its PCA step",
        equivalence,
    ),
    (
        "paper2",
        "40% of the components keep about 98.5% of the energy",
        energy,
    ),
];

/// Each claim on each data set that was run.
pub(crate) fn sheet(results: &Results) -> Sheet {
    let mut sheet = Sheet::new(
        "The papers' claims",
        ["paper", "claim", "data", "verdict", "evidence"],
    );
    for (paper, claim, judge) in CLAIMS {
        for run in results.runs.iter().filter(|run| run.experiment == paper) {
            if let Some((verdict, evidence)) = judge(run) {
                sheet.push(experiment::row![
                    paper,
                    claim,
                    &run.place(),
                    verdict.words(),
                    &evidence
                ]);
            }
        }
    }
    sheet.noted(
        "A claim holds if every comparison in it is significantly in its favour, and does not hold if one is \
         significantly against it. A verdict is about the data named: only yale, ar, texas and feret are the papers' own.",
    )
}

pub(crate) fn half_against_full(recipes: &[Pooled<'_>], method: &str) -> Option<Comparison> {
    let face = |face| find(recipes, &[("method", method), ("face", face)]);
    Some(face("ahf")?.against(face("full")?))
}

pub(crate) fn cell<'a, 'b>(
    recipes: &'b [Pooled<'a>],
    (method, metric): (&str, &str),
) -> Option<&'b Pooled<'a>> {
    find(recipes, &[("method", method), ("metric", metric)])
}

pub(crate) fn between(
    recipes: &[Pooled<'_>],
    first: (&str, &str),
    second: (&str, &str),
) -> Option<Comparison> {
    Some(cell(recipes, first)?.against(cell(recipes, second)?))
}

fn comparisons(run: &Run, compare: impl Fn(&[Pooled<'_>]) -> Vec<Comparison>) -> Vec<Comparison> {
    run.pooled()
        .iter()
        .flat_map(|set| compare(&set.recipes))
        .collect()
}

fn all_better(run: &Run, compare: impl Fn(&[Pooled<'_>]) -> Vec<Comparison>) -> Judgement {
    Verdict::of_all(&Verdict::of_each(&comparisons(run, compare)))
}

fn best_metric(run: &Run, claimed: &str, methods: [&str; 2]) -> Judgement {
    all_better(run, |recipes| {
        let rivals = methods
            .iter()
            .flat_map(|method| PAPER_2_METRICS.map(|metric| (*method, metric)));
        rivals
            .filter(|rival| rival.1 != claimed)
            .filter_map(|rival| between(recipes, (rival.0, claimed), rival))
            .collect()
    })
}

fn storage(run: &Run) -> Judgement {
    let sets = run.pooled();
    let values = |face| Some(find(&sets.first()?.recipes, &[("face", face)])?.cells[0].values);
    let (half, full) = (values("ahf")?, values("full")?);
    Some((
        Verdict::of(half as f64 <= 0.52 * full as f64),
        format!("{half} values against {full}"),
    ))
}

fn equivalence(run: &Run) -> Judgement {
    let pairs = comparisons(run, |recipes| {
        let pairs = PCA_STEPS
            .iter()
            .flat_map(|&(ica, pca)| PAPER_2_METRICS.map(|metric| ((ica, metric), (pca, metric))));
        pairs
            .filter_map(|(ica, pca)| between(recipes, ica, pca))
            .collect()
    });
    let judge = |comparison: &Comparison| match comparison
        .by_person
        .map(|difference| difference.interval)
    {
        Some(interval) if interval.low >= -EQUIVALENCE && interval.high <= EQUIVALENCE => {
            Verdict::Holds
        }
        Some(interval) if interval.low > EQUIVALENCE || interval.high < -EQUIVALENCE => {
            Verdict::DoesNotHold
        }
        _ => Verdict::NotSignificant,
    };
    let (verdict, counts) = Verdict::of_all(&pairs.iter().map(judge).collect::<Vec<_>>())?;
    let largest = pairs
        .iter()
        .map(|pair| pair.gain)
        .max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
    Some((
        verdict,
        format!("{counts}; largest gap {} points", Points(largest)),
    ))
}

fn energy(run: &Run) -> Judgement {
    let sets = run.pooled();
    let pca = find(&sets.first()?.recipes, &[("method", "pca")])?.cells[0];
    let (energy, dims) = pca.energy.zip(pca.dims)?;
    Some((
        Verdict::of((energy - PUBLISHED_ENERGY).abs() <= ENERGY_TOLERANCE),
        format!("{dims} components keep {}%", Percent(energy)),
    ))
}
