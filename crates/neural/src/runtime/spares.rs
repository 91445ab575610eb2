//! Memory that one layer is done with, for a later one.
//!
//! Memory that is freed goes back to the system, and getting it again takes longer than most layers do.

/// Enough for the values that these networks hold at once.
const MOST_BUFFERS: usize = 6;
/// What an unusually large image needed is not kept for the next one.
const MOST_KEPT_VALUES: usize = 1 << 22;

#[derive(Debug, Default)]
pub(super) struct Spares(Vec<Vec<f32>>);

impl Spares {
    /// So many values, which are whatever the memory held.
    pub(super) fn take(&mut self, count: usize) -> Vec<f32> {
        let fitting = (0..self.0.len()).filter(|&place| self.0[place].capacity() >= count);
        // Any values past a buffer's length must be cleared, so the nearest length is the cheapest.
        let Some(place) = fitting.min_by_key(|&place| self.0[place].len().abs_diff(count)) else {
            return vec![0.0; count];
        };
        let mut buffer = self.0.swap_remove(place);
        buffer.resize(count, 0.0);
        buffer
    }

    pub(super) fn give(&mut self, buffer: Vec<f32>) {
        if buffer.capacity() <= MOST_KEPT_VALUES {
            self.0.push(buffer);
            self.0
                .sort_by_key(|buffer| std::cmp::Reverse(buffer.capacity()));
            self.0.truncate(MOST_BUFFERS);
        }
    }
}
