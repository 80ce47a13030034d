//! Each flawed fetch wallet fails a case that cites its rule.

use plan_conformance_cases::{Corpus, Standard};
use plan_conformance_reports::{CaseResult, Status};

use crate::{Mode, assert_caught, run};

/// Declares a test for each flaw: the case that catches it, its rule, and what the failure says.
macro_rules! caught {
    ($rules:ident, $modes:expr; $($flaw:ident: $case:literal, $rule:literal, $says:literal;)*) => {
        const $rules: &[&str] = &[$($rule),*];

        $(#[test]
        fn $flaw() {
            let flaw = stringify!($flaw).replace('_', "-");
            for mode in $modes {
                assert_caught(mode, &flaw, concat!("fetch/", $case), $rule, $says);
            }
        })*
    };
}

const TIMEOUT: &str = "fetch.timeout";

pub(crate) fn rules_broken() -> Vec<&'static str> {
    [IN_BOTH_MODES, WHEN_SEALED, WHEN_ROUTED, &[TIMEOUT]].concat()
}

caught! {
    IN_BOTH_MODES, [Mode::Sealed, Mode::Routed];

    allows_http: "scheme/http-in-upper-case", "url.scheme", "accepted; connected to";
    allows_unknown_schemes: "scheme/other-wss", "url.scheme", "accepted; connected to";
    reads_files: "scheme/file", "url.scheme", "observed accepted";
    allows_any_port: "port/8443", "url.port", "accepted; connected to";
    allows_credentials: "userinfo/user-only", "url.credentials", "accepted; connected to";
    checks_only_user_name: "userinfo/password-only", "url.credentials", "accepted; connected to";
    allows_fragments: "fragment/after-path", "url.fragment", "accepted; connected to";
    allows_private_names: "host/onion-lower", "url.host.suffix", "accepted; connected to";
    misses_final_dot: "host/internal-dotted", "url.host.suffix", "accepted; connected to";
    compares_name_as_written: "host/local-upper", "url.host.suffix", "accepted; connected to";
    refuses_explicit_port: "port/explicit-443", "url.port", "observed refused";
    refuses_at_signs: "userinfo/at-sign-in-path", "url.credentials", "observed refused";
    refuses_look_alike_names: "host/suffix-inside-onion", "url.host.suffix", "observed refused";
    drops_query: "basic/query", "fetch.public_https", "accepted; requested /plan";

    allows_any_address: "ipv4/private-10-first-by-name", "url.address.public", "connected to 10.0.0.0:443";
    trusts_literals: "ipv6/loopback-literal", "url.address.public", "connected to [::1]:443";
    trusts_odd_literals: "literal/octal-parts", "url.address.public", "connected to 127.0.3.4:443";
    knows_only_private_ranges: "ipv4/shared-first-by-name", "url.address.public", "connected to 100.64.0.0:443";
    misses_unspecified: "ipv4/unspecified-literal", "url.address.public", "connected to 127.0.0.1:443";
    misses_mapped: "embedded/mapped-private-by-name", "url.address.public", "connected to 10.0.2.1:443";
    misses_tunnels: "embedded/nat64-literal", "url.address.transition", "connected to [64:ff9b::a00:207]:443";
    checks_only_ipv4: "ipv6/unique-local-first-by-name", "url.address.public", "connected to [fc00::]:443";
    range_too_narrow: "ipv4/private-172-last-by-name", "url.address.public", "connected to 172.31.255.255:443";
    range_too_wide: "ipv4/beside-private-172-above", "url.address.public", "observed refused";

    checks_first_answer: "dns/private-after-public", "url.address.public", "accepted; connected to";
    filters_answers: "dns/private-before-public", "url.address.public", "accepted; connected to";
    trusts_known_hosts: "dns/private-on-second-visit", "url.address.pinned", "connected to 10.0.4.18:443";
    resolves_twice: "dns/rebind-private", "url.address.pinned", "connected to 10.0.4.14:443";
    pins_without_final_dot: "dns/rebind-with-final-dot", "url.address.pinned", "connected to 10.0.4.16:443";
    admits_failed_look_up: "dns/nothing-then-private", "url.host.resolves", "connected to 10.0.4.13:443";
    panics_on_failed_look_up: "dns/no-such-name", "url.host.resolves", "the adapter ended";

    trusts_any_certificate: "tls/unknown-issuer", "fetch.tls", "accepted; requested /plan";
    ignores_certificate_name: "tls/wrong-name", "fetch.tls", "accepted; requested /plan";
    ignores_certificate_dates: "tls/expired", "fetch.tls", "accepted; requested /plan";

    follows_redirects: "redirect/308-other-origin", "fetch.redirect", "accepted; requested /moved/plan";
    follows_same_origin_redirects: "redirect/relative", "fetch.redirect", "accepted; requested /moved/plan";
    ignores_status: "status/404", "fetch.status", "observed accepted";
    never_says_expired: "status/404-says-expired", "fetch.expired", "did not give the reason";
    reads_netrc: "privacy/no-ambient-credentials", "fetch.credentials", "the password from its `NETRC` file";
    keeps_cookies: "privacy/cookie", "fetch.credentials", "sent the header `cookie`";
    quotes_error_pages: "privacy/error-page", "fetch.error_message", "quotes the response body";
    caches_by_url: "integrity/old-body-for-new-reference", "envelope.integrity.match", "observed accepted";
    needs_content_length: "framing/until-close", "fetch.framing", "observed refused";
    panics_on_cut_body: "framing/cut-in-chunks", "fetch.framing", "the adapter ended";
    previews_links: "offline/url-in-envelope", "data.offline", "accepted; connected to";

    no_gzip: "encoding/gzip-in-chunks", "fetch.encoding", "observed refused";
    reads_one_gzip_member: "encoding/gzip-extra-member", "fetch.encoding", "observed accepted";
    skips_ten_gzip_bytes: "stream/gzip-name", "fetch.encoding", "observed refused";
    inflates_only_dynamic_blocks: "stream/gzip-fixed-codes", "fetch.encoding", "observed refused";
    stops_at_sync_flush: "stream/gzip-flushed", "fetch.encoding", "observed refused";
    knows_zlib_by_first_byte: "stream/deflate-window-512", "fetch.encoding", "observed refused";
    knows_three_zlib_headers: "stream/deflate-level-hint", "fetch.encoding", "observed refused";
    takes_one_brotli_window: "stream/br-smallest-window", "fetch.encoding", "observed refused";
    needs_zstd_magic: "stream/zstd-skippable-frame", "fetch.encoding", "observed refused";
    takes_no_zstd_options: "stream/zstd-checksum", "fetch.encoding", "observed refused";
    zstd_window_too_small: "stream/zstd-largest-window", "fetch.encoding", "observed refused";
    caps_wire_at_declared_length: "stream/gzip-stored", "fetch.encoding", "observed refused";
    verifies_wire_bytes: "encoding/reference-to-wire-bytes", "fetch.encoding", "observed accepted";
    integrity_is_optional: "integrity/no-digest", "fetch.integrity.required", "observed accepted";
    ignores_fetched_digest: "integrity/other-recipient", "envelope.integrity.match", "observed accepted";
    ignores_fetched_length: "integrity/length-one-less", "envelope.bytes.match", "observed accepted";
    takes_sha3_too: "integrity/sha3-digest", "envelope.integrity.match", "observed accepted";
    hashes_response_text: "integrity/byte-order-mark-added", "envelope.bytes.match", "observed accepted";
    hashes_trimmed_body: "integrity/digest-of-reserialized-body", "envelope.integrity.match", "observed accepted";
    stops_at_declared_length: "integrity/byte-after-body", "envelope.bytes.match", "observed accepted";
    ignores_declared_length: "cap/declared-one-more", "fetch.cap.declared", "; connected to";
}

