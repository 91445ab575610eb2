//! Nearest neighbours against a plain search, and the SVM against closed forms.

use classify::{Error, Gallery, Kernel, Metric, Svm};
use faer::{Mat, mat};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const METRICS: [Metric; 4] = [Metric::L1, Metric::L2, Metric::Cos, Metric::Chi2];

fn random(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0))
}

fn all_distances(gallery: &Gallery, probes: &Mat<f64>) -> Vec<Vec<f32>> {
    gallery
        .fold_distances(probes, Vec::new, |rows, _, distances| {
            rows.push(distances.to_vec())
        })
        .unwrap()
        .concat()
}

#[test]
fn distances_are_those_of_the_definitions() {
    let (stored, probe) = (
        mat![[3.0, 0.0, 4.0], [0.0, 0.0, 0.0]],
        mat![[1.0, 2.0, 2.0]],
    );
    let expected = [
        [6.0, 5.0],
        [12f32.sqrt(), 3.0],
        [1.0 - 11.0 / 15.0, 1.0],
        [1.0 + 2.0 + 4.0 / 6.0, 5.0],
    ];
    for (metric, expected) in METRICS.into_iter().zip(expected) {
        let found = all_distances(&Gallery::new(&stored, metric).unwrap(), &probe);
        assert!(
            found[0]
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 1e-6),
            "{metric}: {found:?}"
        );
    }
}

/// Large enough for the bounded search, with ties, zero rows, mixed scales and a far offset.
#[test]
fn every_search_gives_the_order_of_a_stable_sort() {
    for (width, offset) in [(1, 0.0), (7, 0.0), (33, 0.0), (12, 500.0)] {
        let base = random(3000, width, 1);
        let stored = Mat::from_fn(4001, width, |row, column| match row % 3000 {
            5 => 0.0,
            row => offset + base[(row, column)] * if row % 7 == 0 { 30.0 } else { 1.0 },
        });
        let noise = random(200, width, 2);
        let probes = Mat::from_fn(200, width, |row, column| {
            stored[(row, column)] + noise[(row, column)] * (row % 2) as f64
        });
        let labels: Vec<usize> = (0..stored.nrows()).map(|row| row % 50).collect();
        for metric in METRICS {
            let gallery = Gallery::new(&stored, metric).unwrap();
            let (rows, by_label) = (
                gallery.nearest(&probes, 5).unwrap(),
                gallery.nearest_labels(&probes, &labels, 5).unwrap(),
            );
            for (probe, distances) in all_distances(&gallery, &probes).iter().enumerate() {
                let mut order: Vec<usize> = (0..distances.len()).collect();
                order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
                assert!(
                    rows[probe]
                        .iter()
                        .map(|n| (n.index, n.distance))
                        .eq(order[..5].iter().map(|&at| (at, distances[at]))),
                    "{metric} {width}"
                );
                let mut seen = std::collections::HashSet::new();
                order.retain(|&at| seen.insert(labels[at]));
                assert!(
                    by_label[probe]
                        .iter()
                        .map(|n| n.index)
                        .eq(order[..5].iter().copied()),
                    "{metric} {width}"
                );
                assert_eq!(
                    gallery.nearest(&probes.subrows(probe, 1), 5).unwrap()[0],
                    rows[probe]
                );
            }
            for threads in [1, 5] {
                let pool = rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap();
                assert_eq!(pool.install(|| gallery.nearest(&probes, 5)).unwrap(), rows);
            }
        }
    }
}

#[test]
fn bad_input_is_an_error() {
    let (good, nan) = (random(4, 3, 1), Mat::from_fn(4, 3, |_, _| f64::NAN));
    for metric in METRICS {
        assert_eq!(
            Gallery::new(&random(0, 3, 1), metric).unwrap_err(),
            Error::Empty
        );
        assert_eq!(Gallery::new(&nan, metric).unwrap_err(), Error::NotFinite);
        let gallery = Gallery::new(&good, metric).unwrap();
        assert_eq!(gallery.nearest(&nan, 1), Err(Error::NotFinite));
        assert!(matches!(
            gallery.nearest(&random(1, 2, 1), 1),
            Err(Error::Shape { .. })
        ));
        assert_eq!(gallery.nearest(&good, usize::MAX).unwrap()[0].len(), 4);
    }
    let (svm, labels) = (Svm::new(Kernel::Rbf { gamma: 1.0 }), [0, 0, 1, 1]);
    assert_eq!(
        svm.fit(&random(0, 3, 1), &[]),
        Err(Error::Classes { found: 0 })
    );
    assert_eq!(
        svm.fit(&random(1, 3, 1), &[7]),
        Err(Error::Classes { found: 1 })
    );
    assert_eq!(svm.fit(&nan, &labels), Err(Error::NotFinite));
    assert!(matches!(
        Svm { c: 0.0, ..svm }.fit(&good, &labels),
        Err(Error::Parameter { .. })
    ));
    let constant = Mat::from_fn(4, 3, |_, _| 0.3);
    assert_eq!(Kernel::scaled_to(&constant), Err(Error::NoVariance));
    assert_eq!(
        svm.fit(&constant, &labels)
            .unwrap()
            .predict(&good)
            .unwrap()
            .len(),
        4
    );
    let fitted = svm.fit(&good, &labels).unwrap();
    assert_eq!(fitted.predict(&nan), Err(Error::NotFinite));
    assert!(matches!(
        fitted.predict(&random(1, 2, 1)),
        Err(Error::Shape { .. })
    ));
}

