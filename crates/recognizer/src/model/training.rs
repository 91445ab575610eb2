//! Checking a model's training images, and fitting it to them.

use facedata::{Dataset, Kind, Name, Picture, Signature};
use rayon::prelude::*;

use super::advice::{MISLABELLED_SHARE, UNLIKE_RATE};
use super::arithmetic::median;
use super::calibration::{self, Calibration, FoldResults};
use super::caution::{CodeStatistics, UNMEASURED_LENGTH};
use super::face_check::{FaceCheck, layout};
use super::framing::Proportions;
use super::impostors::ImpostorScores;
use super::network::NetworkRecord;
use super::roster::{Roster, Template, with_mirrors};
use super::{Advice, Model, Rates, Sample, conditions, sface};
use crate::{Center, Error, Networks, Preparation, Progress, Quiet, Recipe};
use pipeline::stages::{Codes, Encoder, Footprint, Gram, Reader, Table, TrainingSet, Workload};

/// A model that started too small for thresholds is fitted again at each change, until it has this
/// many people, or this many photographs. By then its projection serves newcomers well.
const GROWN_PEOPLE: usize = 20;
const GROWN_PHOTOGRAPHS: usize = 1000;
/// A training image's person gets a lower share only if an impostor comes so near that strangers
/// do this many times as often as at the threshold. The rest are what the threshold was measured on.
const OUTLYING: f64 = 0.15;

/// Past this share of the images, and this count, those unlike their people are not named one by one.
const MOST_UNLIKE: (f32, usize) = (0.2, 10);

/// The images that a model is fitted to.
pub(super) struct TrainingImages<'a> {
    pub people: &'a [Name],
    /// For each image, its template as far as it is known.
    pub images: Vec<Template>,
    pub prepared: Vec<Picture>,
    /// Indices of images, ascending.
    pub training: Vec<usize>,
    pub gallery: Vec<usize>,
}

/// A model that can prepare images but has learnt nothing else, and the images that it prepared.
struct Read {
    model: Model,
    samples: Vec<Sample>,
    signatures: Vec<Signature>,
    /// Each image's share of the thresholds, as far as the image alone tells.
    shares: Vec<f32>,
}

impl Model {
    /// Trains on all of `dataset`, or on its roles `train` and `gallery` if it has roles, and
    /// calibrates the thresholds for `rates` by leaving people out. It refuses an image that is no
    /// face, and one picture under two names.
    pub fn train(dataset: &Dataset, recipe: &Recipe, rates: Rates) -> Result<Self, Error> {
        Ok(Self::train_with(dataset, recipe, rates, &Networks::default(), &Quiet)?.0)
    }

    /// As [`Model::train`], but it takes any `networks` from where it is told, tells its
    /// `progress`, and gives advice on what looks wrong.
    pub fn train_with(
        dataset: &Dataset,
        recipe: &Recipe,
        rates: Rates,
        networks: &Networks,
        progress: &dyn Progress,
    ) -> Result<(Self, Vec<Advice>), Error> {
        if dataset.kind == Kind::Features {
            return Err(pipeline::Error::NotImages.into());
        }
        if recipe.preparation.features.file().is_some() {
            return Err(pipeline::Error::FeaturesFromFile.into());
        }
        rates.check()?;
        let recipe = Recipe::from_settings(&recipe.settings(), dataset.kind)?;
        let (dataset, training, gallery) = dataset.without_probes()?;
        let dataset = dataset.in_grey_levels()?;
        let training = if recipe.fitting.method.is_classifier() {
            gallery.clone()
        } else {
            training
        };
        let reader = Reader::trained(&[recipe], networks, &dataset, &training)?;
        let workload = check_workload(&dataset, &recipe, &reader, &training, &gallery)?;
        let is_small = !rates.can_be_measured(workload.people, workload.training);

        let Read {
            mut model,
            samples,
            signatures,
            shares,
        } = Self::read(&dataset, recipe, reader, rates, progress)?;
        refuse_shared_pictures(&dataset, &signatures)?;
        // A network has met poor conditions in its own training.
        if !model.ranks_people() && model.network.is_none() {
            model.conditions =
                conditions::measure(&dataset, &training, recipe.preparation, &model.reader)?;
        }
        let must_grow = is_small && !model.ranks_people() && !model.has_known_thresholds();
        model.samples = (must_grow && training == gallery).then(|| samples.clone());
        let images = dataset.samples().iter().zip(&signatures).zip(shares).map(
            |((sample, signature), own_share)| Template {
                own_share,
                ..Template::new(sample.person, sample.origin(), signature.outline())
            },
        );
        let prepared = samples.into_iter().map(|sample| sample.prepared).collect();
        let training_images = TrainingImages {
            people: dataset.people(),
            images: images.collect(),
            prepared,
            training,
            gallery,
        };
        let advice = model.fit(training_images, progress)?;
        Ok((model, advice))
    }

