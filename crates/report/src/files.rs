//! The files of an output folder.

use std::collections::HashSet;

use experiment::text::{for_file_name, unique_name};
use experiment::{Output, Results, Sheet, is_report_file};
use rayon::prelude::*;

use crate::plot::Plot;
use crate::{Error, Report, Section, faces, page, words};

/// Writes `results.json`, `results.csv`, `report.html`, and the tables, figures and other files
/// that go with them.
pub fn write(results: &Results, output: Output) -> Result<(), Error> {
    let is_redrawn = is_redrawn(results, &output);
    let report = Report::of(results, true);
    let mut folder = Folder {
        output,
        taken: HashSet::new(),
    };
    folder.output.mark("figures")?;
    for sheet in &report.overview {
        folder.add_table(
            if results.reproduction { "summary/" } else { "" },
            sheet,
            None,
        )?;
    }
    let mut svgs = Vec::new();
    for section in &report.sections {
        let plots: Result<_, _> = section.plots.par_iter().map(Drawn::of).collect();
        svgs.push(folder.add_section(section, plots?)?);
    }
    folder.add_numbers(results)?;
    folder.output.add(
        "report.html",
        page::html(results, &report, svgs)?.as_bytes(),
    )?;

    // A report that is drawn again in place must not lose the splits and scores, which it cannot
    // make. But it must lose any faces that it no longer shows.
    let is_drawn = |name: &str| name.starts_with("figures/") || name.starts_with("tables/");
    Ok(folder
        .output
        .finish(|name| is_drawn(name) || (!is_redrawn && is_report_file(name)))?)
}

/// Whether these results were read from the folder that they are written to.
fn is_redrawn(results: &Results, output: &Output) -> bool {
    results.runs.iter().all(|run| run.files.is_empty())
        && Results::load(&output.folder().join("results.json")).is_ok_and(|earlier| {
            earlier.cells() == results.cells() && earlier.study_cells() == results.study_cells()
        })
}

/// A plot in each of its forms.
struct Drawn {
    svg: String,
    pdf: Vec<u8>,
    png: Vec<u8>,
    csv: String,
}

impl Drawn {
    fn of(plot: &Plot) -> Result<Self, Error> {
        let figure = plot.figure();
        Ok(Self {
            svg: figure.svg(),
            pdf: figure.pdf()?,
            png: figure.png()?,
            csv: plot.numbers().to_csv(),
        })
    }
}

struct Folder {
    output: Output,
    /// The names of tables and figures, without their endings.
    taken: HashSet<String>,
}

impl Folder {
    /// A name for a file that shows `title`, from the part before any colon.
    fn name(&mut self, folder: &str, prefix: &str, title: &str) -> String {
        let topic = title.split(':').next().unwrap_or_default().to_lowercase();
        unique_name(
            &mut self.taken,
            format!("{folder}/{prefix}{}", for_file_name(&topic)),
        )
    }

    /// `setting` is the data and the gallery in words, if the table is about one run.
    fn add_table(
        &mut self,
        prefix: &str,
        sheet: &Sheet,
        setting: Option<&str>,
    ) -> Result<(), Error> {
        let name = self.name("tables", prefix, &sheet.title);
        let label = name.trim_start_matches("tables/");
        for (ending, text) in [
            ("csv", sheet.in_plain_numbers().to_csv()),
            ("md", sheet.to_markdown()),
            (
                "tex",
                words::for_print(sheet, setting).to_labelled_latex(label),
            ),
        ] {
            self.output
                .add(&format!("{name}.{ending}"), text.as_bytes())?;
        }
        Ok(())
    }

    /// Gives each plot's SVG, which the page holds too.
    fn add_section(&mut self, section: &Section, plots: Vec<Drawn>) -> Result<Vec<String>, Error> {
        for sheet in section.tables.iter().chain(&section.details) {
            self.add_table(&section.prefix, sheet, section.setting.as_deref())?;
        }
        for group in section.strips.chunk_by(|a, b| a.group == b.group) {
            let name = self.name("figures", &section.prefix, &group[0].group);
            self.output
                .add(&format!("{name}.png"), &faces::png(group)?)?;
        }
        let mut svgs = Vec::new();
        for (plot, Drawn { svg, pdf, png, csv }) in section.plots.iter().zip(plots) {
            let name = self.name("figures", &section.prefix, &plot.name);
            for (ending, bytes) in [
                ("svg", svg.as_bytes()),
                ("pdf", &pdf),
                ("png", &png),
                ("csv", csv.as_bytes()),
            ] {
                self.output.add(&format!("{name}.{ending}"), bytes)?;
            }
            svgs.push(svg);
        }
        Ok(svgs)
    }

    /// The files that are for programs.
    fn add_numbers(&mut self, results: &Results) -> Result<(), Error> {
        let output = &mut self.output;
        for (run, prefix) in results.runs.iter().zip(results.file_prefixes()) {
            for (name, bytes) in &run.files {
                let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
                output.add(&format!("{folder}{prefix}{file}"), bytes)?;
            }
        }
        if !results.studies.is_empty() {
            output.add("study.csv", results.study_cells().to_csv().as_bytes())?;
        }
        let mut predictions = results.predictions().map(|sheet| sheet.to_csv());
        let pairs = results.pairs();
        if !pairs.rows.is_empty() {
            output.add("pairs.csv", pairs.to_csv().as_bytes())?;
        }
        let has_probes = results.runs.iter().any(|run| run.pairs.is_empty());
        if let Some(mut all) = predictions.next().filter(|_| has_probes) {
            for more in predictions {
                let (_header, rows) = more.split_once('\n').unwrap_or_default();
                all.push_str(rows);
            }
            output.add("predictions.csv", all.as_bytes())?;
        }
        output.add("results.csv", results.cells().to_csv().as_bytes())?;
        Ok(output.add(
            "results.json",
            &serde_json::to_vec(results).map_err(Error::drawing)?,
        )?)
    }
}
