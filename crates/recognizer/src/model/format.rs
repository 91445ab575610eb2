//! What a model's file holds. `docs/recognizer.md` lists its fields and tensors.

mod first;
mod tensors;

use std::io::Read;
use std::path::Path;

use classify::{GramSvm, Kernel};
use facedata::{FloatImage, Kind, Name, Outline, Picture};
use serde::{Deserialize, Serialize};
use subspace::{GaussianKernel, KernelProjection, MpcaProjection, Projection};

use self::tensors::{Damage, Tensor, Tensors, floats, indices, matrix, vector};
use super::network::NetworkRecord;
use super::roster::{Roster, Template};
use super::{Calibration, CodeStatistics, Condition, FaceCheck, Model, Proportions, Rates, Sample};
use crate::{Error, Networks, Recipe, Settings};
use pipeline::stages::{Alignment, Codes, Encoder, Reader};

/// What follows the header's length in every model.
pub(super) const SIGNATURE: &[u8] = br#"{"__metadata__":{"halfface""#;

/// Bits of a template's flags.
const SEEN: usize = 1;
const MIRRORED: usize = 2;
const HAS_OUTLINE: usize = 4;
const OUTLINE_WORDS: usize = size_of::<Outline>() / size_of::<u32>();

/// The part of the description that every format has.
#[derive(Serialize, Deserialize)]
struct Basics {
    format: u64,
    recipe: Settings,
    kind: Kind,
    size: (u32, u32),
    converged: Option<bool>,
    gamma: Option<f64>,
    screen_bar: f32,
    rates: Rates,
}

/// The rest of the description.
#[derive(Serialize, Deserialize)]
struct Details {
    screen_loose_bar: f32,
    proportions: Proportions,
    usual: CodeStatistics,
    calibration: Option<Calibration>,
    condition_spreads: Vec<f32>,
    is_growing: bool,
    people: Vec<Name>,
    sources: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    network: Option<NetworkRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    alignment: Option<Alignment>,
}

#[derive(Serialize)]
struct Description {
    #[serde(flatten)]
    basics: Basics,
    #[serde(flatten)]
    details: Details,
}

pub(super) fn write(model: &Model) -> Result<Vec<u8>, Error> {
    let (templates, codes) = (&model.roster.templates, model.roster.all_codes());
    let samples = model.samples.as_deref().unwrap_or_default();
    let averages = model
        .conditions
        .iter()
        .flat_map(|condition| condition.average.iter().copied());
    let prepared = samples
        .iter()
        .flat_map(|sample| sample.prepared.clone().into_floats().into_raw());
    let layouts = samples
        .iter()
        .flat_map(|sample| sample.layout.iter().copied());
    let mut tensors = vec![
        floats("templates", templates.len(), codes.values.as_slice().into()),
        floats("screen", 1, model.face_check.layout.as_slice().into()),
        floats("conditions", model.conditions.len(), averages.collect()),
        floats("samples", samples.len(), prepared.collect()),
        floats("layouts", samples.len(), layouts.collect()),
    ];
    tensors.extend(template_tensors(templates));
    let gamma = add_encoder(&model.encoder, &mut tensors);
    let basics = Basics {
        format: Model::FORMAT,
        recipe: model.recipe.settings(),
        kind: model.kind,
        size: model.size,
        converged: model.converged,
        gamma,
        screen_bar: model.face_check.bar,
        rates: model.rates,
    };
    let details = Details {
        screen_loose_bar: model.face_check.loose_bar,
        proportions: model.proportions,
        usual: model.usual,
        calibration: model.calibration.clone(),
        condition_spreads: model
            .conditions
            .iter()
            .map(|condition| condition.spread)
            .collect(),
        is_growing: model.samples.is_some(),
        network: model.network.clone(),
        alignment: model.reader.alignment,
        people: model.roster.people.clone(),
        sources: templates
            .iter()
            .map(|template| template.source.clone())
            .collect(),
    };
    let description = serde_json::to_string(&Description { basics, details }).ok();
    let bytes = description.and_then(|description| tensors::serialise(description, tensors).ok());
    bytes.ok_or(Error::Pipeline(pipeline::Error::Stages(
        "the model does not fit a safetensors file",
    )))
}

fn template_tensors(templates: &[Template]) -> [Tensor<'static>; 4] {
    let flags = |template: &Template| {
        SEEN * usize::from(template.is_seen)
            + MIRRORED * usize::from(template.is_mirrored)
            + HAS_OUTLINE * usize::from(template.outline.is_some())
    };
    let outline = |template: &Template| {
        let words: [u32; OUTLINE_WORDS] = template
            .outline
            .map(|outline| bytemuck::cast(outline.0))
            .unwrap_or_default();
        words.map(|word| word as usize)
    };
    [
        indices(
            "labels",
            &templates
                .iter()
                .map(|template| template.person)
                .collect::<Vec<_>>(),
        ),
        indices("flags", &templates.iter().map(flags).collect::<Vec<_>>()),
        indices(
            "outlines",
            &templates.iter().flat_map(outline).collect::<Vec<_>>(),
        ),
        floats(
            "shares",
            templates.len(),
            templates
                .iter()
                .flat_map(|template| [template.own_share, template.share])
                .collect(),
        ),
    ]
}

