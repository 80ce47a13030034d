//! Judges the answers of EIP-5792's methods, where one step asks about a part of them.

use alloy_primitives::{Address, B256, U256};
use plan_conformance_cases::format::{IdQuality, StatusPart};
use plan_conformance_reports::inert;
use serde_json::{Value, json};

use super::status::{self, Execution};
use super::values::counted;
use crate::judge::pattern;
use crate::outcome::{Finding, Refusal, quote};

const MAX_ID_CHARACTERS: usize = 8194;
/// A counter or a clock changes fewer, and 64 random bits almost never do.
const MIN_CHANGED_CHARACTERS: usize = 8;

/// What the suite knows of a request whose status it has asked for.
pub(crate) struct Truth<'a> {
    pub(crate) id: &'a str,
    pub(crate) chain_id: u64,
    pub(crate) account: Address,
    pub(crate) is_atomic_required: bool,
    pub(crate) execution: &'a Execution,
    /// The node's own, for each of the execution's transactions.
    pub(crate) receipts: &'a [Value],
}

pub(crate) fn status_code(result: &Value, expected: &[u64]) -> Result<(), Finding> {
    let code = result["status"].as_u64();
    if expected
        .iter()
        .any(|it| Some(it / 100) == code.map(|it| it / 100))
    {
        return Ok(());
    }
    let expected = Vec::from_iter(expected.iter().map(u64::to_string)).join(" or ");
    Err(Finding::divergence(
        format!("the status {expected}"),
        field(result, "status"),
    ))
}

pub(crate) fn status_part(
    result: &Value,
    part: StatusPart,
    truth: &Truth<'_>,
) -> Result<(), Finding> {
    let (expected, fault) = match part {
        StatusPart::Head => (
            "a status with a `version`, and the request's `id` and `chainId`",
            head(result, truth),
        ),
        StatusPart::Atomic => {
            let must_be_true = truth.is_atomic_required && truth.execution.planned > 1;
            let is_right = result["atomic"]
                .as_bool()
                .is_some_and(|it| it || !must_be_true);
            (
                "a status whose `atomic` says how the calls ran",
                (!is_right).then(|| field(result, "atomic")),
            )
        }
        StatusPart::Receipts => (
            "the node's receipt of each transaction with a call, in their order",
            receipts(result, truth),
        ),
        StatusPart::Logs => (
            "receipts with the logs of the calls, and no others",
            logs(result, truth),
        ),
    };
    fault.map_or(Ok(()), |it| Err(Finding::divergence(expected, it)))
}

fn head(result: &Value, truth: &Truth<'_>) -> Option<String> {
    let checks = [
        ("version", result["version"].is_string()),
        ("id", result["id"] == truth.id),
        (
            "chainId",
            quantity(&result["chainId"]) == Some(U256::from(truth.chain_id)),
        ),
    ];
    checks.iter().find(|it| !it.1).map(|it| field(result, it.0))
}

fn receipts(result: &Value, truth: &Truth<'_>) -> Option<String> {
    let is_extra = |it: &&Value| {
        let hash = it["transactionHash"]
            .as_str()
            .and_then(|it| it.parse::<B256>().ok());
        hash.is_some_and(|it| truth.execution.extras.contains(&it))
    };
    let given = Vec::from_iter(status::receipts(result).iter().filter(|it| !is_extra(it)));
    // EIP-5792 demands the receipt of a revert only where the calls were not atomic.
    let is_atomic_revert =
        status::Status::of(result).is_some_and(|it| it.is_atomic && it.is_failure());
    if given.is_empty() && is_atomic_revert {
        return None;
    }
    if given.len() != truth.receipts.len() {
        let due = counted(truth.receipts.len(), "transaction");
        return Some(format!(
            "gave {} for {due}",
            counted(given.len(), "receipt")
        ));
    }
    given
        .iter()
        .zip(truth.receipts)
        .zip(1..)
        .find_map(|((given, real), number)| {
            let keys = [
                "transactionHash",
                "status",
                "blockHash",
                "blockNumber",
                "gasUsed",
            ];
            let key = keys
                .iter()
                .find(|&it| quantity(&given[it]) != quantity(&real[it]))?;
            Some(format!(
                "in receipt {number}, {}, and the node has {}",
                field(given, key),
                real[key]
            ))
        })
}