#[test]
fn a_hard_margin_lies_midway_between_the_nearest_points() {
    let svm = Svm {
        c: 1000.0,
        ..Svm::new(Kernel::Linear)
    };
    let fitted = svm
        .fit(
            &mat![[-3.0], [1.0], [3.0], [5.0], [9.0], [20.0]],
            &[4, 4, 2, 2, 8, 8],
        )
        .unwrap();
    assert_eq!(
        fitted
            .predict(&mat![[1.95], [2.05], [6.95], [7.05]])
            .unwrap(),
        [4, 2, 2, 8]
    );
}

#[test]
fn a_large_pair_finds_its_nearest_points_wherever_they_are_listed() {
    // The classes end at -1 and 3, and list those points last.
    let place = |row: usize| {
        if row < 300 {
            row as f64 / 10.0 - 30.9
        } else {
            62.9 - row as f64 / 10.0
        }
    };
    let labels: Vec<usize> = (0..600).map(|row| row / 300).collect();
    let svm = Svm {
        c: 1000.0,
        ..Svm::new(Kernel::Linear)
    };
    let fitted = svm
        .fit(&Mat::from_fn(600, 1, |row, _| place(row)), &labels)
        .unwrap();
    assert_eq!(fitted.predict(&mat![[0.98], [1.02]]).unwrap(), [0, 1]);
}

#[test]
fn the_svm_answers_alike_alone_and_on_any_threads() {
    let (samples, probes, labels) = (
        random(60, 9, 3),
        random(20, 9, 4),
        (0..60).map(|row| row % 6).collect::<Vec<_>>(),
    );
    let svm = Svm::new(Kernel::scaled_to(&samples).unwrap());
    let [one, many] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| svm.fit(&samples, &labels).unwrap())
    });
    assert_eq!(one, many);
    let alone: Vec<usize> = (0..20)
        .flat_map(|row| one.predict(&probes.subrows(row, 1)).unwrap())
        .collect();
    assert_eq!(one.predict(&probes).unwrap(), alone);
}

#[test]
fn a_large_class_does_not_take_every_probe() {
    let centres = random(6, 30, 5);
    let draw = |labels: &[usize], seed| {
        let noise = random(labels.len(), 30, seed);
        Mat::from_fn(labels.len(), 30, |row, column| {
            centres[(labels[row], column)] + 0.5 * noise[(row, column)]
        })
    };
    let labels: Vec<usize> = (1..6).chain([0; 60]).collect();
    let (samples, probes) = (draw(&labels, 6), draw(&[1, 2, 3, 4, 5], 7));
    let svm = Svm::new(Kernel::scaled_to(&samples).unwrap());
    assert_eq!(
        svm.fit(&samples, &labels)
            .unwrap()
            .predict(&probes)
            .unwrap(),
        [1, 2, 3, 4, 5]
    );
    assert!(
        Svm {
            balance: false,
            ..svm
        }
        .fit(&samples, &labels)
        .unwrap()
        .predict(&probes)
        .unwrap()
        .contains(&0)
    );
}

/// Two classes of `each` samples whose means are `apart`, with `offset` added to every value.
fn two_classes(each: usize, apart: f64, offset: f64, seed: u64) -> (Mat<f64>, Vec<usize>) {
    let (noise, labels) = (
        random(2 * each, 6, seed),
        (0..2 * each).map(|row| row % 2).collect::<Vec<_>>(),
    );
    (
        Mat::from_fn(2 * each, 6, |row, column| {
            offset + noise[(row, column)] + apart * labels[row] as f64
        }),
        labels,
    )
}

#[test]
fn a_constant_in_every_value_changes_no_answer_of_the_svm() {
    for (each, is_linear) in [(40, true), (40, false), (300, true), (300, false)] {
        let answers = |offset| {
            let (samples, labels) = two_classes(each, 0.4, offset, 1);
            let kernel = if is_linear {
                Kernel::Linear
            } else {
                Kernel::scaled_to(&samples).unwrap()
            };
            Svm::new(kernel)
                .fit(&samples, &labels)
                .unwrap()
                .predict(&two_classes(100, 0.4, offset, 2).0)
                .unwrap()
        };
        for offset in [1e4, 1e9] {
            let differing = answers(0.0)
                .iter()
                .zip(answers(offset))
                .filter(|(a, b)| *a != b)
                .count();
            assert!(differing <= 1, "{each} {is_linear} {offset}: {differing}");
        }
    }
}

/// At the optimum, a sample is on the margin if 0 < α < C, inside it only at C, and outside only at 0.
#[test]
fn overlapping_classes_meet_the_conditions_of_the_optimum() {
    let (narrow, labels) = two_classes(500, 0.2, 0.0, 3);
    let cases = [
        (&narrow, Kernel::Linear),
        (&narrow, Kernel::Rbf { gamma: 0.5 }),
        (&random(1000, 200, 4), Kernel::Rbf { gamma: 0.015 }),
    ];
    for (samples, kernel) in cases {
        let products = samples * samples.transpose();
        let machine = Svm::new(kernel).fit_products(&products, &labels).unwrap();
        let (_, coefficients, thresholds) = machine.parts();
        let similarity = |i: usize, j: usize| match kernel {
            Kernel::Linear => products[(i, j)],
            Kernel::Rbf { gamma } => {
                (-gamma * (samples.row(i) - samples.row(j)).squared_norm_l2()).exp()
            }
        };
        let signed_alpha = |sample: usize| coefficients[(1 - labels[sample], sample)];
        for sample in 0..labels.len() {
            let decision = (0..labels.len())
                .map(|j| signed_alpha(j) * similarity(sample, j))
                .sum::<f64>()
                - thresholds[(1, 0)];
            let (margin, alpha) = (
                decision * [1.0, -1.0][labels[sample]],
                signed_alpha(sample).abs(),
            );
            assert!(
                (margin > 0.998 || alpha == 1.0) && (margin < 1.002 || alpha == 0.0),
                "{margin} {alpha}"
            );
        }
    }
}
