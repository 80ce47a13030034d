//! One MCP session, in which nothing takes unbounded time or memory.

use std::cell::Cell;
use std::collections::HashSet;
use std::error::Error;
use std::time::Duration;

use plan_conformance_cases::SUITE_VERSION;
use plan_conformance_checker::{causes, choose_crypto, is_loopback};
use plan_conformance_reports::inert;
use reqwest::redirect::{Action, Attempt, Policy};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, Implementation,
    PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ResourceContents,
    ServerCapabilities,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use crate::explain::{HandshakeError, of_handshake, of_request};
use crate::process::Process;

/// rmcp has the same limit for each single message.
const MAX_LIST_BYTES: usize = 16 << 20;
const MAX_PAGES: usize = 10_000;
const MAX_TIME_OUTS: usize = 3;
const MAX_REDIRECTS: usize = 3;

pub(crate) struct Session {
    client: RunningService<RoleClient, ClientConfig>,
    timeout: Duration,
    time_outs: Cell<usize>,
    runtime: BackgroundRuntime,
}

/// A runtime that does not wait for a stalled DNS look-up when it is dropped.
struct BackgroundRuntime(Option<Runtime>);

/// What a tool answered.
pub(crate) enum Answer {
    /// A whole `tools/call` result, which may be marked `isError`.
    Result(Value),
    /// A JSON-RPC error.
    Error(Value),
}

impl Session {
    pub(crate) fn over_http(
        url: &Url,
        bearer: Option<&str>,
        lifecycle: ClientLifecycleMode,
        timeout: Duration,
    ) -> Result<Self, HandshakeError> {
        choose_crypto();
        let mut builder = reqwest::Client::builder().redirect(Policy::custom(redirect));
        if is_loopback(url) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        // A renewed session would send a call again, and each is made only once.
        let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
            .reinit_on_expired_session(false);
        config.auth_header = bearer.map(Into::into);
        Self::open(lifecycle, timeout, || {
            Ok(StreamableHttpClientTransport::with_client(
                builder.build()?,
                config,
            ))
        })
    }

    pub(crate) fn over_stdio(
        process: &mut Process,
        lifecycle: ClientLifecycleMode,
        timeout: Duration,
    ) -> Result<Self, HandshakeError> {
        let (stdout, stdin) = process.take_pipes();
        Self::open(lifecycle, timeout, || {
            Ok((ChildStdout::from_std(stdout)?, ChildStdin::from_std(stdin)?))
        })
    }