    fn read(
        dataset: &Dataset,
        recipe: Recipe,
        mut reader: Reader,
        rates: Rates,
        progress: &dyn Progress,
    ) -> Result<Read, Error> {
        let network = recipe
            .preparation
            .features
            .are_embedded()
            .then(|| NetworkRecord::of(&reader.networks))
            .transpose()?;
        let mut preparations = vec![
            Preparation {
                mirror: false,
                ..recipe.preparation
            },
            FaceCheck::preparation(&recipe, dataset.kind),
        ];
        if sface::applies(&recipe, network.as_ref()) {
            preparations.push(sface::coarse_preparation(Center::Face));
            reader.measures_grain = true;
        }
        progress.start("reading", dataset.samples().len());
        let (mut tables, signatures) =
            Table::prepare(dataset, &preparations, &reader, &|| progress.tick())?;
        refuse_faceless(dataset, tables[0].faceless().iter().copied())?;
        let mut shares = vec![1.0; signatures.len()];
        if let [embeddings, _, coarse] = &tables[..] {
            let both = embeddings.pictures().iter().zip(coarse.pictures());
            shares = both
                .zip(embeddings.grains())
                .map(|((embedding, coarse), &grain)| {
                    sface::share_by_clarity(embedding, coarse, grain)
                })
                .collect();
        }
        let sample = |(prepared, features): (Picture, &Picture)| Sample {
            prepared,
            layout: layout(features),
        };
        let mut samples: Vec<Sample> = tables
            .remove(0)
            .into_pictures()
            .into_par_iter()
            .zip(tables[0].pictures())
            .map(sample)
            .collect();
        let sizes: Vec<(u32, u32)> = signatures.iter().map(Signature::dimensions).collect();
        let mut model = Self {
            format: Self::FORMAT,
            recipe,
            kind: dataset.kind,
            network,
            reader,
            size: samples[0].prepared.dimensions(),
            proportions: Proportions::of(&sizes),
            face_check: face_check_of(&samples).0,
            conditions: Vec::new(),
            rates,
            encoder: Encoder::Direct,
            converged: None,
            usual: CodeStatistics::default(),
            roster: Roster::default(),
            votes: None,
            calibration: None,
            samples: None,
        };
        // The odd wide or tall image is cropped as a probe would be, now that the others show how.
        for index in (0..sizes.len()).filter(|&index| model.crops(sizes[index])) {
            let given = &dataset.samples()[index];
            samples[index] = model
                .sample_of(dataset.load(index)?, &given.landmarks)
                .map_err(|error| error.about(given.origin()))?;
        }
        let (face_check, failing) = face_check_of(&samples);
        if !model.detects_every_face() {
            refuse_faceless(dataset, failing)?;
        }
        model.face_check = face_check;
        Ok(Read {
            model,
            samples,
            signatures,
            shares,
        })
    }

    /// Fits a model that is still small to all its photographs again.
    pub(super) fn refit(&mut self) -> Result<(), Error> {
        let Some(samples) = self.samples.as_ref().filter(|samples| !samples.is_empty()) else {
            return Ok(());
        };
        let (people, all) = (self.roster.people.clone(), Vec::from_iter(0..samples.len()));
        let images = self
            .roster
            .templates
            .iter()
            .filter(|template| !template.is_mirrored)
            .cloned()
            .collect();
        let prepared = samples
            .iter()
            .map(|sample| sample.prepared.clone())
            .collect();
        let mut refitted = Self {
            face_check: face_check_of(samples).0,
            ..self.clone()
        };
        let training_images = TrainingImages {
            people: &people,
            images,
            prepared,
            training: all.clone(),
            gallery: all,
        };
        match refitted.fit(training_images, &Quiet) {
            // Too little is left to fit the method to, so the last projection stays.
            Err(error) if error.is_too_little_data() => return Ok(()),
            fitted => fitted?,
        };
        let has_grown = people.len() >= GROWN_PEOPLE && refitted.calibration.is_some();
        refitted
            .samples
            .take_if(|samples| has_grown || samples.len() >= GROWN_PHOTOGRAPHS);
        *self = refitted;
        Ok(())
    }

