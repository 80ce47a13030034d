//! ENS, through its Universal Resolver. Off-chain look-ups are never followed.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Address, U256, address, keccak256};
use plan_conformance_adapter::Failure;
use plan_conformance_adapter::web3mcp::{DIGEST_MISMATCH, Trust};
use plan_conformance_siblings::web3mcp::{dns_encode, namehash};

use super::chain::{Chain, encode_call};

const RESOLVER: Address = address!("0xeeeeeeee14d718c2b47d9923deab1335e144eeee");
const ETHER: u64 = 60;

/// The bytes of a name's manifest record, once they match its digest record.
pub(super) fn manifest(chain: &dyn Chain, name: &str) -> Result<Vec<u8>, Failure> {
    let manifest = text(chain, name, "org.web3mcp.manifest")?;
    let digest = text(chain, name, "org.web3mcp.digest")?;
    if manifest.is_empty() {
        Err(Failure::refused("the name publishes no manifest"))
    } else if !digest.eq_ignore_ascii_case(keccak256(&manifest).to_string().as_bytes()) {
        let message = "the digest record is not the keccak256 of the manifest record";
        Err(Failure::refused(message).with_reason(DIGEST_MISMATCH))
    } else {
        Ok(manifest)
    }
}

/// A contract is its publisher's if its primary name is the publisher's, or one below it.
pub(super) fn trust(chain: &dyn Chain, contract: Address, publisher: &str) -> Trust {
    let arguments = vec![
        contract.to_vec().into(),
        U256::from(ETHER).into(),
        no_gateways(),
    ];
    let data = encode_call("reverseWithGateways(bytes,uint256,string[])", arguments);
    let primary = chain.view(RESOLVER, data, DynSolType::String).ok();
    match primary
        .as_ref()
        .and_then(|it| it.as_str()?.strip_suffix(publisher))
    {
        Some(rest) if rest.is_empty() || rest.ends_with('.') => Trust::OwnerVerified,
        _ => Trust::NameOnly,
    }
}

/// A text record as bytes, since decoding it as a string would replace what is not UTF-8.
fn text(chain: &dyn Chain, name: &str, key: &str) -> Result<Vec<u8>, Failure> {
    let record = vec![
        DynSolValue::FixedBytes(namehash(name), 32),
        key.to_owned().into(),
    ];
    let inner = encode_call("text(bytes32,string)", record);
    let arguments = vec![
        dns_encode(name).into(),
        inner.to_vec().into(),
        no_gateways(),
    ];
    let data = encode_call("resolveWithGateways(bytes,bytes,string[])", arguments);
    let encoded = chain.view(RESOLVER, data, DynSolType::Bytes)?;
    match DynSolType::Bytes.abi_decode(encoded.as_bytes().unwrap_or_default()) {
        Ok(DynSolValue::Bytes(text)) => Ok(text),
        _ => Ok(Vec::new()),
    }
}

fn no_gateways() -> DynSolValue {
    DynSolValue::Array(Vec::new())
}
