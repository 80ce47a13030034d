//! Twists of a `data:` URI.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::edit::Edit::Run;
use super::{Twist, twist};
use crate::draft::{BASE64_HEADER, Draft};

const JSON: &str = "application/json";

pub(super) static TWISTS: &[Twist] = &[
    twist("percent-encoded", "data.payload", Run(percent_encoded)),
    twist("with-a-charset", "data.parameters", Run(with_a_charset)),
    twist("wrong-media-type", "data.media_type", Run(wrong_media_type)),
    twist("wrong-parameter", "data.parameters", Run(wrong_parameter)),
    twist(
        "undecodable-payload",
        "data.payload",
        Run(undecodable_payload),
    ),
    twist("unusual-header", "data.parameters", Run(unusual_header)),
    twist("unusual-payload", "data.payload", Run(unusual_payload)),
];

fn percent(draft: &mut Draft<'_>) -> String {
    percent_encode(draft.body(), NON_ALPHANUMERIC).to_string()
}

/// Sets a URI with `header` before either encoding.
fn set_header(draft: &mut Draft<'_>, header: &str) -> Option<()> {
    draft.layers.url = Some(match draft.choices.one_in(3) {
        true => format!("data:{header},{}", percent(draft)),
        false => format!("data:{header};base64,{}", STANDARD.encode(draft.body())),
    });
    Some(())
}

fn percent_encoded(draft: &mut Draft<'_>) -> Option<()> {
    let payload = match draft.choices.rng() {
        None => percent(draft),
        Some(mut rng) => String::from_iter(draft.body().iter().map(|&byte| {
            let is_safe = byte.is_ascii_alphanumeric() || b"-._~,:+".contains(&byte);
            match rng.u8(..8) {
                2.. if is_safe => char::from(byte).to_string(),
                0 | 2 | 4 => format!("%{byte:02x}"),
                _ => format!("%{byte:02X}"),
            }
        })),
    };
    draft.layers.url = Some(format!("data:{JSON},{payload}"));
    Some(())
}

fn with_a_charset(draft: &mut Draft<'_>) -> Option<()> {
    let charset = draft.choices.word("utf-8 UTF-8");
    set_header(draft, &format!("{JSON};charset={charset}"))
}

fn wrong_media_type(draft: &mut Draft<'_>) -> Option<()> {
    let media_type = draft.choices.pick(&[
        "text/plain",
        "",
        "text/json",
        "application/octet-stream",
        "application/jsonp",
        "application/jso",
        "application/json-patch+json",
        "application/ld+json",
        "xapplication/json",
        "application/*",
        "*/*",
        "json",
        ";charset=utf-8",
        "text/plain;charset=application/json",
    ]);
    draft.must_refuse()?;
    set_header(draft, media_type)
}

fn wrong_parameter(draft: &mut Draft<'_>) -> Option<()> {
    let parameter = draft
        .choices
        .word("a=b utf8 gzip base64url base64=1 charsets=utf-8 xcharset=utf-8 charset=utf-8;a=b");
    draft.must_refuse()?;
    set_header(draft, &format!("{JSON};{parameter}"))
}

fn undecodable_payload(draft: &mut Draft<'_>) -> Option<()> {
    let url = match draft.choices.below(3) {
        0 => format!("data:{JSON};base64;{}", STANDARD.encode(draft.body())),
        1 => format!("data:{JSON}"),
        _ => format!("{BASE64_HEADER}{}", percent(draft)),
    };
    draft.must_refuse()?;
    draft.layers.url = Some(url);
    Some(())
}

fn unusual_header(draft: &mut Draft<'_>) -> Option<()> {
    let header = draft.choices.pick(&[
        "APPLICATION/JSON",
        " application/json",
        "application/json;",
        "application/json; charset=utf-8",
        "application/json;charset=",
        "application/json;charset=utf-16",
        "application/json;CHARSET=utf-8",
        "application/json;base64",
        "application/json;charset=a;charset=b",
        "application%2Fjson",
    ]);
    draft.may_refuse()?;
    set_header(draft, header)
}

fn unusual_payload(draft: &mut Draft<'_>) -> Option<()> {
    const STRAYS: &[&str] = &["%", "%g0", "%ff", "#", "?", " ", "\n", "=", "A", "é"];
    let (way, stray) = (draft.choices.below(6), draft.choices.pick(STRAYS));
    let mut url = match way {
        0 | 1 => format!("data:{JSON},{}", percent(draft)),
        2 => format!("data:{JSON},{}", String::from_utf8_lossy(draft.body())),
        _ => format!("{BASE64_HEADER}{}", STANDARD.encode(draft.body())),
    };
    match way {
        2 => {}
        3 => url = url.replace('=', draft.choices.pick(&["", "%3D", "%3d", "=="])),
        _ => url.insert_str(url.len() - draft.choices.below(64), stray),
    }
    draft.may_refuse()?;
    draft.layers.url = Some(url);
    Some(())
}
