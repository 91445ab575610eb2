//! Splits, scores and features in other tools' formats.

use facedata::{Dataset, Split};
use itertools::Itertools;
use npyz::WriterBuilder;
use pipeline::stages::Codes;

use super::Outcome;
use super::cells::Used;
use crate::summary::label;
use crate::text::{for_csv, for_file_name, to_csv};
use crate::{Cell, Error, Run, Sheet, limits};

fn stem(run: &Run, recipe: usize) -> String {
    format!(
        "{}-{}",
        recipe + 1,
        for_file_name(&label(&run.recipes, recipe))
    )
}

/// `splits.json`, and the same as a table unless that would be too long.
pub(crate) fn add_splits(run: &mut Run, dataset: &Dataset, splits: &[Split]) {
    run.files.push((
        "splits.json".into(),
        facedata::splits_to_json(dataset, splits).into_bytes(),
    ));
    let rows: usize = splits
        .iter()
        .flat_map(parts)
        .map(|part| part.samples.len())
        .sum();
    if rows > limits::SPLIT_ROWS {
        run.notes.push(format!(
            "The splits would take {rows} rows as a table, so they are in splits.json alone."
        ));
        return;
    }
    let images = run
        .data
        .samples
        .iter()
        .map(|sample| for_csv(&sample.name))
        .collect_vec();
    let people = run
        .data
        .people
        .iter()
        .map(|name| for_csv(name))
        .collect_vec();
    let table = to_csv(|write| {
        write(&["repeat", "fold", "role", "probe_set", "image", "subject"]);
        for folds in splits.chunk_by(|a, b| a.repeat == b.repeat) {
            for (fold, split) in (1..).zip(folds) {
                let [repeat, fold] = [split.repeat, fold].map(|number| number.to_string());
                for Part {
                    role,
                    probe_set,
                    samples,
                } in parts(split)
                {
                    let probe_set = for_csv(probe_set);
                    for &sample in samples {
                        write(&[
                            &repeat,
                            &fold,
                            role,
                            &probe_set,
                            &images[sample],
                            &people[run.data.samples[sample].person],
                        ]);
                    }
                }
            }
        }
    });
    run.files.push(("splits.csv".into(), table.into_bytes()));
}

/// The samples of a split that have one role.
struct Part<'a> {
    role: &'static str,
    probe_set: &'a str,
    samples: &'a [usize],
}

/// The gallery is left out if it is the training set.
fn parts(split: &Split) -> Vec<Part<'_>> {
    let part = |role, probe_set, samples| Part {
        role,
        probe_set,
        samples,
    };
    let mut parts = vec![part("train", "", &split.train[..])];
    if split.gallery != split.train {
        parts.push(part("gallery", "", &split.gallery));
    }
    parts.extend(
        split
            .probes
            .iter()
            .map(|set| part("probe", &set.name, &set.samples)),
    );
    parts
}

/// Bob's CSV, in which a higher score is more alike: the negated distance to each person.
pub(super) fn add_scores(run: &mut Run, cell: &Cell, outcomes: &[&Outcome]) {
    let header = [
        "probe_template_id",
        "probe_subject_id",
        "probe_key",
        "bio_ref_subject_id",
        "bio_ref_template_id",
        "score",
    ];
    let mut sheet = Sheet::new("", header);
    for (probe, person, distance) in outcomes.iter().flat_map(|outcome| outcome.scores()) {
        let (probe, person) = (&run.data.samples[probe], &run.data.people[person]);
        sheet.push(
            [
                &probe.name,
                &run.data.people[probe.person],
                &probe.name,
                person,
                person,
                &(0.0 - distance).to_string(),
            ]
            .map(String::as_str),
        );
    }
    let name = format!(
        "scores/{}-{}-repeat{}.csv",
        stem(run, cell.recipe),
        for_file_name(&cell.probe_set),
        cell.repeat
    );
    run.files.push((name, sheet.to_csv().into_bytes()));
}

/// A matrix for each recipe whose codes were kept, and beside it the image and person of each row.
pub(crate) fn add_features(run: &mut Run, used: &[Used<'_>]) -> Result<(), Error> {
    for (recipe, (samples, codes)) in used
        .iter()
        .enumerate()
        .filter_map(|(recipe, used)| Some((recipe, used.measured.codes.as_ref()?)))
    {
        let mut labels = Sheet::new("", ["image", "subject"]);
        for sample in samples.iter().map(|&at| &run.data.samples[at]) {
            labels.push([sample.name.as_str(), &run.data.people[sample.person]]);
        }
        let stem = stem(run, recipe);
        run.files.push((
            format!("features/{stem}.npy"),
            npy(codes).map_err(Error::drawing)?,
        ));
        run.files.push((
            format!("features/{stem}.labels.csv"),
            labels.to_csv().into_bytes(),
        ));
    }
    Ok(())
}

fn npy(codes: &Codes) -> std::io::Result<Vec<u8>> {
    let (matrix, mut bytes) = (codes.matrix(), Vec::new());
    let shape = [matrix.nrows() as u64, matrix.ncols() as u64];
    let mut writer = npyz::WriteOptions::<f32>::new()
        .default_dtype()
        .shape(&shape)
        .writer(&mut bytes)
        .begin_nd()?;
    writer.extend(matrix.row_iter().flat_map(|row| row.iter().copied()))?;
    writer.finish().map(|()| bytes)
}
