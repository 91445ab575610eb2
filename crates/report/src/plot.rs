//! Drawing a plot as SVG, and that as PNG.

use std::ops::Range;
use std::sync::LazyLock;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use resvg::{tiny_skia, usvg};

use crate::Error;
use experiment::text::visible;
use std::io::Cursor;

/// Okabe and Ito's colours, which stay apart under colour blindness.
pub(super) const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
];
/// Solid, dashed and dotted, as a dash's length and the gap after it.
pub(super) const DASHES: [Option<(u32, u32)>; 3] = [None, Some((8, 5)), Some((2, 4))];

const WIDTH: u32 = 480;
const CHART_HEIGHT: u32 = 350;
const LEGEND_ROW: u32 = 19;
const FONT: &str = "sans-serif";

#[derive(Clone)]
pub(super) struct Axis {
    label: String,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis from the first tick to the last.
    pub(super) fn with_ticks(label: impl Into<String>, ticks: Vec<(f64, String)>) -> Self {
        let range =
            ticks.first().map_or(0.0, |tick| tick.0)..ticks.last().map_or(1.0, |tick| tick.0);
        Self {
            label: label.into(),
            range,
            ticks,
        }
    }

    pub(super) fn linear(label: impl Into<String>, least: f64, most: f64) -> Self {
        let ticks = plotters::coord::types::RangedCoordf64::from(least..most).key_points(8);
        let ticks = ticks
            .into_iter()
            .map(|tick| (tick, ((tick * 1e6).round() / 1e6).to_string()))
            .collect();
        Self {
            label: label.into(),
            range: least..most,
            ticks,
        }
    }

    /// An axis of counts, whose first value always has a tick.
    pub(super) fn whole(label: impl Into<String>, least: usize, most: usize) -> Self {
        let mut axis = Self::linear(label, least as f64, most.max(least + 1) as f64);
        axis.ticks
            .retain(|tick| !tick.1.contains('.') && tick.0 > least as f64);
        axis.ticks.insert(0, (least as f64, least.to_string()));
        axis
    }

