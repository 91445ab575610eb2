/// Why distances could not be evaluated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "the distances have {rows} rows, but there are {labels} probes' labels; give a row for each probe"
    )]
    Rows { rows: usize, labels: usize },
    #[error(
        "row {row} of the distances has {columns} values, but there are {labels} gallery labels"
    )]
    Columns {
        row: usize,
        columns: usize,
        labels: usize,
    },
    #[error("row {row} of the distances holds a value that is NaN or infinite")]
    NotFinite { row: usize },
    #[error("no probe has a label that is in the gallery, so none can be recognised")]
    NoKnownProbe,
}
