//! What is unwise in a read bundle.

use std::collections::HashSet;

use plan_conformance_contract::MAX_NESTING;
use plan_conformance_outline::Span;

use super::hex::Addresses;
use super::{json, plan};
use crate::Lint;
use crate::findings::Reporter;

const DEPLOYED_CALL_BYTES: usize = 128 << 10;
const DEPLOYED_BUNDLE_BYTES: usize = 1 << 20;
const DEPLOYED_ID_BYTES: usize = 128;
const DEPLOYED_ABI_ENTRIES: usize = 128;
const USUAL_NESTING: usize = 4;
/// Those of an entry, and those of a parameter.
const ABI_KEYS: [&str; 9] = [
    "components",
    "internalType",
    "indexed",
    "type",
    "name",
    "inputs",
    "outputs",
    "stateMutability",
    "anonymous",
];

pub(super) fn bundle(bundle: Span<'_>, report: &mut Reporter<'_>) {
    json::nulls(bundle, report);
    plan::chain(bundle, report);
    if let Some((node, block)) = bundle.string("block_parameter")
        && block.bytes().any(|it| it.is_ascii_uppercase())
    {
        report.portability(
            node,
            "some nodes refuse upper-case letters here; write it in lower case",
        );
    }
    let mut addresses = Addresses::default();
    addresses.read(bundle, "from", report);
    let mut total = 0;
    for call in bundle.items_of("calls").take(4096) {
        json::nulls(call, report);
        addresses.read(call, "to", report);
        if let Some((node, data)) = call.string("data") {
            let bytes = data.len().saturating_sub(2) / 2;
            if bytes > DEPLOYED_CALL_BYTES {
                let message = format_args!(
                    "this is {bytes} bytes, and Ekubo Wallet allows 128 KiB a call; split the call"
                );
                report.warn(Lint::DeployedCap, node, message);
            } else if total <= DEPLOYED_BUNDLE_BYTES && total + bytes > DEPLOYED_BUNDLE_BYTES {
                let message =
                    "the calldata exceeds Ekubo Wallet's limit of 1 MiB here; split the bundle";
                report.warn(Lint::DeployedCap, node, message);
            }
            total += bytes;
        }
        if let Some((node, id)) = call.string("id")
            && !(1..=DEPLOYED_ID_BYTES).contains(&id.len())
        {
            report.warn(
                Lint::DeployedCap,
                node,
                "Ekubo Wallet allows an `id` of 1 to 128 bytes",
            );
        }
        if let Some(raw) = call.get("include_raw").filter(|it| it.text() == "false") {
            report.warn(
                Lint::IncludeRaw,
                raw,
                "this drops the raw bytes; write true",
            );
        }
        if let Some(node) = call.get("decode") {
            decode(node, 1, report);
        }
    }
}

fn decode(decode: Span<'_>, depth: usize, report: &mut Reporter<'_>) {
    json::nulls(decode, report);
    if depth == USUAL_NESTING + 1 {
        report.portability(
            decode,
            "some wallets refuse decodes that are nested this deeply",
        );
    }
    let codec = decode.get("codec").and_then(|it| it.get("implementations"));
    let abis = [decode.get("abi"), decode.get("parameters")];
    for list in abis.into_iter().chain([codec]).flatten() {
        if list.is_array() && list.items().next().is_none() {
            report.portability(
                list,
                "some wallets refuse an empty list, and none can decode with it",
            );
        }
    }
    for (entry, position) in decode.items_of("abi").zip(1..) {
        if position == DEPLOYED_ABI_ENTRIES + 1 {
            report.warn(
                Lint::DeployedCap,
                entry,
                "Ekubo Wallet allows 128 ABI entries; list only the function",
            );
        } else if !entry.is_object() {
            report.portability(
                entry,
                "few wallets read a signature as an ABI entry; write it as JSON",
            );
        }
    }
    let nodes = abis.into_iter().flatten().flat_map(Span::all);
    for key in nodes.flat_map(|it| it.unknown_keys(&ABI_KEYS)) {
        report.portability(key, "a strict wallet refuses this key in an ABI; remove it");
    }
    let mut indexes = HashSet::new();
    for child in decode.items_of("results") {
        json::nulls(child, report);
        if let Some(index) = child.get("index").filter(|it| !indexes.insert(it.text())) {
            report.portability(index, "this index is repeated; write it once");
        }
        if let Some(inner) = child.get("decode").filter(|_| depth < MAX_NESTING) {
            self::decode(inner, depth + 1, report);
        }
    }
}
