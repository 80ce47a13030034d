//! Content encodings, and the bombs made with them.

mod forms;

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::LazyLock;

use brotli::enc::BrotliEncoderParams;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use parking_lot::Mutex;
use plan_conformance_cases::format::{Delivery, Encoding, Serve};
use zstd::zstd_safe::CParameter;

use crate::FLOOD_BYTES;

/// The name in `Accept-Encoding` and `Content-Encoding`.
pub(crate) fn token(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Gzip
        | Encoding::GzipTwoMembers
        | Encoding::GzipNoTrailer
        | Encoding::GzipName
        | Encoding::GzipExtra
        | Encoding::GzipComment
        | Encoding::GzipHeaderChecksum
        | Encoding::GzipStored
        | Encoding::GzipFixedCodes
        | Encoding::GzipFlushed => "gzip",
        Encoding::Deflate
        | Encoding::DeflateRaw
        | Encoding::DeflateWindow(_)
        | Encoding::DeflateLevelHint => "deflate",
        Encoding::Br
        | Encoding::BrLargeWindow
        | Encoding::BrSmallestWindow
        | Encoding::BrLargestWindow
        | Encoding::BrMetadata
        | Encoding::BrUncompressed => "br",
        Encoding::Zstd
        | Encoding::ZstdTwoFrames
        | Encoding::ZstdSkippableFrame
        | Encoding::ZstdChecksum
        | Encoding::ZstdContentSize
        | Encoding::ZstdRawBlocks
        | Encoding::ZstdLargestWindow => "zstd",
    }
}

/// The bytes in which `serve` sends `body`.
///
/// # Errors
/// Fails if the encodings cannot be applied.
pub fn wire(serve: &Serve, body: Bytes) -> io::Result<Bytes> {
    match serve.delivery {
        Delivery::Bomb | Delivery::HeldBomb => bomb(&serve.encoding),
        _ => encode(body, &serve.encoding),
    }
}

fn encode(body: Bytes, encodings: &[Encoding]) -> io::Result<Bytes> {
    encodings.iter().try_fold(body, |body, &encoding| {
        let (most, last) = body.split_at(body.len().saturating_sub(1));
        let mut wire = match encoding {
            Encoding::GzipTwoMembers | Encoding::ZstdTwoFrames => {
                [compress(encoding, most, 1)?, compress(encoding, last, 1)?].concat()
            }
            Encoding::Gzip
            | Encoding::GzipNoTrailer
            | Encoding::Deflate
            | Encoding::DeflateRaw
            | Encoding::Br
            | Encoding::BrLargeWindow
            | Encoding::Zstd => compress(encoding, &body, 1)?,
            Encoding::GzipName => forms::gzip_name(&body)?,
            Encoding::GzipExtra => forms::gzip_extra(&body)?,
            Encoding::GzipComment => forms::gzip_comment(&body)?,
            Encoding::GzipHeaderChecksum => forms::gzip_header_checksum(&body)?,
            Encoding::GzipStored => forms::gzip_stored(&body),
            Encoding::GzipFixedCodes => forms::gzip_fixed_codes(&body),
            Encoding::GzipFlushed => forms::gzip_flushed(&body)?,
            Encoding::DeflateWindow(window) => forms::zlib_window(&body, window as u8)?,
            Encoding::DeflateLevelHint => forms::zlib_level_hint(&body)?,
            Encoding::BrSmallestWindow => forms::brotli_window(&body, 10)?,
            Encoding::BrLargestWindow => forms::brotli_window(&body, 24)?,
            Encoding::BrMetadata => forms::brotli_metadata(&body)?,
            Encoding::BrUncompressed => forms::brotli_uncompressed(&body),
            Encoding::ZstdSkippableFrame => forms::zstd_skippable_frame(&body)?,
            Encoding::ZstdChecksum => forms::zstd_with(&body, CParameter::ChecksumFlag(true))?,
            Encoding::ZstdContentSize => zstd::bulk::compress(&body, 1)?,
            Encoding::ZstdRawBlocks => forms::zstd_raw_blocks(&body),
            Encoding::ZstdLargestWindow => forms::zstd_with(&body, CParameter::WindowLog(23))?,
        };
        if encoding == Encoding::GzipNoTrailer {
            wire.truncate(wire.len() - 8);
        }
        Ok(wire.into())
    })
}

/// [`FLOOD_BYTES`] of spaces, which may start any JSON text, in these encodings.
fn bomb(encodings: &[Encoding]) -> io::Result<Bytes> {
    static BOMBS: LazyLock<Mutex<HashMap<Encoding, Bytes>>> = LazyLock::new(Mutex::default);
    const BLOCK: usize = 1 << 20;

    let Some((&innermost, others)) = encodings.split_first() else {
        return Err(io::Error::other("a bomb needs an `encoding`"));
    };
    let mut bombs = BOMBS.lock();
    let bomb = match bombs.get(&innermost) {
        Some(bomb) => bomb.clone(),
        None => compress(innermost, &vec![b' '; BLOCK], FLOOD_BYTES / BLOCK)?.into(),
    };
    bombs.insert(innermost, bomb.clone());
    encode(bomb, others)
}

/// One stream that holds `block`, `times` over.
fn compress(encoding: Encoding, block: &[u8], times: usize) -> io::Result<Vec<u8>> {
    let mut wire = Vec::new();
    let fast = Compression::fast();
    // Each of these encoders ends its stream when it is dropped.
    let mut encoder: Box<dyn Write> = match encoding {
        Encoding::Gzip | Encoding::GzipTwoMembers | Encoding::GzipNoTrailer => {
            Box::new(GzEncoder::new(&mut wire, fast))
        }
        Encoding::Deflate => Box::new(ZlibEncoder::new(&mut wire, fast)),
        Encoding::DeflateRaw => Box::new(DeflateEncoder::new(&mut wire, fast)),
        Encoding::Br => Box::new(brotli::CompressorWriter::new(&mut wire, 1 << 16, 1, 22)),
        Encoding::BrLargeWindow => {
            let params = BrotliEncoderParams {
                large_window: true,
                lgwin: 22,
                quality: 3,
                ..BrotliEncoderParams::default()
            };
            Box::new(brotli::CompressorWriter::with_params(
                &mut wire,
                1 << 16,
                &params,
            ))
        }
        Encoding::Zstd | Encoding::ZstdTwoFrames => {
            Box::new(zstd::Encoder::new(&mut wire, 1)?.auto_finish())
        }
        _ => {
            return Err(io::Error::other(
                "a bomb cannot have this form of its encoding",
            ));
        }
    };
    (0..times).try_for_each(|_| encoder.write_all(block))?;
    drop(encoder);
    if encoding == Encoding::BrLargeWindow {
        // Only the header claims 2^28 bytes, since an encoder with that window would fill it too.
        wire[1] = wire[1] & 0xc0 | 28;
    }
    Ok(wire)
}