    fn open<T, E, A: 'static>(
        lifecycle: ClientLifecycleMode,
        timeout: Duration,
        transport: impl FnOnce() -> Result<T, Box<dyn Error>>,
    ) -> Result<Self, HandshakeError>
    where
        T: IntoTransport<RoleClient, E, A>,
        E: Error + Send + Sync + 'static,
    {
        let runtime = Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build();
        let failed = |cause: &(dyn Error + 'static)| HandshakeError::Other(causes(cause));
        let runtime = BackgroundRuntime(Some(runtime.map_err(|cause| failed(&cause))?));
        let client = runtime.get().block_on(async {
            let transport = transport().map_err(|cause| failed(&*cause))?;
            let identity = Implementation::new("plan-conformance", SUITE_VERSION);
            let mut config = ClientConfig::new(ClientCapabilities::default(), identity);
            if matches!(lifecycle, ClientLifecycleMode::Initialize) {
                config.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
            }
            // In a task of its own, a flood of messages cannot keep the timer from firing.
            let opening = tokio::spawn(config.serve_with_lifecycle(transport, lifecycle));
            let opened = tokio::time::timeout(timeout, opening).await;
            let opened = opened.map_err(|_| HandshakeError::TimedOut(timeout_message(timeout)))?;
            opened.map_err(|it| failed(&it))?.map_err(of_handshake)
        })?;
        Ok(Self {
            client,
            timeout,
            time_outs: Cell::new(0),
            runtime,
        })
    }

    pub(crate) fn identity(&self) -> Option<(String, String)> {
        let server = self.client.peer_info()?.server_info.clone()?;
        Some((server.name, server.version))
    }

    pub(crate) fn instructions(&self) -> String {
        let info = self.client.peer_info();
        info.and_then(|it| it.instructions.clone())
            .unwrap_or_default()
    }

    /// Whether it speaks a revision from before `server/discover`.
    pub(crate) fn is_legacy(&self) -> bool {
        (self.client.peer_info()).is_some_and(|it| it.protocol_version.has_initialize())
    }

    pub(crate) fn capabilities(&self) -> ServerCapabilities {
        (self.client.peer_info().map(|it| it.capabilities.clone())).unwrap_or_default()
    }

    /// Why no more requests are sent, if the session has given up.
    pub(crate) fn gave_up(&self) -> Option<String> {
        (self.time_outs.get() >= MAX_TIME_OUTS)
            .then(|| format!("{MAX_TIME_OUTS} requests timed out"))
    }

    pub(crate) fn tools(&self) -> Result<Vec<Value>, String> {
        self.list(async |page| {
            let page = self.client.list_tools(Some(page)).await?;
            Ok((page.tools, page.next_cursor))
        })
    }

    pub(crate) fn resources(&self) -> Result<Vec<Value>, String> {
        if self.capabilities().resources.is_none() {
            return Ok(Vec::new());
        }
        self.list(async |page| {
            let page = self.client.list_resources(Some(page)).await?;
            Ok((page.resources, page.next_cursor))
        })
    }

    pub(crate) fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Answer, String> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match self.wait(self.client.call_tool_once(request))? {
            Ok(CallToolResponse::Complete(result)) => Ok(Answer::Result(json!(result))),
            Ok(_) => Err("it asks for input or starts a task, and an audit does neither".into()),
            Err(ServiceError::McpError(error)) => Ok(Answer::Error(json!(error))),
            Err(other) => Err(of_request(other)),
        }
    }

    /// A resource's text.
    pub(crate) fn read(&self, uri: &str) -> Result<String, String> {
        let request = ReadResourceRequestParams::new(uri);
        let read = self.wait(self.client.read_resource(request))?;
        let contents = read.map_err(of_request)?.contents;
        let text = contents.into_iter().find_map(|it| match it {
            ResourceContents::TextResourceContents { text, .. } => Some(text),
            _ => None,
        });
        text.ok_or("it has no text".into())
    }

    fn list<T: Serialize>(
        &self,
        page: impl AsyncFn(PaginatedRequestParams) -> Result<(Vec<T>, Option<String>), ServiceError>,
    ) -> Result<Vec<Value>, String> {
        self.wait(async {
            let (mut items, mut cursor, mut cursors, mut bytes) =
                (Vec::new(), None, HashSet::new(), 0);
            for _ in 0..MAX_PAGES {
                let request = PaginatedRequestParams::default().with_cursor(cursor);
                let (more, next) = page(request).await.map_err(of_request)?;
                bytes += json!([more, next]).to_string().len();
                items.extend(more.iter().map(|it| json!(it)));
                match next {
                    _ if bytes > MAX_LIST_BYTES => return Err("the list is over 16 MiB".into()),
                    None => return Ok(items),
                    Some(next) if cursors.insert(next.clone()) => cursor = Some(next),
                    Some(_) => return Err("a cursor repeats, so the list never ends".into()),
                }
            }
            Err(format!("the list has over {MAX_PAGES} pages"))
        })?
    }

    fn wait<T>(&self, request: impl Future<Output = T>) -> Result<T, String> {
        if let Some(why) = self.gave_up() {
            return Err(format!("not asked, since {why}"));
        }
        let answer = (self.runtime.get())
            .block_on(async { tokio::time::timeout(self.timeout, request).await });
        self.time_outs
            .update(|it| it + usize::from(answer.is_err()));
        answer.map_err(|_| timeout_message(self.timeout))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // This lets an HTTP producer free the session, and closes a process's stdin.
        let closing = self.client.close_with_timeout(Duration::from_secs(1));
        let _ = self.runtime.get().block_on(closing);
    }
}

impl BackgroundRuntime {
    fn get(&self) -> &Runtime {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl Drop for BackgroundRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

/// The Python SDK redirects between `/mcp` and `/mcp/`. Only 307 and 308 keep a request's body,
/// and a producer must not choose which host gets the user's token.
fn redirect(attempt: Attempt<'_>) -> Action {
    let (status, earlier) = (attempt.status().as_u16(), attempt.previous());
    let is_same_origin = earlier
        .iter()
        .all(|it| it.origin() == attempt.url().origin());
    if is_same_origin && matches!(status, 307 | 308) && earlier.len() <= MAX_REDIRECTS {
        return attempt.follow();
    }
    let location = inert(attempt.url().as_str(), 300);
    attempt.error(format!(
        "the endpoint redirects to {location} with status {status}; if that is your producer, \
        audit it there"
    ))
}

fn timeout_message(timeout: Duration) -> String {
    format!("no complete answer within {} s", timeout.as_secs_f64())
}
