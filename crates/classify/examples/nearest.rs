//! The nearest of two points.

use classify::faer::mat;
use classify::{Gallery, Metric};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), classify::Error> {
    let gallery = Gallery::new(&mat![[0.0, 0.0], [3.0, 4.0]], Metric::L2)?;
    let nearest = gallery.nearest(&mat![[3.0, 3.0]], 1)?;
    assert_eq!((nearest[0][0].index, nearest[0][0].distance), (1, 1.0));
    println!("{nearest:?}");
    Ok(())
}
