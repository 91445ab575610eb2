//! Each kind of layer beside the runtime's own, on graphs that are made here.

use rten::Model;
use rten_onnx::onnx::{
    AttributeProto, DataType, GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto,
};
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::{Layer, Spares};

/// Values from -1 to 1 in no order.
fn scattered(count: usize, seed: usize) -> Vec<f32> {
    let value = |place: usize| ((place + seed) * 7919 % 211) as f32 / 105.0 - 1.0;
    (0..count).map(value).collect()
}

fn constant(name: &str, dims: &[i64], shift: f32) -> TensorProto {
    let values = scattered(dims.iter().product::<i64>() as usize, name.len());
    TensorProto {
        name: Some(name.into()),
        dims: dims.into(),
        data_type: Some(DataType::FLOAT),
        float_data: values.iter().map(|value| value + shift).collect(),
        ..TensorProto::default()
    }
}

fn node(kind: &str, inputs: &[&str], output: &str, lists: &[(&str, &[i64])]) -> NodeProto {
    let attribute = |&(name, values): &(&str, &[i64])| AttributeProto {
        name: Some(name.into()),
        i: (values.len() == 1).then(|| values[0]),
        ints: if values.len() == 1 { &[] } else { values }.into(),
        ..AttributeProto::default()
    };
    NodeProto {
        op_type: Some(kind.into()),
        input: inputs.iter().map(ToString::to_string).collect(),
        output: vec![output.into()],
        attribute: lists.iter().map(attribute).collect(),
        ..NodeProto::default()
    }
}

fn graph(node: Vec<NodeProto>, initializer: Vec<TensorProto>) -> GraphProto {
    let declared = |name: &str| ValueInfoProto {
        name: Some(name.into()),
        ..ValueInfoProto::default()
    };
    GraphProto {
        node,
        initializer,
        input: vec![declared("x")],
        output: vec![declared("y")],
        ..GraphProto::default()
    }
}

/// A convolution whose weights have this `shape`, a normalisation and an activation.
fn convolution(shape: [i64; 4], groups: i64, stride: i64) -> GraphProto {
    let [channels, _, side, _] = shape;
    let lists: [(&str, &[i64]); 4] = [
        ("group", &[groups]),
        ("kernel_shape", &[side; 2]),
        ("pads", &[side / 2; 4]),
        ("strides", &[stride; 2]),
    ];
    let statistics = ["sums", "scales", "offsets", "mean", "variances"];
    let nodes = vec![
        node("Conv", &["x", "filters", "b"], "sums", &lists),
        node("BatchNormalization", &statistics, "normal", &[]),
        node("PRelu", &["normal", "slope"], "y", &[]),
    ];
    let constants = vec![
        constant("filters", &shape, 0.0),
        constant("b", &[channels], 0.0),
        constant("scales", &[channels], 0.0),
        constant("offsets", &[channels], 0.0),
        constant("mean", &[channels], 0.0),
        constant("variances", &[channels], 2.0),
        constant("slope", &[channels, 1, 1], 0.0),
    ];
    graph(nodes, constants)
}

fn assert_equals_the_runtime(graph: GraphProto, channels: usize, least_side: usize) {
    let layer = Layer::at(&graph, 0).unwrap();
    assert_eq!(layer.nodes, graph.node.len());
    let proto = ModelProto {
        ir_version: Some(8),
        graph: Some(graph),
        ..ModelProto::default()
    };
    let model = Model::load(proto.write_buf().unwrap()).unwrap();
    for [height, width] in [[1, 1], [1, 2], [2, 1], [2, 3], [5, 4], [7, 7], [12, 35]] {
        let shape = [1, channels, height.max(least_side), width.max(least_side)];
        let image = Tensor::from_data(&shape, scattered(shape.iter().product(), 0));
        let mut spares = Spares::default();
        spares.give(vec![f32::NAN; 999]);
        let found = layer.apply(&image, &mut spares).unwrap();
        let expected = model.run_one(image.into(), None).unwrap();
        let expected: Tensor = expected.try_into().unwrap();
        assert_eq!(found.shape(), expected.shape());
        for (found, expected) in found.iter().zip(expected.iter()) {
            assert!((found - expected).abs() < 1e-4, "{shape:?}");
        }
    }
}

#[test]
fn dense_convolutions_equal_the_runtimes() {
    for outputs in [1, 10, 16, 83] {
        assert_equals_the_runtime(convolution([outputs, 21, 1, 1], 1, 1), 21, 1);
        for stride in [1, 2] {
            assert_equals_the_runtime(convolution([outputs, 3, 3, 3], 1, stride), 3, 1);
        }
    }
}

#[test]
fn depthwise_convolutions_equal_the_runtimes() {
    for channels in [1, 10, 24] {
        for stride in [1, 2] {
            let graph = convolution([channels, 1, 3, 3], channels, stride);
            assert_equals_the_runtime(graph, channels as usize, 1);
        }
    }
}

#[test]
fn pooling_equals_the_runtimes() {
    let lists: [(&str, &[i64]); 2] = [("kernel_shape", &[2, 2]), ("strides", &[2, 2])];
    let pooling = node("MaxPool", &["x"], "y", &lists);
    assert_equals_the_runtime(graph(vec![pooling], Vec::new()), 19, 2);
}

#[test]
fn other_convolutions_are_left_to_the_runtime() {
    for (shape, groups, stride) in [
        ([8, 8, 3, 3], 1, 1),
        ([8, 4, 1, 1], 2, 1),
        ([8, 8, 1, 1], 1, 2),
        ([8, 1, 5, 5], 8, 1),
        ([8, 1, 3, 3], 4, 1),
    ] {
        assert!(Layer::at(&convolution(shape, groups, stride), 0).is_none());
    }
}

#[test]
fn an_input_of_other_channels_is_an_error() {
    let image = Tensor::zeros(&[1, 5, 4, 4]);
    for (shape, groups) in [([8, 4, 1, 1], 1), ([8, 3, 3, 3], 1), ([8, 1, 3, 3], 8)] {
        let layer = Layer::at(&convolution(shape, groups, 1), 0).unwrap();
        assert!(layer.apply(&image, &mut Spares::default()).is_err());
    }
}
