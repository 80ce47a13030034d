//! Fetches a body as a wallet does, or from loopback for a producer under development.

use std::cell::{Cell, OnceCell};
use std::error::Error;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use plan_conformance_contract::{Reference, Violations};
use plan_conformance_reference_wallet::fetch::{FetchError, Fetcher, Route};
use reqwest::blocking::Client;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING};
use url::{Host, Url};

/// The reference wallet's limit, for loopback too.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// A stalled host would otherwise cost the whole limit for each of its references.
const MAX_TIME_OUTS: usize = 3;

/// How often a body is fetched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fetch {
    /// The network is not touched.
    Never,
    /// As for a simulation.
    Once,
    /// As for a simulation, and again for the sending.
    Twice,
}

#[derive(Debug)]
pub(crate) struct BodyFetcher {
    pub(crate) fetch: Fetch,
    allow_loopback: bool,
    wallet: OnceCell<Fetcher>,
    time_outs: Cell<usize>,
}

pub(crate) enum FetchFailure {
    /// The address is not public, or the bytes are not the declared ones.
    Violations(Violations),
    Other(String),
}

impl BodyFetcher {
    pub(crate) fn new(fetch: Fetch, allow_loopback: bool) -> Self {
        Self {
            fetch,
            allow_loopback,
            wallet: OnceCell::new(),
            time_outs: Cell::new(0),
        }
    }

    /// The URL, if it is on loopback and that is allowed.
    pub(crate) fn local(&self, url: &str) -> Option<Url> {
        let is_web = |it: &Url| ["http", "https"].contains(&it.scheme());
        let url = self.allow_loopback.then(|| Url::parse(url).ok()).flatten();
        url.filter(|it| is_web(it) && is_loopback(it))
    }

    /// The verified body, from `local` in place of the reference's own URL.
    pub(crate) fn body(
        &self,
        reference: &Reference,
        local: Option<&Url>,
    ) -> Result<Vec<u8>, FetchFailure> {
        if self.time_outs.get() >= MAX_TIME_OUTS {
            let cause = format!("not fetched, since {MAX_TIME_OUTS} fetches have timed out");
            return Err(FetchFailure::Other(cause));
        }
        let start = Instant::now();
        let fetched = match local {
            Some(url) => from_loopback(url, reference),
            None => (self.wallet)
                .get_or_init(|| Fetcher::new(Route::System).expect("this route loads nothing yet"))
                .body(reference),
        };
        fetched.map_err(|error| {
            self.time_outs
                .update(|it| it + usize::from(start.elapsed() > TIME_LIMIT / 2));
            match error {
                FetchError::Violations(violations) => FetchFailure::Violations(violations),
                FetchError::Expired => {
                    FetchFailure::Other("the producer answered with status 404".into())
                }
                FetchError::Status(status @ 300..400) => FetchFailure::Other(format!(
                    "the producer answered with status {status}, and a wallet follows no redirect"
                )),
                other => FetchFailure::Other(other.to_string()),
            }
        })
    }
}

fn from_loopback(url: &Url, reference: &Reference) -> Result<Vec<u8>, FetchError> {
    let failed = |cause: reqwest::Error| FetchError::Connect(io::Error::other(causes(&cause)));
    let request = http_client(url).map_err(failed)?.get(url.clone());
    let request = request
        .header(ACCEPT, "application/json")
        .header(ACCEPT_ENCODING, "gzip");
    let response = request.timeout(TIME_LIMIT).send().map_err(failed)?;
    match response.status().as_u16() {
        200 => {}
        404 => return Err(FetchError::Expired),
        status => return Err(FetchError::Status(status)),
    }
    let coding = response.headers().get(CONTENT_ENCODING);
    let reader: Box<dyn Read> = match &coding
        .map(|it| it.as_bytes().to_ascii_lowercase())
        .as_deref()
    {
        None | Some(b"identity") => Box::new(response),
        Some(b"gzip") => Box::new(MultiGzDecoder::new(response)),
        Some(_) => {
            let cause = "it has a content encoding that was not offered";
            return Err(FetchError::Response(io::Error::new(
                ErrorKind::InvalidData,
                cause,
            )));
        }
    };
    let (declared, mut body) = (reference.bytes().unwrap_or(0), Vec::new());
    let read = reader.take(declared + 1).read_to_end(&mut body);
    read.map_err(|cause| FetchError::Response(io::Error::other(causes(&cause))))?;
    if body.len() as u64 > declared {
        return Err(FetchError::TooLong(declared));
    }
    reference.verify(&body)?;
    Ok(body)
}

/// A client for `url` that follows no redirect, and uses no proxy for loopback.
///
/// # Errors
/// Fails if the system's trust store cannot be loaded.
pub fn http_client(url: &Url) -> reqwest::Result<Client> {
    choose_crypto();
    let mut builder = Client::builder().redirect(reqwest::redirect::Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's trust store takes longer than most requests.
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}

/// Tells rustls its provider, which reqwest needs before it builds a client.
pub fn choose_crypto() {
    #[allow(deprecated, reason = "ring builds much faster than aws-lc")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only if the program has chosen a provider already.
    _ = provider.install_default();
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// An error and those of its causes that it does not quote itself.
pub fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&it| it.source());
    chain
        .map(ToString::to_string)
        .fold(String::new(), |text, cause| match &*text {
            "" => cause,
            _ if text.contains(&cause) => text,
            _ => format!("{text}: {cause}"),
        })
}
