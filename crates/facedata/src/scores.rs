//! What other programs made of some probes: Bob's scores, or a long table of scores or predictions.

use std::path::Path;

use crate::headers::{PATH, SUBJECT};
use crate::sheet::{Row, Sheet};
use crate::{Error, Name};

const CANDIDATE: &[&str] = &["candidate", "biorefsubjectid", "gallerysubject"];
const PREDICTED: &[&str] = &["predicted", "prediction"];
const SCORE: &[&str] = &["score", "similarity"];
const DISTANCE: &[&str] = &["distance"];

/// One row of a table of scores or predictions.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// Its line in the file.
    pub line: usize,
    /// The method's name, if the table has a column for it.
    pub method: Option<String>,
    /// The repeat as the table counts it, or 1.
    pub repeat: usize,
    /// The probe's path.
    pub image: String,
    /// Who the probe shows.
    pub subject: Name,
    /// What the method said.
    pub verdict: Verdict,
}

/// What a method said of a probe.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Who it is.
    Predicted(Name),
    /// How far it is from somebody in the gallery.
    Distance {
        /// That person.
        candidate: Name,
        /// Which of their images or templates, if the table says.
        gallery_image: Option<String>,
        /// A score is negated. A missing one is infinite.
        distance: f64,
    },
}

/// Where a table keeps what.
struct Columns {
    method: Option<usize>,
    repeat: Option<usize>,
    image: Option<usize>,
    subject: Option<usize>,
    predicted: Option<usize>,
    candidate: Option<usize>,
    gallery_image: Option<usize>,
    score: Option<usize>,
    distance: Option<usize>,
}

/// Reads a table with the columns `image` and `subject`, and either `predicted` or `candidate` with
/// `score` or `distance`. Bob's names for those will do.
pub fn read_scores(path: &Path) -> Result<Vec<Score>, Error> {
    let image = [&["probekey", "probe"], PATH, &["probetemplateid"]].concat();
    let subject = [&["probesubjectid"], SUBJECT].concat();
    let has_scores = |row: &Row| row.has(CANDIDATE) && (row.has(SCORE) || row.has(DISTANCE));
    let is_header =
        |row: &Row| row.has(&image) && row.has(&subject) && (has_scores(row) || row.has(PREDICTED));
    let sheet = Sheet::open(path)?;
    let table = sheet.table(is_header)?.unwrap_or_default();
    let Some((header, rows)) = table.split_first().filter(|(_, rows)| !rows.is_empty()) else {
        let problem = "it needs rows under a header with the columns image and subject, and then predicted, or candidate with score or distance";
        return Err(Error::content(path, problem));
    };
    let column = |names| sheet.column(header, names);
    let columns = Columns {
        method: column(&["method"])?,
        repeat: column(&["repeat"])?,
        image: column(&image)?,
        subject: column(&subject)?,
        predicted: column(PREDICTED)?.filter(|_| !has_scores(header)),
        candidate: column(CANDIDATE)?,
        gallery_image: column(&["galleryimage", "bioreftemplateid"])?,
        score: column(SCORE)?,
        distance: column(DISTANCE)?,
    };
    if columns.predicted.is_none() && columns.score.is_some() && columns.distance.is_some() {
        return Err(sheet.error(
            header,
            "it has both scores and distances; remove one column",
        ));
    }
    let rows = rows.iter().filter(|row| row.cells != header.cells);
    rows.map(|row| {
        sheet.check_length(row, header)?;
        columns.read(&sheet, row)
    })
    .collect()
}

impl Columns {
    fn read(&self, sheet: &Sheet, row: &Row) -> Result<Score, Error> {
        let needed = |column, what| sheet.needed(row, column, what);
        let verdict = match self.predicted {
            Some(_) => Verdict::Predicted(Name::new(needed(self.predicted, "prediction")?)),
            None => Verdict::Distance {
                candidate: Name::new(needed(self.candidate, "candidate")?),
                gallery_image: row.cell(self.gallery_image).map(String::from),
                distance: self.distance(sheet, row)?,
            },
        };
        Ok(Score {
            line: row.line,
            method: self
                .method
                .map(|_| needed(self.method, "method").map(String::from))
                .transpose()?,
            repeat: sheet.ordinal(row, self.repeat, "repeat")?,
            image: needed(self.image, "image")?.into(),
            subject: Name::new(needed(self.subject, "subject")?),
            verdict,
        })
    }

    fn distance(&self, sheet: &Sheet, row: &Row) -> Result<f64, Error> {
        let cell = sheet.needed(
            row,
            self.score.or(self.distance),
            "score (nan stands for a failure)",
        )?;
        let number: f64 = crate::sheet::with_decimal_point(cell)
            .parse()
            .map_err(|_| sheet.error(row, format!("`{cell}` should be a number")))?;
        Ok(match self.score {
            _ if number.is_nan() => f64::INFINITY,
            Some(_) => 0.0 - number,
            None => number + 0.0,
        })
    }
}
