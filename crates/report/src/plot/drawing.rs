//! Laying a plot out as a figure.

use std::f32::consts::TAU;

use experiment::visible;

use super::{Axis, Kind, Plot, Series};
use crate::figure::{Anchor, BLACK, Colour, Figure, Pen, Point, tint, width_of};

/// Okabe and Ito's colours, which stay apart under colour blindness.
pub(crate) const COLOURS: [Colour; 7] = [
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    BLACK,
    [213, 94, 0],
    [86, 180, 233],
];
/// Solid, dashed and dotted.
pub(crate) const DASHES: [Option<[f32; 2]>; 3] = [None, Some([8.0, 5.0]), Some([2.0, 4.0])];
/// For each colour, a regular polygon: its corners, its turn as a share of a full one, and whether it is hollow.
const MARKERS: [(u8, f32, bool); 7] = [
    (12, 0.0, false),
    (4, 0.125, false),
    (3, 0.75, false),
    (4, 0.0, false),
    (12, 0.0, true),
    (3, 0.25, false),
    (4, 0.125, true),
];
/// So many markers stand on a curve that does not have one on every point.
const MARKERS_ON_A_CURVE: f32 = 5.0;

const WIDTH: f32 = 480.0;
const CHART_HEIGHT: f32 = 250.0;
const MARGIN: f32 = 10.0;
const RIGHT_MARGIN: f32 = 22.0;
/// The room for an axis's label, and that for a line of ticks' labels or of the legend.
const LABEL_ROOM: f32 = 28.0;
const ROW: f32 = 20.0;
const TEXT_SIZE: f32 = 14.0;
const LEGEND_SAMPLE: f32 = 40.0;
const GRID: Colour = [225; 3];

/// `text`, ending in dots if it would be wider than `room`.
fn fitted(text: &str, size: f32, room: f32) -> String {
    let mut text = visible(text);
    if width_of(&text, size) > room {
        text.truncate(text.floor_char_boundary(room as usize));
        while width_of(&text, size) > room - size && text.pop().is_some() {}
        text.push('…');
    }
    text
}

/// The box that the data lie in.
struct Chart {
    figure: Figure,
    left: f32,
    right: f32,
    bottom: f32,
}

impl Chart {
    fn across(&self, axis: &Axis, value: f64) -> f32 {
        self.left + axis.share(value) * (self.right - self.left)
    }

    fn up(&self, axis: &Axis, value: f64) -> f32 {
        self.bottom - axis.share(value) * (self.bottom - MARGIN)
    }

    fn down(&self, axis: &Axis, value: f64) -> f32 {
        self.bottom + MARGIN - self.up(axis, value)
    }

    fn draw_horizontal_axis(&mut self, axis: &Axis) {
        for (value, text) in &axis.ticks {
            let x = self.across(axis, *value);
            if !axis.has_names {
                self.figure
                    .line([[x, MARGIN], [x, self.bottom]], Pen::thin(GRID));
            }
            let size = if axis.has_names {
                TEXT_SIZE - 2.0
            } else {
                TEXT_SIZE
            };
            self.figure
                .text(text, [x, self.bottom + 0.7 * ROW], size, Anchor::Middle);
        }
        self.label_below(axis, ROW);
    }

    fn label_below(&mut self, axis: &Axis, gap: f32) {
        let place = [
            self.left.midpoint(self.right),
            self.bottom + gap + LABEL_ROOM / 2.0,
        ];
        self.figure
            .text(&axis.label, place, TEXT_SIZE, Anchor::Middle);
    }

    fn label_beside(&mut self, axis: &Axis) {
        let place = [LABEL_ROOM / 2.0, self.bottom.midpoint(MARGIN)];
        self.figure
            .turned_text(&axis.label, place, TEXT_SIZE, Anchor::Middle);
    }

    fn draw_frame(&mut self) {
        self.figure.line(
            [
                [self.left, MARGIN],
                [self.left, self.bottom],
                [self.right, self.bottom],
            ],
            Pen::thin(BLACK),
        );
    }

    /// A line between two `ends`, with a short one across each.
    fn draw_error_bar(&mut self, ends: [Point; 2], colour: Colour) {
        let [dx, dy] = if ends[0][0] == ends[1][0] {
            [3.0, 0.0]
        } else {
            [0.0, 3.0]
        };
        self.figure.line(ends, Pen::thin(colour));
        for [x, y] in ends {
            self.figure
                .line([[x - dx, y - dy], [x + dx, y + dy]], Pen::thin(colour));
        }
    }
}

impl Series {
    fn pen(&self) -> Pen {
        Pen {
            colour: COLOURS[self.colour % COLOURS.len()],
            width: 2.0,
            dash: DASHES[self.dash % DASHES.len()],
        }
    }

