//! Running an ONNX network on one image.

mod graph;
mod layers;
mod spares;
mod stages;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rten::{RunOptions, ThreadPool, Value};
use rten_onnx::onnx::ModelProto;

use self::spares::Spares;
use self::stages::{Stage, Values, on_own_thread};
use crate::Error;
use crate::file::NetworkFile;

#[derive(Debug)]
pub(crate) struct Network {
    file: NetworkFile,
    stages: Vec<Stage>,
    input: String,
    first_output: String,
    scales_its_input: bool,
    /// The runtime's own. There are as many as the caller's pool has, so that one image can use every core.
    threads: Arc<ThreadPool>,
    /// What finished runs have left. Runs that go on at once take one each.
    spares: Mutex<Vec<Spares>>,
}

impl Network {
    /// A network that takes square colour images of this `side`, or without one images of any size.
    pub(crate) fn load(file: NetworkFile, bytes: &[u8], side: Option<u32>) -> Result<Self, Error> {
        let damaged = |problem: String| Error::Damaged {
            path: file.path.clone(),
            problem,
        };
        let mut proto = ModelProto::parse_buf(bytes).map_err(|error| damaged(error.to_string()))?;
        let graph = proto
            .graph
            .take()
            .filter(|graph| !graph.node.is_empty() && !graph.output.is_empty());
        let mut graph = graph.ok_or_else(|| damaged("it has no layers".into()))?;
        graph::simplify(&mut graph).map_err(|problem| damaged(problem.into()))?;
        graph::check_input(&graph, side).map_err(|problem| file.unsuitable(problem))?;
        let scales_its_input = graph::starts_with_arithmetic(&graph);
        let [input, first_output] =
            [&graph.input[0], &graph.output[0]].map(|value| value.name.clone().unwrap_or_default());
        let stages = on_own_thread(move || Stage::all_of(proto, &graph))
            .map_err(|problem| file.unsuitable(problem))?;
        Ok(Self {
            file,
            stages,
            input,
            first_output,
            scales_its_input,
            threads: Arc::new(ThreadPool::with_num_threads(rayon::current_num_threads())),
            spares: Mutex::default(),
        })
    }

    pub(crate) fn file(&self) -> &NetworkFile {
        &self.file
    }

    fn spares(&self) -> MutexGuard<'_, Vec<Spares>> {
        self.spares.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether its first step shifts or scales the pixels.
    pub(crate) fn scales_its_input(&self) -> bool {
        self.scales_its_input
    }

    /// The values of the named `outputs`, or of the first if none is named, for an image of this size.
    /// Its `levels` are three for each pixel, pixel after pixel.
    pub(crate) fn run(
        &self,
        (width, height): (u32, u32),
        levels: Vec<f32>,
        outputs: &[String],
    ) -> Result<Vec<Vec<f32>>, Error> {
        let unsuitable = |problem: String| self.file.unsuitable(problem);
        let image = layers::tensor(width as usize, height as usize, 3, levels);
        let mut values = Values::from([(self.input.as_str(), image.into())]);
        let options = RunOptions::default().with_thread_pool(Some(self.threads.clone()));
        let mut spares = self.spares().pop().unwrap_or_default();
        for stage in &self.stages {
            stage
                .run(&mut values, &mut spares, &options)
                .map_err(unsuitable)?;
        }
        self.spares().push(spares);
        let wanted = if outputs.is_empty() {
            std::slice::from_ref(&self.first_output)
        } else {
            outputs
        };
        wanted
            .iter()
            .map(|name| take_floats(&mut values, name).map_err(unsuitable))
            .collect()
    }
}

fn take_floats(values: &mut Values<'_>, name: &str) -> Result<Vec<f32>, String> {
    match values.remove(name) {
        Some(Value::FloatTensor(tensor)) => Ok(tensor.into_data()),
        Some(_) => Err("its output is not of floats".into()),
        None => Err(format!("it has no output `{name}`")),
    }
}
