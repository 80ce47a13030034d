//! Valid streams that an encoder with its usual settings never writes.

use std::io::{self, Write};

use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use flate2::{Compression, Crc};
use zstd::zstd_safe::CParameter;

/// Small enough that the shortest plan takes several blocks.
const BLOCK: usize = 200;

// The flags of a gzip header (RFC 1952, section 2.3.1).
const FHCRC: u8 = 2;
const FEXTRA: u8 = 4;
const FNAME: u8 = 8;
const FCOMMENT: u8 = 16;

pub(super) fn gzip_name(body: &[u8]) -> io::Result<Vec<u8>> {
    Ok(gzip(FNAME, b"plan.json\0", &deflate(body)?, body))
}

pub(super) fn gzip_extra(body: &[u8]) -> io::Result<Vec<u8>> {
    // The length, and one subfield: its id, its own length, and data with a zero byte in it.
    let field = [7, 0, b'P', b'C', 3, 0, 1, 0, 2];
    Ok(gzip(FEXTRA, &field, &deflate(body)?, body))
}

pub(super) fn gzip_comment(body: &[u8]) -> io::Result<Vec<u8>> {
    // Latin-1, which is not valid UTF-8.
    Ok(gzip(FCOMMENT, b"caf\xe9\n\0", &deflate(body)?, body))
}

pub(super) fn gzip_header_checksum(body: &[u8]) -> io::Result<Vec<u8>> {
    let checksum = crc(&gzip_header(FHCRC)).sum().to_le_bytes();
    Ok(gzip(FHCRC, &checksum[..2], &deflate(body)?, body))
}

/// RFC 1951, section 3.2.4.
pub(super) fn gzip_stored(body: &[u8]) -> Vec<u8> {
    let mut bits = Bits::default();
    for (block, is_last) in blocks(body) {
        bits.number(is_last.into(), 1).number(0, 2).then(&[]);
        bits.number(block.len(), 16).number(!block.len(), 16);
        bits.then(block);
    }
    gzip(0, &[], &bits.bytes, body)
}

pub(super) fn gzip_fixed_codes(body: &[u8]) -> Vec<u8> {
    gzip(0, &[], &fixed_codes(body), body)
}

pub(super) fn gzip_flushed(body: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let (first, second) = body.split_at(body.len() / 2);
    for half in [first, second] {
        encoder.flush()?;
        encoder.write_all(half)?;
    }
    encoder.finish()
}

pub(super) fn zlib_window(body: &[u8], window_bits: u8) -> io::Result<Vec<u8>> {
    let usual = zlib(body)?;
    let checksum = &usual[usual.len() - 4..];
    // These blocks never refer back, so they fit any window.
    Ok([&zlib_header(window_bits, 2), &*fixed_codes(body), checksum].concat())
}

pub(super) fn zlib_level_hint(body: &[u8]) -> io::Result<Vec<u8>> {
    Ok([&zlib_header(15, 1), &zlib(body)?[2..]].concat())
}

pub(super) fn brotli_window(body: &[u8], window_bits: u32) -> io::Result<Vec<u8>> {
    let mut encoder = brotli_encoder(window_bits);
    encoder.write_all(body)?;
    Ok(encoder.into_inner())
}

/// RFC 7932, section 9.2.
pub(super) fn brotli_metadata(body: &[u8]) -> io::Result<Vec<u8>> {
    let metadata = [b'm'; 1000];
    let mut block = Bits::default();
    // Not the last block, no content, a reserved bit, and a length in two bytes.
    block.number(0, 1).number(3, 2).number(0, 1).number(2, 2);
    block.number(metadata.len() - 1, 16).then(&metadata);

    let (first, second) = body.split_at(body.len() / 2);
    let mut encoder = brotli_encoder(22);
    encoder.write_all(first)?;
    // A flush ends the meta-block at the end of a byte.
    encoder.flush()?;
    encoder.get_mut().extend(block.bytes);
    encoder.write_all(second)?;
    Ok(encoder.into_inner())
}

/// RFC 7932, sections 9.1 and 9.2.
pub(super) fn brotli_uncompressed(body: &[u8]) -> Vec<u8> {
    let mut bits = Bits::default();
    // The usual window of 22 bits.
    bits.number(0b1011, 4);
    for block in body.chunks(BLOCK) {
        // Not the last block, a length in four nibbles, and uncompressed.
        bits.number(0, 1).number(0, 2).number(block.len() - 1, 16);
        bits.number(1, 1).then(block);
    }
    // The last block, which is empty.
    bits.number(0b11, 2);
    bits.bytes
}

