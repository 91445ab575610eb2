//! The main table of a small experiment.

use experiment::facedata::{Design, Synthetic};
use experiment::{Extras, Grid, Job, Quiet, Results};
use report::Report;

#[allow(clippy::print_stdout)]
fn main() -> Result<(), experiment::Error> {
    let mut grid = Grid::default();
    grid.set("method", ["pca", "lda"])?;
    let designs = vec![Design::new("first:4".parse()?)];
    let job = Job::new("demo", Synthetic::default().faces(), designs, &[grid])?;
    let results = Results::of(job.run(&Extras::default(), &Quiet)?);

    let report = Report::of(&results, false);
    assert_eq!(report.sections[0].tables[0].rows.len(), 2);
    print!("{}", report.sections[0].tables[0].to_csv());
    Ok(())
}