    /// Learns the projection, the gallery and the thresholds.
    fn fit(
        &mut self,
        training_images: TrainingImages<'_>,
        progress: &dyn Progress,
    ) -> Result<Vec<Advice>, Error> {
        let TrainingImages {
            people,
            mut images,
            prepared,
            training,
            gallery,
        } = training_images;
        let recipe = self.recipe;
        let people_of: Vec<usize> = images.iter().map(|image| image.person).collect();
        let table = Table::of(prepared, recipe.preparation.mirror);

        let folds = if self.ranks_people() || self.has_known_thresholds() {
            Vec::new()
        } else {
            calibration::folds(&training, &people_of, self.rates)
        };
        progress.start("fitting", 1 + folds.len());
        let rows = table.rows_of(&training);
        let fewest = folds
            .iter()
            .map(|fold| table.rows_of(&fold.kept).len())
            .min();
        let products = Gram::new(&table, &rows, fewest.unwrap_or(rows.len()), &[recipe])?;
        self.fit_projection(&products, &rows, &people_of)?;
        progress.tick();
        let fold_results = FoldResults::run(&products, &folds, &people_of, &recipe, progress)?;

        let all_rows = Vec::from_iter(0..table.pictures().len());
        let samples = table.view(recipe.view(), &all_rows)?;
        let codes = if recipe.fitting.method.is_classifier() {
            Codes::of(&samples)
        } else {
            self.encoder.encode(&samples)?
        };
        let mut advice = Vec::new();
        if self.has_known_thresholds() {
            self.usual = CodeStatistics::of(&codes, 1.0);
            self.calibration = Some(sface::calibration(1.0));
        } else {
            for &image in &training {
                images[image].is_seen = true;
            }
            if !self.ranks_people() {
                advice = self.calibrate(&mut images, &codes, fold_results, people)?;
            }
        }

        let templates = gallery.iter().map(|&image| images[image].clone()).collect();
        let codes = if gallery.len() == images.len() {
            codes
        } else {
            codes.select(table.rows_of(&gallery), None)
        };
        let (templates, codes) = with_mirrors(templates, codes, recipe.preparation.mirror);
        self.roster = Roster::new(people, templates, codes, recipe.distance())?;
        self.fit_votes()?;
        if self.has_known_thresholds() {
            advice = self.vet_gallery()?;
        }
        self.recalibrate_enrolled()?;
        Ok(advice)
    }

    fn fit_projection(
        &mut self,
        products: &Gram<'_>,
        rows: &[usize],
        people_of: &[usize],
    ) -> Result<(), Error> {
        let stage = TrainingSet::new(products, self.recipe.view(), rows, |image| people_of[image])?;
        let decomposed = stage.decompose(self.recipe.fitting.method.start())?;
        let fitted = stage.fit(&decomposed, &self.recipe.fitting)?;
        self.converged = fitted.converged;
        self.encoder = decomposed.standalone(fitted)?;
        Ok(())
    }

    /// Sets the thresholds, and each image's share of them. `codes` starts with a row for each image.
    fn calibrate(
        &mut self,
        images: &mut [Template],
        codes: &Codes,
        fold_results: FoldResults,
        people: &[Name],
    ) -> Result<Vec<Advice>, Error> {
        let seen = codes.select(
            (0..images.len()).filter(|&image| images[image].is_seen),
            None,
        );
        let new_length = median(fold_results.lengths.iter().copied()).unwrap_or(UNMEASURED_LENGTH);
        self.usual = CodeStatistics::of(&seen, new_length);
        let clouds = self.clouds()?;
        self.usual.nearness =
            median(seen.rows().map(|code| self.nearness(code, &clouds))).unwrap_or(0.0);
        for (image, code) in images.iter_mut().zip(codes.rows()) {
            image.own_share = self.own_share(code, &clouds, image.is_seen);
        }
        // The projection makes room for an odd training image, which shows only when it is left out.
        for (visit, length) in fold_results.visits.iter().zip(&fold_results.lengths) {
            let share = &mut images[visit.image].own_share;
            *share = share.min(self.share_by_length(length / new_length));
        }

        let scores = ImpostorScores::new(fold_results.visits, |image| images[image].own_share);
        self.calibration = Calibration::of(
            &scores,
            self.rates,
            fold_results.people,
            fold_results.templates,
        );
        let shares = self
            .calibration
            .as_ref()
            .map(|found| scores.shares(&found.identify, OUTLYING))
            .unwrap_or_default();
        for &image in &scores.mislabelled {
            images[image].own_share = images[image].own_share.min(MISLABELLED_SHARE);
        }
        for image in images.iter_mut() {
            image.share = image.own_share * shares.get(&image.person).unwrap_or(&1.0);
        }
        Ok(self
            .calibration
            .as_ref()
            .map(|found| advice(&scores, found, images, people))
            .unwrap_or_default())
    }
}

