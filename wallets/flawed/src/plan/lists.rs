//! Wallets that get one thing wrong about the schema of an inline read bundle or token list.

use plan_conformance_adapter::{self as protocol, Adapter, Failure, Resolve, Resolved};
use plan_conformance_contract::{ArtifactType, ReadBundle, Reference, Rule, Source, TokenList};
use plan_conformance_reference_wallet::ReferenceAdapter;
use serde_json::Value;

use super::flaw::Flaw::{
    self, Defaults, Overlooks, OverlooksAt, Refuses, RefusesText, Repairs, RepairsItems,
    RepairsText,
};
use super::flaw::{count, name_items, number_to_string};
use super::place::{Document, Place};

const BUNDLE: Place = bundle("");
const CHAIN: Place = bundle("/chain_id");
const BLOCK: Place = bundle("/block_parameter");
const CALLS: Place = bundle("/calls");
const CALL: Place = bundle("/calls/*");
const DATA: Place = bundle("/calls/*/data");
const DECODE: Place = bundle("/calls/*/decode");
const ROWS: Place = Place(Document::Tokens, "/tokens");

pub(super) fn flaw(name: &str) -> Option<Flaw> {
    Some(match name {
        "takes-a-positional-call" => Repairs(CALL, |it| name_items(it, &["id", "to", "data"])),
        "takes-any-truthy-include-raw" => {
            OverlooksAt(Rule::ReadsShape, |at| at.ends_with("/include_raw"))
        }
        "defaults-the-bundles-chain" => Defaults(BUNDLE, "chain_id", "1"),
        "defaults-read-calldata" => Defaults(CALL, "data", "0x"),
        "drops-unknown-bundle-fields" => Overlooks(Rule::ReadsFieldUnknown),
        "is-lax-in-child-decodes" => {
            OverlooksAt(Rule::ReadsFieldUnknown, |at| at.contains("/results/"))
        }
        "coerces-the-bundles-chain" => Repairs(CHAIN, number_to_string),
        "reads-chain-zero" => RepairsText(CHAIN, |it| (it == "0").then(|| "1".into())),
        "forwards-any-block" => Overlooks(Rule::ReadsBlockParameter),
        "parses-blocks-as-rust-does" => RepairsText(BLOCK, |it| {
            let number = u64::from_str_radix(it.strip_prefix("0x")?, 16).ok()?;
            Some(format!("{number:#x}"))
        }),
        "checks-no-caller" => OverlooksAt(Rule::ReadsAddress, |at| at == "/from"),
        "checks-the-first-target-only" => OverlooksAt(Rule::ReadsAddress, is_past_the_first_call),
        "pads-odd-read-calldata" => {
            RepairsText(DATA, |it| (it.len() % 2 == 1).then(|| format!("{it}0")))
        }
        "truncates-the-calls" => RepairsItems(CALLS, |calls| calls.truncate(4096)),
        "coerces-ids" => Repairs(bundle("/calls/*/id"), number_to_string),
        "takes-any-decode-kind" => Overlooks(Rule::ReadsDecodeKind),
        "checks-outer-kinds-only" => {
            OverlooksAt(Rule::ReadsDecodeKind, |at| at.contains("/results/"))
        }
        "checks-no-decode-shape" => Overlooks(Rule::ReadsDecodeShape),
        "never-reads-a-codec" => OverlooksAt(Rule::ReadsDecodeShape, |at| at.contains("/codec")),
        "takes-anything-for-a-list" => Overlooks(Rule::TokensShape),
        "truncates-the-tokens" => RepairsItems(ROWS, |rows| rows.truncate(10_000)),

        "demands-a-block" => Refuses(BUNDLE, |it| it["block_parameter"].is_null()),
        "does-not-know-include-raw" => Refuses(CALL, |it| it.get("include_raw").is_some()),
        "holds-bundle-chains-in-32-bits" => RefusesText(CHAIN, |it| it.parse::<u32>().is_err()),
        "knows-only-block-tags" => RefusesText(BLOCK, |it| it.starts_with("0x")),
        "demands-lower-case-targets" => {
            RefusesText(bundle("/calls/*/to"), |it| it != it.to_lowercase())
        }
        "demands-read-calldata" => RefusesText(DATA, |it| it == "0x"),
        "allows-one-call-too-few" => Refuses(CALLS, |it| count(it) >= 4096),
        "demands-identifiers-as-ids" => RefusesText(bundle("/calls/*/id"), |it| it.contains(' ')),
        "lacks-bytes-array-decodes" => {
            Refuses(DECODE, |it| it["kind"] == "function_result_bytes_array")
        }
        "demands-a-result-count" => Refuses(DECODE, |it: &Value| {
            it["kind"] == "multicall3" && it["expected_result_count"].is_null()
        }),
        "allows-one-token-too-few" => Refuses(ROWS, |it| count(it) >= 10_000),
        _ => return None,
    })
}

/// The reference wallet, but for how it validates what is inline. It makes no calls.
pub(super) struct Wallet {
    pub(super) name: String,
    pub(super) flaw: Flaw,
    pub(super) reference: ReferenceAdapter,
}

impl Adapter for Wallet {
    fn hello(&mut self, hello: &protocol::Hello) -> Result<protocol::Identity, Failure> {
        let version = self.reference.hello(hello)?.version;
        Ok(protocol::Identity::new(
            &self.name,
            version,
            ["reads", "tokens"],
        ))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        let artifact_type = ArtifactType::from_name(&request.artifact_type)
            .ok_or_else(|| Failure::error("no tool accepts this type"))?;
        let reference =
            Reference::parse(&request.reference, artifact_type).map_err(Failure::refused)?;
        let Source::Inline(body) = reference.source() else {
            return self.reference.resolve(request);
        };
        reference.verify(body).map_err(Failure::refused)?;
        match artifact_type {
            ArtifactType::TokenList => {
                _ = self.flaw.read(Document::Tokens, body, TokenList::parse)?
            }
            _ => _ = self.flaw.read(Document::Bundle, body, ReadBundle::parse)?,
        }
        Ok(Resolved::default())
    }
}

const fn bundle(pointer: &'static str) -> Place {
    Place(Document::Bundle, pointer)
}

fn is_past_the_first_call(pointer: &str) -> bool {
    pointer.starts_with("/calls/") && !pointer.starts_with("/calls/0/")
}
