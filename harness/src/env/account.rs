/// A throwaway account, in lower-case hex.
#[derive(Clone)]
pub(crate) struct Account {
    pub(crate) address: String,
    pub(crate) private_key: String,
}

impl Account {
    /// The account for `name`, which is the same every time.
    #[cfg(feature = "chain")]
    pub(super) fn derive(name: &str) -> Option<Self> {
        let key = alloy_primitives::keccak256(format!("plan-conformance account for {name}"));
        let signer = alloy_signer_local::PrivateKeySigner::from_bytes(&key).ok()?;
        Some(Self {
            address: format!("{:#x}", signer.address()),
            private_key: key.to_string(),
        })
    }

    #[cfg(not(feature = "chain"))]
    pub(super) fn derive(_: &str) -> Option<Self> {
        None
    }
}
