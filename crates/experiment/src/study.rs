//! The symmetry study: where the half-face's gain comes from, and what it costs.

use std::time::{Duration, Instant};

use facedata::{Dataset, Design, Protocol};
use pipeline::stages::Table;
use pipeline::{Face, Recipe, SETTINGS};

use crate::pictures::{image_of, tile};
use crate::tables::Tables;
use crate::{
    ConditionChoice, Error, Extras, Grid, Job, Progress, Quiet, Run, Strip, Study, Variation,
};

/// The weights of the asymmetry that a study tries.
pub const WEIGHTS: [&str; 5] = ["0", "0.25", "0.5", "0.75", "1"];
/// The pixels by which a study misplaces the axis.
pub const SHIFTS: [&str; 3] = ["1", "2", "4"];
const BASE_KEYS: [&str; 6] = ["center", "size", "eyes-at", "light", "dims", "metric"];
/// A condition is lit from the side if the odd part's energy in it is this many times the median
/// condition's.
const SIDE_LIT: f64 = 1.5;
/// Every choice of three probe conditions is run if there are this many conditions, and at most
/// this many images.
const CHOICES: (std::ops::RangeInclusive<usize>, usize) = (6..=12, 600);

/// Studies a data set under one design. `base` gives the centring, size and light of the pixels;
/// the default recipe takes only the centring from it.
pub fn study(
    dataset: &Dataset,
    design: &Design,
    base: &Grid,
    extras: &Extras,
    progress: &dyn Progress,
) -> Result<Study, Error> {
    let with = |base: &Grid, settings: &[(&str, &[&str])]| {
        let mut grid = base.clone();
        settings
            .iter()
            .try_for_each(|(key, values)| grid.set(key, values.iter().copied()))
            .map(|()| grid)
    };
    if let Some(key) = SETTINGS
        .iter()
        .map(|setting| setting.key)
        .find(|key| base.has(key) && !BASE_KEYS.contains(key))
    {
        return Err(Error::Grid(format!(
            "the study sets {key} itself; it takes only {}",
            BASE_KEYS.join(", ")
        )));
    }
    let job = |grids: &[Grid]| Job::new("study", dataset.clone(), vec![design.clone()], grids);
    let pca = with(base, &[("method", &["pca"])])?;
    let pixel_recipe = pca.single(dataset.kind)?;
    let centred = pixel_recipe.preparation.center.to_string();
    let default = if base.has("center") {
        with(&Grid::default(), &[("center", &[&centred])])?
    } else {
        Grid::default()
    };
    let lda = with(base, &[("method", &["lda"])])?;
    let mut families = vec![pca.clone(), default.clone()];
    // LDA is not defined with one image a person.
    if job(std::slice::from_ref(&lda)).is_ok() {
        families.insert(1, lda);
    }
    let each = |settings: &[(&str, &[&str])]| {
        families
            .iter()
            .map(|family| with(family, settings))
            .collect::<Result<Vec<_>, _>>()
    };

    let main = job(&[
        each(&[("weight", &WEIGHTS)])?,
        each(&[("face", &["left", "right"])])?,
    ]
    .concat())?;
    main.check_footprint(&Extras::default())?;
    let prepared = main.prepare(progress)?;
    let splits = design.splits(dataset, Some(&prepared.originals))?;
    let ranks = |job: &Job, prepared: &Tables, splits, progress| {
        job.run_splits(
            prepared,
            splits,
            design.seed,
            &Extras::default(),
            false,
            progress,
        )
    };
    let mut run = Run {
        protocol: design.name(dataset),
        ..ranks(&main, &prepared, &splits, progress)?
    };

    let tables = [pixel_recipe, default.single(dataset.kind)?]
        .map(|recipe: Recipe| prepared.of(&recipe.preparation));
    let parts = [
        Parts::of(dataset, tables[0])?,
        Parts::of(dataset, tables[1])?,
    ];
    if extras.faces {
        run.strips.push(parts[0].strip()?);
    }
    let mut times = [Duration::MAX; 2];
    for (face, time) in ["full", "ahf"].into_iter().zip(&mut times) {
        let alone = job(&[with(&pca, &[("face", &[face])])?])?;
        for _ in 0..2 {
            let start = Instant::now();
            ranks(&alone, &prepared, &splits[..1], &Quiet)?;
            *time = start.elapsed().min(*time);
        }
    }
    let both = with(&pca, &[("face", &["full", "ahf"])])?;
    let choices = condition_choices(
        &job(std::slice::from_ref(&both))?,
        &prepared,
        &parts[0],
        progress,
    )?;
    drop(prepared);

    // Each of these needs images of its own, so they run one after another to spare memory.
    let shifted = SHIFTS
        .iter()
        .map(|shift| Ok(vec![with(&both, &[("shift", &[shift])])?]));
    for grids in std::iter::once(each(&[("face", &["full"]), ("mirror", &["true"])])).chain(shifted)
    {
        let job = job(&grids?)?;
        job.check_footprint(&Extras::default())?;
        let more = ranks(&job, &job.prepare(progress)?, &splits, progress)?;
        let known = run.recipes.len();
        run.cells
            .extend(more.cells.into_iter().map(|cell| crate::Cell {
                recipe: known + cell.recipe,
                ..cell
            }));
        run.recipes.extend(more.recipes);
    }
    if ["yale", "orl", "yaleb"].contains(&dataset.name.as_str()) {
        run.notes.push(
            "The default recipe was developed on these data, so its rows are development figures."
                .into(),
        );
    }
    let variation = parts
        .iter()
        .zip(["pixels", "gabor"])
        .map(|(parts, features)| parts.shares(features))
        .collect();
    Ok(Study {
        run,
        variation,
        choices,
        times: Some(times),
    })
}

