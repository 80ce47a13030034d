//! The producer behind MCP.

use plan_conformance_cases::SUITE_VERSION;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use crate::published::{NAME, TEXTS};
use crate::{Producer, tools};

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

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(tools::catalogue()).expect("the catalogue is valid");
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        match tools::call(&self.0, &request.name, arguments) {
            Some(Ok(result)) => Ok(CallToolResult::structured(result).into()),
            Some(Err(refusal)) => Ok(CallToolResult::structured_error(json!(refusal)).into()),
            None => Err(ErrorData::invalid_params("no tool has this name", None)),
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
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
