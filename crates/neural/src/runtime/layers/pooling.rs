//! Halving an image by the greatest of each 2 x 2 pixels.

use kernels::vectorized;
use rten_onnx::onnx::NodeProto;

use super::{Output, Pixels, Spares};
use crate::runtime::graph::{has_no_automatic_border, integer, is, list};

/// Whether the node is such a pooling, which leaves out a last odd row or column.
pub(super) fn halves(node: &NodeProto) -> bool {
    is(node, &["MaxPool"])
        && node.output.len() == 1
        && has_no_automatic_border(node)
        && list(node, "kernel_shape") == Some(&[2, 2])
        && list(node, "strides") == Some(&[2, 2])
        && list(node, "pads").is_none_or(|pads| pads == [0; 4])
        && list(node, "dilations").is_none_or(|steps| steps == [1, 1])
        && integer(node, "ceil_mode").is_none_or(|mode| mode == 0)
}

pub(super) fn apply(input: Pixels<'_>, spares: &mut Spares) -> Option<Output> {
    (input.width >= 2 && input.height >= 2).then_some(())?;
    let channels = input.channels;
    let mut output = Output::in_spare(spares, input.width / 2, input.height / 2, channels);
    let length = input.width * channels;
    let rows = output.values.chunks_exact_mut(output.width * channels);
    for (output, both) in rows.zip(input.values.chunks_exact(2 * length)) {
        let (upper, lower) = both.split_at(length);
        vectorized(
            #[inline(always)]
            || pool_row(upper, lower, channels, output),
        );
    }
    Some(output)
}

#[inline(always)]
fn pool_row(upper: &[f32], lower: &[f32], channels: usize, output: &mut [f32]) {
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    for (column, output) in output.chunks_exact_mut(channels).enumerate() {
        let (left, right) = upper[2 * column * channels..][..2 * channels].split_at(channels);
        let below = lower[2 * column * channels..][..2 * channels].split_at(channels);
        for channel in 0..channels {
            output[channel] = greater(
                greater(left[channel], right[channel]),
                greater(below.0[channel], below.1[channel]),
            );
        }
    }
}
