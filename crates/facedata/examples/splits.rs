//! Splits a set of synthetic faces.

use facedata::{Design, Synthetic};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), facedata::Error> {
    let dataset = Synthetic::default().faces();
    let splits = Design::new("first:4".parse()?).splits(&dataset, None)?;
    assert_eq!(splits[0].train.len(), 4 * dataset.people().len());
    assert_eq!(dataset.load(0)?.dimensions(), (64, 80));
    println!("{} training images", splits[0].train.len());
    Ok(())
}
