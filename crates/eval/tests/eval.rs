//! The measures against their definitions, and the statistics against SciPy 1.17's values.

use eval::{Ranker, Roc, StrangerTail, cmc, holm, mcnemar, probit, threshold_for, wilson};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-9 * expected.abs() + 1e-15,
        "{found} is not {expected}"
    );
}

/// `binomtest(k, n).proportion_ci(method="wilson")`
#[test]
fn wilson_equals_scipy() {
    let cases = [
        (45, 50, 0.7863976856252034, 0.9565242350681095),
        (0, 10, 0.0, 0.27753279986288926),
        (45, 45, 0.9213484012671116, 1.0),
        (641, 2151, 0.27904611184395123, 0.31767595954426675),
    ];
    for (correct, total, low, high) in cases {
        let interval = wilson(correct, total).unwrap();
        assert_close(interval.low, low);
        assert_close(interval.high, high);
    }
    assert_eq!(wilson(0, 0), None);
}

/// `binomtest(a, a + b).pvalue`and `norm.ppf`
#[test]
fn tests_equal_scipy() {
    for (a, b, p) in [
        (7, 1, 0.0703125),
        (3, 3, 1.0),
        (0, 5, 0.0625),
        (120, 228, 7.417479975350555e-9),
        (0, 0, 1.0),
    ] {
        assert_close(mcnemar(a, b), p);
    }
    assert_close(probit(0.01), -2.3263478740408408);
}

#[test]
fn holm_steps_down_and_never_falls() {
    assert_eq!(
        holm(&[0.25, 0.015625, 0.0625, 0.078125], 4),
        [0.25, 0.0625, 0.1875, 0.1875]
    );
    assert_eq!(holm(&[0.015625], 8), [0.125]);
}

#[test]
fn equal_scores_are_never_perfect() {
    let mut ranker = Ranker::new(&[0, 1, 2, 3]);
    let ranks = (0..4).map(|person| ranker.rank(&[1.0; 4], person).ranks.unwrap().by_person);
    assert_eq!(cmc(ranks, 4), [0.25, 0.5, 0.75, 1.0]);
    assert_eq!(ranker.rank(&[1.0; 4], 9).ranks, None);
    let mut roc = Roc::around(&[1.0; 4]);
    (0..200).for_each(|_| roc.add_impostor(1.0));
    assert_eq!(
        (roc.equal_error_rate(), roc.true_accepts_at(0.01)),
        (Some(0.5), Some(0.0))
    );
}

/// The least of g values with P(d < t) = t^6 has its 5% point at (1 - 0.95^(1/g))^(1/6).
#[test]
fn the_tail_predicts_the_threshold_of_a_larger_gallery() {
    let quantile =
        |share: f64, gallery: f64| (1.0 - (1.0 - share).powf(1.0 / gallery)).powf(1.0 / 6.0) as f32;
    let nearest: Vec<f32> = (1..2000)
        .map(|step| quantile(f64::from(step) / 2000.0, 20.0))
        .collect();
    let predicted = StrangerTail::fit(&nearest, 0.05).unwrap().at(100.0) / quantile(0.05, 2000.0);
    assert!((0.8..=1.0).contains(&predicted), "{predicted}");
    assert_eq!(
        [18, 19].map(|count| threshold_for(vec![1.0; count], 0.05)),
        [None, Some(1.0)]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..Default::default() })]

    #[test]
    fn ranks_are_places_in_a_stable_sort(gallery in prop::collection::vec((0..6usize, 0..5u8), 1..30), person in 0..6usize) {
        let (people, distances): (Vec<usize>, Vec<f32>) = gallery.iter().map(|&(own, d)| (own, f32::from(d))).unzip();
        let ranked = Ranker::new(&people).rank(&distances, person);
        let mut order: Vec<usize> = (0..people.len()).collect();
        order.sort_by_key(|&at| gallery[at].1);
        prop_assert_eq!(ranked.nearest.unwrap().0, order[0]);
        let place = |order: &[usize]| order.iter().position(|&at| people[at] == person).map(|place| place + 1);
        prop_assert_eq!(ranked.ranks.map(|ranks| ranks.by_image), place(&order));
        let mut seen = std::collections::HashSet::new();
        order.retain(|&at| seen.insert(people[at]));
        prop_assert_eq!(ranked.ranks.map(|ranks| ranks.by_person), place(&order));
    }

    #[test]
    fn rates_are_those_of_trying_every_threshold(
        genuine in prop::collection::vec(0.0..1.0f32, 1..40),
        impostors in prop::collection::vec(0.3..1.5f32, 10..200),
    ) {
        let mut roc = Roc::around(&genuine);
        impostors.iter().for_each(|&distance| roc.add_impostor(distance));
        let share = |all: &[f32], threshold: f32| all.iter().filter(|&&d| d <= threshold).count() as f64 / all.len() as f64;
        let points: Vec<_> = genuine.iter().chain(&impostors).chain(&[-1.0]).map(|&t| (share(&impostors, t), share(&genuine, t))).collect();
        let best = points.iter().filter(|point| point.0 <= 0.1).map(|point| point.1).fold(0.0, f64::max);
        prop_assert_eq!(roc.true_accepts_at(0.1), Some(best));
        let gap = |point: &(f64, f64)| (point.0 + point.1 - 1.0).abs();
        let least = points.iter().map(gap).fold(1.0, f64::min);
        let rate = roc.equal_error_rate().unwrap();
        prop_assert!(points.iter().any(|point| gap(point) < least + 1e-12 && ((point.0 + 1.0 - point.1) / 2.0 - rate).abs() < 1e-12));
        prop_assert!(roc.curve().iter().all(|corner| points.contains(&(corner.false_accepts, corner.true_accepts))));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn no_threshold_beats_the_most_accurate(genuine in prop::collection::vec(0u8..12, 1..20), impostors in prop::collection::vec(4u8..16, 1..20)) {
        let [genuine, impostors] = [genuine, impostors].map(|all| Vec::from_iter(all.into_iter().map(f32::from)));
        let correct = |threshold: f32| {
            genuine.iter().filter(|&&distance| distance < threshold).count() + impostors.iter().filter(|&&distance| distance >= threshold).count()
        };
        let most = (0..=16u8).map(|threshold| correct(threshold.into())).max();
        prop_assert_eq!(eval::most_accurate_threshold(&genuine, &impostors).map(correct), most);
    }
}