/// Sums of squares at each position of the weighted face at weight 1, whose left side is the even
/// part and whose right side is the odd part.
struct Parts {
    size: (usize, usize),
    between: Vec<f64>,
    within: Vec<f64>,
    /// The energy of each sample's odd part.
    odd_energies: Vec<f64>,
}

impl Parts {
    fn of(dataset: &Dataset, table: &Table) -> Result<Self, Error> {
        let (face, count) = (Face::Weighted(1.0), dataset.samples().len());
        let size = table.size(face);
        let zeros = || vec![0.0; size.0 * size.1];
        let mut parts = Self {
            size,
            between: zeros(),
            within: zeros(),
            odd_energies: vec![0.0; count],
        };
        let mut total = zeros();
        for own in dataset.by_person() {
            let (view, mut sum) = (table.view(face, &own)?, zeros());
            for (row, &sample) in own.iter().enumerate() {
                let values = view.row(row);
                sum.iter_mut().zip(&mut parts.within).zip(&values).for_each(
                    |((sum, squares), value)| {
                        *sum += value;
                        *squares += value * value;
                    },
                );
                parts.odd_energies[sample] =
                    parts.side(&values, true).map(|value| value * value).sum();
            }
            for (at, sum) in sum.into_iter().enumerate() {
                parts.within[at] -= sum * sum / own.len() as f64;
                parts.between[at] += sum * sum / own.len() as f64;
                total[at] += sum;
            }
        }
        parts
            .between
            .iter_mut()
            .zip(total)
            .for_each(|(between, total)| *between -= total * total / count as f64);
        Ok(parts)
    }

