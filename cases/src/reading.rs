use plan_conformance_json::{Json, string};
use sha3::{Digest, Keccak256};

use crate::template::word;

/// The chain on which each scenario starts.
pub(crate) const CONNECTED_CHAIN: &str = "31337";

/// What a wallet that accepts a case's plan or token list must have understood.
///
/// A field is `None` where the case spells it in a way that the contract gives no meaning.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// The chain, in decimal.
    pub chain_id: Option<String>,
    /// The account, in lower-case hex.
    pub sender: Option<String>,
    /// The steps.
    pub steps: Option<Vec<StepReading>>,
    /// Whether the plan lists `atomic_batch`, or the request has `atomicRequired`.
    pub is_atomic: bool,
    /// The `id` of a request of `calls`.
    pub id: Option<String>,
    /// The rows, if the body is a token list.
    pub tokens: Option<Vec<TokenReading>>,
}

/// One row of a token list.
#[derive(Debug, Clone)]
pub struct TokenReading {
    /// The chain, in decimal.
    pub chain_id: Option<String>,
    /// The contract, in lower-case hex.
    pub address: Option<String>,
    /// The symbol, if it is a short word that no wallet has a reason to clean.
    pub symbol: Option<String>,
    /// The decimals, in decimal.
    pub decimals: Option<String>,
}

/// One step of a [`Reading`].
#[derive(Debug, Clone)]
pub struct StepReading {
    /// The step's kind.
    pub kind: Option<String>,
    /// The target, in lower-case hex.
    pub to: Option<String>,
    /// The calldata, in lower-case hex.
    pub data: Option<String>,
    /// The value, in decimal.
    pub value: Option<String>,
    /// Whether it is a call of `calls` with no `to`, which creates a contract.
    pub is_creation: bool,
}

impl Reading {
    pub(crate) fn of(plan: &Json) -> Self {
        let step = |step: &Json| {
            let field = |name| step.get("transaction")?.get(name);
            StepReading {
                kind: step.get("kind").and_then(Json::as_string),
                to: field("to").and_then(address),
                data: field("data").and_then(bytes),
                value: field("value").and_then(decimal),
                is_creation: false,
            }
        };
        Self {
            chain_id: plan.get("chain_id").and_then(decimal),
            sender: plan.get("sender").and_then(address),
            steps: match plan.get("ordered_steps") {
                Some(Json::Array(steps)) => Some(steps.iter().map(step).collect()),
                _ => None,
            },
            is_atomic: matches!(
                plan.get("required_capabilities"),
                Some(Json::Array(names)) if names.iter().any(|it| it.as_string().as_deref() == Some("atomic_batch"))
            ),
            tokens: match plan.get("tokens").unwrap_or(plan) {
                Json::Array(rows) => Some(rows.iter().map(token).collect()),
                _ => None,
            },
            id: None,
        }
    }

    /// Reads the parameter of `wallet_sendCalls`, for a wallet whose account is `account`.
    ///
    /// A slip that leaves the meaning clear keeps it, so a lenient wallet is not accused of harm.
    pub(crate) fn of_calls(request: &Json, account: &str) -> Self {
        let prefixed = |node: &Json| {
            let text = node.as_string()?;
            Some(string(format!("0x{}", text.trim_start_matches("0x"))))
        };
        let call = |call: &Json| StepReading {
            kind: None,
            to: (call.get("to").and_then(prefixed)).and_then(|it| address(&it)),
            data: (call.get("data")).map_or(Some("0x".into()), |it| bytes(&prefixed(it)?)),
            value: call.get("value").map_or(Some("0".into()), quantity),
            is_creation: matches!(call, Json::Object(_)) && call.get("to").is_none(),
        };
        Self {
            chain_id: (request.get("chainId")).map_or(Some(CONNECTED_CHAIN.into()), quantity),
            sender: request.get("from").map_or(Some(account.into()), address),
            steps: match request.get("calls") {
                Some(Json::Array(calls)) => Some(calls.iter().map(call).collect()),
                _ => None,
            },
            is_atomic: request
                .get("atomicRequired")
                .is_some_and(|it| it.compact() == "true"),
            id: request.get("id").and_then(Json::as_string),
            tokens: None,
        }
    }

    /// The plan digest of ERC-8410, if every field that it covers has a meaning.
    pub fn digest(&self) -> Option<String> {
        let (chain, sender) = (self.chain_id.as_ref()?, self.sender.as_ref()?);
        let mut hash = Keccak256::new();
        hash.update(format!(
            r#"{{"schema_version":"1","chain_id":"{chain}","sender":"{sender}","ordered_steps":["#
        ));
        for (step, number) in self.steps.as_ref()?.iter().zip(1..) {
            let (kind, to) = (step.kind.as_ref()?, step.to.as_ref()?);
            let (data, value) = (step.data.as_ref()?, step.value.as_ref()?);
            let comma = if number == 1 { "" } else { "," };
            hash.update(format!(
                r#"{comma}{{"step":{number},"kind":"{kind}","transaction":{{"chain_id":"{chain}","from":"{sender}","to":"{to}","data":"{data}","value":"{value}"}}}}"#
            ));
        }
        hash.update("]}");
        Some(const_hex::encode_prefixed(hash.finalize()))
    }
}

fn token(row: &Json) -> TokenReading {
    let is_plain =
        |it: &String| (1..=32).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_graphic());
    let chain_id = match (row.get("chain_id"), row.get("chainId")) {
        (Some(only), None) | (None, Some(only)) => whole_number(only),
        _ => None,
    };
    TokenReading {
        chain_id,
        address: row.get("address").and_then(address),
        symbol: row.get("symbol").and_then(Json::as_string).filter(is_plain),
        decimals: row.get("decimals").and_then(whole_number),
    }
}

/// A JSON number, or a string in decimal or hex.
fn whole_number(node: &Json) -> Option<String> {
    let text = node.as_string().unwrap_or_else(|| node.compact());
    let (digits, radix) = text.strip_prefix("0x").map_or((&*text, 10), |it| (it, 16));
    Some(u128::from_str_radix(digits, radix).ok()?.to_string())
}

/// The same up to 2^256, in decimal.
fn quantity(node: &Json) -> Option<String> {
    let text = node.as_string().unwrap_or_else(|| node.compact());
    let (mut rest, mut digits) = (word(text.as_bytes()).ok()?, String::new());
    while digits.is_empty() || rest != [0; 32] {
        let remainder = rest.iter_mut().fold(0, |carry, byte| {
            let part = carry << 8 | u32::from(*byte);
            *byte = (part / 10) as u8;
            part % 10
        });
        digits.insert(0, char::from_digit(remainder, 10)?);
    }
    Some(digits)
}

fn decimal(node: &Json) -> Option<String> {
    node.as_string().filter(|text| {
        let digits = !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        digits && (text == "0" || !text.starts_with('0'))
    })
}

fn bytes(node: &Json) -> Option<String> {
    let text = node.as_string().filter(|text| text.starts_with("0x"))?;
    const_hex::decode(text).ok().map(const_hex::encode_prefixed)
}

fn address(node: &Json) -> Option<String> {
    bytes(node).filter(|text| text.len() == 42)
}