/// It returns a Gaussian kernel's gamma, which goes in the description.
fn add_encoder(encoder: &Encoder, tensors: &mut Vec<Tensor<'_>>) -> Option<f64> {
    let linear = |projection: &Projection| {
        [
            matrix("basis", projection.basis()),
            vector("offset", projection.offset()),
        ]
    };
    match encoder {
        Encoder::Direct => {}
        Encoder::Linear(projection) => tensors.extend(linear(projection)),
        Encoder::Multilinear(mpca, lda) => {
            let (mean, vertical, horizontal, order) = mpca.parts();
            tensors.extend([
                vector("mean", mean),
                matrix("vertical", vertical),
                matrix("horizontal", horizontal),
                indices("order", order),
            ]);
            tensors.extend(lda.iter().flat_map(linear));
        }
        Encoder::Kernel(method) => {
            let (kernel, projection) = method.parts();
            let (gamma, origin, training) = kernel.parts();
            tensors.extend([
                vector("origin", origin),
                matrix("training", training.as_ref()),
            ]);
            tensors.extend(linear(projection));
            return Some(gamma);
        }
        Encoder::Svm(machine) => {
            let (kernel, coefficients, thresholds) = machine.parts();
            tensors.extend([
                matrix("coefficients", coefficients),
                matrix("intercepts", thresholds),
            ]);
            if let Kernel::Rbf { gamma } = kernel {
                return Some(gamma);
            }
        }
    }
    None
}

pub(super) fn read(path: &Path, source: impl Read, length: u64) -> Result<Model, Error> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let damaged = |problem: Damage| Error::Damaged {
        path: path.into(),
        problem: problem.to_string(),
    };
    let mut reader = Tensors::new(source);
    let (metadata, description) = reader.header(length).map_err(damaged)?;
    let Version { format } =
        serde_json::from_str(&description).map_err(|error| damaged(error.into()))?;
    if format > Model::FORMAT {
        return Err(Error::LaterFormat {
            path: path.into(),
            found: format,
        });
    }
    facedata::memory::check(2 * length).map_err(|shortage| pipeline::Error::Memory {
        what: "this model",
        shortage,
        remedy: "train it with a smaller --size",
    })?;
    reader
        .tensors(&metadata)
        .and_then(|()| read_model(&mut reader, &description))
        .map_err(damaged)
}

/// A model's templates as they are stored.
struct Stored {
    codes: Codes,
    labels: Vec<usize>,
}

impl Stored {
    fn check(&self, people: usize) -> Result<(), Damage> {
        let mut has_template = vec![false; people];
        for &label in &self.labels {
            *has_template
                .get_mut(label)
                .ok_or("a template belongs to nobody")? = true;
        }
        match has_template.contains(&false)
            || self.codes.width * self.labels.len() != self.codes.values.len()
        {
            true => Err("its people and templates do not agree".into()),
            false => Ok(()),
        }
    }
}

fn read_model(reader: &mut Tensors<impl Read>, description: &str) -> Result<Model, Damage> {
    let basics: Basics = serde_json::from_str(description)?;
    let recipe = Recipe::from_settings(&basics.recipe, basics.kind)?;
    let (values, labels) = (reader.floats("templates")?, reader.indices("labels")?);
    let stored = Stored {
        codes: Codes {
            width: values.len() / labels.len().max(1),
            values,
        },
        labels,
    };
    let model = Model {
        format: basics.format,
        recipe,
        kind: basics.kind,
        reader: Reader::new(&[recipe], &Networks::default()),
        network: None,
        size: basics.size,
        proportions: Proportions::guessed(recipe.preparation.size.unwrap_or(basics.size)),
        face_check: FaceCheck {
            layout: reader.floats("screen")?,
            bar: basics.screen_bar,
            loose_bar: basics.screen_bar,
        },
        conditions: Vec::new(),
        rates: basics.rates,
        encoder: read_encoder(reader, basics.gamma, &stored)?,
        converged: basics.converged,
        usual: CodeStatistics::default(),
        roster: Roster::default(),
        votes: None,
        calibration: None,
        samples: None,
    };
    let mut model = match basics.format {
        1 => first::complete(model, serde_json::from_str(description)?, stored)?,
        _ => complete(model, serde_json::from_str(description)?, stored, reader)?,
    };
    model.use_networks(&Networks::default());
    model.fit_votes()?;
    Ok(model)
}

