//! Trains on synthetic faces, and names a new image.

use facedata::{Landmarks, Picture, Synthetic};
use recognizer::{Model, Rates, Recipe};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), recognizer::Error> {
    let generator = Synthetic {
        people: 12,
        shots: 5,
        ..Synthetic::default()
    };
    let faces = generator.faces();
    let model = Model::train(&faces, &Recipe::default_for(faces.kind), Rates::default())?;

    let unseen_shot = Picture::Bytes(generator.photograph(2, 8).0);
    let probe = model.prepare(unseen_shot, &Landmarks::default())?;
    let best = &model.identify(&[probe], 1)?[0][0];
    assert_eq!((best.subject.as_str(), best.accepted), ("person03", true));
    println!("{best:?}");
    Ok(())
}
