//! The widths and shapes of letters, from a font that is built in.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::{Anchor, Text};

/// How far the baseline is below the middle of the letters, as a share of their size.
pub(super) const BASELINE: f32 = 0.35;

static FONT: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is whole"));

/// A letter that the font lacks is shown by its number, so that names stay distinct.
fn glyphs(words: &str) -> impl Iterator<Item = GlyphId> {
    words
        .chars()
        .flat_map(|letter| match FONT.glyph_index(letter) {
            Some(glyph) => vec![glyph],
            None => glyphs(&format!("[U+{:04X}]", u32::from(letter))).collect(),
        })
}

fn advance(glyph: GlyphId) -> f32 {
    FONT.glyph_hor_advance(glyph).unwrap_or(0).into()
}

pub(crate) fn width_of(words: &str, size: f32) -> f32 {
    glyphs(words).map(advance).sum::<f32>() * size / f32::from(FONT.units_per_em())
}

/// Nothing if the text is blank.
pub(super) fn outline(text: &Text) -> Option<Path> {
    let mut line = Line {
        path: PathBuilder::new(),
        left: 0.0,
    };
    for glyph in glyphs(&text.words) {
        FONT.outline_glyph(glyph, &mut line);
        line.left += advance(glyph);
    }
    let before_place = match text.anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => line.left / 2.0,
        Anchor::End => line.left,
    };
    let scale = text.size / f32::from(FONT.units_per_em());
    let to_figure = Transform::from_translate(-before_place, 0.0)
        .post_scale(scale, -scale)
        .post_translate(0.0, BASELINE * text.size)
        .post_rotate(if text.is_turned { -90.0 } else { 0.0 })
        .post_translate(text.place[0], text.place[1]);
    line.path.finish()?.transform(to_figure)
}

/// Letters side by side, in the font's units.
struct Line {
    path: PathBuilder,
    /// Where the next one starts.
    left: f32,
}

impl OutlineBuilder for Line {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.left + x1, y1, self.left + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path
            .cubic_to(self.left + x1, y1, self.left + x2, y2, self.left + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
