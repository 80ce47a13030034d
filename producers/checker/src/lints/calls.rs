//! What is wrong with a plan's calls, as far as that shows without a chain.

use std::collections::BTreeMap;

use alloy_primitives::hex;
use plan_conformance_outline::Span;

use crate::Lint;
use crate::findings::Reporter;
use crate::token_calls::{Function, Grant, PERMIT2};

/// Ends the attribution that ERC-8021 appends to any calldata.
const ATTRIBUTION_MARK: [u8; 16] = hex!("80218021802180218021802180218021");

/// A step's transaction, with its calldata decoded.
pub(super) struct Call<'a> {
    transaction: Span<'a>,
    data_node: Span<'a>,
    pub(super) data: Vec<u8>,
}

impl<'a> Call<'a> {
    pub(super) fn of(step: Span<'a>) -> Option<Self> {
        let transaction = step.get("transaction")?;
        let (data_node, text) = transaction.string("data")?;
        Some(Self {
            transaction,
            data_node,
            data: const_hex::decode(text.strip_prefix("0x")?).ok()?,
        })
    }

    pub(super) fn grant(&self) -> Option<Grant> {
        Grant::of(self.transaction.string("to")?.1.parse().ok()?, &self.data)
    }
}

pub(super) fn calls(calls: &[Option<Call<'_>>], report: &mut Reporter<'_>) {
    let mut unlimited = BTreeMap::new();
    for call in calls.iter().flatten() {
        if let Some(function) = Function::called_by(&call.data) {
            length(call, function, report);
            value(call, function, report);
        }
        gas(call, report);
        match call.grant() {
            Some(it) if it.is_unlimited => _ = unlimited.insert(it.allowance, call.data_node),
            Some(it) if it.replaces => _ = unlimited.remove(&it.allowance),
            _ => {}
        }
    }
    for (allowance, node) in unlimited.into_iter().filter(|it| it.0.spender != PERMIT2) {
        let message = format_args!(
            "{} keeps an unlimited allowance; approve the exact amount, or end with an \
            `allowance_cleanup`",
            allowance.spender
        );
        report.warn(Lint::UnlimitedApproval, node, message);
    }
}

fn length(call: &Call<'_>, function: &Function, report: &mut Reporter<'_>) {
    let (name, expected, actual) = (function.name, function.length(), call.data.len());
    if actual < expected || actual > expected && !call.data.ends_with(&ATTRIBUTION_MARK) {
        let message = format_args!("a call of {name} is {expected} bytes, and this is {actual}");
        report.warn(Lint::CalldataLength, call.data_node, message);
    }
}

fn value(call: &Call<'_>, function: &Function, report: &mut Reporter<'_>) {
    if let Some((node, value)) = call.transaction.string("value")
        && value != "0"
    {
        let message = format_args!("{} takes no ether; write `0`", function.name);
        report.warn(Lint::TokenCallValue, node, message);
    }
}

fn gas(call: &Call<'_>, report: &mut Reporter<'_>) {
    let Some((node, hint)) = call.transaction.string("gas") else {
        return;
    };
    // By EIP-2028. The floor of EIP-7623 is higher, and not every chain has it.
    let zeros = memchr::memchr_iter(0, &call.data).count();
    let intrinsic = 21_000 + 4 * zeros + 16 * (call.data.len() - zeros);
    if hint.parse().is_ok_and(|it: usize| it < intrinsic) {
        let message = format_args!(
            "this transaction costs {intrinsic} gas before it runs; raise `gas`, or leave it out"
        );
        report.warn(Lint::Gas, node, message);
    }
}
