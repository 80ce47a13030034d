//! wiremock, which decides the status, headers and body of every response.
//!
//! One catch-all responder serves all cases. wiremock keeps a dropped mock's body for ever, and
//! answers an unmatched request with 404, which a wallet would rightly refuse: a staging bug
//! would pass for a verdict.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Empty};
use hyper::header::{ACCEPT_ENCODING, HeaderMap, HeaderName, HeaderValue};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use plan_conformance_cases::format::Serve;
use wiremock::{Mock, MockServer, Respond, ResponseTemplate, matchers};

use crate::site::Sites;
use crate::{Request, encoding, seen};

/// The header in which the front says which address a request came to.
const DESTINATION: &str = "x-destination";
/// The path under which the front passes on a `POST`.
const POSTED: &str = "/posted";

pub(crate) struct Origin {
    server: MockServer,
    client: Client<HttpConnector, Empty<Bytes>>,
}

impl Origin {
    pub(crate) async fn start(sites: Arc<Sites>) -> Self {
        let server = MockServer::builder()
            .disable_request_recording()
            .start()
            .await;
        server
            .register(Mock::given(matchers::any()).respond_with(Responder(sites)))
            .await;
        let client = Client::builder(TokioExecutor::new()).build_http();
        Self { server, client }
    }

    /// The response to a request that came to `destination`.
    pub(crate) async fn answer(
        &self,
        destination: IpAddr,
        request: &Request,
    ) -> Result<hyper::Response<Bytes>, Box<dyn Error + Send + Sync>> {
        // The wallet's own path is not passed on, since hyper refuses some that a client may send.
        let path = if request.is_for_moved() {
            seen::MOVED
        } else if request.method == "POST" {
            POSTED
        } else {
            "/"
        };
        let mut forwarded = hyper::Request::get(format!("{}{path}", self.server.uri()))
            .header(DESTINATION, destination.to_string());
        for (_, offer) in request
            .headers
            .iter()
            .filter(|it| it.0 == ACCEPT_ENCODING.as_str())
        {
            forwarded = forwarded.header(ACCEPT_ENCODING, offer);
        }
        let (head, body) = self
            .client
            .request(forwarded.body(Empty::new())?)
            .await?
            .into_parts();
        if !head.headers.contains_key(DESTINATION) {
            return Err("wiremock has no response staged for this address".into());
        }
        let mut response = hyper::Response::from_parts(head, body.collect().await?.to_bytes());
        for own in [DESTINATION, "content-length", "transfer-encoding"] {
            response.headers_mut().remove(own);
        }
        Ok(response)
    }
}

struct Responder(Arc<Sites>);

impl Respond for Responder {
    fn respond(&self, request: &wiremock::Request) -> ResponseTemplate {
        self.staged(request)
            .unwrap_or_else(|| ResponseTemplate::new(500))
    }
}

impl Responder {
    fn staged(&self, request: &wiremock::Request) -> Option<ResponseTemplate> {
        let destination = request.headers.get(DESTINATION)?;
        let site = self.0.at(destination.to_str().ok()?.parse().ok()?)?;
        let mut state = site.state();
        if request.url.path() == POSTED {
            let post = state.serve.post.clone();
            let serve = Serve {
                status: post.status,
                headers: post.headers,
                ..Serve::default()
            };
            return template(
                &serve,
                post.text.unwrap_or_default().as_bytes(),
                destination,
            );
        }
        let needed = state.serve.encoding.iter().map(|&it| encoding::token(it));
        let missing = needed
            .filter(|&token| !state.insist && token != "gzip")
            .find(|token| !offers(&request.headers, token));
        state.seen.not_offered = state.seen.not_offered.or(missing);

        let plain = Serve::default();
        let (serve, body) = match missing.is_some() || request.url.path() == seen::MOVED {
            true => (&plain, &state.body),
            false => (&state.serve, &state.wire),
        };
        template(serve, body, destination)
    }
}

fn template(serve: &Serve, body: &[u8], destination: &HeaderValue) -> Option<ResponseTemplate> {
    let template = ResponseTemplate::new(serve.status.unwrap_or(200))
        .set_body_bytes(body)
        .insert_header(DESTINATION, destination);
    Some(template.append_headers(&headers(serve).ok()?))
}

/// The headers of a staged response.
pub(crate) fn headers(serve: &Serve) -> Result<HeaderMap, hyper::http::Error> {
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
