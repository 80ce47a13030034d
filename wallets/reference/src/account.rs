//! An account on one chain, and what every stage asks the node about it.

use alloy_primitives::{Address, B256, Bytes, U64, U256};
use alloy_signer_local::PrivateKeySigner;
use plan_conformance_contract::{Block, Plan, Quantity};
use serde::Deserialize;
use serde_json::json;

use crate::{Error, Fault, Node};

/// What the code of a delegated account starts with, by EIP-7702.
const DELEGATION_PREFIX: [u8; 3] = [0xef, 0x01, 0x00];

/// A key, the chain that the owner uses it on, and a node of that chain.
#[derive(Debug, Clone)]
pub struct Account {
    pub(crate) node: Node,
    pub(crate) chain_id: u64,
    pub(crate) signer: PrivateKeySigner,
    pub(crate) delegate: Address,
}

#[doc(hidden)]
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub number: U64,
    pub(crate) hash: B256,
    pub gas_limit: U64,
    #[serde(default)]
    pub timestamp: U64,
    #[serde(default)]
    pub(crate) base_fee_per_gas: U64,
}

impl Account {
    /// The account of `signer`, which runs its batches through the code at `delegate`.
    pub fn new(node: Node, chain_id: u64, signer: PrivateKeySigner, delegate: Address) -> Self {
        Self {
            node,
            chain_id,
            signer,
            delegate,
        }
    }

    /// The account's address.
    pub fn address(&self) -> Address {
        self.signer.address()
    }

    /// The chain that the owner configured.
    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    /// The owner's node.
    pub fn node(&self) -> &Node {
        &self.node
    }

    /// Refuses a plan that is for another chain or another sender, or that hands calldata to the
    /// account itself: its delegate could turn that into calls which no policy has seen.
    pub fn bind(&self, plan: &Plan) -> Result<(), Error> {
        self.bind_chain(plan.chain_id())?;
        let sender = Address::from(plan.sender().0);
        if sender != self.address() {
            return Err(Error::OtherSender(sender, self.address()));
        }
        let mut steps = plan.steps().iter();
        if steps.any(|step| step.to() == plan.sender() && !step.data().is_empty()) {
            return Err(Error::CallsItself);
        }
        Ok(())
    }

    pub(crate) fn bind_chain(&self, chain_id: Quantity) -> Result<(), Error> {
        if chain_id != self.chain_id.into() {
            return Err(Error::OtherChain(chain_id, self.chain_id));
        }
        Ok(())
    }

    /// Asked anew by each stage, since an endpoint can be pointed elsewhere at any time.
    pub(crate) fn check_node(&self) -> Result<(), Fault> {
        let served: U256 = self.node.request("eth_chainId", json!([]))?;
        if served != U256::from(self.chain_id) {
            let message = format!("the node serves chain {served}, not {}", self.chain_id);
            return Err(Fault::Setup(message));
        }
        Ok(())
    }

    /// The code that the account has once it is delegated to the wallet's delegate.
    pub(crate) fn delegation_code(&self) -> Bytes {
        [&DELEGATION_PREFIX[..], self.delegate.as_slice()]
            .concat()
            .into()
    }

    /// Whether a batch needs an authorization first. Fails if no batch can run.
    pub(crate) fn needs_delegation(&self, block: Block) -> Result<bool, Fault> {
        let code_of = |address: Address| {
            self.node
                .request::<Bytes>("eth_getCode", json!([address, block.to_string()]))
        };
        // A batch that is sent to no code succeeds, and does nothing.
        if code_of(self.delegate)?.is_empty() {
            let message = format!("the batch delegate {} has no code", self.delegate);
            return Err(Fault::Setup(message));
        }
        let (code, wanted) = (code_of(self.address())?, self.delegation_code());
        let is_delegation = code.len() == wanted.len() && code.starts_with(&DELEGATION_PREFIX);
        if !code.is_empty() && !is_delegation {
            return Err(Fault::Setup(
                "the account is a contract, and cannot delegate".into(),
            ));
        }
        Ok(code != wanted)
    }
}

impl Node {
    #[doc(hidden)]
    pub fn header(&self, block: Block) -> Result<Header, Fault> {
        let params = json!([block.to_string(), false]);
        let header: Option<Header> = self.request("eth_getBlockByNumber", params)?;
        header.ok_or_else(|| Fault::Setup(format!("the node has no block {block}")))
    }
}
