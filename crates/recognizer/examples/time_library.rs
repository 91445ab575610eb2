//! Times library calls for `cargo xtask bench`, on raw arrays that it is given in files.
//!
//! Usage: `time_library JOB VARIANT FILE SIZE...`. It prints the best time and an answer as JSON.

use std::error::Error;
use std::time::Instant;

use classify::{Gallery, Metric};
use facedata::{Landmarks, Options, Picture};
use faer::{Mat, MatRef};
use image::GrayImage;
use prepare::{Gabor, Window};
use recognizer::{Method, Model, Rates, Recipe};
use subspace::{Architecture, Components, Ica, IcaSolver, Lda, Pca, Rows};

type Outcome<T = (f64, f64)> = Result<T, Box<dyn Error>>;

/// The least time of up to nine runs in about four seconds, and the last result.
fn best_of<T>(mut work: impl FnMut() -> Outcome<T>) -> Outcome<(f64, T)> {
    let (begun, mut best) = (Instant::now(), f64::MAX);
    for run in 1.. {
        let start = Instant::now();
        let result = work()?;
        best = best.min(start.elapsed().as_secs_f64());
        if run == 9 || begun.elapsed().as_secs() >= 4 {
            return Ok((best, result));
        }
    }
    unreachable!()
}

fn read<T: bytemuck::Pod>(path: &str) -> Outcome<Vec<T>> {
    let mut values = bytemuck::zeroed_vec(std::fs::metadata(path)?.len() as usize / size_of::<T>());
    std::io::Read::read_exact(
        &mut std::fs::File::open(path)?,
        bytemuck::cast_slice_mut(&mut values),
    )?;
    Ok(values)
}

/// The answer is the codes' mean square, or InfoMax's negative log-likelihood.
fn fit(method: &str, samples: &dyn Rows, components: usize) -> Outcome {
    let labels: Vec<usize> = (0..samples.count()).map(|row| row % components).collect();
    let (seconds, (projection, codes)) = best_of(|| {
        let projection: subspace::Projection = match method {
            "pca" => Pca::new(Components::Count(components)).fit(samples)?.into(),
            "lda" => Lda::new(Components::All).fit(samples, &labels)?.into(),
            _ => Ica::new(
                Components::All,
                Architecture::Coefficients,
                IcaSolver::InfoMax,
            )
            .fit(samples)?
            .into(),
        };
        let codes = projection.transform(samples)?;
        Ok((projection, codes))
    })?;
    if method != "infomax" {
        return Ok((seconds, codes.squared_norm_l2() / samples.count() as f64));
    }
    let densities = codes.col_iter().flat_map(|column| {
        column
            .iter()
            .map(|y| y.abs() + 2.0 * (-y.abs()).exp().ln_1p())
    });
    Ok((
        seconds,
        densities.sum::<f64>() / samples.count() as f64
            - projection.basis().determinant().abs().ln(),
    ))
}

/// The first 1000 rows are the probes. The answer is the sum of their nearest rows' indices.
fn search(metric: &str, mut values: Vec<f32>, width: usize, one_by_one: bool) -> Outcome {
    let probes: Vec<f32> = values.drain(..1000 * width).collect();
    let (gallery, probes) = (
        Gallery::from_values(values, width, metric.parse()?)?,
        MatRef::from_row_major_slice(&probes, 1000, width),
    );
    let batch = if one_by_one { 1 } else { 1000 };
    best_of(|| {
        let found = (0..1000)
            .step_by(batch)
            .map(|first| gallery.nearest(&probes.subrows(first, batch), 10));
        Ok(found
            .collect::<Result<Vec<_>, _>>()?
            .iter()
            .flatten()
            .map(|nearest| nearest[0].index as f64)
            .sum())
    })
}