    /// An axis of the logarithm of a count, from 1 to at least `most`.
    pub(super) fn logarithmic(label: &str, most: usize) -> Self {
        let mut ticks = Vec::new();
        for count in (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power))) {
            ticks.push(((count as f64).log10(), count.to_string()));
            if count >= most.max(2) {
                break;
            }
        }
        Self::with_ticks(label, ticks)
    }

    /// The last value.
    pub(super) fn end(&self) -> f64 {
        self.range.end
    }

    /// An axis to 100 from a round number below the lowest point.
    pub(super) fn percent(label: &str, series: &[Series]) -> Self {
        let lowest = series
            .iter()
            .flat_map(|series| &series.points)
            .map(|point| point.1)
            .fold(95.0, f64::min);
        let step = if lowest > 80.0 { 5.0 } else { 10.0 };
        Self::linear(label, ((lowest / step).floor() * step).max(0.0), 100.0)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let share =
            ((value - self.range.start) / (self.range.end - self.range.start)).clamp(0.0, 1.0);
        first + (share * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks
            .iter()
            .map(|tick| tick.0)
            .filter(|_| !hint.weight().allow_light_points())
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == *value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

pub(super) struct Series {
    pub name: String,
    /// An index into [`COLOURS`].
    pub colour: usize,
    /// An index into [`DASHES`]. A bar is pale unless it is 0.
    pub dash: usize,
    pub points: Vec<(f64, f64)>,
}

#[derive(PartialEq)]
enum Marks {
    Lines,
    LinesAndPoints,
    Bars,
}

pub(super) struct Plot {
    /// Ends its file's name.
    pub name: String,
    pub title: String,
    /// The data and the protocol.
    pub place: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    marks: Marks,
}

/// At most `most` characters, ending in dots if any are left out.
fn fitted(text: &str, most: usize) -> String {
    let text = visible(text);
    if text.chars().count() <= most {
        text
    } else {
        text.chars().take(most - 3).chain("...".chars()).collect()
    }
}

impl Plot {
    pub(super) fn lines(
        name: &str,
        title: impl Into<String>,
        place: &str,
        x: Axis,
        y: Axis,
        series: Vec<Series>,
    ) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            place: place.into(),
            x,
            y,
            series,
            marks: Marks::Lines,
        }
    }

    pub(super) fn with_markers(self) -> Self {
        Self {
            marks: Marks::LinesAndPoints,
            ..self
        }
    }

    /// Rank-1 bars. A point's x is the index of its method.
    pub(super) fn bars(
        name: &str,
        title: &str,
        place: &str,
        methods: &[&str],
        series: Vec<Series>,
    ) -> Self {
        let ticks = (0..)
            .zip(methods)
            .map(|(at, method)| (f64::from(at), (*method).into()))
            .collect();
        let x = Axis {
            label: "Method".into(),
            range: -0.5..methods.len() as f64 - 0.5,
            ticks,
        };
        Self {
            marks: Marks::Bars,
            ..Self::lines(
                name,
                title,
                place,
                x,
                Axis::linear("Rank-1 (%)", 0.0, 100.0),
                series,
            )
        }
    }

    pub(super) fn svg(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(Error::drawing)?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        // The legend goes below the chart, where it hides no data.
        let longest = self
            .series
            .iter()
            .map(|series| series.name.chars().count())
            .max()
            .unwrap_or(0) as u32;
        let columns = ((WIDTH - 24) / (52 + 8 * longest)).clamp(1, 3);
        let height = CHART_HEIGHT + 8 + LEGEND_ROW * (self.series.len() as u32).div_ceil(columns);
        let root = SVGBackend::with_string(svg, (WIDTH, height)).into_drawing_area();
        root.fill(&WHITE)?;
        let text =
            |size: u32, across| TextStyle::from((FONT, size)).pos(Pos::new(across, VPos::Center));
        root.draw_text(&self.title, &text(21, HPos::Center), (WIDTH as i32 / 2, 14))?;
        root.draw_text(
            &fitted(&self.place, 60),
            &text(17, HPos::Center),
            (WIDTH as i32 / 2, 35),
        )?;

        let (area, _) = root.split_vertically(CHART_HEIGHT);
        let mut builder = ChartBuilder::on(&area);
        let builder = builder
            .margin(4)
            .margin_top(54)
            .margin_right(20)
            .x_label_area_size(46)
            .y_label_area_size(60);
        let mut chart = builder.build_cartesian_2d(self.x.clone(), self.y.clone())?;
        let mut mesh = chart.configure_mesh();
        if self.marks == Marks::Bars {
            mesh.disable_x_mesh();
        }
        mesh.bold_line_style(RGBColor(225, 225, 225))
            .label_style((FONT, 17))
            .axis_desc_style((FONT, 18));
        if self.marks == Marks::Bars {
            mesh.x_label_style((FONT, 14));
        }
        mesh.x_desc(&self.x.label).y_desc(&self.y.label).draw()?;

        for (index, series) in (0u32..).zip(&self.series) {
            let colour = COLOURS[series.colour % COLOURS.len()];
            let (stroke, points) = (colour.stroke_width(2), series.points.iter().copied());
            let x = (16 + index % columns * ((WIDTH - 24) / columns)) as i32;
            let y = (CHART_HEIGHT + 10 + index / columns * LEGEND_ROW) as i32;
            let sample = vec![(x, y), (x + 34, y)];
            if self.marks == Marks::Bars {
                let colour = colour.mix(if series.dash == 0 { 1.0 } else { 0.4 });
                let width = 0.76 / self.series.len() as f64;
                let left = |at: f64| at - 0.38 + f64::from(index) * width;
                chart.draw_series(points.map(|(at, rate)| {
                    Rectangle::new([(left(at), 0.0), (left(at) + width, rate)], colour.filled())
                }))?;
                root.draw(&Rectangle::new(
                    [(x + 14, y - 6), (x + 34, y + 6)],
                    colour.filled(),
                ))?;
            } else if let Some((dash, gap)) = DASHES[series.dash % DASHES.len()] {
                chart.draw_series(DashedLineSeries::new(points, dash, gap, stroke))?;
                root.draw(&plotters::element::DashedPathElement::new(
                    sample, dash, gap, stroke,
                ))?;
            } else {
                chart.draw_series(LineSeries::new(points, stroke))?;
                root.draw(&PathElement::new(sample, stroke))?;
            }
            if self.marks == Marks::LinesAndPoints || series.points.len() == 1 {
                chart.draw_series(
                    series
                        .points
                        .iter()
                        .map(|&point| Circle::new(point, 3, colour.filled())),
                )?;
            }
            root.draw_text(
                &fitted(&series.name, 54),
                &text(17, HPos::Left),
                (x + 40, y),
            )?;
        }
        root.present()
    }
}

/// The picture at twice its size, in a font that is built in.
pub(super) fn png(svg: &str) -> Result<Vec<u8>, Error> {
    static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
        usvg::FontdbResolver::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_data(dejavu::sans::regular().to_vec());
            fonts.set_sans_serif_family("DejaVu Sans");
            fonts
        })
    });
    let resolvers = usvg::Resolvers {
        font: &*FONTS,
        ..Default::default()
    };
    let tree =
        usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(Error::drawing)?;
    let (width, height) = (
        2 * tree.size().width() as u32,
        2 * tree.size().height() as u32,
    );
    let mut pixels = tiny_skia::Pixmap::new(width, height)
        .ok_or_else(|| Error::drawing("the figure has no area"))?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(2.0, 2.0),
        &mut pixels.as_mut(),
    );
    let image = image::RgbaImage::from_raw(width, height, pixels.take())
        .ok_or_else(|| Error::drawing("the figure has too few pixels"))?;
    encode(image.into())
}

pub(super) fn encode(image: image::DynamicImage) -> Result<Vec<u8>, Error> {
    let mut png = Cursor::new(Vec::new());
    image
        .write_to(&mut png, image::ImageFormat::Png)
        .map_err(Error::drawing)?;
    Ok(png.into_inner())
}
