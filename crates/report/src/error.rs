/// Why a report could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Output(#[from] experiment::Error),
    #[error("a report could not be drawn: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn drawing(cause: impl ToString) -> Self {
        Self::Drawing(cause.to_string())
    }
}
