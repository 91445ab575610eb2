//! The symmetry study: where the half-face's gain comes from, and what it costs.

mod choices;
mod variation;

use std::time::{Duration, Instant};

use facedata::{Dataset, Design, Kind, Split};
use itertools::Itertools;
use pipeline::{Networks, SETTINGS};

use self::variation::Parts;
use crate::tables::Tables;
use crate::{Cell, Error, Extras, Grid, Job, Progress, Quiet, Run, Study};

/// The weights of the asymmetry that a study tries.
pub const WEIGHTS: [&str; 5] = ["0", "0.25", "0.5", "0.75", "1"];
/// The pixels by which a study misplaces the axis.
pub const SHIFTS: [&str; 3] = ["1", "2", "4"];
const BASE_KEYS: [&str; 6] = ["center", "size", "eyes-at", "light", "dims", "metric"];
/// Studies a data set under one design. `base` gives the centring, size and light of the pixels;
/// the default recipe takes only the centring from it. If `networks` are given and at hand, their
/// embeddings are studied too.
pub fn study(
    dataset: &Dataset,
    design: &Design,
    base: &Grid,
    networks: Option<&Networks>,
    extras: &Extras,
    progress: &dyn Progress,
) -> Result<Study, Error> {
    check_keys(base)?;
    let setup = Setup {
        dataset,
        design,
        networks: &networks.cloned().unwrap_or_default(),
        progress,
    };
    let pca = with(base, "method", &["pca"])?;
    let gabor = default_recipe(base, &pca, dataset)?;
    let lda = with(base, "method", &["lda"])?;
    let mut families = vec![pca.clone(), gabor.clone()];
    // LDA is not defined with one image a person.
    if setup.job(std::slice::from_ref(&lda)).is_ok() {
        families.insert(1, lda);
    }

    let main = setup.job(
        &[
            each_with(&families, "weight", &WEIGHTS)?,
            each_with(&families, "face", &["left", "right"])?,
        ]
        .concat(),
    )?;
    main.refuse_scenes()?;
    let tables = setup.read(&main)?;
    let splits = design.splits(dataset, Some(&tables.originals))?;
    let mut run = setup.ranks(&main, &tables, &splits)?;
    run.protocol = design.name(dataset);

    let parts_of =
        |grid: &Grid| Parts::of(dataset, tables.of(&grid.single(dataset.kind)?.preparation));
    let of_pixels = parts_of(&pca)?;
    let variation = vec![
        of_pixels.shares("pixels"),
        parts_of(&gabor)?.shares("gabor"),
    ];
    if extras.faces {
        run.strips.push(of_pixels.strip()?);
    }
    let time = |face| setup.time(with(&pca, "face", &[face])?, &tables, &splits[..1]);
    let times = Some([time("full")?, time("ahf")?]);
    let both_faces = with(&pca, "face", &["full", "ahf"])?;
    let choices = choices::run(
        &setup.job(std::slice::from_ref(&both_faces))?,
        &tables,
        &of_pixels.odd_energies,
        progress,
    )?;

    // Each of the rest needs images of its own, so they run one after another to spare memory.
    drop(tables);
    let mirrored = each_with(
        &each_with(&families, "face", &["full"])?,
        "mirror",
        &["true"],
    )?;
    setup.add_to(&mut run, &mirrored, &splits)?;
    for shift in SHIFTS {
        setup.add_to(&mut run, &[with(&both_faces, "shift", &[shift])?], &splits)?;
    }
    if let Some(networks) =
        networks.filter(|_| dataset.kind == Kind::Photographs && !dataset.synthetic)
    {
        setup.add_embeddings(&mut run, networks, &splits)?;
    }
    if ["yale", "orl", "yaleb"].contains(&dataset.name.as_str()) {
        run.notes.push(
            "The default recipe was developed on these data, so its rows are development figures."
                .into(),
        );
    }
    Ok(Study {
        run,
        variation,
        choices,
        times,
    })
}

