//! What the linear methods subtract first.

/// What is subtracted from each sample before the components are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Centering {
    /// The mean of the training samples, as in ordinary PCA.
    MeanSample,
    /// The mean of that sample's own values, as in PCA I.
    OwnMean,
}
