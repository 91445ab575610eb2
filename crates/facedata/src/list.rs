//! Lists of images: tables with a header, and OpenCV's `path;label` lines.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::dataset::Source;
use crate::decode::without_image_extension;
use crate::eye_files::Columns;
use crate::headers::{PATH, ROLE, SUBJECT};
use crate::name::Spellings;
use crate::sheet::{Row, Sheet};
use crate::{Dataset, Error, Landmarks, Name, Role, Sample};

pub(crate) fn read(path: &Path, name: &str) -> Result<Dataset, Error> {
    let sheet = Sheet::open(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let locate = |cell: &str| folder.join(cell.replace('\\', "/"));
    let (header, rows) = header_and_rows(&sheet, locate)?;
    let column = |names| sheet.column(&header, names);
    let (paths, subjects, roles) = (column(PATH)?, column(SUBJECT)?, column(ROLE)?);
    let (conditions, landmarks) = (column(&["condition"])?, Columns::find(&sheet, &header)?);

    let mut named: Vec<(Name, Sample)> = Vec::new();
    let mut listed: HashMap<PathBuf, (usize, usize)> = HashMap::new();
    let mut spellings = Spellings::default();
    for row in rows
        .iter()
        .filter(|row| row.cells != header.cells && !is_comment(row))
    {
        sheet.check_length(row, &header)?;
        let needed = |column, what| sheet.needed(row, column, what);
        let (written, person) = (
            needed(paths, "path")?,
            Name::new(needed(subjects, "subject")?),
        );
        let file = locate(written);
        if !file.is_file() {
            return Err(sheet.error(
                row,
                format!(
                    "there is no file {}; paths are relative to the list",
                    file.display()
                ),
            ));
        }
        let (index, line) = *listed
            .entry(file.clone())
            .or_insert((named.len(), row.line));
        let condition = row.cell(conditions).map(|cell| spellings.first_of(cell));
        let points = landmarks.read(&sheet, row)?;
        if let Some((earlier_person, earlier)) = named.get(index) {
            let has_other_points = points != Landmarks::default() && points != earlier.landmarks;
            let has_other_condition = condition.is_some() && condition != earlier.condition;
            if *earlier_person != person {
                let problem =
                    format!("line {line} gives the same image to `{earlier_person}`; remove one");
                return Err(sheet.error(row, problem));
            } else if has_other_points || has_other_condition {
                let problem = format!(
                    "line {line} gives the same image other points or another condition; make them agree"
                );
                return Err(sheet.error(row, problem));
            }
        } else {
            let sample = Sample::new(written.replace('\\', "/"), Source::File(file));
            named.push((
                person,
                Sample {
                    condition,
                    landmarks: points,
                    ..sample
                },
            ));
        }
        if roles.is_some() {
            named[index]
                .1
                .roles
                .push(role(&sheet, row, needed(roles, "role")?)?);
        }
    }
    Dataset::checked(path, name, named)
}

fn is_comment(row: &Row) -> bool {
    row.cells[0].starts_with('#')
        && !without_image_extension(&row.cells[0]).1
        && row.cells.len() == 1
}

/// A list without a header gets the one that OpenCV's lists imply.
fn header_and_rows(
    sheet: &Sheet,
    locate: impl Fn(&str) -> PathBuf,
) -> Result<(Row, Vec<Row>), Error> {
    if let Some(mut rows) =
        sheet.table(|row| row.has(PATH) && row.has(SUBJECT) && row.cells.len() > 1)?
    {
        return Ok((rows.remove(0), rows));
    }
    let names_an_image = |cell: &str| without_image_extension(cell).1 || locate(cell).is_file();
    match sheet.table(|row| row.cells.len() <= 2 && names_an_image(&row.cells[0]))? {
        Some(rows) => Ok((
            Row {
                line: 0,
                cells: vec!["path".into(), "subject".into()],
            },
            rows,
        )),
        None => Err(Error::content(
            &sheet.path,
            "a list needs a header with the columns path and subject, or lines of the form path;label",
        )),
    }
}

/// A role in its one spelling.
pub(crate) fn role(sheet: &Sheet, row: &Row, cell: &str) -> Result<Role, Error> {
    let problem = || format!("the role `{cell}` should be train, gallery, probe or probe:NAME");
    Role::parse(cell).ok_or_else(|| sheet.error(row, problem()))
}
