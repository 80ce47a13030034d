//! The error in which a wallet's own delegate wraps a revert, so that a case can forge one.

use alloy_dyn_abi::DynSolType;
use alloy_primitives::{U256, hex, keccak256};
use plan_conformance_adapter::Identity;
use plan_conformance_cases::feature::WRAPPER_ERROR;

use crate::outcome::{AdapterError, Breakdown, Stop};

/// Its encoding in hex, up to the length of its one `bytes` argument. Every other argument is 1.
pub(super) fn head(wallet: &Identity) -> Result<Option<String>, Stop> {
    if !wallet.has_feature(WRAPPER_ERROR.name) {
        return Ok(None);
    }
    let cause = "`wrapper_error` must be a signature with one `bytes` parameter; any others must be numbers, addresses or flags";
    let garbage = || AdapterError::new(Breakdown::Garbage, cause).instead_of("a valid `hello`");
    let signature = wallet.wrapper_error.as_deref();
    signature.and_then(encode).ok_or_else(garbage).map(Some)
}

fn encode(signature: &str) -> Option<String> {
    use DynSolType::{Address, Bool, Bytes, Int, Uint};
    let list = signature.split_once('(')?.1.strip_suffix(')')?;
    let parse = |it: &str| {
        DynSolType::parse(it)
            .ok()
            .filter(|_| it.bytes().all(|it| it.is_ascii_alphanumeric()))
    };
    let parameters: Vec<_> = list.split(',').map(parse).collect::<Option<_>>()?;
    let mut head = keccak256(signature)[..4].to_vec();
    for parameter in &parameters {
        let word = match parameter {
            Bytes => 32 * parameters.len(),
            Address | Bool | Int(_) | Uint(_) => 1,
            _ => return None,
        };
        head.extend(U256::from(word).to_be_bytes::<32>());
    }
    (parameters.iter().filter(|&it| *it == Bytes).count() == 1).then(|| hex::encode_prefixed(head))
}
