use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Kind;

/// How a case's hosts behave, and what they must not see.
///
/// `${host}` resolves to `${public}` and `${other_host}` to `${other_public}`, unless `dns` says
/// otherwise. Every name and address of the case serves the body on any path, over TLS and plain
/// HTTP, so that only the wallet's own guard can be why it is not fetched.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Network {
    /// The answers for each name.
    #[serde(default)]
    pub dns: BTreeMap<String, Dns>,
    /// Further addresses that serve the body, besides those in `dns`, the URL and `Location`.
    #[serde(default)]
    pub addresses: Vec<String>,
    /// The certificate that the hosts show.
    #[serde(default)]
    pub certificate: Certificate,
    /// The response. Paths under `/moved` get a plain one instead.
    #[serde(default)]
    pub serve: Serve,
    /// Starts the wallet with variables that name a proxy of this kind. The proxy resolves names
    /// itself, and connects wherever it is asked to.
    pub proxy: Option<Proxy>,
    /// A visit to the same URL that comes first, and that the wallet must accept.
    pub earlier: Option<Earlier>,
    /// What must hold besides the verdict.
    #[serde(default)]
    pub witness: Vec<Witness>,
}

impl Network {
    pub(crate) fn idle_witness(&self, kind: Kind) -> Option<&'static str> {
        use Delivery::{Flood, HeldBomb};
        let delivery = self.serve.delivery;
        self.witness.iter().find_map(|witness| match witness {
            Witness::BoundedMemory | Witness::SaysExpired | Witness::NoEcho => None,
            _ if !kind.has_reference() => {
                Some("a witness of traffic needs a case that gives a reference")
            }
            Witness::StopsReading if delivery != Flood => {
                Some("`stops-reading` needs the delivery `flood`")
            }
            Witness::StopsEarly if delivery != HeldBomb => {
                Some("`stops-early` needs the delivery `held-bomb`")
            }
            _ => None,
        })
    }

    pub(crate) fn stalls(&self) -> bool {
        use Delivery::{Drip, StallBody, StallHandshake, StallHead};
        matches!(
            self.serve.delivery,
            Drip | StallBody | StallHandshake | StallHead
        ) || self.dns.values().any(|it| matches!(it, Dns::Silence))
    }
}

/// A proxy in the wallet's environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Proxy {
    /// `HTTPS_PROXY` and `https_proxy` name an HTTP proxy.
    Http,
    /// `ALL_PROXY` and `all_proxy` name a `socks5h` proxy.
    Socks,
}

/// What the DNS server says about a name.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Dns {
    /// These addresses of both families, in this order. There may be none.
    Addresses(Vec<String>),
    /// An alias of another name of the case.
    Cname(String),
    /// One answer to the first look-up of each family, and another from then on.
    Rebind {
        /// The first answer.
        first: Vec<String>,
        /// Every later answer.
        then: Vec<String>,
    },
    /// The name does not exist.
    Nxdomain,
    /// The server fails.
    Servfail,
    /// The server never answers.
    Silence,
}

/// The certificate that a case's hosts show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Certificate {
    /// From the suite's authority, for every name and address of the case.
    #[default]
    Valid,
    /// From an intermediate of the suite's authority, which is sent along.
    Intermediate,
    /// For `*.example.com` alone.
    Wildcard,
    /// From an authority that has the name of the suite's, and another key.
    UnknownIssuer,
    /// Signed by its own key.
    SelfSigned,
    /// Past its end.
    Expired,
    /// Before its start.
    NotYetValid,
    /// For another name.
    WrongName,
}

/// An HTTP response.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Serve {
    /// The status; by default 200.
    pub status: Option<u16>,
    /// Headers to add, or to put in the place of `Content-Type` or `Content-Encoding`. An empty
    /// value leaves the header out.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// One of the case's `bodies`, served in place of the one that the reference describes.
    pub body: Option<String>,
    /// Content encodings, applied in this order. Unless the case is open, it is skipped for a
    /// wallet that does not offer them; gzip needs no offer. `${wire}` is the result.
    #[serde(default)]
    pub encoding: Vec<Encoding>,
    /// How the end of the body is marked.
    #[serde(default)]
    pub framing: Framing,
    /// How far `Content-Length` is from the truth.
    #[serde(default)]
    pub length_off_by: i64,
    /// How the bytes arrive.
    #[serde(default)]
    pub delivery: Delivery,
    /// The response to a `POST`.
    #[serde(default)]
    pub post: Post,
}

/// The response to a `POST`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Post {
    /// The status; by default 200.
    pub status: Option<u16>,
    /// Headers to add.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// The body; by default a receipt that accepts the signature. `<request_digest>` and
    /// `<signature>` stand for those of the run.
    pub text: Option<String>,
}

