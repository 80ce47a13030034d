//! The `artifact_reference` envelope, and where its body may live.

mod address;
mod admission;
mod data_uri;
mod envelope;
mod file_uri;

use std::fmt;
use std::path::PathBuf;

pub use address::admit_address;
pub use admission::{AdmittedUrl, admit_url};

use crate::json::Document;
use crate::{Digest, Rule, Violation, Violations};

/// Large enough for a body at the cap with every byte percent-encoded.
const MAX_ENVELOPE_BYTES: usize = 64 << 20;

/// A valid envelope: where a body is, and what it must be.
#[derive(Clone, Debug)]
pub struct Reference {
    source: Source,
    bytes: Option<Declared<u64>>,
    digest: Option<Declared<Digest>>,
    instruction: Option<String>,
}

/// Where a reference's body is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// In a `data:` URI: these are its decoded bytes, not yet verified.
    Inline(Vec<u8>),
    /// At a URL. The reference then has both a length and a digest.
    Https(AdmittedUrl),
    /// In a local file, which only [`Reference::parse_with_files`] allows. The reference then has
    /// both a length and a digest.
    File(PathBuf),
}

/// What a reference points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArtifactType {
    /// A [`Plan`](crate::Plan).
    ExecutionPlan,
    /// A [`ReadBundle`](crate::ReadBundle).
    ReadCalls,
    /// A [`TokenList`](crate::TokenList).
    TokenList,
    /// A request of ERC-8410 to sign typed data. This crate reads only its envelope.
    TypedDataRequest,
}

/// A claim about the body, and its offset in the envelope.
#[derive(Clone, Copy, Debug)]
struct Declared<T> {
    value: T,
    offset: usize,
}

impl Reference {
    /// Parses an envelope for a tool that accepts the `expected` type.
    ///
    /// This decodes a `data:` URI or admits an `https` URL. Either way, the body
    /// must still pass [`verify`](Self::verify).
    pub fn parse(text: impl AsRef<[u8]>, expected: ArtifactType) -> Result<Self, Violations> {
        Self::read(text.as_ref(), expected, false)
    }

    /// Like [`parse`](Self::parse), for a wallet with the optional `file` transport of ERC-8410.
    pub fn parse_with_files(
        text: impl AsRef<[u8]>,
        expected: ArtifactType,
    ) -> Result<Self, Violations> {
        Self::read(text.as_ref(), expected, true)
    }

    fn read(text: &[u8], expected: ArtifactType, takes_files: bool) -> Result<Self, Violations> {
        if text.len() > MAX_ENVELOPE_BYTES {
            let message = format!(
                "the reference is {} bytes; at most {MAX_ENVELOPE_BYTES} are read",
                text.len()
            );
            return Err(Violations::whole(Rule::BodySize, message));
        }
        Document::parse(text, Rule::EnvelopeShape, |document, at| {
            envelope::read(document, at, expected, takes_files)
        })
    }

    /// Where the body is.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The length that `bytes` declares. One beyond 64 bits reads as `u64::MAX`.
    pub fn bytes(&self) -> Option<u64> {
        self.bytes.map(|bytes| bytes.value)
    }

    /// The digest that `integrity` declares.
    pub fn digest(&self) -> Option<Digest> {
        self.digest.map(|digest| digest.value)
    }

    /// The producer's prose for the agent.
    pub fn instruction(&self) -> Option<&str> {
        self.instruction.as_deref()
    }

    /// Checks a body against the declared length, then the declared digest.
    ///
    /// A violation points into the envelope, and quotes nothing of the body.
    pub fn verify(&self, body: &[u8]) -> Result<(), Violations> {
        let mismatch = |rule, pointer: &str, offset, message| {
            Err(Violation::new(rule, pointer.into(), offset, message).into())
        };
        if let Some(Declared { value, offset }) = self.bytes
            && value != body.len() as u64
        {
            let message = format!(
                "the body is {} bytes, but the reference declares {}",
                body.len(),
                declared_length(value)
            );
            return mismatch(Rule::EnvelopeBytesMatch, "/bytes", offset, message);
        }
        if let Some(Declared { value, offset }) = self.digest {
            let actual = Digest::of(body);
            if actual != value {
                let message =
                    format!("the body's keccak256 is {actual}, but the reference declares {value}");
                return mismatch(
                    Rule::EnvelopeIntegrityMatch,
                    "/integrity/value",
                    offset,
                    message,
                );
            }
        }
        Ok(())
    }
}

impl ArtifactType {
    /// The type that an envelope calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        [
            Self::ExecutionPlan,
            Self::ReadCalls,
            Self::TokenList,
            Self::TypedDataRequest,
        ]
        .into_iter()
        .find(|known| known.name() == name)
    }

    /// The type's name in an envelope.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ExecutionPlan => "execution_plan",
            Self::ReadCalls => "read_calls",
            Self::TokenList => "token_list",
            Self::TypedDataRequest => "typed_data_signature_request",
        }
    }

    /// The most bytes that a body of this type may have.
    pub const fn max_bytes(self) -> usize {
        match self {
            Self::TypedDataRequest => 256 << 10,
            _ => 16 << 20,
        }
    }

    pub(crate) fn check_size(self, bytes: usize) -> Result<(), Violations> {
        let cap = self.max_bytes();
        if bytes > cap {
            return Err(Violations::whole(
                Rule::BodySize,
                format!("the body is {bytes} bytes; the cap is {cap}"),
            ));
        }
        Ok(())
    }
}

impl fmt::Display for ArtifactType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

fn declared_length(bytes: u64) -> String {
    if bytes == u64::MAX {
        format!("at least {bytes}")
    } else {
        bytes.to_string()
    }
}
