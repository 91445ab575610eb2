//! The measures in one call, on a matrix that is small enough to work by hand.

use eval::{Cmc, Error, Evaluation};

const GALLERY: [usize; 4] = [5, 5, 7, 9];
/// The ranks are 1, 2 and 3, and the last probe is a stranger's.
const TRUTH: [usize; 4] = [5, 7, 9, 2];
const DISTANCES: [[f64; 4]; 4] = [
    [0.6, 0.1, 0.8, 0.9],
    [0.2, 0.25, 0.3, 0.7],
    [0.4, 0.9, 0.45, 0.5],
    [0.35, 0.6, 0.65, 0.75],
];

/// The genuine distances are 0.1, 0.3 and 0.5. Accepting up to 0.4 lets in 3 of 9 impostors and
/// rejects 1 of 3 genuine attempts. Nine impostors are too few to measure a rate of 10%.
#[test]
fn the_table_holds_what_was_worked_by_hand() {
    let evaluation = Evaluation::new(&DISTANCES, &GALLERY, &TRUTH).unwrap();
    insta::assert_snapshot!(evaluation, @r"
    rank  recognised
    1     33.3% (1 of 3)
    2     66.7% (2 of 3)
    3     100.0% (3 of 3)

    3 genuine and 9 impostor attempts
    equal error rate: 33.3%
    ");
    assert_eq!(
        Evaluation::new(&ndarray::arr2(&DISTANCES), &GALLERY, &TRUTH),
        Ok(evaluation)
    );
}

#[test]
fn wrong_lengths_and_missing_distances_are_errors() {
    assert_eq!(
        Cmc::new(&DISTANCES, &GALLERY, &TRUTH[..3]),
        Err(Error::Rows { rows: 4, labels: 3 })
    );
    assert_eq!(
        Cmc::new(&DISTANCES, &GALLERY[..3], &TRUTH),
        Err(Error::Columns {
            row: 0,
            columns: 4,
            labels: 3
        })
    );
    assert_eq!(
        Cmc::new(&[[0.1, f32::NAN]], &[0, 1], &[0]),
        Err(Error::NotFinite { row: 0 })
    );
    assert_eq!(
        Cmc::new(&DISTANCES, &GALLERY, &[1; 4]),
        Err(Error::NoKnownProbe)
    );
}
