//! Depthwise convolutions of 3 x 3, with the normalisation and the activation that follow them.
//!
//! They are a few percent of these networks' arithmetic, but the runtime has only a scalar loop for them,
//! which takes half of its time. So they are taken out of the graph, and run here.

use rayon::prelude::*;
use rten_onnx::onnx::{GraphProto, NodeProto};

use super::graph::{attribute, is, values};

/// Values that are worth a task of their own.
const TASK_VALUES: usize = 1 << 14;

/// What is done to one channel: y = Σ weight x + bias, and then y x slope where y is negative.
#[derive(Clone, Copy, Debug)]
struct Filter {
    weights: [f32; 9],
    bias: f32,
    slope: f32,
}

#[derive(Debug)]
pub(super) struct Depthwise {
    pub input: String,
    pub output: String,
    /// How many of the graph's nodes it stands for.
    pub nodes: usize,
    stride: usize,
    filters: Vec<Filter>,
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

impl Depthwise {
    /// The layer that starts at the node `first`, if it is such a convolution with a border of one zero.
    pub(super) fn at(graph: &GraphProto, first: usize) -> Option<Self> {
        let mut layer = Self::of_convolution(graph, &graph.node[first])?;
        let next = |layer: &Self| {
            let uses = graph
                .node
                .iter()
                .flat_map(|node| &node.input)
                .chain(graph.output.iter().flat_map(|output| &output.name));
            let is_only_use = uses.filter(|name| **name == layer.output).count() == 1;
            graph.node.get(first + layer.nodes).filter(|node| {
                is_only_use && node.input.first() == Some(&layer.output) && node.output.len() == 1
            })
        };
        for absorb in [Self::absorb_normalisation, Self::absorb_activation] {
            if let Some(node) = next(&layer)
                && absorb(&mut layer, graph, node).is_some()
            {
                layer.output.clone_from(&node.output[0]);
                layer.nodes += 1;
            }
        }
        Some(layer)
    }

    fn of_convolution(graph: &GraphProto, node: &NodeProto) -> Option<Self> {
        let list = |name: &str| {
            Some(
                &node
                    .attribute
                    .iter()
                    .find(|attribute| attribute.name.as_deref() == Some(name))?
                    .ints[..],
            )
        };
        let channels = attribute(node, "group").filter(|_| is(node, &["Conv"]))?;
        let (shape, weights) = constant(graph, node, 1)?;
        let stride = match list("strides") {
            None | Some([1, 1]) => 1,
            Some([2, 2]) => 2,
            _ => return None,
        };
        if shape != [channels, 1, 3, 3]
            || list("pads")? != [1; 4]
            || list("dilations").is_some_and(|steps| steps != [1, 1])
        {
            return None;
        }
        let weights = weights.as_chunks::<9>().0;
        let biases = if node.input.len() > 2 {
            constant(graph, node, 2)?.1
        } else {
            vec![0.0; weights.len()]
        };
        let filters = weights.iter().zip(&biases).map(|(&weights, &bias)| Filter {
            weights,
            bias,
            slope: 1.0,
        });
        (biases.len() == weights.len() && !weights.is_empty()).then_some(Self {
            input: node.input.first()?.clone(),
            output: node.output.first()?.clone(),
            nodes: 1,
            stride,
            filters: filters.collect(),
        })
    }

    /// y ↦ scale (y - mean) / √(variance + ε) + shift
    fn absorb_normalisation(&mut self, graph: &GraphProto, node: &NodeProto) -> Option<()> {
        is(node, &["BatchNormalization"]).then_some(())?;
        let part = |place| {
            Some(constant(graph, node, place)?.1)
                .filter(|values| values.len() == self.filters.len())
        };
        let [scales, shifts, means, variances] = [part(1)?, part(2)?, part(3)?, part(4)?];
        let stated = node
            .attribute
            .iter()
            .find(|attribute| attribute.name.as_deref() == Some("epsilon"));
        let epsilon = stated.and_then(|attribute| attribute.f).unwrap_or(1e-5);
        for (channel, filter) in self.filters.iter_mut().enumerate() {
            let factor = scales[channel] / (variances[channel] + epsilon).sqrt();
            filter.weights = filter.weights.map(|weight| factor * weight);
            filter.bias = factor * (filter.bias - means[channel]) + shifts[channel];
        }
        Some(())
    }

    fn absorb_activation(&mut self, graph: &GraphProto, node: &NodeProto) -> Option<()> {
        let channels = self.filters.len();
        let slopes = match node.op_type.as_deref()? {
            "Relu" => vec![0.0; channels],
            "PRelu" => {
                constant(graph, node, 1)
                    .filter(|(shape, _)| *shape == [channels as i64, 1, 1])?
                    .1
            }
            _ => return None,
        };
        for (filter, slope) in self.filters.iter_mut().zip(slopes) {
            filter.slope = slope;
        }
        Some(())
    }

