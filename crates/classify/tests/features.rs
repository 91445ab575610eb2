//! Storing models with serde, and using them through ndarray and linfa.

use classify::{
    Crc, CrcModel, Error, Kernel, Metric, NearestNeighbour, NearestNeighbourModel, Svm,
    SvmClassifier, to_ndarray,
};
use ndarray::{Array1, ArrayView1};

/// Six shots of five people, shot after shot, so that each third has two of everybody.
fn samples() -> (Vec<Vec<f32>>, Vec<usize>) {
    let faces = facedata::Synthetic {
        people: 5,
        shots: 6,
        width: 16,
        height: 20,
        seed: 0,
    }
    .faces();
    faces
        .matrix(
            Vec::from_iter((0..30).map(|row| row % 5 * 6 + row / 5)),
            Clone::clone,
        )
        .unwrap()
}

#[test]
fn a_saved_model_gives_the_same_scores() {
    let (samples, labels) = samples();
    let nearest = NearestNeighbour::new(Metric::Cos)
        .fit(&samples, &labels)
        .unwrap();
    let stored = serde_json::to_string(&nearest).unwrap();
    let loaded: NearestNeighbourModel = serde_json::from_str(&stored).unwrap();
    assert_eq!(loaded.scores(&samples), nearest.scores(&samples));
    let damaged: NearestNeighbourModel =
        serde_json::from_str(&stored.replace(r#""labels":[0,"#, r#""labels":["#)).unwrap();
    assert!(matches!(
        damaged.predict(&samples),
        Err(Error::Shape { .. })
    ));

    let crc = Crc::default().fit(&samples, &labels).unwrap();
    let loaded: CrcModel = serde_json::from_str(&serde_json::to_string(&crc).unwrap()).unwrap();
    assert_eq!(loaded.scores(&samples), crc.scores(&samples));

    let svm = Svm::new(Kernel::scaled_to(&samples).unwrap())
        .fit(&samples, &labels)
        .unwrap();
    let stored = serde_json::to_string(&svm).unwrap();
    assert_eq!(serde_json::from_str::<SvmClassifier>(&stored).unwrap(), svm);
    let damaged: SvmClassifier =
        serde_json::from_str(&stored.replace(r#""classes":[0,"#, r#""classes":[9,"#)).unwrap();
    assert!(matches!(
        damaged.predict(&samples),
        Err(Error::Shape { .. })
    ));
}

#[test]
fn linfas_cross_validation_gives_the_rate_of_the_same_folds_by_hand() {
    let (samples, labels) = samples();
    let (nearest, svm) = (NearestNeighbour::new(Metric::L2), Svm::new(Kernel::Linear));
    let rate = |predicted: &[usize], truth: &[usize]| {
        predicted
            .iter()
            .zip(truth)
            .filter(|(predicted, truth)| predicted == truth)
            .count() as f64
            / truth.len() as f64
    };
    let mut by_hand = [0.0; 2];
    for fold in [0..10, 10..20, 20..30] {
        let (mut train, mut known) = (samples.clone(), labels.clone());
        let probes: Vec<Vec<f32>> = train.drain(fold.clone()).collect();
        let truth: Vec<usize> = known.drain(fold).collect();
        by_hand[0] += rate(
            &nearest
                .fit(&train, &known)
                .unwrap()
                .predict(&probes)
                .unwrap(),
            &truth,
        ) / 3.0;
        by_hand[1] += rate(
            &svm.fit(&train, &known).unwrap().predict(&probes).unwrap(),
            &truth,
        ) / 3.0;
    }
    let dataset = || linfa::Dataset::new(to_ndarray(&samples), Array1::from(labels.clone()));
    let score = |predicted: &Array1<usize>, truth: &ArrayView1<usize>| {
        Ok(rate(&predicted.to_vec(), &truth.to_vec()))
    };
    let by_nearest: Result<_, Error> = dataset().cross_validate_single(3, &[nearest], score);
    let by_svm: Result<_, Error> = dataset().cross_validate_single(3, &[svm], score);
    assert!((by_nearest.unwrap()[0] - by_hand[0]).abs() < 1e-12 && by_hand[0] > 0.3);
    assert!((by_svm.unwrap()[0] - by_hand[1]).abs() < 1e-12 && by_hand[1] > 0.3);
}
