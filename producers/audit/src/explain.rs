//! rmcp's errors in a user's words. Its own messages name Rust types, and leave out the cause.

use std::error::Error;

use plan_conformance_checker::causes;
use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

/// Why no session was opened.
pub(crate) enum HandshakeError {
    /// `initialize` was not tried yet, unless it was the first request.
    Discover(String),
    /// The endpoint is elsewhere, and the user must name it.
    Redirect(String),
    TimedOut(String),
    Other(String),
}

pub(crate) fn of_handshake(error: ClientInitializeError) -> HandshakeError {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => {
            match of_handshake(*fallback) {
                HandshakeError::Discover(cause) => HandshakeError::Other(cause),
                other => other,
            }
        }
        ClientInitializeError::TransportError { error, .. } => match of_client(&error) {
            Some(cause) if cause.is_redirect() => {
                HandshakeError::Redirect(causes(cause.source().unwrap_or(cause)))
            }
            _ => HandshakeError::Discover(of_transport(&error)),
        },
        ClientInitializeError::ConnectionClosed(_) => {
            HandshakeError::Discover("it closed the connection without an answer".into())
        }
        other => HandshakeError::Discover(causes(&other)),
    }
}

pub(crate) fn of_request(error: ServiceError) -> String {
    match error {
        ServiceError::TransportSend(error) => of_transport(&error),
        ServiceError::TransportClosed => "it closed the connection without an answer".into(),
        ServiceError::ResponseTooLarge { .. } => "the answer is over 16 MiB".into(),
        other => causes(&other),
    }
}

fn of_transport(error: &DynamicTransportError) -> String {
    let text = of_client(error).map_or_else(|| causes(&*error.error), |it| causes(it));
    let lower = text.to_ascii_lowercase();
    let page = ["<!doctype", "<html"].map(|it| lower.find(it));
    match page.into_iter().flatten().min() {
        Some(start) => format!("{}a web page; is this the MCP endpoint?", &text[..start]),
        None => text,
    }
}

fn of_client(error: &DynamicTransportError) -> Option<&reqwest::Error> {
    match error.error.downcast_ref()? {
        StreamableHttpError::<reqwest::Error>::Client(cause) => Some(cause),
        _ => None,
    }
}
