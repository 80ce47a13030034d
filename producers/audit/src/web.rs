//! Plain HTTP, to the origin that the user named and to no other.

use std::cell::Cell;
use std::io::Read;
use std::time::{Duration, Instant};

use plan_conformance_checker::{causes, http_client};
use reqwest::header::ACCEPT;
use url::Url;

const MAX_BYTES: u64 = 4 << 20;

pub(crate) struct Web {
    /// Where the discovery document is.
    pub(crate) root: Url,
    timeout: Duration,
    has_stalled: Cell<bool>,
}

impl Web {
    pub(crate) fn new(root: Url, timeout: Duration) -> Self {
        Self {
            root,
            timeout,
            has_stalled: Cell::new(false),
        }
    }

    /// The address of `link`, unless it has another origin.
    /// A producer must not choose where we connect.
    pub(crate) fn resolve(&self, link: &str) -> Option<Url> {
        (self.root.join(link).ok()).filter(|it| it.origin() == self.root.origin())
    }

    pub(crate) fn get(&self, url: &Url, accept: &str) -> Result<Vec<u8>, String> {
        if self.has_stalled.get() {
            return Err("not asked, since an earlier request timed out".into());
        }
        let start = Instant::now();
        let body = self.download(url, accept);
        self.has_stalled.set(start.elapsed() >= self.timeout);
        body
    }

    fn download(&self, url: &Url, accept: &str) -> Result<Vec<u8>, String> {
        let client = http_client(url).map_err(|it| causes(&it))?;
        let request = client.get(url.clone()).header(ACCEPT, accept);
        let response = request
            .timeout(self.timeout)
            .send()
            .map_err(|it| causes(&it))?;
        if response.status() != 200 {
            return Err(format!("the status is {}", response.status().as_u16()));
        }
        let mut body = Vec::new();
        let read = response.take(MAX_BYTES + 1).read_to_end(&mut body);
        match read.map_err(|it| causes(&it))? as u64 {
            ..=MAX_BYTES => Ok(body),
            _ => Err("it is over 4 MiB".into()),
        }
    }
}
