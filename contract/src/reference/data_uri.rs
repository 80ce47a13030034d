//! Decodes a `data:` URI (RFC 2397).

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::violation::Brief;
use crate::{ArtifactType, Rule, Violations};

/// What follows `data:`, if that is the URL's scheme.
pub(super) fn strip_scheme(url: &str) -> Option<&str> {
    strip_prefix_in_any_case(url, "data:")
}

/// Decodes what follows the scheme.
pub(super) fn decode(uri: &str, artifact_type: ArtifactType) -> Result<Vec<u8>, Violations> {
    let Some((header, payload)) = uri.split_once(',') else {
        let message = "a `data:` URI needs a comma between its header and its payload";
        return Err(Violations::whole(Rule::DataPayload, message));
    };
    let encoding = read_header(header)?;
    let unescaped_len = unescaped_len(payload.as_bytes())?;
    let unescape = || {
        if unescaped_len == payload.len() {
            Cow::Borrowed(payload.as_bytes())
        } else {
            percent_encoding::percent_decode_str(payload).into()
        }
    };
    match encoding {
        Encoding::Percent => {
            artifact_type.check_size(unescaped_len)?;
            Ok(unescape().into_owned())
        }
        Encoding::Base64 => {
            artifact_type.check_size((unescaped_len.saturating_sub(padding(payload))) * 3 / 4)?;
            STANDARD.decode(unescape()).map_err(|error| {
                let message =
                    format!("the payload is not padded base64 in the standard alphabet: {error}");
                Violations::whole(Rule::DataPayload, message)
            })
        }
    }
}

#[derive(PartialEq)]
enum Encoding {
    Percent,
    Base64,
}

fn read_header(header: &str) -> Result<Encoding, Violations> {
    let mut parts = header.split(';');
    let media_type = parts.next().unwrap_or_default();
    if !media_type.eq_ignore_ascii_case("application/json") {
        let message = match media_type {
            "" => "a missing media type means `text/plain`; write `application/json`".into(),
            _ => format!(
                "the media type is `{}`; write `application/json`",
                Brief(media_type)
            ),
        };
        return Err(Violations::whole(Rule::DataMediaType, message));
    }
    let (mut encoding, mut has_charset) = (Encoding::Percent, false);
    for parameter in parts {
        // JSON is always UTF-8 (RFC 8259, section 11), whatever the charset says.
        let charset = strip_prefix_in_any_case(parameter, "charset=");
        if encoding == Encoding::Percent && parameter.eq_ignore_ascii_case("base64") {
            encoding = Encoding::Base64;
        } else if !has_charset && charset.is_some_and(|name| !name.is_empty()) {
            has_charset = true;
        } else {
            let message = format!(
                "expected at most one `;base64` and one `;charset=NAME`, found `;{}`",
                Brief(parameter)
            );
            return Err(Violations::whole(Rule::DataParameters, message));
        }
    }
    Ok(encoding)
}

/// The payload's length once its percent escapes are decoded.
fn unescaped_len(payload: &[u8]) -> Result<usize, Violations> {
    let mut len = payload.len();
    for index in memchr::memchr2_iter(b'%', b'#', payload) {
        let flaw = match payload[index..] {
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                len -= 2;
                continue;
            }
            [b'%', ..] => "a `%` without two hex digits; write `%25`",
            // Some readers cut a fragment off and others keep it as payload.
            _ => "a `#`, which starts a fragment; write `%23`",
        };
        let message = format!("byte {index} of the payload is {flaw}");
        return Err(Violations::whole(Rule::DataPayload, message));
    }
    Ok(len)
}

/// How many padding characters end a base64 payload, escaped or not.
fn padding(payload: &str) -> usize {
    let strip = |text| {
        ["=", "%3D", "%3d"]
            .iter()
            .find_map(|pad| str::strip_suffix(text, pad))
    };
    std::iter::successors(strip(payload), |text| strip(text))
        .take(2)
        .count()
}

pub(super) fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
