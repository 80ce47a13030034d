//! Reads the parameter of `wallet_sendCalls`.

use std::collections::BTreeMap;

use alloy_primitives::{Address, U256, hex};
use plan_conformance_adapter::Failure;
use plan_conformance_reference_wallet::{Account, Call};
use serde::Deserialize;
use serde_json::Value;

use super::{Code, invalid};

const MAX_ID_CHARACTERS: usize = 8194;
const MAX_CALLS: usize = 512;

/// A request that the wallet can carry out.
pub(super) struct Request {
    pub(super) id: Option<String>,
    pub(super) calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    #[serde(rename = "version")]
    _version: String,
    id: Option<String>,
    from: Option<String>,
    chain_id: String,
    /// Every batch of this wallet is atomic.
    #[serde(rename = "atomicRequired")]
    _atomic_required: bool,
    calls: Vec<CallParams>,
    #[serde(default)]
    capabilities: Capabilities,
}

#[derive(Deserialize)]
struct CallParams {
    to: String,
    data: Option<String>,
    value: Option<String>,
    #[serde(default)]
    capabilities: Capabilities,
}

type Capabilities = BTreeMap<String, Capability>;

#[derive(Deserialize)]
struct Capability {
    #[serde(default)]
    optional: bool,
}

impl Request {
    pub(super) fn read(params: &Value, account: &Account) -> Result<Self, Failure> {
        let params = Params::deserialize(params).map_err(invalid)?;
        let calls = params.calls.iter().map(CallParams::read);
        let calls: Vec<_> = calls.collect::<Result<_, _>>()?;
        if calls.is_empty() {
            return Err(invalid("`calls` is empty"));
        } else if params
            .id
            .as_ref()
            .is_some_and(|it| it.len() > MAX_ID_CHARACTERS)
        {
            return Err(invalid("`id` is too long"));
        } else if params.chain_id.starts_with("0x0") && params.chain_id != "0x0" {
            return Err(invalid("`chainId` has a leading zero"));
        } else if quantity(&params.chain_id)? != U256::from(account.chain_id()) {
            return Err(Code::UnsupportedChain.failure("the wallet is on another chain"));
        } else if calls.len() > MAX_CALLS {
            return Err(Code::TooLarge.failure(format!("a batch has at most {MAX_CALLS} calls")));
        }
        params
            .from
            .iter()
            .try_for_each(|it| check_account(it, account))?;
        let of_calls = params.calls.iter().flat_map(|it| &it.capabilities);
        if let Some((name, _)) = params
            .capabilities
            .iter()
            .chain(of_calls)
            .find(|it| !it.1.optional)
        {
            return Err(Code::UnsupportedCapability.failure(format!("the wallet lacks {name:?}")));
        }
        Ok(Self {
            id: params.id,
            calls,
        })
    }
}

impl CallParams {
    fn read(&self) -> Result<Call, Failure> {
        Ok(Call {
            to: address(&self.to)?,
            value: quantity(self.value.as_deref().unwrap_or("0x0"))?,
            data: hex::decode(digits(self.data.as_deref().unwrap_or("0x"))?)
                .map_err(invalid)?
                .into(),
        })
    }
}

pub(super) fn check_account(text: &str, account: &Account) -> Result<(), Failure> {
    match address(text)? == account.address() {
        true => Ok(()),
        false => Err(Code::Unauthorized.failure("this is not the wallet's account")),
    }
}

pub(super) fn quantity(text: &str) -> Result<U256, Failure> {
    match digits(text)? {
        "" => Err(invalid("a number has no digits")),
        digits => U256::from_str_radix(digits, 16).map_err(invalid),
    }
}

fn address(text: &str) -> Result<Address, Failure> {
    digits(text)?.parse().map_err(invalid)
}

fn digits(text: &str) -> Result<&str, Failure> {
    let is_hex = |it: &&str| it.bytes().all(|it| it.is_ascii_hexdigit());
    (text.strip_prefix("0x").filter(is_hex)).ok_or_else(|| invalid("a value is not hex with `0x`"))
}
