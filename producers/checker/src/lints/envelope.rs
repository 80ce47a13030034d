//! What is unwise in an envelope.

use plan_conformance_contract::admit_url;
use plan_conformance_outline::Span;
use url::Host;

use super::json;
use crate::Lint;
use crate::findings::Reporter;

/// Some thousands of tokens, which the agent reads once and writes once.
const SMALL_URI_BYTES: usize = 16 << 10;
const DEPLOYED_URI_BYTES: usize = 22_369_880;
const SHORT_INSTRUCTION_BYTES: usize = 2000;
const SHORT_URL_BYTES: usize = 2000;
const TIME_WORDS: [&str; 9] = [
    "expir",
    "deadline",
    "timestamp",
    "validuntil",
    "validbefore",
    "validafter",
    "notafter",
    "createdat",
    "issuedat",
];
const PLAIN_HEADERS: [&str; 4] = [
    "data:application/json",
    "data:application/json;base64",
    "data:application/json;charset=utf-8",
    "data:application/json;charset=utf-8;base64",
];
const OFTEN_PRIVATE_TLDS: [&str; 5] = ["lan", "corp", "home", "intranet", "private"];

pub(crate) fn envelope(envelope: Span<'_>, is_local: bool, report: &mut Reporter<'_>) {
    for (key, _) in envelope.members() {
        let name = key
            .as_str()
            .unwrap_or_default()
            .to_lowercase()
            .replace(['_', '-'], "");
        if name.starts_with("ttl") || TIME_WORDS.iter().any(|it| name.contains(it)) {
            report.warn(Lint::Time, key, "no wallet reads this field; remove it");
        }
    }
    if let Some((node, text)) = envelope.string("instruction")
        && !(1..=SHORT_INSTRUCTION_BYTES).contains(&text.len())
    {
        report.portability(
            node,
            "this instruction is empty or very long; write a sentence or two",
        );
    }
    if let Some((node, digest)) = envelope.get("integrity").and_then(|it| it.string("value"))
        && digest.bytes().any(|it| it.is_ascii_uppercase())
    {
        report.portability(
            node,
            "some wallets compare the digest as text; write it in lower case",
        );
    }
    if let Some((node, url)) = envelope.string("url") {
        let scheme = url.get(..5).unwrap_or_default();
        if scheme.eq_ignore_ascii_case("data:") {
            data_uri(node, &url, report);
        } else if !is_local {
            https(node, &url, report);
        }
    }
    json::any_value(envelope, report);
}

fn data_uri(node: Span<'_>, uri: &str, report: &mut Reporter<'_>) {
    let (header, payload) = uri.split_once(',').unwrap_or((uri, ""));
    let is_plain = |it: u8| match header.ends_with(";base64") {
        true => it != b'%',
        false => it.is_ascii_alphanumeric() || b"%-._~!$&'()*+,;=:@/?".contains(&it),
    };
    if !PLAIN_HEADERS.contains(&&*header.replace("UTF-8", "utf-8")) {
        report.portability(
            node,
            "this header is unusual; write `data:application/json;base64,`",
        );
    } else if !payload.bytes().all(is_plain) {
        report.portability(
            node,
            "this payload's escapes are unusual; write plain base64",
        );
    }
    if uri.len() > DEPLOYED_URI_BYTES {
        let message =
            format_args!("Ekubo Wallet refuses a `data:` URI of over {DEPLOYED_URI_BYTES} bytes");
        report.warn(Lint::DeployedCap, node, message);
    } else if uri.len() > SMALL_URI_BYTES {
        let message = format_args!("this URI is {} bytes; serve the body over https", uri.len());
        report.warn(Lint::InlineSize, node, message);
    }
}

fn https(node: Span<'_>, text: &str, report: &mut Reporter<'_>) {
    let Ok(admitted) = admit_url(text) else {
        return;
    };
    let url = admitted.as_url();
    let host = url.host_str().unwrap_or_default();
    let authority = text.split(['/', '?']).nth(2).unwrap_or_default();
    let is_usual = text.starts_with("https://")
        && authority
            .trim_end_matches(":443")
            .eq_ignore_ascii_case(host)
        && !text.contains(|it: char| it.is_whitespace() || it == '\\');
    let suffix = host.rsplit_once('.').map(|it| it.1);
    let message = if !is_usual {
        &format!("URL parsers differ on this spelling; write `{url:.200}`")
    } else if !matches!(url.host(), Some(Host::Domain(_))) {
        "some wallets refuse an address as the host; use a name"
    } else if suffix.is_none_or(|it| it.is_empty() || OFTEN_PRIVATE_TLDS.contains(&it)) {
        "some wallets refuse this host; use a public name with no final dot"
    } else if text.len() > SHORT_URL_BYTES {
        "some clients refuse a URL this long; shorten it"
    } else {
        return;
    };
    report.portability(node, message);
}
