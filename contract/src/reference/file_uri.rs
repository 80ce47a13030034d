//! Reads a `file:` URI (RFC 8089), which ERC-8410 lets a wallet support.

use std::path::PathBuf;

use url::Url;

use super::data_uri::strip_prefix_in_any_case;
use crate::{Rule, Violations};

/// The path that `url` names, or `None` if it has another scheme.
pub(super) fn path(url: &str) -> Option<Result<PathBuf, Violations>> {
    // The URL parser would make a relative path absolute.
    let is_absolute = strip_prefix_in_any_case(url, "file:")?.starts_with('/');
    // The URL parser drops the host `localhost`.
    let local = Url::parse(url)
        .ok()
        .filter(|it| is_absolute && !it.has_host());
    Some(local.and_then(|it| it.to_file_path().ok()).ok_or_else(|| {
        let message = "a `file:` URI must have an absolute path, and no host except `localhost`";
        Violations::whole(Rule::FileLocation, message)
    }))
}
