//! Decides whether an IP address is public.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use crate::{Rule, Violations};

const CORE: Rule = Rule::UrlAddressPublic;
const RARE: Rule = Rule::UrlAddressTransition;

/// IANA's special-purpose registries, multicast, and IPv6 outside `2000::/3`.
/// The first block that holds an address names it.
const REFUSED: &[(IpNet, Rule, &str)] = &[
    (v4([0, 0, 0, 0], 8), CORE, "this network"),
    (v4([10, 0, 0, 0], 8), CORE, "private use"),
    (v4([100, 64, 0, 0], 10), CORE, "carrier-grade NAT"),
    (v4([127, 0, 0, 0], 8), CORE, "loopback"),
    (v4([169, 254, 0, 0], 16), CORE, "link-local"),
    (v4([172, 16, 0, 0], 12), CORE, "private use"),
    (v4([192, 0, 0, 0], 24), CORE, "IETF protocol assignments"),
    (v4([192, 0, 2, 0], 24), CORE, "documentation"),
    (v4([192, 31, 196, 0], 24), RARE, "AS112"),
    (v4([192, 52, 193, 0], 24), RARE, "multicast tunnel relays"),
    (v4([192, 88, 99, 0], 24), RARE, "6to4 relays"),
    (v4([192, 168, 0, 0], 16), CORE, "private use"),
    (v4([192, 175, 48, 0], 24), RARE, "AS112"),
    (v4([198, 18, 0, 0], 15), CORE, "benchmarking"),
    (v4([198, 51, 100, 0], 24), CORE, "documentation"),
    (v4([203, 0, 113, 0], 24), CORE, "documentation"),
    (v4([224, 0, 0, 0], 4), CORE, "multicast"),
    (v4([240, 0, 0, 0], 4), CORE, "reserved"),
    (v6(&[], 128), CORE, "unspecified"),
    (v6(&[0, 0, 0, 0, 0, 0, 0, 1], 128), CORE, "loopback"),
    (v6(&[], 96), RARE, "IPv4-compatible"),
    (v6(&[0, 0, 0, 0, 0xffff], 96), RARE, "IPv4-translated"),
    (v6(&[0x64, 0xff9b], 96), RARE, "NAT64"),
    (v6(&[0x64, 0xff9b, 1], 48), RARE, "local NAT64"),
    (v6(&[0x2001], 32), RARE, "Teredo"),
    (v6(&[0x2001, 0x10], 28), RARE, "ORCHID"),
    (v6(&[0x2001, 0x20], 28), RARE, "ORCHIDv2"),
    (v6(&[0x2001], 23), RARE, "IETF protocol assignments"),
    (v6(&[0x2001, 0xdb8], 32), CORE, "documentation"),
    (v6(&[0x2002], 16), RARE, "6to4"),
    (v6(&[0x2620, 0x4f, 0x8000], 48), RARE, "AS112"),
    (v6(&[0x3fff], 20), RARE, "documentation"),
    (v6(&[0xfc00], 7), CORE, "unique local"),
    (v6(&[0xfe80], 10), CORE, "link-local"),
    (v6(&[0xff00], 8), CORE, "multicast"),
    (v6(&[], 3), CORE, "reserved"),
    (v6(&[0x4000], 2), CORE, "reserved"),
    (v6(&[0x8000], 1), CORE, "reserved"),
];

/// Admits an address that is neither private nor reserved.
///
/// An IPv4-mapped address is judged as the IPv4 address that it holds.
pub fn admit_address(address: IpAddr) -> Result<(), Violations> {
    let canonical = address.to_canonical();
    match REFUSED
        .iter()
        .find(|(block, ..)| block.contains(&canonical))
    {
        Some((block, rule, purpose)) => Err(Violations::whole(
            *rule,
            format!("{address} is not a public address: it is in {block} ({purpose})"),
        )),
        None => Ok(()),
    }
}

const fn v4(octets: [u8; 4], prefix_len: u8) -> IpNet {
    IpNet::V4(Ipv4Net::new_assert(
        Ipv4Addr::from_octets(octets),
        prefix_len,
    ))
}

/// The block that starts with the `leading` segments.
const fn v6(leading: &[u16], prefix_len: u8) -> IpNet {
    let mut segments = [0; 8];
    segments
        .split_at_mut(leading.len())
        .0
        .copy_from_slice(leading);
    IpNet::V6(Ipv6Net::new_assert(
        Ipv6Addr::from_segments(segments),
        prefix_len,
    ))
}
