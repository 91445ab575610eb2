//! Two methods on both faces.

use experiment::{Extras, Grid, Job, Quiet, Results};
use facedata::{Design, Synthetic};

#[allow(clippy::print_stdout)]
fn main() -> Result<(), experiment::Error> {
    let mut grid = Grid::default();
    grid.set("method", ["pca", "lda"])?;
    grid.set("face", ["full", "ahf"])?;
    let job = Job::new(
        "demo",
        Synthetic::default().faces(),
        vec![Design::new("first:4".parse()?)],
        &[grid],
    )?;
    let results = Results::of(job.run(&Extras::default(), &Quiet)?);
    assert_eq!(results.cells().rows.len(), 4);
    print!("{}", results.cells().to_csv());
    Ok(())
}
