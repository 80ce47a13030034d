//! wiremock. A case's responses are its mocks, and its record is the witness of requests.
//!
//! Each running case has a server to itself, since wiremock frees its mocks and its record only
//! all at once.

use std::collections::BTreeSet;
use std::error::Error;
use std::io;
use std::net::{IpAddr, Ipv4Addr, TcpListener};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::header::{ACCEPT_ENCODING, HOST, HeaderMap, HeaderName, HeaderValue};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use plan_conformance_cases::format::Serve;
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Respond, ResponseTemplate};

use crate::traffic::MOVED;
use crate::{Request, Responses, Traffic, Unasked, encoding, forwarding};

/// Marks the response of a mock. wiremock answers any other request with 404, which a wallet
/// would rightly refuse, so a mistake of ours would look like a verdict.
const MOCK: &str = "x-mock";
/// The mark of the response that the case's `serve` describes.
const MAIN: &str = "main";

pub(crate) struct Mocks {
    server: MockServer,
    client: Client<HttpConnector, Full<Bytes>>,
    /// The content encodings that a request must offer to get the main response.
    needed: Vec<&'static str>,
    /// How many recorded requests have been handed on.
    taken: usize,
}

impl Mocks {
    pub(crate) async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        Ok(Self {
            server: MockServer::builder().listener(listener).start().await,
            client: Client::builder(TokioExecutor::new()).build_http(),
            needed: Vec::new(),
            taken: 0,
        })
    }

    /// Forgets the mocks and the record.
    pub(crate) async fn reset(&mut self) {
        self.server.reset().await;
        self.taken = 0;
    }

    /// Replaces the mocks with those of `responses`, for the hosts at `addresses`.
    pub(crate) async fn mount(
        &mut self,
        addresses: &BTreeSet<IpAddr>,
        responses: &Responses<'_>,
    ) -> Result<(), String> {
        let Responses {
            serve, body, wire, ..
        } = *responses;
        let tokens = serve.encoding.iter().map(|&it| encoding::token(it));
        let needs_offer = |token: &&str| match responses.unasked {
            Unasked::None => true,
            Unasked::Gzip => *token != "gzip",
            Unasked::All => false,
        };
        self.needed = tokens.filter(needs_offer).collect();
        let needed = self.needed.clone();
        let lacks_an_offer = move |it: &wiremock::Request| not_offered(&needed, it).is_some();
        let is_moved = |it: &wiremock::Request| it.url.path().starts_with(MOVED);
        let at_our_host = || {
            let hosts = Vec::from_iter(addresses.iter().map(IpAddr::to_string));
            Mock::given(move |it: &wiremock::Request| {
                it.headers
                    .get(HOST)
                    .is_some_and(|host| hosts.iter().any(|it| host == it))
            })
        };
        let plain = || responder("plain", &Serve::default(), body.clone());
        let post = Serve {
            status: serve.post.status,
            headers: serve.post.headers.clone(),
            ..Serve::default()
        };
        let receipt = serve.post.text.clone().unwrap_or_default().into();
        // The first mock that matches answers.
        let mocks = [
            at_our_host().and(is_moved).respond_with(plain()?),
            at_our_host()
                .and(method("POST"))
                .respond_with(responder("post", &post, receipt)?),
            at_our_host().and(lacks_an_offer).respond_with(plain()?),
            at_our_host().respond_with(responder(MAIN, serve, wire.clone())?),
        ];
        self.reset().await;
        for mock in mocks {
            self.server.register(mock).await;
        }
        Ok(())
    }

    /// The response to a request that came to `host`, and whether it is the main one.
    pub(crate) async fn answer(
        &self,
        host: IpAddr,
        request: Request,
    ) -> Result<(hyper::Response<Bytes>, bool), Box<dyn Error + Send + Sync>> {
        let request = forwarding::wrap(request, host, &self.server.uri())?;
        let (mut head, body) = self.client.request(request).await?.into_parts();
        let mock = head
            .headers
            .remove(MOCK)
            .ok_or("no mock matches the request")?;
        // The front frames the body itself.
        head.headers.remove("content-length");
        head.headers.remove("transfer-encoding");
        let body = body.collect().await?.to_bytes();
        Ok((hyper::Response::from_parts(head, body), mock == MAIN))
    }

    /// Adds to `traffic` the requests that wiremock has recorded since the last call.
    pub(crate) async fn take_record(&mut self, traffic: &mut Traffic) {
        let record = self
            .server
            .received_requests()
            .await
            .expect("recording is on");
        for request in record.into_iter().skip(self.taken) {
            self.taken += 1;
            if request.method != "POST" {
                traffic.not_offered = traffic.not_offered.or(not_offered(&self.needed, &request));
            }
            traffic.requests.push(forwarding::unwrap(request));
        }
    }
}

/// A body of many MiB is copied only when a request asks for it.
fn responder(mark: &str, serve: &Serve, body: Bytes) -> Result<impl Respond + use<>, String> {
    let status = serve.status.unwrap_or(200);
    if !(200..1000).contains(&status) {
        return Err("a status must be from 200 to 999".into());
    }
    let headers = headers(serve).map_err(|cause| format!("headers: {cause}"))?;
    let head = ResponseTemplate::new(status)
        .insert_header(MOCK, mark)
        .append_headers(&headers);
    Ok(move |_: &wiremock::Request| head.clone().set_body_bytes(&body[..]))
}

fn headers(serve: &Serve) -> Result<HeaderMap, hyper::http::Error> {
    let tokens: Vec<_> = serve
        .encoding
        .iter()
        .map(|&it| encoding::token(it))
        .collect();
    let tokens = tokens.join(", ");
    let usual = [
        ("content-type", "application/json"),
        ("content-encoding", &tokens),
    ];
    let own = serve
        .headers
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    let mut headers = HeaderMap::new();
    for (name, value) in usual.into_iter().chain(own) {
        let name = HeaderName::try_from(name)?;
        match value {
            "" => headers.remove(name),
            _ => headers.insert(name, HeaderValue::try_from(value)?),
        };
    }
    Ok(headers)
}

fn not_offered(needed: &[&'static str], request: &wiremock::Request) -> Option<&'static str> {
    needed
        .iter()
        .copied()
        .find(|it| !offers(&request.headers, it))
}

/// Whether `Accept-Encoding` names `token` with a weight above zero (RFC 9110, section 12.5.3).
fn offers(headers: &HeaderMap, token: &str) -> bool {
    let lines = headers
        .get_all(ACCEPT_ENCODING)
        .iter()
        .filter_map(|it| it.to_str().ok());
    lines.flat_map(|line| line.split(',')).any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let refused = weight
            .split_once('=')
            .is_some_and(|(_, it)| it.trim().parse() == Ok(0.0));
        name.trim().eq_ignore_ascii_case(token) && !refused
    })
}
