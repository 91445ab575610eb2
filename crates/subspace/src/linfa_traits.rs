//! Each method as linfa's `Fit`, and each model as its `Transformer` and `Predict`.
//!
//! The types have methods of their own with these names, so call linfa's as `Fit::fit(&pca, &dataset)`.

use kernels::{Element, to_ndarray};
use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace, Transformer};
use ndarray::{Array2, ArrayBase, Data, Ix2};

use crate::{
    Error, Ica, IcaModel, KernelLda, KernelPca, KernelProjection, Lda, LdaModel, Lpp, LppModel,
    Mpca, MpcaLda, MpcaLdaModel, MpcaModel, MpcaProjection, Pca, PcaModel, TwoDimensionalPca, Wccn,
    WccnModel,
};

impl From<linfa::Error> for Error {
    fn from(cause: linfa::Error) -> Self {
        Self::Linfa(cause.to_string())
    }
}

macro_rules! fits_without_labels {
    ($($method:ty => $model:ty),*) => {$(
        impl<S: Data<Elem: Element>, T> Fit<ArrayBase<S, Ix2>, T, Error> for $method {
            type Object = $model;

            fn fit(&self, dataset: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<$model, Error> {
                <$method>::fit(self, &dataset.records.view())
            }
        }
    )*};
}

macro_rules! fits_with_labels {
    ($($method:ty => $model:ty),*) => {$(
        impl<S, T> Fit<ArrayBase<S, Ix2>, T, Error> for $method
        where
            S: Data<Elem: Element>,
            T: AsSingleTargets<Elem = usize>,
        {
            type Object = $model;

            fn fit(&self, dataset: &DatasetBase<ArrayBase<S, Ix2>, T>) -> Result<$model, Error> {
                let labels = dataset.targets.as_single_targets().to_vec();
                <$method>::fit(self, &dataset.records.view(), &labels)
            }
        }
    )*};
}

macro_rules! transforms {
    ($($model:ty),*) => {$(
        impl<S: Data<Elem: Element>> Transformer<&ArrayBase<S, Ix2>, Result<Array2<f64>, Error>>
            for $model
        {
            fn transform(&self, samples: &ArrayBase<S, Ix2>) -> Result<Array2<f64>, Error> {
                Ok(to_ndarray(&<$model>::transform(self, &samples.view())?))
            }
        }

        /// linfa's `predict` cannot fail, so samples that the model refuses get one column of NaN.
        impl<S: Data<Elem: Element>> PredictInplace<ArrayBase<S, Ix2>, Array2<f64>> for $model {
            fn predict_inplace(&self, samples: &ArrayBase<S, Ix2>, codes: &mut Array2<f64>) {
                let refused = |_| self.default_target(samples);
                *codes = Transformer::transform(self, samples).unwrap_or_else(refused);
            }

            fn default_target(&self, samples: &ArrayBase<S, Ix2>) -> Array2<f64> {
                Array2::from_elem((samples.nrows(), 1), f64::NAN)
            }
        }
    )*};
}

fits_without_labels!(Pca => PcaModel, Ica => IcaModel, Mpca => MpcaModel, KernelPca => KernelProjection, TwoDimensionalPca => MpcaProjection);
fits_with_labels!(Lda => LdaModel, Lpp => LppModel, Wccn => WccnModel, MpcaLda => MpcaLdaModel, KernelLda => KernelProjection);
transforms!(
    PcaModel,
    IcaModel,
    LdaModel,
    LppModel,
    WccnModel,
    MpcaModel,
    MpcaLdaModel,
    MpcaProjection,
    KernelProjection
);
