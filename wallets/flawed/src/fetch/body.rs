//! The guards on a response's body: its encoding, the cap, its length and its digest.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::ops::ControlFlow;

use flate2::read::{GzDecoder, MultiGzDecoder, ZlibDecoder};
use plan_conformance_contract::ArtifactType;
use serde::Deserialize;
use sha3::{Digest, Keccak256, Sha3_256};

use super::http::Response;
use super::{Flaw, Result, stream};

/// The window code that RFC 7932 reserves.
const LARGE_BROTLI_WINDOW: u8 = 0b001_0001;

#[derive(Deserialize)]
pub(super) struct Integrity {
    algorithm: String,
    value: String,
}

/// What a reference says about its body.
#[derive(Default)]
pub(super) struct Claims {
    digest: Option<Vec<u8>>,
    length: Option<u64>,
}

impl Claims {
    pub(super) fn new(
        flaw: Flaw,
        integrity: Option<Integrity>,
        length: Option<u64>,
    ) -> Result<Self> {
        if (integrity.is_none() || length.is_none()) && !flaw.has(Flaw::IntegrityIsOptional) {
            return Err("a fetched body needs `integrity` and `bytes`".into());
        }
        if (integrity.as_ref()).is_some_and(|it| it.algorithm != "keccak256") {
            return Err("the algorithm is not keccak256".into());
        }
        if length > Some(cap(flaw)) && !flaw.has(Flaw::IgnoresDeclaredLength) {
            return Err("the declared length is over the cap".into());
        }
        let digest = integrity.map(|it| const_hex::decode(it.value));
        Ok(Self {
            digest: digest.transpose()?,
            length,
        })
    }

    pub(super) fn verify(&self, flaw: Flaw, mut body: Vec<u8>) -> Result<Vec<u8>> {
        if flaw.has(Flaw::HashesResponseText) {
            let text = String::from_utf8_lossy(&body);
            body = text.trim_start_matches('\u{feff}').into();
        }
        let wrong_length = self.length.is_some_and(|it| it != body.len() as u64);
        if wrong_length && !flaw.has(Flaw::IgnoresFetchedLength) {
            return Err("the body has another length than the declared one".into());
        }
        let hashed = match flaw {
            Flaw::HashesTrimmedBody => body.trim_ascii(),
            _ => &body,
        };
        let matches = |digest: &Vec<u8>| {
            Keccak256::digest(hashed)[..] == digest[..]
                || (flaw.has(Flaw::TakesSha3Too) && Sha3_256::digest(hashed)[..] == digest[..])
        };
        if !self.digest.as_ref().is_none_or(matches) && !flaw.has(Flaw::IgnoresFetchedDigest) {
            return Err("the body has another digest than the declared one".into());
        }
        Ok(body)
    }
}

/// The response's body, decoded and verified.
pub(super) fn read(flaw: Flaw, response: Response, claims: &Claims) -> Result<Vec<u8>> {
    if flaw.has(Flaw::NeedsContentLength) && response.header("content-length").is_none() {
        return Err("the response has no Content-Length".into());
    }
    let encoding = (response.header("content-encoding")).map(str::to_ascii_lowercase);
    let mut wire = response.body;
    match flaw {
        Flaw::BuffersResponse => wire = Box::new(Cursor::new(read_all(flaw, wire)?)),
        Flaw::CapsWireAtDeclaredLength => {
            wire = Box::new(wire.take(claims.length.unwrap_or(u64::MAX)));
        }
        Flaw::VerifiesWireBytes => {
            let verified = Cursor::new(claims.verify(flaw, capped(flaw, wire)?)?);
            return capped(flaw, decoder(flaw, encoding, Box::new(verified))?);
        }
        _ => {}
    }
    let mut decoded = decoder(flaw, encoding, wire)?;
    match (flaw, claims.length) {
        (Flaw::InflatesWhole, _) => decoded = Box::new(Cursor::new(read_all(flaw, decoded)?)),
        (Flaw::StopsAtDeclaredLength, Some(length)) => decoded = Box::new(decoded.take(length)),
        _ => {}
    }
    claims.verify(flaw, capped(flaw, decoded)?)
}

fn decoder(flaw: Flaw, encoding: Option<String>, wire: Box<dyn Read>) -> Result<Box<dyn Read>> {
    let wire = match stream::decode(flaw, encoding.as_deref(), wire)? {
        ControlFlow::Break(decoded) => return Ok(decoded),
        ControlFlow::Continue(wire) => wire,
    };
    Ok(match encoding.as_deref() {
        None => wire,
        Some(_) if flaw.has(Flaw::NoGzip) => wire,
        Some("gzip") if flaw.has(Flaw::ReadsOneGzipMember) => Box::new(GzDecoder::new(wire)),
        Some("gzip" | "x-gzip") => Box::new(MultiGzDecoder::new(wire)),
        Some("deflate") => Box::new(ZlibDecoder::new(wire)),
        Some("br") => {
            let mut wire = BufReader::new(wire);
            let window = wire.fill_buf()?.first().map(|byte| byte & 0x7f);
            if window == Some(LARGE_BROTLI_WINDOW) && !flaw.has(Flaw::TakesLargeBrotliWindow) {
                return Err("the Brotli window is too large".into());
            }
            Box::new(brotli::Decompressor::new(wire, 4096))
        }
        Some("zstd") => Box::new(zstd::Decoder::new(wire)?),
        Some(_) => return Err("the content encoding is unknown".into()),
    })
}

fn cap(flaw: Flaw) -> u64 {
    let cap = ArtifactType::ExecutionPlan.max_bytes() as u64;
    match flaw {
        Flaw::NoFetchCap => u64::MAX,
        Flaw::FetchCapOneTooHigh => cap + 1,
        Flaw::FetchCapOneTooLow => cap - 1,
        _ => cap,
    }
}

fn capped(flaw: Flaw, input: impl Read) -> Result<Vec<u8>> {
    let body = read_all(flaw, input.take(cap(flaw).saturating_add(1)))?;
    if body.len() as u64 > cap(flaw) {
        return Err("the body is over the cap".into());
    }
    Ok(body)
}

fn read_all(flaw: Flaw, mut input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match input.read_to_end(&mut bytes) {
        Err(cause) if flaw.has(Flaw::PanicsOnCutBody) => panic!("{cause}"),
        outcome => outcome?,
    };
    Ok(bytes)
}
