//! Gets a reference's body, from its `data:` URI, over the network or from a file.
//!
//! The host is looked up once, every answer is checked, and the socket is opened here to one of
//! those answers. The HTTP client only ever sees that socket, so it has no way to resolve again,
//! follow a redirect, use a proxy or keep a cookie.

mod decode;
mod error;
mod file;
mod response;
mod route;
mod session;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use plan_conformance_contract::{AdmittedUrl, Reference, Source, admit_address};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use url::{Host, Url};

pub use error::FetchError;
use response::Response;
pub use route::Route;
use session::Session;

/// For a whole fetch, from the look-up to the last byte.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Turns references into verified bodies.
#[derive(Debug)]
pub struct Fetcher {
    route: Route,
    tls: OnceLock<Arc<ClientConfig>>,
    /// The one folder that `file:` references may name.
    pub(crate) files: Option<PathBuf>,
}

impl Fetcher {
    /// A fetcher that reaches producers by this route.
    ///
    /// A gateway's authority is read now, so that a wrong path fails early. The system's trust
    /// store is large, and waits for the first fetch.
    pub fn new(route: Route) -> Result<Self, FetchError> {
        let fetcher = Self {
            route,
            tls: OnceLock::new(),
            files: None,
        };
        if let Route::Gateway { .. } = fetcher.route {
            fetcher.tls()?;
        }
        Ok(fetcher)
    }

    /// The body, checked against the reference's length and digest.
    ///
    /// This blocks for at most ten seconds, so do not call it from an async task.
    pub fn body(&self, reference: &Reference) -> Result<Vec<u8>, FetchError> {
        let body = match reference.source() {
            Source::Inline(body) => body.clone(),
            // Parsing made sure that there is a length, and that it is within the cap.
            Source::Https(url) => {
                self.exchange(url.as_url(), None, reference.bytes().unwrap_or(0))?
            }
            _ => return file::read(self.files.as_deref(), reference).ok_or(FetchError::File),
        };
        reference.verify(&body)?;
        Ok(body)
    }

    /// Posts JSON under the same guards as a fetch, and gives an answer of at most `limit` bytes.
    pub fn post(
        &self,
        url: &AdmittedUrl,
        json: Vec<u8>,
        limit: u64,
    ) -> Result<Vec<u8>, FetchError> {
        self.exchange(url.as_url(), Some(json), limit)
    }

    fn exchange(
        &self,
        url: &Url,
        json: Option<Vec<u8>>,
        limit: u64,
    ) -> Result<Vec<u8>, FetchError> {
        let session = Session::start(TIME_LIMIT).map_err(FetchError::Connect)?;
        let response =
            session.run(async { Response::to(self.open(url).await?, url, json).await })??;
        let codings = response.codings()?;
        decode::read(response.into_reader(&session), &codings, limit)
    }

    /// Connects to the URL's host, if all its addresses are public.
    async fn open(&self, url: &Url) -> Result<TlsStream<TcpStream>, FetchError> {
        let tls = self.tls()?;
        let literal = |address: IpAddr| (ServerName::from(address), vec![address]);
        let (name, addresses) = match url.host().unwrap_or(Host::Domain("")) {
            Host::Ipv4(address) => literal(address.into()),
            Host::Ipv6(address) => literal(address.into()),
            Host::Domain(host) => {
                // Certificates spell a name without its final dot.
                let name = ServerName::try_from(host.trim_end_matches('.').to_owned())
                    .map_err(|cause| FetchError::Lookup(std::io::Error::other(cause)))?;
                (name, self.route.look_up(host).await?)
            }
        };
        addresses.iter().copied().try_for_each(admit_address)?;
        let socket = self.route.connect(&addresses).await?;
        let handshake = TlsConnector::from(tls).connect(name, socket);
        handshake.await.map_err(FetchError::Connect)
    }

    fn tls(&self) -> Result<Arc<ClientConfig>, FetchError> {
        if let Some(config) = self.tls.get() {
            return Ok(config.clone());
        }
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but builds much faster than aws-lc"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions of TLS")
            .with_root_certificates(self.route.roots()?)
            .with_no_client_auth();
        // A session ticket would link one fetch to the next, as a cookie does.
        config.resumption = rustls::client::Resumption::disabled();
        Ok(self.tls.get_or_init(|| Arc::new(config)).clone())
    }
}
