//! Matching the samples as they are.

use super::{Definition, Start};
use crate::stages::{Encoder, Fitted};

pub(super) const DIRECT: Definition = Definition {
    start: Start::Samples,
    settings: &[],
    shrinkage: 0.0,
    usual_dims: |_, _| usize::MAX,
    most_dims: |_, _| Ok(None),
    fit: |_| Ok(Fitted::of(Encoder::Direct)),
};
