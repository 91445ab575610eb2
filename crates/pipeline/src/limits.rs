//! The largest jobs that are attempted. Past a limit they are refused before the work starts.

use crate::Error;

/// Bytes of all prepared images together.
pub const TABLE_BYTES: u64 = 12 << 30;
/// The side of a decomposed matrix: the lesser of the training images and the values in one.
pub const DECOMPOSED_SIDE: usize = 12_000;
/// Training images of an SVM, whose kernel matrix grows with their square.
pub const SVM_IMAGES: usize = 20_000;
/// Each side of `size`.
pub const SIZE: u32 = 4096;

/// Refuses `what` unless so many more bytes of memory are to be had.
pub(crate) fn check_memory(
    what: &'static str,
    bytes: u64,
    remedy: &'static str,
) -> Result<(), Error> {
    facedata::memory::check(bytes).map_err(|shortage| Error::Memory {
        what,
        shortage,
        remedy,
    })
}
