//! Keeps a node's URL out of messages. Nodes and proxies often quote the key that they refuse.

use std::cmp::Reverse;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;
use url::form_urlencoded::parse;

/// Shorter parts, such as `v2` or `eth`, are words of ordinary messages too.
const MIN_KEY_BYTES: usize = 6;

/// The parts of a URL that may be a key, the longest first.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn of(url: &Url) -> Self {
        let decode = |text: &str| {
            let escaped = format!("={}", text.replace('+', "%2B").replace('&', "%26"));
            parse(escaped.as_bytes()).map(|it| it.1).collect::<String>()
        };
        let (user, password) = (url.username(), url.password().unwrap_or_default());
        let host = url.host_str().unwrap_or_default();
        let query = url.query().unwrap_or_default();
        let values = (query.split('&')).map(|it| it.split_once('=').map_or(it, |it| it.1));
        // Some providers put the key in the first label of the host.
        let parts = (url.path().split('/').chain(values)).chain(host.split('.').take(1));
        let written = (parts.chain([user, url.path(), query]))
            .filter(|it| it.len() >= MIN_KEY_BYTES)
            .chain([url.as_str(), host, password]);
        let mut all = Vec::from_iter(written.flat_map(|it| [it.to_owned(), decode(it)]));
        if !user.is_empty() || !password.is_empty() {
            all.push(STANDARD.encode(format!("{}:{}", decode(user), decode(password))));
        }
        all.retain(|it| !it.is_empty());
        all.sort_by_key(|it| Reverse(it.len()));
        Self(all)
    }

    pub(super) fn hide(&self, text: &str) -> String {
        (self.0.iter()).fold(text.into(), |text, it| text.replace(it, "…"))
    }
}
