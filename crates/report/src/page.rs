//! The report as one web page that needs no other file.

use experiment::papers::Paper;
use experiment::{Entry, Results, Sheet, Strip, visible};
use serde_json::{Value, json};

use crate::{Error, Report, Section, reproduction};

/// `svgs` has the plots of each section.
pub(crate) fn html(
    results: &Results,
    report: &Report,
    svgs: Vec<Vec<String>>,
) -> Result<String, Error> {
    let mut opening = Value::Null;
    if results.reproduction {
        opening = json!({
        "papers": [Paper::HalfFace.reference(), Paper::Subspaces.reference()],
        "idea": strip(&reproduction::idea()?),
        });
    }
    let sections = report.sections.iter().zip(svgs);
    let context = json!({
    "title": if results.reproduction { "Do the two papers hold?" } else { "Face recognition results" },
    "version": visible(&results.version),
    "has_faces": results.has_faces(),
    "opening": opening,
    "findings": texts(&report.findings),
    "overview": report.overview.iter().enumerate().map(|(place, sheet)| table(sheet, place == 0)).collect::<Value>(),
    "sections": sections.map(|(part, svgs)| section(part, svgs)).collect::<Value>(),
    });
    // The name's ending turns escaping on.
    let page = minijinja::Environment::new().render_named_str(
        "page.html",
        include_str!("page.html"),
        minijinja::value::Serde(context),
    );
    page.map_err(Error::drawing)
}

fn texts(texts: &[String]) -> Value {
    texts.iter().map(|text| visible(text)).collect()
}

fn table(sheet: &Sheet, is_open: bool) -> Value {
    let lines: Vec<_> = sheet.lines(visible).collect();
    json!({
    "title": visible(&sheet.title),
    "note": visible(&sheet.note),
    "header": lines[0],
    "rows": lines[1..],
    "best": sheet.rows.iter().map(|row| row.iter().map(Entry::is_best).collect::<Value>()).collect::<Value>(),
    "numeric": sheet.numeric(),
    "open": is_open,
    })
}

fn strip(strip: &Strip) -> Value {
    let pictures = strip
        .pictures
        .iter()
        .map(|(caption, png)| json!({"caption": visible(caption), "png": png}));
    json!({"title": visible(&strip.title), "pictures": pictures.collect::<Value>()})
}

fn section(section: &Section, svgs: Vec<String>) -> Value {
    let mut plots = Vec::new();
    for (plot, svg) in section.plots.iter().zip(svgs) {
        let title = visible(&format!("{}: {}", plot.title, plot.place));
        plots.push(json!({"title": title, "svg": svg}));
    }
    let mut groups = Vec::new();
    for group in section.strips.chunk_by(|a, b| a.group == b.group) {
        let strips: Value = group.iter().map(strip).collect();
        groups.push(json!({"title": visible(&group[0].group), "strips": strips}));
    }
    json!({
    "chapter": visible(&section.chapter),
    "title": visible(&section.title),
    "introduction": visible(&section.introduction),
    "folded": section.is_folded,
    "notes": texts(&section.notes),
    "conclusions": texts(&section.conclusions),
    "tables": section.tables.iter().map(|sheet| table(sheet, true)).collect::<Value>(),
    "details": section.details.iter().map(|sheet| table(sheet, false)).collect::<Value>(),
    "plots": plots,
    "groups": groups,
    })
}
