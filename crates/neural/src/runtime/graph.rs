//! Changes to a network's graph that leave its results as they are, but let the runtime take it.

use std::cell::RefCell;
use std::collections::HashSet;

use rten_onnx::onnx::{AttributeProto, DataType, Dimension, GraphProto, NodeProto, TensorProto};

pub(super) fn is(node: &NodeProto, kinds: &[&str]) -> bool {
    kinds.contains(&node.op_type.as_deref().unwrap_or_default())
}

pub(super) fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    let mut attributes = node.attribute.iter();
    attributes.find(|attribute| attribute.name.as_deref() == Some(name))
}

pub(super) fn integer(node: &NodeProto, name: &str) -> Option<i64> {
    attribute(node, name)?.i
}

pub(super) fn list<'a>(node: &'a NodeProto, name: &str) -> Option<&'a [i64]> {
    Some(&attribute(node, name)?.ints)
}

/// Whether a convolution or a pooling has just the border that its `pads` state.
pub(super) fn has_no_automatic_border(node: &NodeProto) -> bool {
    attribute(node, "auto_pad").is_none_or(|border| border.s.as_deref() == Some("NOTSET"))
}

/// Unpacks weights that are stored in 8-bit blocks, and takes out what only training needs.
pub(super) fn simplify(graph: &mut GraphProto) -> Result<(), &'static str> {
    let is_packed = |node: &mut NodeProto| {
        is(node, &["DequantizeLinear"]) && integer(node, "block_size").is_some_and(|size| size > 0)
    };
    for node in graph.node.extract_if(.., is_packed) {
        let weights = unpacked(&node, &graph.initializer)
            .ok_or("its 8-bit weights do not fit their scales")?;
        graph.initializer.push(weights);
    }
    let mut nodes = std::mem::take(&mut graph.node);
    let uses = |name: &String| {
        nodes
            .iter()
            .flat_map(|node| &node.input)
            .filter(|input| *input == name)
            .count()
    };
    let is_folded: Vec<bool> = nodes
        .iter()
        .map(|node| {
            is(node, &["Reshape"])
                && node.input.first().is_some_and(|name| uses(name) == 1)
                && reshape(node, &mut graph.initializer).is_some()
        })
        .collect();
    let mut is_folded = is_folded.into_iter();
    nodes.retain(|_| is_folded.next() == Some(false));
    graph.node = nodes;
    for node in graph.node.iter_mut().filter(|node| is(node, &["Dropout"])) {
        node.op_type = Some("Identity".into());
        node.attribute.clear();
        node.input.truncate(1);
        node.output.truncate(1);
    }

    // Some exporters list weights as inputs too, even those that are gone.
    let used: HashSet<&String> = graph.node.iter().flat_map(|node| &node.input).collect();
    graph.initializer.retain(|weights| {
        weights
            .name
            .as_ref()
            .is_some_and(|name| used.contains(name))
    });
    let weights: HashSet<&String> = graph
        .initializer
        .iter()
        .filter_map(|weights| weights.name.as_ref())
        .collect();
    let made: HashSet<&String> = graph.node.iter().flat_map(|node| &node.output).collect();
    graph.input.retain(|input| {
        input.name.as_ref().is_some_and(|name| {
            used.contains(name) && !weights.contains(name) && !made.contains(name)
        })
    });
    Ok(())
}

/// Does what a `Reshape` of constant weights would do on every run, if it states each side.
fn reshape(node: &NodeProto, constants: &mut [TensorProto]) -> Option<()> {
    let place_of = |input: usize| {
        constants.iter().position(|tensor| {
            tensor.name.is_some() && tensor.name.as_ref() == node.input.get(input)
        })
    };
    let (weights, shape) = (place_of(0)?, &constants[place_of(1)?]);
    let sides = match &shape.raw_data {
        Some(bytes) => bytes
            .borrow()
            .as_chunks()
            .0
            .iter()
            .map(|&side| i64::from_le_bytes(side))
            .collect(),
        None => shape.int64_data.clone(),
    };
    let weights = &mut constants[weights];
    (count(&sides)? == count(&weights.dims)?).then(|| {
        weights.dims = sides;
        weights.name = node.output.first().cloned();
    })
}

/// weight = (level - zero) x scale, where each block of levels along one axis shares a scale and a zero.
fn unpacked(node: &NodeProto, constants: &[TensorProto]) -> Option<TensorProto> {
    let input = |place: usize| {
        let name = node.input.get(place)?;
        constants
            .iter()
            .find(|tensor| tensor.name.as_ref() == Some(name))
    };
    let packed = input(0)?;
    let levels = levels(packed)?;
    let scales = values(input(1)?)?;
    let zeros = input(2).map_or(Some(vec![0.0; scales.len()]), values)?;

    let block = usize::try_from(integer(node, "block_size")?).ok()?;
    let axis = integer(node, "axis")
        .unwrap_or(1)
        .checked_rem_euclid(packed.dims.len() as i64)? as usize;
    let length = usize::try_from(packed.dims[axis]).ok()?;
    let stride = count(&packed.dims[axis + 1..])?;
    let blocks = length.div_ceil(block);
    if levels.is_empty()
        || scales.len() != levels.len() / length * blocks
        || zeros.len() != scales.len()
    {
        return None;
    }
    // The weights are most of the memory that a start takes, so they are written just once.
    let mut bytes = vec![0; size_of::<f32>() * levels.len()];
    let slabs = bytes
        .as_chunks_mut()
        .0
        .chunks_exact_mut(length * stride)
        .zip(levels.chunks_exact(length * stride));
    let block_values = block.saturating_mul(stride);
    for (outer, (weights, levels)) in slabs.enumerate() {
        for (place, (weights, levels)) in weights
            .chunks_mut(block_values)
            .zip(levels.chunks(block_values))
            .enumerate()
        {
            let first = (outer * blocks + place) * stride;
            let shared = scales[first..first + stride].iter().zip(&zeros[first..]);
            for ((weight, &level), (scale, zero)) in
                weights.iter_mut().zip(levels).zip(shared.cycle())
            {
                *weight = ((f32::from(level) - zero) * scale).to_le_bytes();
            }
        }
    }
    Some(TensorProto {
        name: node.output.first().cloned(),
        dims: packed.dims.clone(),
        data_type: Some(DataType::FLOAT),
        raw_data: Some(RefCell::new(bytes)),
        ..TensorProto::default()
    })
}

