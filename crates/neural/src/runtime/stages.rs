//! A network as a chain of stages: parts of its graph for the runtime, and our own layers between them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rten::{Model, ModelOptions, RunOptions, Value};
use rten_onnx::onnx::{
    DataLocation, GraphProto, ModelProto, StringStringEntryProto, TensorProto, ValueInfoProto,
};

use super::layers::Layer;
use super::spares::Spares;

/// Smaller tensors are not worth handing over apart.
const LARGE_BYTES: usize = 1 << 16;

/// Each value that a later stage or the caller still needs, by its name.
pub(super) type Values<'a> = HashMap<&'a str, Value>;

#[derive(Debug)]
enum Work {
    Runtime(Box<Model>),
    Layer(Box<Layer>),
}

#[derive(Debug)]
pub(super) struct Stage {
    work: Work,
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// Those of the inputs that nothing needs afterwards.
    spent: Vec<String>,
}

/// A failure of the runtime, or of a network that it cannot run, in words.
fn in_words(error: impl ToString) -> String {
    error.to_string()
}

/// A thread of rayon's that waits for another pool takes up further tasks meanwhile, so ever more
/// photographs would be open at once. Waiting for a plain thread does not, and it also turns a panic
/// on a strange network into an error.
pub(super) fn on_own_thread<T: Send>(
    work: impl FnOnce() -> Result<T, String> + Send,
) -> Result<T, String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .spawn_scoped(scope, work)
            .map_err(|error| error.to_string())?;
        thread
            .join()
            .unwrap_or_else(|_| Err("the runtime failed on it".into()))
    })
}

impl Stage {
    pub(super) fn all_of(mut proto: ModelProto, graph: &GraphProto) -> Result<Vec<Self>, String> {
        // A branch or a loop may use any value without naming it as an input.
        let can_be_cut = !graph
            .node
            .iter()
            .flat_map(|node| &node.attribute)
            .any(|attribute| attribute.g.is_some());
        let mut stages = Vec::new();
        let mut start = 0;
        let mut place = 0;
        while place < graph.node.len() {
            let Some(layer) = Layer::at(graph, place).filter(|_| can_be_cut) else {
                place += 1;
                continue;
            };
            stages.extend(Self::for_runtime(&mut proto, graph, start..place)?);
            start = place + layer.nodes;
            place = start;
            let (inputs, outputs) = (vec![layer.input.clone()], vec![layer.output.clone()]);
            stages.push(Self::new(
                Work::Layer(Box::new(layer)),
                inputs,
                outputs,
                &needed_from(graph, start),
            ));
        }
        stages.extend(Self::for_runtime(&mut proto, graph, start..place)?);
        Ok(stages)
    }

    fn new(
        work: Work,
        inputs: Vec<String>,
        outputs: Vec<String>,
        needed_later: &HashSet<&String>,
    ) -> Self {
        let spent = inputs
            .iter()
            .filter(|name| !needed_later.contains(name))
            .cloned()
            .collect();
        Self {
            work,
            inputs,
            outputs,
            spent,
        }
    }

