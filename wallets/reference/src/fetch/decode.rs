//! Undoes content encodings as a stream, and stops at the declared length.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::FetchError;

/// The 8 MiB that RFC 9659 allows a zstd window in HTTP.
const MAX_ZSTD_WINDOW_LOG: u32 = 23;
/// The window code that RFC 7932 reserves, and that the decoder reads as "up to 1 GiB".
const LARGE_BROTLI_WINDOW: u8 = 0b001_0001;
const BROTLI_BUFFER: usize = 16 << 10;

/// A content encoding that the wallet offers.
#[derive(Clone, Copy)]
pub(super) enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    pub(super) const OFFER: &str = "gzip, deflate, br, zstd";

    pub(super) fn from_name(name: &[u8]) -> Option<Self> {
        match name.to_ascii_lowercase().as_slice() {
            b"gzip" | b"x-gzip" => Some(Self::Gzip),
            b"deflate" => Some(Self::Deflate),
            b"br" => Some(Self::Brotli),
            b"zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    fn decoder<'a>(self, input: &'a mut dyn BufRead) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            Self::Deflate => Box::new(ZlibDecoder::new(input)),
            Self::Brotli => {
                if input.fill_buf()?.first().map(|byte| byte & 0x7f) == Some(LARGE_BROTLI_WINDOW) {
                    return Err(io::Error::other("its Brotli window is too large"));
                }
                Box::new(brotli::Decompressor::new(input, BROTLI_BUFFER))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }
}

/// Reads a body to its end, unless it decodes to more than `declared` bytes.
pub(super) fn read(
    mut wire: impl BufRead,
    codings: &[Coding],
    declared: u64,
) -> Result<Vec<u8>, FetchError> {
    // A timeout and a long body pass through the decoders inside an `io::Error`.
    undo(&mut wire, codings, declared)
        .map_err(|cause| cause.downcast().unwrap_or_else(FetchError::Response))
}

fn undo(input: &mut dyn BufRead, codings: &[Coding], declared: u64) -> io::Result<Vec<u8>> {
    let Some((outer, inner)) = codings.split_last() else {
        let mut body = Vec::new();
        input.take(declared + 1).read_to_end(&mut body)?;
        if body.len() as u64 > declared {
            return Err(io::Error::other(FetchError::TooLong(declared)));
        }
        return Ok(body);
    };
    let body = undo(&mut BufReader::new(outer.decoder(input)?), inner, declared)?;
    // Some decoders stop at their own end mark, and would miss a response that is cut after it.
    if !input.fill_buf()?.is_empty() {
        return Err(io::Error::other("it goes on after the compressed body"));
    }
    Ok(body)
}
