//! Prepared samples, and views of them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use facedata::{Dataset, Picture, Signature};
use kernels::{IntegerRows, Rows};
use rayon::prelude::*;
use symmetry::{Face, Part};

use super::align::mirrored;
use super::reader::Reading;
use super::{Footprint, Reader};
use crate::{Center, Error, Preparation};

/// Prepared samples of one size, one per row. 8-bit pixels stay 8-bit.
#[derive(Clone, Debug)]
pub struct Table {
    pictures: Vec<Picture>,
    /// The rows that are not mirror images.
    originals: usize,
    size: (u32, u32),
    all_bytes: bool,
    faceless: BTreeSet<usize>,
    grains: Vec<f32>,
}

impl Table {
    /// Decodes each sample once, and makes a table for each preparation. Also gives each decoded
    /// image's signature. `tick` is called after each image.
    pub fn prepare(
        dataset: &Dataset,
        preparations: &[Preparation],
        reader: &Reader,
        tick: &(dyn Fn() + Sync),
    ) -> Result<(Vec<Self>, Vec<Signature>), Error> {
        Footprint::of_tables(dataset, preparations, reader)?.check()?;
        let mut columns = vec![Vec::new(); preparations.len()];
        let mut signatures = Vec::new();
        let mut faceless = BTreeSet::new();
        let mut grains = Vec::new();
        for (index, reading) in read_all(dataset, preparations, reader, tick)?
            .into_iter()
            .enumerate()
        {
            for (column, picture) in columns.iter_mut().zip(reading.pictures) {
                column.push(picture);
            }
            signatures.push(reading.signature);
            grains.push(reading.grain);
            faceless.extend((!reading.has_face).then_some(index));
        }
        let mut tables = Vec::new();
        for (pictures, preparation) in columns.into_iter().zip(preparations) {
            let mut table = Self::of(pictures, preparation.mirror);
            if preparation.center == Center::Face {
                table.faceless.clone_from(&faceless);
                table.grains.clone_from(&grains);
            }
            tables.push(table);
        }
        Ok((tables, signatures))
    }

    /// The table of one preparation.
    pub fn prepare_one(
        dataset: &Dataset,
        preparation: Preparation,
        reader: &Reader,
        tick: &(dyn Fn() + Sync),
    ) -> Result<Self, Error> {
        let (mut tables, _) = Self::prepare(dataset, &[preparation], reader, tick)?;
        Ok(tables.remove(0))
    }

    /// A table of pictures that have one size, followed by their mirror images if `mirror`.
    pub fn of(mut pictures: Vec<Picture>, mirror: bool) -> Self {
        let (originals, size) = (
            pictures.len(),
            pictures.first().map_or((0, 0), Picture::dimensions),
        );
        if mirror {
            pictures.extend(pictures.iter().map(mirrored).collect::<Vec<_>>());
        }
        let all_bytes = pictures
            .iter()
            .all(|picture| matches!(picture, Picture::Bytes(_)));
        Self {
            pictures,
            originals,
            size,
            all_bytes,
            faceless: BTreeSet::new(),
            grains: Vec::new(),
        }
    }

    /// The rows: the samples in order, then their mirror images if the preparation adds them.
    pub fn pictures(&self) -> &[Picture] {
        &self.pictures
    }

    /// The same rows, taken out of the table.
    pub fn into_pictures(self) -> Vec<Picture> {
        self.pictures
    }

    /// The samples in which the detector found no face. Their rows only hold their places.
    pub fn faceless(&self) -> &BTreeSet<usize> {
        &self.faceless
    }

    /// The grain of each sample's face, if the preparation finds faces and the reader measures it.
    pub fn grains(&self) -> &[f32] {
        &self.grains
    }

    /// The rows that stand for `samples` in training and in the gallery. A sample with no face has none.
    pub fn rows_of(&self, samples: &[usize]) -> Vec<usize> {
        let copies = (0..self.pictures.len()).step_by(self.originals.max(1));
        copies
            .flat_map(|first| {
                samples
                    .iter()
                    .filter(|sample| !self.faceless.contains(sample))
                    .map(move |sample| first + sample)
            })
            .collect()
    }

    /// The sample that a row shows.
    pub fn sample_of(&self, row: usize) -> usize {
        row % self.originals.max(1)
    }

    /// The width and height of a row in the view `face`.
    pub fn size(&self, face: Face) -> (usize, usize) {
        (face.width(self.size.0 as usize), self.size.1 as usize)
    }

