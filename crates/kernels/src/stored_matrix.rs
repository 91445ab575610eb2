//! A matrix in serde's formats, for `#[serde(with = "stored_matrix")]`: its shape, and then its values
//! column after column.

use faer::{Mat, MatRef};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
struct Stored {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

/// Writes `matrix`.
pub fn serialize<S: Serializer>(matrix: &Mat<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    let values = matrix
        .col_iter()
        .flat_map(|column| column.iter().copied())
        .collect();
    Stored {
        rows: matrix.nrows(),
        columns: matrix.ncols(),
        values,
    }
    .serialize(serializer)
}

/// Reads a matrix, unless it is empty or its values do not fill its shape.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mat<f64>, D::Error> {
    let Stored {
        rows,
        columns,
        values,
    } = Stored::deserialize(deserializer)?;
    if values.is_empty() || rows.checked_mul(columns) != Some(values.len()) {
        return Err(D::Error::custom("a matrix's values do not fill its shape"));
    }
    Ok(MatRef::from_column_major_slice(&values, rows, columns).to_owned())
}
