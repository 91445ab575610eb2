//! The largest jobs that are attempted. Past a limit they are refused before the work starts.

/// Combinations of settings in one grid.
pub const RECIPES: usize = 10_000;
/// Recipes times probes, over all splits of one job.
pub const ANSWERS: usize = 100_000_000;
/// Scores that are exported, or that one recipe pools over folds.
pub const SCORES: usize = 20_000_000;
/// Rows of `splits.csv`. Longer splits, such as leave-one-out of a large set, are in `splits.json` alone.
pub const SPLIT_ROWS: usize = 1_000_000;
/// Bytes of a plan.
pub const PLAN_BYTES: u64 = 1 << 20;
/// Bytes of a `results.json`.
pub const RESULTS_BYTES: u64 = 4 << 30;
