use plan_conformance_mock_producer::Traffic;

/// What the suite saw for itself during a case, and the secrets that it looks for in that.
#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) traffic: Traffic,
    /// A word that only the case's body holds.
    pub(crate) canary: String,
    /// The account's key in hex, if the case has one.
    pub(crate) private_key: Option<String>,
    /// By how many bytes the wallet's peak memory grew, if that was measured.
    pub(crate) memory_growth: Option<u64>,
}
