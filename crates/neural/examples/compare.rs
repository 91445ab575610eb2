//! How alike the main faces of two photographs are: `compare DETECTOR EMBEDDER IMAGE IMAGE`.

use neural::{Detector, Embedder, crop};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [detector, embedder, first, second] = &arguments[..] else {
        return Err("give the two networks, and then two photographs".into());
    };
    let detector = Detector::open(detector)?;
    let embedder = Embedder::open(embedder)?;
    let embed = |path: &str| -> Result<Vec<f32>, Box<dyn std::error::Error>> {
        let photograph = image::open(path)?.into_rgb8();
        let face = detector
            .main_face(&photograph)?
            .ok_or("no face was found")?;
        Ok(embedder.embed(&crop(&photograph, &face.points))?)
    };
    let cosine: f32 = embed(first)?
        .iter()
        .zip(embed(second)?)
        .map(|(a, b)| a * b)
        .sum();
    println!("{cosine:.3}");
    Ok(())
}