    /// The shape and the values of the output, for an input of one image.
    pub(super) fn apply(
        &self,
        shape: &[usize],
        planes: &[f32],
    ) -> Result<([usize; 4], Vec<f32>), String> {
        let &[1, channels, height @ (1..), width @ (1..)] = shape else {
            return Err("a convolution's input is not one image".into());
        };
        if channels != self.filters.len() {
            return Err("a convolution does not fit its input".into());
        }
        let [rows, columns] = [height, width].map(|side| side.div_ceil(self.stride));
        let mut output = vec![0.0; channels * rows * columns];
        let tasks = output
            .par_chunks_mut(rows * columns)
            .zip(planes.par_chunks(height * width))
            .zip(&self.filters);
        let bordered = || vec![0.0; (height + 2) * (width + 2) + LANES];
        tasks
            .with_min_len(TASK_VALUES / (height * width))
            .for_each_init(bordered, |bordered, ((output, plane), filter)| {
                pulp::Arch::new().dispatch(Convolution {
                    filter,
                    plane,
                    width,
                    stride: self.stride,
                    bordered,
                    output,
                });
            });
        Ok(([1, channels, rows, columns], output))
    }
}

/// Neighbouring outputs that are computed together.
const LANES: usize = 16;

/// One channel's work.
struct Convolution<'a> {
    filter: &'a Filter,
    plane: &'a [f32],
    width: usize,
    stride: usize,
    /// Room for the plane with a zero on every side, and for [`LANES`] values more.
    bordered: &'a mut [f32],
    output: &'a mut [f32],
}

impl pulp::WithSimd for Convolution<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self {
            filter,
            plane,
            width,
            stride,
            bordered,
            output,
        } = self;
        let Filter {
            weights,
            bias,
            slope,
        } = *filter;
        let pitch = width + 2;
        for (row, levels) in bordered[pitch + 1..]
            .chunks_mut(pitch)
            .zip(plane.chunks_exact(width))
        {
            row[..width].copy_from_slice(levels);
        }
        for (row, output) in output.chunks_exact_mut(width.div_ceil(stride)).enumerate() {
            for (piece, output) in output.chunks_mut(LANES / stride).enumerate() {
                let corner = row * stride * pitch + piece * LANES;
                let mut sums = [bias; LANES];
                for (down, weights) in weights.as_chunks::<3>().0.iter().enumerate() {
                    let levels = &bordered[corner + down * pitch..][..LANES + 2];
                    for lane in 0..LANES {
                        sums[lane] += weights[0] * levels[lane]
                            + weights[1] * levels[lane + 1]
                            + weights[2] * levels[lane + 2];
                    }
                }
                for sum in &mut sums {
                    *sum = if *sum < 0.0 { slope * *sum } else { *sum };
                }
                match <&mut [f32; LANES]>::try_from(&mut *output) {
                    Ok(whole) => *whole = sums,
                    Err(_) => {
                        for (out, place) in output.iter_mut().zip(0..) {
                            *out = sums[place * stride % LANES];
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_definition_at_every_small_size() {
        let filter = Filter {
            weights: [1.0, -2.0, 3.0, 4.0, -5.0, 6.0, -7.0, 8.0, -9.0],
            bias: 2.0,
            slope: 0.5,
        };
        for (stride, height, width) in (1..=2).flat_map(|stride| {
            (1..5).flat_map(move |height| (1..36).map(move |width| (stride, height, width)))
        }) {
            let layer = Depthwise {
                input: String::new(),
                output: String::new(),
                nodes: 1,
                stride,
                filters: vec![filter; 2],
            };
            let planes: Vec<f32> = (0..2 * height * width)
                .map(|place| (place * 7 % 11) as f32)
                .collect();
            let ([_, _, rows, columns], output) =
                layer.apply(&[1, 2, height, width], &planes).unwrap();
            for (place, &found) in output.iter().enumerate() {
                let (channel, y, x) = (
                    place / (rows * columns),
                    place / columns % rows,
                    place % columns,
                );
                let mut sum = filter.bias;
                for (tap, weight) in filter.weights.iter().enumerate() {
                    let (y, x) = (
                        (stride * y + tap / 3).wrapping_sub(1),
                        (stride * x + tap % 3).wrapping_sub(1),
                    );
                    if y < height && x < width {
                        sum += weight * planes[(channel * height + y) * width + x];
                    }
                }
                assert_eq!(
                    found,
                    sum.max(0.5 * sum),
                    "stride {stride}, {width} x {height}"
                );
            }
        }
    }
}
