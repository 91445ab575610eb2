//! A convolution's numbers, as a graph states them.

use rten_onnx::onnx::{GraphProto, NodeProto};

use crate::runtime::graph::{attribute, has_no_automatic_border, integer, is, list, values};

/// The runtime is as fast on a dense 3 x 3 convolution of more channels than a colour image has.
const MOST_WINDOW_CHANNELS: i64 = 4;

/// Each output channel is y = Σ weight x + bias, and then y x slope where y is negative.
pub(super) struct Filters {
    /// Whether each channel is made from the same channel of the input alone.
    pub is_depthwise: bool,
    /// 1, or 3 with a border of one zero.
    pub side: usize,
    pub stride: usize,
    /// By output channel, input channel, row and column.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
    pub slopes: Vec<f32>,
}

/// The shape and the values of a node's input, if that is a constant.
fn constant<'a>(
    graph: &'a GraphProto,
    node: &NodeProto,
    place: usize,
) -> Option<(&'a [i64], Vec<f32>)> {
    let name = node.input.get(place)?;
    let tensor = graph
        .initializer
        .iter()
        .find(|tensor| tensor.name.as_ref() == Some(name))?;
    Some((&tensor.dims, values(tensor)?))
}

/// The activation of one value.
#[inline(always)]
pub(super) fn activated(value: f32, slope: f32) -> f32 {
    value * if value < 0.0 { slope } else { 1.0 }
}

impl Filters {
    /// Nothing unless the node is a convolution of a kind that is run here.
    pub(super) fn of_convolution(graph: &GraphProto, node: &NodeProto) -> Option<Self> {
        let is_plain = is(node, &["Conv"])
            && has_no_automatic_border(node)
            && list(node, "dilations").is_none_or(|steps| steps == [1, 1]);
        is_plain.then_some(())?;
        let stride = match list(node, "strides") {
            None | Some([1, 1]) => 1,
            Some([2, 2]) => 2,
            _ => return None,
        };
        let groups = integer(node, "group").unwrap_or(1);
        let (shape, weights) = constant(graph, node, 1).filter(|(_, all)| !all.is_empty())?;
        let (is_depthwise, side) = match (shape, list(node, "pads").unwrap_or(&[0; 4])) {
            (&[_, _, 1, 1], [0, 0, 0, 0]) if groups == 1 && stride == 1 => (false, 1),
            (&[channels, 1, 3, 3], [1, 1, 1, 1]) if groups == channels => (true, 3),
            (&[_, 1..=MOST_WINDOW_CHANNELS, 3, 3], [1, 1, 1, 1]) if groups == 1 => (false, 3),
            _ => return None,
        };
        let channels = shape[0] as usize;
        let biases = if node.input.len() > 2 {
            constant(graph, node, 2)?.1
        } else {
            vec![0.0; channels]
        };
        (biases.len() == channels).then(|| Self {
            is_depthwise,
            side,
            stride,
            weights,
            biases,
            slopes: vec![1.0; channels],
        })
    }

    /// The weights of one output channel.
    pub(super) fn depth(&self) -> usize {
        self.weights.len() / self.biases.len()
    }

    /// y ↦ scale (y - mean) / √(variance + ε) + shift
    pub(super) fn absorb_normalisation(
        &mut self,
        graph: &GraphProto,
        node: &NodeProto,
    ) -> Option<()> {
        is(node, &["BatchNormalization"]).then_some(())?;
        let part = |place| {
            Some(constant(graph, node, place)?.1).filter(|values| values.len() == self.biases.len())
        };
        let [scales, shifts, means, variances] = [part(1)?, part(2)?, part(3)?, part(4)?];
        let epsilon = attribute(node, "epsilon")
            .and_then(|stated| stated.f)
            .unwrap_or(1e-5);
        let depth = self.depth();
        let filters = self.weights.chunks_exact_mut(depth).zip(&mut self.biases);
        for (channel, (weights, bias)) in filters.enumerate() {
            let factor = scales[channel] / (variances[channel] + epsilon).sqrt();
            weights.iter_mut().for_each(|weight| *weight *= factor);
            *bias = factor * (*bias - means[channel]) + shifts[channel];
        }
        Some(())
    }

    pub(super) fn absorb_activation(&mut self, graph: &GraphProto, node: &NodeProto) -> Option<()> {
        let channels = self.biases.len();
        self.slopes = match node.op_type.as_deref()? {
            "Relu" => vec![0.0; channels],
            "PRelu" => {
                constant(graph, node, 1)
                    .filter(|(shape, _)| *shape == [channels as i64, 1, 1])?
                    .1
            }
            _ => return None,
        };
        Some(())
    }
}