    /// The values of the even part, or of the odd part, each from the edge to the axis.
    fn side<'a>(&self, values: &'a [f64], odd: bool) -> impl Iterator<Item = f64> + use<'a> {
        let width = self.size.0;
        let columns = if odd { width / 2 } else { width.div_ceil(2) };
        values.chunks_exact(width).flat_map(move |row| {
            (0..columns).map(move |at| row[if odd { width - 1 - at } else { at }])
        })
    }

    fn shares(&self, features: &str) -> Variation {
        let total = self
            .between
            .iter()
            .chain(&self.within)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let shares = |values: &[f64]| {
            [false, true].map(|odd| self.side(values, odd).sum::<f64>().max(0.0) / total)
        };
        Variation {
            features: features.into(),
            between: shares(&self.between),
            within: shares(&self.within),
        }
    }

    fn strip(&self) -> Result<Strip, Error> {
        let most = self
            .between
            .iter()
            .chain(&self.within)
            .copied()
            .fold(0.0, f64::max)
            .sqrt() as f32;
        let mut pictures = Vec::new();
        for (name, values) in [
            ("between people", &self.between),
            ("within people", &self.within),
        ] {
            for (part, odd) in [("even", false), ("odd", true)]
                .into_iter()
                .take(self.size.0.min(2))
            {
                let deviations: Vec<f64> = self
                    .side(values, odd)
                    .map(|value| value.max(0.0).sqrt())
                    .collect();
                let image = image_of(&deviations, (deviations.len() / self.size.1, self.size.1));
                pictures.push(tile(format!("{name}, {part}"), &image, Some((0.0, most)))?);
            }
        }
        Ok(Strip {
            group: "Where the pixels vary".into(),
            title: "Standard deviation, all on one scale; brighter is more".into(),
            pictures,
        })
    }
}

fn condition_choices(
    job: &Job,
    prepared: &Tables,
    parts: &Parts,
    progress: &dyn Progress,
) -> Result<Vec<ConditionChoice>, Error> {
    let (dataset, conditions) = (&job.dataset, job.dataset.conditions());
    let (count, samples) = (conditions.len(), dataset.samples());
    let is_balanced = dataset.by_person().iter().all(|own| {
        own.len() == count
            && conditions.iter().all(|name| {
                own.iter()
                    .any(|&at| samples[at].condition.as_deref() == Some(name))
            })
    });
    if !(CHOICES.0.contains(&count) && samples.len() <= CHOICES.1 && is_balanced) {
        return Ok(Vec::new());
    }
    let energy = |name: &&str| {
        samples
            .iter()
            .zip(&parts.odd_energies)
            .filter(|(s, _)| s.condition.as_deref() == Some(name))
            .map(|s| s.1)
            .sum()
    };
    let mut energies: Vec<f64> = conditions.iter().map(energy).collect();
    energies.sort_by(f64::total_cmp);
    let side_lit: Vec<&str> = conditions
        .iter()
        .copied()
        .filter(|name| energy(name) > SIDE_LIT * energies[count / 2])
        .collect();

    let triples = (0..count)
        .flat_map(|a| (a + 1..count).flat_map(move |b| (b + 1..count).map(move |c| [a, b, c])));
    let triples: Vec<[&str; 3]> = triples
        .map(|triple| triple.map(|at| conditions[at]))
        .collect();
    let mut splits = Vec::new();
    for (repeat, probes) in (1..).zip(&triples) {
        let training = conditions
            .iter()
            .filter(|name| !probes.contains(name))
            .map(|name| name.to_lowercase())
            .collect();
        splits.extend(
            Design::new(Protocol::Conditions(training))
                .splits(dataset, None)?
                .into_iter()
                .map(|split| facedata::Split { repeat, ..split }),
        );
    }
    let run = job.run_splits(prepared, &splits, 0, &Extras::default(), false, progress)?;
    let choice = |(probes, cells): (&[&str; 3], &[crate::Cell])| ConditionChoice {
        probes: probes.map(String::from).into(),
        side_lit: probes
            .iter()
            .filter(|name| side_lit.contains(name))
            .map(|&name| name.into())
            .collect(),
        full: cells[0].answers.accuracy().rate(),
        half: cells[1].answers.accuracy().rate(),
    };
    Ok(triples
        .iter()
        .zip(run.cells.chunks_exact(2))
        .map(choice)
        .collect())
}
