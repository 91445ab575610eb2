//! The layers of mobile networks, which are run here and not by the runtime.
//!
//! The runtime keeps each channel as a plane, and passes over the image once more for each bias,
//! normalisation and activation. With the channels of a pixel side by side, a vector holds
//! neighbouring channels, and a convolution finishes each value while it is in the cache.
//! The runtime sees such a tensor as planes with other strides.

mod dense;
mod depthwise;
mod filters;
mod pooling;

use rten_onnx::onnx::GraphProto;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use self::dense::Dense;
use self::depthwise::Depthwise;
use self::filters::Filters;
use super::spares::Spares;

/// Multiply-adds that are worth a task of their own.
const TASK_WORK: usize = 1 << 20;

/// An image's values, pixel after pixel.
#[derive(Clone, Copy)]
struct Pixels<'a> {
    values: &'a [f32],
    width: usize,
    height: usize,
    channels: usize,
}

impl<'a> Pixels<'a> {
    /// The row `down` rows from the top of a 3 x 3 window about row `middle`. Nothing if that is outside.
    fn row_of_window(&self, middle: usize, down: usize) -> Option<&'a [f32]> {
        let length = self.width * self.channels;
        let row = (middle + down).checked_sub(1)?;
        self.values.get(row * length..(row + 1) * length)
    }
}

/// What a layer gives: the width, height and channels of an image, and its values pixel after pixel.
struct Output {
    width: usize,
    height: usize,
    channels: usize,
    values: Vec<f32>,
}

impl Output {
    /// Its values are whatever the memory held, so a layer must write every one.
    fn in_spare(spares: &mut Spares, width: usize, height: usize, channels: usize) -> Self {
        Self {
            width,
            height,
            channels,
            values: spares.take(width * height * channels),
        }
    }
}

/// The runtime's tensor of one image, whose `values` are pixel after pixel.
pub(super) fn tensor(width: usize, height: usize, channels: usize, values: Vec<f32>) -> Tensor {
    let mut tensor = Tensor::from_data(&[1, height, width, channels], values);
    tensor.permute(&[0, 3, 1, 2]);
    tensor
}

#[derive(Debug)]
enum Operation {
    Dense(Dense),
    Depthwise(Depthwise),
    Pooling,
}

/// A convolution with the normalisation and the activation that follow it, or a pooling.
#[derive(Debug)]
pub(super) struct Layer {
    pub input: String,
    pub output: String,
    /// How many of the graph's nodes it stands for.
    pub nodes: usize,
    operation: Operation,
}

impl Layer {
    /// The layer that starts at the node `first`, if it is of a kind that is run here.
    pub(super) fn at(graph: &GraphProto, first: usize) -> Option<Self> {
        let mut last = first;
        let operation = if pooling::halves(&graph.node[first]) {
            Operation::Pooling
        } else {
            let mut filters = Filters::of_convolution(graph, &graph.node[first])?;
            for absorb in [Filters::absorb_normalisation, Filters::absorb_activation] {
                if only_feeds_next(graph, last)
                    && absorb(&mut filters, graph, &graph.node[last + 1]).is_some()
                {
                    last += 1;
                }
            }
            if filters.is_depthwise {
                Operation::Depthwise(Depthwise::new(&filters))
            } else {
                Operation::Dense(Dense::new(filters))
            }
        };
        Some(Self {
            input: graph.node[first].input.first()?.clone(),
            output: graph.node[last].output.first()?.clone(),
            nodes: last - first + 1,
            operation,
        })
    }

    pub(super) fn apply(
        &self,
        image: &Tensor,
        spares: &mut Spares,
    ) -> Result<Tensor, &'static str> {
        let &[1, channels @ (1..), height @ (1..), width @ (1..)] = image.shape() else {
            return Err("a layer's input is not one image");
        };
        let values = &image.permuted(&[0, 2, 3, 1]).to_slice();
        let pixels = Pixels {
            values,
            width,
            height,
            channels,
        };
        let output = match &self.operation {
            Operation::Dense(dense) => dense.apply(pixels, spares),
            Operation::Depthwise(depthwise) => depthwise.apply(pixels, spares),
            Operation::Pooling => pooling::apply(pixels, spares),
        };
        let output = output.ok_or("a layer does not fit its input")?;
        Ok(tensor(
            output.width,
            output.height,
            output.channels,
            output.values,
        ))
    }
}

/// Whether the next node is all that takes the output of the node at `place`.
fn only_feeds_next(graph: &GraphProto, place: usize) -> bool {
    let ([output], Some(next)) = (&graph.node[place].output[..], graph.node.get(place + 1)) else {
        return false;
    };
    let uses = graph
        .node
        .iter()
        .flat_map(|node| &node.input)
        .chain(graph.output.iter().flat_map(|output| &output.name));
    uses.filter(|name| *name == output).count() == 1
        && next.input.first() == Some(output)
        && next.output.len() == 1
}

#[cfg(test)]
mod tests;
