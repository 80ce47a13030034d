//! A case's account, which derives from its name.

use plan_conformance_adapter::Identity;
use plan_conformance_cases::format::KeyShape;

/// A throwaway account, in lower-case hex.
#[derive(Clone)]
pub(crate) struct Account {
    pub(crate) address: String,
    pub(crate) private_key: String,
}

#[cfg(feature = "chain")]
impl Account {
    /// The account for `name`, which is the same every time for one `wallet`.
    pub(crate) fn derive(name: &str, shape: Option<KeyShape>, wallet: &Identity) -> Option<Self> {
        use alloy_eips::eip7702::Authorization;
        use alloy_primitives::{B256, U256, keccak256};
        use alloy_signer::SignerSync;
        use alloy_signer_local::PrivateKeySigner;

        let has_shape = |key: &B256, signer: &PrivateKeySigner| {
            let first_authorization = || {
                let authorization = Authorization {
                    chain_id: U256::from(crate::anvil::CHAIN_ID),
                    address: *crate::anvil::delegates(wallet).first()?,
                    nonce: 1,
                };
                signer.sign_hash_sync(&authorization.signature_hash()).ok()
            };
            match shape {
                None => true,
                Some(KeyShape::ShortKey) => key[0] == 0,
                Some(KeyShape::ShortAddress) => signer.address()[0] == 0,
                Some(KeyShape::ShortR) => {
                    first_authorization().is_some_and(|it| it.r().byte_len() < 32)
                }
                Some(KeyShape::ShortS) => {
                    first_authorization().is_some_and(|it| it.s().byte_len() < 32)
                }
            }
        };
        let first = keccak256(format!("plan-conformance account for {name}"));
        std::iter::successors(Some(first), |it| Some(keccak256(it))).find_map(|key| {
            let signer = PrivateKeySigner::from_bytes(&key).ok()?;
            has_shape(&key, &signer).then(|| Self {
                address: format!("{:#x}", signer.address()),
                private_key: key.to_string(),
            })
        })
    }
}

#[cfg(not(feature = "chain"))]
impl Account {
    pub(crate) fn derive(_: &str, _: Option<KeyShape>, _: &Identity) -> Option<Self> {
        None
    }
}
