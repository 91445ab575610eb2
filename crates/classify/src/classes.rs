//! Numbering the classes of a training set.

/// A training set's labels, as indices from 0.
pub(crate) struct Classes {
    /// The distinct labels, in ascending order.
    pub labels: Vec<usize>,
    /// Each sample's place among them.
    pub of_sample: Vec<usize>,
}

impl Classes {
    pub(crate) fn of(sample_labels: &[usize]) -> Self {
        let mut labels = sample_labels.to_vec();
        labels.sort_unstable();
        labels.dedup();
        let place = |label| labels.partition_point(|other| other < label);
        Self {
            of_sample: sample_labels.iter().map(place).collect(),
            labels,
        }
    }
}
