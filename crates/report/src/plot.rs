//! What a plot shows, and its numbers as a table.

mod axis;
mod drawing;

use experiment::{Entry, Sheet, row};

pub(crate) use self::axis::Axis;
pub(crate) use self::drawing::{COLOURS, DASHES};

#[derive(Default)]
pub(crate) struct Series {
    pub name: String,
    /// An index into [`COLOURS`]. Each colour has a marker of its own, which tells it apart in grey.
    pub colour: usize,
    /// An index into [`DASHES`]. A bar is pale unless it is 0.
    pub dash: usize,
    pub points: Vec<(f64, f64)>,
    /// The error bar of each of the first points, if it has one.
    pub intervals: Vec<Option<[f64; 2]>>,
}

#[derive(PartialEq)]
enum Kind {
    /// With a marker here and there.
    Lines,
    /// With a marker on every point.
    LinesAndPoints,
    Bars,
    /// A row for each name along x, with its point.
    Rows,
    /// A square for each name along x and along y. Each series is a row of shares in percent.
    Matrix,
}

pub(crate) struct Plot {
    /// Ends its file's name.
    pub name: String,
    /// It stands beside the picture, and not in it.
    pub title: String,
    /// The data and the protocol.
    pub place: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    kind: Kind,
}

impl Plot {
    pub(crate) fn lines(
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
            kind: Kind::Lines,
        }
    }

    pub(crate) fn with_markers(self) -> Self {
        Self {
            kind: Kind::LinesAndPoints,
            ..self
        }
    }

    pub(crate) fn in_rows(self) -> Self {
        Self {
            kind: Kind::Rows,
            ..self
        }
    }

    pub(crate) fn in_squares(self) -> Self {
        Self {
            kind: Kind::Matrix,
            ..self
        }
    }

    /// Rank-1 bars. A point's x is the index of its method.
    pub(crate) fn bars(
        name: &str,
        title: &str,
        place: &str,
        methods: &[&str],
        series: Vec<Series>,
    ) -> Self {
        let x = Axis::of_names("Method", methods.iter().copied());
        let y = Axis::linear("Rank-1 (%)", 0.0, 100.0);
        Self {
            kind: Kind::Bars,
            ..Self::lines(name, title, place, x, y, series)
        }
    }

    /// A row for each point.
    pub(crate) fn numbers(&self) -> Sheet {
        let [series_label, value_label] = match self.kind {
            Kind::Matrix => [self.y.label.as_str(), "Share (%)"],
            _ => ["Series", &self.y.label],
        };
        let mut sheet = Sheet::new(
            "",
            [
                series_label,
                &self.x.label,
                value_label,
                "95% low",
                "95% high",
            ],
        );
        for series in &self.series {
            for (place, &(x, y)) in series.points.iter().enumerate() {
                let name = self.x.ticks.get(x as usize).filter(|_| self.x.has_names);
                let interval = series.intervals.get(place).copied().flatten();
                sheet.push(row![
                    &series.name,
                    name.map_or(Entry::from(x as f32), |(_, name)| name.into()),
                    y as f32,
                    interval.map(|[low, _]| low as f32),
                    interval.map(|[_, high]| high as f32),
                ]);
            }
        }
        sheet.trimmed()
    }
}
