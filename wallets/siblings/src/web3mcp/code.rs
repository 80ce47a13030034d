//! The code that runs when a contract is called: its own, and that of the proxies' targets.

use alloy_dyn_abi::DynSolType;
use alloy_primitives::{Address, B256, Bytes, Selector, U256, hex, keccak256};
use plan_conformance_adapter::Failure;
use serde_json::json;

use super::chain::{Chain, encode_call};

const MAX_PROXIES: usize = 4;

/// A contract's code, and then that of each implementation behind it.
#[derive(PartialEq, Eq)]
pub(super) struct Code(Vec<(Address, Bytes)>);

impl Code {
    pub(super) fn at(chain: &dyn Chain, contract: Address) -> Result<Self, Failure> {
        let (mut layers, mut next) = (Vec::new(), Some(contract));
        while let Some(address) = next {
            let code: Bytes = chain.ask("eth_getCode", json!([address, "latest"]))?;
            if code.is_empty() {
                return Err(Failure::refused(format!("{address} has no code")));
            } else if layers.len() > MAX_PROXIES {
                return Err(Failure::refused(format!(
                    "{contract} is behind too many proxies"
                )));
            }
            next = implementation(chain, address, &code)?;
            layers.push((address, code));
        }
        Ok(Self(layers))
    }

    /// Whether an instruction pushes the selector, as a dispatcher does. Data does not count.
    pub(super) fn has(&self, selector: Selector) -> bool {
        let wanted = U256::from_be_slice(&selector[..]);
        self.0.iter().any(|(_, code)| {
            let mut rest = &code[..];
            while let Some((&opcode, after)) = rest.split_first() {
                let width = match opcode {
                    0x60..=0x7f => usize::from(opcode - 0x5f),
                    _ => 0,
                };
                let operand;
                (operand, rest) = after.split_at(width.min(after.len()));
                if (1..=4).contains(&width) && U256::from_be_slice(operand) == wanted {
                    return true;
                }
            }
            false
        })
    }
}

/// The target of an EIP-1167 clone, or of a proxy by EIP-1967, ZeppelinOS or EIP-1822.
fn implementation(
    chain: &dyn Chain,
    proxy: Address,
    code: &[u8],
) -> Result<Option<Address>, Failure> {
    let cloned = (code.strip_prefix(&hex!("363d3d373d3d3d363d73")))
        .and_then(|it| it.strip_suffix(&hex!("5af43d82803e903d91602b57fd5bf3")));
    if let Some(target) = cloned.and_then(|it| Address::try_from(it).ok()) {
        return Ok(Some(target));
    }
    for (label, below) in [
        ("eip1967.proxy.implementation", 1),
        ("org.zeppelinos.proxy.implementation", 0),
        ("PROXIABLE", 0),
        ("eip1967.proxy.beacon", 1),
    ] {
        let slot = U256::from_be_bytes(keccak256(label).0) - U256::from(below);
        let stored: B256 = chain.ask("eth_getStorageAt", json!([proxy, slot, "latest"]))?;
        match Address::from_word(stored) {
            Address::ZERO => {}
            beacon if label.ends_with("beacon") => {
                let data = encode_call("implementation()", Vec::new());
                return Ok(chain.view(beacon, data, DynSolType::Address)?.as_address());
            }
            target => return Ok(Some(target)),
        }
    }
    Ok(None)
}
