//! The ranks of one probe.

use eval::{Ranker, cmc, wilson};

#[allow(clippy::print_stdout)]
fn main() {
    // Three gallery images, of people 0, 0 and 1, and a probe of person 1.
    let mut ranker = Ranker::new(&[0, 0, 1]);
    let ranks = ranker.rank(&[0.2, 0.3, 0.4], 1).ranks.unwrap();
    assert_eq!((ranks.by_image, ranks.by_person), (3, 2));
    assert_eq!(cmc([ranks.by_person], 2), [0.0, 1.0]);
    assert!(wilson(45, 50).unwrap().low > 0.78);
    println!("{ranks:?}");
}
