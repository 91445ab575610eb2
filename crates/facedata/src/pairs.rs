//! Pairs of images to be judged as one person or two: LFW's `pairs.txt`, or a user's own table.

use std::collections::HashMap;
use std::path::Path;

use crate::decode::without_image_extension;
use crate::endings::Index;
use crate::sheet::{Row, Sheet, number};
use crate::{Dataset, Error};

const FIRST: &[&str] = &["image1", "path1", "file1", "img1", "imagea", "first"];
const SECOND: &[&str] = &["image2", "path2", "file2", "img2", "imageb", "second"];
const SAME: &[&str] = &["same", "issame", "match", "label"];
/// Pairs that come without folds are dealt into so many.
const FOLDS: usize = 10;

/// Two samples of a data set. Their people tell whether they are one person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Pair {
    /// Their indices.
    pub samples: [usize; 2],
    /// Counted from 0.
    pub fold: usize,
}

/// What one row says.
struct Listed<'a> {
    images: [String; 2],
    is_same: Option<bool>,
    fold: Option<&'a str>,
}

impl Dataset {
    /// Reads a file of pairs of these samples. There are at least two folds, and pairs of both kinds.
    pub fn pairs(&self, path: &Path) -> Result<Vec<Pair>, Error> {
        let sheet = Sheet::open(path)?;
        let problem = "it should be LFW's pairs.txt, or a table with the columns image1 and image2";
        let rows =
            sheet.table(|row| is_header(row) || of_lfw(row).is_some() || names_two_images(row))?;
        let rows = rows.ok_or_else(|| Error::content(path, problem))?;
        let columns = Columns::of(&sheet, &rows[0])?;
        let index = Index::of(&self.samples);
        let folder = path.parent().unwrap_or(Path::new(""));

        let mut pairs = Vec::new();
        let mut folds = HashMap::new();
        for row in rows
            .iter()
            .filter(|row| !is_header(row) && !row.cells[0].starts_with('#'))
        {
            let listed = columns
                .read(row)
                .map_err(|problem| sheet.error(row, problem))?;
            let [first, second] = listed.images.each_ref().map(|name| {
                index
                    .find(name, folder)
                    .map_err(|problem| sheet.error(row, problem))
            });
            let next = folds.len();
            let pair = Pair {
                samples: [first?, second?],
                fold: *folds.entry(listed.fold).or_insert(next),
            };
            if listed
                .is_same
                .is_some_and(|is_same| is_same != self.is_one_person(&pair))
            {
                let [one, other] = pair
                    .samples
                    .map(|sample| &self.people[self.samples[sample].person]);
                return Err(sheet.error(row, format!("the data say that these images show `{one}` and `{other}`, which this line contradicts")));
            }
            pairs.push(pair);
        }
        if let Some(fold_length) = lfw_fold_length(&sheet, &rows[0], pairs.len())? {
            for (place, pair) in pairs.iter_mut().enumerate() {
                pair.fold = place / fold_length;
            }
        }
        self.complete_folds(&mut pairs)
            .map_err(|problem| Error::content(path, problem))?;
        Ok(pairs)
    }

    /// Whether both samples of a pair show one person.
    pub fn is_one_person(&self, pair: &Pair) -> bool {
        let [one, other] = pair
            .samples
            .map(|sample| self.samples.get(sample).map(|sample| sample.person));
        one == other
    }

    /// Deals pairs that are all in one fold into several, each kind in turn.
    fn complete_folds(&self, pairs: &mut [Pair]) -> Result<(), String> {
        let same = pairs.iter().filter(|pair| self.is_one_person(pair)).count();
        let different = pairs.len() - same;
        let folds = same.min(different).min(FOLDS);
        if folds < 2 {
            return Err(format!(
                "it has {same} pairs of one person and {different} of two; a threshold needs at least two of each"
            ));
        }
        if pairs.iter().all(|pair| pair.fold == 0) {
            let mut turns = [0, 0];
            for pair in pairs {
                let turn = &mut turns[usize::from(self.is_one_person(pair))];
                pair.fold = *turn % folds;
                *turn += 1;
            }
        }
        Ok(())
    }
}

