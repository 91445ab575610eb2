//! The files of an output folder.

use std::collections::HashSet;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::Error;
use crate::{Report, Section, plot};
use experiment::is_report_file;
use experiment::text::{for_file_name, unique_name, visible};
use experiment::{Output, Results, Sheet};

/// Writes `results.json`, `results.csv`, `report.html`, and the tables, figures and other files
/// that go with them.
pub fn write(results: &Results, mut output: Output) -> Result<(), Error> {
    // A report that is drawn again in place must not lose the splits and scores, which it cannot make.
    let is_redrawn = results.runs.iter().all(|run| run.files.is_empty())
        && Results::load(&output.folder().join("results.json")).is_ok_and(|earlier| {
            earlier.cells() == results.cells() && earlier.study_cells() == results.study_cells()
        });
    let report = Report::of(results, true);
    let mut taken = HashSet::new();
    let mut add_table = |output: &mut Output, stem: &str, sheet: &Sheet| {
        let topic = sheet
            .title
            .split(':')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let name = unique_name(
            &mut taken,
            format!("tables/{stem}{}", for_file_name(&topic)),
        );
        let forms = [
            ("csv", sheet.to_csv()),
            ("md", sheet.to_markdown()),
            ("tex", sheet.to_latex()),
        ];
        forms
            .iter()
            .try_for_each(|(ending, text)| output.add(&format!("{name}.{ending}"), text.as_bytes()))
    };
    report
        .overview
        .iter()
        .try_for_each(|sheet| add_table(&mut output, "", sheet))?;

    // With a single section, its files need no more than their topic for a name.
    let mut stems = HashSet::new();
    let stem = |section: &Section<'_>| {
        if report.sections.len() > 1 {
            unique_name(&mut stems, section.stem.clone()) + "-"
        } else {
            String::new()
        }
    };
    let stems: Vec<String> = report.sections.iter().map(stem).collect();
    let (mut pages, mut figures) = (Vec::new(), HashSet::new());
    output.mark("figures")?;
    for (section, stem) in report.sections.iter().zip(&stems) {
        section
            .tables
            .iter()
            .chain(&section.details)
            .try_for_each(|sheet| add_table(&mut output, stem, sheet))?;
        let drawn = section
            .plots
            .par_iter()
            .map(|plot| plot.svg().and_then(|svg| Ok((plot::png(&svg)?, svg))));
        let (pngs, svgs): (Vec<_>, Vec<_>) = drawn.collect::<Result<_, _>>()?;
        for ((plot, png), svg) in section.plots.iter().zip(pngs).zip(&svgs) {
            let name = unique_name(&mut figures, format!("figures/{stem}{}", plot.name));
            output.add(&format!("{name}.svg"), svg.as_bytes())?;
            output.add(&format!("{name}.png"), &png)?;
        }
        pages.push(section_context(section, svgs));
    }
    for (run, stem) in results.runs.iter().zip(&stems) {
        for (name, bytes) in &run.files {
            let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
            output.add(&format!("{folder}{stem}{file}"), bytes)?;
        }
    }

    if !results.studies.is_empty() {
        output.add("study.csv", results.study_cells().to_csv().as_bytes())?;
    }
    let mut predictions = results.predictions().map(|sheet| sheet.to_csv());
    if let Some(mut all) = predictions.next() {
        predictions.for_each(|more| all.push_str(more.split_once('\n').unwrap_or_default().1));
        output.add("predictions.csv", all.as_bytes())?;
    }
    output.add("report.html", page(results, &report, pages)?.as_bytes())?;
    output.add("results.csv", results.cells().to_csv().as_bytes())?;
    output.add(
        "results.json",
        &serde_json::to_vec(results).map_err(Error::drawing)?,
    )?;
    Ok(output.finish(|name| !is_redrawn && is_report_file(name))?)
}

fn all_visible(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| visible(text)).collect()
}

fn table_context(sheet: &Sheet, open: bool) -> Value {
    let lines: Vec<_> = sheet.lines(visible).collect();
    json!({"title": visible(&sheet.title), "note": visible(&sheet.note), "header": lines[0], "rows": lines[1..], "numeric": sheet.numeric(), "open": open})
}

fn section_context(section: &Section<'_>, svgs: Vec<String>) -> Value {
    let plots = section.plots.iter().zip(svgs).map(|(plot, svg)| json!({"title": visible(&format!("{}: {}", plot.title, plot.place)), "svg": svg}));
    let groups = section
        .strips
        .chunk_by(|a, b| a.group == b.group)
        .map(|strips| {
            let pictures = |strip: &experiment::Strip| {
                strip
                    .pictures
                    .iter()
                    .map(|(caption, png)| json!({"caption": visible(caption), "png": png}))
                    .collect::<Value>()
            };
            let rows: Value = strips
                .iter()
                .map(|strip| json!({"title": visible(&strip.title), "pictures": pictures(strip)}))
                .collect();
            json!({"title": visible(&strips[0].group), "strips": rows})
        });
    let folded = section
        .details
        .iter()
        .chain([&section.recipes])
        .map(|sheet| table_context(sheet, false));
    json!({
        "title": visible(&section.title),
        "notes": all_visible(&section.notes),
        "conclusions": all_visible(&section.conclusions),
        "tables": section.tables.iter().map(|sheet| table_context(sheet, true)).chain(folded).collect::<Value>(),
        "plots": plots.collect::<Value>(),
        "groups": groups.collect::<Value>(),
    })
}

fn page(results: &Results, report: &Report<'_>, sections: Vec<Value>) -> Result<String, Error> {
    let overview = json!({
        "title": "Findings",
        "conclusions": all_visible(&report.findings),
        "tables": report.overview.iter().map(|sheet| table_context(sheet, true)).collect::<Value>(),
    });
    let context = json!({
        "title": if results.reproduction { "Reproduction of both papers" } else { "Face recognition results" },
        "version": visible(&results.version),
        "has_faces": results.has_faces(),
        "sections": std::iter::once(overview).chain(sections).collect::<Value>(),
    });
    // The name's ending turns escaping on.
    let page = minijinja::Environment::new().render_named_str(
        "page.html",
        include_str!("page.html"),
        minijinja::value::Serde(context),
    );
    page.map_err(Error::drawing)
}
