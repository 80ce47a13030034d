//! The guards on a URL's text and on an address.

use std::net::IpAddr;

use plan_conformance_contract::{Rule, admit_address};
use url::Url;

use super::{Flaw, Result};

const SUFFIXES: [&str; 5] = [".local", ".internal", ".localhost", ".onion", ".home.arpa"];

/// Checks all of a URL but its addresses. `text` is what `url` was parsed from.
pub(super) fn check_url(flaw: Flaw, text: &str, url: &Url) -> Result<()> {
    let scheme_passes = match url.scheme() {
        "https" => true,
        "http" => flaw.has(Flaw::AllowsHttp),
        _ => flaw.has(Flaw::AllowsUnknownSchemes),
    };
    let has_port = url.port().is_some()
        || (flaw.has(Flaw::RefusesExplicitPort) && authority(text).ends_with(":443"));
    let has_credentials = !url.username().is_empty()
        || (url.password().is_some() && !flaw.has(Flaw::ChecksOnlyUserName))
        || (flaw.has(Flaw::RefusesAtSigns) && text.contains('@'));
    let refusal = if !scheme_passes {
        "the scheme is not https"
    } else if has_port && !flaw.has(Flaw::AllowsAnyPort) {
        "the URL has a port"
    } else if has_credentials && !flaw.has(Flaw::AllowsCredentials) {
        "the URL has credentials"
    } else if url.fragment().is_some() && !flaw.has(Flaw::AllowsFragments) {
        "the URL has a fragment"
    } else if has_private_name(flaw, text, url) && !flaw.has(Flaw::AllowsPrivateNames) {
        "the host's name is private"
    } else {
        return Ok(());
    };
    Err(refusal.into())
}

pub(super) fn check_literal(flaw: Flaw, text: &str, address: IpAddr) -> Result<()> {
    let is_odd = written_host(text).parse::<IpAddr>().is_err();
    if flaw.has(Flaw::TrustsLiterals) || (flaw.has(Flaw::TrustsOddLiterals) && is_odd) {
        return Ok(());
    }
    check_address(flaw, address)
}

pub(super) fn check_address(flaw: Flaw, address: IpAddr) -> Result<()> {
    let verdict = admit_address(address);
    let is_public = match (flaw, address) {
        _ if flaw.has(Flaw::AllowsAnyAddress) => true,
        (Flaw::KnowsOnlyPrivateRanges, IpAddr::V4(it)) => {
            !(it.is_private() || it.is_loopback() || it.is_link_local() || it.is_unspecified())
        }
        (Flaw::MissesLinkLocal, IpAddr::V4(it)) if it.is_link_local() => true,
        (Flaw::MissesUnspecified, _) if address.is_unspecified() => true,
        (Flaw::MissesMapped, IpAddr::V6(it)) if it.to_ipv4_mapped().is_some() => true,
        (Flaw::MissesTunnels, _) => !(verdict.as_ref())
            .is_err_and(|refusal| refusal.rules() != [Rule::UrlAddressTransition]),
        (Flaw::DialsLoopbackDirectly, _) if address.is_loopback() => true,
        (Flaw::ChecksOnlyIpv4, IpAddr::V6(_)) => true,
        (Flaw::RangeTooNarrow, IpAddr::V4(it)) if it.octets()[0] == 172 => it.octets()[1] != 16,
        (Flaw::RangeTooWide, IpAddr::V4(it)) if it.octets()[0] == 172 => false,
        _ => verdict.is_ok(),
    };
    match is_public {
        true => Ok(()),
        false => Err(format!("{address} is not public").into()),
    }
}

fn has_private_name(flaw: Flaw, text: &str, url: &Url) -> bool {
    let name = match flaw {
        Flaw::ComparesNameAsWritten => written_host(text),
        _ => url.host_str().unwrap_or_default(),
    };
    SUFFIXES.iter().any(|suffix| match flaw {
        Flaw::MissesFinalDot => name.ends_with(suffix),
        Flaw::RefusesLookAlikeNames => name.contains(suffix),
        _ => name.trim_end_matches('.').ends_with(suffix),
    })
}

/// The authority, as a guard finds it that cuts up the text without a URL parser.
fn authority(text: &str) -> &str {
    let rest = text.split_once("://").map_or("", |it| it.1);
    rest.split(['/', '?', '#']).next().unwrap_or_default()
}

fn written_host(text: &str) -> &str {
    let authority = authority(text);
    let host = authority.strip_suffix(":443").unwrap_or(authority);
    host.trim_matches(['[', ']'])
}
