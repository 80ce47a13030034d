//! Token lists are read leniently, row by row.

mod samples;

use plan_conformance_contract::{TokenList, Violations};
use samples::{TARGET, places};

fn row(address: &str, chain: &str) -> String {
    format!(r#"{{"address":"{address}","symbol":"T","decimals":6,"logoURI":null,{chain}}}"#)
}

fn bare(rows: &[String]) -> Result<TokenList, Violations> {
    TokenList::parse(format!("[{}]", rows.join(",")).as_bytes())
}

#[test]
fn a_wrapped_list_keeps_its_details() {
    let row = row(TARGET, r#""chainId":10,"name":"Test""#);
    let text = format!(
        r#"{{"name":"L","timestamp":"now","version":{{"major":1,"patch":3}},"tokens":[{row}],"tags":{{}}}}"#
    );
    let list = TokenList::parse(text.as_bytes()).unwrap();
    assert_eq!(
        (
            list.name.as_deref(),
            list.timestamp.as_deref(),
            list.version
        ),
        (Some("L"), Some("now"), Some([1, 0, 3]))
    );
    let token = &list.tokens[0];
    assert_eq!(token.address.to_string(), TARGET.to_lowercase());
    assert_eq!(
        (
            token.chain_id,
            &*token.symbol,
            token.decimals,
            token.name.as_deref()
        ),
        (10, "T", 6, Some("Test"))
    );
}

#[test]
fn a_chain_has_several_spellings() {
    for chain in [
        r#""chainId":10"#,
        r#""chain_id":"10""#,
        r#""chainId":" 0XA ""#,
    ] {
        assert_eq!(
            bare(&[row(TARGET, chain)]).unwrap().tokens[0].chain_id,
            10,
            "{chain}"
        );
    }
}

#[test]
fn rows_of_other_ecosystems_are_skipped_and_counted() {
    let foreign = row("So1111", r#""chainId":"solana""#);
    let list = bare(&[foreign.clone(), row(TARGET, r#""chainId":1"#)]).unwrap();
    assert_eq!((list.tokens.len(), list.skipped_non_evm), (1, 1));
    assert_eq!(places(&bare(&[foreign]).unwrap_err()), ["tokens.count"]);
}

#[test]
fn a_bad_row_refuses_the_list_with_its_place() {
    for (bad, place) in [
        (row(TARGET, r#""chainId":"solana""#), "/0/chainId"),
        (row(TARGET, r#""chainId":1,"chain_id":1"#), "/0"),
        (row(TARGET, r#""name":"no chain""#), "/0"),
        (row("So1111", r#""chain_id":null"#), "/0/chain_id"),
        (
            row(TARGET, r#""chainId":1"#).replace(":6", ":256"),
            "/0/decimals",
        ),
    ] {
        assert_eq!(
            places(&bare(&[bad]).unwrap_err()),
            [format!("tokens.shape {place}")]
        );
    }
}

#[test]
fn a_list_has_one_to_ten_thousand_rows() {
    let of_length = |length| bare(&vec![row(TARGET, r#""chainId":1"#); length]);
    assert_eq!(of_length(10_000).unwrap().tokens.len(), 10_000);
    for length in [0, 10_001] {
        assert_eq!(places(&of_length(length).unwrap_err()), ["tokens.count"]);
    }
}