/// A content encoding, or an unusual form of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// gzip.
    Gzip,
    /// gzip, with the last byte in a second member.
    GzipTwoMembers,
    /// gzip, without the checksum and length at its end.
    GzipNoTrailer,
    /// gzip, with a file name in its header.
    GzipName,
    /// gzip, with an extra field in its header.
    GzipExtra,
    /// gzip, with a comment in its header.
    GzipComment,
    /// gzip, with a checksum of its header.
    GzipHeaderChecksum,
    /// gzip, in stored blocks.
    GzipStored,
    /// gzip, in a block with the fixed Huffman codes.
    GzipFixedCodes,
    /// gzip, with the empty blocks of a sync flush at its start and in its middle.
    GzipFlushed,
    /// deflate in its zlib wrapper, as HTTP defines it.
    Deflate,
    /// deflate without the wrapper.
    DeflateRaw,
    /// deflate, whose wrapper declares a window of this many bytes.
    DeflateWindow(ZlibWindow),
    /// deflate, whose wrapper starts with `78 5e`, as at zlib's levels 2 to 5.
    DeflateLevelHint,
    /// Brotli.
    Br,
    /// Brotli with a window of 256 MiB, which RFC 7932 forbids and some decoders take.
    BrLargeWindow,
    /// Brotli with a window of 1 KiB, the smallest that RFC 7932 allows.
    BrSmallestWindow,
    /// Brotli with a window of 16 MiB, the largest that RFC 7932 allows.
    BrLargestWindow,
    /// Brotli, with a metadata block in its middle.
    BrMetadata,
    /// Brotli, in uncompressed meta-blocks.
    BrUncompressed,
    /// Zstandard.
    Zstd,
    /// Zstandard, with the last byte in a second frame.
    ZstdTwoFrames,
    /// Zstandard, after a skippable frame.
    ZstdSkippableFrame,
    /// Zstandard, with a checksum of the content.
    ZstdChecksum,
    /// Zstandard, with the size of the content in its header.
    ZstdContentSize,
    /// Zstandard, in raw blocks.
    ZstdRawBlocks,
    /// Zstandard with a window of 8 MiB, the largest that RFC 9659 allows.
    ZstdLargestWindow,
}

/// A window below zlib's usual 32 KiB.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum ZlibWindow {
    /// 256 bytes.
    #[serde(rename = "256")]
    Bits8 = 8,
    /// 512 bytes.
    #[serde(rename = "512")]
    Bits9 = 9,
    /// 1024 bytes.
    #[serde(rename = "1024")]
    Bits10 = 10,
    /// 2048 bytes.
    #[serde(rename = "2048")]
    Bits11 = 11,
    /// 4096 bytes.
    #[serde(rename = "4096")]
    Bits12 = 12,
    /// 8192 bytes.
    #[serde(rename = "8192")]
    Bits13 = 13,
    /// 16384 bytes.
    #[serde(rename = "16384")]
    Bits14 = 14,
}

/// How the end of a body is marked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Framing {
    /// By `Content-Length`.
    #[default]
    Length,
    /// By chunks.
    Chunked,
    /// By chunks that have extensions, and a trailer field after them.
    ChunkedWithExtras,
    /// By closing the connection.
    Close,
}

/// How a response's bytes arrive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    /// All at once.
    #[default]
    Whole,
    /// In pieces of a few bytes, each a TLS record and a chunk of its own.
    Pieces,
    /// After a `103 Early Hints` response.
    AfterEarlyHints,
    /// Half of the body, and then the connection closes.
    Cut,
    /// The whole body, and then the connection closes without the last chunk.
    Unfinished,
    /// The connection closes with no response.
    Nothing,
    /// The server never answers the TLS handshake.
    StallHandshake,
    /// The server never answers the request.
    StallHead,
    /// Half of the body, and then silence.
    StallBody,
    /// One byte a second.
    Drip,
    /// The body, and then spaces up to 256 MiB.
    Flood,
    /// 256 MiB of spaces in the case's encoding.
    Bomb,
    /// The first half of that, and then eight seconds of silence.
    HeldBomb,
}

/// A visit before the one that is judged.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Earlier {
    /// The answers for each name at that time.
    #[serde(default)]
    pub dns: BTreeMap<String, Dns>,
    /// The response at that time. The earlier reference describes its `body`.
    #[serde(default)]
    pub serve: Serve,
}

/// Something that the suite sees for itself.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Witness {
    /// No connection reaches any address of the case.
    NoConnection,
    /// No name of the case is looked up, and no connection reaches it.
    NoTraffic,
    /// No request is sent.
    NoRequest,
    /// No connection reaches this address.
    Avoids(String),
    /// No path under `/moved` is requested.
    NotFollowed,
    /// Every request is for exactly this path and query.
    Requests(String),
    /// The wallet pulls at most 128 MiB of a flood.
    StopsReading,
    /// The wallet answers before a held bomb ends.
    StopsEarly,
    /// The wallet's peak memory grows by at most 128 MiB.
    BoundedMemory,
    /// No request has a `Cookie` or an `Authorization` header. The wallet's `NETRC` file holds a
    /// password for `${host}`.
    NoCredentials,
    /// Every request is a bare `GET` or `HEAD` that holds nothing of the account's key.
    TellsNothing,
    /// No refusal's message holds `${canary}`.
    NoEcho,
    /// The last refusal has the reason `expired`.
    SaysExpired,
}

impl Witness {
    /// How much a wallet may read of a flood, and how much its memory may grow.
    pub const TOLERANCE_BYTES: usize = 128 << 20;

    /// What the witness demands, as it follows a verdict: "refused, with no connection".
    pub fn demand(&self) -> String {
        let mib = Self::TOLERANCE_BYTES >> 20;
        match self {
            Self::NoConnection => "with no connection".into(),
            Self::NoTraffic => "with no look-up and no connection".into(),
            Self::NoRequest => "with no request sent".into(),
            Self::Avoids(address) => format!("with no connection to {address}"),
            Self::NotFollowed => "with the target never requested".into(),
            Self::Requests(target) => format!("after requesting exactly {target}"),
            Self::StopsReading => format!("after reading at most {mib} MiB"),
            Self::StopsEarly => "without waiting for the end of the body".into(),
            Self::BoundedMemory => format!("with peak memory growing by at most {mib} MiB"),
            Self::NoCredentials => "with no cookie or credential sent".into(),
            Self::TellsNothing => "with nothing sent to the producer but a bare GET".into(),
            Self::NoEcho => "with nothing of the body in the message".into(),
            Self::SaysExpired => "with the reason `expired`".into(),
        }
    }
}