/// RFC 8878, section 3.1.2.
pub(super) fn zstd_skippable_frame(body: &[u8]) -> io::Result<Vec<u8>> {
    let mut bits = Bits::default();
    bits.number(0x184d_2a5e, 32).number(4, 32).then(b"skip");
    bits.then(&zstd::encode_all(body, 1)?);
    Ok(bits.bytes)
}

pub(super) fn zstd_with(body: &[u8], parameter: CParameter) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1)?;
    encoder.set_parameter(parameter)?;
    encoder.write_all(body)?;
    encoder.finish()
}

/// RFC 8878, section 3.1.1.
pub(super) fn zstd_raw_blocks(body: &[u8]) -> Vec<u8> {
    let mut bits = Bits::default();
    // The magic number, a header with no options, and a window of 1 KiB.
    bits.number(0xfd2f_b528, 32).then(&[0, 0]);
    for (block, is_last) in blocks(body) {
        bits.number(is_last.into(), 1).number(0, 2);
        bits.number(block.len(), 21).then(block);
    }
    bits.bytes
}

/// Each block, and whether it is the last. An empty body is one block.
fn blocks(body: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
    let (most, last) = body.split_at(body.len().saturating_sub(1) / BLOCK * BLOCK);
    let most = most.chunks(BLOCK).map(|it| (it, false));
    most.chain([(last, true)])
}

fn deflate(body: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(body)?;
    encoder.finish()
}

/// One block of literals (RFC 1951, section 3.2.6).
fn fixed_codes(body: &[u8]) -> Vec<u8> {
    let mut bits = Bits::default();
    // The last block, of type 1.
    bits.number(1, 1).number(1, 2);
    for byte in body.iter().copied().map(usize::from) {
        match byte {
            ..144 => bits.code(0x30 + byte, 8),
            _ => bits.code(0x190 + byte - 144, 9),
        }
    }
    // The end of the block.
    bits.code(0, 7);
    bits.bytes
}

fn gzip(flags: u8, fields: &[u8], blocks: &[u8], body: &[u8]) -> Vec<u8> {
    let crc = crc(body);
    let (sum, length) = (crc.sum().to_le_bytes(), crc.amount().to_le_bytes());
    [&gzip_header(flags), fields, blocks, &sum, &length].concat()
}

fn gzip_header(flags: u8) -> [u8; 10] {
    [0x1f, 0x8b, 8, flags, 0, 0, 0, 0, 0, 255]
}

fn crc(bytes: &[u8]) -> Crc {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc
}

fn zlib(body: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(body)?;
    encoder.finish()
}

/// RFC 1950, section 2.2.
fn zlib_header(window_bits: u8, level: u8) -> [u8; 2] {
    let unchecked = u16::from_be_bytes([(window_bits - 8) << 4 | 8, level << 6]);
    unchecked.next_multiple_of(31).to_be_bytes()
}

fn brotli_encoder(window_bits: u32) -> brotli::CompressorWriter<Vec<u8>> {
    // The two lowest qualities ignore a small window.
    brotli::CompressorWriter::new(Vec::new(), 1 << 16, 3, window_bits)
}

/// Fills each byte from its lowest bit, as all three formats do.
#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    /// How many bits of the last byte are taken; 0 if it is complete.
    used: u8,
}

impl Bits {
    fn number(&mut self, value: usize, width: u8) -> &mut Self {
        (0..width).for_each(|place| self.bit(value >> place & 1 == 1));
        self
    }

    /// A Huffman code starts with its highest bit.
    fn code(&mut self, value: usize, width: u8) {
        (0..width)
            .rev()
            .for_each(|place| self.bit(value >> place & 1 == 1));
    }

    /// Completes the last byte with zeros, and adds `bytes`.
    fn then(&mut self, bytes: &[u8]) {
        self.used = 0;
        self.bytes.extend(bytes);
    }

    fn bit(&mut self, is_set: bool) {
        match self.bytes.last_mut() {
            Some(last) if self.used > 0 => *last |= u8::from(is_set) << self.used,
            _ => self.bytes.push(is_set.into()),
        }
        self.used = (self.used + 1) % 8;
    }
}
