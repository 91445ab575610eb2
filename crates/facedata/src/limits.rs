//! The most that the loaders accept. Past a limit they refuse at once.

/// Pixels in one image.
pub const IMAGE_PIXELS: u64 = 120_000_000;
/// Bytes of one image file, after bzip2 is undone.
pub const IMAGE_BYTES: u64 = 512 << 20;
/// Bytes of a list, an eye file or another text file.
pub const TEXT_BYTES: u64 = 256 << 20;
/// Bytes of a `.npy` or `.mat` file, and of a variable in the latter once it is unpacked.
pub const MATRIX_BYTES: u64 = 3 << 30;
/// Rows of a list, and files under a folder.
pub const ENTRIES: usize = 2_000_000;
/// Samples in all the splits of one design together.
pub const SPLIT_ENTRIES: usize = 50_000_000;