fn check_keys(base: &Grid) -> Result<(), Error> {
    let mut keys = SETTINGS.iter().map(|setting| setting.key);
    match keys.find(|key| base.has(key) && !BASE_KEYS.contains(key)) {
        Some(key) => Err(Error::Grid(format!(
            "the study sets {key} itself; it takes only {}",
            BASE_KEYS.join(", ")
        ))),
        None => Ok(()),
    }
}

fn default_recipe(base: &Grid, pca: &Grid, dataset: &Dataset) -> Result<Grid, Error> {
    let centring = pca.single(dataset.kind)?.preparation.center.to_string();
    if base.has("center") {
        with(&Grid::default(), "center", &[&centring])
    } else {
        Ok(Grid::default())
    }
}

fn with(grid: &Grid, key: &str, values: &[&str]) -> Result<Grid, Error> {
    let mut grid = grid.clone();
    grid.set(key, values.iter().copied())?;
    Ok(grid)
}

fn each_with(grids: &[Grid], key: &str, values: &[&str]) -> Result<Vec<Grid>, Error> {
    grids.iter().map(|grid| with(grid, key, values)).collect()
}

/// What all jobs of one study share.
#[derive(Clone, Copy)]
struct Setup<'a> {
    dataset: &'a Dataset,
    design: &'a Design,
    networks: &'a Networks,
    progress: &'a dyn Progress,
}

impl Setup<'_> {
    fn job(&self, grids: &[Grid]) -> Result<Job, Error> {
        let job = Job::new(
            "study",
            self.dataset.clone(),
            vec![self.design.clone()],
            grids,
        )?;
        Ok(job.with_networks(self.networks))
    }

    fn read(&self, job: &Job) -> Result<Tables, Error> {
        job.prepare(&Extras::default(), self.progress)
    }

    fn ranks(&self, job: &Job, tables: &Tables, splits: &[Split]) -> Result<Run, Error> {
        job.run_splits(
            tables,
            splits,
            self.design.seed,
            &Extras::default(),
            false,
            self.progress,
        )
    }

    /// Runs more recipes, and adds them to `run`.
    fn add_to(&self, run: &mut Run, grids: &[Grid], splits: &[Split]) -> Result<(), Error> {
        let job = self.job(grids)?;
        let more = self.ranks(&job, &self.read(&job)?, splits)?;
        let earlier = run.recipes.len();
        run.cells.extend(more.cells.into_iter().map(|cell| Cell {
            recipe: earlier + cell.recipe,
            ..cell
        }));
        run.recipes.extend(more.recipes);
        run.notes = run.notes.drain(..).chain(more.notes).unique().collect();
        Ok(())
    }

    /// The half-face after the network, as the mean with the mirror image's embedding, and before it.
    fn add_embeddings(
        &self,
        run: &mut Run,
        networks: &Networks,
        splits: &[Split],
    ) -> Result<(), Error> {
        if !networks.are_at_hand() {
            run.notes.push("The networks are not at hand, so their embeddings were not studied; `halfface fetch networks` gets them.".into());
            return Ok(());
        }
        let photo = with(&Grid::default(), "recipe", &["photo"])?;
        let grids = [
            with(&photo, "face", &["full", "ahf"])?,
            with(&photo, "features", &["symmetric-embedding"])?,
        ];
        match self.add_to(run, &grids, splits) {
            Err(Error::NoFaces(_)) => run.notes.push(
                "The detector finds no faces in these images, so embeddings were not studied."
                    .into(),
            ),
            outcome => outcome?,
        }
        Ok(())
    }

    /// The better of two tries at fitting and scoring.
    fn time(&self, grid: Grid, tables: &Tables, splits: &[Split]) -> Result<Duration, Error> {
        let job = self.job(&[grid])?;
        let quiet = Setup {
            progress: &Quiet,
            ..*self
        };
        let mut best = Duration::MAX;
        for _ in 0..2 {
            let start = Instant::now();
            quiet.ranks(&job, tables, splits)?;
            best = best.min(start.elapsed());
        }
        Ok(best)
    }
}
