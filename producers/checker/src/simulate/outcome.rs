//! What a simulation found, as JSON and as text.

use std::fmt::{self, Display};

use alloy_primitives::utils::format_units;
use alloy_primitives::{Bytes, U256, hex};
use plan_conformance_adapter::{CallResult, DecodedError};
use plan_conformance_reference_wallet::abi;
use plan_conformance_reports::inert;
use serde::Serialize;
use serde_json::{Value, json};

use crate::token_calls::{Allowance, AllowanceKind};

const MAX_STEPS_SHOWN: usize = 20;

/// What a plan or a read bundle did on the node. As text, it is one line for each fact.
#[derive(Debug, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Simulation {
    /// Every step of the plan ran.
    Executed {
        /// The block after which it ran.
        block: u64,
        /// What its one transaction used.
        gas_used: u64,
        /// The gas of each step.
        steps: Vec<StepGas>,
        /// The sender's balances that changed, apart from the fee.
        changes: Vec<Change>,
        /// The allowances that it touched, and that are not zero after it.
        allowances: Vec<AllowanceLeft>,
        /// Whether it touched more contracts or allowances than were looked at.
        truncated: bool,
    },
    /// The plan failed, and so changed nothing.
    Reverted {
        /// The block after which it ran.
        block: u64,
        /// Where and why.
        #[serde(flatten)]
        revert: Revert,
    },
    /// The bundle's calls were made.
    Read {
        /// One for each call, as the adapter protocol has them.
        results: Vec<CallResult>,
    },
    /// The node could not run it, which says nothing of the producer.
    NotRun {
        /// Why not.
        cause: String,
    },
}

#[derive(Debug, Serialize)]
pub struct StepGas {
    pub(super) step: usize,
    /// As its own transaction, if it can run as one.
    pub(super) gas_used: Option<u64>,
    pub(super) hint: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Revert {
    /// From 1. There is none if the batch itself failed.
    pub(super) step: Option<usize>,
    data: Bytes,
    error: Option<DecodedError>,
    pub(super) cause: String,
}

#[derive(Debug, Serialize)]
pub(super) struct Asset {
    /// Ether has none.
    pub(super) token: Option<String>,
    pub(super) symbol: Option<String>,
    pub(super) decimals: Option<u8>,
}

/// Its amounts are in decimal, and in the asset's smallest unit.
#[derive(Debug, Serialize)]
pub struct Change {
    #[serde(flatten)]
    asset: Asset,
    before: String,
    after: String,
    change: String,
}

#[derive(Debug, Serialize)]
pub struct AllowanceLeft {
    #[serde(flatten)]
    asset: Asset,
    spender: String,
    kind: &'static str,
    before: String,
    after: String,
    unlimited: bool,
    #[serde(skip)]
    pub(super) key: Allowance,
    #[serde(skip)]
    pub(super) has_grown: bool,
}

impl Revert {
    pub(super) fn of_batch(data: Bytes) -> Self {
        Self {
            step: None,
            data,
            error: None,
            cause: "the batch fails and names no step, as when it needs more than a block's gas"
                .into(),
        }
    }

    /// `shortfall` is the wei that the steps send and the wei that the sender holds, if too few.
    pub(super) fn of_step(
        step: usize,
        data: Bytes,
        error: Option<abi::DecodedError>,
        shortfall: Option<(U256, U256)>,
    ) -> Self {
        let error = error.map(error_view);
        let cause = match shortfall {
            Some((sent, held)) => {
                format!("fails: up to here the plan sends {sent} wei, and the sender holds {held}")
            }
            None => reverts_with(&data, error.as_ref()),
        };
        Self {
            step: Some(step),
            cause: format!("step {step} {cause}"),
            data,
            error,
        }
    }

    pub(super) fn undecoded_selector(&self) -> Option<String> {
        let selector = self.data.get(..4).filter(|_| self.error.is_none());
        selector.map(hex::encode_prefixed)
    }
}

pub(super) fn error_view(error: abi::DecodedError) -> DecodedError {
    DecodedError::new(error.name, error.args.into_iter().map(Into::into).collect())
}

pub(super) fn reverts_with(data: &[u8], error: Option<&DecodedError>) -> String {
    let what = match error {
        Some(error) => format!("{}({})", error.name, list(&json!(error.args))),
        None if data.is_empty() => {
            "no data, as when no function matches or the gas runs out".into()
        }
        None if data.len() > 4 => {
            let (selector, rest) = (hex::encode_prefixed(&data[..4]), data.len() - 4);
            format!("the error {selector} and {rest} bytes of arguments")
        }
        None => format!("the error {}", hex::encode_prefixed(data)),
    };
    format!("reverts with {}", inert(&what, 300))
}

/// Decoded values, with commas between them.
fn list(values: &Value) -> String {
    let shown = values.as_array().into_iter().flatten().map(|it| match it {
        Value::Array(_) => format!("[{}]", list(it)),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    });
    Vec::from_iter(shown).join(", ")
}

impl Asset {
    pub(super) fn ether() -> Self {
        Self {
            token: None,
            symbol: Some("ether".into()),
            decimals: Some(18),
        }
    }

