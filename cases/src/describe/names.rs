//! Values as a reader knows them: contracts and functions by name, and long texts by their ends.

use crate::template::keccak;
use crate::{Bindings, Case, fixtures};

use super::MAX_VALUE;

/// A word of the ABI, in hex digits.
const WORD: usize = 64;

/// The two ends of `text`, if it has more than `limit` characters.
pub fn abridge(text: &str, limit: usize) -> String {
    let ends = || {
        text.char_indices().nth(limit)?;
        let start = text.char_indices().nth(limit / 2)?.0;
        let end = text.char_indices().nth_back(limit.saturating_sub(1) / 2)?.0;
        Some(format!("{}…{}", &text[..start], &text[end..]))
    };
    ends().unwrap_or_else(|| text.into())
}

/// The names that one case gives to addresses and selectors.
pub(super) struct Names {
    /// The digits of the address that stands for the case's own account, if it has one.
    account: Option<String>,
    /// Each signature, after the digits of its selector.
    signatures: Vec<(String, String)>,
}

impl Names {
    pub(super) fn of(case: &Case, bindings: &Bindings<'_>) -> Self {
        let others = case.spec.bodies.values().map(|it| it.base.as_ref());
        let bases = others
            .chain([case.spec.base.as_ref()])
            .filter_map(|it| case.topic.base(it).ok());
        let calls = bases
            .chain([&*case.source])
            .flat_map(|it| it.split("${selector:").skip(1));
        let mut signatures = Vec::from_iter(calls.filter_map(|it| Some(it.split_once('}')?.0)));
        signatures.sort_unstable();
        signatures.dedup();
        let entry = |it: &str| (keccak(it.as_bytes())[2..10].to_owned(), it.to_owned());
        let account = bindings.get("sender").filter(|_| case.kind.has_account());
        Self {
            account: account.map(|it| it.trim_start_matches("0x").into()),
            signatures: signatures.into_iter().map(entry).collect(),
        }
    }

    /// A value of any length. The account's address is known only in a run, so it gets a name.
    pub(super) fn value(&self, text: &str) -> String {
        let named = match &self.account {
            Some(digits) => text
                .replace(&format!("0x{digits}"), "<account>")
                .replace(digits, "<account>"),
            None => return abridge(text, MAX_VALUE),
        };
        abridge(&named, MAX_VALUE)
    }

    pub(super) fn address(&self, address: &str) -> String {
        self.name(address.trim_start_matches("0x"))
            .unwrap_or_else(|| abridge(address, 42))
    }

    fn name(&self, digits: &str) -> Option<String> {
        if self
            .account
            .as_ref()
            .is_some_and(|it| it.eq_ignore_ascii_case(digits))
        {
            return Some("account".into());
        }
        let found = fixtures()
            .iter()
            .find(|it| it.1.address[2..].eq_ignore_ascii_case(digits));
        found.map(|it| it.0.clone())
    }

    /// Such as `swap.setSlippage(1)`.
    pub(super) fn call(&self, to: &str, data: &str) -> String {
        match (self.address(to), self.decode(data)) {
            (to, Some(call)) => format!("{to}.{call}"),
            (to, None) if matches!(data, "" | "0x") => format!("{to} with no calldata"),
            (to, None) => format!("{to} with the calldata {}", self.bytes(data)),
        }
    }

    /// Calldata or revert data, by name if it has one.
    pub(super) fn data(&self, data: &str) -> String {
        self.decode(data).unwrap_or_else(|| self.bytes(data))
    }

    fn bytes(&self, data: &str) -> String {
        match data.len() {
            0..=74 => self.value(data),
            digits => format!("{} ({} bytes)", abridge(data, 32), digits / 2 - 1),
        }
    }

    fn decode(&self, data: &str) -> Option<String> {
        let (selector, mut rest) = data.strip_prefix("0x")?.split_at_checked(8)?;
        let signature = &self
            .signatures
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(selector))?
            .1;
        let (name, types) = signature.strip_suffix(')')?.split_once('(')?;
        let mut arguments = Vec::new();
        for kind in types.split_terminator(',') {
            let word = rest.split_at_checked(WORD);
            let Some((argument, after)) = word.and_then(|it| Some((self.word(kind, it.0)?, it.1)))
            else {
                // Arguments of varying size, or bytes that do not fit the signature.
                return Some(format!("{name}(…{} bytes)", (data.len() - 10) / 2));
            };
            arguments.push(argument);
            rest = after;
        }
        let call = format!("{name}({})", arguments.join(", "));
        // The mirror answers, or reverts, with the bytes that follow its selector.
        let joint = match name {
            "fail" => ", which reverts with",
            "answer" => ", which returns",
            _ => ", followed by",
        };
        Some(match rest.len() {
            0 => call,
            1..=4096 => format!("{call}{joint} {}", self.data(&format!("0x{rest}"))),
            digits => format!("{call}{joint} {} bytes", digits / 2),
        })
    }

    fn word(&self, kind: &str, word: &str) -> Option<String> {
        let is_number =
            ["uint", "int"].iter().any(|it| kind.starts_with(it)) && !kind.contains(['[', ')']);
        let number = u128::from_str_radix(word, 16).ok();
        Some(match (kind, number) {
            ("address", _) => self.address(&format!("0x{}", word.strip_prefix(&"0".repeat(24))?)),
            ("bool", Some(flag @ 0..=1)) => (flag == 1).to_string(),
            (_, Some(number)) if is_number => number.to_string(),
            ("uint256", _) if word.bytes().all(|it| it == b'f') => "2^256-1".into(),
            _ if is_number || kind == "bytes32" => abridge(&format!("0x{word}"), 20),
            _ => return None,
        })
    }
}
