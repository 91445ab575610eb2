//! The command that makes a model, and its choice of recipe.

use std::path::Path;

use anyhow::Result;
use experiment::{Grid, Progress};
use pipeline::Networks;
use pipeline::facedata::{Dataset, Kind, some_of};
use pipeline::stages::Framing;
use recognizer::{Advice, Error, Model, Rates};

use super::{gallery, networks};
use crate::args::{Format, Training};
use crate::terminal::{Bar, remark};

pub fn run(training: &Training, format: Format) -> Result<()> {
    Model::check_target(&training.out, training.force)?;
    let dataset = training.data.input(&training.recipe).open()?;
    let bar = Bar::new(false);
    let trainer = Trainer {
        dataset: &dataset,
        embedder: training.network.network.as_deref(),
        false_accepts: training.false_accepts,
        verify_false_accepts: training.verify_false_accepts,
        progress: &bar,
    };
    let Trained {
        model,
        advice,
        notes,
    } = trainer.train(&training.recipe.grid)?;
    drop(bar);
    remark(notes);
    model.save(&training.out, training.force)?;
    gallery::present_trained(&training.out, &model, advice, format)
}

/// Trains as the command does, fetching the networks if they are needed.
pub struct Trainer<'a> {
    /// What is trained on.
    pub dataset: &'a Dataset,
    /// Another embedder's file.
    pub embedder: Option<&'a Path>,
    /// The share of strangers that `identify` may accept, if not the recipe's usual one.
    pub false_accepts: Option<f64>,
    /// The share of false claims that `verify` may accept.
    pub verify_false_accepts: f64,
    /// Hears how far the work is.
    pub progress: &'a dyn Progress,
}

/// A new model, and what its user should know.
pub struct Trained {
    /// The model.
    pub model: Model,
    /// What looks wrong in its images.
    pub advice: Vec<Advice>,
    /// On the data, and on the choice of recipe.
    pub notes: Vec<String>,
}

impl Trainer<'_> {
    /// With no setting in `grid`, it chooses the recipe.
    pub fn train(&self, grid: &Grid) -> Result<Trained> {
        let grid = networks::grid_with(grid, self.embedder)?;
        let networks = networks::for_grid(&grid, self.dataset.kind, self.embedder)?;
        if grid.is_empty() && self.dataset.kind == Kind::Photographs {
            self.train_by_default(&networks)
        } else {
            self.train_as_told(&grid, &networks)
        }
    }

    fn train_as_told(&self, grid: &Grid, networks: &Networks) -> Result<Trained> {
        let (recipe, notes) =
            experiment::choose_recipe(self.dataset, grid, networks, self.progress)?;
        let rates = Rates {
            identify: self
                .false_accepts
                .unwrap_or(Rates::usual_for(&recipe).identify),
            verify: self.verify_false_accepts,
        };
        let (model, advice) =
            Model::train_with(self.dataset, &recipe, rates, networks, self.progress)?;
        Ok(Trained {
            model,
            advice,
            notes,
        })
    }

    /// By `photo` if it can serve, and otherwise by `gabor`, saying why.
    fn train_by_default(&self, networks: &Networks) -> Result<Trained> {
        let whole = "train on the whole photographs if you have them";
        let obstacle = match self.framing(networks)? {
            Err(obstacle) => obstacle,
            Ok(Framing::NoFaces) => format!("it finds no face in most of these images; {whole}"),
            Ok(Framing::TooSmall) => format!("these faces are too small for it; {whole}"),
            Ok(framing) => {
                let mut photo = Grid::default();
                photo.set("recipe", ["photo"])?;
                let trained = self.train_as_told(&photo, networks);
                // A scene with no face is the user's to remove, but a crop may just be too tight.
                match trained
                    .as_ref()
                    .err()
                    .and_then(|error| error.downcast_ref())
                {
                    Some(Error::NoFace(images)) if framing == Framing::Crops => format!(
                        "it finds no face in {}, which may be cropped too tightly; {whole}",
                        some_of(images)
                    ),
                    _ => return trained,
                }
            }
        };
        let mut trained = self.train_as_told(&Grid::default(), networks)?;
        trained.notes.insert(0, format!(
            "This model uses the recipe gabor, which needs cropped faces. The recipe photo is more accurate and finds faces by itself, but {obstacle}."
        ));
        Ok(trained)
    }

    /// That of the training images, or else why there are no networks to tell it and how to get them.
    fn framing(&self, networks: &Networks) -> Result<Result<Framing, String>> {
        if let Err(error) = networks::fetch_if_missing() {
            return Ok(Err(format!(
                "its networks could not be had ({error}); run `halfface fetch networks` once they can, and train again"
            )));
        }
        if !networks.are_at_hand() {
            return Ok(Err(
                "its networks are not here; run `halfface fetch networks`, and train again".into(),
            ));
        }
        let (dataset, training, _) = self.dataset.without_probes()?;
        Ok(Ok(Framing::of(
            &dataset.in_grey_levels()?,
            &training,
            networks.detector()?,
        )?))
    }
}
