//! A figure as SVG, whose text stays text.

use itertools::Itertools;

use super::font::BASELINE;
use super::{Anchor, Colour, Figure, Mark, Point, Text};

impl Figure {
    pub(crate) fn svg(&self) -> String {
        let Self {
            width,
            height,
            marks,
        } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"DejaVu Sans, Verdana, sans-serif\" stroke-linejoin=\"round\">\n{}\n</svg>\n",
            marks.iter().map(element).join("\n")
        )
    }
}

fn element(mark: &Mark) -> String {
    match mark {
        Mark::Polygon(corners, colour) => format!(
            r#"<polygon points="{}" fill="{}"/>"#,
            list(corners),
            hex(*colour)
        ),
        Mark::Line(points, pen) => {
            let dash = pen
                .dash
                .map(|[dash, gap]| format!(r#" stroke-dasharray="{dash} {gap}""#));
            format!(
                r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="{}"{}/>"#,
                list(points),
                hex(pen.colour),
                pen.width,
                dash.unwrap_or_default()
            )
        }
        Mark::Text(Text {
            words,
            place: [x, y],
            size,
            anchor,
            is_turned,
        }) => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let turn = if *is_turned { " rotate(-90)" } else { "" };
            format!(
                r#"<text transform="translate({x:.1} {y:.1}){turn}" y="{:.1}" font-size="{size}" text-anchor="{anchor}">{}</text>"#,
                BASELINE * size,
                minijinja::HtmlEscape(words)
            )
        }
    }
}

fn list(points: &[Point]) -> String {
    points
        .iter()
        .map(|[x, y]| format!("{x:.1},{y:.1}"))
        .join(" ")
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
