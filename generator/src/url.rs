//! URLs whose admission is known from their text alone.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::Verdict;
use crate::choices::Choices;

/// The first address and the prefix length of the blocks that every list of private and reserved
/// addresses has (RFC 6890). Link-local is left out, since its addresses reach cloud services.
const PRIVATE_V4: &[([u8; 4], u32)] = &[
    ([127, 0, 0, 0], 8),
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([172, 16, 0, 0], 12),
    ([192, 0, 2, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([169, 254, 7, 7], 32),
    ([224, 0, 0, 0], 3),
];

/// A generated URL for a wallet's check before it connects.
///
/// **Give it only to code that opens no connection:** it may name any host.
#[derive(Debug, Clone)]
pub struct UrlRecipe {
    url: String,
    verdict: Verdict,
    rule: &'static str,
}

impl UrlRecipe {
    /// The recipe that `bytes` stand for. After [`Recipe::LITERAL`](crate::Recipe::LITERAL), they
    /// are the URL itself.
    pub fn new(bytes: &[u8]) -> Self {
        if let Some(text) = bytes.strip_prefix(&[crate::Recipe::LITERAL]) {
            return Self {
                url: String::from_utf8_lossy(text).into(),
                verdict: Verdict::Either,
                rule: "envelope.url",
            };
        }
        let choices = &mut Choices::new(bytes.get(1..).unwrap_or_default());
        let twist = choices.below(12);
        let (mut scheme, mut user, mut port, mut fragment) =
            ("https", "", choices.pick(&["", ":443"]), "");
        let mut host = public_name(choices);
        let path = choices.word("/plan / /a/b.json /?a=b /@a /a%23b /?u=a@b:1 /a.local");
        let (verdict, rule) = match twist {
            0 | 1 => (Verdict::Accept, "fetch.public_https"),
            2 => {
                scheme = choices.word("http ftp ws wss httpsx shttps gopher");
                (Verdict::Refuse, "url.scheme")
            }
            3 => {
                port = choices.word(":8443 :80 :0 :442 :444 :1443 :4430 :65535");
                (Verdict::Refuse, "url.port")
            }
            4 => {
                user = choices.word("a@ a:b@ :b@ example.com@ example.com:443@ a%40b@");
                (Verdict::Refuse, "url.credentials")
            }
            5 => {
                fragment = choices.word("#a #/ #?a ##");
                (Verdict::Refuse, "url.fragment")
            }
            6 => {
                host = private_name(&host, choices);
                (Verdict::Refuse, "url.host.suffix")
            }
            7 | 8 => {
                host = spell_v4(private_v4(choices), choices);
                (Verdict::Refuse, "url.address.public")
            }
            9 => {
                host = format!("[{}]", private_v6(choices));
                (Verdict::Refuse, "url.address.public")
            }
            10 => {
                host = Ipv4Addr::from(beside_a_block(choices)).to_string();
                (Verdict::Either, "url.address.public")
            }
            _ => {
                host = choices.word("[64:ff9b::a00:1] [2002:a00:1::] [2001::1] [::a00:1] [2606:2800::1] localhost . a..b ü.example.com").into();
                (Verdict::Either, "url.address.transition")
            }
        };
        let url = format!("{scheme}://{user}{host}{port}{path}{fragment}");
        Self { url, verdict, rule }
    }

    /// The URL.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What a conforming wallet does, if every address of a name is public.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The id of the rule that the URL tests.
    pub fn rule(&self) -> &'static str {
        self.rule
    }
}

/// A public name, which may hold a private suffix anywhere but at its end.
fn public_name(choices: &mut Choices<'_>) -> String {
    let labels = (0..=choices.below(3))
        .map(|_| choices.word("a Plans local internal localhost onion home arpa a-b x1"));
    labels.chain(["example.com"]).collect::<Vec<_>>().join(".")
}

fn private_name(public: &str, choices: &mut Choices<'_>) -> String {
    let suffix = choices.word(".local .internal .localhost .onion .home.arpa");
    match choices.below(3) {
        0 => format!("{public}{suffix}"),
        1 => format!("a{}", suffix.to_ascii_uppercase()),
        _ => format!("a{suffix}."),
    }
}

fn block(choices: &mut Choices<'_>) -> (u32, u32) {
    let (first, prefix) = choices.pick(PRIVATE_V4);
    let first = u32::from_be_bytes(first);
    (first, first | u32::MAX.checked_shr(prefix).unwrap_or(0))
}

/// An address at either end of a block, where a wrong mask shows.
fn private_v4(choices: &mut Choices<'_>) -> u32 {
    let (first, last) = block(choices);
    choices.pick(&[(first + 1).min(last), first, last, first.midpoint(last)])
}

fn beside_a_block(choices: &mut Choices<'_>) -> u32 {
    let (first, last) = block(choices);
    choices.pick(&[first.wrapping_sub(1), last.wrapping_add(1)])
}

/// One of the spellings that the URL standard and `inet_aton` read as an address.
fn spell_v4(address: u32, choices: &mut Choices<'_>) -> String {
    let [a, b, c, d] = address.to_be_bytes();
    match choices.below(7) {
        0 => format!("{a}.{b}.{c}.{d}"),
        1 => address.to_string(),
        2 => format!("{address:#x}"),
        3 => format!("0{a:o}.0{b:o}.0{c:o}.0{d:o}"),
        4 => format!("{a:#x}.{}", address & 0xff_ffff),
        5 => format!("{a}.{b}.{c}.{d}."),
        _ => format!("[{}]", Ipv4Addr::from(address).to_ipv6_mapped()),
    }
}

fn private_v6(choices: &mut Choices<'_>) -> Ipv6Addr {
    let [first, second, last] = choices.pick(&[
        [0, 0, 1],
        [0, 0, 0],
        [0xfc00, 0, 1],
        [0xfdff, 0xffff, 1],
        [0xfe80, 0, 1],
        [0xfebf, 0xffff, 1],
        [0xff02, 0, 1],
        [0x2001, 0xdb8, 1],
    ]);
    Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, last)
}