    /// Such as `1.5 FIX (0x…)`.
    fn amount(&self, units: &str) -> String {
        let scale = || format_units(units.parse::<U256>().ok()?, self.decimals?).ok();
        let number = match scale() {
            Some(it) if it.contains('.') => it.trim_end_matches('0').trim_end_matches('.').into(),
            _ => format!("{units} units of"),
        };
        format!("{number} {self}")
    }
}

impl Display for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.symbol, &self.token) {
            (Some(symbol), Some(token)) => write!(f, "{symbol} ({token})"),
            (symbol, token) => f.write_str(symbol.as_ref().or(token.as_ref()).map_or("", |it| it)),
        }
    }
}

impl Change {
    pub(super) fn new(asset: Asset, (before, after): (U256, U256)) -> Self {
        let sign = if after < before { "-" } else { "" };
        Self {
            asset,
            before: before.to_string(),
            after: after.to_string(),
            change: format!("{sign}{}", after.abs_diff(before)),
        }
    }
}

impl AllowanceLeft {
    pub(super) fn new(key: Allowance, asset: Asset, (before, after): (U256, U256)) -> Self {
        Self {
            asset,
            spender: key.spender.to_string(),
            kind: match key.kind {
                AllowanceKind::Erc20 => "erc20",
                AllowanceKind::Operator => "operator",
                AllowanceKind::Permit2 => "permit2",
            },
            before: before.to_string(),
            after: after.to_string(),
            unlimited: key.kind.is_unlimited(after),
            key,
            has_grown: after > before,
        }
    }
}

impl Display for AllowanceLeft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amount = match self.unlimited {
            true => format!("any amount of {}", self.asset),
            false => self.asset.amount(&self.after),
        };
        let way = match self.key.kind {
            AllowanceKind::Permit2 => " through Permit2",
            _ => "",
        };
        write!(f, "{} may still spend {amount}{way}", self.spender)
    }
}

impl Display for StepGas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gas_used {
            Some(used) => write!(f, "step {} alone uses {used} gas", self.step)?,
            None => write!(f, "step {} could not be measured alone", self.step)?,
        }
        (self.hint.iter()).try_for_each(|hint| write!(f, "; its hint is {hint}"))
    }
}

impl Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Executed {
                block,
                gas_used,
                steps,
                changes,
                allowances,
                truncated,
            } => {
                writeln!(f, "after block {block}, it runs and uses {gas_used} gas")?;
                for step in steps.iter().take(MAX_STEPS_SHOWN) {
                    writeln!(f, "{step}")?;
                }
                if let Some(more @ 1..) = steps.len().checked_sub(MAX_STEPS_SHOWN) {
                    writeln!(f, "{more} more steps are not listed")?;
                }
                for Change { asset, change, .. } in changes {
                    match change.strip_prefix('-') {
                        Some(units) => writeln!(f, "the sender pays {}", asset.amount(units))?,
                        None => writeln!(f, "the sender gets {}", asset.amount(change))?,
                    }
                }
                allowances.iter().try_for_each(|it| writeln!(f, "{it}"))?;
                if *truncated {
                    return writeln!(f, "it touches more contracts than were checked");
                }
                if changes.is_empty() {
                    writeln!(f, "no change in the sender's ether or tokens was seen")?;
                }
                if allowances.is_empty() {
                    writeln!(f, "it leaves no allowance behind")?;
                }
                Ok(())
            }
            Self::Reverted { block, revert } => {
                writeln!(f, "after block {block}, {}", revert.cause)
            }
            Self::Read { results } => write_results(f, "call ", results),
            Self::NotRun { cause } => writeln!(f, "not simulated: {cause}"),
        }
    }
}

fn write_results(f: &mut fmt::Formatter<'_>, prefix: &str, results: &[CallResult]) -> fmt::Result {
    for (number, result) in (1..).zip(results) {
        let raw = result.return_data.as_deref().unwrap_or("0x");
        let what = match (&result.values, &result.children) {
            _ if !result.success => format!("reverts with {raw}"),
            (Some(values), _) => format!("gives {}", list(&json!(values))),
            (_, Some(children)) => format!("gives {} results", children.len()),
            _ => format!("gives the bytes {raw}"),
        };
        let id = result
            .id
            .as_ref()
            .map(|it| format!(" ({})", inert(it, 128)));
        let id = id.unwrap_or_default();
        writeln!(f, "{prefix}{number}{id} {}", inert(&what, 500))?;
        if let Some(children) = &result.children {
            write_results(f, &format!("{prefix}{number}."), children)?;
        }
    }
    Ok(())
}
