//! Opening data, whichever form they have.

use std::path::{Path, PathBuf};

use crate::decode::first_bytes;
use crate::folder::Listing;
use crate::matrix::{self, Container};
use crate::{Database, Dataset, Error, Kind, Options, eye_files, folder, list, pattern};

/// Opens a known database's folder, a folder with a sub-folder for each person, a list or a matrix.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Dataset, Error> {
    let path = path.as_ref();
    options.complete(Part::open(path, options)?)
}

impl Database {
    /// Reads a whole copy. A partial copy of an open database is an error.
    pub fn open(self, folder: &Path, options: &Options) -> Result<Dataset, Error> {
        refuse_pattern(folder, options)?;
        let listing = Listing::of(folder)?;
        let dataset = self.read(&listing)?;
        match self.shortfall(&dataset) {
            Some(problem) => Err(Error::content(
                folder,
                format!("{problem}; complete the copy, or remove it and fetch it again"),
            )),
            None => options.complete(Part::of_images(dataset, Some(&listing))),
        }
    }
}

fn refuse_pattern(path: &Path, options: &Options) -> Result<(), Error> {
    match options.pattern {
        Some(_) => Err(Error::content(
            path,
            "it names its people itself, so leave the option `pattern` out",
        )),
        None => Ok(()),
    }
}

/// Whether `path` is the file of a matrix, which holds its samples itself.
pub fn is_matrix(path: &Path) -> bool {
    first_bytes(path).is_ok_and(|start| Container::of(&start).is_some())
}

/// What one path holds: the gallery, the probes, or all the data.
struct Part {
    dataset: Dataset,
    is_matrix: bool,
    /// The file that named a matrix's people.
    labels_file: Option<PathBuf>,
    /// A folder's own `eyes.csv`, and its name among the files that were passed over.
    own_eyes: Option<folder::Entry>,
}

impl Part {
    fn of_images(dataset: Dataset, listing: Option<&Listing>) -> Self {
        let own_eyes = listing.and_then(|listing| listing.find("eyes.csv"));
        let own_eyes = own_eyes.filter(|entry| !entry.name.contains('/')).cloned();
        Self {
            dataset,
            is_matrix: false,
            labels_file: None,
            own_eyes,
        }
    }

    fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        let whole = std::path::absolute(path).map_err(Error::io(path))?;
        if path.metadata().map_err(Error::io(path))?.is_dir() {
            let listing = Listing::of(path)?;
            let name = whole
                .file_name()
                .map_or("data".into(), |name| name.to_string_lossy());
            let dataset = match (&options.pattern, Database::recognise(&listing)) {
                (Some(pattern), _) => pattern::read(&listing, &name, pattern)?,
                (None, Some(database)) => database.read_any(&listing, &name)?,
                (None, None) => folder::read(&listing, &name)?,
            };
            return Ok(Self::of_images(dataset, Some(&listing)));
        }
        refuse_pattern(path, options)?;
        let name = whole.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(container) = Container::of(&first_bytes(path)?) {
            let matrix::Labelled {
                dataset,
                labels_file,
            } = matrix::read(path, container, &name, options)?;
            return Ok(Self {
                dataset,
                is_matrix: true,
                labels_file,
                own_eyes: None,
            });
        }
        if crate::decode::starts_as_image(path)? {
            let problem = "it is one image; give a folder of people, a list or a matrix";
            return Err(Error::content(path, problem));
        }
        Ok(Self::of_images(list::read(path, &name)?, None))
    }

    fn error(&self, problem: &str) -> Error {
        Error::content(Path::new(&self.dataset.name), problem)
    }

    /// The data, with the options that apply to the gallery and the probes apart.
    fn finish(mut self, options: &Options) -> Result<Dataset, Error> {
        if let Some(format) = options.range {
            if self.is_matrix {
                return Err(self.error("range data must be image files, not a matrix"));
            }
            self.dataset.kind = Kind::Range(format);
        }
        if let Some(entry) = &self.own_eyes {
            if options.eyes.is_none() {
                eye_files::apply_eye_file(&mut self.dataset, &entry.path)?;
            }
            self.dataset.passed_over.retain(|name| *name != entry.name);
        }
        Ok(self.dataset)
    }
}

impl Options {
    /// Applies these options to data that were generated, and so opened without them.
    pub fn apply(&self, dataset: Dataset) -> Result<Dataset, Error> {
        refuse_pattern(Path::new(&dataset.name), self)?;
        if self.range.is_some() && dataset.samples.iter().any(|sample| sample.path().is_none()) {
            return Err(Error::content(
                Path::new(&dataset.name),
                "only image files can be read as range images",
            ));
        }
        self.complete(Part::of_images(dataset, None))
    }

    fn complete(&self, first: Part) -> Result<Dataset, Error> {
        let for_probes = Self {
            labels: None,
            ..self.clone()
        };
        let probes = self
            .probe
            .as_ref()
            .map(|path| Part::open(path, &for_probes))
            .transpose()?;
        self.check_use(&first, probes.as_ref())?;
        let mut dataset = first.finish(self)?;
        if let Some(probes) = probes {
            dataset = dataset.with_probes(probes.finish(self)?)?;
        }
        // Gallery and probes are matched together, so that no row serves one image of each.
        if let Some(eyes) = &self.eyes {
            eye_files::apply_eye_file(&mut dataset, eyes)?;
            dataset.eye_file = Some(eyes.clone());
        }
        Ok(dataset)
    }

    fn check_use(&self, first: &Part, probes: Option<&Part>) -> Result<(), Error> {
        if self.labels.is_some() && !first.is_matrix {
            return Err(
                first.error("only a matrix takes a file of labels, and this is none; leave it out")
            );
        }
        if self.shape.is_some()
            && !first.is_matrix
            && !probes.is_some_and(|probes| probes.is_matrix)
        {
            return Err(first.error(
                "only a matrix takes a shape, and this is none; images are resized by `size`",
            ));
        }
        let labels_file = |part: &Part| part.labels_file.as_ref()?.canonicalize().ok();
        match probes.filter(|probes| {
            labels_file(probes).is_some() && labels_file(probes) == labels_file(first)
        }) {
            Some(probes) => {
                let name = &probes.dataset.name;
                Err(probes.error(&format!(
                    "it would get the gallery's labels; put its own in {name}.labels.txt beside it"
                )))
            }
            None => Ok(()),
        }
    }
}
