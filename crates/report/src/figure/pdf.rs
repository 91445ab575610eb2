//! A figure as one page of PDF, which pdfLaTeX can include.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Finish, Pdf, Rect, Ref};
use tiny_skia::{Path, PathSegment, Point};

use super::{Figure, Outline};
use crate::Error;

/// Points for each pixel, which makes a plot about as wide as a column of a paper.
const SCALE: f32 = 0.55;
/// Coordinates are written as whole numbers of so many parts of a pixel, which is short and quick.
const PARTS: f32 = 50.0;

impl Figure {
    pub(crate) fn pdf(&self) -> Result<Vec<u8>, Error> {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        let packed = packed
            .write_all(&self.content())
            .and_then(|()| packed.finish())
            .map_err(Error::drawing)?;

        let [catalogue, pages, page, content] = [1, 2, 3, 4].map(Ref::new);
        let mut pdf = Pdf::new();
        // pdfTeX warns of any version later than its own.
        pdf.set_version(1, 4);
        pdf.catalog(catalogue).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        let mut only = pdf.page(page);
        only.parent(pages)
            .media_box(Rect::new(0.0, 0.0, SCALE * self.width, SCALE * self.height));
        only.contents(content).resources();
        only.finish();
        pdf.stream(content, &packed).filter(Filter::FlateDecode);
        Ok(pdf.finish())
    }

    fn content(&self) -> Vec<u8> {
        let mut content = Content::new();
        content.transform([
            SCALE / PARTS,
            0.0,
            0.0,
            -SCALE / PARTS,
            0.0,
            SCALE * self.height,
        ]);
        content.set_line_join(LineJoinStyle::RoundJoin);
        for outline in self.outlines() {
            let (Outline::Filled(_, colour) | Outline::Stroked(_, super::Pen { colour, .. })) =
                outline;
            let [red, green, blue] = colour.map(|level| f32::from(level) / 255.0);
            match outline {
                Outline::Filled(path, _) => {
                    trace(content.set_fill_rgb(red, green, blue), &path).fill_nonzero();
                }
                Outline::Stroked(path, pen) => {
                    content
                        .set_stroke_rgb(red, green, blue)
                        .set_line_width(PARTS * pen.width);
                    content.set_dash_pattern(
                        pen.dash.into_iter().flatten().map(|length| PARTS * length),
                        0.0,
                    );
                    trace(&mut content, &path).stroke();
                }
            }
        }
        content.finish().into_vec()
    }
}

fn trace<'a>(content: &'a mut Content, path: &Path) -> &'a mut Content {
    let whole = |point: Point| [point.x, point.y].map(|value| (PARTS * value).round());
    let mut last = Point::zero();
    for segment in path.segments() {
        let points = match segment {
            PathSegment::MoveTo(end) | PathSegment::LineTo(end) => [end; 3],
            // PDF has only cubic curves. This one is the same curve.
            PathSegment::QuadTo(control, end) => {
                [towards(last, control), towards(end, control), end]
            }
            PathSegment::CubicTo(first, second, end) => [first, second, end],
            PathSegment::Close => [last; 3],
        };
        let [[x1, y1], [x2, y2], [x, y]] = points.map(whole);
        match segment {
            PathSegment::MoveTo(_) => content.move_to(x, y),
            PathSegment::LineTo(_) => content.line_to(x, y),
            PathSegment::Close => content.close_path(),
            _ => content.cubic_to(x1, y1, x2, y2, x, y),
        };
        last = points[2];
    }
    content
}

/// Two thirds of the way.
fn towards(from: Point, to: Point) -> Point {
    Point::from_xy((from.x + 2.0 * to.x) / 3.0, (from.y + 2.0 * to.y) / 3.0)
}