fn is_header(row: &Row) -> bool {
    row.has(FIRST) && row.has(SECOND)
}

fn names_two_images(row: &Row) -> bool {
    row.cells
        .get(..2)
        .is_some_and(|cells| cells.iter().all(|cell| without_image_extension(cell).1))
}

/// `name 1 4` is two images of one person, and `name 1 other 2` one image each of two.
fn of_lfw(row: &Row) -> Option<Listed<'static>> {
    let image = |name: &String, number: &String| {
        Some(format!("{name}/{name}_{:04}", number.parse::<u32>().ok()?))
    };
    let (images, is_same) = match &row.cells[..] {
        [name, first, second] => ([image(name, first)?, image(name, second)?], true),
        [name, first, other, second] => ([image(name, first)?, image(other, second)?], false),
        _ => return None,
    };
    Some(Listed {
        images,
        is_same: Some(is_same),
        fold: None,
    })
}

/// The pairs in each fold, if a line before the `first` pair gives the number of folds and that of
/// each kind of pair in one.
fn lfw_fold_length(sheet: &Sheet, first: &Row, pairs: usize) -> Result<Option<usize>, Error> {
    let counts = |row: &Row| match &row.cells[..] {
        [folds, each] => folds.parse::<usize>().ok().zip(each.parse::<usize>().ok()),
        _ => None,
    };
    let rows = sheet
        .table(|row| row.line < first.line && counts(row).is_some())?
        .unwrap_or_default();
    let Some((folds, each)) = rows.first().and_then(counts) else {
        return Ok(None);
    };
    if pairs == 0 || folds.saturating_mul(each).saturating_mul(2) != pairs {
        return Err(sheet.error(&rows[0], format!("it promises {folds} folds of {each} pairs of each kind, but {pairs} pairs follow; replace the file")));
    }
    Ok(Some(2 * each))
}

/// Where a file keeps what.
enum Columns {
    Lfw,
    Table {
        images: [Option<usize>; 2],
        same: Option<usize>,
        fold: Option<usize>,
    },
}

impl Columns {
    fn of(sheet: &Sheet, first: &Row) -> Result<Self, Error> {
        let column = |names| sheet.column(first, names);
        Ok(if is_header(first) {
            Self::Table {
                images: [column(FIRST)?, column(SECOND)?],
                same: column(SAME)?,
                fold: column(&["fold"])?,
            }
        } else if names_two_images(first) {
            Self::Table {
                images: [Some(0), Some(1)],
                same: Some(2),
                fold: None,
            }
        } else {
            Self::Lfw
        })
    }

    fn read<'a>(&self, row: &'a Row) -> Result<Listed<'a>, String> {
        let Self::Table { images, same, fold } = *self else {
            return of_lfw(row)
                .ok_or("it should be a name and two numbers, or twice a name and a number".into());
        };
        let [Some(first), Some(second)] = images.map(|column| row.cell(column)) else {
            return Err("it should name two images".into());
        };
        if fold.is_some() && row.cell(fold).is_none() {
            return Err("it has no fold; give one to every pair, or remove the column".into());
        }
        Ok(Listed {
            images: [first.into(), second.into()],
            is_same: row.cell(same).map(truth).transpose()?,
            fold: row.cell(fold),
        })
    }
}

fn truth(cell: &str) -> Result<bool, String> {
    match (cell.to_lowercase().as_str(), number(cell)) {
        ("true" | "yes" | "same", _) | (_, Some(1.0)) => Ok(true),
        ("false" | "no" | "different", _) | (_, Some(0.0 | -1.0)) => Ok(false),
        _ => Err(format!("`{cell}` should be 1 for one person, or 0 for two")),
    }
}
