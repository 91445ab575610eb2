//! Storing models with serde, and using them through ndarray and linfa.

use std::fmt::Debug;

use facedata::{Dataset, Synthetic};
use linfa::traits::{Fit, Predict, Transformer};
use ndarray::{Array1, Array2};
use serde::Serialize;
use serde::de::DeserializeOwned;
use subspace::{
    Architecture, Components, Error, Ica, IcaSolver, KernelLda, Lda, Lpp, Mpca, MpcaLda, Pca,
    PcaModel, TwoDimensionalPca, Wccn, to_ndarray,
};

const TEN: Components = Components::Count(10);

fn faces() -> Dataset {
    Synthetic {
        people: 6,
        shots: 5,
        width: 16,
        height: 20,
        seed: 0,
    }
    .faces()
}

fn samples() -> (Vec<Vec<f32>>, Vec<usize>) {
    faces().matrix(Vec::from_iter(0..30), Clone::clone).unwrap()
}

fn reloaded<M: Serialize + DeserializeOwned + PartialEq + Debug>(model: M) -> M {
    let loaded: M = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(loaded, model);
    loaded
}

#[test]
fn a_saved_pca_reloads_and_reconstructs_a_face() {
    let (train, _) = samples();
    let pca = reloaded(Pca::new(Components::All).fit(&train).unwrap());
    let face = vec![train[7].clone()];
    let reconstructed = pca
        .inverse_transform(&pca.transform(&face).unwrap())
        .unwrap();
    assert!(
        (to_ndarray(&reconstructed) - to_ndarray(&face))
            .iter()
            .all(|error| error.abs() < 1e-6)
    );
}

#[test]
fn every_model_reloads() {
    let (train, labels) = samples();
    reloaded(Lda::new(TEN).fit(&train, &labels).unwrap());
    reloaded(Lpp::new(TEN).fit(&train, &labels).unwrap());
    reloaded(
        KernelLda {
            lda: Lda::new(TEN),
            gamma: 1e-6,
        }
        .fit(&train, &labels)
        .unwrap(),
    );
    reloaded(
        TwoDimensionalPca {
            height: 20,
            columns: 3,
        }
        .fit(&train)
        .unwrap(),
    );
    reloaded(Wccn::new(TEN).fit(&train, &labels).unwrap());
    reloaded(
        Ica::new(TEN, Architecture::Coefficients, IcaSolver::FastIca)
            .fit(&train)
            .unwrap(),
    );
    reloaded(Mpca::new(20).fit(&train).unwrap());
    reloaded(MpcaLda::new(20, TEN).fit(&train, &labels).unwrap());
}

#[test]
fn a_damaged_model_and_ragged_rows_are_errors() {
    let (mut train, _) = samples();
    let stored = serde_json::to_string(&Pca::new(TEN).fit(&train).unwrap()).unwrap();
    assert!(
        serde_json::from_str::<PcaModel>(&stored.replace(r#""columns":10"#, r#""columns":11"#))
            .is_err()
    );
    let damaged: PcaModel =
        serde_json::from_str(&stored.replace(r#""offset":["#, r#""offset":[0,"#)).unwrap();
    assert!(matches!(
        damaged.transform(&train),
        Err(Error::Shape { .. })
    ));
    train[3].push(0.0);
    assert_eq!(Pca::new(TEN).fit(&train), Err(Error::NotFinite));
}

#[test]
fn linfas_folds_give_the_codes_of_a_direct_fit() {
    let (train, labels) = samples();
    let mut dataset = linfa::Dataset::new(to_ndarray(&train), Array1::from(labels));
    let mut folds = 0;
    let both = |fold: &linfa::DatasetView<'_, f64, usize, ndarray::Ix1>| {
        let direct = Lda::new(TEN)
            .fit(&fold.records, &fold.targets.to_vec())
            .unwrap();
        (
            Fit::fit(&Pca::new(TEN), fold).unwrap(),
            Fit::fit(&Lda::new(TEN), fold).unwrap(),
            direct,
        )
    };
    for ((pca, lda, direct), left_out) in dataset.iter_fold(3, both) {
        let expected = to_ndarray(&direct.transform(&left_out.records).unwrap());
        assert_eq!(
            Transformer::transform(&lda, &left_out.records).unwrap(),
            expected
        );
        let codes: Array2<f64> = pca.predict(&left_out.records);
        assert_eq!(
            codes,
            to_ndarray(&pca.transform(&left_out.records).unwrap())
        );
        folds += 1;
    }
    assert_eq!(folds, 3);
}
