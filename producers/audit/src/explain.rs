//! rmcp's errors in a user's words. Its own messages name Rust types, and leave out the cause.

use plan_conformance_checker::causes;
use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

pub(crate) fn of_handshake(error: ClientInitializeError) -> String {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => of_handshake(*fallback),
        ClientInitializeError::TransportError { error, .. } => of_transport(&error),
        ClientInitializeError::ConnectionClosed(_) => {
            "it closed the connection without an answer".into()
        }
        other => causes(&other),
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
    match error
        .error
        .downcast_ref::<StreamableHttpError<reqwest::Error>>()
    {
        Some(StreamableHttpError::Client(cause)) => causes(cause),
        _ => causes(&*error.error),
    }
}