/// The tensors that are present tell which kind of encoder was stored.
fn read_encoder(
    reader: &mut Tensors<impl Read>,
    gamma: Option<f64>,
    stored: &Stored,
) -> Result<Encoder, Damage> {
    if reader.has_matrix("coefficients") {
        return Ok(Encoder::Svm(GramSvm::from_parts(
            gamma.map_or(Kernel::Linear, |gamma| Kernel::Rbf { gamma }),
            reader.matrix("coefficients")?,
            reader.matrix("intercepts")?,
            &stored.codes.matrix(),
            &stored.labels,
        )?));
    }
    let mut projection = None;
    if reader.has_matrix("basis") {
        projection = Some(Projection::new(
            reader.matrix("basis")?,
            reader.vector("offset")?,
        )?);
    }
    if reader.has_matrix("training")
        && let Some((gamma, projection)) = gamma.zip(projection.take())
    {
        let kernel = GaussianKernel::from_parts(
            gamma,
            reader.vector("origin")?,
            &reader.matrix("training")?.transpose(),
        )?;
        return Ok(Encoder::Kernel(KernelProjection::from_parts(
            kernel, projection,
        )));
    }
    if reader.has_matrix("vertical") {
        let mpca = MpcaProjection::from_parts(
            reader.vector("mean")?,
            reader.matrix("vertical")?,
            reader.matrix("horizontal")?,
            reader.indices("order")?,
        )?;
        return Ok(Encoder::Multilinear(mpca, projection));
    }
    Ok(projection.map_or(Encoder::Direct, Encoder::Linear))
}

fn complete(
    model: Model,
    details: Details,
    stored: Stored,
    reader: &mut Tensors<impl Read>,
) -> Result<Model, Damage> {
    stored.check(details.people.len())?;
    let templates = read_templates(reader, &stored.labels, details.sources)?;
    let photographs = if details.is_growing {
        templates
            .iter()
            .filter(|template| !template.is_mirrored)
            .count()
    } else {
        0
    };
    let averages = images(
        reader.floats("conditions")?,
        details.condition_spreads.len(),
        model.size,
    )?;
    let prepared = images(reader.floats("samples")?, photographs, model.size)?;
    let layouts = images(
        reader.floats("layouts")?,
        photographs,
        (model.face_check.layout.len() as u32, 1),
    )?;
    let sample = |(prepared, layout): (FloatImage, FloatImage)| Sample {
        prepared: Picture::from_floats(prepared),
        layout: layout.into_raw(),
    };
    Ok(Model {
        face_check: FaceCheck {
            loose_bar: details.screen_loose_bar,
            ..model.face_check
        },
        proportions: details.proportions,
        reader: Reader {
            alignment: details.alignment,
            ..model.reader
        },
        network: details.network,
        usual: details.usual,
        calibration: details.calibration,
        conditions: averages
            .into_iter()
            .zip(details.condition_spreads)
            .map(|(average, spread)| Condition { average, spread })
            .collect(),
        samples: details
            .is_growing
            .then(|| prepared.into_iter().zip(layouts).map(sample).collect()),
        roster: Roster::new(
            &details.people,
            templates,
            stored.codes,
            model.recipe.distance(),
        )?,
        ..model
    })
}

fn read_templates(
    reader: &mut Tensors<impl Read>,
    labels: &[usize],
    sources: Vec<String>,
) -> Result<Vec<Template>, Damage> {
    let (flags, outlines, shares) = (
        reader.indices("flags")?,
        reader.indices("outlines")?,
        reader.floats("shares")?,
    );
    let (outlines, shares) = (
        outlines.as_chunks::<OUTLINE_WORDS>().0,
        shares.as_chunks::<2>().0,
    );
    let starts_mirrored = flags.first().is_some_and(|flags| flags & MIRRORED != 0);
    if [flags.len(), outlines.len(), shares.len(), sources.len()] != [labels.len(); 4]
        || starts_mirrored
    {
        return Err("its lists of templates do not agree".into());
    }
    let template = |(row, source): (usize, String)| {
        let outline = Outline(bytemuck::cast(outlines[row].map(|word| word as u32)));
        Template {
            person: labels[row],
            source,
            outline: (flags[row] & HAS_OUTLINE != 0).then_some(outline),
            is_mirrored: flags[row] & MIRRORED != 0,
            is_seen: flags[row] & SEEN != 0,
            own_share: shares[row][0],
            share: shares[row][1],
        }
    };
    Ok(sources.into_iter().enumerate().map(template).collect())
}

/// `values` as `count` images of one size.
fn images(
    values: Vec<f32>,
    count: usize,
    (width, height): (u32, u32),
) -> Result<Vec<FloatImage>, Damage> {
    let length = (width as usize).saturating_mul(height as usize);
    if length == 0 || count.checked_mul(length) != Some(values.len()) {
        return Err("a tensor has the wrong length".into());
    }
    Ok(values
        .chunks_exact(length)
        .filter_map(|values| FloatImage::from_raw(width, height, values.into()))
        .collect())
}