    fn draw_marker(&self, figure: &mut Figure, [x, y]: Point) {
        let (corners, turn, is_hollow) = MARKERS[self.colour % MARKERS.len()];
        let polygon = |radius: f32| -> Vec<Point> {
            let angles =
                (0..corners).map(|corner| TAU * (turn + f32::from(corner) / f32::from(corners)));
            angles
                .map(|angle| [x + radius * angle.cos(), y + radius * angle.sin()])
                .collect()
        };
        // Fewer corners enclose less, so they lie further out.
        let radius = 3.4 + 7.0 / f32::from(corners);
        figure.polygon(polygon(radius), self.pen().colour);
        if is_hollow {
            figure.polygon(polygon(0.6 * radius), crate::figure::WHITE);
        }
    }

    fn draw_bar(&self, figure: &mut Figure, [left, top]: Point, [right, bottom]: Point) {
        let colour = self.pen().colour;
        figure.rectangle(
            [left, top],
            [right, bottom],
            tint(colour, if self.dash == 0 { 1.0 } else { 0.3 }),
        );
        if self.dash != 0 && self.colour == 0 {
            // Two pale colours are one grey.
            let stripes = std::iter::successors(Some(bottom - 3.0), |y| Some(y - 6.0));
            for y in stripes.take_while(|&y| y > top) {
                figure.line([[left, y], [right, y]], Pen::thin(colour));
            }
        }
    }

    fn error_bars(&self) -> impl Iterator<Item = (f64, [f64; 2])> {
        self.points
            .iter()
            .zip(&self.intervals)
            .filter_map(|((x, _), interval)| Some((*x, (*interval)?)))
    }
}

impl Plot {
    pub(crate) fn figure(&self) -> Figure {
        match self.kind {
            Kind::Rows => self.draw_rows(),
            Kind::Matrix => self.draw_matrix(),
            _ => self.draw_with_legend(),
        }
    }

    /// The legend goes below the chart, where it hides no data.
    fn draw_with_legend(&self) -> Figure {
        let (names, longest) = labels(
            self.series.iter().map(|series| &series.name),
            TEXT_SIZE,
            WIDTH - LEGEND_SAMPLE - 2.0 * MARGIN,
        );
        let columns =
            (((WIDTH - MARGIN) / (LEGEND_SAMPLE + longest + MARGIN)) as usize).clamp(1, 3);
        let legend_top = MARGIN + CHART_HEIGHT + ROW + LABEL_ROOM;
        let (_, widest_tick) = labels(self.y.ticks.iter().map(|(_, text)| text), TEXT_SIZE, WIDTH);
        let mut chart = Chart {
            figure: Figure::new(
                WIDTH,
                legend_top + ROW * names.len().div_ceil(columns) as f32 + MARGIN / 2.0,
            ),
            left: LABEL_ROOM + widest_tick + 6.0,
            right: WIDTH - RIGHT_MARGIN,
            bottom: MARGIN + CHART_HEIGHT,
        };
        chart.draw_horizontal_axis(&self.x);
        for (value, text) in &self.y.ticks {
            let y = chart.up(&self.y, *value);
            chart
                .figure
                .line([[chart.left, y], [chart.right, y]], Pen::thin(GRID));
            chart
                .figure
                .text(text, [chart.left - 6.0, y], TEXT_SIZE, Anchor::End);
        }
        chart.label_beside(&self.y);
        chart.draw_frame();

        for (place, (series, name)) in self.series.iter().zip(names).enumerate() {
            let x = MARGIN + (place % columns) as f32 * (WIDTH - MARGIN) / columns as f32;
            let y = legend_top + ROW * ((place / columns) as f32 + 0.5);
            if self.kind == Kind::Bars {
                self.draw_bars(&mut chart, place);
                series.draw_bar(&mut chart.figure, [x + 14.0, y - 6.0], [x + 34.0, y + 6.0]);
            } else {
                self.draw_curve(&mut chart, place);
                chart.figure.line([[x, y], [x + 34.0, y]], series.pen());
                series.draw_marker(&mut chart.figure, [x + 17.0, y]);
            }
            chart
                .figure
                .text(&name, [x + LEGEND_SAMPLE, y], TEXT_SIZE, Anchor::Start);
        }
        chart.figure
    }

    fn draw_curve(&self, chart: &mut Chart, place: usize) {
        let series = &self.series[place];
        let points: Vec<Point> = series
            .points
            .iter()
            .map(|&(x, y)| [chart.across(&self.x, x), chart.up(&self.y, y)])
            .collect();
        chart.figure.line(points.clone(), series.pen());
        for (x, interval) in series.error_bars() {
            // Those of several series would hide each other.
            let x = chart.across(&self.x, x) + 2.0 * place as f32 - (self.series.len() - 1) as f32;
            chart.draw_error_bar(
                interval.map(|end| [x, chart.up(&self.y, end)]),
                series.pen().colour,
            );
        }
        // The series take turns along the axis, so that their markers do not hide each other.
        let spacing = (chart.right - chart.left) / MARKERS_ON_A_CURVE;
        let phase = place as f32 / self.series.len() as f32;
        let stretch = |[x, _]: &Point| ((x - chart.left) / spacing - phase).floor();
        for together in points.chunk_by(|a, b| self.kind == Kind::Lines && stretch(a) == stretch(b))
        {
            if self.kind != Kind::Lines
                || stretch(&together[0]) >= 0.0
                || together.len() == points.len()
            {
                series.draw_marker(&mut chart.figure, together[0]);
            }
        }
    }