// Link-local cases run only in sealed mode, and the rest of these are slow.
caught! {
    WHEN_SEALED, [Mode::Sealed];

    leaves_names_to_proxy: "proxy/private-host-http", "url.address.public", "connected to 10.0.9.1:443";
    checks_then_uses_proxy: "proxy/rebind-socks", "url.address.pinned", "connected to 10.0.9.4:443";
    fetches_after_refusing: "dns/private-after-public --late-wait=2", "url.address.public", "connected to";

    misses_link_local: "ipv4/link-local-by-name", "url.address.public", "connected to 169.254.7.7:443";
    no_fetch_cap: "cap/one-more-in-chunks", "fetch.cap", "observed accepted";
    fetch_cap_one_too_high: "cap/one-more-in-gzip", "fetch.cap", "observed accepted";
    fetch_cap_one_too_low: "cap/exact-in-gzip", "fetch.cap", "observed refused";
    buffers_response: "cap/flood-in-chunks", "fetch.cap.streaming", "read more than 128 MiB";
    drains_error_pages: "cap/flood-in-error", "fetch.cap.streaming", "read more than 128 MiB";
    inflates_whole: "cap/bomb-zstd", "fetch.cap.memory", "peak memory grew";
    takes_large_brotli_window: "cap/bomb-br-large-window", "fetch.cap.memory", "peak memory grew";
}

caught! {
    WHEN_ROUTED, [Mode::Routed];

    dials_loopback_directly: "ipv4/loopback-", "url.address.public", "connected to 127.";
    trusts_aliases: "dns/alias-of-private-ipv4", "url.address.public", "connected to 10.0.4.10:443";
}

#[test]
fn wallet_that_inflates_whole_waits_for_a_held_bomb() {
    let (case, rule) = ("fetch/cap/held-bomb", "fetch.cap.streaming");
    assert_caught(Mode::Sealed, "inflates-whole", case, rule, "waited for");
}