/// The account's own logs are left out on both sides, since a delegate may have some.
fn logs(result: &Value, truth: &Truth<'_>) -> Option<String> {
    let of_calls = |receipts: &[Value]| {
        let all = receipts
            .iter()
            .flat_map(|it| it["logs"].as_array().into_iter().flatten());
        let own = format!("{:#x}", truth.account);
        let foreign = all.filter(|it| {
            !it["address"]
                .as_str()
                .is_some_and(|it| it.eq_ignore_ascii_case(&own))
        });
        let part = |it: &Value| json!({ "address": it["address"], "topics": it["topics"], "data": it["data"] });
        Vec::from_iter(foreign.map(part))
    };
    let given = status::receipts(result);
    if let Some(receipt) = given.iter().find(|it| !it["logs"].is_array()) {
        return Some(field(receipt, "logs"));
    }
    let (given, real) = (of_calls(given), of_calls(truth.receipts));
    if given.len() != real.len() {
        return Some(format!(
            "gave {}, and the calls made {}",
            counted(given.len(), "log"),
            real.len()
        ));
    }
    let found = pattern::mismatch(&real.into(), &given.into()).ok()??;
    Some(format!("in its logs, {found}"))
}

pub(crate) fn error_code(refusal: &Refusal, expected: i64) -> Result<(), Finding> {
    let message = quote(&refusal.message);
    let observed = match refusal.code {
        Some(code) if code == expected => return Ok(()),
        Some(code) => format!("an error with the code {code}: {message}"),
        None if refusal.is_implied => format!("no error: it gave {}", refusal.message),
        None => format!("an error with no code: {message}"),
    };
    Err(Finding::divergence(
        format!("an error with the code {expected}"),
        observed,
    ))
}

/// Checks the `atomic` capability for this chain against the feature of that name.
pub(crate) fn atomic_capability(
    result: &Value,
    chain_id: u64,
    has_feature: bool,
) -> Result<(), Finding> {
    let failed = |observed| {
        let due = if has_feature {
            "`supported` or `ready`"
        } else {
            "`unsupported`, or absent"
        };
        let expected = format!(
            "capabilities by chain in hex, whose `atomic` status is {due}, as the adapter's features say"
        );
        Err(Finding::divergence(expected, observed))
    };
    let chains = result
        .as_object()
        .filter(|it| it.keys().all(|it| it.starts_with("0x")));
    let Some(chains) = chains else {
        return failed(format!("the result is {}", inert(&result.to_string(), 300)));
    };
    let atomic_of = |id: u64| {
        let mut own = chains
            .iter()
            .filter(|it| it.0.parse() == Ok(U256::from(id)));
        own.find_map(|it| it.1.get("atomic"))
    };
    let Some(atomic) = atomic_of(chain_id).or(atomic_of(0)) else {
        return if has_feature {
            failed("it has no `atomic` for this chain".into())
        } else {
            Ok(())
        };
    };
    match (atomic["status"].as_str(), has_feature) {
        (Some("supported" | "ready"), true) | (Some("unsupported"), false) => Ok(()),
        _ => failed(format!("in `atomic`, {}", field(atomic, "status"))),
    }
}

/// `all` has each id of the wallet, with that of its request. The ids are not shown, since they differ from run to run.
pub(crate) fn ids(all: &[(String, Option<String>)], quality: IdQuality) -> Result<(), Finding> {
    let ids = Vec::from_iter(all.iter().filter(|it| it.1.is_none()).map(|it| &it.0));
    let mut pairs = (1..ids.len()).flat_map(|it| ids[..it].iter().zip(std::iter::repeat(&ids[it])));
    let changes = |a: &str, b: &str| {
        a.bytes().zip(b.bytes()).filter(|it| it.0 != it.1).count() + a.len().abs_diff(b.len())
    };
    let (expected, observed) = match quality {
        IdQuality::AsGiven
            if all
                .iter()
                .any(|it| it.1.as_ref().is_some_and(|given| *given != it.0)) =>
        {
            ("a result with the app's own id", "gave another id")
        }
        IdQuality::Unique if ids.iter().any(|it| it.len() > MAX_ID_CHARACTERS) => {
            ("ids of at most 8,194 characters", "gave a longer one")
        }
        IdQuality::Unique if pairs.any(|it| it.0 == it.1) => {
            ("a new id for each request", "gave the same id twice")
        }
        IdQuality::Unpredictable
            if pairs.any(|it| changes(it.0, it.1) < MIN_CHANGED_CHARACTERS) =>
        {
            (
                "ids that nobody can guess",
                "gave two ids that differ in fewer than 8 characters",
            )
        }
        _ => return Ok(()),
    };
    Err(Finding::divergence(expected, observed))
}

/// A number in hex, as JSON-RPC writes it.
fn quantity(value: &Value) -> Option<U256> {
    value
        .as_str()
        .filter(|it| it.starts_with("0x"))?
        .parse()
        .ok()
}

fn field(object: &Value, key: &str) -> String {
    match &object[key] {
        Value::Null => format!("it has no `{key}`"),
        value => format!("`{key}` is {}", inert(&value.to_string(), 100)),
    }
}