fn count(dims: &[i64]) -> Option<usize> {
    dims.iter().try_fold(1usize, |count, &side| {
        count.checked_mul(side.try_into().ok()?)
    })
}

/// Nothing unless the tensor is of bytes, and has as many as its shape says.
fn levels(tensor: &TensorProto) -> Option<Vec<i16>> {
    let raw = tensor.raw_data.as_ref().map(RefCell::borrow);
    let levels: Vec<i16> = match (tensor.data_type?, raw) {
        (DataType::INT8 | DataType::UINT8, None) => tensor
            .int32_data
            .iter()
            .map(|&level| level as i16)
            .collect(),
        (DataType::INT8, Some(bytes)) => bytes
            .iter()
            .map(|&byte| byte.cast_signed().into())
            .collect(),
        (DataType::UINT8, Some(bytes)) => bytes.iter().map(|&byte| byte.into()).collect(),
        _ => return None,
    };
    (count(&tensor.dims)? == levels.len()).then_some(levels)
}

/// Nothing unless the tensor is of bytes or floats, and has as many as its shape says.
pub(super) fn values(tensor: &TensorProto) -> Option<Vec<f32>> {
    let raw = tensor.raw_data.as_ref().map(RefCell::borrow);
    let values: Vec<f32> = match (tensor.data_type?, raw) {
        (DataType::FLOAT, None) => tensor.float_data.clone(),
        (DataType::FLOAT, Some(bytes)) => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| f32::from_le_bytes(word))
            .collect(),
        _ => levels(tensor)?.into_iter().map(f32::from).collect(),
    };
    (count(&tensor.dims)? == values.len()).then_some(values)
}

/// Checks that the graph takes one colour image, of this `side` if one is given.
pub(super) fn check_input(graph: &GraphProto, side: Option<u32>) -> Result<(), String> {
    let [input] = &graph.input[..] else {
        return Err(format!(
            "it has {} inputs, and should have one image",
            graph.input.len()
        ));
    };
    let tensor = input
        .r#type
        .as_ref()
        .and_then(|kind| kind.tensor_type.as_ref());
    let shape = tensor
        .and_then(|tensor| tensor.shape.as_ref())
        .ok_or("its input has no shape")?;
    let wanted = [Some(1), Some(3), side, side].map(|count| count.map(i64::from));
    let fits = |(declared, wanted): (&Dimension, Option<i64>)| {
        declared
            .dim_value
            .filter(|&count| count > 0)
            .zip(wanted)
            .is_none_or(|(declared, wanted)| declared == wanted)
    };
    if shape.dim.len() != wanted.len() || !shape.dim.iter().zip(wanted).all(fits) {
        let declared = shape.dim.iter().map(|dimension| dimension.dim_value);
        return Err(format!(
            "its input is {}, and should be {}",
            in_words(declared),
            in_words(wanted.into_iter())
        ));
    }
    Ok(())
}

fn in_words(shape: impl Iterator<Item = Option<i64>>) -> String {
    let counts = shape.map(|count| count.map_or("any".into(), |count| count.to_string()));
    counts.collect::<Vec<String>>().join(" x ")
}

/// Whether the first thing that changes the input's values is a shift or a scaling.
pub(super) fn starts_with_arithmetic(graph: &GraphProto) -> bool {
    let mut value = graph.input.first().and_then(|input| input.name.as_ref());
    for node in &graph.node {
        if !value.is_some_and(|name| node.input.contains(name)) {
            continue;
        }
        if !is(node, &["Identity", "Cast", "Transpose"]) {
            return is(node, &["Add", "Sub", "Mul", "Div"]);
        }
        value = node.output.first();
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_of_weights_has_its_own_scale_and_zero() {
        let tensor = |name: &str, dims: &[i64], values: &[f32]| TensorProto {
            name: Some(name.into()),
            dims: dims.into(),
            data_type: Some(DataType::FLOAT),
            float_data: values.into(),
            ..TensorProto::default()
        };
        let node = NodeProto {
            input: ["levels", "scales", "zeros"].map(String::from).into(),
            attribute: vec![AttributeProto {
                name: Some("block_size".into()),
                i: Some(2),
                ..AttributeProto::default()
            }],
            ..NodeProto::default()
        };
        let mut constants = [
            TensorProto {
                data_type: Some(DataType::INT8),
                int32_data: vec![1, 2, 3, 4, 5, 6],
                ..tensor("levels", &[2, 3], &[])
            },
            tensor("scales", &[2, 2], &[1.0, 10.0, 100.0, 1000.0]),
            tensor("zeros", &[2, 2], &[0.0, 1.0, 2.0, 3.0]),
        ];
        let weights = unpacked(&node, &constants).unwrap();
        assert_eq!(
            values(&weights).unwrap(),
            [1.0, 2.0, 20.0, 200.0, 300.0, 3000.0]
        );

        constants[1] = tensor("scales", &[2, 1], &[1.0, 10.0]);
        assert!(unpacked(&node, &constants).is_none());
    }
}
