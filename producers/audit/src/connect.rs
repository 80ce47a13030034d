//! Opens a session with a producer of any revision of MCP.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use plan_conformance_checker::http_client;
use reqwest::header::ACCEPT;
use rmcp::model::ProtocolVersion;
use rmcp::service::ClientLifecycleMode;
use url::Url;

use crate::Target;
use crate::explain::HandshakeError;
use crate::process::Process;
use crate::session::Session;

/// The first event of an SSE endpoint comes at once, and is short.
const FIRST_EVENT_TIME: Duration = Duration::from_secs(2);
const FIRST_EVENT_BYTES: u64 = 1024;

pub(crate) struct Connection {
    /// The session, or what the producer did wrong in the handshake. It closes before the process.
    pub(crate) session: Result<Session, String>,
    pub(crate) process: Option<Process>,
}

impl Connection {
    /// Fails if the target is of no use, which says nothing against the producer.
    pub(crate) fn open(target: &Target, timeout: Duration) -> Result<Self, String> {
        let newest = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let (mut process, mut session) = attempt(target, newest, timeout)?;
        // rmcp falls back only after an error answer. But a server may also list only older
        // revisions, or end on a request that it does not know.
        if let Err(HandshakeError::Discover(first)) = session {
            drop(process);
            (process, session) = attempt(target, ClientLifecycleMode::Initialize, timeout)?;
            if let Err(HandshakeError::Discover(second) | HandshakeError::Other(second)) =
                &mut session
                && *second != first
            {
                *second = format!("`initialize`: {second}; `server/discover`: {first}");
            }
        }
        let session = match session {
            Ok(session) => Ok(session),
            Err(HandshakeError::Redirect(advice)) => return Err(advice),
            Err(HandshakeError::TimedOut(cause)) => Err(cause),
            Err(_) if is_legacy_sse(target) => {
                let advice = "this endpoint has the HTTP+SSE transport of 2024, which MCP has \
                    replaced; serve streamable HTTP, usually at /mcp, or audit over stdio";
                return Err(advice.into());
            }
            Err(HandshakeError::Discover(cause) | HandshakeError::Other(cause)) => Err(cause),
        };
        Ok(Self { session, process })
    }
}

fn attempt(
    target: &Target,
    lifecycle: ClientLifecycleMode,
    timeout: Duration,
) -> Result<(Option<Process>, Result<Session, HandshakeError>), String> {
    Ok(match target {
        Target::Http(url, bearer) => {
            let session = Session::over_http(url, bearer.as_deref(), lifecycle, timeout);
            (None, session)
        }
        Target::Stdio(program, arguments) => {
            let mut process = Process::start(program, arguments)
                .map_err(|cause| format!("cannot start {}: {cause}", program.display()))?;
            let session = Session::over_stdio(&mut process, lifecycle, timeout);
            (Some(process), session)
        }
    })
}

fn is_legacy_sse(target: &Target) -> bool {
    match target {
        Target::Http(url, bearer) => has_endpoint_event(url, bearer.as_deref()).is_some(),
        Target::Stdio(..) => false,
    }
}

/// MCP's own test for the old transport: a GET opens a stream with the event `endpoint`.
fn has_endpoint_event(url: &Url, bearer: Option<&str>) -> Option<()> {
    let mut request = http_client(url).ok()?.get(url.clone());
    if let Some(token) = bearer {
        request = request.bearer_auth(token);
    }
    let request = request.header(ACCEPT, "text/event-stream");
    let response = request.timeout(FIRST_EVENT_TIME).send().ok()?;
    let lines = BufReader::new(response.take(FIRST_EVENT_BYTES)).lines();
    let mut fields = lines.map_while(Result::ok);
    let event = fields.find_map(|it| Some(it.strip_prefix("event:")?.trim().to_owned()))?;
    (event == "endpoint").then_some(())
}
