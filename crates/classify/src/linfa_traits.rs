//! Each classifier as linfa's `Fit`, and each model as its `Predict`.
//!
//! The types have methods of their own with these names, so call linfa's as `Fit::fit(&svm, &dataset)`.

use kernels::Element;
use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use crate::{Crc, CrcModel, Error, NearestNeighbour, NearestNeighbourModel, Svm, SvmClassifier};

impl From<linfa::Error> for Error {
    fn from(cause: linfa::Error) -> Self {
        Self::Linfa(cause.to_string())
    }
}

macro_rules! classifies {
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

        /// linfa's `predict` cannot fail, so probes that the model refuses get the label `usize::MAX`.
        impl<S: Data<Elem: Element>> PredictInplace<ArrayBase<S, Ix2>, Array1<usize>> for $model {
            fn predict_inplace(&self, probes: &ArrayBase<S, Ix2>, labels: &mut Array1<usize>) {
                *labels = match <$model>::predict(self, &probes.view()) {
                    Ok(predicted) => predicted.into(),
                    Err(_) => self.default_target(probes),
                };
            }

            fn default_target(&self, probes: &ArrayBase<S, Ix2>) -> Array1<usize> {
                Array1::from_elem(probes.nrows(), usize::MAX)
            }
        }
    )*};
}

classifies!(NearestNeighbour => NearestNeighbourModel, Svm => SvmClassifier, Crc => CrcModel);