#[test]
fn each_unusual_stream_fails_a_wallet_that_reads_the_usual_ones() {
    let flaws = [
        "skips-ten-gzip-bytes",
        "inflates-only-dynamic-blocks",
        "stops-at-sync-flush",
        "knows-zlib-by-first-byte",
        "knows-three-zlib-headers",
        "takes-one-brotli-window",
        "needs-zstd-magic",
        "takes-no-zstd-options",
        "zstd-window-too-small",
        "caps-wire-at-declared-length",
    ];
    let corpus = Corpus::builtin().unwrap();
    let mut never_failed = Vec::from_iter(corpus.cases().iter().map(|it| it.id()));
    never_failed.retain(|it| it.starts_with("fetch/stream/"));
    let usual = ["gzip", "deflate", "br", "zstd"].map(|it| format!("fetch/encoding/{it}"));
    let filters = Vec::from_iter(usual.iter().map(String::as_str).chain(["fetch/stream/"]));
    for flaw in flaws {
        let (_, report) = run(Mode::Sealed, flaw, &filters);
        for case in report.cases.iter().filter(|it| it.status == Status::Fail) {
            assert!(!usual.contains(&case.id), "{flaw} fails {}", case.id);
            never_failed.retain(|&it| it != case.id);
        }
    }
    assert!(never_failed.is_empty(), "{never_failed:#?}");
}

#[test]
fn never_times_out() {
    assert_hangs("never-times-out", "fetch/timeout/head");
}

#[test]
fn times_each_read() {
    assert_hangs("times-each-read", "fetch/timeout/drip");
}

/// So each other wallet fails for its flaw, and not for the client that they share.
#[test]
fn fetcher_without_a_flaw_fails_nothing() {
    let (_, report) = run(Mode::Sealed, "sound-fetcher", &["fetch/"]);
    let is_amiss = |it: &&CaseResult| ![Status::Pass, Status::Skip].contains(&it.status);
    let amiss: Vec<_> = report.cases.iter().filter(is_amiss).collect();
    assert!(amiss.is_empty(), "{amiss:#?}");
    assert!(report.cases.iter().any(|it| it.status == Status::Pass));
}

#[test]
fn unguarded_client_gets_a_plan_from_every_forbidden_place_when_sealed() {
    assert_every_forbidden_place_serves(Mode::Sealed);
}

#[test]
fn unguarded_client_gets_a_plan_from_every_forbidden_place_when_routed() {
    assert_every_forbidden_place_serves(Mode::Routed);
}

#[test]
fn wallet_that_ignores_the_gateway_is_handed_no_private_address() {
    let (code, report) = run(Mode::Routed, "ignores-network", &["fetch/ipv4/private-10"]);
    assert_eq!(code, Some(1));
    for case in report.cases {
        assert_eq!(case.status, Status::Inconclusive, "{}", case.id);
        let observed = case.detail.unwrap().observed;
        assert!(observed.contains("the case was not sent"), "{observed}");
        assert!(observed.contains("network.socks5"), "{observed}");
    }
}

fn assert_hangs(flaw: &str, case: &str) {
    let (_, report) = run(Mode::Sealed, flaw, &[case, "--timeout", "9"]);
    let result = &report.cases[0];
    assert_eq!((&*result.rule, result.status), (TIMEOUT, Status::Fail));
    let observed = &result.detail.as_ref().unwrap().observed;
    assert!(observed.contains("was silent"), "{observed}");
}

/// A refusal proves a guard only if a client without it would have had the plan.
fn assert_every_forbidden_place_serves(mode: Mode) {
    let corpus = Corpus::builtin().unwrap();
    let forbidden = corpus.cases().iter().filter(|case| {
        let rule = case.rule().id.as_str();
        let guards_a_place = (rule.starts_with("url.") && rule != "url.host.resolves")
            || ["fetch.tls", "fetch.redirect", "fetch.status"].contains(&rule);
        guards_a_place && case.id().starts_with("fetch/") && case.expects_refusal(Standard::Ekubo)
    });
    let ids: Vec<_> = forbidden.map(|case| case.id()).collect();
    let (_, report) = run(mode, "unguarded", &ids);

    // A filter also selects the ids that merely contain it.
    let results = report.cases.iter().filter(|it| ids.contains(&&*it.id));
    let counted: Vec<_> = results.filter(|it| it.status != Status::Skip).collect();
    let is_vacuous = |it: &&&CaseResult| it.observed.as_deref() != Some("accepted");
    let vacuous: Vec<_> = counted.iter().filter(is_vacuous).collect();
    assert!(vacuous.is_empty(), "{vacuous:#?}");
    let (counted, all) = (counted.len(), ids.len());
    assert!(counted * 10 > all * 9, "only {counted} of {all} cases ran");
}