fn refuse_faceless(
    dataset: &Dataset,
    images: impl IntoIterator<Item = usize>,
) -> Result<(), Error> {
    let names: Vec<String> = images
        .into_iter()
        .map(|image| dataset.samples()[image].origin())
        .collect();
    if names.is_empty() {
        Ok(())
    } else {
        Err(Error::NoFace(names))
    }
}

fn face_check_of(samples: &[Sample]) -> (FaceCheck, Vec<usize>) {
    FaceCheck::fit(
        &samples
            .iter()
            .map(|sample| sample.layout.as_slice())
            .collect::<Vec<_>>(),
    )
}

/// Refuses what cannot be fitted, or is past a limit, having read only the first image.
fn check_workload(
    dataset: &Dataset,
    recipe: &Recipe,
    reader: &Reader,
    training: &[usize],
    gallery: &[usize],
) -> Result<Workload, Error> {
    let workload = Workload::of(dataset, training, gallery, 0);
    recipe.fitting.check_counts(
        training.len() * (1 + usize::from(recipe.preparation.mirror)),
        workload.people,
    )?;
    let mut footprint = Footprint::of_tables(
        dataset,
        &[
            recipe.preparation,
            FaceCheck::preparation(recipe, dataset.kind),
        ],
        reader,
    )?;
    footprint.allow_for(
        &[*recipe],
        &Workload {
            stored: true,
            ..workload
        },
    )?;
    if !recipe.fitting.method.is_classifier() {
        footprint.allow_for(
            &[*recipe],
            &Workload {
                splits_at_once: rayon::current_num_threads(),
                ..workload
            },
        )?;
        // Each condition is stored, which takes three copies, and is made from some images.
        footprint.allow_for_float_samples(
            3 * conditions::SPOILINGS.len() + conditions::IMAGES.min(training.len()),
        );
    }
    footprint.allow_for_results((dataset.samples().len() * FaceCheck::LAYOUT_BYTES) as u64);
    footprint.check()?;
    Ok(workload)
}

fn refuse_shared_pictures(dataset: &Dataset, signatures: &[Signature]) -> Result<(), Error> {
    let samples = dataset.samples();
    let mut clashes = Vec::new();
    for (copy, original) in samples.iter().zip(facedata::originals(signatures)) {
        let original = &samples[original as usize];
        if copy.person != original.person {
            clashes.push(format!("{} is {}", copy.origin(), original.origin()));
        }
    }
    if clashes.is_empty() {
        Ok(())
    } else {
        Err(Error::SamePicture(clashes))
    }
}

fn advice(
    scores: &ImpostorScores,
    calibration: &Calibration,
    images: &[Template],
    people: &[Name],
) -> Vec<Advice> {
    let matching = scores
        .suspected
        .iter()
        .map(|&(one, other)| Advice::MayBeOnePerson {
            subject: people[other].to_string(),
            other: people[one].to_string(),
        });
    let bound = calibration.identify.threshold(UNLIKE_RATE);
    let unlike = scores
        .visits
        .iter()
        .filter(|visit| visit.own_distance.is_some_and(|distance| distance > bound));
    let unlike: Vec<Advice> = unlike
        .map(|visit| Advice::UnlikeItsPerson {
            image: images[visit.image].source.clone(),
            subject: people[visit.person].to_string(),
        })
        .collect();
    let compared = scores
        .visits
        .iter()
        .filter(|visit| visit.own_distance.is_some())
        .count();
    if unlike.len()
        > MOST_UNLIKE
            .1
            .max((MOST_UNLIKE.0 * compared as f32) as usize)
    {
        return vec![Advice::PoorlyToldApart {
            unlike: unlike.len(),
            compared,
        }];
    }
    matching.chain(unlike).collect()
}
