//! Inner products between a table's rows, computed once for all faces, splits and methods.

use faer::Mat;
use subspace::Rows;
use symmetry::{Face, Part};

use super::Table;
use crate::{Error, Recipe};

/// The inner products within a pool of rows that some split trains on.
pub struct Gram<'a> {
    /// The rows whose products these are.
    pub table: &'a Table,
    pool: Vec<usize>,
    /// Whether the full face is made from the even and odd parts.
    shared: bool,
    parts: Vec<Part>,
    /// For each part, pool x pool.
    within: Vec<Mat<f64>>,
}

impl<'a> Gram<'a> {
    /// What `recipes` need in order to train on `fewest` or more of the rows in `pool`.
    pub fn new(
        table: &'a Table,
        pool: &[usize],
        fewest: usize,
        recipes: &[Recipe],
    ) -> Result<Self, Error> {
        table.check(pool)?;
        let mut pool = pool.to_vec();
        pool.sort_unstable();
        pool.dedup();
        let values = |face: Face| table.size(face).0 * table.size(face).1;
        let needing = recipes.iter().filter(|recipe| {
            recipe
                .fitting
                .method
                .uses_products(fewest, values(recipe.view()))
        });
        let faces: Vec<Face> = needing.map(|recipe| recipe.view()).collect();
        // Only whole numbers give the same bits by either route.
        let shared = table.all_bytes()
            && faces
                .iter()
                .any(|face| matches!(face, Face::AverageHalf | Face::Weighted(_)));
        let terms = faces
            .iter()
            .flat_map(|face| face.products(table.size(Face::Full).0, shared));
        let mut parts: Vec<Part> = terms.map(|(part, _)| part).collect();
        parts.sort_unstable();
        parts.dedup();
        let within = parts
            .iter()
            .map(|&part| kernels::gram(&table.part(part, &pool)))
            .collect();
        Ok(Self {
            table,
            pool,
            shared,
            parts,
            within,
        })
    }

    /// Some rows, with their inner products with the pool. Those of rows outside the pool are
    /// computed now, so a block's size bounds the memory that probes take.
    pub fn block<'b>(&'b self, rows: &'b [usize]) -> Result<Block<'b>, Error> {
        self.table.check(rows)?;
        let mut others = Vec::new();
        let place = |row: &usize| match self.pool.binary_search(row) {
            Ok(place) => Place::InPool(place),
            Err(_) => {
                others.push(*row);
                Place::Outside(others.len() - 1)
            }
        };
        let places = rows.iter().map(place).collect();
        let across = |&part: &Part| match others.is_empty() {
            true => Mat::new(),
            false => kernels::products(
                &self.table.part(part, &self.pool),
                &self.table.part(part, &others),
            ),
        };
        Ok(Block {
            products: self,
            rows,
            places,
            outside: self.parts.iter().map(across).collect(),
        })
    }
}

/// Rows that are encoded together.
pub struct Block<'a> {
    pub(crate) products: &'a Gram<'a>,
    pub(crate) rows: &'a [usize],
    places: Vec<Place>,
    outside: Vec<Mat<f64>>,
}

/// Where a row's inner products are.
#[derive(Clone, Copy)]
enum Place {
    /// At this column of the pool's own.
    InPool(usize),
    /// At this column of its block's.
    Outside(usize),
}

impl Block<'_> {
    /// The inner products of these rows with the `training` rows, in the view `face`.
    pub(crate) fn against(
        &self,
        face: Face,
        training: &[usize],
    ) -> Result<impl Rows + use<'_>, Error> {
        let Gram {
            table,
            pool,
            shared,
            parts,
            ..
        } = self.products;
        let terms = face.products(table.size(Face::Full).0, *shared).into_iter();
        let terms: Option<_> = terms
            .map(|(part, factor)| Some((parts.binary_search(&part).ok()?, factor)))
            .collect();
        let columns: Option<_> = training
            .iter()
            .map(|row| pool.binary_search(row).ok())
            .collect();
        let (terms, columns) = terms.zip(columns).ok_or(Error::Stages(
            "the inner products were made for other recipes or rows",
        ))?;
        Ok(Mixture {
            block: self,
            terms,
            columns,
        })
    }
}

/// A weighted sum of the parts' inner products.
struct Mixture<'a> {
    block: &'a Block<'a>,
    terms: Vec<(usize, f64)>,
    columns: Vec<usize>,
}

impl Rows for Mixture<'_> {
    fn count(&self) -> usize {
        self.block.rows.len()
    }

    fn width(&self) -> usize {
        self.columns.len()
    }

    fn read(&self, row: usize, start: usize, out: &mut [f64]) {
        out.fill(0.0);
        for &(part, factor) in &self.terms {
            let products = match self.block.places[row] {
                Place::InPool(place) => self.block.products.within[part].col_as_slice(place),
                Place::Outside(column) => self.block.outside[part].col_as_slice(column),
            };
            out.iter_mut()
                .zip(&self.columns[start..])
                .for_each(|(out, &column)| *out += factor * products[column]);
        }
    }
}
