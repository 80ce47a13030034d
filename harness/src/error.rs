use plan_conformance_cases::CaseError;

/// The exit status when all is well.
pub const SUCCESS: u8 = 0;
/// The exit status when the wallet is at fault.
pub const AT_FAULT: u8 = 1;
/// The exit status when the suite could not run.
pub const COULD_NOT_RUN: u8 = 2;

/// Why a run gave no report.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The suite could not run. The message holds the remedy.
    #[error("{0}")]
    Setup(String),
    /// The adapter started, and did not answer `hello` as the protocol says.
    #[error("{0}")]
    Adapter(String),
    /// anvil must be installed, which cannot be done from inside the namespace.
    #[error("anvil is not installed")]
    NeedsAnvil,
}

impl RunError {
    pub(crate) fn status(&self) -> u8 {
        match self {
            Self::Adapter(_) => AT_FAULT,
            Self::Setup(_) | Self::NeedsAnvil => COULD_NOT_RUN,
        }
    }
}

impl From<CaseError> for RunError {
    fn from(error: CaseError) -> Self {
        Self::Setup(error.to_string())
    }
}
