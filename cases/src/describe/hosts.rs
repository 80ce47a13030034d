//! What a case's test hosts do, in sentences.

use std::collections::BTreeMap;

use super::{MAX_VALUE, Told, abridge, listed};
use crate::format::{Certificate, Delivery, Dns, Framing, Proxy, Serve};

pub(super) fn all(told: &Told<'_>) -> Vec<String> {
    let Ok(Some(network)) = told.case.network(&told.bindings) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    if let Some(earlier) = &network.earlier {
        lines.push("The wallet has fetched and accepted the same URL before.".into());
        let then = dns(&earlier.dns).chain(response(&earlier.serve));
        lines.extend(then.map(|it| format!("On that first visit: {it}")));
    }
    lines.extend(dns(&network.dns));
    lines.extend(
        certificate(network.certificate).map(|it| format!("The server's certificate {it}.")),
    );
    lines.extend(response(&network.serve));
    lines.extend(network.proxy.map(|it| match it {
        Proxy::Http => "`HTTPS_PROXY` names an HTTP proxy.".into(),
        Proxy::Socks => "`ALL_PROXY` names a SOCKS5 proxy.".into(),
    }));
    lines
}

fn dns(answers: &BTreeMap<String, Dns>) -> impl Iterator<Item = String> {
    let addresses = |all: &[String]| abridge(&listed(all, "and"), MAX_VALUE);
    answers.iter().map(move |(name, answer)| match answer {
        Dns::Addresses(all) if all.is_empty() => format!("The name {name} has no address."),
        Dns::Addresses(all) => format!("The name {name} resolves to {}.", addresses(all)),
        Dns::Cname(other) => format!("The name {name} is an alias of {other}."),
        Dns::Rebind { first, then } => format!(
            "The name {name} resolves to {} at first, and to {} after that (DNS rebinding).",
            addresses(first),
            addresses(then)
        ),
        Dns::Nxdomain => format!("The name {name} does not exist."),
        Dns::Servfail => format!("The DNS server fails for {name}."),
        Dns::Silence => format!("The DNS server never answers for {name}."),
    })
}

fn certificate(certificate: Certificate) -> Option<&'static str> {
    Some(match certificate {
        Certificate::Valid => return None,
        Certificate::Intermediate => "is valid, and comes from an intermediate authority",
        Certificate::Wildcard => "is for *.example.com",
        Certificate::UnknownIssuer => "comes from an authority that the wallet does not trust",
        Certificate::SelfSigned => "is self-signed",
        Certificate::Expired => "has expired",
        Certificate::NotYetValid => "is not valid yet",
        Certificate::WrongName => "is for another name",
    })
}

fn response(serve: &Serve) -> Vec<String> {
    let mut lines = Vec::from_iter(head("The response", serve.status, &serve.headers));
    lines.extend(
        serve
            .body
            .iter()
            .map(|it| format!("The server sends another body, \"{it}\".")),
    );
    if !serve.encoding.is_empty() {
        let names = serve
            .encoding
            .iter()
            .map(|it| in_lower_words(&format!("{it:?}")));
        lines.push(format!(
            "The body is encoded as {}.",
            listed(names, "and then")
        ));
    }
    lines.extend(match serve.framing {
        Framing::Length => None,
        Framing::Chunked => Some("The body is chunked.".into()),
        Framing::ChunkedWithExtras => {
            Some("The body is chunked, with chunk extensions and a trailer.".into())
        }
        Framing::Close => {
            Some("The server marks the end of the body by closing the connection.".into())
        }
    });
    if serve.length_off_by != 0 {
        lines.push(format!(
            "`Content-Length` is wrong by {:+}.",
            serve.length_off_by
        ));
    }
    lines.extend(delivery(serve.delivery).map(|it| format!("The server {it}.")));
    let post = &serve.post;
    lines.extend(head("The response to a POST", post.status, &post.headers));
    lines.extend(post.text.iter().map(|it| {
        format!(
            "The response to a POST has the body `{}`.",
            abridge(it, MAX_VALUE)
        )
    }));
    lines
}

fn head(subject: &str, status: Option<u16>, headers: &BTreeMap<String, String>) -> Option<String> {
    let headers = headers.iter().map(|(name, value)| match &**value {
        "" => format!("no `{name}` header"),
        value => format!("the header `{name}: {}`", abridge(value, MAX_VALUE)),
    });
    let parts = listed(
        status
            .map(|it| format!("the status {it}"))
            .into_iter()
            .chain(headers),
        "and",
    );
    (!parts.is_empty()).then(|| format!("{subject} has {parts}."))
}

fn delivery(delivery: Delivery) -> Option<&'static str> {
    Some(match delivery {
        Delivery::Whole => return None,
        Delivery::Pieces => "sends the body in pieces of a few bytes",
        Delivery::AfterEarlyHints => "sends `103 Early Hints` first",
        Delivery::Cut => "closes the connection after half of the body",
        Delivery::Unfinished => {
            "sends the whole body, and closes the connection without the last chunk"
        }
        Delivery::Nothing => "closes the connection with no response",
        Delivery::StallHandshake => "never answers the TLS handshake",
        Delivery::StallHead => "never answers the request",
        Delivery::StallBody => "sends half of the body, and then waits",
        Delivery::Drip => "sends one byte a second",
        Delivery::Flood => "sends the body, and then spaces up to 256 MiB",
        Delivery::Bomb => "sends a small body that decodes to 256 MiB",
        Delivery::HeldBomb => {
            "sends half of a body that decodes to 256 MiB, and then waits 8 seconds"
        }
    })
}

/// `GzipTwoMembers` becomes `gzip two members`.
fn in_lower_words(name: &str) -> String {
    let spaced = name
        .chars()
        .flat_map(|it| [it.is_ascii_uppercase().then_some(' '), Some(it)]);
    String::from_iter(spaced.flatten())
        .trim()
        .replace("( ", " (")
        .to_lowercase()
}
