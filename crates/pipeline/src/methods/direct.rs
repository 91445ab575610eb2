//! Matching the samples as they are.

use super::memory::{Memory, SINGLE};
use super::{Definition, FittedMethod, Metric, Start};
use crate::encoder::Encoder;

pub(super) const DIRECT: Definition = Definition {
    start: Start::Nothing,
    settings: &[],
    shrinkage: 0.0,
    metric: Metric::L2,
    needs_images: false,
    usual_dims: |_, _| usize::MAX,
    most_dims: |_, _| Ok(None),
    memory: |sizes| Memory {
        decomposition: 0.0,
        held: sizes.encoded * sizes.values * SINGLE,
        working: sizes.matching(sizes.values),
    },
    fit: |_| Ok(FittedMethod::of(Encoder::Direct)),
};
