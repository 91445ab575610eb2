//! PCA of three points on a line.

use subspace::faer::mat;

use subspace::{Components, Pca};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), subspace::Error> {
    let samples = mat![[1.0, 1.0], [2.0, 2.0], [3.0, 3.0]];
    let pca = Pca::new(Components::Count(1)).fit(&samples)?;
    let codes = pca.transform(&samples)?;
    assert!((codes[(2, 0)] - 2f64.sqrt()).abs() < 1e-12);
    println!("{codes:?}");
    Ok(())
}
