//! Where a signature must be delivered. The forms are narrow, so that none needs escaping.

use plan_conformance_outline::Span;

use crate::shape::Shape::{self, Object, Text};
use crate::shape::{hex_digits, is_digits, must};

pub(super) const SHAPE: Shape = Object(&[
    must(
        "url",
        Text(
            is_url,
            "`https://`, a lower-case host name and a plain path, in at most 2,048 characters",
        ),
    ),
    must(
        "request_id",
        Text(Delivery::is_id, "1 to 128 letters, digits, `_` or `-`"),
    ),
]);

/// The destination of a signature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delivery {
    /// The endpoint.
    pub url: String,
    /// The producer's name for the request.
    pub request_id: String,
}

impl Delivery {
    /// Whether `text` has the form of a request's or an operation's id.
    pub fn is_id(text: &str) -> bool {
        is_segment(text) && text.len() <= 128
    }

    pub(super) fn read(node: Span<'_>) -> Option<Self> {
        Some(Self {
            url: node.string("url")?.1.into(),
            request_id: node.string("request_id")?.1.into(),
        })
    }
}

fn is_url(url: &str) -> bool {
    let rest = url.strip_prefix("https://").filter(|_| url.len() <= 2048);
    let Some((host, path)) = rest.and_then(|it| it.split_once('/')) else {
        return false;
    };
    // URL parsers read a host whose last label is a number as an IPv4 address.
    let is_name = (host.rsplit_once('.'))
        .is_some_and(|(_, last)| !is_digits(last) && hex_digits(last).is_none());
    is_name
        && host.len() <= 253
        && host.split('.').all(is_label)
        && (path.is_empty() || path.split('/').all(is_segment))
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.trim_matches('-') == label
        && (label.bytes()).all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_segment(text: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_alphanumeric() || b"_-".contains(&it);
    !text.is_empty() && text.bytes().all(is_allowed)
}
