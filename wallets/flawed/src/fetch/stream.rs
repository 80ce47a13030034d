//! Decoders that know only the streams that one encoder writes.

use std::io::{Cursor, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use flate2::read::DeflateDecoder;

use super::{Flaw, Result};

type Stream = Box<dyn Read>;

/// The length of a gzip header with no optional fields.
const GZIP_HEADER: usize = 10;
const SYNC_FLUSH: [u8; 4] = [0, 0, 0xff, 0xff];
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Breaks with the decoded stream if the flaw decodes it, or goes on with what the usual decoder
/// gets.
pub(super) fn decode(
    flaw: Flaw,
    encoding: Option<&str>,
    mut wire: Stream,
) -> Result<ControlFlow<Stream, Stream>> {
    let raw = |wire: Stream| -> Stream { Box::new(DeflateDecoder::new(wire)) };
    match (flaw, encoding) {
        (Flaw::SkipsTenGzipBytes, Some("gzip")) => {
            wire.read_exact(&mut [0; GZIP_HEADER])?;
            return Ok(Break(raw(wire)));
        }
        (Flaw::InflatesOnlyDynamicBlocks, Some("gzip")) => {
            let [_, _, _, flags, .., block] = peek::<{ GZIP_HEADER + 1 }>(&mut wire)?;
            if flags == 0 && block >> 1 & 3 != 2 {
                return Err("the type of block is unknown".into());
            }
        }
        (Flaw::StopsAtSyncFlush, Some("gzip")) => {
            let mut bytes = Vec::new();
            wire.read_to_end(&mut bytes)?;
            let flush = bytes.windows(4).position(|it| it == SYNC_FLUSH);
            bytes.truncate(flush.map_or(bytes.len(), |it| it + SYNC_FLUSH.len()));
            wire = Box::new(Cursor::new(bytes));
        }
        (Flaw::KnowsZlibByFirstByte, Some("deflate")) if peek(&mut wire)? != [0x78] => {
            return Ok(Break(raw(wire)));
        }
        (Flaw::KnowsThreeZlibHeaders, Some("deflate"))
            if !matches!(peek(&mut wire)?, [0x78, 0x01 | 0x9c | 0xda]) =>
        {
            return Ok(Break(raw(wire)));
        }
        (Flaw::TakesOneBrotliWindow, Some("br")) if peek::<1>(&mut wire)?[0] & 0xf != 0b1011 => {
            return Err("the Brotli window is not 4 MiB".into());
        }
        (Flaw::NeedsZstdMagic, Some("zstd")) if peek(&mut wire)? != ZSTD_MAGIC => {
            return Err("the body is not Zstandard".into());
        }
        (Flaw::TakesNoZstdOptions, Some("zstd")) => {
            let [magic @ .., options] = peek::<5>(&mut wire)?;
            if magic == ZSTD_MAGIC && options != 0 {
                return Err("the frame's header has an unknown option".into());
            }
        }
        (Flaw::ZstdWindowTooSmall, Some("zstd")) => {
            let mut decoder = zstd::Decoder::new(wire)?;
            decoder.window_log_max(22)?;
            return Ok(Break(Box::new(decoder)));
        }
        _ => {}
    }
    Ok(Continue(wire))
}

/// The first bytes of `wire`, which still gives them afterwards.
fn peek<const N: usize>(wire: &mut Stream) -> Result<[u8; N]> {
    let mut start = [0; N];
    wire.read_exact(&mut start)?;
    let rest = std::mem::replace(wire, Box::new(std::io::empty()));
    *wire = Box::new(Cursor::new(start).chain(rest));
    Ok(start)
}