    /// Nothing if these `nodes` give nothing that is needed.
    fn for_runtime(
        proto: &mut ModelProto,
        graph: &GraphProto,
        nodes: Range<usize>,
    ) -> Result<Option<Self>, String> {
        let needed_later = needed_from(graph, nodes.end);
        let is_whole = nodes.len() == graph.node.len();
        let nodes = &graph.node[nodes];
        let made: Vec<&String> = nodes.iter().flat_map(|node| &node.output).collect();
        let used: Vec<&String> = nodes.iter().flat_map(|node| &node.input).collect();
        let outputs: Vec<String> = made
            .iter()
            .copied()
            .filter(|name| needed_later.contains(name))
            .cloned()
            .collect();
        if outputs.is_empty() {
            return Ok(None);
        }
        let weights = graph.initializer.iter().filter(|tensor| {
            is_whole
                || tensor
                    .name
                    .as_ref()
                    .is_some_and(|name| used.contains(&name))
        });
        let mut inputs: Vec<String> = Vec::new();
        for &name in &used {
            let is_constant = weights
                .clone()
                .any(|tensor| tensor.name.as_ref() == Some(name));
            if !name.is_empty() && !is_constant && !made.contains(&name) && !inputs.contains(name) {
                inputs.push(name.clone());
            }
        }
        let declared = |name: &String| ValueInfoProto {
            name: Some(name.clone()),
            ..ValueInfoProto::default()
        };
        let mut options = ModelOptions::with_all_ops();
        let is_spent = |tensor: &TensorProto| {
            tensor
                .name
                .as_ref()
                .is_none_or(|name| !needed_later.contains(name))
        };
        let initializer = (0..).zip(weights).map(|(place, tensor)| {
            if is_spent(tensor) {
                handed_over(tensor, place, &mut options)
            } else {
                tensor.clone()
            }
        });
        proto.graph = Some(GraphProto {
            node: nodes.into(),
            initializer: initializer.collect(),
            input: inputs.iter().map(declared).collect(),
            output: outputs.iter().map(declared).collect(),
            ..GraphProto::default()
        });
        let bytes = proto.write_buf().map_err(in_words)?;
        let model = options.load(bytes).map_err(in_words)?;
        Ok(Some(Self::new(
            Work::Runtime(Box::new(model)),
            inputs,
            outputs,
            &needed_later,
        )))
    }

    /// Adds its outputs to the `values`. Those that are spent leave their memory to the `spares`.
    pub(super) fn run<'a>(
        &'a self,
        values: &mut Values<'a>,
        spares: &mut Spares,
        options: &RunOptions,
    ) -> Result<(), String> {
        let inputs = self.inputs.iter().map(|name| {
            values
                .get(name.as_str())
                .ok_or_else(|| format!("nothing gives its value `{name}`"))
        });
        let inputs: Vec<&Value> = inputs.collect::<Result<_, _>>()?;
        let outputs = match (&self.work, &inputs[..]) {
            (Work::Runtime(model), _) => {
                let given = model
                    .input_ids()
                    .iter()
                    .zip(inputs)
                    .map(|(&id, value)| (id, value.into()));
                let given = given.collect();
                on_own_thread(|| {
                    model
                        .run(given, model.output_ids(), Some(options.clone()))
                        .map_err(in_words)
                })?
            }
            (Work::Layer(layer), [Value::FloatTensor(image)]) => {
                vec![layer.apply(image, spares)?.into()]
            }
            _ => return Err("a layer's input is not of floats".into()),
        };
        for name in &self.spent {
            if let Some(Value::FloatTensor(tensor)) = values.remove(name.as_str()) {
                spares.give(tensor.into_non_contiguous_data());
            }
        }
        values.extend(self.outputs.iter().map(String::as_str).zip(outputs));
        Ok(())
    }
}

/// Moves a tensor's bytes to the runtime as if they were a file of their own, so that they are not copied.
fn handed_over(tensor: &TensorProto, place: usize, options: &mut ModelOptions) -> TensorProto {
    let Some(bytes) = tensor
        .raw_data
        .as_ref()
        .filter(|bytes| bytes.borrow().len() > LARGE_BYTES)
        .map(RefCell::take)
    else {
        return tensor.clone();
    };
    let file = format!("{place}.data");
    let entries = [
        ("location", file.clone()),
        ("offset", "0".into()),
        ("length", bytes.len().to_string()),
    ];
    options.external_data(&file, bytes);
    TensorProto {
        raw_data: None,
        data_location: Some(DataLocation::EXTERNAL),
        external_data: entries
            .map(|(key, value)| StringStringEntryProto {
                key: Some(key.into()),
                value: Some(value),
            })
            .into(),
        ..tensor.clone()
    }
}

/// What the nodes from `first` on take, and what the whole graph gives.
fn needed_from(graph: &GraphProto, first: usize) -> HashSet<&String> {
    let inputs = graph.node[first..].iter().flat_map(|node| &node.input);
    inputs
        .chain(graph.output.iter().flat_map(|output| &output.name))
        .collect()
}
