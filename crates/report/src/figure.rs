//! A drawing as a list of marks, which becomes SVG, PDF or PNG. Lengths are in pixels, with y downwards.

mod font;
mod pdf;
mod png;
mod svg;

use tiny_skia::{Path, PathBuilder};

pub(crate) use self::font::width_of;
pub(crate) use self::png::encode;

pub(crate) type Point = [f32; 2];
/// Red, green and blue.
pub(crate) type Colour = [u8; 3];

pub(crate) const BLACK: Colour = [0; 3];
pub(crate) const WHITE: Colour = [255; 3];

/// `colour` at this `strength`, from 0 to 1, on white paper.
pub(crate) fn tint(colour: Colour, strength: f32) -> Colour {
    colour.map(|level| (255.0 - strength * f32::from(255 - level)).round() as u8)
}

#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub colour: Colour,
    pub width: f32,
    /// A dash's length and the gap after it.
    pub dash: Option<[f32; 2]>,
}

impl Pen {
    pub(crate) fn thin(colour: Colour) -> Self {
        Self {
            colour,
            width: 1.0,
            dash: None,
        }
    }
}

/// Which part of a text is at its place.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

struct Text {
    words: String,
    /// On the line through the middle of its letters.
    place: Point,
    size: f32,
    anchor: Anchor,
    /// Whether it reads upwards.
    is_turned: bool,
}

enum Mark {
    Line(Vec<Point>, Pen),
    Polygon(Vec<Point>, Colour),
    Text(Text),
}

pub(crate) struct Figure {
    width: f32,
    height: f32,
    marks: Vec<Mark>,
}

/// A mark with no text left in it.
enum Outline {
    Stroked(Path, Pen),
    Filled(Path, Colour),
}

impl Figure {
    pub(crate) fn new(width: f32, height: f32) -> Self {
        let mut figure = Self {
            width,
            height,
            marks: Vec::new(),
        };
        figure.rectangle([0.0, 0.0], [width, height], WHITE);
        figure
    }

    pub(crate) fn line(&mut self, points: impl Into<Vec<Point>>, pen: Pen) {
        self.marks.push(Mark::Line(points.into(), pen));
    }

    pub(crate) fn polygon(&mut self, corners: impl Into<Vec<Point>>, colour: Colour) {
        self.marks.push(Mark::Polygon(corners.into(), colour));
    }

    pub(crate) fn rectangle(&mut self, [left, top]: Point, [right, bottom]: Point, colour: Colour) {
        self.polygon(
            [[left, top], [right, top], [right, bottom], [left, bottom]],
            colour,
        );
    }

    pub(crate) fn text(&mut self, words: &str, place: Point, size: f32, anchor: Anchor) {
        self.marks.push(Mark::Text(Text {
            words: words.into(),
            place,
            size,
            anchor,
            is_turned: false,
        }));
    }

    pub(crate) fn turned_text(&mut self, words: &str, place: Point, size: f32, anchor: Anchor) {
        self.marks.push(Mark::Text(Text {
            words: words.into(),
            place,
            size,
            anchor,
            is_turned: true,
        }));
    }

    /// Letters become shapes, so that no reader needs the font.
    fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.marks.iter().filter_map(|mark| {
            Some(match mark {
                Mark::Line(points, pen) => Outline::Stroked(path_through(points)?, *pen),
                Mark::Polygon(corners, colour) => Outline::Filled(path_through(corners)?, *colour),
                Mark::Text(text) => Outline::Filled(font::outline(text)?, BLACK),
            })
        })
    }
}

fn path_through(points: &[Point]) -> Option<Path> {
    let (&[x, y], rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    for &[x, y] in rest {
        path.line_to(x, y);
    }
    path.finish()
}
