//! A valid manifest, with its aliases and literals resolved.

use std::collections::BTreeMap;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Address, Selector};

/// A valid manifest.
#[derive(Debug, Clone)]
pub struct Manifest {
    /// The ENS name that publishes it.
    pub name: String,
    /// The chain of its contracts.
    pub chain_id: u64,
    /// The contracts, by alias.
    pub contracts: BTreeMap<String, Address>,
    /// The tools.
    pub tools: Vec<Tool>,
}

/// One tool.
#[derive(Debug, Clone)]
pub struct Tool {
    /// Its name within the manifest.
    pub name: String,
    /// The publisher's own words.
    pub description: String,
    /// Whether it is a write.
    pub is_write: bool,
    /// What an agent gives it, by name.
    pub inputs: BTreeMap<String, Input>,
    /// A read's one call, or a write's steps. An approval is a call like any other.
    pub calls: Vec<Call>,
    /// How a read's number is shown.
    pub output: Option<Output>,
}

/// The type of an input.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    /// A decimal amount, in units of a token or of ether.
    Scaled(Decimals),
    /// A value of this ABI type.
    Plain(DynSolType),
}

/// How many decimal places a unit has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimals {
    /// This many.
    Fixed(u8),
    /// As many as this token says.
    Of(Address),
}

/// How a read's number is shown.
#[derive(Debug, Clone)]
pub struct Output {
    /// Its unit.
    pub decimals: Decimals,
    /// The word after it.
    pub symbol: String,
}

/// One call of a contract.
#[derive(Debug, Clone)]
pub struct Call {
    /// The contract.
    pub to: Address,
    /// The function.
    pub selector: Selector,
    /// Each argument, with its parameter's type.
    pub arguments: Vec<(Argument, DynSolType)>,
    /// The wei that go with it.
    pub value: Option<Argument>,
    /// What the function returns.
    pub returns: Vec<DynSolType>,
}

/// Where an argument comes from.
#[derive(Debug, Clone)]
pub enum Argument {
    /// A literal, or a contract's address.
    Fixed(DynSolValue),
    /// The input of this name.
    Input(String),
    /// The user's account.
    Sender,
}
