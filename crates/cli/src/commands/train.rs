//! The command that makes a model, and its choice of recipe.

use anyhow::Result;
use experiment::Grid;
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
    let embedder = training.network.network.as_deref();
    let grid = networks::grid_with(&training.recipe.grid, embedder)?;
    let trainer = Trainer {
        training,
        networks: networks::for_grid(&grid, dataset.kind, embedder)?,
        dataset,
    };
    let (model, advice) = if grid.is_empty() && trainer.dataset.kind == Kind::Photographs {
        trainer.train_by_default()?
    } else {
        trainer.train(&grid)?
    };
    model.save(&training.out, training.force)?;
    gallery::present_trained(&training.out, &model, advice, format)
}

struct Trainer<'a> {
    training: &'a Training,
    dataset: Dataset,
    networks: Networks,
}

impl Trainer<'_> {
    fn train(&self, grid: &Grid) -> Result<(Model, Vec<Advice>)> {
        let bar = Bar::new(false);
        let (recipe, notes) = experiment::choose_recipe(&self.dataset, grid, &self.networks, &bar)?;
        let rates = Rates {
            identify: self
                .training
                .false_accepts
                .unwrap_or(Rates::usual_for(&recipe).identify),
            verify: self.training.verify_false_accepts,
        };
        let trained = Model::train_with(&self.dataset, &recipe, rates, &self.networks, &bar)?;
        drop(bar);
        remark(notes);
        Ok(trained)
    }

    /// By `photo` if it can serve, and otherwise by `gabor`, saying why.
    fn train_by_default(&self) -> Result<(Model, Vec<Advice>)> {
        let whole = "train on the whole photographs if you have them";
        let obstacle = match self.framing()? {
            Err(obstacle) => obstacle,
            Ok(Framing::NoFaces) => format!("it finds no face in most of these images; {whole}"),
            Ok(Framing::TooSmall) => format!("these faces are too small for it; {whole}"),
            Ok(framing) => {
                let mut photo = Grid::default();
                photo.set("recipe", ["photo"])?;
                let trained = self.train(&photo);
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
        remark([format!(
            "This model uses the recipe gabor, which needs cropped faces. The recipe photo is more accurate and finds faces by itself, but {obstacle}."
        )]);
        self.train(&Grid::default())
    }

    /// That of the training images, or else why there are no networks to tell it and how to get them.
    fn framing(&self) -> Result<Result<Framing, String>> {
        if let Err(error) = networks::fetch_if_missing() {
            return Ok(Err(format!(
                "its networks could not be had ({error}); run `halfface fetch networks` once they can, and train again"
            )));
        }
        if !self.networks.are_at_hand() {
            return Ok(Err(
                "its networks are not here; run `halfface fetch networks`, and train again".into(),
            ));
        }
        let (dataset, training, _) = self.dataset.without_probes()?;
        Ok(Ok(Framing::of(
            &dataset.in_grey_levels()?,
            &training,
            self.networks.detector()?,
        )?))
    }
}
