//! Methods that do not depend on the origin, or on a feature's units, do not in floating point either.

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use subspace::{Centering, Components, Lda, Pca, Projection};

/// Four classes, with correlated features.
fn samples(count: usize, width: usize) -> (Mat<f64>, Vec<usize>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut draw =
        |rows, columns| Mat::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0));
    let (centres, noise) = (draw(4, width), draw(count, width) * draw(width, width));
    (
        Mat::from_fn(count, width, |row, column| {
            centres[(row % 4, column)] + noise[(row, column)]
        }),
        (0..count).map(|row| row % 4).collect(),
    )
}

/// The codes' inner products fix their distances and angles.
fn assert_same_geometry(
    fit: impl Fn(&Mat<f64>) -> Projection,
    plain: &Mat<f64>,
    changed: &Mat<f64>,
) {
    let [expected, found] =
        [plain, changed].map(|samples| fit(samples).transform(samples).unwrap());
    assert_eq!(found.ncols(), expected.ncols());
    let [expected, found] = [expected, found].map(|codes| &codes * codes.transpose());
    let error = (&found - &expected).norm_max() / expected.norm_max();
    assert!(error < 1e-4, "{error}");
}

#[test]
fn a_large_offset_changes_nothing() {
    for (count, width) in [(20, 50), (60, 10)] {
        let (plain, labels) = samples(count, width);
        let moved = |offset: fn(usize) -> f64| {
            Mat::from_fn(count, width, |row, column| {
                plain[(row, column)] + offset(column)
            })
        };
        let (everywhere, in_one) = (
            moved(|_| 1e8),
            moved(|column| if column == 3 { 1e8 } else { 0.0 }),
        );
        let whitened = Pca {
            whiten: true,
            ..Pca::new(Components::All)
        };
        for changed in [&everywhere, &in_one] {
            assert_same_geometry(
                |samples| whitened.fit(samples).unwrap().into(),
                &plain,
                changed,
            );
            assert_same_geometry(
                |samples| {
                    Lda::new(Components::Count(8))
                        .fit(samples, &labels)
                        .unwrap()
                        .into()
                },
                &plain,
                changed,
            );
        }
        let own_means = Pca {
            centering: Centering::OwnMean,
            ..Pca::new(Components::Count(8))
        };
        assert_same_geometry(
            |samples| own_means.fit(samples).unwrap().into(),
            &plain,
            &everywhere,
        );
    }
}

#[test]
fn features_in_other_units_change_neither_lda_nor_whitening() {
    let (base, labels) = samples(80, 12);
    // One feature is constant and one repeats another, so the rank is 10.
    let plain = Mat::from_fn(80, 12, |row, column| {
        if column == 0 {
            0.3
        } else {
            base[(row, column.min(10))]
        }
    });
    for factors in [[1e6, 1.0], [1e9, 1.0], [1e-9, 1.0], [1e5, 1e-5]] {
        let factor = |column| {
            [4, 7]
                .iter()
                .position(|&scaled| scaled == column)
                .map_or(1.0, |at| factors[at])
        };
        let changed = Mat::from_fn(80, 12, |row, column| plain[(row, column)] * factor(column));
        assert_same_geometry(
            |samples| {
                Lda::new(Components::All)
                    .fit(samples, &labels)
                    .unwrap()
                    .into()
            },
            &plain,
            &changed,
        );
        assert_same_geometry(
            |samples| {
                Pca {
                    whiten: true,
                    ..Pca::new(Components::All)
                }
                .fit(samples)
                .unwrap()
                .into()
            },
            &plain,
            &changed,
        );
    }
}