    /// Some rows, in the view `face`.
    pub fn view<'a>(&'a self, face: Face, rows: &'a [usize]) -> Result<View<'a>, Error> {
        self.check(rows).map(|()| View {
            table: self,
            rows,
            lens: Lens::Face(face),
        })
    }

    pub(crate) fn part<'a>(&'a self, part: Part, rows: &'a [usize]) -> View<'a> {
        View {
            table: self,
            rows,
            lens: Lens::Part(part),
        }
    }

    pub(crate) fn check(&self, rows: &[usize]) -> Result<(), Error> {
        if rows.iter().all(|&row| row < self.pictures.len()) {
            Ok(())
        } else {
            Err(Error::Stages("a row is not in the table"))
        }
    }

    pub(crate) fn all_bytes(&self) -> bool {
        self.all_bytes
    }
}

/// Reads in parallel, and refuses pictures whose size is not the first's.
fn read_all(
    dataset: &Dataset,
    preparations: &[Preparation],
    reader: &Reader,
    tick: &(dyn Fn() + Sync),
) -> Result<Vec<Reading>, Error> {
    let name = |index: usize| dataset.samples()[index].origin();
    let first = reader.read(dataset, 0, preparations)?;
    let read = |index: usize| {
        let reading = reader.read(dataset, index, preparations)?;
        for (picture, example) in reading.pictures.iter().zip(&first.pictures) {
            if picture.dimensions() != example.dimensions() {
                return Err(Error::Size {
                    found: picture.dimensions(),
                    other: name(0),
                    expected: example.dimensions(),
                }
                .about(name(index)));
            }
        }
        tick();
        Ok(reading)
    };
    // After a failure only earlier samples go on, so that the error is always the first one.
    let failed = AtomicUsize::new(usize::MAX);
    let rest: Vec<_> = (1..dataset.samples().len())
        .into_par_iter()
        .with_max_len(if preparations.iter().any(Preparation::uses_networks) {
            1
        } else {
            32
        })
        .filter(|&index| index < failed.load(Ordering::Relaxed))
        .map(|index| read(index).inspect_err(|_| _ = failed.fetch_min(index, Ordering::Relaxed)))
        .collect();
    std::iter::once(Ok(first)).chain(rest).collect()
}

#[derive(Clone, Copy)]
enum Lens {
    Face(Face),
    Part(Part),
}

/// Rows of a table as a method sees them. Their values are computed as they are read.
#[derive(Clone, Copy)]
pub struct View<'a> {
    table: &'a Table,
    rows: &'a [usize],
    lens: Lens,
}

impl View<'_> {
    /// The values of one row.
    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut values = vec![
            0.0;
            if row < self.count() {
                self.width()
            } else {
                return Vec::new();
            }
        ];
        self.read(row, 0, &mut values);
        values
    }

    fn whole_numbers(&self) -> Option<Part> {
        match self.lens {
            Lens::Part(part) => Some(part),
            Lens::Face(Face::Full) => Some(Part::Whole),
            Lens::Face(_) => None,
        }
        .filter(|_| self.table.all_bytes)
    }
}

impl Rows for View<'_> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn width(&self) -> usize {
        let (width, height) = self.table.size(Face::Full);
        height
            * match self.lens {
                Lens::Face(face) => face.width(width),
                Lens::Part(part) => part.width(width),
            }
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        let width = self.table.size.0 as usize;
        match (&self.table.pictures[self.rows[row]], self.lens) {
            (Picture::Bytes(image), Lens::Face(face)) => face.read(image, width, start, out),
            (Picture::Floats(image), Lens::Face(face)) => face.read(image, width, start, out),
            (Picture::Bytes(image), Lens::Part(part)) => part.read(image, width, start, out),
            (Picture::Floats(image), Lens::Part(part)) => part.read(image, width, start, out),
        }
    }

    fn integers(&self) -> Option<&dyn IntegerRows> {
        self.whole_numbers().map(|_| self as &dyn IntegerRows)
    }
}

impl IntegerRows for View<'_> {
    fn read_integers(&self, row: usize, start: usize, out: &mut [i16]) {
        if let (Picture::Bytes(image), Some(part)) =
            (&self.table.pictures[self.rows[row]], self.whole_numbers())
        {
            part.read(image, self.table.size.0 as usize, start, out);
        }
    }

    fn bytes(&self, row: usize) -> Option<&[u8]> {
        match (&self.table.pictures[self.rows[row]], self.whole_numbers()) {
            (Picture::Bytes(image), Some(Part::Whole)) => Some(image.as_raw()),
            _ => None,
        }
    }
}