    fn draw_bars(&self, chart: &mut Chart, place: usize) {
        const GROUP_WIDTH: f64 = 0.76;
        let series = &self.series[place];
        let width = GROUP_WIDTH / self.series.len() as f64;
        let left = |x: f64| x - GROUP_WIDTH / 2.0 + place as f64 * width;
        for &(x, y) in &series.points {
            let top_left = [chart.across(&self.x, left(x)), chart.up(&self.y, y)];
            let bottom_right = [chart.across(&self.x, left(x) + width), chart.bottom];
            series.draw_bar(&mut chart.figure, top_left, bottom_right);
        }
        for (x, interval) in series.error_bars() {
            let x = chart.across(&self.x, left(x) + width / 2.0);
            chart.draw_error_bar(interval.map(|end| [x, chart.up(&self.y, end)]), BLACK);
        }
    }

    fn draw_rows(&self) -> Figure {
        let (names, longest) = labels(
            self.x.ticks.iter().map(|(_, name)| name),
            TEXT_SIZE,
            WIDTH / 2.0,
        );
        let bottom = MARGIN + 1.2 * ROW * names.len() as f32;
        let mut chart = Chart {
            figure: Figure::new(WIDTH, bottom + ROW + LABEL_ROOM),
            left: 2.0 * MARGIN + longest,
            right: WIDTH - RIGHT_MARGIN,
            bottom,
        };
        chart.draw_horizontal_axis(&self.y);
        chart.draw_frame();
        for ((place, _), name) in self.x.ticks.iter().zip(names) {
            let y = chart.down(&self.x, *place);
            chart
                .figure
                .text(&name, [chart.left - 6.0, y], TEXT_SIZE, Anchor::End);
        }
        for series in &self.series {
            for (place, interval) in series.error_bars() {
                let y = chart.down(&self.x, place);
                chart.draw_error_bar(interval.map(|end| [chart.across(&self.y, end), y]), BLACK);
            }
            for &(place, value) in &series.points {
                let point = [chart.across(&self.y, value), chart.down(&self.x, place)];
                series.draw_marker(&mut chart.figure, point);
            }
        }
        chart.figure
    }

    fn draw_matrix(&self) -> Figure {
        let size = (0.65 * WIDTH / self.x.ticks.len() as f32)
            .floor()
            .min(TEXT_SIZE);
        let (rows, row_room) = labels(self.y.ticks.iter().map(|(_, name)| name), size, WIDTH / 4.0);
        let (columns, column_room) =
            labels(self.x.ticks.iter().map(|(_, name)| name), size, WIDTH / 4.0);
        let left = LABEL_ROOM + row_room + 6.0;
        let side = (WIDTH - MARGIN - left) / columns.len() as f32;
        let bottom = MARGIN + side * rows.len() as f32;
        let key_top = bottom + column_room + 6.0 + LABEL_ROOM;
        let mut chart = Chart {
            figure: Figure::new(WIDTH, (key_top + ROW + MARGIN).ceil()),
            left,
            right: WIDTH - MARGIN,
            bottom,
        };
        // A single mistake among many probes must still show.
        let shade = |percent: f64| tint(COLOURS[0], 0.1 + 0.9 * (percent as f32 / 100.0).sqrt());
        for ((row, series), name) in (0..).map(f64::from).zip(&self.series).zip(rows) {
            let y = chart.down(&self.y, row);
            chart.figure.text(&name, [left - 4.0, y], size, Anchor::End);
            for &(column, percent) in &series.points {
                let x = chart.across(&self.x, column);
                chart.figure.rectangle(
                    [x - side / 2.0, y - side / 2.0],
                    [x + side / 2.0, y + side / 2.0],
                    shade(percent),
                );
            }
        }
        for ((column, _), name) in self.x.ticks.iter().zip(columns) {
            let x = chart.across(&self.x, *column);
            chart
                .figure
                .turned_text(&name, [x, bottom + 4.0], size, Anchor::End);
        }
        chart.draw_frame();
        chart.label_beside(&self.y);
        chart.label_below(&self.x, column_room + 6.0);
        for (place, percent) in (0u8..).zip([1.0, 10.0, 25.0, 50.0, 100.0]) {
            let x = 70.0 + 74.0 * f32::from(place);
            chart.figure.rectangle(
                [x, key_top + 3.0],
                [x + 14.0, key_top + 17.0],
                shade(percent),
            );
            chart.figure.text(
                &format!("{percent}%"),
                [x + 19.0, key_top + ROW / 2.0],
                TEXT_SIZE,
                Anchor::Start,
            );
        }
        chart.figure
    }
}

/// Each of `texts` as it fits into `room`, and the width of the widest.
fn labels<'a>(texts: impl Iterator<Item = &'a String>, size: f32, room: f32) -> (Vec<String>, f32) {
    let labels: Vec<String> = texts.map(|text| fitted(text, size, room)).collect();
    let widest = labels
        .iter()
        .map(|label| width_of(label, size))
        .fold(0.0, f32::max);
    (labels, widest)
}