/// The answer is the mean of the first image's result.
fn prepare(step: &str, pixels: &[u8], (width, height): (u32, u32)) -> Outcome {
    let images = pixels
        .chunks((width * height) as usize)
        .filter_map(|one| GrayImage::from_raw(width, height, one.to_vec()));
    let (images, gabor): (Vec<_>, _) = (images.collect(), Gabor::default());
    let window = Window {
        centre: [(width - 1) as f32 / 2.0, (height - 1) as f32 / 2.0],
        angle: 7.0,
        scale: 1.0,
        size: (120, 150),
    };
    let apply = |image: &GrayImage| -> Outcome<Picture> {
        Ok(match step {
            "align" => Picture::Bytes(window.cut(image)?),
            "resize" => Picture::Bytes(prepare::resize(image, (50, 60))?),
            "equalise" => Picture::Bytes(prepare::equalize(image)),
            "gabor" => Picture::Floats(gabor.magnitudes(image)?.swap_remove(9)),
            _ => Picture::Bytes(prepare::lbp_codes(image)?),
        })
    };
    let (seconds, ()) = best_of(|| {
        images
            .iter()
            .try_for_each(|image| apply(image).map(|done| _ = std::hint::black_box(done)))
    })?;
    let first = apply(&images[0])?.into_floats();
    Ok((
        seconds,
        first.iter().map(|&value| f64::from(value)).sum::<f64>() / first.len() as f64,
    ))
}

/// Eigenfaces on each person's first five images. The answer is how many of the others it names.
/// `predict` projects and matches, as OpenCV does; a model's `identify` also tests for a face.
fn name_each(calls: &str, folder: &str) -> Outcome {
    let dataset = facedata::open(folder, &Options::default())?;
    let split = facedata::Design::new("first:5".parse()?)
        .splits(&dataset, None)?
        .remove(0);
    let pictures = (0..dataset.samples().len()).map(|at| dataset.load(at));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;
    let person = |at: usize| dataset.people()[dataset.samples()[at].person].as_str();
    let time = |is_right: &dyn Fn(usize) -> Outcome<bool>| {
        best_of(|| {
            split.probes[0]
                .samples
                .iter()
                .map(|&at| is_right(at).map(f64::from))
                .sum()
        })
    };
    if calls == "identify" {
        let recipe = Recipe::plain(Method::Pca);
        let model = Model::train(&dataset.subset(&split.train), &recipe, Rates::default())?;
        return time(&|at| {
            let probe = model.prepare(pictures[at].clone(), &Landmarks::default())?;
            Ok(model.identify(&[probe], 1)?[0][0].subject == person(at))
        });
    }
    let pixels: Vec<_> = pictures.into_iter().map(Picture::into_floats).collect();
    let train = Mat::from_fn(split.train.len(), pixels[0].len(), |row, column| {
        pixels[split.train[row]].as_raw()[column]
    });
    let pca = Pca::new(Components::Count(80)).fit(&train)?;
    let gallery = Gallery::new(&pca.transform(&train)?, Metric::L2)?;
    time(&|at| {
        let code = pca.transform(&MatRef::from_row_major_slice(&pixels[at], 1, train.ncols()))?;
        Ok(person(split.train[gallery.nearest(&code, 1)?[0][0].index]) == person(at))
    })
}

/// Ten runs on one thread: the detector at 640 x 480, or the embedder.
fn run_network(name: &str, data: &str) -> Outcome {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    let networks = recognizer::Networks::under(data.as_ref());
    let grey = |width, height| image::RgbImage::from_pixel(width, height, [128; 3].into());
    let (frame, crop) = (grey(640, 480), grey(112, 112));
    best_of(|| {
        for _ in 0..10 {
            match name {
                "detector" => drop(networks.detector()?.single_pass(&frame)?),
                _ => drop(networks.embedder()?.embed(&crop)?),
            }
        }
        Ok(10.0)
    })
}

#[allow(clippy::print_stdout)]
fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [job, variant, file, sizes @ ..] = &arguments[..] else {
        return Err("run this through `cargo xtask bench`".into());
    };
    let sizes = sizes
        .iter()
        .map(|size| size.parse())
        .collect::<Result<Vec<usize>, _>>()?;
    let (seconds, answer) = match (job.as_str(), &sizes[..]) {
        ("float32", &[rows, width, kept]) => fit(
            variant,
            &MatRef::from_row_major_slice(&read::<f32>(file)?, rows, width),
            kept,
        )?,
        ("float64", &[rows, width, kept]) => fit(
            variant,
            &MatRef::from_row_major_slice(&read::<f64>(file)?, rows, width),
            kept,
        )?,
        ("search" | "single", &[width]) => search(variant, read(file)?, width, job == "single")?,
        ("prepare", &[width, height]) => {
            prepare(variant, &read(file)?, (width as u32, height as u32))?
        }
        ("network", []) => run_network(variant, file)?,
        ("single", []) => name_each(variant, file)?,
        _ => return Err("unknown job".into()),
    };
    println!(
        "{}",
        serde_json::json!({ "seconds": seconds, "answer": answer })
    );
    Ok(())
}
