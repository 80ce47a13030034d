/// A case file that cannot be loaded, or a case whose bytes cannot be built.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct CaseError {
    place: String,
    cause: String,
}

impl CaseError {
    pub(crate) fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }
}
