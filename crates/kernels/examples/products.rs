//! Exact inner products of 8-bit rows.

use faer::MatRef;

#[allow(clippy::print_stdout)]
fn main() {
    let pixels = MatRef::from_row_major_slice(&[1u8, 2, 3, 4, 5, 6], 2, 3);
    let products = kernels::gram(&pixels);
    assert_eq!((products[(0, 0)], products[(0, 1)]), (14.0, 32.0));
    println!("{products:?}");
}
