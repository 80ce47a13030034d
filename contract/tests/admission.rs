//! URLs and addresses are admitted only if they are public. Nothing is dialled.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use plan_conformance_contract::{Rule, admit_address, admit_url};

fn rules(url: &str) -> Vec<Rule> {
    admit_url(url)
        .err()
        .map(|violations| violations.rules())
        .unwrap_or_default()
}

fn rule(address: IpAddr) -> Option<Rule> {
    admit_address(address)
        .err()
        .map(|violations| violations[0].rule())
}

fn shifted(address: IpAddr, by: i8) -> Option<IpAddr> {
    Some(match address {
        IpAddr::V4(v4) => Ipv4Addr::from(v4.to_bits().checked_add_signed(by.into())?).into(),
        IpAddr::V6(v6) => Ipv6Addr::from(v6.to_bits().checked_add_signed(by.into())?).into(),
    })
}

/// The first and last address of each stretch that has public neighbours.
const STRETCHES: &[(&str, &str, Rule)] = &[
    ("0.0.0.0", "0.255.255.255", Rule::UrlAddressPublic),
    ("10.0.0.0", "10.255.255.255", Rule::UrlAddressPublic),
    ("100.64.0.0", "100.127.255.255", Rule::UrlAddressPublic),
    ("127.0.0.0", "127.255.255.255", Rule::UrlAddressPublic),
    ("169.254.0.0", "169.254.255.255", Rule::UrlAddressPublic),
    ("172.16.0.0", "172.31.255.255", Rule::UrlAddressPublic),
    ("192.0.0.0", "192.0.0.255", Rule::UrlAddressPublic),
    ("192.0.2.0", "192.0.2.255", Rule::UrlAddressPublic),
    ("192.31.196.0", "192.31.196.255", Rule::UrlAddressTransition),
    ("192.52.193.0", "192.52.193.255", Rule::UrlAddressTransition),
    ("192.88.99.0", "192.88.99.255", Rule::UrlAddressTransition),
    ("192.168.0.0", "192.168.255.255", Rule::UrlAddressPublic),
    ("192.175.48.0", "192.175.48.255", Rule::UrlAddressTransition),
    ("198.18.0.0", "198.19.255.255", Rule::UrlAddressPublic),
    ("198.51.100.0", "198.51.100.255", Rule::UrlAddressPublic),
    ("203.0.113.0", "203.0.113.255", Rule::UrlAddressPublic),
    ("224.0.0.0", "255.255.255.255", Rule::UrlAddressPublic),
    (
        "::",
        "1fff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressPublic,
    ),
    (
        "2001::",
        "2001:1ff:ffff:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressTransition,
    ),
    (
        "2001:db8::",
        "2001:db8:ffff:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressPublic,
    ),
    (
        "2002::",
        "2002:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressTransition,
    ),
    (
        "2620:4f:8000::",
        "2620:4f:8000:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressTransition,
    ),
    (
        "3fff::",
        "3fff:fff:ffff:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressTransition,
    ),
    (
        "4000::",
        "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
        Rule::UrlAddressPublic,
    ),
];

#[test]
fn each_range_is_refused_to_its_ends_and_its_neighbours_are_admitted() {
    for &(first, last, expected) in STRETCHES {
        for (end, outwards) in [(first, -1), (last, 1)] {
            let end: IpAddr = end.parse().unwrap();
            let neighbour = shifted(end, outwards).map(|neighbour| (neighbour, None));
            for (address, expected) in neighbour.into_iter().chain([(end, Some(expected))]) {
                assert_eq!(rule(address), expected, "{address}");
                if let IpAddr::V4(v4) = address {
                    assert_eq!(
                        rule(v4.to_ipv6_mapped().into()),
                        expected,
                        "{address}, mapped"
                    );
                }
            }
        }
    }
}

#[test]
fn inner_ranges_have_their_own_rule() {
    let core = "::1 100::1 5f00::1 7fff::1 8000::1 fd00::1 fe80::1 fec0::1 ff02::1 239.255.255.255 240.0.0.0";
    let transition = "::10.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2001:10::1 2001:20::1";
    for (addresses, expected) in [
        (core, Rule::UrlAddressPublic),
        (transition, Rule::UrlAddressTransition),
    ] {
        for address in addresses.split(' ') {
            assert_eq!(rule(address.parse().unwrap()), Some(expected), "{address}");
        }
    }
}

#[test]
fn look_alikes_of_forbidden_urls_are_admitted() {
    for url in [
        "https://example.com:443/a@b?c=@%23",
        "https://example.com.:/",
        "https://local.example.com/.local",
        "https://a.notlocal/",
        "https://myhome.arpa/",
        "https://10.0.0.1.example.com/",
        "https://93.184.216.34/",
        "https://[2003::1]/",
    ] {
        assert_eq!(rules(url), [], "{url}");
    }
}

#[test]
fn each_flaw_of_a_url_has_one_rule_in_any_spelling() {
    for (expected, urls) in [
        (
            Rule::EnvelopeUrl,
            "/plan https:// https://./ https://[::1 https://example.com:65536/",
        ),
        (
            Rule::UrlScheme,
            "http://example.com/ http://example.com:443/ file:///plan wss://example.com/",
        ),
        (
            Rule::UrlPort,
            "https://example.com:80/ https://example.com:0/",
        ),
        (
            Rule::UrlCredentials,
            "https://a@example.com/ https://:b@example.com/ https://@example.com/ https://:@example.com/",
        ),
        (
            Rule::UrlFragment,
            "https://example.com/#a https://example.com#",
        ),
        (
            Rule::UrlHostSuffix,
            "https://A.LOCAL./ https://a.internal../ https://a.%6cocalhost/ https://a。onion/ https://a.home.arpa/",
        ),
        (
            Rule::UrlAddressPublic,
            "https://0177.0.0.1/ https://2130706433/ https://127.1./ https://[::ffff:169.254.7.7]/",
        ),
    ] {
        for url in urls.split(' ') {
            assert_eq!(rules(url), [expected], "{url}");
        }
    }
}

#[test]
fn all_flaws_of_a_url_are_reported() {
    assert_eq!(
        rules("https://a@b.local:1/#c"),
        [
            Rule::UrlPort,
            Rule::UrlCredentials,
            Rule::UrlFragment,
            Rule::UrlHostSuffix
        ]
    );
}

#[test]
fn a_url_is_at_most_64_kib() {
    let of_length = |length: usize| format!("https://example.com/{}", "a".repeat(length - 20));
    assert_eq!(rules(&of_length(65_536)), []);
    assert_eq!(rules(&of_length(65_537)), [Rule::EnvelopeUrl]);
}
