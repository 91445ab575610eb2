//! A trained recogniser: a recipe, what it learnt, and a gallery.

mod calibration;
mod enrolment;
mod file;
mod format;
mod screen;

use classify::Gallery;
use facedata::{Dataset, Kind, Landmarks, Name, Picture};
use subspace::Rows;

use self::calibration::Calibration;
pub use self::calibration::{Rates, Thresholds};
use self::screen::Screen;
use crate::stages::{Codes, Encoder, Footprint, Products, Source, Table, Training, Workload};
use crate::{Error, Face, Method, Recipe};

/// A recogniser that can be stored, and whose gallery can change.
#[derive(Clone, Debug)]
pub struct Model {
    recipe: Recipe,
    kind: Kind,
    /// The size of a prepared sample.
    size: (u32, u32),
    encoder: Encoder,
    converged: Option<bool>,
    screen: Screen,
    people: Vec<Person>,
    /// Codes, or an SVM's training samples. Nothing once everybody is removed.
    templates: Option<Gallery>,
    /// Each template's index in `people`.
    labels: Vec<usize>,
    rates: Rates,
    calibration: Option<Calibration>,
    thresholds: Option<Thresholds>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Person {
    name: Name,
    /// Whether the projection was fitted on this person.
    trained: bool,
}

/// An image that a model has prepared.
#[derive(Clone, Debug)]
pub struct Probe {
    /// Nothing if there was no face to centre on.
    sample: Option<Picture>,
    is_blank: bool,
    is_face: bool,
}

impl Probe {
    /// Whether it looks like a face at all. If not, it is never accepted.
    pub fn is_face(&self) -> bool {
        self.is_face
    }
}

/// A person in the gallery, as seen from a probe.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// The person's name.
    pub subject: String,
    /// The distance to their nearest template. For an SVM, the pairs that they lost.
    pub distance: f32,
    /// Whether the probe is taken to be this person.
    pub accepted: bool,
}

impl Model {
    /// Trains on all of `dataset`, or on its roles `train` and `gallery` if it has roles, and
    /// calibrates the thresholds for `rates` by leaving people out.
    pub fn train(dataset: &Dataset, recipe: &Recipe, rates: Rates) -> Result<Self, Error> {
        if dataset.kind == Kind::Features {
            return Err(Error::NotImages);
        }
        rates.check()?;
        let recipe = &Recipe::from_settings(&recipe.settings(), dataset.kind)?;
        let (dataset, training, gallery) = dataset.without_probes()?;
        let dataset = dataset.in_grey_levels()?;
        let training = if recipe.fitting.method == Method::Svm { &gallery } else { &training };
        let person_of = |sample: usize| dataset.samples()[sample].person;
        let preparations = [recipe.preparation, Screen::preparation(recipe, dataset.kind)];
        let workload = Workload {
            stored: true,
            splits_at_once: 1,
            ..Workload::of(&dataset, training, &gallery, 0)
        };
        recipe.fitting.check_counts(
            training.len() * (1 + usize::from(recipe.preparation.mirror)),
            workload.people,
        )?;
        let mut footprint = Footprint::of_tables(&dataset, &preparations)?;
        footprint.allow_for(&[*recipe], &workload)?;
        footprint.allow_for(
            &[*recipe],
            &Workload { stored: false, splits_at_once: rayon::current_num_threads(), ..workload },
        )?;
        footprint.check()?;
        let (tables, _) = Table::prepare(&dataset, &preparations, &|| ())?;
        let table = &tables[0];

        let rows = table.rows_of(training);
        let products = Products::new(
            table,
            &rows,
            calibration::fewest_rows(&dataset, training, table),
            &[*recipe],
        )?;
        let stage = Training::new(&products, recipe.face, &rows, person_of)?;
        let decomposed = stage.decompose(recipe.fitting.method.start())?;
        let fitted = stage.fit(&decomposed, &recipe.fitting)?;
        let (width, height) = table.size(Face::Full);
        let mut model = Self {
            recipe: *recipe,
            kind: dataset.kind,
            size: (width as u32, height as u32),
            converged: fitted.converged,
            encoder: decomposed.standalone(fitted)?,
            screen: Screen::fit(&tables[1]),
            people: Vec::new(),
            templates: None,
            labels: Vec::new(),
            rates,
            calibration: Calibration::measure(&products, &dataset, training, recipe, rates)?,
            thresholds: None,
        };

        let (mut enrolled, mut trained) =
            (vec![false; dataset.people().len()], vec![false; dataset.people().len()]);
        gallery.iter().for_each(|&sample| enrolled[person_of(sample)] = true);
        training.iter().for_each(|&sample| trained[person_of(sample)] = true);
        let kept: Vec<usize> = (0..enrolled.len()).filter(|&person| enrolled[person]).collect();
        model.people = kept
            .iter()
            .map(|&at| Person { name: dataset.people()[at].clone(), trained: trained[at] })
            .collect();
        let rows = table.rows_of(&gallery);
        let labels = rows
            .iter()
            .map(|&row| kept.partition_point(|&other| other < person_of(table.sample_of(row))));
        let samples = table.view(recipe.face, &rows)?;
        let codes = if model.is_svm() {
            Codes::of(&samples)
        } else {
            model.encoder.encode(&samples, None)?
        };
        model.set_gallery(codes, labels.collect())?;
        Ok(model)
    }

    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The kind of image that the model takes.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Each person in the gallery, with their number of templates.
    pub fn people(&self) -> Vec<(&str, usize)> {
        let mut people: Vec<_> =
            self.people.iter().map(|person| (person.name.as_str(), 0)).collect();
        self.labels.iter().for_each(|&label| people[label].1 += 1);
        people
    }

