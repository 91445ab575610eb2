//! A matrix that many rows are multiplied by, packed once.

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use crate::Rows;
use crate::isa::Isa;
use crate::products::{PASS_BYTES, TASK_COLUMNS, add_pass};
use crate::tile::{TILE_ROWS, WideProduct};

/// Values of each row handled in one pass.
const PASS: usize = PASS_BYTES / size_of::<f64>();
/// Multiplications below which a second thread does not pay.
const SHARED_WORK: usize = 1 << 18;

/// The columns of a matrix, rearranged for fast products with rows.
#[derive(Clone, Debug)]
pub struct Basis {
    isa: Isa,
    /// For each pass, the panels of that share of every column.
    passes: Vec<Vec<f64>>,
    shape: (usize, usize),
}

impl Basis {
    /// Packs a copy of `matrix`.
    pub fn new(matrix: MatRef<'_, f64>) -> Self {
        Self::on(Isa::best(), matrix)
    }

    fn on(isa: Isa, matrix: MatRef<'_, f64>) -> Self {
        let (lanes, (length, count)) = (isa.panel_rows::<f64>(), matrix.shape());
        let pack = |start: usize| {
            let share = matrix.subrows(start, PASS.min(length - start));
            let mut panels = vec![0.0; share.nrows() * count.next_multiple_of(lanes)];
            for (index, column) in share.col_iter().enumerate() {
                let panel = &mut panels[index / lanes * lanes * share.nrows() + index % lanes..];
                panel
                    .iter_mut()
                    .step_by(lanes)
                    .zip(column.iter())
                    .for_each(|(out, v)| *out = *v);
            }
            panels
        };
        let passes = (0..length)
            .into_par_iter()
            .step_by(PASS)
            .with_min_len(8)
            .map(pack)
            .collect();
        Self {
            isa,
            passes,
            shape: (length, count),
        }
    }

    /// `rows` times the matrix, less `offset` in each row. No column depends on the others.
    ///
    /// # Panics
    /// If the rows are not as long as the matrix's columns, or `offset` as its rows.
    pub fn apply(&self, rows: &dyn Rows, offset: &[f64]) -> Mat<f64> {
        assert_eq!(
            (rows.width(), offset.len()),
            self.shape,
            "the shapes must agree"
        );
        let mut out = Mat::zeros(rows.count(), offset.len());
        if out.nrows() == 0 || out.ncols() == 0 {
            return out;
        }
        let finish = |mut out: MatMut<'_, f64>, totals: &[f64]| {
            for (column, (out, less)) in out.as_mut().col_iter_mut().zip(offset).enumerate() {
                let totals = totals[column..].iter().step_by(offset.len());
                out.iter_mut()
                    .zip(totals)
                    .for_each(|(out, total)| *out = total - less);
            }
        };
        let least = |work: usize| SHARED_WORK / work.max(1);
        if rows.count() < TILE_ROWS {
            // Few rows wait on memory, so the threads share out the passes.
            let size = rows.count() * offset.len();
            let passes = (0..self.passes.len())
                .into_par_iter()
                .with_min_len(least(size * PASS));
            let parts = passes.map_init(Vec::new, |buffer, pass| {
                let mut totals = vec![0.0; size];
                self.add(rows, 0, pass, buffer, &mut totals);
                totals
            });
            let mut totals = vec![0.0; size];
            for part in parts.collect::<Vec<_>>() {
                totals
                    .iter_mut()
                    .zip(part)
                    .for_each(|(total, part)| *total += part);
            }
            finish(out.as_mut(), &totals);
        } else {
            let tasks = out.par_row_chunks_mut(TASK_COLUMNS).enumerate();
            let tasks = tasks.with_min_len(least(TASK_COLUMNS * self.shape.0 * self.shape.1));
            tasks.for_each_init(
                <(Vec<_>, Vec<_>)>::default,
                |(buffer, totals), (task, out)| {
                    totals.clear();
                    totals.resize(out.nrows() * offset.len(), 0.0);
                    for pass in 0..self.passes.len() {
                        self.add(rows, task * TASK_COLUMNS, pass, buffer, totals);
                    }
                    finish(out, totals);
                },
            );
        }
        out
    }

    /// Adds one pass to the row-major `totals` of the rows from `first` on.
    fn add(
        &self,
        rows: &dyn Rows,
        first: usize,
        pass: usize,
        buffer: &mut Vec<f64>,
        totals: &mut [f64],
    ) {
        let depth = PASS.min(self.shape.0 - pass * PASS);
        let mut totals: Vec<&mut [f64]> = totals.chunks_exact_mut(self.shape.1).collect();
        buffer.resize(totals.len() * depth, 0.0);
        for (values, row) in buffer.chunks_exact_mut(depth).zip(first..) {
            rows.read(row, pass * PASS, values);
        }
        add_pass::<WideProduct>(self.isa, buffer, &self.passes[pass], depth, &mut totals);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_equals_the_definition() {
        let numbers = |rows, columns| {
            Mat::from_fn(rows, columns, |i, j| {
                ((i * 31 + j * j * 7) % 19) as f64 - 9.0
            })
        };
        for (count, length, width) in [
            (0, 3, 2),
            (2, 0, 3),
            (7, 3, 0),
            (1, 5000, 140),
            (5, 257, 1),
            (101, 600, 33),
        ] {
            let (rows, matrix) = (numbers(count, length), numbers(length, width));
            let offset: Vec<f64> = (0..width).map(|column| column as f64).collect();
            let expected = &rows * &matrix - Mat::from_fn(count, width, |_, j| offset[j]);
            for isa in Isa::available() {
                let found = Basis::on(isa, matrix.as_ref()).apply(&rows, &offset);
                assert!(found == expected, "{isa:?} {count} {length} {width}");
            }
        }
    }
}
