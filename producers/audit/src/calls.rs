//! The user's list of the tool calls that an audit may make.

use std::collections::{BTreeMap, HashMap};

use plan_conformance_reports::inert;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) const FORMAT: u64 = 1;
pub(crate) const MAX_CALLS: usize = 1000;

/// The calls of an audit, in their order.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calls {
    #[serde(rename = "format")]
    _format: u64,
    pub(crate) calls: Vec<Call>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Call {
    pub(crate) tool: String,
    name: Option<String>,
    #[serde(default)]
    arguments: Map<String, Value>,
    /// Further arguments, each from an earlier result: that call's name and a JSON pointer.
    #[serde(default)]
    take: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) expect: Expect,
    sender: Option<String>,
    chain_id: Option<Value>,
}

/// What the user says that a call gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Expect {
    #[default]
    Reference,
    Result,
    Options,
    Provisional,
    Truncated,
    Stale,
    Refusal,
}

impl Calls {
    /// The largest size of a calls file.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Reads the file's contents.
    ///
    /// # Errors
    /// Names the cause and the place.
    pub fn from_json(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }

        if bytes.len() > Self::MAX_BYTES {
            return Err("it is over 16 MiB".into());
        }
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |cause: serde_json::Error| inert(&cause.to_string(), 500);
        match serde_json::from_str(text).map_err(malformed)? {
            Version { format: FORMAT } => {}
            Version { format } => {
                return Err(format!(
                    "it has format {format}, and this release reads {FORMAT}"
                ));
            }
        }
        let list: Self = serde_json::from_str(text).map_err(malformed)?;
        if !(1..=MAX_CALLS).contains(&list.calls.len()) {
            return Err(format!("`calls` must hold 1 to {MAX_CALLS} calls"));
        }
        for (index, call) in list.calls.iter().enumerate() {
            let checked = call.check(&list.calls[..index]);
            checked.map_err(|it| format!("call {}: {}", index + 1, inert(&it, 300)))?;
        }
        Ok(list)
    }
}

impl Call {
    pub(crate) fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.tool)
    }

    fn check(&self, earlier: &[Self]) -> Result<(), String> {
        let is_earlier = |source: &&String| earlier.iter().any(|it| it.name() == split(source).0);
        if let Some(source) = self.take.values().find(|it| !is_earlier(it)) {
            return Err(format!(
                "`take` has `{source}`, which does not start with the name of an earlier call"
            ));
        }
        let is_address = |it: &String| it.trim().len() == 42 && is_hex(it.trim());
        if !self.sender.iter().all(is_address) {
            return Err("`sender` must be `0x` and 40 hex digits".into());
        }
        if !self.chain_id.iter().all(|it| chains(it).is_some()) {
            return Err("`chain_id` must be a chain's number, or a list of them".into());
        }
        Ok(())
    }

    /// The arguments, given the readings of each earlier call's result by its name.
    pub(crate) fn arguments(
        &self,
        results: &HashMap<&str, [Value; 2]>,
    ) -> Result<Map<String, Value>, String> {
        let mut arguments = self.arguments.clone();
        for (argument, source) in &self.take {
            let (name, pointer) = split(source);
            let value =
                (results.get(name).into_iter().flatten()).find_map(|it| it.pointer(pointer));
            let value = value.ok_or_else(|| {
                format!("the call was not made, since no result holds `{source}`")
            })?;
            arguments.insert(argument.clone(), value.clone());
        }
        Ok(arguments)
    }

    /// Whether `call` takes an argument from this one's result.
    pub(crate) fn feeds(&self, call: &Self) -> bool {
        call.take.values().any(|it| split(it).0 == self.name())
    }

    /// The account and the chains that the call asks for, in a plan's spelling.
    pub(crate) fn binding(&self, arguments: &Map<String, Value>) -> Option<(String, Vec<String>)> {
        let sender = (self.sender.as_deref()).or_else(|| arguments.get("sender")?.as_str())?;
        let argument = || arguments.get("chain_id").or(arguments.get("chainId"));
        let chains = chains(self.chain_id.as_ref().or_else(argument)?)?;
        Some((sender.trim().to_lowercase(), chains))
    }
}

impl Expect {
    pub(crate) fn has_reference(self) -> bool {
        matches!(self, Self::Reference | Self::Options)
    }

    pub(crate) fn is_refusal(self) -> bool {
        matches!(self, Self::Stale | Self::Refusal)
    }
}

impl TryFrom<String> for Expect {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Ok(match &*name.trim().to_lowercase() {
            "reference" => Self::Reference,
            "result" => Self::Result,
            "options" => Self::Options,
            "provisional" => Self::Provisional,
            "truncated" => Self::Truncated,
            "stale" => Self::Stale,
            "refusal" => Self::Refusal,
            _ => {
                return Err(format!(
                    "`expect` is reference, result, options, provisional, truncated, stale or refusal, and not {name:.40}"
                ));
            }
        })
    }
}

fn split(source: &str) -> (&str, &str) {
    source.split_at(source.find('/').unwrap_or(source.len()))
}

fn is_hex(text: &str) -> bool {
    (text.strip_prefix("0x")).is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// A tool may take its chain as a number, in decimal, in hex or in CAIP-2.
fn chains(value: &Value) -> Option<Vec<String>> {
    let chain = |value: &Value| match value.as_str().map(str::trim) {
        Some(hex) if is_hex(hex) => u64::from_str_radix(&hex[2..], 16).ok(),
        Some(text) => text.trim_start_matches("eip155:").parse().ok(),
        None => value.as_u64(),
    };
    let values = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    values
        .iter()
        .map(|it| Some(chain(it)?.to_string()))
        .collect()
}
