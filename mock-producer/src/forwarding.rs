//! Passes a wallet's request to wiremock so that the record still shows it exactly.
//!
//! wiremock's server tidies or refuses some targets, and acts on the headers of the connection.
//! So these parts travel in headers of our own.

use std::error::Error;
use std::net::IpAddr;

use bytes::Bytes;
use http_body_util::Full;
use url::Url;

use crate::Request;

const REQUEST_LINE: &str = "x-front-line";
/// Stands before the name of a wallet's header that cannot travel under its own name.
const RENAMED: &str = "x-front-sent-";

/// The request to `server`. Its `Host` is the address that the wallet connected to.
pub(crate) fn wrap(
    request: Request,
    host: IpAddr,
    server: &str,
) -> Result<hyper::Request<Full<Bytes>>, Box<dyn Error + Send + Sync>> {
    let Request {
        method,
        target,
        headers,
        body,
    } = request;
    let mut url = Url::parse(server)?;
    url.set_path(&target[..target.floor_char_boundary(1000)]);
    // The front needs the body even for `HEAD`, to give its length.
    let is_special = ["HEAD", "CONNECT"].contains(&&*method);
    let mut forwarded = hyper::Request::builder()
        .method(if is_special { "GET" } else { &method })
        .uri(url.as_str())
        .header("host", host.to_string())
        .header(REQUEST_LINE, format!("{method} {target}").into_bytes());
    for (name, value) in headers {
        let prefix = if is_ours(&name) { RENAMED } else { "" };
        forwarded = forwarded.header(format!("{prefix}{name}"), value.into_bytes());
    }
    Ok(forwarded.body(body.into())?)
}

/// The wallet's request, from wiremock's record of it.
pub(crate) fn unwrap(recorded: wiremock::Request) -> Request {
    let text = |value: &[u8]| String::from_utf8_lossy(value).into_owned();
    let line = recorded
        .headers
        .get(REQUEST_LINE)
        .map(|it| text(it.as_bytes()))
        .unwrap_or_default();
    let (method, target) = line.split_once(' ').unwrap_or_default();
    let headers = recorded.headers.iter().filter_map(|(name, value)| {
        let name = name.as_str();
        let sent = name
            .strip_prefix(RENAMED)
            .or((!is_ours(name)).then_some(name))?;
        Some((sent.to_owned(), text(value.as_bytes())))
    });
    Request {
        method: method.into(),
        target: target.into(),
        headers: headers.collect(),
        body: recorded.body,
    }
}

fn is_ours(header: &str) -> bool {
    let of_connection = [
        "connection",
        "content-length",
        "expect",
        "host",
        "transfer-encoding",
        "upgrade",
    ];
    of_connection.contains(&header) || header.starts_with("x-front-")
}
