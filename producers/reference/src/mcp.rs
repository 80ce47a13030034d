//! The producer behind MCP.

use axum::http::request::Parts;
use plan_conformance_cases::SUITE_VERSION;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use crate::published::{NAME, TEXTS};
use crate::turn::Turn;
use crate::{Producer, cases, tools};

const MARKDOWN: &str = "text/markdown";

type Context = RequestContext<RoleServer>;

impl ServerHandler for Producer {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed();
        let capabilities = tools
            .enable_resources()
            .enable_resources_list_changed()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(NAME, SUITE_VERSION))
            .with_instructions(format!(
                "This server is for tests. Its skill is {}.",
                TEXTS[1].uri()
            ))
    }

    /// The lists never change while it runs, so a listener only ever gets its acknowledgment.
    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(page)?;
        let tools = serde_json::from_value(tools::catalogue()).expect("the catalogue is valid");
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments: Value = request.arguments.unwrap_or_default().into();
        if !cases::is_large(&self.0, &arguments) {
            return self.answer(&request.name, arguments);
        }
        // On stdio there is no HTTP request, and the turn ends once the answer is made.
        let parts = context.extensions.get::<Parts>();
        let turn = parts.and_then(|it| it.extensions.get::<Turn>().cloned());
        let (turn, producer) = (turn.unwrap_or_default(), self.clone());
        tokio::select! {
            () = turn.wait(&self.0.turns) => {}
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
        }
        // It takes long, and small calls must not wait for it.
        let making = tokio::task::spawn_blocking(move || {
            let _held = turn;
            producer.answer(&request.name, arguments)
        });
        (making.await).map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        refuse_cursor(page)?;
        let resources = TEXTS
            .iter()
            .map(|it| Resource::new(it.uri(), it.resource).with_mime_type(MARKDOWN));
        Ok(ListResourcesResult::with_all_items(resources.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let text = TEXTS.iter().find(|it| it.uri() == request.uri);
        let text =
            text.ok_or_else(|| ErrorData::resource_not_found("no resource has this URI", None))?;
        let contents = ResourceContents::text(text.markdown, request.uri).with_mime_type(MARKDOWN);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

impl Producer {
    fn answer(&self, tool: &str, arguments: Value) -> Result<CallToolResponse, ErrorData> {
        match tools::call(&self.0, tool, arguments) {
            Some(Ok(result)) => Ok(CallToolResult::structured(result).into()),
            Some(Err(refusal)) => Ok(CallToolResult::structured_error(json!(refusal)).into()),
            None => Err(ErrorData::invalid_params("no tool has this name", None)),
        }
    }
}

/// Each list is one page, so no cursor is ours.
fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|it| it.cursor) {
        Some(_) => Err(ErrorData::invalid_params(
            "this server gave no such cursor",
            None,
        )),
        None => Ok(()),
    }
}
