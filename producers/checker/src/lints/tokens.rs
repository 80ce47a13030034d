//! What is unwise in a token list. The contract gives no format, so the plainest one is safest.

use std::collections::HashSet;

use plan_conformance_outline::Span;

use super::hex::Addresses;
use super::json::SAFE_INTEGER;
use crate::Lint;
use crate::findings::Reporter;

const DEPLOYED_LIST_BYTES: usize = 4 << 20;
const ROW_KEYS: [&str; 5] = ["chain_id", "address", "symbol", "name", "decimals"];

pub(super) fn list(list: Span<'_>, report: &mut Reporter<'_>) {
    if list.whole_len() > DEPLOYED_LIST_BYTES {
        report.warn(
            Lint::DeployedCap,
            list,
            "Ekubo Wallet allows a token list of 4 MiB; split the list",
        );
    }
    if list.is_array() {
        report.portability(
            list,
            "some wallets refuse a bare array; put it under `tokens`",
        );
    }
    let (mut addresses, mut seen, mut other_keys) =
        (Addresses::default(), HashSet::new(), HashSet::new());
    for row in list.items().chain(list.items_of("tokens")).take(10_000) {
        for key in row.unknown_keys(&ROW_KEYS) {
            if other_keys.insert(key.text()) {
                let message = "some wallets accept only `chain_id`, `address`, `symbol`, `name` and `decimals`";
                report.portability(key, message);
            }
        }
        let chain = row.get("chain_id").or(row.get("chainId"));
        let digits = chain.map_or("", |it| it.text().trim_matches('"'));
        if let Some(chain) =
            chain.filter(|_| digits.starts_with('0') || digits.parse::<u64>().is_err())
        {
            report.portability(chain, "some wallets accept a chain only in plain decimal");
        } else if let Some(chain) = chain
            .filter(|it| !it.is_number() && digits.parse().is_ok_and(|it: f64| it > SAFE_INTEGER))
        {
            report.portability(chain, "some wallets round or refuse a chain above 2^53 - 1");
        }
        match (addresses.read(row, "address", report), row.get("address")) {
            (Some((node, address)), _) if !seen.insert((digits, address)) => {
                report.portability(node, "this token is listed twice; list it once");
            }
            (None, Some(node)) => {
                report.portability(
                    node,
                    "this is not an EVM address, so a wallet drops the row or refuses the list",
                );
            }
            _ => {}
        }
    }
}