    /// The false-accept rates that the thresholds are for.
    pub fn rates(&self) -> Rates {
        self.rates
    }

    /// The thresholds for today's gallery. Without them nobody is accepted.
    pub fn thresholds(&self) -> Option<Thresholds> {
        self.thresholds
    }

    /// What a user should know before relying on this model.
    pub fn remarks(&self) -> Vec<String> {
        let uncalibrated = match self.calibration {
            Some(_) => None,
            None if self.is_svm() => Some(
                "An SVM's votes have no threshold, so it ranks people but accepts nobody.".into(),
            ),
            None => {
                Some(format!("The model ranks people but accepts nobody: {}.", self.rates.needs()))
            }
        };
        let unconverged = (self.converged == Some(false))
            .then(|| "ICA stopped at its limit on iterations without converging.".into());
        uncalibrated.into_iter().chain(unconverged).collect()
    }

    /// Reads an image file and prepares it.
    pub fn open(&self, path: &std::path::Path, landmarks: &Landmarks) -> Result<Probe, Error> {
        self.prepare(self.kind.open(path)?, landmarks).map_err(|error| error.about(path.display()))
    }

    /// Prepares an image exactly as the training images were.
    pub fn prepare(&self, picture: Picture, landmarks: &Landmarks) -> Result<Probe, Error> {
        let preparations = [self.recipe.preparation, Screen::preparation(&self.recipe, self.kind)];
        let is_blank = picture.is_uniform();
        let prepared = Source::new(picture, self.kind, *landmarks)
            .and_then(|source| source.prepare_each(&preparations));
        let mut pictures = match prepared {
            Err(
                Error::Symmetry(symmetry::Error::Blank)
                | Error::Prepare(prepare::Error::NoData | prepare::Error::NoNose),
            ) => {
                return Ok(Probe { sample: None, is_blank: true, is_face: false });
            }
            prepared => prepared?,
        };
        let is_face =
            pictures.pop().is_some_and(|features| self.screen.passes(&features)) && !is_blank;
        let probe = Probe { sample: pictures.pop(), is_blank, is_face };
        self.check_size(&probe).map(|()| probe)
    }

