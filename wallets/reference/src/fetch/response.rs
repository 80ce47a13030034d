//! One HTTP/1.1 exchange on a connection that is already open.

use std::io::{self, BufRead, Read};

use bytes::{Buf, Bytes};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HOST, USER_AGENT};
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use url::{Position, Url};

use super::FetchError;
use super::decode::Coding;
use super::session::Session;

/// Each layer has a window of its own, so their number bounds the memory.
const MAX_CODINGS: usize = 3;
const PRODUCT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// A 200 response whose body has not been read.
pub(super) struct Response(hyper::Response<Incoming>);

impl Response {
    /// The response to a `GET`, or to a `POST` of `json`.
    pub(super) async fn to(
        stream: TlsStream<TcpStream>,
        url: &Url,
        json: Option<Vec<u8>>,
    ) -> Result<Self, FetchError> {
        let target = &url[Position::BeforePath..Position::AfterQuery];
        let request = match json {
            None => Request::get(target),
            Some(_) => Request::post(target).header(CONTENT_TYPE, "application/json"),
        };
        let request = request
            .header(HOST, &url[Position::BeforeHost..Position::AfterHost])
            .header(USER_AGENT, PRODUCT)
            .header(ACCEPT, "application/json")
            .header(ACCEPT_ENCODING, Coding::OFFER)
            .body(Full::<Bytes>::from(json.unwrap_or_default()))
            .map_err(broken)?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream))
            .await
            .map_err(broken)?;
        // The connection's errors reach the response and its body.
        tokio::spawn(connection);
        let response = sender.send_request(request).await.map_err(broken)?;
        match response.status() {
            StatusCode::OK => Ok(Self(response)),
            StatusCode::NOT_FOUND => Err(FetchError::Expired),
            status => Err(FetchError::Status(status.as_u16())),
        }
    }

    /// The content encodings, in the order in which they were applied.
    pub(super) fn codings(&self) -> Result<Vec<Coding>, FetchError> {
        let lines = self.0.headers().get_all(CONTENT_ENCODING);
        let codings = lines
            .iter()
            .flat_map(|line| line.as_bytes().split(|&byte| byte == b','))
            .map(<[u8]>::trim_ascii)
            .filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case(b"identity"))
            .map(Coding::from_name)
            .collect::<Option<Vec<_>>>()
            .ok_or_else(|| broken("it has a content encoding that was not offered"))?;
        if codings.len() > MAX_CODINGS {
            return Err(broken(format!(
                "it has more than {MAX_CODINGS} content encodings"
            )));
        }
        Ok(codings)
    }

    /// The body as it is on the wire, pulled only as fast as it is read.
    pub(super) fn into_reader(self, session: &Session) -> impl BufRead {
        Wire {
            session,
            body: self.0.into_body(),
            unread: Bytes::new(),
        }
    }
}

struct Wire<'a> {
    session: &'a Session,
    body: Incoming,
    unread: Bytes,
}

impl BufRead for Wire<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty() {
            let frame = self.session.run(self.body.frame());
            let Some(frame) = frame.map_err(io::Error::other)? else {
                break;
            };
            // A frame without data holds trailer fields.
            let frame = frame.map_err(io::Error::other)?;
            self.unread = frame.into_data().unwrap_or_default();
        }
        Ok(&self.unread)
    }

    fn consume(&mut self, amount: usize) {
        self.unread.advance(amount);
    }
}

impl Read for Wire<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

fn broken(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> FetchError {
    FetchError::Response(io::Error::other(cause))
}
