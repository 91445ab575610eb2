//! Eigenfaces on the average-half-face. Give it a folder with a sub-folder for each person.

use classify::{Metric, NearestNeighbour};
use facedata::{FloatImage, Options};
use subspace::{Components, Pca};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder of faces")?;
    let faces = facedata::open(folder, &Options::default())?;
    let split = faces.split("first:5")?;
    let half = |image: &FloatImage| symmetry::Face::AverageHalf.of(image);
    let (train, labels) = faces.matrix(split.train(), half)?;
    let (probes, truth) = faces.matrix(split.probes(), half)?;

    let pca = Pca::new(Components::Count(80)).fit(&train)?;
    let nearest = NearestNeighbour::new(Metric::L2).fit(&pca.transform(&train)?, &labels)?;
    let distances = nearest.distances(&pca.transform(&probes)?)?;
    println!(
        "rank-1: {}",
        eval::Cmc::new(&distances, &labels, &truth)?.rank_1()
    );
    Ok(())
}