    /// For each probe, the `top` nearest people, nearest first. Only the first can be accepted.
    /// A probe with no face to centre on gets none.
    pub fn identify(&self, probes: &[Probe], top: usize) -> Result<Vec<Vec<Match>>, Error> {
        let templates = self.templates.as_ref().ok_or(Error::EmptyGallery)?;
        let codes = self.encode(probes, false)?;
        let ranked: Vec<Vec<(usize, f32)>> = if self.is_svm() {
            let rank = |lost: &[f32]| {
                let mut people: Vec<(usize, f32)> = lost.iter().copied().enumerate().collect();
                people.sort_by(|a, b| a.1.total_cmp(&b.1));
                people.into_iter().take(top).collect()
            };
            codes.values.chunks_exact(self.people.len()).map(rank).collect()
        } else if codes.values.is_empty() {
            Vec::new()
        } else {
            let nearest = templates.nearest_labels(&codes.matrix(), &self.labels, top)?;
            nearest
                .iter()
                .map(|found| found.iter().map(|n| (self.labels[n.index], n.distance)).collect())
                .collect()
        };
        let mut ranked = ranked.into_iter();
        let matches = |probe: &Probe| {
            let people = probe.sample.as_ref().and_then(|_| ranked.next()).unwrap_or_default();
            let threshold = |rank: usize| {
                self.thresholds.filter(|_| rank == 0).map(|thresholds| thresholds.identify)
            };
            people
                .into_iter()
                .enumerate()
                .map(|(rank, found)| self.judge(probe, found, threshold(rank)))
                .collect()
        };
        Ok(probes.iter().map(matches).collect())
    }

    /// Whether a probe shows `subject`. With no face to centre on, its distance is infinite.
    pub fn verify(&self, subject: &str, probe: &Probe) -> Result<Match, Error> {
        self.refuse_svm("has no threshold to verify with")?;
        let person = self.find(subject)?;
        let own: Vec<usize> =
            (0..self.labels.len()).filter(|&row| self.labels[row] == person).collect();
        let distance = match self.templates.as_ref().filter(|_| probe.sample.is_some()) {
            Some(templates) => templates.least_distances(
                &self.encode(std::slice::from_ref(probe), false)?.matrix(),
                |_| &own,
            )?[0],
            None => f32::INFINITY,
        };
        Ok(self.judge(
            probe,
            (person, distance),
            self.thresholds.map(|thresholds| thresholds.verify),
        ))
    }

    fn templates_where(&self, keep: impl Fn(usize) -> bool) -> Codes {
        let rows = (0..self.labels.len()).filter(|&row| keep(row));
        self.templates
            .as_ref()
            .map_or_else(Codes::default, |templates| Codes::from_gallery(templates, rows))
    }

    /// The codes of those probes that have a sample.
    fn encode(&self, probes: &[Probe], mirror: bool) -> Result<Codes, Error> {
        probes.iter().try_for_each(|probe| self.check_size(probe))?;
        let table =
            Table::of(probes.iter().filter_map(|probe| probe.sample.clone()).collect(), mirror);
        let rows: Vec<usize> = (0..table.pictures().len()).collect();
        if rows.is_empty() {
            return Ok(Codes::default());
        }
        let samples = &table.view(self.recipe.face, &rows)?;
        if self.is_svm()
            && self.templates.as_ref().is_none_or(|templates| templates.width() != samples.width())
        {
            return Err(Error::Stages("the SVM's samples do not have its recipe's size"));
        }
        let products = self
            .is_svm()
            .then(|| subspace::products(&self.templates_where(|_| true).matrix(), samples));
        self.encoder.encode(
            samples,
            products.as_ref().map(|p| p.transpose()).as_ref().map(|p| p as &dyn Rows),
        )
    }

    fn check_size(&self, probe: &Probe) -> Result<(), Error> {
        match probe.sample.as_ref().map(Picture::dimensions).filter(|&found| found != self.size) {
            Some(found) => Err(Error::Size {
                found,
                other: "each image that the model was trained on".into(),
                expected: self.size,
            }),
            None => Ok(()),
        }
    }

    fn judge(
        &self,
        probe: &Probe,
        (person, distance): (usize, f32),
        threshold: Option<f32>,
    ) -> Match {
        let accepted = probe.is_face && threshold.is_some_and(|threshold| distance < threshold);
        Match { subject: self.people[person].name.to_string(), distance, accepted }
    }

    fn find(&self, subject: &str) -> Result<usize, Error> {
        let name = Name::new(subject);
        let found = self.people.iter().position(|person| person.name == name);
        found.ok_or_else(|| Error::UnknownSubject(subject.into()))
    }

    fn is_svm(&self) -> bool {
        self.recipe.fitting.method == Method::Svm
    }

    fn refuse_svm(&self, reason: &'static str) -> Result<(), Error> {
        if self.is_svm() { Err(Error::SvmCannot(reason)) } else { Ok(()) }
    }
}
